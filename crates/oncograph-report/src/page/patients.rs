//! The data of the patient view.

use std::collections::{HashMap, HashSet};

use oncograph_results::Results;
use oncograph_results::schema::{Each, Rows};
use oncograph_results::statements::Audience;
use oncograph_results::tables::*;
use serde_json::{Value, json};

use super::rows::rounded;

/// The genes that are named for each pathway and layer.
const GENES_PER_LAYER: usize = 8;

/// What is known of single patients, or why there is no such view.
pub fn view(results: &Results, audience: Audience, has_networks: bool) -> Result<Value, &'static str> {
    if audience == Audience::Public {
        return Err("Left out: this report was made with ⟨no_patients⟩.");
    }
    let tested = results.of().and_then(tested);
    let (risks, source) =
        tested.or_else(|| Some((predicted(results.rows()?), "From the stored model.".into()))).unzip();
    let subtypes = results.of::<SubtypeTables>().filter(|tables| tables.are_divided());
    if risks.is_none() && subtypes.is_none() && !has_networks {
        return Err("Not shown: these results hold no patient's prediction or network.");
    }
    let subtypes = subtypes.iter().flat_map(|tables| tables.subtypes.iter());
    let contributions: Vec<Contribution> =
        results.all().find_map(Results::rows::<Contribution>).iter().flat_map(|rows| rows.iter()).collect();
    let entry = |row: &Contribution| {
        json!([row.sample, row.pathway, pathway_title(row.pathway, row.name), rounded(row.contribution)])
    };
    Ok(json!({
        "risks": risks.unwrap_or_default(),
        "source": source,
        "contributions": contributions.iter().map(entry).collect::<Value>(),
        "genes": results.all().find_map(Results::rows).map_or(Vec::new(), |genes| leading_genes(genes, &contributions)),
        "subtypes": subtypes.map(|row| json!({ "sample": row.sample, "subtype": row.subtype })).collect::<Value>(),
    }))
}

fn numbers(each: &Each<f64>) -> Value {
    each.iter().map(|&(name, value)| json!([name, rounded(value)])).collect()
}

fn predicted(predictions: &Rows<Prediction<'static>>) -> Vec<Value> {
    let entry = |row: Prediction| {
        json!({
            "sample": row.sample, "risk": rounded(row.risk), "risk_group": row.risk_group, "predicted": row.predicted, "withheld": row.withheld,
            "survival": numbers(&row.survival), "probabilities": numbers(&row.probabilities), "parts": numbers(&row.parts),
        })
    };
    predictions.iter().map(entry).collect()
}

/// One prediction for each patient, and where it comes from.
fn tested(tables: &EvaluateTables) -> Option<(Vec<Value>, String)> {
    let model = leading_model(tables.predictions.iter().map(|row| row.model))?;
    let parts: HashMap<_, _> =
        tables.risk_parts.iter().map(|row| (row.sample, numbers(&row.parts))).collect();
    let entry = |row: TestPrediction| {
        json!({
            "sample": row.sample, "risk": row.risk.map(rounded), "risk_group": row.risk_group, "predicted": row.predicted,
            "days": row.days, "event": row.event, "class": row.class, "probabilities": numbers(&row.probabilities), "parts": parts.get(row.sample),
        })
    };
    let source = format!(
        "From the model {model}, in the first repeat, fitted on the folds without this patient. Each fold has its \
         own model, so the rank across folds is approximate."
    );
    Some((
        tables.predictions.iter().filter(|row| row.model == model && row.repeat == 1).map(entry).collect(),
        source,
    ))
}

/// The most significant genes of the pathways that contribute to any patient's risk.
fn leading_genes(genes: &Rows<PathwayGene<'static>>, contributions: &[Contribution]) -> Vec<Value> {
    let pathways: HashSet<_> = contributions.iter().map(|row| row.pathway).collect();
    let mut genes: Vec<_> = genes.iter().filter(|row| pathways.contains(row.pathway)).collect();
    genes.sort_by(|a, b| a.p.total_cmp(&b.p));
    let mut taken = HashMap::new();
    genes.retain(|row| {
        *taken.entry((row.pathway, row.layer)).and_modify(|genes| *genes += 1).or_insert(1) <= GENES_PER_LAYER
    });
    genes.iter().map(|row| json!([row.pathway, row.layer, row.feature, rounded(row.score)])).collect()
}
