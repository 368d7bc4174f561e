"""`propagate --validate` against SciPy and MultiXrank, on the four layers of TCGA-BRCA."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from harness import bench, measure, python_peer

LAYERS = {"counts": "counts", "cnv": "cnv_gistic", "methylation": "methylation_beta", "mirna": "mirna_rpm"}


def same_scores(ours: Path, peer: Path) -> str:
    left, right = (
        pl.read_csv(folder / "scores.tsv", separator="\t", null_values="NA").sort("gene")
        for folder in (ours, peer)
    )
    gap = np.abs(left["tested_score"].to_numpy() - right["tested_score"].to_numpy()).max()
    assert gap < 1e-9
    here, other = (json.loads((folder / "run.json").read_bytes())["seconds"] for folder in (ours, peer))
    solves = here["Leaving out each seed"] + here["Propagating random seeds"]
    return (
        f"{len(left):,} scores, the seeds' left out, within {gap:.0e}\n"
        f"  the last run's solves: {solves:.2f} s against {other['Solving']:.2f} s, {other['Solving'] / solves:.1f}×"
    )


def main() -> None:
    with bench(__doc__) as run:
        layers = [f"--{flag}={run.cohorts}/tcga-brca/{name}.tsv.gz" for flag, name in LAYERS.items()]
        propagated, networks = run.scratch / "propagated", run.scratch / "networks"
        measure([run.program, "networks", layers[0], "--quiet", "--out", networks])
        export = ["--write-network", "--random-sets=100", "--quiet"]
        measure([run.program, "propagate", *layers, *export, "--out", propagated])
        peer = python_peer("scipy_propagation.py", propagated, networks)
        ours = ["propagate", *layers, "--validate"]
        run.compare("Validation and 1,000 random seed sets", ours, peer, same_scores, 5)
        walk = measure(python_peer("multixrank_walk.py", propagated, run.scratch / "multixrank"))
        print(f"  one seed set in MultiXrank: {walk.seconds:.1f} s, {walk.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
