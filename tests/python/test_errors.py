"""Mistakes raise errors that name the cause."""

from pathlib import Path

import networkx as nx
import numpy as np
import oncograph
import pandas as pd
import pytest
from made_up import COHORT, EDGES, GENES, TUMOURS
from oncograph import InputError, Labelled, _native

BAD_MATRICES = [
    (lambda x: x.to_numpy()[0], r"shape \(120,\)"),
    (lambda x: np.zeros((2, 3, 4)), r"shape \(2, 3, 4\)"),
    (lambda x: x.iloc[:0], r"shape \(0, 120\)"),
    (lambda x: x.to_numpy(complex), "dtype complex128"),
    (lambda x: x.to_numpy(str), "dtype <U"),
    (lambda x: Labelled(x.to_numpy().T, GENES, TUMOURS), r"\(120, 48\), but 48 features and 120 samples"),
    (lambda x: x.rename(columns={"case001": "case000"}), "case000"),
    (lambda x: x.rename(columns={"case001": "case000"}).T, "case000"),
    (lambda x: x.rename(columns={"case001": "case000"}).astype(object), "two columns called `case000`"),
    (lambda x: x.rename(index={"node03": None}), "no id at position 3"),
    (lambda x: x.assign(case007="high"), "high.*case007"),
    (lambda x: x.assign(case007=pd.Timestamp("2020-01-01")), "case007"),
    (lambda x: x.set_index([x.index, x.index]), "MultiIndex"),
    (lambda x: pd.concat({"tumour": x}, axis=1), "MultiIndex"),
    (lambda x: x.assign(gene=x.index).reset_index(drop=True), "if `gene` has them"),
    (lambda x: x.add_prefix("other_"), "other_case"),
]
BAD_ARGUMENTS = [
    ({"expression": [[1.0, 2.0]]}, TypeError, "expression takes a path.*not list"),
    ({"expression": "absent.tsv"}, InputError, "absent.tsv"),
    ({"expresion": "expression.tsv"}, TypeError, "did you mean 'expression'"),
    ({"time": "weeks"}, InputError, "weeks"),
    ({"covariates": ["height"]}, InputError, "height"),
    ({"strata": pd.Series([1, 2])}, TypeError, "name of a clinical column, not Series"),
    ({"covariates": pd.DataFrame({"age": [1]})}, TypeError, "names, not DataFrame"),
    ({"clinical": {"days": [1]}}, TypeError, "clinical takes a path.*not dict"),
    ({"clinical": pd.DataFrame()}, InputError, "clinical is empty"),
    ({"clinical": pd.DataFrame([[1, 2]], columns=["age", "age"])}, InputError, "two columns called `age`"),
    ({"links": "some"}, InputError, "`links`: `some` is not one of all, anti, none"),
    ({"restart": 2}, InputError, "`restart`"),
    ({"in_sample": "no"}, TypeError, "True or False"),
    ({"layer": np.zeros((2, 2))}, TypeError, "layer takes a dict"),
    ({"pathways": pd.DataFrame(EDGES)}, TypeError, "dict of gene lists"),
    ({"pathways": {"P": [0.5]}}, InputError, "pathway `P` has 0.5"),
    ({"graph": GENES}, InputError, "pairs of genes"),
    ({"graph": pd.DataFrame(np.eye(48), GENES, GENES)}, InputError, "adjacency matrix"),
    ({"mirna_targets": nx.Graph(EDGES)}, InputError, "directed"),
    ({"reference": Path("sets.gmt")}, InputError, "sets.gmt"),
]


@pytest.mark.parametrize(("spoil", "cause"), BAD_MATRICES)
def test_a_bad_matrix(spoil, cause, expression):
    with pytest.raises(InputError, match=cause):
        oncograph.differential(
            expression=spoil(expression), clinical="clinical.tsv", time="days", event="dead"
        )


@pytest.mark.parametrize(("options", "kind", "cause"), BAD_ARGUMENTS)
def test_a_bad_argument(options, kind, cause):
    with pytest.raises(kind, match=cause) as raised:
        oncograph.pathways(**COHORT | options)
    assert "--" not in str(raised.value)


def test_an_error_in_a_frame_names_the_argument_and_no_temporary_file(clinical):
    clinical["days"] = clinical["days"].astype(object).mask(clinical.index == "case005", "soon")
    with pytest.raises(InputError, match="<clinical>.*soon") as raised:
        oncograph.differential(**COHORT | {"clinical": clinical})
    assert "oncograph-" not in str(raised.value)


def test_a_result_of_another_command():
    with pytest.raises(InputError, match="`check` have no model.ogm"):
        oncograph.predict(oncograph.check(**COHORT), expression="expression.tsv")


def test_a_folder_that_cannot_be_made():
    with pytest.raises((OSError, InputError), match="sets.gmt"):
        oncograph.check(**COHORT).save("sets.gmt/results")


def test_a_warning_points_at_the_caller(expression):
    with pytest.warns(oncograph.DataWarning) as caught:
        result = oncograph.pathways(**COHORT, in_sample=True)
    assert {warning.filename for warning in caught} == {__file__}
    assert [str(warning.message) for warning in caught] == result.warnings


def test_a_panic_is_an_exception_and_python_carries_on():
    with pytest.raises(oncograph.InternalError, match="fault of its own"):
        _native.Matrix(["gene"], ["sample"], 1).fill(np.zeros((2, 2)), (5, 5))
    assert len(oncograph.networks(**COHORT).group_edges)
