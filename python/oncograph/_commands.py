"""One function for each command, with the types of its options and results. Written by tools/python_commands.py."""

import pathlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, cast

import pandas as pd

from ._call import analyse, describe, locate, tabulate
from ._results import Result
from ._types import Genes, Graph, Matrix, Names, Path, Sets, Stored, Table
from ._usage import documented

__all__ = [
    "CheckResult",
    "ClassifyResult",
    "CompareResult",
    "CorrelateResult",
    "DifferentialResult",
    "EvaluateResult",
    "NetworksResult",
    "PathwaysResult",
    "PredictResult",
    "PropagateResult",
    "RunResult",
    "SubtypesResult",
    "TrainResult",
    "check",
    "classify",
    "compare",
    "convert",
    "correlate",
    "demo",
    "differential",
    "edges",
    "evaluate",
    "fetch",
    "inspect",
    "merge",
    "networks",
    "pathways",
    "predict",
    "propagate",
    "report",
    "run",
    "subtypes",
    "train",
]


class CheckResult(Result, commands=("check",)):
    """What `check` gives. It has those tables that its data and options allow."""

    overlap: pd.DataFrame  # Samples in each combination of layers
    outcome: pd.DataFrame  # The outcome
    samples: pd.DataFrame  # Every sample
    swaps: pd.DataFrame  # Samples that may be swapped
    coverage: pd.DataFrame  # How much of each pathway is measured
    features: pd.DataFrame  # Every feature
    cost: pd.DataFrame  # What a run will take


class DifferentialResult(Result, commands=("differential",)):
    """What `differential` gives. It has those tables that its data and options allow."""

    differential: pd.DataFrame  # Gene tests
    samples: pd.DataFrame  # Every sample
    features: pd.DataFrame  # Every feature


class PathwaysResult(Result, commands=("pathways",)):
    """What `pathways` gives. It has those tables that its data and options allow."""

    pathways: pd.DataFrame  # Pathways
    activity: pd.DataFrame  # Each pathway's activity in each patient
    gene_weights: pd.DataFrame  # Genes by their weight in the walk
    pathway_genes: pd.DataFrame  # The genes of each pathway
    samples: pd.DataFrame  # Every sample
    features: pd.DataFrame  # Every feature
    pathway_patients: pd.DataFrame  # The genes of the first pathway in each patient


class EvaluateResult(Result, commands=("evaluate",)):
    """What `evaluate` gives. It has those tables that its data and options allow."""

    gains: pd.DataFrame  # Gains over the controls
    metrics: pd.DataFrame  # Every metric
    fold_metrics: pd.DataFrame  # Every metric in every fold
    predictions: pd.DataFrame  # Each prediction for a test patient
    selected: pd.DataFrame  # What each model chose
    samples: pd.DataFrame  # Every sample
    contributions: pd.DataFrame  # What each part adds to the default model
    kaplan_meier: pd.DataFrame  # The survival of the risk groups
    log_rank: pd.DataFrame  # Tests of the risk groups
    calibration: pd.DataFrame  # Predicted against observed survival
    selected_pathways: pd.DataFrame  # The pathways chosen most often
    pathway_genes: pd.DataFrame  # The significant genes of those pathways
    network_genes: pd.DataFrame  # The genes of those pathways
    network_edges: pd.DataFrame  # The edges between those genes
    disease_genes: pd.DataFrame  # Their links to diseases
    overlap: pd.DataFrame  # How the pathways of two models overlap
    overlap_order: pd.DataFrame  # The order of those pathways
    overlap_merges: pd.DataFrame  # Their trees
    autoencoder_agreement: pd.DataFrame  # Agreement between autoencoders
    autoencoder_runs: pd.DataFrame  # The autoencoders
    autoencoder_scores: pd.DataFrame  # Their scores of the pathways
    risk_parts: pd.DataFrame  # Where each patient's risk comes from
    pathway_contributions: pd.DataFrame  # The pathways that move each patient's risk most


