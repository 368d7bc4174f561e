//! Each pathway's p, from permuting the outcome through the gene tests, the walk and the cross-fitting.
//!
//! The statistic is the correlation of the cross-fitted activity with what the covariates leave of the outcome,
//! within folds. It is one-sided, since an activity is built to rise with the outcome. Patients change places
//! within their fold, so the folds stay balanced and everything that ignores the outcome is computed once. The
//! observed statistic goes through the same code, with the features of the graph only and t-tests for counts.

use rayon::prelude::*;

use super::{Evidence, Feature, GeneTests, Omics, Signature, WalkSettings, Weights};
use crate::data::{Response, pick};
use crate::kernel::lanes::{LANES, Lanes};
use crate::kernel::linalg::dot;
use crate::kernel::panels::Panels;
use crate::kernel::walk::Walk;
use crate::learn::folds::{Split, shuffle_within};
use crate::random::Seed;
use crate::stats::screen::Screen;
use crate::stats::{mean, permutation_p};
use crate::{Observer, Result};

/// The result for each pathway.
#[derive(Debug, Clone)]
pub struct PathwayTests {
    /// The correlation of its cross-fitted activity with the outcome; NaN if it never had an activity.
    pub association: Vec<f64>,
    /// The permutation p.
    pub p: Vec<f64>,
}

/// Tests every pathway. `splits` are the folds of one repeat. Advances `observer` by `permutations + 1` steps a split.
pub fn permutation_test(
    omics: &Omics,
    response: &Response,
    splits: &[Split],
    settings: &WalkSettings,
    permutations: usize,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<PathwayTests> {
    let omics = omics.within_graph();
    let places = |round: usize| {
        if round == 0 {
            response.everyone()
        } else {
            shuffle_within(response, splits, seed.branch("permutation", round))
        }
    };
    let screen = Screen::new(response);
    let residuals: Vec<Vec<f64>> =
        (0..response.outcome.contrasts()).map(|contrast| screen.residuals(contrast)).collect();

    let pathways = omics.members().len();
    let mut sums = vec![vec![Sums::default(); pathways]; permutations + 1];
    let mut outcome_squares = 0.0;
    for split in splits {
        let fold = Fold::new(&omics, response, &residuals, split, settings);
        outcome_squares += fold.residuals.iter().map(|residuals| dot(residuals, residuals)).sum::<f64>();
        sums.par_chunks_mut(LANES).enumerate().try_for_each(|(batch, sums)| {
            fold.add(&(0..sums.len()).map(|lane| places(batch * LANES + lane)).collect::<Vec<_>>(), sums);
            observer.advance(sums.len())
        })?;
    }
    let statistic = |sums: &Sums| {
        if sums.squares > 0.0 {
            sums.products / (sums.squares * outcome_squares).sqrt()
        } else {
            f64::NEG_INFINITY
        }
    };
    let observed: Vec<f64> = sums[0].iter().map(statistic).collect();
    let nulls = (0..pathways)
        .map(|pathway| sums[1..].iter().map(|round| statistic(&round[pathway])).collect())
        .collect();
    let association =
        observed.iter().map(|&value| if value.is_finite() { value } else { f64::NAN }).collect();
    Ok(PathwayTests { association, p: permutation_p(&observed, nulls) })
}

/// Of one pathway's activity in one permutation: its products with the outcome, and its squares.
#[derive(Debug, Clone, Copy, Default)]
struct Sums {
    products: f64,
    squares: f64,
}

/// What the permutations of one fold share.
struct Fold<'a> {
    omics: &'a Omics,
    split: &'a Split,
    restart: f64,
    screen: Screen,
    p: TabulatedP,
    graph: Walk,
    layers: Vec<FoldLayer>,
    /// For each contrast, the test samples' outcome, centred.
    residuals: Vec<Vec<f64>>,
}

struct FoldLayer {
    z: Panels,
    is_usable: Vec<bool>,
    /// For each feature, the test samples' z, centred.
    test_z: Vec<Vec<f64>>,
}

