//! Whether a download is the file that was asked for. Servers and proxies send error pages with status 200.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::Request;
use super::transfer::Failure;
use crate::Error;
use crate::read::bundle::Bundle;

const START_BYTES: u64 = 1 << 20;
const MAX_TEXT_BYTES: u64 = 64 << 30;

pub fn check(path: &Path, request: &Request) -> Result<(), Failure> {
    let mut file = BufReader::with_capacity(1 << 17, File::open(path)?);
    let mut text: Box<dyn Read> = match file.fill_buf()? {
        [b'P', b'K', 3, 4, ..] => return check_archive(path, request),
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        _ => Box::new(file),
    };
    let damaged = |error: io::Error| Failure::passing(format!("the file is cut or damaged ({error})"));
    let mut start = Vec::new();
    text.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(damaged)?;
    let start = String::from_utf8_lossy(&start).to_lowercase();
    let is_page = start.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with('<')
        && !start.contains("<pathway");
    if is_page && !request.name.ends_with(".html") {
        return Err(Failure::lasting(
            "the server sent a web page in place of the file; it may be down or want a login",
        ));
    }
    if !start.contains(&request.marker.to_lowercase()) {
        return Err(unexpected(request));
    }
    // Only its end shows that a gzip stream is whole.
    if io::copy(&mut text.take(MAX_TEXT_BYTES), &mut io::sink()).map_err(damaged)? == MAX_TEXT_BYTES {
        return Err(Failure::lasting("its text is larger than the limit of 64 GiB"));
    }
    Ok(())
}

fn check_archive(path: &Path, request: &Request) -> Result<(), Failure> {
    let bundle = Bundle::open(path).map_err(|error| match error {
        Error::Input { problem, .. } => Failure::lasting(problem),
        other => Failure::Local(other),
    })?;
    let is_expected = bundle.members.iter().any(|file| file.path.to_string_lossy().ends_with(request.marker));
    is_expected.then_some(()).ok_or_else(|| unexpected(request))
}

fn unexpected(request: &Request) -> Failure {
    Failure::lasting(format!("the server sent something else, which lacks `{}`", request.marker))
}
