//! The data of the network explorer.
//!
//! Edges × patients would be too large, so the page gets the factored form of the shown genes, and its script
//! computes any patient's edges from that.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use oncograph_core::data::Table;
use oncograph_core::kernel::edge::Recipe;
use oncograph_core::patient::Method;
use oncograph_io::words::thousands;
use oncograph_io::{Error, Result, store};
use serde_json::{Value, json};

use super::rows::{number, text};
use crate::figures::{NetworkView, ViewEdge};
use crate::{Results, Saved};

/// In the order of the script's `CLASSES`.
const CLASSES: [&str; 4] = ["gained", "lost", "reversed", "invariant"];

/// The shown nodes and edges, with their factors unless patients are left out.
pub fn view(results: &Results, with_patients: bool) -> Result<Option<Value>> {
    let view = NetworkView::of(results).or_else(|| NetworkView::of_rare_changes(results));
    let (Some(view), Some(saved), Some(group)) =
        (view, results.analysis("networks"), results.table("networks", "group_edges"))
    else {
        return Ok(None);
    };
    let edges = view.edges.iter().zip(class_counts(&view, group)).map(|(edge, counts)| {
        let &ViewEdge { a, b, class, mean_delta, r_reference, .. } = edge;
        json!({ "a": a, "b": b, "class": class, "weight": mean_delta, "r": r_reference, "counts": counts })
    });
    let factors = with_patients.then(|| factors(&view, saved)).transpose()?;
    Ok(Some(
        json!({ "nodes": view.nodes, "edges": edges.collect::<Value>(), "cap": cap(&view), "factors": factors }),
    ))
}

fn cap(view: &NetworkView) -> Option<String> {
    let (shown, all) = (thousands(view.edges.len()), thousands(view.background));
    let [most, least] = [view.edges.first()?, view.edges.last()?].map(|edge| 100.0 * edge.strength);
    (view.edges.len() < view.background).then(|| {
        format!(
            "The view is capped: of the group's {all} edges it has the {shown} that most often change in one way, in \
             {least:.0}% to {most:.0}% of the patients. “oncograph edges” lists them all."
        )
    })
}

/// For each shown edge, the patients in each class.
fn class_counts(view: &NetworkView, group: &Table) -> Vec<[Option<f64>; 4]> {
    let name = |node: usize| Some(view.nodes[node].gene.as_str());
    let positions: HashMap<_, _> =
        view.edges.iter().map(|edge| [name(edge.a), name(edge.b)]).zip(0..).collect();
    let mut counts = vec![[None; 4]; view.edges.len()];
    for row in 0..group.rows() {
        if let Some(&edge) = positions.get(&["gene_a", "gene_b"].map(|end| text(group, end, row))) {
            counts[edge] = CLASSES.map(|class| number(group, class, row));
        }
    }
    counts
}

fn factors(view: &NetworkView, saved: &Saved) -> Result<Value> {
    let path = saved.folder.join(store::networks::FILE_NAME);
    let networks = store::networks::read(&path)?;
    let positions: HashMap<&str, usize> = networks.genes().iter().map(String::as_str).zip(0..).collect();
    let row_of = |gene: &str| {
        // A table spells a missing cell as it does a gene called NA.
        positions.get(if gene.is_empty() { "NA" } else { gene }).copied().ok_or_else(|| {
            Error::input(
                &path,
                format!("the gene `{gene}` of the group network is not stored"),
                "run `networks` again",
            )
        })
    };
    let rows: Vec<usize> = view.nodes.iter().map(|node| row_of(&node.gene)).collect::<Result<_>>()?;
    let reference = networks.reference();
    let of_genes = |cell: &dyn Fn(usize) -> Value| rows.iter().map(|&row| cell(row)).collect::<Value>();
    let recipe = |&Recipe { base, own, extra }: &Recipe| [base, own.scale, own.pull, extra.scale, extra.pull];
    let correlation = |edge: &ViewEdge| networks.edge([edge.a, edge.b].map(|node| rows[node] as u32)).r;
    Ok(json!({
        "is_delta": networks.method() == Method::Delta,
        "patients": networks.patients(),
        "recipes": networks.recipes().iter().map(recipe).collect::<Vec<_>>(),
        "correlations": view.edges.iter().map(correlation).collect::<Value>(),
        "scales": of_genes(&|row| json!([reference.scales()[row].mean, reference.scales()[row].length])),
        "reference": of_genes(&|row| packed(reference.rows().row(row))),
        "deviations": of_genes(&|row| packed(networks.deviations().row(row))),
    }))
}

/// Little-endian single-precision numbers, as base64.
fn packed(values: &[f64]) -> Value {
    BASE64_STANDARD
        .encode(values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect::<Vec<_>>())
        .into()
}
