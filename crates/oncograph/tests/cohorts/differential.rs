//! DESeq2's test on airway and pasilla, against summaries of what `benchmarks/peers/count_tests.R` gives.

use crate::folder::Folder;

#[test]
#[ignore = "needs the shared cohorts"]
fn airway_and_pasilla_agree_with_r() {
    let (folder, shared) =
        (Folder::new(), std::env::var("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    // The genes, those with p below 0.01 and those without a p; the mean sizes of statistic and fold change.
    for (cohort, design, [genes, significant, flagged], sizes) in [
        ("airway", "dex --positive trt", [24_706, 2899, 47], [1.23597, 0.515463]),
        ("airway", "dex --positive trt --covariates cell", [24_706, 3969, 0], [1.49627, 0.523492]),
        ("pasilla", "condition --positive treated", [10_477, 987, 0], [1.15308, 0.368717]),
        ("pasilla", "condition --positive treated --covariates type", [10_477, 1211, 0], [1.27722, 0.376818]),
    ] {
        let files = format!("{shared}/cohorts/{cohort}");
        folder.write(
            "study.toml",
            format!("counts = '{files}/counts.tsv.gz'\nclinical = '{files}/clinical.tsv'"),
        );
        folder.run(&format!("differential --study study.toml --class {design} --test deseq2 -o out"));
        let p = folder.numbers("out/differential.tsv", "p");
        assert_eq!([p.len(), p.iter().filter(|p| p.is_nan()).count()], [genes, flagged], "{design}");
        assert!(
            p.iter().filter(|&&p| p < 0.01).count().abs_diff(significant) <= significant / 200,
            "{design}"
        );
        for (name, size) in ["statistic", "effect"].into_iter().zip(sizes) {
            let total: f64 =
                folder.numbers("out/differential.tsv", name).iter().map(|value| value.abs()).sum();
            assert!((total / genes as f64 / size - 1.0).abs() < 0.002, "{design}: {name}");
        }
    }
}
