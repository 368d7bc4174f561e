//! What tests adjust for, and on whom.

use crate::folder::Folder;
use crate::made_up::noise;
use crate::small_study::{LAYER, small_study};

const TABLE: &str = "out/differential.tsv";

#[test]
fn a_test_uses_those_who_have_the_covariates() {
    let (folder, noise) = (Folder::new(), noise(1, [102, 200]));
    let age = |sample: usize| noise(100, sample);
    folder.write_matrix("x.tsv", [100, 200], |gene, sample| 8.0 + noise(gene, sample) + age(sample));
    folder.write_clinical(200, "os_days\tos_event\tage", |sample| {
        let days = (1000.0 * (noise(101, sample) - age(sample)).exp()).ceil();
        let age = ["NA", "Unknown", "pending"]
            .get(sample % 9)
            .map_or((60.0 + 10.0 * age(sample)).to_string(), |&cell| cell.into());
        format!("{days}\t1\t{age}")
    });
    assert_eq!(folder.discoveries("--expression x.tsv --covariates age"), 0);
    assert_eq!(
        folder.column("out/samples.tsv", "reason").iter().filter(|reason| *reason == "no age").count(),
        68
    );
    let with_gaps = folder.read(TABLE);
    folder.edit("c.tsv", "c.tsv", |rows| rows.retain(|row| row[3] == "age" || row[3].parse::<f64>().is_ok()));
    folder.discoveries("--expression x.tsv --covariates age");
    assert_eq!(folder.read(TABLE), with_gaps);
}

#[test]
fn a_few_whole_numbers_are_categories_unless_they_are_ordered_by_nature() {
    let (folder, noise) = (Folder::new(), noise(2, [100, 121]));
    let batch = |sample: usize| sample / 40 + 1;
    let value =
        |gene, sample| 8.0 + noise(gene, sample) + 1.5 * noise(gene, 120) * f64::from(batch(sample) == 2);
    folder.write_matrix("x.tsv", [100, 120], value);
    folder.write_clinical(120, "group\tword\tbatch\tmachine\ttumorGrade\tclinic", |sample| {
        let (batch, group) = (batch(sample), sample.is_multiple_of(5) != (batch(sample) == 2));
        format!("{group}\tB{batch}\t{batch}\t{batch}\t{batch}\t{}", 101 + sample % 17)
    });
    let table = |covariates: &str| {
        let found =
            folder.discoveries(&format!("--expression x.tsv --class group --covariates {covariates}"));
        (found, folder.read(TABLE))
    };
    let (categories, slope) = (table("word"), table("batch --numeric batch"));
    assert!(categories.0 == 0 && slope.0 > 50);
    for covariates in ["batch", "machine", "tumorGrade --categorical tumorgrade"] {
        assert!(table(covariates) == categories, "{covariates}");
    }
    assert!(table("tumorGrade") == slope);
    let command = "differential --expression x.tsv --clinical c.tsv --class group --covariates";
    folder.assert_refused(&format!("{command} clinic"), &["clinic", "--categorical", "--numeric"]);
    folder.assert_refused(&format!("{command} batch --numeric batch --categorical batch"), &["both"]);
    folder.assert_refused(&format!("{command} word --numeric word"), &["`B1`", "not a number"]);
}

#[test]
fn one_odd_stage_does_not_turn_the_stages_into_categories() {
    let (folder, noise) = (Folder::new(), noise(3, [20, 40]));
    folder.write_matrix("x.tsv", [20, 40], |gene, sample| 8.0 + noise(gene, sample));
    let write = |stages: [&str; 4], odd: &str| {
        folder.write_clinical(40, "group\tstage", |sample| {
            format!("{}\t{}", sample % 3, if sample == 7 { odd } else { stages[sample % 4] })
        });
    };
    let arguments = "--expression x.tsv --class group --covariates stage";
    let mut tables = Vec::new();
    for stages in [["1", "2", "3", "4"], ["Stage I", "Stage IIA", "Stage III", "Stage IV"]] {
        for odd in ["NA", "pending"] {
            write(stages, odd);
            folder.discoveries(arguments);
            tables.push(folder.read(TABLE));
        }
        write(stages, "see notes");
        folder.assert_refused(
            &format!("differential {arguments} --clinical c.tsv"),
            &["see notes", "s007", "NA"],
        );
    }
    write(["1", "2", "3", "4"], "9");
    folder.assert_refused(&format!("differential {arguments} --clinical c.tsv"), &["9 in", "unknown", "NA"]);
    assert!(tables.iter().all(|table| *table == tables[0]));
}

#[test]
fn a_class_that_a_covariate_repeats_is_refused_by_every_test() {
    let folder = small_study();
    folder.edit("clinical.tsv", "c.tsv", |rows| {
        rows[1..].iter_mut().for_each(|row| row[5] = format!("site {}", row[6]))
    });
    for command in ["differential", "pathways"] {
        let arguments = format!("{command} {LAYER} --clinical c.tsv --class halves --covariates thirds");
        folder.assert_refused(&arguments, &["collinear", "thirds"]);
    }
}
