//! What summaries, figures and the report say.

use crate::folder::Folder;
use crate::small_study::{LAYER, SURVIVAL, small_study};

impl Folder {
    /// The page that `report` makes of an analysis.
    fn page_of(&self, analysis: &str, flags: &str) -> String {
        self.run(&format!("{analysis} -o out"));
        self.run(&format!("report out {flags}"));
        self.read("out/report.html")
    }
}

#[track_caller]
fn assert_says(text: &str, said: &[&str], unsaid: &[&str]) {
    said.iter().for_each(|words| assert!(text.contains(words), "it lacks `{words}`"));
    unsaid.iter().for_each(|words| assert!(!text.contains(words), "it has `{words}`"));
}

#[test]
fn a_q_beyond_the_permutations_is_shown_as_a_bound() {
    let folder = small_study();
    let page = folder.page_of(&format!("pathways {LAYER} {SURVIVAL} --permutations 999"), "");
    assert!(folder.numbers("out/pathways.tsv", "q")[0] < 1e-3);
    assert_says(&page, &["(P0): q &lt; 1.0e-3", "\"least\":0.001"], &[]);
    assert_says(&folder.read("out/figures/top_pathways.svg"), &["q &lt; 1.0e-3"], &[]);
}

#[test]
fn the_methods_say_what_was_done() {
    let folder = small_study();
    let page = folder
        .page_of(&format!("pathways {LAYER} {SURVIVAL} --permutations 0 --walk literal --in-sample"), "");
    let said =
        ["had 60 patients with 45 events", "without a ground node", "computed in sample", "were not tested"];
    assert_says(&page, &said, &["0 permutations", "Benjamini", "WikiPathways"]);

    let example = oncograph::example().expression;
    let cells = |gene: &str, values: &[f64]| {
        values[..20].iter().fold(gene.to_owned(), |row, value| format!("{row}\t{value}"))
    };
    let rows = example.features().iter().enumerate().map(|(row, gene)| cells(gene, example.row(row)) + "\n");
    folder.write(
        "lung.tsv",
        format!("gene\t{}\n{}", example.samples()[..20].join("\t"), rows.collect::<String>()),
    );
    let page = folder.page_of("pathways --expression lung.tsv --pathways reactome", "");
    let said = [
        "pathways from Reactome (Milacic",
        "Reactome Pathway Knowledgebase",
        "WikiPathways 2024",
        "patient samples.",
    ];
    assert_says(&page, &said, &["a file of the study", "MSigDB", "cross-fitted"]);
}

#[test]
fn the_summary_says_when_chance_is_within_the_interval() {
    let folder = small_study();
    for (class, is_noise) in [("halves", true), ("grade", false)] {
        let page = folder.page_of(
            &format!("evaluate {LAYER} --clinical clinical.tsv --class {class} --models genes --repeats 1"),
            "",
        );
        assert_eq!(folder.numbers("out/metrics.tsv", "low")[0] <= 0.5, is_noise);
        assert_eq!(page.contains("Chance lies within that interval"), is_noise);
    }
}

#[test]
fn the_flow_counts_patients_who_lack_a_layer_apart() {
    let folder = small_study();
    folder
        .edit("expression.tsv", "mirna.tsv", |cells| cells.iter_mut().for_each(|row| drop(row.drain(1..8))));
    folder.page_of("check study.toml --mirna mirna.tsv", "");
    let flow = folder.read("out/figures/patient_flow.tsv");
    assert_says(&flow, &["patient, with every layer\t53\n", "patient, without mirna\t7\n"], &["complete"]);
}

#[test]
fn a_run_without_normals_or_subtypes_claims_neither_a_majority_nor_a_subtype() {
    let folder = small_study();
    folder
        .edit("expression.tsv", "expression.tsv", |cells| cells.iter_mut().for_each(|row| row.truncate(61)));
    folder.edit("expression.tsv", "expression.tsv", |cells| drop(cells.drain(1..7)));
    let page = folder.page_of("run --expression expression.tsv --background all --skip propagate", "");
    let most = ["gained", "lost", "reversed"]
        .iter()
        .flat_map(|class| folder.numbers("out/networks/group_edges.tsv", class))
        .fold(0.0, f64::max);
    assert_says(
        &page,
        &[&format!("% to {:.0}% of the patients", 100.0 * most / 60.0), "\"subtypes\":[]"],
        &["most patients change", "subtypes/subtypes"],
    );
}

#[test]
fn a_report_without_patients_names_no_file() {
    let folder = small_study();
    folder.edit("expression.tsv", "ward/Doe_Jane_MRN4471.tsv", |cells| {
        (cells[1][0], cells[2][0]) = ("1-Mar".into(), "2-Sep".into())
    });
    let run = format!("run --expression ward/Doe_Jane_MRN4471.tsv {SURVIVAL} --repeats 1 --skip subtypes");
    assert_says(&folder.page_of(&run, ""), &["Doe_Jane"], &[]);
    assert_says(
        &folder.page_of(&run, "--no-patients"),
        &["[a file]"],
        &["Doe_Jane", "MRN4471", "clinical.tsv"],
    );
    assert!(
        folder
            .contents("out/figures")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("Doe_Jane"))
    );
}
