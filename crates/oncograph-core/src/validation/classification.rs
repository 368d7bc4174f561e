//! Tumours against normal tissue in one fold: everything is learned from its training samples, and then applied.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use crate::data::{Matrix, Response, pick};
use crate::learn::distances::Distances;
use crate::learn::folds::Split;
use crate::learn::svm::Svm;
use crate::patient::classify::{Deltas, strongest_pairs};
use crate::patient::propagation::{Network, Omics, SEED_SHARE, TOP_SHARE, top_share};
use crate::patient::{Networks, Reference, background};
use crate::random::Seed;
use crate::{Observer, Result, ensure, unsuitable};

const INNER_FOLDS: usize = 3;

crate::choices! {
    /// The features that a classifier is given.
    pub enum Classifier {
        /// ΔPCC on the cancer background
        DeltaCancer = "delta-cancer",
        /// ΔPCC on the protein interactions
        DeltaString = "delta-string",
        /// ΔPCC among the top tenth of the propagated genes
        DeltaPropagated = "delta-propagated",
        /// The genes' expression
        Expression = "expression",
        /// The expression of the cancer background's genes, which is the control of delta-cancer
        ExpressionCancer = "expression-cancer",
        /// Every model that the data allows
        All = "all",
    }
}

/// Gives the protein interactions among the genes of a reference.
pub type Interactions<'a> = dyn Fn(&Reference) -> Result<Vec<[u32; 2]>> + 'a;

/// What all folds share. Splits count along `columns`.
#[allow(missing_docs)]
pub struct Classification<'a> {
    pub expression: &'a Matrix,
    pub columns: Vec<usize>,
    pub is_tumour: &'a [bool],
    pub response: &'a Response,
    /// The |r| above which a pair is correlated.
    pub min_r: f64,
    pub interactions: &'a Interactions<'a>,
    /// All layers, and the id of each of their gene numbers.
    pub layers: Option<(&'a Omics<'a>, &'a [String])>,
    /// Each sample's number in those layers.
    pub samples: &'a [usize],
    pub seed: Seed,
}

/// One model in one fold.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs)]
pub struct Prediction {
    pub svm: Svm,
    pub features: usize,
    /// For each test sample; above 0 means tumour.
    pub decisions: Vec<f64>,
}

/// One fold.
pub struct Fold<'a> {
    plan: &'a Classification<'a>,
    split: &'a Split,
    observer: Within<'a>,
    /// Those of training.
    tumours: Vec<usize>,
    /// The rows that are usable in the training samples, which are the reference's genes.
    rows: Vec<usize>,
    reference: Reference,
    cancer_pairs: OnceCell<Vec<[u32; 2]>>,
}

/// Lets a step be cancelled, without showing its own progress.
struct Within<'a>(&'a dyn Observer);

impl Observer for Within<'_> {
    fn advance(&self, _steps: usize) -> Result<()> {
        self.0.advance(0)
    }

    fn reserve(&self, what: &str, bytes: usize) -> Result<()> {
        self.0.reserve(what, bytes)
    }
}

impl<'a> Fold<'a> {
    /// Fits the reference, on the rows that `usable` gives for the training tumours and normals.
    pub fn new(
        plan: &'a Classification,
        split: &'a Split,
        usable: impl Fn(&[usize], &[usize]) -> Result<Vec<usize>>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (tumours, normals): (Vec<usize>, Vec<usize>) =
            split.training.iter().partition(|&&sample| plan.is_tumour[sample]);
        let rows = usable(&pick(plan.samples, &tumours), &pick(plan.samples, &normals))?;
        let reference = Reference::fit(plan.expression.select(&rows, &pick(&plan.columns, &normals)))?;
        let (observer, cancer_pairs) = (Within(observer), OnceCell::new());
        Ok(Self { plan, split, observer, tumours, rows, reference, cancer_pairs })
    }

