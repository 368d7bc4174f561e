//! The names of the models.

use oncograph_core::ensure;
use oncograph_core::pathway::{Links, Model, WalkSettings};

use crate::Result;
use crate::error::invalid;
use crate::words::list;
use crate::workflow::design::Design;

/// Whether any of the requested models uses the graph or the pathways.
pub(super) fn need_walk(requested: &[String]) -> bool {
    requested.is_empty()
        || requested
            .iter()
            .map(|name| name.trim().to_lowercase())
            .any(|name| name != "clinical" && !name.starts_with("genes"))
}

/// The requested models with their names, each once.
pub(super) fn resolve(requested: &[String], design: &Design, hidden: usize) -> Result<Vec<(String, Model)>> {
    let possible = possible(design, hidden);
    let find = |name: &str| possible.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
    if requested.is_empty() {
        return Ok(["idrw", "genes", "clinical"].into_iter().filter_map(find).cloned().collect());
    }
    let mut models: Vec<(String, Model)> = Vec::new();
    for name in requested.iter().map(|name| name.trim().to_lowercase()) {
        ensure!(name != "clinical" || find(&name).is_some(), "the model `clinical` needs --covariates");
        let named = if name == "all" {
            // With one layer, these would repeat `idrw` and `genes`.
            let repeats = |model| {
                design.layers.len() == 1
                    && matches!(model, Model::SingleWalk(_) | Model::Concatenated | Model::Genes(Some(_)))
            };
            possible.iter().filter(|(_, model)| !repeats(*model)).collect()
        } else {
            let names = || list(possible.iter().map(|(name, _)| name), 30);
            vec![find(&name).ok_or_else(|| {
                invalid(format!("these layers have no model `{name}`; choose `all` or from {}", names()))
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

/// The positions of the model whose network is drawn, and of the one that it is compared with. Either may be absent.
pub(super) fn described(requested: &[String], names: &[String], models: &[Model]) -> Result<Vec<usize>> {
    let of_pathways =
        || (0..models.len()).filter(|&i| !matches!(models[i], Model::Clinical | Model::Genes(_)));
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
    models.extend((!design.cohort.study.covariates.is_empty()).then(|| ("clinical".into(), Model::Clinical)));
    models
}
