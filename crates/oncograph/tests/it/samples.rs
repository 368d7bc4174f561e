//! Failed, duplicated, normal and repeated samples distort nothing.

use crate::folder::Folder;
use crate::made_up::noise;

const TABLE: &str = "out/differential.tsv";

fn ids(samples: impl Iterator<Item = usize>) -> Vec<String> {
    samples.map(|sample| format!("s{sample:03}")).collect()
}

#[test]
fn a_failed_library_is_left_out_of_every_command() {
    let (folder, noise) = (Folder::new(), noise(1, [201, 90]));
    let count = |gene: usize, sample: usize| {
        let shared = if gene < 10 && sample < 60 { 1.5 * noise(200, sample) } else { 0.0 };
        (6.0 + 0.4 * noise(gene, sample) + shared).exp().round()
    };
    folder.write_clinical(90, "tissue", |sample| if sample < 60 { "tumour" } else { "normal" }.into());
    for depth in [0.0, 0.002, 0.01] {
        folder.write_matrix("x.tsv", [200, 90], |gene, sample| {
            (count(gene, sample) * if sample == 0 { depth } else { 1.0 }).floor()
        });
        for command in ["check", "correlate", "networks"] {
            let messages = folder.run(&format!("{command} --counts x.tsv --clinical c.tsv -o {command}"));
            assert!(messages.contains("left out as failed, 1 sample: s000"), "{messages}");
            assert_eq!(folder.column(&format!("{command}/samples.tsv"), "reason")[0], "failed in expression");
        }
        assert_eq!(folder.column("networks/group_edges.tsv", "gene_a").len(), 45, "{depth}");
    }
    folder.run("correlate --counts x.tsv --keep-samples -o out");
    assert_eq!(folder.used().len(), 90);
}

#[test]
fn duplicates_count_once_and_cross_no_fold() {
    let (folder, noise) = (Folder::new(), noise(2, [300, 120]));
    folder.write_clinical(120, "os_days\tos_event", |sample| format!("{}\t1", 10 + sample % 60 * 37 % 61));
    for jitter in [0.0, 0.3] {
        let value = |gene, sample| {
            8.0 + noise(gene, sample % 60) + if sample < 60 { 0.0 } else { jitter * noise(gene, sample) }
        };
        folder.write_matrix("x.tsv", [300, 120], value);
        assert_eq!(folder.discoveries("--expression x.tsv"), 0);
        assert_eq!(folder.used(), ids(0..60));
    }
    let evaluate = "evaluate --expression x.tsv --clinical c.tsv --models default --repeats 2 -o accuracy";
    assert!(folder.run(evaluate).contains("s060 repeats s000"));
    assert!(folder.metric("accuracy", "default", "c_index") < 0.6);
    folder.run(&format!("{evaluate} --keep-samples"));
    assert!(folder.metric("accuracy", "default", "c_index") > 0.7);
}

#[test]
fn replicates_that_make_up_a_class_and_pairs_are_no_duplicates() {
    let (folder, noise) = (Folder::new(), noise(3, [200, 40]));
    folder.write_clinical(24, "line\ttreated", |sample| format!("L{}\t{}", sample / 2, sample % 2));
    folder.write_matrix("x.tsv", [200, 24], |gene, sample| {
        8.0 + noise(gene, 24 + sample / 2) + 0.1 * noise(gene, sample)
    });
    for design in ["--class line", "--class treated --covariates line"] {
        folder.discoveries(&format!("--expression x.tsv {design}"));
        assert_eq!(folder.used().len(), 24, "{design}");
    }
    folder.write_clinical(24, "line\ttreated", |sample| format!("L{}\t{}", sample / 6, sample % 2));
    folder.write_matrix("x.tsv", [200, 24], |gene, sample| {
        8.0 + noise(gene, 24 + sample / 6) + 0.1 * noise(gene, sample)
    });
    folder.discoveries("--expression x.tsv --class treated --covariates line");
    assert_eq!(folder.used().len(), 24);
}

