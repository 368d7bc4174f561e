//! Whether a download is the file that was asked for. Servers and proxies send error pages with status 200.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::Request;
use super::failure::Failure;
use crate::Error;
use crate::read::bundle::Bundle;

const START_BYTES: u64 = 1 << 20;
const END_BYTES: u64 = 4096;
const MAX_TEXT_BYTES: u64 = 64 << 30;

/// What a file's own bytes say about its end.
#[derive(PartialEq)]
pub enum End {
    /// An archive, a gzip stream or a document with its closing tag.
    Certain,
    /// Plain text, which may lack later lines.
    OfLine,
    WithinLine,
}

pub fn check(path: &Path, request: &Request) -> Result<End, Failure> {
    let mut file = BufReader::with_capacity(1 << 17, File::open(path)?);
    match file.fill_buf()? {
        [b'P', b'K', 3, 4, ..] => check_archive(path, request)?,
        [0x1f, 0x8b, ..] => {
            let mut text = flate2::bufread::MultiGzDecoder::new(file).take(MAX_TEXT_BYTES);
            check_start(&mut text, request)?;
            // Only its end shows that a gzip stream is whole.
            io::copy(&mut text, &mut io::sink()).map_err(damaged)?;
            if text.limit() == 0 {
                return Err(Failure::lasting("its text is larger than the limit of 64 GiB"));
            }
        }
        _ => {
            check_start(&mut file, request)?;
            return check_end(file.into_inner(), request);
        }
    }
    Ok(End::Certain)
}

fn check_start(text: &mut impl Read, request: &Request) -> Result<(), Failure> {
    let mut start = Vec::new();
    text.take(START_BYTES).read_to_end(&mut start).map_err(damaged)?;
    let start = String::from_utf8_lossy(&start).to_lowercase();
    let marker = request.marker.to_lowercase();
    let opening = marker.strip_prefix("</").map(|tag| format!("<{}", tag.trim_end_matches('>')));
    let is_page = start.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with('<')
        && !opening.as_ref().is_some_and(|opening| start.contains(opening));
    if is_page && !request.name.ends_with(".html") {
        return Err(Failure::lasting(
            "the server sent a web page in place of the file; it may be down or want a login",
        ));
    }
    start.contains(&opening.unwrap_or(marker)).then_some(()).ok_or_else(|| unexpected(request))
}

fn check_end(mut file: File, request: &Request) -> Result<End, Failure> {
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(END_BYTES)))?;
    file.read_to_end(&mut end)?;
    let end = String::from_utf8_lossy(&end);
    match request.marker.starts_with("</") {
        true if end.contains(request.marker) => Ok(End::Certain),
        true => Err(damaged(format!("it lacks `{}`", request.marker))),
        false if end.contains("</html>") => Ok(End::Certain),
        false if end.ends_with(['\n', '\r']) => Ok(End::OfLine),
        false => Ok(End::WithinLine),
    }
}

fn check_archive(path: &Path, request: &Request) -> Result<(), Failure> {
    // An archive's directory is at its end.
    zip::ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
    let bundle = Bundle::open(path).map_err(|error| match error {
        Error::Input { problem, .. } => Failure::lasting(problem),
        other => Failure::Local(other),
    })?;
    let is_expected = bundle.members.iter().any(|file| file.path.to_string_lossy().ends_with(request.marker));
    is_expected.then_some(()).ok_or_else(|| unexpected(request))
}

pub fn damaged(cause: impl std::fmt::Display) -> Failure {
    Failure::passing(format!("the file is cut or damaged ({cause})"))
}

fn unexpected(request: &Request) -> Failure {
    Failure::lasting(format!("the server sent something else, which lacks `{}`", request.marker))
}
