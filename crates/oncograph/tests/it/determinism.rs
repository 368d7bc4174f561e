//! Neither the number of threads nor the order of any file's rows and columns changes a byte of any result.

use oncograph_core::random::Seed;

use crate::folder::Folder;
use crate::small_study::small_study;

const EVERYTHING: [&str; 5] = [
    "run study.toml --ppi graph.tsv --min-r 0.5 --repeats 1 --permutations 1 --models all --hidden 4 --per-patient",
    "run study.toml --counts counts.tsv --horizon 2y --repeats 1 --method bonobo --background all --skip classify",
    "correlate --expression expression.tsv --top 0.1",
    "networks --expression expression.tsv --method sweet --background graph.tsv",
    "pathways --study study.toml --no-outcome",
];

fn study_with_counts() -> Folder {
    let folder = small_study();
    folder.edit("expression.tsv", "counts.tsv", |cells| {
        let values = cells[1..].iter_mut().flat_map(|row| &mut row[1..]);
        values.for_each(|cell| *cell = (cell.parse::<f64>().unwrap() - 4.0).exp2().round().to_string());
    });
    folder
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let folder = study_with_counts();
    for (case, command) in EVERYTHING.iter().enumerate() {
        let results = [1, 2, 7].map(|threads| {
            folder.run(&format!("{command} --threads {threads} -o {case}-{threads}"));
            folder.contents(&format!("{case}-{threads}"))
        });
        for (path, bytes) in &results[0] {
            assert!(results.iter().all(|other| other[path] == *bytes), "{command}: {path} differs");
        }
    }
}

#[test]
fn any_order_of_rows_and_columns_gives_the_same_bytes() {
    let (folder, shuffled) = (study_with_counts(), study_with_counts());
    fn shuffle<T: Clone>(items: &mut [T], seed: u64) {
        items.clone_from_slice(&oncograph_core::data::pick(items, &Seed(seed).permutation(items.len())));
    }
    for (seed, table) in (0..).zip(["expression.tsv", "counts.tsv", "methylation.tsv", "clinical.tsv"]) {
        shuffled.edit(table, table, |cells| {
            shuffle(&mut cells[1..], seed);
            cells.iter_mut().for_each(|row| shuffle(&mut row[1..], seed + 10));
        });
    }
    shuffled.edit("graph.tsv", "graph.tsv", |cells| shuffle(&mut cells[1..], 20));
    shuffled.edit("sets.gmt", "sets.gmt", |cells| {
        shuffle(cells, 21);
        cells.iter_mut().for_each(|row| shuffle(&mut row[2..], 22));
    });
    for (case, command) in EVERYTHING.iter().enumerate() {
        let [first, second] = [&folder, &shuffled].map(|place| {
            place.run(&format!("{command} -o {case}"));
            place.contents(&case.to_string())
        });
        // The report has the hashes of the inputs.
        for (path, bytes) in first.iter().filter(|(path, _)| *path != "report.html") {
            assert!(second[path] == *bytes, "{command}: {path} differs");
        }
    }
}
