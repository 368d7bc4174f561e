"""LIONESS on all pairs by isn-tractor's dense mode, reduced to each gene's sum of absolute weights."""

import argparse
import importlib
from pathlib import Path

import numpy as np
import pandas as pd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("expression", type=Path)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    options.out.mkdir()
    values = pd.read_csv(options.expression, sep="\t", index_col=0)
    degrees = np.empty(values.shape)
    for patient, flat in enumerate(importlib.import_module("isn_tractor.ibisn").dense_isn(values.T)):
        network = flat.view(len(values), -1)
        if patient == 0:
            np.save(options.out / "first_gene.npy", network[0, 1:].numpy())
        degrees[:, patient] = (network.abs_().sum(dim=1) - network.diagonal()).numpy()
    pd.DataFrame(degrees, values.index, values.columns).to_csv(options.out / "degree.tsv", sep="\t")


if __name__ == "__main__":
    main()
