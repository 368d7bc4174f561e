//! Each pathway's p, from permuting the outcome through the gene tests, the walk and the choice of significant nodes.
//!
//! The statistic is Σ w·|s| / √(Σ w²) over the pathway's significant nodes, s being each one's t, F or z: how far
//! the outcome moves the pathway's activity. It is large in noise too, which the permutations allow for. A
//! statistic of cross-fitted activities would depend on the draw of the folds, and so would the list of findings.
//! The observed statistic goes through the same code, with the features of the graph only, t-tests for counts, and
//! sums in single precision.

use rayon::prelude::*;

use super::signature::significant;
use super::{Evidence, Feature, GeneTests, Member, Omics, OmicsLayer, Signature, WalkSettings, Weights};
use crate::data::Response;
use crate::kernel::lanes::{LANES, Lanes};
use crate::kernel::walk::Walk;
use crate::learn::folds::{Split, shuffle_within};
use crate::prep::standardise_panel;
use crate::random::Seed;
use crate::stats::permutation_p;
use crate::stats::screen::{Places, Screen};
use crate::{Observer, Result};

/// The result for each pathway.
#[derive(Debug, Clone)]
pub struct PathwayTests {
    /// −∞ for a pathway with no significant node.
    pub statistics: Vec<f64>,
    /// The permutation p.
    pub p: Vec<f64>,
}

impl PathwayTests {
    /// Takes every batch of [`permuted_statistics`], in order.
    pub fn new(batches: Vec<PermutedBatch>) -> Self {
        let mut rounds: Vec<Vec<f64>> = batches.into_iter().flatten().collect();
        let nulls = (0..rounds[0].len())
            .map(|pathway| rounds[1..].iter().map(|round| round[pathway]).collect())
            .collect();
        Self { p: permutation_p(&rounds[0], nulls), statistics: rounds.swap_remove(0) }
    }

    /// The number of batches that hold the true outcome and so many permutations.
    pub fn batches(permutations: usize) -> usize {
        (permutations + 1).div_ceil(LANES)
    }
}

/// Each pathway's statistic under each of a few permutations. The very first is the true outcome.
pub type PermutedBatch = Vec<Vec<f64>>;

