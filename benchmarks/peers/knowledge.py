"""Reads the knowledge that is built into oncograph, for made-up cohorts and for peers."""

from pathlib import Path

import pyarrow as pa

DATA = Path(__file__).resolve().parents[2] / "crates/oncograph-io/data"


def rows(name: str) -> list[list[str]]:
    """The fields of each line of a built-in table, after the line with its version."""
    with pa.input_stream(DATA / f"{name}.tsv.zst", compression="zstd") as stream:
        return [line.split("\t") for line in stream.read().decode().splitlines()[1:]]
