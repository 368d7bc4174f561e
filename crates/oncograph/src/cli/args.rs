//! The commands and the flags that they share. An analysis's own flags are the fields of its options.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};

use crate::workflow::{
    CheckOptions, ClassifyOptions, CorrelateOptions, DifferentialOptions, EdgeOptions, EvaluateOptions,
    NetworkOptions, PathwayOptions, PredictOptions, PropagateOptions, RunOptions, Shard, SubtypeOptions,
    TrainOptions,
};
use crate::{Job, Result, Study};

/// Pathway survival analysis and patient-specific gene networks from multi-omics cancer cohorts
#[derive(Debug, Parser)]
#[command(name = "oncograph", version, max_term_width = 110)]
#[allow(clippy::large_enum_variant, reason = "there is one value, parsed once")]
pub enum Command {
    /// Run every analysis on the built-in lung cancer cohort
    Demo {
        #[command(flatten)]
        options: RunOptions,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Run every analysis that a study's data allows
    Run {
        /// The study file; flags win over it
        #[arg(value_name = "STUDY", conflicts_with = "file")]
        study: Option<PathBuf>,
        #[command(flatten)]
        args: AnalysisArgs<RunOptions>,
    },
    /// Audit a cohort: what is used, what is left out and why, and which samples may be swapped
    Check {
        /// The study file; flags win over it
        #[arg(value_name = "STUDY", conflicts_with = "file")]
        study: Option<PathBuf>,
        #[command(flatten)]
        args: AnalysisArgs<CheckOptions>,
    },
    /// Test each gene against the outcome: limma, DESeq2, t-test, ANOVA or Cox regression
    Differential(AnalysisArgs<DifferentialOptions>),
    /// Show how a file is read
    Inspect(super::files::InspectArgs),
    /// Write a file as the tidy table that oncograph reads from it
    Convert(super::files::ConvertArgs),
    /// Score pathways in each patient by a directed random walk, and test them against the outcome
    Pathways(DivisibleArgs<PathwayOptions>),
    /// Cross-validate models that predict the outcome
    Evaluate(DivisibleArgs<EvaluateOptions>),
    /// Fit a model on every patient, and store it
    Train(AnalysisArgs<TrainOptions>),
    /// Score new patients with a stored model; with their outcome, validate it
    Predict {
        /// The model.ogm of `train` or the activity.ogm of `pathways`, or its folder
        #[arg(value_name = "MODEL")]
        model: PathBuf,
        #[command(flatten)]
        args: AnalysisArgs<PredictOptions>,
    },
    /// Find the strongly correlated pairs of genes, over all samples of one matrix
    Correlate(AnalysisArgs<CorrelateOptions>),
    /// Build each patient's gene network against normal samples, and the group network
    Networks(AnalysisArgs<NetworkOptions>),
    /// Print patients' edges from stored networks
    Edges(EdgesArgs),
    /// Find the edges, genes and pathways of stored networks that differ by class or go with survival
    Compare(StoredArgs),
    /// Cluster patients by their stored networks, and say whether the clusters are stable
    Subtypes {
        #[command(flatten)]
        args: StoredArgs,
        #[command(flatten)]
        options: SubtypeOptions,
    },
    /// Download a TCGA cohort with its study file, or prior knowledge
    #[cfg(feature = "fetch")]
    Fetch(FetchArgs),
    /// Cross-validate classifiers of tumour against normal, on changes in correlation and on expression
    Classify(DivisibleArgs<ClassifyOptions>),
    /// Spread seed genes over a network of all layers, and test each gene against random seeds
    Propagate(AnalysisArgs<PropagateOptions>),
    /// Write report.html and figures/ from saved results
    Report(ReportArgs),
    /// Join the shards of an analysis into the results that a single run gives
    Merge(MergeArgs),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// The flags of an analysis whose work can be divided.
#[derive(Debug, Args)]
#[command(about = None, long_about = None)]
pub struct DivisibleArgs<Options: Args> {
    #[command(flatten)]
    pub args: AnalysisArgs<Options>,
    /// Compute only the Ith of N shares of the folds and permutations, for `merge`
    #[arg(long, value_name = "I/N", conflicts_with = "format", help_heading = "Running")]
    pub shard: Option<Shard>,
}

#[derive(Debug, Args)]
#[command(
    after_help = "The cohort is read again from the files that the shards name. If those have moved, name the whole cohort."
)]
pub struct MergeArgs {
    /// The folders of all shards, in any order
    #[arg(required = true, value_name = "SHARD")]
    pub shards: Vec<PathBuf>,
    /// The table that `evaluate` was given with this flag, if it has moved
    #[arg(long, value_name = "FILE")]
    pub diseases: Option<PathBuf>,
    #[command(flatten)]
    pub cohort: CohortArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[cfg(feature = "fetch")]
#[derive(Debug, Args)]
pub struct FetchArgs {
    #[command(flatten)]
    pub options: crate::workflow::FetchOptions,
    /// The folder for the files [default: oncograph-NAME]
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Show only warnings and errors
    #[arg(long, short)]
    pub quiet: bool,
}

/// The flags of an analysis of a cohort.
#[derive(Debug, Args)]
#[command(about = None, long_about = None)]
pub struct AnalysisArgs<Options: Args> {
    #[command(flatten)]
    pub cohort: CohortArgs,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub run: RunArgs,
}

/// The flags of an analysis of stored networks.
#[derive(Debug, Args)]
#[command(about = None, long_about = None, mut_args = hide_data)]
pub struct StoredArgs {
    /// The results of `networks` or `run`
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[command(flatten)]
    pub cohort: CohortArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

/// The store stands in for the cohort's data, so the help leaves out the flags that name it.
fn hide_data(flag: clap::Arg) -> clap::Arg {
    let used = "file clinical time event event_value time_unit horizon class positive no_outcome covariates categorical numeric patient keep_samples strata pathways";
    let is_data = flag.get_help_heading() == Some("Cohort") && used.split(' ').all(|id| flag.get_id() != id);
    if is_data { flag.hide(true) } else { flag }
}

#[derive(Debug, Args)]
pub struct EdgesArgs {
    /// The results of `networks` or `run`
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[command(flatten)]
    pub options: EdgeOptions,
    /// Print one patient's network as GraphML
    #[arg(long, conflicts_with = "matrix")]
    pub graphml: bool,
    #[command(flatten)]
    pub effort: EffortArgs,
}

#[derive(Debug, Args)]
pub struct ReportArgs {
    /// The results of `run`, `demo` or any one analysis
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[command(flatten)]
    pub options: crate::ReportOptions,
    /// Show single patients, although the folder's earlier report left them out
    #[arg(long, conflicts_with = "no_patients")]
    pub with_patients: bool,
    #[command(flatten)]
    pub effort: EffortArgs,
}

/// Parses one of `names` as an enum of the core crate, which knows serde but not clap.
pub fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.to_lowercase().into()))
}

