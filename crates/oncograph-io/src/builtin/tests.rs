use std::collections::HashSet;

use super::*;
use crate::gene_ids::symbol;

fn named_edges(list: &EdgeList) -> HashSet<(&str, &str)> {
    list.edges.iter().map(|&(a, b)| (&*list.nodes[a as usize], &*list.nodes[b as usize])).collect()
}

fn assert_current_and_distinct(genes: &[String]) {
    assert_eq!(genes.iter().collect::<HashSet<_>>().len(), genes.len());
    genes.iter().for_each(|gene| assert_eq!(symbol(gene), Some(gene.as_str())));
}

#[test]
fn the_graph_runs_from_upstream_to_downstream() {
    let graph = graph();
    let edges = named_edges(&graph);
    assert_current_and_distinct(&graph.nodes);
    assert!(edges.len() > 30_000 && edges.len() == graph.edges.len());
    assert!(edges.iter().all(|(source, target)| source != target));
    for (upstream, downstream) in [("TP53", "BBC3"), ("BRAF", "MAP2K1"), ("ATM", "CHEK2")] {
        assert!(edges.contains(&(upstream, downstream)), "{upstream} → {downstream}");
        assert!(!edges.contains(&(downstream, upstream)), "{downstream} → {upstream}");
    }
}

#[test]
fn string_has_each_link_once() {
    let string = string();
    let edges = named_edges(&string);
    assert_current_and_distinct(&string.nodes);
    assert!(edges.len() > 100_000 && edges.len() == string.edges.len());
    assert!(edges.iter().all(|(a, b)| a < b) && edges.contains(&("MDM2", "TP53")));
}

#[test]
fn gene_sets_have_names_and_current_members() {
    for (sets, cell_cycle) in [(pathways(), "WP179"), (reactome(), "R-HSA-1640170")] {
        assert!(sets.len() > 800);
        assert_eq!(sets.iter().map(|set| &set.id).collect::<HashSet<_>>().len(), sets.len());
        for set in &sets {
            assert!(!set.name.is_empty() && set.members.len() >= 2, "{}", set.id);
            assert_current_and_distinct(&set.members);
        }
        let set = sets.iter().find(|set| set.id == cell_cycle).unwrap();
        assert_eq!(set.name.to_lowercase(), "cell cycle");
        assert!(set.members.len() > 100 && set.members.iter().any(|gene| gene == "CDK1"));
    }
}

#[test]
fn the_example_tells_tumours_from_normal_lung() {
    let Example { expression, .. } = example();
    assert_current_and_distinct(expression.features());
    assert!(expression.values().iter().all(|value| (0.0..25.0).contains(value)));
    let values = |gene: &str, sample_type: &str| -> Vec<f64> {
        let row = expression.row(expression.features().iter().position(|id| id == gene).unwrap());
        let cells = expression.samples().iter().zip(row);
        cells.filter(|(barcode, _)| &barcode[13..15] == sample_type).map(|(_, &value)| value).collect()
    };
    assert_eq!((values("TP53", "01").len(), values("TP53", "11").len()), (515, 59));
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let log_ratio = |gene| mean(values(gene, "01")) - mean(values(gene, "11"));
    assert!(log_ratio("TOP2A") > 3.0 && log_ratio("AGER") < -5.0);
}

#[test]
fn every_sample_of_the_example_has_a_clinical_row() {
    let Example { expression, mirna, protein, clinical } = example();
    assert_current_and_distinct(protein.features());
    let cell = |name, row| clinical.column(name).unwrap().number(row);
    let ids = clinical.column("patient").unwrap();
    let patients: HashSet<_> = (0..clinical.rows()).filter_map(|row| ids.text(row)).collect();
    for layer in [&expression, &mirna, &protein] {
        assert!(layer.features().len() > 100 && layer.samples().len() > 300);
        assert!(layer.samples().iter().all(|barcode| patients.contains(&barcode[..12])));
    }
    for (name, range) in
        [("os_days", 0.0..=8e3), ("os_event", 0.0..=1.0), ("age", 30.0..=90.0), ("stage", 1.0..=4.0)]
    {
        let known: Vec<f64> = (0..clinical.rows()).filter_map(|row| cell(name, row)).collect();
        assert!(known.len() > 480 && known.iter().all(|value| range.contains(value)), "{name}");
    }
}
