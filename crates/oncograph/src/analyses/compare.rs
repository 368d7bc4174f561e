//! `compare`: the edges, genes and pathways whose networks differ by class or are associated with survival.

use std::sync::Arc;

use oncograph_core::data::{GeneSet, Outcome};
use oncograph_core::patient::Networks;
use oncograph_core::patient::compare::{self, Comparison, can_test_rewiring, edges_of_genes};
use oncograph_core::stats::{ascending, ascending_then_missing, benjamini_hochberg};
use oncograph_core::{Observer, Result};
use oncograph_io::{Input, store};
use oncograph_results::schema::{Each, Label, Row, Rows, each};
use oncograph_results::statements::{Few, Finding, Warning};
use oncograph_results::tables::{CompareTables, ComparedEdge, ComparedGene, ComparedPathway};
use oncograph_results::{Kind, Methods, Results};

use crate::analyses::shared::enrichment::Enrichment;
use crate::analyses::shared::graph_tables::ends;
use crate::analyses::shared::methods::tested_pathways;
use crate::analyses::shared::stored::{NetworkPatients, cohort_of_networks, network_size};
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::settings;
use crate::study::Study;

/// A pathway with fewer edges between its genes is not tested.
const FEWEST_EDGES: usize = 3;

const MAX_Q: f64 = 0.05;

settings! {
    /// Find the edges, genes and pathways of stored networks that differ by class or are associated with survival
    pub struct Compare: "Comparison" {
        /// The results of `networks` or `run`
        [Subject, Stored] networks: Input as "DIR",
    }
}

impl Analysis for Compare {
    const KIND: Kind = Kind::Compare;
    const READS_LAYERS: bool = false;
    type Tables = CompareTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<CompareTables>> {
        let stored = store::networks::open(&mut self.networks.clone())?;
        let (patients, knowledge) =
            (NetworkPatients::with_outcome(&stored.networks, cohort)?, Enrichment::new(cohort)?);
        Ok(move || test(&stored.networks, cohort, &patients, &knowledge, job))
    }

    fn memory(&self, _: &Size) -> f64 {
        let [values, edges, _] = network_size(&self.networks);
        48.0 * values + 400.0 * edges
    }

    fn methods(&self, tables: &CompareTables, study: &Study, methods: &mut Methods) {
        methods
            .say("The weights of edges and genes in the patient networks were tested against the outcome.");
        tested_pathways(tables.pathways.table(), study, methods);
    }

    fn load(&mut self, file: Study, given: Study, job: &Job) -> Result<Cohort> {
        cohort_of_networks(&mut self.networks, file.overridden_by(given)?, job)
    }
}

fn test(
    networks: &Networks,
    cohort: &Cohort,
    patients: &NetworkPatients,
    knowledge: &Enrichment,
    job: &Job,
) -> Result<Results<CompareTables>> {
    let response = &patients.response;
    let comparison = Comparison::new(networks, &patients.columns, response)?;
    let edges = comparison.edges(job)?;

    job.begin("Testing genes and pathways", 0);
    let at_gene = edges_of_genes(networks);
    let (genes, gene_edges): (Vec<usize>, Vec<Vec<usize>>) =
        at_gene.iter().cloned().enumerate().filter(|(_, edges)| !edges.is_empty()).unzip();
    let (sets, set_edges) = pathway_edges(networks, &at_gene, knowledge.members(networks.genes()));
    let classes = if let Outcome::Classes(classes) = &response.outcome { &classes.names[..] } else { &[] };
    let [of_genes, of_sets] =
        [&gene_edges, &set_edges].map(|groups| Ranked::new(comparison.groups(groups, &edges), classes));
    let (of_edges, levels) = (Ranked::new(edges, classes), comparison.levels());
    let level_q = benjamini_hochberg(&levels.iter().map(|test| test.p).collect::<Vec<_>>());
    let rewired = |edges: &[usize]| edges.iter().filter(|&&edge| of_edges.rewiring_q[edge] <= MAX_Q).count();

    let names: Arc<[String]> = networks.genes().into();
    let edge_rows = of_edges.order.iter().map(|&at| {
        let (pair, found) = (networks.edges()[at].genes, &of_edges.findings[at]);
        let ([gene_a, gene_b], [level_q_a, level_q_b]) =
            (ends(&names, pair), pair.map(|gene| level_q[gene as usize]));
        let ComparedPathway { statistic, p, q, weights, rewiring_p, rewiring_q, .. } = of_edges.tests(at);
        let (rewiring_statistic, correlations) =
            (found.rewiring.statistic, of_edges.by_class(&found.correlations));
        ComparedEdge {
            gene_a,
            gene_b,
            statistic,
            p,
            q,
            weights,
            rewiring_p,
            rewiring_q,
            rewiring_statistic,
            correlations,
            level_q_a,
            level_q_b,
        }
    });
    let gene_rows = of_genes.order.iter().map(|&at| {
        let ComparedPathway { statistic, p, q, weights, rewiring_p, rewiring_q, .. } = of_genes.tests(at);
        let (gene, edges, rewired_edges) =
            (&names[genes[at]], gene_edges[at].len(), rewired(&gene_edges[at]));
        let (level_statistic, level_p, level_q) =
            (levels[genes[at]].statistic, levels[genes[at]].p, level_q[genes[at]]);
        ComparedGene {
            gene,
            edges,
            rewired_edges,
            statistic,
            p,
            q,
            weights,
            rewiring_p,
            rewiring_q,
            level_statistic,
            level_p,
            level_q,
        }
    });
    let set_rows = of_sets.order.iter().map(|&at| {
        let (edges, rewired_edges) = (set_edges[at].len(), rewired(&set_edges[at]));
        ComparedPathway {
            pathway: &sets[at].id,
            name: &sets[at].name,
            edges,
            rewired_edges,
            ..of_sets.tests(at)
        }
    });
    let pathways = Rows::headed(
        ComparedPathway { weights: of_sets.by_class(&[]), ..ComparedPathway::blank() },
        set_rows,
    );
    let tables = CompareTables {
        pathways,
        genes: gene_rows.collect(),
        edges: edge_rows.collect(),
        samples: patients.selection.table(cohort),
    };

    let mut results = Results { tables, ..Results::default() };
    results.say(Finding::Cohort { patients: cohort.describe(response, &patients.selection) });
    let (all, tested) = (networks.size(), networks.edges().len());
    results.say(networks.has_all_pairs().then_some(Finding::StrongestTested { all, tested }));
    results.say(Finding::Compared);
    results.say(
        of_edges.finding("edge", |at| ends(&names, networks.edges()[at].genes).map(Label::as_str).join("–")),
    );
    results.say(of_genes.finding("gene", |at| names[genes[at]].clone()));
    results.say(match sets.len() {
        0 => Finding::NoPathwayEdges { fewest: FEWEST_EDGES },
        _ => of_sets.finding("pathway", |at| sets[at].title().into()),
    });
    results.warn(
        (!can_test_rewiring(response))
            .then_some(Warning::RewiringUntested { is_survival: classes.is_empty() }),
    );
    Ok(results)
}

