use std::io::Write;

use oncograph_core::data::Matrix;
use proptest::prelude::*;
use sha2::{Digest, Sha256};

use super::{assert_refused, load, seeded, value};
use crate::read::matrix;

const CLEAN: &str = "gene\tS-1\t007\nTP53\t1.5\t-2\n1e3\tNA\t1234.25\n";

type Bits = (Vec<String>, Vec<String>, Vec<u64>);

fn bits(matrix: Matrix) -> Bits {
    let (features, samples, values) = matrix.into_parts();
    (features, samples, values.into_iter().map(f64::to_bits).collect())
}

fn naive(text: &str) -> Bits {
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split('\t').collect()).collect();
    let values =
        rows[1..].iter().flat_map(|row| &row[1..]).map(|cell| cell.parse().unwrap_or(f64::NAN).to_bits());
    let samples = rows[0][1..].iter().map(|id| id.to_string()).collect();
    (rows[1..].iter().map(|row| row[0].to_owned()).collect(), samples, values.collect())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Several blocks long.
fn large() -> String {
    let row =
        |row: u32| format!("G{row}\t{}\t{}.{}\t{}\n", row * 7, row % 97, row % 13, f64::from(row).sin());
    "gene\tA\tB\tC\n".to_owned() + &(0..150_000).map(row).collect::<String>()
}

