//! The subtypes beside an outcome. The clustering never saw it, so these tests are not circular.

use oncograph_core::data::{Classes, Outcome, Survival, Table, pick};
use oncograph_core::patient::subtypes::adjusted_rand;
use oncograph_core::stats::survival::{KaplanMeier, Step, log_rank};

use crate::words::stated;
use crate::workflow::scoring::{with_log_rank, with_steps};
use crate::workflow::stored::Patients;
use crate::{Analysis, Cohort};

/// `labels` has the subtype of every patient of the networks.
pub(super) fn add_to(analysis: Analysis, cohort: &Cohort, patients: &Patients, labels: &[usize]) -> Analysis {
    let (subtypes, labels) =
        (labels.iter().max().map_or(0, |last| last + 1), pick(labels, &patients.columns));
    let members = |subtype: usize| (0..labels.len()).filter(|&i| labels[i] == subtype).collect();
    let members: Vec<Vec<usize>> = (0..subtypes).map(members).collect();
    let analysis = analysis
        .with_summary([format!("Outcome: {}", cohort.describe(&patients.response, &patients.selection))]);
    match &patients.response.outcome {
        Outcome::Classes(classes) => agreement(analysis, classes, &labels, &members),
        Outcome::Survival(survival) => curves(analysis, survival, &labels, &members),
    }
}

fn agreement(analysis: Analysis, classes: &Classes, labels: &[usize], members: &[Vec<usize>]) -> Analysis {
    let cells = || (0..members.len()).flat_map(|k| (0..classes.names.len()).map(move |class| (k, class)));
    let size =
        |(k, class): (usize, usize)| members[k].iter().filter(|&&i| classes.labels[i] == class).count();
    let table = Table::new()
        .counts("subtype", cells().map(|(k, _)| k + 1))
        .text("class", cells().map(|(_, class)| &classes.names[class]))
        .counts("patients", cells().map(size));
    let index = adjusted_rand(labels, &classes.labels);
    analysis.with_table("classes", table).with_summary([format!(
        "  The subtypes agree with the classes at an adjusted Rand index of {index:.2} (0 is chance, 1 the same)."
    )])
}

fn curves(analysis: Analysis, survival: &Survival, labels: &[usize], members: &[Vec<usize>]) -> Analysis {
    let steps = |(members, subtype): (&Vec<usize>, usize)| {
        let own = Survival::new(pick(&survival.days, members), pick(&survival.events, members));
        KaplanMeier::new(&own).steps.into_iter().map(move |step| (subtype, step))
    };
    let rows: Vec<(usize, Step)> =
        members.iter().zip(1..).filter(|(own, _)| !own.is_empty()).flat_map(steps).collect();
    let subtypes = Table::new().counts("subtype", rows.iter().map(|&(subtype, _)| subtype));
    let curves = with_steps(subtypes, rows.iter().map(|(_, step)| step));
    let test = log_rank(survival, labels);
    let table = with_log_rank(Table::new(), std::slice::from_ref(&test));
    let sentence = match test.p {
        p if p.is_nan() => {
            "  There is no log-rank test: no two subtypes were at risk at the same event.".into()
        }
        p => format!("  Log-rank test of the subtypes, without covariates: {}.", stated("p", p)),
    };
    analysis.with_table("kaplan_meier", curves).with_table("log_rank", table).with_summary([sentence])
}
