"""Times one case of `everything.py` as a Python call, on frames that are already in memory. It prints JSON."""

import argparse
import importlib
import json
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from cases import LAYERS, Case, cases
from harness import Run, apart, clocked, steady


def pickle_table(source: Path, target: Path) -> None:
    import polars as pl  # Only here: its allocator returns memory late, which would hide the call's growth.

    frame = pl.read_csv(source, separator="\t", infer_schema_length=None)
    values = frame[:, 1:].to_pandas()
    values.index = pd.Index(frame[:, 0].to_list(), name=frame.columns[0])
    values.to_pickle(target)


def load(path: Path, cache: Path) -> pd.DataFrame:
    pickled = cache / f"{path.stem}.pickle"
    if not pickled.exists():
        apart(pickle_table, path, pickled)
    return pd.read_pickle(pickled)


def bind(case: Case, results: Path) -> Callable[[], object]:
    options: dict[str, Any] = {
        name: load(Path(value), results) if name in (*LAYERS, "clinical") else value
        for name, value in case.options.items()
    }
    if "class" in options:
        options["class_"] = options.pop("class")
    paths = [case.paths] if case.command == "merge" else case.paths
    return partial(getattr(importlib.import_module("oncograph"), case.command), *paths, **options, quiet=True)


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def growth(call: Callable[[], object]) -> Run:
    """The time of a call, and how far it takes the memory above its level at the start. This needs Linux."""
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_megabytes()
    return Run(clocked(call)[0], peak_megabytes() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", help="a case's name, or `import`")
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.case == "import":
        run = growth(partial(importlib.import_module, "oncograph"))
    else:
        (case,) = (case for case in cases(options.data, options.results) if case.name == options.case)
        run = steady(partial(growth, bind(case, options.results)))
    print(json.dumps(vars(run)))


if __name__ == "__main__":
    main()
