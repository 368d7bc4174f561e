//! [`Scaling`] for a panel of features at once.

use std::array;

use super::{Filter, Unusable};
use crate::kernel::lanes::{LANES, Lanes, vectorised};
use crate::stats::{Scaling, median};

/// Learns each of a panel's features from the training samples, and writes all samples' z-scores to `z`.
/// A feature that fails the filter has z = 0 throughout.
pub fn standardise_panel(
    panel: &[Lanes],
    training: &[usize],
    filter: Filter,
    z: &mut Vec<Lanes>,
) -> [Result<Scaling, Unusable>; LANES] {
    z.clear();
    z.extend_from_slice(panel);
    vectorised(
        #[inline(always)]
        || {
            let verdicts = judge(panel, training, filter);
            let fills = fill_gaps(z, training);
            let (mut sums, mut squares) = (Lanes::ZERO, Lanes::ZERO);
            for &sample in training {
                sums += z[sample];
            }
            let means = sums * (training.len() as f64).recip();
            for &sample in training {
                squares += (z[sample] - means) * (z[sample] - means);
            }
            let scalings: [_; LANES] = array::from_fn(|lane| {
                let inverse_sd = ((training.len() as f64 - 1.0) / squares.0[lane]).sqrt();
                let scaling = Scaling {
                    fill: if fills[lane].is_nan() { means.0[lane] } else { fills[lane] },
                    mean: means.0[lane],
                    inverse_sd,
                };
                verdicts[lane]
                    .or((!inverse_sd.is_finite()).then_some(Unusable::Constant))
                    .map_or(Ok(scaling), Err)
            });
            let used = scalings.map(|scaling| scaling.unwrap_or(Scaling::UNUSABLE));
            let (means, factors) =
                (Lanes(used.map(|used| used.mean)), Lanes(used.map(|used| used.inverse_sd)));
            for values in z.iter_mut() {
                *values = (*values - means) * factors;
            }
            scalings
        },
    )
}

#[inline(always)]
fn judge(panel: &[Lanes], training: &[usize], filter: Filter) -> [Option<Unusable>; LANES] {
    let (mut missing, mut zero) = (Lanes::ZERO, Lanes::ZERO);
    let (mut least, mut most) = (Lanes([f64::INFINITY; LANES]), Lanes([f64::NEG_INFINITY; LANES]));
    for &sample in training {
        let values = panel[sample];
        missing += values.map(|value| if value.is_nan() { 1.0 } else { 0.0 });
        zero += values.map(|value| if value == 0.0 { 1.0 } else { 0.0 });
        least = least.zip(values, |least, value| if value < least { value } else { least });
        most = most.zip(values, |most, value| if value > most { value } else { most });
    }
    array::from_fn(|i| {
        filter.judge(training.len(), missing.0[i] as usize, zero.0[i] as usize, least.0[i] < most.0[i])
    })
}

/// Medians are slow and missing values are rare, so only a feature with one gets one. The others have NaN.
#[inline(always)]
fn fill_gaps(panel: &mut [Lanes], training: &[usize]) -> [f64; LANES] {
    let mut sums = Lanes::ZERO;
    for &values in panel.iter() {
        sums += values;
    }
    array::from_fn(|lane| {
        if !sums.0[lane].is_nan() {
            return f64::NAN;
        }
        let fill = Some(median(training.iter().map(|&sample| panel[sample].0[lane])))
            .filter(|fill| !fill.is_nan())
            .unwrap_or(0.0);
        panel
            .iter_mut()
            .map(|values| &mut values.0[lane])
            .filter(|value| value.is_nan())
            .for_each(|value| *value = fill);
        fill
    })
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::kernel::blocked_matrix::BlockedMatrix;
    use crate::random::Seed;

    #[test]
    fn a_panel_equals_its_features_one_by_one() {
        let mut rng = Seed(3).rng();
        let mut rows: Vec<Vec<f64>> =
            (0..13).map(|_| (0..30).map(|_| rng.random_range(1.0..9.0)).collect()).collect();
        (rows[1][2], rows[1][8], rows[2][29]) = (f64::NAN, f64::NAN, f64::NAN);
        rows[3][..20].fill(0.1);
        rows[4][..11].fill(0.0);
        rows[5].fill(f64::NAN);
        let panels = BlockedMatrix::new(&rows, &(0..30).collect::<Vec<_>>());
        let (training, mut z) = ((0..20).collect::<Vec<_>>(), Vec::new());
        let filter = Filter { max_absent: Filter::FOR_TESTS, zero: crate::prep::Zero::Undetected };
        let scalings = standardise_panel(panels.iter().next().unwrap(), &training, filter, &mut z);
        assert_eq!(scalings[3..6], [Err(Unusable::Constant), Err(Unusable::Absent), Err(Unusable::Absent)]);
        for (lane, row) in rows.iter().enumerate() {
            let plain = Scaling::fit(row[..20].to_vec());
            let expected = |value| if (3..6).contains(&lane) { 0.0 } else { plain.apply(value) };
            assert!(
                z.iter().zip(row).all(|(z, &value)| (z.0[lane] - expected(value)).abs() < 1e-12),
                "feature {lane}"
            );
        }
    }
}
