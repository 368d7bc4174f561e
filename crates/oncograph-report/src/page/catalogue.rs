//! The sections of the page, and the tables that each shows.

/// One section, for the results of one or more commands.
pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// The first is the one that `run` would have done.
    pub commands: &'static [&'static str],
    /// What `run` needs for it, if it passes over it without a word.
    pub needs: &'static str,
    /// The first that exists is open from the start.
    pub tables: &'static [Listed],
}

/// A table as `command/name`, its title, and the column to order it by: `p` rises, `-times` falls.
pub type Listed = (&'static str, &'static str, &'static str);

const OUTCOME: &str = "an outcome";

pub const SECTIONS: [Section; 9] = [
    Section {
        id: "cohort",
        title: "Cohort audit",
        about: "Which samples and features were used, and why the others were not.",
        commands: &["check"],
        needs: "a cohort",
        tables: &[
            ("check/overlap", "Samples in each combination of layers", ""),
            ("check/outcome", "The outcome", ""),
            ("check/samples", "Every sample", ""),
            ("check/swaps", "Samples that may be swapped", ""),
            ("check/coverage", "How much of each pathway is measured", ""),
        ],
    },
    Section {
        id: "genes",
        title: "Single genes",
        about: "Each gene tested against the outcome on its own. q is the false discovery rate within a layer.",
        commands: &["differential"],
        needs: OUTCOME,
        tables: &[("differential/differential", "Gene tests", "p")],
    },
    Section {
        id: "pathways",
        title: "Pathways",
        about: "A random walk weighs each gene by its own evidence and that of the genes it regulates, and a \
                pathway's activity sums its genes by those weights.",
        commands: &["pathways"],
        needs: "pathways",
        tables: &[
            ("pathways/pathways", "Pathways", "p"),
            ("pathways/gene_weights", "Genes by their weight in the walk", "-walk_weight"),
            ("pathways/pathway_genes", "The genes of each pathway", "p"),
        ],
    },
    Section {
        id: "prediction",
        title: "Prediction",
        about: "How well the models predict the outcome. A C-index or AUC of 0.5 is chance, and 1 is perfect.",
        commands: &["evaluate", "train", "predict"],
        needs: OUTCOME,
        tables: &[
            ("evaluate/gains", "Gains over the controls", ""),
            ("evaluate/metrics", "Every metric", ""),
            ("evaluate/contributions", "What each part adds to the default model", ""),
            ("evaluate/log_rank", "Tests of the risk groups", ""),
            ("evaluate/selected_pathways", "The pathways chosen most often", "-times"),
            ("evaluate/network_genes", "The genes of those pathways", "-degree"),
            ("evaluate/disease_genes", "Their links to diseases", ""),
            ("evaluate/autoencoder_agreement", "Agreement between autoencoders", ""),
            ("evaluate/risk_parts", "Where each patient's risk comes from", ""),
            ("train/blocks", "The parts of the trained model", ""),
            ("predict/metrics", "External validation", ""),
            ("predict/predictions", "Each patient's prediction", "-risk"),
            ("predict/drift", "Drift from the training cohort", ""),
        ],
    },
    Section {
        id: "network",
        title: "Group network",
        about: "An edge joins two correlated genes. A patient gains it if adding them to the reference makes the \
                correlation stronger, loses it if weaker, and reverses it if its sign changes.",
        commands: &["networks", "correlate"],
        needs: "expression",
        tables: &[
            ("networks/group_genes", "Genes", ""),
            ("networks/top_pairs", "The edges most often gained or lost", ""),
            ("networks/subnetwork", "Edges that change in over 90% of patients", ""),
            ("networks/enrichment", "Pathways among the top genes", "p"),
            ("networks/calibration", "How often the edge test flags reference samples", ""),
            ("correlate/edges", "Correlated pairs", "-r"),
        ],
    },
    Section {
        id: "propagation",
        title: "Propagation",
        about: "Seed genes spread over a network of all layers, and each gene is tested against random seeds.",
        commands: &["propagate"],
        needs: "seed genes",
        tables: &[
            ("propagate/scores", "Genes", "rank"),
            ("propagate/enrichment", "Pathways among the top genes", "p"),
            ("propagate/validation", "Recovery of left-out seeds", ""),
            ("propagate/known", "Recovery of known genes", ""),
        ],
    },
    Section {
        id: "classifier",
        title: "Classifier",
        about: "Tumour against normal, from changes in correlation and from plain expression. An MCC of 0 is \
                chance, and 1 is perfect.",
        commands: &["classify"],
        needs: "normal samples",
        tables: &[("classify/metrics", "Metrics", "")],
    },
    Section {
        id: "subtypes",
        title: "Subtypes",
        about: "Patients clustered by their networks, and tested against cohorts that have no clusters.",
        commands: &["subtypes"],
        needs: "patient networks",
        tables: &[
            ("subtypes/stability", "Stability by the number of clusters", ""),
            ("subtypes/markers", "The genes that mark each subtype", ""),
            ("subtypes/classes", "Subtypes against classes", ""),
            ("subtypes/subtypes", "Each patient's subtype", ""),
        ],
    },
    Section {
        id: "comparison",
        title: "Comparison",
        about: "The edges, genes and pathways of the patient networks that differ with the outcome.",
        commands: &["compare"],
        needs: "patient networks and an outcome",
        tables: &[
            ("compare/pathways", "Pathways", "p"),
            ("compare/genes", "Genes", "p"),
            ("compare/edges", "Edges", "p"),
        ],
    },
];
