"""The types of the keyword arguments. Each function's docstring has their meanings."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from ._matrices import Labelled
from ._results import Result


class Shaped(Protocol):
    """A pandas or Polars frame, an array or AnnData."""

    @property
    def shape(self) -> Any: ...


Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Path | Shaped
Matrix: TypeAlias = Table | Labelled
Graph: TypeAlias = Table | Iterable[Any]
Names: TypeAlias = str | Iterable[str]
Scale: TypeAlias = Literal["log", "linear"]
Test: TypeAlias = Literal["auto", "limma", "deseq2", "t", "anova", "cox"]
Genome: TypeAlias = Literal["hg19", "hg38"]
ProbeRule: TypeAlias = Literal["mean", "anticorrelated"]
Format: TypeAlias = Literal["tsv", "parquet"]


class Effort(TypedDict, total=False):
    threads: int | None
    quiet: bool


class Output(Effort, total=False):
    out: Path
    overwrite: bool
    format: Format


class Running(Output, total=False):
    seed: int


class Clinical(TypedDict, total=False):
    clinical: Table | Sequence[Table]
    time: Names
    event: str
    event_value: object
    no_outcome: bool
    time_unit: Literal["days", "months", "years", "weeks", "hours", "minutes", "seconds"]
    horizon: str
    class_: str
    positive: object
    covariates: Names
    categorical: Names
    numeric: Names
    patient: str
    keep_samples: bool
    strata: str
    pathways: Path | Mapping[str, Iterable[str]]


class Layers(Clinical, total=False):
    counts: Matrix
    expression: Matrix
    scale: Scale
    methylation: Matrix
    probes: Table
    probe_rule: ProbeRule
    cnv: Matrix
    genome: Genome
    gtf: Path
    mirna: Matrix
    mirna_scale: Scale
    mutations: Matrix
    sample_types: str | int | Iterable[str | int]
    layer: Mapping[str, Matrix]
    layout: Mapping[str, str]
    value_column: Mapping[str, str]
    reference: Matrix | Result
    reference_where: str | Mapping[str, object]
    graph: Graph
    ppi: Graph
    string_info: Path
    min_score: float
    mirna_targets: Graph


class Cohort(Layers, Running, total=False):
    pass


class Divisible(TypedDict, total=False):
    shard: str | tuple[int, int]


class Differential(Cohort, total=False):
    test: Test


class _Walk(TypedDict, total=False):
    test: Test
    links: Literal["all", "anti", "none"]
    walk: Literal["upstream", "literal"]
    restart: float
    patient_median: bool


class Pathways(Cohort, _Walk, Divisible, total=False):
    in_sample: bool
    permutations: int


class _Evaluation(_Walk, total=False):
    models: Names
    folds: int
    repeats: int
    split_by: Names
    permutations: int
    protocol: Literal["nested", "published"]
    top: int
    hidden: int
    describe: Names
    diseases: Table


class Evaluate(Cohort, _Evaluation, Divisible, total=False):
    pass


class Train(Cohort, _Walk, total=False):
    model: str


class Predict(Cohort, total=False):
    study: Path
    standardise: bool
    times: Names


class Correlate(Cohort, total=False):
    min_r: float
    top: float
    graphml: bool


class _Background(TypedDict, total=False):
    background: Graph
    min_r: float
    same_batch: bool


class _Networks(_Background, total=False):
    method: Literal["delta", "ssn", "lioness", "sweet", "bonobo"]
    top_edges: int
    graphml: bool


class Networks(Cohort, _Networks, total=False):
    pass


class Edges(Effort, total=False):
    sample: Names
    gene: Names
    max_q: float
    matrix: bool


class Compare(Clinical, Running, total=False):
    study: Path


class Subtypes(Compare, total=False):
    max_clusters: int
    clusters: int


class _Propagation(TypedDict, total=False):
    seeds: Table | Iterable[str]
    seed_ratio: float
    random_sets: int
    validate: bool
    known: Table | Iterable[str]
    per_patient: bool
    patient_genes: int
    write_network: bool


class Propagate(Cohort, _Background, _Propagation, total=False):
    pass


class Classify(Cohort, Divisible, total=False):
    models: Names
    folds: int
    repeats: int
    min_r: float
    same_batch: bool


class Demo(Running, _Networks, _Propagation, _Evaluation, total=False):
    skip: Names
    fresh: bool
    no_patients: bool
    with_patients: bool


class Run(Layers, Demo, total=False):
    pass


class Merge(Layers, Output, total=False):
    diseases: Table
    study: Path


class Inspect(Effort, total=False):
    kind: str
    layout: str
    value_column: str


class Convert(Inspect, total=False):
    out: Path
    format: Format
    force: bool
    genome: Genome
    gtf: Path
    probes: Path
    probe_rule: ProbeRule


class Report(Effort, total=False):
    no_patients: bool
    with_patients: bool


class Fetch(TypedDict, total=False):
    layers: Names
    datasets: Names
    accept_terms: bool
    cache: Path
    refresh: bool
    base_url: str
    timeout: int
    retries: int
    max_size: int
    quiet: bool
