"""LIONESS on all pairs against isn-tractor, on TCGA-LUAD's tumours.

ISN_TRACTOR_PYTHON names a Python that has isn-tractor and PyTorch, if this one does not.
"""

import io
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, apart, bench

SIZES = (2000, 4000)


def make_inputs(source: Path, folder: Path) -> None:
    """The log values of the most variable genes, among those detected in every tumour."""
    table = pl.read_csv(source, separator="\t", infer_schema_length=None)
    table = table.rename({table.columns[0]: "gene"}).unique("gene", keep="none", maintain_order=True)
    samples = sorted(name for name in table.columns if name[12:15] == "-01")
    values = np.log2(table[samples].to_numpy() + 1)
    order = np.argsort(-values.var(axis=1) * (values > 0).all(axis=1))
    for size in SIZES:
        rows = order[:size]
        chosen = pl.DataFrame(values[rows], samples, orient="row").insert_column(0, table["gene"][rows])
        chosen.sort("gene").write_csv(folder / f"{size}.tsv", separator="\t", float_precision=4)


def same_networks(program: Path, ours: Path, peer: Path) -> str:
    left, right = (pl.read_csv(folder / "degree.tsv", separator="\t") for folder in (ours, peer))
    assert left.columns == right.columns and left["gene"].equals(right["gene"])
    degrees = np.abs(left.drop("gene").to_numpy() / right.drop("gene").to_numpy() - 1).max()
    query = ["--sample", left.columns[1], "--gene", left["gene"][0]]
    printed = subprocess.run([program, "edges", ours, *query], capture_output=True, check=True).stdout
    weights = pl.read_csv(io.BytesIO(printed), separator="\t")["weight"].to_numpy()
    edges = np.abs(weights - np.load(peer / "first_gene.npy")).max()
    assert degrees < 1e-3 and edges < 1e-8
    return f"every degree to a relative {degrees:.0e}, and {len(weights):,} single edges to {edges:.0e}"


def main() -> None:
    python = os.environ.get("ISN_TRACTOR_PYTHON", sys.executable)
    with bench(__doc__) as run:
        apart(make_inputs, run.cohorts / "tcga-luad/expression_rsem.tsv.gz", run.scratch)
        for size in SIZES:
            file = run.scratch / f"{size}.tsv"
            run.compare(
                f"LIONESS on all pairs of {size:,} genes",
                ["networks", "--expression", file, "--method", "lioness", "--background", "all"],
                [python, HERE / "peers/isn_tractor_dense.py", file],
                partial(same_networks, run.program),
                50,
            )


if __name__ == "__main__":
    main()
