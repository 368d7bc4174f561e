use super::*;

tables! {
    /// Of `differential`.
    DifferentialTables {
        #[listed] differential: FeatureTest<'static> = "Gene tests",
        samples: SampleUse<'static> = "Every sample",
        features: FeatureUse<'static> = "Every feature",
    }
}

choices! {
    /// A test that a feature has had.
    pub enum Test {
        Limma = "limma",
        Deseq2 = "deseq2",
        T = "t",
        Anova = "anova",
        Cox = "cox",
        Permutation = "permutation",
    }
}
word_cells!(Test);

rows! {
    /// A feature's test against the outcome.
    FeatureTest<'a> {
        layer: &'a str = "The feature's layer",
        feature: &'a str = "Its id",
        effect: f64 = "The log hazard ratio, the log2 fold change or the difference of means",
        statistic: f64 = "t, F or z",
        #[P] #[Least] p: f64 = "The two-sided p",
        #[Q] q: f64 = "The false discovery rate within the layer",
        test: Test = "The test",
        standard_error: f64 = "That of the effect",
        mean: f64 = "The feature's mean",
        reason: Cow<'a, str> = "Why it has no p, or why its p was raised",
    }
}
