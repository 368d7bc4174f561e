use oncograph_core::pathway::Measures;
use oncograph_core::prep::{Filter, Scale, Zero};
use oncograph_io::Input;

use super::Study;

oncograph_core::choices! {
    /// What a layer measures. Its word is the layer's name in results, and its option.
    pub enum LayerKind {
        Expression = "expression",
        Methylation = "methylation",
        CopyNumber = "cnv",
        Mirna = "mirna",
        Mutations = "mutations",
        Other = "layer",
    }
}

impl LayerKind {
    /// The study's layer of this kind, unless it has none or may have many.
    pub fn input(self, study: &mut Study) -> Option<&mut Option<Input>> {
        match self {
            Self::Expression if study.counts.is_some() => Some(&mut study.counts),
            Self::Expression => Some(&mut study.expression),
            Self::Methylation => Some(&mut study.methylation),
            Self::CopyNumber => Some(&mut study.cnv),
            Self::Mirna => Some(&mut study.mirna),
            Self::Mutations => Some(&mut study.mutations),
            Self::Other => None,
        }
    }

    /// The scale of its values in a study, unless that is to be detected.
    pub fn scale(self, study: &Study) -> Option<Scale> {
        match self {
            Self::Expression if study.counts.is_some() => Some(Scale::Counts),
            Self::Expression => study.scale.map(Scale::from),
            Self::Mirna => study.mirna_scale.map(Scale::from),
            Self::Methylation | Self::CopyNumber | Self::Mutations | Self::Other => Some(Scale::Log),
        }
    }

    /// What a zero means.
    pub fn zero(self) -> Zero {
        match self {
            Self::Expression | Self::Mirna => Zero::Undetected,
            Self::Mutations => Zero::Unmutated,
            Self::Methylation | Self::CopyNumber | Self::Other => Zero::Ordinary,
        }
    }

    /// The filter that lets a feature be absent in this share of the samples.
    pub fn filter(self, max_absent: f64) -> Filter {
        Filter { max_absent, zero: self.zero() }
    }

    /// The value of a feature that a file does not list. A list of mutations names only the genes that someone has.
    pub fn unlisted(self) -> f64 {
        if self.zero() == Zero::Unmutated { 0.0 } else { f64::NAN }
    }

    /// Whether every patient has much the same values, unlike in calls.
    pub fn is_profile(self) -> bool {
        match self {
            Self::Expression | Self::Methylation | Self::Mirna => true,
            Self::CopyNumber | Self::Mutations | Self::Other => false,
        }
    }

    /// What it is to the walk; `None` if its features are no genes.
    pub fn measures(self) -> Option<Measures> {
        match self {
            Self::Expression => Some(Measures::Expression),
            Self::Methylation => Some(Measures::Methylation),
            Self::CopyNumber | Self::Mutations | Self::Other => Some(Measures::Other),
            Self::Mirna => None,
        }
    }

    /// Whether its features are genes, or may be.
    pub fn has_genes(self) -> bool {
        self.measures().is_some()
    }

    /// What a paper calls it in a study.
    pub fn title(self, study: &Study) -> &'static str {
        match self {
            Self::Expression if study.counts.is_some() => "RNA-seq counts",
            Self::Expression => "gene expression",
            Self::Methylation => "DNA methylation",
            Self::CopyNumber => "copy number",
            Self::Mirna => "miRNA",
            Self::Mutations => "mutations",
            Self::Other => "further layers",
        }
    }
}
