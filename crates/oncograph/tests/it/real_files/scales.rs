//! Which scale a matrix is on.

use oncograph_core::prep::Scale;

use super::*;
use crate::folder::Folder;
use crate::layouts::assert_refused;

const GENES: usize = 1200;

/// Whole counts over four orders of magnitude, at depths that differ threefold.
fn count(gene: usize, sample: usize) -> f64 {
    let noise = 1.0 + (gene * (sample + 3) % 17) as f64 / 40.0;
    (10_f64.powf(4.0 * gene as f64 / GENES as f64) * (1.0 + sample as f64 / 3.0) * noise).round()
}

fn per_million(gene: usize, sample: usize) -> f64 {
    1e6 * count(gene, sample) / (0..GENES).map(|gene| count(gene, sample)).sum::<f64>()
}

fn write(folder: &Folder, value: impl Fn(usize, usize) -> f64) {
    let row = |gene| (0..8).map(|sample| format!("\t{:.3}", value(gene, sample))).collect::<String>();
    let rows: String = (0..GENES).map(|gene| format!("G{gene}{}\n", row(gene))).collect();
    folder.write("in", format!("gene\ta\tb\tc\td\te\tf\tg\th\n{rows}"));
}

#[test]
fn normalised_values_are_no_counts() {
    let folder = Folder::new();
    let fpkm = |gene, sample| per_million(gene, sample) * (0.2 + sample as f64 / 200.0);
    let cases: [(&dyn Fn(usize, usize) -> f64, _); 3] = [
        (&per_million, "adds up to a million"),
        (&|gene, sample| 30.0 * per_million(gene, sample), "the same depth"),
        (&fpkm, "TPM or FPKM"),
    ];
    for (value, words) in cases {
        write(&folder, value);
        assert_refused(&folder, "correlate --counts in", words);
        let cohort = load(Study { expression: Some(folder.path("in").into()), ..Study::default() });
        assert_eq!(cohort.layers[0].scale, Scale::Linear);
    }
}

#[test]
fn estimated_counts_are_no_normalised_values() {
    let folder = Folder::new();
    for every in [10, 1] {
        write(&folder, |gene, sample| count(gene, sample) + if gene % every == 0 { 0.37 } else { 0.0 });
        assert_refused(&folder, "correlate --expression in", "give it with --counts");
        let cohort = load(Study { counts: Some(folder.path("in").into()), ..Study::default() });
        assert_eq!(cohort.layers[0].scale, Scale::Counts);
    }
}
