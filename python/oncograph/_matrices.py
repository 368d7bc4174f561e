"""Frames, arrays and AnnData as the matrix of a layer. The values are copied once, a slab at a time."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _labels, _native
from ._labels import numbered, spelled
from ._messages import warn
from ._native import InputError

_SLAB = 1 << 21
_COPIED_AS_THEY_ARE = tuple(map(np.dtype, (np.float64, np.float32, np.int64, np.int32)))
# A frame with annotations and no more columns than this may be segments or another list, which the readers know.
_NARROW = 12


class Labelled(NamedTuple):
    """An array of features × samples, with their ids."""

    values: ArrayLike
    features: Iterable[object]
    samples: Iterable[object]


class Grid(NamedTuple):
    """Labelled numbers, which `slab` gives for a slice of the columns."""

    rows: list[str]
    columns: list[str]
    slab: Callable[[slice], Any]
    samples_in_rows: bool | None
    """None if the other inputs must tell."""

    def copy(self, threads: int) -> _native.Matrix:
        features, samples = (self.columns, self.rows) if self.samples_in_rows else (self.rows, self.columns)
        matrix, step = _native.Matrix(features, samples, threads), max(16, _SLAB // len(self.rows))
        for first in range(0, len(self.columns), step):
            block = _dense(self.slab(slice(first, first + step)))
            matrix.fill(*((block.T, (first, 0)) if self.samples_in_rows else (block, (0, first))))
        return matrix


def _dense(slab: Any) -> NDArray[Any]:
    if np.ma.isMaskedArray(slab):
        slab = np.ma.filled(slab.astype(np.float64), np.nan)
    block = np.asarray(slab.toarray() if hasattr(slab, "toarray") else slab)
    return block if block.dtype in _COPIED_AS_THEY_ARE and block.flags.aligned else block.astype(np.float64)


def is_polars(data: object) -> bool:
    return type(data).__module__.startswith("polars") and hasattr(data, "write_csv")


def is_anndata(data: object) -> bool:
    # Asking an object for X might load it.
    return all(hasattr(type(data), name) for name in ("X", "obs_names", "var_names"))


def as_grid(name: str, data: Any, samples_in_rows: bool | None) -> Grid | None:
    """The data's numbers, or None for a frame that only the readers of files can make sense of."""
    if isinstance(data, pd.Series) and data.name is not None:
        data = data.to_frame()
    if isinstance(data, pd.DataFrame) or is_polars(data):
        return _of_frame(name, data, samples_in_rows)
    if is_anndata(data):
        return _of_anndata(name, data)
    if isinstance(data, Labelled):
        array, rows, columns = _array(name, data.values), *(spelled(name, ids) for ids in data[1:])
        if array.shape != (len(rows), len(columns)):
            raise InputError(
                f"{name} has the shape {array.shape}, but {len(rows)} features and {len(columns)} samples"
            )
        samples_in_rows = False
    elif isinstance(data, np.ndarray) or hasattr(data, "tocsc"):
        array = _array(name, data)
        rows, columns = map(numbered, _kinds(name, samples_in_rows), map(range, array.shape))
    else:
        kinds = "a path, a pandas or Polars frame, a NumPy array or AnnData"
        raise TypeError(f"{name} takes {kinds}, not {type(data).__name__}")
    return Grid(rows, columns, lambda chosen: array[:, chosen], bool(samples_in_rows))


def _kinds(name: str, samples_in_rows: bool | None) -> tuple[str, str]:
    """What to call rows and columns that have no ids."""
    sample = "reference" if name == "reference" else "sample"
    return (sample, "feature") if samples_in_rows else ("feature", sample)


def _array(name: str, values: Any) -> Any:
    array = values.tocsc() if hasattr(values, "tocsc") else np.asanyarray(values)
    _check_numbers(name, array)
    return array


def _of_anndata(name: str, data: Any) -> Grid:
    layers = [layer for layer in data.layers if layer is not None]
    counts = [layer for layer in layers if name == "counts" and _native.names_counts(layer)]
    values = data.layers[counts[0]] if len(counts) == 1 else data.X
    if values is None and len(layers) == 1:
        values = data.layers[layers[0]]
    if values is None:
        raise InputError(f"{name}: the AnnData has no X; give one of its layers, as in data.to_df('counts')")
    _check_numbers(name, values)
    genes, samples = spelled(name, data.var_names), spelled(name, data.obs_names)
    return Grid(genes, samples, lambda chosen: values[chosen].T, False)


