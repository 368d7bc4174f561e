//! `propagate`: seed genes spread over the network of all layers, and each gene tested against random seeds.

pub(super) mod inputs;
mod known;
mod lists;
mod patients;
mod results;
mod validation;

use oncograph_core::patient::propagation::{Network, SEED_SHARE, TOP_SHARE, top_share};
use oncograph_core::stats::ascending;
use oncograph_core::{Error, Observer, Result, require, unsuitable};
use oncograph_io::Input;
use oncograph_io::words::count;
use oncograph_results::tables::{NetworkTables, PropagateTables};
use oncograph_results::{Kind, Methods, Results, Work};
use serde_json::json;

use self::inputs::NumberedLayers;
use self::lists::GeneList;
use self::patients::PatientSeeds;
use crate::analyses::Networks;
use crate::analyses::networks::background::Background;
use crate::analyses::shared::enrichment::{Enrichment, JointTest, Ranking};
use crate::analyses::shared::methods::{about, interaction_source, knowledge_source, tested_pathways};
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::{Cohort, Role};
use crate::job::Job;
use crate::settings::{Settings, settings};
use crate::study::Study;

const DEFAULT_PATIENT_GENES: usize = 100;
/// Fewer leave no tail to fit; the most take 1.6 GB for 20,000 genes.
const RANDOM_SETS: std::ops::RangeInclusive<usize> = 100..=10_000;

settings! {
    /// The options of a propagation that `propagate` and `run` share.
    pub struct Propagation: "Propagation" {
        /// The seed genes: one on each line, or a table with a column named gene or symbol [default: the group
        /// network's genes with the highest mean ΔPCC]
        [Genes] seeds: Option<Input>,
        /// The share of the group network's genes that are seeds [default: 0.05]
        seed_ratio: Option<f64> as "SHARE",
        /// The random seed sets behind each gene's p, from 100 to 10,000
        random_sets: usize = 1000,
        /// Leave each seed out in turn, for seed ratios 0.01 to 0.09, on all layers and on each alone
        validate: bool,
        /// Genes known from elsewhere, such as drivers, to measure how well they are recovered
        [Genes] known: Option<Input>,
        /// Also propagate each patient's own most changed genes, and list the genes that lie closest to them
        per_patient: bool,
        /// The length of each patient's list [default: 100]
        patient_genes: Option<usize>,
        /// Also write the edges of the network of all layers, which may be millions
        write_network: bool,
    }
}

settings! {
    /// Spread seed genes over a network of all layers, and test each gene against random seeds
    pub struct Propagate: "Propagation" {
        /// The background of the group network that gives the seeds, as in `networks` [default: cancer]
        [Graph] background: Option<Background> as "cancer|pooled|string|FILE",
        /// The |r| above which a pair is in that background [default: 0.8]
        min_r: Option<f64> as "R",
        /// The patients and the reference were measured together, although they differ as two batches do
        same_batch: bool,
        ..propagation: Propagation,
    }
}

impl Analysis for Propagate {
    const KIND: Kind = Kind::Propagate;
    const READS_OUTCOME: bool = false;
    type Tables = PropagateTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<PropagateTables>> {
        let Self { background, min_r, same_batch, propagation } = self;
        require!(
            propagation.seeds.is_none() || (background.is_none() && min_r.is_none() && !same_batch),
            "⟨background⟩, ⟨min_r⟩ and ⟨same_batch⟩ are for the group network that gives the seeds; leave them out, or leave out ⟨seeds⟩"
        );
        let plan = Plan::new(cohort, propagation, job)?;
        Ok(move || {
            if propagation.seeds.is_some() {
                return plan.run(None, job);
            }
            let (background, min_r, same_batch) =
                (background.clone().unwrap_or_default(), *min_r, *same_batch);
            let networks = Networks { background, min_r, same_batch, ..Networks::default() };
            let group = networks.plan(cohort, job).and_then(|work| work()).map_err(|error| match error {
                Error::Unsuitable(reason) => {
                    unsuitable!("without ⟨seeds⟩, the seeds come from the group network: {reason}")
                }
                other => other,
            })?;
            let mut results = plan.run(Some(&group.tables), job)?;
            results.manifest.warnings.extend(group.manifest.warnings);
            results.manifest.parameters.insert("background".into(), json!(networks.background));
            Ok(results)
        })
    }

    fn memory(&self, size: &Size) -> f64 {
        60.0 + 14.0 * size.usable + 90.0 * size.links
    }

    fn methods(&self, tables: &PropagateTables, study: &Study, methods: &mut Methods) {
        let Propagation { seeds, seed_ratio, random_sets, .. } = &self.propagation;
        let seeds = match seeds {
            Some(_) => "a given list".into(),
            None => {
                format!("the top fraction {} of the group network's genes", seed_ratio.unwrap_or(SEED_SHARE))
            }
        };
        let (paper, interactions) = (methods.cite(Work::Lee2020), interaction_source(study, methods));
        let targets = about(study.mirna.as_ref(), |_| {
            format!(
                " and the miRNA targets of {}",
                knowledge_source(&study.mirna_targets, "miRDB 6.0", Work::Chen2020, methods)
            )
        });
        let sets = count(*random_sets, "random set");
        methods.say(format!("Seed genes ({seeds}) were propagated over a network of all layers ({paper}) with the protein interactions of {interactions}{targets}, and each gene was tested against {sets} of seeds matched for degree."));
        methods.draws.push((Kind::Propagate, *random_sets));
        tested_pathways(tables.enrichment.table(), study, methods);
    }
}

