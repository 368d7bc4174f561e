//! The description of a cohort, as flags or as `study.toml`.

mod file;
mod values;

use std::path::PathBuf;

use oncograph_core::ensure;
pub use oncograph_io::genome::Genome;
use serde::{Deserialize, Serialize};

pub use values::{Assignment, Horizon, ProbeRule, StatedScale, TimeUnit};

use crate::Result;

/// The files and columns of a cohort. Each field is a flag of the program and a key of `study.toml`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Cohort", about = None, long_about = None))]
pub struct Study {
    /// Raw RNA-seq counts, genes × samples
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub counts: Option<PathBuf>,
    /// Normalised expression, genes × samples
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub expression: Option<PathBuf>,
    /// The scale of --expression, if not the one that is detected
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub scale: Option<StatedScale>,
    /// Methylation, genes or probes × samples
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub methylation: Option<PathBuf>,
    /// The genes of the probes of --methylation, or else of --expression: Illumina's manifest, Xena's probeMap, a GEO platform, or two columns
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub probes: Option<PathBuf>,
    /// How probes become genes [default: mean]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub probe_rule: Option<ProbeRule>,
    /// Copy number, as genes × samples or as segments
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub cnv: Option<PathBuf>,
    /// The build that segments are on [default: what their coordinates or the file's name prove]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, value_parser = crate::cli::choice::<Genome>(&["hg19", "hg38"])))]
    pub genome: Option<Genome>,
    /// The positions of genes for segments, in place of the built-in ones
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub gtf: Option<PathBuf>,
    /// miRNA expression, miRNAs × samples
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub mirna: Option<PathBuf>,
    /// The scale of --mirna, if not the one that is detected
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub mirna_scale: Option<StatedScale>,
    /// Somatic mutations: a MAF file, a folder of them, or genes × samples as 0 and 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub mutations: Option<PathBuf>,
    /// Any other layer, used as it is; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=FILE"))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layer: Vec<Assignment>,
    /// A layer's layout, if not the one that is recognised: samples-in-columns, samples-in-rows, segments, one-sample, long or maf; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "LAYER=LAYOUT"))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layout: Vec<Assignment>,
    /// The column with a layer's values where a sample has several, as in expression=stranded_second or cnv=nMajor+nMinor; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "LAYER=COLUMN"))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub value_column: Vec<Assignment>,
    /// A table with one row for each sample or patient; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clinical: Vec<PathBuf>,
    /// The clinical column with the time to the event or to the end of follow-up, or one for each as A,B [default: overall survival, if the names show it]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub time: Option<String>,
    /// The clinical column that says whether the event was seen
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub event: Option<String>,
    /// The value of --event that marks the event, or several as A,B [default: 1, dead, true and the like]
    #[cfg_attr(feature = "cli", arg(long, value_name = "VALUE"))]
    pub event_value: Option<String>,
    /// Analyse without an outcome, although the clinical table has one
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_outcome: bool,
    /// The unit of --time [default: what the column's name says, else days]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub time_unit: Option<TimeUnit>,
    /// Compare those with an event within this time (3y, 18m, 500d) to those followed beyond it
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME"))]
    pub horizon: Option<Horizon>,
    /// The clinical column with a categorical outcome
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub class: Option<String>,
    /// The class that is set against the rest [default: of two, the later in the alphabet]
    #[cfg_attr(feature = "cli", arg(long, value_name = "VALUE"))]
    pub positive: Option<String>,
    /// Clinical columns to adjust for, and to build the clinical baseline from
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covariates: Vec<String>,
    /// Covariates whose values are categories, although they look like numbers or stages
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
    /// Covariates whose values are amounts, although they are a few whole numbers
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub numeric: Vec<String>,
    /// The clinical column that says which samples share a patient [default: TCGA barcodes, or a column named like `patient`]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub patient: Option<String>,
    /// The TCGA sample types that count as patients, in order of preference, as in 01,06 [default: primary tumours, unless most patients have none]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sample_types: Vec<String>,
    /// Use the samples that look like failed measurements or duplicates too
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_samples: bool,
    /// The clinical column that stratifies Cox models
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub strata: Option<String>,
    /// Expression of the reference samples, as a second matrix; or the results of `networks`, to score new
    /// patients against its reference [default: TCGA normals, by barcode]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub reference: Option<PathBuf>,
    /// The reference samples, by a clinical column
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN=VALUE"))]
    pub reference_where: Option<Assignment>,
    /// A directed gene graph: an edge list, SIF, Reactome FI, or KGML or GPML files [default: WikiPathways]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub graph: Option<PathBuf>,
    /// Pathways: a GMT file, KGML or GPML files, or `reactome` for the built-in Reactome sets [default: WikiPathways]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub pathways: Option<PathBuf>,
    /// Protein interactions: STRING's links, or any layout of --graph [default: STRING]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub ppi: Option<PathBuf>,
    /// The `protein.info` file for STRING's links [default: the one beside them]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub string_info: Option<PathBuf>,
    /// Leave out the edges of a file that score less, out of 1 [default: 0.7 for STRING's links, else 0]
    #[cfg_attr(feature = "cli", arg(long, value_name = "X"))]
    pub min_score: Option<f64>,
    /// The targets of miRNAs, as two columns or miRTarBase's table [default: those that miRDB predicts]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub mirna_targets: Option<PathBuf>,
}

