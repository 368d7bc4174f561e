//! SIF, Reactome, WikiPathways and STRING.

use oncograph_core::data::EdgeList;

use super::{assert_refused, load, value};
use crate::read::{Content, GraphOptions, any, edge_list, gene_sets, graph};

/// The edges as `A>B`, sorted.
pub fn arrows(list: &EdgeList) -> String {
    let arrow = |&(a, b): &(u32, u32)| format!("{}>{}", list.nodes[a as usize], list.nodes[b as usize]);
    let mut arrows: Vec<_> = list.edges.iter().map(arrow).collect();
    arrows.sort();
    arrows.join(" ")
}

#[test]
fn sif_has_several_targets_and_lone_nodes() {
    for text in [
        "Z\nA pd B C D\nB pd C\n",
        "A\tphosphorylates\tB\tC\tD\nZ\nB\tmarks\tC\t0.5\n",
        "A,1,B,C,D\nB,-1,C,,\n",
    ] {
        assert_eq!(arrows(&value(edge_list, text)), "A>B A>C A>D B>C", "{text:?}");
    }
    assert_refused(edge_list, "A pd B\nB pd C\nC pd\n", "line 3: `C pd` lacks");
}

#[test]
fn pathway_commons_has_mutual_and_chemical_relations() {
    let rows = "X\tchemical-affects\tA\nA\tin-complex-with\tB\nB\tcontrols-expression-of\tC\nCHEBI:1\tinteracts-with\tC\n";
    let extended = format!(
        "PARTICIPANT_A\tINTERACTION_TYPE\tPARTICIPANT_B\tSOURCE_DB\n{}\nPARTICIPANT\tPARTICIPANT_TYPE\nA\tProtein\n",
        rows.replace('\n', "\tpid\n")
    );
    for text in [rows, &extended, &format!("source\tinteraction\ttarget\n{rows}")] {
        let loaded = load(edge_list, text).unwrap();
        assert_eq!(arrows(&loaded.value), "A>B B>A B>C", "{text:?}");
        assert!(loaded.notes.concat().contains("2 with chemicals"));
    }
}

#[test]
fn reactome_says_which_way_an_interaction_runs() {
    let rows = ["->", "-|", "<-", "|-", "-", "|->"]
        .iter()
        .zip(1..)
        .map(|(arrow, i)| format!("A\tB{i}\tx; y\t{arrow}\t1.00\n"));
    let text = format!("Gene1\tGene2\tAnnotation\tDirection\tScore\n{}", rows.collect::<String>());
    let list = value(edge_list, &text);
    assert_eq!(arrows(&list), "A>B1 A>B2 A>B5 A>B6 B3>A B4>A B5>A B6>A");
    assert_eq!(list.scores.unwrap().len(), 8);
    assert_refused(edge_list, text.replace("-|", "#NAME?"), "line 3, column 4: `#NAME?`");
}

#[test]
fn gene_sets_have_the_providers_ids() {
    let text = "Death\tR-HSA-12\tReactome Pathway\tBAX\nDeath\tR-HSA-13\tBAX\n5% O2%WikiPathways_20250110%WP9%Homo sapiens\thttps://x\t581\n";
    let read: Vec<_> = value(gene_sets, text)
        .iter()
        .map(|set| format!("{}|{}|{}", set.id, set.name, set.members.concat()))
        .collect();
    assert_eq!(read, ["R-HSA-12|Death|BAX", "R-HSA-13|Death|BAX", "WP9|5% O2|581"]);
}

#[test]
fn reactome_maps_ids_to_gene_sets() {
    let row =
        |(id, pathway)| format!("{id}\tR-{pathway}\thttps://x/#/R-{pathway}\tCell death \tTAS\tA species\n");
    let text = [("P04637", "HSA-1"), ("P02340", "MMU-1"), ("Q07812", "HSA-1"), ("P04637", "HSA-1")]
        .map(row)
        .concat();
    let sets = value(gene_sets, &text);
    let read: Vec<_> = sets.iter().map(|set| (&*set.id, &*set.name, set.members.join(" "))).collect();
    assert_eq!(read, [("R-HSA-1", "Cell death", "P04637 Q07812".into())]);
    assert_eq!(value(|path| any(path, None, Default::default()), &text), Content::GeneSets(sets));
    assert_refused(gene_sets, text + "P1\tR-HSA-2\n", "line 5");
}

#[test]
fn string_is_named_by_its_info_file_and_cut_by_score() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let rows = "9606.P1 9606.P2 900 700\n9606.P2 9606.P3 900 699\n9606.P1 9606.P4 0 999\n";
    let links =
        write("9606.protein.links.v12.0.txt", &format!("protein1 protein2 fusion combined_score\n{rows}"));
    assert!(edge_list(&links).unwrap_err().to_string().contains("`string_info`"));
    let info =
        "#string_protein_id\tpreferred_name\tannotation\n9606.P1\tA\ta \"b\"\n9606.P2\tB\tb\n9606.P3\tC\tc\n";
    write("9606.protein.info.v12.0.txt", info);
    let older = write("9606.protein.info.v11.5.txt", &info.replace("\tA\t", "\tZ\t"));
    let list = edge_list(&links).unwrap().value;
    assert_eq!((arrows(&list), list.scores), ("A>B".into(), Some(vec![0.7])));
    let options = GraphOptions { min_score: Some(0.4), string_info: Some(&older), as_written: false };
    assert_eq!(arrows(&graph(&links, options).unwrap().value), "B>C Z>B");
    let scored = write("scored.csv", "from,to,score\nA,B,0.39\nB,C,0.4\n");
    assert_eq!(graph(&scored, options).unwrap().value.nodes, ["B", "C"]);
}

#[test]
fn a_matrix_is_no_graph() {
    let matrices = [
        "gene\tsample1\tsample2\nTP53\t1.5\t2.5\nATM\t3.5\t1\n",
        "gene\tsample1\tsample2\nTP53\t15\t25\nATM\t35\t1\n",
        "gene\tS1\tS2\n7157\t15\t25\n472\t35\t1\n",
        "Hugo_Symbol\tEntrez_Gene_Id\tS1\nTP53\t7157\t1.5\nATM\t472\t2\n",
        "gene_id\tgene_name\tS1\tS2\tS3\nENSG1\tTP53\t1\t2\t3\nENSG2\tATM\t4\t5\t6\n",
        "TP53\t12\nATM\t0\n",
    ];
    matrices.iter().for_each(|text| assert_refused(edge_list, text, "a matrix of numbers"));
    for text in ["7157\t472\t0.5\n472\t581\t0.7\n", "gene_a,gene_b,r,p\n7157,472,0.5,0.1\n472,581,0.7,0.1\n"]
    {
        assert_eq!(arrows(&value(edge_list, text)), "472>581 7157>472");
    }
}
