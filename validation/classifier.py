"""Reference values for the SVM, its grid search and MCC (scikit-learn), and for enrichment (SciPy).

Usage: python validation/classifier.py > crates/oncograph-core/tests/reference/classifier.json
"""

import json

import numpy as np
from scipy import stats
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

SAMPLES, TRAINING, FEATURES = 80, 60, 4


def classifier() -> dict[str, object]:
    random = np.random.default_rng(1)
    is_case = random.random(SAMPLES) < 0.7
    raw = (random.normal(size=(SAMPLES, FEATURES)) * (1 + is_case[:, None]) + is_case[:, None]).round(2)
    z = (raw - raw[:TRAINING].mean(axis=0)) / raw[:TRAINING].std(axis=0, ddof=1)
    x, y, folds = z[:TRAINING], is_case[:TRAINING], PredefinedSplit(np.arange(TRAINING) % 3)
    fits, scores = [], {}
    for gamma in (0.0625, 0.25, 1, 4):
        for cost in (0.1, 1, 10, 100):
            model = SVC(C=cost, gamma=gamma / FEATURES, tol=1e-8)
            scores[gamma, cost] = matthews_corrcoef(y, cross_val_predict(model, x, y, cv=folds))
            decisions = model.fit(x, y).decision_function(z[TRAINING:]).round(5)
            fits.append(
                (gamma, cost, decisions.tolist(), matthews_corrcoef(is_case[TRAINING:], decisions > 0))
            )
    best = max(scores, key=lambda point: scores[point])
    return {
        "features": raw.T.tolist(),
        "is_case": is_case.tolist(),
        "training": TRAINING,
        "fits": fits,
        "best": best,
    }


def enrichment() -> list[object]:
    # Hits, the set's size, the chosen, and all.
    cases = [(0, 5, 3, 20), (3, 3, 3, 20), (4, 9, 15, 20), (5, 9, 15, 20), (1, 400, 1600, 16000)]
    cases += [(7, 30, 150, 1500), (60, 400, 1600, 16000), (200, 210, 1600, 16000)]
    p = [stats.hypergeom.sf(hits - 1, total, size, chosen) for hits, size, chosen, total in cases]
    return list(zip(cases, p, stats.false_discovery_control(p), strict=True))


if __name__ == "__main__":
    print(json.dumps({**classifier(), "enrichment": enrichment()}))
