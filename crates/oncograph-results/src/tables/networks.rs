use oncograph_core::patient::Class;

use super::*;

tables! {
    /// Of `networks`.
    NetworkTables {
        group_edges: GroupEdge<'static> = "Every edge of the group network",
        #[listed] group_genes: GroupGene<'static> = "Genes",
        top_genes: TopGene<'static> = "The genes whose edges change most",
        #[listed] top_pairs: TopPair<'static> = "The edges most often gained or lost",
        #[listed] subnetwork: GroupEdge<'static> = "Edges that change in over 90% of patients",
        #[listed] enrichment: Enriched<'static> = "Pathways among the top genes",
        #[listed] calibration: FlaggedShare = "How often the edge test flags reference samples",
        degree: GeneDegrees<'static> = "Each gene's changed edges in each patient",
        pathway_scores: PathwayValues<'static> = "The change in each pathway's edges in each patient",
        samples: SampleUse<'static> = "Every sample",
        features: FeatureUse<'static> = "Every feature",
    }
    /// Of `correlate`.
    CorrelateTables {
        #[listed] edges: Correlation<'static> = "Correlated pairs",
        samples: SampleUse<'static> = "Every sample",
        features: FeatureUse<'static> = "Every feature",
    }
    /// Of `compare`.
    CompareTables {
        #[listed] pathways: ComparedPathway<'static> = "Pathways",
        #[listed] genes: ComparedGene<'static> = "Genes",
        #[listed] edges: ComparedEdge<'static> = "Edges",
        samples: SampleUse<'static> = "Every sample",
    }
}

/// How an edge changes, unless that is unknown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change(pub Option<Class>);
word_cells!(Change, of Class: Change, |change: Change| change.0;);

rows! {
    /// Two correlated features.
    Correlation<'a> {
        gene_a: Label<'a> = "One feature",
        gene_b: Label<'a> = "The other",
        #[Greatest] r: f64 = "Pearson's correlation",
    }
    /// An edge over all patients.
    GroupEdge<'a> {
        gene_a: Label<'a> = "One gene",
        gene_b: Label<'a> = "The other",
        r_reference: f64 = "Their correlation in the reference",
        mean_delta: f64 = "The edge's mean weight",
        gained: usize = "The patients who make the correlation stronger",
        lost: usize = "Those who make it weaker",
        reversed: usize = "Those who change its sign",
        invariant: usize = "Those who hardly change it",
        dominant: Change = "The commonest of the four",
    }
    /// A gene over all patients.
    GroupGene<'a> {
        gene: &'a str = "The gene",
        mean_delta: f64 = "The mean weight of its edges",
        mean_degree: f64 = "Its changed edges in the mean patient",
        edges: usize = "Its edges in the background",
    }
    /// One of the first genes.
    TopGene<'a> {
        gene: &'a str = "The gene",
        rank: usize = "Its place",
        mean_delta: f64 = "The mean weight of its edges",
    }
    /// One of the first edges.
    TopPair<'a> {
        gene_a: &'a str = "One gene",
        gene_b: &'a str = "The other",
        class: Change = "Gained or lost, whichever is commoner",
        patients: usize = "The patients who change it so",
        share: f64 = "Their share",
    }
    /// A gene in each patient.
    GeneDegrees<'a> with "The gene's changed edges in this patient" {
        gene: &'a str = "The gene",
    }
    /// The edge test at one level, in reference samples that it did not see.
    FlaggedShare {
        nominal: f64 = "The limit on p",
        flagged: f64 = "The mean share of edges below it",
        low: f64 = "The least share in any split",
        high: f64 = "The greatest",
        flagged_exact: f64 = "The mean share by the uncalibrated test",
        splits: usize = "The splits of the reference",
    }
    /// An edge in one patient, as `edges` gives it.
    PatientEdge<'a> {
        #[Personal] sample: Label<'a> = "The sample's id",
        gene_a: Label<'a> = "One gene",
        gene_b: Label<'a> = "The other",
        r_reference: f64 = "Their correlation without the patient",
        r_perturbed: f64 = "Their correlation with the patient",
        weight: f64 = "The method's value of the edge",
        z: f64 = "The change, standardised",
        #[P] p: f64 = "The calibrated two-sided p",
        #[Q] q: f64 = "The false discovery rate over this patient's edges",
        class: Change = "How the patient changes it",
        z_score_a: f64 = "The first gene's z-score against the reference",
        z_score_b: f64 = "The second's",
        #[P] p_exact: f64 = "The p for normally distributed genes",
    }
    /// An edge in each patient, as `edges` gives it.
    EdgeWeights<'a> with "The edge's weight in this patient" {
        gene_a: Label<'a> = "One gene",
        gene_b: Label<'a> = "The other",
    }
    /// An edge against the outcome.
    ComparedEdge<'a> {
        gene_a: Label<'a> = "One gene",
        gene_b: Label<'a> = "The other",
        statistic: f64 = "The statistic of the test of its weight",
        #[P] #[Least] p: f64 = "Its p",
        #[Q] q: f64 = "Its false discovery rate",
        weights as "weight_": Each<'a, f64> = "The mean weight in this class",
        #[P] rewiring_p: f64 = "The p of the correlation itself differing",
        #[Q] rewiring_q: f64 = "Its false discovery rate",
        rewiring_statistic: f64 = "The statistic of that test",
        correlations as "r_": Each<'a, f64> = "The correlation in this class",
        #[Q] level_q_a: f64 = "The false discovery rate of the first gene's level differing",
        #[Q] level_q_b: f64 = "The second's",
    }
    /// A gene's edges against the outcome.
    ComparedGene<'a> {
        gene: &'a str = "The gene",
        edges: usize = "Its edges",
        rewired_edges: usize = "Those that are rewired at q ≤ 0.05",
        statistic: f64 = "The statistic of the test of their mean weight",
        #[P] #[Least] p: f64 = "Its p",
        #[Q] q: f64 = "Its false discovery rate",
        weights as "weight_": Each<'a, f64> = "The mean weight in this class",
        #[P] rewiring_p: f64 = "The p of any of their correlations differing",
        #[Q] rewiring_q: f64 = "Its false discovery rate",
        level_statistic: f64 = "The statistic of the test of the gene's level",
        #[P] level_p: f64 = "Its p",
        #[Q] level_q: f64 = "Its false discovery rate",
    }
    /// A pathway's edges against the outcome.
    ComparedPathway<'a> {
        pathway: &'a str = "The pathway's id",
        name: &'a str = "Its name",
        edges: usize = "The edges between its genes",
        rewired_edges: usize = "Those that are rewired at q ≤ 0.05",
        statistic: f64 = "The statistic of the test of their mean weight",
        #[P] #[Least] p: f64 = "Its p",
        #[Q] q: f64 = "Its false discovery rate",
        weights as "weight_": Each<'a, f64> = "The mean weight in this class",
        #[P] rewiring_p: f64 = "The p of any of their correlations differing",
        #[Q] rewiring_q: f64 = "Its false discovery rate",
    }
}

impl GroupEdge<'_> {
    /// The patients who change it in this way.
    pub fn patients(&self, class: Class) -> usize {
        match class {
            Class::Gained => self.gained,
            Class::Lost => self.lost,
            Class::Reversed => self.reversed,
            Class::Invariant => self.invariant,
        }
    }
}

impl Rows<EdgeWeights<'static>> {
    /// The edges with their weights in these samples, one edge after another.
    pub fn with_weights(self, samples: Vec<String>, weights: Vec<f64>) -> Table {
        self.0.with_block(samples, weights)
    }
}