impl<'a> Fold<'a> {
    fn new(
        omics: &'a Omics,
        response: &Response,
        residuals: &[Vec<f64>],
        split: &'a Split,
        settings: &WalkSettings,
    ) -> Self {
        let centred_test = |values: &[f64]| {
            let values = pick(values, &split.test);
            let centre = mean(&values);
            values.iter().map(|value| value - centre).collect::<Vec<f64>>()
        };
        let evidence = Evidence::fit(omics, None, &split.training);
        let prepare = |layer: usize| {
            let scalings = &evidence.layers[layer].scalings;
            let z: Vec<&[f64]> =
                (0..scalings.len()).into_par_iter().map(|row| evidence.z(Feature { layer, row })).collect();
            let is_usable = scalings.iter().map(|scaling| scaling.is_ok()).collect();
            FoldLayer {
                z: Panels::new(&z, &response.everyone()),
                is_usable,
                test_z: z.iter().map(|z| centred_test(z)).collect(),
            }
        };
        let screen = Screen::new(&response.subset(&split.training));
        Self {
            omics,
            split,
            restart: settings.restart,
            p: TabulatedP::new(&screen),
            screen,
            graph: evidence.graph(&omics.all_layers(), settings),
            layers: (0..omics.layers.len()).map(prepare).collect(),
            residuals: residuals.iter().map(|residuals| centred_test(residuals)).collect(),
        }
    }

    /// Adds this fold to the sums of up to sixteen permutations. In each, the outcome of sample i meets the
    /// omics of sample `places[i]`.
    fn add(&self, permutations: &[Vec<usize>], sums: &mut [Vec<Sums>]) {
        let training: Vec<Vec<usize>> =
            permutations.iter().map(|places| pick(places, &self.split.training)).collect();
        let by_layer: Vec<Vec<GeneTests>> =
            self.layers.iter().map(|layer| self.test(layer, &training)).collect();
        let tests = |lane: usize| by_layer.iter().map(|tests| &tests[lane]).collect::<Vec<_>>();
        let starts: Vec<Weights> = (0..sums.len())
            .map(|lane| Weights::starting(self.omics, &self.omics.all_layers(), &tests(lane)))
            .collect();
        let together = |node: usize| {
            Lanes::<LANES>::from_fn(|lane| starts.get(lane).map_or(0.0, |weights| weights.start[node]))
        };
        let walked =
            self.graph.solve(&(0..starts[0].start.len()).map(together).collect::<Vec<_>>(), self.restart);

        for (lane, (start, sums)) in starts.into_iter().zip(sums).enumerate() {
            let (tests, weights) =
                (tests(lane), Weights { walked: walked.iter().map(|node| node.0[lane]).collect(), ..start });
            for (contrast, residuals) in self.residuals.iter().enumerate() {
                let mut by_sample = vec![0.0; self.omics.samples()];
                self.split
                    .test
                    .iter()
                    .zip(residuals)
                    .for_each(|(&sample, &residual)| by_sample[permutations[lane][sample]] = residual);
                let outcome = pick(&by_sample, &self.split.test);
                for (members, sums) in self.omics.members().iter().zip(sums.iter_mut()) {
                    let signature = Signature::walked(members, &tests, &weights, contrast);
                    if !signature.terms.is_empty() {
                        let activity = signature
                            .apply(outcome.len(), |feature| &self.layers[feature.layer].test_z[feature.row]);
                        sums.products += dot(&activity, &outcome);
                        sums.squares += dot(&activity, &activity);
                    }
                }
            }
        }
    }

    /// Tests a layer under each permutation, a panel at a time so that it is read from memory once.
    fn test(&self, layer: &FoldLayer, training: &[Vec<usize>]) -> Vec<GeneTests> {
        let mut statistics = vec![Vec::new(); training.len()];
        for panel in layer.z.iter() {
            statistics
                .iter_mut()
                .zip(training)
                .for_each(|(own, samples)| own.push(self.screen.test(panel, samples)));
        }
        statistics
            .iter()
            .map(|panels| {
                GeneTests::collect(panels, &layer.is_usable, |statistic| self.p.of(statistic, &self.screen))
            })
            .collect()
    }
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

    fn of(&self, statistic: f64, screen: &Screen) -> f64 {
        let position = statistic.abs() * Self::STEPS_A_UNIT;
        match self.0.get(position as usize..).and_then(<[f64]>::first_chunk) {
            Some([low, high]) => low + (position - (position as usize) as f64) * (high - low),
            None => screen.p(statistic),
        }
    }
}
