//! A made-up study of 60 tumours and 12 normals, in which the pathway `P0` alone follows the outcome.

use std::collections::BTreeMap;
use std::fs;

use oncograph_core::random::Seed;

use crate::folder::Folder;

pub const TUMOURS: usize = 60;
const SAMPLES: usize = TUMOURS + 12;
const GENES: usize = 48;
pub const LAYER: &str = "--expression expression.tsv --graph graph.tsv --pathways sets.gmt";
pub const SURVIVAL: &str = "--clinical clinical.tsv --time days --event dead";
const STUDY: &str = r#"expression = "expression.tsv"
methylation = "methylation.tsv"
graph = "graph.tsv"
pathways = "sets.gmt"
clinical = "clinical.tsv"
time = "days"
event = "dead"
covariates = ["age"]
"#;

/// The normals come from the first patients.
pub fn barcode(sample: usize) -> String {
    format!("TCGA-ZZ-{:04}-{}", sample % TUMOURS, if sample < TUMOURS { "01" } else { "11" })
}

fn matrix(value: impl Fn(usize, usize) -> f64) -> String {
    let header: String = (0..SAMPLES).map(|sample| format!("\t{}", barcode(sample))).collect();
    let cells = |gene| (0..SAMPLES).map(|sample| format!("\t{:.4}", value(gene, sample))).collect::<String>();
    (0..GENES).fold(format!("gene{header}\n"), |text, gene| format!("{text}node{gene}{}\n", cells(gene)))
}

pub fn small_study() -> Folder {
    let (folder, risks, noise) =
        (Folder::new(), Seed(1).normals(SAMPLES), Seed(2).normals(2 * GENES * SAMPLES));
    let expression = |gene: usize, sample: usize| {
        let signal = if gene < 6 && sample < TUMOURS { 2.0 * risks[sample] } else { 0.0 };
        10.0 + signal + 0.7 * noise[gene * SAMPLES + sample]
    };
    folder.write("expression.tsv", matrix(expression));
    let methylation = |gene: usize, sample: usize| {
        1.0 / (1.0 + (expression(gene, sample) - 10.0 + noise[(GENES + gene) * SAMPLES + sample]).exp())
    };
    folder.write("methylation.tsv", matrix(methylation));
    let edges = (0..2 * GENES).map(|i| format!("node{}\tnode{}\n", i / 2, (i / 2 + 1 + i % 2 * 6) % GENES));
    folder.write("graph.tsv", format!("source\ttarget\n{}", edges.collect::<String>()));
    let members = |set: usize| (0..6).map(|i| format!("\tnode{}", 6 * set + i)).collect::<String>();
    folder.write(
        "sets.gmt",
        (0..8).map(|set| format!("P{set}\tSet {set}{}\n", members(set))).collect::<String>(),
    );
    let patient = |i: usize| {
        let (id, days, dead) =
            (&barcode(i)[..12], (900.0 * (-risks[i]).exp()).ceil(), u8::from(!i.is_multiple_of(4)));
        let grade = ["low", "mid", "high"][usize::from(risks[i] > -0.4) + usize::from(risks[i] > 0.4)];
        format!("{id}\t{days}\t{dead}\t{}\t{grade}\t{}\t{}\t0\t{i}\n", 40 + i * 7 % 31, i % 3 + 1, i / 30 + 1)
    };
    let patients: String = (0..TUMOURS).map(patient).collect();
    folder.write(
        "clinical.tsv",
        format!("patient\tdays\tdead\tage\tgrade\tthirds\thalves\tnever\tserial\n{patients}"),
    );
    folder.write("study.toml", STUDY);
    folder
}

impl Folder {
    /// Runs the program, and gives its standard output.
    pub fn printed(&self, arguments: &str) -> String {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_oncograph"));
        let output = command.current_dir(self.path(".")).args(arguments.split_whitespace()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    /// Writes a changed copy of a table.
    pub fn edit(&self, table: &str, copy: &str, change: impl FnOnce(&mut Vec<Vec<String>>)) {
        let mut cells = self.cells(table);
        change(&mut cells);
        self.write_cells(copy, &cells);
    }

    /// Everything under a folder, by relative path, but `run.json`, which holds timings. A folder has no bytes.
    pub fn contents(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let mut contents = BTreeMap::new();
        for entry in fs::read_dir(self.path(name)).unwrap().map(Result::unwrap) {
            let entry_name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                let inner = self.contents(&format!("{name}/{entry_name}"));
                contents
                    .extend(inner.into_iter().map(|(path, bytes)| (format!("{entry_name}/{path}"), bytes)));
                contents.insert(entry_name, Vec::new());
            } else if entry_name != "run.json" {
                contents.insert(entry_name, fs::read(entry.path()).unwrap());
            }
        }
        contents
    }

    #[track_caller]
    pub fn assert_same(&self, first: &str, second: &str) {
        let (mut first, mut second) = (self.contents(first), self.contents(second));
        // The report names the input files.
        [&mut first, &mut second].into_iter().for_each(|files| drop(files.remove("report.html")));
        assert!(!first.is_empty() && first.keys().eq(second.keys()));
        first.iter().for_each(|(path, bytes)| assert!(*bytes == second[path], "{path} differs"));
    }

    /// The program must exit with status 2, say each of `words`, and leave the folder as it was.
    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, words: &[&str]) {
        let before = self.contents(".");
        let (status, messages) = self.attempt(arguments);
        assert_eq!(status, Some(2), "{arguments}: {messages}");
        let error = messages.split_once("error:").unwrap().1;
        assert!(words.iter().all(|word| error.contains(word)), "{arguments}: {error} lacks one of {words:?}");
        assert!(before == self.contents("."), "{arguments} left something behind");
    }
}
