"""The estimators among scikit-learn's and scikit-survival's tools."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from made_up import EDGES, KNOWLEDGE, LAYERS, OUTCOME, SETS, program, python, read
from oncograph import DataWarning, InputError, PathwayActivity, PatientNetworks, SurvivalModel
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import (
    as_concordance_index_ipcw_scorer,
    concordance_index_censored,
    integrated_brier_score,
)
from sksurv.util import Surv

WALK = {"graph": EDGES, "pathways": SETS}
FOLDS = KFold(3, shuffle=True, random_state=1)
ESTIMATORS = {
    "activity": lambda: PathwayActivity(**WALK),
    "edges": lambda: PatientNetworks(reference=read("normals.tsv", index_col=0).T),
    "degree": lambda: PatientNetworks(reference="normals.tsv", features="degree"),
    "pathway scores": lambda: PatientNetworks(reference="normals.tsv", features="pathways", pathways=SETS),
    "lioness": lambda: PatientNetworks(background=EDGES),
    "survival": lambda: SurvivalModel(**WALK),
}


@pytest.fixture
def X(expression):
    return expression.T


@pytest.fixture
def wide(X, clinical):
    return X.join(read("methylation.tsv", index_col=0).T.add_prefix("meth_")).join(clinical[["age", "sex"]])


@pytest.fixture
def y(clinical):
    return Surv.from_arrays(clinical["dead"], clinical["days"])


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    return ESTIMATORS[request.param]()


def apply(estimator, X):
    return estimator.predict(X) if isinstance(estimator, SurvivalModel) else estimator.transform(X)


def cox_on(transformer):
    return make_pipeline(transformer, StandardScaler(), CoxPHSurvivalAnalysis(alpha=1.0))


def score(model, X, y):
    return cross_validate(model, X, y, cv=FOLDS, error_score="raise")["test_score"].mean()


def test_clones_and_pickles(estimator, X, y):
    with pytest.raises(NotFittedError):
        apply(estimator, X)
    expected = apply(estimator.fit(X, y), X)
    assert np.isfinite(expected).all() and expected.std() > 0
    np.testing.assert_array_equal(apply(clone(estimator).fit(X, y), X), expected)
    pickled = pickle.dumps(estimator)
    assert estimator.model_.startswith(b"ONCOGRPH") and estimator.model_ in pickled
    np.testing.assert_array_equal(apply(pickle.loads(pickled), X), expected)


def test_a_pickle_of_a_newer_format_is_refused(estimator, X, y):
    model = estimator.fit(X, y).model_
    newer = pickle.loads(pickle.dumps(estimator).replace(model, model[:16] + b"\x63" + model[17:]))
    with pytest.raises(InputError, match="99"):
        apply(newer, X)


def test_a_sample_scores_the_same_alone_and_in_any_container(estimator, X, y):
    new = X.iloc[100:]
    batch = apply(estimator.fit(X.iloc[:100], y[:100]), new)
    np.testing.assert_array_equal(apply(estimator, new.iloc[[7]]), batch[[7]])
    np.testing.assert_array_equal(apply(estimator, new.iloc[[3, 3, 0]]), batch[[3, 3, 0]])
    np.testing.assert_array_equal(apply(estimator, pl.DataFrame(new.to_dict("list"))), batch)
    with pytest.warns(UserWarning, match="feature names"):
        np.testing.assert_array_equal(apply(estimator, new.to_numpy()), batch)


def test_save_and_load(estimator, X, y, tmp_path):
    estimator.fit(X, y).save(tmp_path / "file")
    loaded = type(estimator).load(tmp_path / "file", X.iloc[:10], **estimator.get_params())
    expected = apply(estimator, X)
    if isinstance(estimator, PathwayActivity):
        expected = expected[:, expected.any(axis=0)]
    np.testing.assert_array_equal(apply(loaded, X), expected)


@pytest.mark.parametrize("kind", ["activity", "edges", "degree"])
def test_set_output(kind, X, y):
    transformer = ESTIMATORS[kind]().set_output(transform="pandas")
    for table in (transformer.fit_transform(X, y), transformer.transform(X)):
        assert table.index.equals(X.index)
        assert list(table.columns) == list(transformer.get_feature_names_out())


@pytest.mark.parametrize("target", ["survival", "sex", "grade", None])
def test_activities_are_the_programs(target, wide, y, clinical, tmp_path):
    flags = {"survival": OUTCOME, None: {}}.get(target, {"clinical": "clinical.tsv", "class_": target})
    program("pathways", **LAYERS, **KNOWLEDGE, **flags, permutations=0, out=tmp_path)
    expected = read(tmp_path / "activity.tsv", index_col=0).T
    transformer = PathwayActivity(layers={"methylation": "meth_"}, **WALK).set_output(transform="pandas")
    table = transformer.fit_transform(
        wide.drop(columns=["age", "sex"]), y if target == "survival" else clinical.get(target)
    )
    assert expected.size
    np.testing.assert_array_equal(table[expected.columns], expected)
    assert not table.drop(columns=expected.columns).any(axis=None)
    assert transformer.model_ == (tmp_path / "activity.ogm").read_bytes()


def test_networks_are_the_programs(X, tmp_path):
    program("networks", expression="expression.tsv", reference="normals.tsv", out=tmp_path)
    (tmp_path / "edges.tsv").write_text(program("edges", tmp_path, matrix=True))
    for kind, ids in [("edges", [0, 1]), ("degree", 0)]:
        expected = read(tmp_path / f"{kind}.tsv", index_col=ids).T
        np.testing.assert_array_equal(ESTIMATORS[kind]().fit_transform(X), expected)
        np.testing.assert_array_equal(
            PatientNetworks.load(tmp_path / "networks.ogn", X, features=kind).transform(X), expected
        )


def test_the_model_is_the_programs(wide, y, tmp_path):
    knowledge = {"graph": "graph.tsv", "pathways": "sets.gmt"}
    program("train", **LAYERS, **OUTCOME, **knowledge, covariates="age,sex", out=tmp_path / "model")
    program(
        "predict", tmp_path / "model", **LAYERS, clinical="clinical.tsv", times="500d", out=tmp_path / "out"
    )
    expected = read(tmp_path / "out" / "predictions.tsv")
    columns = {"covariates": ["age", "sex"], "layers": {"methylation": "meth_"}}
    fitted = SurvivalModel(**columns, **WALK).fit(wide, y)
    for model in (fitted, SurvivalModel.load(tmp_path / "model" / "model.ogm", wide, **columns)):
        np.testing.assert_array_equal(model.predict(wide), expected["risk"])
        np.testing.assert_array_equal(model.predict(wide.iloc[[5]]), expected["risk"][[5]])
        probabilities = model.predict_survival_function(wide, return_array=True, times=[500])
        np.testing.assert_array_equal(probabilities, expected.filter(like="survival_"))
    fitted.save(tmp_path / "saved.ogm")
    program("predict", tmp_path / "saved.ogm", **LAYERS, clinical="clinical.tsv", out=tmp_path / "saved")
    assert read(tmp_path / "saved" / "predictions.tsv")["risk"].equals(expected["risk"])


def test_a_sample_may_lack_a_layer(wide, y):
    wide.loc[wide.index[:10], wide.columns.str.startswith("meth_")] = np.nan
    model = SurvivalModel(covariates=["age", "sex"], layers={"methylation": "meth_"}, **WALK).fit(wide, y)
    risks = model.predict(wide)
    assert np.isfinite(risks).all()
    np.testing.assert_array_equal(model.predict(wide.iloc[:2]), risks[:2])


def test_counts(y):
    counts = read("counts.tsv", index_col=0).T
    model = SurvivalModel(scale="counts", **WALK).fit(counts[:80], y[:80])
    assert model.score(counts[80:], y[80:]) > 0.7
    assert model.predict(counts[85:86]) == model.predict(counts)[85]


@pytest.mark.parametrize(
    "model", [cox_on(PathwayActivity(**WALK)), SurvivalModel(**WALK)], ids=["pipeline", "model"]
)
def test_planted_signal_is_found_and_shuffled_outcomes_give_chance(model, X, y):
    assert score(model, X, y) > 0.8
    random = np.random.default_rng(1)
    assert np.mean([score(model, X, random.permutation(y)) for _ in range(8)]) == pytest.approx(0.5, abs=0.04)


def test_classes_in_a_column_transformer_in_parallel(X, clinical):
    parts = [("genes", PathwayActivity(**WALK), list(X.columns)), ("age", StandardScaler(), ["age"])]
    model = make_pipeline(ColumnTransformer(parts), LogisticRegression())
    scores = cross_validate(
        model, X.join(clinical["age"]), clinical["grade"], cv=FOLDS, n_jobs=2, error_score="raise"
    )
    assert scores["test_score"].mean() > 0.7


def test_grid_search(X, y):
    grid = {"patientnetworks__background": [EDGES[40:50], EDGES[:10]]}
    networks = PatientNetworks(reference="normals.tsv", method="ssn")
    search = GridSearchCV(cox_on(networks), grid, cv=FOLDS, error_score="raise").fit(X, y)
    assert list(search.best_estimator_[0].get_feature_names_out()) == [
        "|".join(edge) for edge in search.best_params_["patientnetworks__background"]
    ]
    assert len(set(search.cv_results_["mean_test_score"])) == 2


def test_grid_search_with_a_scorer_of_scikit_survival(X, y):
    scorer = as_concordance_index_ipcw_scorer(SurvivalModel(**WALK), tau=1500)
    grid = {"estimator__layers": [{"expression": SETS["P4"]}, {"expression": SETS["P0"]}]}
    search = GridSearchCV(scorer, grid, cv=FOLDS, error_score="raise").fit(X, y)
    assert search.best_index_ == 1 and search.best_score_ > 0.8


def test_scikit_survivals_metrics(X, y):
    model = SurvivalModel(**WALK).fit(X, y)
    assert model.score(X, y) == pytest.approx(
        concordance_index_censored(y["event"], y["time"], model.predict(X))[0]
    )
    times = np.arange(300, 2000, 100)
    probabilities = np.array([curve(times) for curve in model.predict_survival_function(X)])
    is_given = np.isfinite(probabilities).all(axis=1)
    assert is_given.mean() > 0.9 and (np.diff(probabilities[is_given]) <= 0).all()
    assert integrated_brier_score(y, y[is_given], probabilities[is_given], times) < 0.12


def test_the_cumulative_hazard(X, y):
    model = SurvivalModel(**WALK).fit(X, y)
    hazards = [curve(500) for curve in model.predict_cumulative_hazard_function(X, times=[500])]
    np.testing.assert_allclose(
        np.exp(-np.array(hazards)), model.predict_survival_function(X, True, [500])[:, 0]
    )


def test_an_outcome_among_the_genes_is_refused(X, y):
    with pytest.raises(InputError, match="`os_days` of X seems clinical"):
        SurvivalModel(**WALK).fit(X.assign(os_days=y["time"]), y)


def test_samples_without_follow_up_get_a_warning(X, y):
    y = y.copy()
    y["time"][:3] = 0
    with pytest.warns(DataWarning, match="left out: 3"):
        SurvivalModel(**WALK).fit(X, y)


def test_the_unit_of_time(X, y):
    years = pd.DataFrame({"years": y["time"] / 365.25, "dead": y["event"].astype(int)})
    by_year = SurvivalModel(time_unit="years", **WALK).fit(X, years).predict_survival_function(X, True, [2])
    np.testing.assert_allclose(
        by_year, SurvivalModel(**WALK).fit(X, y).predict_survival_function(X, True, [730.5])
    )


def test_mistakes(X, wide, y):
    model = SurvivalModel(**WALK)
    mistakes = {
        "`site` of X is not numeric": lambda: model.fit(X.assign(site="lung"), y),
        "`age` of X seems clinical": lambda: model.fit(wide, y),
        "120 samples, and y 119": lambda: model.fit(X, y[1:]),
        "events and one of times": lambda: model.fit(X, y["time"]),
        "two columns called `node00`": lambda: model.fit(X.rename(columns={"node01": "node00"}), y),
        "no column `height`": lambda: SurvivalModel(covariates=["height"]).fit(X, y),
        "no column of the layer `cnv`": lambda: PathwayActivity(layers={"cnv": "cn_"}).fit(X, y),
        "a row for each normal": lambda: PatientNetworks(reference=X.T).fit(X),
        "choose 'edges'": lambda: PatientNetworks(features="nodes", background=EDGES).fit(X),
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(InputError, match=cause):
            mistake()
    with pytest.raises(ValueError, match="node47"):
        model.fit(X, y).predict(X.iloc[:, :-1])


def test_entrez_columns_in_another_order_are_refused(X):
    X.columns = range(1001, 1049)
    transformer = PatientNetworks(background=[(1001, 1002)]).fit(X)
    with pytest.raises(InputError, match="same order"):
        transformer.transform(X.iloc[:, ::-1])


def test_the_package_works_without_scikit_learn():
    code = """
import sys
sys.modules["sklearn"] = None
from oncograph import *
print(check(expression="expression.tsv").command)
try:
    from oncograph import SurvivalModel
except ImportError as error:
    print(error)
"""
    assert python(code).stdout.startswith("check\noncograph's estimators need scikit-learn")


@pytest.mark.parametrize("kind", [PathwayActivity, SurvivalModel])
def test_random_state_follows_the_glossary(kind, X, y):
    def fitted(random_state):
        estimator = kind(**WALK, random_state=random_state)
        return estimator.fit_transform(X, y) if kind is PathwayActivity else estimator.fit(X, y).predict(X)

    assert np.array_equal(fitted(3), fitted(np.int64(3)))
    generator = np.random.RandomState(5)
    first, second = fitted(generator), fitted(generator)
    assert not np.array_equal(first, second)
    np.random.seed(5)
    assert np.array_equal(fitted(None), first)
    assert np.array_equal(fitted(None), second)
    with pytest.raises(ValueError, match="cannot be used to seed"):
        fitted("five")
