"""Runs the experiments of Lee et al. (2020) and rewrites the tables of docs/lee-2020.md.

Usage: python validation/lee_2020.py DATA

DATA holds cohorts/tcga-brca and cohorts/tcga-luad, with the files that are named below.
"""

import argparse
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from page import markdown, rewrite

ROOT = Path(__file__).resolve().parents[1]
# Each cohort's layers, expression first.
LAYERS = {
    "BRCA": {
        "--counts": "counts.tsv.gz",
        "--methylation": "methylation_beta.tsv.gz",
        "--cnv": "cnv_gistic.tsv.gz",
        "--mirna": "mirna_rpm.tsv.gz",
    },
    "LUAD": {
        "--expression": "expression_rsem.tsv.gz",
        "--cnv": "cnv_gistic.tsv.gz",
        "--mirna": "mirna_rpm.tsv.gz",
    },
}
TABLE_1 = {
    "BRCA": [
        "FAM171A1",
        "FOXC1",
        "IL33",
        "MAMDC2",
        "MTERFD1",
        "HOXA7",
        "CTTNBP2",
        "ZNF204P",
        "JAM3",
        "FREM1",
    ],
    "LUAD": ["CLDN18", "ADAMTS8", "PECAM1", "SFTPA1", "GIMAP6", "AKR1C1", "MME", "ATAD2", "CYP3A5", "CHAF1B"],
}
RENAMED = {"MTERFD1": "MTERF3"}
# The percentage of breast cancer patients who gain each pair.
TABLE_2 = {
    ("MAMDC2", "HOXA7"): 95.0,
    ("MAMDC2", "CCL14"): 94.8,
    ("MAMDC2", "ZNF204P"): 94.3,
    ("MAMDC2", "KL"): 94.0,
    ("MAMDC2", "SVEP1"): 94.0,
    ("MAMDC2", "CORO2B"): 93.8,
    ("HOXA7", "MEOX2"): 93.0,
    ("HOXA7", "HOXA9"): 91.5,
    ("MAMDC2", "SOBP"): 91.5,
    ("MAMDC2", "HOXA9"): 91.3,
}
# Ranges over the paper's seven cancers.
PAPER_AUC = {
    "all": "0.896–0.942",
    "expression": "0.761–0.878",
    "methylation": "0.581–0.817",
    "cnv": "0.591–0.786",
}
PAPER_MCC = {
    ("BRCA", "delta-cancer"): "0.992",
    ("BRCA", "delta-string"): "0.841",
    ("LUAD", "delta-cancer"): "above 0.9",
}
BACKGROUNDS = ["cancer", "pooled"]


@dataclass(frozen=True)
class Results:
    folder: Path

    def read(self, cohort: str, run: str, table: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / cohort / run / f"{table}.tsv", sep="\t")


def run_all(program: Path, data: Path, out: Path) -> Results:
    pairs = out / "pairs.tsv"
    pairs.write_text("source\ttarget\n" + "".join(f"{a}\t{b}\n" for a, b in TABLE_2), encoding="utf-8")
    for cohort, files in LAYERS.items():
        folder = data / "cohorts" / f"tcga-{cohort.lower()}"
        layers = [part for flag, name in files.items() for part in (flag, str(folder / name))]
        runs = {name: ["networks", *layers[:2], "--background", name] for name in BACKGROUNDS}
        runs |= {"propagate": ["propagate", *layers, "--validate"], "classify": ["classify", *layers]}
        if cohort == "BRCA":
            runs["pairs"] = ["networks", *layers[:2], "--background", str(pairs)]
        for name, arguments in runs.items():
            subprocess.run([program, *arguments, "--quiet", "--out", out / cohort / name], check=True)
    return Results(out)


def genes(results: Results, cohort: str) -> str:
    ranked = [list(results.read(cohort, name, "group_genes").gene) for name in BACKGROUNDS]

    def rank(gene: str, order: list[str]) -> str:
        places = (order.index(name) + 1 for name in (gene, RENAMED.get(gene, gene)) if name in order)
        return next((f"{place:,}" for place in places), "–")

    header = [
        f"{cohort}, paper",
        *(f"its rank of {len(o):,}, `{n}`" for o, n in zip(ranked, BACKGROUNDS, strict=True)),
    ]
    rows = (
        [gene, *(rank(gene, order) for order in ranked), *(order[place] for order in ranked)]
        for place, gene in enumerate(TABLE_1[cohort])
    )
    return markdown(header + [f"ours, `{name}`" for name in BACKGROUNDS], rows)


