//! `classify`: how well ΔPCC, or expression, tells the tumours of unseen patients from normal tissue.

use oncograph_core::data::{Classes, EdgeList, Outcome, Response, pick};
use oncograph_core::learn::folds::{Split, check_enough};
use oncograph_core::learn::metrics;
use oncograph_core::learn::metrics::Estimate;
use oncograph_core::patient::Reference;
use oncograph_core::validation::Metric;
use oncograph_core::validation::classification::{Classification, Classifier, Fold, Prediction};
use oncograph_core::{Choice, Error, Observer, Result, ensure, require, unsuitable};
use oncograph_io::words::count;
use oncograph_results::statements::{Audience, Finding, Source, Statement};
use oncograph_results::tables::{Classified, ClassifierFold, ClassifyTables, Score};
use oncograph_results::{Kind, Methods, Results, Work};

use super::networks::usable_genes;
use crate::analyses::networks::background::measured_pairs;
use crate::analyses::networks::reference_qc::compare_samples;
use crate::analyses::propagate::inputs::NumberedLayers;
use crate::analyses::shared::graph_tables::DEFAULT_MIN_R;
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::{Cohort, Layer, Role, Selection};
use crate::job::Job;
use crate::settings::{choice_settings, settings};
use crate::study::Study;

const MOST_REPEATS: usize = 1000;
/// Memory and time grow with the square of the samples.
const MOST_SAMPLES: usize = 10_000;

choice_settings!(Classifier);

settings! {
    /// Cross-validate classifiers of tumour against normal, on changes in correlation and on expression
    pub struct Classify: "Classification" {
        /// The models to compare
        models: Vec<Classifier> as "A,B" = vec![Classifier::All],
        /// Folds in each repeat
        folds: usize = 5,
        /// Repeats, each with new folds
        repeats: usize = 1,
        /// The |r| above which a pair is correlated, for the cancer background
        min_r: f64 as "R" = DEFAULT_MIN_R,
        /// The patients and the reference were measured together, although they differ as two batches do
        same_batch: bool,
    }
}

impl Classify {
    fn includes(&self, model: Classifier) -> bool {
        self.models.is_empty() || self.models.contains(&Classifier::All) || self.models.contains(&model)
    }

    /// Turns what the data does not allow into a reason for skipping the model, unless the user named it.
    fn allow_failure<T>(&self, model: Classifier, result: Result<T>) -> Result<Attempt<T>> {
        match result {
            Err(Error::Unsuitable(refusal)) if !self.models.contains(&model) => Ok(Err(refusal)),
            result => result.map(Ok),
        }
    }
}

/// Something, or why its model was skipped.
type Attempt<T> = std::result::Result<T, String>;

impl Analysis for Classify {
    const KIND: Kind = Kind::Classify;
    const READS_OUTCOME: bool = false;
    const IS_DIVISIBLE: bool = true;
    type Tables = ClassifyTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<ClassifyTables>> {
        let plan = Plan::new(cohort, self, job)?;
        Ok(move || plan.run(job))
    }

    fn memory(&self, size: &Size) -> f64 {
        if size.compared > 0.0 {
            60.0 + 16.0 * size.usable + 70.0 * size.links + 24.0 * size.sample_pairs
        } else {
            0.0
        }
    }

    fn methods(&self, _: &ClassifyTables, _: &Study, methods: &mut Methods) {
        let (paper, Self { repeats, folds, .. }) = (methods.cite(Work::Lee2020), self);
        methods.say(format!("Tumours were told from normal samples by support vector machines ({paper}), in {repeats} × {folds}-fold cross-validation by patient."));
    }
}

/// The samples and their folds. Splits and `is_tumour` count along the selection.
struct Plan<'a> {
    cohort: &'a Cohort,
    options: &'a Classify,
    layer: &'a Layer,
    interactions: (EdgeList, Source),
    selection: Selection,
    is_tumour: Vec<bool>,
    response: Response,
    splits: Vec<Split>,
}

