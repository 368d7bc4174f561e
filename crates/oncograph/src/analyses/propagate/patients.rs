//! `per_patient`: each patient's seeds, and the genes that lie closest to them.

use std::collections::BTreeMap;

use oncograph_core::data::pick;
use oncograph_core::patient::propagation::{Network, PatientRanking, changed_genes};
use oncograph_core::{Result, ensure};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::words::count;
use oncograph_results::Results;
use oncograph_results::statements::{Finding, Ids, Warning};
use oncograph_results::tables::{GeneDegrees, NetworkTables, PatientRank, PatientSeed, PropagateTables};

use crate::job::Job;

/// The seeds of the patients of a group network.
pub(super) struct PatientSeeds<'a> {
    samples: &'a [String],
    /// The group network's genes that have a score, ascending.
    candidates: Vec<usize>,
    size: usize,
    seeds: Vec<Vec<usize>>,
}

impl<'a> PatientSeeds<'a> {
    /// `genes` are those that get a score.
    pub fn new(group: &'a NetworkTables, genes: &[String], ratio: f64) -> Result<Self> {
        let edges: BTreeMap<&str, usize> =
            group.group_genes.iter().map(|row| (row.gene, row.edges)).collect();
        let (index, (samples, degrees)) = (GeneIndex::new(genes), group.degree.table().block());
        let scored = |(row, GeneDegrees { gene })| Some((index.find(gene)?, (row, *edges.get(gene)? as f64)));
        let found: BTreeMap<usize, (usize, f64)> =
            group.degree.iter().enumerate().filter_map(scored).collect();
        let (candidates, (rows, edges)): (Vec<usize>, (Vec<usize>, Vec<f64>)) = found.into_iter().unzip();
        let size = ((ratio * candidates.len() as f64).round() as usize).max(1);
        ensure!(
            size < candidates.len(),
            "⟨per_patient⟩ would make seeds of all {} of the group network; lower ⟨seed_ratio⟩",
            count(candidates.len(), "gene")
        );
        let of_patient = |patient: usize| {
            let changed: Vec<f64> = rows.iter().map(|row| degrees[row * samples.len() + patient]).collect();
            pick(&candidates, &changed_genes(&changed, &edges, size))
        };
        Ok(Self { samples, size, seeds: (0..samples.len()).map(of_patient).collect(), candidates })
    }

    /// Adds the tables `patient_genes` and `patient_seeds`, and their finding.
    pub fn add_to(
        &self,
        results: &mut Results<PropagateTables>,
        (network, genes): (&Network, &[String]),
        (sets, top): (usize, usize),
        job: &Job,
    ) -> Result<()> {
        let ranking = PatientRanking::fit(network, (&self.candidates, self.size), sets, job.seed(), job)?;
        let (lists, degrees) = (ranking.apply(&self.seeds, top, job)?, network.degrees());
        let ranked = self.samples.iter().zip(&lists).flat_map(|(sample, list)| {
            list.iter().zip(1..).map(|(entry, rank)| {
                let (gene, degree) = (&genes[entry.gene], degrees[entry.gene]);
                PatientRank {
                    sample,
                    rank,
                    gene,
                    z: entry.z,
                    score: entry.score,
                    expected_score: entry.expected,
                    degree,
                }
            })
        });
        results.tables.patient_genes = ranked.collect();
        let seeds = self.samples.iter().zip(&self.seeds).flat_map(|(sample, seeds)| {
            seeds.iter().zip(1..).map(|(&gene, rank)| PatientSeed { sample, rank, gene: &genes[gene] })
        });
        results.tables.patient_seeds = seeds.collect();

        let mut leads = vec![0; genes.len()];
        lists.iter().filter_map(|list| list.first()).for_each(|first| leads[first.gene] += 1);
        let (patients, leaders) = (leads.iter().sum(), leads.iter().filter(|&&lists| lists > 0).count());
        let most = (0..genes.len()).rev().max_by_key(|&gene| leads[gene]).filter(|_| patients > 0);
        results.say(most.map(|gene| Finding::PatientLists {
            patients,
            seeds: self.size,
            leaders,
            commonest: genes[gene].clone(),
            lists: leads[gene],
        }));
        let without =
            self.samples.iter().zip(&lists).filter(|(_, list)| list.is_empty()).map(|(sample, _)| sample);
        results
            .warn((patients < lists.len()).then(|| Warning::NoGeneList { patients: Ids::new(without, 5) }));
        Ok(())
    }
}
