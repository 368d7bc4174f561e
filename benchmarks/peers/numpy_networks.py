"""`correlate` and `networks` as one would write them for speed with NumPy, OpenBLAS and Polars.

It assumes what the benchmarks give it: a plain TSV file with distinct ids and no missing value.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import polars as pl

TILE = 2048
# The stage of oncograph's `run.json` that is the edge kernel.
KERNEL = "Scoring each patient's edges"
CLASSES = ["invariant", "reversed", "gained", "lost"]


def read_matrix(path: Path) -> pl.DataFrame:
    with path.open() as file:
        first, *samples = file.readline().rstrip("\n").split("\t")
    schema = {first: pl.String} | dict.fromkeys(samples, pl.Float32)
    return pl.read_csv(path, separator="\t", schema=schema)


def prepare(path: Path, counts: bool) -> tuple[pl.Series, list[str], np.ndarray]:
    return prepare_frame(read_matrix(path), counts)


def prepare_frame(frame: pl.DataFrame, counts: bool) -> tuple[pl.Series, list[str], np.ndarray]:
    """The genes detected in 90% of the samples, the samples, and their log values in single precision."""
    first, *samples = frame.columns
    by_sample = frame.drop(first).to_numpy().T
    detected = by_sample != 0
    kept = detected.sum(axis=0) >= 0.9 * len(samples) - 1e-9
    values = np.ascontiguousarray(by_sample[:, kept].T)
    if counts:
        ordered, found = np.sort(by_sample, axis=1), detected.sum(axis=1)
        position = by_sample.shape[1] - found + 0.75 * (found - 1)
        below, each = position.astype(int), np.arange(len(samples))
        low, high = ordered[each, below], ordered[each, below + 1]
        values *= (1000 / (low + (position - below) * (high - low))).astype(np.float32)
        values += 1
        np.log2(values, out=values)
    return frame[first].filter(kept).alias("gene"), samples, values


def standardise(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gives each row mean 0 and length 1 in place, and returns the means and lengths."""
    mean = values.mean(axis=1, keepdims=True)
    values -= mean
    length = np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]
    values /= length
    return mean, length


def correlate(genes: pl.Series, values: np.ndarray, out: Path) -> None:
    standardise(values)
    found = []
    for top in range(0, len(values), TILE):
        for left in range(top, len(values), TILE):
            tile = values[top : top + TILE] @ values[left : left + TILE].T
            a, b = np.divmod(np.flatnonzero(np.abs(tile) > 0.8), tile.shape[1])
            upper = a + top < b + left
            found.append((a[upper] + top, b[upper] + left, tile[a, b][upper]))
    a, b, r = (np.concatenate(part) for part in zip(*found, strict=True))
    pl.DataFrame({"gene_a": genes[a], "gene_b": genes[b], "r": r}).write_csv(
        out / "edges.tsv", separator="\t"
    )


def read_background(path: Path, genes: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    ends = pl.read_csv(path, separator="\t").select(pl.all().cast(pl.Enum(genes), strict=False).to_physical())
    pairs = ends.drop_nulls().select(a=pl.min_horizontal(pl.all()), b=pl.max_horizontal(pl.all()))
    pairs = pairs.filter(pl.col("a") != pl.col("b")).unique().sort("a", "b")
    return pairs["a"].to_numpy().astype(np.intp), pairs["b"].to_numpy().astype(np.intp)


def networks(genes: pl.Series, samples: list[str], values: np.ndarray, background: Path, out: Path) -> None:
    patients = [k for k, sample in enumerate(samples) if sample.endswith("-01")]
    reference = values.take([k for k, sample in enumerate(samples) if sample.endswith("-11")], axis=1)
    mean, length = standardise(reference)
    n = reference.shape[1]
    deviation = (values.take(patients, axis=1) - mean) * ((n / (n + 1)) ** 0.5 / length)
    shrink = 1 / np.sqrt(1 + deviation * deviation)
    shift = deviation * shrink

    a, b = read_background(background, genes)
    r, mean_size = np.empty((2, len(a)), np.float32)
    changed_in, gained, reversed_ = np.empty((3, len(a)), np.uint16)
    degree = np.zeros(deviation.shape, np.uint16)
    ones = np.full(len(patients), 1 / len(patients), np.float32)
    starts = np.searchsorted(a, np.arange(len(genes) + 1))
    started = time.perf_counter()
    # One gene's edges make a tile that stays in the cache. x is the new correlation times the sign of the old.
    for gene in np.unique(a):
        span = slice(starts[gene], starts[gene + 1])
        others = b[span]
        r[span] = reference[others] @ reference[gene]
        size = np.abs(r[span, None])
        x, scaled = shift[others], shrink[others]
        x *= shift[gene]
        x *= np.sign(r[span, None])
        scaled *= shrink[gene]
        scaled *= size
        x += scaled
        least = (1 - size * size) / (n - 1)
        up, down = x >= size + least, x <= size - least
        changed = up | down
        for total, flags in (gained, up), (changed_in, changed), (reversed_, down & (x < 0)):
            total[span] = flags.view(np.uint8).sum(axis=1, dtype=np.uint16)
        mean_size[span] = np.abs(x, out=x) @ ones
        degree[gene] += changed.view(np.uint8).sum(axis=0, dtype=np.uint16)
        degree[others] += changed
    (out / "run.json").write_text(json.dumps({"seconds": {KERNEL: time.perf_counter() - started}}))

    delta = mean_size - np.abs(r)
    counts = [len(patients) - changed_in, reversed_, gained, changed_in - gained - reversed_]
    edges = {"gene_a": genes[a], "gene_b": genes[b], "r_reference": r, "mean_delta": delta}
    edges |= dict(zip(CLASSES, counts, strict=True)) | {
        "dominant": pl.Series(CLASSES)[np.argmax(counts, axis=0)]
    }
    ends = np.concatenate([a, b])
    gene_delta = np.bincount(ends, np.tile(delta, 2), len(genes)) / np.bincount(ends, minlength=len(genes))
    tables = {
        "group_edges": pl.DataFrame(edges),
        "group_genes": pl.DataFrame(
            {"gene": genes, "mean_delta": gene_delta, "mean_degree": degree.mean(axis=1)}
        ),
        "degree": pl.DataFrame(degree, [samples[k] for k in patients], orient="row").insert_column(0, genes),
    }
    for name, table in tables.items():
        table.write_csv(out / f"{name}.tsv", separator="\t")
    np.savez(
        out / "networks.npz", reference=reference, mean=mean, length=length, a=a, b=b, deviation=deviation
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["correlate", "networks"])
    for flag in "--counts", "--expression", "--background", "--out":
        parser.add_argument(flag, type=Path)
    options = parser.parse_args()
    options.out.mkdir()
    genes, samples, values = prepare(options.counts or options.expression, options.counts is not None)
    if options.command == "correlate":
        correlate(genes, values, options.out)
    else:
        networks(genes, samples, values, options.background, options.out)


if __name__ == "__main__":
    main()
