//! `networks`: each patient's network, and the group network.

pub(super) mod background;
mod build;
pub(super) mod reference_qc;
mod results;

use std::sync::Arc;

use oncograph_core::data::Matrix;
use oncograph_core::patient::{Method, Reference};
use oncograph_core::prep::{Filter, Unusable};
use oncograph_core::{Observer, Result, require};
use oncograph_io::store;
use oncograph_io::store::networks::StoredNetworks;
use oncograph_io::words::count;
use oncograph_results::tables::NetworkTables;
use oncograph_results::{Kind, Methods, Results, Work};

pub use self::background::Background;
use self::build::Built;
use crate::analyses::shared::enrichment::Enrichment;
use crate::analyses::shared::graph_tables::{DEFAULT_MIN_R, attach_graphml};
use crate::analyses::shared::methods::{about, interaction_source, tested_pathways};
use crate::analysis::{Analysis, Computation, Size, recorded, reserve};
use crate::cohort::{Cohort, Layer, Role};
use crate::job::Job;
use crate::settings::{Settings, choice_settings, settings};
use crate::study::Study;

const DEFAULT_TOP_EDGES: usize = 10_000;
const MOST_TOP_EDGES: usize = 10_000_000;

choice_settings!(Method);

settings! {
    /// Build each patient's gene network against normal samples, and the group network
    pub struct Networks: "Networks" {
        /// The gene pairs to score: cancer (correlated in tumours and not in normals), pooled (correlated in both
        /// together and not in normals), string (protein interactions, or those of ⟨ppi⟩), all, or an edge list
        [Graph] background: Background as "cancer|pooled|string|all|FILE",
        /// The |r| above which a pair is correlated, for the cancer and pooled backgrounds [default: 0.8]
        min_r: Option<f64> as "R",
        /// An edge's weight [default: delta; in `run` without normals, lioness]
        method: Option<Method>,
        /// The number of strongest edges that are listed for ⟨background⟩ all [default: 10,000]
        top_edges: Option<usize>,
        /// Write the group network as GraphML even if it has more than 50,000 edges
        graphml: bool,
        /// The patients and the reference were measured together, although they differ as two batches do
        same_batch: bool,
    }
}

impl Analysis for Networks {
    const KIND: Kind = Kind::Networks;
    const READS_OUTCOME: bool = false;
    type Tables = NetworkTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<NetworkTables>> {
        self.check(cohort)?;
        let enrichment = Enrichment::new(cohort)?;
        Ok(move || self.summarise(cohort, build::networks(cohort, self, job)?, &enrichment, job))
    }

    fn memory(&self, size: &Size) -> f64 {
        40.0 + 12.0 * size.usable
    }

    fn methods(&self, tables: &NetworkTables, study: &Study, methods: &mut Methods) {
        let added = "correlation on adding the patient to the reference samples";
        let weight = match self.method.unwrap_or_default() {
            Method::Delta => {
                format!("the change in absolute {added} (ΔPCC; {})", methods.cite(Work::Lee2020))
            }
            Method::Ssn => format!("the change in {added} ({})", methods.cite(Work::Liu2016)),
            Method::Lioness => format!("LIONESS ({})", methods.cite(Work::Kuijjer2019)),
            Method::Sweet => format!("SWEET ({})", methods.cite(Work::Chen2023)),
            Method::Bonobo => format!("BONOBO ({})", methods.cite(Work::Saha2024)),
        };
        let pairs = match self.background {
            Background::Cancer => {
                "pairs that are correlated in the patients and not in any normal samples given".into()
            }
            Background::Pooled => {
                "pairs that are correlated in patients and normals together and not in the normals".into()
            }
            Background::String => {
                format!("the protein interactions of {}", interaction_source(study, methods))
            }
            Background::All => "all pairs".into(),
            Background::File(_) => "a given list of edges".into(),
        };
        let above = about(self.min_r, |min_r| format!(" (|r| above {min_r})"));
        methods.say(format!(
            "Each patient's gene network weighed edges by {weight}, on the background of {pairs}{above}."
        ));
        tested_pathways(tables.enrichment.table(), study, methods);
    }

    fn run_once(&self, mut cohort: Cohort, job: &Job) -> Result<Results<NetworkTables>> {
        self.check(&cohort)?;
        let enrichment = Enrichment::new(&cohort)?;
        reserve(self, &cohort, job)?;
        let built = build::networks(&cohort, self, job)?;
        cohort.layers_mut().into_iter().flatten().for_each(|layer| layer.values = Matrix::default());
        Ok(recorded(self.summarise(&cohort, built, &enrichment, job)?, self, &cohort, job))
    }
}

