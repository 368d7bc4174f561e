"""Keyword arguments to a request: settings as JSON, and the paths and data that they name."""

import contextlib
import difflib
import json
import os
import pathlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import _inputs, _native, _tables
from ._matrices import as_grid, is_anndata
from ._messages import Progress, warn
from ._native import Input, InputError
from ._results import Result
from ._usage import OPTIONS, Option

_ROWS, _COLUMNS = "samples-in-rows", "samples-in-columns"
# The files of a result that each argument can take, and what gives them.
_STORED = {
    "model": (["model.ogm", "activity.ogm"], "`train`, `pathways` or `run`"),
    "networks": (["networks.ogn"], "`networks` or `run`"),
    "reference": (["networks.ogn"], "`networks` or `run`"),
    "shards": (["shard.ogs"], "a call with `shard`"),
}


def call(command: str, options: Mapping[str, Any]) -> Any:
    """Carries out a command, and returns what the extension gives."""
    request = _Request(command, options)
    with contextlib.closing(Progress(bool(options.get("quiet")))) as progress:
        return _native.call(command, json.dumps(request.settings), request.inputs, progress)


def analyse(command: str, options: Mapping[str, Any]) -> Any:
    result = Result.of(call(command, options))
    warn(line for part in [result, *result.parts.values()] for line in part.warnings)
    return result


def tabulate(command: str, options: Mapping[str, Any]) -> pd.DataFrame:
    table, notes, warnings = call(command, options)
    warn(warnings)
    frame = _tables.frame(table)
    frame.attrs["notes"] = notes
    return frame


def describe(command: str, options: Mapping[str, Any]) -> dict[str, Any]:
    return dict(json.loads(call(command, options)))


def locate(command: str, options: Mapping[str, Any]) -> pathlib.Path:
    return pathlib.Path(call(command, options))


class _Request:
    def __init__(self, command: str, given: Mapping[str, Any]) -> None:
        self.inputs: list[Input] = []
        self._labels: list[str] = []
        known = OPTIONS[command]
        for name in given.keys() - known.keys():
            hint = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"{command}() has no argument {name!r}{hint}")
        options = {
            name: list(value) if isinstance(value, Iterator) else value
            for name, value in given.items()
            if value is not None or "subject" in known[name].marks
        }
        threads = options.get("threads")
        self._threads = int(threads) if isinstance(threads, int | np.integer) and 0 < threads <= 1024 else 0
        self._layouts = _pairs("layout", options.pop("layout", {})) if "layer" in known else {}
        if not options.keys() & {"clinical", "study"}:
            options |= _annotations(options, known)
        self.settings = {
            known[name].name: self._value(name, known[name], value) for name, value in options.items()
        }
        if self._layouts:
            self.settings["layout"] = {layer: str(layout) for layer, layout in self._layouts.items()}

    def _value(self, name: str, option: Option, value: Any) -> Any:
        """The extension reads numbers and words from their text, as it does a flag's."""
        if option.shape == "switch":
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{name} takes True or False, not {value!r}")
            return bool(value)
        if option.shape == "pair":
            pairs, has_data = _pairs(name, value).items(), "matrix" in option.marks
            return {key: self._input(key, option, data) if has_data else str(data) for key, data in pairs}
        if option.shape == "input":
            are_several = option.is_list and isinstance(value, list | tuple | set)
            return [
                self._input(name, option, data)
                for data in (_inputs.in_order(value) if are_several else [value])
            ]
        if isinstance(value, str) or not isinstance(value, Iterable):
            return str(value)
        if (option.is_list and not hasattr(value, "columns")) or (
            "joined" in option.marks and isinstance(value, list | tuple)
        ):
            return [str(item) for item in _inputs.in_order(value)]
        wanted = "the name of a clinical column" if option.value_name == "COLUMN" else "a single value"
        raise TypeError(f"{name} takes {'names' if option.is_list else wanted}, not {type(value).__name__}")

    def _input(self, name: str, option: Option, data: Any) -> str:
        """Adds an input, and returns what the settings call it."""
        self.inputs.append(self._converted(name, option, data))
        self._labels.append(name)
        number = self._labels.count(name)
        return self.inputs[-1].named(f"<{name} {number}>" if number > 1 else f"<{name}>")

    def _converted(self, name: str, option: Option, data: Any) -> Input:
        if isinstance(data, str | os.PathLike):
            return Input.of_path(os.path.expanduser(os.fsdecode(data)))
        if "stored" in option.marks and isinstance(data, bytes):
            return Input.of_bytes(data)
        if "stored" in option.marks and isinstance(data, Result):
            files, makers = _STORED[name]
            for found in filter(None, map(data._native.input, files)):
                return found
            raise InputError(f"the results of `{data.command}` have no {files[0]}; give those of {makers}")
        if "matrix" in option.marks:
            layer = "expression" if name == "counts" else name
            stated = str(self._layouts.get(layer, "")).lower().replace("_", "-")
            is_plain = stated in {"", _ROWS, _COLUMNS}
            if is_plain and (grid := as_grid(name, data, stated == _ROWS if stated else None)):
                if grid.samples_in_rows is not None:
                    self._layouts[layer] = _COLUMNS
                return Input.of_matrix(grid.copy(self._threads))
        if not set(option.marks) - {"subject", "stored", "clinical"}:
            hint = "; give data by name, as in `expression=`" if name == "study" else ""
            raise TypeError(f"{name} needs a path here, not {type(data).__name__}{hint}")
        return _inputs.convert(name, option.marks, data)


def _annotations(options: Mapping[str, Any], known: Mapping[str, Option]) -> dict[str, pd.DataFrame]:
    """The `obs` of the first layer that has any, as the clinical table."""
    layers = [data for name, data in options.items() if known[name].marks == ["matrix"]]
    for data in [*layers, *_pairs("layer", options.get("layer", {})).values()]:
        if is_anndata(data) and data.obs.shape[1]:
            # Either name makes the reader take these ids before those of any column.
            return {"clinical": data.obs.rename_axis("sample_barcode" if "sample" in data.obs else "sample")}
    return {}


def _pairs(name: str, value: Any) -> dict[str, Any]:
    """A dict, or `NAME=VALUE` as the program takes it."""
    if isinstance(value, Mapping):
        return {str(key): item for key, item in value.items()}
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list | tuple) or not all(
        isinstance(text, str) and "=" in text for text in texts
    ):
        raise TypeError(f"{name} takes a dict, or text of the form NAME=VALUE")
    return dict(text.split("=", 1) for text in texts)
