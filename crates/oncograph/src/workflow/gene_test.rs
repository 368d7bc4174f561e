use oncograph_core::data::{Outcome, Response};
use oncograph_core::ensure;
use oncograph_core::stats::differential::PooledTest;
use serde::{Deserialize, Serialize};

use crate::cohort::{Layer, LayerKind};
use crate::{Cohort, Result};

/// The test of each feature against the outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum GeneTest {
    /// The one that suits the outcome and the layer; in `differential`, small p-values are checked by permutation
    #[default]
    Auto,
    /// limma's moderated t or F, for groups: voom for raw counts, and a trend for other layers
    Limma,
    /// DESeq2's Wald test, for raw counts and two groups; other layers get the t-test
    Deseq2,
    /// The pooled-variance t-test, for two groups
    T,
    /// One-way ANOVA, for groups
    Anova,
    /// Cox regression, for survival
    Cox,
}

impl GeneTest {
    /// The name of the test in results, which is also its flag's value.
    pub(super) fn name(self) -> &'static str {
        ["auto", "limma", "deseq2", "t", "anova", "cox"][self as usize]
    }

    /// The test that a layer gets, once [`check`](Self::check) has passed.
    pub(super) fn resolve(self, response: &Response, layer: &Layer) -> Self {
        match (self, &response.outcome) {
            (Self::Limma | Self::T | Self::Anova | Self::Cox, _) => self,
            (_, Outcome::Survival(_)) => Self::Cox,
            (Self::Deseq2, _) if layer.count_factors.is_some() => self,
            _ if layer.count_factors.is_some() => Self::Limma,
            (_, Outcome::Classes(classes)) if classes.names.len() > 2 => Self::Anova,
            _ => Self::T,
        }
    }

    /// This test of some of the cohort's samples in a layer, if it learns from all features together.
    pub(super) fn pooled(self, layer: &Layer, samples: &[usize]) -> Option<PooledTest> {
        let factors = layer.count_factors.as_ref().map(|factors| {
            samples
                .iter()
                .map(|&sample| layer.column(sample).map_or(f64::NAN, |column| factors[column]))
                .collect()
        });
        match self {
            _ if layer.kind == LayerKind::Mutations => None,
            Self::Limma => Some(factors.map_or(PooledTest::Trend, PooledTest::Voom)),
            Self::Deseq2 => factors.map(PooledTest::Deseq2),
            Self::Auto | Self::T | Self::Anova | Self::Cox => None,
        }
    }

    /// Refuses a test that does not suit the outcome or the data.
    pub(super) fn check(self, response: Option<&Response>, cohort: &Cohort) -> Result<()> {
        let groups = response.map(|response| match &response.outcome {
            Outcome::Classes(classes) => classes.names.len(),
            Outcome::Survival(_) => 0,
        });
        match self {
            Self::Auto => {}
            Self::Deseq2 => {
                ensure!(
                    cohort.layers.iter().any(|layer| layer.count_factors.is_some()),
                    "--test deseq2 needs raw counts, and `{}` was not given as counts; give --counts, or use --test t",
                    cohort.layers[0].name
                );
                ensure!(
                    groups == Some(2),
                    "--test deseq2 needs two groups; give --horizon, or a --class with two values or with --positive"
                );
            }
            Self::T => {
                ensure!(
                    groups == Some(2),
                    "--test t needs two groups; give --horizon, or a --class with two values or with --positive"
                );
            }
            Self::Limma | Self::Anova => {
                ensure!(groups >= Some(2), "--test {} needs groups; give --class or --horizon", self.name());
            }
            Self::Cox => {
                ensure!(
                    groups == Some(0),
                    "--test cox needs survival; give --time and --event, without --horizon"
                );
            }
        }
        Ok(())
    }
}
