//! What chosen pathways hold: their significant genes and the network among those (the paper's Figure 6).

use std::collections::BTreeMap;

use super::formula::significant;
use super::{GeneStatistics, Member};

/// A gene with more neighbours than this is a hub.
pub const HUB_DEGREE: usize = 4;

/// A gene of a [`GeneNetwork`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NetworkGene {
    /// Its number in the graph.
    pub gene: usize,
    /// The layers in which it is significant.
    pub layers: Vec<usize>,
    /// The pathways that it came from.
    pub pathways: Vec<usize>,
    /// Its neighbours in the network, whichever way the arrows point.
    pub degree: usize,
}

/// The significant genes of some pathways, and the graph's edges among them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GeneNetwork {
    /// In the order of the graph.
    pub genes: Vec<NetworkGene>,
    /// Regulator and target, as positions in `genes`, and whether the arrow also points back. Each pair is here once.
    pub edges: Vec<([u32; 2], bool)>,
}

impl GeneStatistics<'_> {
    /// A pathway's significant nodes, layer by layer.
    pub fn significant_members(&self, pathway: usize) -> Vec<Member> {
        significant(&self.omics.members()[pathway], &self.tests()).copied().collect()
    }
}

impl GeneNetwork {
    /// Joins the given members of each pathway by the graph's sorted `edges`.
    pub fn new(pathways: &[(usize, Vec<Member>)], edges: &[(u32, u32)]) -> Self {
        let mut by_number = BTreeMap::new();
        for (pathway, members) in pathways {
            for &Member { gene, feature } in members {
                let entry =
                    by_number.entry(gene).or_insert_with(|| NetworkGene { gene, ..Default::default() });
                for (list, item) in [(&mut entry.layers, feature.layer), (&mut entry.pathways, *pathway)] {
                    if !list.contains(&item) {
                        list.push(item);
                    }
                }
            }
        }
        let mut genes: Vec<NetworkGene> = by_number.into_values().collect();
        let position =
            |gene: u32| Some(genes.binary_search_by_key(&(gene as usize), |node| node.gene).ok()? as u32);
        let within = |&(from, to): &(u32, u32)| {
            let (ends, is_mutual) =
                ([position(from)?, position(to)?], edges.binary_search(&(to, from)).is_ok());
            (from < to || !is_mutual).then_some((ends, is_mutual))
        };
        let edges: Vec<_> = edges.iter().filter_map(within).collect();
        edges.iter().flat_map(|(ends, _)| ends).for_each(|&end| genes[end as usize].degree += 1);
        Self { genes, edges }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pathway::Feature;

    #[test]
    fn a_pair_counts_once_and_a_loop_not_at_all() {
        let member = |gene, layer| Member { gene, feature: Feature { layer, row: gene } };
        let pathways =
            [(7, vec![member(1, 0), member(3, 0), member(3, 1)]), (2, vec![member(3, 1), member(5, 1)])];
        let network = GeneNetwork::new(&pathways, &[(0, 1), (1, 1), (1, 3), (3, 1), (3, 4), (5, 3)]);
        assert_eq!(network.edges, [([0, 1], true), ([2, 1], false)]);
        assert_eq!(
            network.genes[1],
            NetworkGene { gene: 3, layers: vec![0, 1], pathways: vec![7, 2], degree: 2 }
        );
        assert_eq!((network.genes.len(), network.genes[0].degree, network.genes[2].degree), (3, 1, 1));
    }
}
