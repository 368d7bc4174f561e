"""docs/tutorial.md, run as printed. A server on loopback stands in for the portal."""

import functools
import gzip
import os
import re
import runpy
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from manual import blocks, text_of

HUB = "tcga-xena-hub.s3.us-east-1.amazonaws.com/download"
STAGES = {"1": "Stage IA", "2": "Stage IIB", "3": "Stage IIIA", "4": "Stage IV"}


def write_hub(hub: Path, expression: pd.DataFrame, clinical: pd.DataFrame) -> None:
    """The cohort in the layout of UCSC Xena."""
    samples = expression.columns.str[:15]
    patients = clinical.reindex(samples.str[:12]).set_axis(samples)
    survival = {"_PATIENT": samples.str[:12], "OS": patients["os_event"], "OS.time": patients["os_days"]}
    phenotypes = {
        "age_at_initial_pathologic_diagnosis": patients["age"],
        "gender": patients["sex"].str.upper(),
        "pathologic_stage": patients["stage"].map(STAGES),
    }
    for folder in ("survival", "TCGA.LUAD.sampleMap"):
        (hub / folder).mkdir(parents=True)
    pd.DataFrame(survival).to_csv(hub / "survival/LUAD_survival.txt", sep="\t", index_label="sample")
    cohort = hub / "TCGA.LUAD.sampleMap"
    pd.DataFrame(phenotypes).to_csv(cohort / "LUAD_clinicalMatrix", sep="\t", index_label="sampleID")
    matrix = expression.set_axis(samples, axis=1).to_csv(sep="\t", index_label="sample")
    (cohort / "HiSeqV2.gz").write_bytes(gzip.compress(matrix.encode()))


@pytest.fixture(scope="module")
def portal(example, tmp_path_factory):
    """The environment in which `fetch` reaches only the stand-in."""
    root = tmp_path_factory.mktemp("portal")
    write_hub(root / HUB, *example)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | {
            "ONCOGRAPH_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            "ONCOGRAPH_CACHE": str(root / "cache"),
        }
        server.shutdown()


@pytest.fixture(scope="module")
def tutorial(portal, tmp_path_factory):
    """What following the page leaves: a folder, the text printed by the shell, and Python's variables."""
    folder, printed, variables = tmp_path_factory.mktemp("tutorial"), "", {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for language, code in blocks("tutorial.md"):
            if language == "toml":
                Path("study.toml").write_text(code)
            elif language == "python":
                Path("look.py").write_text(code)
                variables = runpy.run_path("look.py", variables)
            else:
                assert language == "sh"
                printed += subprocess.check_output(["bash", "-ec", code], env=portal, text=True)
    return SimpleNamespace(folder=folder, printed=printed, variables=variables)


def table(tutorial, name: str) -> pd.DataFrame:
    return pd.read_csv(tutorial.folder / name, sep="\t")


def test_the_files_that_the_page_names_exist(tutorial):
    names = re.findall(r"`([\w/]+\.(?:tsv|tsv\.gz|toml|html))`", text_of("tutorial.md"))
    assert "results/report.html" in names
    for name in names:
        assert (tutorial.folder / name).is_file() or (tutorial.folder / "luad" / name).is_file(), name


def test_inspect_shows_what_the_page_says(tutorial, example):
    assert re.findall(r"^kind +(\w+)", tutorial.printed, re.MULTILINE) == ["matrix", "clinical"]
    assert re.search(rf"^features +{len(example[0])}$", tutorial.printed, re.MULTILINE)
    assert re.search(r"^columns .*OS, OS\.time, age, sex, stage", tutorial.printed, re.MULTILINE)


def test_check_finds_the_outcome_and_the_normals(tutorial):
    samples = table(tutorial, "audit/samples.tsv").set_index("sample")
    days = table(tutorial, "luad/survival.tsv").set_index("sample")["OS.time"].reindex(samples.index)
    normal = samples.index.str.endswith("-11")
    assert set(samples["role"][normal]) == {"reference"}
    assert set(samples.index[samples["reason"].notna() & ~normal]) == set(days.index[~(days > 0) & ~normal])


def test_the_report_has_the_sections_that_the_page_names(tutorial):
    sections = re.findall(r"^\| ([A-Z][a-z ]+) \|", text_of("tutorial.md"), re.MULTILINE)
    report = (tutorial.folder / "results/report.html").read_text(encoding="utf-8")
    assert sections and [section for section in sections if f">{section}</h2>" not in report] == []
    assert "was skipped" not in (tutorial.folder / "results/run.json").read_text(encoding="utf-8")


def test_python_gives_the_numbers_of_the_report(tutorial):
    saved = table(tutorial, "results/evaluate/metrics.tsv").query("metric == 'c_index'")
    shown = tutorial.variables["c_index"]
    assert {"default", "clinical"} <= set(shown["model"])
    assert list(shown["mean"]) == pytest.approx(list(saved["mean"]), rel=1e-12)
    assert (tutorial.folder / "risk-groups.pdf").read_bytes().startswith(b"%PDF")
