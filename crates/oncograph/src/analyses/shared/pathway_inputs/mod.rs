//! What `pathways`, `evaluate` and `train` start from: the layers, their patients, and the graph and pathways
//! matched to their features.

pub mod matching;

use std::fmt::Debug;

use oncograph_core::data::{GeneSet, Outcome, Response};
use oncograph_core::kernel::blocked_matrix::BlockedMatrix;
use oncograph_core::kernel::walk::Direction;
use oncograph_core::pathway::{Feature, Knowledge, Links, Measures, Omics, OmicsLayer, WalkSettings};
use oncograph_core::prep::{Filter, fill_with_sample_medians};
use oncograph_core::risk::MOST_LAYERS;
use oncograph_core::{Error, Result, ensure, unsuitable};
use oncograph_io::store::model::TrainedLayer;
use oncograph_io::words::count;
use oncograph_results::schema::{Each, each};
use oncograph_results::statements::Warning;

use self::matching::match_knowledge;
use crate::analyses::shared::gene_test::GeneTest;
use crate::cohort::{Cohort, Layer, Selection};
use crate::settings::{choice_settings, settings};
use crate::study::LayerKind;

settings! {
    /// How genes are tested and the graph is walked.
    pub struct Walk: "Walk" {
        /// The test of each gene
        test: GeneTest,
        /// Where a gene's copies in different layers are linked
        links: Links,
        /// Against the arrows with a ground node, as the authors' program walks, or as their text says
        walk: Direction,
        /// The chance that a step goes back to the start weights
        restart: f64 = WalkSettings::default().restart,
        /// Fill a missing value with the patient's own median, as Kim et al. do, not the feature's
        patient_median: bool,
    }
}

choice_settings!(Links, Direction);

/// What an analysis asks of the cohort.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scope {
    /// Whether genes that do not match the built-in graph are an error. If not, there are then no pathways.
    pub needs_walk: bool,
    /// Whether all layers are used, and the patients who have any. If not, the patients have every layer of genes.
    pub has_every_layer: bool,
}

impl Scope {
    /// That of the paper.
    pub const WALK: Self = Self { needs_walk: true, has_every_layer: false };
}

/// A pathway analysis, checked and ready to compute.
pub(crate) struct PathwayInputs<'a> {
    pub cohort: &'a Cohort,
    /// The layers of genes.
    pub layers: Vec<InputLayer<'a>>,
    /// The rest, if the scope has every layer.
    others: Vec<InputLayer<'a>>,
    pub selection: Selection,
    pub response: Option<Response>,
    /// The pathways that have a measured gene in the graph.
    pub pathways: Vec<GeneSet>,
    pub settings: WalkSettings,
    knowledge: Knowledge,
    test: GeneTest,
    patient_median: bool,
}

pub(crate) struct InputLayer<'a> {
    pub layer: &'a Layer,
    pub features: Vec<String>,
    pub feature_of_gene: Vec<Option<usize>>,
}

impl InputLayer<'_> {
    /// What a stored model keeps of it.
    pub fn trained(&self) -> TrainedLayer {
        TrainedLayer {
            name: self.layer.name.clone(),
            scale: self.layer.scale,
            features: self.features.clone(),
        }
    }

    fn measures(&self) -> Measures {
        self.layer.kind.measures().unwrap_or(Measures::Other)
    }
}

impl<'a> PathwayInputs<'a> {
    /// Takes the patients who are in scope, and have the outcome if there is one and the clinical columns in `required`.
    pub fn new(cohort: &'a Cohort, options: &Walk, scope: Scope, required: &[String]) -> Result<Self> {
        Self::with_response(cohort, options, scope, required, Cohort::response)
    }

    /// The same for a test of association, whose patients count once and have every covariate.
    pub fn for_tests(cohort: &'a Cohort, options: &Walk) -> Result<Self> {
        Self::with_response(cohort, options, Scope::WALK, &[], Cohort::independent_response)
    }

