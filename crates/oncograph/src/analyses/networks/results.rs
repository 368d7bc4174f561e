//! The group network as tables and findings.

use oncograph_core::Result;
use oncograph_core::data::{Matrix, Table};
use oncograph_core::kernel::edge::Edge;
use oncograph_core::patient::propagation::{TOP_SHARE, top_share};
use oncograph_core::patient::{Class, GroupNetwork, Networks};
use oncograph_core::random::Seed;
use oncograph_core::stats::{descending, strongest};
use oncograph_results::Results;
use oncograph_results::schema::Rows;
use oncograph_results::statements::Finding;
use oncograph_results::tables::{
    Change, GroupEdge, GroupGene, NetworkTables, PathwayValues, TopGene, TopPair,
};

use super::background::Background;
use super::reference_qc::add_calibration;
use crate::analyses::shared::enrichment::{Enrichment, JointTest, Members, Ranking};
use crate::analyses::shared::graph_tables::ends;

/// The length of the tables 1 and 2 of Lee et al.
const TOP_ROWS: usize = 10;

/// All that the networks alone give, and the genes of the table `subnetwork`.
pub(super) fn of(
    networks: &Networks,
    group: GroupNetwork,
    background: &Background,
    enrichment: &Enrichment,
    seed: Seed,
) -> Result<(Results<NetworkTables>, Table)> {
    let mut consistent: Vec<usize> =
        (0..group.edges.len()).filter(|&at| group.edges[at].is_consistent()).collect();
    consistent.sort_by(|&a, &b| group.edges[b].dominant_share().total_cmp(&group.edges[a].dominant_share()));
    let mut is_linked = vec![false; group.genes.len()];
    consistent
        .iter()
        .flat_map(|&at| networks.edges()[at].genes)
        .for_each(|gene| is_linked[gene as usize] = true);
    let deltas: Vec<f64> = group.genes.iter().map(|gene| gene.mean_delta).collect();
    let order = top_share(&deltas, 1.0);

    let of_edges = || {
        let top_genes = order.iter().zip(1..=TOP_ROWS).map(|(&at, rank)| TopGene {
            gene: &networks.genes()[at],
            rank,
            mean_delta: deltas[at],
        });
        NetworkTables {
            group_edges: edges(networks, &group, 0..group.edges.len()),
            subnetwork: edges(networks, &group, consistent.iter().copied()),
            top_pairs: top_pairs(networks, &group),
            top_genes: top_genes.collect(),
            group_genes: genes(networks, &group, |_| true),
            ..NetworkTables::default()
        }
    };
    let of_pathways = || {
        let members = enrichment.members(networks.genes());
        let groups: Vec<&[usize]> = members.iter().map(|(_, genes)| &genes[..]).collect();
        let departure =
            networks.method().needs_normals().then(|| JointTest::Reference(networks.departure_p(&groups)));
        let ranking =
            Ranking { genes: networks.genes(), order: &order, top: top_share(&deltas, TOP_SHARE).len() };
        (
            enrichment.test(&members, ranking, departure),
            pathway_scores(networks, &members),
            networks.calibration(seed),
        )
    };
    let (tables, ((enriched, finding), scores, calibration)) = rayon::join(of_edges, of_pathways);
    let mut results = Results {
        tables: NetworkTables { enrichment: enriched, pathway_scores: scores?, ..tables },
        ..Results::default()
    };
    results.manifest.findings = findings(networks, &group, &consistent, background).into();
    add_calibration(&mut results, networks.reference().samples().len(), calibration?.as_ref());
    results.say(finding);
    let linked = genes(networks, &group, |gene| is_linked[gene]).into_table();
    results.tables.degree = Rows::from_matrix(group.degrees);
    Ok((results, linked))
}

