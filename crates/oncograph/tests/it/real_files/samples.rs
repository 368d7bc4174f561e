//! Which sample a file or a column is.

use oncograph::cohort::Role;

use super::*;
use crate::folder::Folder;
use crate::layouts::{assert_refused, converted};

/// The counts at `counts`, with the clinical table `clinical`.
fn with_clinical(folder: &Folder, counts: &str) -> Cohort {
    load(Study {
        counts: Some(folder.path(counts).into()),
        clinical: vec![folder.path("clinical").into()],
        ..Study::default()
    })
}

/// Each sample's id, patient, role and clinical `group`.
fn described(cohort: &Cohort) -> Vec<(&str, &str, Role, String)> {
    let (levels, labels) = cohort.clinical_levels("group", &Vec::from_iter(0..cohort.samples.len())).unwrap();
    let group = |label: Option<usize>| label.map_or(String::new(), |label| levels[label].clone());
    let samples = cohort.samples.iter().zip(labels);
    samples.map(|(sample, label)| (&*sample.id, &*sample.patient, sample.role, group(label))).collect()
}

#[test]
fn columns_named_after_files_join_their_samples() {
    let folder = Folder::new();
    folder.write("clinical", "sample\tgroup\nS10\ty\nS1\tx\n");
    for pattern in [
        "results/star/@.sorted.bam",
        "@Aligned.sortedByCoord.out.bam",
        "/data/@/Aligned.sortedByCoord.out.bam",
        "results.star.@.sorted.bam",
        "trimmed_@_L001_R1.bam",
        "@_array.CEL.gz",
        "@_count",
    ] {
        let [first, second] = ["S1", "S10"].map(|id| pattern.replace('@', id));
        folder.write("in", format!("Geneid\tLength\t{first}\t{second}\nTP53\t900\t200\t7\nMYC\t900\t3\t4\n"));
        let cohort = with_clinical(&folder, "in");
        let expected = [("S1", "S1", Role::Patient, "x".into()), ("S10", "S10", Role::Patient, "y".into())];
        assert_eq!(described(&cohort), expected, "{pattern}");
    }
    // A table that gives the files' names has the last word.
    folder.write("in", "gene\tS1.bam\tS2.bam\nTP53\t200\t7\nMYC\t3\t4\n");
    folder.write("clinical", "sample\tfile\tgroup\nS1\tS2.bam\tx\nS2\tS1.bam\ty\n");
    assert_eq!(described(&with_clinical(&folder, "in"))[0].3, "y");
}

#[test]
fn a_folder_for_each_sample_names_it() {
    let salmon = "Name\tLength\tEffectiveLength\tTPM\tNumReads\nTP53\t9\t8\t5.5\t@\n";
    let star = "N_unmapped\t9\t9\t9\nTP53\t@\t1\t2\n";
    for (file, text, beside) in [
        ("@/quant.sf", salmon, "@/aux_info/ambig_info.tsv"),
        ("@_quant/quant.genes.sf", salmon, "@_quant/quant.sf"),
        ("@/run/quant.sf", salmon, "samplesheet.csv"),
        ("@/ReadsPerGene.out.tab", star, "@/Log.final.out"),
        ("@_ReadsPerGene.out.tab", star, "@_SJ.out.tab"),
        (
            "@/abundance.tsv",
            "target_id\tlength\teff_length\test_counts\ttpm\nTP53\t9\t8\t@\t5.5\n",
            "@/abundance.h5",
        ),
        ("@/counts.txt", "Geneid\tLength\tAligned.out.bam\nTP53\t9\t@\n", "@/counts.txt.summary"),
    ] {
        let folder = Folder::new();
        for (sample, count) in [("S01", "200.25"), ("S02", "7")] {
            folder.write(&format!("in/{}", file.replace('@', sample)), text.replace('@', count));
            folder.write(&format!("in/{}", beside.replace('@', sample)), "no\tcounts\n");
        }
        assert_eq!(converted(&folder, "in"), "feature\tS01\tS02\nTP53\t200.25\t7\n", "{file}");
    }
    let folder = Folder::new();
    for file in ["A/quant.sf", "B/quant.sf", "C/ReadsPerGene.out.tab", "D/ReadsPerGene.out.tab"] {
        folder.write(&format!("in/{file}"), salmon.replace('@', "1"));
    }
    assert_refused(&folder, "convert in", "the sample `A` has a file *quant.sf");
}

