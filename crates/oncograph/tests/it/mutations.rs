//! Mutations as a layer.

use oncograph_core::random::Seed;

use crate::folder::Folder;
use crate::small_study::{LAYER, SURVIVAL, TUMOURS, barcode, small_study};

/// The small study and its MAF. `node10` is mutated in the first 15 to die, `node11` in the very first alone, and each
/// other gene in a few at random.
fn study() -> Folder {
    let folder = small_study();
    let (days, dead) = (folder.numbers("clinical.tsv", "days"), folder.numbers("clinical.tsv", "dead"));
    let mut deaths: Vec<usize> = (0..TUMOURS).filter(|&patient| dead[patient] == 1.0).collect();
    deaths.sort_by(|&a, &b| days[a].total_cmp(&days[b]));
    let carriers = |gene: usize| match gene {
        10 => deaths[..15].to_vec(),
        11 => deaths[..1].to_vec(),
        _ => Seed(gene as u64).permutation(TUMOURS)[..1 + gene % 9].to_vec(),
    };
    let rows = (0..600).flat_map(|gene| {
        carriers(gene)
            .into_iter()
            .map(move |patient| format!("node{gene}\t{}\tMissense_Mutation\n", barcode(patient)))
    });
    folder.write(
        "calls.maf",
        format!("Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\n{}", rows.collect::<String>()),
    );
    folder
}

#[test]
fn only_genes_with_enough_carriers_are_tested_under_any_name_of_the_layer() {
    let (folder, mut results) = (study(), Vec::new());
    for (flag, name) in
        [("--mutations ", "mutations"), ("--layer mutations=", "mutations"), ("--layer snv=", "snv")]
    {
        folder.run(&format!("differential {flag}calls.maf {SURVIVAL} -o out"));
        let [layers, features] =
            ["layer", "feature"].map(|column| folder.column("out/differential.tsv", column));
        let q = folder.numbers("out/differential.tsv", "q");
        assert!(layers[0] == name && features[0] == "node10" && q[0] < 0.05 && q[1] > 0.05, "{q:?}");
        assert_eq!(features.len(), 1 + (0..600).filter(|gene| gene % 9 >= 4).count());
        results.push(q);
    }
    assert!(results.iter().all(|q| *q == results[0]));
    assert!(folder.read("out/features.tsv").contains("node11\tfalse\tfewer than 5 carriers"));
    folder.assert_refused("check --expression calls.maf", &["calls.maf", "--mutations"]);
    folder.assert_refused("check --mutations expression.tsv", &["expression.tsv", "MAF"]);
}

#[test]
fn a_rare_mutation_does_not_drown_the_pathways() {
    let folder = study();
    folder.run(&format!("pathways {LAYER} --mutations calls.maf {SURVIVAL} --permutations 500 -o out"));
    let (pathways, q) =
        (folder.column("out/pathways.tsv", "pathway"), folder.numbers("out/pathways.tsv", "q"));
    let mut found: Vec<&String> =
        pathways.iter().zip(q).filter_map(|(pathway, q)| (q < 0.05).then_some(pathway)).collect();
    found.sort();
    assert_eq!(found, ["P0", "P1"]);
    assert!(!folder.read("out/gene_weights.tsv").contains("mutations\tnode11\t"));
    assert!(folder.numbers("out/pathway_patients.tsv", "mutation").contains(&1.0));
}

#[test]
fn a_patients_risk_does_not_depend_on_who_else_is_in_the_maf() {
    let folder = study();
    folder.run(&format!("train --mutations calls.maf {SURVIVAL} -o model"));
    let patient = folder.cells("calls.maf").into_iter().find(|row| row[0] == "node10").unwrap().remove(1);
    folder.edit("calls.maf", "alone.maf", |rows| {
        rows.retain(|row| row[1] == patient || row[0] == "Hugo_Symbol")
    });
    let risks = ["calls.maf", "alone.maf"].map(|file| {
        folder.run(&format!("predict model --mutations {file} -o out"));
        let row = folder.column("out/predictions.tsv", "sample").iter().position(|id| *id == patient);
        folder.numbers("out/predictions.tsv", "risk")[row.unwrap()]
    });
    assert!(risks[0] > 0.0 && risks[0] == risks[1], "{risks:?}");
}
