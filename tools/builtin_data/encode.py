"""The two layouts of the built-in files. `crates/oncograph-io/src/builtin/decode.rs` reads them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

FORMAT = b"#oncograph-data 1\n"
MISSING = 255
# Offsets and steps are multiples of this, so that the last bit of a platform's log2 does not reach the file.
UNIT = 2.0**-12

Row = Sequence[str]


def lines(rows: Iterable[Row]) -> bytes:
    """The format line, then a line of tab-separated fields for each row."""
    return FORMAT + "".join("\t".join(row) + "\n" for row in rows).encode()


def quantised(matrix: pd.DataFrame) -> bytes:
    """A line of features, a line of samples, then for each feature an offset, a step and a byte a sample.

    Offset and step are little-endian f32, and a value is offset + step * byte.
    """
    parts = [lines([list(matrix.index), list(matrix.columns)])]
    for row in matrix.to_numpy(dtype=float):
        offset = np.floor(np.nanmin(row) / UNIT) * UNIT
        step = max(np.ceil((np.nanmax(row) - offset) / (MISSING - 1) / UNIT), 1) * UNIT
        codes = np.nan_to_num(np.rint((row - offset) / step), nan=MISSING)
        parts += [np.array([offset, step], dtype="<f4").tobytes(), codes.astype(np.uint8).tobytes()]
    return b"".join(parts)
