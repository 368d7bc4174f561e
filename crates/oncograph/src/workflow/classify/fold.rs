//! One fold: everything is learned from its training samples, and then applied to its test samples.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use oncograph_core::data::{Matrix, pick};
use oncograph_core::kernel::distances::Distances;
use oncograph_core::learn::folds::Split;
use oncograph_core::learn::svm::Svm;
use oncograph_core::patient::classify::{Deltas, strongest_pairs};
use oncograph_core::patient::propagation::{Network, TOP_SHARE, top_share};
use oncograph_core::patient::{Networks, Reference, background};
use oncograph_core::{Observer, ensure};

use super::{Classifier, Plan};
use crate::workflow::networks::{measured_pairs, usable_genes};
use crate::workflow::propagate::{DEFAULT_SEED_RATIO, Inputs};
use crate::{Job, Result};

const INNER_FOLDS: usize = 3;

/// One model in one fold.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Prediction {
    pub svm: Svm,
    pub features: usize,
    /// For each test sample; above 0 means tumour.
    pub decisions: Vec<f64>,
}

pub(super) struct Fold<'a> {
    plan: &'a Plan<'a>,
    split: &'a Split,
    job: &'a Job<'a>,
    /// The training tumours, as samples of the cohort.
    tumours: Vec<usize>,
    /// The layer's rows that are usable in the training samples, which are the reference's genes.
    rows: Vec<usize>,
    /// The layer's columns for all samples of the plan.
    columns: Vec<usize>,
    reference: Reference,
    cancer_pairs: OnceCell<Vec<[u32; 2]>>,
}

/// Lets a step be cancelled, without showing its own progress.
struct Within<'a>(&'a Job<'a>);

impl Observer for Within<'_> {
    fn advance(&self, _steps: usize) -> oncograph_core::Result<()> {
        self.0.advance(0)
    }

    fn reserve(&self, what: &str, bytes: usize) -> oncograph_core::Result<()> {
        self.0.reserve(what, bytes)
    }
}

impl<'a> Fold<'a> {
    pub fn new(plan: &'a Plan, split: &'a Split, job: &'a Job) -> Result<Self> {
        let (layer, used) = (plan.layer, &plan.selection.used);
        let (tumours, normals): (Vec<usize>, Vec<usize>) =
            split.training.iter().partition(|&&sample| plan.is_tumour[sample]);
        let (tumours, normals) = (pick(used, &tumours), pick(used, &normals));
        let (rows, _) = usable_genes(layer, &tumours, &normals, true);
        ensure!(
            rows.len() >= 2,
            "{}: fewer than 2 genes are detected in 90% of a fold's training samples and vary among its normals; give genes in rows",
            layer.path.display()
        );
        let reference = Reference::fit(layer.values.select(&rows, &layer.columns(&normals)))?;
        let columns = layer.columns(used);
        Ok(Self { plan, split, job, tumours, rows, columns, reference, cancer_pairs: OnceCell::new() })
    }

    pub fn predict(&self, model: Classifier, layers: Option<&Inputs>) -> Result<Prediction> {
        let Self { plan, split, .. } = self;
        let distances = match model {
            Classifier::DeltaCancer => self.on_edges(self.cancer_pairs()?)?,
            Classifier::DeltaString => {
                self.on_edges(&measured_pairs(&plan.interactions, &self.reference)?)?
            }
            Classifier::DeltaPropagated => self.on_edges(
                &self.propagated_pairs(layers.expect("the model is chosen only with its layers"))?,
            )?,
            Classifier::ExpressionCancer => {
                let genes: BTreeSet<u32> = self.cancer_pairs()?.as_flattened().iter().copied().collect();
                self.on_genes(&genes.iter().map(|&gene| self.rows[gene as usize]).collect::<Vec<_>>())?
            }
            Classifier::Expression | Classifier::All => self.on_genes(&self.rows)?,
        };
        let inner = split.inner(&plan.response, INNER_FOLDS, self.job.seed());
        let svm = Svm::search(&distances, &plan.is_tumour, &split.training, &inner);
        Ok(Prediction { decisions: svm.apply(&distances, &split.test), features: distances.features(), svm })
    }

    fn cancer_pairs(&self) -> Result<&[[u32; 2]]> {
        if let Some(pairs) = self.cancer_pairs.get() {
            return Ok(pairs);
        }
        let (tumours, min_r) = (self.in_tumours(&self.rows), self.plan.options.min_r);
        let pairs = background::cancer(tumours, &self.reference, min_r, &Within(self.job))?;
        ensure!(
            !pairs.is_empty(),
            "in one fold no pair of genes has |r| above {min_r} among the tumours and not among the normals; lower --min-r"
        );
        Ok(self.cancer_pairs.get_or_init(|| pairs))
    }

    /// Propagates the seeds of the training tumours' group network over those tumours' layers.
    fn propagated_pairs(&self, layers: &Inputs) -> Result<Vec<[u32; 2]>> {
        let (observer, values) =
            (&Within(self.job), |genes: &[usize]| self.in_tumours(&pick(&self.rows, genes)));
        let networks = Networks::build(&self.reference, self.cancer_pairs()?, values)?;
        let deltas: Vec<f64> = networks.group(observer)?.genes.iter().map(|gene| gene.mean_delta).collect();
        let seeds = pick(networks.genes(), &top_share(&deltas, DEFAULT_SEED_RATIO));

        let network = Network::fit(&layers.omics, &self.tumours, observer)?;
        let genes = layers.ids(network.genes());
        let scores = network.scores(&[positions(&seeds, &genes)], observer)?.remove(0);
        let top = positions(&pick(&genes, &top_share(&scores, TOP_SHARE)), self.reference.genes());
        ensure!(top.len() >= 2, "the top tenth of the propagated genes holds no pair; give more genes");
        Ok(strongest_pairs(&top, values(&top), &self.reference, observer)?)
    }

    fn in_tumours(&self, rows: &[usize]) -> Matrix {
        self.plan.layer.values.select(rows, &self.plan.layer.columns(&self.tumours))
    }

    fn on_edges(&self, pairs: &[[u32; 2]]) -> Result<Distances> {
        let values = |genes: &[usize]| self.plan.layer.values.select(&pick(&self.rows, genes), &self.columns);
        let networks = Networks::build(&self.reference, pairs, values)?;
        let mut in_reference = vec![false; self.columns.len()];
        self.split.training.iter().for_each(|&sample| in_reference[sample] = !self.plan.is_tumour[sample]);
        Ok(Deltas::new(&networks, &in_reference).distances(&self.split.training, &Within(self.job))?)
    }

    fn on_genes(&self, rows: &[usize]) -> Result<Distances> {
        let (values, columns) = (&self.plan.layer.values, &self.columns);
        let write = |gene: usize, out: &mut [f64]| {
            let row = values.row(rows[gene]);
            out.iter_mut().zip(columns).for_each(|(value, &column)| *value = row[column]);
        };
        Ok(Distances::new(rows.len(), columns.len(), &self.split.training, write, &Within(self.job))?)
    }
}

/// The positions in `among` of those of `ids` that it has, ascending.
fn positions(ids: &[String], among: &[String]) -> Vec<usize> {
    let ids: HashSet<&String> = ids.iter().collect();
    (0..among.len()).filter(|&position| ids.contains(&among[position])).collect()
}
