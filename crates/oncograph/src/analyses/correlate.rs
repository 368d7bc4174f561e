//! `correlate`: the strongly correlated pairs of one matrix, over all of its samples.

use std::sync::Arc;

use oncograph_core::data::{Matrix, pick};
use oncograph_core::kernel::correlation::{Pair, UnitRows, pairs_above, top_pairs};
use oncograph_core::prep::{Filter, fill_with_medians};
use oncograph_core::stats::strongest;
use oncograph_core::{Observer, Result, ensure, require};
use oncograph_io::words::count;
use oncograph_results::schema::{Label, Rows};
use oncograph_results::statements::Finding;
use oncograph_results::tables::{CorrelateTables, Correlation, FeatureUse};
use oncograph_results::{Kind, Methods, Results};
use rayon::prelude::*;

use crate::analyses::shared::features::feature_table;
use crate::analyses::shared::graph_tables::{DEFAULT_MIN_R, attach_graphml};
use crate::analyses::shared::methods::about;
use crate::analysis::{Analysis, Computation, Size, recorded, reserve};
use crate::cohort::{Cohort, Role, Selection};
use crate::job::Job;
use crate::settings::{Settings, settings};
use crate::study::Study;

settings! {
    /// Find the strongly correlated pairs of genes, over all samples of one matrix
    pub struct Correlate: "Pairs" {
        /// Keep the pairs whose |r| is above this [default: 0.8]
        min_r: Option<f64> as "R",
        /// Keep this fraction of all pairs, those with the largest |r|: 0.01 is the top 1%
        top: Option<f64> as "FRACTION",
        /// Write GraphML even if there are more than 50,000 edges
        graphml: bool,
    }
}

impl Analysis for Correlate {
    const KIND: Kind = Kind::Correlate;
    const READS_OUTCOME: bool = false;
    type Tables = CorrelateTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<CorrelateTables>> {
        let (samples, rows, features) = self.choose(cohort)?;
        Ok(move || {
            let layer = &cohort.layers[0];
            self.compute(
                cohort,
                layer.values.select(&rows, &layer.columns(&samples.used)),
                &samples,
                features,
                job,
            )
        })
    }

    fn memory(&self, size: &Size) -> f64 {
        20.0 + 5.0 * size.usable
    }

    fn methods(&self, _: &CorrelateTables, _: &Study, methods: &mut Methods) {
        let above = about(self.min_r, |min_r| format!(", keeping those with |r| above {min_r}"));
        let top = about(self.top, |top| format!(", keeping the strongest fraction {top}"));
        methods.say(format!("Pearson correlations were computed for all pairs of features{above}{top}."));
    }

    fn run_once(&self, mut cohort: Cohort, job: &Job) -> Result<Results<CorrelateTables>> {
        let (samples, rows, features) = self.choose(&cohort)?;
        reserve(self, &cohort, job)?;
        let columns = cohort.layers[0].columns(&samples.used);
        let Some([layer, ..]) = cohort.layers_mut() else { return self.run(&cohort, job) };
        let values = std::mem::take(&mut layer.values).into_selected(&rows, &columns);
        Ok(recorded(self.compute(&cohort, values, &samples, features, job)?, self, &cohort, job))
    }
}

impl Correlate {
    /// The samples and the rows of the cohort's first layer, which is expression if it has that.
    fn choose(&self, cohort: &Cohort) -> Result<(Selection, Vec<usize>, Rows<FeatureUse<'static>>)> {
        require!(self.min_r.is_none() || self.top.is_none(), "⟨min_r⟩ and ⟨top⟩ are alternatives; give one");
        let (layer, mut samples) = (&cohort.layers[0], Selection::new(cohort.samples.len()));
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
        rows.sort_unstable();
        Ok((samples, rows, feature_table([(layer, dropped)])))
    }

    fn compute(
        &self,
        cohort: &Cohort,
        mut values: Matrix,
        samples: &Selection,
        features: Rows<FeatureUse<'static>>,
        job: &Job,
    ) -> Result<Results<CorrelateTables>> {
        let (layer, missing) = (cohort.layers[0].name.clone(), fill_with_medians(&mut values));
        if missing > 0 {
            cohort.note(format!("{layer}: {} took the feature's median", count(missing, "missing value")));
        }
        let (genes, _, values) = values.into_parts();
        let unit_rows = UnitRows::new(values, samples.used.len())?.0;
        let min_r = self.top.is_none().then(|| self.min_r.unwrap_or(DEFAULT_MIN_R));
        let pairs = match self.top {
            Some(fraction) => top_pairs(&unit_rows, &genes, fraction, job)?,
            None => pairs_above(&unit_rows, min_r.unwrap_or(DEFAULT_MIN_R), job)?,
        };

        job.begin("Summarising", 0);
        let (genes, pairs) = in_name_order(&genes, pairs);
        let edges = pairs.iter().map(|&Pair { a, b, r }| Correlation {
            gene_a: Label::new(&genes, a),
            gene_b: Label::new(&genes, b),
            r,
        });
        let tables = CorrelateTables { edges: edges.collect(), samples: samples.table(cohort), features };
        let mut results = Results { tables, ..Results::default() };
        results.manifest.parameters = Self { min_r, ..*self }.to_map();
        let least = pairs.iter().map(|pair| pair.r.abs()).fold(1.0, f64::min);
        results.say(Finding::Correlated {
            features: genes.len(),
            layer,
            samples: samples.used.len(),
            pairs: pairs.len(),
            min_r,
            least,
        });
        results
            .manifest
            .findings
            .extend((!pairs.is_empty()).then(|| leaders(&genes, &pairs)).into_iter().flatten());
        attach_graphml(&mut results, "edges", |tables| tables.edges.table(), None, self.graphml);
        Ok(results)
    }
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

fn leaders(genes: &[String], pairs: &[Pair]) -> [Finding; 2] {
    let mut partners = vec![0; genes.len()];
    pairs.iter().flat_map(|pair| [pair.a, pair.b]).for_each(|gene| partners[gene as usize] += 1);
    let hubs = strongest(partners.iter().map(|&partners| partners as f64), 5)
        .into_iter()
        .filter(|&gene| partners[gene] > 0);
    let best = strongest(pairs.iter().map(|pair| pair.r.abs()), 3).into_iter().map(|at| &pairs[at]);
    let pairs =
        best.map(|pair| ([pair.a, pair.b].map(|gene| genes[gene as usize].clone()), pair.r)).collect();
    [
        Finding::StrongestPairs { pairs },
        Finding::MostPartners { genes: hubs.map(|gene| (genes[gene].clone(), partners[gene])).collect() },
    ]
}
