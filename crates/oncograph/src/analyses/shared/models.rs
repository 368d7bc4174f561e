//! The names of the models.

use oncograph_core::pathway::{Links, Model, WalkSettings};
use oncograph_core::{Result, ensure, require, unsuitable};
use oncograph_io::words::list;
use oncograph_results::tables::{CLINICAL_MODEL, CONTROLS, DEFAULT_MODEL, Difference};

use super::pathway_inputs::{PathwayInputs, Scope};

/// The names that were asked for, or the usual ones.
pub(crate) fn requested(names: &[String], leaks: bool) -> Result<Vec<String>> {
    let mut names: Vec<String> = names.iter().map(|name| name.trim().to_lowercase()).collect();
    require!(
        !(leaks && names.iter().any(|name| name == DEFAULT_MODEL)),
        "the model `default` has no published protocol; leave out one of them"
    );
    let wants_default = !leaks && (names.is_empty() || names.iter().any(|name| name == "all"));
    if names.is_empty() {
        names.push("idrw".into());
    }
    names.extend(wants_default.then(|| DEFAULT_MODEL.into()));
    Ok(names)
}

/// What the requested models ask of the cohort.
pub(crate) fn scope(requested: &[String]) -> Scope {
    let walks = |name: &String| name != CLINICAL_MODEL && name != DEFAULT_MODEL && !name.starts_with("genes");
    Scope {
        needs_walk: requested.iter().any(walks),
        has_every_layer: requested.iter().any(|name| name == DEFAULT_MODEL),
    }
}

/// The requested models other than the default, with their names, each once.
pub(crate) fn resolve(
    requested: &[String],
    inputs: &PathwayInputs,
    hidden: usize,
) -> Result<Vec<(String, Model)>> {
    let possible = possible(inputs, hidden);
    let find = |name: &str| possible.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let mut models: Vec<(String, Model)> = Vec::new();
    for name in requested.iter().filter(|name| *name != DEFAULT_MODEL) {
        ensure!(name != CLINICAL_MODEL || find(name).is_some(), "the model `clinical` needs ⟨covariates⟩");
        let named = if name == "all" {
            // With one layer, these would repeat `idrw` and `genes`.
            let repeats = |model| {
                inputs.layers.len() == 1
                    && matches!(model, Model::SingleWalk(_) | Model::Concatenated | Model::Genes(Some(_)))
            };
            possible.iter().filter(|(_, model)| !repeats(*model)).collect()
        } else {
            let names = || list(possible.iter().map(|(name, _)| name), 30);
            vec![find(name).ok_or_else(|| {
                unsuitable!(
                    "these layers have no model `{name}`; choose `all`, `default` or from {}",
                    names()
                )
            })?]
        };
        for model in named {
            if !models.contains(model) {
                models.push(model.clone());
            }
        }
    }
    Ok(models)
}

/// The same, with the controls.
pub(crate) fn with_controls(
    requested: &[String],
    inputs: &PathwayInputs,
    hidden: usize,
) -> Result<Vec<(String, Model)>> {
    let controls = possible(inputs, hidden)
        .into_iter()
        .map(|(name, _)| name)
        .filter(|name| CONTROLS.contains(&name.as_str()));
    resolve(&requested.iter().cloned().chain(controls).collect::<Vec<_>>(), inputs, hidden)
}

/// The one thing in which a model differs from a control, if there is just one. None of these has covariates.
pub(crate) fn difference(model: Model, control: Model, usual: Links, layers: usize) -> Option<Difference> {
    use Model::*;
    Some(match (model, control) {
        (Integrated(_) | Concatenated | Mean | Median, Genes(None)) => Difference::Features,
        (SingleWalk(layer), Genes(of)) if of == Some(layer) || layers == 1 => Difference::Features,
        (Integrated(links), Rewired(same)) if links == same => Difference::Graph,
        (Autoencoded(links, _), Integrated(same)) if links == same => Difference::Ranking,
        (Integrated(links), Integrated(other)) if other == usual && links != usual => Difference::Links,
        (Genes(Some(_)), Genes(None)) | (SingleWalk(_), Concatenated) if layers > 1 => Difference::Layers,
        _ => return None,
    })
}

/// The positions of the model whose network is drawn, and of the one that it is compared with. Either may be absent.
pub(crate) fn described(requested: &[String], names: &[String], models: &[Model]) -> Result<Vec<usize>> {
    let of_pathways = || {
        (0..models.len())
            .filter(|&i| !matches!(models[i], Model::Clinical | Model::Genes(_) | Model::Rewired(_)))
    };
    let find = |name: &str| of_pathways().find(|&i| names[i].eq_ignore_ascii_case(name.trim()));
    if requested.is_empty() {
        let usual: Vec<usize> = ["idrw-da", "idrw"].into_iter().filter_map(find).collect();
        return Ok(if usual.is_empty() { of_pathways().take(1).collect() } else { usual });
    }
    require!(requested.len() <= 2, "⟨describe⟩ takes one or two models, not {}", requested.len());
    let absent = |name| {
        unsuitable!("⟨describe⟩ needs a model of pathways that is among ⟨models⟩, and `{name}` is not")
    };
    requested.iter().map(|name| find(name).ok_or_else(|| absent(name))).collect()
}

/// Every model that the cohort allows.
fn possible(inputs: &PathwayInputs, hidden: usize) -> Vec<(String, Model)> {
    let layers = || inputs.layers.iter().map(|input| &input.layer.name).enumerate();
    let has_anti = WalkSettings { links: Links::Anti, ..inputs.settings }.check(&inputs.measures()).is_ok();
    let mut models = vec![("idrw".to_owned(), Model::Integrated(inputs.settings.links))];
    models.extend(has_anti.then(|| ("idrw-anti".into(), Model::Integrated(Links::Anti))));
    models.push(("idrw-da".into(), Model::Autoencoded(inputs.settings.links, hidden)));
    models.push(("drw-concat".into(), Model::Concatenated));
    models.extend(layers().map(|(layer, name)| (format!("drw-{name}"), Model::SingleWalk(layer))));
    models.push(("genes".into(), Model::Genes(None)));
    models.extend(layers().map(|(layer, name)| (format!("genes-{name}"), Model::Genes(Some(layer)))));
    models.extend([("mean".into(), Model::Mean), ("median".into(), Model::Median)]);
    models.push(("rewired".into(), Model::Rewired(inputs.settings.links)));
    models.retain(|(_, model)| !inputs.pathways.is_empty() || matches!(model, Model::Genes(_)));
    let has_covariates =
        inputs.response.as_ref().is_some_and(|response| !response.covariates.names.is_empty());
    models.extend(has_covariates.then(|| (CLINICAL_MODEL.into(), Model::Clinical)));
    models
}
