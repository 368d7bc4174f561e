use super::{Normals, RiskLayer, RiskModel, Source};
use crate::data::{Classes, Covariates, Matrix, Outcome, Response, Survival};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::learn::folds::Split;
use crate::learn::metrics::{Scores, discrimination};
use crate::pathway::{
    Knowledge, Links, Measures, Model, Omics, OmicsLayer, Protocol, WalkSettings, predict_fold,
};
use crate::prep::Filter;
use crate::random::Seed;
use crate::stats::mean;

const SAMPLES: usize = 200;
const GENES: usize = 48;

/// Expression whose first eight genes follow a hidden risk, and a layer of noise that a quarter of the samples lack.
#[derive(Clone)]
struct Cohort {
    layers: [Vec<Vec<f64>>; 2],
    normals: Vec<f64>,
    responses: [Response; 3],
}

impl Cohort {
    fn new(signal: f64, seed: Seed) -> Self {
        let noise = |purpose: &str, index: usize| seed.branch(purpose, index).normals(SAMPLES);
        let (hidden, age, luck) = (noise("hidden", 0), noise("age", 0), noise("luck", 0));
        let gene = |gene: usize| {
            Vec::from_iter(
                noise("gene", gene)
                    .iter()
                    .zip(&hidden)
                    .map(|(noise, hidden)| noise + if gene < 8 { signal * hidden } else { 0.0 }),
            )
        };
        let risks = Vec::from_iter((0..SAMPLES).map(|i| hidden[i] + 0.7 * age[i] + 0.5 * luck[i]));
        let classes = |cuts: &[f64]| {
            let labels = risks.iter().map(|risk| cuts.partition_point(|cut| cut < risk)).collect();
            Outcome::Classes(Classes {
                names: (0..=cuts.len()).map(|class| class.to_string()).collect(),
                labels,
            })
        };
        let survival = Survival::new(
            risks.iter().map(|risk| (300.0 * (-risk).exp()).ceil()).collect(),
            (0..SAMPLES).map(|i| i % 3 > 0).collect(),
        );
        let covariates = Covariates { names: vec!["age".into()], columns: vec![age] };
        Self {
            layers: [(0..GENES).map(gene).collect(), (0..GENES).map(|gene| noise("noise", gene)).collect()],
            normals: seed.branch("normals", 0).normals(GENES * 30),
            responses: [Outcome::Survival(survival), classes(&[0.0]), classes(&[-0.6, 0.6])]
                .map(|outcome| Response { covariates: covariates.clone(), ..Response::new(outcome) }),
        }
    }

    fn omics(&self) -> Omics {
        let layer = |layer: usize| OmicsLayer {
            values: BlockedMatrix::with_absent(
                &self.layers[layer],
                &Vec::from_iter((0..SAMPLES).map(|i| (layer == 0 || i % 4 != 1).then_some(i))),
            ),
            filter: Filter::PLAIN,
            measures: [Measures::Expression, Measures::Other][layer],
            feature_of_gene: (0..GENES).map(Some).collect(),
        };
        let pathways = Vec::from_iter(0..GENES as u32).chunks(8).map(<[u32]>::to_vec).collect();
        Omics::new(
            vec![layer(0), layer(1)],
            Knowledge {
                genes: GENES,
                edges: (1..GENES as u32).map(|gene| (gene - 1, gene)).collect(),
                pathways,
            },
        )
    }

    /// Normal i is of patient 7·i.
    fn fit(&self, omics: &Omics, response: &Response, training: &[usize]) -> RiskModel {
        let names = |n: usize| (0..n).map(|i| i.to_string()).collect();
        let normals = Normals {
            values: Matrix::new(names(GENES), names(30), self.normals.clone()).unwrap(),
            patients: (0..30).map(|normal| Some(7 * normal).filter(|&patient| patient < SAMPLES)).collect(),
            pairs: (2..GENES as u32).flat_map(|gene| [[gene - 1, gene], [gene - 2, gene]]).collect(),
        };
        let layer = |layer: usize, normals| {
            RiskLayer::new(&omics.layers[layer], &omics.knowledge, &WalkSettings::default(), normals)
        };
        RiskModel::fit(&[layer(0, Some(normals)), layer(1, None)], response, training, Seed(9))
    }

