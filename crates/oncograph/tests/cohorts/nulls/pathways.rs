//! The permutation test of `pathways`.

use oncograph::analyses::Pathways;
use oncograph::{Analysis, Study};

use super::harness::{Data, SURVIVAL, brca, classes, finds, holds, job, luad, survival};

fn check(data: &Data, study: &Study, shuffled: &[&str], [label, null]: [&str; 2]) {
    let options = Pathways { permutations: 400, in_sample: true, ..Pathways::default() };
    holds(["`pathways`", label, null], ["pathways"], 60, |seed| {
        let analysis = options.run(&data.shuffled(shuffled, seed).load(study), &job(seed)).unwrap();
        [finds(&analysis, "pathways", "q")]
    });
}

#[test]
#[ignore = "needs the shared cohorts"]
fn against_survival() {
    let data = luad().select(4, &luad().tumours(120));
    check(
        &data,
        &survival(&["age", "stage"]),
        &SURVIVAL,
        ["LUAD, 120, beside age and stage", "shuffled survival"],
    );
}

#[test]
#[ignore = "needs the shared cohorts"]
fn between_classes() {
    let data = brca().select(4, &brca().tumours(60)).with_column("group", |sample| sample < 15);
    check(&data, &classes(&[]), &["group"], ["BRCA, 15 and 45", "shuffled classes"]);
    let data = brca().select(4, &brca().tumours(8)).with_column("group", |sample| sample < 4);
    check(&data, &classes(&[]), &["group"], ["BRCA, 4 and 4", "shuffled classes"]);
}
