//! The command line: flags in, a folder of results and a summary out.

mod args;
mod files;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;
use oncograph_core::patient::Networks;

pub(crate) use self::args::choice;
use self::args::{AnalysisArgs, Command, EdgesArgs, RunArgs, StoredArgs};
use self::terminal::Terminal;
use crate::{Analysis, Cohort, Error, Job, OutputFolder, Result, Study, workflow};

/// Runs the program, and returns its exit status: 0, 2 for wrong usage or bad input, 1 for anything else.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let Err(error) = execute(command) else { return 0 };
    let status = match &error {
        // The reader has all that it wanted, as with `| head`.
        Error::System { source, .. } if source.kind() == io::ErrorKind::BrokenPipe => return 0,
        Error::Input { .. } | Error::Core(oncograph_core::Error::Invalid(_)) => 2,
        _ => 1,
    };
    terminal::say(&format!("error: {error}"));
    status
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Demo { options, run } => analyse("demo", &run, |job| workflow::demo(&options, job)),
        Command::Run { study, mut args } => {
            args.cohort.file = args.cohort.file.or(study);
            on_cohort("run", &args, workflow::run)
        }
        Command::Check { study, mut args } => {
            args.cohort.file = args.cohort.file.or(study);
            on_cohort("check", &args, workflow::check)
        }
        Command::Differential(args) => on_cohort("differential", &args, workflow::differential),
        Command::Pathways(args) => on_cohort("pathways", &args, workflow::pathways),
        Command::Evaluate(args) => on_cohort("evaluate", &args, workflow::evaluate),
        Command::Train(args) => on_cohort("train", &args, workflow::train),
        Command::Predict { model, args } => {
            // The model says which covariates it needs, and the new cohort may lack them.
            let study = Study { covariates: Vec::new(), ..args.cohort.study()? };
            analyse("predict", &args.run, |job| {
                workflow::predict(
                    &workflow::read_model(&model)?,
                    &Cohort::load(&study, job)?,
                    &args.options,
                    job,
                )
            })
        }
        Command::Correlate(args) => {
            let study = args.cohort.study()?;
            analyse("correlate", &args.run, |job| {
                workflow::correlate(Cohort::load(&study, job)?, &args.options, job)
            })
        }
        Command::Networks(args) => {
            let study = args.cohort.study()?;
            analyse("networks", &args.run, |job| {
                workflow::into_networks(Cohort::load(&study, job)?, &args.options, job)
            })
        }
        Command::Compare(args) => on_store("compare", &args, workflow::compare),
        Command::Subtypes { args, options } => on_store("subtypes", &args, |networks, cohort, job| {
            workflow::subtypes(networks, cohort, &options, job)
        }),
        Command::Classify(args) => on_cohort("classify", &args, workflow::classify),
        Command::Propagate(args) => on_cohort("propagate", &args, workflow::propagate),
        Command::Inspect(args) => with_threads(args.run.threads, || files::inspect(&args)),
        Command::Convert(args) => with_threads(args.run.threads, || files::convert(&args)),
        #[cfg(feature = "fetch")]
        Command::Fetch { options, out, quiet } => {
            let command = options.command()?;
            let out = out.or_else(|| Some(command.replace("fetch ", "oncograph-").into()));
            let run =
                RunArgs { out, format: crate::Format::Tsv, seed: Job::DEFAULT_SEED, threads: None, quiet };
            analyse(command, &run, |job| workflow::fetch(&options, job))
        }
        Command::Report(args) => {
            with_threads(args.threads, || crate::report(&args.folder, args.options))?;
            Terminal::new(args.quiet).name_report(&args.folder, args.options);
            Ok(())
        }
        Command::Edges(args) => with_threads(args.threads, || print_edges(&args)),
    }
}

fn print_edges(args: &EdgesArgs) -> Result<()> {
    let query = workflow::edges(&args.folder, &args.options)?;
    query.warnings().iter().for_each(|warning| terminal::say(&format!("warning: {warning}")));
    let mut out = io::stdout().lock();
    let written = if args.graphml { out.write_all(&query.graphml()?) } else { query.write_tsv(&mut out) };
    written.and_then(|()| out.flush()).map_err(Error::system("standard output".as_ref()))
}

/// Runs a workflow on the cohort that the flags name.
fn on_cohort<Options: clap::Args + Sync>(
    command: &str,
    args: &AnalysisArgs<Options>,
    workflow: fn(&Cohort, &Options, &Job) -> Result<Analysis>,
) -> Result<()> {
    let study = args.cohort.study()?;
    analyse(command, &args.run, |job| workflow(&Cohort::load(&study, job)?, &args.options, job))
}

/// Runs a workflow on stored networks, and the clinical table that the flags name.
fn on_store(
    command: &str,
    args: &StoredArgs,
    workflow: impl FnOnce(&Networks, &Cohort, &Job) -> Result<Analysis> + Send,
) -> Result<()> {
    let study = args.cohort.study()?;
    analyse(command, &args.run, |job| {
        let (networks, cohort) = workflow::open_networks(&args.folder, &study, job)?;
        workflow(&networks, &cohort, job)
    })
}

/// Checks the output folder, runs a workflow, writes its results and shows its summary.
fn analyse(
    command: &str,
    run: &RunArgs,
    workflow: impl FnOnce(&Job) -> Result<Analysis> + Send,
) -> Result<()> {
    let folder =
        OutputFolder::new(run.out.clone().unwrap_or_else(|| format!("oncograph-{command}").into()), command)?
            .with_format(run.format);
    let terminal = Terminal::new(run.quiet);
    let analysis = with_threads(run.threads, || {
        let analysis = workflow(&Job::new(run.seed, &terminal))?;
        oncograph_core::Observer::begin(&terminal, "Writing", 0);
        folder.write(&analysis)?;
        Ok(analysis)
    })?;
    terminal.summarise(&analysis, folder.path());
    Ok(())
}

fn with_threads<T: Send>(threads: Option<u16>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    pool.map_err(|error| Error::system("threads".as_ref())(io::Error::other(error)))?.install(work)
}