impl<'a> Plan<'a> {
    pub fn new(cohort: &'a Cohort, options: &'a Classify, job: &Job) -> Result<Self> {
        let Classify { folds, repeats, min_r, .. } = *options;
        require!((1..=MOST_REPEATS).contains(&repeats), "⟨repeats⟩ must be from 1 to {MOST_REPEATS}");
        require!(
            (0.0..1.0).contains(&min_r),
            "⟨min_r⟩ is {min_r}; give a value from 0 to below 1, such as 0.8"
        );
        let layer = cohort.expression("classify")?;
        let normals = cohort.select(Role::Reference, &[layer]);
        ensure!(
            !normals.used.is_empty(),
            "{} has no normal samples to tell the tumours from; name them with ⟨reference⟩ FILE or \
             ⟨reference_where⟩ COLUMN=VALUE, or keep TCGA's (barcodes with -11) in the matrix",
            layer.path.display()
        );
        let selection = cohort.patients(&[layer])?.union(&normals, cohort);
        let size = selection.used.len();
        ensure!(
            size <= MOST_SAMPLES,
            "classify is limited to {MOST_SAMPLES} samples, and there are {size}; give fewer"
        );
        let is_tumour: Vec<bool> =
            selection.used.iter().map(|&sample| cohort.samples[sample].role == Role::Patient).collect();
        // Folds balance a patient by their last class, so this order spreads the scarce normals evenly.
        let classes = Classes {
            names: vec!["tumour".into(), "normal".into()],
            labels: is_tumour.iter().map(|&tumour| usize::from(!tumour)).collect(),
        };
        let response = Response {
            patients: cohort.patient_numbers(&selection.used),
            ..Response::new(Outcome::Classes(classes))
        };

        require!(folds >= 2, "cross-validation needs at least 2 folds, not {folds}");
        let too_few = |normals| {
            unsuitable!(
                "{} and {} are too few for {folds} folds: each fold needs both kinds to test, and {} of each to learn from; change ⟨folds⟩, or add samples",
                count(size - normals, "tumour"),
                count(normals, "normal sample"),
                Reference::MIN_SAMPLES + 1
            )
        };
        check_enough(&response, folds).map_err(|_| too_few(normals.used.len()))?;
        let splits = Split::stratified(&response, folds, repeats, job.seed());
        let can_learn = |split: &Split| {
            let tumours = split.training.iter().filter(|&&sample| is_tumour[sample]).count();
            tumours.min(split.training.len() - tumours) > Reference::MIN_SAMPLES
        };
        if !splits.iter().all(can_learn) {
            return Err(too_few(normals.used.len()));
        }
        let interactions = cohort.interactions()?;
        Ok(Self { cohort, options, layer, interactions, selection, is_tumour, response, splits })
    }

    fn run(&self, job: &Job) -> Result<Results<ClassifyTables>> {
        let Self { cohort, options, layer, is_tumour, splits, .. } = self;
        let samples = &self.selection.used;
        let [tumours, normals] = [true, false].map(|wanted| {
            Vec::from_iter(
                samples.iter().zip(is_tumour).filter(|(_, is)| **is == wanted).map(|(&sample, _)| sample),
            )
        });
        compare_samples(cohort, layer, &tumours, &normals, options.same_batch)?;
        let mut chosen: Vec<_> = Classifier::ALL
            .iter()
            .copied()
            .filter(|&model| model != Classifier::All && options.includes(model))
            .collect();
        let (mut skipped, mut layers) = (Vec::new(), None);
        if chosen.contains(&Classifier::DeltaPropagated) {
            let found = options.allow_failure(Classifier::DeltaPropagated, NumberedLayers::new(cohort))?;
            layers = found.map_err(|refusal| skipped.push((Classifier::DeltaPropagated, refusal))).ok();
            chosen.retain(|&model| model != Classifier::DeltaPropagated || layers.is_some());
        }
        let classification = Classification {
            expression: &layer.values,
            columns: layer.columns(samples),
            is_tumour,
            response: &self.response,
            min_r: options.min_r,
            interactions: &|reference| measured_pairs(&self.interactions, reference),
            layers: layers.as_ref().map(|layers| (&layers.omics, &layers.genes[..])),
            samples,
            seed: job.seed(),
        };
        let fits = |split: usize, fold: &Vec<Attempt<Prediction>>| {
            fold.len() == chosen.len()
                && fold.iter().flatten().all(|made| made.decisions.len() == splits[split].test.len())
        };
        let predict = |some: &[usize]| self.predict(&classification, some, &chosen, job);
        let Some(folds) = job.mode.units(("folds", splits.len()), || cohort.sources(), fits, predict)? else {
            return Ok(Results::default());
        };

        // A model is compared on all folds or on none.
        let mut models = Vec::new();
        for (position, &model) in chosen.iter().enumerate() {
            match folds.iter().map(|fold| fold[position].clone()).collect() {
                Ok(predictions) => models.push((model.name(), predictions)),
                Err(refusal) => skipped.push((model, refusal)),
            }
        }
        let skipped = skipped
            .into_iter()
            .map(|(model, refusal)| Finding::ClassifierSkipped { model: model.to_string(), refusal });
        let reasons =
            || Vec::from_iter(skipped.clone().map(|finding| finding.sentence(Audience::Private))).join(" ");
        ensure!(!models.is_empty(), "no model could be fitted. {}", reasons());
        let (repeats, folds) = (options.repeats, options.folds);
        let mut results = Results::default();
        results.say(Finding::Classified { tumours: tumours.len(), normals: normals.len(), repeats, folds });
        self.tabulate(&mut results, &models);
        results.manifest.findings.extend(skipped);
        Ok(results)
    }

