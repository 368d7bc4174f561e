"""Checks the workflow's config, and turns it into one task for each cohort and analysis."""

import hashlib
import re
import shutil
import subprocess
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

COMMANDS = ("evaluate", "pathways", "classify")
FORMATS = ("tsv", "parquet")
MOST_SHARDS = 10_000
RESERVED_FLAGS = ("study", "shard", "out", "threads", "format")
FILE_FLAGS = (
    *("counts", "expression", "methylation", "probes", "cnv", "gtf", "mirna", "mutations"),
    *("layer", "layers", "clinical"),
    *("reference", "graph", "pathways", "ppi", "string-info", "mirna-targets", "diseases"),
)
# Snakemake takes an input's braces for wildcards, and misquotes its apostrophes for a cluster's shell. Other
# paths than these are therefore no inputs, and only the fingerprint watches them.
PLAIN_PATH = re.compile(r"[\w ./+-]+")


@dataclass(frozen=True)
class Analysis:
    command: str
    flags: dict[str, Any] = field(default_factory=dict)
    shards: int = 1
    threads: int = 1
    mem_mb: int = 4000
    runtime: int = 60
    format: str = "tsv"
    patients: bool = True


@dataclass(frozen=True)
class Task:
    analysis: Analysis
    arguments: list[str]
    inputs: list[str]
    fingerprint: str


def read_plan(config: dict[str, Any]) -> dict[tuple[str, str], Task]:
    """The tasks, by the folders of their cohort and analysis."""
    require(bool(config), "config", "give one with --configfile; workflow/config.example.yaml is a start")
    check_keys(config, ("cohorts", "analyses"), "config")
    analyses = {name: read_analysis(name, entry) for name, entry in named(config, "analyses")}
    version = program_version()
    tasks = {}
    for cohort, entry in named(config, "cohorts"):
        study, data = read_study(entry, f"cohorts.{cohort}")
        for name, analysis in analyses.items():
            files = [study, *data, *named_files(analysis.flags, Path.cwd(), f"analyses.{name}.flags")]
            arguments = [analysis.command, f"--study={study}", *as_arguments(analysis.flags)]
            inputs = [path for path in map(str, files) if PLAIN_PATH.fullmatch(path)]
            tasks[cohort, name] = Task(analysis, arguments, inputs, fingerprint(version, files))
    return tasks


def require(holds: bool, where: str, problem: str) -> None:
    if not holds:
        raise WorkflowError(f"{where}: {problem}")


def check_keys(entry: Any, known: Collection[str], where: str) -> None:
    require(isinstance(entry, dict), where, f"give some of {', '.join(known)}, as `key: value`")
    for key in entry:
        require(key in known, where, f"`{key}` is unknown; choose from {', '.join(known)}")


def named(config: dict[str, Any], key: str) -> Iterator[tuple[str, Any]]:
    """The entries of one part of the config, by the names of their folders."""
    entries = config.get(key, {})
    require(isinstance(entries, dict) and bool(entries), key, "give at least one, as `name: ...`")
    folders: dict[str, str] = {}
    for name, entry in entries.items():
        require(isinstance(name, str) and bool(name), key, f"give {name!r} as a name in quotes")
        # On its way to a cluster's node, a wildcard loses its quotes and is split at commas.
        folder = re.sub(r"^\.|[^\w.-]+", "_", name)
        first = folders.setdefault(folder.casefold(), name)
        require(first == name, key, f"{first!r} and {name!r} would share the folder {folder}; rename one")
        yield folder, entry


def read_analysis(name: str, entry: Any) -> Analysis:
    where, entry = f"analyses.{name}", {} if entry is None else entry
    check_keys(entry, [key.name for key in fields(Analysis)], where)
    analysis = Analysis(**{"command": name, **entry})
    for key, choices in (("command", COMMANDS), ("format", FORMATS)):
        require(getattr(analysis, key) in choices, f"{where}.{key}", f"choose from {', '.join(choices)}")
    for key in ("shards", "threads", "mem_mb", "runtime"):
        value = getattr(analysis, key)
        require(type(value) is int and value > 0, f"{where}.{key}", f"{value!r} is no whole number above 0")
    require(analysis.shards <= MOST_SHARDS, f"{where}.shards", f"give at most {MOST_SHARDS}")
    require(isinstance(analysis.patients, bool), f"{where}.patients", "give true or false")
    where += ".flags"
    require(isinstance(analysis.flags, dict), where, "give them as `flag: value`, such as `repeats: 10`")
    for flag, value in analysis.flags.items():
        require(bool(re.fullmatch(r"[a-z][a-z_-]+", str(flag))), where, f"write `{flag}` in full, without --")
        require(flag not in RESERVED_FLAGS, where, f"the workflow sets --{flag} itself")
        require(value is not None, where, f"`{flag}` has no value; a switch takes true")
    return analysis


def read_study(entry: Any, where: str) -> tuple[Path, list[Path]]:
    """The study file, and the files that it names."""
    require(isinstance(entry, str), where, "give the path of a study file")
    study = Path(entry).absolute()
    try:
        settings = tomllib.loads(study.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise WorkflowError(f"{where}: cannot read the study file {study}: {error}") from None
    return study, list(named_files(settings, study.parent, where))


def flag_values(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A study's keys or an analysis' flags, spelled as on the command line and with one value at a time."""
    for key, value in settings.items():
        if isinstance(value, dict):
            value = [f"{name}={item}" for name, item in value.items()]
        for one in value if isinstance(value, list) else [value]:
            yield key.lower().replace("_", "-"), one


def as_arguments(flags: dict[str, Any]) -> list[str]:
    given = ((flag, value) for flag, value in flag_values(flags) if value is not False)
    return [f"--{flag}" if value is True else f"--{flag}={value}" for flag, value in given]


def named_files(settings: dict[str, Any], folder: Path, where: str) -> Iterator[Path]:
    for flag, value in flag_values(settings):
        if flag in FILE_FLAGS and (flag, value) != ("pathways", "reactome"):
            path = folder / (str(value).partition("=")[2] if flag.startswith("layer") else str(value))
            require(path.exists(), where, f"`{flag}` names {path}, which does not exist")
            yield path


def program_version() -> str:
    require(shutil.which("oncograph") is not None, "oncograph", "put the program on the PATH")
    return subprocess.run(["oncograph", "--version"], capture_output=True, text=True, check=True).stdout


def fingerprint(version: str, paths: list[Path]) -> str:
    """Shows what Snakemake's dates miss: a new program, a change in a folder, a file replaced by an older one."""
    files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((version, stamps)).encode()).hexdigest()
