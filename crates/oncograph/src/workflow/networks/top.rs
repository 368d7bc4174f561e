//! The head of the group network: Tables 1 and 2 of Lee et al., and the pathways of the top genes.

use oncograph_core::data::{Table, pick};
use oncograph_core::patient::propagation::{TOP_SHARE, top_share};
use oncograph_core::patient::{Class, GroupEdge, GroupNetwork, Networks};

use crate::Analysis;
use crate::workflow::enrichment::{Enrichment, JointTest, Members, Ranking};
use crate::workflow::graph_tables::{class_column, edge_table, strongest};

/// The length of the paper's tables.
const ROWS: usize = 10;

/// The tables, and the genes from the greatest mean ΔPCC down.
pub(super) struct Top {
    genes: Table,
    pairs: Table,
    order: Vec<usize>,
    /// The number of them that are tested for enrichment.
    top: usize,
    /// Against normals, whether the patients depart from them in each pathway.
    departure: Option<JointTest>,
}

impl Top {
    pub fn new(networks: &Networks, group: &GroupNetwork, members: &[Members]) -> Self {
        let deltas: Vec<f64> = group.genes.iter().map(|gene| gene.mean_delta).collect();
        let (order, top) = (top_share(&deltas, 1.0), top_share(&deltas, TOP_SHARE).len());
        let first = &order[..ROWS.min(order.len())];
        let genes = Table::new()
            .text("gene", pick(networks.genes(), first))
            .counts("rank", 1..=first.len())
            .numbers("mean_delta", first.iter().map(|&gene| group.genes[gene].mean_delta));

        let share = |edge: &GroupEdge| f64::from(commoner(edge).1) / f64::from(edge.patients());
        let mut best = strongest(group.edges.iter().map(share), ROWS);
        best.retain(|&k| share(&group.edges[k]) > 0.0);
        let edges = pick(&group.edges, &best);
        let pairs = edge_table(&networks.genes().into(), best.iter().map(|&k| networks.edges()[k].genes))
            .with("class", class_column(edges.iter().map(|edge| Some(commoner(edge).0))))
            .counts("patients", edges.iter().map(|edge| commoner(edge).1 as usize))
            .numbers("share", edges.iter().map(share));
        let departure = networks.method().needs_normals().then(|| {
            let groups: Vec<&[usize]> = members.iter().map(|(_, genes)| &genes[..]).collect();
            JointTest { column: "p_reference", p: networks.departure_p(&groups), draws: None }
        });
        Self { genes, pairs, order, top, departure }
    }

    /// Adds `top_genes`, `top_pairs`, and the `enrichment` of the top tenth of the genes.
    pub fn add_to(
        self,
        analysis: Analysis,
        genes: &[String],
        enrichment: &Enrichment,
        members: &[Members],
    ) -> Analysis {
        let analysis = analysis.with_table("top_genes", self.genes).with_table("top_pairs", self.pairs);
        let ranking = Ranking { genes, order: &self.order, top: self.top };
        enrichment.add_to(analysis, members, ranking, self.departure)
    }
}

/// Gained or lost, whichever more patients have, and their number.
fn commoner(edge: &GroupEdge) -> (Class, u32) {
    let [gained, lost] = [Class::Gained, Class::Lost].map(|class| (class, edge.counts[class as usize]));
    if lost.1 > gained.1 { lost } else { gained }
}
