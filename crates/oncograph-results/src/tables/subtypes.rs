use super::*;

tables! {
    /// Of `subtypes`.
    SubtypeTables {
        #[listed] stability: Stability = "Stability by the number of clusters",
        null_stability: NullStability = "The same in cohorts without clusters",
        consensus: Consensus<'static> = "How often two patients are clustered together",
        #[listed] markers: Marker<'static> = "The genes that mark each subtype",
        #[listed] classes: SubtypeClass<'static> = "Subtypes against classes",
        #[listed] subtypes: Membership<'static> = "Each patient's subtype",
        kaplan_meier: CurveStep<'static> = "The survival of the subtypes",
        log_rank: LogRankTest<'static> = "The test of that",
    }
}

rows! {
    /// A patient's subtype.
    Membership<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        subtype: usize = "Its subtype; 1 for all if there is no stable structure",
        membership: f64 = "How often it is clustered with the others of its subtype",
        component_1: f64 = "Its first principal component",
        component_2: f64 = "Its second",
    }
    /// One number of clusters.
    Stability {
        clusters: usize = "The number of clusters",
        stability: f64 = "How well they recur in subsamples",
        null_stability: f64 = "The same in cohorts without clusters",
        explained: f64 = "The share of the variance that they explain",
        null_explained: f64 = "The same in cohorts without clusters",
        gain: f64 = "How far they exceed those cohorts",
        #[P] p: f64 = "The p of that",
        stable: bool = "Whether they count as subtypes",
        chosen: bool = "Whether the patients were split so",
    }
    /// One number of clusters in one simulated cohort.
    NullStability {
        clusters: usize = "The number of clusters",
        cohort: usize = "The cohort",
        stability: f64 = "How well they recur in subsamples",
        explained: f64 = "The share of the variance that they explain",
    }
    /// A patient against each other.
    Consensus<'a> with "How often the two are in one cluster" {
        #[Personal] sample: &'a str = "The sample's id",
    }
    /// A gene in one subtype.
    Marker<'a> {
        subtype: usize = "The subtype",
        gene: &'a str = "The gene",
        auc: f64 = "How well the weight of its edges tells the subtype from the rest",
        mean_weight: f64 = "That weight's mean in the subtype",
        level_auc: f64 = "How well its level does",
    }
    /// A subtype and a class.
    SubtypeClass<'a> {
        subtype: usize = "The subtype",
        class: &'a str = "The class",
        patients: usize = "The patients in both",
    }
}

impl SubtypeTables {
    /// Whether there is more than one subtype.
    pub fn are_divided(&self) -> bool {
        self.subtypes.iter().any(|row| row.subtype > 1)
    }
}
