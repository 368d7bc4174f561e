//! `correlate`, `networks` and `edges`, as a user runs them.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::process::{Command, Output, Stdio};

use rand::{Rng, SeedableRng};
use tempfile::TempDir;

const PATIENTS: usize = 40;
const NORMALS: usize = 12;

/// Thirty genes, of which the first ten move together in tumours only.
struct Fixture {
    folder: TempDir,
    values: Vec<Vec<f64>>,
}

fn sample(column: usize) -> String {
    format!("TCGA-AA-{column:04}-{}", if column < PATIENTS { "01" } else { "11" })
}

impl Fixture {
    fn new() -> Self {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let shared: Vec<f64> = (0..PATIENTS).map(|_| rng.random_range(0.0..6.0)).collect();
        let mut value = |gene, column| {
            rng.random_range(5.0..6.0) + shared.get(column).filter(|_| gene < 10).unwrap_or(&0.0)
        };
        let values =
            (0..30).map(|gene| (0..PATIENTS + NORMALS).map(|column| value(gene, column)).collect()).collect();
        let fixture = Self { folder: tempfile::tempdir().unwrap(), values };
        fixture.save("x.tsv", 0..30, 0..PATIENTS + NORMALS);
        fixture
    }

    fn save(
        &self,
        name: &str,
        genes: impl Iterator<Item = usize>,
        columns: impl Iterator<Item = usize> + Clone,
    ) {
        let mut text = format!("gene\t{}\n", columns.clone().map(sample).collect::<Vec<_>>().join("\t"));
        for gene in genes {
            let cells: Vec<String> =
                columns.clone().map(|column| self.values[gene][column].to_string()).collect();
            text += &format!("G{gene:02}\t{}\n", cells.join("\t"));
        }
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oncograph"));
        command.current_dir(self.folder.path()).args(line.split(' '));
        command
    }

    fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn pearson(&self, row: &Row, columns: impl Iterator<Item = usize> + Clone) -> f64 {
        let [x, y] = ["gene_a", "gene_b"].map(|end| {
            let values =
                columns.clone().map(|column| self.values[row[end][1..].parse::<usize>().unwrap()][column]);
            let mean = values.clone().sum::<f64>() / values.clone().count() as f64;
            values.map(|value| value - mean).collect::<Vec<_>>()
        });
        let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
        dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()
    }
}

type Row<'a> = HashMap<&'a str, &'a str>;

fn rows(text: &str) -> Vec<Row<'_>> {
    let header = text.lines().next().unwrap();
    text.lines().skip(1).map(|line| header.split('\t').zip(line.split('\t')).collect()).collect()
}

fn assert_cell(row: &Row, column: &str, expected: f64) {
    assert!(
        (row[column].parse::<f64>().unwrap() - expected).abs() < 1e-9,
        "{column} of {row:?} is not {expected}"
    );
}

#[test]
fn correlate_gives_the_pairs_over_all_samples() {
    let fixture = Fixture::new();
    fixture.run("correlate --expression x.tsv --out above");
    let above = fixture.read("above/edges.tsv");
    assert_eq!(rows(&above).len(), 45);
    rows(&above).iter().for_each(|row| assert_cell(row, "r", fixture.pearson(row, 0..PATIENTS + NORMALS)));
    assert_eq!(fixture.read("above/edges.graphml").matches("<edge ").count(), 45);
    fixture.save("reversed.tsv", (0..30).rev(), (0..PATIENTS + NORMALS).rev());
    fixture.run("correlate --expression reversed.tsv --top 0.1034 --out top");
    assert_eq!(fixture.read("top/edges.tsv"), above);
}

#[test]
fn stored_edges_equal_a_recomputation_and_add_up_to_the_group_network() {
    let mut fixture = Fixture::new();
    fixture.values[3][7] = f64::NAN;
    fixture.save("x.tsv", 0..30, 0..PATIENTS + NORMALS);
    fixture.run("networks --expression x.tsv --out n");
    let (printed, group) = (fixture.run("edges n"), fixture.read("n/group_edges.tsv"));
    let (printed, group) = (rows(&printed), rows(&group));
    assert!(group.len() > 40 && printed.len() == group.len() * PATIENTS);
    for (k, edge) in group.iter().enumerate() {
        let r = fixture.pearson(edge, PATIENTS..PATIENTS + NORMALS);
        assert_cell(edge, "r_reference", r);
        let of_edge: Vec<&Row> = printed.iter().skip(k).step_by(group.len()).collect();
        let mut deltas = Vec::new();
        for (patient, row) in of_edge.iter().enumerate() {
            let added = fixture.pearson(edge, (PATIENTS..PATIENTS + NORMALS).chain([patient]));
            assert_eq!(row["sample"], sample(patient));
            if added.is_nan() {
                assert_eq!([row["weight"], row["q"], row["class"]], ["NA"; 3]);
            } else {
                assert_cell(row, "r_perturbed", added);
                deltas.push(added.abs() - r.abs());
            }
        }
        assert_cell(edge, "mean_delta", deltas.iter().sum::<f64>() / deltas.len() as f64);
        for class in ["gained", "lost", "reversed", "invariant"] {
            assert_cell(edge, class, of_edge.iter().filter(|row| row["class"] == class).count() as f64);
        }
    }
}

