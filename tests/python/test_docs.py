"""The manual's examples run."""

import re
import runpy
from pathlib import Path

import oncograph
from threadpoolctl import threadpool_limits

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_the_examples(tmp_path, monkeypatch):
    demo = oncograph.demo

    def quick_demo(out):
        """The example cohort with a few hundred of its genes, and no analysis."""
        demo(
            out=out, skip="networks,compare,subtypes,propagate,classify,differential,pathways,evaluate,train"
        )
        file = Path(out, "example_expression.tsv")
        header, *rows = file.read_text().splitlines(keepends=True)
        file.write_text("".join([header, *(row for row in rows if row.startswith(("E", "CD")))]))

    monkeypatch.setattr(oncograph, "demo", quick_demo)
    monkeypatch.chdir(tmp_path)
    # The second page uses the cohort that the first writes.
    for page, written in [("python.md", "model/model.ogm"), ("scikit-learn.md", "lung.ogm")]:
        blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
        Path("example.py").write_text("\n".join(blocks))
        with threadpool_limits(1):
            runpy.run_path("example.py")
        assert Path(written).exists()
