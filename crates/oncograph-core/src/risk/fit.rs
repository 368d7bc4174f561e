//! Fitting the default model.

use std::collections::BTreeSet;

use super::features::{KEEP_ALL, Standardiser};
use super::{Activity, Block, LayerModel, NetworkModel, Normals, RiskModel, Source};
use crate::data::{Outcome, Response, pick};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::kernel::one_for_each_thread;
use crate::learn::baseline::Baseline;
use crate::learn::folds::Split;
use crate::learn::regression::likelihoods;
use crate::learn::ridge::{self, Kernel, Problem, Solution};
use crate::learn::stacking::stack;
use crate::pathway::{
    ActivityFormula, Feature, GeneStatistics, Knowledge, Measures, Omics, OmicsLayer, WalkSettings,
};
use crate::random::Seed;
use crate::stats::likelihood::Likelihood;
use crate::stats::{Scaling, add_scaled};

/// There is a mixture for each combination of layers, so their number is limited.
pub const MOST_LAYERS: usize = 10;
const INNER_FOLDS: usize = 5;
/// The prior variances of a block's part of η, from next to nothing to a near-perfect predictor.
const VARIANCES: [f64; 9] = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];

/// A layer and what its blocks are built from. It has learned nothing.
#[derive(Debug)]
pub struct RiskLayer<'a> {
    layer: &'a OmicsLayer,
    /// Its features in the graph, with their rows in the layer.
    walked: Option<(Omics, Vec<usize>, WalkSettings)>,
    normals: Option<Normals>,
}

impl<'a> RiskLayer<'a> {
    /// A layer that measures genes of the graph gets a block of pathways, and one with normals a block of degrees.
    pub fn new(
        layer: &'a OmicsLayer,
        knowledge: &Knowledge,
        settings: &WalkSettings,
        normals: Option<Normals>,
    ) -> Self {
        let (reduced, rows) = layer.within_graph();
        let walked =
            (!rows.is_empty()).then(|| (Omics::new(vec![reduced], knowledge.clone()), rows, *settings));
        Self { layer, walked, normals }
    }

    /// The layer's values.
    pub fn values(&self) -> &'a BlockedMatrix {
        &self.layer.values
    }
}

/// The training samples and their inner folds. Except in `training`, a sample is a position in `training`.
struct Inner<'a> {
    response: &'a Response,
    training: &'a [usize],
    /// The inner folds, then a split that learns from all and tests none.
    splits: &'a [Split],
    /// For each split, then each contrast.
    problems: Vec<Problem<'a>>,
    /// The outcome with each fold a stratum, since η is comparable only within the model that gave it.
    held_out: Outcome,
}

/// A block, and for each contrast its out-of-fold η.
type Fitted = (Block, Vec<Vec<f64>>);

impl RiskModel {
    /// Fits the default model to the `training` samples, each of which may lack some layers.
    pub fn fit(layers: &[RiskLayer], response: &Response, training: &[usize], seed: Seed) -> Self {
        let local = response.subset(training);
        let covariates: Vec<Scaling> =
            local.covariates.columns.iter().map(|column| Scaling::fit(column.clone())).collect();
        let is_logistic = matches!(local.outcome, Outcome::Classes(_));
        let fixed = crate::learn::regression::design(
            &covariates,
            is_logistic,
            &local.covariates.columns,
            &local.everyone(),
        );
        let mut splits = Split::stratified(&local, INNER_FOLDS, 1, seed);
        splits.push(Split { repeat: 0, fold: INNER_FOLDS, training: local.everyone(), test: Vec::new() });
        let inner = Inner::new(response, training, &splits, &fixed);

        let bases: Vec<Solution> =
            inner.problems.iter().map(|problem| problem.unpenalised(training.len())).collect();
        let contrasts = local.outcome.contrasts();
        let clinical: Vec<Vec<f64>> =
            bases[bases.len() - contrasts..].iter().map(|base| base.beta.clone()).collect();
        let clinical_eta: Vec<Vec<f64>> = (0..contrasts)
            .map(|contrast| inner.out_of_fold(|split| &bases[split * contrasts + contrast]))
            .collect();

        let models: Vec<LayerModel> =
            layers.iter().map(|input| LayerModel::fit(input.layer, training)).collect();
        let builders = [Inner::feature_block, Inner::pathway_block, Inner::network_block];
        let tasks: Vec<_> =
            (0..layers.len()).flat_map(|layer| builders.map(|build| (layer, build))).collect();
        let fitted = one_for_each_thread(&tasks, |&(layer, build)| {
            build(&inner, layer, &layers[layer], &models[layer].standardiser)
        });
        let (mut blocks, etas): (Vec<Block>, Vec<_>) = fitted.into_iter().flatten().unzip();
        for block in &mut blocks {
            block
                .fixed
                .iter_mut()
                .zip(&clinical)
                .for_each(|(slopes, clinical)| add_scaled(slopes, -1.0, clinical));
        }

        let has = |sample: usize| {
            blocks
                .iter()
                .enumerate()
                .map(|(i, block)| u64::from(layers[block.layer].values().has(training[sample])) << i)
                .sum::<u64>()
        };
        let patient_sets: Vec<u64> = (0..training.len()).map(has).collect();
        let mixture = |set: u64| (set, inner.mixture(set, &patient_sets, &clinical_eta, &etas));
        let mixtures = possible_sets(&blocks, layers.len()).into_iter().map(mixture).collect();
        let mut model = Self { covariates, clinical, layers: models, blocks, mixtures, baseline: None };
        if let Outcome::Survival(survival) = &local.outcome {
            let risk = |(sample, &set): (usize, &u64)| {
                let gain = |(block, eta): (usize, &Vec<Vec<f64>>)| {
                    model.weight(set, 0, block) * (eta[0][sample] - clinical_eta[0][sample])
                };
                clinical_eta[0][sample] + etas.iter().enumerate().map(gain).sum::<f64>()
            };
            model.baseline =
                Some(Baseline::fit(survival, &patient_sets.iter().enumerate().map(risk).collect::<Vec<_>>()));
        }
        model
    }
}

