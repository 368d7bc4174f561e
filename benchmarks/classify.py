"""`classify` against scikit-learn's grid search on the same features and outer folds, on TCGA-BRCA."""

from pathlib import Path

import polars as pl
from harness import apart, bench, measure, python_peer


def make_inputs(source: Path, folder: Path) -> None:
    """Plain TSV files of all normals, with all tumours and with the first 400."""
    counts = pl.read_csv(source, separator="\t")
    tumours, normals = ([name for name in counts.columns if name.endswith(end)] for end in ("-01", "-11"))
    for name, chosen in (("all", tumours), ("400", tumours[:400])):
        counts.select(pl.nth(0), *chosen, *normals).write_csv(folder / f"{name}.tsv", separator="\t")


def same_calls(ours: Path, peer: Path) -> str:
    """The inner folds differ, so the chosen points of the grid can too."""
    left, right = (pl.read_csv(folder / "predictions.tsv", separator="\t") for folder in (ours, peer))
    both = left.join(right, on="sample", suffix="_peer")
    same = int((both["predicted"] == both["predicted_peer"]).sum())
    assert same > 0.98 * len(left)
    return f"{same:,} of {len(left):,} samples get the same class"


def main() -> None:
    with bench(__doc__) as run:
        apart(make_inputs, run.cohorts / "tcga-brca/counts.tsv.gz", run.scratch)
        for title, name, folds, flags in [
            ("400 tumours, 2 folds; SVC's own RBF kernel", "400", "2", []),
            ("All tumours, 5 folds; kernels precomputed by BLAS", "all", "5", ["--precomputed"]),
        ]:
            counts, first = run.scratch / f"{name}.tsv", run.scratch / name
            ours: list[str | Path] = [
                "classify",
                "--counts",
                counts,
                "--models",
                "delta-cancer",
                "--folds",
                folds,
            ]
            measure([run.program, *ours, "--quiet", "--out", first])
            peer = python_peer(
                "sklearn_classify.py", "--counts", counts, "--folds-of", first / "predictions.tsv", *flags
            )
            run.compare(title, ours, peer, same_calls, 3)


if __name__ == "__main__":
    main()
