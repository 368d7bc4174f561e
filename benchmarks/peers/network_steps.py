"""The peers of the commands that make or use networks."""

import numpy as np
import numpy_networks
import polars as pl
from job import Job, positions, share
from numpy_networks import standardise
from outcome_steps import FOLDS, group_t
from scipy import sparse
from scipy_propagation import RANDOM_SETS, ROUGH, Network, in_blocks
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd
from sklearn_classify import features, predict

SEARCHED_GENES, PROPAGATED_GENES, CLASSIFIED_TUMOURS = 20_000, 8_000, 1_000
COHORTS, FITS, FITS_TIMED = 40, 50, 5


def ending(samples: list[str], end: str) -> np.ndarray:
    return np.array([name.endswith(end) for name in samples])


def search(job: Job, values: np.ndarray, times: float = 1) -> str:
    """Counts the search for the pairs above 0.8."""
    part = values[:SEARCHED_GENES].copy()
    with job.computes(times * (len(values) / len(part)) ** 2):
        numpy_networks.correlate(pl.Series(np.arange(len(part))), part, job.scratch)
    return f"pairs among {share(len(part), len(values), 'genes')}"


def correlate(job: Job) -> str:
    return f"NumPy in single precision: {search(job, job.layer()[2])}"


def background(job: Job, genes: pl.Series) -> tuple[pl.DataFrame, np.ndarray]:
    """The edges that oncograph found, so that a search on a part is enough, and which genes they join."""
    path = job.results / "networks/group_edges.tsv"
    edges = pl.read_csv(path, separator="\t", columns=["gene_a", "gene_b"])
    edges = edges.filter(pl.all_horizontal(pl.all().is_in(genes.to_list())))
    return edges, genes.is_in(pl.concat(edges.get_columns()).to_list()).to_numpy()


def networks(job: Job) -> str:
    genes, samples, values = job.layer()
    searched = search(job, values[:, ending(samples, "-01")])
    edges, used = background(job, genes)
    edges.write_csv(path := job.scratch / "background.tsv", separator="\t")
    with job.computes():
        numpy_networks.networks(genes.filter(used), samples, values[used], path, job.scratch)
    return f"NumPy: {searched}, then group network and degrees; no calibration or pathway scores"


class Store:
    """What `networks` leaves for later commands, taken as given."""

    def __init__(self, job: Job) -> None:
        with job.untimed():
            genes, samples, values = job.layer()
        self.clinical = job.clinical().filter(pl.col("sample").is_in(samples))
        edges, used = background(job, genes)
        self.a, self.b = (positions(end, genes.filter(used)) for end in edges)
        self.reference = values[used][:, ending(samples, "-11")]
        self.values = values[used].take(positions(self.clinical["sample"], samples), axis=1)
        mean, length = standardise(self.reference)
        n = self.reference.shape[1]
        deviation = (self.values - mean) * ((n / (n + 1)) ** 0.5 / length)
        self.shrink = 1 / np.sqrt(1 + deviation * deviation)
        self.shift = deviation * self.shrink

    def weights(self, edges: np.ndarray) -> np.ndarray:
        a, b = self.a[edges], self.b[edges]
        r = np.einsum("ij,ij->i", self.reference[a], self.reference[b])[:, None]
        return np.abs(r * self.shrink[a] * self.shrink[b] + self.shift[a] * self.shift[b]) - np.abs(r)


