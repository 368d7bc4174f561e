"""`correlate` and `networks` against NumPy, on TCGA-BRCA."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from harness import apart, bench, python_peer
from peers.numpy_networks import CLASSES, KERNEL, prepare

EDGES = 1_000_000
# The peer works in single precision.
TOLERANCE = 1e-4


def make_inputs(source: Path, folder: Path) -> None:
    """Plain TSV files: all counts, the tumours' counts, their prepared log values, and random edges."""
    counts = pl.read_csv(source, separator="\t")
    counts.select(pl.nth(0), pl.col("^.*-[01]1$")).write_csv(folder / "counts.tsv", separator="\t")
    counts.select(pl.nth(0), pl.col("^.*-01$")).write_csv(folder / "tumour_counts.tsv", separator="\t")
    genes, samples, values = prepare(folder / "tumour_counts.tsv", counts=True)
    logged = pl.DataFrame(values, samples, orient="row").insert_column(0, genes)
    logged.write_csv(folder / "tumour_log.tsv", separator="\t", float_precision=4)

    genes, samples, values = prepare(folder / "counts.tsv", counts=False)
    genes = genes[np.flatnonzero(values[:, [sample.endswith("-11") for sample in samples]].any(axis=1))]
    random = np.random.default_rng(1)
    a, b = np.divmod(random.choice(len(genes) ** 2, 3 * EDGES, replace=False), len(genes))
    pairs = {"gene_a": genes[a[a < b][:EDGES]], "gene_b": genes[b[a < b][:EDGES]]}
    pl.DataFrame(pairs).write_csv(folder / "background.tsv", separator="\t")


def joined_edges(ours: Path, peer: Path) -> pl.DataFrame:
    ends = {"gene_a": pl.min_horizontal("gene_a", "gene_b"), "gene_b": pl.max_horizontal("gene_a", "gene_b")}
    left, right = (pl.read_csv(path, separator="\t").with_columns(**ends) for path in (ours, peer))
    return left.join(right, on=list(ends), how="full", suffix="_peer")


def gap(table: pl.DataFrame, column: str) -> np.ndarray:
    return np.abs(table[column].to_numpy() - table[f"{column}_peer"].to_numpy())


def same_pairs(ours: Path, peer: Path) -> str:
    both = joined_edges(ours / "edges.tsv", peer / "edges.tsv")
    shared = both.drop_nulls()
    one_side = both.filter(pl.col("r").is_null() | pl.col("r_peer").is_null()).select(
        pl.coalesce("r", "r_peer")
    )
    assert len(shared) > 0 and gap(shared, "r").max() < TOLERANCE
    assert (np.abs(one_side.to_numpy()) < 0.8 + TOLERANCE).all()
    return f"{len(shared):,} pairs, and {len(one_side)} within the peer's rounding of the threshold"


def same_group_network(ours: Path, peer: Path) -> str:
    both = joined_edges(ours / "group_edges.tsv", peer / "group_edges.tsv")
    assert len(both) == EDGES and all(
        gap(both, name).max() < TOLERANCE for name in ("r_reference", "mean_delta")
    )
    left, right = (
        pl.read_csv(folder / "degree.tsv", separator="\t").sort(pl.nth(0)) for folder in (ours, peer)
    )
    patients, right = left.columns[1:], right.join(left, on="gene", how="semi", maintain_order="left")
    degrees = np.abs(left[patients].to_numpy() - right[patients].to_numpy()).sum() / 2
    classes = sum(gap(both, name).sum() for name in CLASSES) / 2
    share = max(degrees, classes) / EDGES / len(patients)
    assert share < TOLERANCE
    alone, theirs = (
        json.loads((folder / "run.json").read_text())["seconds"][KERNEL] for folder in (ours, peer)
    )
    return (
        f"{len(both):,} edges × {len(patients):,} patients; rounding moves {share:.0e} of them to another class\n"
        f"  the edge kernel alone, in the last run: {alone:.2f} s against {theirs:.2f} s, {theirs / alone:.1f}×"
    )


def main() -> None:
    with bench(__doc__) as run:
        files = run.scratch
        apart(make_inputs, run.cohorts / "tcga-brca/counts.tsv.gz", files)
        cases: list[tuple[str, list[str | Path]]] = [
            ("All pairs above 0.8, from counts", ["correlate", "--counts", files / "tumour_counts.tsv"]),
            ("All pairs above 0.8, from log values", ["correlate", "--expression", files / "tumour_log.tsv"]),
            (
                "Group network",
                ["networks", "--counts", files / "counts.tsv", "--background", files / "background.tsv"],
            ),
        ]
        for title, arguments in cases:
            agree, target = (same_pairs, 5) if arguments[0] == "correlate" else (same_group_network, 8)
            run.compare(title, arguments, python_peer("numpy_networks.py", *arguments), agree, target)


if __name__ == "__main__":
    main()
