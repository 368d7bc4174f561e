//! The faults that users report in other tools, and the right result for each.

use crate::folder::Folder;
use crate::small_study::{LAYER, SURVIVAL, TUMOURS, barcode, small_study};

const PATHWAYS: &str = "pathways --study study.toml --permutations 0";

/// A study whose activities are in `clean`, before any fault.
fn with_clean_result() -> Folder {
    let folder = small_study();
    folder.run(&format!("{PATHWAYS} -o clean"));
    folder
}

impl Folder {
    /// The study, with these flags, must still give the clean activities. Gives the messages.
    #[track_caller]
    fn assert_clean(&self, flags: &str) -> String {
        let messages = self.run(&format!("{PATHWAYS} {flags} -o out"));
        assert!(self.cells("clean/activity.tsv")[1..] == self.cells("out/activity.tsv")[1..], "{flags}");
        messages
    }

    /// Some columns of the rows that have `id` in the column `key`.
    #[track_caller]
    pub fn rows_of(&self, table: &str, key: &str, id: &str, columns: &[&str]) -> Vec<String> {
        let columns: Vec<_> = columns.iter().map(|name| self.column(table, name)).collect();
        let rows = self.column(table, key).into_iter().enumerate().filter(|(_, cell)| cell == id);
        rows.map(|(row, _)| Vec::from_iter(columns.iter().map(|column| &*column[row])).join(" | ")).collect()
    }

    fn verdict(&self, sample: &str) -> String {
        self.rows_of("out/samples.tsv", "sample", sample, &["role", "used", "reason"]).concat()
    }

    /// Adds a column with the values of the second tumour to the expression.
    fn add_sample(&self, id: &str) {
        self.edit("expression.tsv", "expression.tsv", |rows| {
            rows.iter_mut().for_each(|row| row.push(row[2].clone()));
            *rows[0].last_mut().unwrap() = id.into();
        });
    }

    /// Writes the expression as counts, each of which `change` may alter given its row and column.
    fn write_counts(&self, change: impl Fn(f64, usize, usize) -> f64) {
        self.edit("expression.tsv", "counts.tsv", |rows| {
            for (gene, row) in rows[1..].iter_mut().enumerate() {
                for (sample, cell) in row[1..].iter_mut().enumerate() {
                    *cell = change(cell.parse::<f64>().unwrap().exp2().round(), gene, sample).to_string();
                }
            }
        });
    }
}

#[test]
fn clinical_rows_are_joined_by_id_in_any_order() {
    let folder = with_clean_result();
    folder.edit("clinical.tsv", "clinical.tsv", |rows| rows[1..].rotate_left(17));
    folder.assert_clean("");
}

#[test]
fn spellings_of_a_barcode_are_one_patient() {
    let folder = with_clean_result();
    folder.write("clinical.tsv", folder.read("clinical.tsv").to_lowercase());
    for (table, ending, mark) in [("expression.tsv", "A", "."), ("methylation.tsv", "A-01D-0821-07", "-")] {
        folder.edit(table, table, |rows| {
            rows[0][1..].iter_mut().for_each(|id| *id = format!("{id}{ending}").replace('-', mark))
        });
    }
    folder.assert_clean("");
    assert_eq!(
        folder.rows_of("out/samples.tsv", "sample", "TCGA.ZZ.0000.01A", &["patient"]),
        ["TCGA-ZZ-0000"]
    );
}

#[test]
fn of_several_aliquots_firehoses_choice_is_kept() {
    let folder = with_clean_result();
    folder.edit("expression.tsv", "expression.tsv", |rows| rows[0][1] += "A-01R-A277-07");
    folder.add_sample("TCGA-ZZ-0000-01A-21R-1774-07");
    assert!(folder.assert_clean("").contains("replicate rule passes over 1 aliquot"));
    assert_eq!(folder.verdict("TCGA-ZZ-0000-01A-21R-1774-07"), "replicate | false | replicate");
}

#[test]
fn tumour_metastasis_and_normal_keep_their_roles_and_share_a_fold() {
    let folder = with_clean_result();
    folder.add_sample("TCGA-ZZ-0000-06");
    folder.assert_clean("");
    let roles = folder.rows_of("out/samples.tsv", "patient", "TCGA-ZZ-0000", &["role"]);
    assert_eq!(roles, ["patient", "metastasis", "reference"]);
    folder.run("classify --study study.toml --models expression --folds 3 --repeats 1 -o both");
    for patient in 0..12 {
        let fold = |sample| folder.rows_of("both/predictions.tsv", "sample", &barcode(sample), &["fold"]);
        assert!(!fold(patient).is_empty() && fold(patient) == fold(patient + TUMOURS));
    }
}

