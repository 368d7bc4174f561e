//! The command line: flags in, a folder of results and a summary out.

mod args;
mod files;
mod interrupt;
mod request;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::Arc;

use self::args::Command;
pub(crate) use self::args::choice;
pub use self::request::{Answer, Request};
use self::terminal::Terminal;
use crate::cohort::InMemory;
use crate::{Error, OutputFolder, Result};

/// Runs the program, and returns its exit status: 0, 2 for wrong usage or bad input, 1 for anything else.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let request = match Request::parse(arguments) {
        Ok(request) => request,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    match execute(Arc::new(request)) {
        Ok(()) => 0,
        // The reader has all that it wanted, as with `| head`.
        Err(Error::System { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => 0,
        // Only a signal cancels, and that is about to end the process.
        Err(Error::Core(oncograph_core::Error::Cancelled)) => loop {
            std::thread::park();
        },
        Err(error) => {
            terminal::say(&format!("error: {error}"));
            if error.is_refusal() { 2 } else { 1 }
        }
    }
}

fn execute(request: Arc<Request>) -> Result<()> {
    let (signals, terminal) = (interrupt::Signals::hold(), Terminal::new(request.output().1.effort.quiet));
    let folder = request.folder(true)?.map(Arc::new);
    let (stopped, unfinished) = (request.clone(), folder.as_ref().map(Arc::downgrade));
    signals.handle(move || {
        unfinished.and_then(|folder| folder.upgrade()).inspect(|folder| folder.abandon());
        if let Command::Convert(args) = &stopped.0 {
            args.remove_partial();
        }
    });
    request.on_threads(|| {
        let answer = request.answer(InMemory::default(), folder.as_deref(), &terminal)?;
        let shown = show(&request, &answer, folder.as_deref(), &terminal);
        // The process is about to end, and freeing every cell would only delay that.
        std::mem::forget(answer);
        shown
    })
}

fn show(
    request: &Request,
    answer: &Answer,
    folder: Option<&OutputFolder>,
    terminal: &Terminal,
) -> Result<()> {
    let print = |write: &dyn Fn(&mut io::StdoutLock) -> io::Result<()>| {
        let mut out = io::stdout().lock();
        write(&mut out).and_then(|()| out.flush()).map_err(Error::system("standard output".as_ref()))
    };
    match (answer, &request.0) {
        (Answer::Analysis(analysis), _) => {
            folder.iter().for_each(|folder| terminal.summarise(analysis, folder.path()))
        }
        (Answer::Report(folder, options), _) => terminal.name_report(folder, *options),
        (Answer::Text(text), _) => print(&|out| out.write_all(text))?,
        (Answer::Edges(query), _) => {
            terminal.remark(&[], &query.warnings());
            print(&|out| query.write_tsv(out))?;
        }
        (Answer::Table(table, log), command) => {
            terminal.remark(&log.notes, &log.warnings);
            if let Command::Convert(args) = command
                && args.is_printed()
            {
                args.write(table)?;
            }
        }
    }
    Ok(())
}
