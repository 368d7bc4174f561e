//! What several analyses have in common.

pub mod enrichment;
pub mod features;
pub mod gene_test;
pub mod graph_tables;
pub mod methods;
pub mod models;
pub mod pathway_genes;
pub mod pathway_inputs;
pub mod risk;
pub mod stored;