fn edges(
    networks: &Networks,
    group: &GroupNetwork,
    chosen: impl Iterator<Item = usize>,
) -> Rows<GroupEdge<'static>> {
    let names = networks.genes().into();
    let row = |at: usize| {
        let (Edge { genes, r: r_reference, .. }, edge) = (networks.edges()[at], &group.edges[at]);
        let [gene_a, gene_b] = ends(&names, genes);
        let [gained, lost, reversed, invariant] =
            [Class::Gained, Class::Lost, Class::Reversed, Class::Invariant]
                .map(|class| edge.counts[class as usize] as usize);
        let (mean_delta, dominant) = (edge.mean_delta, Change(edge.dominant()));
        GroupEdge { gene_a, gene_b, r_reference, mean_delta, gained, lost, reversed, invariant, dominant }
    };
    chosen.map(row).collect()
}

/// The chosen genes, from the greatest mean weight down.
fn genes(
    networks: &Networks,
    group: &GroupNetwork,
    is_chosen: impl Fn(usize) -> bool,
) -> Rows<GroupGene<'static>> {
    let order = descending(&group.genes.iter().map(|gene| gene.mean_delta.max(f64::MIN)).collect::<Vec<_>>());
    let rows =
        order.into_iter().filter(|&at| is_chosen(at)).map(|at| (&networks.genes()[at], &group.genes[at]));
    rows.map(|(gene, sums)| GroupGene {
        gene,
        mean_delta: sums.mean_delta,
        mean_degree: sums.mean_degree,
        edges: sums.edges,
    })
    .collect()
}

/// The edges that are most often gained, or most often lost.
fn top_pairs(networks: &Networks, group: &GroupNetwork) -> Rows<TopPair<'static>> {
    let row = |at: usize| {
        let (edge, [gene_a, gene_b]) =
            (&group.edges[at], networks.edges()[at].genes.map(|gene| &*networks.genes()[gene as usize]));
        let patients = |class: Class| edge.counts[class as usize] as usize;
        let class = if patients(Class::Lost) > patients(Class::Gained) { Class::Lost } else { Class::Gained };
        let share = patients(class) as f64 / f64::from(edge.patients());
        TopPair { gene_a, gene_b, class: Change(Some(class)), patients: patients(class), share }
    };
    let best = strongest((0..group.edges.len()).map(|at| row(at).share), TOP_ROWS);
    best.into_iter().map(row).filter(|row| row.share > 0.0).collect()
}

/// For the pathways with enough edges among their genes.
fn pathway_scores(networks: &Networks, members: &[Members]) -> Result<Rows<PathwayValues<'static>>> {
    const FEWEST_EDGES: usize = 3;
    let (sets, members): (Vec<_>, Vec<_>) = members.iter().cloned().unzip();
    let scored =
        sets.iter().zip(networks.set_scores(&members)?).filter(|(_, (edges, _))| *edges >= FEWEST_EDGES);
    let (ids, scores): (Vec<String>, Vec<Vec<f64>>) =
        scored.map(|(set, (_, scores))| (set.id.clone(), scores)).unzip();
    Matrix::new(ids, networks.patients().to_vec(), scores.concat()).map(Rows::from_matrix)
}

fn findings(
    networks: &Networks,
    group: &GroupNetwork,
    consistent: &[usize],
    background: &Background,
) -> [Finding; 3] {
    let (method, name) = (networks.method(), |gene: usize| networks.genes()[gene].clone());
    let has_others = method.needs_normals() || !networks.coefficients()[0].is_member();
    let built = Finding::NetworksBuilt {
        patients: networks.patients().len(),
        reference: has_others.then(|| networks.reference().samples().len()),
        edges: networks.size(),
        genes: group.genes.len(),
        method,
        background: background.source(),
        listed: networks.has_all_pairs().then_some(group.edges.len()),
    };
    let leaders = strongest(group.genes.iter().map(|gene| gene.mean_delta), 5).into_iter();
    let genes = leaders.map(|gene| (name(gene), group.genes[gene].mean_delta)).collect();
    let describe = |&at: &usize| {
        Some((
            networks.edges()[at].genes.map(|gene| name(gene as usize)),
            group.edges[at].dominant()?,
            group.edges[at].dominant_share(),
        ))
    };
    let first = consistent.iter().take(3).filter_map(describe).collect();
    [
        built,
        Finding::LeadingGenes { method, genes },
        Finding::ConsistentEdges { all: consistent.len(), first },
    ]
}
