//! What every analysis has in common.

use std::env;
use std::fmt::Debug;

use oncograph_core::patient::Reference;
use oncograph_core::prep::Filter;
use oncograph_core::{Observer, Result};
use oncograph_results::schema::Tables;
use oncograph_results::{Kind, Manifest, Methods, Results};
use serde_json::{Map, Value, json};

use crate::BUILD;
use crate::cohort::{Cohort, Layer, Role};
use crate::job::Job;
use crate::settings::Settings;
use crate::study::{LayerKind, Study};

/// The rows that show which share of a layer passes the filter.
const SAMPLED_ROWS: usize = 256;

/// An analysis of a cohort. Whatever implements it holds its options.
///
/// ```
/// use oncograph::analyses::Differential;
/// use oncograph::{Analysis, Cohort, Job, Study};
///
/// let example = oncograph::example();
/// let (expression, clinical) = (Some(example.expression.into()), vec![example.clinical.into()]);
/// let study = Study { expression, clinical, class: Some("sex".into()), ..Study::default() };
/// let job = Job::default();
/// let results = Differential::default().run(&Cohort::load(study, &job)?, &job)?;
/// let first = results.tables.differential.iter().next().unwrap();
/// assert!(first.q < 1e-10 && first.layer == "expression");
/// # Ok::<(), oncograph::Error>(())
/// ```
pub trait Analysis: Settings {
    /// Which one it is.
    const KIND: Kind;
    /// Whether its work can be divided into shards.
    const IS_DIVISIBLE: bool = false;
    /// Whether it takes layers, and not only the clinical side of a study.
    const READS_LAYERS: bool = true;
    /// Whether it looks at the outcome, if the study has one.
    const READS_OUTCOME: bool = true;

    /// The struct of its tables.
    type Tables: Tables + Default;

    /// Checks the options and the cohort, quickly, and returns the work itself.
    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<Self::Tables>>;

    /// The megabytes that it takes beside the cohort. docs/check.md has the calibration.
    fn memory(&self, size: &Size) -> f64;

    /// Writes its part of the Methods of a paper.
    fn methods(&self, tables: &Self::Tables, study: &Study, methods: &mut Methods);

    /// Reads the cohort of a study file and of the settings that were `given` beside it.
    fn load(&mut self, file: Study, given: Study, job: &Job) -> Result<Cohort> {
        Cohort::load(file.overridden_by(given)?, job)
    }

    /// Analyses a cohort.
    fn run(&self, cohort: &Cohort, job: &Job) -> Result<Results<Self::Tables>> {
        let (mut options, view) = (self.clone(), cohort.view());
        options.name_inputs();
        execute(&options, &view, job, options.plan(&view, job)?)
    }

    /// The same for a cohort that has no further use, whose memory may then serve the results.
    fn run_once(&self, cohort: Cohort, job: &Job) -> Result<Results<Self::Tables>> {
        self.run(&cohort, job)
    }
}

/// The work of an analysis that has been checked.
pub trait Computation<T>: FnOnce() -> Result<Results<T>> {}

impl<T, F: FnOnce() -> Result<Results<T>>> Computation<T> for F {}

/// Does the planned `work` of an analysis, if it fits in memory.
pub(crate) fn execute<A: Analysis>(
    options: &A,
    cohort: &Cohort,
    job: &Job,
    work: impl Computation<A::Tables>,
) -> Result<Results<A::Tables>> {
    reserve(options, cohort, job)?;
    Ok(recorded(work()?, options, cohort, job))
}

/// Refuses an analysis that would not fit in memory.
pub(crate) fn reserve<A: Analysis>(options: &A, cohort: &Cohort, job: &Job) -> Result<()> {
    job.reserve(A::KIND.name(), (1e6 * options.memory(&Size::of(cohort))) as usize)
}

/// Adds what is needed to repeat an analysis.
pub(crate) fn recorded<A: Analysis>(
    mut results: Results<A::Tables>,
    options: &A,
    cohort: &Cohort,
    job: &Job,
) -> Results<A::Tables> {
    record(&mut results.manifest, A::KIND.name(), options.to_map(), Some(cohort), job);
    results
}

/// Completes a manifest, whose own parameters are those that were settled on the way. It takes the job's timings.
pub(crate) fn record(
    manifest: &mut Manifest,
    command: &str,
    mut options: Map<String, Value>,
    cohort: Option<&Cohort>,
    job: &Job,
) {
    (manifest.version, manifest.build) = (env!("CARGO_PKG_VERSION").into(), BUILD.into());
    (manifest.command, manifest.seed) = (command.into(), job.seed().0);
    job.take_stages().iter().for_each(|(stage, seconds)| manifest.spend(stage, *seconds));
    options.append(&mut manifest.parameters);
    manifest.parameters = options;
    let Some(cohort) = cohort else { return };
    manifest.parameters.extend(cohort.study.given());
    manifest.scales = cohort.layers.iter().map(|layer| (layer.name.clone(), json!(layer.scale))).collect();
    let log = cohort.log();
    (manifest.inputs, manifest.notes, manifest.memory_checksum) =
        (log.inputs, log.notes, log.memory_checksum);
    manifest.warnings.splice(0..0, log.warnings);
}

/// What memory grows with. All but the threads are in millions.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    /// The values of all layers.
    pub values: f64,
    /// Those of the first layer's usable features.
    pub usable: f64,
    /// Those of them that are compared with normal samples: all or none.
    pub compared: f64,
    /// The edges of the propagation, which are 1% of each layer's pairs.
    pub links: f64,
    /// Pairs of samples.
    pub sample_pairs: f64,
    /// The samples.
    pub samples: f64,
    /// The threads.
    pub threads: usize,
}

impl Size {
    /// That of a cohort, on the current threads.
    pub fn of(cohort: &Cohort) -> Self {
        let features: Vec<f64> = cohort.layers.iter().map(usable_features).collect();
        let (first, samples) = (&cohort.layers[0], cohort.samples.len() as f64);
        let usable = features[0] * first.values.samples().len() as f64 / 1e6;
        let normals = cohort.select_with_duplicates(Role::Reference, &[first]).used.len();
        let is_compared = first.kind == LayerKind::Expression && normals >= Reference::MIN_SAMPLES;
        Self {
            values: cohort.layers.iter().map(|layer| layer.values.values().len() as f64 / 1e6).sum(),
            usable,
            compared: if is_compared { usable } else { 0.0 },
            links: features.iter().map(|features| features * features / 200e6).sum(),
            sample_pairs: samples * samples / 1e6,
            samples: samples / 1e6,
            threads: rayon::current_num_threads(),
        }
    }

    /// The megabytes of one fit of the default model. Kernels are factored where samples outnumber features.
    pub(crate) fn of_fit(&self) -> f64 {
        20.0 + 12.0 * self.compared + (16.0 * self.sample_pairs).min(8.0 * self.values)
    }

    /// The megabytes of the gene tests and the walk.
    pub(crate) fn of_walk(&self) -> f64 {
        60.0 + 8.0 * self.values + 60e3 * self.samples
    }
}

fn usable_features(layer: &Layer) -> f64 {
    let rows: Vec<usize> =
        layer.rows.iter().copied().step_by(layer.rows.len().div_ceil(SAMPLED_ROWS)).collect();
    let columns = Vec::from_iter(0..layer.values.samples().len());
    let verdicts =
        layer.kind.filter(Filter::FOR_CORRELATIONS).apply(&layer.values.select(&rows, &columns), &columns);
    (layer.rows.len() * verdicts.iter().filter(|verdict| verdict.is_none()).count()) as f64
        / rows.len() as f64
}
