//! `run` and `demo`: every analysis that a study's data allows.

mod demo;
mod steps;

use oncograph_core::patient::Method;
use oncograph_core::{Choice, Error, Observer, Result, require, unsuitable};
use oncograph_io::words::list;
use oncograph_results::statements::Finding;
use oncograph_results::tables::{DEFAULT_MODEL, NoTables};
use oncograph_results::{Kind, Results, Whole};
use serde_json::Map;

use self::steps::Steps;
use crate::analyses::cost::run_megabytes;
use crate::analyses::networks::lacks_normals;
use crate::analyses::propagate::{Propagate, Propagation};
use crate::analyses::shared::pathway_inputs::Walk;
use crate::analyses::{
    Check, Classify, Compare, Differential, Evaluate, Networks, Pathways, Subtypes, Train, propagate,
};
use crate::analysis::{Analysis, Size, record};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::output::{OutputFolder, Privacy};
use crate::settings::{Setting, Settings, Shape, settings};

settings! {
    /// Run every analysis that a study's data allows
    pub struct Run: "Analyses" {
        /// Analyses to leave out
        skip: Vec<Kind> as "A,B",
        /// Compute every analysis again, even if the folder has it from the same inputs
        fresh: bool,
        ..networks: Networks,
        ..propagation: Propagation,
        ..evaluate: Evaluate,
        ..privacy: Privacy,
    }
}

impl Setting for Kind {
    const SHAPE: Shape = Shape::Choice(OPTIONAL, &[]);
}

/// The names of the analyses that a run may leave out.
const OPTIONAL: &[&str] = {
    const FOUND: ([&str; Kind::ALL.len()], usize) = {
        let (mut names, mut count, mut at) = ([""; Kind::ALL.len()], 0, 0);
        while at < names.len() {
            if matches!(when(Kind::ALL[at]), When::Possible | When::WithOutcome) {
                (names[count], count) = (Kind::NAMES[at], count + 1);
            }
            at += 1;
        }
        (names, count)
    };
    FOUND.0.split_at(FOUND.1).0
};

/// When a run does an analysis.
#[derive(PartialEq)]
enum When {
    Always,
    Possible,
    WithOutcome,
    Never,
}

const fn when(kind: Kind) -> When {
    match kind {
        Kind::Check => When::Always,
        Kind::Networks | Kind::Subtypes | Kind::Propagate | Kind::Classify | Kind::Pathways => When::Possible,
        Kind::Compare | Kind::Differential | Kind::Evaluate | Kind::Train => When::WithOutcome,
        Kind::Predict | Kind::Correlate => When::Never,
    }
}

impl Run {
    /// Runs every analysis that the cohort allows, as the parts of the results, and says why it skips the others.
    ///
    /// With the `folder` that the results are meant for, each part is written as it ends, and those that an earlier
    /// run into it made from the same inputs are reused.
    pub fn run(&self, cohort: &Cohort, folder: Option<&OutputFolder>, job: &Job) -> Result<Results> {
        for kind in &self.skip {
            require!(
                OPTIONAL.contains(&kind.name()),
                "⟨skip⟩ cannot take `{kind}`; choose from {}",
                list(OPTIONAL, 20)
            );
        }
        let (mut options, mut whole) = (self.clone(), Results::<NoTables>::default().erased());
        options.name_inputs();
        record(&mut whole.manifest, Whole::Run.name(), options.to_map(), None, job);
        let earlier = folder.map(OutputFolder::hides_patients).transpose()?.flatten();
        whole.manifest.hides_patients = Some(self.privacy.hides_patients()?.or(earlier).unwrap_or(false));

        // Each analysis has a log of its own, so that it records only the files that it depends on.
        let views: Vec<Cohort> = Kind::ALL.iter().map(|_| cohort.view()).collect();
        let mut steps = Steps::new(&views, &options, folder, job);
        let done = options.parts(&mut steps, job);
        if let Some(folder) = folder.filter(|_| done.as_ref().is_err_and(Error::is_refusal)) {
            folder.discard_new_stages()?;
        }
        done?;
        let all = cohort.view();
        for part in &steps.parts {
            all.log_mut().absorb(&part.manifest.inputs);
            part.manifest.notes.iter().for_each(|note| all.note(note.clone()));
        }
        (whole.parts, whole.manifest.reused) = (steps.parts, Some(steps.reused));
        (whole.manifest.findings, whole.manifest.warnings) = (steps.findings, steps.warnings);
        record(&mut whole.manifest, Whole::Run.name(), Map::new(), Some(&all), job);
        Ok(whole)
    }

