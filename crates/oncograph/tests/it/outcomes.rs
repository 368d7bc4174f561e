//! What an outcome's columns mean: every way to write it gives the clean table's result, or a refusal with the cause.

use crate::folder::Folder;
use crate::small_study::{SURVIVAL, small_study};

const COMMAND: &str = "differential --expression expression.tsv";
const NAMED: &str = "--time time --event status";

struct Patient {
    number: usize,
    id: String,
    days: f64,
    is_dead: bool,
}

impl Patient {
    fn either(&self, dead: &'static str, alive: &'static str) -> &'static str {
        if self.is_dead { dead } else { alive }
    }

    /// 15 of the 45 deaths have other causes.
    fn fate(&self) -> &'static str {
        self.either(if self.number % 4 == 1 { "Died of Other Causes" } else { "Died of Disease" }, "Living")
    }
}

/// The small study, with the clean table's results in `clean`.
fn study() -> Folder {
    let folder = small_study();
    folder.run(&format!("{COMMAND} {SURVIVAL} -o clean"));
    folder
}

impl Folder {
    /// Writes `outcome.tsv`. Bars divide cells, and each line of a patient gets the id.
    fn outcome(&self, header: &str, rows: impl Fn(&Patient) -> String) {
        let mut text = format!("patient|{header}\n");
        for (number, row) in self.cells("clinical.tsv")[1..].iter().enumerate() {
            let patient =
                Patient { number, id: row[0].clone(), days: row[1].parse().unwrap(), is_dead: row[2] == "1" };
            text.extend(rows(&patient).lines().map(|line| format!("{}|{line}\n", patient.id)));
        }
        self.write("outcome.tsv", text.replace('|', "\t"));
    }

    #[track_caller]
    fn assert_outcome(&self, flags: &str) -> String {
        let messages = self.run(&format!("{COMMAND} --clinical outcome.tsv {flags} -o out"));
        assert!(messages.contains("60 patients with 45 events"), "{messages}");
        assert_eq!(self.read("out/differential.tsv"), self.read("clean/differential.tsv"));
        messages
    }

    #[track_caller]
    fn assert_no_outcome(&self, flags: &str, words: &[&str]) {
        self.assert_refused(&format!("{COMMAND} --clinical outcome.tsv {flags}"), words);
    }
}

#[test]
fn a_reversed_coding_is_refused_whichever_column_shows_it() {
    let folder = study();
    let witnesses = [
        ("death_from_cancer", "Died of Disease", "Living"),
        ("vital_status", "Dead", "Alive"),
        ("Last known state", "DOD", "NED"),
        ("cause_of_death", "Sepsis", ""),
        ("Date of death", "2019-03-04", "NA"),
        ("days_to_death", "12", ""),
    ];
    for (name, dead, alive) in witnesses {
        for event in ["overall_survival", "os_status"] {
            folder.outcome(&format!("overall_survival_days|{event}|{name}"), |patient| {
                format!("{}|{}|{}", patient.days, patient.either("0", "1"), patient.either(dead, alive))
            });
            let flags = format!("--time overall_survival_days --event {event}");
            folder.assert_no_outcome(&flags, &[name, "reversed", "--event-value 0"]);
            folder.assert_no_outcome(&format!("{flags} --event-value 1"), &[name, "reversed"]);
            folder.assert_outcome(&format!("{flags} --event-value 0"));
        }
    }
    // Of two columns of numbers, either may be the reversed one.
    folder.outcome("os_days|OS|dead", |patient| format!("{}|{}", patient.days, patient.either("0|1", "1|0")));
    folder.assert_no_outcome("", &["`OS` contradicts `dead`"]);
    folder.outcome("time|status", |patient| {
        format!("{}|{}", patient.days, patient.either("0:Dead", "1:Alive"))
    });
    folder.assert_outcome(NAMED);
}

#[test]
fn a_name_that_may_mean_alive_needs_a_witness_or_the_flag() {
    let folder = study();
    let header = "overall_survival_days|overall_survival";
    folder.outcome(header, |patient| format!("{}|{}", patient.days, patient.either("0", "1")));
    folder.assert_no_outcome("", &["overall_survival", "--event-value"]);
    folder.assert_outcome("--event-value 0");
    let header = format!("{header}|death_from_cancer");
    folder.outcome(&header, |patient| {
        format!("{}|{}|{}", patient.days, patient.either("0", "1"), patient.fate())
    });
    folder.assert_no_outcome("", &["death_from_cancer", "--event-value 0"]);
    folder.outcome(&header, |patient| {
        format!("{}|{}|{}", patient.days, patient.either("1", "0"), patient.fate())
    });
    folder.assert_outcome("");
}

