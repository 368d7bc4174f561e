//! Tests on ranks. Edge weights have tails so heavy that one patient could decide a t-test or a Cox model.
//!
//! A false discovery rate over thousands of edges rests on p-values near 10⁻⁵, where the t distribution of ranks and
//! the normal one of Cox's score are too light for small cohorts. So classes get the score test, whose variance is
//! that under permutation: Kruskal and Wallis's test without covariates, and that of flipped signs in pairs.

use crate::data::{Outcome, Response};
use crate::kernel::lanes::{LANES, Lanes, vectorised};
use crate::stats::univariate::{Places, UnivariateTest, standardised_covariates};
use crate::stats::{Basis, chi_square_p, normal_p, rank, standardise, t_p};

/// A test's result; NaN where there is none.
#[derive(Debug, Clone, Copy)]
pub struct Test {
    /// t for two classes, F for more, z for survival.
    pub statistic: f64,
    /// Two-sided.
    pub p: f64,
}

impl Test {
    pub(super) const NONE: Self = Self { statistic: f64::NAN, p: f64::NAN };
}

/// The size of a survival outcome.
#[derive(Debug, Clone, Copy)]
pub(super) struct Events {
    pub events: usize,
    pub samples: usize,
}

impl Events {
    /// The p of a z beside so many fitted `terms`. Each uses up an event, and inflates z² by about that share.
    pub fn p(self, z: f64, terms: usize) -> f64 {
        let left = 1.0 - terms as f64 / self.events as f64;
        if left > 0.0 { t_p(z * left.sqrt(), self.samples as f64 - terms as f64) } else { f64::NAN }
    }
}

/// What a statistic's distribution depends on.
enum Null {
    /// The degrees of freedom.
    Classes {
        between: f64,
        within: f64,
    },
    Survival {
        size: Events,
        covariates: usize,
    },
}

impl Null {
    fn new(response: &Response) -> Self {
        let samples = response.outcome.samples();
        let mut basis = Basis::of(samples, &standardised_covariates(response));
        let covariates = basis.columns().len();
        match &response.outcome {
            Outcome::Classes(classes) => {
                let indicator = |class| classes.members(class).into_iter().map(f64::from).collect::<Vec<_>>();
                let between =
                    (1..classes.names.len()).filter(|&class| basis.add(&indicator(class)).is_some()).count();
                Self::Classes { between: between as f64, within: (samples - 1 - covariates - between) as f64 }
            }
            Outcome::Survival(survival) => {
                let events = survival.observed();
                Self::Survival { size: Events { events, samples }, covariates }
            }
        }
    }

    /// The p of an F, or of a t or z that `is_signed`.
    fn p(&self, statistic: f64, is_signed: bool) -> f64 {
        match *self {
            Self::Survival { size, covariates } => size.p(statistic, covariates),
            Self::Classes { between, within } => {
                let explained = if is_signed { statistic.powi(2) } else { statistic * between };
                let chi_square = (between + within) / (1.0 + within / explained);
                if between == 1.0 { normal_p(chi_square.sqrt()) } else { chi_square_p(chi_square, between) }
            }
        }
    }
}

/// Tests up to a panel of rows at a time. A missing value takes its row's mean, and so says nothing.
pub(super) struct Tester {
    univariate: UnivariateTest,
    places: Places,
    null: Null,
    is_signed: bool,
}

impl Tester {
    pub fn new(response: &Response) -> Self {
        let univariate = UnivariateTest::new(response);
        let (null, is_signed) = (Null::new(response), response.outcome.contrasts() == 1);
        Self { places: univariate.places(&response.everyone()), univariate, null, is_signed }
    }

    pub fn of_ranks(&self, mut rows: Vec<Vec<f64>>) -> Vec<Test> {
        rows.iter_mut().for_each(|row| rank(row));
        self.of_values(rows)
    }

    pub fn of_values(&self, mut rows: Vec<Vec<f64>>) -> Vec<Test> {
        let varies: Vec<bool> = rows.iter_mut().map(|row| standardise(row)).collect();
        let Some(last) = rows.last() else { return Vec::new() };
        let lanes: [&[f64]; LANES] =
            std::array::from_fn(|lane| &rows.get(lane).unwrap_or(last)[..last.len()]);
        let panel: Vec<Lanes> =
            (0..last.len()).map(|sample| Lanes::from_fn(|lane| lanes[lane][sample])).collect();
        let statistics = self.univariate.test(&panel, &self.places).overall.0;
        let test = |(varies, statistic)| match varies {
            true => Test { statistic, p: self.null.p(statistic, self.is_signed) },
            false => Test::NONE,
        };
        varies.into_iter().zip(statistics).map(test).collect()
    }
}

/// The mean of each class's values that are not missing.
pub(in crate::patient) fn class_means(values: &[f64], labels: &[usize], classes: usize) -> Vec<f64> {
    let (labels, (whole, rest)) = (&labels[..values.len()], values.as_chunks::<LANES>());
    // A pass for each class vectorises, where adding to each value's own class would not.
    let of_class = |class: usize| {
        vectorised(
            #[inline(always)]
            || {
                let (mut sums, mut counts) = ([0.0; LANES], [0.0; LANES]);
                for (values, labels) in whole.iter().zip(labels.as_chunks::<LANES>().0) {
                    for lane in 0..LANES {
                        let counts_here = (labels[lane] == class) & !values[lane].is_nan();
                        sums[lane] += if counts_here { values[lane] } else { 0.0 };
                        counts[lane] += if counts_here { 1.0 } else { 0.0 };
                    }
                }
                let others = rest.iter().zip(&labels[whole.len() * LANES..]);
                let others = others.filter(|&(value, &label)| label == class && !value.is_nan());
                let totals = (sums.iter().sum::<f64>(), counts.iter().sum::<f64>());
                let (sum, count) = others.fold(totals, |(sum, count), (value, _)| (sum + value, count + 1.0));
                sum / count
            },
        )
    };
    (0..classes).map(of_class).collect()
}