def by_pair(edges: pd.DataFrame) -> dict[frozenset[str], pd.Series]:
    return {frozenset((edge.gene_a, edge.gene_b)): edge for _, edge in edges.iterrows()}


def published_pairs(results: Results) -> str:
    scored = by_pair(results.read("BRCA", "pairs", "group_edges"))
    backgrounds = {name: results.read("BRCA", name, "group_edges") for name in BACKGROUNDS}
    found = {
        name: set(map(frozenset, edges[["gene_a", "gene_b"]].to_numpy()))
        for name, edges in backgrounds.items()
    }
    rows = []
    for pair, published in TABLE_2.items():
        edge, ours = scored.get(frozenset(pair)), ["–", "–"]
        if edge is not None:
            patients = edge[["gained", "lost", "reversed", "invariant"]].sum()
            ours = [f"{edge.gained / patients:.1%}", f"{edge.r_reference:.2f}"]
        within = ", ".join(f"`{name}`" for name in BACKGROUNDS if frozenset(pair) in found[name])
        rows.append(["–".join(pair), f"{published}%", *ours, within or "neither"])
    return markdown(["pair", "gained, paper", "ours", "r in our normals", "in our background"], rows)


def top_pairs(results: Results) -> str:
    columns = [
        [
            f"{e.gene_a}–{e.gene_b}, {e['class']} in {e.share:.1%}"
            for _, e in results.read(c, "cancer", "top_pairs").iterrows()
        ]
        for c in LAYERS
    ]
    return markdown([f"ours, {cohort}" for cohort in LAYERS], zip(*columns, strict=True))


def subnetworks(results: Results) -> str:
    rows = []
    for cohort in LAYERS:
        for name in BACKGROUNDS:
            edges, ours = (results.read(cohort, name, table) for table in ("group_edges", "subnetwork"))
            at = [((ours.gene_a == gene) | (ours.gene_b == gene)).sum() for gene in ("MAMDC2", "HOXA7")]
            rows.append([cohort, f"`{name}`", f"{len(edges):,}", f"{len(ours):,}", *at])
    return markdown(["cohort", "background", "edges", "in the sub-network", "at MAMDC2", "at HOXA7"], rows)


def propagation(results: Results) -> str:
    rows = []
    for cohort in LAYERS:
        for layers, runs in results.read(cohort, "propagate", "validation").groupby("layers", sort=False):
            usual = runs[runs.seed_ratio == 0.05].iloc[0]
            aucs = [
                f"{usual[column]:.3f}" for column in ("auc", "all_layers_auc", "degree_auc", "matched_auc")
            ]
            rows.append(
                [cohort, layers, PAPER_AUC[str(layers)], *aucs, f"{runs.auc.min():.3f}–{runs.auc.max():.3f}"]
            )
    header = [
        "cohort",
        "layers",
        "paper, seven cancers",
        "ours",
        "all layers, same genes",
        "degree alone",
        "within degrees",
        "ours, ratios 0.01–0.09",
    ]
    return markdown(header, rows)


def classifier(results: Results) -> str:
    rows = []
    for cohort in LAYERS:
        features = results.read(cohort, "classify", "fold_metrics").groupby("model").features.mean()
        for model, metrics in results.read(cohort, "classify", "metrics").groupby("model", sort=False):
            ours = [f"{row['mean']:.3f} ({row.low:.3f}–{row.high:.3f})" for _, row in metrics.iterrows()]
            rows.append(
                [
                    cohort,
                    f"`{model}`",
                    f"{features[model]:,.0f}",
                    PAPER_MCC.get((cohort, str(model)), "–"),
                    *ours,
                ]
            )
    return markdown(["cohort", "model", "features", "MCC, paper", "MCC, ours", "AUC, ours"], rows)


def enrichment(results: Results) -> str:
    rows = []
    for cohort in LAYERS:
        for run, title in (("cancer", "network"), ("propagate", "propagation")):
            table = results.read(cohort, run, "enrichment")
            best = "; ".join(f"{row['name']} (q = {row.q:.1g})" for _, row in table.head(2).iterrows())
            rows.append([cohort, title, f"{(table.q <= 0.05).sum()} of {len(table)}", best])
    return markdown(["cohort", "top genes of", "pathways with q ≤ 0.05", "the first two"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "target" / "release" / "oncograph")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        results = run_all(arguments.program, arguments.data, Path(out))
        tables = (published_pairs, top_pairs, subnetworks, propagation, classifier, enrichment)
        sections = {table.__name__: table(results) for table in tables}
        sections["genes"] = "\n\n".join(genes(results, cohort) for cohort in LAYERS)
    rewrite(ROOT / "docs" / "lee-2020.md", sections)


if __name__ == "__main__":
    main()
