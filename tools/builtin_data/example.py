"""The TCGA-LUAD example. Features are chosen from the measurements alone, never by an outcome."""

from pathlib import Path

import numpy as np
import pandas as pd

from .encode import Row
from .genes import Genes

GENE_COUNT = 6000
TUMOUR, NORMAL = "01", "11"
# A typing error, and a protein whose usual name is the symbol of another gene.
MISLABELLED_ANTIBODIES = {"GUSP4": "DUSP4", "PDK1": "PDPK1"}
STAGES = {"I": "1", "II": "2", "III": "3", "IV": "4"}


def samples(table: pd.DataFrame, *types: str) -> pd.DataFrame:
    """The columns whose barcodes have these sample types."""
    return table[sorted(name for name in table.columns if name.startswith("TCGA") and name[13:15] in types)]


def detected(table: pd.DataFrame) -> pd.DataFrame:
    """log2(x + 1) of the features that are above zero in at least 80% of the tumours."""
    table = samples(table, TUMOUR, NORMAL)
    return table[(samples(table, TUMOUR) > 0).mean(axis=1) >= 0.8].add(1).apply(np.log2)


def expression(files: list[Path], genes: Genes, graph_genes: set[str]) -> pd.DataFrame:
    """The graph's genes, and then those that vary most among the tumours."""
    table = pd.read_csv(files[0], sep="\t", dtype={"EntrezID": str})
    table.index = pd.Index(table["EntrezID"].map(genes.entrez))
    table = detected(table[table.index.notna() & ~table.index.duplicated()])
    variance = samples(table, TUMOUR).var(axis=1).round(9).to_dict()
    ranked = sorted(table.index, key=lambda gene: (gene not in graph_genes, -variance[gene], gene))
    return table.loc[sorted(ranked[:GENE_COUNT])]


def mirna(files: list[Path]) -> pd.DataFrame:
    """Precursor miRNAs, from reads per million."""
    return detected(pd.read_csv(files[1], sep="\t", index_col=0)).sort_index()


def protein(files: list[Path], genes: Genes) -> pd.DataFrame:
    """For each gene its most complete antibody to total protein, if that covers half of the tumours."""
    table = pd.read_csv(files[2], sep="\t")
    table["gene"] = table["GeneSymbol"].replace(MISLABELLED_ANTIBODIES).map(genes.symbol, na_action="ignore")
    table["missing"] = samples(table, TUMOUR).isna().mean(axis=1)
    modified = table["ProteinAntibody"].str.contains(r"(?i)_p[STY]\d|cleaved|acetyl-")
    table = table[table["gene"].notna() & ~modified & (table["missing"] <= 0.5)]
    table = table.sort_values(["gene", "missing", "ProteinAntibody"]).drop_duplicates("gene")
    return samples(table.set_index("gene"), TUMOUR, NORMAL)


def clinical(files: list[Path]) -> list[Row]:
    """Patient, days of survival, event, age, sex and stage. A missing cell is empty."""
    table = pd.read_csv(files[3], sep="\t", skiprows=[1, 2], dtype=str, keep_default_na=False)
    rows: list[Row] = []
    for _, patient in table.sort_values("bcr_patient_barcode").iterrows():
        event = {"Alive": "0", "Dead": "1"}[patient["vital_status"]]
        days = patient["death_days_to" if event == "1" else "last_contact_days_to"]
        age = patient["age_at_initial_pathologic_diagnosis"]
        stage = patient["ajcc_pathologic_tumor_stage"].removeprefix("Stage ").rstrip("AB")
        days, age = (cell if cell.isdigit() else "" for cell in (days, age))
        sex = patient["gender"].lower()
        rows.append([patient["bcr_patient_barcode"], days, event, age, sex, STAGES.get(stage, "")])
    return rows
