"""Each function gives what its command gives."""

import ast
import inspect
import io
import json
import os
import pickle
import re
import runpy
import tempfile
import threading
import typing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import oncograph
import pytest
from made_up import (
    COHORT,
    LAYERS,
    NORMAL,
    OUTCOME,
    TUMOURS,
    assert_is_file,
    assert_is_folder,
    assert_same,
    program,
    python,
    read,
)
from oncograph._usage import OPTIONS

ANALYSES = {
    "check": {},
    "differential": {},
    "pathways": {"permutations": 20, "seed": 7},
    "evaluate": {"repeats": 1, "folds": 3, "models": ["default", "idrw"]},
    "train": {},
    "correlate": {"min_r": 0.7},
    "networks": {},
    "propagate": {"seeds": "seeds.txt", "random_sets": 100},
    "classify": {"repeats": 1, "folds": 3},
    "run": {"repeats": 1, "folds": 3, "random_sets": 100},
}
MAIN = "from oncograph.__main__ import main; main()"
COMMANDS = sorted(OPTIONS)


def in_memory(options):
    frames = {name: read(options[name], index_col=0) for name in (*LAYERS, *NORMAL, "clinical")}
    return options | frames | {"graph": read(options["graph"])}


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != "run.json")
    return {file.relative_to(folder): file.read_bytes() for file in files}


@pytest.mark.parametrize("command", ANALYSES)
def test_an_analysis_of_frames_has_the_programs_tables_and_files(command, tmp_path):
    options = COHORT | ANALYSES[command]
    program(command, **options, out=tmp_path)
    before = set(os.listdir())
    assert_is_folder(getattr(oncograph, command)(**in_memory(options)), tmp_path)
    assert set(os.listdir()) == before


def test_the_demo(tmp_path):
    options = {"skip": ["evaluate", "propagate", "classify", "train", "pathways", "subtypes", "compare"]}
    program("demo", **options, out=tmp_path)
    result = oncograph.demo(**options)
    for name in ("networks", "differential"):
        assert_is_folder(result.parts[name], tmp_path / name)


def test_a_study_file_with_flags_that_win(tmp_path, expression):
    study = tmp_path / "study.toml"
    study.write_text(
        "".join(f"{key} = '{Path(file).resolve()}'\n" for key, file in (LAYERS | NORMAL).items())
    )
    half = expression.iloc[:, :60]
    assert list(oncograph.networks(study, expression=half).degree.columns) == TUMOURS[:60]


@pytest.mark.parametrize("command", ["compare", "subtypes"])
def test_stored_networks_go_both_ways(command, tmp_path, clinical):
    program("networks", **COHORT, out=tmp_path / "stored")
    built = oncograph.networks(**in_memory(COHORT))
    program(command, built.file("networks.ogn"), **OUTCOME, out=tmp_path / "out")
    for source in (built, tmp_path / "stored"):
        assert_is_folder(
            getattr(oncograph, command)(source, **OUTCOME | {"clinical": clinical}), tmp_path / "out"
        )


@pytest.mark.parametrize("options", [{}, {"matrix": True}, {"sample": TUMOURS[:2], "max_q": 0.5}])
def test_edges(options):
    result = oncograph.networks(**COHORT)
    table = oncograph.edges(result, **options)
    assert len(table)
    assert_is_file(table, io.StringIO(program("edges", result.file("networks.ogn"), **options)))


def test_new_patients_against_stored_networks(tmp_path, expression):
    stored = oncograph.networks(**COHORT)
    program("networks", expression="expression.tsv", reference=stored.file("networks.ogn"), out=tmp_path)
    assert_is_folder(oncograph.networks(expression=expression, reference=stored), tmp_path)


@pytest.mark.parametrize(("command", "file"), [("train", "model.ogm"), ("pathways", "activity.ogm")])
def test_models_go_both_ways(command, file, tmp_path):
    program(command, **COHORT, out=tmp_path / "model")
    fitted = getattr(oncograph, command)(**in_memory(COHORT))
    program("predict", fitted.file(file), **LAYERS, **OUTCOME, out=tmp_path / "out")
    for model in (fitted, tmp_path / "model", tmp_path / "model" / file):
        assert_is_folder(oncograph.predict(model, **LAYERS, **OUTCOME), tmp_path / "out")


