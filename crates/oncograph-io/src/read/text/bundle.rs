//! What one path holds: a file, the files of a folder, or those of a zip archive, which is read in memory.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use zip::ZipArchive;

use super::source::Source;
use crate::read::Loaded;
use crate::{Error, Readable, Result};

const MAX_FILES: usize = 100_000;
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

/// One file of a bundle.
pub struct Member {
    pub path: PathBuf,
    /// The content of a file in an archive or in memory.
    unpacked: Option<Arc<[u8]>>,
}

impl Member {
    pub fn open(&self, max_text_bytes: u64) -> Result<Source<'_>> {
        match &self.unpacked {
            Some(bytes) => {
                Source::of(&self.path, Cursor::new(bytes.clone()), 0, Default::default(), max_text_bytes)
            }
            None => Source::open(&self.path, max_text_bytes),
        }
    }
}

/// The files at a path, in the order of their names and without hidden ones.
pub struct Bundle<'p> {
    pub path: &'p Path,
    pub members: Vec<Member>,
    archive_sha256: Option<String>,
}

impl<'p> Bundle<'p> {
    pub fn open(input: &'p (impl Readable + ?Sized)) -> Result<Self> {
        let path = input.path();
        let on_disk = |path: PathBuf| Member { path, unpacked: None };
        let (mut members, archive_sha256) = if input.data().is_some() {
            let mut bytes = Vec::new();
            input
                .copy_to(&mut bytes)
                .map_err(|error| Error::input(path, error.to_string(), "give a table"))?;
            (vec![Member { path: path.into(), unpacked: Some(bytes.into()) }], None)
        } else if path.is_dir() {
            let entries = fs::read_dir(path).map_err(Error::system(path))?.take(MAX_FILES + 1);
            let paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
            let paths = paths.map_err(Error::system(path))?;
            require_few(path, paths.len())?;
            (paths.into_iter().filter(|path| path.is_file() && !is_hidden(path)).map(on_disk).collect(), None)
        } else if let Some(archive) = as_archive(path)? {
            (unpack(path, archive)?, Some(sha256_of(path).map_err(Error::system(path))?))
        } else {
            (vec![on_disk(path.into())], None)
        };
        members.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { path, members, archive_sha256 })
    }

    /// The file, if there is just one.
    pub fn only(&self) -> Option<&Member> {
        self.members.first().filter(|_| self.members.len() == 1)
    }

    /// Gives what came from an archive the archive's own hash. That of a folder takes in its files' names, which may
    /// be the ids of pathways.
    pub fn finish<T>(&self, loaded: Loaded<T>) -> Loaded<T> {
        let sha256 = match &self.archive_sha256 {
            Some(archive) => archive.clone(),
            None if self.path.is_dir() => {
                let hash = Sha256::new_with_prefix(&loaded.sha256);
                let names = self.members.iter().map(|member| hashed_name(&member.path));
                format!("{:x}", names.fold(hash, Sha256::chain_update).finalize())
            }
            None => loaded.sha256,
        };
        Loaded { sha256, ..loaded }
    }
}

/// A file's name as a part of a hash, closed by a byte that no name has.
pub fn hashed_name(path: &Path) -> Vec<u8> {
    [path.file_name().unwrap_or_default().as_encoded_bytes(), b"/"].concat()
}

/// The SHA-256 of a file, in hexadecimal.
pub fn sha256_of(path: &Path) -> io::Result<String> {
    let mut hash = Sha256::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 17, File::open(path)?), &mut hash)?;
    Ok(format!("{:x}", hash.finalize()))
}

/// The zip archive at `path`, unless it is a workbook. A pipe is left unread.
fn as_archive(path: &Path) -> Result<Option<ZipArchive<File>>> {
    let Some(mut file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return Ok(None) };
    let mut magic = [0; 4];
    if file.read_exact(&mut magic).is_err() || magic != *b"PK\x03\x04" {
        return Ok(None);
    }
    let archive = ZipArchive::new(file).map_err(|error| damaged(path, error))?;
    let is_workbook =
        ["[Content_Types].xml", "mimetype"].iter().any(|name| archive.index_for_name(name).is_some());
    Ok((!is_workbook).then_some(archive))
}

fn unpack(path: &Path, mut archive: ZipArchive<File>) -> Result<Vec<Member>> {
    require_few(path, archive.len())?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES.into()) {
        return Err(too_large(path));
    }
    crate::memory::require_to_read(path, 3 * archive.decompressed_size().unwrap_or(0) as usize)?;
    let (mut members, mut room) = (Vec::new(), MAX_UNPACKED_BYTES);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(path, error))?;
        let name = entry.enclosed_name().ok_or_else(|| damaged(path, "a name in it leads outside it"))?;
        if entry.is_file() && !is_hidden(&name) {
            let mut bytes = Vec::new();
            entry.take(room + 1).read_to_end(&mut bytes).map_err(|error| damaged(path, error))?;
            // The sizes that an archive declares may be false.
            room = room.checked_sub(bytes.len() as u64).ok_or_else(|| too_large(path))?;
            members.push(Member { path: path.join(name), unpacked: Some(bytes.into()) });
        }
    }
    Ok(members)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn require_few(path: &Path, files: usize) -> Result<()> {
    let problem = format!("it holds more files than the limit of {MAX_FILES}");
    (files <= MAX_FILES).then_some(()).ok_or_else(|| Error::input(path, problem, "keep those that you need"))
}

fn too_large(path: &Path) -> Error {
    Error::input(path, "its content is larger than the limit of 1 GiB", "unpack it first")
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(path, format!("the zip archive cannot be used ({cause})"), "download it again")
}