/// Whether the cohort has expression, and neither enough normals nor a reference that the user named.
pub(crate) fn lacks_normals(cohort: &Cohort) -> bool {
    let is_named = cohort.study.reference.is_some() || cohort.study.reference_where.is_some();
    let too_few = |layer| cohort.select(Role::Reference, &[layer]).used.len() < Reference::MIN_SAMPLES;
    !is_named && cohort.expression("networks").is_ok_and(too_few)
}

impl Networks {
    fn check(&self, cohort: &Cohort) -> Result<()> {
        let Self { background, min_r, top_edges, .. } = self;
        require!(
            min_r.is_none() || background.is_learned(),
            "⟨min_r⟩ has no effect on the background `{background}`; leave it out, or use cancer or pooled"
        );
        let stored = cohort.stored_reference.as_ref();
        let has_all_pairs =
            stored.map_or(*background == Background::All, |stored| stored.networks.has_all_pairs());
        require!(
            top_edges.is_none() || has_all_pairs,
            "⟨top_edges⟩ has no effect without ⟨background⟩ all; leave it out"
        );
        let top = top_edges.unwrap_or(DEFAULT_TOP_EDGES);
        require!(
            (1..=MOST_TOP_EDGES).contains(&top),
            "⟨top_edges⟩ is {top}; give a number from 1 to {MOST_TOP_EDGES}"
        );
        Ok(())
    }

    fn summarise(
        &self,
        cohort: &Cohort,
        built: Built,
        enrichment: &Enrichment,
        job: &Job,
    ) -> Result<Results<NetworkTables>> {
        let Built { networks, origin, samples, features } = built;
        let bytes = 10 * networks.deviations().values().len() + 150 * networks.edges().len();
        job.reserve(&format!("scoring {}", count(networks.size(), "edge")), bytes)?;
        let top_edges = networks.has_all_pairs().then(|| self.top_edges.unwrap_or(DEFAULT_TOP_EDGES));
        let (networks, group) = match top_edges {
            Some(keep) => networks.into_all_pairs(keep, job)?,
            None => networks.group(job).map(|group| (networks, group))?,
        };

        job.begin("Summarising", 0);
        let Ok(background) = origin.background.parse::<Background>();
        let (mut results, linked) = results::of(&networks, group, &background, enrichment, job.seed())?;
        (results.tables.samples, results.tables.features) = (samples.table(cohort), features);
        let nodes = Some(results.tables.group_genes.table().clone());
        attach_graphml(&mut results, "group_edges", |tables| tables.group_edges.table(), nodes, self.graphml);
        attach_graphml(
            &mut results,
            "subnetwork",
            |tables| tables.subnetwork.table(),
            Some(linked),
            self.graphml,
        );
        let is_learned = self.background.is_learned() && cohort.stored_reference.is_none();
        let (min_r, method) =
            (is_learned.then(|| self.min_r.unwrap_or(DEFAULT_MIN_R)), Some(networks.method()));
        results.manifest.parameters = Self { background, min_r, method, top_edges, ..*self }.to_map();
        results.attach(store::networks::FILE_NAME, Arc::new(StoredNetworks { networks, origin }));
        Ok(results)
    }
}

/// The rows that pass the filter in all samples and have a correlation in the reference, and the others with
/// their reason. A background that is learned from the patients also needs most of their values.
pub(super) fn usable_genes(
    layer: &Layer,
    patients: &[usize],
    normals: &[usize],
    learned: bool,
) -> (Vec<usize>, Vec<(usize, String)>) {
    let (mut rows, dropped) = layer.usable_rows(&[patients, normals].concat(), Filter::FOR_CORRELATIONS);
    let mut dropped: Vec<_> = dropped.into_iter().map(|(row, reason)| (row, reason.to_string())).collect();
    let mostly_present = Filter::PLAIN;
    let judge = |samples| mostly_present.apply(&layer.values, &layer.columns(samples));
    // A tenth of all samples can be half of the patients only if those are few.
    let (in_normals, in_patients) =
        (judge(normals), (learned && patients.len() < normals.len()).then(|| judge(patients)));
    rows.retain(|&row| {
        let reason = match (in_normals[row], in_patients.as_ref().and_then(|verdicts| verdicts[row])) {
            (Some(Unusable::Constant), _) => "constant in the reference",
            (Some(Unusable::Absent), _) => "missing in most of the reference",
            (_, Some(Unusable::Absent)) => "missing in most patients",
            _ => return true,
        };
        dropped.push((row, reason.into()));
        false
    });
    (rows, dropped)
}
