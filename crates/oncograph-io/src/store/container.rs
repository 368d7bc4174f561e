use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Readable, Result};

const MAGIC: [u8; 8] = *b"ONCOGRPH";
/// Arrays pass through in pieces that are still in the cache when they are checksummed.
const PIECE: usize = 1 << 18;
const _: () = assert!(cfg!(target_endian = "little"), "arrays are stored as they lie in memory");

/// What a file holds.
#[derive(Debug, Clone, Copy)]
pub struct Kind {
    /// Its mark in the file.
    pub tag: [u8; 8],
    /// The version of the layout that this build writes. It reads every one from 1 up to this.
    pub version: u32,
    /// Its name in messages, such as `network store`.
    pub name: &'static str,
    /// The command that makes one.
    pub command: &'static str,
}

impl Kind {
    /// Whether a file begins as one of this kind does.
    pub fn marks(self, input: &(impl Readable + ?Sized)) -> bool {
        let mut start = [[0; 8]; 2];
        input.open().and_then(|(mut file, _)| file.read_exact(start.as_flattened_mut())).is_ok()
            && start == [MAGIC, self.tag]
    }
}

/// Writes a container, section by section.
pub struct Writer<W>(W);

impl<W: Write> Writer<W> {
    /// Starts a container with its header.
    pub fn new(mut out: W, kind: Kind, header: &impl Serialize) -> io::Result<Self> {
        out.write_all(&[&MAGIC[..], &kind.tag, &kind.version.to_le_bytes()].concat())?;
        Self(out).array(&serde_json::to_vec(header)?)
    }

    /// Adds an array.
    pub fn array<T: Pod>(mut self, values: &[T]) -> io::Result<Self> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        self.0.write_all(&(bytes.len() as u64).to_le_bytes())?;
        let mut checksum = crc32fast::Hasher::new();
        for piece in bytes.chunks(PIECE) {
            checksum.update(piece);
            self.0.write_all(piece)?;
        }
        self.0.write_all(&checksum.finalize().to_le_bytes())?;
        Ok(self)
    }

    /// Ends the container.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Reads a container's sections in the order in which they were written.
pub struct Reader {
    file: Box<dyn Read + Send>,
    path: PathBuf,
    kind: Kind,
    version: u32,
    /// Bytes left in the file. No section may claim more.
    left: u64,
}

impl Reader {
    /// Opens a container of this kind, and reads its header.
    pub fn open<H: DeserializeOwned>(input: &(impl Readable + ?Sized), kind: Kind) -> Result<(Self, H)> {
        let path = input.path();
        let Kind { name, command, .. } = kind;
        let remedy = format!("give what `oncograph {command}` wrote");
        let unreadable = |error| Error::input(path, format!("cannot open the {name}: {error}"), &remedy);
        let (file, left) = input.open().map_err(unreadable)?;
        let mut reader = Self { file, path: path.into(), kind, version: 0, left };
        if reader.bytes()? != MAGIC || reader.bytes()? != kind.tag {
            return Err(Error::input(path, format!("this is not a {name}, or it is damaged"), remedy));
        }
        let (found, known) = (u32::from_le_bytes(reader.bytes()?), kind.version);
        if !(1..=known).contains(&found) {
            let age = if found > known { "a newer" } else { "an older" };
            return Err(Error::input(
                path,
                format!("the {name} has {age} format (version {found}) than this oncograph reads ({known})"),
                format!("use the oncograph that wrote it, or run `oncograph {command}` again"),
            ));
        }
        reader.version = found;
        let header = serde_json::from_slice(&reader.array()?).map_err(|error| reader.damaged(error))?;
        Ok((reader, header))
    }

    /// The version of the file's layout.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The next array.
    pub fn array<T: Pod>(&mut self) -> Result<Vec<T>> {
        let length = u64::from_le_bytes(self.bytes()?);
        let fitting = usize::try_from(length).ok().filter(|n| length <= self.left && n % size_of::<T>() == 0);
        let length = fitting.ok_or_else(|| self.damaged("it is cut short, or a length in it is wrong"))?;
        let mut values = vec![T::zeroed(); length / size_of::<T>()];
        let mut checksum = crc32fast::Hasher::new();
        for piece in bytemuck::cast_slice_mut(&mut values).chunks_mut(PIECE) {
            self.fill(piece)?;
            checksum.update(piece);
        }
        if self.bytes()? != checksum.finalize().to_le_bytes() {
            return Err(self.damaged("a checksum does not match"));
        }
        Ok(values)
    }

    /// Checks that nothing follows the last section.
    pub fn finish(&self) -> Result<()> {
        if self.left == 0 { Ok(()) } else { Err(self.damaged("it goes on past its end")) }
    }

    /// The error for contents that make no sense.
    pub fn damaged(&self, cause: impl Display) -> Error {
        let Kind { name, command, .. } = self.kind;
        let remedy = format!("copy it again, or run `oncograph {command}` again");
        Error::input(&self.path, format!("the {name} is damaged: {cause}"), remedy)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.left =
            self.left.checked_sub(bytes.len() as u64).ok_or_else(|| self.damaged("it is cut short"))?;
        self.file.read_exact(bytes).map_err(Error::system(&self.path))
    }
}