#[test]
fn the_tumour_is_tested_and_not_the_normal_that_sorts_first() {
    let (folder, noise) = (Folder::new(), noise(4, [31, 80]));
    folder.write_matrix("x.tsv", [30, 80], |gene, sample| 8.0 + noise(gene, sample));
    let write = |header: &str, labels: [&str; 2]| {
        folder.write_clinical(80, &format!("patient\tos_days\tos_event\t{header}"), |sample| {
            let days = (500.0 * (0.5 * noise(30, sample % 40) - noise(0, 40 + sample % 40)).exp()).ceil();
            format!("p{}\t{days}\t1\t{}", sample % 40, labels[sample / 40])
        });
    };
    for (header, labels) in [
        ("sample_type", ["Solid Tissue Normal", "Primary Tumor"]),
        ("sample_type", ["Metastatic", "Primary Tumor"]),
        ("origin", ["N", "T"]),
    ] {
        write(header, labels);
        assert_eq!(folder.discoveries("--expression x.tsv"), 1, "{labels:?}");
        assert_eq!(folder.used(), ids(40..80));
    }
    folder.discoveries("--expression x.tsv --class origin");
    assert_eq!(folder.used().len(), 80);

    write("remark", ["none", "none"]);
    let name = |sample: usize| format!("P{}_{}", sample % 40, ["N", "T"][sample / 40]);
    folder.edit("x.tsv", "x.tsv", |rows| (0..80).for_each(|sample| rows[0][sample + 1] = name(sample)));
    folder.edit("c.tsv", "c.tsv", |rows| (0..80).for_each(|sample| rows[sample + 1][0] = name(sample)));
    assert_eq!(folder.discoveries("--expression x.tsv"), 1);
    assert!(folder.used().iter().all(|id| id.ends_with("_T")));
}

#[test]
fn a_patient_counts_once_even_if_one_is_in_both_classes() {
    let (folder, noise) = (Folder::new(), noise(5, [100, 240]));
    folder.write_matrix("x.tsv", [100, 200], |gene, sample| {
        8.0 + noise(gene, sample) + 2.0 * noise(gene, 200 + sample / 5)
    });
    for (header, flag) in [("patient_barcode", ""), ("who", "--patient who")] {
        let row = |sample: usize| format!("p{}\t{}", sample / 5, sample >= 100 || sample == 0);
        folder.write_clinical(200, &format!("{header}\tgroup"), row);
        assert_eq!(folder.discoveries(&format!("--expression x.tsv --class group {flag}")), 0);
        assert_eq!(folder.used(), ids((0..200).step_by(5).map(|sample| sample.max(1))));
    }
}

#[test]
fn pairs_are_compared_within_patients_whether_or_not_that_is_asked_for() {
    let (folder, noise) = (Folder::new(), noise(6, [200, 19]));
    let count = |gene: usize, sample: usize| {
        (6.0 + noise(gene, 13 + sample / 2 % 6)
            + 0.1 * noise(gene, sample)
            + 0.6 * f64::from(gene < 20 && sample % 2 == 1))
        .exp()
        .round()
    };
    folder.write_matrix("x.tsv", [200, 13], count);
    let table = |header: &str, prefix: &str, samples: usize, flags: &str| {
        folder.write_clinical(samples, &format!("{header}\tgroup"), |sample| {
            format!("{prefix}{}\t{}", 1 + sample / 2, sample % 2)
        });
        let found = folder.discoveries(&format!("--counts x.tsv --class group {flags}"));
        (found, folder.numbers(TABLE, "statistic"))
    };
    // Here the column is not known to name patients, and is a covariate like any other.
    let (found, expected) = table("unit", "P", 12, "--covariates unit");
    let is_planted = |gene: &String| gene[1..].parse::<usize>().unwrap() < 20;
    assert!(found >= 20 && folder.column(TABLE, "feature")[..20].iter().all(is_planted));
    for flags in ["", "--covariates patient"] {
        let (_, statistics) = table("patient", "", 13, flags);
        assert!(statistics.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4), "{flags}");
        assert_eq!(folder.column("out/samples.tsv", "reason")[12], "the patient is in one class only");
    }
}

