"""Where a frame keeps its ids, and their spelling."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._native import InputError

_SAMPLE_IDS = re.compile(
    r"(.*[ _.])?((sample|patient|case|subject|donor|participant)[ _.]?(id|name|barcode)?|barcode|submitter_id)|id",
    re.IGNORECASE,
)
# What pandas, Polars and R call a column that was an index.
_FORMER_INDEX = re.compile(r"|Unnamed: 0(\.1)?|X(\.1)?|\.\.\.1|index|level_0")


def names_samples(column: object) -> bool:
    return _SAMPLE_IDS.fullmatch(str(column)) is not None


def is_former_index(column: object) -> bool:
    return _FORMER_INDEX.fullmatch(str(column)) is not None


def is_total(label: str) -> bool:
    """Whether a label, such as `Sum`, marks a spreadsheet's totals when it comes last."""
    inside, last = _native.annotation_columns([label, label])
    return last and not inside


def may_be_positions(index: pd.Index) -> bool:
    """Whether an index looks like the one that `read_csv` gives, perhaps after a filter."""
    return index.name is None and pd.api.types.is_integer_dtype(index.dtype)


def is_positions(index: pd.Index) -> bool:
    """Ids such as Entrez's never include 0."""
    return may_be_positions(index) and 0 in index


def is_whole(column: "pd.Series[Any]") -> bool:
    """pandas turns a column of integers into floats as soon as it has a missing value."""
    if not pd.api.types.is_float_dtype(column.dtype):
        return pd.api.types.is_integer_dtype(column.dtype)
    values = column.to_numpy(np.float64, na_value=np.nan)
    return bool((np.isnan(values) | ((np.abs(values) < 2**53) & (values == values.round()))).all())


def is_text(column: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(column) in {"string", "categorical", "mixed", "mixed-integer"}


def holds_ids(column: "pd.Series[Any]") -> bool:
    """Text does, and so do whole numbers under a name such as `Entrez_Gene_Id`."""
    name = str(column.name)
    is_named = names_samples(name) or is_former_index(name) or _native.annotation_columns([name, ""])[0]
    return is_text(column) or (is_named and is_whole(column))


def spelled(name: str, ids: Iterable[object]) -> list[str]:
    """Ids as a file has them."""
    index = ids if isinstance(ids, pd.Index) else pd.Index(list(ids))
    if index.nlevels > 1:
        raise InputError(f"{name} has a MultiIndex; keep one level of ids on each axis")
    if index.hasnans:
        raise InputError(f"{name} has no id at position {index.isna().argmax()}; give it one, or remove it")
    if pd.api.types.is_float_dtype(index.dtype):
        return [str(label).removesuffix(".0") for label in index]
    return [(label.decode() if isinstance(label, bytes) else str(label)).strip() for label in index.tolist()]


def numbered(kind: str, positions: Iterable[int]) -> list[str]:
    """Ids that keep their order when results are sorted, and cannot pass for Entrez ids."""
    return [f"{kind}{position:05}" for position in positions]
