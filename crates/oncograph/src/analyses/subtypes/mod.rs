//! `subtypes`: clusters of patients with like networks, if there are any.

mod tables;

use oncograph_core::data::pick;
use oncograph_core::patient::Networks;
use oncograph_core::patient::subtypes::{self as clustering, PATIENTS_PER_CLUSTER};
use oncograph_core::stats::mean;
use oncograph_core::{Observer, Result, ensure, require};
use oncograph_io::{Input, store};
use oncograph_results::statements::{Few, Finding, Warning};
use oncograph_results::tables::SubtypeTables;
use oncograph_results::{Kind, Methods, Results};

use crate::analyses::shared::methods::about;
use crate::analyses::shared::stored::{NetworkPatients, cohort_of_networks, network_size};
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::settings;
use crate::study::Study;

const USUAL_MOST_CLUSTERS: usize = 8;
const MOST_CLUSTERS: usize = 20;

settings! {
    /// Cluster patients by their stored networks, and say whether the clusters are stable
    pub struct Subtypes: "Subtypes" {
        /// The results of `networks` or `run`
        [Subject, Stored] networks: Input as "DIR",
        /// The greatest number of subtypes to try [default: 8]
        max_clusters: Option<usize> as "K",
        /// Split into this many subtypes, stable or not
        clusters: Option<usize> as "K",
    }
}

impl Analysis for Subtypes {
    const KIND: Kind = Kind::Subtypes;
    const READS_LAYERS: bool = false;
    type Tables = SubtypeTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<SubtypeTables>> {
        require!(
            [self.clusters, self.max_clusters].iter().flatten().all(|k| (2..=MOST_CLUSTERS).contains(k)),
            "give ⟨clusters⟩ and ⟨max_clusters⟩ as a number from 2 to {MOST_CLUSTERS}"
        );
        let stored = store::networks::open(&mut self.networks.clone())?;
        let patients = stored.networks.patients().len();
        ensure!(
            self.clusters.is_none_or(|k| k * PATIENTS_PER_CLUSTER <= patients),
            "⟨clusters⟩ needs {PATIENTS_PER_CLUSTER} patients for each cluster, and there are {patients}; ask for fewer"
        );
        let known = cohort
            .study
            .has_outcome()
            .then(|| NetworkPatients::with_outcome(&stored.networks, cohort))
            .transpose()?;
        Ok(move || self.compute(&stored.networks, cohort, known, job))
    }

    fn memory(&self, _: &Size) -> f64 {
        let [values, _, patients] = network_size(&self.networks);
        20.0 + 24.0 * values.min(4e3 * patients) + 20e3 * patients
    }

    fn methods(&self, _: &SubtypeTables, _: &Study, methods: &mut Methods) {
        let most = about(self.max_clusters, |most| format!(", into at most {most} clusters"));
        methods.say(format!("Patients were grouped by consensus clustering of their edge weights{most}, and the stability was compared with that of simulated cohorts without clusters."));
    }

    fn load(&mut self, file: Study, given: Study, job: &Job) -> Result<Cohort> {
        cohort_of_networks(&mut self.networks, file.overridden_by(given)?, job)
    }
}

impl Subtypes {
    fn compute(
        &self,
        networks: &Networks,
        cohort: &Cohort,
        known: Option<NetworkPatients>,
        job: &Job,
    ) -> Result<Results<SubtypeTables>> {
        let (patients, is_forced) = (networks.patients().len(), self.clusters.is_some());
        let most = self.max_clusters.unwrap_or(USUAL_MOST_CLUSTERS).max(self.clusters.unwrap_or(0));
        let found = clustering::Subtypes::find(networks, most, job.seed().branch("subtypes", 0), job)?;
        let shown = self.clusters.map_or_else(|| found.best(), |k| &found.candidates[k - 2]);
        let (is_stable, clusters) = (shown.is_stable(), shown.consensus.clusters);
        let chosen = (is_forced || is_stable).then_some(&shown.consensus);
        let labels = chosen.map_or_else(|| vec![0; patients], |chosen| chosen.labels.clone());

        job.begin("Finding markers", 0);
        let markers = chosen.map(|_| clustering::markers(networks, &labels)).unwrap_or_default();
        let tables = tables::of(networks, &found, (&shown.consensus, chosen.is_some()), &labels, &markers)?;
        let (mut results, most) = (Results { tables, ..Results::default() }, found.candidates.len() + 1);
        results.manifest.parameters.insert("max_clusters".into(), most.into());
        results.say(Finding::Clustered { patients, edges: found.edges, most });
        let (stability, by_chance) = (shown.consensus.stability, mean(&shown.null_stability));
        results.say(Finding::Subtypes { clusters, stability, by_chance, p: shown.p, is_stable, is_forced });
        for (subtype, markers) in markers.iter().enumerate() {
            let genes = Few::new(markers.iter().take(5).map(|marker| &networks.genes()[marker.gene]), 5);
            let patients = labels.iter().filter(|&&label| label == subtype).count();
            results.say(Finding::Subtype { subtype: subtype + 1, patients, genes });
        }
        results.warn((is_forced && !is_stable).then_some(Warning::UnstableSubtypes { clusters }));
        if let Some(NetworkPatients { selection, response, columns }) = known.filter(|_| markers.len() > 1) {
            results.say(Finding::OutcomeCohort { patients: cohort.describe(&response, &selection) });
            tables::add_outcome(&mut results, &response.outcome, &pick(&labels, &columns), markers.len());
        }
        Ok(results)
    }
}
