//! Pathway survival analysis and patient-specific gene networks from multi-omics cancer cohorts.
//!
//! A [`Study`] names the files and columns of a cohort. [`Cohort::load`] reads them, joins them by id and
//! puts them on one scale. Each function of [`workflow`] takes a cohort and returns an [`Analysis`]: named
//! tables and a summary, which an [`OutputFolder`] writes whole or not at all.

mod analysis;
#[cfg(feature = "cli")]
pub mod cli;
pub mod cohort;
mod error;
mod job;
mod output;
pub mod study;
use oncograph_io::words;
pub mod workflow;

pub use analysis::Analysis;
pub use cohort::Cohort;
pub use error::{Error, Result};
pub use job::Job;
pub use oncograph_core::data::{Column, Matrix, Table};
pub use oncograph_core::{Observer, Silent};
pub use oncograph_report::figures::Figure;
pub use output::{Format, OutputFolder, ReportOptions, report};
pub use study::Study;
