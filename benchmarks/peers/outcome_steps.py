"""The peers of the commands that set genes and pathways against an outcome."""

import warnings

import numpy as np
import polars as pl
from job import Job, share
from knowledge import rows
from numpy_networks import standardise
from scipy import sparse, special

PERMUTATIONS, PERMUTATIONS_TIMED, RESTART = 5000, 500, 0.7
FOLDS = 5


def group_t(values: np.ndarray, clinical: pl.DataFrame) -> np.ndarray:
    """Each row's p in the pooled t-test of `group`. It standardises the rows in place."""
    group = (clinical["group"] == "b").to_numpy().astype(np.float32)[None]
    standardise(group)
    standardise(values)
    r, freedom = values @ group[0], len(clinical) - 2
    return 2 * special.stdtr(freedom, -np.abs(r) * np.sqrt(freedom / (1 - r * r)))


def t_test(job: Job) -> str:
    clinical, [(genes, values)] = job.patients(job.layers[:1])
    with job.computes():
        table = pl.DataFrame({"feature": genes, "p": group_t(values, clinical)})
        table.sort("p").write_csv(job.scratch / "differential.tsv", separator="\t")
    return "NumPy's t-tests, as one product"


def limma(job: Job) -> str:
    clinical = job.clinical()
    counts = job.frame().select(clinical["sample"].to_list()).to_numpy()
    counts = counts[(counts > 0).mean(axis=1) >= 0.5]
    part = counts[: max(30, 2_000_000 // len(clinical))].astype(int)
    job.in_r("limma", part, clinical, len(counts))
    return f"R's limma on one core, on {share(len(part), len(counts), 'genes')}"


def cox(job: Job) -> str:
    clinical, [(genes, values)] = job.patients(job.layers[:1])
    part = values[: 1_500_000 // len(clinical)]
    job.in_r("cox", part, clinical, len(genes))
    return f"a loop over R's `coxph.fit` on one core, on {share(len(part), len(genes), 'genes')}"


def martingale_residuals(clinical: pl.DataFrame) -> np.ndarray:
    order = np.argsort(clinical["os_days"].to_numpy())
    residuals = clinical["os_event"].to_numpy().astype(np.float32)
    residuals[order] -= np.cumsum(residuals[order] / np.arange(len(order), 0, -1))
    return residuals / residuals.std()


def incidence(pairs: list[tuple[int, int]], shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(pairs), np.float32), np.transpose(pairs)), shape)


def pathways(job: Job) -> str:
    clinical, layers = job.patients([layer for layer in job.layers if layer != "mirna"])
    arrows, sets = rows("graph"), rows("pathways")
    with job.computes():
        known = list({gene for row in arrows for gene in row})
        nodes, blocks = dict[str, list[int]](), list[np.ndarray]()
        edges, members = list[tuple[int, int]](), list[tuple[int, int]]()
        for genes, values in layers:
            kept = genes.is_in(known).to_numpy() & (np.ptp(values, axis=1) > 0)
            index = {gene: k for k, gene in enumerate(genes.filter(kept), sum(map(len, blocks)))}
            blocks.append(values[kept])
            edges += [(index[a], index[b]) for a, *to in arrows if a in index for b in to if b in index]
            members += [(k, index[gene]) for k, row in enumerate(sets) for gene in row[2:] if gene in index]
            for gene, node in index.items():
                nodes.setdefault(gene, []).append(node)
        edges += [(a, b) for copies in nodes.values() for a in copies for b in copies if a != b]
        unit = np.vstack(blocks)
        standardise(unit)
        graph, membership = incidence(edges, (len(unit),) * 2), incidence(members, (len(sets), len(unit)))
        step = (graph * ((1 - RESTART) / (graph.sum(axis=0) + 1))).tocsr()
        residuals = martingale_residuals(clinical)
    with job.computes(PERMUTATIONS / PERMUTATIONS_TIMED):
        shuffled = np.random.default_rng(1).permuted(np.tile(residuals, (PERMUTATIONS_TIMED, 1)), axis=1)
        # Narrow blocks keep the walk in the cache.
        for z in np.array_split(np.abs(unit @ shuffled.T), PERMUTATIONS_TIMED // 50, axis=1):
            start = -np.log(2 * special.ndtr(-z) + np.float32(2.2e-16))
            weights = start = start * (RESTART / start.sum(axis=0))
            for _ in range(12):
                weights = step @ weights
                weights += start
            weights *= z > 1.96
            np.divide(membership @ (weights * z), np.sqrt(membership @ weights**2) + 1e-30)
    return (
        "NumPy and SciPy: unadjusted score tests, walk and pathway statistics for"
        f" {share(PERMUTATIONS_TIMED, PERMUTATIONS, 'permutations')}; no activities"
    )


def elastic_net(job: Job, fits: float) -> str:
    """Times one fit on four fifths of the patients, of which the job takes `fits`."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis  # Only here, as it is slow to load.
    from sksurv.util import Surv

    clinical, layers = job.patients(job.layers)
    training = np.arange(len(clinical)) % FOLDS > 0
    values = np.vstack([values for _, values in layers])
    part = values[:: -(-values.size // 8_000_000), training]
    clinical = clinical.filter(training)
    outcome = Surv.from_arrays(clinical["os_event"].to_numpy() == 1, clinical["os_days"].to_numpy())
    with job.computes(fits * len(values) / len(part)), warnings.catch_warnings(action="ignore"):
        x = np.vstack([clinical["age", "stage"].to_numpy().T, part]).T
        penalties = np.r_[0, 0, np.ones(len(part))]
        model = CoxnetSurvivalAnalysis(n_alphas=9, alpha_min_ratio=0.1, penalty_factor=penalties)
        model.fit(x, outcome)
    return f"scikit-survival's Coxnet at 9 penalties, on {share(len(part), len(values), 'features')}"


def train(job: Job) -> str:
    return f"{elastic_net(job, FOLDS + FOLDS / (FOLDS - 1))}; one fit for 5 inner folds and the last fit"


def evaluate(job: Job) -> str:
    return f"{elastic_net(job, FOLDS * FOLDS)}; one fit for those of 5 × 5 nested folds, of one model only"