def compare_groups(job: Job) -> str:
    store = Store(job)
    n = len(store.clinical)
    part = min(len(store.a), 30_000_000 // n)
    with job.computes():
        unit = store.values.copy()
        standardise(unit)
        clipped = np.clip(unit * n**0.5, -3, 3)
    with job.computes(len(store.a) / part):
        for edges in np.array_split(np.arange(part), -(-part * n // 200_000)):
            ranks = np.empty((len(edges), n), np.float32)
            np.put_along_axis(ranks, store.weights(edges).argsort(), np.arange(n, dtype=np.float32), axis=1)
            group_t(ranks, store.clinical)
            x, y = clipped[store.a[edges]], clipped[store.b[edges]]
            r = np.einsum("ij,ij->i", x, y)[:, None] / n
            s, d = (x + y) ** 2 / (2 + 2 * r), (x - y) ** 2 / (2 - 2 * r)
            group_t((s - d) / (4 + s + d), store.clinical)
    edges_tested = share(part, len(store.a), "edges")
    return f"NumPy: rank and rewiring tests of {edges_tested}; no genes, pathways or files"


def compare_survival(job: Job) -> str:
    store = Store(job)
    part = store.values[: 500_000 // len(store.clinical)]
    job.in_r("rewiring", part, store.clinical, len(store.a))
    edges = share(len(part), len(store.a), "edges")
    return f"R's `coxph.fit` on one core: a model of two genes' levels and their product, for {edges}"


def subtypes(job: Job) -> str:
    store, random = Store(job), np.random.default_rng(1)
    degrees, edges = np.zeros(len(store.values), int), list[int]()
    for edge in random.permutation(len(store.a)):
        if len(edges) < 4000 and min(degrees[store.a[edge]], degrees[store.b[edge]]) < 3:
            degrees[[store.a[edge], store.b[edge]]] += 1
            edges.append(edge)
    n = len(store.clinical)
    KMeans(2).fit(store.values[:2].T)  # The first fit looks for thread pools.
    with job.computes(COHORTS):
        weights = store.weights(np.array(edges))
        standardise(weights)
        _, sizes, axes = randomized_svd(np.clip(weights * n**0.5, -3, 3), 16, n_iter=2, random_state=1)
        points = np.ascontiguousarray(axes.T * sizes)
    with job.computes(COHORTS * FITS / FITS_TIMED):
        for clusters in [*range(2, 9)] * FITS_TIMED:
            KMeans(clusters, n_init=1).fit(points[random.choice(n, n * 4 // 5, False)]).predict(points)
    return f"scikit-learn: PCA, and `KMeans` on {FITS_TIMED} of {FITS} subsets, in 1 of {COHORTS} cohorts"


def propagate(job: Job) -> str:
    sets = 128
    for layer in job.layers:
        _, samples, values = job.layer(layer)
        values = values[:, ending(samples, "-01")]
        if layer == job.layers[0]:
            search(job, values)
        values = values[np.ptp(values, axis=1) > 0]
        unit = np.ascontiguousarray(values[:: -(-len(values) // PROPAGATED_GENES)])
        pairs = (len(values) / len(unit)) ** 2
        with job.computes(pairs):
            standardise(unit)
            sizes = np.abs(unit @ unit.T)
            np.fill_diagonal(sizes, 0)
            a, b = np.divmod(np.flatnonzero(sizes > np.quantile(sizes[::50], 0.99)), len(unit))
            network = Network(sparse.csr_array((sizes[a, b], (a, b)), sizes.shape, float), len(unit))
        starts = np.random.default_rng(1).random((len(unit), sets)) < 0.05
        with job.computes(pairs * RANDOM_SETS / sets):
            in_blocks(lambda part, chosen=network, seeds=starts: chosen.solve(seeds[:, part], ROUGH), sets)
    return (
        f"NumPy and SciPy: the background, each layer's top 1% of pairs among at most {PROPAGATED_GENES:,} genes,"
        f" and {share(sets, RANDOM_SETS, 'random sets')}; no interactions or links between layers"
    )


def classify(job: Job) -> str:
    genes, samples, values = job.layer(file="classified" if (job.data / "classified.tsv").exists() else None)
    is_tumour, (_, used) = ending(samples, "-01"), background(job, genes)
    # `features` searches the background's own genes again.
    training = values[:, is_tumour][:, : is_tumour.sum() * (FOLDS - 1) // FOLDS]
    searched = search(job, training, FOLDS * (1 - used.mean() ** 2))
    kept = np.flatnonzero(ending(samples, "-11") | is_tumour & (is_tumour.cumsum() <= CLASSIFIED_TUMOURS))
    more = (is_tumour.sum() + ending(samples, "-11").sum()) / len(kept)
    train, patients = np.arange(len(kept)) % FOLDS > 0, np.array([samples[k][:12] for k in kept])
    with job.computes(FOLDS * more):
        x = features(values[used].take(kept, axis=1), is_tumour[kept], train)
    with job.computes(FOLDS * more**2):
        predict(x, is_tumour[kept], patients, train, precomputed=True)
    tumours = share(CLASSIFIED_TUMOURS, is_tumour.sum(), "tumours")
    return f"scikit-learn's `SVC` on precomputed kernels, for `delta-cancer`: one fold, {tumours}, {searched}"
