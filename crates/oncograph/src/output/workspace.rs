//! The hidden folder in which results are written, and from which they replace earlier ones all together.
//!
//! It holds a lock, the `new` files, and during the exchange the `old` ones and the list of moves. Whoever finds
//! an exchange that was cut short undoes it.

use std::fmt::Debug;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use oncograph_core::{Error, Result};
use oncograph_results::{MANIFEST, Manifest, is_within};
use serde::{Deserialize, Serialize};

const NAME: &str = ".oncograph-unfinished";
const LOCK: &str = "lock";
const NEW: &str = "new";
const OLD: &str = "old";
const MOVES: &str = "moves.json";

#[derive(Debug)]
pub(super) struct Workspace {
    /// The user's folder.
    pub folder: PathBuf,
    root: PathBuf,
    /// The folders that were made for it, the innermost first.
    made: Vec<PathBuf>,
    /// Gone once it is closed.
    lock: Mutex<Option<File>>,
}

/// The files that leave the user's folder and those that enter it, each with `run.json` last.
#[derive(Serialize, Deserialize)]
struct Exchange {
    earlier: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Workspace {
    /// Makes the folder if need be, and takes it for this job alone.
    pub fn open(folder: &Path) -> Result<Self> {
        let is_absent = |path: &&Path| *path != Path::new("") && !path.exists();
        let made: Vec<PathBuf> = folder.ancestors().take_while(is_absent).map(Path::to_owned).collect();
        if let Some(file) = folder.ancestors().nth(made.len()).filter(|path| path.is_file()) {
            return Err(Error::input(file, "this is a file, not a folder", "choose another ⟨out⟩"));
        }
        let root = folder.join(NAME);
        let lock = take_lock(&root).map_err(|error| match error {
            TryLockError::Error(error) => Error::system(folder)(error),
            TryLockError::WouldBlock => Error::input(
                folder,
                "another oncograph job is writing here",
                "wait until it ends, or choose another ⟨out⟩",
            ),
        })?;
        let workspace = Self { folder: folder.into(), root, made, lock: Mutex::new(Some(lock)) };
        workspace.tidy().map_err(Error::system(folder))?;
        Ok(workspace)
    }

    /// Where the new files are.
    pub fn staging(&self) -> PathBuf {
        self.root.join(NEW)
    }

    /// Writes a new file, by its path within the results.
    pub fn create(
        &self,
        file: &Path,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, self.place(file, |path| File::create(path))?);
        fill(&mut out).and_then(|()| out.flush()).map_err(Error::system(&self.folder.join(file)))
    }

    /// Writes the new manifest of the results, or of a subfolder.
    pub fn create_manifest(&self, subfolder: impl AsRef<Path>, manifest: &Manifest) -> Result<()> {
        self.create(&subfolder.as_ref().join(MANIFEST), |out| writeln!(out, "{:#}", manifest.to_json()))
    }

    /// Takes one of the user's folder's files among the new ones.
    pub fn carry_over(&self, file: &Path) -> Result<()> {
        let source = self.folder.join(file);
        self.place(file, |path| fs::hard_link(&source, path).or_else(|_| fs::copy(&source, path).map(drop)))
    }

    /// Removes a subfolder of the new files.
    pub fn discard(&self, name: &str) -> Result<()> {
        let (_open, path) = (self.while_open()?, self.staging().join(name));
        remove(&path).map_err(Error::system(&path))
    }

    /// Puts the new `files` in place of the `earlier` ones, or changes nothing. Both end in `run.json`.
    pub fn exchange(&self, mut earlier: Vec<PathBuf>, files: Vec<PathBuf>) -> Result<()> {
        let _open = self.while_open()?;
        earlier.retain(|file| self.folder.join(file).is_file());
        for file in &files {
            let path = self.folder.join(file);
            if path.symlink_metadata().is_ok() && !earlier.contains(file) {
                return Err(Manifest::foreign(&path));
            }
            if let Some(parent) = path.parent().filter(|parent| parent.is_file()) {
                return Err(Manifest::foreign(parent));
            }
        }
        let exchange = Exchange { earlier, files };
        let carry_out = || {
            let moves = self.moves(&exchange);
            moves.iter().filter_map(|(_, to)| to.parent()).try_for_each(fs::create_dir_all)?;
            fs::write(self.root.join(MOVES), serde_json::to_vec(&exchange)?)?;
            moves.iter().try_for_each(|(from, to)| fs::rename(from, to))
        };
        let moved = carry_out();
        moved.and(self.tidy()).map_err(Error::system(&self.folder))
    }

