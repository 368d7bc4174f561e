//! Rows of probes to rows of genes, as they are read.

use std::collections::BTreeMap;
use std::path::Path;

use oncograph_core::data::Matrix;
use oncograph_core::prep::GeneProbes;

use crate::gene_ids::{GeneIndex, describe, without_design};
use crate::read::genes::probe_genes::{ProbeGenes, genes_in};
use crate::{Error, Result};

/// Fewer of a file's probes than this in the table, and of the table's in the file, means another platform.
const LEAST_OVERLAP: f64 = 0.05;

/// Given the samples of a table of probes: the columns to correlate over, and genes × those columns of expression.
pub type PairedExpression<'a> = &'a (dyn Fn(&[String]) -> Result<(Vec<usize>, Matrix)> + Sync);

/// How probes become genes.
#[derive(Clone, Copy, Default)]
pub struct ProbeOptions<'a> {
    /// The genes of each probe. Without it, only a file with a column of genes is collapsed.
    pub genes: Option<&'a ProbeGenes>,
    /// With it, a gene takes its most anticorrelated probe; without, the mean.
    pub expression: Option<PairedExpression<'a>>,
}

pub struct Collapse<'a> {
    table: Option<&'a ProbeGenes>,
    paired: Option<(Vec<usize>, Matrix, GeneIndex)>,
    genes: BTreeMap<String, GeneProbes>,
    samples: Vec<String>,
    /// The first probes, for a message.
    examples: Vec<String>,
    probes: usize,
    with_gene: usize,
}

impl<'a> Collapse<'a> {
    pub fn new(options: ProbeOptions<'a>, samples: &[String]) -> Result<Self> {
        let paired =
            options.expression.map(|pair| pair(samples)).transpose()?.map(|(columns, expression)| {
                let index = GeneIndex::new(expression.features());
                (columns, expression, index)
            });
        let (genes, samples) = (BTreeMap::new(), samples.to_vec());
        Ok(Self {
            table: options.genes,
            paired,
            genes,
            samples,
            examples: Vec::new(),
            probes: 0,
            with_gene: 0,
        })
    }

    /// Takes one probe, with what the file itself says of its genes.
    pub fn add(&mut self, probe: &str, probe_genes: &str, values: &[f64]) {
        let listed = self
            .table
            .map_or(probe_genes, |table| table.get(without_design(probe)).map_or("", String::as_str));
        let genes = genes_in(listed);
        self.probes += 1;
        self.with_gene += usize::from(!genes.is_empty());
        if self.examples.len() < 100 {
            self.examples.push(probe.to_owned());
        }
        for name in genes {
            let gene = self.genes.entry(name.to_owned()).or_default();
            match &self.paired {
                None => gene.add(values),
                Some((columns, expression, index)) => {
                    if let Some(row) = index.find(name) {
                        gene.offer(probe, values, columns, expression.row(row));
                    }
                }
            }
        }
    }

    pub fn finish(self, path: &Path, notes: &mut Vec<String>) -> Result<Matrix> {
        let Self { probes, with_gene, .. } = self;
        let least = LEAST_OVERLAP * self.table.map_or(0, |table| table.len().min(probes)) as f64;
        if with_gene == 0 || (with_gene as f64) < least {
            let problem =
                format!("{with_gene} of its {probes} rows have a gene; it has {}", describe(&self.examples));
            return Err(Error::input(path, problem, "give the table of its own platform with ⟨probes⟩"));
        }
        let (mut features, mut values) =
            (Vec::new(), Vec::with_capacity(self.genes.len() * self.samples.len()));
        for (name, row) in self.genes.into_iter().filter_map(|(name, gene)| Some((name, gene.finish()?))) {
            features.push(name);
            values.extend(row);
        }
        if features.is_empty() {
            let remedy = "give expression of the same genes, or use ⟨probe_rule⟩ mean";
            return Err(Error::input(path, "no probe can be correlated with its gene's expression", remedy));
        }
        let rule = match &self.paired {
            None => "the mean of its probes".to_owned(),
            Some((columns, ..)) => {
                format!("the probe most anticorrelated with its expression in {} samples", columns.len())
            }
        };
        notes.push(format!(
            "{with_gene} of {probes} probes have a gene; each of {} genes is {rule}",
            features.len()
        ));
        Matrix::new(features, self.samples, values)
    }
}
