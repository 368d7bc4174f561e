use super::{assert_refused, value};
use crate::read::clinical;

const CLEAN: &str = "sample\tdays\tage\tstage\n007\t1200\t55.5\tStage II\n1e3\tNA\t61\tNone\n";

#[test]
fn cells_are_text_and_missing_ones_are_none() {
    let records = value(clinical, CLEAN);
    assert_eq!((&*records.id_column, &records.lines[..]), ("sample", &[2, 3][..]));
    assert_eq!(records.ids, ["007", "1e3"]);
    assert_eq!(records.columns[0], ("days".into(), vec![Some("1200".into()), None]));
    assert_eq!(records.columns[2].1, [Some("Stage II".into()), Some("None".into())]);
}

#[test]
fn every_way_of_saving_gives_the_clean_result() {
    let clean = value(clinical, CLEAN);
    let texts = [
        CLEAN.replace('\t', " ; ").replace('.', ",").replace("1200", "1.200"),
        CLEAN.replace("NA", "[Not Available]").replace(' ', "\u{a0}"),
        CLEAN.replace("sample\t", ""),
        format!("#Sample\tDays\tAge\tStage\n#STRING\tNUMBER\tNUMBER\tSTRING\n{CLEAN}"),
        format!("Exported:\t2024\n{CLEAN}Total\t1200\t116.5\t\n"),
        ",sample,days,age,stage\n0,007,1200,55.5,Stage II\n1,1e3,,61,None\n".into(),
        ",code,days,age,stage\n0,007,1200,55.5,Stage II\n1,1e3,,61,None\n".into(),
        "days,age,Sample ID,stage,,\n1200,55.5,007,\"Stage II\",,\n,61,1e3,None,,\n".into(),
    ];
    for text in texts {
        let records = value(clinical, &text);
        assert_eq!((&records.ids, &records.columns), (&clean.ids, &clean.columns), "{text:?}");
    }
}

#[test]
fn the_id_column_is_the_most_specific() {
    assert_eq!(value(clinical, "PATIENT_ID,SAMPLE_ID\nP1,S1\nP2,S2\n").ids, ["S1", "S2"]);
    assert_eq!(value(clinical, "patient,sample\nP1,tumor\nP2,tumor\nP3,normal\n").ids, ["P1", "P2", "P3"]);
    assert_eq!(value(clinical, ",sex\n101,F\n205,M\n").ids, ["101", "205"]);
}

#[test]
fn a_quoted_cell_may_span_lines() {
    let records = value(clinical, "sample,note\nA,\"one,\r\n\"\"two\"\"\"\nB,5\" wide\n");
    assert_eq!(records.columns[0].1, [Some("one,\n\"two\"".into()), Some("5\" wide".into())]);
    assert_eq!(records.lines, [2, 4]);
}

#[test]
fn faults_are_named() {
    assert_refused(clinical, "A\t10\t1\nB\t20\t0\n", "no header");
    assert_refused(clinical, format!("{CLEAN}X\t1\n"), "line 4, column 3");
    assert_refused(clinical, format!("{CLEAN}\t1\t2\tI\n"), "no id");
    assert_refused(clinical, "sample;days\nA;1.200\nB;340\n", "thousands separator");
    assert_refused(clinical, "sample,days\n", "no rows");
}

#[test]
fn a_row_of_any_kind_of_space_is_empty() {
    assert_refused(clinical, "\x0c;\x0c", "only comments and empty rows");
    assert_eq!(value(clinical, &format!("\u{a0}\t\n{CLEAN}\u{200b}\n")).ids, ["007", "1e3"]);
}