    /// The mean C-index or AUC over folds: of the whole model, and of its clinical part.
    fn accuracy(&self, response: &Response) -> [f64; 2] {
        let omics = self.omics();
        let of_fold = |split: &Split| {
            let model = self.fit(&omics, response, &split.training);
            let applied = model.apply(&values(&omics), &response.covariates.columns, &split.test);
            [true, false].map(|has_omics| {
                discrimination(&response.outcome.subset(&split.test), &applied.scores(|_| has_omics))
            })
        };
        let folds = Vec::from_iter(Split::stratified(response, 4, 1, Seed(1)).iter().map(of_fold));
        [0, 1].map(|which| mean(&Vec::from_iter(folds.iter().map(|fold| fold[which]))))
    }
}

fn values(omics: &Omics) -> Vec<Option<&BlockedMatrix>> {
    omics.layers.iter().map(|layer| Some(&layer.values)).collect()
}

fn scores(model: &RiskModel, omics: &Omics, response: &Response, samples: &[usize]) -> Scores {
    model.apply(&values(omics), &response.covariates.columns, samples).scores(|_| true)
}

#[test]
fn signal_adds_to_the_covariates_and_a_noisy_layer_gets_little_weight() {
    let cohort = Cohort::new(1.0, Seed(1));
    for response in &cohort.responses {
        let [whole, clinical] = cohort.accuracy(response);
        assert!(whole > clinical + 0.08, "{whole} against {clinical}");
    }
    let model = cohort.fit(&cohort.omics(), &cohort.responses[0], &cohort.responses[0].everyone());
    assert_eq!(
        Vec::from_iter(model.blocks.iter().map(|block| block.source.name())),
        ["features", "pathways", "network", "features", "pathways"]
    );
    assert!(model.block_weights()[3..].iter().sum::<f64>() < 0.1, "{:?}", model.block_weights());
    model.check(6).unwrap();
}

#[test]
fn noise_stays_at_the_clinical_model_and_shuffled_outcomes_at_chance() {
    for outcome in 0..3 {
        let (mut losses, mut shuffled) = (Vec::new(), Vec::new());
        for case in 0..4 {
            let cohort = Cohort::new(0.0, Seed(20 + case));
            let [whole, clinical] = cohort.accuracy(&cohort.responses[outcome]);
            losses.push(clinical - whole);
            let (cohort, places) = (Cohort::new(1.0, Seed(30 + case)), Seed(case).permutation(SAMPLES));
            let response = &cohort.responses[outcome];
            shuffled.push(
                cohort.accuracy(&Response { outcome: response.outcome.subset(&places), ..response.clone() })
                    [0],
            );
        }
        assert!(
            mean(&losses).abs() < 0.015 && (mean(&shuffled) - 0.5).abs() < 0.06,
            "{losses:?} {shuffled:?}"
        );
    }
}

#[test]
fn nothing_of_the_test_patients_reaches_the_model() {
    let (cohort, other) = (Cohort::new(1.0, Seed(2)), Cohort::new(1.0, Seed(3)));
    let (training, mut changed) = (Vec::from_iter(0..150), cohort.clone());
    for (row, other) in changed.layers.iter_mut().flatten().zip(other.layers.iter().flatten()) {
        row[150..].copy_from_slice(&other[150..]);
    }
    (0..GENES).for_each(|gene| changed.normals[gene * 30 + 22..][..7].fill(9.0));
    for response in &cohort.responses {
        let reversed = Vec::from_iter((0..150).chain((150..SAMPLES).rev()));
        let moved = Response { patients: response.patients.clone(), ..response.subset(&reversed) };
        assert_eq!(
            cohort.fit(&cohort.omics(), response, &training),
            changed.fit(&changed.omics(), &moved, &training)
        );
    }
}

