use oncograph_core::data::{Column, Matrix, Table};

use super::{original_text, tsv, tsv_rows};

#[test]
fn cells_are_spelled_for_any_reader() {
    let table = Table::new()
        .text("id", ["007", "a\t\"b\"", ""])
        .with("label", Column::Labels(["x y".to_owned()].into(), vec![0, 9, 0]))
        .numbers("p", [0.1, f64::NAN, 123_456.0])
        .with("n", Column::Integers(vec![-999, 10_000, i64::MAX]))
        .flags("ok", [true, false, true]);
    let rows = "007\tx y\t0.1\t-999\ttrue\n\"a\t\"\"b\"\"\"\tNA\tNA\t10000\tfalse\n\
                NA\tx y\t123456\t9223372036854775807\ttrue\n";
    let mut out = Vec::new();
    tsv(&mut out, &table).unwrap();
    tsv_rows(&mut out, &table).unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), format!("id\tlabel\tp\tn\tok\n{rows}{rows}"));
}

#[test]
fn numbers_round_trip_in_order_across_batches() {
    let number = |index: u64| match index % 3 {
        0 => (index % 12_000) as f64 - 1500.0,
        1 => index as f64 / 8.0,
        _ => f64::from_bits(index.wrapping_mul(0x9e37_79b9_7f4a_7c15) & !(1 << 52)),
    };
    let ids = |count| (0..count).map(|index| format!("X{index}")).collect();
    let matrix = Matrix::new(ids(12_000), ids(100), (0..1_200_000).map(number).collect()).unwrap();
    let mut out = Vec::new();
    tsv(&mut out, &Table::from_matrix("gene", matrix.clone())).unwrap();
    let text = String::from_utf8(out).unwrap();
    let cells = text.lines().skip(1).flat_map(|line| line.split('\t').skip(1));
    assert!(cells.map(|cell| cell.parse::<f64>().unwrap()).eq(matrix.values().iter().copied()));
    assert!(!text.contains(".0\t"));
}

#[test]
fn a_failed_write_is_reported() {
    let table = Table::new().counts("n", 0..100);
    assert!(tsv(&mut &mut [0u8; 20][..], &table).is_err());
}

#[test]
fn formulas_stay_text_and_read_back() {
    let ids = ["=1+1", "@SUM(1)", "-2+3", "+A1", " =1", "＝1", "'=1", "-1.5", "-1,5", "+", "'t Hooft", "A-1"];
    let mut out = Vec::new();
    tsv(&mut out, &Table::new().text("=id", ids)).unwrap();
    let text = String::from_utf8(out).unwrap();
    assert_eq!(
        text.replace('\n', "|"),
        "'=id|'=1+1|'@SUM(1)|'-2+3|'+A1|' =1|'＝1|''=1|-1.5|-1,5|+|'t Hooft|A-1|"
    );
    assert!(text.lines().skip(1).map(original_text).eq(ids));
}
