"""The extension's tables as frames."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from ._native import Columns


def frame(table: "Columns") -> pd.DataFrame:
    """A result. A matrix, such as genes × patients, has its ids as the index."""
    named, block_names, block = table
    columns = {name: _cells(cells) for name, cells in named}
    ids = pd.DataFrame(columns, copy=False)
    if not block_names:
        return ids
    index = pd.MultiIndex.from_frame(ids) if len(columns) > 1 else pd.Index(ids.iloc[:, 0])
    return pd.DataFrame(block, index=index, columns=block_names, copy=False)


def _cells(cells: Any) -> Any:
    if isinstance(cells, tuple):
        labels, positions = cells
        return np.array([*labels, None], dtype=object).take(positions, mode="clip")
    return np.array(cells, dtype=object) if isinstance(cells, list) else cells
