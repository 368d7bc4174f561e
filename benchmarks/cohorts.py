"""Lays out one size of `everything.py` as plain TSV files, unless the folder has them, and describes it."""

import argparse
import gzip
from pathlib import Path

import polars as pl
from synthetic import SIZES, study_text, write_cohort

REAL_LAYERS = {"expression": "expression_rsem", "cnv": "cnv_gistic", "mirna": "mirna_rpm"}
# `classify` takes at most 10,000 samples.
CLASSIFIED_TUMOURS = 9_000


def write_real(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for layer, name in REAL_LAYERS.items():
        (folder / f"{layer}.tsv").write_bytes(gzip.decompress((source / f"{name}.tsv.gz").read_bytes()))
    clinical = pl.read_csv(source / "benchmark.tsv", separator="\t", null_values="NA").drop_nulls()
    group = pl.when(pl.col("stage") > 1).then(pl.lit("b")).otherwise(pl.lit("a"))
    clinical.with_columns(group=group).write_csv(folder / "clinical.tsv", separator="\t")
    (folder / "study.toml").write_text(study_text(REAL_LAYERS), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=["real", *SIZES])
    parser.add_argument("cohorts", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    folder, real = options.folder, options.size == "real"
    if not (folder / "study.toml").exists():
        if real:
            write_real(options.cohorts / "tcga-luad", folder)
        else:
            write_cohort(SIZES[options.size], folder)

    matrix = folder / ("expression.tsv" if real else "counts.tsv")
    with matrix.open(encoding="utf-8") as lines:
        first, *samples = next(lines).split()
        genes = sum(1 for _ in lines)
    tumours, normals = ([name for name in samples if name.endswith(end)] for end in ("-01", "-11"))
    if len(tumours) > CLASSIFIED_TUMOURS and not (folder / "classified.tsv").exists():
        fewer = pl.read_csv(matrix, separator="\t").select(first, *tumours[:CLASSIFIED_TUMOURS], *normals)
        fewer.write_csv(folder / "classified.tsv", separator="\t")
    source = "TCGA-LUAD, with copy number and miRNA" if real else "Made-up counts, with methylation"
    print(f"{source}: {genes:,} genes, {len(tumours):,} tumours and {len(normals):,} normals.", end="")
    print(f" `classify` gets {CLASSIFIED_TUMOURS:,} tumours." if len(tumours) > CLASSIFIED_TUMOURS else "")


if __name__ == "__main__":
    main()