    fn with_response(
        cohort: &'a Cohort,
        options: &Walk,
        scope: Scope,
        required: &[String],
        response: fn(&Cohort, &mut Selection) -> Result<Response>,
    ) -> Result<Self> {
        let all = cohort.layers.iter().map(|layer| InputLayer {
            layer,
            features: layer.features(),
            feature_of_gene: Vec::new(),
        });
        let (mut layers, mut others): (Vec<_>, Vec<_>) = all.partition(|input| input.layer.kind.has_genes());
        let is_given = cohort.study.graph.is_some() || cohort.study.pathways.is_some();
        let (knowledge, pathways) = match match_knowledge(cohort, &mut layers) {
            Err(reason) if !scope.needs_walk && !is_given => {
                cohort.note(format!("no pathways are used: {}", reason.message()));
                layers.iter_mut().for_each(|input| input.feature_of_gene.clear());
                Default::default()
            }
            matched => {
                let matched = matched?;
                others.extend(layers.extract_if(.., |input| input.feature_of_gene.is_empty()));
                matched
            }
        };
        if layers.is_empty() {
            layers = std::mem::take(&mut others);
        }
        let mut selection = if scope.has_every_layer {
            ensure!(
                cohort.layers.len() <= MOST_LAYERS,
                "the default model takes at most {MOST_LAYERS} layers; join or leave out some"
            );
            cohort.patients_in_any_layer()?
        } else {
            others.clear();
            cohort.patients(&layers.iter().map(|input| input.layer).collect::<Vec<_>>())?
        };
        for column in required {
            cohort.require_column(column, &mut selection)?;
        }
        let response = cohort.has_outcome()?.then(|| response(cohort, &mut selection)).transpose()?;
        ensure!(
            selection.used.len() >= 4,
            "{} are too few; at least 4 are needed",
            count(selection.used.len(), "patient")
        );
        for input in layers.iter().chain(&others) {
            require_usable_feature(input.layer, &selection)?;
        }
        response.iter().filter_map(small_cohort).for_each(|warning| cohort.warn(warning));
        options.test.check(response.as_ref(), cohort)?;
        let settings =
            WalkSettings { links: options.links, direction: options.walk, restart: options.restart };
        let inputs = Self {
            cohort,
            layers,
            others,
            selection,
            response,
            pathways,
            settings,
            knowledge,
            test: options.test,
            patient_median: options.patient_median,
        };
        settings.check(&inputs.measures())?;
        Ok(inputs)
    }

    pub fn measures(&self) -> Vec<Measures> {
        self.layers.iter().map(InputLayer::measures).collect()
    }