    /// For each of some splits, each model's prediction. A model that has failed once is not tried again.
    fn predict(
        &self,
        classification: &Classification,
        splits: &[usize],
        models: &[Classifier],
        job: &Job,
    ) -> Result<Vec<Vec<Attempt<Prediction>>>> {
        job.begin("Classifying", splits.len() * models.len());
        let usable = |tumours: &[usize], normals: &[usize]| {
            let (rows, _) = usable_genes(self.layer, tumours, normals, true);
            ensure!(
                rows.len() >= 2,
                "{}: fewer than 2 genes are detected in 90% of a fold's training samples and vary among its normals; give genes in rows",
                self.layer.path.display()
            );
            Ok(rows)
        };
        let mut folds: Vec<Vec<Attempt<Prediction>>> = Vec::new();
        for &split in splits {
            let (fold, mut predictions) =
                (Fold::new(classification, &self.splits[split], usable, job)?, Vec::new());
            for (position, &model) in models.iter().enumerate() {
                predictions.push(match folds.last().map(|last| &last[position]) {
                    Some(Err(refusal)) => Err(refusal.clone()),
                    _ => self.options.allow_failure(model, fold.predict(model))?,
                });
                job.advance(1)?;
            }
            folds.push(predictions);
        }
        Ok(folds)
    }

    /// `models` has each one's predictions, in the order of the splits.
    fn tabulate(&self, results: &mut Results<ClassifyTables>, models: &[(&str, Vec<Prediction>)]) {
        let (mut scores, mut by_fold, mut decisions) = (Vec::new(), Vec::new(), Vec::new());
        let class = |is_tumour: bool| if is_tumour { "tumour" } else { "normal" };
        for (model, predictions) in models {
            for (split, made) in self.splits.iter().zip(predictions) {
                let (repeat, fold, truth) =
                    (split.repeat + 1, split.fold + 1, pick(&self.is_tumour, &split.test));
                let [mcc, auc] = [metrics::mcc, metrics::auc].map(|metric| metric(&truth, &made.decisions));
                let (features, cost, gamma) = (made.features, made.svm.cost, made.svm.gamma);
                by_fold.push(ClassifierFold { model, repeat, fold, mcc, auc, features, cost, gamma });
                decisions.extend(split.test.iter().zip(&made.decisions).map(|(&at, &decision)| {
                    let sample = &self.cohort.samples[self.selection.used[at]].id;
                    Classified {
                        model,
                        repeat,
                        fold,
                        sample,
                        class: class(self.is_tumour[at]),
                        predicted: class(decision > 0.0),
                        decision,
                    }
                }));
            }
            let (mcc, auc): (Vec<f64>, Vec<f64>) =
                by_fold.iter().filter(|row| row.model == *model).map(|row| (row.mcc, row.auc)).unzip();
            let test_to_training = 1.0 / (self.options.folds - 1) as f64;
            let [mcc, auc] = [(mcc, -1.0), (auc, 0.0)]
                .map(|(values, least)| Estimate::over_folds(&values, test_to_training).within(least, 1.0));
            scores.extend(
                [(Metric::Mcc, mcc), (Metric::Auc, auc)]
                    .map(|(metric, estimate)| Score::new(model, metric.to_string(), estimate, None)),
            );
            results.say(Finding::ClassifierScore {
                model: model.to_string(),
                mcc: mcc.into(),
                auc: auc.into(),
            });
        }
        results.tables = ClassifyTables {
            metrics: scores.into_iter().collect(),
            fold_metrics: by_fold.into_iter().collect(),
            predictions: decisions.into_iter().collect(),
            samples: self.selection.table(self.cohort),
        };
    }
}
