//! One command with all its settings. The program and the Python package each build a [`Request`], and show its
//! [`Answer`] in their own way.

mod usage;

use std::fmt::Debug;
use std::path::PathBuf;

use oncograph_core::data::Table;
use oncograph_core::{Choice, Error, Observer, Result, require};
use oncograph_io::Input;
use oncograph_results::{Kind, Results, Whole};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::usage::Usage;
use crate::analyses::{AnyAnalysis, with_options};
use crate::analysis::Analysis;
use crate::cohort::{Cohort, Log};
use crate::files::{Convert, EdgeQuery, Edges, Inspect};
use crate::job::Job;
use crate::output::{Format, OutputFolder, Report};
use crate::run::Run;
use crate::settings::{Settings, settings};
use crate::shard_mode::Shard;
use crate::shards::Merge;
use crate::study::Study;

const MOST_THREADS: usize = 1024;

/// What to do, with its options.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, clippy::large_enum_variant)]
pub enum Command {
    Analyse(AnyAnalysis),
    Run(Run),
    Demo(Run),
    Merge(Merge),
    Edges(Edges),
    Report(Report),
    Inspect(Inspect),
    Convert(Convert),
    #[cfg(feature = "fetch")]
    Fetch(crate::fetch::Fetch),
}

settings! {
    /// How a command runs.
    pub struct Running: "Running" {
        /// A study file with any of the cohort's options as keys; those that are given beside it win
        study: Option<PathBuf>,
        /// The seed of all random choices; the same seed gives the same results at any number of threads
        seed: u64 = Job::DEFAULT_SEED,
        /// The folder for the results [default: oncograph-COMMAND]
        out: Option<PathBuf> as "DIR",
        /// Replace the folder's results even if they were made from other inputs
        overwrite: bool,
        /// The format of the tables
        format: Format,
        /// The number of threads [default: one for each core]
        threads: Option<usize>,
        /// Show only warnings and errors
        quiet: bool,
        /// Compute only the Ith of N shares of the folds and permutations, for `merge`
        [Joined] shard: Option<Shard> as "I/N",
    }
}

/// A command, its cohort, and how to run it.
///
/// ```
/// use oncograph::request::{Answer, Request, Usage};
///
/// let genes = oncograph::Input { path: "<genes>".into(), ..oncograph::example().expression.into() };
/// let settings = serde_json::json!({ "expression": "<genes>", "min_r": 0.95 });
/// let request = Request::new(&Usage::of("correlate").unwrap(), settings.as_object().unwrap(), vec![genes])?;
/// let Answer::Results(results) = request.answer(None, &oncograph::Silent)? else { panic!() };
/// assert!(results.table("edges").unwrap().rows() > 0);
/// # Ok::<(), oncograph::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Request {
    pub command: Command,
    /// What is given beside the study file.
    #[serde(default)]
    pub study: Study,
    #[serde(default)]
    pub running: Running,
}

/// What a command gives.
#[allow(clippy::large_enum_variant, reason = "there is one value")]
pub enum Answer {
    /// Those of an analysis, a run or `fetch`.
    Results(Results),
    /// That of `convert`, and how its files were read.
    Table(Table, Log),
    /// That of `edges`.
    Edges(EdgeQuery),
    /// Those of `inspect`.
    Facts(Value),
    /// That of `report`: the folder, and whether it leaves out the patients.
    Report(PathBuf, bool),
}

impl Request {
    /// A request from settings by name. Where one has the name of one of `inputs`, it stands for that.
    pub fn new(usage: &Usage, settings: &Map<String, Value>, inputs: Vec<Input>) -> Result<Self> {
        fn take<S: Settings>(usage: &Usage, settings: &Map<String, Value>, inputs: &[Input]) -> Result<S> {
            // Two sets of options may have one name, as `convert` and a study have.
            let groups: Vec<&str> = S::fields().iter().map(|field| field.group).collect();
            let is_meant = |name: &String| {
                usage
                    .fields
                    .iter()
                    .chain(&usage.unused)
                    .any(|field| field.name == name && groups.contains(&field.group))
            };
            let mut taken =
                S::from_map(&settings.clone().into_iter().filter(|(name, _)| is_meant(name)).collect())?;
            taken.bind(inputs);
            Ok(taken)
        }

        for name in settings.keys() {
            require!(
                usage.fields.iter().chain(&usage.unused).any(|field| field.name == name),
                "`{}` has no option `{name}`",
                usage.name
            );
        }
        let command = match (usage.name, Kind::named(usage.name)) {
            (_, Some(kind)) => {
                let mut analysis = AnyAnalysis::new(kind, settings)?;
                with_options!(&mut analysis, |options| options.bind(&inputs));
                Command::Analyse(analysis)
            }
            ("run", _) => Command::Run(take(usage, settings, &inputs)?),
            ("demo", _) => Command::Demo(take(usage, settings, &inputs)?),
            ("merge", _) => Command::Merge(take(usage, settings, &inputs)?),
            ("edges", _) => Command::Edges(take(usage, settings, &inputs)?),
            ("report", _) => Command::Report(take(usage, settings, &inputs)?),
            ("inspect", _) => Command::Inspect(take(usage, settings, &inputs)?),
            ("convert", _) => Command::Convert(take(usage, settings, &inputs)?),
            #[cfg(feature = "fetch")]
            ("fetch", _) => Command::Fetch(take(usage, settings, &inputs)?),
            (name, _) => return Err(Error::Options(format!("there is no command `{name}`"))),
        };
        let running: Running = take(usage, settings, &inputs)?;
        require!(
            running.threads.is_none_or(|threads| (1..=MOST_THREADS).contains(&threads)),
            "⟨threads⟩ must be from 1 to {MOST_THREADS}"
        );
        require!(
            running.shard.is_none() || !settings.contains_key("format"),
            "⟨shard⟩ cannot be used with ⟨format⟩; give that to `merge`"
        );
        Ok(Self { command, study: take(usage, settings, &inputs)?, running })
    }