class TrainResult(Result, commands=("train",)):
    """What `train` gives. It has those tables that its data and options allow."""

    blocks: pd.DataFrame  # The parts of the trained model
    samples: pd.DataFrame  # Every sample


class PredictResult(Result, commands=("predict",)):
    """What `predict` gives. It has those tables that its data and options allow."""

    metrics: pd.DataFrame  # External validation
    predictions: pd.DataFrame  # Each patient's prediction
    activity: pd.DataFrame  # Each pathway's activity in each patient
    pathway_contributions: pd.DataFrame  # The pathways that move each patient's risk most
    drift: pd.DataFrame  # Drift from the training cohort
    samples: pd.DataFrame  # Every sample
    kaplan_meier: pd.DataFrame  # The survival of the risk groups
    log_rank: pd.DataFrame  # The test of the risk groups
    calibration: pd.DataFrame  # Predicted against observed survival


class NetworksResult(Result, commands=("networks",)):
    """What `networks` gives. It has those tables that its data and options allow."""

    group_edges: pd.DataFrame  # Every edge of the group network
    group_genes: pd.DataFrame  # Genes
    top_genes: pd.DataFrame  # The genes whose edges change most
    top_pairs: pd.DataFrame  # The edges most often gained or lost
    subnetwork: pd.DataFrame  # Edges that change in over 90% of patients
    enrichment: pd.DataFrame  # Pathways among the top genes
    calibration: pd.DataFrame  # How often the edge test flags reference samples
    degree: pd.DataFrame  # Each gene's changed edges in each patient
    pathway_scores: pd.DataFrame  # The change in each pathway's edges in each patient
    samples: pd.DataFrame  # Every sample
    features: pd.DataFrame  # Every feature


class CorrelateResult(Result, commands=("correlate",)):
    """What `correlate` gives. It has those tables that its data and options allow."""

    edges: pd.DataFrame  # Correlated pairs
    samples: pd.DataFrame  # Every sample
    features: pd.DataFrame  # Every feature


class PropagateResult(Result, commands=("propagate",)):
    """What `propagate` gives. It has those tables that its data and options allow."""

    scores: pd.DataFrame  # Genes
    enrichment: pd.DataFrame  # Pathways among the top genes
    validation: pd.DataFrame  # Recovery of left-out seeds
    roc: pd.DataFrame  # The ROC curves of that
    known: pd.DataFrame  # Recovery of known genes
    absent_genes: pd.DataFrame  # The listed genes that the network lacks
    patient_genes: pd.DataFrame  # The genes that lie closest to each patient's seeds
    patient_seeds: pd.DataFrame  # Each patient's seeds
    network: pd.DataFrame  # The network of all layers
    samples: pd.DataFrame  # Every sample
    features: pd.DataFrame  # Every feature


class ClassifyResult(Result, commands=("classify",)):
    """What `classify` gives. It has those tables that its data and options allow."""

    metrics: pd.DataFrame  # Metrics
    fold_metrics: pd.DataFrame  # Each classifier in each fold
    predictions: pd.DataFrame  # Each decision on a test sample
    samples: pd.DataFrame  # Every sample


class SubtypesResult(Result, commands=("subtypes",)):
    """What `subtypes` gives. It has those tables that its data and options allow."""

    stability: pd.DataFrame  # Stability by the number of clusters
    null_stability: pd.DataFrame  # The same in cohorts without clusters
    consensus: pd.DataFrame  # How often two patients are clustered together
    markers: pd.DataFrame  # The genes that mark each subtype
    classes: pd.DataFrame  # Subtypes against classes
    subtypes: pd.DataFrame  # Each patient's subtype
    kaplan_meier: pd.DataFrame  # The survival of the subtypes
    log_rank: pd.DataFrame  # The test of that


class CompareResult(Result, commands=("compare",)):
    """What `compare` gives. It has those tables that its data and options allow."""

    pathways: pd.DataFrame  # Pathways
    genes: pd.DataFrame  # Genes
    edges: pd.DataFrame  # Edges
    samples: pd.DataFrame  # Every sample


