//! Files that list or describe genes: sets, positions, probes and diseases.

pub(super) mod diseases;
pub(super) mod gene_sets;
pub(super) mod gtf;
pub(super) mod id_list;
pub(super) mod probe_genes;
pub(super) mod reactome_mapping;
