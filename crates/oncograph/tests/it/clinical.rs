//! The portals' clinical layouts give the clean table's results, with no flags for the outcome.

use crate::folder::Folder;
use crate::small_study::{LAYER, SURVIVAL, small_study};

/// Each patient's barcode, days, event and age.
fn patients(folder: &Folder) -> Vec<[String; 4]> {
    folder.cells("clinical.tsv")[1..]
        .iter()
        .map(|row| std::array::from_fn(|column| row[column].clone()))
        .collect()
}

fn assert_as_clean(folder: &Folder, flags: &str) {
    folder.run(&format!("pathways {LAYER} {SURVIVAL} --covariates age --permutations 0 -o clean"));
    let messages = folder.run(&format!("pathways {LAYER} {flags} --permutations 0 -o out"));
    assert!(messages.contains("45 events in") && messages.contains("found by"), "{messages}");
    folder.assert_same("clean", "out");
}

#[test]
fn tables_with_a_row_for_each_patient_or_treatment() {
    let folder = small_study();
    let layouts = [
        (
            "bcr_patient_uuid\tbcr_patient_barcode\tvital_status\tdeath_days_to\tlast_contact_days_to\tage\n\
             bcr_patient_uuid\tbcr_patient_barcode\tvital_status\tdays_to_death\tdays_to_last_followup\tage\n\
             CDE_ID:\tCDE_ID:1\tCDE_ID:2\tCDE_ID:3\tCDE_ID:4\tCDE_ID:5\n",
            "{uuid}\t{id}\tDead\t{days}\t1\t{age}\n",
            "{uuid}\t{id}\tAlive\t[Not Applicable]\t{days}\t{age}\n",
        ),
        (
            "cases.case_id\tcases.submitter_id\tdemographic.vital_status\tdemographic.days_to_death\t\
             diagnoses.days_to_last_follow_up\tdiagnoses.age\tdiagnoses.diagnosis_is_primary_disease\ttreatments.treatment_type\n",
            "{uuid}\t{id}\tDead\t{days}\t'--\t{age}\ttrue\tDrug\n{uuid}\t{id}\tDead\t{days}\t'--\t{age}\ttrue\tRadiation\n",
            "{uuid}\t{id}\tAlive\t'--\t'--\t9\tfalse\t'--\n{uuid}\t{id}\tAlive\t'--\t{days}\t{age}\ttrue\tDrug\n",
        ),
        (
            "sample\tOS\tOS.time\tPFI\tPFI.time\tage\n",
            "{id}-01A\t1\t{days}\t0\t5\t{age}\n",
            "{id}-01A\t0\t{days}\t1\t7\t{age}\n",
        ),
    ];
    for (header, dead, alive) in layouts {
        let row = |[id, days, event, age]: &[String; 4]| {
            let row = if event == "1" { dead } else { alive }
                .replace("{uuid}", &format!("00000000-0000-0000-0000-00000000{}", &id[8..]));
            row.replace("{id}", id).replace("{days}", days).replace("{age}", age)
        };
        folder.write(
            "portal.tsv",
            patients(&folder).iter().map(row).fold(header.to_owned(), |text, row| text + &row),
        );
        assert_as_clean(&folder, "--clinical portal.tsv --covariates age");
    }
}

#[test]
fn tables_with_samples_in_columns() {
    let folder = small_study();
    let line = |name: &str, cell: &dyn Fn(&[String; 4]) -> String| {
        patients(&folder).iter().fold(name.to_owned(), |line, patient| line + "\t" + &cell(patient)) + "\n"
    };
    let firehose = [
        line("Hybridization REF", &|row| row[0].to_lowercase()),
        line("Composite Element REF", &|_| "value".into()),
        line("OS days", &|row| row[1].clone()),
        line("vital_status", &|row| row[2].clone()),
        line("A\u{302}ge", &|row| row[3].clone()),
    ];
    folder.write("firehose.txt", firehose.concat());
    assert_as_clean(&folder, "--clinical firehose.txt --covariates \u{e2}ge");

    // The data goes by GEO's titles, and the characteristics of the living are in another order.
    let characteristic = |row: &[String; 4], line: usize| {
        let field = (line + usize::from(row[2] == "0")) % 3;
        format!("\"{}: {}\"", ["os days", "os event", "age"][field], row[field + 1])
    };
    let mut geo =
        "!Series_title\t\"A series\"\n\n".to_owned() + &line("!Sample_title", &|row| row[0].clone());
    geo += &line("!Sample_geo_accession", &|row| format!("\"GSM{}\"", &row[0][8..]));
    geo.extend((0..3).map(|number| line("!Sample_characteristics_ch1", &|row| characteristic(row, number))));
    folder.write("geo.txt", geo + "!series_matrix_table_begin\n");
    assert_as_clean(&folder, "--clinical geo.txt --covariates age");
}

#[test]
fn files_of_patients_and_of_samples_are_joined() {
    let folder = small_study();
    let (mut of_patients, mut of_samples) = (
        "#Patient\tDays\tStatus\n#STRING\tNUMBER\tSTRING\nPATIENT_ID\tOS_DAYS\tOS_STATUS\n".to_owned(),
        "PATIENT_ID\tSAMPLE_ID\tAGE\n".to_owned(),
    );
    for (number, [id, days, event, age]) in patients(&folder).iter().enumerate() {
        of_patients +=
            &format!("P{number}\t{days}\t{}\n", if event == "1" { "1:DECEASED" } else { "0:LIVING" });
        of_samples += &format!("P{number}\t{}-01\t{age}\n", id.replace("TCGA", "LAB"));
    }
    folder.write("patients.txt", of_patients + "P99\t5\t0:LIVING\n");
    folder.write("samples.txt", of_samples);
    folder.write("lab.tsv", folder.read("expression.tsv").replace("TCGA", "LAB"));
    folder.write(
        "two.toml",
        "expression = 'lab.tsv'\nclinical = ['patients.txt', 'samples.txt']\ncovariates = 'age'",
    );
    assert!(folder.run("check two.toml -o out").contains("60 patients with 45 events"));
    let row = |id| folder.rows_of("out/samples.tsv", "sample", id, &["patient", "used", "reason"]).concat();
    assert_eq!(row("LAB-ZZ-0007-01"), "P7 | true | NA");
    assert_eq!(row("P99"), "P99 | false | in the clinical table, but in no layer");

    folder.write("more.txt", "sample\tAGE\nLAB-ZZ-0007-01\t1\n");
    let flags = "--clinical patients.txt --clinical samples.txt --clinical more.txt";
    folder.assert_refused(&format!("check two.toml {flags}"), &["more.txt, line 2", "samples.txt, line 9"]);
}

#[test]
fn a_found_outcome_yields_to_flags_and_troubles_no_command_that_ignores_it() {
    let folder = small_study();
    folder.write(
        "os.tsv",
        folder.read("clinical.tsv").replace("serial", "os_days").replace("never", "os_event"),
    );
    let cohort = format!("{LAYER} --clinical os.tsv");
    folder.assert_refused(&format!("pathways {cohort}"), &["os_event", "no event"]);
    folder.assert_refused(&format!("check {cohort} --time days"), &["--time needs --event"]);
    assert!(folder.run(&format!("check {cohort} --time days --event dead")).contains("45 events"));
    assert!(folder.run(&format!("check {cohort} --no-outcome")).contains("no outcome"));
    for command in ["networks", "correlate"] {
        assert!(!folder.run(&format!("{command} {cohort}")).contains("os_event"));
    }
}