def _of_frame(name: str, frame: Any, samples_in_rows: bool | None) -> Grid | None:
    _check_shape(name, frame)
    columns, (ids, first) = spelled(name, frame.columns), _row_ids(name, frame)
    rows = [] if ids is None else spelled(name, ids)
    if len(rows) > 1 and _labels.is_total(rows[-1]):
        frame, rows = frame.iloc[:-1] if isinstance(frame, pd.DataFrame) else frame[:-1], rows[:-1]
    if samples_in_rows is None and _native.has_samples_in_rows(columns[first:], rows):
        samples_in_rows = True

    dtypes = list(frame.dtypes)
    is_numeric = {dtype: _is_numeric(dtype) for dtype in set(dtypes)}
    numeric, described = [is_numeric[dtype] for dtype in dtypes], _native.annotation_columns(columns)
    others = range(first, len(columns))
    # With genes in the header, SET is one of them.
    kept = [at for at in others if not described[at] or (samples_in_rows and numeric[at])]
    if ids is None and (len(kept) < len(others) or not all(numeric)):
        odd = next(columns[at] for at in others if not numeric[at] or at not in kept)
        raise InputError(
            f"{name} has no ids in its index or first column; if `{odd}` has them, move it there"
        )
    may_be_list = len(others) <= _NARROW and (
        len(kept) < len(others) or any(map(_labels.names_samples, columns[first:]))
    )
    if may_be_list or not kept or not all(numeric[at] for at in kept):
        return None
    if not samples_in_rows and _native.is_more_than_a_matrix(columns):
        return None

    row_kind, column_kind = _kinds(name, samples_in_rows)
    if ids is None:
        rows = numbered(row_kind, frame.index if isinstance(frame, pd.DataFrame) else range(len(frame)))
    if isinstance(frame, pd.DataFrame) and _labels.is_positions(frame.columns):
        columns = numbered(column_kind, map(int, frame.columns))
    return Grid(
        rows, [columns[at] for at in kept], lambda chosen: _values(frame, kept[chosen]), samples_in_rows
    )


def _row_ids(name: str, frame: Any) -> tuple[pd.Index | None, int]:
    """The ids of the rows, if there are any, and the first column after them."""
    index = frame.index if isinstance(frame, pd.DataFrame) else pd.RangeIndex(len(frame))
    if not _labels.may_be_positions(index):
        return _with_entrez(index, frame, 0), 0
    first = _column(frame, 0)
    if _labels.holds_ids(first):
        at = 0
        while at + 2 < frame.shape[1] and _labels.is_former_index(first.name) and _labels.is_whole(first):
            if not _labels.holds_ids(following := _column(frame, at + 1)):
                break
            first, at = following, at + 1
        ids = pd.Index(first.to_numpy())
        is_saved_positions = _labels.is_former_index(first.name) and _labels.is_positions(ids)
        return None if is_saved_positions else _with_entrez(ids, frame, at + 1), at + 1
    if not _labels.is_positions(index):
        warn([f"{name}: its index of whole numbers is taken as ids; name the index to confirm this"])
        return index, 0
    if pd.api.types.is_integer_dtype(first.dtype) and first.is_unique and isinstance(first.name, str):
        warn([f"{name}: `{first.name}` is taken as values; if it has the ids, make it the index"])
    return None, 0


def _with_entrez(symbols: pd.Index, frame: Any, following: int) -> pd.Index:
    """As in cBioPortal's files, a row without a symbol goes by its Entrez id."""
    names = enumerate(frame.columns[following : following + _NARROW], following)
    at = next((at for at, column in names if "entrez" in str(column).lower()), None)
    if at is None or symbols.nlevels > 1:
        return symbols
    numbers = (None if pd.isna(entrez) else str(entrez).removesuffix(".0") for entrez in _column(frame, at))
    pairs = zip(symbols, numbers, strict=True)
    return pd.Index(
        [
            number if pd.isna(symbol) else f"?|{number or ''}" if symbol == "?" else symbol
            for symbol, number in pairs
        ]
    )


def _column(frame: Any, at: int) -> "pd.Series[Any]":
    if isinstance(frame, pd.DataFrame):
        return frame.iloc[:, at]
    return pd.Series(frame[:, at].to_numpy(), name=frame.columns[at])


def _values(frame: Any, columns: list[int]) -> Any:
    # A slice is a view, and a list a copy.
    wanted = slice(columns[0], columns[-1] + 1) if columns[-1] - columns[0] < len(columns) else columns
    if not isinstance(frame, pd.DataFrame):
        return frame[:, wanted].to_numpy()
    part = frame.iloc[:, wanted]
    is_plain = all(dtype in _COPIED_AS_THEY_ARE for dtype in set(part.dtypes))
    return part.to_numpy() if is_plain else part.to_numpy(np.float64, na_value=np.nan)


def _is_numeric(dtype: Any) -> bool:
    if hasattr(dtype, "is_numeric"):
        return bool(dtype.is_numeric() or str(dtype) == "Boolean")
    return bool(pd.api.types.is_numeric_dtype(dtype) and not pd.api.types.is_complex_dtype(dtype))


def _check_shape(name: str, data: Any) -> None:
    if len(data.shape) != 2 or 0 in data.shape:
        raise InputError(f"{name} has the shape {data.shape}; give a matrix of features × samples")


def _check_numbers(name: str, array: Any) -> None:
    _check_shape(name, array)
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} has the dtype {array.dtype}; give real numbers")
