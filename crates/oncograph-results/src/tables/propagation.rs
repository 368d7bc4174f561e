use super::*;

/// What stands for all layers together, where a layer is named.
pub const ALL_LAYERS: &str = "all";

tables! {
    /// Of `propagate`.
    PropagateTables {
        #[listed] scores: GeneScore<'static> = "Genes",
        #[listed] enrichment: Enriched<'static> = "Pathways among the top genes",
        #[listed] validation: SeedRecovery<'static> = "Recovery of left-out seeds",
        roc: RocPoint<'static> = "The ROC curves of that",
        #[listed] known: KnownRecovery<'static> = "Recovery of known genes",
        absent_genes: AbsentGene<'static> = "The listed genes that the network lacks",
        patient_genes: PatientRank<'static> = "The genes that lie closest to each patient's seeds",
        patient_seeds: PatientSeed<'static> = "Each patient's seeds",
        network: LayerLink<'static> = "The network of all layers",
        samples: SampleUse<'static> = "Every sample",
        features: FeatureUse<'static> = "Every feature",
    }
}

rows! {
    /// A gene after propagation.
    GeneScore<'a> {
        gene: &'a str = "The gene",
        seed: bool = "Whether it is a seed",
        score: f64 = "How much of the seeds reaches it",
        #[Least] rank: usize = "Its place, by how far it exceeds random seeds",
        #[P] #[Resampled] p: f64 = "The p against random seeds of the same degrees",
        #[Q] #[Resampled] q: f64 = "The false discovery rate",
        top: bool = "Whether it is in the top tenth by rank",
        top_by_score: bool = "Whether it is in the top tenth by score",
        tested_score: f64 = "The score, or for a seed that when it is left out",
        expected_score: f64 = "The mean score from random seeds",
        degree: usize = "Its edges",
        shares as "share_": Each<'a, f64> = "The share of its score that comes from this layer",
    }
    /// How well left-out seeds are found again.
    SeedRecovery<'a> {
        layers: &'a str = "One layer, or `all`",
        seed_ratio: f64 = "The share of the genes that are seeds",
        auc: f64 = "The AUC of the scores",
        degree_auc: f64 = "The AUC of degree alone",
        matched_auc: f64 = "The AUC among genes of the same degree",
        seeds: usize = "The seeds",
        genes: usize = "The genes",
        all_layers_auc: f64 = "The AUC of all layers, on the same seeds and genes",
    }
    /// A point of the curve of that.
    RocPoint<'a> {
        layers: &'a str = "One layer, or `all`",
        seed_ratio: f64 = "The share of the genes that are seeds",
        false_positive_rate: f64 = "The share of the other genes above a score",
        true_positive_rate: f64 = "The share of the seeds above it",
    }
    /// How well one measure finds the known genes.
    KnownRecovery<'a> {
        measure: &'a str = "What the genes are ranked by",
        auc: f64 = "Its AUC",
        matched_auc: f64 = "The AUC among genes of the same degree",
        ppi_matched_auc: f64 = "The AUC among genes with as many protein interactions",
        known_in_top: usize = "The known genes in its top tenth",
        known: usize = "All known genes in the network",
    }
    /// A listed gene that the network lacks.
    AbsentGene<'a> {
        gene: &'a str = "The gene",
        list: &'a str = "`seeds` or `known`",
    }
    /// A gene in one patient's list.
    PatientRank<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        rank: usize = "The gene's place",
        gene: &'a str = "The gene",
        z: f64 = "How far its score exceeds that from random seeds",
        score: f64 = "How much of the patient's seeds reaches it",
        expected_score: f64 = "The mean score from random seeds",
        degree: usize = "Its edges",
    }
    /// A seed of one patient.
    PatientSeed<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        rank: usize = "The gene's place, by its changed edges",
        gene: &'a str = "The gene",
    }
    /// An edge of the network of all layers.
    LayerLink<'a> {
        layer_a: Label<'a> = "The layer of one end",
        feature_a: Label<'a> = "Its feature",
        layer_b: Label<'a> = "The layer of the other end",
        feature_b: Label<'a> = "Its feature",
        weight: f64 = "The edge's weight",
    }
}
