//! The providers' own files, against the values of `validation/knowledge_files.py`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use oncograph_io::gene_ids::symbol;
use oncograph_io::read::{GraphOptions, edge_list, gene_sets, graph};

use crate::folder::Folder;

fn shared(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set")).join(name)
}

fn current(id: &str) -> String {
    symbol(id).unwrap_or(id).to_owned()
}

fn pairs(path: &Path) -> BTreeSet<(String, String)> {
    let list = edge_list(path).unwrap().value;
    let genes: Vec<_> = list.nodes.iter().map(|id| current(id)).collect();
    list.edges.iter().map(|&(a, b)| (genes[a as usize].clone(), genes[b as usize].clone())).collect()
}

#[test]
#[ignore = "needs the shared cohorts"]
fn pathway_commons_and_reactome() {
    let sif = shared("formats/pathwaycommons/PathwayCommons9.All.hgnc.every300th.sif");
    let interactions = shared("formats/reactome/FIsInGene_2021_with_annotations.head.rebuilt.txt");
    assert_eq!([&sif, &interactions].map(|path| edge_list(path).unwrap().value.edges.len()), [4869, 5041]);
    let edges = pairs(&sif);
    let has = |a: &str, b: &str| edges.contains(&(a.into(), b.into()));
    assert!(has("A2M", "RHOT2") && !has("RHOT2", "A2M") && has("AAAS", "NUP160") && has("NUP160", "AAAS"));
    let sets = gene_sets(&shared("formats/reactome/ReactomePathways.head.gmt")).unwrap().value;
    assert_eq!((sets.len(), sets.iter().map(|set| set.members.len()).sum()), (200, 7448));
    assert_eq!((&*sets[0].id, &*sets[0].name), ("R-HSA-164843", "2-LTR circle formation"));
}

#[test]
#[ignore = "needs the shared cohorts"]
fn string_links() {
    let detailed = shared("formats/string/9606.protein.links.detailed.v12.0.head.txt");
    let plain = shared("formats/string/9606.protein.links.v12.0.head.txt");
    // The info file beside them is cut to six rows.
    assert!(edge_list(&detailed).unwrap_err().to_string().contains("whole info file"));
    let folder = Folder::new();
    let links = fs::read_to_string(&detailed).unwrap();
    let names: String = links
        .split_whitespace()
        .filter(|id| id.starts_with("9606."))
        .map(|id| format!("{id}\t{}\t1\t-\n", &id[5..]))
        .collect();
    let real = fs::read_to_string(shared("formats/string/9606.protein.info.v12.0.six_rows.txt")).unwrap();
    let (header, rows) = real.split_once('\n').unwrap();
    folder.write("info", format!("{header}\n{names}{rows}"));
    for (path, min_score, edges, total) in
        [(&detailed, None, 21, 17.018), (&detailed, Some(0.4), 125, 72.487), (&plain, Some(0.4), 6, 3.26)]
    {
        let list = graph(
            path,
            GraphOptions { min_score, string_info: Some(&folder.path("info")), as_written: false },
        )
        .unwrap()
        .value;
        assert_eq!((list.edges.len(), &*list.nodes[0]), (edges, "ARF5"));
        assert!((list.scores.unwrap().iter().sum::<f64>() - total).abs() < 1e-9);
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn gpml_agrees_with_another_extraction() {
    let sets = gene_sets(&shared("formats/wikipathways")).unwrap().value;
    let theirs = gene_sets(&shared("knowledge/wikipathways.gmt")).unwrap().value;
    assert_eq!(sets.len(), 4);
    for (set, (id, labels)) in
        sets.iter().zip([("WP179", 121), ("WP4172", 342), ("WP534", 47), ("WP707", 69)])
    {
        assert!(set.id == id && set.members.len().abs_diff(labels) <= 3, "{id}: {}", set.members.len());
        // That extraction lacks a pathway in which no arrow joins two genes.
        let Some(listed) = theirs.iter().find(|other| other.id == id).map(|other| &other.members) else {
            continue;
        };
        let found = listed.iter().filter(|gene| set.members.contains(&current(gene))).count();
        assert!(found as f64 > 0.9 * listed.len() as f64, "{id}: {found} of {}", listed.len());
    }
    let glycolysis = pairs(&shared("formats/wikipathways/WP534.gpml"));
    let has = |a: &str, b: &str| glycolysis.contains(&(a.into(), b.into()));
    assert!(has("HK1", "GPI") && has("GPI", "PFKM") && has("ENO1", "PKLR") && !has("HK1", "ALDOA"));
    let damage = pairs(&shared("formats/wikipathways/WP707.gpml"));
    assert!(
        damage.contains(&("ATM".into(), "CHEK2".into())) && !damage.contains(&("CHEK2".into(), "ATM".into()))
    );
}

#[test]
#[ignore = "needs the shared cohorts"]
fn all_of_kegg_has_most_edges_of_the_published_graph() {
    let archive =
        PathBuf::from(std::env::var_os("ONCOGRAPH_KGML").expect("ONCOGRAPH_KGML is set, as by .ci/run"));
    assert!(gene_sets(&archive).unwrap().notes.contains(&"pathways in KGML: 357".to_owned()));
    let (ours, published) = (pairs(&archive), pairs(&shared("knowledge/kegg_edges.tsv.gz")));
    assert_eq!((ours.len(), edge_list(&archive).unwrap().value.nodes.len()), (96_213, 6769));
    let flipped = |(a, b): &(String, String)| (b.clone(), a.clone());
    let found = published.intersection(&ours).count();
    let only_reversed = published.difference(&ours).filter(|edge| ours.contains(&flipped(edge))).count();
    let is_one_way = |edge: &&(String, String)| {
        !published.contains(&flipped(edge)) && ours.contains(*edge) != ours.contains(&flipped(edge))
    };
    let one_way: Vec<_> = published.iter().filter(is_one_way).collect();
    let same = one_way.iter().filter(|edge| ours.contains(**edge)).count();
    let figures = format!(
        "{found} of {}, {only_reversed} reversed; {same} of {} one way",
        published.len(),
        one_way.len()
    );
    assert!(
        found as f64 > 0.6 * published.len() as f64 && same as f64 > 0.9 * one_way.len() as f64,
        "{figures}"
    );
}

#[test]
#[ignore = "needs the shared cohorts"]
fn inspect_knows_each_kind() {
    let files = [
        ("wikipathways", "edges"),
        ("wikipathways/WP707.gpml", "edges"),
        ("pathwaycommons/PathwayCommons9.All.hgnc.every300th.sif", "edges"),
        ("reactome/FIsInGene_2021_with_annotations.head.rebuilt.txt", "edges"),
        ("reactome/ReactomePathways.head.gmt", "gene-sets"),
        ("string/9606.protein.links.v12.0.head.txt", "edges"),
    ];
    for (file, kind) in files {
        let facts =
            oncograph::files::Inspect { file: shared(&format!("formats/{file}")), ..Default::default() }
                .facts();
        assert_eq!(facts.unwrap()["kind"], kind, "{file}");
    }
}