    /// The layers of genes, then the others.
    pub fn every_layer(&self) -> impl Iterator<Item = &InputLayer<'a>> {
        self.layers.iter().chain(&self.others)
    }

    /// The outcome, which `command` cannot do without.
    pub fn require_response(&self, command: &str) -> Result<&Response> {
        let missing = || {
            unsuitable!(
                "{command} needs an outcome; give ⟨clinical⟩ with ⟨time⟩ and ⟨event⟩, or with ⟨class⟩"
            )
        };
        self.response.as_ref().ok_or_else(missing)
    }

    /// The names of [`every_layer`](Self::every_layer).
    pub fn layer_names(&self) -> impl Iterator<Item = &String> {
        self.every_layer().map(|input| &input.layer.name)
    }

    /// A value for each layer of genes, by its position.
    pub fn by_layer<T>(&self, of: impl Fn(usize) -> T) -> Each<'_, T> {
        each(self.layer_names().take(self.layers.len()), of)
    }

    /// The names of a feature's layer and of itself.
    pub fn names(&self, Feature { layer, row }: Feature) -> (&str, &str) {
        (&self.layers[layer].layer.name, &self.layers[layer].features[row])
    }

    /// The classes that each have their own scores and activities: none unless there are three or more.
    pub fn contrast_names(&self) -> &[String] {
        match self.response.as_ref().map(|response| &response.outcome) {
            Some(Outcome::Classes(classes)) if classes.names.len() > 2 => &classes.names,
            _ => &[],
        }
    }

    /// The ids of the samples.
    pub fn samples(&self) -> Vec<String> {
        self.cohort.ids(&self.selection.used)
    }

    /// Copies the layers of genes into the layout of the kernels.
    pub fn omics(&self) -> Omics {
        let mut omics =
            Omics::new(self.layers.iter().map(|input| self.copy(input)).collect(), self.knowledge.clone());
        let pooled = |(position, InputLayer { layer, .. }): (usize, &InputLayer)| {
            let test = self.test.resolve(self.response.as_ref()?, layer);
            Some((position, test.pooled(layer, &self.selection.used)?))
        };
        omics.pooled_tests = self.layers.iter().enumerate().filter_map(pooled).collect();
        omics
    }

    /// The same for the other layers.
    pub fn other_layers(&self) -> Vec<OmicsLayer> {
        self.others.iter().map(|input| self.copy(input)).collect()
    }

    fn copy(&self, input: &InputLayer) -> OmicsLayer {
        let (layer, width) = (input.layer, input.layer.values.samples().len());
        let columns: Vec<Option<usize>> =
            self.selection.used.iter().map(|&sample| layer.column(sample)).collect();
        let values = if self.patient_median {
            let mut filled = layer.values.select(&layer.rows, &(0..width).collect::<Vec<_>>());
            fill_with_sample_medians(&mut filled);
            BlockedMatrix::with_absent(&filled.values().chunks(width).collect::<Vec<_>>(), &columns)
        } else {
            BlockedMatrix::with_absent(
                &layer.rows.iter().map(|&row| layer.values.row(row)).collect::<Vec<_>>(),
                &columns,
            )
        };
        OmicsLayer {
            values,
            filter: layer.kind.filter(Filter::FOR_TESTS),
            measures: input.measures(),
            feature_of_gene: input.feature_of_gene.clone(),
        }
    }

    /// A pathway as people know it: `Cell cycle (WP179)`.
    pub fn title(&self, pathway: usize) -> String {
        let GeneSet { id, name, .. } = &self.pathways[pathway];
        if name.is_empty() || name == id || name.starts_with("http") || name.eq_ignore_ascii_case("na") {
            id.clone()
        } else {
            format!("{name} ({id})")
        }
    }
}

/// The warning for an outcome that allows only rough estimates.
fn small_cohort(response: &Response) -> Option<Warning> {
    let (size, enough, are_events) = match &response.outcome {
        Outcome::Survival(survival) => (survival.observed(), 20, true),
        Outcome::Classes(classes) => (classes.sizes().into_iter().min()?, 10, false),
    };
    (size < enough).then_some(Warning::SmallCohort { size, are_events })
}

/// Refuses a layer of which the filter would leave nothing.
fn require_usable_feature(layer: &Layer, selection: &Selection) -> Result<()> {
    let (filter, columns) = (layer.kind.filter(Filter::FOR_TESTS), layer.columns(&selection.used));
    if columns.is_empty() {
        let problem = format!(
            "none of its samples, such as `{}`, is a patient of this analysis",
            layer.values.samples()[0]
        );
        return Err(Error::input(
            &layer.path,
            problem,
            "use the ids of the other files, or leave this layer out",
        ));
    }
    let is_usable = |&row: &usize| {
        filter.apply(&layer.values.select(&[row], &columns), &Vec::from_iter(0..columns.len()))[0].is_none()
    };
    if layer.rows.iter().any(is_usable) {
        return Ok(());
    }
    let patients = count(columns.len(), "patient");
    let problem = match layer.kind {
        LayerKind::Mutations => {
            format!("no gene is mutated in {} or more of the {patients}", Filter::LEAST_CARRIERS)
        }
        _ => format!("every feature is constant, or zero or missing in over half of the {patients}"),
    };
    Err(Error::input(&layer.path, problem, "check the values, or leave this layer out"))
}
