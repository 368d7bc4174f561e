"""Exact tails of the permutation tests of mutations and long-tailed features, from SciPy and by enumeration.

python validation/permutation_tails.py > crates/oncograph-core/src/differential/rare_values.json
"""

import itertools
import json

import numpy as np
from numpy.typing import NDArray
from scipy import stats

rng = np.random.default_rng(1)


def twice_the_tail(values: NDArray[np.float64], chosen: list[int], correction: float = 0) -> float:
    """Among all choices of as many values, twice the share whose sum is as far out."""
    sums = np.array([sum(choice) for choice in itertools.combinations(values.tolist(), len(chosen))])
    centre, observed = sums.mean(), values[chosen].sum()
    far = np.sign(observed - centre) * (sums - centre) >= abs(observed - centre) - correction - 1e-9
    return float(2 * far.mean())


def in_classes(samples: int, members: int, carriers: int, both: int) -> dict[str, float]:
    tails = stats.hypergeom(samples, members, carriers)
    p = 2 * min(tails.sf(both - 1), tails.cdf(both))
    return {"samples": samples, "members": members, "carriers": carriers, "both": both, "p": p}


# Times 1 to 50. Without covariates or ties, a martingale residual is the event less the Nelson-Aalen hazard.
events = rng.random(50) < 0.6
residuals: NDArray[np.float64] = events - np.cumsum(events / np.arange(50, 0, -1))
ranked = np.argsort(-residuals).tolist()
carriers = [ranked[:5], ranked[2:12:2], ranked[1:21:4], ranked[-12::3] + [ranked[-1]]]
skewed = np.round(np.sort(rng.lognormal(0, 1, 60))[::-1], 3)
small_classes = [[0, 1, 2, 5], [0, 2, 9, 20], [1, 4, 7, 30], [50, 53, 56, 59]]
cases = {
    "classes": [
        in_classes(*case)
        for case in [
            (500, 50, 5, 5),
            (500, 50, 5, 3),
            (200, 100, 8, 8),
            (80, 20, 30, 1),
            (1000, 300, 200, 110),
        ]
    ],
    "events": events.tolist(),
    "survival": [{"chosen": chosen, "p": twice_the_tail(residuals, chosen, 0.5)} for chosen in carriers],
    "values": skewed.tolist(),
    "long_tail": [{"chosen": chosen, "p": twice_the_tail(skewed, chosen)} for chosen in small_classes],
}
print(json.dumps(cases))
