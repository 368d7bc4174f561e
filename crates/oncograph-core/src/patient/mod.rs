//! Patient and group networks (Lee et al. 2020).
//!
//! A [`Reference`] is fitted on normal samples. A [`background`] says which gene pairs are edges. [`Networks`]
//! joins the two with the patients, in factored form, and gives any patient's [`PatientEdge`]s and the
//! cohort's [`GroupNetwork`]. Its [`Method`] says what an edge weighs, and [`Weights`] gives an edge in all patients.

pub mod background;
mod calibration;
pub mod classify;
pub mod compare;
mod departure;
mod edges;
mod exact_test;
mod group;
mod method;
mod mismatch;
mod networks;
pub mod propagation;
mod reference;
mod shift;
pub mod subtypes;
#[cfg(test)]
mod tests;
mod weights;

pub use calibration::{Calibration, EdgeTest};
pub use edges::{Class, PatientEdge};
pub use exact_test::ExactTest;
pub use group::{GroupEdge, GroupGene, GroupNetwork};
pub use method::Method;
pub use mismatch::{BatchSign, Mismatch};
pub use networks::Networks;
pub use reference::Reference;
pub use weights::Weights;
