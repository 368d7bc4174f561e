//! From a cohort to its patients' networks, against its own reference or a stored one.

use std::collections::HashSet;

use oncograph_core::data::{Matrix, pick};
use oncograph_core::kernel::correlation::Scale;
use oncograph_core::patient::{Method, Networks, Reference, background};
use oncograph_core::{Observer, Result, ensure};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::store::networks::{Origin, StoredNetworks};
use oncograph_io::words::{count, thousands};
use oncograph_results::schema::Rows;
use oncograph_results::tables::FeatureUse;

use super::background::Background;
use super::usable_genes;
use crate::analyses::shared::features::feature_table;
use crate::analyses::shared::graph_tables::DEFAULT_MIN_R;
use crate::cohort::{Cohort, Layer, Role, Selection};
use crate::job::Job;

/// New patients must have this share of the stored networks' genes.
const LEAST_COVERAGE: f64 = 0.5;

/// Networks that are yet to be summed up. With all pairs, they have no edges so far.
pub(super) struct Built {
    pub networks: Networks,
    pub origin: Origin,
    pub samples: Selection,
    pub features: Rows<FeatureUse<'static>>,
}

pub(super) fn networks(cohort: &Cohort, options: &super::Networks, job: &Job) -> Result<Built> {
    match &cohort.stored_reference {
        Some(stored) => against_stored(cohort, stored, options),
        None => fresh(cohort, options, job),
    }
}

/// Fits the reference, and finds the background.
fn fresh(cohort: &Cohort, options: &super::Networks, job: &Job) -> Result<Built> {
    let (background, method) = (&options.background, options.method.unwrap_or_default());
    let layer = cohort.expression("networks")?;
    let (patients, mut normals) = (cohort.patients(&[layer])?, cohort.select(Role::Reference, &[layer]));
    let size = normals.used.len();
    let needs_normals = method.needs_normals() || *background == Background::Pooled;
    ensure!(
        size >= Reference::MIN_SAMPLES || !needs_normals,
        "{} has {}, and {} at least {}; name the normal samples with ⟨reference⟩ FILE or ⟨reference_where⟩ \
         COLUMN=VALUE, keep TCGA's (barcodes with -11) in the matrix, or do without them by {}",
        layer.path.display(),
        if size == 0 { "no normal samples".into() } else { count(size, "normal sample") },
        if method.needs_normals() {
            format!("{} networks need", method.title())
        } else {
            "the pooled background needs".into()
        },
        Reference::MIN_SAMPLES,
        if method.needs_normals() { "⟨method⟩ lioness" } else { "⟨background⟩ cancer" },
    );
    let has_normals = size >= Reference::MIN_SAMPLES && (needs_normals || background.is_learned());
    normals.exclude(|_| (!has_normals).then(|| format!("{} uses no normals here", method.title())));
    let scored = patients.used.len();
    ensure!(
        scored > Reference::MIN_SAMPLES || method.needs_normals(),
        "{} compares each patient with at least {} others, and there are {scored} in all; give more, or a stored \
         cohort with ⟨reference⟩ DIR",
        method.title(),
        Reference::MIN_SAMPLES
    );
    ensure!(
        scored >= 3 || !background.is_learned(),
        "the {background} background needs at least 3 patients, and there are {scored}; use ⟨background⟩ string"
    );
    let (rows, dropped) = genes(layer, &patients.used, &normals.used, method, background);
    ensure!(
        rows.len() >= 2,
        "{}: fewer than 2 genes are detected in 90% of the samples and vary in the reference; give genes in rows",
        layer.path.display()
    );

    let columns = layer.columns(&patients.used);
    let values = |genes: &[usize]| layer.values.select(&pick(&rows, genes), &columns);
    let fit = |samples: &Selection| Reference::fit(layer.values.select(&rows, &layer.columns(&samples.used)));
    let of_normals = has_normals.then(|| fit(&normals)).transpose()?;
    let (reference, of_normals) = match of_normals {
        Some(reference) if method.needs_normals() => (reference, None),
        other => (fit(&patients)?, other),
    };
    if method.needs_normals() {
        super::reference_qc::compare(cohort, reference.scales(), size, values, options.same_batch)?;
    }

    let (min_r, everyone) = (options.min_r.unwrap_or(DEFAULT_MIN_R), Vec::from_iter(0..rows.len()));
    let networks = if *background == Background::All {
        Networks::new(reference.clone(), reference.apply(values(&everyone))?, &[])?.with_all_pairs()
    } else {
        job.begin("Finding the background", 0);
        let pairs = if background.is_learned() && !has_normals {
            cohort.note(format!(
                "without normals, the background is the pairs with |r| above {min_r} among the patients"
            ));
            let pairs = background::correlated(&reference, min_r, job)?;
            ensure!(
                !pairs.is_empty(),
                "the background is empty: no pair of genes has |r| above {min_r}; lower ⟨min_r⟩, or use ⟨background⟩ string"
            );
            pairs
        } else {
            background.pairs(
                cohort,
                of_normals.as_ref().unwrap_or(&reference),
                || values(&everyone),
                min_r,
                job,
            )?
        };
        job.begin("Comparing with the reference", 0);
        Networks::build(&reference, &pairs, values)?
    };
    let coefficients = if method.needs_normals() {
        networks.coefficients().to_vec()
    } else {
        method.member_coefficients(&reference)?
    };
    let origin = Origin {
        background: background.to_string(),
        scale: layer.scale,
        measured: pick(layer.values.features(), &layer.shared_rows),
        usable: reference.genes().to_vec(),
        scales: reference.scales().to_vec(),
        reference: method.needs_all_genes().then_some(reference),
    };
    let (samples, features) = (patients.union(&normals, cohort), feature_table([(layer, dropped)]));
    Ok(Built { networks: networks.with_method(method, coefficients)?, origin, samples, features })
}

