"""Fetches the pinned packages and writes `crates/oncograph-io/data/`. Needs pip, npm, micromamba and Rscript."""

import argparse
import tempfile
from pathlib import Path

import zstandard

from . import example, knowledge, sources
from .encode import lines, quantised
from .genes import Genes

OUTPUT = Path(__file__).resolve().parents[2] / "crates/oncograph-io/data"
SIZE_LIMIT = 8_000_000


def build(cache: Path) -> dict[str, bytes]:
    """The contents of every file, before compression."""
    genes = Genes(sources.fetch(sources.HGNC, cache))
    interactions = knowledge.Interactions(sources.fetch(sources.IDEOGRAM, cache), genes)
    msigdb = knowledge.r_table(sources.fetch(sources.MSIGDB, cache), "msigdb")
    string = knowledge.r_table(sources.fetch(sources.STRING, cache), "string")
    luad = sources.fetch(sources.LUAD, cache)
    graph_genes = {gene for edge in interactions.edges for gene in edge}
    return {
        "genes.tsv": lines(genes.rows()),
        "accessions.tsv": lines(genes.accessions()),
        "graph.tsv": lines(knowledge.adjacency(interactions.edges)),
        "pathways.tsv": lines(knowledge.wikipathways(interactions, msigdb, genes)),
        "string.tsv": lines(knowledge.string(string, genes)),
        "reactome.tsv": lines(knowledge.reactome(sources.fetch(sources.REACTOME, cache), genes)),
        "mirna_targets.tsv": lines(knowledge.mirna_targets(msigdb, genes)),
        "mirna_names.tsv": lines(knowledge.mirna_names(sources.fetch(sources.MIRBASE, cache))),
        "positions_hg19.tsv": lines(knowledge.positions(sources.fetch(sources.ENSEMBL, cache), 37, genes)),
        "positions_hg38.tsv": lines(knowledge.positions(sources.fetch(sources.ENSEMBL, cache), 38, genes)),
        "luad_expression.bin": quantised(example.expression(luad, genes, graph_genes)),
        "luad_mirna.bin": quantised(example.mirna(luad)),
        "luad_protein.bin": quantised(example.protein(luad, genes)),
        "luad_clinical.tsv": lines(example.clinical(luad)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.builtin_data", description=__doc__)
    parser.add_argument("--cache", type=Path, help="keep the downloaded files here, and reuse them")
    parser.add_argument("--out", type=Path, default=OUTPUT, help="the folder to write")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        contents = build((arguments.cache or Path(scratch)).resolve())
    compressor = zstandard.ZstdCompressor(level=19)
    files = {f"{name}.zst": compressor.compress(content) for name, content in contents.items()}
    total = sum(map(len, files.values()))
    if total >= SIZE_LIMIT:
        raise SystemExit(f"the files would take {total:,} bytes, and the limit is {SIZE_LIMIT:,}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (arguments.out / name).write_bytes(content)
        print(f"{len(content):>10,}  {name}")
    print(f"{total:>10,}  in all")


if __name__ == "__main__":
    main()
