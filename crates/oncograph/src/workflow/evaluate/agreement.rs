//! The tables on how far the autoencoder's ranking can be trusted.

use oncograph_core::data::Table;
use oncograph_core::learn::metrics::mean_present;
use oncograph_core::pathway::{Candidate, Stability};
use oncograph_core::stats::{spearman, top_overlap};

use super::Plan;
use crate::Analysis;
use crate::workflow::pathways::contrast_names;

const TOP: usize = 10;
/// Two seeds agree poorly when their correlation, or the part of the top that they share, is below this.
const LEAST_AGREEMENT: f64 = 0.5;

/// The scores of one run against those of another, or against something else.
struct Comparison {
    kind: &'static str,
    run: usize,
    other: Option<usize>,
    spearman: f64,
    overlap: usize,
}

fn comparisons(stability: &Stability) -> Vec<Comparison> {
    let mut rows = Vec::new();
    for (run, (settings, fitted)) in stability.runs.iter().enumerate() {
        let mut compare = |kind, other, scores: &[f64]| {
            let (spearman, overlap) =
                (spearman(&fitted.scores, scores), top_overlap(&fitted.scores, scores, TOP));
            rows.push(Comparison { kind, run, other, spearman, overlap });
        };
        for (other, (theirs, trained)) in stability.runs.iter().enumerate().skip(run + 1) {
            let kind = match (settings.is_scaled, theirs.is_scaled) {
                (true, true) if settings == theirs => "seeds",
                (true, true) => "hidden_sizes",
                (false, false) => "seeds_unscaled",
                _ => continue,
            };
            compare(kind, Some(other), &trained.scores);
        }
        compare(
            if settings.is_scaled { "variance" } else { "variance_unscaled" },
            None,
            &stability.variances,
        );
        if settings.is_scaled {
            compare("initial_weights", None, &fitted.initial_scores);
        }
    }
    rows.sort_by_key(|row| row.kind);
    rows
}

/// Adds `autoencoder_runs`, `autoencoder_scores` and `autoencoder_agreement`, and says what they show.
pub(super) fn with_agreement(analysis: Analysis, plan: &Plan, stability: &Stability) -> Analysis {
    let rows = comparisons(stability);
    let mean = |kind: &str, value: fn(&Comparison) -> f64| {
        mean_present(rows.iter().filter(|row| row.kind == kind).map(value))
    };
    let correlation = |kind| mean(kind, |row| row.spearman);
    let shared = mean("seeds", |row| row.overlap as f64);
    let finding = format!(
        "The autoencoder's rankings from two seeds correlate at {:.2} (Spearman) and share {shared:.1} of their top {TOP}; from two sizes, at {:.2}; with a pathway's variance, at {:.2}.",
        correlation("seeds"),
        correlation("hidden_sizes"),
        correlation("variance")
    );
    let top = TOP.min(stability.candidates.len()) as f64;
    let is_unsteady = correlation("seeds") < LEAST_AGREEMENT || shared / top < LEAST_AGREEMENT;
    let noise = "the autoencoder's ranking changes greatly with the seed, so do not read the pathways that idrw-da chose as findings";
    let table = Table::new()
        .text("comparison", rows.iter().map(|row| row.kind))
        .counts("run", rows.iter().map(|row| row.run + 1))
        .text(
            "other_run",
            rows.iter().map(|row| row.other.map_or(String::new(), |run| (run + 1).to_string())),
        )
        .numbers("spearman", rows.iter().map(|row| row.spearman))
        .counts("top10_overlap", rows.iter().map(|row| row.overlap));
    analysis
        .with_summary((!correlation("seeds").is_nan()).then_some(finding))
        .with_warnings(is_unsteady.then(|| noise.to_owned()))
        .with_table("autoencoder_agreement", plan.marked(table))
        .with_table("autoencoder_runs", plan.marked(run_table(stability)))
        .with_table("autoencoder_scores", plan.marked(score_table(plan, stability)))
}

fn run_table(Stability { runs, .. }: &Stability) -> Table {
    Table::new()
        .counts("run", 1..=runs.len())
        .counts("hidden", runs.iter().map(|(settings, _)| settings.hidden))
        .flags("scaled", runs.iter().map(|(settings, _)| settings.is_scaled))
        .counts("epochs", runs.iter().map(|(_, fitted)| fitted.losses.len()))
        .flags("converged", runs.iter().map(|(_, fitted)| fitted.has_converged))
        .numbers("loss", runs.iter().map(|(_, fitted)| fitted.losses.last().copied().unwrap_or(f64::NAN)))
}

fn score_table(Plan { design, .. }: &Plan, stability: &Stability) -> Table {
    let name = |candidate: &Candidate| match *candidate {
        Candidate::Pathway { pathway, contrast, .. } => Some((
            &design.pathways[pathway].id,
            contrast_names(design).get(contrast).map_or("", String::as_str),
        )),
        Candidate::Gene(_) => None,
    };
    let (ids, classes): (Vec<_>, Vec<_>) = stability.candidates.iter().filter_map(name).unzip();
    let table = Table::new()
        .text("pathway", ids)
        .text("class", classes)
        .numbers("variance", stability.variances.clone());
    stability.runs.iter().zip(1..).fold(table, |table, ((_, fitted), run)| {
        table.numbers(&format!("run_{run}"), fitted.scores.iter().copied())
    })
}
