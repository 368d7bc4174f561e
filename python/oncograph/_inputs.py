"""Frames, graphs, lists and dicts as the extension's tables and gene sets."""

from collections.abc import Iterable, Mapping, Sized
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from . import _labels
from ._matrices import is_polars
from ._native import Input, InputError


def convert(name: str, marks: list[str], data: Any) -> Input:
    """The data as what the argument `name` takes, which its marks say."""
    if name == "clinical" and isinstance(data, pd.Series):
        data = data.to_frame()
    if "sets" in marks:
        if not isinstance(data, Mapping):
            raise TypeError(f"{name} takes a path or a dict of gene lists, not {type(data).__name__}")
        return Input.of_sets(
            [(str(key), _genes(f"the pathway `{key}`", genes)) for key, genes in data.items()]
        )
    if isinstance(data, pd.DataFrame) or is_polars(data):
        return _table(name, marks, from_polars(data) if is_polars(data) else data)
    if "graph" in marks and isinstance(data, Iterable):
        return _edges(name, data)
    if "genes" in marks and isinstance(data, Iterable):
        return Input.of_table([("gene", _genes(name, data))])
    raise TypeError(f"{name} takes a path, or a pandas or Polars frame, not {type(data).__name__}")


def from_polars(frame: Any) -> pd.DataFrame:
    """Unlike `to_pandas`, this needs no pyarrow."""
    columns = {column.name: column.to_numpy() for column in frame}
    factors = [column.name for column in frame if type(column.dtype).__name__ in {"Categorical", "Enum"}]
    return pd.DataFrame(columns | {name: pd.Categorical(columns[name]) for name in factors}, copy=False)


def in_order(items: Iterable[Any]) -> list[Any]:
    """The order of a set changes from one process to the next."""
    return sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)


def _table(name: str, marks: list[str], frame: pd.DataFrame) -> Input:
    if frame.empty:
        raise InputError(f"{name} is empty: its shape is {frame.shape}")
    if frame.columns.nlevels > 1:
        raise InputError(f"{name} has a MultiIndex of columns; keep one level")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{name} has two columns called `{twice}`; rename one")
    if "graph" in marks and frame.index.equals(frame.columns) and not _labels.is_positions(frame.index):
        raise InputError(f"{name} is an adjacency matrix; give one row for each edge")
    is_list = not {"matrix", "clinical"} & set(marks)
    columns, index = [(str(column), _cells(cells)) for column, cells in frame.items()], frame.index
    if not (_labels.may_be_positions(index) and (is_list or _has_id_column(name, frame))):
        if name == "clinical" and _labels.may_be_positions(index):
            index = pd.Index(
                _labels.numbered("sample", index) if _labels.is_positions(index) else index, name="sample"
            )
        levels = map(index.get_level_values, range(index.nlevels))
        columns[:0] = [
            ("" if level.name is None else str(level.name), _cells(pd.Series(level))) for level in levels
        ]
    # These are the names that pandas and Polars give to columns that have none.
    is_unnamed = _labels.is_positions(frame.columns) or all(
        column == f"column_{at}" for at, column in enumerate(frame)
    )
    has_header = not (is_list and is_unnamed)
    return Input.of_table([(column if has_header else "", cells) for column, cells in columns])


def _has_id_column(name: str, frame: pd.DataFrame) -> bool:
    first = frame.iloc[:, 0]
    if name == "clinical":
        return any(map(_labels.names_samples, frame.columns)) or (
            _labels.holds_ids(first) and first.is_unique
        )
    return _labels.holds_ids(first) or _labels.is_positions(frame.index)


def _cells(column: "pd.Series[Any]") -> Any:
    """Numbers, categories or text. Integers go as text, since a float cannot hold every id."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [str(label) for label in column.cat.categories], column.cat.codes.to_numpy(np.int32)
    if pd.api.types.is_timedelta64_dtype(column.dtype):
        column = column.dt.total_seconds() / 86_400
    if pd.api.types.is_float_dtype(column.dtype):
        return column.to_numpy(np.float64, na_value=np.nan)
    return column.astype(str).mask(column.isna(), "").tolist()


def _genes(name: str, genes: Any) -> list[str]:
    listed = [genes] if isinstance(genes, str) or not isinstance(genes, Iterable) else in_order(genes)
    for gene in listed:
        if isinstance(gene, bool) or not isinstance(gene, str | Integral):
            raise InputError(f"{name} has {gene!r} in place of a gene; give symbols or other ids")
    return [str(gene) for gene in listed]


def _edges(name: str, graph: Any) -> Input:
    if hasattr(graph, "is_directed"):
        edges = list(graph.edges(data="weight"))
        if not graph.is_directed() and name == "mirna_targets":
            raise InputError("mirna_targets must be a directed graph, from miRNAs to genes")
        if not graph.is_directed() and name == "graph":
            edges += [(target, source, weight) for source, target, weight in edges]
    else:
        pairs = in_order(graph)
        if any(isinstance(pair, str) or not isinstance(pair, Sized) or len(pair) != 2 for pair in pairs):
            raise InputError(f"{name} must be a path, a frame, a NetworkX graph or pairs of genes")
        edges = [(*_genes(name, pair), None) for pair in pairs]
    if not edges:
        raise InputError(f"{name} has no edges")
    names = ["mirna", "gene"] if name == "mirna_targets" else ["source", "target"]
    names += ["weight"] if all(weight is not None for _, _, weight in edges) else []
    return Input.of_table([(column, [str(edge[at]) for edge in edges]) for at, column in enumerate(names)])
