//! Damaged workbooks, Parquet and h5ad files.

use std::io::{Cursor, Write};
use std::sync::Arc;

use hdf5_pure::{AttrValue, DatasetBuilder, File, FileBuilder};
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{assert_refused, load};
use crate::Error;
use crate::read::{id_list, matrix};

fn genes(count: usize) -> Vec<String> {
    (0..count).map(|gene| format!("G{}", gene * gene)).collect()
}

/// A column of genes, in a dictionary unless it has another encoding.
fn parquet_of(count: usize, encoding: Option<Encoding>, version: WriterVersion) -> Vec<u8> {
    let schema = parse_message_type("message table { optional binary gene (UTF8); }").unwrap();
    let settings = WriterProperties::builder().set_writer_version(version);
    let settings = match encoding {
        Some(encoding) => settings.set_dictionary_enabled(false).set_encoding(encoding),
        None => settings.set_compression(Compression::SNAPPY),
    };
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(settings.build())).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let values: Vec<ByteArray> = genes(count).iter().map(|gene| gene.as_str().into()).collect();
    column.typed::<ByteArrayType>().write_batch(&values, Some(&vec![1; count]), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn a_decoder_that_panics_gives_a_fault_of_the_file() {
    let mut panics = 0;
    for encoding in [None, Some(Encoding::PLAIN), Some(Encoding::DELTA_BYTE_ARRAY)] {
        let whole = parquet_of(3, encoding, WriterVersion::PARQUET_1_0);
        for (at, bit) in (0..whole.len()).flat_map(|at| [1, 2, 8, 64].map(|bit| (at, bit))) {
            let mut damaged = whole.clone();
            damaged[at] ^= bit;
            if let Err(error) = load(id_list, damaged) {
                assert!(matches!(error, Error::Input { .. }), "{error}");
                panics += usize::from(error.to_string().contains("makes no sense"));
            }
        }
    }
    assert!(panics > 0, "the decoder no longer panics on these, so find another case");
}

#[test]
fn a_parquet_page_cannot_claim_any_size() {
    // In the first page's header: the unpacked size, and the dictionary's length.
    for at in [7, 12] {
        let mut damaged = parquet_of(3, None, WriterVersion::PARQUET_1_0);
        damaged.splice(at..=at, [0xfe, 0xff, 0xff, 0x7f]);
        assert_refused(id_list, damaged, "a page claims more");
    }
}

#[test]
fn a_list_of_lengths_cannot_claim_any_size() {
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        for (encoding, lists) in [(Encoding::DELTA_LENGTH_BYTE_ARRAY, 1), (Encoding::DELTA_BYTE_ARRAY, 2)] {
            for count in [1, 2, 33, 129, 130, 50_000] {
                assert_eq!(
                    load(id_list, parquet_of(count, Some(encoding), version)).unwrap().value,
                    genes(count)
                );
            }
            let whole = parquet_of(100, Some(encoding), version);
            // Blocks of 128 in 4 parts, and 100 values.
            let starts: Vec<_> = memchr::memmem::find_iter(&whole, &[0x80, 1, 4, 100]).collect();
            assert_eq!(starts.len(), lists);
            for start in starts {
                let mut damaged = whole.clone();
                damaged[start + 3..][..7].copy_from_slice(&[0xff, 0xff, 0xff, 0xff, 0xff, 0x7f, 0]);
                assert_refused(id_list, damaged, "a page claims more");
            }
        }
    }
}

/// A workbook with the number 7 in each of these cells.
fn workbook_of(cells: &[&str]) -> Vec<u8> {
    let link = |kind, target| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationships><Relationship Id='a' Type='{kind}' Target='{target}'/></Relationships>")
    };
    let cells: String = cells.iter().map(|place| format!("<c r='{place}'><v>7</v></c>")).collect();
    let files = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/a.xml")),
        ("xl/workbook.xml", "<workbook><sheets><sheet name='A' r:id='a'/></sheets></workbook>".into()),
        ("xl/worksheets/a.xml", format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>")),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_far_cell_does_not_fill_the_memory() {
    assert_eq!(load(id_list, workbook_of(&["B2", "B900"])).unwrap().value, ["7"]);
    assert_refused(
        id_list,
        workbook_of(&["A1", "XFD5000"]),
        "2 cells are spread over 5000 rows and 16384 columns",
    );
    assert_refused(id_list, workbook_of(&["A4000000000"]), "an Excel workbook");
}

#[test]
fn an_h5ad_array_cannot_claim_any_size() {
    let with_samples = |add: &dyn Fn(&mut DatasetBuilder)| {
        let mut file = FileBuilder::new();
        let mut samples = file.create_group("obs");
        samples.set_attr("_index", AttrValue::String("ids".into()));
        add(samples.create_dataset("ids"));
        file.add_group(samples.finish());
        file.finish().unwrap()
    };
    let one = with_samples(&|ids| _ = ids.with_strings(&["a"]).unwrap());
    let text = File::from_bytes(one).unwrap().dataset("obs/ids").unwrap().datatype().unwrap();
    let many = with_samples(&|ids| _ = ids.with_unallocated_storage(text.clone(), &[1 << 40]));
    assert_refused(matrix, many, "claims more values");
}

/// An .xls file whose one sheet has, in each of these rows and columns, a shared string of so many letters.
fn xls_of(cells: &[(u16, u16)], letters: u16) -> Vec<u8> {
    let record =
        |kind: u16, data: &[u8]| [&kind.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat();
    let begin = record(0x809, &[0, 6, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    let string =
        [&[1, 0, 0, 0, 1, 0, 0, 0][..], &letters.to_le_bytes(), &[0], &vec![b'G'; letters.into()]].concat();
    let globals = |sheet: u32| {
        let sheet = record(0x85, &[&sheet.to_le_bytes()[..], &[0, 0, 1, 0, b'A']].concat());
        [begin.clone(), sheet, record(0xfc, &string), record(0x0a, &[])].concat()
    };
    let mut stream = [globals(globals(0).len() as u32), begin.clone()].concat();
    for (row, column) in cells {
        stream.extend(record(0xfd, &[&row.to_le_bytes()[..], &column.to_le_bytes(), &[0; 6]].concat()));
    }
    stream.extend(record(0x0a, &[]));
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn an_xls_file_cannot_unfold_without_bound() {
    assert_eq!(load(id_list, xls_of(&[(0, 0), (1, 0)], 2)).unwrap().value, ["GG"]);
    assert_refused(id_list, xls_of(&[(0, 0), (65_535, 255)], 2), "an Excel workbook");
    assert_refused(
        id_list,
        xls_of(&Vec::from_iter((0..20_000).map(|row| (row, 0))), 8000),
        "unfolds to far more",
    );
}

#[test]
fn repeats_in_an_ods_file_are_counted_before_they_are_made() {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("content.xml", SimpleFileOptions::default()).unwrap();
    let cell =
        "<table:table-cell table:number-columns-repeated='90' office:value-type='float' office:value='1'/>";
    write!(archive, "<table:table-row table:number-rows-repeated='1000000'>{cell}</table:table-row>")
        .unwrap();
    assert_refused(id_list, archive.finish().unwrap().into_inner(), "1000000 rows and 90 columns");
}
