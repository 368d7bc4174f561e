"""The Snakemake workflow on the local executor, and the array job of docs/cluster.md."""

import json
import os
import re
import runpy
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from manual import PROJECT, blocks
from oncograph._usage import OPTIONS
from snakemake.exceptions import WorkflowError

WORKFLOW = PROJECT / "workflow"
SNAKEMAKE = ["snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), "--configfile", "config.yaml"]
ODD = """Crohn's "2" $(touch injected); a,b=c"""
EXPRESSION = "rna {1} 'final'.tsv"
EVALUATE = {"flags": {"repeats": 1, "folds": 3, "models": ["idrw", "mean"]}, "shards": 3}


def write_study(folder: Path, seed: int = 1) -> Path:
    """Genes move in modules in the tumours only, and the first module is associated with survival."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    genes, samples = [f"g{k}" for k in range(24)], [f"s{k}" for k in range(80)]
    modules = random.normal(size=(4, 80)) * (np.arange(80) < 60)
    values = 10 + 0.5 * random.normal(size=(24, 80)) + 1.5 * np.repeat(modules, 6, axis=0)
    pd.DataFrame(values, genes, samples).to_csv(folder / EXPRESSION, sep="\t", index_label="gene")
    clinical = {
        "sample": samples,
        "tissue": ["tumour"] * 60 + ["normal"] * 20,
        "os_days": np.ceil(900 * np.exp(-modules[0] + random.normal(size=80))),
        "os_event": (np.arange(80) % 4 > 0).astype(int),
    }
    pd.DataFrame(clinical).to_csv(folder / "clinical.tsv", sep="\t", index=False)
    edges = [f"{gene}\t{genes[k - step]}\n" for k, gene in enumerate(genes) for step in (1, 7)]
    (folder / "graph.tsv").write_text("source\ttarget\n" + "".join(edges))
    sets = ["\t".join([f"P{k}", f"Set {k}", *genes[6 * k :][:6]]) + "\n" for k in range(4)]
    (folder / "sets.gmt").write_text("".join(sets))
    (folder / "study.toml").write_text(
        f'expression = "{EXPRESSION}"\nclinical = "clinical.tsv"\ntime = "os_days"\nevent = "os_event"\n'
        'reference-where = "tissue=normal"\ngraph = "graph.tsv"\npathways = "sets.gmt"\n'
    )
    return folder / "study.toml"


def configure(analyses: dict, cohorts: dict | None = None) -> None:
    config = {"cohorts": cohorts or {"lung": "study.toml"}, "analyses": analyses}
    Path("config.yaml").write_text(json.dumps(config))


def snakemake(*arguments: str) -> str:
    done = subprocess.run([*SNAKEMAKE, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def tables(folder: str | Path) -> dict[str, bytes]:
    found = {path.name: path.read_bytes() for path in Path(folder).glob("*.tsv")}
    assert found, f"{folder} has no tables"
    return found


def single_run(*arguments: str | Path) -> dict[str, bytes]:
    shutil.rmtree("single", ignore_errors=True)
    subprocess.run(["oncograph", *arguments, "--quiet", "--out", "single"], check=True)
    return tables("single")


def single_evaluation(*arguments: str | Path) -> dict[str, bytes]:
    return single_run("evaluate", "--repeats=1", "--folds=3", "--models=idrw,mean", *arguments)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with a study."""
    folder = write_study(tmp_path / "Ann's project").parent
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def computed(tmp_path, monkeypatch):
    """Gives the shards that were started since it was last called. While the file `hold` exists, the third of
    them reads its graph from that pipe, and so stays in mid-run."""
    program, calls, spy = shlex.quote(shutil.which("oncograph")), Path("calls"), tmp_path / "bin/oncograph"
    spy.parent.mkdir()
    spy.write_text(
        '#!/bin/sh\necho "$*" >> calls\n'
        'if [ -p hold ] && [ "$(grep -c -e --shard calls)" = 3 ]; then set -- "$@" --graph hold; fi\n'
        f'exec {program} "$@"\n'
    )
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}{os.pathsep}{os.environ['PATH']}")

    def take() -> list[str]:
        started = re.findall(r"--shard (\S+)", calls.read_text())
        calls.unlink()
        return started

    return take


@pytest.fixture
def read_plan(monkeypatch):
    monkeypatch.syspath_prepend(WORKFLOW / "scripts")
    from plan import read_plan

    return read_plan


