"""Frames, graphs, lists and dicts as the files that they stand for."""

import csv
from collections.abc import Iterable, Mapping, Sequence, Sized
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _labels
from ._matrices import is_polars
from ._native import InputError

_GRAPHS = {"graph", "ppi", "background", "mirna_targets"}
_GENE_LISTS = {"seeds", "known"}
_LISTS = _GRAPHS | _GENE_LISTS | {"diseases", "probes"}


def write(name: str, data: Any, path: Path) -> None:
    """Saves the data as a file of the kind that the argument `name` takes."""
    if name == "clinical" and isinstance(data, pd.Series):
        data = data.to_frame()
    if name == "pathways":
        _write_rows(_gene_sets(data), path)
    elif isinstance(data, pd.DataFrame):
        _write_frame(name, data, path)
    elif is_polars(data):
        _write_frame(name, from_polars(data), path)
    elif name in _GRAPHS and isinstance(data, Iterable):
        _write_rows(_edges(name, data), path)
    elif name in _GENE_LISTS and isinstance(data, Iterable):
        _write_rows([["gene"], *([gene] for gene in _genes(name, data))], path)
    else:
        raise TypeError(f"{name} takes a path, or a pandas or Polars frame, not {type(data).__name__}")


def from_polars(frame: Any) -> pd.DataFrame:
    """Unlike `to_pandas`, this needs no pyarrow."""
    return pd.DataFrame({column.name: column.to_numpy() for column in frame}, copy=False)


def categorical_columns(frame: Any) -> list[str]:
    """The columns that a pandas or Polars frame holds as categories."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame()
    if not (isinstance(frame, pd.DataFrame) or is_polars(frame)):
        return []
    kinds = zip(frame.columns, frame.dtypes, strict=True)
    return [str(name) for name, kind in kinds if str(kind).lower().startswith(("categor", "enum"))]


def in_order(items: Iterable[Any]) -> list[Any]:
    """The order of a set changes from one process to the next."""
    return sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)


def _write_rows(rows: Iterable[Sequence[object]], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)


def _write_frame(name: str, frame: pd.DataFrame, path: Path) -> None:
    if frame.empty:
        raise InputError(f"{name} is empty: its shape is {frame.shape}")
    if frame.columns.nlevels > 1:
        raise InputError(f"{name} has a MultiIndex of columns; keep one level")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{name} has two columns called `{twice}`; rename one")
    if name in _GRAPHS and frame.index.equals(frame.columns) and not _labels.is_positions(frame.index):
        raise InputError(f"{name} is an adjacency matrix; give one row for each edge")
    has_index = not (_labels.may_be_positions(frame.index) and _has_id_column(name, frame))
    has_header = not (name in _LISTS and _labels.is_positions(frame.columns))
    frame = pd.DataFrame(
        {column: _as_in_files(cells) for column, cells in frame.items()}, frame.index, copy=False
    )
    if has_index and name == "clinical" and _labels.may_be_positions(frame.index):
        ids = _labels.numbered("sample", frame.index) if _labels.is_positions(frame.index) else frame.index
        frame.index = pd.Index(ids, name="sample")
    elif pd.api.types.is_float_dtype(frame.index.dtype):
        frame.index = pd.Index(_labels.spelled(name, frame.index), name=frame.index.name)
    frame.to_csv(path, sep="\t", index=has_index, header=has_header, lineterminator="\n")


def _has_id_column(name: str, frame: pd.DataFrame) -> bool:
    first = frame.iloc[:, 0]
    if name == "clinical":
        return any(map(_labels.names_samples, frame.columns)) or (
            _labels.holds_ids(first) and first.is_unique
        )
    return name in _LISTS or _labels.holds_ids(first) or _labels.is_positions(frame.index)


def _as_in_files(column: "pd.Series[Any]") -> Any:
    """Cells that spell an id or a class as 7, not 7.0, and keep every digit of other floats."""
    if pd.api.types.is_timedelta64_dtype(column.dtype):
        column = column.dt.total_seconds() / 86_400
    if not pd.api.types.is_float_dtype(column.dtype):
        return column.array
    values = column.to_numpy(np.float64, na_value=np.nan)
    return pd.array(values, dtype="Int64") if _labels.is_whole(column) else values


def _genes(name: str, genes: Any) -> list[object]:
    listed = [genes] if isinstance(genes, str) or not isinstance(genes, Iterable) else in_order(genes)
    for gene in listed:
        if isinstance(gene, bool) or not isinstance(gene, str | Integral):
            raise InputError(f"{name} has {gene!r} in place of a gene; give symbols or other ids")
    return listed


def _gene_sets(sets: Any) -> list[Sequence[object]]:
    if not isinstance(sets, Mapping):
        raise TypeError(f"pathways takes a path or a dict of gene lists, not {type(sets).__name__}")
    return [(own, own, *_genes(f"the pathway `{own}`", genes)) for own, genes in sets.items()]


def _edges(name: str, graph: Any) -> list[Sequence[object]]:
    header = ("mirna", "gene") if name == "mirna_targets" else ("source", "target")
    if not hasattr(graph, "is_directed"):
        pairs = in_order(graph)
        if any(isinstance(pair, str) or not isinstance(pair, Sized) or len(pair) != 2 for pair in pairs):
            raise InputError(f"{name} must be a path, a frame, a NetworkX graph or pairs of genes")
        return [header, *(_genes(name, pair) for pair in pairs)]
    edges = list(graph.edges(data="weight"))
    if not graph.is_directed() and name == "mirna_targets":
        raise InputError("mirna_targets must be a directed graph, from miRNAs to genes")
    if not graph.is_directed() and name == "graph":
        edges += [(target, source, weight) for source, target, weight in edges]
    width = 2 if any(weight is None for _, _, weight in edges) else 3
    return [row[:width] for row in [(*header, "weight"), *edges]]
