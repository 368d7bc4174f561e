//! The start of a download, with what lets a server send the rest (RFC 9110, sections 13.1.5 and 14).

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;
use ureq::http::HeaderMap;

/// A file that is set aside ends in its validator, padded to this many bytes, so that one rename moves both.
const VALIDATOR_BYTES: usize = 256;

pub struct Partial {
    pub file: NamedTempFile,
    /// The version of the file that these bytes are of. Without one, they cannot be continued.
    pub validator: Option<String>,
}

impl Partial {
    /// Takes over what was set aside, if anything was. Of two programs that share a cache, only one gets it.
    pub fn resume(empty: NamedTempFile, aside: &Path) -> io::Result<Self> {
        let path = empty.into_temp_path();
        let was_aside = fs::rename(aside, &path).is_ok();
        let mut file = File::options().read(true).write(true).open(&path)?;
        let (mut length, mut validator) = (0, String::new());
        if was_aside
            && let Ok(end) = file.seek(SeekFrom::End(-(VALIDATOR_BYTES as i64)))
            && file.read_to_string(&mut validator).is_ok()
        {
            length = end;
        }
        let validator = validator.trim_end().to_owned();
        let is_valid = length > 0 && validator.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        let mut partial =
            Self { file: NamedTempFile::from_parts(file, path), validator: is_valid.then_some(validator) };
        partial.truncate(length)?;
        Ok(partial)
    }

    /// Keeps the bytes for a later call, if they can be continued.
    pub fn set_aside(mut self, aside: &Path) -> io::Result<()> {
        if let Some((_, validator)) = self.progress()? {
            write!(self.file, "{validator:VALIDATOR_BYTES$}")?;
            self.file.as_file().sync_all()?;
            self.file.persist(aside)?;
        }
        Ok(())
    }

    /// How many bytes can be continued, and of which version.
    pub fn progress(&self) -> io::Result<Option<(u64, String)>> {
        let length = self.file.as_file().metadata()?.len();
        Ok(self.validator.clone().filter(|_| length > 0).map(|validator| (length, validator)))
    }

    pub fn restart(&mut self, validator: Option<String>) -> io::Result<()> {
        self.validator = validator;
        self.truncate(0)
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.as_file().set_len(length)?;
        self.file.seek(SeekFrom::Start(length)).map(drop)
    }
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// What changes whenever the file's bytes do. A weak tag need not, nor a date within a second of the answer.
pub fn validator(headers: &HeaderMap) -> Option<String> {
    let date = |name| httpdate::parse_http_date(header(headers, name)?).ok();
    let is_settled = || Some(date("last-modified")? + Duration::from_secs(1) <= date("date")?);
    let validator = match header(headers, "etag") {
        Some(tag) => Some(tag).filter(|tag| !tag.starts_with("W/")),
        None => header(headers, "last-modified").filter(|_| is_settled() == Some(true)),
    };
    validator.filter(|validator| validator.len() <= VALIDATOR_BYTES).map(str::to_owned)
}

/// The size of the whole file, if an answer of status 206 continues these bytes of this version.
pub fn continued_size(headers: &HeaderMap, length: u64, version: &str) -> Option<u64> {
    let (range, size) = header(headers, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
    // Some servers heed `Range` and overlook `If-Range`.
    let is_same = validator(headers).is_none_or(|validator| validator == version);
    (is_same && range.split_once('-')?.0.parse() == Ok(length)).then(|| size.parse().ok())?
}