class RunResult(Result, commands=("run", "demo")):
    """The analyses of a run."""

    check: CheckResult
    differential: DifferentialResult
    pathways: PathwaysResult
    evaluate: EvaluateResult
    train: TrainResult
    predict: PredictResult
    networks: NetworksResult
    correlate: CorrelateResult
    propagate: PropagateResult
    classify: ClassifyResult
    subtypes: SubtypesResult
    compare: CompareResult


class Study(TypedDict, total=False):
    counts: Matrix | None
    expression: Matrix | None
    scale: Literal["log", "linear"]
    methylation: Matrix | None
    probes: Table | None
    probe_rule: Literal["mean", "anticorrelated"]
    cnv: Matrix | None
    genome: Literal["hg19", "hg38"]
    gtf: Path | None
    mirna: Matrix | None
    mirna_scale: Literal["log", "linear"]
    mutations: Matrix | None
    layer: Mapping[str, Matrix] | Names
    layout: Mapping[str, object] | Names
    value_column: Mapping[str, object] | Names
    sample_types: Names
    reference: Matrix | Stored | None
    reference_where: Mapping[str, object] | Names
    graph: Graph | None
    ppi: Graph | None
    string_info: Path | None
    min_score: float | None
    mirna_targets: Graph | None


class Clinical(TypedDict, total=False):
    clinical: Table | Sequence[Table]
    time: object
    event: str | None
    event_value: object
    no_outcome: bool
    time_unit: Literal["days", "months", "years", "weeks", "hours", "minutes", "seconds"]
    horizon: str | None
    class_: str | None
    positive: object
    covariates: Names
    categorical: Names
    numeric: Names
    patient: str | None
    keep_samples: bool
    strata: str | None
    pathways: Sets | None


class Run(TypedDict, total=False):
    skip: Names
    fresh: bool


class Networks(TypedDict, total=False):
    background: Graph | None
    min_r: float | None
    method: Literal["delta", "ssn", "lioness", "sweet", "bonobo"]
    top_edges: int | None
    graphml: bool
    same_batch: bool


class Propagation(TypedDict, total=False):
    seeds: Genes | None
    seed_ratio: float | None
    random_sets: int | None
    validate: bool
    known: Genes | None
    per_patient: bool
    patient_genes: int | None
    write_network: bool


class Evaluate(TypedDict, total=False):
    models: Names
    folds: int | None
    repeats: int | None
    split_by: Names
    permutations: int | None
    protocol: Literal["nested", "published"]
    top: int | None
    hidden: int | None
    describe: Names
    diseases: Table | None


class Walk(TypedDict, total=False):
    test: Literal["auto", "limma", "deseq2", "t", "anova", "cox"]
    links: Literal["all", "anti", "none"]
    walk: Literal["upstream", "literal"]
    restart: float | None
    patient_median: bool


class Privacy(TypedDict, total=False):
    no_patients: bool
    with_patients: bool


class Running(TypedDict, total=False):
    out: Path | None
    overwrite: bool
    format: Literal["tsv", "parquet"]
    threads: int | None
    quiet: bool


class DemoOptions(Run, Networks, Propagation, Evaluate, Walk, Privacy, Running, total=False):
    seed: int | None


@documented
def demo(**options: Unpack[DemoOptions]) -> RunResult:
    """Run every analysis on the built-in lung cancer cohort."""
    return cast(RunResult, analyse("demo", {**options}))


class RunOptions(Study, Clinical, Run, Networks, Propagation, Evaluate, Walk, Privacy, Running, total=False):
    seed: int | None


@documented
def run(study: Path | None = None, **options: Unpack[RunOptions]) -> RunResult:
    """Run every analysis that a study's data allows."""
    return cast(RunResult, analyse("run", {"study": study, **options}))


class CheckOptions(Study, Clinical, Running, total=False):
    seed: int | None


