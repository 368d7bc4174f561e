//! The works that the methods paragraph may cite.

/// How the text cites a work, and its entry.
pub const REFERENCES: &[(&str, &str)] = &[
    (
        "Kim et al. 2018",
        "Integrative pathway-based survival prediction utilizing the interaction between gene expression and DNA \
         methylation in breast cancer. BMC Medical Genomics 11 (Suppl 3): 68.",
    ),
    (
        "Lee et al. 2020",
        "Constructing cancer patient-specific and group-specific gene networks with multi-omics data. BMC Medical \
         Genomics 13 (Suppl 6): 81.",
    ),
    (
        "Love et al. 2014",
        "Moderated estimation of fold change and dispersion for RNA-seq data with DESeq2. Genome Biology 15: 550.",
    ),
    ("Nadeau and Bengio 2003", "Inference for the generalization error. Machine Learning 52: 239–281."),
    (
        "Liu et al. 2016",
        "Personalized characterization of diseases using sample-specific networks. Nucleic Acids Research 44: e164.",
    ),
    ("Kuijjer et al. 2019", "Estimating sample-specific regulatory networks. iScience 14: 226–240."),
    (
        "Chen et al. 2023",
        "SWEET: a single-sample network inference method for deciphering individual features in disease. Briefings in Bioinformatics 24: bbad032.",
    ),
    (
        "Saha et al. 2024",
        "Bayesian inference of sample-specific coexpression networks. Genome Research 34: 1397–1410.",
    ),
    (
        "Benjamini and Hochberg 1995",
        "Controlling the false discovery rate. Journal of the Royal Statistical Society B 57: 289–300.",
    ),
    (
        "Law et al. 2014",
        "voom: precision weights unlock linear model analysis tools for RNA-seq read counts. Genome Biology 15: R29.",
    ),
    (
        "Ritchie et al. 2015",
        "limma powers differential expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Research 43: e47.",
    ),
    (
        "Agrawal et al. 2024",
        "WikiPathways 2024: next generation pathway database. Nucleic Acids Research 52: D679–D689.",
    ),
    ("Liberzon et al. 2011", "Molecular signatures database (MSigDB) 3.0. Bioinformatics 27: 1739–1740."),
    ("Milacic et al. 2024", "The Reactome Pathway Knowledgebase 2024. Nucleic Acids Research 52: D672–D678."),
    ("Szklarczyk et al. 2023", "The STRING database in 2023. Nucleic Acids Research 51: D638–D646."),
    (
        "Chen and Wang 2020",
        "miRDB: an online database for prediction of functional microRNA targets. Nucleic Acids Research 48: D127–D131.",
    ),
];
