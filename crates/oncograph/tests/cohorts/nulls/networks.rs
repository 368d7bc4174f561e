//! `edges`, the enrichment of `networks`, and `subtypes`.

use oncograph::analyses::{Background, Networks, Subtypes};
use oncograph::files::Edges;
use oncograph::study::Assignment;
use oncograph::tables::NetworkTables;
use oncograph::{Analysis, Results, Silent, Study};
use oncograph_core::data::pick;
use oncograph_core::random::Seed;

use super::harness::{Data, LEVEL, SURVIVAL, brca, finds, holds, job, luad, no_outcome, survival};

/// The networks of some random normal samples against a reference of others.
fn among_normals(
    normals: &Data,
    [patients, reference]: [usize; 2],
    background: Background,
    seed: Seed,
) -> Results<NetworkTables> {
    let drawn = &seed.permutation(normals.clinical.ids.len())[..patients + reference];
    let data = normals
        .select(1, drawn)
        .anonymous()
        .with_column("side", |sample| ["a", "b"][usize::from(sample < patients)]);
    let study = Study {
        reference_where: Some(Assignment { name: "side".into(), value: "a".into() }),
        ..no_outcome()
    };
    Networks { background, ..Default::default() }.run(&data.load(&study), &job(seed)).unwrap()
}

#[test]
#[ignore = "needs the shared cohorts"]
fn edges_of_a_left_out_normal() {
    for (name, data, size) in [("LUAD", luad(), 10), ("LUAD", luad(), 40), ("BRCA", brca(), 80)] {
        let (normals, label) = (data.select(6, &data.normals()), format!("{name}, a reference of {size}"));
        holds(["`edges`", &label, "a left-out normal"], ["edges"], 100, |seed| {
            let built = among_normals(&normals, [1, size], Background::String, seed);
            let networks = built.networks().unwrap().clone();
            let query = Edges { networks, max_q: Some(LEVEL), ..Default::default() }.query().unwrap();
            assert!(query.rows() > 1000);
            [query.whole(&Silent).unwrap().rows() > 0]
        });
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn enrichment_in_left_out_normals() {
    for (label, data, sizes, background) in [
        ("BRCA, 40 against 40, `string`", brca(), [40, 40], Background::String),
        ("LUAD, 29 against 30, `cancer`", luad(), [29, 30], Background::Cancer),
    ] {
        let normals = data.select(4, &data.normals());
        holds(["`networks`", label, "normals as patients"], ["pathways"], 60, |seed| {
            [finds(&among_normals(&normals, sizes, background.clone(), seed), "enrichment", "q")]
        });
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn subtypes_and_their_survival() {
    let (tumours, normals) = (luad().tumours(60), luad().normals());
    // Shuffled genes vary in no common direction, as tumours do.
    let options = Networks { background: Background::String, same_batch: true, ..Default::default() };
    let data = luad().select(20, &[&tumours[..], &normals[..30]].concat());
    let cluster = |data: Data, seed| {
        let cohort = data.load(&survival(&[]));
        let networks = options.run(&cohort, &job(seed)).unwrap().networks().unwrap().clone();
        Subtypes { networks, clusters: Some(3), max_clusters: Some(3) }.run(&cohort, &job(seed)).unwrap()
    };
    let labels = ["`subtypes`", "LUAD, 60", "survival and each gene shuffled"];
    holds(labels, ["stability", "log-rank"], 60, |seed| {
        let mut data = data.shuffled(&SURVIVAL, seed);
        let width = data.matrix.samples().len();
        for (gene, row) in data.matrix.values_mut().chunks_mut(width).enumerate() {
            let shuffled = pick(row, &seed.branch("gene", gene).permutation(tumours.len()));
            row[..tumours.len()].copy_from_slice(&shuffled);
        }
        let analysis = cluster(data, seed);
        [finds(&analysis, "stability", "p"), finds(&analysis, "log_rank", "p")]
    });
    holds(["`subtypes`", "LUAD, 60", "shuffled survival"], ["log-rank"], 60, |seed| {
        [finds(&cluster(data.shuffled(&SURVIVAL, seed), seed), "log_rank", "p")]
    });
}