def test_merged_tables_equal_single_runs_whatever_the_names():
    cohorts = {"lung": "study.toml", ODD: str(write_study(Path(ODD), seed=2))}
    Path("Bob's genes.tsv").write_text("gene\tdisease\ng0\tcancer\n")
    analyses = {
        "evaluate": {**EVALUATE, "flags": {**EVALUATE["flags"], "diseases": "Bob's genes.tsv"}, "threads": 2},
        ODD: {"command": "pathways", "flags": {"permutations": 50, "in_sample": True}, "shards": 2},
        "classify": {"flags": {"models": "expression", "seed": 7}, "shards": 2, "patients": False},
    }
    configure(analyses, cohorts)
    assert "--shard 1/3 --threads 2" in snakemake("--cores=2", "--printshellcmds")
    folders = {ODD: "Crohn_s_2_touch_injected_a_b_c"}
    for cohort, study in cohorts.items():
        singles = {
            "evaluate": single_evaluation("--study", study, "--diseases", "Bob's genes.tsv"),
            ODD: single_run("pathways", "--study", study, "--permutations=50", "--in-sample"),
            "classify": single_run("classify", "--study", study, "--models=expression", "--seed=7"),
        }
        for analysis, single in singles.items():
            results = Path("results", folders.get(cohort, cohort), folders.get(analysis, analysis))
            assert tables(results) == single
            assert (results / "report.html").is_file()
    assert not Path("injected").exists()


def open_once_read(pipe: str, reader: subprocess.Popen) -> int:
    while reader.poll() is None:
        try:
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            time.sleep(0.02)
    pytest.fail("the workflow ended before its third shard")


def test_a_killed_run_resumes_without_its_finished_shards(computed):
    configure({"evaluate": {**EVALUATE, "shards": 4}})
    os.mkfifo("hold")
    with subprocess.Popen([*SNAKEMAKE, "--cores=1"], start_new_session=True) as run:
        pipe = open_once_read("hold", run)
        os.killpg(run.pid, signal.SIGKILL)
    os.close(pipe)
    os.remove("hold")
    *finished, killed = computed()
    assert len(finished) == 2 and not Path("results").exists()

    snakemake("--unlock")
    snakemake("--cores=1")
    resumed = computed()
    assert killed in resumed and sorted(finished + resumed) == ["1/4", "2/4", "3/4", "4/4"]
    assert tables("results/lung/evaluate") == single_evaluation("--study=study.toml")


def test_only_a_change_is_computed_again(computed):
    analyses = {"evaluate": EVALUATE, "pathways": {"flags": {"permutations": 20}}}
    configure(analyses)
    snakemake("--cores=2")
    assert len(computed()) == 4
    notes = Path("results/lung/evaluate/notes.txt")
    notes.write_text("mine")

    shutil.rmtree("shards")
    configure({**analyses, "evaluate": {**EVALUATE, "flags": {**EVALUATE["flags"], "seed": 5}}})
    snakemake("--cores=2")
    assert sorted(computed()) == ["1/3", "2/3", "3/3"]
    assert tables("results/lung/evaluate") == single_evaluation("--study=study.toml", "--seed=5")

    # Other values with an old date, as `rsync -a` leaves them.
    shutil.copy(write_study(Path("other"), seed=3).with_name(EXPRESSION), EXPRESSION)
    os.utime(EXPRESSION, (1e9, 1e9))
    snakemake("--cores=2")
    assert len(computed()) == 4
    assert tables("results/lung/evaluate") == single_evaluation("--study=study.toml", "--seed=5")
    assert notes.read_text() == "mine"


def test_a_retry_doubles_memory_and_time():
    configure({"evaluate": {"flags": {"folds": 1}, "mem_mb": 300, "runtime": 7}})
    done = subprocess.run(
        [*SNAKEMAKE, "--cores=1", "--retries=1"], capture_output=True, text=True, check=False
    )
    assert done.returncode != 0
    assert re.findall(r"resources:.*mem_mb=(\d+)", done.stderr) == ["300", "600"]
    assert re.findall(r"resources:.*runtime=(\d+)", done.stderr) == ["7", "14"]
    assert "at least 2 folds" in done.stderr


def test_the_slurm_profile_plans_the_example_config():
    for cohort in ("luad", "brca"):
        write_study(Path(f"oncograph-tcga-{cohort}"))
    shutil.copy(WORKFLOW / "config.example.yaml", "config.yaml")
    plan = snakemake("--profile", str(WORKFLOW / "profiles/slurm"), "--dry-run")
    assert re.search(r"^shard +40$", plan, re.MULTILINE)


