//! The numerical methods of oncograph: numbers in, numbers out, with no files, network or terminal.
//!
//! Imports run one way. [`data`] holds the labelled types, [`kernel`] the tuned loops and [`stats`] the general
//! statistics. [`prep`] turns raw layers into comparable values, [`differential`] tests single genes, and [`learn`]
//! has the general models. [`pathway`] (Kim et al. 2018) and [`patient`] (Lee et al. 2020) build on those, and neither
//! imports the other. [`risk`] joins the two in one predictive model, and [`validation`] says how well models predict.
//!
//! Whatever learns from data is fitted on a list of training samples and then applied to others.

mod choice;
pub mod data;
pub mod differential;
mod error;
pub mod kernel;
pub mod learn;
mod observer;
pub mod pathway;
pub mod patient;
pub mod prep;
pub mod random;
pub mod risk;
pub mod stats;
pub mod validation;

pub use choice::Choice;
pub use error::{Error, Result, Spelling, spell};
pub use observer::{Observer, Silent};
