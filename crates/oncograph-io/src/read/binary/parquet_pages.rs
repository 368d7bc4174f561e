//! The sizes that Parquet's pages claim, checked before the decoder allocates them.

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use super::guard::is_plausible;

/// A file that refuses to be read from the header of a page that cannot unpack to its stated size.
pub struct CheckedFile(pub Bytes);

impl Length for CheckedFile {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

impl ChunkReader for CheckedFile {
    type T = <Bytes as ChunkReader>::T;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut header = self.0.get(start as usize..).unwrap_or_default();
        // In Thrift, a header starts with its kind and its two sizes: each a mark, and twice the number.
        let mut field = || header.split_off_first().and_then(|_| varint(&mut header)).map(|twice| twice / 2);
        match [field(), field(), field()] {
            [_, Some(unpacked), Some(packed)] if !is_plausible(unpacked, packed.min(self.len())) => {
                Err(excess())
            }
            _ => self.0.get_read(start),
        }
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.0.get_bytes(start, length)
    }
}

/// The pages of a flat column, none of which has more values than its group has rows.
pub struct CheckedPages {
    pub pages: Box<dyn PageReader>,
    pub rows: u64,
    pub has_levels: bool,
}

impl CheckedPages {
    fn check(&self, page: &Page) -> Option<()> {
        let (count, mut bytes) = (u64::from(page.num_values()), &page.buffer()[..]);
        if page.is_dictionary_page() {
            return (count <= 8 * bytes.len() as u64).then_some(());
        }
        let lists_of_lengths = match page.encoding() {
            _ if count > self.rows => return None,
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Some(()),
        };
        let levels = match *page {
            Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
                def_levels_byte_len.checked_add(rep_levels_byte_len)?
            }
            _ if self.has_levels => u32::from_le_bytes(*bytes.first_chunk()?).checked_add(4)?,
            _ => 0,
        };
        bytes.split_off(..levels as usize)?;
        (0..lists_of_lengths)
            .try_for_each(|_| if bytes.is_empty() { Some(()) } else { skip_deltas(&mut bytes, count) })
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let page = self.pages.get_next_page()?;
        page.map(|page| self.check(&page).map(|()| page).ok_or_else(excess)).transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

fn excess() -> ParquetError {
    ParquetError::General("a page claims more than it can hold".into())
}

/// Passes over delta-packed numbers, unless there are more than `most`.
fn skip_deltas(bytes: &mut &[u8], most: u64) -> Option<()> {
    let (block, parts, count, _first) = (varint(bytes)?, varint(bytes)?, varint(bytes)?, varint(bytes)?);
    let per_part = block.checked_div(parts).filter(|_| count <= most)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let _least_delta = varint(bytes)?;
        for &bits in bytes.split_off(..parts as usize)? {
            if left > 0 {
                // A writer may leave out the padding at the very end.
                *bytes = bytes.get((per_part.checked_mul(bits.into())? / 8) as usize..).unwrap_or_default();
                left = left.saturating_sub(per_part);
            }
        }
    }
    Some(())
}

/// Seven bits a byte, the lowest first.
pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let digits = bytes.split_off(..=bytes.iter().take(10).position(|&byte| byte < 0x80)?)?;
    Some(digits.iter().rev().fold(0, |number, digit| number << 7 | u64::from(digit & 0x7f)))
}
