//! The data of the patient view.

use std::collections::{HashMap, HashSet};

use oncograph_core::data::Table;
use serde_json::{Value, json};

use super::rows::{embed, number, ordered, text};
use crate::Results;

/// The genes that are named for each pathway and layer.
const GENES_PER_LAYER: usize = 8;

/// The tables about single patients, or why there is no such view.
pub fn view(results: &Results, with_patients: bool, has_networks: bool) -> Result<Value, &'static str> {
    if !with_patients {
        return Err("Left out: this report was made with --no-patients.");
    }
    let either = |name| results.table("evaluate", name).or(results.table("predict", name));
    let (predictions, subtypes) = (either("predictions"), subtypes(results));
    if predictions.is_none() && subtypes.is_none() && !has_networks {
        return Err("Not shown: these results hold no patient's prediction or network.");
    }
    let whole = |table: Option<&Table>| table.map(|table| embed(table, 0..table.rows()));
    let (risks, source) = predictions.map(risks).unzip();
    let genes = results.table("pathways", "pathway_genes").or(results.table("evaluate", "pathway_genes"));
    Ok(json!({
        "risks": risks,
        "source": source,
        "parts": whole(either("risk_parts")),
        "drivers": whole(either("drivers")),
        "genes": genes.zip(either("drivers")).map(|(genes, drivers)| leading_genes(genes, drivers)),
        "subtypes": whole(subtypes),
    }))
}

/// Each patient's subtype, unless none was found.
pub fn subtypes(results: &Results) -> Option<&Table> {
    let is_divided = |table: &&Table| (0..table.rows()).any(|row| number(table, "subtype", row) > Some(1.0));
    results.table("subtypes", "subtypes").filter(is_divided)
}

/// The model that the page speaks of: the default one, or else the first.
pub fn leading_model(table: &Table) -> Option<&str> {
    let mut models = (0..table.rows()).filter_map(|row| text(table, "model", row));
    models.clone().find(|&model| model == "default").or(models.next())
}

/// One prediction for each patient, and where it comes from.
fn risks(predictions: &Table) -> (Value, String) {
    let Some(model) = leading_model(predictions) else {
        return (embed(predictions, 0..predictions.rows()), "From the stored model.".into());
    };
    let is_shown = |&row: &usize| {
        text(predictions, "model", row) == Some(model) && number(predictions, "repeat", row) == Some(1.0)
    };
    let source = format!(
        "From the model {model}, in the first repeat, fitted on the folds without this patient. Each fold has its \
         own model, so the rank across folds is approximate."
    );
    (embed(predictions, (0..predictions.rows()).filter(is_shown)), source)
}

/// The most significant genes of the pathways that drive any patient's risk.
fn leading_genes(genes: &Table, drivers: &Table) -> Value {
    let driving: HashSet<_> = (0..drivers.rows()).map(|row| text(drivers, "pathway", row)).collect();
    let mut taken = HashMap::new();
    let is_leading = |&row: &usize| {
        let pathway = text(genes, "pathway", row);
        let count = taken.entry((pathway, text(genes, "layer", row))).or_insert(0);
        *count += 1;
        driving.contains(&pathway) && *count <= GENES_PER_LAYER
    };
    embed(genes, ordered(genes, "p").into_iter().filter(is_leading))
}
