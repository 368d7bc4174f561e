"""`differential` against limma, DESeq2 and a loop over coxph.fit: the same answers, and the time they take."""

from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, apart, bench

COX_GENES = 16_000
SURVIVAL = ["--time", "os_days", "--event", "os_event"]
# Cohort, oncograph's outcome, the peer's outcome, covariates.
COUNT_CASES: list[tuple[str, list[str], str, list[str]]] = [
    ("tcga-brca", [*SURVIVAL, "--horizon", "3y"], "3y", []),
    ("airway", ["--class", "dex", "--positive", "trt"], "dex=trt", []),
    ("airway", ["--class", "dex", "--positive", "trt"], "dex=trt", ["cell"]),
    ("pasilla", ["--class", "condition", "--positive", "treated"], "condition=treated", []),
    ("pasilla", ["--class", "condition", "--positive", "treated"], "condition=treated", ["type"]),
]


def joined(ours: Path, peer: Path) -> pl.DataFrame:
    left, right = (
        pl.read_csv(folder / "differential.tsv", separator="\t", null_values="NA", infer_schema_length=None)
        for folder in (ours, peer)
    )
    both = left.join(right, on="feature", suffix="_peer")
    assert len(both) == len(left) == len(right)
    return both


def same_counts(ours: Path, peer: Path) -> str:
    both = joined(ours, peer)
    effects = ((both["effect"] - both["effect_peer"]).abs() < 1e-3).sum() / len(both)
    statistics = ((both["statistic"] / both["statistic_peer"] - 1).abs() < 0.005).sum() / len(both)
    flags = (both["p"].is_null() != both["p_peer"].is_null()).sum()
    assert min(effects, statistics) > 0.95
    verdict = "met" if min(effects, statistics) >= 0.995 else "missed"
    return (
        f"of {len(both):,} genes, {effects:.2%} of fold changes within 0.001 and {statistics:.2%} of statistics"
        f" within 0.5% (the target of 99.5% is {verdict}); {flags} have a p on one side only"
    )


def same_cox(ours: Path, peer: Path) -> str:
    both = joined(ours, peer)
    gap = np.abs((both["statistic"] - both["statistic_peer"]).to_numpy()).max()
    assert gap < 1e-4
    return f"{len(both):,} statistics within {gap:.0e}"


def make_cox_inputs(cohort: Path, folder: Path) -> None:
    clinical = pl.read_csv(cohort / "benchmark.tsv", separator="\t", null_values="NA").drop_nulls()
    counts = pl.read_csv(cohort / "counts.tsv.gz", separator="\t", infer_schema_length=None)
    clinical = clinical.filter(pl.col("sample").is_in(counts.columns))
    samples = clinical["sample"].to_list()
    detected = pl.Series((counts[samples].to_numpy() > 0).mean(axis=1) > 0.5)
    logs = counts.filter(detected).head(COX_GENES).select("gene", (pl.col(samples) + 1).log(2))
    logs.write_csv(folder / "log.tsv", separator="\t", float_precision=3)
    clinical.write_csv(folder / "clinical.tsv", separator="\t")


def main() -> None:
    with bench(__doc__) as run:
        apart(make_cox_inputs, run.cohorts / "tcga-brca", run.scratch)
        matrix, clinical = run.scratch / "log.tsv", run.scratch / "clinical.tsv"
        run.compare(
            "Cox with two covariates",
            [
                "differential",
                "--expression",
                matrix,
                "--clinical",
                clinical,
                *SURVIVAL,
                "--covariates=age,stage",
            ],
            ["Rscript", HERE / "peers/coxph.R", matrix, clinical],
            same_cox,
            8,
        )
        for test, (name, outcome, peer_outcome, covariates) in product(["limma", "deseq2"], COUNT_CASES):
            folder = run.cohorts / name
            files: list[str | Path] = [
                "--counts",
                folder / "counts.tsv.gz",
                "--clinical",
                folder / "clinical.tsv",
            ]
            run.compare(
                f"{test} on {' with '.join([name, *covariates])}",
                [
                    "differential",
                    f"--test={test}",
                    *files,
                    *outcome,
                    *(f"--covariates={column}" for column in covariates),
                ],
                ["Rscript", HERE / "peers/count_tests.R", test, folder, peer_outcome, *covariates],
                same_counts,
                20 if test == "limma" else 100 if name == "tcga-brca" else 40,
            )


if __name__ == "__main__":
    main()