    /// Takes the folder of `out`, if the command writes one. Without that option it has a default only if `is_needed`.
    pub fn folder(&self, is_needed: bool) -> Result<Option<OutputFolder>> {
        let Running { out, overwrite, format, shard, .. } = &self.running;
        let command = match &self.command {
            Command::Analyse(analysis) => analysis.kind().name(),
            Command::Run(_) => Whole::Run.name(),
            Command::Demo(_) => Whole::Demo.name(),
            Command::Merge(merge) => merge.kind()?.name(),
            #[cfg(feature = "fetch")]
            Command::Fetch(fetch) => fetch.command()?,
            Command::Edges(_) | Command::Report(_) | Command::Inspect(_) | Command::Convert(_) => {
                return Ok(None);
            }
        };
        let suffix = shard.map(|shard| format!("-shard-{}", shard.number)).unwrap_or_default();
        let default = || format!("oncograph-{}{suffix}", command.trim_start_matches("fetch ")).into();
        let Some(path) = out.clone().or_else(|| is_needed.then(default)) else { return Ok(None) };
        let folder = shard.map_or_else(
            || OutputFolder::new(&path, command),
            |shard| OutputFolder::for_shard(&path, shard),
        )?;
        Ok(Some(folder.with_format(*format).with_overwrite(*overwrite)))
    }

    /// Carries the command out, and writes its results into `folder`.
    pub fn answer(self, folder: Option<&OutputFolder>, observer: &dyn Observer) -> Result<Answer> {
        let Self { command, study, running } = self;
        let job = Job::new(running.seed, observer);
        let file = running.study.as_deref().map(Study::from_file).transpose()?.unwrap_or_default();
        let results = match command {
            Command::Analyse(mut analysis) => {
                let cohort = with_options!(&mut analysis, |options| {
                    let cohort = options.load(file, study, &job)?;
                    folder.map_or(Ok(()), |folder| folder.admit(&cohort, options)).map(|()| cohort)?
                });
                match running.shard {
                    Some(shard) => shard.compute(&analysis, &cohort, job)?,
                    None => with_options!(&analysis, |options| options.run_once(cohort, &job)?.erased()),
                }
            }
            Command::Run(run) => {
                let cohort = Cohort::load(file.overridden_by(study)?, &job)?;
                folder.map_or(Ok(()), |folder| folder.admit(&cohort, &run))?;
                run.run(&cohort, folder, &job)?
            }
            Command::Demo(run) => run.demo(folder, &job)?,
            Command::Merge(merge) => merge
                .run(Some(file.overridden_by(study)?).filter(|study| *study != Study::default()), observer)?,
            #[cfg(feature = "fetch")]
            Command::Fetch(fetch) => fetch.run(&job)?.erased(),
            Command::Edges(edges) => return edges.query().map(Answer::Edges),
            Command::Report(report) => {
                return report.write().map(|hides| Answer::Report(report.folder, hides));
            }
            Command::Inspect(inspect) => return inspect.facts().map(Answer::Facts),
            Command::Convert(convert) => {
                return convert.run(observer).map(|(table, log)| Answer::Table(table, log));
            }
        };
        if let Some(folder) = folder {
            observer.begin("Writing", 0);
            folder.write(&results)?;
        }
        Ok(Answer::Results(results))
    }
}

/// Does `work` on a pool of its own, which unlike a global one also works after a fork. By default it has a thread for
/// each core.
pub fn on_threads<T: Send>(threads: Option<usize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|error| Error::system("threads".as_ref())(std::io::Error::other(error)))?.install(work)
}
