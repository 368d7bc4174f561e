"""One walk of MultiXrank from the seeds, on the network that `--write-network` wrote, as one weighted layer."""

import sys
import time
from pathlib import Path

import multixrank
import polars as pl

CONFIG = """seed: seeds.txt
r: 0.8
multiplex:
    all:
        layers: [edges.tsv]
        graph_type: ["01"]
"""


def main() -> None:
    propagated, folder = map(Path, sys.argv[1:])
    folder.mkdir()
    ends = [pl.concat_str(f"layer_{end}", f"feature_{end}", separator=":") for end in "ab"]
    edges = pl.read_csv(propagated / "network.tsv", separator="\t").select(*ends, "weight")
    edges.write_csv(folder / "edges.tsv", separator="\t", include_header=False)
    seeds = pl.read_csv(propagated / "scores.tsv", separator="\t", columns=["gene", "seed"]).filter("seed")
    (folder / "seeds.txt").write_text("".join(f"expression:{gene}\n" for gene in seeds["gene"]))
    (folder / "config.yml").write_text(CONFIG)
    started = time.perf_counter()
    walk = multixrank.Multixrank(config=str(folder / "config.yml"), wdir=str(folder))
    loaded = time.perf_counter()
    assert len(walk.random_walk_rank()) > 0
    spent = f"{loaded - started:.1f} s loading, {time.perf_counter() - loaded:.1f} s for its matrix and walk"
    print(f"  MultiXrank: {spent}", file=sys.stderr)


if __name__ == "__main__":
    main()
