"""Reference values of Uno's C, the time-dependent AUC and the integrated Brier score, from scikit-survival.

Usage: python validation/survival_metrics.py > crates/oncograph-core/tests/reference/survival_metrics.json
"""

import json

import numpy as np
from sksurv import metrics
from sksurv.util import Surv

if __name__ == "__main__":
    random = np.random.default_rng(5)
    # Few distinct days and risks, so that both tie.
    risks = random.normal(size=200).round(1)
    days = np.minimum(np.ceil(random.exponential(12 * np.exp(-risks))), 40)
    events = (random.random(200) < 0.65) & (days < 40)
    training, test = (Surv.from_arrays(events[part], days[part]) for part in (slice(120), slice(120, None)))
    tested, times = risks[120:], np.array([2.0, 5.0, 9.5, 20.0])
    probabilities = np.exp(-np.outer(np.exp(tested), times) / 15)
    # Its AUC weighs every event, also those after the times, and needs some patients still followed at each.
    test_within = Surv.from_arrays(test["event"] & (test["time"] <= 20), np.minimum(test["time"], 21))
    values = {
        "days": days,
        "events": events,
        "risks": risks,
        "times": times,
        "uno": [metrics.concordance_index_ipcw(training, test, tested, tau=time)[0] for time in times],
        "auc": metrics.cumulative_dynamic_auc(training, test_within, tested, times)[0],
        "brier": [metrics.integrated_brier_score(training, test_within, probabilities, times)],
    }
    print(json.dumps({name: np.asarray(value, float).tolist() for name, value in values.items()}))