#[test]
fn layers_of_different_patients_give_an_overlap_table_and_reasons() {
    let folder = small_study();
    for (table, gone) in [("expression.tsv", 1..3), ("methylation.tsv", 1..8)] {
        folder.edit(table, table, |rows| rows.iter_mut().for_each(|row| drop(row.drain(gone.clone()))));
    }
    folder.run("check study.toml -o out");
    let overlap = folder.rows_of("out/overlap.tsv", "role", "patient", &["layers", "samples"]);
    assert_eq!(overlap, ["expression + methylation + clinical | 53", "expression + clinical | 5"]);
    assert_eq!(folder.verdict(&barcode(4)), "patient | false | not in methylation");
    assert_eq!(folder.verdict(&barcode(30)), "patient | true | NA");
}

#[test]
fn sample_ids_that_look_like_numbers_stay_as_they_are() {
    let (folder, ids) = (small_study(), ["007", "1e3", "S-1"]);
    for (position, id) in ids.into_iter().enumerate() {
        folder.edit("expression.tsv", "expression.tsv", |rows| rows[0][21 + position] = id.into());
        folder.edit("clinical.tsv", "clinical.tsv", |rows| rows[21 + position][0] = id.into());
    }
    folder.run(&format!("run {LAYER} {SURVIVAL} --repeats 1 -o out"));
    let headers = ["pathways/activity", "networks/degree"]
        .map(|table| folder.cells(&format!("out/{table}.tsv")).remove(0));
    let columns = ["check/samples", "evaluate/predictions"]
        .map(|table| folder.column(&format!("out/{table}.tsv"), "sample"));
    assert!(
        headers.iter().chain(&columns).all(|written| ids.iter().all(|id| written.contains(&id.to_string())))
    );
}

#[test]
fn of_two_rows_for_a_gene_the_higher_is_used_and_the_other_listed() {
    let folder = with_clean_result();
    folder.edit("expression.tsv", "expression.tsv", |rows| {
        let lower = (1..rows[0].len()).map(|column| (column % 5).to_string());
        rows.insert(1, ["node0".to_owned()].into_iter().chain(lower).collect());
    });
    assert!(folder.assert_clean("").contains("several rows for node0"));
    let listed = folder.rows_of("out/features.tsv", "feature", "node0", &["layer", "used", "reason"]);
    assert!(listed[1].starts_with("expression | false | repeated id"), "{listed:?}");
}

#[test]
fn genes_match_across_kinds_of_id_and_a_poor_overlap_names_its_cause() {
    let folder = small_study();
    // A versioned Ensembl id, an Entrez id and a retired symbol.
    let genes = [("ENSG00000141510.18", "TP53"), ("672", "BRCA1"), ("WHSC1", "NSD2")];
    for (node, (measured, known)) in genes.into_iter().enumerate() {
        for (table, id) in [("expression.tsv", measured), ("graph.tsv", known), ("sets.gmt", known)] {
            folder.edit(table, table, |rows| {
                rows.iter_mut()
                    .flatten()
                    .filter(|cell| **cell == format!("node{node}"))
                    .for_each(|cell| *cell = id.into())
            });
        }
    }
    assert!(folder.run(&format!("check {LAYER} -o out")).contains("measures 48 of the 48 genes"));
    assert_eq!(folder.numbers("out/coverage.tsv", "coverage"), [1.0; 8]);
    folder.write("probes.tsv", folder.read("methylation.tsv").replace("node", "ENSMUSG000000000"));
    folder.assert_refused(&format!("{PATHWAYS} --expression probes.tsv"), &["share 0 genes", "ENSMUSG"]);
}

#[test]
fn markers_of_missing_values_are_never_zero_and_drop_no_gene() {
    let folder = small_study();
    for (marker, out) in ["NA", "NaN", "", "[Not Available]", "Inf", "0"].into_iter().zip(0..) {
        folder.edit("expression.tsv", "missing.tsv", |rows| {
            (1..rows.len()).for_each(|row| rows[row][row] = marker.into())
        });
        folder.run(&format!("{PATHWAYS} --expression missing.tsv -o {out}"));
        assert!(folder.column(&format!("{out}/features.tsv"), "used").iter().all(|used| used == "true"));
        assert_eq!(
            folder.read("0/activity.tsv") == folder.read(&format!("{out}/activity.tsv")),
            marker != "0"
        );
    }
}