#[test]
fn a_cohort_of_metastases_is_analysed_and_sample_types_choose() {
    let (folder, noise) = (Folder::new(), noise(7, [30, 34]));
    // Patients 0 to 3 have both kinds of sample, and the others only a metastasis.
    let barcode =
        |sample: usize| format!("TCGA-ZZ-{:04}-{}", sample % 30, if sample < 30 { "06" } else { "01" });
    folder.write_matrix("x.tsv", [30, 34], |gene, sample| 8.0 + noise(gene, sample));
    folder.edit("x.tsv", "x.tsv", |rows| (0..34).for_each(|sample| rows[0][sample + 1] = barcode(sample)));
    folder.edit("x.tsv", "cnv.tsv", |rows| {
        rows.iter_mut().for_each(|row| row.truncate(31));
        rows[0][1..].iter_mut().for_each(|id| id.truncate(12));
    });
    let rows: String =
        (0..30).map(|patient| format!("{}\t{}\t1\n", &barcode(patient)[..12], 10 + patient)).collect();
    folder.write("c.tsv", format!("patient\tos_days\tos_event\n{rows}"));
    for (flags, expected) in [("", [4, 26]), ("--sample-types 06,01", [0, 30]), ("--sample-types 1", [4, 0])]
    {
        folder.discoveries(&format!("--expression x.tsv {flags}"));
        assert_eq!(
            ["-01", "-06"].map(|code| folder.used().iter().filter(|id| id.ends_with(code)).count()),
            expected
        );
    }
    folder.run("check --expression x.tsv --cnv cnv.tsv -o check");
    assert_eq!(folder.column("check/samples.tsv", "used").iter().filter(|used| *used == "true").count(), 30);
    folder.assert_refused("check --expression x.tsv --sample-types 02", &["--sample-types", "01", "06"]);
    folder.assert_refused("check --expression x.tsv --sample-types primary", &["`primary`", "01,06"]);
}

#[test]
fn a_second_sample_adds_nothing_to_the_log_rank_test_of_a_model() {
    let (folder, noise) = (Folder::new(), noise(8, [30, 120]));
    let value = |gene, sample| {
        8.0 + noise(gene, sample % 60) + if sample < 60 { 0.0 } else { 0.5 * noise(gene, sample) }
    };
    folder.write_clinical(120, "patient\tos_days\tos_event", |sample| {
        format!(
            "p{}\t{}\t1",
            sample % 60,
            (500.0 * (noise(1, sample % 60 + 60) - noise(0, sample % 60)).exp()).ceil()
        )
    });
    folder.write_matrix("once.tsv", [30, 60], value);
    folder.write_matrix("twice.tsv", [30, 120], value);
    folder.run("train --expression once.tsv --clinical c.tsv -o model");
    let tests = ["once", "twice"].map(|file| {
        folder.run(&format!("predict model --expression {file}.tsv --clinical c.tsv -o out"));
        folder.numbers("out/log_rank.tsv", "p")
    });
    assert!(tests[0][0] < 0.05 && tests[0] == tests[1], "{tests:?}");
}

#[test]
fn neither_of_two_identical_samples_in_different_classes_is_used() {
    let (folder, noise) = (Folder::new(), noise(9, [30, 10]));
    folder.write_matrix("x.tsv", [30, 10], |gene, sample| 8.0 + noise(gene, sample.max(1)));
    folder.write_clinical(10, "group", |sample| (sample % 2).to_string());
    folder.discoveries("--expression x.tsv --class group");
    assert_eq!(folder.used(), ids(2..10));
}

#[test]
fn barcoded_tumours_are_tested_against_their_normals_if_those_are_the_classes() {
    let folder = crate::small_study::small_study();
    let barcodes = folder.cells("expression.tsv").remove(0).into_iter().skip(1);
    let rows: String = barcodes
        .map(|id| format!("{id}\t{}\n", if id.ends_with("-11") { "normal" } else { "tumour" }))
        .collect();
    folder.write("c.tsv", format!("sample\tkind\n{rows}"));
    folder.discoveries("--expression expression.tsv --class kind");
    assert_eq!(
        ["-01", "-11"].map(|code| folder.used().iter().filter(|id| id.ends_with(code)).count()),
        [48, 12]
    );
}
