use oncograph_core::data::{Outcome, Response};
use oncograph_core::differential::PooledTest;
use oncograph_core::{Result, choices, ensure};

use crate::cohort::{Cohort, Layer};
use crate::settings::choice_settings;
use crate::study::LayerKind;

choices! {
    /// The test of each feature against the outcome.
    pub enum GeneTest {
        /// The one that suits the outcome and the layer; in `differential`, small p-values are checked by permutation
        Auto = "auto",
        /// limma's moderated t or F, for groups: voom for raw counts, and a trend for other layers
        Limma = "limma",
        /// DESeq2's Wald test, for raw counts and two groups; other layers get the t-test
        Deseq2 = "deseq2",
        /// The pooled-variance t-test, for two groups
        T = "t",
        /// One-way ANOVA, for groups
        Anova = "anova",
        /// Cox regression, for survival
        Cox = "cox",
    }
}
choice_settings!(GeneTest);

impl GeneTest {
    /// The test that a layer gets, once [`check`](Self::check) has passed.
    pub(crate) fn resolve(self, response: &Response, layer: &Layer) -> Self {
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
    pub(crate) fn pooled(self, layer: &Layer, samples: &[usize]) -> Option<PooledTest> {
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
    pub(crate) fn check(self, response: Option<&Response>, cohort: &Cohort) -> Result<()> {
        let groups = response.map(|response| match &response.outcome {
            Outcome::Classes(classes) => classes.names.len(),
            Outcome::Survival(_) => 0,
        });
        match self {
            Self::Auto => {}
            Self::Deseq2 => {
                ensure!(
                    cohort.layers.iter().any(|layer| layer.count_factors.is_some()),
                    "⟨test⟩ deseq2 needs raw counts, and `{}` was not given as counts; give ⟨counts⟩, or use ⟨test⟩ t",
                    cohort.layers[0].name
                );
                ensure!(
                    groups == Some(2),
                    "⟨test⟩ deseq2 needs two groups; give ⟨horizon⟩, or a ⟨class⟩ with two values or with ⟨positive⟩"
                );
            }
            Self::T => {
                ensure!(
                    groups == Some(2),
                    "⟨test⟩ t needs two groups; give ⟨horizon⟩, or a ⟨class⟩ with two values or with ⟨positive⟩"
                );
            }
            Self::Limma | Self::Anova => {
                ensure!(groups >= Some(2), "⟨test⟩ {} needs groups; give ⟨class⟩ or ⟨horizon⟩", self.name());
            }
            Self::Cox => {
                ensure!(
                    groups == Some(0),
                    "⟨test⟩ cox needs survival; give ⟨time⟩ and ⟨event⟩, without ⟨horizon⟩"
                );
            }
        }
        Ok(())
    }
}
