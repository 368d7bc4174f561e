//! Bytes to text: hashing, decompression, decoding, and blocks of whole lines that all end in a line feed.

use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use oncograph_core::data::Column;
use sha2::{Digest, Sha256};

use crate::memory::{Growth, require_to_read};
use crate::read::Loaded;
use crate::read::binary::{Binary, Wanted, foreign_format};
use crate::read::parts::split_part;
use crate::{Data, Error, Readable, Result};

/// Large enough to share among threads, small enough to stay in the processor's cache. A fuzzer's short
/// inputs must reach the ends of blocks too.
#[allow(unexpected_cfgs)]
const BLOCK_BYTES: usize = if cfg!(fuzzing) { 256 } else { 2 << 20 };
const MAX_LINE_BYTES: usize = 64 << 20;
/// The most text that a matrix or an edge list may hold.
pub const MAX_STREAMED_BYTES: u64 = 64 << 30;
/// The most text that a file read in one piece may hold.
pub const MAX_WHOLE_BYTES: u64 = 512 << 20;

/// Whole lines of a file.
#[derive(Default)]
pub struct Block {
    pub text: String,
    /// The number of the first line, counted from 1.
    pub line: usize,
    /// How many times larger the file is than the part read so far. Pipes do not tell.
    pub whole_to_read: Option<f64>,
}

/// An open file.
pub struct Source<'a> {
    pub path: &'a Path,
    pub notes: Vec<String>,
    /// Whether the numbers were stored as numbers, so that a point in one is a decimal point.
    pub is_typed: bool,
    /// The columns that were stored as categories.
    pub categorical: Vec<String>,
    reader: Box<dyn Read + Send>,
    seen: Seen,
    file_bytes: u64,
    text_bytes: u64,
    max_text_bytes: u64,
    next_line: usize,
    /// The start of a line that the last block did not finish.
    carry: Vec<u8>,
    ended: bool,
    /// Held back until the lines before it have been read, so that faults come in file order.
    fault: Option<Error>,
    /// The start of the line that closes the table, and whether it has come.
    end_mark: Option<(&'static str, bool)>,
}

/// The hash and the count of the bytes read, shared with the innermost reader.
#[derive(Clone, Default)]
struct Seen(Arc<Mutex<(Sha256, u64)>>);

impl Seen {
    fn lock(&self) -> MutexGuard<'_, (Sha256, u64)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Hashed<R>(R, Seen);

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = buffer.len().min(256 << 10);
        let count = self.0.read(&mut buffer[..piece])?;
        let mut seen = self.1.lock();
        seen.0.update(&buffer[..count]);
        seen.1 += count as u64;
        Ok(count)
    }
}

impl<'a> Source<'a> {
    /// Opens a file or pipe, and recognises compression by content. `FILE#NAME` opens a sheet or an h5ad layer.
    pub fn open(input: &'a (impl Readable + ?Sized), max_text_bytes: u64) -> Result<Self> {
        Self::of_input(input, false, max_text_bytes)
    }

    /// The same for a layer of a study, which may need raw counts.
    pub fn of_measurements(input: &'a (impl Readable + ?Sized), needs_counts: bool) -> Result<Self> {
        Self::of_input(input, needs_counts, MAX_STREAMED_BYTES)
    }

    fn of_input(
        input: &'a (impl Readable + ?Sized),
        needs_counts: bool,
        max_text_bytes: u64,
    ) -> Result<Self> {
        let (path, data) = (input.path(), input.data());
        if data.is_none() && path.is_dir() {
            return Err(Error::input(path, "this is a directory, not a file", "name a file inside it"));
        }
        let (file, name) = if data.is_none() { split_part(path) } else { (path, None) };
        let (bytes, size) = if data.is_none() { file.open() } else { input.open() }
            .map_err(|error| unreadable(path, error))?;
        let mut source = Self::of(path, bytes, size, Wanted { name, needs_counts }, max_text_bytes)?;
        if let Some(Data::Table(table)) = data {
            let categories =
                table.columns().iter().filter(|(_, column)| matches!(column, Column::Labels(..)));
            (source.is_typed, source.categorical) =
                (true, categories.map(|(name, _)| name.clone()).collect());
        }
        Ok(source)
    }

