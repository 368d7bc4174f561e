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
    for compression in ("snappy", "gzip", "lz4", "zstd", "brotli"):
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


def refusal(*arguments: str | Path) -> str:
    result = subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 2, result.stderr
    return result.stderr


def check_parquet_metadata(path: Path) -> None:
    clinical = pd.DataFrame({"age": [61, 70]}, pd.RangeIndex(101, 105, 2, name="patient"))
    for unit in ("s", "ms", "us", "ns"):
        clinical["time"] = pd.to_timedelta([60, 0.5], unit="D").astype(f"timedelta64[{unit}]")
        clinical.to_parquet(path)
        assert run("convert", path) == "patient\tage\ttime\n101\t61\t60\n103\t70\t0.5\n"
    pl.from_pandas(clinical.reset_index()).write_parquet(path)
    assert run("convert", path) == "patient\tage\ttime\n101\t61\t60\n103\t70\t0.5\n"
    clinical.reset_index(drop=True).to_parquet(path)
    assert "is a measurement" in refusal("convert", path, "--kind", "clinical")


def check_sheets(path: Path, matrix: pd.DataFrame) -> None:
    def save(sheets: dict[str, pd.DataFrame]) -> None:
        with pd.ExcelWriter(path) as book:
            for name, sheet in sheets.items():
                sheet.to_excel(book, sheet_name=name, index=name != "First")

    words = pd.DataFrame({"About": ["Made up for a test", "Values are shares"]})
    save({"First": words, "Data": matrix, "Legend": words})
    assert_equal(tidy(path), matrix, 1e-15)
    save({"Old": matrix + 1, "New": matrix})
    assert "`Old`, `New`" in refusal("convert", path)
    assert_equal(tidy(Path(f"{path}#New")), matrix, 1e-15)
    assert "no sheet `Newer`" in refusal("convert", f"{path}#Newer")


def check_layers(path: Path, matrix: pd.DataFrame) -> None:
    counts = (matrix.fillna(0) * 900).round()
    frames = {"obs": pd.DataFrame(index=matrix.columns), "var": pd.DataFrame(index=matrix.index)}
    logs, raw = np.log1p(counts.T.to_numpy()), sparse.csr_matrix(counts.T.to_numpy())

    def pairs(file: Path) -> str:
        run("correlate", "--counts", file, "--top", "0.1", "--out", f"{file}.out")
        return Path(f"{file}.out", "edges.tsv").read_text()

    counts.to_csv(path.with_suffix(".csv"))
    anndata.AnnData(logs, layers={"counts": raw}, **frames).write_h5ad(path)
    assert pairs(path) == pairs(path.with_suffix(".csv"))
    anndata.AnnData(logs, layers={"reads": raw}, **frames).write_h5ad(path)
    assert "`reads`" in refusal("correlate", "--counts", path, "--out", path.with_suffix(".none"))
    assert_equal(tidy(Path(f"{path}#reads")), counts)
    anndata.AnnData(layers={"reads": raw}, **frames).write_h5ad(path)
    assert_equal(tidy(path), counts)
    halves = (matrix - 0.5).astype(np.float16)
    halves.iloc[0, 0] = np.float16(3e-7)
    frames["obs"].index = pd.CategoricalIndex(matrix.columns)
    anndata.AnnData(halves.T.to_numpy(), **frames).write_h5ad(path)
    assert_equal(tidy(path), halves)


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
        check_parquet_metadata(Path(folder, "clinical.parquet"))
        check_sheets(Path(folder, "sheets.xlsx"), matrix)
        check_layers(Path(folder, "layers.h5ad"), matrix)
        check_writing(Path(folder), matrix)


if __name__ == "__main__":
    main()