#[test]
fn one_contradicted_patient_is_named_and_other_endpoints_are_not_troubled() {
    let folder = study();
    folder.outcome("os_days|os_event|vital_status", |patient| {
        let status = if patient.number == 8 { "Dead" } else { patient.either("Dead", "Alive") };
        format!("{}|{}|{status}", patient.days, patient.either("1", "0"))
    });
    folder.assert_no_outcome("", &["line 10", "1 patient", "TCGA-ZZ-0008", "--event-value 1"]);
    assert!(folder.assert_outcome("--event-value 1").contains("contradicts"));

    // Some die without a relapse, some live with one, and a mother's death says nothing.
    folder.outcome("time|relapse|vital_status|mother|time_to_death_days", |patient| {
        let [status, mother] = [3, 2].map(|step| if patient.number % step == 0 { "Alive" } else { "Dead" });
        format!("{0}|{1}|{status}|{mother}|{0}", patient.days, patient.either("1", "0"))
    });
    folder.assert_outcome("--time time --event relapse");
    folder.outcome("days_to_death|dead|mother", |patient| {
        format!(
            "{}|{}|{}",
            patient.days,
            patient.either("1", "0"),
            ["Alive", "Dead", "Dead"][patient.number % 3]
        )
    });
    folder.assert_outcome("--time days_to_death --event dead");
}

#[test]
fn several_values_mark_the_event() {
    let folder = study();
    folder.outcome("time|status", |patient| format!("{}|{}", patient.days, patient.fate()));
    assert!(folder.assert_outcome(NAMED).contains("any of Died of Disease, Died of Other Causes"));
    folder.outcome("time|dss_status", |patient| format!("{}|{}", patient.days, patient.fate()));
    folder.assert_no_outcome("--time time --event dss_status", &["Died of Other Causes", "--event-value"]);

    folder.outcome("time|status", |patient| format!("{}|{}", patient.days, [0, 1, 2, 2][patient.number % 4]));
    folder.assert_no_outcome(NAMED, &["0, 1, 2", "--event-value A,B"]);
    folder.assert_outcome(&format!("{NAMED} --event-value 1,2"));
    folder.assert_no_outcome(&format!("{NAMED} --event-value 1,3"), &["never `3`"]);

    let kinds = ["none", "local, early", "local", "distant"];
    folder.outcome("time|status", |patient| format!("{}|{}", patient.days, kinds[patient.number % 4]));
    folder.write("kinds.toml", "event = 'status'\nevent_value = ['distant', 'local, early', 'LOCAL']");
    folder.assert_outcome("--study kinds.toml --time time");
    let messages =
        folder.run(&format!("{COMMAND} --clinical outcome.tsv {NAMED} --event-value local,early -o one"));
    assert!(messages.contains("with 15 events"), "{messages}");
}

#[test]
fn other_deaths_can_be_censored_at_their_date() {
    let folder = study();
    folder.outcome("days_to_death|days_to_last_followup|vital_status", |patient| match patient.is_dead {
        true => format!("{}|1|{}", patient.days, patient.fate()),
        false => format!("|{}|Living", patient.days),
    });
    folder.assert_outcome("");
    folder.write("specific.toml", "event_value = 'Died of Disease'");
    folder.run(&format!("{COMMAND} --study specific.toml --clinical outcome.tsv -o specific"));
    folder.outcome("time|status", |patient| format!("{}|{}", patient.days, u8::from(patient.number % 4 > 1)));
    assert!(folder.run(&format!("{COMMAND} --clinical outcome.tsv {NAMED} -o plain")).contains("30 events"));
    assert_eq!(folder.read("specific/differential.tsv"), folder.read("plain/differential.tsv"));
}

#[test]
fn a_row_for_each_visit_gives_the_event_or_the_latest() {
    let folder = study();
    folder.outcome("time|status", |patient| {
        format!("1|Alive\n{}|{}\n2|Alive\n|Unknown", patient.days, patient.either("Dead", "Alive"))
    });
    assert!(folder.assert_outcome(NAMED).contains("60 patients with several visits"));
    // The last status is repeated at every visit.
    folder.outcome("os_days|os_event", |patient| {
        format!("{}|{1}\n2|{1}", patient.days, patient.either("1", "0"))
    });
    folder.assert_outcome("");
    // A relapse counts when it is first seen.
    folder.outcome("time|relapse", |patient| {
        format!("1|0\n{}|{}", patient.days, patient.either("1\n30000|1\n30001|0", "0"))
    });
    folder.assert_outcome("--time time --event relapse");
    folder.outcome("days_to_death|days_to_last_followup|vital_status", |patient| match patient.is_dead {
        true => format!("|3|Alive\n{}||Dead", patient.days),
        false => format!("|{}|Alive\n|2|Alive", patient.days),
    });
    folder.assert_outcome("");
}

