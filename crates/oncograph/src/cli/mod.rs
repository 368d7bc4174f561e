//! The command line: flags in, a folder of results and a summary out.

mod args;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;

use self::args::{CohortArgs, Command, EdgesArgs, RunArgs};
use self::terminal::Terminal;
use crate::{Analysis, Cohort, Error, Job, OutputFolder, Result, workflow};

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
        Command::Correlate(args) => on_cohort("correlate", &args.cohort, &args.run, |cohort, job| {
            workflow::correlate(cohort, &args.options, job)
        }),
        Command::Networks(args) => on_cohort("networks", &args.cohort, &args.run, |cohort, job| {
            workflow::networks(cohort, &args.options, job)
        }),
        Command::Edges(args) => with_threads(args.threads, || print_edges(&args)),
    }
}

fn print_edges(args: &EdgesArgs) -> Result<()> {
    let query = workflow::edges(&args.folder, &args.options)?;
    let mut out = io::stdout().lock();
    let written = if args.graphml { out.write_all(&query.graphml()?) } else { query.write_tsv(&mut out) };
    written.and_then(|()| out.flush()).map_err(Error::system("standard output".as_ref()))
}

/// Runs a workflow on the cohort that the flags name.
fn on_cohort(
    command: &str,
    cohort: &CohortArgs,
    run: &RunArgs,
    workflow: impl FnOnce(&Cohort, &Job) -> Result<Analysis> + Send,
) -> Result<()> {
    let study = cohort.study()?;
    analyse(command, run, |job| workflow(&Cohort::load(&study, job)?, job))
}

/// Checks the output folder, runs a workflow, writes its results and shows its summary.
fn analyse(
    command: &str,
    run: &RunArgs,
    workflow: impl FnOnce(&Job) -> Result<Analysis> + Send,
) -> Result<()> {
    let folder =
        OutputFolder::new(run.out.clone().unwrap_or_else(|| format!("oncograph-{command}").into()), command)?;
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
