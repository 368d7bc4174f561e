"""What an analysis returns."""

import functools
import json
import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import pandas as pd

from . import _native, _tables
from ._figures import Figure, Figures


class Result:
    """The results of one command.

    Each table is an attribute that is named as its file is: `result.group_edges` is a DataFrame. So is each part of
    a run: `result.evaluate.metrics`. `summary`, `notes` and `warnings` are lists of sentences, `findings` is the
    summary as data, and `record` is the content of `run.json`.
    """

    _classes: ClassVar[dict[str, type["Result"]]] = {}

    def __init_subclass__(cls, commands: tuple[str, ...] = ()) -> None:
        cls._classes.update(dict.fromkeys(commands, cls))

    @classmethod
    def of(cls, native: _native.Results) -> "Result":
        """A result of the class that its command has."""
        record = json.loads(native.record())
        return cls._classes.get(record["command"], Result)(native, record)

    def __init__(self, native: _native.Results, record: dict[str, Any]) -> None:
        self._native, self.record = native, record
        self._frames: dict[str, pd.DataFrame] = {}
        self.command: str = record["command"]
        self.summary, self.notes, self.warnings = native.sentences()
        self.findings: list[dict[str, Any]] = record["summary_data"]
        self.parts: dict[str, Result] = {part.command: part for part in map(Result.of, native.parts())}
        self.table_names: list[str] = native.table_names()
        self.file_names: list[str] = native.file_names()

    def table(self, name: str) -> pd.DataFrame:
        """One of `table_names`."""
        if name not in self._frames:
            table = self._native.table(name)
            if table is None:
                raise KeyError(self._lacks(name))
            self._frames[name] = _tables.frame(table)
        return self._frames[name]

    def columns(self, name: str) -> pd.DataFrame:
        """The `meaning` of each column of a table, and whether it is `personal`."""
        if name not in self.table_names:
            raise KeyError(self._lacks(name))
        return pd.DataFrame(self._native.meanings(name), columns=["column", "meaning", "personal"]).set_index(
            "column"
        )

    def file(self, name: str) -> Path:
        """A temporary copy of one of `file_names`, such as `model.ogm`, which lasts as long as this result."""
        if name not in self.file_names:
            raise KeyError(f"the results of `{self.command}` have no file {name!r}, only {self.file_names}")
        path = self._folder / name
        if not path.exists():
            handle, partial = tempfile.mkstemp(dir=self._folder)
            with os.fdopen(handle, "wb") as file:
                file.write(self._native.content(name))
            os.replace(partial, path)
        return path

    @functools.cached_property
    def _folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="oncograph-"))
        weakref.finalize(self, _remove, folder, os.getpid())
        return folder

    @functools.cached_property
    def figures(self) -> dict[str, Figure]:
        """The figures of its report, by name."""
        return Figures({figure.name: figure for figure in map(Figure, self._native.figures())})

    def save(
        self,
        folder: str | os.PathLike[str],
        format: Literal["tsv", "parquet"] = "tsv",
        *,
        overwrite: bool = False,
    ) -> Path:
        """Writes the folder that the program would have written, and returns it.

        Results that were made from other inputs are replaced only with `overwrite`.
        """
        if format not in {"tsv", "parquet"}:
            raise _native.InputError(f"format is {format!r}; choose 'tsv' or 'parquet'")
        path = Path(folder).expanduser()
        self._native.save(path, format == "parquet", overwrite)
        return path

    # A type checker knows the tables from the subclasses, and should object to any other name.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_"):
                raise AttributeError(name)
            if name in self.parts:
                return self.parts[name]
            if name not in self.table_names:
                raise AttributeError(self._lacks(name))
            return self.table(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.parts, *self.table_names]

    def __repr__(self) -> str:
        sections = [self._section(), *(part._section() for part in self.parts.values())]
        return "\n\n".join(sections)

    def __reduce__(self) -> str:
        raise TypeError("a Result cannot be pickled; keep its tables, or use its `save`")

    def _section(self) -> str:
        tables = [f"Tables: {', '.join(self.table_names)}"] if self.table_names else []
        return "\n  ".join([self.command, *self.summary, *tables])

    def _lacks(self, name: str) -> str:
        return f"the results of `{self.command}` have no {name!r}, only {', '.join([*self.parts, *self.table_names])}"


def _remove(folder: Path, owner: int) -> None:
    # A forked child must leave its parent's files alone.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