#[test]
fn filters_choose_rows_and_change_no_q() {
    let fixture = Fixture::new();
    fixture.run("networks --expression x.tsv --out n");
    let all = fixture.run("edges n");
    let mut expected = rows(&all);
    expected.retain(|row| {
        [sample(1), sample(2)].contains(&row["sample"].to_owned())
            && [row["gene_a"], row["gene_b"]].contains(&"G04")
            && row["q"].parse::<f64>().unwrap() <= 0.5
    });
    assert!(!expected.is_empty());
    assert_eq!(
        rows(&fixture.run("edges n --sample tcga.aa.0001,TCGA-AA-0002-01 --gene G04 --max-q 0.5")),
        expected
    );
    assert!(fixture.run("edges n --sample TCGA-AA-0002-01 --graphml").contains(r#"<edge source="G00""#));
}

#[test]
fn order_and_threads_change_no_byte() {
    let fixture = Fixture::new();
    fixture.save("reversed.tsv", (0..30).rev(), (0..PATIENTS + NORMALS).rev());
    fixture.run("networks --expression x.tsv --background pooled --threads 1 --out a");
    fixture.run("networks --expression reversed.tsv --background pooled --threads 3 --out b");
    for name in ["group_edges.tsv", "group_genes.tsv", "degree.tsv", "group_edges.graphml"] {
        assert_eq!(fixture.read(&format!("a/{name}")), fixture.read(&format!("b/{name}")));
    }
}

#[test]
fn a_given_background_loses_only_loops_repeats_and_unusable_genes() {
    let mut fixture = Fixture::new();
    fixture.values[5][PATIENTS..].fill(4.0);
    fixture.save("x.tsv", 0..30, 0..PATIENTS + NORMALS);
    fs::write(fixture.folder.path().join("e.tsv"), "G20\tG01\nG01\tG20\nG02\tG02\nG05\tG01\nG01\tG99\n")
        .unwrap();
    fixture.run("networks --expression x.tsv --background e.tsv --out n");
    let edges = fixture.read("n/group_edges.tsv");
    assert_eq!(
        rows(&edges).iter().map(|row| [row["gene_a"], row["gene_b"]]).collect::<Vec<_>>(),
        [["G01", "G20"]]
    );
    assert!(fixture.read("n/features.tsv").contains("G05\tfalse\tconstant in the reference"));
}

#[test]
fn bad_input_is_refused_with_its_cause_and_leaves_nothing() {
    let fixture = Fixture::new();
    fixture.save("tumours.tsv", 0..30, 0..PATIENTS);
    fixture.save("two.tsv", 0..30, 0..PATIENTS + 2);
    fixture.run("networks --expression x.tsv --out n");
    let store = fs::read(fixture.folder.path().join("n/networks.ogn")).unwrap();
    fs::write(fixture.folder.path().join("cut.ogn"), &store[..store.len() / 2]).unwrap();
    for (line, cause) in [
        ("networks --expression tumours.tsv -o out", "tumours.tsv has no normal samples"),
        ("networks --expression two.tsv -o out", "has 2 normal samples"),
        ("networks --expression x.tsv --min-r 0.9999 -o out", "background is empty"),
        ("networks --expression x.tsv --background string -o out", "unrecognised ids such as G00"),
        ("networks --expression x.tsv --background canser -o out", "no such file or background"),
        ("correlate --expression x.tsv --min-r 80 -o out", "--min-r is 80"),
        ("correlate --expression x.tsv --top 5 -o out", "--top is 5"),
        ("edges n --sample nobody", "no patient `nobody`"),
        ("edges n --graphml", "choose one with --sample"),
        ("edges cut.ogn", "cut.ogn: the network store is damaged"),
    ] {
        let output = fixture.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{line}: {message}");
        assert!(output.stdout.is_empty() && !fixture.folder.path().join("out").exists());
    }
}

#[test]
fn a_closed_pipe_ends_the_edges_quietly() {
    let fixture = Fixture::new();
    fixture.run("networks --expression x.tsv --min-r 0.2 --out n");
    let mut child = fixture.command("edges n").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