/// A cohort, by flags, by a study file or by both.
#[derive(Debug, Args)]
#[command(about = None, long_about = None)]
pub struct CohortArgs {
    /// A study file with any of the cohort's flags as keys; flags win
    #[arg(long = "study", value_name = "FILE", help_heading = "Cohort")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub flags: Study,
}

impl CohortArgs {
    /// `file` is a study file that was named without a flag.
    pub fn study(&self, file: Option<&PathBuf>) -> Result<Study> {
        match self.file.as_ref().or(file) {
            Some(path) => Study::from_file(path)?.overridden_by(&self.flags),
            None => Ok(self.flags.clone()),
        }
    }
}

/// The flags of every analysis.
#[derive(Debug, Args)]
#[command(next_help_heading = "Running", about = None, long_about = None)]
pub struct RunArgs {
    /// The seed of all random choices; the same seed gives the same results at any number of threads
    #[arg(long, value_name = "N", default_value_t = Job::DEFAULT_SEED)]
    pub seed: u64,
    #[command(flatten)]
    pub output: OutputArgs,
}

/// The flags of a command that writes a folder.
#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Running", about = None, long_about = None)]
pub struct OutputArgs {
    /// The folder for the results [default: oncograph-COMMAND]
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace the folder's results even if they were made from other inputs
    #[arg(long)]
    pub overwrite: bool,
    /// The format of the tables
    #[arg(long, ignore_case = true, default_value = "tsv")]
    pub format: crate::Format,
    #[command(flatten)]
    pub effort: EffortArgs,
}

/// The flags of every command.
#[derive(Debug, Clone, Copy, Default, Args)]
#[command(next_help_heading = "Running", about = None, long_about = None)]
pub struct EffortArgs {
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Show only warnings and errors
    #[arg(long, short)]
    pub quiet: bool,
}
