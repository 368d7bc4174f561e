"""Graphs, gene sets, miRNA targets and gene positions, in current symbols."""

import csv
import gzip
import io
import json
import re
import subprocess
from collections.abc import Iterable
from functools import cache
from itertools import product
from pathlib import Path

import pandas as pd

from .encode import Row
from .genes import Genes, grouped

CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]


def read_text_table(source: Path | io.BytesIO, header: int | None) -> pd.DataFrame:
    return pd.read_csv(
        source, sep="\t", header=header, dtype=str, keep_default_na=False, quoting=csv.QUOTE_NONE
    )


def r_table(database: list[Path], which: str) -> pd.DataFrame:
    """A table that `export.R` takes from an R package."""
    command = ["Rscript", str(Path(__file__).with_name("export.R")), str(database[0].with_suffix("")), which]
    return read_text_table(io.BytesIO(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout), 0)


def adjacency(edges: Iterable[tuple[str, str]]) -> list[Row]:
    """Each source, followed by its targets."""
    return [[source, *sorted(targets)] for source, targets in sorted(grouped(edges).items())]


def gene_sets(members: dict[str, set[str]], names: dict[str, str]) -> list[Row]:
    """The id, name and members of each set of two genes or more, by the number in its id."""
    ids = sorted(members, key=lambda id: int(re.sub(r"\D", "", id)))
    return [[id, " ".join(names[id].split()), *sorted(members[id])] for id in ids if len(members[id]) >= 2]


class Interactions:
    """WikiPathways' drawn interactions: an edge from each gene at a line's start to each gene at its end."""

    def __init__(self, files: list[Path], genes: Genes) -> None:
        content = json.loads(gzip.decompress(files[0].read_bytes()))
        self.names = {f"WP{number}": name for number, name in content["pathwayNamesById"].items()}
        self.edges: set[tuple[str, str]] = set()
        memberships: set[tuple[str, str]] = set()
        for records in content["interactions"].values():
            for number, *ends in records:
                sources, targets = ({gene for gene in map(genes.symbol, end) if gene} for end in ends)
                edges = {(source, target) for source, target in product(sources, targets) if source != target}
                self.edges |= edges
                memberships |= {(f"WP{number}", gene) for edge in edges for gene in edge}
        self.members = grouped(memberships)


def wikipathways(interactions: Interactions, msigdb: pd.DataFrame, genes: Genes) -> list[Row]:
    """MSigDB's member lists, joined with the genes on each pathway's edges."""
    members, names = dict(interactions.members), dict(interactions.names)
    for _, pathway in msigdb[msigdb["collection"] == "CP:WIKIPATHWAYS"].iterrows():
        id = pathway["id"]
        members[id] = members.get(id, set()) | genes.from_entrez(pathway["entrez"].split())
        names.setdefault(id, pathway["description"])
    return gene_sets(members, names)


def mirna_targets(msigdb: pd.DataFrame, genes: Genes) -> list[Row]:
    """Each mature miRNA, followed by its predicted targets."""
    return adjacency(
        pair
        for _, targets in msigdb[msigdb["collection"] == "MIR:MIRDB"].iterrows()
        for pair in product(
            re.findall(r"hsa-[\w-]+", targets["description"]), genes.from_entrez(targets["entrez"].split())
        )
    )


def mirna_names(files: list[Path]) -> list[Row]:
    """The accession and the name of each mature human miRNA."""
    headers = re.findall(r"^>(hsa-\S+) (MIMAT\d+)", files[0].read_text(), re.MULTILINE)
    return [*sorted((accession, name) for name, accession in headers)]


def string(table: pd.DataFrame, genes: Genes) -> list[Row]:
    """Each undirected edge once."""
    pairs = zip(map(genes.symbol, table["a"]), map(genes.symbol, table["b"]), strict=True)
    return adjacency((min(a, b), max(a, b)) for a, b in pairs if a and b and a != b)


def reactome(files: list[Path], genes: Genes) -> list[Row]:
    """Human pathways, each with the genes of the pathways below it."""
    proteins, relations, names = (read_text_table(file, None) for file in files)
    accessions = grouped(zip(proteins[1], proteins[0], strict=True))
    children = grouped(zip(relations[0], relations[1], strict=True))

    @cache
    def members(id: str) -> set[str]:
        direct = {gene for protein in accessions[id] for gene in genes.uniprot.get(protein.split("-")[0], ())}
        return direct.union(*map(members, children[id]))

    human = names[names[2] == "Homo sapiens"]
    return gene_sets({id: members(id) for id in human[0]}, dict(zip(human[0], human[1], strict=True)))


def positions(files: list[Path], build: int, genes: Genes) -> list[Row]:
    """Symbol, chromosome, start and end (from 1, both included) of each gene, in the order of the genome."""
    table = pd.read_pickle(next(file for file in files if f"GRCh{build}" in file.name))
    columns = (table[name] for name in ("gene_name", "Chromosome", "Start", "End"))
    candidates = []
    for id, name, chromosome, start, end in zip(table.index, *columns, strict=True):
        # Some genes have had a new Ensembl id since GRCh37, so that only their name leads to them.
        gene = genes.ensembl.get(id) or genes.symbol(str(name))
        if gene and str(chromosome) in CHROMOSOMES:
            # The package counts starts from 0.
            place = (CHROMOSOMES.index(str(chromosome)), int(start) + 1, int(end))
            candidates.append((gene, (id not in genes.ensembl, place)))
    placed = []
    for gene, found in grouped(candidates).items():
        by_name, place = min(found)
        if not by_name or len(found) == 1:
            placed.append((place, gene))
    return [
        [gene, CHROMOSOMES[number], str(start), str(end)] for (number, start, end), gene in sorted(placed)
    ]
