"""`classify --models delta-cancer` with NumPy and scikit-learn's GridSearchCV, on given outer folds.

With --precomputed the search gets kernels from one BLAS product a fold, which is far faster than SVC's own.
It assumes TCGA barcodes and no missing value.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from numpy_networks import TILE, prepare, standardise
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.svm import SVC

COSTS, GAMMAS = [0.1, 1, 10, 100], [0.0625, 0.25, 1, 4]


def correlated_pairs(unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    found = []
    for top in range(0, len(unit), TILE):
        tile = unit[top : top + TILE] @ unit[top:].T
        a, b = np.divmod(np.flatnonzero(np.abs(tile) > 0.8), tile.shape[1])
        found.append((a[a < b] + top, b[a < b] + top))
    a, b = (np.concatenate(part) for part in zip(*found, strict=True))
    return a, b


def features(values: np.ndarray, is_tumour: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Samples × edges: standardised ΔPCC on the training samples' cancer background."""
    members = training & ~is_tumour
    values = values[((values[:, training] != 0).mean(axis=1) >= 0.9) & values[:, members].any(axis=1)]
    tumours, normals = values[:, training & is_tumour], values[:, members]
    standardise(tumours)
    mean, length = standardise(normals)
    a, b = correlated_pairs(tumours)
    r = np.einsum("ij,ij->i", normals[a], normals[b])
    a, b, r = (part[np.abs(r) <= 0.8] for part in (a, b, r[:, None]))
    sign, n = np.where(members, np.float32(-1), np.float32(1)), normals.shape[1]
    deviation = (values - mean) / length * np.sqrt(n / (n + sign))
    shrink = 1 / np.sqrt(np.maximum(1 + sign * deviation**2, 1e-9))
    delta = sign * (np.abs(shrink[a] * shrink[b] * (r + sign * deviation[a] * deviation[b])) - np.abs(r))
    known = delta[:, training]
    return ((delta - known.mean(axis=1, keepdims=True)) / known.std(axis=1, ddof=1, keepdims=True)).T


def predict(
    x: np.ndarray, y: np.ndarray, patients: np.ndarray, train: np.ndarray, precomputed: bool
) -> np.ndarray:
    def search(model: SVC, grid: dict[str, object], inputs: np.ndarray, jobs: int) -> GridSearchCV:
        grid_search = GridSearchCV(
            model, grid, scoring="matthews_corrcoef", cv=StratifiedGroupKFold(3), n_jobs=jobs
        )
        return grid_search.fit(inputs, y[train], groups=patients[train])

    if not precomputed:
        grid: dict[str, object] = {"C": COSTS, "gamma": [gamma / x.shape[1] for gamma in GAMMAS]}
        return search(SVC(), grid, x[train], -1).predict(x[~train])
    distances = euclidean_distances(x, x[train], squared=True).astype(np.float64) / x.shape[1]
    kernels = [np.exp(-gamma * distances) for gamma in GAMMAS]
    # These fits are too short to gain from worker processes.
    fits = [(search(SVC(kernel="precomputed"), {"C": COSTS}, kernel[train], 1), kernel) for kernel in kernels]
    best, kernel = max(fits, key=lambda fit: fit[0].best_score_)
    return best.predict(kernel[~train])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--counts", "--folds-of", "--out"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--precomputed", action="store_true")
    options = parser.parse_args()
    _, samples, values = prepare(options.counts, counts=True)
    given = dict(pl.read_csv(options.folds_of, separator="\t").select("sample", "fold").iter_rows())
    folds, patients = np.array([given[name] for name in samples]), np.array([name[:12] for name in samples])
    is_tumour = np.array([name.endswith("-01") for name in samples])
    predicted = np.zeros_like(is_tumour)
    for fold in np.unique(folds):
        x = features(values, is_tumour, folds != fold)
        predicted[folds == fold] = predict(x, is_tumour, patients, folds != fold, options.precomputed)
    options.out.mkdir()
    table = pl.DataFrame({"sample": samples, "predicted": np.where(predicted, "tumour", "normal")})
    table.write_csv(options.out / "predictions.tsv", separator="\t")


if __name__ == "__main__":
    main()
