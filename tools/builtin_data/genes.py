"""HGNC's approved genes, and the other ids that name exactly one of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TypeVar

import pandas as pd

from .encode import Row

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=Hashable)


def grouped(pairs: Iterable[tuple[Key, Value]]) -> defaultdict[Key, set[Value]]:
    """The values of each key."""
    groups: defaultdict[Key, set[Value]] = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups


class Genes:
    """Maps from upper-case ids to current symbols."""

    def __init__(self, files: list[Path]) -> None:
        table = pd.read_csv(files[0], sep="\t", dtype=str, keep_default_na=False)
        table = table[table["Status"] == "Approved"]
        symbols = list(table["Approved symbol"])

        def owners(column: str) -> dict[str, set[str]]:
            cells = zip(table[column], symbols, strict=True)
            return grouped(
                (id.strip().upper(), symbol) for cell, symbol in cells for id in cell.split(",") if id.strip()
            )

        def unambiguous(column: str) -> dict[str, str]:
            return {id: min(found) for id, found in owners(column).items() if len(found) == 1}

        self.current = {symbol.upper(): symbol for symbol in symbols}
        self.entrez = unambiguous("NCBI Gene ID(supplied by NCBI)")
        self.ensembl = unambiguous("Ensembl gene ID")
        self.earlier = {
            id: symbol
            for id, symbol in unambiguous("Previous symbols").items()
            if id not in self.current and not id.isdigit()
        }
        # Identical proteins of several genes, such as histones, share an accession.
        self.uniprot = owners("UniProt ID(supplied by UniProt)")
        self.numbers = unambiguous("HGNC ID")

    def symbol(self, name: str) -> str | None:
        """The current symbol for a current or earlier one."""
        key = name.strip().upper()
        return self.current.get(key) or self.earlier.get(key)

    def from_entrez(self, ids: Iterable[str]) -> set[str]:
        """The current symbols of those ids that have one."""
        return {self.entrez[id] for id in ids if id in self.entrez}

    def rows(self) -> list[Row]:
        """For each gene its symbol, Entrez id, Ensembl id and earlier symbols."""
        entrez, ensembl, earlier = (
            grouped((symbol, id) for id, symbol in ids.items())
            for ids in (self.entrez, self.ensembl, self.earlier)
        )
        return [
            [gene, min(entrez[gene], default=""), min(ensembl[gene], default=""), *sorted(earlier[gene])]
            for gene in sorted(self.current.values())
        ]

    def accessions(self) -> list[Row]:
        """For each gene its symbol, HGNC's number and the UniProt accessions that no other gene has."""
        proteins = grouped((min(genes), id) for id, genes in self.uniprot.items() if len(genes) == 1)
        numbered = sorted((int(id.removeprefix("HGNC:")), gene) for id, gene in self.numbers.items())
        return [[gene, str(number), *sorted(proteins[gene])] for number, gene in numbered]