/// The usable rows, and the others with their reason. A gene must vary in the normals, if any are used, and in
/// the patients if those are the reference.
fn genes(
    layer: &Layer,
    patients: &[usize],
    normals: &[usize],
    method: Method,
    background: &Background,
) -> (Vec<usize>, Vec<(usize, String)>) {
    if normals.is_empty() {
        return usable_genes(layer, &[], patients, false);
    }
    let (mut rows, mut dropped) = usable_genes(layer, patients, normals, background.is_learned());
    if !method.needs_normals() {
        let mut unusable = usable_genes(layer, normals, patients, false).1;
        unusable
            .retain(|(row, _)| rows.iter().position(|kept| kept == row).map(|at| rows.remove(at)).is_some());
        dropped.extend(unusable);
    }
    (rows, dropped)
}

/// Scores the cohort's patients against stored networks' reference, on their edges and by their method.
fn against_stored(
    cohort: &Cohort,
    StoredNetworks { networks: stored, origin }: &StoredNetworks,
    options: &super::Networks,
) -> Result<Built> {
    let (method, reference, layer) = (stored.method(), stored.reference(), cohort.expression("networks")?);
    ensure!(
        options.method.is_none_or(|asked| asked == method)
            && [Background::default().to_string(), origin.background.clone()]
                .contains(&options.background.to_string())
            && options.min_r.is_none(),
        "the stored reference fixes the method ({}) and the background ({}); leave out ⟨method⟩, ⟨background⟩ and ⟨min_r⟩",
        method.title(),
        origin.background
    );
    let index = GeneIndex::new(&layer.features());
    let find = |ids: &[String]| {
        index.find_all(ids).into_iter().map(|found| Some(layer.rows[found?])).collect::<Vec<_>>()
    };
    let usable = find(&origin.usable);
    let linked: Vec<Option<usize>> =
        reference.genes().iter().map(|id| usable[origin.usable.binary_search(id).ok()?]).collect();
    let shared = linked.iter().flatten().count();
    let coverage = format!(
        "{} has {} of the stored networks' {}",
        layer.path.display(),
        thousands(shared),
        count(linked.len(), "gene")
    );
    ensure!(
        shared as f64 >= LEAST_COVERAGE * linked.len() as f64,
        "{coverage}; give a matrix with at least half of them"
    );
    cohort.note(coverage);

    let mut samples = cohort.patients(&[layer])?;
    samples.exclude(|sample| {
        let twin = reference.samples().iter().position(|id| *id == cohort.samples[sample].id)?;
        let column = layer.column(sample)?;
        // An id such as S1 may recur in another study, so the values decide.
        let differs = |(gene, row): (usize, &Option<usize>)| {
            row.is_some_and(|row| (layer.values.row(row)[column] - reference.value(gene, twin)).abs() > 1e-2)
        };
        (!linked.iter().enumerate().any(differs)).then(|| "in the stored reference".into())
    });
    ensure!(
        !samples.used.is_empty(),
        "no patient is left ({}); a reference never holds a sample that is scored, so give new ones",
        samples.reasons()
    );
    let columns = layer.columns(&samples.used);
    let values = |ids: &[String], rows: &[Option<usize>]| {
        let cells = rows.iter().flat_map(|row| {
            columns.iter().map(move |&k| row.map_or(f64::NAN, |row| layer.values.row(row)[k]))
        });
        Matrix::new(ids.to_vec(), pick(layer.values.samples(), &columns), cells.collect())
    };
    let (found, scales): (Vec<usize>, Vec<Scale>) =
        usable.iter().zip(&origin.scales).filter_map(|(row, scale)| Some(((*row)?, *scale))).unzip();
    let measured = |genes: &[usize]| layer.values.select(&pick(&found, genes), &columns);
    super::reference_qc::compare(cohort, &scales, reference.samples().len(), measured, options.same_batch)?;

    let patients = values(reference.genes(), &linked)?;
    let coefficients = match &origin.reference {
        Some(whole) => method.new_coefficients(whole, &values(&origin.usable, &usable)?)?,
        None => method.new_coefficients(reference, &patients)?,
    };
    let pairs: Vec<[u32; 2]> = stored.edges().iter().map(|edge| edge.genes).collect();
    let networks = Networks::new(reference.clone(), reference.apply(patients)?, &pairs)?
        .with_method(method, coefficients)?;
    let networks = if stored.has_all_pairs() { networks.with_all_pairs() } else { networks };
    let used: HashSet<&usize> = linked.iter().flatten().collect();
    let unused =
        layer.rows.iter().filter(|row| !used.contains(row)).map(|&row| (row, "not in the stored networks"));
    let features = feature_table([(layer, unused.collect())]);
    Ok(Built { networks, origin: origin.clone(), samples, features })
}
