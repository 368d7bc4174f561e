//! The portals' own files, against what plain splitting at fixed lines and columns takes from them.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::folder::Folder;

type Rows = Vec<Vec<String>>;

fn path(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"))
        .join("formats")
        .join(file)
}

fn split(file: &str) -> Rows {
    let text = std::process::Command::new("gzip").arg("-dcf").arg(path(file)).output().unwrap().stdout;
    let cells = |line: &str| line.split('\t').map(|cell| cell.trim_matches('"').to_owned()).collect();
    String::from_utf8_lossy(&text).lines().map(cells).collect()
}

fn converted(file: &str, flags: &str) -> Rows {
    let folder = Folder::new();
    folder.run(&format!("convert {} {flags} --out tidy.tsv", path(file).display()));
    folder.cells("tidy.tsv")
}

fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|number: &f64| !number.is_nan())
}

#[test]
#[ignore = "needs the shared cohorts"]
fn every_id_and_value_of_every_matrix_is_read() {
    // The header's line if it names the samples, the first line of data, the first column of values, and their step.
    let only = usize::MAX;
    for (file, header, first_row, first_column, step) in [
        ("cbioportal/study_es_0/data_cna_log2.txt", Some(0), 1, 2, 1),
        ("cbioportal/study_es_0/data_expression_median.txt", Some(0), 1, 2, 1),
        ("cbioportal/study_es_0/data_methylation_hm27.txt", Some(0), 1, 2, 1),
        ("firehose/GBM.methylation__sampled.data.txt", Some(0), 2, 1, 4),
        ("firehose/OV.transcriptome__agilentg4502.data.txt", Some(0), 2, 1, 1),
        ("gct/CPTAC_BRCA.gistic2-all_data_by_genes.gct", Some(2), 57, 4, 1),
        ("gct/affy_human.gct", Some(2), 3, 2, 1),
        ("gdc/CHOL.htseq.counts.gz", None, 0, 1, only),
        ("gdc/LIHC_4674cf8e1b.rna_seq.augmented_star_gene_counts.tsv", None, 6, 3, only),
        ("gdc/LIHC_83126445a2.rna_seq.augmented_star_gene_counts.tsv", None, 6, 3, only),
        ("geo/GSE14520-GPL571_series_matrix.txt.gz", Some(78), 79, 1, 1),
        ("geo/GSE42872_series_matrix.txt.gz", Some(59), 60, 1, 1),
        ("linkedomics/CPTAC_COAD.RNAseq.cct", Some(0), 1, 1, 1),
        ("linkedomics/CPTAC_COAD.miRNA.cct", Some(0), 1, 1, 1),
        ("tcga-assembler/LUAD__geneExp.txt", Some(0), 1, 2, 1),
        ("tcga-assembler/LUAD__miRNAExp__RPM.txt", Some(0), 1, 1, 1),
        ("tcga-legacy/HNSC.rsem.genes.results", None, 1, 1, only),
    ] {
        let (lines, found) = (split(file), converted(file, ""));
        if let Some(header) = header {
            assert!(lines[header][first_column..].iter().step_by(step).eq(&found[0][1..]), "{file}");
        }
        let is_data = |row: &&Vec<String>| !row[0].starts_with(['!', '_']);
        let rows: Vec<_> = lines[first_row..].iter().filter(is_data).collect();
        assert_eq!(rows.len(), found.len() - 1, "{file}");
        for (row, found) in rows.iter().zip(&found[1..]) {
            assert_eq!(
                found[0],
                if row[0] == "?" { format!("?|{}", row[1]) } else { row[0].clone() },
                "{file}"
            );
            let expected = row[first_column..].iter().step_by(step).map(|cell| number(cell));
            assert!(expected.eq(found[1..].iter().map(|cell| number(cell))), "{file}: {}", row[0]);
        }
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn long_tables_are_gathered() {
    for (file, sample, value) in [
        ("cbioportal/study_es_0/data_cna_discrete.txt", Some(2), 3),
        ("gdc/BRCA.mirbase21.isoforms.quantification.txt", None, 2),
    ] {
        let (found, mut sums) = (converted(file, ""), HashMap::new());
        for row in &split(file)[1..] {
            let sample = sample.map_or(&found[0][1], |column: usize| &row[column]);
            *sums.entry((row[0].clone(), sample.clone())).or_insert(0.0) += number(&row[value]).unwrap();
        }
        for row in &found[1..] {
            for (sample, cell) in found[0].iter().zip(row).skip(1) {
                assert_eq!(sums.remove(&(row[0].clone(), sample.clone())), number(cell), "{file}");
            }
        }
        assert!(sums.is_empty());
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn every_segment_is_read_and_an_older_build_is_refused() {
    let older = "seg/Broad.080528.subtypes.seg";
    for file in
        [older, "tcga-legacy/LGG.snp_analysis.hg19.seg.txt", "cbioportal/study_es_0/data_cna_hg19.seg"]
    {
        let segments = |rows: Rows| {
            let segment = |row: &Vec<String>| {
                let chromosome = row[1].replace('X', "23").replace('Y', "24");
                format!(
                    "{} {chromosome} {:?}",
                    row[0],
                    [2, 3, row.len() - 1].map(|at| number(&row[at]).map(|n| n + 0.0))
                )
            };
            let mut segments: Vec<String> = rows[1..].iter().map(segment).collect();
            segments.sort();
            segments
        };
        assert!(segments(converted(file, "")) == segments(split(file)), "{file}");
    }
    let (status, messages) =
        Folder::new().attempt(&format!("convert {} --genome hg19", path(older).display()));
    assert!(status == Some(2) && messages.contains("neither hg19 nor hg38"), "{messages}");
}

#[test]
#[ignore = "needs the shared cohorts"]
fn positions_and_targets_are_read() {
    let file = "gtf/gencode.v43.chr20.sample.gtf";
    let found = converted(file, "");
    let genes: Vec<_> = split(file).into_iter().filter(|row| row.len() == 9 && row[2] == "gene").collect();
    assert!(!genes.is_empty());
    for gene in genes {
        assert!(
            found
                .iter()
                .any(|row| gene[8].contains(&format!("gene_name \"{}\"", row[0])) && row[2..] == gene[3..5])
        );
    }
    for file in
        ["mirtarbase/miRTarBase_SE_WR.2021copy.head.csv", "mirtarbase/miRTarBase_SE_WR.2025copy.head.csv"]
    {
        let lines = split(file);
        let rows = lines.iter().map(|line| line[0].split(',').collect::<Vec<_>>());
        let human = rows.filter(|row| matches!(row[2], "hsa" | "Homo sapiens") && row[5] == row[2]);
        let pairs: std::collections::BTreeSet<_> = human
            .filter(|row| !row.iter().any(|cell| cell.starts_with("Non-Functional")))
            .map(|row| vec![row[1], row[3]])
            .collect();
        assert!(converted(file, "")[1..] == Vec::from_iter(pairs), "{file}");
    }
    assert_eq!(converted("mirtarbase/test_mirtarbase.xlsx", "")[1][0], "hsa-miR-122-5p");
}
