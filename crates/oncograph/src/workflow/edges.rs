//! `edges`: patients' edges, computed afresh from stored networks.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use oncograph_core::data::{Column, Table, name_key};
use oncograph_core::ensure;
use oncograph_core::patient::{EdgeTest, Networks, PatientEdge};
use oncograph_core::stats::benjamini_hochberg;
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::{graphml, store, write};
use rayon::prelude::*;

use super::graph_tables::{class_column, with_genes};
use crate::Result;
use crate::error::invalid;
use crate::words::{count, list};

/// About this many edges are held at once, or those of one patient for each thread.
const EDGES_PER_BATCH: usize = 1 << 18;
/// The letters and digits of a TCGA patient's barcode, which those of their samples begin with.
const TCGA_PATIENT_KEY: usize = 10;

/// Which edges [`edges`] gives. With no filter, every edge of every patient.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct EdgeOptions {
    /// Only these samples; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B"))]
    pub sample: Vec<String>,
    /// Only the edges at any of these genes; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B"))]
    pub gene: Vec<String>,
    /// Only the edges whose q, over all of that patient's edges, is at most this
    #[cfg_attr(feature = "cli", arg(long, value_name = "Q"))]
    pub max_q: Option<f64>,
}

/// Stored networks, and the part of them that was asked for.
pub struct EdgeQuery {
    networks: Networks,
    test: EdgeTest,
    genes: Arc<[String]>,
    patients: Vec<usize>,
    edges: Vec<usize>,
    max_q: Option<f64>,
}

/// Opens stored networks: the folder that `networks` or `run` wrote, or the store itself.
pub fn edges(path: &Path, options: &EdgeOptions) -> Result<EdgeQuery> {
    let max_q = options.max_q;
    ensure!(
        max_q.is_none_or(|q| (0.0..=1.0).contains(&q)),
        "give --max-q as a value from 0 to 1, such as 0.05"
    );
    let folder = Some(path.join("networks")).filter(|part| part.is_dir()).unwrap_or(path.into());
    let file = if folder.is_dir() { folder.join(store::networks::FILE_NAME) } else { folder };
    let networks = store::networks::read(&file)?;

    let samples = networks.patients();
    let patients = choose(&options.sample, samples, "patient", |id| find_sample(samples, id))?;
    let index = std::cell::LazyCell::new(|| GeneIndex::new(networks.genes()));
    let genes = choose(&options.gene, networks.genes(), "gene", |id| index.find(id))?;
    let touches = |&k: &usize| networks.edges()[k].genes.iter().any(|&gene| genes[gene as usize]);
    Ok(EdgeQuery {
        test: networks.test(),
        genes: networks.genes().into(),
        patients: (0..samples.len()).filter(|&patient| patients[patient]).collect(),
        edges: (0..networks.edges().len()).filter(touches).collect(),
        max_q,
        networks,
    })
}

impl EdgeQuery {
    /// One table for each patient, computed as it is needed.
    pub fn tables(&self) -> impl Iterator<Item = Table> {
        let batch = (EDGES_PER_BATCH / self.networks.edges().len().max(1)).max(rayon::current_num_threads());
        let tables =
            |patients: &[usize]| patients.par_iter().map(|&patient| self.table(patient)).collect::<Vec<_>>();
        self.patients.chunks(batch).flat_map(tables)
    }

    /// Streams the edges as one TSV table.
    pub fn write_tsv(&self, out: &mut impl Write) -> io::Result<()> {
        let mut tables = self.tables();
        tables.next().map_or(Ok(()), |first| write::tsv(out, &first))?;
        tables.try_for_each(|table| write::tsv_rows(out, &table))
    }

    /// The network of the one patient who was asked for, as GraphML.
    pub fn graphml(&self) -> Result<Vec<u8>> {
        let chosen = count(self.patients.len(), "patient");
        ensure!(
            self.patients.len() == 1,
            "GraphML holds one network, and there are {chosen}; choose one with --sample"
        );
        let (mut text, table) = (Vec::new(), self.table(self.patients[0]));
        let (ends, rest) =
            table.columns().iter().partition::<Vec<_>, _>(|(name, _)| name.starts_with("gene_"));
        let table = ends
            .into_iter()
            .chain(rest)
            .fold(Table::new(), |table, (name, column)| table.with(name, column.clone()));
        graphml::write(&mut text, &table, None).map_err(|error| invalid(error.to_string()))?;
        Ok(text)
    }

    fn table(&self, patient: usize) -> Table {
        let networks = &self.networks;
        let scored = networks.patient_edges(patient, networks.edges(), &self.test);
        let q = benjamini_hochberg(&scored.iter().map(|edge| edge.p).collect::<Vec<_>>());
        let shown: Vec<usize> =
            self.edges.iter().copied().filter(|&k| self.max_q.is_none_or(|most| q[k] <= most)).collect();
        let links = || shown.iter().map(|&k| &networks.edges()[k]);
        let own = |field: fn(&PatientEdge) -> f64| shown.iter().map(|&k| &scored[k]).map(field);
        let z_score =
            |gene: u32| networks.reference().z_score(networks.deviations().row(gene as usize)[patient]);
        let sample = Column::Labels([networks.patients()[patient].clone()].into(), vec![0; shown.len()]);
        with_genes(Table::new().with("sample", sample), &self.genes, links().map(|edge| edge.genes))
            .numbers("r_reference", links().map(|edge| edge.r))
            .numbers("r_perturbed", own(|edge| edge.r_perturbed))
            .numbers("weight", own(|edge| edge.weight))
            .numbers("z", own(|edge| edge.z))
            .numbers("p", own(|edge| edge.p))
            .numbers("q", shown.iter().map(|&k| q[k]))
            .with("class", class_column(shown.iter().map(|&k| scored[k].class)))
            .numbers("z_score_a", links().map(|edge| z_score(edge.genes[0])))
            .numbers("z_score_b", links().map(|edge| z_score(edge.genes[1])))
    }
}

/// Marks the `ids` that `wanted` names, or all if it is empty. A comma separates names unless an id holds it.
fn choose(
    wanted: &[String],
    ids: &[String],
    noun: &str,
    find: impl Fn(&str) -> Option<usize>,
) -> Result<Vec<bool>> {
    let mut chosen = vec![wanted.is_empty(); ids.len()];
    for text in wanted {
        let names =
            if ids.contains(text) { vec![text.as_str()] } else { text.split(',').map(str::trim).collect() };
        for name in names {
            let unknown =
                || invalid(format!("the networks have no {noun} `{name}`; choose among {}", list(ids, 3)));
            chosen[ids.iter().position(|id| id == name).or_else(|| find(name)).ok_or_else(unknown)?] = true;
        }
    }
    Ok(chosen)
}

/// The one sample that a TCGA barcode names, in any spelling and at any length.
fn find_sample(samples: &[String], id: &str) -> Option<usize> {
    let key = name_key(id);
    let agrees = |&sample: &usize| {
        let own = name_key(&samples[sample]);
        let is_barcode = key.starts_with("tcga") && key.len().min(own.len()) >= TCGA_PATIENT_KEY;
        is_barcode && (own.starts_with(&key) || key.starts_with(&own))
    };
    let mut found = (0..samples.len()).filter(agrees);
    found.next().filter(|_| found.next().is_none())
}
