"""A made-up study whose samples, genes and pathways have markup and formulas for names."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

PROGRAM = Path(os.environ.get("ONCOGRAPH", Path(__file__).parents[2] / "target/release/oncograph")).resolve()
MARKUP_SAMPLE = "<img id=injected src=x onerror=alert(1)>"
FORMULA_SAMPLE = "=SUM(1+1)"
MARKUP_GENE = "</script><b id=injected>&amp;"
FORMULA_GENE = "@SUM(A1)"
MARKUP_PATHWAY = "<!--<script>alert(1)</script> {{ 7*7 }}"
TUMOURS = [MARKUP_SAMPLE, FORMULA_SAMPLE, "007", *(f"case{k:02}" for k in range(77))]
NORMALS = [f"control{k:02}" for k in range(24)]
GENES = [MARKUP_GENE, FORMULA_GENE, *(f"node{k}" for k in range(46))]
# This patient lacks one gene.
MISSING = ("node0", "case00")
MODULE = 6
COHORT = [
    "--expression",
    "expression.tsv",
    "--clinical",
    "clinical.tsv",
    "--reference-where",
    "tissue=normal",
]
REST = [
    "--graph",
    "graph.tsv",
    "--pathways",
    "sets.gmt",
    "--time",
    "days",
    "--event",
    "dead",
    "--covariates",
    "age",
    "--repeats",
    "1",
]


def oncograph(folder: Path, *arguments: str) -> str:
    done = subprocess.run([PROGRAM, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_study(folder: Path) -> None:
    """Genes move in modules in the tumours only, and the first module is associated with survival."""
    random = np.random.default_rng(1)
    modules = random.normal(size=(len(GENES) // MODULE, len(TUMOURS)))
    values = 10 + 0.5 * random.normal(size=(len(GENES), len(TUMOURS) + len(NORMALS)))
    values[:, : len(TUMOURS)] += 1.5 * np.repeat(modules, MODULE, axis=0)
    expression = pd.DataFrame(values, index=pd.Index(GENES, name="gene"), columns=TUMOURS + NORMALS)
    expression.loc[MISSING] = np.nan
    expression.to_csv(folder / "expression.tsv", sep="\t", na_rep="NA")

    tumours = {
        "sample": TUMOURS,
        "tissue": "tumour",
        "days": np.ceil(900 * np.exp(-modules[0] + 0.3 * random.normal(size=len(TUMOURS)))),
        "dead": (np.arange(len(TUMOURS)) % 4 > 0).astype(int),
        "age": random.integers(40, 80, len(TUMOURS)),
    }
    # `check` names the last row in its summary, since it has no data.
    others = {"sample": [*NORMALS, "stray01"], "tissue": "normal"}
    pd.concat([pd.DataFrame(tumours), pd.DataFrame(others)]).to_csv(
        folder / "clinical.tsv", sep="\t", index=False
    )

    edges = [f"{gene}\t{GENES[(k + step) % len(GENES)]}\n" for k, gene in enumerate(GENES) for step in (1, 7)]
    (folder / "graph.tsv").write_text("source\ttarget\n" + "".join(edges))
    names = [MARKUP_PATHWAY, *(f"Set {k}" for k in range(1, len(modules)))]
    sets = ["\t".join([f"P{k}", name, *GENES[MODULE * k :][:MODULE]]) for k, name in enumerate(names)]
    (folder / "sets.gmt").write_text("\n".join(sets) + "\n")
