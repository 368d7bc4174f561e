"""The recipes of the manual, run as a user runs them: with `oncograph`, `snakemake` and `Rscript` on the PATH."""

import subprocess

import pandas as pd
import pytest

ANALYSES = "networks,compare,subtypes,propagate,classify,differential,pathways,evaluate,train"


@pytest.fixture(scope="session")
def example(tmp_path_factory: pytest.TempPathFactory) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The expression and the clinical table of the built-in cohort, cut down to be quick."""
    folder = tmp_path_factory.mktemp("example")
    subprocess.run(["oncograph", "demo", "--quiet", "--skip", ANALYSES, "--out", folder], check=True)
    expression = pd.read_csv(folder / "example_expression.tsv", sep="\t", index_col=0)
    normal = expression.columns.str[13:15] == "11"
    samples = [*expression.columns[~normal][::4], *expression.columns[normal][::2]]
    clinical = pd.read_csv(folder / "example_clinical.tsv", sep="\t", index_col=0, dtype=str)
    return expression[samples].iloc[::10].round(3), clinical
