//! The other methods, all pairs, stored references and the checks of a reference, as a user runs them.

use std::fs;
use std::ops::Range;
use std::process::Command;

use oncograph_core::random::Seed;

const GENES: usize = 120;
/// Samples from here on are normal.
const NORMAL: usize = 30;
const SAMPLES: usize = 55;

struct Fixture(tempfile::TempDir);

impl Fixture {
    fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        fixture.save("x.tsv", GENES, 0..SAMPLES, |x| x);
        fixture.save("tumours.tsv", GENES, 0..NORMAL, |x| x);
        fixture
    }

    /// Genes of different levels, of which the first ten move together in tumours.
    fn save(&self, name: &str, genes: usize, samples: Range<usize>, transform: impl Fn(f64) -> f64) {
        let id = |k: usize| format!("\tTCGA-AA-{k:04}-{}", if k < NORMAL { "01" } else { "11" });
        let mut text = format!("gene{}", samples.clone().map(id).collect::<String>());
        let shared = Seed(0).normals(NORMAL);
        for gene in 0..genes {
            let noise = Seed(1).branch("gene", gene).normals(SAMPLES);
            let value = |k: usize| {
                6.0 + (gene % 7) as f64 + 0.3 * noise[k] + shared.get(k).filter(|_| gene < 10).unwrap_or(&0.0)
            };
            text += &format!("\nG{gene:03}");
            text.extend(samples.clone().map(|k| format!("\t{}", transform(value(k)))));
        }
        fs::write(self.0.path().join(name), text + "\n").unwrap();
    }

    /// Standard output and the messages of a command that ends with `status`.
    fn run(&self, status: i32, line: &str) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oncograph"));
        command.current_dir(self.0.path()).args(line.split(' '));
        let output = command.args(line.starts_with("networks").then_some("--overwrite")).output().unwrap();
        let [out, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}: {messages}");
        (out, messages)
    }

    fn says(&self, status: i32, line: &str, expected: &str) {
        let messages = self.run(status, line).1;
        assert!(messages.contains(expected), "{line}: {messages}");
    }

    fn column(&self, name: &str, column: usize) -> Vec<String> {
        let text = fs::read_to_string(self.0.path().join(name)).unwrap();
        text.lines().map(|line| line.split('\t').nth(column).unwrap().into()).collect()
    }
}

#[test]
fn a_new_patient_gets_the_same_alone_or_in_a_batch() {
    let fixture = Fixture::new();
    let counts = |x: f64| x.exp2().round();
    fixture.save("old.tsv", GENES, 5..SAMPLES, counts);
    fixture.save("batch.tsv", GENES, 0..8, counts);
    // Genes that the stored cohort lacks take no part in normalising.
    fixture.save("alone.tsv", GENES + 40, 0..1, counts);
    for method in ["delta", "ssn", "lioness", "sweet", "bonobo"] {
        for background in ["cancer", "all"] {
            fixture.run(
                0,
                &format!("networks --counts old.tsv --method {method} --background {background} -o old"),
            );
            let [alone, batch] = ["alone", "batch"].map(|name| {
                fixture.run(0, &format!("networks --counts {name}.tsv --reference old -o {name}"));
                let edges = fixture.run(0, &format!("edges {name} --sample TCGA-AA-0000 --gene G003")).0;
                (edges, fixture.column(&format!("{name}/degree.tsv"), 1))
            });
            assert!(alone.0.lines().count() > 5 && alone == batch, "{method}, {background}");
        }
    }
    assert!(fixture.column("batch/samples.tsv", 4).contains(&"in the stored reference".into()));
    fixture.says(2, "networks --expression x.tsv --reference old -o out", "made from raw counts");
    fixture.says(2, "networks --counts alone.tsv --reference old --method ssn -o out", "fixes the method");
}

#[test]
fn stored_patients_get_their_own_edges_back() {
    let fixture = Fixture::new();
    fixture.run(0, "networks --expression x.tsv -o first");
    fixture.run(0, "networks --expression tumours.tsv --reference first/networks.ogn -o again");
    assert_eq!(fixture.run(0, "edges first").0, fixture.run(0, "edges again").0);
}

#[test]
fn all_pairs_list_the_strongest_and_give_any_edge() {
    let fixture = Fixture::new();
    fixture.run(0, "networks --expression x.tsv --background all --top-edges 45 -o all");
    assert_eq!(fixture.column("all/group_edges.tsv", 1).len(), 46);
    let pairs = (0..GENES).flat_map(|a| (0..a).map(move |b| format!("G{a:03}\tG{b:03}\n")));
    fs::write(fixture.0.path().join("pairs.tsv"), pairs.collect::<String>()).unwrap();
    fixture.run(0, "networks --expression x.tsv --background pairs.tsv -o listed");
    for filter in ["--gene G077", "--sample TCGA-AA-0003"] {
        assert!(
            fixture.run(0, &format!("edges all {filter}"))
                == fixture.run(0, &format!("edges listed {filter}"))
        );
    }
}

#[test]
fn without_normals_run_uses_lioness() {
    let fixture = Fixture::new();
    fs::write(fixture.0.path().join("graph.tsv"), "G000\tG001\nG001\tG002\n").unwrap();
    fs::write(fixture.0.path().join("sets.gmt"), "P\tfirst\tG000\tG001\tG002\tG003\tG004\n").unwrap();
    fixture.says(0, "run --expression tumours.tsv --graph graph.tsv --pathways sets.gmt -o r", "so LIONESS");
    assert_eq!(fixture.column("r/networks/group_edges.tsv", 0).len(), 46);
    assert_eq!(fixture.column("r/networks/pathway_scores.tsv", 0), ["pathway", "P"]);
    fixture.says(2, "networks --expression tumours.tsv -o out", "--method lioness");
    fixture.says(0, "edges r --gene G050", "G050 was measured, but has no edge");
    fixture.says(2, "edges r --gene G500", "`G500` was not measured");
}

#[test]
fn a_doubtful_reference_is_named_and_one_on_another_scale_refused() {
    let fixture = Fixture::new();
    let line = "networks --expression tumours.tsv --reference normals.tsv -o out";
    fixture.save("normals.tsv", GENES, NORMAL..SAMPLES, |x| x);
    let messages = fixture.run(0, line).1;
    assert!(
        messages.contains("took no part in the calibration") && !messages.contains("warning"),
        "{messages}"
    );
    fixture.save("normals.tsv", GENES, NORMAL..NORMAL + 8, |x| x);
    fixture.says(0, line, "only 8 samples: an edge's correlation has a standard error of 0.");
    fixture.save("normals.tsv", GENES, NORMAL..SAMPLES, |x| x + 1.0);
    fixture.says(2, line, "another batch or platform");
    for factor in [2f64.log10(), 2f64.ln()] {
        fixture.save("normals.tsv", GENES, NORMAL..SAMPLES, |x| x * factor);
        fixture.says(2, line, "another scale");
    }
}
