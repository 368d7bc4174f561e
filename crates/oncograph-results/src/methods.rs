//! The Methods section of a paper, as the analyses write it.

use std::collections::BTreeSet;

use crate::Kind;

/// What the analyses of some results say of themselves.
#[derive(Debug, Clone, Default)]
pub struct Methods {
    /// The kinds of data.
    pub layers: Vec<&'static str>,
    /// A sentence on the outcome.
    pub outcome: Option<String>,
    /// Whether its tests allowed for covariates.
    pub is_adjusted: bool,
    /// The text. Several analyses may rest on one method, which is told once.
    pub sentences: Vec<String>,
    /// What it cites.
    pub works: BTreeSet<Work>,
    /// The random draws behind an analysis's resampled p-values.
    pub draws: Vec<(Kind, usize)>,
    /// Every setting.
    pub parameters: Vec<Parameter>,
}

/// A setting of an analysis.
#[derive(Debug, Clone)]
#[allow(missing_docs)]
pub struct Parameter {
    pub analysis: Kind,
    pub name: &'static str,
    pub value: String,
    /// Whether it may name a file or a sample.
    pub is_personal: bool,
}

impl Methods {
    /// Adds a sentence, unless it is there.
    pub fn say(&mut self, sentence: impl Into<String>) {
        let sentence = Some(sentence.into()).filter(|sentence| !self.sentences.contains(sentence));
        self.sentences.extend(sentence);
    }

    /// Lists a work among the references, and returns it for the text.
    pub fn cite(&mut self, work: Work) -> Work {
        self.works.insert(work);
        work
    }

    /// The draws of an analysis, if it had any.
    pub fn draws_of(&self, kind: Kind) -> Option<usize> {
        self.draws.iter().find(|&&(analysis, draws)| analysis == kind && draws > 0).map(|&(_, draws)| draws)
    }
}

oncograph_core::choices! {
    /// A work that may be cited. It is shown as the text cites it, and its help is its entry.
    pub enum Work {
        /// Integrative pathway-based survival prediction utilizing the interaction between gene expression and DNA methylation in breast cancer. BMC Medical Genomics 11 (Suppl 3): 68.
        Kim2018 = "Kim et al. 2018",
        /// Constructing cancer patient-specific and group-specific gene networks with multi-omics data. BMC Medical Genomics 13 (Suppl 6): 81.
        Lee2020 = "Lee et al. 2020",
        /// Moderated estimation of fold change and dispersion for RNA-seq data with DESeq2. Genome Biology 15: 550.
        Love2014 = "Love et al. 2014",
        /// Inference for the generalization error. Machine Learning 52: 239–281.
        Nadeau2003 = "Nadeau and Bengio 2003",
        /// Personalized characterization of diseases using sample-specific networks. Nucleic Acids Research 44: e164.
        Liu2016 = "Liu et al. 2016",
        /// Estimating sample-specific regulatory networks. iScience 14: 226–240.
        Kuijjer2019 = "Kuijjer et al. 2019",
        /// SWEET: a single-sample network inference method for deciphering individual features in disease. Briefings in Bioinformatics 24: bbad032.
        Chen2023 = "Chen et al. 2023",
        /// Bayesian inference of sample-specific coexpression networks. Genome Research 34: 1397–1410.
        Saha2024 = "Saha et al. 2024",
        /// Controlling the false discovery rate. Journal of the Royal Statistical Society B 57: 289–300.
        Benjamini1995 = "Benjamini and Hochberg 1995",
        /// voom: precision weights unlock linear model analysis tools for RNA-seq read counts. Genome Biology 15: R29.
        Law2014 = "Law et al. 2014",
        /// limma powers differential expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Research 43: e47.
        Ritchie2015 = "Ritchie et al. 2015",
        /// WikiPathways 2024: next generation pathway database. Nucleic Acids Research 52: D679–D689.
        Agrawal2024 = "Agrawal et al. 2024",
        /// Molecular signatures database (MSigDB) 3.0. Bioinformatics 27: 1739–1740.
        Liberzon2011 = "Liberzon et al. 2011",
        /// The Reactome Pathway Knowledgebase 2024. Nucleic Acids Research 52: D672–D678.
        Milacic2024 = "Milacic et al. 2024",
        /// The STRING database in 2023. Nucleic Acids Research 51: D638–D646.
        Szklarczyk2023 = "Szklarczyk et al. 2023",
        /// miRDB: an online database for prediction of functional microRNA targets. Nucleic Acids Research 48: D127–D131.
        Chen2020 = "Chen and Wang 2020",
    }
}
