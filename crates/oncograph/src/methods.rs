//! What the analyses of some results say of themselves, for a report.

use oncograph_core::{Choice, Result};
use oncograph_results::statements::Audience;
use oncograph_results::{Methods, Parameter, Results};

use crate::analyses::shared::methods::about;
use crate::analyses::{AnyAnalysis, with_options};
use crate::analysis::Analysis;
use crate::settings::{Settings, Shape, plain};
use crate::study::{LayerKind, Study};

/// The Methods of some results, fresh or loaded. Each analysis writes its part from its manifest's parameters.
pub(crate) fn methods(results: &Results) -> Result<Methods> {
    fn add<A: Analysis>(options: &A, part: &Results, study: &Study, methods: &mut Methods) {
        part.of().inspect(|tables| options.methods(tables, study, methods));
        if A::READS_OUTCOME && methods.outcome.is_none() {
            (methods.outcome, methods.is_adjusted) = (outcome(study), !study.covariates.is_empty());
        }
        for field in A::fields().into_iter().chain(Study::fields()) {
            let value = part.manifest.parameters.get(field.name).map(plain).filter(|value| !value.is_empty());
            let is_personal = matches!(field.shape, Shape::Input | Shape::Pair);
            methods.parameters.extend(value.map(|value| Parameter {
                analysis: A::KIND,
                name: field.name,
                value,
                is_personal,
            }));
        }
    }

    let mut methods = Methods::default();
    for (kind, part) in results.all().filter_map(|part| Some((part.manifest.kind()?, part))) {
        let mut study = Study::from_map(&part.manifest.parameters)?;
        with_options!(&AnyAnalysis::new(kind, &part.manifest.parameters)?, |options| add(
            options,
            part,
            &study,
            &mut methods
        ));
        for &layer in LayerKind::ALL {
            let (title, has_others) = (layer.title(&study), !study.layer.is_empty());
            if layer.input(&mut study).map_or(has_others, |input| input.is_some())
                && !methods.layers.contains(&title)
            {
                methods.layers.push(title);
            }
        }
    }
    Ok(methods)
}

fn outcome(study: &Study) -> Option<String> {
    let survival =
        || Some(format!("survival (columns {} and {})", study.time.as_ref()?, study.event.as_ref()?));
    let what =
        study.class.as_ref().map(|class| format!("the class in the column {class}")).or_else(survival)?;
    let horizon = about(study.horizon, |horizon| format!(", split into two groups at {horizon}"));
    let covariates =
        about(study.covariates.first(), |_| format!(", with the covariates {}", study.covariates.join(", ")));
    let strata = about(study.strata.as_ref(), |strata| format!(", stratified by {strata}"));
    Some(format!("The outcome was {what}{horizon}{covariates}{strata}."))
}

/// The figures that the report of some results would have.
pub fn figures(results: &Results) -> Result<Vec<oncograph_report::Figure>> {
    let audience =
        if results.manifest.hides_patients == Some(true) { Audience::Public } else { Audience::Private };
    Ok(oncograph_report::draw(results, &methods(results)?, audience))
}