/// Tests with their q-values.
struct Ranked<'a> {
    findings: Vec<compare::Finding>,
    classes: &'a [String],
    q: Vec<f64>,
    rewiring_q: Vec<f64>,
    /// From the smallest p of the weight.
    order: Vec<usize>,
    rewiring_order: Vec<usize>,
}

impl<'a> Ranked<'a> {
    fn new(findings: Vec<compare::Finding>, classes: &'a [String]) -> Self {
        let (p, rewiring): (Vec<f64>, Vec<f64>) =
            findings.iter().map(|found| (found.weight.p, found.rewiring.p)).unzip();
        let (q, rewiring_q) = (benjamini_hochberg(&p), benjamini_hochberg(&rewiring));
        Self {
            findings,
            classes,
            q,
            rewiring_q,
            order: ascending_then_missing(&p),
            rewiring_order: ascending(&rewiring),
        }
    }

    fn by_class(&self, values: &[f64]) -> Each<'a, f64> {
        each(self.classes, |class| values.get(class).copied().unwrap_or(f64::NAN))
    }

    /// The cells that edges, genes and pathways have in common.
    fn tests(&self, at: usize) -> ComparedPathway<'a> {
        let compare::Finding { weight, rewiring, means, .. } = &self.findings[at];
        let (q, weights, rewiring_q) = (self.q[at], self.by_class(means), self.rewiring_q[at]);
        ComparedPathway {
            statistic: weight.statistic,
            p: weight.p,
            q,
            weights,
            rewiring_p: rewiring.p,
            rewiring_q,
            ..ComparedPathway::blank()
        }
    }

    fn finding(&self, noun: &str, name: impl Fn(usize) -> String) -> Finding {
        let passing = |order: &[usize], q: &[f64]| {
            Few::new(order[..order.partition_point(|&at| q[at] <= MAX_Q)].iter().map(|&at| name(at)), 3)
        };
        let rewired =
            (!self.rewiring_order.is_empty()).then(|| passing(&self.rewiring_order, &self.rewiring_q));
        Finding::Differences {
            noun: noun.into(),
            tested: self.findings.len(),
            in_weight: passing(&self.order, &self.q),
            rewired,
        }
    }
}

/// The pathways that have enough edges between their genes, which ascend, and those edges.
fn pathway_edges<'a>(
    networks: &Networks,
    at_gene: &[Vec<usize>],
    sets: Vec<(&'a GeneSet, Vec<usize>)>,
) -> (Vec<&'a GeneSet>, Vec<Vec<usize>>) {
    let inside = |(set, genes): (&'a GeneSet, Vec<usize>)| {
        let is_member = |gene: &u32| genes.binary_search(&(*gene as usize)).is_ok();
        let mut edges: Vec<usize> = genes.iter().flat_map(|&gene| &at_gene[gene]).copied().collect();
        edges.retain(|&edge| networks.edges()[edge].genes.iter().all(is_member));
        edges.sort_unstable();
        edges.dedup();
        (edges.len() >= FEWEST_EDGES).then_some((set, edges))
    };
    sets.into_iter().filter_map(inside).unzip()
}
