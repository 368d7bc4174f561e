//! Propagation on the four layers of TCGA-BRCA.

use std::path::PathBuf;

use oncograph_core::kernel::correlation::UnitRows;
use oncograph_core::random::Seed;
use oncograph_core::stats::ascending;

use crate::folder::Folder;

fn spearman(first: &[f64], second: &[f64]) -> f64 {
    let ranks = |values| ascending(&ascending(values).iter().map(|&i| i as f64).collect::<Vec<_>>());
    let both = [ranks(first), ranks(second)].concat().into_iter().map(|rank| rank as f64).collect();
    UnitRows::new(both, first.len()).unwrap().0.correlation(0, 1)
}

#[test]
#[ignore = "needs the shared cohorts"]
fn seeds_are_found_again_hubs_are_not_favoured_and_random_seeds_find_nothing() {
    let shared = PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    let layers = [
        ("counts", "counts"),
        ("cnv", "cnv_gistic"),
        ("methylation", "methylation_beta"),
        ("mirna", "mirna_rpm"),
    ];
    let line = |(key, file)| format!("{key} = '{}/cohorts/tcga-brca/{file}.tsv.gz'\n", shared.display());
    let folder = Folder::new();
    folder.write("study.toml", layers.map(line).concat());
    folder.run("propagate --study study.toml --validate --per-patient --out real");
    let validation = |name| folder.numbers("real/validation.tsv", name)[4];
    assert_eq!(validation("seed_ratio"), 0.05);
    assert!(validation("auc") > 0.88 && validation("auc") > validation("degree_auc") + 0.05);
    let scores = |name| folder.numbers("real/scores.tsv", name);
    assert!(spearman(&scores("score"), &scores("degree")) > 0.3);
    let [ranks, degrees] = ["rank", "degree"].map(|name| folder.numbers("real/patient_genes.tsv", name));
    let leads: Vec<f64> = ranks.iter().zip(degrees).filter(|row| *row.0 == 1.0).map(|row| row.1).collect();
    let mut all = scores("degree");
    all.sort_by(f64::total_cmp);
    let led_by_hubs = leads.iter().filter(|&&degree| degree > all[all.len() * 9 / 10]).count();
    assert!(leads.len() > 1000 && led_by_hubs < leads.len() / 2);

    let mut genes = folder.column("real/scores.tsv", "gene");
    genes.sort();
    let mut p = Vec::new();
    for draw in 0..4 {
        let drawn = Seed(draw).permutation(genes.len());
        folder.write(
            "seeds.txt",
            drawn[..75].iter().map(|&gene| format!("{}\n", genes[gene])).collect::<String>(),
        );
        folder.run("propagate --study study.toml --seeds seeds.txt --random-sets 300 --out random");
        let scores = |name| folder.numbers("random/scores.tsv", name);
        assert!(spearman(&scores("rank"), &scores("degree")).abs() < 0.2);
        p.extend(scores("p"));
    }
    for level in [0.5, 0.05, 0.01] {
        let share = p.iter().filter(|&&p| p <= level).count() as f64 / p.len() as f64;
        assert!((0.6 * level..1.4 * level).contains(&share), "{share} below {level}");
    }
}
