"""Reference tail probabilities and the Nadeau-Bengio interval, from SciPy.

Usage: python validation/distributions.py > crates/oncograph-core/tests/reference/distributions.json
"""

import json

import numpy as np
from scipy import stats


def interval(values: list[float], test_to_training: float) -> list[float]:
    error = np.sqrt(np.var(values, ddof=1) * (1 / len(values) + test_to_training))
    return list(stats.t.interval(0.95, len(values) - 1, np.mean(values), error))


if __name__ == "__main__":
    folds = np.random.default_rng(3).normal(0.7, 0.05, 15).round(3).tolist()
    freedoms = (1, 2, 9, 58, 1088, 20000)
    # Each list runs through its cases: the arguments, then the value.
    cases: dict[str, list[tuple[float, ...]]] = {
        "normal": [(z, 2 * stats.norm.sf(abs(z))) for z in (0, 0.01, -1.96, 5, 12, 37)],
        "t": [(t, df, 2 * stats.t.sf(abs(t), df)) for t in (0, 0.01, -1.7, 6, 35) for df in freedoms],
        "f": [(f, k, df, stats.f.sf(f, k, df)) for f in (0.1, 1, 4, 40) for k in (2, 7) for df in freedoms],
        "t_95": [(df, stats.t.ppf(0.975, df)) for df in freedoms],
    }
    flat = {name: np.ravel(rows).tolist() for name, rows in cases.items()}
    print(json.dumps({**flat, "folds": folds, "interval": interval(folds, 0.25)}))
