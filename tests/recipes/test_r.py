"""docs/r.md, run as printed."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest
from manual import blocks

RECIPE = "".join(code for _, code in blocks("r.md"))
FINDINGS = """
writeLines(risks$sample, "ids.txt")
cat(concordance(Surv(days, event) ~ risk, risks[risks$fold == 1, ], reverse = TRUE)$concordance, file = "c.txt")
"""


@pytest.fixture
def rscript(example, tmp_path, monkeypatch):
    """Runs R beside a demo whose ids look like numbers."""
    monkeypatch.chdir(tmp_path)
    expression, clinical = example
    tumours = expression.loc[:, expression.columns.str[13:15] == "01"]
    ids = pd.Index([f"{k:03}" for k in range(tumours.shape[1])], name="patient")
    demo = Path("oncograph-demo")
    demo.mkdir()
    tumours.set_axis(ids, axis=1).to_csv(demo / "example_expression.tsv", sep="\t")
    clinical.reindex(tumours.columns.str[:12]).set_axis(ids).to_csv(demo / "example_clinical.tsv", sep="\t")

    def run(code: str) -> subprocess.CompletedProcess:
        Path("recipe.R").write_text(code)
        return subprocess.run(["Rscript", "recipe.R"], capture_output=True, text=True, check=False)

    return run


def test_r_reads_the_ids_and_risks_that_the_program_wrote(rscript):
    done = rscript(RECIPE + FINDINGS)
    assert done.returncode == 0, done.stderr
    given = pd.read_csv("oncograph-demo/example_clinical.tsv", sep="\t", dtype={"patient": str})
    assert sorted(Path("ids.txt").read_text().split()) == list(given.query("os_days > 0")["patient"])
    folds = pd.read_csv("from R/evaluation/fold_metrics.tsv", sep="\t")
    first = folds.query("model == 'default' and metric == 'c_index' and `repeat` == 1 and fold == 1")
    assert float(Path("c.txt").read_text()) == pytest.approx(first["value"].item(), abs=1e-6)
    assert Path("from R/risk-groups.pdf").read_bytes().startswith(b"%PDF")


def test_a_failure_of_the_program_stops_r(rscript):
    done = rscript(RECIPE.replace('"os_days"', '"it\'s $absent"'))
    assert done.returncode != 0
    assert "it's $absent" in done.stderr and "oncograph failed with status 2" in done.stderr
