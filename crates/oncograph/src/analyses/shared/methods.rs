//! The sentences of Methods that several analyses share.

use std::path::Path;

use oncograph_core::data::Table;
use oncograph_core::kernel::walk::Direction;
use oncograph_core::pathway::Links;
use oncograph_io::Input;
use oncograph_results::{Methods, Work};

use super::gene_test::GeneTest;
use super::pathway_inputs::Walk;
use crate::study::Study;

const USER_FILE: &str = "a file of the study";

/// Where the pathways came from.
pub fn pathway_source(study: &Study, methods: &mut Methods) -> String {
    match study.pathways.as_deref() {
        Some(path) if path == Path::new(crate::study::REACTOME) => {
            format!("Reactome ({})", methods.cite(Work::Milacic2024))
        }
        Some(_) => USER_FILE.into(),
        None => {
            let [source, lists] = [Work::Agrawal2024, Work::Liberzon2011].map(|work| methods.cite(work));
            format!("WikiPathways ({source}) and its member lists in MSigDB 7.5.1 ({lists})")
        }
    }
}

/// Where some other knowledge came from: the user's `input`, or else what is built in.
pub fn knowledge_source(input: &Option<Input>, built_in: &str, work: Work, methods: &mut Methods) -> String {
    if input.is_some() { USER_FILE.into() } else { format!("{built_in} ({})", methods.cite(work)) }
}

/// Where the protein interactions came from.
pub fn interaction_source(study: &Study, methods: &mut Methods) -> String {
    knowledge_source(&study.ppi, "STRING 12", Work::Szklarczyk2023, methods)
}

/// Names the source of the pathways of a table, if it has any.
pub fn tested_pathways(table: &Table, study: &Study, methods: &mut Methods) {
    if table.rows() > 0 {
        let source = pathway_source(study, methods);
        methods.say(format!("The pathways that were tested came from {source}."));
    }
}

/// Names the knowledge behind a model that has pathways, or patients' networks.
pub fn model_knowledge(
    walk: &Walk,
    [has_pathways, has_network]: [bool; 2],
    study: &Study,
    methods: &mut Methods,
) {
    if has_pathways {
        walk.methods(study, methods);
    }
    if has_network {
        let source = interaction_source(study, methods);
        methods.say(format!("Patient networks in the model used the protein interactions of {source}."));
    }
}

/// Some text about a value, or none without one.
pub fn about<T>(value: Option<T>, text: impl FnOnce(T) -> String) -> String {
    value.map(text).unwrap_or_default()
}

impl Walk {
    pub(crate) fn methods(&self, study: &Study, methods: &mut Methods) {
        let (paper, restart) = (methods.cite(Work::Kim2018), self.restart);
        let graph = knowledge_source(&study.graph, "WikiPathways", Work::Agrawal2024, methods);
        let pathways = pathway_source(study, methods);
        let way = match self.walk {
            Direction::Literal => "as its text describes it, without a ground node",
            Direction::Upstream => "against the arrows, with a ground node",
        };
        methods.say(format!("Pathway activities came from a directed random walk ({paper}) {way}, at restart probability {restart}, with the graph from {graph} and the pathways from {pathways}."));
        match self.links {
            Links::Anti => methods.say(
                "Only genes whose methylation and expression go opposite ways were linked across layers.",
            ),
            Links::None => methods.say("Layers were not linked."),
            Links::All => {}
        }
        if self.test == GeneTest::Deseq2 {
            let paper = methods.cite(Work::Love2014);
            methods.say(format!("Counts were weighed by the Wald test of DESeq2 ({paper})."));
        }
        if self.patient_median {
            methods.say("A missing value was filled with the patient's median.");
        }
    }
}
