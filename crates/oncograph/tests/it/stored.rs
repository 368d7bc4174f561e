//! `compare` and `subtypes`, on the results of `networks` and within `run`.

use oncograph_core::random::Seed;

use crate::folder::Folder;

const PATIENTS: usize = 120;
const SAMPLES: usize = PATIENTS + 20;

/// Four modules of five genes. In the odd patients, who die sooner, the first two are `shift` higher, and G19
/// leaves its module. The clinical table is in reverse order, lacks a patient, and names patients, not samples.
fn study(shift: f64) -> Folder {
    let folder = Folder::new();
    let id = |i: usize| format!("TCGA-AA-{i:04}-{}", if i < PATIENTS { "01" } else { "11" });
    let (factors, noise) = (Seed(1).normals(5 * SAMPLES), Seed(2).normals(20 * SAMPLES));
    let value = |gene: usize, i: usize| {
        let is_odd = i < PATIENTS && i % 2 == 1;
        let module = if is_odd && gene == 19 { 4 } else { gene / 5 };
        let level = 8.0 + shift * f64::from(is_odd && gene < 10);
        (level + factors[module * SAMPLES + i] + 0.4 * noise[gene * SAMPLES + i]).to_string()
    };
    let mut cells = vec![["gene".into()].into_iter().chain((0..SAMPLES).map(id)).collect::<Vec<String>>()];
    for gene in 0..20 {
        cells.push([format!("G{gene}")].into_iter().chain((0..SAMPLES).map(|i| value(gene, i))).collect());
    }
    folder.write_cells("x.tsv", &cells);
    let pairs = (0..20).flat_map(|b| (b / 5 * 5..b).map(move |a| format!("G{a}\tG{b}\n")));
    folder.write("pairs.tsv", pairs.collect::<String>());
    folder.write("sets.gmt", "first\t\tG0\tG1\tG2\tG3\nlast\t\tG16\tG17\tG18\tG19\n");
    let row = |i: usize| {
        let (group, days) = (["even", "odd"][i % 2], (1 + i * 37 % 101) * [20, 3][i % 2]);
        format!(
            "TCGA-AA-{i:04}\t{group}\t{days}\t{}\t{}\t{}\n",
            u8::from(!i.is_multiple_of(5)),
            40 + i * 7 % 31,
            i < 5
        )
    };
    let rows: String = (1..PATIENTS).rev().map(row).collect();
    folder.write("c.tsv", format!("patient\tgroup\tdays\tdead\tage\trare\n{rows}"));
    folder.run("networks --expression x.tsv --scale log --background pairs.tsv --out net");
    folder
}

/// The cells of `column` in the rows whose `q` is below 0.01.
fn passing(folder: &Folder, table: &str, column: &str, q: &str) -> Vec<String> {
    let rows = folder.column(table, column).into_iter().zip(folder.numbers(table, q));
    let mut found: Vec<String> = rows.filter(|(_, q)| *q < 0.01).map(|(cell, _)| cell).collect();
    found.sort();
    found
}

#[test]
fn compare_tells_rewiring_from_a_shift_in_level() {
    let folder = study(6.0);
    let messages =
        folder.run("compare net --clinical c.tsv --class group --covariates age --pathways sets.gmt -o a");
    assert!(
        messages.contains("119 patients (59 even, 60 odd). Not used: not in the clinical table: 1"),
        "{messages}"
    );
    assert_eq!(passing(&folder, "a/edges.tsv", "gene_b", "rewiring_q"), ["G19"; 4]);
    assert_eq!(passing(&folder, "a/pathways.tsv", "pathway", "rewiring_q"), ["last"]);
    assert_eq!(
        passing(&folder, "a/genes.tsv", "gene", "level_q"),
        Vec::from_iter((0..10).map(|k| format!("G{k}")))
    );
    assert!(passing(&folder, "a/edges.tsv", "gene_a", "q").len() >= 20);
    assert!(folder.read("a/run.json").contains("networks.ogn\",\n      \"sha256\""));

    folder.run("compare net --clinical c.tsv --time days --event dead --out b");
    assert!(passing(&folder, "b/genes.tsv", "gene", "q").contains(&"G0".into()));
    assert!(passing(&folder, "b/edges.tsv", "gene_b", "rewiring_q").iter().all(|gene| gene == "G19"));
    assert_eq!(folder.cells("b/pathways.tsv").len(), 1);

    assert!(folder.run("compare net --clinical c.tsv --class rare -o c").contains("rewiring was not tested"));
    assert!(folder.numbers("c/edges.tsv", "rewiring_p").iter().all(|p| p.is_nan()));
}

