//! What UCSC Xena's TCGA hub has of each cohort, by the table `XenaData` of UCSCXenaTools.

use std::fmt::Debug;

use crate::study::LayerKind::{self, CopyNumber, Expression, Methylation, Mirna, Mutations};

pub const HUB: &str = "tcga-xena-hub.s3.us-east-1.amazonaws.com/download";

#[derive(Debug, PartialEq)]
pub struct Dataset {
    /// Xena's name.
    pub name: &'static str,
    pub layer: LayerKind,
    /// Whether it is processed as its layer's other such dataset is, with the same features and unit.
    pub is_joinable: bool,
    /// The file on the hub that gives the genes of its probes.
    pub probe_map: Option<&'static str>,
}

const fn dataset(name: &'static str, layer: LayerKind, is_joinable: bool) -> Dataset {
    Dataset { name, layer, is_joinable, probe_map: None }
}

const fn beads(name: &'static str, probe_map: &'static str) -> Dataset {
    Dataset { probe_map: Some(probe_map), ..dataset(name, Methylation, false) }
}

/// Within a layer, the newer platform comes first.
pub const DATASETS: [Dataset; 10] = [
    dataset("HiSeqV2", Expression, true),
    dataset("GAV2", Expression, true),
    dataset("HT_HG-U133A", Expression, false),
    beads("HumanMethylation450", "illuminaMethyl450_hg19_GPL16304_TCGAlegacy"),
    beads("HumanMethylation27", "illuminaMethyl27K_hg18_gpl8490_TCGAlegacy"),
    dataset("Gistic2_CopyNumber_Gistic2_all_data_by_genes", CopyNumber, false),
    dataset("miRNA_HiSeq_gene", Mirna, true),
    dataset("miRNA_GA_gene", Mirna, true),
    dataset("mc3", Mutations, false),
    dataset("mutation_wustl", Mutations, false),
];

pub struct TcgaCohort {
    pub command: &'static str,
    /// The number of samples in each of [`DATASETS`].
    samples: [usize; DATASETS.len()],
}

macro_rules! cohorts {
    ($($code:ident $($samples:literal)+;)+) => {
        [$(TcgaCohort { command: concat!("fetch tcga-", stringify!($code)), samples: [$($samples),+] }),+]
    };
}

pub static COHORTS: [TcgaCohort; 33] = cohorts! {
    //   HiSeq  GAV2 U133A  450K   27K   CNV miRNA    GA   mc3 WashU
    acc     79     0     0    80     0    90    79     0    92     0;
    blca   426     0     0   434     0   408   429     2   411     0;
    brca  1218     0     0   888   345  1080   832   333   791     0;
    cesc   308     0     0   312     0   295   311     0   289     0;
    chol    45     0     0    45     0    36    45     0    36     0;
    coad   329   193     0   337   203   451   261   170   290     0;
    dlbc    48     0     0    48     0    48    47     0    37     0;
    esca   196     0     0   202     0   184   195     0   184     0;
    gbm    172     0   539   155   288   577     5     0   314     0;
    hnsc   566     0     0   580     0   522   529    36   507     0;
    kich    91     0     0    66     0    66    89     0    66     0;
    kirc   606     0     0   480   418   528   311   259   368     0;
    kirp   323     0     0   321    21   288   321    16   281     0;
    laml   173     0     0   194   194   191     0   188     0   197;
    lgg    530     0     0   530     0   513   524     0   511     0;
    lihc   423     0     0   429     0   370   420     0   363     0;
    luad   576     0     0   492   151   516   495    60   513     0;
    lusc   553     0   133   415   160   501   380   131   480     0;
    meso    87     0     0    87     0    87    87     0    81     0;
    ov     308     0   593    10   616   579   485     0    65     0;
    paad   183     0     0   195     0   184   182     0   177     0;
    pcpg   187     0     0   187     0   162   186     0   179     0;
    prad   550     0     0   549     0   492   544     0   495     0;
    read   105    72     0   106    73   165    92    64    90     0;
    sarc   265     0     0   269     0   257   260     0   236     0;
    skcm   474     0     0   476     0   367   452     0   466     0;
    stad   450     0     0   398   141   441   428    46   439     0;
    tgct   156     0     0   156     0   150   155     0   145     0;
    thca   572     0     0   571     0   499   569     0   492     0;
    thym   122     0     0   126     0   123   126     0   122     0;
    ucec   201   381     0   478   118   539   430   126   447     0;
    ucs     57     0     0    57     0    56    56     0    57     0;
    uvm     80     0     0    80     0    80    80     0    80     0;
};

impl TcgaCohort {
    /// Such as `BRCA`.
    pub fn code(&self) -> String {
        self.command.trim_start_matches("fetch tcga-").to_uppercase()
    }

    /// Those that the cohort has, with their numbers of samples.
    pub fn datasets(&self) -> impl Iterator<Item = (&'static Dataset, usize)> {
        DATASETS.iter().zip(self.samples).filter(|&(_, samples)| samples > 0)
    }

    pub fn address(&self, dataset: &Dataset) -> String {
        match dataset.name {
            "mc3" => format!("{HUB}/mc3%2F{}_mc3.txt.gz", self.code()),
            name => self.sample_map(&format!("{name}.gz")),
        }
    }

    pub fn sample_map(&self, file: &str) -> String {
        format!("{HUB}/TCGA.{}.sampleMap%2F{file}", self.code())
    }

    /// The types of sample that stand for its patients, where those are not solid primary tumours.
    pub fn sample_types(&self) -> &'static [&'static str] {
        match &*self.code() {
            "SKCM" => &["01", "06"],
            "LAML" => &["03"],
            _ => &[],
        }
    }
}
