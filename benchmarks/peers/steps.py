"""Runs one peer of `everything.py`, and prints its seconds and what it did as JSON."""

import argparse
import importlib
import json
import tempfile
import time
from pathlib import Path

from job import Job

# In order of their imports' weight, so that a light peer's memory is its own.
MODULES = "reading_steps", "outcome_steps", "network_steps"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer")
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("case")
    options = parser.parse_args()
    modules = map(importlib.import_module, MODULES)
    peer = next(getattr(module, options.peer) for module in modules if hasattr(module, options.peer))
    runs: list[tuple[Job, str]] = []
    started = time.perf_counter()
    # Like oncograph's, a short time is the median of five, unless what is not timed takes long.
    while not runs or (len(runs) < 5 and runs[0][0].seconds < 0.2 and time.perf_counter() - started < 3):
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(options.data, options.results, options.case, Path(scratch))
            # Polars starts its threads at the first read, which belongs to start-up.
            with job.untimed():
                job.clinical()
            runs.append((job, peer(job)))
    job, description = sorted(runs, key=lambda run: run[0].seconds)[(len(runs) - 1) // 2]
    times = {"reading": float(job.reading), "computing": float(job.computing)}
    kind = {"scaled": bool(job.scaled), "baseline": job.baseline, "description": description}
    print(json.dumps(times | kind))


if __name__ == "__main__":
    main()
