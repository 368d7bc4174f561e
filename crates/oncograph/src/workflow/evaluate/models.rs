//! The names of the models.

use oncograph_core::ensure;
use oncograph_core::pathway::{Links, Model, WalkSettings};

use crate::Result;
use crate::error::invalid;
use crate::words::list;
use crate::workflow::design::{Design, Scope};

/// The model that mixes the covariates with every layer.
pub(in crate::workflow) const DEFAULT: &str = "default";
/// What every evaluation compares with, as far as the cohort allows.
const CONTROLS: [&str; 3] = ["clinical", "genes", "rewired"];

/// The names that were asked for, or the usual ones.
pub(super) fn requested(names: &[String], leaks: bool) -> Result<Vec<String>> {
    let mut names: Vec<String> = names.iter().map(|name| name.trim().to_lowercase()).collect();
    ensure!(
        !(leaks && names.iter().any(|name| name == DEFAULT)),
        "the model `default` has no published protocol; leave out one of them"
    );
    let wants_default = !leaks && (names.is_empty() || names.iter().any(|name| name == "all"));
    if names.is_empty() {
        names.push("idrw".into());
    }
    names.extend(wants_default.then(|| DEFAULT.into()));
    Ok(names)
}

/// What the requested models ask of the cohort.
pub(in crate::workflow) fn scope(requested: &[String]) -> Scope {
    let walks = |name: &String| name != "clinical" && name != DEFAULT && !name.starts_with("genes");
    Scope {
        needs_walk: requested.iter().any(walks),
        has_every_layer: requested.iter().any(|name| name == DEFAULT),
    }
}

/// The requested models other than the default, with their names, each once.
pub(in crate::workflow) fn resolve(
    requested: &[String],
    design: &Design,
    hidden: usize,
) -> Result<Vec<(String, Model)>> {
    let possible = possible(design, hidden);
    let find = |name: &str| possible.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
    let mut models: Vec<(String, Model)> = Vec::new();
    for name in requested.iter().filter(|name| *name != DEFAULT) {
        ensure!(name != "clinical" || find(name).is_some(), "the model `clinical` needs --covariates");
        let named = if name == "all" {
            // With one layer, these would repeat `idrw` and `genes`.
            let repeats = |model| {
                design.layers.len() == 1
                    && matches!(model, Model::SingleWalk(_) | Model::Concatenated | Model::Genes(Some(_)))
            };
            possible.iter().filter(|(_, model)| !repeats(*model)).collect()
        } else {
            let names = || list(possible.iter().map(|(name, _)| name), 30);
            vec![find(name).ok_or_else(|| {
                invalid(format!(
                    "these layers have no model `{name}`; choose `all`, `default` or from {}",
                    names()
                ))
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
pub(super) fn with_controls(
    requested: &[String],
    design: &Design,
    hidden: usize,
) -> Result<Vec<(String, Model)>> {
    let controls = possible(design, hidden)
        .into_iter()
        .map(|(name, _)| name)
        .filter(|name| CONTROLS.contains(&name.as_str()));
    resolve(&requested.iter().cloned().chain(controls).collect::<Vec<_>>(), design, hidden)
}

/// The one thing in which a model differs from a control, if there is just one. None of these has covariates.
pub(super) fn difference(model: Model, control: Model, usual: Links, layers: usize) -> Option<&'static str> {
    use Model::*;
    Some(match (model, control) {
        (Integrated(_) | Concatenated | Mean | Median, Genes(None)) => "features",
        (SingleWalk(layer), Genes(of)) if of == Some(layer) || layers == 1 => "features",
        (Integrated(links), Rewired(same)) if links == same => "graph",
        (Autoencoded(links, _), Integrated(same)) if links == same => "ranking",
        (Integrated(links), Integrated(other)) if other == usual && links != usual => "links",
        (Genes(Some(_)), Genes(None)) | (SingleWalk(_), Concatenated) if layers > 1 => "layers",
        _ => return None,
    })
}

/// The positions of the model whose network is drawn, and of the one that it is compared with. Either may be absent.
pub(super) fn described(requested: &[String], names: &[String], models: &[Model]) -> Result<Vec<usize>> {
    let of_pathways = || {
        (0..models.len())
            .filter(|&i| !matches!(models[i], Model::Clinical | Model::Genes(_) | Model::Rewired(_)))
    };
    let find = |name: &str| of_pathways().find(|&i| names[i].eq_ignore_ascii_case(name.trim()));
    if requested.is_empty() {
        let usual: Vec<usize> = ["idrw-da", "idrw"].into_iter().filter_map(find).collect();
        return Ok(if usual.is_empty() { of_pathways().take(1).collect() } else { usual });
    }
    ensure!(requested.len() <= 2, "--describe takes one or two models, not {}", requested.len());
    let absent = |name| {
        invalid(format!("--describe needs a model of pathways that is among --models, and `{name}` is not"))
    };
    requested.iter().map(|name| find(name).ok_or_else(|| absent(name))).collect()
}

/// Every model that the cohort allows.
fn possible(design: &Design, hidden: usize) -> Vec<(String, Model)> {
    let layers = || design.layers.iter().map(|own| &own.layer.name).enumerate();
    let has_anti = WalkSettings { links: Links::Anti, ..design.settings }.check(&design.measures()).is_ok();
    let mut models = vec![("idrw".to_owned(), Model::Integrated(design.settings.links))];
    models.extend(has_anti.then(|| ("idrw-anti".into(), Model::Integrated(Links::Anti))));
    models.push(("idrw-da".into(), Model::Autoencoded(design.settings.links, hidden)));
    models.push(("drw-concat".into(), Model::Concatenated));
    models.extend(layers().map(|(layer, name)| (format!("drw-{name}"), Model::SingleWalk(layer))));
    models.push(("genes".into(), Model::Genes(None)));
    models.extend(layers().map(|(layer, name)| (format!("genes-{name}"), Model::Genes(Some(layer)))));
    models.extend([("mean".into(), Model::Mean), ("median".into(), Model::Median)]);
    models.push(("rewired".into(), Model::Rewired(design.settings.links)));
    models.retain(|(_, model)| !design.pathways.is_empty() || matches!(model, Model::Genes(_)));
    let has_covariates =
        design.response.as_ref().is_some_and(|response| !response.covariates.names.is_empty());
    models.extend(has_covariates.then(|| ("clinical".into(), Model::Clinical)));
    models
}
