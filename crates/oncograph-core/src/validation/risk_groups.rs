//! The survival of the groups that a model has put patients in.

use crate::data::{Survival, pick};
use crate::learn::baseline::RISK_GROUPS;
use crate::learn::metrics::mean_present;
use crate::stats::chi_square_p;
use crate::stats::survival::{KaplanMeier, LogRank, log_rank};

/// One model's risk groups, of patients that it did not learn from.
pub struct RiskGroups {
    /// Of each group that has anyone.
    pub curves: Vec<GroupCurve>,
    /// Of all groups.
    pub test: LogRank,
}

/// One risk group.
#[allow(missing_docs)]
pub struct GroupCurve {
    pub name: &'static str,
    pub patients: usize,
    pub curve: KaplanMeier,
    /// Each horizon that the curve reaches, with the mean predicted probability of surviving it.
    pub predicted: Vec<(f64, f64)>,
}

impl RiskGroups {
    /// Takes the first sample of each of `patients`. `groups` has each sample's position in [`RISK_GROUPS`], and
    /// `probability` gives its probability of surviving some days, or NaN.
    pub fn new(
        survival: &Survival,
        patients: &[Vec<usize>],
        groups: &[usize],
        horizons: &[f64],
        probability: impl Fn(usize, f64) -> f64,
    ) -> Self {
        let mut firsts: Vec<usize> = patients.iter().map(|samples| samples[0]).collect();
        firsts.sort_unstable();
        let of_group = |(group, name)| {
            let members: Vec<usize> =
                firsts.iter().copied().filter(|&sample| groups[sample] == group).collect();
            let curve = (!members.is_empty()).then(|| KaplanMeier::new(&survival.subset(&members)))?;
            let at =
                |&days: &f64| (days, mean_present(members.iter().map(|&sample| probability(sample, days))));
            let predicted = horizons.iter().filter(|&&days| days <= curve.last_day()).map(at).collect();
            Some(GroupCurve { name, patients: members.len(), curve, predicted })
        };
        let curves = RISK_GROUPS.into_iter().enumerate().filter_map(of_group).collect();
        Self { curves, test: log_rank(&survival.subset(&firsts), &pick(groups, &firsts)) }
    }

    /// For groups that come from folds. Two patients of different folds each shape the other's group, so their
    /// agreement counts twice and the variance of the statistic up to doubles.
    pub fn across_folds(mut self) -> Self {
        self.test.p = chi_square_p(self.test.chi_square / 2.0, self.test.freedom as f64);
        self
    }
}
