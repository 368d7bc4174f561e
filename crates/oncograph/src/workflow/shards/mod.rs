//! `--shard` and `merge`: the folds and permutations of one analysis, divided among several jobs.
//!
//! A workflow hands its independent units of work to a [`Portion`]. A shard computes every Nth unit and stores
//! them. A merge runs the same workflow on the stored units, so its results are those of a single run.

mod file;
mod portion;

use std::path::PathBuf;
use std::str::FromStr;

use oncograph_core::ensure;
use serde::{Deserialize, Serialize};

use self::file::Stored;
pub(super) use self::portion::Portion;
use super::{ClassifyOptions, EvaluateOptions, PathwayOptions, classify, evaluate, pathways};
use crate::words::{count, list};
use crate::{Analysis, Cohort, Error, Job, Result, Study};

/// One of several equal shares of the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Counted from 1.
    number: usize,
    of: usize,
}

impl Shard {
    const MOST: usize = 10_000;

    /// Its number, counted from 1.
    pub fn number(self) -> usize {
        self.number
    }

    fn is_valid(self) -> bool {
        (1..=self.of).contains(&self.number) && self.of <= Self::MOST
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let parse = |(number, of): (&str, &str)| {
            Some(Self { number: number.trim().parse().ok()?, of: of.trim().parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|shard| shard.is_valid());
        shard.ok_or_else(|| format!("give I/N, such as 3/8, with I from 1 to N and N at most {}", Self::MOST))
    }
}

/// An analysis whose work can be divided, with its options.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum Divisible {
    /// By folds and shuffles.
    Evaluate(EvaluateOptions),
    /// By permutations.
    Pathways(PathwayOptions),
    /// By folds.
    Classify(ClassifyOptions),
}

impl Divisible {
    /// The name of its command.
    pub fn command(&self) -> &'static str {
        match self {
            Self::Evaluate(_) => "evaluate",
            Self::Pathways(_) => "pathways",
            Self::Classify(_) => "classify",
        }
    }

    fn run(&self, cohort: &Cohort, portion: &Portion, job: &Job) -> Result<Analysis> {
        match self {
            Self::Evaluate(options) => evaluate::Plan::new(cohort, options, job)?.run(portion, job),
            Self::Pathways(options) => pathways::Plan::new(cohort, options)?.run(portion, job),
            Self::Classify(options) => classify::Plan::new(cohort, options, job)?.run(portion, job),
        }
    }
}

/// Computes one shard of an analysis. Its only result is the file `shard.ogs`, for [`merge`].
pub fn shard(cohort: &Cohort, analysis: &Divisible, shard: Shard, job: &Job) -> Result<Analysis> {
    analysis.run(cohort, &Portion::share(analysis, shard), job)
}

/// All shards of one analysis.
pub struct Shards(Vec<Stored>);

impl Shards {
    /// Opens shards, given their folders or files in any order. They must be all of one analysis, each once.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut shards = paths.iter().map(|path| Stored::read(path)).collect::<Result<Vec<_>>>()?;
        ensure!(!shards.is_empty(), "no shard was named");
        shards.sort_by_key(|own| own.header.shard.number);
        let first = &shards[0];
        for other in &shards[1..] {
            if let Some(difference) = first.header.difference(&other.header) {
                let problem = format!("this shard and {} differ in {difference}", first.path.display());
                return Err(Error::input(
                    &other.path,
                    problem,
                    "make all shards with one command but for --shard",
                ));
            }
        }
        let (numbers, all) = (shards.iter().map(|own| own.header.shard.number), first.header.shard.of);
        if let Some([first, again]) =
            shards.windows(2).find(|pair| pair[0].header.shard == pair[1].header.shard)
        {
            let number = again.header.shard.number;
            let problem =
                format!("shard {number}/{all} is repeated: {} is that one too", first.path.display());
            return Err(Error::input(&again.path, problem, "give each shard once"));
        }
        let numbers: Vec<usize> = numbers.collect();
        let missing: Vec<usize> = (1..=all).filter(|number| numbers.binary_search(number).is_err()).collect();
        ensure!(
            missing.is_empty(),
            "{} of {all} {} missing: {}; compute each with --shard I/{all}, and give them all",
            count(missing.len(), "shard"),
            if missing.len() == 1 { "is" } else { "are" },
            list(&missing, 20)
        );
        Ok(Self(shards))
    }

    /// What they are shards of.
    pub fn analysis(&self) -> &Divisible {
        &self.0[0].header.analysis
    }

    /// The study that they were computed from, with absolute paths.
    pub fn study(&self) -> &Study {
        &self.0[0].header.study
    }

    /// Takes the table of `--diseases` from another place.
    pub fn with_diseases(mut self, path: Option<PathBuf>) -> Self {
        if let (Divisible::Evaluate(options), Some(path)) = (&mut self.0[0].header.analysis, path) {
            options.diseases = Some(path);
        }
        self
    }

    /// Their seed, which the job that merges them must have.
    pub fn seed(&self) -> u64 {
        self.0[0].header.seed
    }
}

/// The analysis that a single run would have given. `cohort` must be the one that the shards were computed from.
pub fn merge(shards: &Shards, cohort: &Cohort, job: &Job) -> Result<Analysis> {
    shards.analysis().run(cohort, &Portion::Merged(&shards.0), job)
}
