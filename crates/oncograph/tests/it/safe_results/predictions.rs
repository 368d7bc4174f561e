//! What `predict` withholds, and what a model holds.

use crate::folder::Folder;
use crate::small_study::{LAYER, SURVIVAL, TUMOURS, small_study};

impl Folder {
    /// Writes a copy of the expression with each value changed, given its row.
    fn with_values(&self, copy: &str, change: impl Fn(usize, f64) -> f64) {
        self.edit("expression.tsv", copy, |cells| {
            for (row, cells) in cells[1..].iter_mut().enumerate() {
                cells[1..].iter_mut().for_each(|cell| *cell = change(row, cell.parse().unwrap()).to_string());
            }
        });
    }

    fn missing(&self, table: &str, column: &str) -> Vec<usize> {
        let cells = self.column(table, column);
        (0..cells.len()).filter(|&row| cells[row] == "NA").collect()
    }
}

#[test]
fn a_covariate_beyond_those_of_training_gets_no_probability() {
    let folder = small_study();
    folder.edit("clinical.tsv", "clinical.tsv", |cells| cells[0][5] = "stage".into());
    // Training has ages from 40 to 70, and stages from 1 to 3.
    folder.edit("clinical.tsv", "new.tsv", |cells| {
        for (row, column, value) in [(1, 3, "1"), (2, 5, "9"), (3, 5, "4"), (4, 3, "85"), (5, 3, "72")] {
            cells[row][column] = value.into();
        }
    });
    let cases = [
        ("--time days --event dead", ["survival_1y", "risk_group"]),
        ("--class grade --positive high", ["probability_high", "risk"]),
    ];
    for (outcome, columns) in cases {
        folder
            .run(&format!("train {LAYER} --clinical clinical.tsv {outcome} --covariates age,stage -o model"));
        for flag in ["", "--standardise"] {
            folder
                .run(&format!("predict model --expression expression.tsv --clinical new.tsv {flag} -o out"));
            for column in columns {
                assert_eq!(folder.missing("out/predictions.tsv", column), [0, 1, 2, 3], "{column} {flag}");
            }
        }
        let reasons = folder.column("out/predictions.tsv", "withheld");
        assert!(
            reasons[0].contains("`age` is outside the 37 to 73") && reasons[1].contains("1 to 3"),
            "{reasons:?}"
        );
    }
    let [odds, risks] = ["log_odds", "risk"].map(|name| folder.numbers("out/predictions.tsv", name));
    assert!(odds[0].is_finite() && (1.0 / (1.0 + (-odds[9]).exp()) - risks[9]).abs() < 1e-12);
}

#[test]
fn one_stray_value_withholds_that_patients_probabilities() {
    let folder = small_study();
    folder.edit("expression.tsv", "expression.tsv", |cells| {
        let copies: Vec<_> =
            (0..1500).map(|i| [vec![format!("copy{i}")], cells[7 + i % 42][1..].to_vec()].concat()).collect();
        cells.extend(copies);
    });
    folder.run(&format!("train {LAYER} {SURVIVAL} -o model"));
    folder.edit("expression.tsv", "new.tsv", |cells| cells[1][3] = "-99".into());
    folder.run("predict model --expression new.tsv --keep-samples -o out");
    assert!(folder.column("out/drift.tsv", "drifted").iter().all(|drifted| drifted == "false"));
    assert_eq!(folder.missing("out/predictions.tsv", "survival_1y"), [2]);
}

#[test]
fn what_was_not_measured_contributes_no_zero() {
    let folder = small_study();
    folder.run("train --study study.toml -o model");
    folder.edit("expression.tsv", "new.tsv", |cells| {
        cells.drain(1..7);
        cells[1..].iter_mut().for_each(|row| row[2] = "NA".into());
    });
    folder.run("predict model --expression new.tsv --clinical clinical.tsv --keep-samples -o out");
    assert_eq!(folder.missing("out/predictions.tsv", "from_methylation").len(), TUMOURS);
    let unscored = folder.column("out/predictions.tsv", "sample").swap_remove(1);
    for column in ["risk", "from_clinical", "from_expression"] {
        assert_eq!(folder.missing("out/predictions.tsv", column), [1]);
    }
    assert!(!folder.column("out/pathway_contributions.tsv", "sample").contains(&unscored));
    let activities = folder.cells("out/activity.tsv");
    assert!(activities[1][0] == "P0" && activities[1][1..].iter().all(|cell| cell == "NA"));

    folder.edit("methylation.tsv", "methylation.tsv", |cells| {
        cells.iter_mut().for_each(|row| drop(row.drain(1..3)))
    });
    folder.run("evaluate --study study.toml --models default --repeats 1 -o folds");
    assert_eq!(folder.missing("folds/risk_parts.tsv", "from_methylation"), [0, 1]);
}

