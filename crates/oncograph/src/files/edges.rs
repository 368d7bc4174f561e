//! `edges`: patients' edges, computed afresh from stored networks.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use oncograph_core::data::{Table, name_key, pick};
use oncograph_core::kernel::edge::Edge;
use oncograph_core::patient::EdgeTest;
use oncograph_core::stats::benjamini_hochberg;
use oncograph_core::{Error, Observer, Result, ensure, require};
use oncograph_io::gene_ids::{GeneIndex, describe};
use oncograph_io::store::networks::StoredNetworks;
use oncograph_io::words::{count, list};
use oncograph_io::{Input, graphml, memory, store, write};
use oncograph_results::schema::{Label, Row, Rows};
use oncograph_results::statements::Warning;
use oncograph_results::tables::{Change, EdgeWeights, PatientEdge};
use rayon::prelude::*;

use crate::analyses::shared::graph_tables::ends;
use crate::settings::settings;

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

settings! {
    /// Print patients' edges from stored networks
    pub struct Edges: "Options" {
        /// The results of `networks` or `run`
        [Subject, Stored] networks: Input as "DIR",
        /// Print one patient's network as GraphML
        [Printing] graphml: bool,
        /// Only these samples; may be repeated
        sample: Vec<String> as "ID,ID",
        /// Only the edges at any of these genes; may be repeated
        gene: Vec<String> as "ID,ID",
        /// Only the edges whose q, over all of that patient's edges, is at most this
        max_q: Option<f64> as "Q",
        /// Give only the weights, as a matrix of edges × patients
        matrix: bool,
    }
}

/// Stored networks, and the part of them that was asked for.
pub struct EdgeQuery {
    stored: Arc<StoredNetworks>,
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
    warnings: Vec<Warning>,
}

