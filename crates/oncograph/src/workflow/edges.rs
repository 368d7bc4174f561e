//! `edges`: patients' edges, computed afresh from stored networks.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use oncograph_core::data::{Column, Table, name_key, pick};
use oncograph_core::kernel::edge::Edge;
use oncograph_core::patient::{EdgeTest, Networks, PatientEdge};
use oncograph_core::stats::benjamini_hochberg;
use oncograph_core::{Observer, ensure};
use oncograph_io::gene_ids::{GeneIndex, describe};
use oncograph_io::{graphml, memory, store, write};
use rayon::prelude::*;

use super::graph_tables::{class_column, edge_table, with_genes};
use crate::Result;
use crate::error::invalid;
use crate::words::{count, list, thousands};

/// About this many edges are held at once, or those of one patient for each thread.
const EDGES_PER_BATCH: usize = 1 << 18;
/// With more pairs than the first, q comes from a sample of the second.
const MOST_TESTED: usize = 1 << 21;
const TESTED_SAMPLE: usize = 1 << 18;
const MOST_IN_GRAPHML: usize = 10_000_000;
/// A request for this many rows gets a warning.
const MANY_ROWS: usize = 100_000_000;
const BYTES_PER_ROW: usize = 104;
const ROWS_PER_GIGABYTE: usize = 4_500_000;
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
    /// Give only the weights, as a matrix of edges × patients
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "max_q"))]
    pub matrix: bool,
}

/// Stored networks, and the part of them that was asked for.
pub struct EdgeQuery {
    networks: Networks,
    test: EdgeTest,
    genes: Arc<[String]>,
    samples: Arc<[String]>,
    patients: Vec<usize>,
    /// The genes whose edges are wanted.
    wanted: Vec<bool>,
    /// With all pairs, those that q is taken over.
    tested: Vec<Edge>,
    max_q: Option<f64>,
    is_matrix: bool,
    warnings: Vec<String>,
}

/// Opens stored networks: the folder that `networks` or `run` wrote, or the store itself.
pub fn edges(path: &Path, options: &EdgeOptions) -> Result<EdgeQuery> {
    let max_q = options.max_q;
    ensure!(
        max_q.is_none_or(|q| (0.0..=1.0).contains(&q)),
        "give --max-q as a value from 0 to 1, such as 0.05"
    );
    let (networks, origin) = store::networks::read_with_origin(&store::networks::locate(path))?;

    let samples = networks.patients();
    let nobody = |id: &str| format!("the networks have no patient `{id}`; choose among {}", list(samples, 3));
    let patients = choose(&options.sample, samples, |id| find_sample(samples, id), nobody)?;
    let index = std::cell::LazyCell::new(|| GeneIndex::new(&origin.measured));
    let unmeasured =
        |id: &str| format!("the gene `{id}` was not measured; the data has {}", describe(&origin.measured));
    let chosen = choose(&options.gene, &origin.measured, |id| index.find(id), unmeasured)?;
    let (mut wanted, mut warnings) = (vec![options.gene.is_empty(); networks.genes().len()], Vec::new());
    for (id, _) in
        origin.measured.iter().zip(chosen).filter(|&(_, chosen)| chosen && !options.gene.is_empty())
    {
        match networks.genes().iter().position(|gene| gene == id) {
            Some(gene) => wanted[gene] = true,
            None if origin.usable.contains(id) => {
                warnings.push(format!(
                    "{id} was measured, but has no edge in the background `{}`",
                    origin.background
                ));
            }
            None => warnings
                .push(format!("{id} was measured, but has no edge since it was left out; see features.tsv")),
        }
    }
    let tested = match networks.size() {
        _ if !networks.has_all_pairs() => Vec::new(),
        size => networks.sample_edges(if size <= MOST_TESTED { size } else { TESTED_SAMPLE }),
    };
    let patients = (0..samples.len()).filter(|&patient| patients[patient]).collect();
    let (test, genes, samples) = (networks.test(), networks.genes().into(), samples.into());
    Ok(EdgeQuery {
        networks,
        test,
        genes,
        samples,
        patients,
        wanted,
        tested,
        max_q,
        is_matrix: options.matrix,
        warnings,
    })
}

impl EdgeQuery {
    /// The edges of all patients that will come, or with `max_q` the most that can.
    pub fn rows(&self) -> usize {
        let others = self.wanted.iter().filter(|&&wanted| !wanted).count();
        let edges = if self.networks.has_all_pairs() {
            self.networks.size() - others * others.saturating_sub(1) / 2
        } else {
            self.networks.edges().iter().filter(|edge| self.is_wanted(edge.genes)).count()
        };
        edges * self.patients.len()
    }

