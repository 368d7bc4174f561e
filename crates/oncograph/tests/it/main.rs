//! The program, run as a user would on made-up files.

mod architecture;
mod classify;
mod clinical;
#[cfg(feature = "fetch")]
mod connections;
mod covariates;
mod description;
mod determinism;
mod differential;
mod faults;
#[cfg(feature = "fetch")]
mod fetch;
mod folder;
mod formats;
#[cfg(unix)]
mod interruptions;
mod layouts;
mod library;
mod made_up;
mod mutations;
mod network_methods;
mod network_nulls;
mod networks;
mod outcomes;
mod pathways;
mod prediction;
mod propagate;
mod real_files;
mod refusals;
mod report;
mod safe_results;
mod samples;
#[cfg(feature = "fetch")]
mod server;
mod shards;
mod small_study;
mod stored;
mod studies;
mod to_genes;
#[cfg(feature = "fetch")]
mod xena;
