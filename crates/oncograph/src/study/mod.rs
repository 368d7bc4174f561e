//! The description of a cohort, as flags or as `study.toml`.

mod file;
mod layer_kind;
mod values;

pub(crate) use file::REACTOME;
pub use layer_kind::LayerKind;
use oncograph_core::{Result, require};
use oncograph_io::Input;

use crate::settings::settings;
pub use oncograph_io::genome::Genome;
pub use values::{Assignment, Horizon, ProbeRule, StatedScale, TimeUnit};

settings! {
    /// The data and columns of a cohort. Each field is a flag of the program and a key of `study.toml`.
    pub struct Study: "Cohort" {
        /// Raw RNA-seq counts, genes × samples
        [Matrix] counts: Option<Input>,
        /// Normalised expression, genes × samples
        [Matrix] expression: Option<Input>,
        /// The scale of ⟨expression⟩, if not the one that is detected
        scale: Option<StatedScale>,
        /// Methylation, genes or probes × samples
        [Matrix] methylation: Option<Input>,
        /// The genes of the probes of ⟨methylation⟩, or else of ⟨expression⟩: Illumina's manifest, Xena's probeMap, a GEO platform, or two columns
        [Table] probes: Option<Input>,
        /// How probes become genes [default: mean]
        probe_rule: Option<ProbeRule>,
        /// Copy number, as genes × samples or as segments
        [Matrix] cnv: Option<Input>,
        /// The build that segments are on [default: what their coordinates or the file's name prove]
        genome: Option<Genome>,
        /// The positions of genes for segments, in place of the built-in ones
        gtf: Option<Input>,
        /// miRNA expression, miRNAs × samples
        [Matrix] mirna: Option<Input>,
        /// The scale of ⟨mirna⟩, if not the one that is detected
        mirna_scale: Option<StatedScale>,
        /// Somatic mutations: a MAF file, a folder of them, or genes × samples as 0 and 1
        [Matrix] mutations: Option<Input>,
        /// Any other layer, used as it is; may be repeated
        [Matrix] layer: Vec<Assignment<Input>> as "NAME=FILE",
        /// A layer's layout, if not the one that is recognised: samples-in-columns, samples-in-rows, segments, one-sample, long or maf; may be repeated
        layout: Vec<Assignment> as "LAYER=LAYOUT",
        /// The column with a layer's values where a sample has several, as in expression=stranded_second or cnv=nMajor+nMinor; may be repeated
        value_column: Vec<Assignment> as "LAYER=COLUMN",
        /// A table with one row for each sample or patient; may be repeated
        [Clinical, Table] clinical: Vec<Input>,
        /// The clinical column with the time to the event or to the end of follow-up, or one for each as A,B [default: overall survival, if the names show it]
        [Clinical, Joined] time: Option<String> as "COLUMN",
        /// The clinical column that says whether the event was seen
        [Clinical] event: Option<String> as "COLUMN",
        /// The value of ⟨event⟩ that marks the event, or several as A,B [default: 1, dead, true and the like]
        [Clinical, Joined] event_value: Option<String> as "VALUE",
        /// Analyse without an outcome, although the clinical table has one
        [Clinical] no_outcome: bool,
        /// The unit of ⟨time⟩ [default: what the column's name says, else days]
        [Clinical] time_unit: Option<TimeUnit>,
        /// Compare those with an event within this time (3y, 18m, 500d) to those followed beyond it
        [Clinical] horizon: Option<Horizon> as "TIME",
        /// The clinical column with a categorical outcome
        [Clinical] class: Option<String> as "COLUMN",
        /// The class that is set against the rest [default: of two, the later in the alphabet]
        [Clinical] positive: Option<String> as "VALUE",
        /// Clinical columns to adjust for, and to build the clinical baseline from
        [Clinical] covariates: Vec<String> as "A,B",
        /// Covariates whose values are categories, although they look like numbers or stages
        [Clinical] categorical: Vec<String> as "A,B",
        /// Covariates whose values are amounts, although they are a few whole numbers
        [Clinical] numeric: Vec<String> as "A,B",
        /// The clinical column that says which samples share a patient [default: TCGA barcodes, or a column named like `patient`]
        [Clinical] patient: Option<String> as "COLUMN",
        /// The TCGA sample types that count as patients, in order of preference, as in 01,06 [default: primary tumours, unless most patients have none]
        sample_types: Vec<String> as "A,B",
        /// Use the samples that look like failed measurements or duplicates too
        [Clinical] keep_samples: bool,
        /// The clinical column that stratifies Cox models
        [Clinical] strata: Option<String> as "COLUMN",
        /// Expression of the reference samples, as a second matrix; or the results of `networks`, to score new
        /// patients against its reference [default: TCGA normals, by barcode]
        [Matrix, Stored] reference: Option<Input>,
        /// The reference samples, by a clinical column
        reference_where: Option<Assignment> as "COLUMN=VALUE",
        /// A directed gene graph: an edge list, SIF, Reactome FI, or KGML or GPML files [default: WikiPathways]
        [Graph] graph: Option<Input>,
        /// Pathways: a GMT file, KGML or GPML files, or `reactome` for the built-in Reactome sets [default: WikiPathways]
        [Clinical, Sets] pathways: Option<Input>,
        /// Protein interactions: STRING's links, or any layout of ⟨graph⟩ [default: STRING]
        [Graph] ppi: Option<Input>,
        /// The `protein.info` file for STRING's links [default: the one beside them]
        string_info: Option<Input>,
        /// Leave out the edges of a file that score less, out of 1 [default: 0.7 for STRING's links, else 0]
        min_score: Option<f64>,
        /// The targets of miRNAs, as two columns or miRTarBase's table [default: those that miRDB predicts]
        [Graph] mirna_targets: Option<Input>,
    }
}

