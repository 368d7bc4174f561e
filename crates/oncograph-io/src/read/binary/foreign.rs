//! Formats that are not read, known by their first bytes so that the message can say what to do.

use std::path::Path;

use crate::Error;

const FROM_R: &str = "in R, save the matrix or data frame with write.csv()";
const AS_TEXT: &str = "export the table as TSV, CSV or Parquet";
const QUANTIFY: &str = "give the matrix of counts or values that is made from it";
const UNPACK: &str = "unpack it first";

/// Where a format has which bytes, what it is, and the remedy.
const FORMATS: &[(usize, &[u8], &str, &str)] = &[
    (0, b"X\n\0\0\0", "an R object (.rds)", FROM_R),
    (0, b"RDX", "an R workspace (.RData)", FROM_R),
    (
        0,
        b"ONCOGRPH",
        "a stored model or networks of oncograph",
        "give it to `predict`, `edges` or ⟨reference⟩",
    ),
    (0, b"\x80\x04", "a Python pickle", AS_TEXT),
    (0, b"\x80\x05", "a Python pickle", AS_TEXT),
    (0, b"\x93NUMPY", "a NumPy array, which has no ids", AS_TEXT),
    (0, b"ARROW1", "a Feather or Arrow file", AS_TEXT),
    (0, b"SQLite format", "an SQLite database", AS_TEXT),
    (0, b"$FL2", "an SPSS file", AS_TEXT),
    (0, b"<stata_dta>", "a Stata file", AS_TEXT),
    (12, b"\xc2\xea\x81\x60", "a SAS file", AS_TEXT),
    (0, b"%PDF", "a PDF document", AS_TEXT),
    (0, b"BAM\x01", "a BAM file of reads", QUANTIFY),
    (0, b"IDAT", "an IDAT file of raw intensities", QUANTIFY),
    (257, b"ustar", "a tar archive", UNPACK),
    (0, b"PAR1", "a compressed or damaged Parquet file", UNPACK),
    (0, b"\x89HDF", "a compressed h5ad file", UNPACK),
    (0, b"PK\x03\x04", "a compressed workbook or archive", UNPACK),
];

/// The refusal for a file that starts with these bytes, after decompression, and is no text.
pub fn foreign_format(path: &Path, start: &[u8]) -> Option<Error> {
    let mut formats = FORMATS.iter();
    let (.., name, remedy) =
        formats.find(|(at, magic, ..)| start.get(*at..).is_some_and(|it| it.starts_with(magic)))?;
    Some(Error::input(path, format!("this is {name}, not a table"), *remedy))
}
