use super::*;

/// What stands for the clinical table among the layers that have a sample.
pub const CLINICAL_TABLE: &str = "clinical";

tables! {
    /// Of `check`.
    CheckTables {
        #[listed] overlap: LayerOverlap<'static> = "Samples in each combination of layers",
        #[listed] outcome: OutcomeMeasure<'static> = "The outcome",
        #[listed] samples: SampleUse<'static> = "Every sample",
        #[listed] swaps: Swap<'static> = "Samples that may be swapped",
        #[listed] coverage: Coverage<'static> = "How much of each pathway is measured",
        features: FeatureUse<'static> = "Every feature",
        cost: Cost = "What a run will take",
    }
}

choices! {
    /// What a sample is for.
    pub enum Role {
        /// It is analysed: with TCGA barcodes, a primary tumour unless other types are chosen.
        Patient = "patient",
        /// Patients are compared with it.
        Reference = "reference",
        /// A recurrence or second primary tumour.
        Recurrence = "recurrence",
        Metastasis = "metastasis",
        /// Blood, or normal tissue when another reference was named.
        OtherNormal = "other normal",
        /// A control, cell line or xenograft.
        Control = "control",
        /// An aliquot that the replicate rule passed over.
        Replicate = "replicate",
        /// The column that tells patients from reference samples is empty for it.
        Unknown = "unknown role",
        /// A primary tumour, where other types of sample were chosen.
        Primary = "primary tumour",
    }
}
word_cells!(Role);

rows! {
    /// A sample, and whether an analysis used it.
    SampleUse<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        #[Personal] patient: &'a str = "The patient that it came from",
        role: Role = "What it is for",
        used: bool = "Whether the analysis used it",
        reason: &'a str = "Why it was not used",
        layers as "in_": Each<'a, bool> = "Whether this layer, or the clinical table, has it",
    }
    /// A feature, and whether an analysis used it.
    FeatureUse<'a> {
        layer: &'a str = "The feature's layer",
        feature: &'a str = "Its id",
        used: bool = "Whether the analysis used it",
        reason: Cow<'a, str> = "Why it was not used",
    }
    /// A combination of layers.
    LayerOverlap<'a> {
        role: Role = "What the samples are for",
        layers: &'a str = "The layers that have them",
        samples: usize = "The samples that are in exactly these",
    }
    /// A fact of the outcome.
    OutcomeMeasure<'a> {
        measure: Cow<'a, str> = "What is counted or measured",
        value: f64 = "Its value",
    }
    /// A sample whose expression fits another's values better than its own.
    Swap<'a> {
        layer: &'a str = "The layer that expression was compared with",
        #[Personal] sample: &'a str = "The sample of expression",
        #[Personal] matches: &'a str = "The sample of the other layer that it fits best",
        own_similarity: f64 = "Its similarity to the sample of the same id",
        similarity: f64 = "Its similarity to the best match",
        reciprocal: bool = "Whether each of the two fits the other best",
    }
    /// A pathway of the study.
    Coverage<'a> {
        pathway: &'a str = "The pathway's id",
        name: &'a str = "Its name",
        genes: usize = "The genes that it lists",
        measured: usize = "Those that a layer measures",
        coverage: f64 = "Their share",
        used: bool = "Whether it can be scored",
    }
    /// What a run will take.
    Cost {
        processor_seconds: f64 = "The time of all threads together",
        megabytes: f64 = "The memory on two threads",
    }
}

impl Rows<SampleUse<'static>> {
    /// How many samples were used in this role.
    pub fn used(&self, role: Role) -> usize {
        self.iter().filter(|sample| sample.used && sample.role == role).count()
    }
}