@pytest.mark.parametrize("command", ["evaluate", "pathways", "classify"])
def test_merged_shards_equal_a_single_run(command):
    analyse, cohort = getattr(oncograph, command), in_memory(COHORT)
    shards = (analyse(**cohort, **ANALYSES[command], shard=(number, 2)) for number in (1, 2))
    assert_same(oncograph.merge(shards, **cohort), analyse(**cohort, **ANALYSES[command]))


def test_the_programs_shards_merge_with_pythons(tmp_path):
    options = COHORT | ANALYSES["evaluate"]
    program("evaluate", **options, shard="1/2", out=tmp_path)
    merged = oncograph.merge([tmp_path, oncograph.evaluate(**options, shard="2/2")])
    assert_same(merged, oncograph.evaluate(**options))


def test_a_run_reuses_its_stages_until_the_data_change(tmp_path):
    options = in_memory(COHORT) | {"skip": ["evaluate", "propagate", "classify"], "out": tmp_path}
    file = tmp_path / "networks" / "group_edges.tsv"
    first, written = oncograph.run(**options), file.stat().st_mtime_ns
    again = oncograph.run(**options)
    assert file.stat().st_mtime_ns == written
    assert "networks" in again.record["reused"]
    assert_is_folder(again, tmp_path)
    assert again.figures.keys() == first.figures.keys()
    assert (
        again.networks.file("networks.ogn").read_bytes() == first.networks.file("networks.ogn").read_bytes()
    )
    assert (tmp_path / "report.html").exists()

    options["expression"].iloc[0, 0] += 1
    with pytest.raises(oncograph.InputError, match="overwrite"):
        oncograph.run(**options)
    changed = oncograph.run(**options, overwrite=True)
    assert not changed.networks.group_edges.equals(first.networks.group_edges)
    assert_is_folder(changed.networks, tmp_path / "networks")


@pytest.mark.parametrize("format", ["tsv", "parquet"])
def test_save_and_out_write_the_programs_folder(format, tmp_path):
    program("networks", **COHORT, format=format, out=tmp_path / "program")
    result = oncograph.networks(**COHORT, format=format, out=tmp_path / "out")
    saved = result.save(tmp_path / "saved", format)
    assert contents(saved) == contents(tmp_path / "out") == contents(tmp_path / "program") != {}
    records = [
        json.loads((folder / "run.json").read_text()) | {"seconds": 0}
        for folder in (saved, tmp_path / "program")
    ]
    assert records[0] == records[1]


@pytest.mark.parametrize("command", ["networks", "run"])
def test_figures_are_those_of_the_report(command, tmp_path):
    options = COHORT | ANALYSES[command]
    program(command, **options, out=tmp_path)
    if command != "run":
        program("report", tmp_path)
    figures = getattr(oncograph, command)(**options).figures
    drawn = {file.stem: file.read_text() for file in (tmp_path / "figures").glob("*.svg")}
    assert {name: figure.svg for name, figure in figures.items()} == drawn != {}


def test_figures_show_in_notebooks_and_save(tmp_path):
    figures = oncograph.differential(**COHORT).figures
    volcano = figures["volcano"]
    assert figures._repr_html_().count("<img") == len(figures)
    assert "<svg" in volcano._repr_svg_()
    assert len(volcano.source)
    for ending, mark in [("svg", b"<svg"), ("png", b"PNG"), ("pdf", b"%PDF")]:
        volcano.save(tmp_path / f"volcano.{ending}")
        assert mark in (tmp_path / f"volcano.{ending}").read_bytes()[:100]
    with pytest.raises(oncograph.InputError, match=r"\.svg, \.png or \.pdf"):
        volcano.save(tmp_path / "volcano.jpg")


