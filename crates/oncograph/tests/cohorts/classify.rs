//! The classifier of Lee et al. 2020 on TCGA-BRCA.

use crate::folder::Folder;

#[test]
#[ignore = "needs the shared cohorts"]
fn every_model_tells_breast_tumours_from_normals() {
    let (folder, shared) =
        (Folder::new(), std::env::var("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    let study = format!("counts = '{shared}/cohorts/tcga-brca/counts.tsv.gz'");
    folder.write("study.toml", study);
    folder.run("classify --study study.toml -o out");
    for model in ["delta-cancer", "delta-string", "delta-propagated", "expression", "expression-cancer"] {
        assert!(folder.metric("out", model, "mcc") > 0.9, "{model}");
    }
}