#[test]
fn barcodes_of_other_projects_join_their_cases_and_frozen_tissue_wins() {
    let folder = Folder::new();
    let ids = [
        "TARGET-20-PAAAXY-09A-01R",
        "TARGET-20-PAAAXY-14A-01R",
        "TCGA-AA-0001-01A-11R-A277-07",
        "TCGA-AA-0001-01B-04R-A277-07",
    ];
    folder.write("in", format!("gene\t{}\nTP53\t1\t2\t3\t4\nMYC\t9\t7\t6\t5\n", ids.join("\t")));
    folder.write("clinical", "case_submitter_id\tgroup\nTCGA-AA-0001\ty\nTARGET-20-PAAAXY\tx\n");
    let expected = [
        (ids[0], "TARGET-20-PAAAXY", Role::Patient, "x".into()),
        (ids[1], "TARGET-20-PAAAXY", Role::OtherNormal, "x".into()),
        (ids[2], "TCGA-AA-0001", Role::Patient, "y".into()),
        (ids[3], "TCGA-AA-0001", Role::Replicate, "y".into()),
    ];
    assert_eq!(described(&with_clinical(&folder, "in")), expected);
}

const SHEET: &str = "File Name\tCase ID\tSample ID\tTissue Type\tTumor Descriptor\tPreservation Method\n";

#[test]
fn a_sample_sheet_gives_the_case_and_the_tissue() {
    let folder = Folder::new();
    let rows = "0\tC3L-1\tC3L-1-01\tTumor\tPrimary\tFrozen\n1\tC3L-1\tC3L-1-06\tNormal\tNot Applicable\tFrozen\n\
        2\tC3L-2, C3L-2\tC3L-2-03, C3L-2-02\tTumor, Tumor\tPrimary, Primary\tFrozen, Frozen\n\
        3\tTCGA-AA-0001\tTCGA-AA-0001-01A\tTumor\tPrimary\tFFPE\n4\tTCGA-AA-0001\tTCGA-AA-0001-01B\tTumor\tPrimary\tOCT\n";
    folder.write("in/gdc_sample_sheet.tsv", format!("{SHEET}{rows}"));
    (0..5).for_each(|file| folder.write(&format!("in/{file}"), format!("TP53\t{file}\nMYC\t9\n")));
    folder.write("clinical", "cases.submitter_id\tgroup\nC3L-2\ty\nC3L-1\tx\nTCGA-AA-0001\tz\n");
    let expected = [
        ("C3L-1-01", "C3L-1", Role::Patient, "x".into()),
        ("C3L-1-06", "C3L-1", Role::Reference, "x".into()),
        ("C3L-2-02", "C3L-2", Role::Patient, "y".into()),
        ("TCGA-AA-0001-01B", "TCGA-AA-0001", Role::Patient, "z".into()),
        ("TCGA-AA-0001-01A", "TCGA-AA-0001", Role::Replicate, "z".into()),
    ];
    assert_eq!(described(&with_clinical(&folder, "in")), expected);
}

#[test]
fn files_of_a_tumour_and_its_normal_are_the_tumours() {
    let folder = Folder::new();
    let rows = "a\tP, P\tP-1, P-9\tNormal, Tumor\t\t\nb\tQ, Q\tQ-1, Q-9\tTumor, Normal\t\t\n";
    folder.write("in/gdc_sample_sheet.tsv", format!("{SHEET}{rows}"));
    for file in ["a", "b"] {
        let header = "GDC_Aliquot\tChromosome\tStart\tEnd\tCopy_Number\tMajor_Copy_Number\tMinor_Copy_Number";
        folder.write(&format!("in/{file}"), format!("{header}\nuuid-{file}\tchr1\t1\t9\t3\t2\t1\n"));
    }
    assert!(converted(&folder, "in").ends_with("\nP-9\t1\t1\t9\t3\nQ-1\t1\t1\t9\t3\n"));

    let header = "#version gdc-1.0.0\nHugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\n";
    folder.write("in/a", header);
    folder.write("in/b", format!("{header}TP53\tMissense_Mutation\tuuid\n"));
    assert_eq!(converted(&folder, "in"), "feature\tP-9\tQ-1\nTP53\t0\t1\n");
    assert_eq!(converted(&folder, "in/a in/b"), "feature\tuuid\nTP53\t1\n");
    assert_refused(&folder, "convert in/a", "no row with");
}
