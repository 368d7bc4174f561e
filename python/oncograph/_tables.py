"""Frames, lists and dicts as the files that they stand for, and results as frames."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._matrices import is_polars, is_row_numbers
from ._native import InputError

if TYPE_CHECKING:
    from ._native import Columns

_ID_COLUMN = re.compile(
    r"(sample|patient|case|subject|donor|barcode|^)[ _.]?(id|name|barcode)?$", re.IGNORECASE
)


def write(name: str, data: Any, path: Path) -> None:
    """Saves the data as a file of the kind that the argument `name` takes."""
    if isinstance(data, pd.DataFrame):
        _write_frame(name, data, path)
    elif is_polars(data):
        data.write_csv(path, separator="\t")
    elif name == "clinical":
        raise TypeError(
            f"clinical takes a path, a pandas or Polars frame, or a list of them, not {type(data).__name__}"
        )
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(_rows(name, data))


def _write_frame(name: str, frame: pd.DataFrame, path: Path) -> None:
    if frame.columns.nlevels > 1:
        raise InputError(f"{name} has a MultiIndex of columns; keep one level")
    if frame.columns.has_duplicates:
        raise InputError(
            f"{name} has two columns called `{frame.columns[frame.columns.duplicated()][0]}`; rename one"
        )
    if name == "clinical" and frame.index.name is None and pd.api.types.is_integer_dtype(frame.index.dtype):
        first = frame.iloc[:, 0] if frame.shape[1] else pd.Series(dtype=float)
        has_ids = any(_ID_COLUMN.search(str(column)) for column in frame.columns)
        keeps_index = not has_ids and (pd.api.types.is_numeric_dtype(first) or not first.is_unique)
        frame = frame.rename_axis("sample")
    else:
        is_list = name in {
            "graph",
            "ppi",
            "background",
            "mirna_targets",
            "diseases",
            "seeds",
            "known",
            "probes",
        }
        is_counted = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index.dtype)
        keeps_index = not (
            is_counted and (is_list or is_row_numbers(frame.index) or _starts_with_text(frame))
        )
    frame.to_csv(path, sep="\t", index=keeps_index, lineterminator="\n")


def _starts_with_text(frame: pd.DataFrame) -> bool:
    return frame.shape[1] > 0 and not pd.api.types.is_numeric_dtype(frame.dtypes.iloc[0])


def _rows(name: str, data: Any) -> Iterable[Iterable[object]]:
    if name == "pathways" and isinstance(data, Mapping):
        return [
            (pathway, "", *([genes] if isinstance(genes, str) else genes)) for pathway, genes in data.items()
        ]
    if name in {"seeds", "known"} and isinstance(data, Iterable):
        return [("gene",), *((gene,) for gene in data)]
    if name in {"graph", "ppi", "background", "mirna_targets"} and isinstance(data, Iterable):
        pairs = list(data.edges() if hasattr(data, "edges") else data)
        if hasattr(data, "is_directed") and not data.is_directed() and name == "graph":
            pairs += [(target, source) for source, target in pairs]
        if any(isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2 for pair in pairs):
            raise InputError(f"{name} must be a path, a frame, a NetworkX graph or pairs of genes")
        return [("mirna", "gene") if name == "mirna_targets" else ("source", "target"), *pairs]
    kinds = "a path or a dict of gene lists" if name == "pathways" else "a path or a frame"
    raise TypeError(f"{name} takes {kinds}, not {type(data).__name__}")


def frame(table: "Columns") -> pd.DataFrame:
    """A result. A matrix, such as genes × patients, has its ids as the index."""
    named, block_names, block = table
    columns = {name: _cells(cells) for name, cells in named}
    if not block_names:
        return pd.DataFrame(columns, copy=False)
    ids = pd.DataFrame(columns, copy=False)
    index = pd.MultiIndex.from_frame(ids) if len(columns) > 1 else pd.Index(ids.iloc[:, 0])
    return pd.DataFrame(block, index=index, columns=block_names, copy=False)


def _cells(cells: Any) -> Any:
    if isinstance(cells, tuple):
        labels, positions = cells
        return np.array([*labels, None], dtype=object).take(positions, mode="clip")
    return np.array(cells, dtype=object) if isinstance(cells, list) else cells