@documented
def check(study: Path | None = None, **options: Unpack[CheckOptions]) -> CheckResult:
    """Audit a cohort: what is used, what is left out and why, and which samples may be swapped. See `CheckResult` for its tables."""
    return cast(CheckResult, analyse("check", {"study": study, **options}))


class DifferentialOptions(Study, Clinical, Running, total=False):
    test: Literal["auto", "limma", "deseq2", "t", "anova", "cox"]
    seed: int | None


@documented
def differential(study: Path | None = None, **options: Unpack[DifferentialOptions]) -> DifferentialResult:
    """Test each gene against the outcome: limma, DESeq2, t-test, ANOVA or Cox regression. See `DifferentialResult` for its tables."""
    return cast(DifferentialResult, analyse("differential", {"study": study, **options}))


class PathwaysOptions(Study, Clinical, Walk, Running, total=False):
    in_sample: bool
    permutations: int | None
    seed: int | None
    shard: object


@documented
def pathways(study: Path | None = None, **options: Unpack[PathwaysOptions]) -> PathwaysResult:
    """Score pathways in each patient by a directed random walk, and test them against the outcome. See `PathwaysResult` for its tables."""
    return cast(PathwaysResult, analyse("pathways", {"study": study, **options}))


class EvaluateOptions(Study, Clinical, Evaluate, Walk, Running, total=False):
    seed: int | None
    shard: object


@documented
def evaluate(study: Path | None = None, **options: Unpack[EvaluateOptions]) -> EvaluateResult:
    """Cross-validate models that predict the outcome. See `EvaluateResult` for its tables."""
    return cast(EvaluateResult, analyse("evaluate", {"study": study, **options}))


class TrainOptions(Study, Clinical, Walk, Running, total=False):
    model: str | None
    seed: int | None


@documented
def train(study: Path | None = None, **options: Unpack[TrainOptions]) -> TrainResult:
    """Fit a model on every patient, and store it. See `TrainResult` for its tables."""
    return cast(TrainResult, analyse("train", {"study": study, **options}))


class PredictOptions(Study, Clinical, Running, total=False):
    standardise: bool
    times: Names
    study: Path | None
    seed: int | None


@documented
def predict(model: Stored | None, **options: Unpack[PredictOptions]) -> PredictResult:
    """Score new patients with a stored model; with their outcome, validate it. See `PredictResult` for its tables."""
    return cast(PredictResult, analyse("predict", {"model": model, **options}))


class NetworksOptions(Study, Clinical, Networks, Running, total=False):
    seed: int | None


@documented
def networks(study: Path | None = None, **options: Unpack[NetworksOptions]) -> NetworksResult:
    """Build each patient's gene network against normal samples, and the group network. See `NetworksResult` for its tables."""
    return cast(NetworksResult, analyse("networks", {"study": study, **options}))


class CorrelateOptions(Study, Clinical, Running, total=False):
    min_r: float | None
    top: float | None
    graphml: bool
    seed: int | None


@documented
def correlate(study: Path | None = None, **options: Unpack[CorrelateOptions]) -> CorrelateResult:
    """Find the strongly correlated pairs of genes, over all samples of one matrix. See `CorrelateResult` for its tables."""
    return cast(CorrelateResult, analyse("correlate", {"study": study, **options}))


class PropagateOptions(Study, Clinical, Propagation, Running, total=False):
    background: Graph | None
    min_r: float | None
    same_batch: bool
    seed: int | None


@documented
def propagate(study: Path | None = None, **options: Unpack[PropagateOptions]) -> PropagateResult:
    """Spread seed genes over a network of all layers, and test each gene against random seeds. See `PropagateResult` for its tables."""
    return cast(PropagateResult, analyse("propagate", {"study": study, **options}))


class ClassifyOptions(Study, Clinical, Running, total=False):
    models: Names
    folds: int | None
    repeats: int | None
    min_r: float | None
    same_batch: bool
    seed: int | None
    shard: object


