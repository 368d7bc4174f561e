//! What the analyses of gene pairs have in common.

use std::sync::Arc;

use oncograph_core::data::Table;
use oncograph_io::Data;
use oncograph_results::Results;
use oncograph_results::schema::Label;
use oncograph_results::statements::Finding;

/// The threshold of Lee et al.
pub const DEFAULT_MIN_R: f64 = 0.8;
/// Network viewers become slow beyond this many edges.
const MOST_VIEWABLE_EDGES: usize = 50_000;

/// Attaches the edges of the table `name` as GraphML, if they are few enough to look at or `always` is set.
pub fn attach_graphml<T>(
    results: &mut Results<T>,
    name: &str,
    edges: fn(&T) -> &Table,
    nodes: Option<Table>,
    always: bool,
) {
    let edges = edges(&results.tables);
    if always || edges.rows() <= MOST_VIEWABLE_EDGES {
        results.attach(&format!("{name}.graphml"), Data::Network(edges.clone(), nodes));
    } else {
        results.say(Finding::NoGraphMl { table: name.into(), most: MOST_VIEWABLE_EDGES });
    }
}

/// The two genes of an edge.
pub fn ends(genes: &Arc<[String]>, pair: [u32; 2]) -> [Label<'_>; 2] {
    pair.map(|gene| Label::new(genes, gene))
}
