//! Seeds and known genes.

use std::collections::BTreeSet;
use std::path::Path;

use oncograph_core::data::pick;
use oncograph_core::ensure;
use oncograph_core::patient::propagation::top_share;
use oncograph_io::gene_ids::{GeneIndex, describe};
use oncograph_io::read;

use crate::error::invalid;
use crate::words::{count, list};
use crate::{Analysis, Cohort, Result, Table};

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
    pub fn read(cohort: &Cohort, path: &Path, genes: &[String]) -> Result<Self> {
        let list = Self { name: path.display().to_string(), ids: cohort.read(path, read::id_list)? };
        list.require(genes)?;
        Ok(list)
    }

    /// The `ratio` of the group network's genes with the highest mean ΔPCC, from the results of `networks`.
    pub fn from_networks(networks: &Analysis, ratio: f64) -> Result<Self> {
        let column = |name| networks.table("group_genes")?.column(name);
        let (genes, deltas) = column("gene")
            .zip(column("mean_delta"))
            .ok_or_else(|| invalid("the networks have no mean ΔPCC to choose seeds by; give --seeds"))?;
        let deltas: Vec<f64> = (0..genes.rows()).map(|row| deltas.number(row).unwrap_or(f64::NAN)).collect();
        let ids = top_share(&deltas, ratio).into_iter().filter_map(|row| genes.text(row)).map(str::to_owned);
        Ok(Self { name: "the top of the group network".into(), ids: ids.collect() })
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

impl Matched {
    pub fn warning(&self, noun: &str) -> Option<String> {
        let (number, some) = (count(self.absent.len(), noun), list(&self.absent, 10));
        (!self.absent.is_empty())
            .then(|| format!("the network lacks {number}, listed in absent_genes: {some}"))
    }
}

/// The table `absent_genes`, from named lists.
pub(super) fn absent_table(lists: &[(&str, Option<&Matched>)]) -> Table {
    let rows = || {
        let given = lists.iter().filter_map(|&(name, matched)| Some((name, matched?)));
        given.flat_map(|(name, matched)| matched.absent.iter().map(move |id| (id, name)))
    };
    Table::new().text("gene", rows().map(|row| row.0)).text("list", rows().map(|row| row.1))
}
