//! Each pathway's p, from permuting the outcome through the gene tests, the walk and the choice of significant nodes.
//!
//! The statistic is Σ w·|s| / √(Σ w²) over the pathway's significant nodes, s being each one's t, F or z: how far
//! the outcome moves the pathway's activity. It is large in noise too, which the permutations allow for. A
//! statistic of cross-fitted activities would depend on the draw of the folds, and so would the list of findings.
//! The observed statistic goes through the same code, with the features of the graph only, t-tests for counts, and
//! sums in single precision.

use std::collections::{HashMap, HashSet};
use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::gene_statistics::SIGNIFICANT;
use super::{GeneStatistics, GeneTests, Member, Omics, OmicsLayer, WalkSettings, Weights};
use crate::data::Response;
use crate::kernel::cache::prefetch;
use crate::kernel::elementwise::{interpolate, map_rows};
use crate::kernel::lanes::{LANES, Lanes, vectorised};
use crate::kernel::walk::Walk;
use crate::learn::folds::{Split, shuffle_within};
use crate::prep::{Zero, standardise_panel};
use crate::random::Seed;
use crate::stats::permutation_p;
use crate::stats::rare::{CarrierTable, PermutationTest};
use crate::stats::univariate::{Places, UnivariateTest};
use crate::{Observer, Result};

/// The walk need be no more exact than the tests that it starts from. This is for a restart of 1, and shrinks with it.
const WALK_TOLERANCE: f64 = 1e-5;
/// A small study has few ways to be shuffled, so permutations repeat the true outcome, to within this rounding.
const TIED: f64 = 1e-4;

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
        let observed: Vec<f64> = rounds[0].iter().map(|statistic| statistic * (1.0 - TIED)).collect();
        Self { p: permutation_p(&observed, nulls), statistics: rounds.swap_remove(0) }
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
    univariate: UnivariateTest,
    p: TabulatedP,
    graph: Walk,
    /// Each layer, and which of its features are usable.
    layers: Vec<(Features, Vec<bool>)>,
}

enum Features {
    /// z-scores, panel by panel.
    Values(Vec<Panel>),
    Mutations(Box<Mutations>),
}

/// Each gene's carriers, and the table for each number of them.
struct Mutations {
    test: PermutationTest,
    carriers: Vec<Vec<usize>>,
    tables: HashMap<usize, CarrierTable>,
}

impl Mutations {
    fn new(z: &[Panel], features: usize, response: &Response) -> Self {
        let of_gene = |gene: usize| {
            let panel = &z[gene / LANES];
            (0..panel.len()).filter(|&sample| panel[sample][gene % LANES] > 0.0).collect()
        };
        let (test, carriers) =
            (PermutationTest::new(response), (0..features).map(of_gene).collect::<Vec<Vec<_>>>());
        let sizes: HashSet<usize> = carriers.iter().map(Vec::len).filter(|&size| size > 0).collect();
        Self {
            tables: sizes.into_par_iter().map(|size| (size, test.tabulate(size))).collect(),
            test,
            carriers,
        }
    }

    /// Each gene's statistic when the outcome of sample i meets the mutations of sample `places[i]`.
    fn statistics(&self, places: &[usize]) -> Vec<f64> {
        let mut outcome_of = vec![0; places.len()];
        places.iter().enumerate().for_each(|(outcome, &sample)| outcome_of[sample] = outcome);
        let of_gene = |carriers: &Vec<usize>| match self.tables.get(&carriers.len()) {
            Some(table) => self.test.look_up(table, carriers.iter().map(|&sample| outcome_of[sample])),
            None => f64::NAN,
        };
        self.carriers.iter().map(of_gene).collect()
    }
}

type Panel = Vec<[f32; LANES]>;

impl Shared {
    fn new(omics: &Omics, response: &Response, settings: &WalkSettings) -> Self {
        let (mut omics, everyone, univariate) =
            (omics.within_graph(), response.everyone(), UnivariateTest::new(response));
        let gene_stats = GeneStatistics::fit(&omics, None, &everyone);
        let graph = gene_stats.graph(&omics.knowledge.edges, &omics.all_layers(), settings);
        let prepare = |OmicsLayer { values, filter, .. }: &mut OmicsLayer| {
            let narrow = |z: &mut Vec<Lanes>, panel| {
                let is_usable =
                    standardise_panel(panel, &everyone, *filter, z).map(|outcome| outcome.is_ok());
                (z.iter().map(|values| values.0.map(|z| z as f32)).collect(), is_usable)
            };
            let (panels, is_usable): (Vec<Panel>, Vec<_>) =
                values.par_iter().map_init(Vec::new, narrow).unzip();
            let is_usable = is_usable.as_flattened()[..values.features()].to_vec();
            *values = values.of_features(&[]);
            let features = match filter.zero {
                Zero::Unmutated => {
                    Features::Mutations(Mutations::new(&panels, is_usable.len(), response).into())
                }
                Zero::Ordinary | Zero::Undetected => Features::Values(panels),
            };
            (features, is_usable)
        };
        let layers = omics.layers.iter_mut().map(prepare).collect();
        Self { omics, restart: settings.restart, p: TabulatedP::new(&univariate), univariate, graph, layers }
    }

