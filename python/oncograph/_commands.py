"""One function for each command of the program."""

import json
import pathlib
from collections.abc import Iterable
from typing import Any, Unpack

import pandas as pd

from . import _options
from ._call import analyse, call, stored, tabulate
from ._flags import documented
from ._options import Path
from ._results import Result


@documented
def demo(**options: Unpack[_options.Demo]) -> Result:
    """Runs every analysis on the built-in lung cancer cohort, as `run` does."""
    return analyse("demo", [], options)


@documented
def run(study: Path | None = None, **options: Unpack[_options.Run]) -> Result:
    """Runs every analysis that a cohort allows. Each is a part, as in `result.evaluate.metrics`.

    With `out`, it also writes the report, and reuses the analyses that an earlier run left there.
    """
    return analyse("run", [], {"study": study, **options})


@documented
def check(study: Path | None = None, **options: Unpack[_options.Cohort]) -> Result:
    """Audits a cohort: what is used, what is left out and why, and which samples may be swapped.

    Tables: `samples`, `features`, `overlap`, `coverage`, `swaps`, `cost`, `outcome`.
    """
    return analyse("check", [], {"study": study, **options})


@documented
def differential(study: Path | None = None, **options: Unpack[_options.Differential]) -> Result:
    """Tests each feature against the outcome: limma, DESeq2, t-test, ANOVA or Cox regression.

    Tables: `differential`, `samples`, `features`.
    """
    return analyse("differential", [], {"study": study, **options})


@documented
def pathways(study: Path | None = None, **options: Unpack[_options.Pathways]) -> Result:
    """Scores pathways in each patient by a directed random walk, and tests them against the outcome.

    Tables: `pathways`, `activity`, `gene_weights`, `pathway_genes` and more. `predict` takes the result, to score
    new patients.
    """
    return analyse("pathways", [], {"study": study, **options})


@documented
def evaluate(study: Path | None = None, **options: Unpack[_options.Evaluate]) -> Result:
    """Cross-validates models that predict the outcome.

    Tables: `metrics`, `gains`, `predictions`, `selected` and more.
    """
    return analyse("evaluate", [], {"study": study, **options})


@documented
def train(study: Path | None = None, **options: Unpack[_options.Train]) -> Result:
    """Fits a model on every patient, for `predict`.

    Tables: `blocks`, `samples`. File: `model.ogm`.
    """
    return analyse("train", [], {"study": study, **options})


@documented
def predict(model: Result | Path, **options: Unpack[_options.Predict]) -> Result:
    """Scores new patients; with their outcome, validates the model.

    `model` is the result of `train`, `run` or `pathways`, or a file or folder that those wrote.
    Tables: `predictions`, `activity`, `drivers`, `drift` and more.
    """
    return analyse("predict", [stored(model, "model.ogm", "activity.ogm")], options)


@documented
def correlate(study: Path | None = None, **options: Unpack[_options.Correlate]) -> Result:
    """Finds the strongly correlated pairs of genes, over all samples of one matrix.

    Tables: `edges`, `samples`, `features`.
    """
    return analyse("correlate", [], {"study": study, **options})


@documented
def networks(study: Path | None = None, **options: Unpack[_options.Networks]) -> Result:
    """Builds each patient's gene network against normal samples, and the group network.

    Tables: `group_edges`, `group_genes`, `degree`, `pathway_scores` and more. `edges`, `compare` and `subtypes`
    take the result, and so does `reference` here, to score new patients.
    """
    return analyse("networks", [], {"study": study, **options})


@documented
def edges(networks: Result | Path, **options: Unpack[_options.Edges]) -> pd.DataFrame:
    """Patients' edges, from the result of `networks` or `run`, or a file or folder that those wrote."""
    return tabulate("edges", [stored(networks, "networks.ogn")], options)


@documented
def compare(networks: Result | Path, **options: Unpack[_options.Compare]) -> Result:
    """Finds the edges, genes and pathways of `networks` that differ by class or go with survival.

    Tables: `edges`, `genes`, `pathways`, `samples`.
    """
    return analyse("compare", [stored(networks, "networks.ogn")], options)


@documented
def subtypes(networks: Result | Path, **options: Unpack[_options.Subtypes]) -> Result:
    """Clusters patients by their `networks`, and says whether the clusters are stable.

    Tables: `subtypes`, `stability`, `markers` and more.
    """
    return analyse("subtypes", [stored(networks, "networks.ogn")], options)


@documented
def propagate(study: Path | None = None, **options: Unpack[_options.Propagate]) -> Result:
    """Spreads seed genes over a network of all layers, and tests each gene against random seeds.

    Tables: `scores`, `validation`, `enrichment` and more.
    """
    return analyse("propagate", [], {"study": study, **options})


@documented
def classify(study: Path | None = None, **options: Unpack[_options.Classify]) -> Result:
    """Cross-validates classifiers of tumour against normal.

    Tables: `metrics`, `fold_metrics`, `predictions`, `samples`.
    """
    return analyse("classify", [], {"study": study, **options})


@documented
def merge(shards: Iterable[Result | Path], **options: Unpack[_options.Merge]) -> Result:
    """Joins the shards of an analysis into the results that a single run gives.

    The cohort is read again from its files. If it was in memory, or has moved, give all of it again.
    """
    # The list keeps each result, and with it its file, alive.
    listed = [shards] if isinstance(shards, str | pathlib.PurePath | Result) else list(shards)
    return analyse("merge", [stored(shard, "shard.ogs") for shard in listed], options)


@documented
def inspect(file: Path, **options: Unpack[_options.Inspect]) -> dict[str, Any]:
    """How a file is read: its `kind`, the numbers of its `samples` and `features`, and more."""
    facts: dict[str, Any] = json.loads(call("inspect", [file], options))
    return facts


@documented
def convert(*files: Path, **options: Unpack[_options.Convert]) -> pd.DataFrame:
    """The tidy table of a file in any layout, or of several matrices side by side.

    A matrix has its features as the index. `attrs["notes"]` says what was recognised.
    """
    return tabulate("convert", files, options)


@documented
def report(folder: Path, **options: Unpack[_options.Report]) -> pathlib.Path:
    """Writes `report.html` and `figures/` from the results in `folder`, and returns the page."""
    return pathlib.Path(call("report", [folder], options))


@documented
def fetch(name: str, out: Path, **options: Unpack[_options.Fetch]) -> Result:
    """Downloads a TCGA cohort such as `tcga-brca` with its study file, or prior knowledge, into `out`."""
    return analyse("fetch", [name], {"out": out, **options})
