"""Training the default model on one fold of TCGA-BRCA against cv.glmnet, and scoring one patient."""

import json
import statistics
from pathlib import Path

import polars as pl
from harness import HERE, apart, bench, measure


def make_inputs(cohort: Path, folder: Path) -> None:
    """Plain files: the counts, the training patients of the first fold, and one test patient's counts."""
    counts = pl.read_csv(cohort / "counts.tsv.gz", separator="\t")
    counts.write_csv(folder / "counts.tsv", separator="\t")
    patients = pl.read_csv(cohort / "benchmark.tsv", separator="\t")
    patients.filter(pl.col("fold_1") != 1).write_csv(folder / "training.tsv", separator="\t")
    one = patients.filter(pl.col("fold_1") == 1)["sample"][0]
    counts.select(pl.nth(0), one).write_csv(folder / "one.tsv", separator="\t")


def fitting_times(ours: Path, peer: Path) -> str:
    """The two are different models, so there is no answer to compare; this reports the fits without the reading."""
    fitting = json.loads((ours / "run.json").read_text())["seconds"]["Training"]
    other = float((peer / "seconds.txt").read_text())
    return f"does not apply to two models; the fits alone take {fitting:.2f} s and {other:.1f} s, {other / fitting:.0f}×"


def main() -> None:
    with bench(__doc__) as run:
        cohort, files = run.cohorts / "tcga-brca", run.scratch
        apart(make_inputs, cohort, files)
        counts, clinical = files / "counts.tsv", files / "training.tsv"
        train: list[str | Path] = ["train", "--counts", counts, "--clinical", clinical]
        train += ["--time", "os_days", "--event", "os_event", "--covariates", "age,stage"]
        peer: list[str | Path] = ["Rscript", HERE / "peers/glmnet.R", counts, clinical]
        run.compare("One fold, inner tuning included", train, peer, fitting_times, 20)

        measure([run.program, *train, "--quiet", "--out", files / "model"])
        predict: list[str | Path] = [run.program, "predict", files / "model", "--counts", files / "one.tsv"]
        predict += ["--clinical", cohort / "benchmark.tsv", "--quiet", "--out", files / "scores"]
        seconds = statistics.median(measure(predict).seconds for _ in range(5))
        print(f"Scoring one patient: {seconds:.3f} s; the target is 0.2 s")


if __name__ == "__main__":
    main()