def test_report(tmp_path):
    page = oncograph.report(oncograph.differential(**COHORT).save(tmp_path))
    written = page.read_bytes()
    page.unlink()
    program("report", tmp_path)
    assert written == (tmp_path / "report.html").read_bytes()


def test_inspect_and_convert(tmp_path):
    assert oncograph.inspect("counts.tsv") == json.loads(program("inspect", "counts.tsv", json=True))
    files = ["expression.tsv", "normals.tsv"]
    table = oncograph.convert(*files, out=tmp_path / "tidy.tsv")
    assert (tmp_path / "tidy.tsv").read_text() == program("convert", *files)
    assert_is_file(table, tmp_path / "tidy.tsv")


def test_fetch_asks_the_given_server_and_reports_its_refusal(tmp_path, monkeypatch):
    asked = []

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    for name in [variable for variable in os.environ if variable.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        options = {"base_url": f"http://127.0.0.1:{server.server_port}", "cache": tmp_path / "cache"}
        with pytest.raises((OSError, oncograph.InputError), match="404"):
            oncograph.fetch("tcga-lgg", tmp_path / "out", **options, retries=0, accept_terms=True)
        server.shutdown()
    assert any("LGG" in path.upper() for path in asked)
    assert not (tmp_path / "out").exists()


def test_a_result_describes_itself_and_cleans_up():
    result = oncograph.networks(**COHORT)
    assert "group_edges" in dir(result) and result.summary[0] in repr(result)
    with pytest.raises(AttributeError, match="no 'group_edge', only .*group_edges"):
        _ = result.group_edge
    with pytest.raises(TypeError, match="save"):
        pickle.dumps(result)
    file = result.file("networks.ogn")
    del result
    assert not file.parent.exists()


def test_the_functions_are_those_that_the_options_give_today():
    generate = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "python_commands.py"))
    written = Path(inspect.getfile(oncograph.run)).read_text(encoding="utf-8")
    assert ast.dump(ast.parse(generate["source"]())) == ast.dump(ast.parse(written)), (
        "run tools/python_commands.py"
    )
    assert set(COMMANDS) <= set(oncograph.__all__)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_flag_of_the_program_is_an_argument_with_help(command):
    function = getattr(oncograph, command)
    flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", python(MAIN, command, "--help").stdout, re.MULTILINE))
    names = {"class_" if flag == "class" else flag.replace("-", "_") for flag in flags - {"help"}}
    names -= {"edges": {"graphml"}, "inspect": {"json"}}.get(command, set())
    assert len(names) > 1 and names <= inspect.signature(function).parameters.keys()
    assert all(f"\n{name} : " in function.__doc__ for name in names)


def test_results_have_their_commands_class_and_say_what_their_columns_mean():
    result = oncograph.differential(**COHORT)
    assert isinstance(result, oncograph.DifferentialResult)
    assert set(result.table_names) <= set(typing.get_type_hints(type(result)))
    columns = result.columns("samples")
    assert list(columns.index) == list(result.samples.columns)
    assert list(columns.index[columns["personal"]]) == ["sample", "patient"]
    tested = next(finding for finding in result.findings if finding["is"] == "features_tested")
    assert tested["tested"] == result.differential.query("layer == 'expression'")["p"].count()


def test_data_in_memory_needs_no_temporary_file(monkeypatch):
    cohort = in_memory(COHORT)
    monkeypatch.setenv("TMPDIR", "/absent")
    monkeypatch.setattr(tempfile, "tempdir", "/absent")
    model, networks = oncograph.train(**cohort), oncograph.networks(**cohort)
    assert len(oncograph.predict(model, **{name: cohort[name] for name in LAYERS}).predictions) and len(
        oncograph.edges(networks)
    )


def test_the_command_passes_through_without_pandas():
    code = """
import atexit, sys
atexit.register(lambda: print(sorted(sys.modules.keys() & {"numpy", "pandas"})))
from oncograph.__main__ import main
main()
"""
    assert python(code, "--version").stdout.split() == ["oncograph", oncograph.__version__, "[]"]