    /// What to tell the user of the genes that were asked for.
    pub fn gene_warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What to tell the user before the first row.
    pub fn warnings(&self) -> Vec<String> {
        let rows = self.rows();
        let long = (rows >= MANY_ROWS && !self.is_matrix).then(|| {
            format!(
                "this will print {}{} (about {} GB); --sample, --gene and --max-q narrow it",
                if self.max_q.is_some() { "up to " } else { "" },
                count(rows, "row"),
                thousands(rows / ROWS_PER_GIGABYTE)
            )
        });
        self.warnings.iter().cloned().chain(long).collect()
    }

    /// The edges as the successive parts of one table, computed as they are needed.
    pub fn tables(&self) -> Box<dyn Iterator<Item = Table> + '_> {
        if self.is_matrix { Box::new(self.weights()) } else { Box::new(self.by_patient()) }
    }

    /// All of [`tables`](Self::tables) as one, unless that would not fit in memory.
    pub fn whole(&self, observer: &dyn Observer) -> Result<Table> {
        let row_bytes = if self.is_matrix { size_of::<f64>() } else { BYTES_PER_ROW };
        // A table that grows, and then becomes a data frame, is held twice.
        let reserve = |rows: usize| {
            memory::require(&format!("a table of {}", count(rows, "edge")), 2 * rows * row_bytes)
        };
        reserve(if self.max_q.is_some() { 0 } else { self.rows() })?;
        self.tables().try_fold(Table::new(), |whole, part| {
            observer.advance(0)?;
            if (whole.rows() + part.rows()).leading_zeros() < whole.rows().leading_zeros()
                && self.max_q.is_some()
            {
                reserve(whole.rows())?;
            }
            Ok(whole.followed_by(part))
        })
    }

    fn weights(&self) -> impl Iterator<Item = Table> {
        let (weights, all) = (self.networks.weights(), self.networks.patients());
        let (genes, ids) = (self.genes.len(), pick(all, &self.patients));
        let step = if self.networks.has_all_pairs() { 1 } else { genes.max(1) };
        let lists =
            (0..genes.max(1)).step_by(step).map(move |first| self.edges(first..genes.min(first + step)));
        let batch = (4 * EDGES_PER_BATCH).div_ceil(all.len());
        let batches =
            lists.flat_map(move |list| list.chunks(batch).map(<[Edge]>::to_vec).collect::<Vec<_>>());
        // The first is empty, so that there is a header even without an edge.
        std::iter::once(Vec::new()).chain(batches).map(move |edges| {
            let mut values = vec![0.0; edges.len() * ids.len()];
            values.par_chunks_mut(ids.len()).zip(&edges).for_each_init(
                || vec![0.0; all.len()],
                |row, (out, edge)| {
                    weights.write(edge, row);
                    out.iter_mut().zip(&self.patients).for_each(|(out, &patient)| *out = row[patient]);
                },
            );
            edge_table(&self.genes, edges.iter().map(|edge| edge.genes)).with_block(ids.clone(), values)
        })
    }

    fn by_patient(&self) -> impl Iterator<Item = Table> {
        let threads = rayon::current_num_threads();
        let whole = self.rows() / self.patients.len() <= EDGES_PER_BATCH || !self.networks.has_all_pairs();
        let edges = whole.then(|| self.edges(0..self.genes.len()));
        let batch = (EDGES_PER_BATCH / self.tested().len().max(1)).max(threads);
        let (at_once, in_parts) = self.patients.split_at(if whole { self.patients.len() } else { 0 });
        let wholes = at_once.chunks(batch).flat_map(move |patients| {
            let edges = edges.as_deref().unwrap_or_default();
            patients.par_iter().map(|&patient| self.table(patient, edges, None)).collect::<Vec<_>>()
        });
        let (genes, step) = (self.genes.len(), (EDGES_PER_BATCH / threads).div_ceil(self.genes.len().max(1)));
        let parts = in_parts.iter().flat_map(move |&patient| {
            let ladder = Ladder::new(&self.networks.patient_edges(patient, self.tested(), &self.test));
            (0..genes).step_by(step * threads).flat_map(move |first| {
                let part = |a: usize| self.table(patient, &self.edges(a..genes.min(a + step)), Some(&ladder));
                (first..genes.min(first + step * threads))
                    .into_par_iter()
                    .step_by(step)
                    .map(part)
                    .collect::<Vec<_>>()
            })
        });
        wholes.chain(parts)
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
        ensure!(
            self.rows() <= MOST_IN_GRAPHML,
            "{} are too many for GraphML; choose some with --gene",
            count(self.rows(), "edge")
        );
        let (mut text, table) =
            (Vec::new(), self.table(self.patients[0], &self.edges(0..self.genes.len()), None));
        let (ends, rest) =
            table.columns().iter().partition::<Vec<_>, _>(|(name, _)| name.starts_with("gene_"));
        let table = ends
            .into_iter()
            .chain(rest)
            .fold(Table::new(), |table, (name, column)| table.with(name, column.clone()));
        graphml::write(&mut text, &table, None).map_err(|error| invalid(error.to_string()))?;
        Ok(text)
    }

    fn is_wanted(&self, genes: [u32; 2]) -> bool {
        genes.iter().any(|&gene| self.wanted[gene as usize])
    }

    /// The edges that q is taken over.
    fn tested(&self) -> &[Edge] {
        if self.networks.has_all_pairs() { &self.tested } else { self.networks.edges() }
    }

    /// The wanted edges whose first gene is one of these.
    fn edges(&self, firsts: Range<usize>) -> Vec<Edge> {
        if !self.networks.has_all_pairs() {
            let is_due =
                |edge: &&Edge| firsts.contains(&(edge.genes[0] as usize)) && self.is_wanted(edge.genes);
            return self.networks.edges().iter().filter(is_due).copied().collect();
        }
        let pairs = firsts.flat_map(|a| (a + 1..self.genes.len()).map(move |b| [a as u32, b as u32]));
        pairs.filter(|&pair| self.is_wanted(pair)).map(|pair| self.networks.edge(pair)).collect()
    }

    fn table(&self, patient: usize, edges: &[Edge], ladder: Option<&Ladder>) -> Table {
        let networks = &self.networks;
        let scored = networks.patient_edges(patient, edges, &self.test);
        let q = match ladder {
            Some(ladder) => ladder.q(&scored),
            None if edges == self.tested() => {
                benjamini_hochberg(&scored.iter().map(|edge| edge.p).collect::<Vec<_>>())
            }
            None => Ladder::new(&networks.patient_edges(patient, self.tested(), &self.test)).q(&scored),
        };
        let shown: Vec<usize> =
            (0..edges.len()).filter(|&k| self.max_q.is_none_or(|most| q[k] <= most)).collect();
        let ends = || shown.iter().map(|&k| edges[k].genes);
        let own = |field: fn(&PatientEdge) -> f64| shown.iter().map(|&k| &scored[k]).map(field);
        let z_scores: Vec<f64> = (0..self.genes.len()).map(|gene| networks.z_score(gene, patient)).collect();
        let sample = Column::Labels(self.samples.clone(), vec![patient as u32; shown.len()]);
        with_genes(Table::new().with("sample", sample), &self.genes, ends())
            .numbers("r_reference", own(|edge| edge.r_reference))
            .numbers("r_perturbed", own(|edge| edge.r_perturbed))
            .numbers("weight", own(|edge| edge.weight))
            .numbers("z", own(|edge| edge.z))
            .numbers("p", own(|edge| edge.p))
            .numbers("q", shown.iter().map(|&k| q[k]))
            .with("class", class_column(shown.iter().map(|&k| scored[k].class)))
            .numbers("z_score_a", ends().map(|[a, _]| z_scores[a as usize]))
            .numbers("z_score_b", ends().map(|[_, b]| z_scores[b as usize]))
            .numbers("p_exact", own(|edge| edge.p_exact))
    }
}

