//! The tables on how far the autoencoder's ranking can be trusted.

use oncograph_core::learn::metrics::mean_present;
use oncograph_core::pathway::{Candidate, Stability};
use oncograph_core::stats::{spearman, top_overlap};
use oncograph_results::Results;
use oncograph_results::schema::each;
use oncograph_results::statements::{Finding, Warning};
use oncograph_results::tables::{Agreement, AutoencoderRun, AutoencoderScores, EvaluateTables};

use crate::analyses::shared::pathway_inputs::PathwayInputs;

const TOP: usize = 10;
/// Two seeds agree poorly when their correlation, or the part of the top that they share, is below this.
const LEAST_AGREEMENT: f64 = 0.5;

/// The scores of each run against those of another, or against something else.
fn comparisons(stability: &Stability) -> Vec<Agreement<'static>> {
    let mut rows = Vec::new();
    for (run, (settings, fitted)) in stability.runs.iter().enumerate() {
        let mut compare = |comparison, other: Option<usize>, scores: &[f64]| {
            let other_run = other.map(|other| (other + 1).to_string().into()).unwrap_or_default();
            let (correlation, top10_overlap) =
                (spearman(&fitted.scores, scores), top_overlap(&fitted.scores, scores, TOP));
            rows.push(Agreement {
                comparison,
                run: run + 1,
                other_run,
                spearman: correlation,
                top10_overlap,
            });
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
    rows.sort_by_key(|row| row.comparison);
    rows
}

/// Adds the three tables, and says what they show.
pub(super) fn add(results: &mut Results<EvaluateTables>, inputs: &PathwayInputs, stability: &Stability) {
    let rows = comparisons(stability);
    let of_kind = |kind: &'static str| rows.iter().filter(move |row| row.comparison == kind);
    let [seeds, sizes, variance] =
        ["seeds", "hidden_sizes", "variance"].map(|kind| mean_present(of_kind(kind).map(|row| row.spearman)));
    let shared = mean_present(of_kind("seeds").map(|row| row.top10_overlap as f64));
    results.say((!seeds.is_nan()).then_some(Finding::Autoencoders {
        seeds,
        shared,
        top: TOP,
        sizes,
        variance,
    }));
    let is_unsteady =
        seeds < LEAST_AGREEMENT || shared / (TOP.min(stability.candidates.len()) as f64) < LEAST_AGREEMENT;
    results.warn(is_unsteady.then_some(Warning::UnsteadyAutoencoder));
    results.tables.autoencoder_agreement = rows.into_iter().collect();

    let runs = stability.runs.iter().zip(1..).map(|((settings, fitted), run)| AutoencoderRun {
        run,
        hidden: settings.hidden,
        scaled: settings.is_scaled,
        epochs: fitted.losses.len(),
        converged: fitted.has_converged,
        loss: fitted.losses.last().copied().unwrap_or(f64::NAN),
    });
    results.tables.autoencoder_runs = runs.collect();
    let numbers: Vec<String> = (1..=stability.runs.len()).map(|run| run.to_string()).collect();
    let scores = stability.candidates.iter().enumerate().filter_map(|(at, candidate)| {
        let &Candidate::Pathway { pathway, contrast, .. } = candidate else { return None };
        let class = inputs.contrast_names().get(contrast).map_or("", String::as_str);
        let runs = each(&numbers, |run| stability.runs[run].1.scores[at]);
        Some(AutoencoderScores {
            pathway: &inputs.pathways[pathway].id,
            class,
            variance: stability.variances[at],
            runs,
        })
    });
    results.tables.autoencoder_scores = scores.collect();
}
