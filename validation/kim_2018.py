"""Runs the experiments of Kim et al. (2018) and rewrites the tables of docs/kim-2018.md.

Usage: python validation/kim_2018.py DATA

DATA holds cohorts/tcga-brca, cohorts/tcga-lgg and knowledge, with the files that are named below.
"""

import argparse
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from page import markdown, rewrite

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "kim-2018.md"
# The pathways that the paper's text names as chosen by its autoencoder, where it gives a KEGG id.
PAPER_PATHWAYS = ["hsa04972", "hsa04510", "hsa04144", "hsa00600", "hsa00670", "hsa05204"]
COMPARISONS = {
    "seeds": "another seed",
    "hidden_sizes": "another size (50, 100, 150, 200)",
    "initial_weights": "its own weights before training",
    "variance": "the pathway's variance",
    "seeds_unscaled": "another seed, inputs unscaled",
    "variance_unscaled": "the pathway's variance, inputs unscaled",
}


@dataclass(frozen=True)
class Cohort:
    name: str
    expression_flag: str
    expression_file: str
    repeats: int
    shuffles: int
    disease: str


COHORTS = [
    Cohort("BRCA", "--counts", "counts.tsv.gz", 5, 10, "breast|mammary"),
    Cohort("LGG", "--expression", "expression_log2.tsv.gz", 10, 10, "glioma|glioblastoma|astrocytoma"),
]


@dataclass(frozen=True)
class Results:
    cohort: Cohort
    folder: Path

    def read(self, table: str, protocol: str = "nested") -> pd.DataFrame:
        return pd.read_csv(self.folder / protocol / f"{table}.tsv", sep="\t")


def evaluate(program: Path, data: Path, cohort: Cohort, out: Path) -> Results:
    files, knowledge = data / "cohorts" / f"tcga-{cohort.name.lower()}", data / "knowledge"
    flags = {
        cohort.expression_flag: files / cohort.expression_file,
        "--methylation": files / "methylation_beta.tsv.gz",
        "--clinical": files / "clinical.tsv",
        "--time": "os_days",
        "--event": "os_event",
        "--horizon": "3y",
        "--graph": knowledge / "kegg_edges.tsv.gz",
        "--pathways": knowledge / "kegg_symbols.gmt",
        "--diseases": knowledge / "disgenet_curated_2015.tsv.gz",
        "--test": "deseq2" if cohort.expression_flag == "--counts" else "t",
        "--models": "all",
        "--repeats": cohort.repeats,
        "--permutations": cohort.shuffles,
    }
    command = [str(program), "evaluate", "--quiet", *(str(word) for flag in flags.items() for word in flag)]
    for protocol in ("nested", "published"):
        subprocess.run([*command, "--protocol", protocol, "--out", str(out / protocol)], check=True)
    return Results(cohort, out)


def title(results: Results) -> str:
    return f"**{results.cohort.name}**"


def scores(results: Results) -> str:
    nested, published = (
        results.read("metrics", protocol).set_index(["model", "metric"]).to_dict("index")
        for protocol in ("nested", "published")
    )
    rows = [
        [
            f"`{model}`",
            "{mean:.2f} ({low:.2f}–{high:.2f})".format_map(nested[model, "auc"]),
            f"{nested[model, 'auc_shuffled']['mean']:.2f}",
            f"{published[model, 'auc']['mean']:.2f}",
            f"{published[model, 'auc_shuffled']['mean']:.2f}",
            f"{nested[model, 'accuracy']['mean']:.2f}",
            f"{published[model, 'accuracy']['mean']:.2f}",
        ]
        for model in results.read("metrics")["model"].unique()
    ]
    classes = results.read("predictions").drop_duplicates("sample")["class"].value_counts()
    # A t-test scores a gene by its sign, and DESeq2 by its fold change.
    gene_scores = results.read("pathway_genes").query("layer == 'expression'")["score"]
    test = "t-tests" if (gene_scores.abs() == 1).all() else "DESeq2"
    header = ["model", "nested AUC (95%)", "shuffled", "published AUC", "shuffled"]
    return (
        f"{title(results)}: {classes['good']} good and {classes['poor']} poor, so that calling everyone good has "
        f"an accuracy of {classes['good'] / classes.sum():.2f}. {results.cohort.repeats} × 5 folds; "
        f"{results.cohort.shuffles} shuffles. Expression is tested by {test}.\n\n"
    ) + markdown([*header, "nested accuracy", "published accuracy"], rows)


def agreement(cohorts: list[Results]) -> str:
    tables = [results.read("autoencoder_agreement") for results in cohorts]

    def cells(table: pd.DataFrame, kind: str) -> list[str]:
        rows = table[table["comparison"] == kind]
        return [f"{rows['spearman'].mean():.2f}", f"{rows['top10_overlap'].mean():.1f}"]

    header = [
        f"{result.cohort.name}, {measure}" for result in cohorts for measure in ("Spearman", "top 10 shared")
    ]
    rows = [
        [label, *(cell for table in tables for cell in cells(table, kind))]
        for kind, label in COMPARISONS.items()
    ]
    return markdown(["a ranking against", *header], rows)


def pathways(results: Results) -> str:
    chosen = results.read("selected_pathways")
    chosen["name"] = chosen["name"].fillna(chosen["pathway"])
    columns = ["model", "name", "times", "genes", "significant_expression", "significant_methylation"]
    top = chosen[chosen["model"].isin(["idrw", "idrw-da"])].groupby("model").head(5)
    header = ["model", "pathway", f"times in {chosen['folds'].iloc[0]}", "genes", "expression", "methylation"]
    return f"{title(results)}\n\n" + markdown(header, top[columns].to_numpy())


def description(cohorts: list[Results]) -> str:
    def facts(results: Results, protocol: str) -> dict[str, object]:
        order, genes, diseases = (
            results.read(table, protocol) for table in ("overlap_order", "network_genes", "disease_genes")
        )
        rows, columns = (set(order.loc[order["axis"] == axis, "pathway"]) for axis in ("row", "column"))
        of_disease = diseases[diseases["disease"].str.contains(results.cohort.disease, case=False)]
        best = of_disease.sort_values("score", ascending=False, kind="stable")["gene"].drop_duplicates()
        return {
            "pathways of `idrw-da`": len(rows),
            "pathways of `idrw`": len(columns),
            "of both": len(rows & columns),
            "mean Simpson overlap": f"{results.read('overlap', protocol)['simpson'].mean():.2f}",
            f"of the paper's {len(PAPER_PATHWAYS)}, in `idrw-da`'s": len(rows & set(PAPER_PATHWAYS)),
            "genes in the network": len(genes),
            "hubs or methylated": (genes["hub"] | genes["methylated"]).sum(),
            "of those, listed for this cancer": len(best),
            "the best scored": ", ".join(best.head(5)) or "none",
        }

    cases = {
        f"{results.cohort.name}, {protocol}": facts(results, protocol)
        for results in cohorts
        for protocol in ("nested", "published")
    }
    return markdown(["", *cases], pd.DataFrame(cases).itertuples())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "target" / "release" / "oncograph")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        cohorts = [
            evaluate(arguments.program, arguments.data, cohort, Path(out, cohort.name)) for cohort in COHORTS
        ]
        sections = {
            "scores": "\n\n".join(map(scores, cohorts)),
            "agreement": agreement(cohorts),
            "pathways": "\n\n".join(map(pathways, cohorts)),
            "description": description(cohorts),
        }
    rewrite(PAGE, sections)


if __name__ == "__main__":
    main()
