//! Probes to genes, one probe at a time, so that the table of probes is never held.
//!
//! A gene takes the mean of its probes that have a value (Lee et al. 2020), or the probe whose Pearson correlation
//! with its expression is lowest (Kim et al. 2018). Neither depends on the order of the probes.

/// Adding and subtracting this rounds to a multiple of 2⁻⁴⁰. Sums of such values below 8,192 are exact.
const ROUNDER: f64 = 6144.0;

/// What has been learnt of one gene from its probes so far.
#[derive(Debug, Clone, Default)]
pub struct GeneProbes {
    values: Vec<f64>,
    /// Under the mean: how many probes had a value in each sample.
    counts: Vec<u32>,
    /// Otherwise: the correlation and the id of the probe whose values these are.
    best: Option<(f64, String)>,
}

impl GeneProbes {
    /// Counts a probe towards the mean.
    pub fn add(&mut self, probe: &[f64]) {
        self.values.resize(probe.len(), 0.0);
        self.counts.resize(probe.len(), 0);
        for ((sum, count), &value) in self.values.iter_mut().zip(&mut self.counts).zip(probe) {
            *sum += if value.is_nan() { 0.0 } else { (value + ROUNDER) - ROUNDER };
            *count += u32::from(!value.is_nan());
        }
    }

    /// Keeps a probe if it is the most anticorrelated so far; of equals, the first in the alphabet.
    ///
    /// `expression` belongs to the probe's `columns`. A probe needs values in half of them, and in three.
    pub fn offer(&mut self, id: &str, probe: &[f64], columns: &[usize], expression: &[f64]) {
        let pairs = columns.iter().zip(expression).map(|(&column, &y)| (probe[column], y));
        let mut pairs = pairs.filter(|(x, y)| !(x + y).is_nan()).peekable();
        let Some(&(x0, y0)) = pairs.peek() else { return };
        let [n, x, y, xx, yy, xy] = pairs.map(|(x, y)| (x - x0, y - y0)).fold([0.0; 6], |sums, (x, y)| {
            let terms = [1.0, x, y, x * x, y * y, x * y];
            std::array::from_fn(|at| sums[at] + terms[at])
        });
        let r = (n * xy - x * y) / ((n * xx - x * x) * (n * yy - y * y)).sqrt();
        let is_usable = r.is_finite() && n >= 3.0 && 2.0 * n >= columns.len() as f64;
        if is_usable && self.best.as_ref().is_none_or(|(best, other)| (r, id) < (*best, other.as_str())) {
            self.best = Some((r, id.to_owned()));
            probe.clone_into(&mut self.values);
        }
    }

    /// The gene's values, unless no probe counted.
    pub fn finish(mut self) -> Option<Vec<f64>> {
        self.values.iter_mut().zip(self.counts).for_each(|(sum, count)| *sum /= f64::from(count));
        Some(self.values).filter(|values| !values.is_empty())
    }
}
