//! `correlate`: the strongly correlated pairs of one matrix, over all of its samples.

use std::sync::Arc;

use oncograph_core::data::{Column, pick};
use oncograph_core::kernel::correlation::{Pair, UnitRows, pairs_above, top_pairs};
use oncograph_core::prep::{Filter, fill_with_medians};
use oncograph_core::{Observer, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::features::feature_table;
use super::graph_tables::{DEFAULT_MIN_R, edge_table, strongest, with_edges};
use crate::cohort::{Role, Selection};
use crate::words::{count, list};
use crate::{Analysis, Cohort, Job, Result};

/// Which pairs [`correlate`] keeps.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Pairs", about = None, long_about = None))]
pub struct CorrelateOptions {
    /// Keep the pairs whose |r| is above this [default: 0.8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "R", conflicts_with = "top"))]
    pub min_r: Option<f64>,
    /// Keep this fraction of all pairs, those with the largest |r|: 0.01 is the top 1%
    #[cfg_attr(feature = "cli", arg(long, value_name = "FRACTION"))]
    pub top: Option<f64>,
    /// Write GraphML even if there are more than 50,000 edges
    #[cfg_attr(feature = "cli", arg(long))]
    pub graphml: bool,
}

/// Correlates the features of the cohort's first layer: expression, if it has that.
///
/// It takes the cohort in order to work in the layer's own memory.
pub fn correlate(mut cohort: Cohort, options: &CorrelateOptions, job: &Job) -> Result<Analysis> {
    ensure!(options.min_r.is_none() || options.top.is_none(), "--min-r and --top are alternatives; give one");
    job.reserve("correlate", super::cost::bytes(&cohort, "correlate"))?;
    let layer = &cohort.layers[0];
    let mut samples = Selection::new(cohort.samples.len());
    samples.exclude(|sample| match cohort.samples[sample].role {
        Role::Replicate => Some(Role::Replicate.to_string()),
        _ => layer.absence(sample),
    });
    cohort.exclude_duplicates(&mut samples);
    let (file, width) = (layer.path.display(), samples.used.len());
    ensure!(width >= 3, "{file} has {}; give at least 3 to correlate", count(width, "sample"));
    let (mut rows, dropped) = layer.usable_rows(&samples.used, Filter::FOR_CORRELATIONS);
    ensure!(
        rows.len() >= 2,
        "{file}: fewer than 2 features vary and are detected in 90% of the samples; give features in rows"
    );

    let (columns, dropped) = (layer.columns(&samples.used), feature_table([(layer, dropped)]));
    let layer = cohort.layers.remove(0);
    rows.sort_unstable();
    let mut values = layer.values.into_selected(&rows, &columns);
    let gaps = fill_with_medians(&mut values);
    if gaps > 0 {
        cohort.note(format!("{}: {} took the feature's median", layer.name, count(gaps, "missing value")));
    }
    let (genes, _, values) = values.into_parts();
    let unit_rows = UnitRows::new(values, width)?.0;
    let min_r = options.top.is_none().then(|| options.min_r.unwrap_or(DEFAULT_MIN_R));
    let pairs = match options.top {
        Some(fraction) => top_pairs(&unit_rows, &genes, fraction, job)?,
        None => pairs_above(&unit_rows, min_r.unwrap_or(DEFAULT_MIN_R), job)?,
    };

    job.begin("Summarising", 0);
    let (genes, pairs) = in_name_order(&genes, pairs);
    let scope = format!("{} of {} in {}", count(genes.len(), "feature"), layer.name, count(width, "sample"));
    let summary = summarise(&scope, &genes, &pairs, min_r);
    let edges = edge_table(&genes, pairs.iter().map(|pair| [pair.a, pair.b]))
        .with("r", Column::Numbers(pairs.iter().map(|pair| pair.r).collect()));
    let analysis = Analysis::new("correlate", &CorrelateOptions { min_r, ..*options }, job)
        .of(&cohort)
        .with_summary(summary)
        .with_table("samples", samples.table(&cohort))
        .with_table("features", dropped);
    Ok(with_edges(analysis, "edges", edges, None, options.graphml))
}

/// Renumbers the genes alphabetically, so that the order of the file's rows leaves no trace.
fn in_name_order(genes: &[String], mut pairs: Vec<Pair>) -> (Arc<[String]>, Vec<Pair>) {
    let mut order: Vec<usize> = (0..genes.len()).collect();
    order.sort_by_key(|&gene| &genes[gene]);
    let mut ranks = vec![0; genes.len()];
    order.iter().zip(0..).for_each(|(&gene, rank)| ranks[gene] = rank);
    for pair in &mut pairs {
        let (a, b) = (ranks[pair.a as usize], ranks[pair.b as usize]);
        (pair.a, pair.b) = (a.min(b), a.max(b));
    }
    pairs.par_sort_unstable_by_key(|pair| (pair.a, pair.b));
    (pick(genes, &order).into(), pairs)
}

fn summarise(scope: &str, genes: &[String], pairs: &[Pair], min_r: Option<f64>) -> Vec<String> {
    let least = pairs.iter().map(|pair| pair.r.abs()).fold(1.0, f64::min);
    let rule = min_r.map_or(format!("of at least {least:.3}"), |min_r| format!("above {min_r}"));
    let mut lines = vec![format!("{scope}: {} with |r| {rule}.", count(pairs.len(), "pair"))];
    if !pairs.is_empty() {
        let mut partners = vec![0.0; genes.len()];
        pairs.iter().flat_map(|pair| [pair.a, pair.b]).for_each(|gene| partners[gene as usize] += 1.0);
        let hubs = strongest(partners.iter().copied(), 5).into_iter().filter(|&gene| partners[gene] > 0.0);
        let pair = |k: usize| {
            let Pair { a, b, r } = pairs[k];
            format!("{}–{} ({r:.3})", genes[a as usize], genes[b as usize])
        };
        let best = strongest(pairs.iter().map(|pair| pair.r.abs()), 3);
        lines.push(format!("Strongest: {}.", list(best.into_iter().map(pair), 3)));
        let hubs = hubs.map(|gene| format!("{} ({})", genes[gene], partners[gene]));
        lines.push(format!("Most partners: {}.", list(hubs, 5)));
    }
    lines
}
