//! Pathway survival analysis and patient-specific gene networks from multi-omics cancer cohorts.
//!
//! A [`Study`] names the files and columns of a cohort. [`Cohort::load`] reads them, joins them by id and
//! puts them on one scale. Each function of [`workflow`] takes a cohort and returns an [`Analysis`]: named
//! tables and a summary, which an [`OutputFolder`] writes whole or not at all. A [`Job`] carries the seed, and
//! an [`Observer`] for progress and cancellation. Work runs on the current Rayon pool.
//!
//! ```
//! use oncograph::workflow::{self, CorrelateOptions};
//! use oncograph::{Cohort, Job, OutputFolder, Study};
//!
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path();
//! let file = folder.join("expression.csv");
//! std::fs::write(&file, "gene,a,b,c,d\nESR1,1.1,2.0,3.2,4.1\nGATA3,2.0,3.1,4.1,5.2\nEGFR,3.0,1.5,1.4,3.1\n")?;
//!
//! let (study, job) = (Study { expression: Some(file), ..Study::default() }, Job::default());
//! let analysis = workflow::correlate(Cohort::load(&study, &job)?, &CorrelateOptions::default(), &job)?;
//!
//! let edges = analysis.table("edges").unwrap();
//! assert_eq!(edges.rows(), 1);
//! assert_eq!(edges.column("gene_b").unwrap().text(0), Some("GATA3"));
//! OutputFolder::new(folder.join("results"), "correlate")?.write(&analysis)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Data that is already in memory stands in for the study's paths. Here a model is trained on the built-in lung
//! cancer cohort, stored in the program's own format, and applied:
//!
//! ```
//! use oncograph::cohort::InMemory;
//! use oncograph::workflow::{self, PredictOptions, TrainOptions};
//! use oncograph::{Cohort, Job, OutputFolder, Records, Study};
//!
//! let example = oncograph::example();
//! let study = Study {
//!     expression: Some("genes".into()),
//!     clinical: vec!["patients".into()],
//!     time: Some("os_days".into()),
//!     event: Some("os_event".into()),
//!     covariates: vec!["age".into(), "stage".into()],
//!     ..Study::default()
//! };
//! let memory = InMemory {
//!     matrices: [("genes".into(), example.expression)].into(),
//!     records: [("patients".into(), Records::from(&example.clinical))].into(),
//!     ..InMemory::default()
//! };
//! let job = Job::default();
//! let cohort = Cohort::load_with(&study, memory, &job)?;
//!
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path();
//! OutputFolder::new(folder, "train")?.write(&workflow::train(&cohort, &TrainOptions::default(), &job)?)?;
//! let model = workflow::read_model(folder)?;
//! let scored = workflow::predict(&model, &cohort, &PredictOptions::default(), &job)?;
//! assert_eq!(scored.table("predictions").unwrap().rows(), 515);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An observer can stop any workflow:
//!
//! ```
//! use oncograph::{ComputeError, Error, Job, Observer, workflow};
//!
//! struct Impatient;
//!
//! impl Observer for Impatient {
//!     fn advance(&self, _steps: usize) -> Result<(), ComputeError> {
//!         Err(ComputeError::Cancelled)
//!     }
//! }
//!
//! let outcome = workflow::demo(&Default::default(), None, &Job::new(1, &Impatient));
//! assert!(matches!(outcome, Err(Error::Core(ComputeError::Cancelled))));
//! ```
//!
//! # Features
//!
//! Both are on by default: `cli` has the program, and `fetch` the downloads with their TLS. The crates
//! `oncograph-core`, `oncograph-io` and `oncograph-report` have the methods, the formats and the figures.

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
pub use oncograph_core::data::{Column, Matrix, Records, Table};
pub use oncograph_core::patient::Networks;
pub use oncograph_core::{Error as ComputeError, Observer, Silent};
pub use oncograph_io::builtin::{Example, example};
pub use oncograph_report::figures::Figure;
pub use output::{Format, OutputFolder, ReportOptions, report};
pub use study::Study;

/// The version, with a hash of the code that computes results.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("ONCOGRAPH_BUILD"));
