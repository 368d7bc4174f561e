use oncograph_core::learn::metrics::Estimate;
use oncograph_core::stats::survival::{LogRank, Step};

use super::*;

/// The name of the model that mixes the covariates with every layer.
pub const DEFAULT_MODEL: &str = "default";
/// The name of the model of the covariates alone.
pub const CLINICAL_MODEL: &str = "clinical";
/// What every evaluation compares with, as far as the cohort allows.
pub const CONTROLS: [&str; 3] = [CLINICAL_MODEL, "genes", "rewired"];

/// The model that a summary speaks of: the default one, or else the first that has omics.
pub fn leading_model<'a>(models: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    models.min_by_key(|&model| (model != DEFAULT_MODEL, model == CLINICAL_MODEL))
}

tables! {
    /// Of `evaluate`.
    EvaluateTables {
        #[listed] gains: Gain<'static> = "Gains over the controls",
        #[listed] metrics: Score<'static> = "Every metric",
        fold_metrics: FoldScore<'static> = "Every metric in every fold",
        predictions: TestPrediction<'static> = "Each prediction for a test patient",
        selected: Selected<'static> = "What each model chose",
        samples: SampleUse<'static> = "Every sample",
        #[listed] contributions: PartGain<'static> = "What each part adds to the default model",
        kaplan_meier: CurveStep<'static> = "The survival of the risk groups",
        #[listed] log_rank: LogRankTest<'static> = "Tests of the risk groups",
        calibration: Calibrated<'static> = "Predicted against observed survival",
        #[listed] selected_pathways: SelectedPathway<'static> = "The pathways chosen most often",
        pathway_genes: PathwayGene<'static> = "The significant genes of those pathways",
        #[listed] network_genes: NetworkGene<'static> = "The genes of those pathways",
        network_edges: NetworkEdge<'static> = "The edges between those genes",
        #[listed] disease_genes: DiseaseGene<'static> = "Their links to diseases",
        overlap: PathwayOverlap<'static> = "How the pathways of two models overlap",
        overlap_order: Leaf<'static> = "The order of those pathways",
        overlap_merges: Merge = "Their trees",
        #[listed] autoencoder_agreement: Agreement<'static> = "Agreement between autoencoders",
        autoencoder_runs: AutoencoderRun = "The autoencoders",
        autoencoder_scores: AutoencoderScores<'static> = "Their scores of the pathways",
        #[listed] risk_parts: RiskParts<'static> = "Where each patient's risk comes from",
        pathway_contributions: Contribution<'static> = "The pathways that move each patient's risk most",
    }
    /// Of `train`.
    TrainTables {
        #[listed] blocks: Block<'static> = "The parts of the trained model",
        samples: SampleUse<'static> = "Every sample",
    }
    /// Of `predict`.
    PredictTables {
        #[listed] metrics: Score<'static> = "External validation",
        #[listed] predictions: Prediction<'static> = "Each patient's prediction",
        activity: PathwayValues<'static> = "Each pathway's activity in each patient",
        pathway_contributions: Contribution<'static> = "The pathways that move each patient's risk most",
        #[listed] drift: SampleDrift<'static> = "Drift from the training cohort",
        samples: SampleUse<'static> = "Every sample",
        kaplan_meier: CurveStep<'static> = "The survival of the risk groups",
        log_rank: LogRankTest<'static> = "The test of the risk groups",
        calibration: Calibrated<'static> = "Predicted against observed survival",
    }
    /// Of `classify`.
    ClassifyTables {
        #[listed] metrics: Score<'static> = "Metrics",
        fold_metrics: ClassifierFold<'static> = "Each classifier in each fold",
        predictions: Classified<'static> = "Each decision on a test sample",
        samples: SampleUse<'static> = "Every sample",
    }
}

choices! {
    /// The one thing in which a model differs from a control.
    pub enum Difference {
        Omics = "omics",
        Features = "features",
        Graph = "graph",
        Ranking = "ranking",
        Links = "links",
        Layers = "layers",
    }

    /// A side of the table of overlaps.
    pub enum Axis {
        Row = "row",
        Column = "column",
    }
}
word_cells!(Validation, Difference, Axis);

