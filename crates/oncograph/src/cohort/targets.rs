//! Which of a cohort's genes each of its miRNAs targets.

use oncograph_core::data::pick;
use oncograph_core::{Result, ensure};
use oncograph_io::gene_ids::{self, GeneIndex};
use oncograph_io::mirna_ids::MirnaIndex;
use oncograph_io::{builtin, read};

use oncograph_results::statements::Source;

use super::knowledge::LEAST_OVERLAP;
use super::{Cohort, require_overlap};
use oncograph_io::words::count;

impl Cohort {
    /// The sorted, distinct pairs of a position in `mirnas` and one in `genes`, and the name of their source.
    pub fn mirna_targets(&self, mirnas: &[String], genes: &[String]) -> Result<(Vec<(u32, u32)>, Source)> {
        let (table, origin) = match &self.study.mirna_targets {
            Some(path) => (self.read(path, read::mirna_targets)?, Source::from(&**path)),
            None => (builtin::mirna_targets(), Source::built_in("the built-in predicted targets of miRDB")),
        };
        let source = &origin.name;
        let mut targets_of = vec![Vec::new(); table.nodes.len()];
        let mut is_target = vec![false; table.nodes.len()];
        for &(mirna, gene) in &table.edges {
            targets_of[mirna as usize].push(gene as usize);
            is_target[gene as usize] = true;
        }
        let nodes = || 0..table.nodes.len();
        let regulators: Vec<usize> = nodes().filter(|&node| !targets_of[node].is_empty()).collect();
        let targets: Vec<usize> = nodes().filter(|&node| is_target[node]).collect();

        let index = GeneIndex::new(genes);
        let gene_of: Vec<_> = index.find_each(&table.nodes);
        require_overlap(
            &pick(&gene_of, &targets),
            (source, &pick(&table.nodes, &targets)),
            ("the data", genes),
        )?;

        let names = pick(&table.nodes, &regulators);
        let index = MirnaIndex::new(&names);
        let found: Vec<Vec<usize>> = mirnas.iter().map(|id| index.find(id)).collect();
        let shared = found.iter().filter(|found| !found.is_empty()).count();
        ensure!(
            shared > 0 && shared as f64 >= LEAST_OVERLAP * mirnas.len().min(names.len()) as f64,
            "{source} and the data share {}: the first has {}, the second {}; give miRBase names such as hsa-mir-21 or hsa-miR-21-5p, or a table of your ids with ⟨mirna_targets⟩",
            count(shared, "miRNA"),
            gene_ids::describe(&names),
            gene_ids::describe(mirnas)
        );
        let mut pairs = Vec::new();
        for (found, mirna) in found.iter().zip(0..) {
            let targets = found.iter().flat_map(|&name| &targets_of[regulators[name]]);
            pairs.extend(targets.filter_map(|&target| Some((mirna, gene_of[target]? as u32))));
        }
        pairs.sort_unstable();
        pairs.dedup();
        self.note(format!("{shared} of {} are in {source}", count(mirnas.len(), "miRNA")));
        Ok((pairs, origin))
    }
}
