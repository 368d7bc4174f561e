"""scikit-learn's own checks. Their arrays have the columns x0, x1 and so on, or col_0, col_1 as frames."""

import warnings

import numpy as np
import pandas as pd
import pytest
from oncograph import PathwayActivity, PatientNetworks, SurvivalModel
from sklearn.utils import estimator_checks
from sksurv.util import Surv

COLUMNS = [[f"{stem}{k}" for k in range(10)] for stem in ("x", "col_", "col")]
GRAPH = [(a, b) for layer in COLUMNS for a in layer for b in layer if a != b]
SETS = {"all": [column for layer in COLUMNS for column in layer]}


class SurvivalOfNumbers(SurvivalModel):
    """The checks know no censored outcome, so their y becomes times, all with an event."""

    def fit(self, X, y):
        return super().fit(X, as_survival(y))

    def score(self, X, y):
        return super().score(X, as_survival(y))


def as_survival(y):
    if y is None:
        return None
    times = np.unique(np.asarray(y).ravel(), return_inverse=True)[1] + 1.0
    return Surv.from_arrays(np.ones(len(times), bool), times)


ESTIMATORS = [
    PathwayActivity(graph=GRAPH, pathways=SETS, scale="log", threads=1),
    PatientNetworks(background=GRAPH, pathways=SETS, scale="log", threads=1),
    SurvivalOfNumbers(graph=GRAPH, pathways=SETS, scale="log", threads=1),
]
EQUALITY = ["check_transformer_general", "check_transformer_data_not_an_array"]
CANNOT_APPLY = {
    PathwayActivity: dict.fromkeys(EQUALITY, "fit_transform is cross-fitted, and transform is not"),
    PatientNetworks: dict.fromkeys(
        EQUALITY, "without normals, a training sample is scored against the others"
    )
    | {"check_estimators_dtypes": "a third of its integers are 0, so that no gene counts as detected"},
}


@estimator_checks.parametrize_with_checks(
    ESTIMATORS,
    expected_failed_checks=lambda estimator: CANNOT_APPLY.get(type(estimator), {}),
    xfail_strict=True,
)
def test_check(estimator, check):
    check(estimator)


class ActivityWithoutOutcome(PathwayActivity):
    def fit(self, X, y=None):
        return super().fit(X)

    def fit_transform(self, X, y=None):
        return super().fit_transform(X)


@pytest.mark.parametrize("check", EQUALITY)
def test_fit_transform_equals_transform_where_no_sample_is_held_out(check):
    normals = pd.DataFrame(np.random.default_rng(1).normal(0, 1, (20, 3)), columns=COLUMNS[0][:3])
    settings = {"pathways": SETS, "scale": "log"}
    for instance in (
        ActivityWithoutOutcome(graph=GRAPH, **settings),
        PatientNetworks(reference=normals, background=GRAPH, **settings),
    ):
        getattr(estimator_checks, check)(type(instance).__name__, instance)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_the_checks_of_names_that_are_not_run_by_default(estimator):
    checks = ["check_dataframe_column_names_consistency"]
    if hasattr(estimator, "transform"):
        checks += [
            "check_get_feature_names_out_error",
            "check_transformer_get_feature_names_out",
            "check_transformer_get_feature_names_out_pandas",
            "check_set_output_transform",
            "check_set_output_transform_pandas",
        ]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for check in checks:
            getattr(estimator_checks, check)(type(estimator).__name__, estimator)
