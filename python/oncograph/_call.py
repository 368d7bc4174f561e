"""Keyword arguments to a command line, with the data that its paths stand for."""

import contextlib
import difflib
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _files, _native, _tables
from ._flags import FLAGS, PATHS_ONLY, Flag, in_python_terms
from ._matrices import as_grid, is_anndata
from ._messages import Progress, warn
from ._native import InputError
from ._results import Result

_MATRICES = {"counts", "expression", "methylation", "cnv", "mirna", "mutations", "reference"}
_JOINED_BY = {"shard": "/", "time": ",", "event_value": ","}
_ROWS, _COLUMNS = "samples-in-rows", "samples-in-columns"


def call(command: str, paths: Sequence[object], options: Mapping[str, Any]) -> Any:
    """Carries out a command, and returns what the extension gives."""
    with contextlib.ExitStack() as stack:
        line = _CommandLine(command, dict(options), stack)
        arguments = [
            *line.arguments,
            *(["--json"] if command == "inspect" else []),
            "--",
            *(_path(command, path) for path in paths),
        ]
        progress = stack.enter_context(contextlib.closing(Progress(bool(options.get("quiet")))))
        try:
            return _native.call(["oncograph", command, *arguments], line.matrices, line.files, progress)
        except (InputError, MemoryError) as error:
            raise type(error)(in_python_terms(str(error))) from None


def analyse(command: str, paths: Sequence[object], options: Mapping[str, Any]) -> Result:
    result = Result(call(command, paths, options))
    warn(line for part in [result, *result.parts.values()] for line in part.record["warnings"])
    return result


def tabulate(command: str, paths: Sequence[object], options: Mapping[str, Any]) -> pd.DataFrame:
    """For the commands that give one table."""
    table, notes, warnings = call(command, paths, options)
    warn(warnings)
    frame = _tables.frame(table)
    frame.attrs["notes"] = notes
    return frame


def stored(source: object, *names: str) -> object:
    """The first of some files that a result or a part of it has; anything else as it is."""
    if not isinstance(source, Result):
        return source
    for name in names:
        for part in [source, *source.parts.values()]:
            if name in part.file_names:
                return part.file(name)
    raise InputError(f"the results of `{source.command}` have no {names[0]}")


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _path(name: str, value: Any) -> str:
    if not _is_path(value):
        hint = "; give data by name, as in `expression=`" if name == "study" else ""
        raise TypeError(f"{name} needs a path here, not {type(value).__name__}{hint}")
    return os.path.expanduser(os.fsdecode(value))


