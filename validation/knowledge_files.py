"""Reference values for the tests of knowledge files, by pandas and ElementTree.

Usage: python validation/knowledge_files.py SHARED KGML_ZIP
"""

import sys
import zipfile
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pandas as pd

Pairs = set[tuple[str, str]]


def kgml_edges(root: ElementTree.Element) -> Pairs:
    """Edges between Entrez ids, by the rules of docs/knowledge-files.md."""
    entries = {entry.attrib["id"]: entry for entry in root.iter("entry")}
    kind = {key: entry.attrib["type"] for key, entry in entries.items()}
    parts = {
        key: [c.attrib["id"] for c in entry.iter("component")] or [key] for key, entry in entries.items()
    }
    genes = {
        key: entries[key].attrib["name"].replace("hsa:", "").split() for key in kind if kind[key] == "gene"
    }
    arrows = []
    for reaction in root.iter("reaction"):
        enzyme = reaction.attrib["id"]
        steps = [(s.attrib["id"], enzyme) for s in reaction.iter("substrate")]
        steps += [(enzyme, p.attrib["id"]) for p in reaction.iter("product")]
        arrows += steps + [(b, a) for a, b in steps if reaction.attrib["type"] == "reversible"]
    enzymes = {reaction.attrib["id"] for reaction in root.iter("reaction")}
    for relation in root.iter("relation"):
        a, b = relation.attrib["entry1"], relation.attrib["entry2"]
        names = {subtype.attrib["name"] for subtype in relation}
        if relation.attrib["type"] != "ECrel" or not {a, b} <= enzymes:
            arrows += (
                [(a, b), (b, a)] if names and names <= {"binding/association", "dissociation"} else [(a, b)]
            )
    drawn = nx.DiGraph()
    for a, b in arrows:
        for start, end in product(parts.get(a, []), parts.get(b, [])):
            drawn.add_edge(start, end if kind.get(end) == "compound" else ("end", end))
    boxes = [
        (a, end[1]) for a in genes if a in drawn for end in nx.descendants(drawn, a) if isinstance(end, tuple)
    ]
    boxes += [pair for members in parts.values() for pair in product(members, members)]
    return {
        (x, y) for a, b in boxes if a != b for x, y in product(genes.get(a, []), genes.get(b, [])) if x != y
    }


def main() -> None:
    shared, archive = Path(sys.argv[1]), zipfile.ZipFile(sys.argv[2])
    formats = shared / "formats"
    sif = pd.read_csv(next(formats.glob("pathwaycommons/*.sif")), sep="\t", names=["a", "kind", "b"])
    sif = sif[~(sif.a + sif.b).str.contains("CHEBI:")]
    print("SIF edges", len(sif) + sif.kind.isin(["in-complex-with", "interacts-with"]).sum())
    interactions = pd.read_csv(next(formats.glob("reactome/FIs*")), sep="\t")
    print("FI edges", len(interactions) + interactions.Direction.isin(["-", "<->", "|->"]).sum())
    rows = [
        line.split("\t") for line in (formats / "reactome/ReactomePathways.head.gmt").read_text().splitlines()
    ]
    print("GMT sets and members", len(rows), sum(len(set(row[2:])) for row in rows))
    for path in sorted(formats.glob("string/*links*")):
        scores = pd.read_csv(path, sep=" ").combined_score
        print(path.name, [(len(kept), kept.sum()) for kept in (scores[scores >= 700], scores[scores >= 400])])
    for path in sorted(formats.glob("wikipathways/*.gpml")):
        nodes = [n for n in ElementTree.parse(path).findall("{*}DataNode") if n.get("Type") == "GeneProduct"]
        print(path.name, "labels", len({node.attrib["TextLabel"].strip().upper() for node in nodes}))

    roots = [
        ElementTree.fromstring(archive.read(name)) for name in archive.namelist() if name.endswith(".kgml")
    ]
    ours = {edge for root in roots for edge in kgml_edges(root)}
    table = pd.read_csv(shared / "knowledge/kegg_edges.tsv.gz", sep="\t", dtype=str)
    theirs = {(a, b) for a, b in zip(table.source_entrez, table.target_entrez, strict=True) if a != b}
    print("KGML files, edges, genes", len(roots), len(ours), len({gene for edge in ours for gene in edge}))
    print("published edges, and those found", len(theirs), len(theirs & ours))


if __name__ == "__main__":
    main()