#[test]
fn follow_up_in_a_second_file_extends_the_first() {
    let folder = study();
    folder.outcome("follow_ups.days_to_follow_up", |patient| {
        if patient.number % 8 == 0 { patient.days } else { 2.0 }.to_string()
    });
    folder.write("visits.tsv", folder.read("outcome.tsv"));
    folder.outcome(
        "demographic.days_to_death|diagnoses.days_to_last_follow_up|vital_status",
        |patient| match (patient.is_dead, patient.number % 8) {
            (true, _) => format!("{}||Dead", patient.days),
            (false, 0) => "|3|Alive".into(),
            (false, _) => format!("|{}|Alive", patient.days),
        },
    );
    folder.assert_outcome("--clinical visits.tsv");
}

#[test]
fn rows_that_are_no_visits_are_refused() {
    let folder = study();
    let with = |more: &'static str| {
        folder.outcome("time|status", |patient| {
            format!(
                "{}|{}{}",
                patient.days,
                patient.either("Dead", "Alive"),
                if patient.number == 1 { more } else { "" }
            )
        });
    };
    with("\n30000|Alive");
    folder.assert_no_outcome(NAMED, &["line 4", "TCGA-ZZ-0001", "without it at 30000"]);
    with("\n30000|Dead");
    folder.assert_no_outcome(NAMED, &["again at 30000"]);
    folder.outcome("time|status|PARAMCD", |patient| {
        format!("{}|{}|OS\n2|0|PFS", patient.days, patient.either("1", "0"))
    });
    folder.assert_no_outcome(NAMED, &["PARAMCD", "one endpoint"]);
}

#[test]
fn an_outcome_that_cannot_be_taken_gives_its_reason() {
    let folder = study();
    let check = "check --expression expression.tsv --clinical outcome.tsv";
    folder.outcome("os_days|OS.time.days|os_event", |patient| {
        format!("{}|5|{}", patient.days, patient.either("1", "0"))
    });
    folder.assert_refused(check, &["`OS.time.days`, `os_days`", "--time", "--no-outcome"]);
    folder.assert_outcome("--time os_days");

    folder.outcome("os_days|os_event", |patient| format!("{} d|{}", patient.days, patient.either("1", "0")));
    folder.assert_refused(check, &["line 2", "os_days", "not a number"]);

    folder.outcome("days_to_death|vital_status", |patient| match patient.is_dead {
        true => format!("{}|Dead", patient.days),
        false => "|Alive".into(),
    });
    assert!(folder.run(check).contains("`days_to_death` has no partner"));
    folder.assert_no_outcome("", &["`days_to_death` has no partner"]);
    folder.assert_no_outcome("--time days_to_death --event vital_status", &["15 patients without the event"]);

    // Zeros and ones are no times.
    folder.outcome("os|status", |patient| patient.either("1|1", "0|0").into());
    folder.assert_no_outcome("", &["needs an outcome"]);
}

#[test]
fn every_unit_gives_the_same_groups() {
    let folder = small_study();
    folder.run(&format!("{COMMAND} {SURVIVAL} --horizon 900.5d -o clean"));
    let units = [("os_weeks", 7.0), ("OS (hours)", 1.0 / 24.0), ("os_m", 30.4375), ("OS.time.yrs", 365.25)];
    for (name, days) in units {
        folder.outcome(&format!("{name}|os_event"), |patient| {
            format!("{}|{}", patient.days / days, patient.either("1", "0"))
        });
        folder.run(&format!("{COMMAND} --clinical outcome.tsv --horizon 900.5d -o out"));
        assert_eq!(folder.read("out/differential.tsv"), folder.read("clean/differential.tsv"), "{name}");
    }
    folder.outcome("time_x|time_y|status", |patient| {
        format!("1|{}|{}", patient.days, patient.either("1", "0"))
    });
    folder.run(&format!(
        "{COMMAND} --clinical outcome.tsv --time time_y --event status --horizon 900.5d -o out"
    ));
    assert_eq!(folder.read("out/differential.tsv"), folder.read("clean/differential.tsv"));
}

#[test]
fn an_implausible_unit_is_not_believed() {
    let folder = study();
    folder.outcome("os_months|os_event", |patient| format!("{}|{}", patient.days, patient.either("1", "0")));
    folder.assert_no_outcome("", &["over 100 years", "--time-unit"]);
    folder.assert_outcome("--time-unit days");

    folder
        .outcome("time|status", |patient| format!("{}|{}", patient.days / 365.25, patient.either("1", "0")));
    assert!(folder.assert_outcome(NAMED).contains("follows nobody for a year"));
    folder.assert_no_outcome(&format!("{NAMED} --horizon 3d"), &["names no unit", "--time-unit"]);
    assert!(!folder.assert_outcome(&format!("{NAMED} --time-unit years")).contains("warning"));
}