#[test]
fn activities_need_their_genes_on_the_scale_of_training() {
    let folder = small_study();
    folder.run(&format!("pathways {LAYER} -o model"));
    folder.edit("expression.tsv", "few.tsv", |cells| cells.truncate(1 + 18));
    assert!(folder.run("predict model --expression few.tsv -o few").contains("3 pathways were scored in 60"));
    let (few, whole) = (folder.cells("few/activity.tsv"), folder.cells("model/activity.tsv"));
    assert_eq!(few[..4], whole[..4]);
    assert!(few.len() == 9 && few[4..].iter().flat_map(|row| &row[1..]).all(|cell| cell == "NA"));

    folder.with_values("natural.tsv", |_, value| value * std::f64::consts::LN_2);
    folder.assert_refused(
        "predict model --expression natural.tsv -o out",
        &["natural.tsv", "unlike", "--standardise"],
    );
    folder.run("predict model --expression natural.tsv --standardise -o out");
    let [now, then] =
        ["out", "model"].map(|results| folder.numbers(&format!("{results}/activity.tsv"), &whole[0][1]));
    assert!(now.iter().zip(then).all(|(now, then)| (now - then).abs() < 1e-9));

    let natural = folder.cells("natural.tsv");
    folder.edit("expression.tsv", "mixed.tsv", |cells| {
        cells.iter_mut().zip(&natural).for_each(|(row, other)| row[1] = other[1].clone())
    });
    assert!(
        folder
            .run("predict model --expression mixed.tsv --keep-samples -o out")
            .contains("withheld for 1 sample")
    );
    assert_eq!(folder.missing("out/activity.tsv", &whole[0][1]).len(), 8);
    assert_eq!(
        folder.column("out/activity.tsv", &whole[0][2]),
        folder.column("model/activity.tsv", &whole[0][2])
    );
}

#[test]
fn covariates_other_than_the_models_are_refused() {
    let folder = small_study();
    folder.run("train --study study.toml -o model");
    folder.run("predict model --study study.toml --covariates Age -o out");
    folder.assert_refused(
        "predict model --study study.toml --covariates age,grade -o out",
        &["takes age", "--covariates"],
    );
}

#[test]
fn overall_survival_validates_only_a_model_of_overall_survival() {
    let folder = small_study();
    let name = |copy: &str, [time, event]: [&str; 2]| {
        folder.edit("clinical.tsv", copy, |cells| (cells[0][1], cells[0][2]) = (time.into(), event.into()))
    };
    name("new.tsv", ["os_days", "os_event"]);
    for (columns @ [time, event], is_overall) in [
        (["days_to_progression_or_death", "progressed"], false),
        (["osteolysis_days", "dead"], false),
        (["os_days", "died_of_cancer"], false),
        (["OS.time", "OS"], true),
    ] {
        name("old.tsv", columns);
        folder.run(&format!("train {LAYER} --clinical old.tsv --time {time} --event {event} -o model"));
        folder.run("predict model --expression expression.tsv --clinical new.tsv -o out");
        assert_eq!(folder.path("out/metrics.tsv").exists(), is_overall, "{time}");
    }
}

#[test]
fn the_training_cohort_is_no_external_validation() {
    let folder = small_study();
    folder.run(&format!("train {LAYER} {SURVIVAL} -o model"));
    folder.with_values("other.tsv", |row, value| value + 0.01 * (row % 3) as f64);
    for (file, protocol) in [("expression.tsv", "training"), ("other.tsv", "external")] {
        folder.run(&format!("predict model --expression {file} {SURVIVAL} -o out"));
        assert_eq!(folder.column("out/metrics.tsv", "protocol")[0], protocol);
    }
}

#[test]
fn no_model_holds_the_ids_of_patients() {
    let folder = small_study();
    folder.edit("expression.tsv", "paired.tsv", |cells| {
        cells.iter_mut().for_each(|row| row.truncate(1 + TUMOURS));
        cells[0][1..].iter_mut().zip(0..).for_each(|(id, i)| *id = format!("S{i}"));
    });
    let design = |column: &str| {
        let row = |i: usize| format!("S{i}\tMRN{}\t{}\n", 1000 + i / 2, ["before", "after"][i % 2]);
        folder.write(
            "pairs.tsv",
            format!("sample\t{column}\tgroup\n{}", (0..TUMOURS).map(row).collect::<String>()),
        );
        format!("--expression paired.tsv --clinical pairs.tsv --class group --covariates {column}")
    };
    for command in ["train", "evaluate --models default"] {
        folder.assert_refused(&format!("{command} {} -o out", design("chart")), &["`chart`", "--patient"]);
    }
    for (column, flag) in [("patient", ""), ("chart", "--patient chart")] {
        folder.run(&format!("train {} {flag} -o model", design(column)));
        assert!(!String::from_utf8_lossy(&folder.contents("model")["model.ogm"]).contains("MRN"));
    }
    folder.run(&format!("evaluate {} --models default --repeats 1 -o out", design("patient")));
    assert!(!folder.column("out/metrics.tsv", "model").contains(&"clinical".into()));
}

#[test]
fn a_patients_risk_does_not_depend_on_who_else_is_in_the_list_of_mutations() {
    let folder = small_study();
    let (ids, days) = (folder.column("clinical.tsv", "patient"), folder.numbers("clinical.tsv", "days"));
    let (ids, days) = (&ids, &days);
    let list = |name: &str, patients: std::ops::Range<usize>| {
        let genes = |i: usize| {
            (0..20)
                .filter(move |&gene| if gene == 0 { days[i] < 700.0 } else { (i * 7 + gene * gene) % 19 < 3 })
        };
        let rows = patients.flat_map(|i| {
            genes(i).map(move |gene| format!("node{gene}\t{}-01\tMissense_Mutation\n", ids[i]))
        });
        folder.write(
            name,
            format!(
                "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\n{}",
                rows.collect::<String>()
            ),
        );
    };
    list("all.maf", 0..TUMOURS);
    list("one.maf", 0..1);
    folder.run(&format!("train --mutations all.maf {SURVIVAL} -o model"));
    ["all", "one"]
        .iter()
        .for_each(|name| drop(folder.run(&format!("predict model --mutations {name}.maf -o {name}"))));
    assert_eq!(folder.cells("one/predictions.tsv")[1], folder.cells("all/predictions.tsv")[1]);
    assert!(folder.numbers("one/predictions.tsv", "survival_1y")[0].is_finite());
}
