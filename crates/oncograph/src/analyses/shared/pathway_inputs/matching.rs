//! The graph and the pathways, matched to the layers' features.

use foldhash::HashMap;
use oncograph_core::data::{EdgeList, GeneSet, pick};
use oncograph_core::pathway::Knowledge;
use oncograph_core::{Result, ensure};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::words::{count, thousands};

use super::InputLayer;
use crate::cohort::{Cohort, require_overlap};
use crate::study::LayerKind;

/// Numbers the graph's genes, and finds them in each layer and pathway. An extra layer that is not of genes gets none.
pub(crate) fn match_knowledge(
    cohort: &Cohort,
    layers: &mut [InputLayer],
) -> Result<(Knowledge, Vec<GeneSet>)> {
    ensure!(
        !layers.is_empty(),
        "the walk needs a layer of genes; give ⟨counts⟩, ⟨expression⟩, ⟨methylation⟩, ⟨cnv⟩, ⟨mutations⟩ or ⟨layer⟩"
    );
    let ((graph, graph_name), (sets, sets_name)) = (cohort.graph()?, cohort.pathways()?);
    let (graph_name, sets_name) = (graph_name.name, sets_name.name);
    let (genes, edges) = in_order(&graph);
    for (position, input) in layers.iter_mut().enumerate() {
        input.feature_of_gene = GeneIndex::new(&input.features).find_all(&genes);
        let (name, file) = (&input.layer.name, input.layer.path.display().to_string());
        match require_overlap(&input.feature_of_gene, (&file, &input.features), (&graph_name, &genes)) {
            Err(_) if matches!(input.layer.kind, LayerKind::Other | LayerKind::Mutations) && position > 0 => {
                input.feature_of_gene.clear();
                cohort.note(format!(
                    "{name}: left out of the walk, since its features are not genes of {graph_name}"
                ));
            }
            overlap => {
                overlap?;
                let found = thousands(input.feature_of_gene.iter().flatten().count());
                cohort.note(format!(
                    "{name}: measures {found} of the {} of {graph_name}",
                    count(genes.len(), "gene")
                ));
            }
        }
    }

    let (members, of_sets) = distinct_members(&sets);
    let found = GeneIndex::new(&genes).find_all(&members);
    require_overlap(&found, (&sets_name, &members), (&graph_name, &genes))?;
    let in_graph = |(set, nodes): (GeneSet, Vec<usize>)| {
        let mut nodes: Vec<u32> =
            nodes.into_iter().filter_map(|member| Some(found[member]? as u32)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let is_measured = |&gene: &u32| {
            layers.iter().any(|layer| layer.feature_of_gene.get(gene as usize).is_some_and(Option::is_some))
        };
        nodes.iter().any(is_measured).then_some((nodes, set))
    };
    let all = sets.len();
    let (pathways, sets): (Vec<_>, Vec<_>) = sets.into_iter().zip(of_sets).filter_map(in_graph).unzip();
    ensure!(
        !sets.is_empty(),
        "no pathway of {sets_name} has a gene that is both measured and in {graph_name}; give other ⟨pathways⟩"
    );
    cohort.note(format!(
        "{sets_name}: {} of {} have a measured gene in the graph",
        thousands(sets.len()),
        count(all, "pathway")
    ));
    Ok((Knowledge { genes: genes.len(), edges, pathways }, sets))
}

/// The ids that are in any set, and for each set the positions of its own among them.
pub(crate) fn distinct_members(sets: &[GeneSet]) -> (Vec<String>, Vec<Vec<usize>>) {
    let (mut ids, mut positions) = (Vec::new(), HashMap::default());
    let mut position = |id| {
        *positions.entry(id).or_insert_with(|| {
            ids.push(String::clone(id));
            ids.len() - 1
        })
    };
    let of_sets = sets.iter().map(|set| set.members.iter().map(&mut position).collect()).collect();
    (ids, of_sets)
}

/// The genes and the distinct edges in an order that does not depend on the file's.
fn in_order(graph: &EdgeList) -> (Vec<String>, Vec<(u32, u32)>) {
    let mut order: Vec<usize> = (0..graph.nodes.len()).collect();
    order.sort_by_key(|&node| &graph.nodes[node]);
    let mut rank = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&node, position)| rank[node] = position);
    let mut edges: Vec<(u32, u32)> =
        graph.edges.iter().map(|&(from, to)| (rank[from as usize], rank[to as usize])).collect();
    edges.sort_unstable();
    edges.dedup();
    (pick(&graph.nodes, &order), edges)
}