/// One patient's tested p-values, ascending, and their q-values.
struct Ladder(Vec<f64>, Vec<f64>);

impl Ladder {
    fn new(tested: &[PatientEdge]) -> Self {
        let mut p: Vec<f64> = tested.iter().map(|edge| edge.p).filter(|p| !p.is_nan()).collect();
        p.sort_unstable_by(f64::total_cmp);
        let q = benjamini_hochberg(&p);
        Self(p, q)
    }

    /// An edge outside the tested ones takes the q of the next larger p.
    fn q(&self, edges: &[PatientEdge]) -> Vec<f64> {
        let rung = |p: f64| self.1.get(self.0.partition_point(|&other| other < p)).copied().unwrap_or(1.0);
        edges.iter().map(|edge| if edge.p.is_nan() { f64::NAN } else { rung(edge.p) }).collect()
    }
}

/// Marks the `ids` that `wanted` names, or all if it is empty. A comma separates names unless an id holds it.
fn choose(
    wanted: &[String],
    ids: &[String],
    find: impl Fn(&str) -> Option<usize>,
    unknown: impl Fn(&str) -> String,
) -> Result<Vec<bool>> {
    let mut chosen = vec![wanted.is_empty(); ids.len()];
    for text in wanted {
        let names =
            if ids.contains(text) { vec![text.as_str()] } else { text.split(',').map(str::trim).collect() };
        for name in names {
            let found = ids.iter().position(|id| id == name).or_else(|| find(name));
            chosen[found.ok_or_else(|| invalid(unknown(name)))?] = true;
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
