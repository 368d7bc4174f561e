"""Reference values of complete linkage and of Spearman's correlation, from SciPy.

Usage: python validation/linkage.py > crates/oncograph-core/src/stats/linkage_values.json
"""

import json

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.stats import spearmanr

if __name__ == "__main__":
    rng = np.random.default_rng(1)
    trees = []
    for shape in [(2, 1), (7, 3), (24, 4)]:
        points = rng.random(shape).round(4)
        merges = linkage(points, "complete")
        trees.append([points.tolist(), merges.tolist(), leaves_list(merges).tolist()])
    first = rng.integers(0, 6, 25)
    second = first + rng.integers(0, 6, 25)
    ranks = [first.tolist(), second.tolist(), spearmanr(first, second).statistic]
    print(json.dumps({"linkage": trees, "spearman": ranks}))