    /// Tunes and fits a support vector machine, and classifies the test samples.
    pub fn predict(&self, model: Classifier) -> Result<Prediction> {
        let Self { plan, split, .. } = self;
        let distances = match model {
            Classifier::DeltaCancer => self.on_edges(self.cancer_pairs()?)?,
            Classifier::DeltaString => self.on_edges(&(plan.interactions)(&self.reference)?)?,
            Classifier::DeltaPropagated => self.on_edges(&self.propagated_pairs()?)?,
            Classifier::ExpressionCancer => {
                let genes: BTreeSet<u32> = self.cancer_pairs()?.as_flattened().iter().copied().collect();
                self.on_genes(&genes.iter().map(|&gene| self.rows[gene as usize]).collect::<Vec<_>>())?
            }
            Classifier::Expression | Classifier::All => self.on_genes(&self.rows)?,
        };
        let inner = split.inner(plan.response, INNER_FOLDS, plan.seed);
        let svm = Svm::search(&distances, plan.is_tumour, &split.training, &inner);
        Ok(Prediction { decisions: svm.apply(&distances, &split.test), features: distances.features(), svm })
    }

    fn cancer_pairs(&self) -> Result<&[[u32; 2]]> {
        if let Some(pairs) = self.cancer_pairs.get() {
            return Ok(pairs);
        }
        let min_r = self.plan.min_r;
        let pairs = background::cancer(self.in_tumours(&self.rows), &self.reference, min_r, &self.observer)?;
        ensure!(
            !pairs.is_empty(),
            "in one fold no pair of genes has |r| above {min_r} among the tumours and not among the normals; lower ⟨min_r⟩"
        );
        Ok(self.cancer_pairs.get_or_init(|| pairs))
    }

    /// Propagates the seeds of the training tumours' group network over those tumours' layers.
    fn propagated_pairs(&self) -> Result<Vec<[u32; 2]>> {
        let (omics, ids) =
            self.plan.layers.ok_or_else(|| unsuitable!("there are no layers to propagate over"))?;
        let values = |genes: &[usize]| self.in_tumours(&pick(&self.rows, genes));
        let networks = Networks::build(&self.reference, self.cancer_pairs()?, values)?;
        let deltas: Vec<f64> =
            networks.group(&self.observer)?.genes.iter().map(|gene| gene.mean_delta).collect();
        let seeds = pick(networks.genes(), &top_share(&deltas, SEED_SHARE));
        let network = Network::fit(omics, &pick(self.plan.samples, &self.tumours), &self.observer)?;
        let genes: Vec<String> = network.genes().iter().map(|&gene| ids[gene as usize].clone()).collect();
        let scores = network.scores(&[positions(&seeds, &genes)], &self.observer)?.remove(0);
        let top = positions(&pick(&genes, &top_share(&scores, TOP_SHARE)), self.reference.genes());
        ensure!(top.len() >= 2, "the top tenth of the propagated genes holds no pair; give more genes");
        strongest_pairs(&top, values(&top), &self.reference, &self.observer)
    }

    fn in_tumours(&self, rows: &[usize]) -> Matrix {
        self.plan.expression.select(rows, &pick(&self.plan.columns, &self.tumours))
    }

    fn on_edges(&self, pairs: &[[u32; 2]]) -> Result<Distances> {
        let Classification { expression, columns, is_tumour, .. } = self.plan;
        let values = |genes: &[usize]| expression.select(&pick(&self.rows, genes), columns);
        let networks = Networks::build(&self.reference, pairs, values)?;
        let mut in_reference = vec![false; columns.len()];
        self.split.training.iter().for_each(|&sample| in_reference[sample] = !is_tumour[sample]);
        Deltas::new(&networks, &in_reference).distances(&self.split.training, &self.observer)
    }

    fn on_genes(&self, rows: &[usize]) -> Result<Distances> {
        let Classification { expression, columns, .. } = self.plan;
        let write = |gene: usize, out: &mut [f64]| {
            let row = expression.row(rows[gene]);
            out.iter_mut().zip(columns).for_each(|(value, &column)| *value = row[column]);
        };
        Distances::new(rows.len(), columns.len(), &self.split.training, write, &self.observer)
    }
}

/// The positions in `among` of those of `ids` that it has, ascending.
fn positions(ids: &[String], among: &[String]) -> Vec<usize> {
    let ids: HashSet<&String> = ids.iter().collect();
    (0..among.len()).filter(|&position| ids.contains(&among[position])).collect()
}
