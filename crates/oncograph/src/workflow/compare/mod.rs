//! `compare`: the edges, genes and pathways whose networks differ by class or go with survival.

mod results;

use oncograph_core::Observer;
use oncograph_core::data::{GeneSet, Outcome, Table};
use oncograph_core::patient::Networks;
use oncograph_core::patient::compare::{Comparison, FEWEST_FOR_REWIRING, can_test_rewiring, edges_of_genes};
use oncograph_core::stats::benjamini_hochberg;

use self::results::Ranked;
use super::enrichment::Enrichment;
use super::graph_tables::edge_table;
use super::stored::Patients;
use crate::words::{count, thousands};
use crate::{Analysis, Cohort, Job, Result};

/// A pathway with fewer edges between its genes is not tested.
const FEWEST_EDGES: usize = 3;

/// Tests each edge, gene and pathway against the cohort's outcome: its weight, and whether it is rewired.
///
/// Tables: `edges`, `genes`, `pathways`, `samples`.
pub fn compare(networks: &Networks, cohort: &Cohort, job: &Job) -> Result<Analysis> {
    let patients = Patients::with_outcome(networks, cohort)?;
    let (response, knowledge) = (&patients.response, Enrichment::new(cohort)?);
    job.reserve("compare", super::cost::of_networks(networks, "compare"))?;
    let comparison = Comparison::new(networks, &patients.columns, response)?;
    let edges = comparison.edges(job)?;

    job.begin("Testing genes and pathways", 0);
    let at_gene = edges_of_genes(networks);
    let (genes, gene_edges): (Vec<usize>, Vec<Vec<usize>>) =
        at_gene.iter().cloned().enumerate().filter(|(_, edges)| !edges.is_empty()).unzip();
    let (sets, set_edges) = pathway_edges(networks, &at_gene, knowledge.members(networks.genes()));
    let [of_genes, of_sets] =
        [&gene_edges, &set_edges].map(|groups| Ranked::new(comparison.groups(groups, &edges)));
    let (of_edges, levels) = (Ranked::new(edges), comparison.levels());
    let level_q = benjamini_hochberg(&levels.iter().map(|test| test.p).collect::<Vec<_>>());

    let classes = match &response.outcome {
        Outcome::Classes(classes) => &classes.names[..],
        Outcome::Survival(_) => &[],
    };
    let (names, ends) = (networks.genes(), |edge: usize| networks.edges()[edge].genes);
    let end_q =
        |end: usize| of_edges.rows().map(|edge| level_q[ends(edge)[end] as usize]).collect::<Vec<_>>();
    let edges = of_edges.with_tests(edge_table(&names.into(), of_edges.rows().map(ends)), classes);
    let edges = of_edges
        .with_edge_details(edges, classes)
        .numbers("level_q_a", end_q(0))
        .numbers("level_q_b", end_q(1));
    let gene_rows = || of_genes.rows().map(|row| genes[row]);
    let gene_table = Table::new()
        .text("gene", gene_rows().map(|gene| &names[gene]))
        .counts("edges", gene_rows().map(|gene| at_gene[gene].len()))
        .counts("rewired_edges", gene_rows().map(|gene| of_edges.rewired_among(&at_gene[gene])));
    let gene_table = of_genes
        .with_tests(gene_table, classes)
        .numbers("level_statistic", gene_rows().map(|gene| levels[gene].statistic))
        .numbers("level_p", gene_rows().map(|gene| levels[gene].p))
        .numbers("level_q", gene_rows().map(|gene| level_q[gene]));
    let set_table = Table::new()
        .text("pathway", of_sets.rows().map(|set| &sets[set].id))
        .text("name", of_sets.rows().map(|set| &sets[set].name))
        .counts("edges", of_sets.rows().map(|set| set_edges[set].len()))
        .counts("rewired_edges", of_sets.rows().map(|set| of_edges.rewired_among(&set_edges[set])));

    let title = |set: usize| if sets[set].name.is_empty() { &sets[set].id } else { &sets[set].name }.clone();
    let mut summary = vec![cohort.describe(response, &patients.selection)];
    summary.extend(networks.has_all_pairs().then(|| {
        let (listed, all) = (thousands(networks.edges().len()), count(networks.size(), "pair"));
        format!("Of {all}, the {listed} strongest are tested, and genes and pathways by those.")
    }));
    summary.push(
        "At a false discovery rate of 5% (a shift in a gene's level changes weights, but is not rewiring):"
            .into(),
    );
    summary.extend([
        of_edges.summary("edge", |edge| ends(edge).map(|gene| &*names[gene as usize]).join("–")),
        of_genes.summary("gene", |row| names[genes[row]].clone()),
        match sets.len() {
            0 => format!("  No pathway has {FEWEST_EDGES} edges between its genes, so none is tested."),
            _ => of_sets.summary("pathway", title),
        },
    ]);
    let too_few = format!(
        "rewiring was not tested: it needs {FEWEST_FOR_REWIRING} {}",
        if classes.is_empty() {
            "events, and one more for each covariate"
        } else {
            "patients in each class; merge small classes, or set one against the rest with --positive"
        }
    );
    Ok(Analysis::new("compare", &(), job)
        .of(cohort)
        .with_summary(summary)
        .with_warnings((!can_test_rewiring(response)).then_some(too_few))
        .with_table("edges", edges)
        .with_table("genes", gene_table)
        .with_table("pathways", of_sets.with_tests(set_table, classes))
        .with_table("samples", patients.selection.table(cohort)))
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
