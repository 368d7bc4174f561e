//! A command line, checked and then carried out. The program and the Python package share this.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use oncograph_core::patient::Networks;
use oncograph_io::store;
use serde::Serialize;

use super::args::{AnalysisArgs, Command, DivisibleArgs, OutputArgs, StoredArgs};
use super::files::spell_facts;
use crate::cohort::{InMemory, Log};
use crate::workflow::{self, Divisible, EdgeQuery, Model, PredictOptions, Shards};
use crate::{Analysis, Cohort, Error, Job, Observer, OutputFolder, ReportOptions, Result, Study, Table};

/// A command with its flags.
#[derive(Debug)]
pub struct Request(pub(super) Command);

/// What a command gives.
#[allow(clippy::large_enum_variant, reason = "there is one value")]
pub enum Answer {
    /// That of an analysis or of `fetch`.
    Analysis(Analysis),
    /// That of `convert`, and how its files were read.
    Table(Table, Log),
    /// That of `edges`.
    Edges(EdgeQuery),
    /// That of `inspect`, `completions` or `edges --graphml`.
    Text(Vec<u8>),
    /// That of `report`: the folder, and what its report holds.
    Report(PathBuf, ReportOptions),
}

impl Request {
    /// Parses the program's name and its arguments.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> std::result::Result<Self, clap::Error> {
        Command::try_parse_from(arguments).map(Self)
    }

    /// Every command and flag, with its help.
    pub fn grammar() -> clap::Command {
        Command::command()
    }

    /// Takes the folder of `--out`, if the command writes one. Without that flag it has a default only if
    /// `is_needed`.
    pub fn folder(&self, is_needed: bool) -> Result<Option<OutputFolder>> {
        let (command, OutputArgs { out, overwrite, format, .. }) = self.output();
        let command = match &self.0 {
            Command::Merge(args) => Shards::open(&args.shards)?.analysis().command(),
            #[cfg(feature = "fetch")]
            Command::Fetch(args) => args.options.command()?,
            _ => match command {
                Some(command) => command,
                None => return Ok(None),
            },
        };
        let shard = match &self.0 {
            Command::Evaluate(DivisibleArgs { shard, .. })
            | Command::Pathways(DivisibleArgs { shard, .. })
            | Command::Classify(DivisibleArgs { shard, .. }) => *shard,
            _ => None,
        };
        let suffix = shard.map(|shard| format!("-shard-{}", shard.number())).unwrap_or_default();
        let default = || format!("oncograph-{}{suffix}", command.trim_start_matches("fetch ")).into();
        let open = |path| match shard {
            None => OutputFolder::new(path, command),
            Some(shard) => OutputFolder::for_shard(path, shard.number()),
        };
        out.or_else(|| is_needed.then(default))
            .map(|path| Ok(open(path)?.with_format(format).with_overwrite(overwrite)))
            .transpose()
    }

    /// Does `work` on as many threads as were asked for.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let threads = self.output().1.effort.threads.map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| Error::system("threads".as_ref())(io::Error::other(error)))?.install(work)
    }

    /// Carries the command out, on files or on the data in `memory`, and writes an analysis into `folder`.
    pub fn answer(
        &self,
        memory: InMemory,
        folder: Option<&OutputFolder>,
        observer: &dyn Observer,
    ) -> Result<Answer> {
        let context = Context { memory, folder, observer };
        let analysis = match &self.0 {
            Command::Demo { options, run } => workflow::demo(options, folder, &Job::new(run.seed, observer)),
            Command::Run { study, args } => context.load(args, study.as_ref(), |cohort, options, job| {
                workflow::run(&cohort, options, folder, job)
            }),
            Command::Check { study, args } => context
                .load(args, study.as_ref(), |cohort, options, job| workflow::check(&cohort, options, job)),
            Command::Differential(args) => context.on_cohort(args, workflow::differential),
            Command::Train(args) => context.on_cohort(args, workflow::train),
            Command::Propagate(args) => context.on_cohort(args, workflow::propagate),
            Command::Correlate(args) => context.load(args, None, workflow::correlate),
            Command::Networks(args) => context.load(args, None, workflow::into_networks),
            Command::Pathways(args) => context.divide(args, Divisible::Pathways, workflow::pathways),
            Command::Evaluate(args) => context.divide(args, Divisible::Evaluate, workflow::evaluate),
            Command::Classify(args) => context.divide(args, Divisible::Classify, workflow::classify),
            Command::Compare(args) => context.on_store(args, workflow::compare),
            Command::Subtypes { args, options } => context
                .on_store(args, |networks, cohort, job| workflow::subtypes(networks, cohort, options, job)),
            Command::Predict { model, args } => context.predict(model, args),
            Command::Merge(args) => {
                let shards = Shards::open(&args.shards)?.with_diseases(args.diseases.clone());
                let named = Some(args.cohort.study(None)?).filter(|named| *named != Study::default());
                let job = Job::new(shards.seed(), observer);
                let mut cohort =
                    Cohort::load_with(named.as_ref().unwrap_or(shards.study()), context.memory, &job);
                if let (Err(Error::Input { remedy, .. }), None) = (&mut cohort, named) {
                    *remedy =
                        "the shards were computed from it; if it has moved, name the cohort with --study"
                            .into();
                }
                workflow::merge(&shards, &cohort?, &job)
            }
            #[cfg(feature = "fetch")]
            Command::Fetch(args) => workflow::fetch(&args.options, &Job::new(Job::DEFAULT_SEED, observer)),
            Command::Inspect(args) => {
                return Ok(Answer::Text(
                    spell_facts(&workflow::inspect(&args.file, &args.options)?, args.json).into(),
                ));
            }
            Command::Convert(args) => {
                args.check()?;
                let (table, log) = workflow::convert(&args.files, &args.options)?;
                observer.advance(0)?;
                if !args.is_printed() {
                    args.write(&table)?;
                }
                return Ok(Answer::Table(table, log));
            }
            Command::Edges(args) => {
                let query = workflow::edges(&args.folder, &args.options)?;
                return Ok(if args.graphml { Answer::Text(query.graphml()?) } else { Answer::Edges(query) });
            }
            Command::Report(args) => {
                let stated = (args.options.no_patients || args.with_patients).then_some(args.options);
                return Ok(Answer::Report(args.folder.clone(), crate::report(&args.folder, stated)?));
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Self::grammar(), "oncograph", &mut script);
                return Ok(Answer::Text(script));
            }
        }?;
        if let Some(folder) = folder {
            observer.begin("Writing", 0);
            folder.write(&analysis)?;
        }
        Ok(Answer::Analysis(analysis))
    }

    /// The name of an analysis, and how any command runs.
    pub(super) fn output(&self) -> (Option<&'static str>, OutputArgs) {
        let unnamed = |effort| (None, OutputArgs { effort, ..OutputArgs::default() });
        let (name, run) = match &self.0 {
            Command::Demo { run, .. } => ("demo", run),
            Command::Run { args, .. } => ("run", &args.run),
            Command::Check { args, .. } => ("check", &args.run),
            Command::Differential(args) => ("differential", &args.run),
            Command::Pathways(own) => ("pathways", &own.args.run),
            Command::Evaluate(own) => ("evaluate", &own.args.run),
            Command::Classify(own) => ("classify", &own.args.run),
            Command::Train(args) => ("train", &args.run),
            Command::Predict { args, .. } => ("predict", &args.run),
            Command::Correlate(args) => ("correlate", &args.run),
            Command::Networks(args) => ("networks", &args.run),
            Command::Compare(args) => ("compare", &args.run),
            Command::Subtypes { args, .. } => ("subtypes", &args.run),
            Command::Propagate(args) => ("propagate", &args.run),
            Command::Merge(args) => return (None, args.output.clone()),
            #[cfg(feature = "fetch")]
            Command::Fetch(args) => {
                let effort = super::args::EffortArgs { threads: None, quiet: args.quiet };
                return (None, OutputArgs { out: args.out.clone(), effort, ..OutputArgs::default() });
            }
            Command::Inspect(args) => return unnamed(args.effort),
            Command::Convert(args) => return unnamed(args.effort),
            Command::Edges(args) => return unnamed(args.effort),
            Command::Report(args) => return unnamed(args.effort),
            Command::Completions { .. } => return unnamed(Default::default()),
        };
        (Some(name), run.output.clone())
    }
}

