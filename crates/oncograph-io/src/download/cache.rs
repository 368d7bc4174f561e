//! Downloads by their address, each beside a record of its checksum. A file appears whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::Download;
use crate::read::bundle::sha256_of;
use crate::{Error, Result};

/// The version of the layout of a record.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    url: String,
    sha256: String,
    bytes: u64,
    date: String,
}

pub struct Cache(PathBuf);

impl Cache {
    pub fn new(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(|error| {
            Error::input(folder, format!("this cannot be the cache ({error})"), "name a folder with ⟨cache⟩")
        })?;
        Ok(Self(folder.into()))
    }

    /// The kept copy, unless it has changed since it was downloaded.
    pub fn find(&self, url: &str, name: &str) -> Option<Download> {
        let [path, record] = self.paths(url, name);
        let record: Record = serde_json::from_slice(&fs::read(record).ok()?).ok()?;
        let is_sound =
            record.format == FORMAT && record.url == url && sha256_of(&path).ok()? == record.sha256;
        is_sound.then(|| record.describe(name, path, true))
    }

    /// Where the start of a broken download waits.
    pub fn aside(&self, url: &str, name: &str) -> PathBuf {
        self.path(url, name, ".partial")
    }

    /// A hidden file that is removed unless it is kept.
    pub fn temporary(&self) -> Result<NamedTempFile> {
        NamedTempFile::with_prefix_in(".partial-", &self.0).map_err(Error::system(&self.0))
    }

    pub fn keep(&self, file: NamedTempFile, url: &str, name: &str) -> Result<Download> {
        let ([path, record_path], mut record_file) = (self.paths(url, name), self.temporary()?);
        let store = || -> std::io::Result<Record> {
            let record = Record {
                format: FORMAT,
                url: url.into(),
                sha256: sha256_of(file.path())?,
                bytes: file.as_file().metadata()?.len(),
                date: httpdate::fmt_http_date(SystemTime::now()),
            };
            serde_json::to_writer_pretty(&mut record_file, &record)?;
            file.persist(&path)?;
            record_file.persist(record_path)?;
            Ok(record)
        };
        let record = store().map_err(Error::system(&path))?;
        Ok(record.describe(name, path, false))
    }

    /// Of the file and of its record.
    fn paths(&self, url: &str, name: &str) -> [PathBuf; 2] {
        ["", ".json"].map(|ending| self.path(url, name, ending))
    }

    /// The hash keeps a mirror's files apart from the provider's, and from the user's.
    fn path(&self, url: &str, name: &str, ending: &str) -> PathBuf {
        let key = format!("{:x}", Sha256::digest(url));
        self.0.join(format!("{}-{name}{ending}", &key[..16]))
    }
}

impl Record {
    fn describe(self, name: &str, path: PathBuf, reused: bool) -> Download {
        let Self { url, sha256, bytes, date, .. } = self;
        Download { name: name.into(), path, url, sha256, bytes, date, reused }
    }
}
