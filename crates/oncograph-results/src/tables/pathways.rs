use super::*;

tables! {
    /// Of `pathways`.
    PathwayTables {
        #[listed] pathways: PathwayTest<'static> = "Pathways",
        activity: PathwayValues<'static> = "Each pathway's activity in each patient",
        #[listed] gene_weights: GeneWeight<'static> = "Genes by their weight in the walk",
        #[listed] pathway_genes: PathwayGene<'static> = "The genes of each pathway",
        samples: SampleUse<'static> = "Every sample",
        features: FeatureUse<'static> = "Every feature",
        pathway_patients: PatientGene<'static> = "The genes of the first pathway in each patient",
    }
}

rows! {
    /// A pathway's test against the outcome.
    PathwayTest<'a> {
        pathway: &'a str = "The pathway's id",
        name: &'a str = "Its name",
        #[P] #[Resampled] #[Least] p: f64 = "The p from permuting the outcome",
        #[Q] #[Resampled] q: f64 = "The false discovery rate",
        statistic: f64 = "How far the outcome moves its activity",
        measured_nodes: usize = "Its measured genes, once for each layer",
        active_nodes: usize = "Those with p < 0.05",
        raised_nodes: usize = "Those of them that are higher with an earlier event or in the positive class",
    }
    /// A pathway in each sample.
    PathwayValues<'a> with "The pathway's score in this sample" {
        pathway: &'a str = "The pathway's id, and with three or more classes `|` and the class",
    }
    /// A feature in the walk.
    GeneWeight<'a> {
        layer: &'a str = "The feature's layer",
        feature: &'a str = "Its id",
        #[P] p: f64 = "The p of its test",
        score: f64 = "The sign or the size of its effect",
        class_scores as "score_": Each<'a, f64> = "The same for this class against the rest",
        start_weight: f64 = "Its weight before the walk",
        #[Greatest] walk_weight: f64 = "Its weight after the walk",
        in_graph: bool = "Whether the graph has it",
    }
    /// A significant gene of a pathway.
    PathwayGene<'a> {
        pathway: &'a str = "The pathway's id",
        layer: &'a str = "The feature's layer",
        feature: &'a str = "Its id",
        #[P] #[Least] p: f64 = "The p of its test",
        score: f64 = "The sign or the size of its effect",
        class_scores as "score_": Each<'a, f64> = "The same for this class against the rest",
        walk_weight: f64 = "Its weight after the walk",
    }
    /// A gene of one pathway in one patient.
    PatientGene<'a> {
        pathway: &'a str = "The pathway's id",
        name: &'a str = "Its name",
        layer: &'a str = "The feature's layer",
        feature: &'a str = "Its id",
        #[Personal] sample: &'a str = "The sample's id",
        z: f64 = "The feature's z-score",
        cnv: Option<f64> = "The gene's copy number",
        mutation: Option<f64> = "1 if the gene is mutated",
    }
    /// A pathway among the top genes of a ranking.
    Enriched<'a> {
        pathway: &'a str = "The pathway's id",
        name: &'a str = "Its name",
        size: usize = "Its genes that are ranked",
        hits: usize = "Those among the top genes",
        expected: f64 = "The hits to expect by chance",
        #[P] #[Resampled] #[Least] p: f64 = "The larger of the p of its tests",
        #[Q] #[Resampled] q: f64 = "The false discovery rate",
        genes: Cow<'a, str> = "The hits, the best first",
        #[P] p_random_sets: f64 = "The hypergeometric p",
        #[P] p_reference: Option<f64> = "The p of the patients departing from the reference in these genes",
        #[P] #[Resampled] p_random_seeds: Option<f64> = "The p against random seeds",
    }
}

impl<'a> PathwayValues<'a> {
    /// The id of the row of a pathway, for one of three or more classes or else for none.
    pub fn id(pathway: &str, class: Option<&String>) -> String {
        class.map_or_else(|| pathway.into(), |class| format!("{pathway}|{class}"))
    }

    /// Its class, if it is such a row of this pathway.
    pub fn class_of(&self, pathway: &str) -> Option<&'a str> {
        self.pathway.strip_prefix(pathway)?.strip_prefix('|')
    }
}

/// A pathway's name, or its id if it has none.
pub fn pathway_title<'a>(id: &'a str, name: &'a str) -> &'a str {
    if name.is_empty() { id } else { name }
}
