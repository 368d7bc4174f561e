//! Seeds and known genes.

use std::collections::BTreeSet;

use oncograph_core::data::pick;
use oncograph_core::patient::propagation::top_share;
use oncograph_core::{Result, ensure};
use oncograph_io::gene_ids::{GeneIndex, describe};
use oncograph_io::{Input, read};
use oncograph_results::Results;
use oncograph_results::statements::{Few, Warning};
use oncograph_results::tables::{AbsentGene, NetworkTables, PropagateTables};

use crate::cohort::Cohort;

/// Gene ids, and the name that messages give them.
#[derive(Clone)]
pub(super) struct GeneList {
    pub name: String,
    ids: Vec<String>,
}

/// A list's genes among those of a network.
pub(super) struct Matched {
    /// Distinct positions, ascending.
    pub found: Vec<usize>,
    pub absent: Vec<String>,
}

impl GeneList {
    /// Reads a list, which must name some of `genes`.
    pub fn read(cohort: &Cohort, path: &Input, genes: &[String]) -> Result<Self> {
        let list = Self { name: path.display().to_string(), ids: cohort.read(path, read::id_list)? };
        list.require(genes)?;
        Ok(list)
    }

    /// The `ratio` of the group network's genes with the highest mean ΔPCC, from the results of `networks`.
    pub fn from_networks(networks: &NetworkTables, ratio: f64) -> Self {
        let (genes, deltas): (Vec<&str>, Vec<f64>) =
            networks.group_genes.iter().map(|row| (row.gene, row.mean_delta)).unzip();
        let ids = top_share(&deltas, ratio).into_iter().map(|row| genes[row].to_owned()).collect();
        Self { name: "the top of the group network".into(), ids }
    }

    pub fn find(&self, genes: &GeneIndex) -> Matched {
        let positions: Vec<Option<usize>> = genes.find_each(&self.ids);
        let absent: Vec<usize> = (0..positions.len()).filter(|&i| positions[i].is_none()).collect();
        let found: BTreeSet<usize> = positions.into_iter().flatten().collect();
        Matched { found: found.into_iter().collect(), absent: pick(&self.ids, &absent) }
    }

    /// Like [`find`](Self::find), but an error if no gene is found, or no other is left to compare with.
    pub fn require(&self, genes: &[String]) -> Result<Matched> {
        let (matched, name) = (self.find(&GeneIndex::new(genes)), &self.name);
        ensure!(
            !matched.found.is_empty(),
            "no gene of {name} is in the network: it has {}, and the network {}; list genes that the first layer \
             measures in most patients",
            describe(&self.ids),
            describe(genes)
        );
        ensure!(matched.found.len() < genes.len(), "{name} holds every gene of the network; list fewer");
        Ok(matched)
    }
}

/// Adds the table `absent_genes`, and its warnings.
pub(super) fn add_absent(results: &mut Results<PropagateTables>, seeds: &Matched, known: Option<&Matched>) {
    let lists = [
        ("seeds", "seed", &seeds.absent[..]),
        ("known", "known gene", known.map_or(&[], |known| &known.absent)),
    ];
    results.tables.absent_genes = lists
        .iter()
        .flat_map(|(list, _, absent)| absent.iter().map(|gene| AbsentGene { gene, list }))
        .collect();
    for (_, noun, absent) in lists.into_iter().filter(|(.., absent)| !absent.is_empty()) {
        results.warn(Warning::AbsentGenes { noun: noun.into(), genes: Few::new(absent, 10) });
    }
}