/// Computes some of the [batches](PathwayTests::batches), and advances `observer` by one step for each.
pub fn permuted_statistics(
    omics: &Omics,
    response: &Response,
    settings: &WalkSettings,
    (permutations, batches): (usize, &[usize]),
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Vec<PermutedBatch>> {
    let (shared, whole) =
        (Shared::new(omics, response, settings), Split::from_assignment(0, &vec![0; omics.samples()]));
    let places = |round: usize| {
        if round == 0 {
            response.everyone()
        } else {
            shuffle_within(response, &whole, seed.branch("permutation", round))
        }
    };
    let of_batch = |&batch: &usize| {
        let places: Vec<_> = (batch * LANES..=permutations).take(LANES).map(places).collect();
        let statistics = shared.statistics(&places);
        observer.advance(1).map(|()| statistics)
    };
    batches.par_iter().map(of_batch).collect()
}

/// Everything that does not depend on which patient has which outcome.
struct Shared {
    /// With the features of the graph, and none of their values.
    omics: Omics,
    restart: f64,
    screen: Screen,
    p: TabulatedP,
    graph: Walk,
    /// Each layer's z-scores, panel by panel, and which of its features are usable.
    layers: Vec<(Vec<Panel>, Vec<bool>)>,
}

type Panel = Vec<[f32; LANES]>;

impl Shared {
    fn new(omics: &Omics, response: &Response, settings: &WalkSettings) -> Self {
        let (mut omics, everyone, screen) =
            (omics.within_graph(), response.everyone(), Screen::new(response));
        let evidence = Evidence::fit(&omics, None, &everyone);
        let graph = evidence.graph(&omics.knowledge.edges, &omics.all_layers(), settings);
        let prepare = |OmicsLayer { values, filter, .. }: &mut OmicsLayer| {
            let narrow = |z: &mut Vec<Lanes>, panel| {
                let is_usable = standardise_panel(panel, &everyone, *filter, z).map(|own| own.is_ok());
                (z.iter().map(|values| values.0.map(|z| z as f32)).collect(), is_usable)
            };
            let (panels, is_usable): (Vec<Panel>, Vec<_>) =
                values.par_iter().map_init(Vec::new, narrow).unzip();
            let is_usable = is_usable.as_flattened()[..values.features()].to_vec();
            *values = values.of_features(&[]);
            (panels, is_usable)
        };
        let layers = omics.layers.iter_mut().map(prepare).collect();
        Self { omics, restart: settings.restart, p: TabulatedP::new(&screen), screen, graph, layers }
    }

    /// Each pathway's statistic under up to sixteen permutations, which share one walk. In each, the outcome of
    /// sample i meets the omics of sample `places[i]`.
    fn statistics(&self, permutations: &[Vec<usize>]) -> Vec<Vec<f64>> {
        let places: Vec<Places> = permutations.iter().map(|places| self.screen.places(places)).collect();
        let by_layer: Vec<Vec<GeneTests>> =
            self.layers.iter().map(|(z, is_usable)| self.test(z, is_usable, &places)).collect();
        let tests = |lane: usize| by_layer.iter().map(|tests| &tests[lane]).collect::<Vec<_>>();
        let start = |lane: usize| Weights::starting(&self.omics, &self.omics.all_layers(), &tests(lane));
        let starts: Vec<Weights> = (0..permutations.len()).map(start).collect();
        let together = |node: usize| {
            Lanes::<LANES>::from_fn(|lane| starts.get(lane).map_or(0.0, |weights| weights.start[node]))
        };
        let walked =
            self.graph.solve(&(0..starts[0].start.len()).map(together).collect::<Vec<_>>(), self.restart);
        let of_permutation = |(lane, start): (usize, Weights)| {
            let (tests, weights) =
                (tests(lane), Weights { walked: walked.iter().map(|node| node.0[lane]).collect(), ..start });
            self.omics.members().iter().map(|members| statistic(members, &tests, &weights)).collect()
        };
        starts.into_iter().enumerate().map(of_permutation).collect()
    }

    /// Tests a layer under each permutation, a panel at a time so that it is read from memory once.
    fn test(&self, z: &[Panel], is_usable: &[bool], permutations: &[Places]) -> Vec<GeneTests> {
        let mut statistics: Vec<Vec<f64>> =
            permutations.iter().map(|_| Vec::with_capacity(LANES * z.len())).collect();
        for panel in z {
            for (own, places) in statistics.iter_mut().zip(permutations) {
                own.extend(self.screen.test_roughly(panel, places).overall.0);
            }
        }
        let p = |statistic| self.p.of(statistic, &self.screen);
        statistics.into_iter().map(|own| GeneTests::without_scores(own, is_usable, p)).collect()
    }
}

fn statistic(members: &[Member], tests: &[&GeneTests], weights: &Weights) -> f64 {
    let size = |feature: Feature| tests[feature.layer].statistics[feature.row].abs();
    let terms = Signature::weighted(significant(members, tests), weights, size).terms;
    terms.iter().map(|(_, term)| *term).reduce(|sum, term| sum + term).unwrap_or(f64::NEG_INFINITY)
}

/// Permutations need millions of p-values of one distribution; interpolation gives them to about 0.01%.
struct TabulatedP(Vec<f64>);

impl TabulatedP {
    const STEPS_A_UNIT: f64 = 256.0;
    const UNITS: usize = 8;

    fn new(screen: &Screen) -> Self {
        Self(
            (0..=Self::UNITS * Self::STEPS_A_UNIT as usize)
                .map(|step| screen.p(step as f64 / Self::STEPS_A_UNIT))
                .collect(),
        )
    }

    #[inline(always)]
    fn of(&self, statistic: f64, screen: &Screen) -> f64 {
        let position = statistic.abs() * Self::STEPS_A_UNIT;
        match self.0.get(position as usize..).and_then(<[f64]>::first_chunk) {
            Some([low, high]) => low + (position - (position as usize) as f64) * (high - low),
            None => screen.p(statistic),
        }
    }
}