@documented
def classify(study: Path | None = None, **options: Unpack[ClassifyOptions]) -> ClassifyResult:
    """Cross-validate classifiers of tumour against normal, on changes in correlation and on expression. See `ClassifyResult` for its tables."""
    return cast(ClassifyResult, analyse("classify", {"study": study, **options}))


class SubtypesOptions(Clinical, Running, total=False):
    max_clusters: int | None
    clusters: int | None
    study: Path | None
    seed: int | None


@documented
def subtypes(networks: Stored | None, **options: Unpack[SubtypesOptions]) -> SubtypesResult:
    """Cluster patients by their stored networks, and say whether the clusters are stable. See `SubtypesResult` for its tables."""
    return cast(SubtypesResult, analyse("subtypes", {"networks": networks, **options}))


class CompareOptions(Clinical, Running, total=False):
    study: Path | None
    seed: int | None


@documented
def compare(networks: Stored | None, **options: Unpack[CompareOptions]) -> CompareResult:
    """Find the edges, genes and pathways of stored networks that differ by class or are associated with survival. See `CompareResult` for its tables."""
    return cast(CompareResult, analyse("compare", {"networks": networks, **options}))


class EdgesOptions(TypedDict, total=False):
    sample: Names
    gene: Names
    max_q: float | None
    matrix: bool
    threads: int | None
    quiet: bool


@documented
def edges(networks: Stored | None, **options: Unpack[EdgesOptions]) -> pd.DataFrame:
    """Print patients' edges from stored networks."""
    return tabulate("edges", {"networks": networks, **options})


class MergeOptions(Study, Clinical, Running, total=False):
    diseases: Table | None
    study: Path | None


@documented
def merge(shards: Stored | Iterable[Stored], **options: Unpack[MergeOptions]) -> Result:
    """Join the shards of an analysis into the results that a single run gives."""
    return cast(Result, analyse("merge", {"shards": shards, **options}))


class ReportOptions(Privacy, total=False):
    threads: int | None
    quiet: bool


@documented
def report(folder: Path | None, **options: Unpack[ReportOptions]) -> pathlib.Path:
    """Write report.html and figures/ from saved results."""
    return locate("report", {"folder": folder, **options})


class InspectOptions(TypedDict, total=False):
    kind: Literal["matrix", "clinical", "edges", "gene-sets", "mirna-targets", "probes", "gtf", "table"]
    layout: Literal["samples-in-columns", "samples-in-rows", "segments", "one-sample", "long", "maf"]
    value_column: str | None
    threads: int | None
    quiet: bool


@documented
def inspect(file: Path | None, **options: Unpack[InspectOptions]) -> dict[str, Any]:
    """Show how a file is read."""
    return describe("inspect", {"file": file, **options})


class ConvertOptions(TypedDict, total=False):
    out: Path | None
    format: Literal["tsv", "parquet"]
    force: bool
    genome: Literal["hg19", "hg38"]
    gtf: Path | None
    probes: Path | None
    probe_rule: Literal["mean", "anticorrelated"]
    kind: Literal["matrix", "clinical", "edges", "gene-sets", "mirna-targets", "probes", "gtf", "table"]
    layout: Literal["samples-in-columns", "samples-in-rows", "segments", "one-sample", "long", "maf"]
    value_column: str | None
    threads: int | None
    quiet: bool


@documented
def convert(*files: Path, **options: Unpack[ConvertOptions]) -> pd.DataFrame:
    """Write a file as the tidy table that oncograph reads from it."""
    return tabulate("convert", {"files": files, **options})


class FetchOptions(TypedDict, total=False):
    layers: Names
    datasets: Names
    accept_terms: bool
    cache: Path | None
    refresh: bool
    base_url: str | None
    timeout: int | None
    retries: int | None
    max_size: int | None
    quiet: bool


@documented
def fetch(name: str | None, out: Path | None, **options: Unpack[FetchOptions]) -> Result:
    """Download a TCGA cohort with its study file, or prior knowledge."""
    return cast(Result, analyse("fetch", {"name": name, "out": out, **options}))
