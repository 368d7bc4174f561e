use oncograph_core::data::{Outcome, Response};
use oncograph_core::ensure;
use serde::{Deserialize, Serialize};

use crate::cohort::Layer;
use crate::{Cohort, Result};

/// The test of each feature against the outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum GeneTest {
    /// The one that suits the outcome and the layer
    #[default]
    Auto,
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
        ["auto", "deseq2", "t", "anova", "cox"][self as usize]
    }

    /// The test that a layer gets, once [`check`](Self::check) has passed.
    pub(super) fn resolve(self, response: &Response, layer: &Layer) -> Self {
        match (self, &response.outcome) {
            (Self::T | Self::Anova | Self::Cox, _) => self,
            (_, Outcome::Survival(_)) => Self::Cox,
            (_, Outcome::Classes(classes)) if classes.names.len() > 2 => Self::Anova,
            _ if layer.count_factors.is_some() => Self::Deseq2,
            _ => Self::T,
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
            Self::Anova => {
                ensure!(groups >= Some(2), "--test anova needs groups; give --class");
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