/// The sets of blocks that remain when any layers are lacking, with or without the pathways and the network.
fn possible_sets(blocks: &[Block], layers: usize) -> BTreeSet<u64> {
    let set = |choice: usize| {
        let is_kept = |block: &Block| {
            let is_dropped = match block.source {
                Source::Features => false,
                Source::Pathways(..) => choice & 1 > 0,
                Source::Network(..) => choice & 2 > 0,
            };
            !is_dropped && choice & (4 << block.layer) > 0
        };
        blocks.iter().enumerate().map(|(i, block)| u64::from(is_kept(block)) << i).sum()
    };
    (0..4 << layers).map(set).collect()
}

impl<'a> Inner<'a> {
    fn new(
        response: &'a Response,
        training: &'a [usize],
        splits: &'a [Split],
        fixed: &'a [Vec<f64>],
    ) -> Self {
        let mut held_out = response.outcome.subset(training);
        let of_split = |split: &'a Split| {
            likelihoods(&held_out.subset(&split.training))
                .into_iter()
                .map(|target| Problem::new(&split.training, target, fixed))
        };
        let problems = splits.iter().flat_map(of_split).collect();
        if let Outcome::Survival(survival) = &mut held_out {
            for split in splits {
                split.test.iter().for_each(|&sample| {
                    survival.strata[sample] = survival.strata[sample] * INNER_FOLDS + split.fold
                });
            }
        }
        Self { response, training, splits, problems, held_out }
    }

    fn out_of_fold<'s>(&self, of_split: impl Fn(usize) -> &'s Solution) -> Vec<f64> {
        let mut eta = vec![0.0; self.training.len()];
        for (position, split) in self.splits.iter().enumerate() {
            split.test.iter().for_each(|&sample| eta[sample] = of_split(position).eta[sample]);
        }
        eta
    }

    /// The layer's own features. Expression keeps its genes' relative variances, so that those which hardly vary,
    /// and are mostly noise, count less.
    fn feature_block(&self, layer: usize, input: &RiskLayer, scaled: &Standardiser) -> Option<Fitted> {
        let size = |&factor: &f64| {
            if input.layer.measures == Measures::Expression && factor > 0.0 { factor.recip() } else { 1.0 }
        };
        let sizes: Vec<f64> = scaled.inverse_sds.iter().map(size).collect();
        self.block(layer, Source::Features, (input.values(), scaled, &sizes), Vec::new())
    }

    fn network_block(&self, layer: usize, input: &RiskLayer, scaled: &Standardiser) -> Option<Fitted> {
        let trained: BTreeSet<usize> = pick(&self.response.patients, self.training).into_iter().collect();
        let network =
            NetworkModel::fit(input.normals.as_ref()?, scaled, |patient| trained.contains(&patient))?;
        let degrees = network.degrees(input.values(), scaled);
        let scaled = Standardiser::fit(&degrees, KEEP_ALL, &degrees.present(self.training));
        self.block(
            layer,
            Source::Network(network, scaled.clone()),
            (&degrees, &scaled, &vec![1.0; degrees.features()]),
            Vec::new(),
        )
    }

    fn pathway_block(&self, layer: usize, input: &RiskLayer, _: &Standardiser) -> Option<Fitted> {
        let (omics, rows, settings) = input.walked.as_ref()?;
        let (contrasts, n) = (self.held_out.contrasts(), self.training.len());
        let learn = |split: &Split| {
            let training = input.values().present(&pick(self.training, &split.training));
            let gene_stats = GeneStatistics::fit(omics, Some(self.response), &training);
            let (tests, weights) = (gene_stats.tests(), gene_stats.walk(&[0], settings));
            let mut activities = Vec::new();
            for (pathway, members) in omics.members().iter().enumerate() {
                let all = (0..contrasts).map(|contrast| Activity {
                    pathway,
                    contrast,
                    formula: ActivityFormula::walked(members, &tests, &weights, contrast),
                });
                activities.extend(all.filter(|activity| !activity.formula.terms.is_empty()));
            }
            let values = input.values().derived(
                &activities.iter().map(|activity| gene_stats.apply(&activity.formula)).collect::<Vec<_>>(),
            );
            (Standardiser::fit(&values, KEEP_ALL, &training), values, activities)
        };
        let (whole, folds) = self.splits.split_last()?;
        let of_fold = |(split, problems): (&Split, &[Problem])| {
            let (scaled, values, _) = learn(split);
            let fits = problems.len() * VARIANCES.len();
            let kernel = scaled.kernel(&values, &vec![1.0; values.features()], self.training, fits);
            ridge::solve(
                &kernel.map_or(Kernel::Factored(Vec::new()), |(kernel, _)| kernel),
                n,
                problems,
                &VARIANCES,
            )
        };
        let earlier = folds.iter().zip(self.problems.chunks(contrasts)).flat_map(of_fold).collect();
        let (scaled, values, mut activities) = learn(whole);
        for (feature, _) in activities.iter_mut().flat_map(|activity| &mut activity.formula.terms) {
            *feature = Feature { layer, row: rows[feature.row] };
        }
        self.block(
            layer,
            Source::Pathways(activities, scaled.clone()),
            (&values, &scaled, &vec![1.0; values.features()]),
            earlier,
        )
    }

    /// Solves the problems that `solved` lacks on these features, and averages over the prior variances by their
    /// likelihood out of fold. That is steadier than taking the best.
    fn block(
        &self,
        layer: usize,
        source: Source,
        features: (&BlockedMatrix, &Standardiser, &[f64]),
        mut solved: Vec<Solution>,
    ) -> Option<Fitted> {
        let ((values, scaled, sizes), contrasts) = (features, self.held_out.contrasts());
        let unsolved = &self.problems[solved.len() / VARIANCES.len()..];
        let (kernel, scale) =
            scaled.kernel(values, sizes, self.training, unsolved.len() * VARIANCES.len())?;
        solved.extend(ridge::solve(&kernel, self.training.len(), unsolved, &VARIANCES));
        drop(kernel);
        let (mut block, mut etas) =
            (Block { layer, source, fixed: Vec::new(), weights: Vec::new() }, Vec::new());
        for (contrast, likelihood) in likelihoods(&self.held_out).iter().enumerate() {
            let fits =
                |split: usize| &solved[(split * contrasts + contrast) * VARIANCES.len()..][..VARIANCES.len()];
            let fit_of = |variance: usize| {
                likelihood.at(&self.out_of_fold(|split| &fits(split)[variance])).value().max(f64::MIN)
            };
            let fit: Vec<f64> = (0..VARIANCES.len()).map(fit_of).collect();
            let best = fit.iter().copied().fold(f64::MIN, f64::max);
            let total: f64 = fit.iter().map(|fit| (fit - best).exp()).sum();
            let average = |split: usize| {
                let mut sum = fits(split)[0].zeroed();
                fits(split)
                    .iter()
                    .zip(&fit)
                    .for_each(|(candidate, fit)| sum.add_scaled((fit - best).exp() / total, candidate));
                sum
            };
            let averages: Vec<Solution> = (0..self.splits.len()).map(average).collect();
            let whole = averages.last()?;
            let projections = scaled.project(values, self.training, &whole.dual);
            block.weights.push(
                projections
                    .iter()
                    .zip(sizes)
                    .map(|(projection, size)| projection * size * size * scale)
                    .collect(),
            );
            block.fixed.push(whole.beta.clone());
            etas.push(self.out_of_fold(|split| &averages[split]));
        }
        Some((block, etas))
    }

    /// For each contrast, the weights of a set of blocks, from the samples that have them all.
    fn mixture(
        &self,
        set: u64,
        patient_sets: &[u64],
        clinical: &[Vec<f64>],
        etas: &[Vec<Vec<f64>>],
    ) -> Vec<Vec<f64>> {
        let samples: Vec<usize> =
            (0..patient_sets.len()).filter(|&sample| patient_sets[sample] & set == set).collect();
        let chosen: Vec<usize> = (0..etas.len()).filter(|block| set >> block & 1 == 1).collect();
        let of_contrast = |(contrast, likelihood): (usize, Box<dyn Likelihood>)| {
            let members = chosen.iter().map(|&block| &etas[block][contrast]).chain([&clinical[contrast]]);
            let found =
                stack(likelihood.as_ref(), &members.map(|eta| pick(eta, &samples)).collect::<Vec<_>>());
            let mut weights = vec![0.0; etas.len()];
            chosen.iter().zip(found).for_each(|(&block, weight)| weights[block] = weight);
            weights
        };
        likelihoods(&self.held_out.subset(&samples)).into_iter().enumerate().map(of_contrast).collect()
    }
}
