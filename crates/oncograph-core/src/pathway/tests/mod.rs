//! A made-up cohort for the tests of this module.

mod honesty;
mod naive;

use rand::Rng;

use super::{Knowledge, Measures, Omics, OmicsLayer};
use crate::data::{Classes, Outcome, Response, Survival};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::prep::Filter;
use crate::random::Seed;

const GENES: usize = 60;
/// The last features are not in the graph.
const FEATURES: usize = 67;
/// Pathways are consecutive genes. Only the first pathway's follow the outcome.
const PATHWAY_SIZE: usize = 6;

struct Cohort {
    /// For expression and methylation, features × samples.
    layers: [Vec<Vec<f64>>; 2],
    knowledge: Knowledge,
    risks: Vec<f64>,
}

/// Each layer lacks some genes, and has the others in an order of its own.
fn feature_of(layer: usize, gene: usize) -> Option<usize> {
    (gene % 13 != 7 + layer).then_some((gene + 5 * layer) % FEATURES)
}

impl Cohort {
    fn new(samples: usize, signal: f64, seed: Seed) -> Self {
        let noise = |purpose: &str, index: usize| seed.branch(purpose, index).normals(samples);
        let (risks, mut layers) =
            (noise("risk", 0), [vec![Vec::new(); FEATURES], vec![Vec::new(); FEATURES]]);
        for gene in 0..FEATURES {
            let effect = if gene < PATHWAY_SIZE { signal * [1.0, -1.0][gene % 2] } else { 0.0 };
            let (private, shared) = (noise("gene", gene), noise("pathway", gene / PATHWAY_SIZE));
            let (other, coupling) = (noise("methylation", gene), [-0.6, 0.0, 0.6][gene % 3]);
            let expression: Vec<f64> =
                (0..samples).map(|i| private[i] + 0.5 * shared[i] + effect * risks[i]).collect();
            layers[1][(gene + 5) % FEATURES] =
                (0..samples).map(|i| other[i] + coupling * expression[i]).collect();
            layers[0][gene] = expression;
        }
        (layers[0][1][0], layers[1][5][3]) = (f64::NAN, f64::NAN);
        let (mut rng, genes) = (seed.rng(), GENES as u32);
        let edges =
            (0..genes * genes).filter(|_| rng.random_bool(0.04)).map(|i| (i / genes, i % genes)).collect();
        let pathways = Vec::from_iter(0..genes).chunks(PATHWAY_SIZE).map(<[u32]>::to_vec).collect();
        Self { layers, knowledge: Knowledge { genes: GENES, edges, pathways }, risks }
    }

    fn omics(&self) -> Omics {
        let layer = |layer: usize| OmicsLayer {
            values: BlockedMatrix::new(&self.layers[layer], &Vec::from_iter(0..self.risks.len())),
            filter: Filter::PLAIN,
            measures: [Measures::Expression, Measures::Methylation][layer],
            feature_of_gene: (0..GENES).map(|gene| feature_of(layer, gene)).collect(),
        };
        Omics::new(vec![layer(0), layer(1)], self.knowledge.clone())
    }

    /// Two classes, three classes and survival.
    fn responses(&self) -> [Response; 3] {
        let classes = |cuts: &[f64]| {
            Outcome::Classes(Classes {
                names: (0..=cuts.len()).map(|class| class.to_string()).collect(),
                labels: self.risks.iter().map(|risk| cuts.partition_point(|cut| cut < risk)).collect(),
            })
        };
        let days = self.risks.iter().map(|risk| (20.0 * (-risk).exp()).ceil()).collect();
        let survival = Survival::new(days, (0..self.risks.len()).map(|i| i % 3 > 0).collect());
        [classes(&[0.2]), classes(&[-0.4, 0.4]), Outcome::Survival(survival)].map(Response::new)
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

fn permutation_test(
    omics: &Omics,
    response: &Response,
    settings: &super::WalkSettings,
    permutations: usize,
    seed: Seed,
) -> super::PathwayTests {
    let batches = Vec::from_iter(0..super::PathwayTests::batches(permutations));
    let found =
        super::permuted_statistics(omics, response, settings, (permutations, &batches), seed, &crate::Silent);
    super::PathwayTests::new(found.unwrap())
}