impl Edges {
    /// Opens the networks, and finds the patients and genes in them.
    pub fn query(&self) -> Result<EdgeQuery> {
        let (options, max_q) = (self, self.max_q);
        require!(
            max_q.is_none_or(|q| (0.0..=1.0).contains(&q)),
            "give ⟨max_q⟩ as a value from 0 to 1, such as 0.05"
        );
        require!(
            !self.matrix || (max_q.is_none() && !self.graphml),
            "⟨matrix⟩ cannot be used with ⟨max_q⟩ or ⟨graphml⟩"
        );
        let stored = store::networks::open(&mut self.networks.clone())?;
        let StoredNetworks { networks, origin } = &*stored;
        let samples = networks.patients();
        let nobody =
            |id: &str| format!("the networks have no patient `{id}`; choose among {}", list(samples, 3));
        let patients = choose(&options.sample, samples, |id| find_sample(samples, id), nobody)?;
        let index = std::cell::LazyCell::new(|| GeneIndex::new(&origin.measured));
        let unmeasured = |id: &str| {
            format!("the gene `{id}` was not measured; the data has {}", describe(&origin.measured))
        };
        let chosen = choose(&options.gene, &origin.measured, |id| index.find(id), unmeasured)?;
        let (mut wanted, mut warnings) = (vec![options.gene.is_empty(); networks.genes().len()], Vec::new());
        for (id, _) in
            origin.measured.iter().zip(chosen).filter(|&(_, chosen)| chosen && !options.gene.is_empty())
        {
            match networks.genes().iter().position(|gene| gene == id) {
                Some(gene) => wanted[gene] = true,
                None => {
                    let background = origin.usable.contains(id).then(|| origin.background.clone());
                    warnings.push(Warning::NoEdge { gene: id.clone(), background });
                }
            }
        }
        let tested = match networks.size() {
            _ if !networks.has_all_pairs() => Vec::new(),
            size => networks.sample_edges(if size <= MOST_TESTED { size } else { TESTED_SAMPLE }),
        };
        let patients = (0..samples.len()).filter(|&patient| patients[patient]).collect();
        let (test, genes, samples) = (networks.test(), networks.genes().into(), samples.into());
        Ok(EdgeQuery {
            stored: stored.clone(),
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
}

impl EdgeQuery {
    /// The edges of all patients that will come, or with `max_q` the most that can.
    pub fn rows(&self) -> usize {
        let others = self.wanted.iter().filter(|&&wanted| !wanted).count();
        let edges = if self.stored.networks.has_all_pairs() {
            self.stored.networks.size() - others * others.saturating_sub(1) / 2
        } else {
            self.stored.networks.edges().iter().filter(|edge| self.is_wanted(edge.genes)).count()
        };
        edges * self.patients.len()
    }

    /// What to tell the user of the genes that were asked for.
    pub fn gene_warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// What to tell the user before the first row.
    pub fn warnings(&self) -> Vec<Warning> {
        let rows = self.rows();
        let long =
            Warning::ManyRows { rows, gigabytes: rows / ROWS_PER_GIGABYTE, is_most: self.max_q.is_some() };
        let long = (rows >= MANY_ROWS && !self.is_matrix).then_some(long);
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
        let (weights, all) = (self.stored.networks.weights(), self.stored.networks.patients());
        let (genes, ids) = (self.genes.len(), pick(all, &self.patients));
        let step = if self.stored.networks.has_all_pairs() { 1 } else { genes.max(1) };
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
            let [gene_a, gene_b] = ends(&self.genes, [0; 2]);
            let rows = edges
                .iter()
                .map(|edge| ends(&self.genes, edge.genes))
                .map(|[gene_a, gene_b]| EdgeWeights { gene_a, gene_b });
            Rows::headed(EdgeWeights { gene_a, gene_b }, rows).with_weights(ids.clone(), values)
        })
    }

    fn by_patient(&self) -> impl Iterator<Item = Table> {
        let threads = rayon::current_num_threads();
        let whole =
            self.rows() / self.patients.len() <= EDGES_PER_BATCH || !self.stored.networks.has_all_pairs();
        let edges = whole.then(|| self.edges(0..self.genes.len()));
        let batch = (EDGES_PER_BATCH / self.tested().len().max(1)).max(threads);
        let (at_once, in_parts) = self.patients.split_at(if whole { self.patients.len() } else { 0 });
        let wholes = at_once.chunks(batch).flat_map(move |patients| {
            let edges = edges.as_deref().unwrap_or_default();
            patients.par_iter().map(|&patient| self.table(patient, edges, None)).collect::<Vec<_>>()
        });
        let (genes, step) = (self.genes.len(), (EDGES_PER_BATCH / threads).div_ceil(self.genes.len().max(1)));
        let parts = in_parts.iter().flat_map(move |&patient| {
            let lookup =
                QValueLookup::new(&self.stored.networks.patient_edges(patient, self.tested(), &self.test));
            (0..genes).step_by(step * threads).flat_map(move |first| {
                let part = |a: usize| self.table(patient, &self.edges(a..genes.min(a + step)), Some(&lookup));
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
            "GraphML holds one network, and there are {chosen}; choose one with ⟨sample⟩"
        );
        ensure!(
            self.rows() <= MOST_IN_GRAPHML,
            "{} are too many for GraphML; choose some with ⟨gene⟩",
            count(self.rows(), "edge")
        );
        let (mut text, table) =
            (Vec::new(), self.table(self.patients[0], &self.edges(0..self.genes.len()), None));
        // The ends of an edge come first, and so before the sample.
        let mut columns = table.columns().to_vec();
        columns[..3].rotate_left(1);
        let table = columns.into_iter().fold(Table::new(), |table, (name, column)| table.with(&name, column));
        graphml::write(&mut text, &table, None).map_err(|error| Error::Unsuitable(error.to_string()))?;
        Ok(text)
    }

    fn is_wanted(&self, genes: [u32; 2]) -> bool {
        genes.iter().any(|&gene| self.wanted[gene as usize])
    }

    /// The edges that q is taken over.
    fn tested(&self) -> &[Edge] {
        if self.stored.networks.has_all_pairs() { &self.tested } else { self.stored.networks.edges() }
    }

    /// The wanted edges whose first gene is one of these.
    fn edges(&self, firsts: Range<usize>) -> Vec<Edge> {
        if !self.stored.networks.has_all_pairs() {
            let is_due =
                |edge: &&Edge| firsts.contains(&(edge.genes[0] as usize)) && self.is_wanted(edge.genes);
            return self.stored.networks.edges().iter().filter(is_due).copied().collect();
        }
        let pairs = firsts.flat_map(|a| (a + 1..self.genes.len()).map(move |b| [a as u32, b as u32]));
        pairs.filter(|&pair| self.is_wanted(pair)).map(|pair| self.stored.networks.edge(pair)).collect()
    }

    fn table(&self, patient: usize, edges: &[Edge], lookup: Option<&QValueLookup>) -> Table {
        let networks = &self.stored.networks;
        let scored = networks.patient_edges(patient, edges, &self.test);
        let q = match lookup {
            Some(lookup) => lookup.q(&scored),
            None if edges == self.tested() => {
                benjamini_hochberg(&scored.iter().map(|edge| edge.p).collect::<Vec<_>>())
            }
            None => QValueLookup::new(&networks.patient_edges(patient, self.tested(), &self.test)).q(&scored),
        };
        let z_scores: Vec<f64> = (0..self.genes.len()).map(|gene| networks.z_score(gene, patient)).collect();
        let row = |pair: [u32; 2], edge: &oncograph_core::patient::PatientEdge, q| {
            let oncograph_core::patient::PatientEdge {
                r_reference,
                r_perturbed,
                weight,
                z,
                p,
                p_exact,
                class,
            } = *edge;
            let ([gene_a, gene_b], [z_score_a, z_score_b]) =
                (ends(&self.genes, pair), pair.map(|gene| z_scores[gene as usize]));
            let (sample, class) = (Label::new(&self.samples, patient as u32), Change(class));
            PatientEdge {
                sample,
                gene_a,
                gene_b,
                r_reference,
                r_perturbed,
                weight,
                z,
                p,
                q,
                class,
                z_score_a,
                z_score_b,
                p_exact,
            }
        };
        let shown: Vec<usize> =
            (0..edges.len()).filter(|&k| self.max_q.is_none_or(|most| q[k] <= most)).collect();
        let (sample, [gene_a, gene_b]) = (Label::new(&self.samples, 0), ends(&self.genes, [0; 2]));
        let like = PatientEdge { sample, gene_a, gene_b, ..PatientEdge::blank() };
        Rows::headed(like, shown.into_iter().map(|k| row(edges[k].genes, &scored[k], q[k]))).into_table()
    }
}

/// One patient's tested p-values, ascending, and their q-values.
struct QValueLookup {
    p: Vec<f64>,
    q: Vec<f64>,
}

impl QValueLookup {
    fn new(tested: &[oncograph_core::patient::PatientEdge]) -> Self {
        let mut p: Vec<f64> = tested.iter().map(|edge| edge.p).filter(|p| !p.is_nan()).collect();
        p.sort_unstable_by(f64::total_cmp);
        let q = benjamini_hochberg(&p);
        Self { p, q }
    }

    /// An edge outside the tested ones takes the q of the next larger p.
    fn q(&self, edges: &[oncograph_core::patient::PatientEdge]) -> Vec<f64> {
        let look_up = |p: f64| self.q.get(self.p.partition_point(|&other| other < p)).copied().unwrap_or(1.0);
        edges.iter().map(|edge| if edge.p.is_nan() { f64::NAN } else { look_up(edge.p) }).collect()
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
            chosen[found.ok_or_else(|| Error::Unsuitable(unknown(name)))?] = true;
        }
    }
    Ok(chosen)
}

/// The one sample that a TCGA barcode names, in any spelling and at any length.
fn find_sample(samples: &[String], id: &str) -> Option<usize> {
    let key = name_key(id);
    let agrees = |&sample: &usize| {
        let candidate = name_key(&samples[sample]);
        let is_barcode = key.starts_with("tcga") && key.len().min(candidate.len()) >= TCGA_PATIENT_KEY;
        is_barcode && (candidate.starts_with(&key) || key.starts_with(&candidate))
    };
    let mut found = (0..samples.len()).filter(agrees);
    found.next().filter(|_| found.next().is_none())
}
