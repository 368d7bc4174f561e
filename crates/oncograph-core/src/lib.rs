//! The numerical methods of oncograph: numbers in, numbers out, with no files, network or terminal.
//!
//! Imports run one way. [`data`] holds the labelled types. [`kernel`] has the tuned loops, [`stats`] and
//! [`learn`] the general statistics, and [`prep`] turns raw layers into comparable values. [`pathway`]
//! (Kim et al. 2018) and [`patient`] (Lee et al. 2020) build on those, and neither imports the other.
//! [`risk`] joins the two in one predictive model.
//!
//! Whatever learns from data is fitted on a list of training samples and then applied to others.

pub mod data;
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

pub use error::{Error, Result};
pub use observer::{Observer, Silent};