class _CommandLine:
    def __init__(self, command: str, options: dict[str, Any], stack: contextlib.ExitStack) -> None:
        self.arguments: list[str] = []
        self.matrices: dict[str, _native.Matrix] = {}
        self.files: dict[str, str] = {}
        self._stack, flags = stack, FLAGS[command]
        self._takes_data = command != "convert"
        for name in options.keys() - flags.keys():
            hint = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(name, flags, 1))
            raise TypeError(f"{command}() has no argument {name!r}{hint}")
        options = {
            name: list(value) if isinstance(value, Iterator) else value
            for name, value in options.items()
            if value is not None
        }
        threads = options.get("threads")
        self._threads = int(threads) if isinstance(threads, int | np.integer) and 0 < threads <= 1024 else 0
        self._layouts = _pairs("layout", options.pop("layout", {})) if "layer" in flags else {}
        if not options.keys() & {"clinical", "study"}:
            options |= _annotations(options)
        if "categorical" in flags and (factors := _factors(options)):
            options["categorical"] = [*_names(options.get("categorical", [])), *factors]
        for name, value in options.items():
            self.arguments += [
                f"--{flags[name].name}{text}" for text in self._values(name, flags[name], value)
            ]
        self.arguments += [f"--layout={layer}={layout}" for layer, layout in self._layouts.items()]

    def _values(self, name: str, flag: Flag, value: Any) -> list[str]:
        """What follows the flag, each time that it is given."""
        if flag.value is None:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{name} takes True or False, not {value!r}")
            return [""] if value else []
        if name == "layer":
            return [
                f"={layer}={self._layer(layer, layer, data)}" for layer, data in _pairs(name, value).items()
            ]
        if "=" in flag.value:
            return [f"={key}={own}" for key, own in _pairs(name, value).items()]
        if name in _MATRICES:
            layer = "expression" if name == "counts" else name
            data = stored(value, "networks.ogn") if name == "reference" else value
            return [f"={self._layer(name, layer, data)}"]
        if name in PATHS_ONLY or (flag.value == "FILE" and not self._takes_data):
            return [f"={_path(name, value)}"]
        if flag.value.endswith("FILE"):
            tables = value if flag.repeats and isinstance(value, list | tuple) else [value]
            return [f"={self._file(name, table)}" for table in tables]
        if isinstance(value, str) or not isinstance(value, Iterable):
            return [f"={value}"]
        if flag.repeats and not hasattr(value, "columns"):
            return [f"={item}" for item in _files.in_order(value)]
        if name in _JOINED_BY and isinstance(value, list | tuple):
            return ["=" + _JOINED_BY[name].join(map(str, value))]
        wanted = "the name of a clinical column" if flag.value == "COLUMN" else "a single value"
        raise TypeError(f"{name} takes {'names' if flag.repeats else wanted}, not {type(value).__name__}")

    def _layer(self, name: str, layer: str, data: Any) -> str:
        if _is_path(data):
            return _path(name, data)
        stated = str(self._layouts.get(layer, "")).lower().replace("_", "-")
        is_plain = stated in {"", _ROWS, _COLUMNS}
        grid = as_grid(name, data, stated == _ROWS if stated else None) if is_plain else None
        if grid is None:
            return self._file(name, data)
        if grid.samples_in_rows is not None:
            self._layouts[layer] = _COLUMNS
        self.matrices[f"<{name}>"] = grid.copy(self._threads)
        return f"<{name}>"

    def _file(self, name: str, data: Any) -> str:
        if _is_path(data):
            return _path(name, data)
        label = f"<{name}>" if f"<{name}>" not in self.files else f"<{name} {len(self.files) + 1}>"
        path = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="oncograph-")), "table.tsv")
        _files.write(name, data, path)
        self.files[label] = str(path)
        return label


def _annotations(options: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """The `obs` of the first layer that has any, as the clinical table."""
    layers = [own for name, own in options.items() if name in _MATRICES - {"reference"}]
    for data in [*layers, *_pairs("layer", options.get("layer", {})).values()]:
        if is_anndata(data) and data.obs.shape[1]:
            # Either name makes the reader take these ids before those of any column.
            return {"clinical": data.obs.rename_axis("sample_barcode" if "sample" in data.obs else "sample")}
    return {}


def _factors(options: Mapping[str, Any]) -> list[str]:
    """The covariates that a clinical frame holds as categories, unless `numeric` says otherwise."""
    given = options.get("clinical")
    frames = given if isinstance(given, list | tuple) else [given]
    factors = {_key(column) for frame in frames for column in _files.categorical_columns(frame)}
    factors -= {_key(name) for name in _names(options.get("numeric", []))}
    return [name for name in _names(options.get("covariates", [])) if _key(name) in factors]


def _names(value: Any) -> list[str]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(name) for name in value] if is_list else str(value).split(",")


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _pairs(name: str, value: Any) -> dict[str, Any]:
    """A dict, or `NAME=VALUE` as the program takes it."""
    if isinstance(value, Mapping):
        return {str(key): own for key, own in value.items()}
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list | tuple) or not all(
        isinstance(text, str) and "=" in text for text in texts
    ):
        raise TypeError(f"{name} takes a dict, or text of the form NAME=VALUE")
    return dict(text.split("=", 1) for text in texts)
