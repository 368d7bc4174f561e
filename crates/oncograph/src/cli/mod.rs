//! The command line: flags in, a folder of results and a summary out.

mod flags;
mod interrupt;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::Arc;

use oncograph_core::{Error, Result, spell};
use oncograph_io::words::flag;
use serde_json::Value;

use self::terminal::Terminal;
use crate::files::{Edges, Inspect};
use crate::output::OutputFolder;
use crate::request::{Answer, Command, Request, Usage, on_threads};
use crate::settings::plain;

/// Runs the program, and returns its exit status: 0, 2 for wrong usage or bad input, 1 for anything else.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    let matches = match flags::grammar(arguments.get(1).and_then(|name| name.to_str()))
        .try_get_matches_from(&arguments)
    {
        Ok(matches) => matches,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let Some((name, matches)) = matches.subcommand() else { return 2 };
    let done = match Usage::of(name) {
        Some(usage) => flags::request(&usage, matches).and_then(carry_out),
        None => {
            let (mut script, shell) = (Vec::new(), matches.get_one::<clap_complete::Shell>("shell"));
            shell.inspect(|&&shell| {
                clap_complete::generate(shell, &mut flags::grammar(None), "oncograph", &mut script)
            });
            print(|out| out.write_all(&script))
        }
    };
    match done {
        Ok(()) => 0,
        // The reader has all that it wanted, as with `| head`.
        Err(Error::System { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => 0,
        // Only a signal cancels, and that is about to end the process.
        Err(Error::Cancelled) => loop {
            std::thread::park();
        },
        Err(error) => {
            terminal::say(&format!("error: {}", spell(&error.message(), flag)));
            if error.is_refusal() { 2 } else { 1 }
        }
    }
}

fn carry_out(request: Request) -> Result<()> {
    let (signals, terminal) = (interrupt::Signals::hold(), Terminal::new(request.running.quiet));
    let (folder, command) = (request.folder(true)?.map(Arc::new), request.command.clone());
    let (stopped, unfinished) = (command.clone(), folder.as_ref().map(Arc::downgrade));
    signals.handle(move || {
        unfinished.and_then(|folder| folder.upgrade()).inspect(|folder| folder.abandon());
        if let Command::Convert(convert) = stopped {
            convert.remove_partial();
        }
    });
    on_threads(request.running.threads, || {
        let answer = request.answer(folder.as_deref(), &terminal)?;
        let shown = show(&command, &answer, folder.as_deref(), &terminal);
        // The process is about to end, and freeing every cell would only delay that.
        std::mem::forget(answer);
        shown
    })
}

fn show(
    command: &Command,
    answer: &Answer,
    folder: Option<&OutputFolder>,
    terminal: &Terminal,
) -> Result<()> {
    match (answer, command) {
        (Answer::Results(results), _) => {
            folder.iter().for_each(|folder| terminal.summarise(results, folder.path()))
        }
        (Answer::Report(folder, hides_patients), _) => terminal.name_report(folder, *hides_patients),
        (Answer::Facts(facts), Command::Inspect(Inspect { json: true, .. })) => {
            print(|out| writeln!(out, "{facts:#}"))?
        }
        (Answer::Facts(facts), _) => print(|out| write_facts(out, facts))?,
        (Answer::Edges(query), Command::Edges(Edges { graphml: true, .. })) => {
            query.graphml().and_then(|text| print(|out| out.write_all(&text)))?
        }
        (Answer::Edges(query), _) => {
            terminal.remark(&[], &query.warnings());
            print(|out| query.write_tsv(out))?;
        }
        (Answer::Table(table, log), command) => {
            terminal.remark(&log.notes, &log.warnings);
            if let Command::Convert(convert) = command
                && convert.is_printed()
            {
                convert.write(table)?;
            }
        }
    }
    Ok(())
}

fn print(write: impl FnOnce(&mut io::StdoutLock) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    write(&mut out).and_then(|()| out.flush()).map_err(Error::system("standard output".as_ref()))
}

fn write_facts(out: &mut impl Write, facts: &Value) -> io::Result<()> {
    for (name, fact) in facts.as_object().into_iter().flatten() {
        let text = match (&**name, fact) {
            ("notes" | "warnings", Value::Array(lines)) => {
                Vec::from_iter(lines.iter().map(plain)).join(&format!("\n{:16}", ""))
            }
            _ => plain(fact),
        };
        if !text.is_empty() {
            writeln!(out, "{:16}{text}", name.replace('_', " "))?;
        }
    }
    Ok(())
}