def test_the_array_job_equals_a_single_run():
    script = next(text for _, text in blocks("cluster.md") if "#SBATCH" in text)
    first, last = map(int, re.findall(r"--array=(\d+)-(\d+)", script)[0])
    for number in range(first, last + 1):
        slurm = {"SLURM_ARRAY_TASK_ID": str(number), "SLURM_CPUS_PER_TASK": "1"}
        subprocess.run(["bash", "-c", script], env=os.environ | slurm, check=True)
    merged = single_run("merge", *Path("shards").iterdir())
    assert merged == single_run("evaluate", "--study=study.toml", "--permutations=20")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cohort": {}}, "config: `cohort` is unknown"),
        ({"cohorts": ["study.toml"]}, "cohorts: give at least one"),
        ({"cohorts": {"a b": "study.toml", "A/b": "study.toml"}}, "would share the folder"),
        ({"cohorts": {7: "study.toml"}}, "in quotes"),
        ({"cohorts": {"lung": "absent.toml"}}, "cohorts.lung: cannot read the study file"),
        ({"cohorts": {"lung": "graph.tsv"}}, "cohorts.lung: cannot read the study file"),
        ({"analyses": {"networks": None}}, "analyses.networks.command: choose from evaluate"),
        ({"analyses": {"evaluate": {"shard": 2}}}, "`shard` is unknown"),
        ({"analyses": {"evaluate": {"shards": 0}}}, "shards: 0 is no whole number above 0"),
        ({"analyses": {"evaluate": {"runtime": "2h"}}}, "runtime: '2h' is no whole number"),
        ({"analyses": {"evaluate": {"flags": "--folds 3"}}}, "as `flag: value`"),
        ({"analyses": {"evaluate": {"flags": {"--folds": 3}}}}, "without --"),
        ({"analyses": {"evaluate": {"flags": {"out": "x"}}}}, "sets --out itself"),
        ({"analyses": {"evaluate": {"flags": {"layer": {"a": "absent"}}}}}, "absent, which does not exist"),
    ],
)
def test_a_faulty_config_is_refused(read_plan, change, message):
    with pytest.raises(WorkflowError, match=re.escape(message)):
        read_plan({"cohorts": {"lung": "study.toml"}, "analyses": {"evaluate": None}} | change)


def test_snakemake_is_given_only_the_paths_that_it_can_quote(read_plan, tmp_path):
    study = write_study(tmp_path / "plain")
    tasks = read_plan({"cohorts": {"plain": str(study), "odd": "study.toml"}, "analyses": {"evaluate": None}})
    inputs = {cohort: {Path(path).name for path in task.inputs} for (cohort, _), task in tasks.items()}
    assert inputs == {"plain": {"study.toml", "clinical.tsv", "graph.tsv", "sets.gmt"}, "odd": set()}


def test_a_change_within_a_folder_of_samples_shows(read_plan):
    sample = Path("samples/deep/one.txt")
    sample.parent.mkdir(parents=True)
    config = {"cohorts": {"lung": "study.toml"}, "analyses": {"evaluate": {"flags": {"cnv": "samples"}}}}
    prints = []
    for text in ("g0\t1\n", "g0\t10\n"):
        sample.write_text(text)
        prints.append(read_plan(config)["lung", "evaluate"].fingerprint)
    assert prints[0] != prints[1]


@pytest.mark.parametrize("command", ["evaluate", "pathways", "classify"])
def test_every_file_flag_of_the_program_is_watched(read_plan, command):
    usage = subprocess.run(
        ["oncograph", command, "--help"], capture_output=True, text=True, check=True
    ).stdout
    flags = set(re.findall(r"--([a-z-]+) <[^>]*FILE>", usage)) - {"study"}
    assert "counts" in flags
    for flag in flags:
        analyses = {command: {"flags": {flag: "a=absent"}}}
        with pytest.raises(WorkflowError, match="does not exist"):
            read_plan({"cohorts": {"lung": "study.toml"}, "analyses": analyses})


def test_the_workflow_watches_every_file_that_its_commands_take():
    plan = runpy.run_path(str(WORKFLOW / "scripts" / "plan.py"))
    options = (option for command in plan["COMMANDS"] for option in OPTIONS[command].values())
    files = {option.name for option in options if option.shape == "input" or "matrix" in option.marks}
    assert {name.replace("_", "-") for name in files} <= {*plan["FILE_FLAGS"], *plan["RESERVED_FLAGS"]}
