//! The models of the paper's Figures 2 and 3. Each is a way to build and rank candidate features.

use std::cell::RefCell;
use std::rc::Rc;

use super::{ActivityFormula, Feature, GeneStatistics, LayerStatistics, Links, WalkSettings, Weights};
use crate::data::{Response, pick};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::learn::autoencoder::{Autoencoder, Settings};
use crate::prep::Filter;
use crate::random::Seed;
use crate::stats::descending;
use crate::stats::univariate::UnivariateTest;

/// A predictive model. Layers are positions in [`Omics::layers`](super::Omics::layers).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// The covariates alone.
    Clinical,
    /// Single features, of one layer or of all.
    Genes(Option<usize>),
    /// Activities from one walk over all layers.
    Integrated(Links),
    /// The same activities, ranked by a denoising autoencoder with this many hidden units.
    Autoencoded(Links, usize),
    /// The same as [`Integrated`](Self::Integrated) on a randomly rewired graph, as a control.
    Rewired(Links),
    /// Activities from a walk over one layer.
    SingleWalk(usize),
    /// The activities of every single walk, side by side.
    Concatenated,
    /// The mean z of each pathway's significant members.
    Mean,
    /// Their median.
    Median,
}

/// A feature that a model may choose. It names the same thing in every fold, though its formula differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Candidate {
    /// One measured feature.
    Gene(Feature),
    /// A pathway's activity.
    Pathway {
        /// Its position among the pathways.
        pathway: usize,
        /// The one layer that was walked, or `None` for all.
        layer: Option<usize>,
        /// The contrast of the outcome that it points to.
        contrast: usize,
    },
}

/// Which layer was walked, or `None` for all; with which links; and whether on the rewired graph.
type WalkKey = (Option<usize>, Links, bool);

/// GeneStatistics with the walks that models have asked of it, so that each is done once.
pub(super) struct Learned<'a> {
    gene_stats: &'a GeneStatistics<'a>,
    settings: WalkSettings,
    /// The edges of [`Model::Rewired`].
    rewired: &'a [(u32, u32)],
    walks: RefCell<Vec<(WalkKey, Rc<Weights>)>>,
}

impl<'a> Learned<'a> {
    pub fn new(gene_stats: &'a GeneStatistics<'a>, settings: &WalkSettings) -> Self {
        Self { gene_stats, settings: *settings, rewired: &[], walks: RefCell::default() }
    }

    pub fn rewired(self, rewired: &'a [(u32, u32)]) -> Self {
        Self { rewired, ..self }
    }

    fn walk(&self, key: WalkKey) -> Rc<Weights> {
        let mut walks = self.walks.borrow_mut();
        let known = walks.iter().position(|(walk_key, _)| *walk_key == key).unwrap_or_else(|| {
            let layers = key.0.map_or_else(|| self.gene_stats.omics.all_layers(), |layer| vec![layer]);
            let edges = if key.2 { self.rewired } else { &self.gene_stats.omics.knowledge.edges };
            walks.push((
                key,
                self.gene_stats
                    .walk_on(edges, &layers, &WalkSettings { links: key.1, ..self.settings })
                    .into(),
            ));
            walks.len() - 1
        });
        walks[known].1.clone()
    }

    /// A candidate's formula under a model.
    pub fn formula(&self, model: Model, candidate: Candidate) -> ActivityFormula {
        let (pathway, layer, contrast) = match candidate {
            Candidate::Gene(feature) => {
                return ActivityFormula { terms: vec![(feature, 1.0)], is_median: false };
            }
            Candidate::Pathway { pathway, layer, contrast } => (pathway, layer, contrast),
        };
        let (members, tests) = (&self.gene_stats.omics.members()[pathway], self.gene_stats.tests());
        match model {
            Model::Mean | Model::Median => ActivityFormula::average(members, &tests, model == Model::Median),
            Model::Integrated(links) | Model::Autoencoded(links, _) => {
                ActivityFormula::walked(members, &tests, &self.walk((None, links, false)), contrast)
            }
            Model::Rewired(links) => {
                ActivityFormula::walked(members, &tests, &self.walk((None, links, true)), contrast)
            }
            _ => ActivityFormula::walked(members, &tests, &self.walk((layer, Links::None, false)), contrast),
        }
    }

