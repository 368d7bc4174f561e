//! A TCGA cohort from UCSC Xena's TCGA hub, with a study file that names its parts.

use std::path::PathBuf;
use std::time::Duration;

use oncograph_core::data::Table;
use oncograph_core::{Choice, Result, ensure, require, unsuitable};
use oncograph_io::read;
use oncograph_io::words::{count, list};
use oncograph_results::Results;
use oncograph_results::statements::{Finding, Warning};
use oncograph_results::tables::FetchTables;

use super::clinical::Clinical;
use super::xena::{Dataset, HUB, TcgaCohort};
use super::{Fetch, Session, platforms};
use crate::job::Job;
use crate::study::{LayerKind, StatedScale, Study};

const CLINICAL: &str = "clinical.tsv";
/// Fewer samples allow neither an analysis nor an estimate of their platform's effect.
const FEWEST_SAMPLES: usize = 30;
/// Analyses of all layers use the patients who have them all, so the study leaves out a layer that is this many
/// times smaller than another.
const MOST_SHRINKAGE: usize = 4;

/// The datasets of a layer, with their numbers of samples.
struct LayerChoice {
    layer: LayerKind,
    taken: Vec<(&'static Dataset, usize)>,
    others: Vec<(&'static Dataset, usize)>,
}

impl LayerChoice {
    /// Those that are `named`, or else the sequenced ones, or else the largest.
    fn new(cohort: &TcgaCohort, layer: LayerKind, named: &[&Dataset]) -> Result<Self> {
        let all: Vec<_> = cohort.datasets().filter(|(dataset, _)| dataset.layer == layer).collect();
        let is_named = named.iter().any(|dataset| dataset.layer == layer);
        let has_joinable = all.iter().any(|(dataset, _)| dataset.is_joinable);
        let largest = all.iter().rev().max_by_key(|(_, samples)| samples).map(|&(dataset, _)| dataset);
        let (taken, others): (Vec<_>, Vec<_>) = all.iter().partition(|&&(dataset, samples)| match is_named {
            true => named.contains(&dataset),
            false => {
                samples >= FEWEST_SAMPLES
                    && if has_joinable { dataset.is_joinable } else { largest == Some(dataset) }
            }
        });
        ensure!(
            taken.len() < 2
                || taken.iter().all(|&(dataset, samples)| dataset.is_joinable && samples >= FEWEST_SAMPLES),
            "{} cannot be joined; give one of them as ⟨datasets⟩",
            sized(&taken)
        );
        Ok(Self { layer, taken, others })
    }

    fn samples(&self) -> usize {
        self.taken.iter().map(|(_, samples)| samples).sum()
    }
}

fn sized(datasets: &[(&Dataset, usize)]) -> String {
    let each =
        datasets.iter().map(|(dataset, samples)| format!("{} ({})", dataset.name, count(*samples, "sample")));
    each.collect::<Vec<_>>().join(" and ")
}

/// What to fetch of each layer that is asked for, and a warning for each that the cohort lacks.
fn choose(cohort: &TcgaCohort, options: &Fetch) -> Result<(Vec<LayerChoice>, Vec<Warning>)> {
    let datasets = || cohort.datasets().map(|(dataset, _)| dataset);
    let find = |name: &String| {
        datasets().find(|dataset| dataset.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let known = list(datasets().map(|dataset| dataset.name), 10);
            unsuitable!("`{name}` cannot be fetched for {}; give ⟨datasets⟩ from {known}", cohort.code())
        })
    };
    let named = options.datasets.iter().map(find).collect::<Result<Vec<_>>>()?;
    let layers = if options.layers.is_empty() { &[LayerKind::Expression][..] } else { &options.layers };
    require!(!layers.contains(&LayerKind::Other), "⟨layers⟩ takes the name of a layer, such as methylation");
    let is_wanted =
        |layer: &LayerKind| layers.contains(layer) || named.iter().any(|dataset| dataset.layer == *layer);
    let choices =
        LayerKind::ALL.iter().copied().filter(is_wanted).map(|layer| LayerChoice::new(cohort, layer, &named));
    let (choices, lacking): (Vec<_>, Vec<_>) =
        choices.collect::<Result<Vec<_>>>()?.into_iter().partition(|choice| !choice.taken.is_empty());
    let lacks = |choice: &LayerChoice| {
        format!(
            "the {} layer of {} is too small to analyse: Xena has only {}",
            choice.layer.name(),
            cohort.code(),
            sized(&choice.others)
        )
    };
    ensure!(!choices.is_empty(), "{}; choose other ⟨layers⟩", lacks(&lacking[0]));
    Ok((choices, lacking.iter().map(|choice| Warning::LayerTooSmall { problem: lacks(choice) }).collect()))
}

pub fn fetch(cohort: &TcgaCohort, options: &Fetch, job: &Job) -> Result<Results<FetchTables>> {
    let (choices, warnings) = choose(cohort, options)?;
    let mut session = options.session(Duration::ZERO, job)?;
    session.warnings = warnings;
    let mut clinical = Clinical::fetch(cohort, &mut session)?;
    let (mut study, mut summary, mut tables) = (Study::default(), Vec::new(), Vec::new());
    let most_samples = choices.iter().map(LayerChoice::samples).max().unwrap_or(0);
    for choice in &choices {
        let (layer, name) = (choice.layer, choice.layer.name());
        let mut line = format!("The {name} layer is {}.", sized(&choice.taken));
        let file = match choice.taken[..] {
            [(newer, _), (older, _)] => {
                let mut matrix = |dataset: &Dataset| -> Result<_> {
                    let file = format!("{}.tsv.gz", dataset.name);
                    Ok(read::matrix(&add(cohort, dataset, &file, &mut session)?)
                        .map_err(|error| error.renamed(file.as_ref()))?
                        .value)
                };
                let matrices = [matrix(newer)?, matrix(older)?];
                clinical.add_platforms(name, [(newer.name, &matrices[0]), (older.name, &matrices[1])]);
                let file = format!("{name}.tsv");
                tables.push((
                    file.clone(),
                    Table::from_matrix("feature", platforms::join(&matrices[0], &matrices[1])?),
                ));
                line +=
                    &format!(" The second is shifted to the first one's mean of each feature, in {file}.");
                file
            }
            _ => {
                let (dataset, file) = (choice.taken[0].0, format!("{name}.tsv.gz"));
                add(cohort, dataset, &file, &mut session)?;
                if let Some(map) = dataset.probe_map {
                    session.add(format!("{HUB}/probeMap%2F{map}"), "probes.tsv", "gene")?;
                }
                file
            }
        };
        if !choice.others.is_empty() {
            line += &format!(" Xena also has {}, for ⟨datasets⟩.", sized(&choice.others));
        }
        summary.push(line);
        match choice.samples() * MOST_SHRINKAGE >= most_samples {
            true => layer.input(&mut study).into_iter().for_each(|input| *input = Some(file.as_str().into())),
            false => session.warnings.push(Warning::LayerLeftOut {
                file,
                layer: name.into(),
                samples: choice.samples(),
            }),
        }
    }
    study.scale = study.expression.as_ref().map(|_| StatedScale::Log);
    study.mirna_scale = study.mirna.as_ref().map(|_| StatedScale::Log);
    study.probes = study.methylation.as_ref().map(|_| "probes.tsv".into());
    study.sample_types = cohort.sample_types().iter().map(|&code| code.to_owned()).collect();
    study.clinical = vec![CLINICAL.into()];
    summary.push(clinical.complete(&mut study));
    summary.push(
        "The data is from the TCGA Research Network (https://www.cancer.gov/tcga), through UCSC Xena.".into(),
    );

    tables.push((CLINICAL.into(), clinical.table));
    let mut results = session.into_results(options)?;
    results.attach_text("study.toml", study.to_toml()?);
    tables.into_iter().for_each(|(file, table)| results.attach(&file, table));
    results.manifest.findings.extend(summary.into_iter().map(|text| Finding::Advice { text }));
    Ok(results)
}

fn add(cohort: &TcgaCohort, dataset: &Dataset, file: &str, session: &mut Session) -> Result<PathBuf> {
    session.add(cohort.address(dataset), file, "TCGA-")
}