#[test]
fn every_way_of_saving_gives_the_clean_result() {
    let texts = [
        CLEAN.replace('\t', ","),
        CLEAN.replace('\t', ", "),
        CLEAN.replace('\t', "|"),
        CLEAN.replace('\t', "   "),
        CLEAN.replace('\t', ";").replace('.', ","),
        CLEAN.replace('\t', " ").replace('.', ","),
        CLEAN.replace('.', ",").replace("1234", "1.234"),
        CLEAN.replace("1234", "1,234"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\t\t\n\t\t\n\n"),
        CLEAN.replace("gene\t", ""),
        CLEAN.replace("gene", ""),
        CLEAN.replace("NA", "[Not Available]"),
        CLEAN.replace("NA", "-Inf"),
        CLEAN.replace("NA", "#N/A"),
        CLEAN.replace("NA", ""),
        CLEAN.trim_end().to_owned(),
        CLEAN.lines().map(|line| format!("\t{line}\n")).collect(),
        format!("\u{feff}{CLEAN}"),
        format!("#{CLEAN}"),
        format!("# made today\nMy cohort\t\t\n\n{CLEAN}# end\n"),
        format!("{CLEAN}Total\t1.5\t1232.25\n"),
        "\"S-1\" \"007\"\n\"TP53\" 1.5 -2\n\"1e3\" NA 1234.25\n".into(),
        "gene,S-1,007\nTP53,\"1,5\",-2\n1e3,,\"1234,25\"\n".into(),
        ",gene,S-1,007\n0,TP53,1.5,-2\n1,1e3,,1234.25\n".into(),
    ];
    for text in texts {
        assert_eq!(bits(value(matrix, &text)), naive(CLEAN), "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(bits(load(matrix, gzip(&utf16)).unwrap().value), naive(CLEAN));
}

#[test]
fn row_numbers_of_repeated_saves_and_closing_means_are_not_data() {
    let clean = naive("gene\tA\tB\nTP53\t1\t2\nMYC\t3\t4\n");
    for start in [",index", ",Unnamed: 0", "\"\",X"] {
        assert_eq!(
            bits(value(matrix, &format!("{start},gene,A,B\n0,54,TP53,1,2\n1,177,MYC,3,4\n"))),
            clean,
            "{start}"
        );
    }
    assert_eq!(bits(value(matrix, "gene,A,B,Mean\nTP53,1,2,1.5\nMYC,3,4,3.5\nAverage,2,3,2.5\n")), clean);
}

#[test]
fn ids_pass_through() {
    for text in ["gene\t1\t1\nA\t1\t2\nA\t3\t4\n#N/A\t5\t6\n", "x\t007\t1e3\n7\t1\t2\n"] {
        assert_eq!(bits(value(matrix, text)), naive(text));
    }
}

#[test]
fn large_files_are_read_and_hashed_in_any_compression() {
    let text = large();
    let expected = naive(&text);
    let (start, end) = text.as_bytes().split_at(1_000_001);
    let forms = [
        text.replace('\n', "\r\n").into_bytes(),
        [gzip(start), gzip(end)].concat(),
        zstd::encode_all(text.as_bytes(), 1).unwrap(),
    ];
    for bytes in &forms {
        let loaded = load(matrix, bytes).unwrap();
        assert_eq!(loaded.sha256, format!("{:x}", Sha256::digest(bytes)));
        assert!(bits(loaded.value) == expected);
    }
    for bytes in &forms[1..] {
        assert_refused(matrix, &bytes[..bytes.len() - 3], "truncated");
        assert_refused(matrix, &bytes[..40], "truncated");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_is_read() {
    use std::os::fd::AsRawFd;
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::thread::spawn(move || writer.write_all(large().as_bytes()));
    let loaded = matrix(format!("/dev/fd/{}", reader.as_raw_fd()).as_ref()).unwrap();
    assert!(bits(loaded.value) == naive(&large()));
}

#[test]
fn the_first_fault_is_reported_at_any_thread_count() {
    let text =
        large().replace("G90000\t", "G90000\tx").replace("G90500\t", "G90500\t1\t").replace("G90600", "\0");
    for threads in [1, 4] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            assert_refused(matrix, text.replace('\n', "\r\n"), "line 90002, column 2: `x630000`")
        });
    }
}

#[test]
fn faults_are_named() {
    let cases = [
        (String::new(), "empty"),
        ("# only this\n".into(), "only comments"),
        ("gene\tA\tB\n".into(), "no rows"),
        ("TP53\t1\t2\nMYC\t3\t4\n".into(), "no header"),
        ("gene\tA\nTP53\t1\t2\nMYC\t3\t4\n".into(), "one column fewer"),
        ("gene\tentrez\nTP53\t7157\n".into(), "none is a sample"),
        (format!("{CLEAN}MYC\t1"), "line 4, column 3: the row `MYC` has 2 columns, not 3"),
        (format!("{CLEAN}MYC\t1\t2\t3\n"), "line 4, column 4"),
        (format!("{CLEAN}\t1\t2\n"), "no id"),
        (CLEAN.replace("-2", "high"), "line 2, column 3: `high` is not a number (row `TP53`, sample `007`)"),
        (CLEAN.replace("-2", "1e999"), "`1e999`"),
        (CLEAN.replace("-2", "1.2.3"), "`1.2.3`"),
        (CLEAN.replace("-2", "2,5"), "another decimal mark"),
        (CLEAN.replace("1e3", "\"1e3"), "line 3, column 1: the quote"),
        ("gene\tA\tB\nMYC\t1,234\t5\n".into(), "thousands separator"),
        ("gene;A;B\nMYC;1.234;5\n".into(), "thousands separator"),
        ("PK\x03\x04....".into(), "Excel"),
        ("x".repeat(70 << 20), "longer than the limit"),
    ];
    for (text, words) in cases {
        assert_refused(matrix, text, words);
    }
    assert_refused(matrix, b"gene\tA\ng\xe8ne\t1\n", "line 2: byte 0xE8");
    let folder = tempfile::tempdir().unwrap();
    assert!(matrix(folder.path()).unwrap_err().to_string().contains("directory"));
    assert!(matrix(&folder.path().join("absent")).unwrap_err().to_string().contains("no such file"));
}

#[test]
fn rows_of_short_and_of_long_numbers_are_exact() {
    let spellings: [fn(u64) -> String; 5] = [
        |n| (n % 10).to_string(),
        |n| format!("{:.*}", (n % 5) as usize, (n % 1_999_993) as f64 / 1e4 - 99.0),
        |n| (n as f64 / 1e18 - 9.0).to_string(),
        |n| format!("{}.{}", n % 1000, n >> (n % 40)),
        // Ties between neighbouring values.
        |n| format!("{}.{}", (1 << 52) + (n >> 12), ["5", "4999", "5001", "50"][n as usize % 4]),
    ];
    for spell in spellings {
        let cell = |index: u64| format!("\t{}", spell(index.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let rows =
            (0..200).map(|row| format!("G{}\n", (row * 500..row * 500 + 500).map(cell).collect::<String>()));
        let text = format!("gene{}\n{}", "\tS".repeat(500), rows.collect::<String>());
        assert!(bits(value(matrix, &text)) == naive(&text), "{}", cell(1));
    }
}

fn cell() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => "-?[0-9]{1,9}",
        3 => "-?[0-9]{0,5}\\.[0-9]{1,5}",
        2 => "-?[0-9]{1,7}\\.[0-9]{6,21}",
        1 => "[-+]?[0-9]{1,22}\\.?([eE][-+]?[0-9]{1,2})?",
        1 => "NA|",
        1 => proptest::num::f64::NORMAL.prop_map(|number| format!("{number:?}")),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn values_equal_those_of_str_parse(width in 1..300usize, cells in prop::collection::vec(cell(), 300..600)) {
        // The first row settles the decimal mark.
        let mut text = format!("gene{}\nfirst{}\n", "\tS".repeat(width), "\t0.5".repeat(width));
        text.extend(cells.chunks_exact(width).map(|row| format!("G\t{}\n", row.join("\t"))));
        prop_assert_eq!(bits(value(matrix, &text)), naive(&text));
        prop_assert_eq!(bits(value(matrix, &text.replace('\t', ";").replace('.', ","))), naive(&text));
    }

    #[test]
    fn a_cell_is_a_number_only_if_str_parse_agrees(cell in "[-+./:0-9e]{2,20}") {
        let read = load(matrix, format!("gene\tA\tB\nG\t0.5\t1\nH\t{cell}\t1\n")).ok();
        let number = read.map(|loaded| loaded.value.row(1)[0]).filter(|number| !number.is_nan());
        prop_assert_eq!(number, cell.parse::<f64>().ok().filter(|number| number.is_finite()));
    }
}

#[test]
fn date_serials_among_symbols_are_spreadsheet_damage() {
    let damage = |ids: &str| crate::read::date_damage(&ids.split(' ').map(String::from).collect::<Vec<_>>());
    assert_eq!(damage("TP53 ATM BAX MYC 44256 44441.0 1-Mar"), ["`44256`", "`44441.0`", "`1-Mar`"]);
    // Entrez ids: KLK14's in place of its symbol, and those of flies.
    assert!(damage("TP53 ATM BAX 43847 7157").is_empty() && damage("44256 44441 38001").is_empty());
}

#[test]
fn a_short_list_cannot_ask_for_a_vast_matrix() {
    let rows: String = (0..12_000).map(|row| format!("G{row},S{row},1\n")).collect();
    let text = format!("gene,sample,value\n{rows}");
    assert_refused(crate::read::matrix, text, "12000 rows name 12000 features and 12000 samples");
}