rows! {
    /// A metric of a model.
    Score<'a> {
        model: &'a str = "The model",
        metric: Cow<'a, str> = "The metric; `_shuffled` marks its level by chance",
        mean: f64 = "Its value, or its mean over the test folds",
        low: f64 = "The lower end of its 95% interval",
        high: f64 = "The upper end",
        protocol: Option<Validation> = "Whom the model was scored on",
        folds: Option<usize> = "The folds that could be scored",
    }
    /// A metric in one fold.
    FoldScore<'a> {
        model: &'a str = "The model",
        metric: Cow<'a, str> = "The metric",
        repeat: usize = "The repeat",
        fold: usize = "The fold",
        value: f64 = "The metric in its test patients",
    }
    /// A model against a control, on the same folds.
    Gain<'a> {
        model: &'a str = "The model",
        control: &'a str = "The model that it is compared with",
        metric: Cow<'a, str> = "The metric",
        gain: f64 = "The mean difference",
        low: f64 = "The lower end of its 95% interval",
        high: f64 = "The upper end",
        protocol: Validation = "Whom the models were scored on",
        differs_in: Option<Difference> = "The one thing in which the two differ",
    }
    /// A part of the default model.
    PartGain<'a> {
        part: &'a str = "A layer, or a kind of feature",
        weight: f64 = "Its mean weight in the model",
        gain: f64 = "The C-index or AUC that is lost without it",
        low: f64 = "The lower end of its 95% interval",
        high: f64 = "The upper end",
    }
    /// A prediction for a patient of a test fold.
    TestPrediction<'a> {
        model: &'a str = "The model",
        repeat: usize = "The repeat",
        fold: usize = "The fold",
        #[Personal] sample: &'a str = "The sample's id",
        risk: Option<f64> = "The log relative hazard, or the probability of the positive class",
        probabilities as "probability_": Each<'a, f64> = "The probability of this class",
        risk_group: Option<&'a str> = "The third of the training risks that it falls in",
        #[Personal] days: Option<f64> = "The observed time",
        event: Option<usize> = "1 if the event was seen",
        predicted: Option<&'a str> = "The most probable class",
        class: Option<&'a str> = "The observed class",
    }
    /// A prediction for a new patient.
    Prediction<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        #[Greatest] risk: f64 = "The log relative hazard, or the probability of the last class",
        risk_group: Option<&'a str> = "The third of the training risks that it falls in",
        survival as "survival_": Each<'a, f64> = "The probability of surviving so long",
        predicted: Option<&'a str> = "The most probable class",
        probabilities as "probability_": Each<'a, f64> = "The probability of this class",
        withheld: &'a str = "Why it has no probabilities",
        parts as "from_": Each<'a, f64> = "The part of its score that comes from the covariates, or from this layer",
        log_odds: Option<f64> = "The sum of those parts",
    }
    /// Where a patient's risk comes from.
    RiskParts<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        parts as "from_": Each<'a, f64> = "The part of its score that comes from the covariates, or from this layer",
    }
    /// A pathway in a patient's risk.
    Contribution<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        pathway: &'a str = "The pathway's id",
        name: &'a str = "Its name",
        contribution: f64 = "How far its genes move the score",
    }
    /// How a layer of a new sample differs from the training samples.
    SampleDrift<'a> {
        #[Personal] sample: &'a str = "The sample's id",
        layer: &'a str = "The layer",
        coverage: f64 = "The share of the model's features that it has",
        mean_z: f64 = "The mean of their z-scores",
        mean_abs_z: f64 = "The mean size of their z-scores",
        drifted: bool = "Whether it is unlike the training samples",
    }
    /// A block of a trained model.
    Block<'a> {
        layer: &'a str = "The layer",
        block: &'a str = "Its plain features, pathways or network",
        features: usize = "The features that have a weight",
        weight: f64 = "Its weight in the model",
    }
    /// A survival curve just after one time.
    CurveStep<'a> {
        model: Option<&'a str> = "The model",
        group: Option<&'a str> = "The risk group",
        subtype: Option<usize> = "The subtype",
        #[Personal] days: f64 = "The time of an event or of censoring",
        at_risk: usize = "The patients followed until then",
        events: usize = "Those with the event then",
        censored: usize = "Those last seen then",
        survival: f64 = "The Kaplan–Meier estimate",
        low: f64 = "The lower end of its 95% interval",
        high: f64 = "The upper end",
    }
    /// A test of whether groups differ in survival.
    LogRankTest<'a> {
        model: Option<&'a str> = "The model",
        chi_square: f64 = "The log-rank statistic",
        df: usize = "Its degrees of freedom",
        #[P] p: f64 = "Its p",
    }
    /// A risk group at one time.
    Calibrated<'a> {
        model: &'a str = "The model",
        group: &'a str = "The risk group",
        days: f64 = "The time",
        patients: usize = "The patients in the group",
        predicted: f64 = "Their mean predicted probability of surviving it",
        observed: f64 = "The Kaplan–Meier estimate",
        low: f64 = "The lower end of its 95% interval",
        high: f64 = "The upper end",
    }
    /// A gene or a pathway that a model chose.
    Selected<'a> {
        model: &'a str = "The model",
        kind: &'a str = "`gene` or `pathway`",
        feature: &'a str = "Its id",
        name: &'a str = "The pathway's name",
        layer: &'a str = "Its layer, or `all`",
        class: &'a str = "The class that it was chosen for",
        times: usize = "The folds that chose it",
        folds: usize = "All folds",
    }
    /// A pathway that a model chose, in whatever layer and for whatever class.
    SelectedPathway<'a> {
        model: &'a str = "The model",
        pathway: &'a str = "The pathway's id",
        name: &'a str = "Its name",
        #[Greatest] times: usize = "The folds that chose it",
        folds: usize = "All folds",
        genes: usize = "The genes that it lists",
        significant as "significant_": Each<'a, usize> = "Those with p < 0.05 in this layer, in all patients",
    }
    /// A significant gene of a model's top pathways.
    NetworkGene<'a> {
        gene: &'a str = "The gene",
        #[Greatest] degree: usize = "Its neighbours among these genes",
        hub: bool = "Whether it has more than four",
        methylated: bool = "Whether it is significant in methylation",
        significant as "significant_": Each<'a, bool> = "Whether it is significant in this layer",
        pathways: Cow<'a, str> = "The top pathways that have it",
        model: &'a str = "The model",
    }
    /// An edge between two such genes.
    NetworkEdge<'a> {
        gene_a: &'a str = "The regulator",
        gene_b: &'a str = "Its target",
        mutual: bool = "Whether each regulates the other",
        model: &'a str = "The model",
    }
    /// A hub or a methylated gene with a disease.
    DiseaseGene<'a> {
        disease: &'a str = "The disease",
        rank: usize = "The gene's place among those of the disease",
        gene: &'a str = "The gene",
        degree: usize = "Its neighbours in the network",
        hub: bool = "Whether it has more than four",
        methylated: bool = "Whether it is significant in methylation",
        score: f64 = "The score of the association",
        model: &'a str = "The model",
    }
    /// Two pathways that two models chose.
    PathwayOverlap<'a> {
        row_pathway: &'a str = "That of the first model",
        column_pathway: &'a str = "That of the second",
        simpson: f64 = "The share of the smaller one's significant genes that the other has too",
    }
    /// A pathway on one side of those overlaps.
    Leaf<'a> {
        axis: Axis = "The side",
        model: &'a str = "Its model",
        position: usize = "The pathway's place along it",
        node: usize = "Its number in the tree",
        pathway: &'a str = "Its id",
        name: &'a str = "Its name",
        times: usize = "The folds that chose it",
    }
    /// A join in the tree of one side.
    Merge {
        axis: Axis = "The side",
        node: usize = "The number of the new node",
        left: usize = "One node that is joined",
        right: usize = "The other",
        height: f64 = "Their distance, by complete linkage",
        size: usize = "The pathways below it",
    }
    /// One autoencoder's ranking against another ranking.
    Agreement<'a> {
        comparison: &'a str = "What differs between the two",
        run: usize = "The autoencoder",
        other_run: Cow<'a, str> = "The other, if it is one",
        spearman: f64 = "Their rank correlation",
        top10_overlap: usize = "The pathways that are in the top ten of both",
    }
    /// One autoencoder.
    AutoencoderRun {
        run: usize = "Its number",
        hidden: usize = "Its hidden units",
        scaled: bool = "Whether its inputs were scaled",
        epochs: usize = "The epochs that it was trained for",
        converged: bool = "Whether its loss stopped falling",
        loss: f64 = "Its last loss",
    }
    /// A pathway in each autoencoder.
    AutoencoderScores<'a> {
        pathway: &'a str = "The pathway's id",
        class: &'a str = "The class that its activity is of",
        variance: f64 = "The variance of that activity",
        runs as "run_": Each<'a, f64> = "Its score in this autoencoder",
    }
    /// A classifier in one fold.
    ClassifierFold<'a> {
        model: &'a str = "The classifier",
        repeat: usize = "The repeat",
        fold: usize = "The fold",
        mcc: f64 = "The Matthews correlation in its test samples",
        auc: f64 = "The AUC",
        features: usize = "The genes or edges that it used",
        cost: f64 = "The cost that the inner folds chose",
        gamma: f64 = "The kernel's γ that they chose",
    }
    /// A decision on a sample of a test fold.
    Classified<'a> {
        model: &'a str = "The classifier",
        repeat: usize = "The repeat",
        fold: usize = "The fold",
        #[Personal] sample: &'a str = "The sample's id",
        class: &'a str = "`tumour` or `normal`",
        predicted: &'a str = "What the classifier says",
        decision: f64 = "Above 0 means tumour",
    }
}

impl EvaluateTables {
    /// Whether test patients informed the models.
    pub fn leaks(&self) -> bool {
        self.metrics.iter().any(|row| row.protocol == Some(Validation::Published))
    }
}

impl<'a> Score<'a> {
    /// A mean over folds.
    pub fn new(model: &'a str, metric: String, estimate: Estimate, protocol: Option<Validation>) -> Self {
        let Estimate { mean, low, high, folds } = estimate;
        Self { model, metric: metric.into(), mean, low, high, protocol, folds: Some(folds) }
    }

    /// The name of a metric's level by chance.
    pub fn shuffled(metric: impl std::fmt::Display) -> String {
        format!("{metric}_shuffled")
    }
}

impl From<&Step> for CurveStep<'_> {
    fn from(step: &Step) -> Self {
        let Step { day: days, at_risk, events, censored, survival, .. } = *step;
        let (low, high) = step.interval();
        Self { days, at_risk, events, censored, survival, low, high, ..Self::blank() }
    }
}

impl From<&LogRank> for LogRankTest<'_> {
    fn from(test: &LogRank) -> Self {
        Self { model: None, chi_square: test.chi_square, df: test.freedom, p: test.p }
    }
}