impl Study {
    /// Whether the study names an outcome.
    pub fn has_outcome(&self) -> bool {
        self.class.is_some() || self.time.is_some()
    }

    /// Refuses settings that contradict each other or would have no effect.
    pub(crate) fn check(&self) -> Result<()> {
        let min_score = self.min_score.unwrap_or(0.0);
        ensure!(
            (0.0..=1.0).contains(&min_score),
            "--min-score is {min_score}; give it out of 1, so 0.7 for 700"
        );
        let exclusive = [
            ("--counts", self.counts.is_some(), "--expression", self.expression.is_some()),
            ("--genome", self.genome.is_some(), "--gtf", self.gtf.is_some()),
            ("--class", self.class.is_some(), "--time", self.time.is_some()),
            ("--class", self.class.is_some(), "--event", self.event.is_some()),
            ("--no-outcome", self.no_outcome, "an outcome", self.has_outcome()),
            ("--reference", self.reference.is_some(), "--reference-where", self.reference_where.is_some()),
        ];
        for (first, has_first, second, has_second) in exclusive {
            ensure!(!(has_first && has_second), "{first} and {second} are alternatives; give one of them");
        }
        let clinical = !self.clinical.is_empty();
        let has_expression = self.counts.is_some() || self.expression.is_some();
        require(&[
            ("--positive", self.positive.is_some(), "--class", self.class.is_some()),
            ("--scale", self.scale.is_some(), "--expression", self.expression.is_some()),
            ("--reference", self.reference.is_some(), "--counts or --expression", has_expression),
            (
                "--probes",
                self.probes.is_some(),
                "--methylation or --expression",
                self.methylation.is_some() || self.expression.is_some(),
            ),
            ("--probe-rule", self.probe_rule.is_some(), "--methylation", self.methylation.is_some()),
            (
                "--probe-rule anticorrelated",
                self.probe_rule == Some(ProbeRule::Anticorrelated),
                "--counts or --expression",
                has_expression,
            ),
            ("an outcome", self.has_outcome() || self.event.is_some(), "--clinical", clinical),
            ("--covariates", !self.covariates.is_empty(), "--clinical", clinical),
            ("--reference-where", self.reference_where.is_some(), "--clinical", clinical),
            ("--patient", self.patient.is_some(), "--clinical", clinical),
            ("--categorical", !self.categorical.is_empty(), "--clinical", clinical),
            ("--numeric", !self.numeric.is_empty(), "--clinical", clinical),
        ])
    }

    /// Refuses half an outcome, once the clinical table has had the chance to supply the rest.
    pub(crate) fn check_outcome(&self) -> Result<()> {
        let (time, event) = (self.time.is_some(), self.event.is_some());
        require(&[
            ("--time", time, "--event", event),
            ("--event", event, "--time", time),
            ("--event-value", self.event_value.is_some(), "--time and --event", time),
            ("--horizon", self.horizon.is_some(), "--time and --event", time),
            (
                "--strata",
                self.strata.is_some(),
                "--time and --event, without --horizon",
                time && self.horizon.is_none(),
            ),
        ])
    }
}

/// Each setting, if it is set, needs another.
fn require(needs: &[(&str, bool, &str, bool)]) -> Result<()> {
    for &(setting, is_set, needed, has_needed) in needs {
        ensure!(!is_set || has_needed, "{setting} needs {needed}");
    }
    Ok(())
}
