use oncograph_core::data::EdgeList;

use super::{assert_refused, load, value};
use crate::read::{edge_list, gene_sets};

#[test]
fn a_header_is_never_an_edge() {
    let expected = EdgeList::from_pairs([("TP53", "MDM2"), ("EGFR", "GRB2")]);
    let headers = [
        "",
        "source\ttarget\n",
        "FROM\tTO\n",
        "Gene A\tGene B\n",
        "#node1\tnode2\n",
        "kinase\tsubstrate\n",
        "V1\tV2\n",
        "0\t1\n",
    ];
    for header in headers {
        assert_eq!(value(edge_list, &format!("{header}TP53\tMDM2\nEGFR\tGRB2\n")), expected, "{header:?}");
    }
    let layouts = [
        "gene_a\tgene_b\tr\nTP53\tMDM2\t-0.9\nEGFR\tGRB2\t0.85\n",
        "target,source\nMDM2,TP53\nGRB2,EGFR\n",
        ",a,b\n0,TP53,MDM2\n1,EGFR,GRB2\n",
        "TP53 pp MDM2\nEGFR pp GRB2\n",
        "TP53,,MDM2,3\nEGFR,,GRB2,4\n",
        "\"from\" \"to\"\n\"1\" \"TP53\" \"MDM2\"\n\"2\" \"EGFR\" \"GRB2\"\n",
    ];
    for text in layouts {
        assert_eq!(value(edge_list, text), expected, "{text:?}");
    }
}

#[test]
fn the_first_edge_is_never_a_header() {
    for first in ["ID1\tID2", "SRC\tTF", "A\tB", "gene1\tgene2", "hsa-miR-21-5p\tC1orf112", "7157\t4193"] {
        assert_eq!(value(edge_list, &format!("{first}\ngene3\tgene4\n")).edges.len(), 2, "{first}");
    }
}

#[test]
fn scores_are_confidences() {
    let scores = |text| value(edge_list, text).scores;
    assert_eq!(scores("protein1 protein2 combined_score\nA B 900\nB C 150\n"), Some(vec![0.9, 0.15]));
    assert_eq!(scores("Weight;a;b\n0,5;A;B\n1;B;C\n"), Some(vec![0.5, 1.0]));
    let loaded = load(edge_list, "a,b,weight\nA,B,-3\n").unwrap();
    assert!(
        loaded.value.scores.is_none() && loaded.notes.iter().any(|note| note.contains("ignored the scores"))
    );
    assert_refused(edge_list, "a,b,score\nA,B,0.5\nB,C,high\n", "line 3, column 3: `high`");
    assert_refused(edge_list, "A,B\nB,C\nD\n", "line 3, column 2");
    assert_refused(edge_list, "TP53\nMDM2\n", "two columns");
}

#[test]
fn nodes_are_numbered_in_file_order_across_blocks() {
    let pairs: Vec<_> = (0..300_000u64)
        .map(|i| (format!("N{}", i / 7), "N".repeat(i as usize % 14) + &(i * i % 50_021).to_string()))
        .collect();
    let text: String = pairs.iter().map(|(source, target)| format!("{source}\t{target}\n")).collect();
    assert!(value(edge_list, &text) == EdgeList::from_pairs(pairs.iter().map(|(a, b)| (&**a, &**b))));
}

#[test]
fn gene_sets_keep_each_member_once() {
    let text = "P1\tCell cycle, late\tA\tB\tA\t\t\r\n\nP2\tna\tC\nP3\tno genes\nP2\tna\tC\n";
    let sets = value(gene_sets, text);
    let read: Vec<_> = sets.iter().map(|set| (&*set.id, &*set.name, set.members.join(" "))).collect();
    assert_eq!(read, [("P1", "Cell cycle, late", "A B".into()), ("P2", "", "C".into())]);
    assert_eq!(value(gene_sets, "P1,\"Cell cycle, late\",A,B\nP2,,C,\n"), sets);
    assert_refused(gene_sets, "P1\t\tA\nP1\t\tB\n", "line 2, column 1: the gene set `P1` is also on line 1");
    assert_refused(gene_sets, "A\nB\n", "no line holds a gene set");
}
