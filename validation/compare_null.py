"""How often `compare` finds something when the outcome is shuffled, on real networks.

Usage: compare_null.py PROGRAM NETWORKS CLINICAL SHUFFLES. The clinical table has `sample`, `os_days` and `os_event`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl


def main() -> None:
    program, networks, clinical, shuffles = sys.argv[1:]
    known = pl.read_csv(clinical, separator="\t", null_values="NA", infer_schema_length=None)
    known = known.filter(pl.col("sample").str.ends_with("-01") & (pl.col("os_days") > 0))
    rng, rows = np.random.default_rng(1), np.arange(known.height)
    events = known["os_event"].to_numpy()
    outcomes = known.select("os_days", "os_event").with_columns(
        few=pl.Series(events * (events.cumsum() <= 20)),
        small=pl.Series(rows < 15),
        fifth=pl.Series(rows % 5 == 0),
    )
    designs = [
        "--class small",
        "--class fifth",
        "--time os_days --event few",
        "--time os_days --event os_event",
    ]
    with tempfile.TemporaryDirectory() as name:
        table, out = Path(name) / "clinical.tsv", Path(name) / "out"
        for design in designs:
            rates = []
            for _ in range(int(shuffles)):
                known.select("sample").hstack(outcomes[rng.permutation(rows)]).write_csv(
                    table, separator="\t"
                )
                command = [
                    program,
                    "compare",
                    networks,
                    "--clinical",
                    str(table),
                    "--out",
                    str(out),
                    "--quiet",
                ]
                subprocess.run(command + design.split(), check=True)
                edges = pl.read_csv(
                    out / "edges.tsv", separator="\t", null_values="NA", infer_schema_length=None
                )
                p, q = edges.select("p", "rewiring_p").to_numpy(), edges.select("q", "rewiring_q").to_numpy()
                rates.append([(p < 0.05).mean(0), (p < 0.001).mean(0), (q <= 0.05).any(0)])
            for test, (loose, strict, found) in zip(["weight", "rewiring"], np.mean(rates, 0).T, strict=True):
                print(
                    f"{design}\t{test}\tp<0.05: {loose:.3f}\tp<0.001: {strict:.4f}\tany q<=0.05: {found:.2f}"
                )


if __name__ == "__main__":
    main()
