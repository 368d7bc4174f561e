//! Plain matrices and clinical tables from formulas, with genes `g0`… and samples `s000`….

use oncograph_core::random::Seed;

use crate::folder::Folder;

/// Standard normal values for genes and samples.
pub fn noise(seed: u64, [genes, samples]: [usize; 2]) -> impl Fn(usize, usize) -> f64 {
    let values = Seed(seed).normals(genes * samples);
    move |gene, sample| values[gene * samples + sample]
}

impl Folder {
    pub fn write_matrix(
        &self,
        name: &str,
        [genes, samples]: [usize; 2],
        value: impl Fn(usize, usize) -> f64,
    ) {
        let header: String = (0..samples).map(|sample| format!("\ts{sample:03}")).collect();
        let cells =
            |gene| (0..samples).map(|sample| format!("\t{:.4}", value(gene, sample))).collect::<String>();
        let rows: String = (0..genes).map(|gene| format!("g{gene}{}\n", cells(gene))).collect();
        self.write(name, format!("gene{header}\n{rows}"));
    }

    /// Writes `c.tsv`, from the names and the cells that follow the id.
    pub fn write_clinical(&self, samples: usize, header: &str, cells: impl Fn(usize) -> String) {
        let rows: String = (0..samples).map(|sample| format!("s{sample:03}\t{}\n", cells(sample))).collect();
        self.write("c.tsv", format!("sample\t{header}\n{rows}"));
    }

    /// Runs `differential` with `c.tsv` into `out`, and counts the features at a false discovery rate of 5%.
    #[track_caller]
    pub fn discoveries(&self, arguments: &str) -> usize {
        self.run(&format!("differential {arguments} --clinical c.tsv -o out"));
        self.numbers("out/differential.tsv", "q").iter().filter(|&&q| q <= 0.05).count()
    }

    /// The samples that the results in `out` used.
    pub fn used(&self) -> Vec<String> {
        let samples =
            self.column("out/samples.tsv", "sample").into_iter().zip(self.column("out/samples.tsv", "used"));
        samples.filter_map(|(sample, used)| (used == "true").then_some(sample)).collect()
    }
}