#[test]
fn a_patient_has_one_score_alone_or_among_others_and_pathways_add_up_to_it() {
    let cohort = Cohort::new(1.0, Seed(4));
    let (omics, response) = (cohort.omics(), &cohort.responses[0]);
    let (model, test) = (cohort.fit(&omics, response, &Vec::from_iter(0..150)), Vec::from_iter(150..SAMPLES));
    let together = scores(&model, &omics, response, &test);
    assert!(test.iter().zip(&together[0]).all(|(&sample, &risk)| scores(
        &model,
        &omics,
        response,
        &[sample]
    ) == [[risk]]));

    // These pathways divide the genes between them.
    let members = Vec::from_iter(Vec::from_iter(0..GENES).chunks(8).map(|rows| vec![rows.to_vec(); 2]));
    let applied = model.apply(&values(&omics), &response.covariates.columns, &test);
    let parts = model.attribute(
        &applied,
        &values(&omics),
        &test,
        &Vec::from_iter(members.iter().map(Vec::as_slice)),
        0,
    );
    for sample in 0..test.len() {
        let linear = (0..model.blocks.len())
            .filter(|&block| !matches!(model.blocks[block].source, Source::Network(..)));
        let expected: f64 = linear.map(|block| applied.contribution(block, 0, sample).0).sum();
        assert!((parts.iter().map(|part| part[sample]).sum::<f64>() - expected).abs() < 1e-9);
    }
}

#[test]
fn a_shifted_platform_is_noticed_and_keeps_its_ranking() {
    let cohort = Cohort::new(1.0, Seed(5));
    let (response, test, mut shifted) = (&cohort.responses[0], Vec::from_iter(150..SAMPLES), cohort.clone());
    let model = cohort.fit(&cohort.omics(), response, &Vec::from_iter(0..150));
    shifted.layers[0]
        .iter_mut()
        .zip(Seed(6).normals(GENES))
        .for_each(|(row, offset)| row.iter_mut().for_each(|value| *value += 4.0 * offset));
    let drifted_and_accuracy = |cohort: &Cohort| {
        let omics = cohort.omics();
        let applied =
            model.apply(&[Some(&omics.layers[0].values), None], &response.covariates.columns, &test);
        let drifted =
            applied.drifts[0].iter().flatten().filter(|drift| model.layers[0].has_drifted(drift)).count();
        (drifted, discrimination(&response.outcome.subset(&test), &applied.scores(|_| true)))
    };
    let (same, other) = (drifted_and_accuracy(&cohort), drifted_and_accuracy(&shifted));
    assert!(same.0 <= 1 && other.0 == test.len() && (same.1 - other.1).abs() < 0.02, "{same:?} {other:?}");
}

#[test]
fn the_papers_models_keep_their_scores_in_the_stored_form() {
    let cohort = Cohort::new(1.0, Seed(7));
    let (omics, models) = (
        cohort.omics(),
        [
            Model::Clinical,
            Model::Genes(None),
            Model::Integrated(Links::All),
            Model::Concatenated,
            Model::Mean,
        ],
    );
    for response in &cohort.responses {
        let split = Split {
            repeat: 0,
            fold: 0,
            training: Vec::from_iter(0..150),
            test: Vec::from_iter(150..SAMPLES),
        };
        for fitted in predict_fold(
            &omics,
            response,
            &split,
            &models,
            &WalkSettings::default(),
            Protocol::Top(6),
            Seed(1),
        ) {
            let model = RiskModel::from_selection(&omics.layers, &omics.complete(&split.training), &fitted);
            model.check(6).unwrap();
            let found = scores(&model, &omics, response, &split.test).concat();
            assert!(
                found.iter().zip(fitted.scores.concat()).all(|(a, b)| (a - b).abs() < 1e-9),
                "{:?}",
                fitted.chosen
            );
        }
    }
}