#[test]
fn subtypes_are_found_and_set_against_the_outcome() {
    let folder = study(8.0);
    let messages = folder.run("subtypes net --clinical c.tsv --time days --event dead --threads 1 --out a");
    assert!(messages.contains("2 stable subtypes"), "{messages}");
    let found = folder.column("a/subtypes.tsv", "subtype");
    assert!(found[0] != found[1] && (0..PATIENTS).all(|i| found[i] == found[i % 2]));
    assert!(folder.numbers("a/log_rank.tsv", "p")[0] < 1e-6);
    assert_eq!(folder.numbers("a/kaplan_meier.tsv", "events").iter().sum::<f64>(), 96.0);
    assert!(folder.column("a/markers.tsv", "gene")[0].len() == 2, "one of G0 to G9 leads");

    assert!(
        folder.run("subtypes net --clinical c.tsv --class group --threads 3 -o b").contains("index of 1.00")
    );
    for table in ["subtypes", "stability", "consensus", "markers"] {
        assert!(folder.read(&format!("a/{table}.tsv")) == folder.read(&format!("b/{table}.tsv")), "{table}");
    }
}

#[test]
fn without_clusters_everyone_is_in_one_subtype_unless_a_split_is_asked_for() {
    let folder = study(0.0);
    assert!(folder.run("subtypes net --out a").contains("no stable structure"));
    assert_eq!(folder.column("a/subtypes.tsv", "subtype"), ["1"; PATIENTS]);
    assert!(folder.run("subtypes net --clusters 3 --quiet --out b").contains("no stable structure"));
    assert!(folder.column("b/subtypes.tsv", "subtype").contains(&"3".into()));
}

#[test]
fn run_gives_the_same_tables_as_the_commands() {
    let folder = study(6.0);
    let outcome = "--clinical c.tsv --class group --pathways sets.gmt";
    folder.run(&format!(
        "run --expression x.tsv --scale log --background pairs.tsv --graph pairs.tsv {outcome} -o all"
    ));
    for (command, table) in [("compare", "edges.tsv"), ("subtypes", "subtypes.tsv")] {
        folder.run(&format!("{command} all {outcome} --out {command}"));
        assert!(folder.read(&format!("{command}/{table}")) == folder.read(&format!("all/{command}/{table}")));
    }
}

#[test]
fn wrong_requests_are_refused_by_name() {
    let folder = study(0.0);
    for (arguments, cause) in [
        ("compare net", "needs an outcome"),
        ("compare net --clinical c.tsv --class grp", "no column `grp`"),
        ("compare nowhere --clinical c.tsv --class group", "cannot open the network store"),
        ("subtypes net --clusters 13", "10 patients for each cluster"),
        ("subtypes net --max-clusters 1", "from 2 to 20"),
    ] {
        let (status, messages) = folder.attempt(arguments);
        assert!(status == Some(2) && messages.contains(cause), "{arguments}: {messages}");
    }
}

#[test]
fn the_matrix_of_weights_equals_the_list_of_edges() {
    let folder = crate::small_study::small_study();
    for flags in ["--background graph.tsv", "--method sweet --background all"] {
        folder.run(&format!("networks --expression expression.tsv {flags} -o out"));
        let patient = crate::small_study::barcode(7);
        folder.write("matrix.tsv", folder.printed("edges out --matrix --gene node3,node40"));
        folder
            .write("list.tsv", folder.printed(&format!("edges out --gene node3,node40 --sample {patient}")));
        assert_eq!(folder.cells("matrix.tsv")[0].len(), 2 + crate::small_study::TUMOURS);
        assert_eq!(folder.column("matrix.tsv", "gene_b"), folder.column("list.tsv", "gene_b"));
        let (weights, listed) =
            (folder.numbers("matrix.tsv", &patient), folder.numbers("list.tsv", "weight"));
        assert!(weights.len() > 4 && weights.iter().zip(listed).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