    /// A candidate's value in every sample.
    pub fn values(&self, model: Model, candidate: Candidate) -> Vec<f64> {
        self.gene_stats.apply(&self.formula(model, candidate))
    }

    /// A model's pathways that have an activity, and its value in every sample.
    pub fn activities(&self, model: Model, response: &Response) -> (Vec<Candidate>, Vec<Vec<f64>>) {
        let all_layers = self.gene_stats.omics.all_layers();
        let (layers, contrasts) = match model {
            Model::Clinical | Model::Genes(_) => (Vec::new(), 0),
            Model::Mean | Model::Median => (vec![None], 1),
            Model::Integrated(_) | Model::Autoencoded(..) | Model::Rewired(_) => {
                (vec![None], response.outcome.contrasts())
            }
            Model::SingleWalk(layer) => (vec![Some(layer)], response.outcome.contrasts()),
            Model::Concatenated => (all_layers.into_iter().map(Some).collect(), response.outcome.contrasts()),
        };
        let (mut candidates, mut values) = (Vec::new(), Vec::new());
        for (layer, contrast) in
            layers.iter().flat_map(|&layer| (0..contrasts).map(move |contrast| (layer, contrast)))
        {
            for pathway in 0..self.gene_stats.omics.members().len() {
                let candidate = Candidate::Pathway { pathway, layer, contrast };
                let formula = self.formula(model, candidate);
                if !formula.terms.is_empty() {
                    candidates.push(candidate);
                    values.push(self.gene_stats.apply(&formula));
                }
            }
        }
        (candidates, values)
    }

    /// A model's candidates, best first. Pathways are ranked by the test of their activity in `training`, or by
    /// an autoencoder trained there.
    pub fn ranked(
        &self,
        model: Model,
        response: &Response,
        training: &[usize],
        seed: Seed,
    ) -> Vec<Candidate> {
        if let Model::Genes(layer) = model {
            return self.ranked_genes(
                &layer.map_or_else(|| self.gene_stats.omics.all_layers(), |layer| vec![layer]),
            );
        }
        let (candidates, values) = self.activities(model, response);
        let merits = if let Model::Autoencoded(_, hidden) = model {
            Autoencoder::fit(&values, training, Settings { hidden, is_scaled: true }, seed).scores
        } else {
            test_strengths(&values, response, training)
        };
        pick(&candidates, &descending(&merits))
    }

    fn ranked_genes(&self, layers: &[usize]) -> Vec<Candidate> {
        let tests = self.gene_stats.tests();
        let key = |feature: &Feature| {
            (tests[feature.layer].p[feature.row], -tests[feature.layer].statistics[feature.row].abs())
        };
        let all =
            layers.iter().flat_map(|&layer| (0..tests[layer].p.len()).map(move |row| Feature { layer, row }));
        let mut features: Vec<Feature> = all.filter(|feature| !key(feature).0.is_nan()).collect();
        features.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
        features.into_iter().map(Candidate::Gene).collect()
    }
}

/// The size of each activity's test statistic in `training`.
fn test_strengths(values: &[Vec<f64>], response: &Response, training: &[usize]) -> Vec<f64> {
    let (univariate, keep_all) = (UnivariateTest::new(&response.subset(training)), Filter::PLAIN);
    let tests = LayerStatistics::fit(
        &BlockedMatrix::new(values, &response.everyone()),
        keep_all,
        training,
        Some(&univariate),
    )
    .tests;
    tests.statistics.iter().map(|statistic| statistic.abs()).collect()
}
