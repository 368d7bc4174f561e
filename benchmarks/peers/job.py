"""The inputs of a peer of `everything.py`, and the clock that adds up its time."""

import json
import subprocess
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy_networks import prepare_frame, read_matrix

Matrix = tuple[pl.Series, list[str], np.ndarray]


@dataclass
class Job:
    data: Path
    results: Path
    case: str
    scratch: Path
    reading: float = 0
    computing: float = 0
    scaled: bool = False
    baseline: bool = False

    @property
    def seconds(self) -> float:
        return self.reading + self.computing

    @contextmanager
    def reads(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.reading += time.perf_counter() - started

    @contextmanager
    def computes(self, times: float = 1) -> Iterator[None]:
        """Counts the block's time, of which the whole job takes so many times as much."""
        started = time.perf_counter()
        yield
        self.computing += times * (time.perf_counter() - started)
        self.scaled |= times > 1

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """For what oncograph, too, has from an earlier command."""
        before = self.reading, self.computing
        yield
        self.reading, self.computing = before

    @property
    def layers(self) -> list[str]:
        """Expression comes first."""
        study = tomllib.loads((self.data / "study.toml").read_text(encoding="utf-8"))
        return [key for key, value in study.items() if value == f"{key}.tsv" and key != "clinical"]

    def frame(self, name: str | None = None) -> pl.DataFrame:
        with self.reads():
            return read_matrix(self.data / f"{name or self.layers[0]}.tsv")

    def clinical(self) -> pl.DataFrame:
        with self.reads():
            return pl.read_csv(self.data / "clinical.tsv", separator="\t")

    def layer(self, layer: str | None = None, file: str | None = None) -> Matrix:
        """A layer's usable features, on the scale of the analyses."""
        layer = layer or self.layers[0]
        frame = self.frame(file or layer)
        with self.computes():
            if layer in {"methylation", "cnv"}:
                return frame[:, 0], frame.columns[1:], np.ascontiguousarray(frame[:, 1:].to_numpy())
            genes, samples, values = prepare_frame(frame, layer == "counts")
            return genes, samples, values if layer == "counts" else np.log2(values + 1)

    def patients(self, layers: list[str]) -> tuple[pl.DataFrame, list[tuple[pl.Series, np.ndarray]]]:
        """The clinical rows that have all these layers, and each layer's features and values for them."""
        clinical, matrices = self.clinical(), [self.layer(layer) for layer in layers]
        with self.computes():
            for _, samples, _ in matrices:
                clinical = clinical.filter(pl.col("sample").is_in(samples))
            return clinical, [
                (genes, values.take(positions(clinical["sample"], samples), axis=1))
                for genes, samples, values in matrices
            ]

    def in_r(self, test: str, values: np.ndarray, clinical: pl.DataFrame, total: int) -> None:
        """Counts the time of `total` tests in R, from that of the rows given."""
        pl.DataFrame(values.T, orient="row").write_csv(self.scratch / "values.csv")
        clinical.write_csv(self.scratch / "clinical.csv")
        command = ["Rscript", str(Path(__file__).with_name("timed_tests.R")), test, str(total)]
        self.computing += json.loads(subprocess.check_output(command, cwd=self.scratch))
        self.scaled |= total > len(values)


def positions(names: pl.Series, among: list[str] | pl.Series) -> np.ndarray:
    return names.cast(pl.Enum(among)).to_physical().to_numpy().astype(np.intp)


def share(part: int, total: int, things: str) -> str:
    return f"all {things}" if part >= total else f"{part:,} of {total:,} {things}"
