"""The solves of `propagate --validate` with SciPy's sparse products, on the network that `--write-network` wrote.

It uses oncograph's polynomials, precisions and way to leave seeds out, and all cores.
It builds no network and fits no tails.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from scipy.stats import hypergeom

LAMBDA, ALPHA, BLOCK, RANDOM_SETS = 0.2, 50, 32, 1000
ROOT = np.sqrt(1 - LAMBDA**2)
SERIES = [1] + [2 * (LAMBDA / (1 + ROOT)) ** k for k in range(1, 11)]
FULL, ROUGH = (
    (np.polynomial.chebyshev.cheb2poly(SERIES[: products + 1]) * (1 - LAMBDA) / ROOT).astype(kind)
    for products, kind in ((10, np.float64), (4, np.float32))
)


def in_blocks(work: Callable[[slice], np.ndarray], columns: int) -> np.ndarray:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.hstack(list(pool.map(work, [slice(i, i + BLOCK) for i in range(0, columns, BLOCK)])))


class Network:
    """The first `genes` nodes are the scored ones, and their edges to later nodes lead to their companions."""

    def __init__(self, weights: sparse.csr_array, genes: int) -> None:
        scale = sparse.diags_array(1 / np.sqrt(np.maximum(weights.sum(axis=1), 1e-100)))
        self.matrix, self.genes = (scale @ weights @ scale).tocsr(), genes
        self.adjacency = (weights > 0).astype(float)
        self.brings = sparse.hstack([sparse.eye_array(genes), self.adjacency[:genes, genes:]], format="csr")
        self.degrees = np.diff(weights.indptr)
        self.worths = np.exp(np.minimum(self.degrees - ALPHA, 0)) / np.maximum(self.degrees, 1)
        self.matrices = {terms.dtype: self.matrix.astype(terms.dtype) for terms in (FULL, ROUGH)}
        self.targets, self.thresholds = self.brings.sum(axis=0), dict[int, np.ndarray]()

    def needed(self, size: int) -> np.ndarray:
        if size not in self.thresholds:
            needed = np.ones(len(self.targets))
            many = self.targets > ALPHA
            tails = hypergeom.pmf(np.arange(size + 1)[::-1, None], self.genes, self.targets[many], size)
            needed[many] = (tails.cumsum(axis=0) >= 0.01).sum(axis=0)
            self.thresholds[size] = needed
        return self.thresholds[size]

    def starts(self, sets: list[np.ndarray]) -> np.ndarray:
        ends = np.cumsum([0, *map(len, sets)])
        chosen = sparse.csr_array((np.ones(ends[-1]), np.concatenate(sets), ends), (len(sets), self.genes))
        seeds = chosen @ self.brings
        for row, seed_set in enumerate(sets):
            span = slice(*seeds.indptr[row : row + 2])
            seeds.data[span] = seeds.data[span] >= self.needed(len(seed_set))[seeds.indices[span]]
        seeds.eliminate_zeros()
        return np.where(seeds.toarray(), 1, (seeds @ self.adjacency).toarray() * self.worths).T.copy()

    def solve(self, starts: np.ndarray, terms: np.ndarray) -> np.ndarray:
        starts = starts.astype(terms.dtype, copy=False)
        scores = terms[-1] * starts
        for coefficient in terms[-2::-1]:
            scores = self.matrices[terms.dtype] @ scores
            scores += coefficient * starts
        return scores

    def scores(self, sets: list[np.ndarray], terms: np.ndarray) -> np.ndarray:
        return in_blocks(lambda part: self.solve(self.starts(sets[part]), terms)[: self.genes], len(sets))

    def left_out(self, sets: list[np.ndarray], terms: np.ndarray = FULL) -> np.ndarray:
        genes, scores = np.unique(np.concatenate(sets)), self.scores(sets, terms)
        nodes = np.arange(len(self.degrees))[:, None]
        spreads = in_blocks(lambda part: self.solve(nodes == genes[part], terms), len(genes))
        for column, seeds in enumerate(sets):
            starts = self.starts([seeds[seeds != seed] for seed in seeds])
            scores[seeds, column] = np.einsum("ij,ij->j", spreads[:, np.searchsorted(genes, seeds)], starts)
        return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("propagated", type=Path)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    edges = pl.read_csv(options.propagated / "network.tsv", separator="\t")
    scored = pl.read_csv(options.propagated / "scores.tsv", separator="\t", columns=["gene"])["gene"]
    ends = [edges.select(layer=f"layer_{end}", gene=f"feature_{end}") for end in "ab"]
    nodes = pl.concat([scored.to_frame().select(layer=pl.lit("expression"), gene="gene"), *ends]).unique()
    nodes = nodes.sort(pl.col("layer") != "expression", "layer", "gene").with_row_index()
    a, b = (
        end.join(nodes, on=["layer", "gene"], maintain_order="left")["index"].to_numpy().astype(np.int32)
        for end in ends
    )
    weights = sparse.csr_array((edges["weight"].to_numpy(), (a, b)), (len(nodes), len(nodes)))
    weights = weights + weights.T
    group = pl.read_csv(options.networks / "group_genes.tsv", separator="\t", null_values="NA")
    ranked = group.drop_nulls("mean_delta").sort("mean_delta", descending=True)["gene"]

    def seed_sets(genes: pl.Series) -> list[np.ndarray]:
        tops = (ranked[: round(percent / 100 * len(ranked))].to_list() for percent in range(1, 10))
        return [np.flatnonzero(genes.is_in(top)) for top in tops]

    genes = nodes["gene"][: len(scored)]
    network, sets = Network(weights, len(genes)), seed_sets(genes)
    started = time.perf_counter()
    tested = network.left_out(sets)[:, 4]
    for layer in ("expression", "methylation", "cnv"):
        of_layer = nodes.filter(layer=layer)
        span = slice(of_layer["index"][0], of_layer["index"][-1] + 1)
        Network(weights[span, span], len(of_layer)).left_out(seed_sets(of_layer["gene"]))

    random = np.random.default_rng(1)
    bins = np.array_split(np.argsort(network.degrees[: len(genes)]), len(genes) // 100)
    quotas = [(members, count) for members in bins if (count := np.isin(members, sets[4]).sum())]
    drawn = [np.concatenate([random.choice(*quota, False) for quota in quotas]) for _ in range(RANDOM_SETS)]
    expected = network.scores(drawn, ROUGH).mean(axis=1)
    seconds = {"Solving": time.perf_counter() - started}
    options.out.mkdir()
    (options.out / "run.json").write_text(json.dumps({"seconds": seconds}), encoding="utf-8")
    results = {"gene": genes, "tested_score": tested, "expected_score": expected}
    pl.DataFrame(results).write_csv(options.out / "scores.tsv", separator="\t")


if __name__ == "__main__":
    main()
