//! Splits into training and test samples. All samples of one patient are on the same side.

use rand::seq::SliceRandom;

use crate::data::{Outcome, Response, pick};
use crate::random::Seed;
use crate::{Result, ensure};

/// One fold of one repeat.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// Counted from 0.
    pub repeat: usize,
    /// Counted from 0.
    pub fold: usize,
    /// The samples to learn from.
    pub training: Vec<usize>,
    /// The samples to predict.
    pub test: Vec<usize>,
}

impl Split {
    /// One split for each fold that some sample is assigned to.
    pub fn from_assignment(repeat: usize, folds: &[usize]) -> Vec<Self> {
        let split = |fold: usize| {
            let (test, training) = (0..folds.len()).partition(|&sample| folds[sample] == fold);
            Self { repeat, fold, training, test }
        };
        (0..folds.iter().max().map_or(0, |last| last + 1))
            .map(split)
            .filter(|split| !split.test.is_empty())
            .collect()
    }

    /// Random folds with equal shares of each class, or of the events.
    pub fn stratified(response: &Response, folds: usize, repeats: usize, seed: Seed) -> Vec<Self> {
        let one_repeat = |repeat: usize| {
            let mut patients = response.by_patient();
            patients.shuffle(&mut seed.branch("folds", repeat).rng());
            patients.sort_by_key(|samples| {
                samples.iter().map(|&sample| response.outcome.balance_group(sample)).max()
            });
            let mut assignment = vec![0; response.patients.len()];
            for (turn, samples) in patients.iter().enumerate() {
                samples.iter().for_each(|&sample| assignment[sample] = turn % folds);
            }
            Self::from_assignment(repeat, &assignment)
        };
        (0..repeats).flat_map(one_repeat).collect()
    }

    /// Folds within this split's training samples, for making choices without its test samples.
    pub fn inner(&self, response: &Response, folds: usize, seed: Seed) -> Vec<Self> {
        let mut splits = Self::stratified(&response.subset(&self.training), folds, 1, self.seed(seed));
        for split in &mut splits {
            (split.training, split.test) =
                (pick(&self.training, &split.training), pick(&self.training, &split.test));
        }
        splits
    }

    /// This split's own branch of `seed`.
    pub fn seed(&self, seed: Seed) -> Seed {
        seed.branch("repeat", self.repeat).branch("fold", self.fold)
    }
}

/// Refuses a cohort that cannot fill `folds` stratified folds.
pub fn check_enough(response: &Response, folds: usize) -> Result<()> {
    crate::require!(folds >= 2, "cross-validation needs at least 2 folds, not {folds}; raise ⟨folds⟩");
    let patients = response.by_patient();
    if let Outcome::Classes(classes) = &response.outcome {
        for (class, name) in classes.names.iter().enumerate() {
            let size = patients
                .iter()
                .filter(|samples| samples.iter().any(|&sample| classes.labels[sample] == class))
                .count();
            ensure!(
                size >= folds,
                "the class `{name}` has {size} patients, too few for {folds} folds; lower ⟨folds⟩, or merge the class with another"
            );
        }
    }
    ensure!(
        patients.len() >= folds.max(4),
        "{} patients are too few for {folds} folds; lower ⟨folds⟩",
        patients.len()
    );
    Ok(())
}

/// For each sample, the sample whose place it takes when patients are shuffled within the folds of one repeat.
/// Only patients with equally many samples change places, so that what they share stays together.
pub fn shuffle_within(response: &Response, splits: &[Split], seed: Seed) -> Vec<usize> {
    let mut rng = seed.rng();
    let mut places = response.everyone();
    for group in splits.iter().map(|split| &split.test) {
        let mut patients = response.subset(group).by_patient();
        patients.sort_by_key(Vec::len);
        for alike in patients.chunk_by(|a, b| a.len() == b.len()) {
            let mut moved = alike.to_vec();
            moved.shuffle(&mut rng);
            moved.iter_mut().for_each(|samples| samples.shuffle(&mut rng));
            alike
                .iter()
                .flatten()
                .zip(moved.iter().flatten())
                .for_each(|(&from, &to)| places[group[from]] = group[to]);
        }
    }
    places
}

/// The response with its outcome shuffled among the patients of each split's test samples.
pub fn shuffled(response: &Response, splits: &[Split], seed: Seed) -> Response {
    Response { outcome: response.outcome.subset(&shuffle_within(response, splits, seed)), ..response.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Classes;

    fn with_repeated_patients() -> Response {
        let patients: Vec<usize> = (0..60).map(|sample| sample % 45).collect();
        let labels = patients.iter().map(|patient| usize::from(patient % 3 == 0)).collect();
        Response {
            patients,
            ..Response::new(Outcome::Classes(Classes { names: vec!["a".into(), "b".into()], labels }))
        }
    }

    #[test]
    fn folds_are_balanced_and_never_divide_a_patient() {
        let response = with_repeated_patients();
        let splits = Split::stratified(&response, 5, 3, Seed(1));
        assert_eq!(splits.len(), 15);
        assert_ne!(splits[0].test, splits[5].test);
        for outer in &splits {
            assert_eq!(response.subset(&outer.test).by_patient().len(), 9);
            assert_eq!(outer.test.iter().filter(|&&sample| sample < 45 && sample % 3 == 0).count(), 3);
            for split in outer.inner(&response, 4, Seed(1)).iter().chain([outer]) {
                let trained = pick(&response.patients, &split.training);
                assert!(
                    split
                        .test
                        .iter()
                        .chain(&outer.test)
                        .all(|&sample| !trained.contains(&response.patients[sample]))
                );
            }
        }
        assert!(check_enough(&response, 16).unwrap_err().to_string().contains("`b` has 15 patients"));
    }

    #[test]
    fn shuffling_moves_whole_patients() {
        let response = with_repeated_patients();
        let mut places = shuffle_within(&response, &Split::from_assignment(0, &[0; 60]), Seed(2));
        assert!((0..15).all(|sample| places[sample] % 45 == places[sample + 45] % 45));
        assert_ne!(places, response.everyone());
        places.sort_unstable();
        assert_eq!(places, response.everyone());
    }
}
