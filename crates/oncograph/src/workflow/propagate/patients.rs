//! `--per-patient`: each patient's seeds, and the genes that lie closest to them.

use std::collections::BTreeMap;

use oncograph_core::data::pick;
use oncograph_core::ensure;
use oncograph_core::patient::propagation::{Network, PatientRanking, changed_genes};
use oncograph_io::gene_ids::GeneIndex;

use crate::error::invalid;
use crate::words::{count, list, thousands};
use crate::{Analysis, Job, Result, Table};

/// The seeds of the patients of a group network.
pub(super) struct PatientSeeds<'a> {
    samples: &'a [String],
    /// The group network's genes that have a score, ascending.
    candidates: Vec<usize>,
    size: usize,
    seeds: Vec<Vec<usize>>,
}

impl<'a> PatientSeeds<'a> {
    /// `group` holds the results of `networks`, and `genes` are those that get a score.
    pub fn new(group: Option<&'a Analysis>, genes: &[String], ratio: f64) -> Result<Self> {
        let columns = || {
            let (degrees, summary) = (group?.table("degree")?, group?.table("group_genes")?);
            Some((
                degrees.column("gene")?,
                degrees.block(),
                summary.column("gene")?,
                summary.column("edges")?,
            ))
        };
        let (ids, (samples, degrees), summarised, edges) = columns().ok_or_else(|| {
            invalid("--per-patient takes its seeds from the patients' networks, and there are none")
        })?;
        let edges: BTreeMap<_, _> =
            (0..edges.rows()).map(|row| (summarised.text(row), edges.number(row))).collect();
        let index = GeneIndex::new(genes);
        let scored = |row| Some((index.find(ids.text(row)?)?, (row, (*edges.get(&ids.text(row))?)?)));
        let found: BTreeMap<usize, (usize, f64)> = (0..ids.rows()).filter_map(scored).collect();
        let (candidates, (rows, edges)): (Vec<usize>, (Vec<usize>, Vec<f64>)) = found.into_iter().unzip();
        let size = ((ratio * candidates.len() as f64).round() as usize).max(1);
        ensure!(
            size < candidates.len(),
            "--per-patient would make seeds of all {} of the group network; lower --seed-ratio",
            count(candidates.len(), "gene")
        );
        let own = |patient: usize| {
            let changed: Vec<f64> = rows.iter().map(|row| degrees[row * samples.len() + patient]).collect();
            pick(&candidates, &changed_genes(&changed, &edges, size))
        };
        Ok(Self { samples, size, seeds: (0..samples.len()).map(own).collect(), candidates })
    }

    /// Adds the tables `patient_genes` and `patient_seeds`, and a sentence.
    pub fn add_to(
        &self,
        analysis: Analysis,
        (network, genes): (&Network, &[String]),
        (sets, top): (usize, usize),
        job: &Job,
    ) -> Result<Analysis> {
        let ranking = PatientRanking::fit(network, (&self.candidates, self.size), sets, job.seed(), job)?;
        let (lists, degrees) = (ranking.apply(&self.seeds, top, job)?, network.degrees());
        let ranked: Vec<Vec<usize>> =
            lists.iter().map(|list| list.iter().map(|entry| entry.gene).collect()).collect();
        let entries = || lists.iter().flatten();
        let table = self
            .long_table(&ranked, genes)
            .numbers("z", entries().map(|entry| entry.z))
            .numbers("score", entries().map(|entry| entry.score))
            .numbers("expected_score", entries().map(|entry| entry.expected))
            .counts("degree", entries().map(|entry| degrees[entry.gene]));
        let mut leads = vec![0; genes.len()];
        ranked.iter().filter_map(|list| list.first()).for_each(|&gene| leads[gene] += 1);
        let sentence = (0..genes.len()).rev().max_by_key(|&gene| leads[gene]).filter(|&gene| leads[gene] > 0).map(|most| {
            format!(
                "The lists of {}, each from up to {} of their own, begin with {}; {} leads the most ({}).",
                count(leads.iter().sum(), "patient"),
                count(self.size, "seed"),
                count(leads.iter().filter(|&&lists| lists > 0).count(), "different gene"),
                genes[most],
                thousands(leads[most])
            )
        });
        let without: Vec<&String> =
            self.samples.iter().zip(&ranked).filter(|(_, list)| list.is_empty()).map(|pair| pair.0).collect();
        let warning = (!without.is_empty()).then(|| {
            let (number, some) = (count(without.len(), "patient"), list(without, 5));
            format!("there is no gene list for {number}, with no changed edge or with seeds that reach no gene: {some}")
        });
        Ok(analysis
            .with_table("patient_genes", table)
            .with_table("patient_seeds", self.long_table(&self.seeds, genes))
            .with_summary(sentence)
            .with_warnings(warning))
    }

    fn long_table(&self, lists: &[Vec<usize>], genes: &[String]) -> Table {
        Table::new()
            .text(
                "sample",
                self.samples.iter().zip(lists).flat_map(|(id, list)| list.iter().map(move |_| id)),
            )
            .counts("rank", lists.iter().flat_map(|list| 1..=list.len()))
            .text("gene", lists.iter().flatten().map(|&gene| &genes[gene]))
    }
}