#[test]
fn a_gene_that_is_constant_inside_one_fold_does_no_harm() {
    let folder = small_study();
    folder.edit("expression.tsv", "expression.tsv", |rows| rows[1][2..].fill("5".into()));
    folder.run("evaluate --study study.toml --models idrw,genes --repeats 1 -o out");
    assert!(folder.numbers("out/predictions.tsv", "risk").iter().all(|risk| risk.is_finite()));
    assert!(folder.metric("out", "genes", "c_index") > 0.8);
}

#[test]
fn log_values_are_refused_as_counts_but_fractional_counts_are_rounded() {
    let folder = small_study();
    folder.assert_refused("check --counts expression.tsv", &["expression.tsv", "log", "--expression"]);
    for (fraction, out) in [(0.0, "whole"), (0.25, "rsem")] {
        folder.write_counts(|count, _, _| count + fraction);
        let messages = folder.run(&format!(
            "differential --counts counts.tsv --clinical clinical.tsv --class halves --test deseq2 -o {out}"
        ));
        assert_eq!(messages.contains("RSEM"), fraction > 0.0);
    }
    assert_eq!(folder.column("whole/differential.tsv", "p"), folder.column("rsem/differential.tsv", "p"));
}

#[test]
fn counts_with_a_zero_in_every_gene_can_be_tested() {
    let folder = small_study();
    folder.write_counts(|count, gene, sample| if gene == sample { 0.0 } else { count });
    folder.run("differential --counts counts.tsv --clinical clinical.tsv --class grade --positive high --test deseq2 -o out");
    let p = |gene| folder.rows_of("out/differential.tsv", "feature", gene, &["p"])[0].parse::<f64>().unwrap();
    assert!(p("node1") < 1e-6 && p("node40") > 1e-3);
}

#[test]
fn every_coding_of_events_gives_the_same_result() {
    let folder = with_clean_result();
    let recode = |name: &str, coding: [&str; 2]| {
        folder.edit("clinical.tsv", "coded.tsv", |rows| {
            rows[1..].iter_mut().for_each(|row| row[2] = coding[usize::from(row[2] == "1")].into());
            rows[0][2] = name.into();
        })
    };
    for coding in
        [["1", "2"], ["Alive", "DEAD"], ["0:LIVING", "1:DECEASED"], ["FALSE", "TRUE"], ["0.0", "1.0"]]
    {
        recode("dead", coding);
        assert!(folder.assert_clean("--clinical coded.tsv").contains("45 events"));
    }
    recode("Censored", ["1", "0"]);
    let flags = "--clinical coded.tsv --event censored";
    folder.assert_refused(&format!("{PATHWAYS} {flags}"), &["Censored", "--event-value"]);
    folder.assert_refused(&format!("{PATHWAYS} {flags} --event-value 2"), &["never `2`"]);
    folder.assert_clean(&format!("{flags} --event-value 0"));
}

/// The clinical table as the portals have it, with the time in one column for the dead and another for the living.
fn split_times(folder: &Folder) {
    folder.edit("clinical.tsv", "clinical.tsv", |rows| {
        for row in &mut rows[1..] {
            row.push("NA".into());
            if row[2] == "0" {
                row.swap(1, 9);
            }
        }
        rows[0][1] = "days_to_death".into();
        rows[0].push("days_to_last_followup".into());
    });
}

const SPLIT: &str = "--time days_to_last_followup,days_to_death";

#[test]
fn events_that_contradict_the_death_dates_are_refused() {
    let folder = small_study();
    split_times(&folder);
    folder.assert_refused(&format!("{PATHWAYS} {SPLIT} --event-value 0"), &["contradicts", "45 patients"]);
    folder.edit("clinical.tsv", "clinical.tsv", |rows| rows[2][2] = "0".into());
    folder.assert_refused(&format!("{PATHWAYS} {SPLIT}"), &["line 3", "days_to_death", &barcode(1)]);
}