    fn parts(&self, steps: &mut Steps, job: &Job) -> Result<()> {
        let (cohort, walk) = (steps.view(Kind::Check), &self.evaluate.walk);
        let study = &cohort.study;
        let megabytes = run_megabytes(&Size::of(cohort), |kind| steps.obstacle(kind).is_none());
        job.reserve("run", (1e6 * megabytes) as usize)?;

        // These plans are checked before any is run, so that a wrong option for the last stage costs no time.
        let pathways = Pathways { walk: walk.clone(), ..Pathways::default() };
        let wants_walk = study.graph.is_some() || study.pathways.is_some() || *walk != Walk::default();
        let walking = steps.attempt(Kind::Pathways, wants_walk, |view| pathways.plan(view, job))?;
        let mut evaluate = self.evaluate.clone();
        // Genes that no built-in pathway knows can still predict.
        if walking.is_none() && steps.obstacle(Kind::Pathways).is_none() && evaluate.models.is_empty() {
            evaluate.models.push(DEFAULT_MODEL.into());
        }
        let wants_evaluation = self.evaluate != Evaluate { walk: walk.clone(), ..Evaluate::default() };
        let evaluating = steps.attempt(Kind::Evaluate, wants_evaluation, |view| evaluate.plan(view, job))?;
        let wants_propagation = self.propagation != Propagation::default();
        let propagate = Propagate {
            propagation: Propagation { validate: true, ..self.propagation.clone() },
            ..Default::default()
        };
        let propagating = steps.attempt(Kind::Propagate, wants_propagation, |view| {
            propagate::Plan::new(view, &propagate.propagation, job)
        })?;

        steps.analyse(&Check {}, true)?;
        let wants_networks = self.networks != Networks::default()
            || study.reference.is_some()
            || study.reference_where.is_some();
        let falls_back = self.networks.method.is_none() && lacks_normals(cohort);
        let method = if falls_back { Some(Method::Lioness) } else { self.networks.method };
        let of_networks = Networks { method, ..self.networks.clone() };
        steps.stage(Kind::Networks, wants_networks, &self.networks, |view, _| {
            let mut results = of_networks.run(view, job)?;
            results.say(falls_back.then_some(Finding::LionessInstead));
            Ok(results)
        })?;
        let built = steps.parts.iter().find(|part| part.manifest.kind() == Some(Kind::Networks));
        for later in [Kind::Compare, Kind::Subtypes, Kind::Propagate] {
            built.inspect(|built| steps.view(later).log_mut().absorb(&built.manifest.inputs));
        }
        let (source, stored) = (built.map(|_| &of_networks), built.and_then(Results::networks).cloned());
        let networks = || stored.clone().ok_or_else(|| unsuitable!("there are no networks"));
        steps.stage(Kind::Compare, false, source, |view, _| {
            Compare { networks: networks()? }.run(view, job)
        })?;
        steps.stage(Kind::Subtypes, false, source, |view, _| {
            Subtypes { networks: networks()?, ..Subtypes::default() }.run(view, job)
        })?;
        // Seeds are the genes whose correlations grow against normal tissue, which only ΔPCC measures.
        let stored_method = cohort.stored_reference.as_ref().map(|stored| stored.networks.method());
        let has_seeds = method.or(stored_method).unwrap_or_default() == Method::Delta;
        let spread = propagating.map(|plan| {
            move |parts: &[Results]| plan.run(parts.iter().find_map(Results::of).filter(|_| has_seeds), job)
        });
        steps.planned(&propagate, wants_propagation, source, spread)?;

        let min_r = self.networks.min_r.unwrap_or(Classify::default().min_r);
        steps.analyse(
            &Classify { min_r, same_batch: self.networks.same_batch, ..Classify::default() },
            false,
        )?;
        steps.analyse(&Differential { test: walk.test }, false)?;
        steps.planned(&pathways, true, (), walking.map(|work| |_: &[Results]| work()))?;
        steps.planned(&evaluate, true, (), evaluating.map(|work| |_: &[Results]| work()))?;
        steps.analyse(&Train { walk: walk.clone(), ..Train::default() }, false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::Study;

    #[test]
    fn a_run_does_each_of_its_analyses_or_says_why_not() {
        let study = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1/study.toml");
        let job = Job::default();
        let cohort = Cohort::load(Study::from_file(study).unwrap(), &job).unwrap();
        let results = Run::default().run(&cohort, None, &job).unwrap();
        for &kind in Kind::ALL {
            let is_skip =
                |finding: &Finding| matches!(finding, Finding::Skipped { analysis, .. } if *analysis == kind);
            let is_told = results.part(kind).is_some() || results.manifest.findings.iter().any(is_skip);
            assert_eq!(is_told, when(kind) != When::Never, "{kind}");
        }
    }
}
