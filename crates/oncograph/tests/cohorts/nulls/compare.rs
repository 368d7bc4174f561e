//! The weights, rewiring and levels of `compare`.

use oncograph::analyses::{Compare, Networks};
use oncograph::{Analysis, Job, Method, Study};
use oncograph_core::random::Seed;

use super::harness::{Data, SURVIVAL, brca, classes, finds, holds, job, luad, no_outcome, survival};

const TESTS: [(&str, &str, &str); 7] = [
    ("edges", "edges", "q"),
    ("genes", "genes", "q"),
    ("pathways", "pathways", "q"),
    ("rewired edges", "edges", "rewiring_q"),
    ("rewired genes", "genes", "rewiring_q"),
    ("rewired pathways", "pathways", "rewiring_q"),
    ("levels", "genes", "level_q"),
];
/// Those that need no 10 patients in a class.
const WITHOUT_REWIRING: [(&str, &str, &str); 4] = [TESTS[0], TESTS[1], TESTS[2], TESTS[6]];

/// `shuffle` gives the patients their outcome, which is set against the networks of `data`.
fn check<const N: usize>(
    (data, method): (Data, Method),
    study: Study,
    [label, null]: [&str; 2],
    tests: [(&str, &str, &str); N],
    shuffle: impl Fn(&Data, Seed) -> Data + Sync,
) {
    let is_patient = |&sample: &usize| !data.clinical.ids[sample].ends_with("-11");
    let patients = data.select(10, &(0..data.clinical.ids.len()).filter(is_patient).collect::<Vec<_>>());
    let options = Networks { method: Some(method), ..Networks::default() };
    let built = options.run(&data.load(&no_outcome()), &Job::default()).unwrap();
    let compare = Compare { networks: built.networks().unwrap().clone() };
    holds(["`compare`", label, null], tests.map(|test| test.0), 200, |seed| {
        let analysis = compare.run(&shuffle(&patients, seed).load(&study), &job(seed)).unwrap();
        tests.map(|(_, table, column)| finds(&analysis, table, column))
    });
}

fn against_normals(data: &Data, step: usize, tumours: usize) -> (Data, Method) {
    (data.select(step, &[data.tumours(tumours), data.normals()].concat()), Method::Delta)
}

fn grouped(data: &Data, seed: Seed, class: fn(usize) -> usize) -> Data {
    data.clone().with_column("group", |sample| ["a", "b", "c"][class(sample)]).shuffled(&["group"], seed)
}

#[test]
#[ignore = "needs the shared cohorts"]
fn against_survival() {
    let shuffle = |data: &Data, seed| data.shuffled(&SURVIVAL, seed);
    let with_events = |step: usize| {
        move |data: &Data, seed| {
            let data = data.clone().with_column("os_event", |sample| u8::from(sample.is_multiple_of(step)));
            data.shuffled(&SURVIVAL, seed)
        }
    };
    let null = "shuffled survival";
    let labels = ["LUAD, 200, all with an event", null];
    check(against_normals(luad(), 2, 200), survival(&[]), labels, TESTS, with_events(1));
    let labels = ["LUAD, 150, beside age and stage", null];
    check(against_normals(luad(), 2, 150), survival(&["age", "stage"]), labels, TESTS, shuffle);
    let labels = ["BRCA, 180, 15 events", null];
    check(against_normals(brca(), 3, 180), survival(&[]), labels, TESTS, with_events(12));
    let labels = ["LUAD, 40, all with an event, beside age", null];
    check(against_normals(luad(), 3, 40), survival(&["age"]), labels, TESTS, with_events(1));
}

#[test]
#[ignore = "needs the shared cohorts"]
fn between_classes() {
    let null = "shuffled classes";
    check(against_normals(luad(), 2, 300), classes(&[]), ["LUAD, 10 and 290", null], TESTS, |data, seed| {
        grouped(data, seed, |sample| usize::from(sample < 10))
    });
    let (study, labels) = (classes(&["age", "stage"]), ["BRCA, 12, 28 and 80, beside age and stage", null]);
    check(against_normals(brca(), 3, 120), study, labels, TESTS, |data, seed| {
        grouped(data, seed, |sample| usize::from(sample < 12) + usize::from(sample < 40))
    });
    let halves = |data: &Data, seed| grouped(data, seed, |sample| sample % 2);
    check(against_normals(luad(), 6, 20), classes(&[]), ["LUAD, 10 and 10", null], TESTS, halves);
    check(against_normals(brca(), 16, 10), classes(&[]), ["BRCA, 5 and 5", null], WITHOUT_REWIRING, halves);
}

#[test]
#[ignore = "needs the shared cohorts"]
fn in_pairs() {
    let ids = &luad().clinical.ids;
    let pair = |normal: usize| {
        let tumour = ids.iter().position(|id| *id == ids[normal].replace("-11", "-01"))?;
        Some([tumour, normal])
    };
    let pairs: Vec<usize> = luad().normals().into_iter().filter_map(pair).take(20).flatten().collect();
    let data =
        luad().select(12, &pairs).anonymous().with_column("donor", |sample| format!("D{}", sample / 2));
    let labels = ["LUAD, 20 tumours and their normals, LIONESS", "classes swapped within pairs"];
    check((data, Method::Lioness), classes(&["donor"]), labels, TESTS, |data, seed| {
        let swaps = seed.draws(20);
        data.clone().with_column("group", |sample| ["a", "b"][(sample + swaps[sample / 2]) % 2])
    });
}