#[test]
fn split_times_are_combined_and_each_exclusion_is_listed() {
    let folder = with_clean_result();
    split_times(&folder);
    folder.assert_clean(SPLIT);
    folder.assert_refused(&format!("{PATHWAYS} --time days_to_death"), &["15 patients", "give both"]);
    folder.edit("clinical.tsv", "clinical.tsv", |rows| {
        [rows[1][9], rows[2][1], rows[3][1], rows[4][2]] = ["-3", "0", "", "Unknown"].map(String::from);
    });
    assert!(folder.run(&format!("{PATHWAYS} {SPLIT} -o out")).contains("56 patients with 42 events"));
    let reasons = [
        "days_to_last_followup is not above 0",
        "days_to_death is not above 0",
        "no days_to_death",
        "no dead",
    ];
    for (sample, reason) in reasons.into_iter().enumerate() {
        assert_eq!(folder.verdict(&barcode(sample)), format!("patient | false | {reason}"));
    }
}

#[test]
fn a_fold_with_no_comparable_pair_is_missing_and_the_run_goes_on() {
    let folder = small_study();
    folder.edit("clinical.tsv", "clinical.tsv", |rows| {
        rows.iter_mut().filter(|row| row[5] == "1").for_each(|row| row[2] = "0".into())
    });
    folder.run("evaluate --study study.toml --models genes --split-by thirds -o out");
    let values = folder.rows_of("out/fold_metrics.tsv", "model", "genes", &["value"]);
    assert_eq!(Vec::from_iter(values[..3].iter().map(|value| value == "NA")), [true, false, false]);
    assert!(folder.metric("out", "genes", "c_index") > 0.7);
}

#[test]
fn precursors_in_the_data_match_mature_mirnas_in_the_targets() {
    let folder = small_study();
    folder.edit("expression.tsv", "mirna.tsv", |rows| {
        rows.truncate(3);
        [rows[1][0], rows[2][0]] = ["hsa-mir-21", "hsa-mir-155"].map(String::from);
    });
    folder.write("targets.tsv", "mirna\tgene\nhsa-miR-21-5p\tnode3\nhsa-miR-155-3p\tnode4\n");
    folder.write("seeds.txt", "node0\nnode1\nnode2\n");
    let flags = "--expression expression.tsv --mirna mirna.tsv --mirna-targets targets.tsv --ppi graph.tsv --seeds seeds.txt";
    assert!(folder.run(&format!("propagate {flags} -o out")).contains("2 of 2 miRNAs are in targets.tsv"));
}

#[test]
fn the_walk_goes_against_the_arrows_unless_it_is_literal() {
    let folder = small_study();
    // Only the middle gene follows the outcome, and the ends have the same values.
    folder.edit("expression.tsv", "expression.tsv", |rows| {
        *rows = [0, 30, 1, 30].map(|row| rows[row].clone()).into();
        [rows[1][0], rows[2][0], rows[3][0]] = ["A", "B", "C"].map(String::from);
    });
    folder.write("graph.tsv", "source\ttarget\nA\tB\nB\tC\n");
    folder.write("sets.gmt", "chain\tna\tA\tB\tC\n");
    for (walk, heavier, lighter) in [("upstream", "A", "C"), ("literal", "C", "A")] {
        folder.run(&format!("pathways {LAYER} {SURVIVAL} --permutations 0 --walk {walk} -o out"));
        let weight = |gene| {
            folder.rows_of("out/gene_weights.tsv", "feature", gene, &["walk_weight"])[0]
                .parse::<f64>()
                .unwrap()
        };
        assert!(weight(heavier) > weight(lighter), "{walk}");
    }
}

#[test]
fn a_wrong_option_for_the_last_stage_is_refused_before_any_computing() {
    use oncograph::analyses::Evaluate;
    use oncograph::{Cohort, Job, Run, Study};

    struct NoWork;
    impl oncograph_core::Observer for NoWork {
        fn begin(&self, task: &str, _: usize) {
            panic!("{task} began");
        }

        fn advance(&self, steps: usize) -> oncograph_core::Result<()> {
            assert_eq!(steps, 0, "work was done");
            Ok(())
        }
    }
    let folder = small_study();
    let cohort = Cohort::load(Study::from_file(folder.path("study.toml")).unwrap(), &Job::default()).unwrap();
    let options = Run { evaluate: Evaluate { folds: 61, ..Default::default() }, ..Default::default() };
    assert!(
        options
            .run(&cohort, None, &Job::new(1, &NoWork))
            .is_err_and(|error| error.to_string().contains("folds"))
    );
}
