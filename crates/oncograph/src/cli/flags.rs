//! Options as flags, and flags as a request.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use oncograph_core::{Result, spell};
use oncograph_io::Input;
use oncograph_io::words::flag;
use serde_json::Map;

use crate::request::{Request, Usage};
use crate::settings::{Field, Mark, Shape, plain};

/// The id of a study file that is named without its flag.
const STUDY: &str = "STUDY";

/// The program, with the flags of the command of this name, or else of every one.
pub fn grammar(only: Option<&str>) -> clap::Command {
    let shell = Arg::new("shell")
        .help("The shell")
        .required(true)
        .ignore_case(true)
        .value_parser(value_parser!(clap_complete::Shell));
    let completions = clap::Command::new("completions")
        .about("Print a script that completes commands and flags in a shell")
        .arg(shell);
    let program = clap::Command::new("oncograph")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"));
    let program = program.max_term_width(110).subcommand_required(true).arg_required_else_help(true);
    let usages = only.and_then(Usage::of).map_or_else(Usage::all, |usage| vec![usage]);
    program.subcommands(usages.iter().map(command)).subcommand(completions)
}

fn command(Usage { name, about, fields, unused }: &Usage) -> clap::Command {
    let command = clap::Command::new(*name).about(*about).args(fields.iter().map(argument));
    let has_subject = fields.iter().any(|field| field.marks.contains(&Mark::Subject));
    let study = Arg::new(STUDY)
        .help("The study file; flags win over it")
        .conflicts_with("study")
        .value_parser(value_parser!(OsString));
    let study = (!has_subject && fields.iter().any(|field| field.name == "study")).then_some(study);
    command.args(study).args(unused.iter().map(|field| argument(field).hide(true)))
}

fn argument(field: &Field) -> Arg {
    let default = Some(plain(&field.default)).filter(|text| !text.is_empty() && field.shape != Shape::Switch);
    let help =
        spell(field.help, flag) + &default.map(|text| format!(" [default: {text}]")).unwrap_or_default();
    let argument = Arg::new(field.name).help(help);
    let argument = match field.marks.contains(&Mark::Subject) {
        true => argument.required(true),
        false => argument
            .long(field.name.replace('_', "-"))
            .help_heading(Some(field.heading).filter(|&heading| heading != "Options")),
    };
    let argument =
        argument.short((field.name == "out").then_some('o').or((field.name == "quiet").then_some('q')));
    let argument = argument.visible_aliases((field.name == "standardise").then_some("standardize"));
    let (argument, value_name) = match field.shape {
        Shape::Switch => return argument.action(ArgAction::SetTrue),
        Shape::Choice(names, help) => {
            let choice = |(at, &name)| match help.get(at).map_or("", |help: &&str| help.trim()) {
                "" => PossibleValue::new(name),
                help => PossibleValue::new(name).help(help),
            };
            (
                argument
                    .ignore_case(true)
                    .value_parser(PossibleValuesParser::new(names.iter().enumerate().map(choice))),
                "WORD",
            )
        }
        Shape::Input | Shape::Pair => (argument.value_parser(value_parser!(std::path::PathBuf)), "FILE"),
        Shape::Count => (argument.allow_negative_numbers(true), "N"),
        Shape::Number => (argument.allow_negative_numbers(true), "X"),
        Shape::Text => (argument, "NAME"),
    };
    let argument = argument
        .value_name(field.value_name.unwrap_or(value_name))
        .value_delimiter(field.is_split().then_some(','));
    argument.action(if field.is_list { ArgAction::Append } else { ArgAction::Set })
}

/// The request that the flags of a command make.
pub fn request(usage: &Usage, matches: &ArgMatches) -> Result<Request> {
    let (mut settings, mut paths) = (Map::new(), Vec::new());
    for id in matches.ids().map(clap::Id::as_str) {
        if matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine) {
            let values: Vec<_> = matches.get_raw(id).into_iter().flatten().collect();
            // A request is text, and a path need not be.
            paths.extend(
                values
                    .iter()
                    .filter(|value| value.to_str().is_none())
                    .map(|path| Input::from(Path::new(path))),
            );
            settings.insert(id.to_lowercase(), values.iter().map(|value| value.to_string_lossy()).collect());
        }
    }
    Request::new(usage, &settings, paths)
}