impl Study {
    /// Whether the study names an outcome.
    pub fn has_outcome(&self) -> bool {
        self.class.is_some() || self.time.is_some()
    }

    /// The column of the outcome, if it has one.
    pub(crate) fn outcome_column(&self) -> String {
        self.class.as_ref().or(self.time.as_ref()).cloned().unwrap_or_default()
    }

    /// Refuses settings that contradict each other or would have no effect.
    pub(crate) fn check(&self) -> Result<()> {
        let min_score = self.min_score.unwrap_or(0.0);
        require!(
            (0.0..=1.0).contains(&min_score),
            "⟨min_score⟩ is {min_score}; give it out of 1, so 0.7 for 700"
        );
        let exclusive = [
            ("⟨counts⟩", self.counts.is_some(), "⟨expression⟩", self.expression.is_some()),
            ("⟨genome⟩", self.genome.is_some(), "⟨gtf⟩", self.gtf.is_some()),
            ("⟨class⟩", self.class.is_some(), "⟨time⟩", self.time.is_some()),
            ("⟨class⟩", self.class.is_some(), "⟨event⟩", self.event.is_some()),
            ("⟨no_outcome⟩", self.no_outcome, "an outcome", self.has_outcome()),
            ("⟨reference⟩", self.reference.is_some(), "⟨reference_where⟩", self.reference_where.is_some()),
        ];
        for (first, has_first, second, has_second) in exclusive {
            require!(!(has_first && has_second), "{first} and {second} are alternatives; give one of them");
        }
        let clinical = !self.clinical.is_empty();
        let has_expression = self.counts.is_some() || self.expression.is_some();
        require_each(&[
            ("⟨positive⟩", self.positive.is_some(), "⟨class⟩", self.class.is_some()),
            ("⟨scale⟩", self.scale.is_some(), "⟨expression⟩", self.expression.is_some()),
            ("⟨reference⟩", self.reference.is_some(), "⟨counts⟩ or ⟨expression⟩", has_expression),
            (
                "⟨probes⟩",
                self.probes.is_some(),
                "⟨methylation⟩ or ⟨expression⟩",
                self.methylation.is_some() || self.expression.is_some(),
            ),
            ("⟨probe_rule⟩", self.probe_rule.is_some(), "⟨methylation⟩", self.methylation.is_some()),
            (
                "⟨probe_rule⟩ anticorrelated",
                self.probe_rule == Some(ProbeRule::Anticorrelated),
                "⟨counts⟩ or ⟨expression⟩",
                has_expression,
            ),
            ("an outcome", self.has_outcome() || self.event.is_some(), "⟨clinical⟩", clinical),
            ("⟨covariates⟩", !self.covariates.is_empty(), "⟨clinical⟩", clinical),
            ("⟨reference_where⟩", self.reference_where.is_some(), "⟨clinical⟩", clinical),
            ("⟨patient⟩", self.patient.is_some(), "⟨clinical⟩", clinical),
            ("⟨categorical⟩", !self.categorical.is_empty(), "⟨clinical⟩", clinical),
            ("⟨numeric⟩", !self.numeric.is_empty(), "⟨clinical⟩", clinical),
        ])
    }

    /// Refuses half an outcome, once the clinical table has had the chance to supply the rest.
    pub(crate) fn check_outcome(&self) -> Result<()> {
        let (time, event) = (self.time.is_some(), self.event.is_some());
        require_each(&[
            ("⟨time⟩", time, "⟨event⟩", event),
            ("⟨event⟩", event, "⟨time⟩", time),
            ("⟨event_value⟩", self.event_value.is_some(), "⟨time⟩ and ⟨event⟩", time),
            ("⟨horizon⟩", self.horizon.is_some(), "⟨time⟩ and ⟨event⟩", time),
            (
                "⟨strata⟩",
                self.strata.is_some(),
                "⟨time⟩ and ⟨event⟩, without ⟨horizon⟩",
                time && self.horizon.is_none(),
            ),
        ])
    }
}

/// Each setting, if it is set, needs another.
fn require_each(needs: &[(&str, bool, &str, bool)]) -> Result<()> {
    for &(setting, is_set, needed, has_needed) in needs {
        require!(!is_set || has_needed, "{setting} needs {needed}");
    }
    Ok(())
}
