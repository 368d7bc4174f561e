"""Frames, arrays and AnnData as the matrix of a layer. The values are copied once, a slab at a time."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _native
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
            block = self.slab(slice(first, first + step))
            block = block.toarray() if hasattr(block, "toarray") else np.ma.filled(_unmasked(block), np.nan)
            if block.dtype not in _COPIED_AS_THEY_ARE or not block.flags.aligned:
                block = block.astype(np.float64)
            matrix.fill(*((block.T, (first, 0)) if self.samples_in_rows else (block, (0, first))))
        return matrix


def _unmasked(block: Any) -> Any:
    return block.astype(np.float64) if np.ma.isMaskedArray(block) else np.asarray(block)


def is_polars(data: object) -> bool:
    return type(data).__module__.startswith("polars") and hasattr(data, "write_csv")


def is_anndata(data: object) -> bool:
    return all(hasattr(data, name) for name in ("X", "obs_names", "var_names"))


def as_grid(name: str, data: Any, samples_in_rows: bool | None) -> Grid | None:
    """The data's numbers, or None for a frame that only the readers of files can make sense of."""
    if isinstance(data, pd.DataFrame) or is_polars(data):
        return _of_frame(name, data, samples_in_rows)
    if is_anndata(data):
        if data.X is None:
            raise InputError(
                f"{name}: the AnnData has no X; give one of its layers, as in data.to_df('counts')"
            )
        genes, samples = _labels(name, data.var_names), _labels(name, data.obs_names)
        _check_array(name, data.X, (len(samples), len(genes)))
        return Grid(genes, samples, lambda columns: data.X[columns].T, False)
    values = data.values if isinstance(data, Labelled) else data
    if not isinstance(data, Labelled | np.ndarray) and not hasattr(data, "tocsc"):
        kinds = "a path, a pandas or Polars frame, a NumPy array or AnnData"
        raise TypeError(f"{name} takes {kinds}, not {type(data).__name__}")
    array: Any = values.tocsc() if hasattr(values, "tocsc") else np.asanyarray(values)
    if isinstance(data, Labelled):
        rows, columns, samples_in_rows = _labels(name, data.features), _labels(name, data.samples), False
        _check_array(name, array, (len(rows), len(columns)))
    else:
        _check_array(name, array, None)
        kinds = ("sample", "feature") if samples_in_rows else ("feature", "sample")  # type: ignore[assignment]
        rows, columns = map(_numbered, kinds, array.shape)
    return Grid(rows, columns, lambda chosen: array[:, chosen], bool(samples_in_rows))


def _of_frame(name: str, frame: Any, samples_in_rows: bool | None) -> Grid | None:
    is_pandas = isinstance(frame, pd.DataFrame)
    if is_pandas and (frame.index.nlevels > 1 or frame.columns.nlevels > 1):
        raise InputError(f"{name} has a MultiIndex; keep one level of ids on each axis")
    _check_array(name, frame, None)
    columns = _labels(name, frame.columns)
    is_numeric = {dtype: _is_numeric(dtype) for dtype in set(frame.dtypes)}
    numeric, described = [is_numeric[dtype] for dtype in frame.dtypes], _native.annotation_columns(columns)
    kept = list(range(len(columns)))
    if is_pandas and not is_row_numbers(frame.index):
        ids = frame.index
    elif not numeric[0] or described[0]:
        ids, kept = pd.Index(frame.iloc[:, 0] if is_pandas else frame[:, 0].to_list()), kept[1:]
        if ids.hasnans:
            return None
    else:
        ids = None
    rows = _labels(name, ids) if ids is not None else []
    if samples_in_rows is None and _native.has_samples_in_rows([columns[own] for own in kept], rows):
        samples_in_rows = True
    # With genes in the header, SET is one of them.
    samples = [own for own in kept if not described[own] or (samples_in_rows and numeric[own])]
    if not all(numeric[own] for own in samples) or not samples or len(samples) < len(kept) <= _NARROW:
        return None

    def slab(chosen: slice) -> Any:
        own = samples[chosen]
        wanted = slice(own[0], own[-1] + 1) if own[-1] - own[0] < len(own) else own
        if not is_pandas:
            return frame[:, wanted].to_numpy()
        part = frame.iloc[:, wanted]
        is_plain = all(dtype in _COPIED_AS_THEY_ARE for dtype in set(part.dtypes))
        return part.to_numpy() if is_plain else part.to_numpy(np.float64, na_value=np.nan)

    # Rows that are merely counted must not pass for Entrez ids.
    rows = rows or _numbered("sample" if samples_in_rows else "feature", len(frame))
    return Grid(rows, [columns[own] for own in samples], slab, samples_in_rows)


def is_row_numbers(index: pd.Index) -> bool:
    """Whether an index only counts rows, as it does after `read_csv` and a filter."""
    is_unnamed = index.name is None and pd.api.types.is_integer_dtype(index.dtype)
    return is_unnamed and (isinstance(index, pd.RangeIndex) or (len(index) > 0 and index.min() == 0))


def _is_numeric(dtype: Any) -> bool:
    if hasattr(dtype, "is_numeric"):
        return bool(dtype.is_numeric() or str(dtype) == "Boolean")
    return bool(pd.api.types.is_numeric_dtype(dtype) and not pd.api.types.is_complex_dtype(dtype))


def _check_array(name: str, array: Any, shape: tuple[int, int] | None) -> None:
    if len(array.shape) != 2 or 0 in array.shape:
        raise InputError(f"{name} has the shape {array.shape}; give a matrix of features × samples")
    if shape is not None and array.shape != shape:
        raise InputError(f"{name} has the shape {array.shape}, but its labels are for {shape}")
    if hasattr(array, "dtype") and isinstance(array.dtype, np.dtype) and array.dtype.kind not in "fiub":
        raise InputError(f"{name} has the dtype {array.dtype}; give real numbers")


def _labels(name: str, ids: Iterable[object]) -> list[str]:
    index = ids if isinstance(ids, pd.Index) else pd.Index(list(ids))
    if index.hasnans:
        raise InputError(
            f"{name} has a missing label at position {index.isna().argmax()}; name it, or remove it"
        )
    if pd.api.types.is_float_dtype(index.dtype):
        return [str(own).removesuffix(".0") for own in index]
    return [str(own).strip() for own in index.tolist()]


def _numbered(kind: str, count: int) -> list[str]:
    return [f"{kind}{number}" for number in range(count)]
