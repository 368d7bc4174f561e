//! Which gene an id is.

use super::*;
use crate::folder::Folder;
use crate::layouts::{assert_refused, converted};

const GENES: [&str; 6] = ["TP53", "EGFR", "AKT1", "MTOR", "KRAS", "MYC"];

/// The walk weights of `pathways`, in ascending order, for six genes under these ids.
fn weights(folder: &Folder, ids: [&str; 6], graph: &str) -> Vec<f64> {
    write_cohort(folder, ids);
    folder.write("graph", graph);
    folder.run(
        "pathways --expression in --clinical clinical --class group --graph graph --pathways sets --out out",
    );
    let mut weights = folder.numbers("out/gene_weights.tsv", "walk_weight");
    weights.sort_by(f64::total_cmp);
    weights
}

fn write_cohort(folder: &Folder, ids: [&str; 6]) {
    let header = (0..20).map(|sample| format!("\tS{sample}")).collect::<String>();
    let value = |gene: usize, sample: usize| 5.5 + ((sample * sample + 3) * (gene + 2) % 23) as f64 / 9.0;
    let row = |gene: usize| (0..20).map(|sample| format!("\t{}", value(gene, sample))).collect::<String>();
    let rows: String = (0..6).map(|gene| format!("{}{}\n", ids[gene], row(gene))).collect();
    folder.write("in", format!("gene{header}\n{rows}"));
    let groups: String = (0..20).map(|sample| format!("S{sample}\t{}\n", ["x", "y"][sample % 2])).collect();
    folder.write("clinical", format!("sample\tgroup\n{groups}"));
    folder.write("sets", "one\tna\tTP53\tEGFR\tAKT1\tMTOR\tKRAS\tMYC\n");
}

#[test]
fn joined_ids_and_two_spellings_in_a_graph_give_the_plain_result() {
    let folder = Folder::new();
    let graph = "source\ttarget\nEGFR\tKRAS\nKRAS\tMTOR\n@\tAKT1\nAKT1\tTP53\nTP53\tMYC\n";
    let plain = weights(&folder, GENES, &graph.replace('@', "MTOR"));
    assert_eq!(plain.len(), 6);
    for spelling in ["mtor", "FRAP1", "2475", "MTOR\tmtor\nmtor"] {
        assert_eq!(weights(&folder, GENES, &graph.replace('@', spelling)), plain, "{spelling}");
    }
    let joined = [
        "ENSG00000141510|TP53",
        "ENSG00000146648.18_EGFR",
        "AKT1 (207)",
        "MTOR..2475.",
        "P01116",
        "HGNC:7553",
    ];
    assert_eq!(weights(&folder, joined, &graph.replace('@', "MTOR")), plain);
}

#[test]
fn mouse_genes_and_probes_are_not_matched_to_human_genes() {
    let folder = Folder::new();
    let command = "pathways --expression in --clinical clinical --class group --out out";
    write_cohort(&folder, ["Trp53", "Egfr", "Akt1", "Mtor", "Kras", "Myc"]);
    assert_refused(&folder, command, "mouse or rat symbols such as Akt1");
    write_cohort(&folder, ["1_at", "2_at", "3_at", "4_at", "5_at", "6_at"]);
    assert_refused(&folder, command, "with --probes");
    folder.write("probes", "^PLATFORM = GPL1\n!platform_table_begin\nID\tGene Symbol\n1_at\tTP53\n2_at\tMYC\n!platform_table_end\n");
    let cohort = load(Study {
        expression: Some(folder.path("in").into()),
        probes: Some(folder.path("probes").into()),
        ..Study::default()
    });
    assert_eq!(cohort.layers[0].features(), ["MYC", "TP53"]);
}

#[test]
fn probes_find_their_genes_with_or_without_a_suffix() {
    let folder = Folder::new();
    for (in_data, in_table) in [("", "_TC21"), ("_BC11", ""), ("_TC21", "_TC21")] {
        folder.write("in", format!("probe\tA\ncg01{in_data}\t0.25\ncg02{in_data}\t0.75\n"));
        folder.write(
            "manifest",
            format!(
                "[Assay]\nIlmnID,Name,UCSC_RefGene_Name\ncg01{in_table},cg01,TP53\ncg02{in_table},cg02,TP53\n"
            ),
        );
        assert_eq!(converted(&folder, "in --probes manifest"), "feature\tA\nTP53\t0.5\n");
    }
    folder.write("in", "ENTITY_STABLE_ID\tNAME\tDESCRIPTION\tTRANSCRIPT_ID\tA\ncg01\tTP53\tBody\tNM_1\t0.25\ncg02\tTP53;WRAP53\tTSS200\tNM_2\t0.75\n");
    let cohort = load(Study { methylation: Some(folder.path("in").into()), ..Study::default() });
    assert_eq!(cohort.layers[0].features(), ["TP53", "WRAP53"]);
    assert_eq!(cohort.layers[0].values.values(), [0.5, 0.75]);
}

#[test]
fn proteins_in_a_drawing_are_genes_and_refuted_pairs_no_targets() {
    let folder = Folder::new();
    let node = |label, database, id| {
        format!(
            "<DataNode TextLabel='{label}' Type='Protein'><Xref Database='{database}' ID='{id}'/></DataNode>"
        )
    };
    let nodes = [node("p53", "Uniprot-TrEMBL", "P04637"), node("c-Myc", "HGNC", "7553")].concat();
    folder.write("in.gpml", format!("<Pathway Name='x' Version='WP1_r1'>{nodes}</Pathway>\n"));
    assert_eq!(
        converted(&folder, "in.gpml --kind gene-sets"),
        "set\tname\tgene\nWP1\tx\tMYC\nWP1\tx\tTP53\n"
    );
    let rows = "hsa-miR-1,A,Functional MTI (Weak)\nhsa-miR-1,B,Non-Functional MTI\nhsa-miR-1,C,Non-Functional MTI (Weak)\n";
    folder.write("in", format!("miRNA,Target Gene,Support Type\n{rows}"));
    assert_eq!(converted(&folder, "in"), "mirna\tgene\nhsa-miR-1\tA\n");
}
