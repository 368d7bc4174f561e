//! The commands and their options, as each interface describes them to its users.

use std::fmt::Debug;

use oncograph_core::Choice;
use oncograph_results::Kind;
use serde::Serialize;
use serde_json::Map;

use super::Running;
use crate::analyses::{AnyAnalysis, with_options};
use crate::analysis::Analysis;
use crate::files::{Convert, Edges, Inspect};
use crate::output::Report;
use crate::run::Run;
use crate::settings::{Field, Mark, Settings};
use crate::shards::Merge;
use crate::study::Study;

/// One command.
#[derive(Debug, Clone, Serialize)]
pub struct Usage {
    /// Its name.
    pub name: &'static str,
    /// What it does, in one line.
    pub about: &'static str,
    /// Its options.
    pub fields: Vec<Field>,
    /// The options that it passes over, so that one study serves every command.
    pub unused: Vec<Field>,
}

impl Usage {
    /// Every command.
    pub fn all() -> Vec<Self> {
        Self::names().filter_map(Self::of).collect()
    }

    fn names() -> impl Iterator<Item = &'static str> {
        let others = ["edges", "merge", "report", "inspect", "convert", "fetch"];
        ["demo", "run"].into_iter().chain(Kind::NAMES.iter().copied()).chain(others)
    }

    /// The command of a name.
    pub fn of(name: &str) -> Option<Self> {
        const EFFORT: &[&str] = &["threads", "quiet"];
        const WRITING: &[&str] = &["out", "overwrite", "format", "threads", "quiet"];
        fn new<S: Settings>(name: &'static str, _: &S, running: &[&[&str]], study: Vec<Field>) -> Usage {
            let running =
                Running::fields().into_iter().filter(|field| running.concat().contains(&field.name));
            Usage {
                name,
                about: S::ABOUT.trim(),
                fields: study.into_iter().chain(S::fields()).chain(running).collect(),
                unused: Vec::new(),
            }
        }
        fn analysis<A: Analysis>(options: &A) -> Usage {
            let is_used = |field: &Field| A::READS_LAYERS || field.marks.contains(&Mark::Clinical);
            let (study, unused) = Study::fields().into_iter().partition(is_used);
            let running = [WRITING, &["study", "seed"], if A::IS_DIVISIBLE { &["shard"] } else { &[] }];
            Usage { unused, ..new(A::KIND.name(), options, &running, study) }
        }

        let name = Self::names().find(|&known| known == name)?;
        Some(match name {
            "demo" => Self {
                about: "Run every analysis on the built-in lung cancer cohort",
                ..new(name, &Run::default(), &[WRITING, &["seed"]], vec![])
            },
            "run" => new(name, &Run::default(), &[WRITING, &["study", "seed"]], Study::fields()),
            "merge" => new(name, &Merge::default(), &[WRITING, &["study"]], Study::fields()),
            "edges" => new(name, &Edges::default(), &[EFFORT], vec![]),
            "report" => new(name, &Report::default(), &[EFFORT], vec![]),
            "inspect" => new(name, &Inspect::default(), &[EFFORT], vec![]),
            "convert" => new(name, &Convert::default(), &[EFFORT], vec![]),
            #[cfg(feature = "fetch")]
            "fetch" => new(name, &crate::fetch::Fetch::default(), &[&["out", "quiet"]], vec![]),
            _ => with_options!(&AnyAnalysis::new(Kind::named(name)?, &Map::new()).ok()?, |options| analysis(
                options
            )),
        })
    }
}
