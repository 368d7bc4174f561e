//! The program, run as a user would on made-up files.

mod classify;
mod description;
mod folder;
mod networks;
mod pathways;
mod propagate;
mod refusals;
mod small_study;
mod studies;
