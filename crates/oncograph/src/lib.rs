//! Pathway survival analysis and patient-specific gene networks from multi-omics cancer cohorts.
//!
//! A [`Study`] names the data and columns of a cohort. Each [`Input`] is a path or data in memory. [`Cohort::load`]
//! joins them by id and puts them on one scale. Each of the [`analyses`] is a struct of options that implements
//! [`Analysis`], and gives [`Results`]: typed [`tables`] and findings, which an [`OutputFolder`] writes whole or not
//! at all. A [`Job`] carries the seed, and an [`Observer`] for progress and cancellation. Work runs on the current
//! Rayon pool.
//!
//! ```
//! use oncograph::analyses::Correlate;
//! use oncograph::{Analysis, Cohort, Job, Matrix, OutputFolder, Study};
//!
//! let ids = |ids: &[&str]| ids.iter().map(|id| id.to_string()).collect();
//! let values = vec![1.1, 2.0, 3.2, 4.1, 2.0, 3.1, 4.1, 5.2, 3.0, 1.5, 1.4, 3.1];
//! let matrix = Matrix::new(ids(&["ESR1", "GATA3", "EGFR"]), ids(&["a", "b", "c", "d"]), values)?;
//!
//! let job = Job::default();
//! let cohort = Cohort::load(Study { expression: Some(matrix.into()), ..Study::default() }, &job)?;
//! let results = Correlate { min_r: Some(0.9), ..Correlate::default() }.run(&cohort, &job)?;
//!
//! let edge = results.tables.edges.iter().next().unwrap();
//! assert_eq!((&*edge.gene_a, &*edge.gene_b, edge.r > 0.99), ("ESR1", "GATA3", true));
//! # let folder = tempfile::tempdir()?;
//! OutputFolder::new(&folder, "correlate")?.write(&results.erased())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`train`] and [`predict`] show a model on the built-in cohort, and the crate's `examples` have whole programs. An
//! observer can stop any analysis:
//!
//! ```
//! use oncograph::{Error, Job, Observer, Run};
//!
//! struct Impatient;
//!
//! impl Observer for Impatient {
//!     fn advance(&self, _steps: usize) -> Result<(), Error> {
//!         Err(Error::Cancelled)
//!     }
//! }
//!
//! assert!(matches!(Run::default().demo(None, &Job::new(1, &Impatient)), Err(Error::Cancelled)));
//! ```
//!
//! # Features
//!
//! Both are on by default: `cli` has the program, and `fetch` the downloads with their TLS.

pub mod analyses;
mod analysis;
#[cfg(feature = "cli")]
pub mod cli;
pub mod cohort;
#[cfg(feature = "fetch")]
pub mod fetch;
pub mod files;
mod job;
mod methods;
mod output;
pub mod request;
mod run;
pub mod settings;
mod shard_mode;
mod shards;
pub mod study;

use std::sync::Arc;

pub use analysis::{Analysis, Computation, Size};
pub use cohort::Cohort;
pub use job::Job;
pub use methods::figures;
pub use oncograph_core::data::{Column, EdgeList, GeneSet, Matrix, Records, Table};
pub use oncograph_core::kernel::walk::Direction;
pub use oncograph_core::pathway::Links;
pub use oncograph_core::patient::{Class, Method};
pub use oncograph_core::prep::Scale;
pub use oncograph_core::random::Seed;
pub use oncograph_core::{Choice, Error, Observer, Result, Silent, Spelling, spell};
pub use oncograph_io::builtin::{Example, example};
pub use oncograph_io::store::Model;
pub use oncograph_io::{Data, Input, Stored};
pub use oncograph_report::Figure;
pub use oncograph_results::{InputFile, Kind, Manifest, Methods, Results, Work, schema, statements, tables};
pub use output::{Format, OutputFolder, Privacy, Report};
pub use run::Run;
pub use shard_mode::Shard;
pub use shards::Merge;
pub use study::Study;

/// The version, with a hash of the code that computes results.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("ONCOGRAPH_BUILD"));

/// Fits a model on every patient who has the outcome, and gives it with what to know before trusting it.
/// [`Stored::write`] stores it, and [`Model::open`] reads it back.
///
/// ```
/// use oncograph::analyses::Train;
/// use oncograph::{Cohort, Job, Study};
///
/// let example = oncograph::example();
/// let study = Study {
///     expression: Some(example.expression.into()),
///     clinical: vec![example.clinical.into()],
///     time: Some("os_days".into()),
///     event: Some("os_event".into()),
///     covariates: vec!["age".into(), "stage".into()],
///     ..Study::default()
/// };
/// let job = Job::default();
/// let cohort = Cohort::load(study, &job)?;
/// let (model, warnings) = oncograph::train(&cohort, &Train::default(), &job)?;
/// assert!(warnings.is_empty());
///
/// let scored = oncograph::predict(&model, &cohort, &job)?;
/// assert_eq!(scored.tables.predictions.iter().filter(|patient| patient.risk.is_finite()).count(), 515);
/// # Ok::<(), oncograph::Error>(())
/// ```
pub fn train(
    cohort: &Cohort,
    options: &analyses::Train,
    job: &Job,
) -> Result<(Arc<Model>, Vec<statements::Warning>)> {
    let results = options.run(cohort, job)?;
    Ok((results.model()?, results.manifest.warnings))
}

/// Scores every patient of a cohort, and with their outcome validates the model. [`analyses::Predict`] has options.
pub fn predict(model: &Arc<Model>, cohort: &Cohort, job: &Job) -> Result<Results<tables::PredictTables>> {
    analyses::Predict { model: model.clone().into(), ..Default::default() }.run(cohort, job)
}