/// What the commands need besides their flags.
struct Context<'a> {
    memory: InMemory,
    folder: Option<&'a OutputFolder>,
    observer: &'a dyn Observer,
}

type Workflow<Options> = fn(&Cohort, &Options, &Job) -> Result<Analysis>;

impl Context<'_> {
    /// Runs a workflow on the cohort that a study file and the flags name.
    fn load<Options: clap::Args + Serialize>(
        self,
        args: &AnalysisArgs<Options>,
        file: Option<&PathBuf>,
        workflow: impl FnOnce(Cohort, &Options, &Job) -> Result<Analysis>,
    ) -> Result<Analysis> {
        let job = Job::new(args.run.seed, self.observer);
        let cohort = Cohort::load_with(&args.cohort.study(file)?, self.memory, &job)?;
        self.folder.map_or(Ok(()), |folder| folder.admit(&cohort, &args.options))?;
        workflow(cohort, &args.options, &job)
    }

    fn on_cohort<Options: clap::Args + Serialize>(
        self,
        args: &AnalysisArgs<Options>,
        workflow: Workflow<Options>,
    ) -> Result<Analysis> {
        self.load(args, None, |cohort, options, job| workflow(&cohort, options, job))
    }

    /// Runs a workflow, or one shard of it.
    fn divide<Options: clap::Args + Clone + Serialize>(
        self,
        DivisibleArgs { args, shard }: &DivisibleArgs<Options>,
        divisible: fn(Options) -> Divisible,
        whole: Workflow<Options>,
    ) -> Result<Analysis> {
        let Some(shard) = *shard else { return self.on_cohort(args, whole) };
        self.load(args, None, |cohort, options, job| {
            workflow::shard(&cohort, &divisible(options.clone()), shard, job)
        })
    }

    /// Runs `predict`, whose model is one of its inputs.
    fn predict(self, path: &Path, args: &AnalysisArgs<PredictOptions>) -> Result<Analysis> {
        let (model, job) = (workflow::read_model(path)?, Job::new(args.run.seed, self.observer));
        model.require_covariates(&args.cohort.flags.covariates)?;
        // The model says which covariates it needs, and the new cohort may lack them.
        let study = Study { covariates: Vec::new(), ..args.cohort.study(None)? };
        let cohort = Cohort::load_with(&study, self.memory, &job)?;
        cohort.read(&Model::locate(path), store::digest)?;
        workflow::predict(&model, &cohort, &args.options, &job)
    }

    /// Runs a workflow on stored networks, and the clinical table that the flags name.
    fn on_store(
        self,
        args: &StoredArgs,
        workflow: impl FnOnce(&Networks, &Cohort, &Job) -> Result<Analysis>,
    ) -> Result<Analysis> {
        let job = Job::new(args.run.seed, self.observer);
        let (networks, cohort) =
            workflow::open_networks(&args.folder, &args.cohort.study(None)?, self.memory, &job)?;
        self.folder.map_or(Ok(()), |folder| folder.admit(&cohort, &()))?;
        workflow(&networks, &cohort, &job)
    }
}
