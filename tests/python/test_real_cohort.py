"""TCGA's gliomas, with the built-in graph and pathways."""

import os
from pathlib import Path

import oncograph
import pytest
from made_up import assert_is_folder, program, read
from sklearn.model_selection import KFold, cross_val_score
from sksurv.util import Surv


@pytest.mark.cohorts
def test_frames_give_the_programs_numbers_and_the_model_predicts_survival(tmp_path):
    folder = Path(os.environ["ONCOGRAPH_SHARED"], "cohorts", "tcga-lgg")
    files = {
        "expression": "expression_log2.tsv.gz",
        "methylation": "methylation_beta.tsv.gz",
        "clinical": "clinical.tsv",
    }
    paths = {name: folder / file for name, file in files.items()}
    frames = {name: read(path, index_col=0) for name, path in paths.items()}
    for command, options in [
        ("pathways", {"permutations": 0}),
        ("networks", {"method": "lioness"}),
        ("train", {}),
    ]:
        program(command, **paths, **options, out=tmp_path / command)
        assert_is_folder(getattr(oncograph, command)(**frames, **options), tmp_path / command)

    known = frames["clinical"].query("os_days > 0 and sample_type == 'tumor'")
    X = frames["expression"].T.join(known["age"], how="inner")
    y = Surv.from_dataframe("os_event", "os_days", known.loc[X.index])
    model = oncograph.SurvivalModel(covariates=["age"])
    assert cross_val_score(model, X, y, cv=KFold(3, shuffle=True, random_state=1)).mean() > 0.78
