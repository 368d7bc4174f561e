//! The program, run as a user would on made-up files.

mod classify;
mod clinical;
mod description;
mod faults;
mod differential;
mod folder;
mod layouts;
mod networks;
mod pathways;
mod prediction;
mod propagate;
mod refusals;
mod small_study;
mod studies;
mod to_genes;