    /// Each pathway's statistic under up to sixteen permutations, which share one walk. In each, the outcome of
    /// sample i meets the omics of sample `places[i]`.
    fn statistics(&self, permutations: &[Vec<usize>]) -> Vec<Vec<f64>> {
        let places: Vec<Places> = permutations.iter().map(|places| self.univariate.places(places)).collect();
        let test = |(features, is_usable): &(Features, Vec<bool>)| {
            let statistics = match features {
                Features::Values(z) => self.test(z, &places),
                Features::Mutations(genes) => {
                    permutations.iter().map(|places| genes.statistics(places)).collect()
                }
            };
            let p = |statistics: &[f64]| self.p.of(statistics, &self.univariate);
            statistics
                .into_iter()
                .map(|statistics| GeneTests::without_scores(statistics, is_usable, p))
                .collect()
        };
        let by_layer: Vec<Vec<GeneTests>> = self.layers.iter().map(test).collect();
        let tests = |lane: usize| by_layer.iter().map(|tests| &tests[lane]).collect::<Vec<_>>();
        let start = |lane: usize| Weights::starting(&self.omics, &self.omics.all_layers(), &tests(lane));
        let starts: Vec<Weights> = (0..permutations.len()).map(start).collect();
        let together = |node: usize| {
            Lanes::<LANES>::from_fn(|lane| starts.get(lane).map_or(0.0, |weights| weights.start[node]))
        };
        let start: Vec<Lanes> = (0..starts[0].start.len()).map(together).collect();
        let walked = self.graph.solve_within(&start, self.restart, WALK_TOLERANCE * self.restart);
        // Each node's |s| where it is significant, and else 0.
        let (mut sizes, genes) = (vec![Lanes::ZERO; walked.len()], self.omics.knowledge.genes);
        for ((sizes, layer), tests) in sizes.chunks_mut(genes).zip(&self.omics.layers).zip(&by_layer) {
            for (sizes, &row) in sizes.iter_mut().zip(&layer.feature_of_gene) {
                let Some(row) = row else { continue };
                for (size, test) in sizes.0.iter_mut().zip(tests) {
                    *size = select_unpredictable(test.p[row] < SIGNIFICANT, test.statistics[row].abs(), 0.0);
                }
            }
        }
        let nodes = |member: &Member| member.feature.layer * genes + member.gene;
        let of_pathway = |members: &Vec<Member>| statistic(members.iter().map(nodes), &sizes, &walked);
        let found: Vec<Lanes> = self.omics.members().iter().map(of_pathway).collect();
        (0..permutations.len()).map(|lane| found.iter().map(|score| score.0[lane]).collect()).collect()
    }

    /// Tests a layer under each permutation, a panel at a time so that it is read from memory once.
    fn test(&self, z: &[Panel], permutations: &[Places]) -> Vec<Vec<f64>> {
        let mut statistics: Vec<Vec<f64>> =
            permutations.iter().map(|_| Vec::with_capacity(LANES * z.len())).collect();
        for (panel, next) in z.iter().zip(z.iter().cycle().skip(1)) {
            // Read in a shuffled order, each sample of a panel that is not in the cache would be waited for.
            let mut coming = next.chunks(next.len().div_ceil(LANES / 2));
            for (pair, places) in statistics.chunks_mut(2).zip(permutations.chunks(2)) {
                prefetch(coming.next().unwrap_or_default());
                let found = self.univariate.test_roughly(panel, [&places[0], &places[places.len() - 1]]);
                pair.iter_mut().zip(&found).for_each(|(so_far, found)| so_far.extend_from_slice(found));
            }
        }
        statistics
    }
}

/// The statistic of some nodes under each permutation.
fn statistic(nodes: impl Iterator<Item = usize>, sizes: &[Lanes], walked: &[Lanes]) -> Lanes {
    vectorised(
        #[inline(always)]
        || {
            let (mut sum, mut squares, mut any) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
            for node in nodes {
                let weight =
                    walked[node].zip(sizes[node], |weight, size| if size > 0.0 { weight } else { 0.0 });
                sum.add_product(weight, sizes[node]);
                squares.add_product(weight, weight);
                any += sizes[node];
            }
            let found = sum.zip(squares, |sum, squares| sum / squares.sqrt().max(f64::MIN_POSITIVE));
            found.zip(any, |found, any| if any > 0.0 { found } else { f64::NEG_INFINITY })
        },
    )
}

/// Permutations need millions of p-values of one distribution; interpolation gives them to about 0.01%.
/// Each step has the p at its start, and the change to its end.
struct TabulatedP(Box<[[f64; 2]; Self::STEPS]>);

impl TabulatedP {
    const STEPS_A_UNIT: f64 = 256.0;
    const STEPS: usize = 2048;

    fn new(univariate: &UnivariateTest) -> Self {
        let p = |step: usize| univariate.p(step as f64 / Self::STEPS_A_UNIT);
        Self(Box::new(std::array::from_fn(|step| [p(step), p(step + 1) - p(step)])))
    }

    fn of(&self, statistics: &[f64], univariate: &UnivariateTest) -> Vec<f64> {
        let steps = &*self.0;
        let [mut p] = map_rows(
            [statistics],
            #[inline(always)]
            move |[statistic]| [interpolate(steps, statistic.abs() * Self::STEPS_A_UNIT)],
        );
        let is_beyond = |statistic: f64| statistic.abs() * Self::STEPS_A_UNIT >= Self::STEPS as f64;
        for (p, &statistic) in p.iter_mut().zip(statistics).filter(|entry| is_beyond(*entry.1)) {
            *p = univariate.p(statistic);
        }
        p
    }
}
