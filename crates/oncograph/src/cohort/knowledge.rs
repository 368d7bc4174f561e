//! The prior knowledge of a study: the user's files, or what is built in.

use std::path::Path;

use oncograph_core::data::{EdgeList, GeneSet};

use oncograph_io::{Input, builtin, gene_ids, read};

use oncograph_results::statements::Source;

use super::Cohort;
use crate::study::REACTOME;
use oncograph_core::{Result, unsuitable};
use oncograph_io::words::{count, list};

/// Two lists of genes that share less than this part of the shorter one use different kinds of id.
pub(super) const LEAST_OVERLAP: f64 = 0.05;

/// Some knowledge, and the name that messages give it.
pub(crate) type Named<T> = (T, Source);

impl Cohort {
    /// The directed gene graph.
    pub(crate) fn graph(&self) -> Result<Named<EdgeList>> {
        self.edges_or(&self.study.graph, || (builtin::graph(), Source::built_in("the built-in graph")))
    }

    /// The protein interactions.
    pub(crate) fn interactions(&self) -> Result<Named<EdgeList>> {
        self.edges_or(&self.study.ppi, || {
            (builtin::string(), Source::built_in("the built-in STRING network"))
        })
    }

    /// The graph in a user's file.
    pub(crate) fn edges_in(&self, path: &Input) -> Result<Named<EdgeList>> {
        let options = read::GraphOptions {
            as_written: false,
            min_score: self.study.min_score,
            string_info: self.study.string_info.as_deref(),
        };
        let mut graph = self.read(path, |path| read::graph(path, options))?;
        let best = self.best_spellings(path, &graph.nodes);
        merge_nodes(&mut graph, &best);
        Ok((graph, Source::from(&**path)))
    }

    /// The pathways, in the order of their ids.
    pub(crate) fn pathways(&self) -> Result<Named<Vec<GeneSet>>> {
        let (mut sets, name) = match &self.study.pathways {
            None => (builtin::pathways(), Source::built_in("the built-in pathways")),
            Some(path) if **path == *Path::new(REACTOME) => {
                (builtin::reactome(), Source::built_in("the built-in Reactome sets"))
            }
            Some(path) => (self.sets_in(path)?, Source::from(&**path)),
        };
        sets.sort_by(|a, b| a.id.cmp(&b.id));
        Ok((sets, name))
    }

    /// The sets in a user's file, with one spelling for each gene.
    fn sets_in(&self, path: &Input) -> Result<Vec<GeneSet>> {
        let mut sets = self.read(path, read::gene_sets)?;
        let members: foldhash::HashSet<&String> = sets.iter().flat_map(|set| &set.members).collect();
        let mut ids: Vec<String> = members.into_iter().cloned().collect();
        ids.sort_unstable();
        let best = ids.iter().zip(self.best_spellings(path, &ids)).map(|(id, best)| (id, &ids[best]));
        let respelled: foldhash::HashMap<&String, &String> = best.filter(|(id, best)| id != best).collect();
        for set in sets.iter_mut().filter(|set| set.members.iter().any(|id| respelled.contains_key(id))) {
            let mut seen = foldhash::HashSet::default();
            let members = set.members.iter().map(|id| respelled.get(id).copied().unwrap_or(id));
            set.members = members.filter(|id| seen.insert(*id)).cloned().collect();
        }
        Ok(sets)
    }

    fn best_spellings(&self, path: &Path, ids: &[String]) -> Vec<usize> {
        let best = gene_ids::best_spellings(ids);
        let others = ids.iter().zip(&best).filter(|&(id, &best)| *id != ids[best]);
        let mut pairs: Vec<String> = others.map(|(id, &best)| format!("{id} is {}", ids[best])).collect();
        pairs.sort_unstable();
        if !pairs.is_empty() {
            self.note(format!("{}: ids of one gene were merged: {}", path.display(), list(pairs, 5)));
        }
        best
    }

    fn edges_or(&self, path: &Option<Input>, built_in: fn() -> Named<EdgeList>) -> Result<Named<EdgeList>> {
        let Some(path) = path else { return Ok(built_in()) };
        self.edges_in(path)
    }
}

/// Makes each node its `best` one. An edge between two spellings of a gene goes.
fn merge_nodes(graph: &mut EdgeList, best: &[usize]) {
    let kept: Vec<usize> = (0..best.len()).filter(|&node| best[node] == node).collect();
    if kept.len() == best.len() {
        return;
    }
    let numbers: Vec<u32> = best.iter().map(|best| kept.partition_point(|node| node < best) as u32).collect();
    let stays = |&(from, to): &(u32, u32)| from == to || numbers[from as usize] != numbers[to as usize];
    if let Some(scores) = &mut graph.scores {
        let mut edges = graph.edges.iter();
        scores.retain(|_| edges.next().is_some_and(stays));
    }
    graph.edges.retain(stays);
    graph
        .edges
        .iter_mut()
        .for_each(|(from, to)| (*from, *to) = (numbers[*from as usize], numbers[*to as usize]));
    graph.nodes = oncograph_core::data::pick(&graph.nodes, &kept);
}

/// Refuses two named lists of genes if `found`, the matches of one in the other, has too few.
pub(crate) fn require_overlap(
    found: &[Option<usize>],
    first: (&str, &[String]),
    second: (&str, &[String]),
) -> Result<()> {
    let shared = found.iter().flatten().count();
    if shared > 0 && shared as f64 >= LEAST_OVERLAP * first.1.len().min(second.1.len()) as f64 {
        return Ok(());
    }
    let kinds = [first.1, second.1].map(gene_ids::describe);
    let has = |word: &str| kinds.iter().any(|kind| kind.contains(word));
    let remedy = if has("mouse") {
        "a shared name does not make two genes orthologues, so give the human orthologues, or graphs and pathways of the same species; if the genes are human, write them in capitals"
    } else if has("probe ids") {
        "give the genes of the probes with ⟨probes⟩, or turn them into genes first with `convert ⟨probes⟩`"
    } else {
        "give files that name the same genes, by human symbols, Entrez or Ensembl ids or by identical ids"
    };
    let ([first_kind, second_kind], shared) = (&kinds, count(shared, "gene"));
    Err(unsuitable!(
        "{} and {} share {shared}: the first has {first_kind}, the second {second_kind}; {remedy}",
        first.0,
        second.0
    ))
}
