use oncograph_core::data::{Outcome, Response};
use oncograph_core::ensure;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The test of each feature against the outcome.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum GeneTest {
    /// The one that suits the outcome and the layer
    Auto,
    /// The pooled-variance t-test, for two groups
    T,
    /// One-way ANOVA, for groups
    Anova,
    /// Cox regression, for survival
    Cox,
}

impl GeneTest {
    /// Refuses a test that does not suit the outcome.
    pub(super) fn check(self, response: Option<&Response>) -> Result<()> {
        let groups = response.map(|response| match &response.outcome {
            Outcome::Classes(classes) => classes.names.len(),
            Outcome::Survival(_) => 0,
        });
        match self {
            Self::Auto => {}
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