    /// Reads any bytes under the name `path`. Their number is 0 if it is unknown.
    pub fn of(
        path: &'a Path,
        file: impl Read + Send + 'static,
        size: u64,
        wanted: Wanted,
        max_text_bytes: u64,
    ) -> Result<Self> {
        let seen = Seen::default();
        let mut categorical = Vec::new();
        let mut hashed = Hashed(file, seen.clone());
        let mut magic = Vec::new();
        hashed.by_ref().take(8).read_to_end(&mut magic).map_err(|error| unreadable(path, error))?;
        let raw = Cursor::new(magic.clone()).chain(hashed);
        let (binary, mut notes) = (Binary::of(&magic), Vec::new());
        if let Some(name) = wanted.name.filter(|_| matches!(binary, None | Some(Binary::Parquet))) {
            let problem = "only a workbook has sheets, and only an h5ad file has layers";
            return Err(Error::input(path, problem, format!("leave out #{name}")));
        }
        let bytes: Box<dyn Read + Send> = match magic[..] {
            [0x1f, 0x8b, ..] => {
                Box::new(flate2::bufread::MultiGzDecoder::new(BufReader::with_capacity(1 << 17, raw)))
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Box::new(zstd::Decoder::new(raw).map_err(Error::system(path))?)
            }
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                let remedy = "unpack it, or compress it with gzip or zstd";
                return Err(Error::input(path, "this is a bzip2 or xz archive", remedy));
            }
            _ => match binary {
                Some(binary) => binary.text(path, raw, wanted, &mut notes, &mut categorical)?,
                None => Box::new(raw),
            },
        };
        Ok(Self {
            path,
            notes,
            is_typed: binary.is_some(),
            categorical,
            reader: Box::new(
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
            ),
            seen,
            file_bytes: if binary.is_some() { 0 } else { size },
            text_bytes: 0,
            max_text_bytes,
            next_line: 1,
            carry: Vec::new(),
            ended: false,
            fault: None,
            end_mark: None,
        })
    }

    /// Opens a small file and reads all of it.
    pub fn whole(input: &'a (impl Readable + ?Sized)) -> Result<(Self, Block)> {
        let mut source = Self::open(input, MAX_WHOLE_BYTES)?;
        let first = source.first_block()?;
        let whole = source.rest(first)?;
        Ok((source, whole))
    }

    /// The first block with all later ones added to it, for a reader that keeps every cell.
    pub fn rest(&mut self, first: Block) -> Result<Block> {
        let whole = self.rest_of_text(first)?;
        self.require_room_for_cells(&whole)?;
        Ok(whole)
    }

    /// The first block with all later ones added to it.
    pub fn rest_of_text(&mut self, mut whole: Block) -> Result<Block> {
        while let Some(block) = self.next_block(Vec::new())? {
            self.append(&mut whole, &block)?;
        }
        Ok(whole)
    }

    fn append(&self, whole: &mut Block, block: &Block) -> Result<()> {
        if whole.text.len() + block.text.len() > whole.text.capacity() {
            require_to_read(self.path, 2 * (whole.text.len() + block.text.len()))?;
        }
        whole.text += &block.text;
        Ok(())
    }

    fn require_room_for_cells(&self, block: &Block) -> Result<()> {
        /// A string in a list that doubles, and the least that its text takes.
        const BYTES_PER_CELL: usize = 64;
        let cells = block.text.bytes().filter(|byte| matches!(byte, b'\t' | b',' | b';' | b'\n')).count();
        require_to_read(self.path, block.text.len() + cells * BYTES_PER_CELL)
    }

    /// The start of the file: enough lines to recognise its layout.
    pub fn first_block(&mut self) -> Result<Block> {
        let mut first = self.next_block(Vec::new())?.unwrap_or_default();
        self.extend(&mut first, 15)?;
        if first.text.len() > 4 * BLOCK_BYTES {
            self.require_room_for_cells(&first)?;
        }
        if first.text.trim_start().is_empty() {
            return Err(Error::input(self.path, "the file is empty", "download or export it again"));
        }
        Ok(first)
    }

    /// Reads on until the first block has so many lines, or the file ends.
    pub fn extend(&mut self, first: &mut Block, lines: usize) -> Result<()> {
        while self.next_line < first.line + lines && !self.ended {
            let block = self.next_block(Vec::new())?.unwrap_or_default();
            self.append(first, &block)?;
        }
        // Too few lines before a fault would be reported as a wrong layout.
        self.fault.take_if(|_| self.next_line < first.line + lines).map_or(Ok(()), Err)
    }

    /// Makes the first block begin after the line that starts with `mark`.
    pub fn skip_past(&mut self, first: &mut Block, mark: &str) -> Result<()> {
        loop {
            if let Some(line) = find_line(&first.text, mark) {
                first.line += count_lines(&first.text.as_bytes()[..line.end]);
                first.text.drain(..line.end);
                return self.extend(first, 15);
            }
            let lacking = Error::input(self.path, format!("it lacks the line {mark}"), "download it again");
            *first = self.next_block(Vec::new())?.ok_or(lacking)?;
        }
    }

    /// Hides the line that starts with `mark`, and all after it.
    pub fn end_at(&mut self, mark: &'static str, first: &mut Block) {
        self.end_mark = Some((mark, false));
        self.cut_at_end(&mut first.text);
    }

    /// Whether that line has come.
    pub fn met_end(&self) -> bool {
        self.end_mark.is_some_and(|(_, met)| met)
    }

    fn cut_at_end(&mut self, text: &mut String) {
        if let Some((mark, met)) = &mut self.end_mark
            && let Some(end) = if *met { Some(0) } else { find_line(text, mark).map(|line| line.start) }
        {
            text.truncate(end);
            *met = true;
        }
    }

    /// Passes `block` and all later ones to `parse`, in order, reading each while the one before is parsed.
    /// It ends with a refusal if what `parse` keeps would outgrow the memory.
    pub fn stream(&mut self, first: Block, mut parse: impl FnMut(&Block) -> Result<()> + Send) -> Result<()> {
        let (path, mut growth) = (self.path, Growth::default());
        self.stream_unwatched(first, |block| {
            growth.allow(path, block.text.len(), block.line)?;
            parse(block)
        })
    }

    /// The same, for a reader that asks for its memory itself.
    pub fn stream_unwatched(
        &mut self,
        mut block: Block,
        mut parse: impl FnMut(&Block) -> Result<()> + Send,
    ) -> Result<()> {
        // Entering the pool once saves waking the calling thread for every block.
        rayon::scope(|_| {
            let mut spare = Vec::new();
            loop {
                let (next, parsed) = rayon::join(|| self.next_block(spare), || parse(&block));
                parsed?;
                let Some(next) = next? else { return Ok(()) };
                spare = std::mem::replace(&mut block, next).text.into_bytes();
            }
        })
    }

    /// Attaches the hash and the notes to what was read.
    pub fn finish<T>(self, value: T) -> Loaded<T> {
        let sha256 = format!("{:x}", self.seen.lock().0.finalize_reset());
        Loaded { value, sha256, notes: self.notes }
    }

    fn next_block(&mut self, mut bytes: Vec<u8>) -> Result<Option<Block>> {
        if self.ended {
            return self.fault.take().map_or(Ok(None), Err);
        }
        self.read_lines(&mut bytes);
        end_lines_with_line_feeds(&mut bytes);
        let mut text = self.text_of(bytes);
        let line = self.next_line;
        self.next_line += count_lines(text.as_bytes());
        self.cut_at_end(&mut text);
        let whole_to_read = (self.file_bytes > 0).then(|| self.file_bytes as f64 / self.seen.lock().1 as f64);
        Ok(Some(Block { text, line, whole_to_read }))
    }

    /// Replaces `bytes` with the next whole lines.
    fn read_lines(&mut self, bytes: &mut Vec<u8>) {
        let mut filled = self.carry.len();
        bytes.resize(filled + BLOCK_BYTES, 0);
        bytes[..filled].copy_from_slice(&self.carry);
        let end = loop {
            let before = filled;
            filled += self.fill(&mut bytes[before..]);
            if self.ended && self.fault.is_none() {
                break filled;
            }
            // A final carriage return may be half of a line ending.
            let searched = filled - usize::from(bytes[..filled].ends_with(b"\r"));
            let from = before.saturating_sub(1).min(searched);
            match memchr::memrchr2(b'\n', b'\r', &bytes[from..searched]) {
                Some(last) => break from + last + 1,
                None if self.ended => break 0,
                None if filled > MAX_LINE_BYTES => {
                    let problem =
                        format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                    self.stop(
                        Error::input(self.path, problem, "check that this is a table")
                            .at(self.next_line, None),
                    );
                    break 0;
                }
                None => bytes.resize(filled + BLOCK_BYTES, 0),
            }
        };
        self.carry.clear();
        self.carry.extend_from_slice(&bytes[end..filled]);
        bytes.truncate(end);
        if !matches!(bytes.last(), None | Some(b'\n' | b'\r')) {
            self.notes.push(
                "the last line has no line break; if the file was cut short, so is its last value".into(),
            );
            bytes.push(b'\n');
        }
    }

    /// Reads until `buffer` is full or the text ends, and returns the count.
    fn fill(&mut self, buffer: &mut [u8]) -> usize {
        let mut filled = 0;
        while filled < buffer.len() && !self.ended {
            match self.reader.read(&mut buffer[filled..]) {
                Ok(0) => self.ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    let problem = format!("the file is truncated or damaged ({error})");
                    self.stop(Error::input(self.path, problem, "download or copy it again"));
                }
            }
        }
        self.text_bytes += filled as u64;
        if self.text_bytes > self.max_text_bytes {
            let problem = format!("its text is larger than the limit of {} MiB", self.max_text_bytes >> 20);
            self.stop(Error::input(self.path, problem, "keep only the rows and columns that you need"));
        }
        filled
    }

    /// The lines before the first one that is not text.
    fn text_of(&mut self, bytes: Vec<u8>) -> String {
        let (bytes, valid) = match (memchr::memchr(0, &bytes), String::from_utf8(bytes)) {
            (None, Ok(text)) => return text,
            (Some(nul), Ok(text)) => (text.into_bytes(), nul),
            (nul, Err(error)) => {
                let valid = error.utf8_error().valid_up_to().min(nul.unwrap_or(usize::MAX));
                (error.into_bytes(), valid)
            }
        };
        let lines = &bytes[..memchr::memrchr(b'\n', &bytes[..valid]).map_or(0, |last| last + 1)];
        let problem = format!("byte 0x{:02X} is not text in the UTF-8 encoding", bytes[valid]);
        let error = Error::input(self.path, problem, "save the file as UTF-8 (in Excel, \"CSV UTF-8\")");
        let foreign = foreign_format(self.path, &bytes).filter(|_| self.next_line == 1);
        self.stop(foreign.unwrap_or_else(|| error.at(self.next_line + count_lines(lines), None)));
        String::from_utf8_lossy(lines).into_owned()
    }

    fn stop(&mut self, fault: Error) {
        (self.ended, self.fault) = (true, Some(fault));
    }
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::input(path, "no such file", "check the path and its spelling"),
        _ => Error::input(path, format!("cannot be read ({error})"), "check the path and its permissions"),
    }
}

/// Where the first line that starts with `mark`, perhaps in quotes, lies in `text`.
fn find_line(text: &str, mark: &str) -> Option<std::ops::Range<usize>> {
    memchr::memmem::find_iter(text.as_bytes(), mark).find_map(|at| {
        let before = text[..at].trim_end_matches('"');
        let end = at + text[at..].find('\n')? + 1;
        (before.is_empty() || before.ends_with('\n')).then_some(before.len()..end)
    })
}

pub fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// Turns CRLF and CR into LF.
fn end_lines_with_line_feeds(bytes: &mut Vec<u8>) {
    let Some(first) = memchr::memchr(b'\r', bytes) else { return };
    let (mut read, mut written) = (first, first);
    while read < bytes.len() {
        bytes[written] = b'\n';
        read += if bytes.get(read + 1) == Some(&b'\n') { 2 } else { 1 };
        let length = memchr::memchr(b'\r', &bytes[read..]).unwrap_or(bytes.len() - read);
        bytes.copy_within(read..read + length, written + 1);
        (read, written) = (read + length, written + 1 + length);
    }
    bytes.truncate(written);
}
