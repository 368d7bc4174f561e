"""Checks Parquet, xlsx and h5ad files against the libraries that users write and read them with.

Usage: python validation/binary_formats.py PROGRAM
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse


def run(*arguments: str | Path) -> str:
    return subprocess.run(
        [sys.argv[1], *arguments, "--quiet"], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def tidy(path: Path) -> pd.DataFrame:
    text = io.StringIO(run("convert", path))
    return pd.read_csv(text, sep="\t", index_col=0, converters={0: str}, float_precision="round_trip")


def assert_equal(found: pd.DataFrame, expected: pd.DataFrame, tolerance: float = 0) -> None:
    assert list(found.index) == list(expected.index) and list(found.columns) == list(expected.columns)
    np.testing.assert_allclose(found.to_numpy(float), expected.to_numpy(float), rtol=tolerance)


def check_reading(path: Path, matrix: pd.DataFrame) -> None:
    for compression in ("snappy", "gzip", "lz4", "zstd"):
        matrix.to_parquet(path, compression=compression, row_group_size=7)
        assert_equal(tidy(path), matrix)
    pl.from_pandas(matrix.reset_index()).write_parquet(path)
    assert_equal(tidy(path), matrix)
    for kind in ("float32", "Int32", "Int64", "UInt8"):
        typed = (matrix * 9).round().astype(pd.api.types.pandas_dtype(kind))
        typed.to_parquet(path)
        assert_equal(tidy(path), typed.astype(float))
    # A workbook keeps 16 digits.
    matrix.to_excel(path.with_suffix(".xlsx"), startrow=2, startcol=1)
    assert_equal(tidy(path.with_suffix(".xlsx")), matrix, 1e-15)
    for store in (np.asarray, sparse.csr_matrix, sparse.csc_matrix):
        for packing in (None, "gzip"):
            frames = {"obs": pd.DataFrame(index=matrix.columns), "var": pd.DataFrame(index=matrix.index)}
            anndata.AnnData(store(matrix.T.to_numpy()), **frames).write_h5ad(path, compression=packing)
            assert_equal(tidy(path), matrix)

    clinical = pd.DataFrame({"sample": ["007", "1e3"], "site": ["lung, left", None], "age": [61.5, 70]})
    clinical.to_parquet(path)
    clinical.to_excel(path.with_suffix(".xlsx"), index=False)
    for saved in (path, path.with_suffix(".xlsx")):
        assert run("convert", saved) == "sample\tsite\tage\n007\tlung, left\t61.5\n1e3\tNA\t70\n"


def check_writing(folder: Path, matrix: pd.DataFrame) -> None:
    matrix.to_csv(folder / "matrix.csv")
    run("convert", folder / "matrix.csv", "--out", folder / "matrix.parquet")
    assert_equal(pd.read_parquet(folder / "matrix.parquet").set_index("feature"), matrix)
    for ending in ("tsv", "parquet"):
        run(
            "correlate",
            "--expression",
            folder / "matrix.csv",
            "--top",
            "0.1",
            "--format",
            ending,
            "--out",
            folder / ending,
        )
    tables = sorted((folder / "tsv").glob("*.tsv"))
    assert len(tables) > 1
    for table in tables:
        saved = folder / "parquet" / f"{table.stem}.parquet"
        typed = pl.read_parquet(saved)
        assert typed.equals(pl.read_csv(table, separator="\t", null_values="NA", schema=typed.schema)), table
        assert pl.from_pandas(pd.read_parquet(saved)).rows() == typed.rows(), table


def main() -> None:
    values = np.random.default_rng(1).uniform(size=(40, 12))
    values[3, 4], values[5, :2] = np.nan, 0
    matrix = pd.DataFrame(
        values, [f"row{row}" for row in range(40)], ["007", "1e3", *(f"S-{n}" for n in range(10))]
    )
    with tempfile.TemporaryDirectory() as folder:
        check_reading(Path(folder, "saved.h5ad"), matrix)
        check_writing(Path(folder), matrix)


if __name__ == "__main__":
    main()
