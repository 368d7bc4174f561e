"""Writes a seeded, made-up cohort: raw counts, methylation, a clinical table and `study.toml`."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from peers.knowledge import rows

MODULE_GENES = 70
# Co-expression modules that hold in tumours only, in all samples, and in normals only.
GAINED, SHARED, LOST = 20, 3, 3
WEAK_FACTORS = 12
OUTCOME = """clinical = "clinical.tsv"
time = "os_days"
event = "os_event"
covariates = ["age", "stage"]
"""


@dataclass(frozen=True)
class Size:
    genes: int
    tumours: int
    normals: int


SIZES = {
    "small": Size(2_000, 100, 20),
    "patients": Size(5_000, 10_000, 200),
    "features": Size(60_000, 500, 60),
}


def gene_names(count: int, random: np.random.Generator) -> list[str]:
    """Symbols of the built-in graph first, then STRING's, then the others, then made-up ids."""
    names: dict[str, None] = {}
    graph, string = ({gene for row in rows(name) for gene in row} for name in ("graph", "string"))
    for group in graph, string, {row[0] for row in rows("genes")}:
        names |= dict.fromkeys(random.permutation(sorted(group)).tolist())
    return random.permutation([*names, *(f"MADEUP{k}" for k in range(count - len(names)))][:count]).tolist()


def deviations(size: Size, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Genes × samples of about unit variance, tumours first, and the tumours' activity in each module."""
    samples = size.tumours + size.normals
    values = random.standard_normal((size.genes, samples), np.float32)
    loadings = random.standard_normal((size.genes, WEAK_FACTORS), np.float32) * 0.15
    values += loadings @ random.standard_normal((WEAK_FACTORS, samples), np.float32)
    spans = [slice(size.tumours)] * GAINED + [slice(None)] * SHARED + [slice(size.tumours, None)] * LOST
    activity = random.standard_normal((len(spans), samples))
    for module, span in enumerate(spans):
        genes = slice(module * MODULE_GENES, (module + 1) * MODULE_GENES)
        loading = random.uniform(0.88, 0.99, (MODULE_GENES, 1))
        loading *= random.choice([1, -1], loading.shape, p=[0.8, 0.2])
        values[genes, span] = loading * activity[module, span] + np.sqrt(1 - loading**2) * values[genes, span]
    return values, activity[:, : size.tumours]


def clinical_table(samples: list[str], activity: np.ndarray, random: np.random.Generator) -> pl.DataFrame:
    """Survival is associated with age, stage and two modules, and `group` with a third."""
    n = len(samples)
    age, stage = random.normal(62, 10, n).round().astype(int), random.integers(1, 5, n)
    risk = 0.02 * (age - 62) + 0.25 * (stage - 2.5) + 0.4 * activity[0] - 0.3 * activity[1]
    death, censoring = random.exponential(2000 * np.exp(-risk)), random.uniform(30, 3650, n)
    return pl.DataFrame(
        {
            "sample": samples,
            "os_days": np.ceil(np.minimum(death, censoring)).astype(int),
            "os_event": (death <= censoring).astype(int),
            "age": age,
            "stage": stage,
            "group": np.where(activity[2] + random.logistic(size=n) > 0, "b", "a"),
        }
    )


def write_matrix(path: Path, values: np.ndarray, genes: list[str], samples: list[str]) -> None:
    frame = pl.DataFrame(values, samples, orient="row").insert_column(0, pl.Series("gene", genes))
    frame.sort("gene").write_csv(path, separator="\t", float_precision=4)


def study_text(layers: Iterable[str]) -> str:
    return "".join(f'{layer} = "{layer}.tsv"\n' for layer in layers) + OUTCOME


def write_cohort(size: Size, folder: Path, seed: int = 1) -> None:
    random = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    genes = gene_names(size.genes, random)
    patients = [f"TCGA-{k // 1000:02}-{k:04}" for k in range(size.tumours)]
    tumours = [f"{patient}-01" for patient in patients]
    samples = tumours + [f"{patient}-11" for patient in patients[: size.normals]]
    values, activity = deviations(size, random)

    methylated = np.arange(0, size.genes, 4)
    logits = random.normal(0, 1.5, (len(methylated), 1)) - 0.3 * values[methylated, : size.tumours]
    logits += random.normal(0, 0.6, logits.shape)
    write_matrix(folder / "methylation.tsv", 1 / (1 + np.exp(-logits)), genes[::4], tumours)

    values *= random.uniform(0.4, 1, (size.genes, 1))
    values += random.normal(5.5, 1.6, (size.genes, 1))
    values += random.normal(0, 0.3, len(samples))
    values[:, : size.tumours] += random.normal(0, 0.3, (size.genes, 1))
    write_matrix(folder / "counts.tsv", random.poisson(np.exp(values)), genes, samples)
    clinical_table(tumours, activity, random).write_csv(folder / "clinical.tsv", separator="\t")
    # Last, so that a folder with a study file is a complete one.
    (folder / "study.toml").write_text(study_text(["counts", "methylation"]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write_cohort(SIZES[options.size], options.folder, options.seed)


if __name__ == "__main__":
    main()
