"""Reading a made-up matrix beside Polars and data.table's fread, and the memory of collapsing probes."""

import gzip
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import Command, apart, bench, measure

GENES, SAMPLES = 20_000, 1_000
PROBES, PROBE_SAMPLES = 450_000, 500

# Each peer prints the seconds of its reading call alone, and its count of values.
POLARS = """import sys, time, polars
started = time.perf_counter(); table = polars.read_csv(sys.argv[1], separator="\\t")
print(time.perf_counter() - started, table.height * (table.width - 1))"""
FREAD = """data.table::setDTthreads(0); path <- commandArgs(TRUE)[1]
read <- function() if (endsWith(path, ".gz")) data.table::fread(cmd = paste("gzip -dc", shQuote(path))) else data.table::fread(path)
seconds <- system.time(table <- read())[["elapsed"]]
cat(seconds, format(nrow(table) * (ncol(table) - 1), scientific = FALSE))"""


def write_inputs(folder: Path) -> None:
    rng = np.random.default_rng(1)
    table = pl.DataFrame(rng.gamma(4, 2, (GENES, SAMPLES)), schema=[f"S{n}" for n in range(SAMPLES)])
    table.insert_column(0, pl.Series("gene", [f"gene{n}" for n in range(GENES)]))
    table.write_csv(folder / "matrix.tsv", separator="\t", float_precision=4)
    with open(folder / "matrix.tsv", "rb") as plain, gzip.open(folder / "matrix.tsv.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    rows = ["\t".join(f"{value:.4f}" for value in row) for row in rng.uniform(size=(101, PROBE_SAMPLES))]
    with open(folder / "beta.tsv", "w") as beta:
        beta.write("\t".join(["probe", *(f"S{n}" for n in range(PROBE_SAMPLES))]) + "\n")
        beta.writelines(f"cg{n:08}\t{rows[n % len(rows)]}\n" for n in range(PROBES))
    genes = rng.integers(25_000, size=PROBES)
    (folder / "probes.tsv").write_text("".join(f"cg{n:08}\tgene{gene}\n" for n, gene in enumerate(genes)))


def peer_seconds(command: Command) -> float:
    seconds, values = subprocess.check_output(command, text=True).split()
    assert int(values) == GENES * SAMPLES
    return float(seconds)


def main() -> None:
    with bench(__doc__) as setup:
        folder, runs = setup.scratch, range(1 + setup.repeats)
        apart(write_inputs, folder)
        for path in (folder / "matrix.tsv", folder / "matrix.tsv.gz"):
            ours = [measure([setup.program, "inspect", path]) for _ in runs][1:]
            seconds = statistics.median(run.seconds for run in ours)
            print(f"{path.name}: oncograph {seconds:.3f} s, {max(run.megabytes for run in ours):.0f} MB")
            for name, command in (
                ("Polars", [sys.executable, "-c", POLARS]),
                ("fread", ["Rscript", "-e", FREAD]),
            ):
                peer = statistics.median([peer_seconds([*command, path]) for _ in runs][1:])
                print(f"  {name} {peer:.3f} s: {peer / seconds:.1f}×")
        run = measure(
            [setup.program, "convert", folder / "beta.tsv", "--probes", folder / "probes.tsv", "--quiet"]
        )
        print(
            f"{PROBES:,} probes × {PROBE_SAMPLES} samples to genes: {run.seconds:.1f} s, {run.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
