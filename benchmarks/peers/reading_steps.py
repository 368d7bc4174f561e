"""Polars, as the peer of the commands that only read and write, and as the baseline of those without a peer."""

import polars as pl
from job import Job


def inspect(job: Job) -> str:
    job.frame()
    return "Polars reads the matrix, given its types, in single precision"


def convert(job: Job) -> str:
    frame = job.frame()
    with job.computes():
        frame.write_parquet(job.scratch / "converted.parquet")
    return "the same as for `inspect`, and writes Parquet"


def read_inputs(job: Job) -> str:
    job.baseline = True
    job.clinical()
    for layer in job.layers:
        job.frame(layer)
    return "Polars reads the cohort"


def read_tables(job: Job, folder: str, pattern: str) -> None:
    job.baseline = True
    with job.reads():
        for path in (job.results / folder).rglob(pattern):
            pl.read_csv(path, separator="\t", infer_schema=False, quote_char=None)


def read_edges(job: Job) -> str:
    read_tables(job, "networks", "group_edges.tsv")
    return "Polars reads a table of as many edges"


def read_results(job: Job) -> str:
    read_tables(job, "demo" if job.case == "demo" else "run", "*.tsv")
    return "Polars reads the tables of the results"
