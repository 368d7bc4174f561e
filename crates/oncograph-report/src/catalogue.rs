//! What the report has of each analysis: its section, its caution and its figures.

use crate::figures::*;
use oncograph_core::Choice;
use oncograph_results::Kind;

/// One section, for the results of one or more analyses.
pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub about: &'static str,
}

/// The analyses of each section. The first is the one that `run` would have done.
pub fn sections() -> impl Iterator<Item = &'static [Kind]> {
    Kind::ALL.chunk_by(|&a, &b| section(a).id == section(b).id)
}

pub fn section(kind: Kind) -> Section {
    let (id, title, about) = match kind {
        Kind::Check => {
            ("cohort", "Cohort audit", "Which samples and features were used, and why the others were not.")
        }
        Kind::Differential => (
            "genes",
            "Single genes",
            "Each gene tested against the outcome by itself. q is the false discovery rate within a layer.",
        ),
        Kind::Pathways => (
            "pathways",
            "Pathways",
            "A random walk weighs each gene by its own evidence and that of the genes it regulates, and a pathway's \
             activity sums its genes by those weights.",
        ),
        Kind::Evaluate | Kind::Train | Kind::Predict => (
            "prediction",
            "Prediction",
            "How well the models predict the outcome. A C-index or AUC of 0.5 is chance, and 1 is perfect.",
        ),
        Kind::Networks | Kind::Correlate => (
            "network",
            "Group network",
            "An edge joins two correlated genes. A patient gains it if adding them to the reference makes the \
             correlation stronger, loses it if weaker, and reverses it if its sign changes.",
        ),
        Kind::Propagate => (
            "propagation",
            "Propagation",
            "Seed genes spread over a network of all layers, and each gene is tested against random seeds.",
        ),
        Kind::Classify => (
            "classifier",
            "Classifier",
            "Tumour against normal, from changes in correlation and from plain expression. An MCC of 0 is chance, \
             and 1 is perfect.",
        ),
        Kind::Subtypes => (
            "subtypes",
            "Subtypes",
            "Patients clustered by their networks, and tested against cohorts that have no clusters.",
        ),
        Kind::Compare => (
            "comparison",
            "Comparison",
            "The edges, genes and pathways of the patient networks that differ with the outcome.",
        ),
    };
    Section { id, title, about }
}

pub fn caution(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Pathways => {
            "A pathway that is associated with the outcome need not cause it, and pathways that share genes rise together."
        }
        Kind::Predict => {
            "The model does not know who it was trained on: a validation holds only if none of these patients was."
        }
        Kind::Networks => {
            "Gained and lost edges describe, and do not test. A shift in one gene's level, or in the mix of cells, also \
             changes its edges."
        }
        Kind::Propagate => {
            "Propagation finds genes that lie near the seeds, which does not show that they matter in cancer."
        }
        Kind::Classify => {
            "Telling tumour from normal tissue is easy: judge the network classifiers against plain expression."
        }
        Kind::Subtypes => "Subtypes come from this cohort alone, and may follow batch or tumour purity.",
        Kind::Check | Kind::Differential | Kind::Evaluate | Kind::Train | Kind::Correlate | Kind::Compare => {
            return None;
        }
    })
}

/// The name and the painter of each figure of an analysis.
pub fn painters(kind: Kind) -> &'static [(&'static str, Painter)] {
    match kind {
        Kind::Check => &[("patient_flow", flow::patient_flow)],
        Kind::Differential => &[("volcano", volcano::volcano), ("forest", comparisons::features)],
        Kind::Pathways => &[
            ("top_pathways", pathway_bars::tested),
            ("activity", patient_maps::activity),
            ("pathway_patients", patient_maps::pathway_genes),
        ],
        Kind::Evaluate => &[
            ("models", comparisons::models),
            ("gains", comparisons::gains),
            ("contributions", comparisons::contributions),
            ("kaplan_meier", survival::kaplan_meier),
            ("calibration", curves::calibration),
            ("overlap", overlap::simpson),
            ("pathway_network", gene_networks::pathway_network),
        ],
        Kind::Predict => &[
            ("external_kaplan_meier", survival::kaplan_meier),
            ("external_calibration", curves::calibration),
        ],
        Kind::Networks => {
            &[("group_network", gene_networks::group_network), ("enrichment", pathway_bars::enriched)]
        }
        Kind::Propagate => &[("roc", curves::roc)],
        Kind::Classify => &[("classifiers", comparisons::classifiers)],
        Kind::Subtypes => {
            &[("subtype_stability", curves::stability), ("subtype_kaplan_meier", survival::kaplan_meier)]
        }
        Kind::Train | Kind::Correlate | Kind::Compare => &[],
    }
}