/// A propagation whose options and files have been checked.
pub(crate) struct Plan<'a> {
    cohort: &'a Cohort,
    options: Propagation,
    inputs: NumberedLayers<'a>,
    seeds: Option<GeneList>,
    known: Option<GeneList>,
    enrichment: Enrichment,
}

impl<'a> Plan<'a> {
    pub fn new(cohort: &'a Cohort, options: &Propagation, job: &Job) -> Result<Self> {
        let (ratio, sets) = (options.seed_ratio.unwrap_or(SEED_SHARE), options.random_sets);
        require!(
            ratio > 0.0 && ratio < 1.0,
            "⟨seed_ratio⟩ is {ratio}; give a share above 0 and below 1, such as 0.05"
        );
        require!(RANDOM_SETS.contains(&sets), "⟨random_sets⟩ is {sets}; give a number from 100 to 10,000");
        require!(
            options.seeds.is_none() || options.seed_ratio.is_none(),
            "⟨seed_ratio⟩ has no effect on the genes of ⟨seeds⟩; leave one of them out"
        );
        require!(
            options.seeds.is_none() || !options.per_patient,
            "⟨per_patient⟩ takes each patient's seeds from their own network; leave it out, or leave out ⟨seeds⟩"
        );
        require!(
            options.per_patient || options.patient_genes.is_none(),
            "⟨patient_genes⟩ has no effect without ⟨per_patient⟩; add that, or leave it out"
        );
        require!(options.patient_genes != Some(0), "⟨patient_genes⟩ is 0; give 1 or more");
        let patient_genes =
            options.per_patient.then(|| options.patient_genes.unwrap_or(DEFAULT_PATIENT_GENES));
        job.begin("Matching genes", 0);
        let (inputs, seed_ratio) = (NumberedLayers::new(cohort)?, options.seeds.is_none().then_some(ratio));
        let scored = inputs.layers[0].features();
        let read = |path: &Option<Input>| {
            path.as_ref().map(|path| GeneList::read(cohort, path, &scored)).transpose()
        };
        let (seeds, known) = (read(&options.seeds)?, read(&options.known)?);
        Ok(Self {
            cohort,
            options: Propagation { seed_ratio, patient_genes, ..options.clone() },
            inputs,
            seeds,
            known,
            enrichment: Enrichment::new(cohort)?,
        })
    }

    /// `group` holds the tables of `networks`, which give the seeds unless the user did.
    pub fn run(self, group: Option<&NetworkTables>, job: &Job) -> Result<Results<PropagateTables>> {
        let Self { cohort, options, inputs, .. } = &self;
        let ratio = options.seed_ratio.unwrap_or(f64::NAN);
        let (list, patients) = (self.seeds_at(ratio, group)?, cohort.select(Role::Patient, &[]));
        job.begin("Building the network", 0);
        let network = Network::fit(&inputs.omics, &patients.used, job)?;
        let genes = inputs.ids(network.genes());
        let seeds = list.require(&genes)?;
        let known = self.known.as_ref().map(|list| list.require(&genes)).transpose()?;
        let patient_seeds = options
            .per_patient
            .then(|| PatientSeeds::new(group.ok_or_else(no_seeds)?, &genes, ratio))
            .transpose()?;

        let members = self.enrichment.members(&genes);
        let groups: Vec<Vec<usize>> = members.iter().map(|(_, genes)| genes.clone()).collect();
        let tests = network.test(&seeds.found, &groups, options.random_sets, job.seed(), job)?;
        let mut results = results::of(cohort, inputs, &network, (&seeds.found, &tests), &patients);
        let ranks = results::as_numbers(&tests.ranks);
        let ranking =
            Ranking { genes: &genes, order: &ascending(&ranks), top: top_share(&ranks, TOP_SHARE).len() };
        let joint = JointTest::RandomSeeds(tests.group_p.clone(), options.random_sets);
        let (enriched, finding) = self.enrichment.test(&members, ranking, Some(joint));
        results.tables.enrichment = enriched;
        results.say(finding);
        lists::add_absent(&mut results, &seeds, known.as_ref());
        if options.validate {
            validation::add(
                &mut results,
                inputs,
                &network,
                (&self.validated_seeds(ratio, group)?, ratio),
                job,
            )?;
        }
        job.begin("Summarising", 0);
        if let Some(known) = known {
            known::add(&mut results, cohort, (inputs, &network), &tests, &known.found)?;
        }
        if let Some((patient_seeds, top)) = patient_seeds.zip(options.patient_genes) {
            patient_seeds.add_to(&mut results, (&network, &genes), (options.random_sets, top), job)?;
        }
        if options.write_network {
            results.tables.network = results::edges(inputs, &network);
        }
        results.manifest.parameters = options.to_map();
        Ok(results)
    }

    fn seeds_at(&self, ratio: f64, group: Option<&NetworkTables>) -> Result<GeneList> {
        self.seeds.clone().map_or_else(|| Ok(GeneList::from_networks(group.ok_or_else(no_seeds)?, ratio)), Ok)
    }

    /// The user's seeds, or those of the paper's nine ratios and of the one in use.
    fn validated_seeds(&self, ratio: f64, group: Option<&NetworkTables>) -> Result<Vec<(f64, GeneList)>> {
        let published = (1..=9).map(|percent| f64::from(percent) / 100.0).filter(|_| self.seeds.is_none());
        let mut ratios: Vec<f64> = published.filter(|&other| other != ratio).chain([ratio]).collect();
        ratios.sort_by(f64::total_cmp);
        ratios.into_iter().map(|ratio| Ok((ratio, self.seeds_at(ratio, group)?))).collect()
    }
}

fn no_seeds() -> Error {
    unsuitable!("there is no group network of ΔPCC against normals to take seeds from; give ⟨seeds⟩")
}