    /// Leaves nothing behind, but for the finished stages of a run if those are to be kept. Any thread may call it.
    pub fn close(&self, keeps_stages: bool) {
        let Some(_lock) = self.lock.lock().unwrap_or_else(PoisonError::into_inner).take() else { return };
        // After a failure the list of moves must stay, for the next job to undo.
        if self.tidy().is_ok() && !(keeps_stages && self.staging().exists()) {
            remove(&self.staging()).and_then(|()| remove(&self.root)).ok();
            self.made.iter().try_for_each(fs::remove_dir).ok();
        }
    }

    fn while_open(&self) -> Result<MutexGuard<'_, Option<File>>> {
        let lock = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        if lock.is_some() { Ok(lock) } else { Err(Error::Cancelled) }
    }

    fn place<T>(&self, file: &Path, make: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        let (_open, path) = (self.while_open()?, self.staging().join(file));
        let made = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| make(&path));
        made.map_err(Error::system(&self.folder.join(file)))
    }

    /// The earlier `run.json` leaves first and the new one enters last, so that no mixture looks finished.
    fn moves(&self, exchange: &Exchange) -> Vec<(PathBuf, PathBuf)> {
        let leaving = exchange.earlier.iter().rev().zip(0..);
        let leaving = leaving
            .map(|(file, place)| (self.folder.join(file), self.root.join(OLD).join(place.to_string())));
        leaving
            .chain(exchange.files.iter().map(|file| (self.staging().join(file), self.folder.join(file))))
            .collect()
    }

    /// Undoes an unfinished exchange, and removes all but the lock and the finished stages.
    fn tidy(&self) -> io::Result<()> {
        let listed = fs::read(self.root.join(MOVES)).ok();
        let listed = listed.and_then(|text| serde_json::from_slice::<Exchange>(&text).ok());
        if let Some(exchange) = listed
            .filter(|exchange| exchange.earlier.iter().chain(&exchange.files).all(|file| is_within(file)))
        {
            if self.staging().join(MANIFEST).exists() {
                let done = self
                    .moves(&exchange)
                    .into_iter()
                    .rev()
                    .filter(|(from, to)| !from.exists() && to.exists());
                done.into_iter().try_for_each(|(from, to)| fs::rename(to, from))?;
            }
            for file in exchange.earlier.iter().chain(&exchange.files) {
                // This fails, as it should, while a subfolder holds anything.
                let subfolders = file.ancestors().skip(1).filter(|path| *path != Path::new(""));
                subfolders.map(|path| self.folder.join(path)).try_for_each(fs::remove_dir).ok();
            }
        }
        remove(&self.root.join(MOVES))?;
        remove(&self.root.join(OLD))?;
        for entry in fs::read_dir(self.staging()).into_iter().flatten() {
            let path = entry?.path();
            if !path.join(MANIFEST).is_file() {
                remove(&path)?;
            }
        }
        fs::remove_dir(self.staging()).ok();
        Ok(())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.close(true);
    }
}

fn take_lock(root: &Path) -> std::result::Result<File, TryLockError> {
    let path = root.join(LOCK);
    let open = || File::options().write(true).create(true).truncate(false).open(&path);
    let file = fs::create_dir_all(root).and_then(|()| open()).map_err(TryLockError::Error)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(TryLockError::WouldBlock),
        // The job that held this file has just ended and removed it.
        Ok(()) if is_removed(&file) => take_lock(root),
        // Some cluster file systems have no locks.
        _ => Ok(file),
    }
}

#[cfg(unix)]
fn is_removed(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) == 0)
}

#[cfg(not(unix))]
fn is_removed(_: &File) -> bool {
    false
}

fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exchange_that_is_cut_short_at_any_move_is_undone() {
        let names = |names: [&str; 3]| names.map(PathBuf::from).to_vec();
        let exchange =
            Exchange { earlier: names(["a", "gone/b", MANIFEST]), files: names(["a", "part/c", MANIFEST]) };
        for done in 0..=6 {
            let folder = tempfile::tempdir().unwrap();
            let write = |path: &Path, text: &[u8]| {
                fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
            };
            exchange.earlier.iter().for_each(|file| write(&folder.path().join(file), b"old"));
            let killed = Workspace::open(folder.path()).unwrap();
            exchange.files.iter().for_each(|file| write(&killed.staging().join(file), b"new"));
            write(&killed.root.join(MOVES), &serde_json::to_vec(&exchange).unwrap());
            for (from, to) in &killed.moves(&exchange)[..done] {
                fs::create_dir_all(to.parent().unwrap()).and_then(|()| fs::rename(from, to)).unwrap();
            }
            assert_eq!(folder.path().join(MANIFEST).exists(), done % 6 == 0);
            killed.lock.lock().unwrap().take();

            drop(Workspace::open(folder.path()).unwrap());
            let (files, text) = if done < 6 { (&exchange.earlier, "old") } else { (&exchange.files, "new") };
            assert!(files.iter().all(|file| fs::read_to_string(folder.path().join(file)).unwrap() == text));
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3, "after {done} moves");
        }
    }
}
