//! The data of the network explorer.
//!
//! Edges × patients would be too large, so the page gets the factored form of the shown genes, and its script
//! computes any patient's edges from that.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use oncograph_core::kernel::edge::EdgeCoefficients;
use oncograph_core::patient::Method;
use oncograph_io::words::thousands;
use oncograph_io::{Error, Input, Result, store};
use oncograph_results::Results;
use oncograph_results::statements::Audience;
use serde_json::{Value, json};

use crate::figures::{NetworkView, ViewEdge};

/// The shown nodes and edges, with their factors unless patients are left out.
pub fn view(results: &Results, audience: Audience) -> Result<Option<Value>> {
    let of = |tables| NetworkView::of(tables).or_else(|| NetworkView::of_rare_changes(tables));
    let Some(view) = results.of().and_then(of) else { return Ok(None) };
    let edges = view.edges.iter().map(|&ViewEdge { a, b, class, mean_delta, r_reference, patients, .. }| {
        json!({ "a": a, "b": b, "class": class.name(), "weight": mean_delta, "r": r_reference, "counts": patients })
    });
    let stored = results.networks().filter(|_| audience == Audience::Private);
    let factors = stored.map(|stored| factors(&view, stored)).transpose()?;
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

fn factors(view: &NetworkView, stored: &Input) -> Result<Value> {
    let (networks, _) = store::networks::read(stored)?;
    let positions: HashMap<&str, usize> = networks.genes().iter().map(String::as_str).zip(0..).collect();
    let row_of = |gene: &str| {
        // A table spells a missing cell as it does a gene called NA.
        positions.get(if gene.is_empty() { "NA" } else { gene }).copied().ok_or_else(|| {
            Error::input(
                stored,
                format!("the gene `{gene}` of the group network is not stored"),
                "run `networks` again",
            )
        })
    };
    let rows: Vec<usize> = view.nodes.iter().map(|node| row_of(&node.gene)).collect::<Result<_>>()?;
    let reference = networks.reference();
    let of_genes = |cell: &dyn Fn(usize) -> Value| rows.iter().map(|&row| cell(row)).collect::<Value>();
    let coefficients = |&EdgeCoefficients { base, perturbed, extra }: &EdgeCoefficients| {
        [base, perturbed.scale, perturbed.pull, extra.scale, extra.pull]
    };
    let correlation = |edge: &ViewEdge| networks.edge([edge.a, edge.b].map(|node| rows[node] as u32)).r;
    Ok(json!({
        "is_delta": networks.method() == Method::Delta,
        "patients": networks.patients(),
        "coefficients": networks.coefficients().iter().map(coefficients).collect::<Vec<_>>(),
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
