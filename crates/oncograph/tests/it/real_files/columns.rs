//! Which columns hold the values.

use super::*;
use crate::folder::Folder;
use crate::layouts::{assert_refused, converted};

const PLAIN: &str = "feature\tA\tB\nTP53\t0.5\t0.25\nMYC\t0.75\t0.125\n";

/// A table whose cells are written with spaces between them, and `~` for a space within one.
fn tabbed(text: &str) -> String {
    text.replace(' ', "\t").replace('~', " ")
}

#[test]
fn segments_of_any_caller_give_the_total_or_the_log_ratio() {
    let folder = Folder::new();
    for (text, value) in [
        ("sample chr startpos endpos nMajor nMinor\nA 17 100 90000 8 1\n", "9"),
        (
            "GDC_Aliquot Chromosome Start End Copy_Number Major_Copy_Number Minor_Copy_Number\nA chr17 100 90000 9 8 1\n",
            "9",
        ),
        (
            "chrom seg num.mark nhet cnlr.median mafR start end cf.em tcn.em lcn.em\n17 1 80 9 1.5 0.2 100 90000 0.7 9 1\n",
            "9",
        ),
        (
            "chromosome start.pos end.pos Bf N.BAF depth.ratio CNt A B LPP\nchr17 100 90000 0.1 50 3.5 9 8 1 -6.5\n",
            "9",
        ),
        (
            "chromosome start end copyNumber bafCount baf minorAlleleCopyNumber\nchr17 100 90000 9 50 0.9 1\n",
            "9",
        ),
        ("chromosome start end gene log2 depth probes weight\nchr17 100 90000 X,Y 0.9 80 50 40\n", "0.9"),
        (
            "@HD VN:1.6\n@SQ SN:chr17 LN:83257441\nCONTIG START END NUM_POINTS_COPY_RATIO MEAN_LOG2_COPY_RATIO\nchr17 100 90000 50 0.9\n",
            "0.9",
        ),
        (" chrom start end seg.mean\n0 17 100 90000 0.9\n", "0.9"),
        ("sample chr start end ratio n_probes\nA 17 100 90000 0.9 50\n", "0.9"),
        ("A 17 100 90000 500 0.9\n", "0.9"),
        ("A chr17 100 90000 0.9\n", "0.9"),
    ] {
        folder.write("A.seg", tabbed(text));
        let expected = format!("sample chromosome start end value\nA 17 100 90000 {value}\n");
        assert_eq!(converted(&folder, "A.seg"), tabbed(&expected), "{text}");
    }
}

#[test]
fn a_doubtful_column_is_asked_for_and_the_answer_counts() {
    let folder = Folder::new();
    folder.write("in", tabbed("sample chr start end left right\nA 17 100 90000 8 1\n"));
    assert_refused(&folder, "convert in", "--value-column one of `left`, `right`");
    for (asked, value) in [("left", "8"), ("6", "1"), ("left+right", "9")] {
        assert!(
            converted(&folder, &format!("in --value-column {asked}")).ends_with(&format!("90000\t{value}\n"))
        );
    }
    folder.write("in", tabbed("sample chr start end nMinor\nA 17 100 90000 1\n"));
    assert_refused(&folder, "convert in", "not plain which column");
    folder.write("in", tabbed("ID chrom loc.start loc.end num.mark\nA 17 100 90000 1\n"));
    assert_refused(&folder, "convert in", "not plain which column");
    folder.write("in", tabbed("Gene1 Annotation Direction Score\nTP53 activate -> 1\n"));
    assert_refused(&folder, "convert in --kind edges", "no second column of ids");
    folder.write("in", tabbed("A 17 100 90000 8 1\n"));
    assert_refused(&folder, "convert in", "one of 5, 6");
    folder.write("in", tabbed("gene sample count tpm\nTP53 A 7 0.5\n"));
    assert_eq!(converted(&folder, "in"), "feature\tA\nTP53\t7\n");
    assert_eq!(converted(&folder, "in --value-column tpm"), "feature\tA\nTP53\t0.5\n");
    folder.write("in", PLAIN);
    assert_refused(&folder, "convert in --value-column A", "nothing to choose from");
    assert_refused(&folder, "convert in --layout one-sample", "one of `A`, `B`");
    assert_refused(&folder, "convert in --kind clinical --value-column A", "are for measurements");

    folder.write("both/A.seg", tabbed("chr start end nMajor nMinor\n17 100 90000 8 1\n"));
    folder.write("both/B.seg", tabbed("chr start end log2\n17 100 90000 0.9\n"));
    assert_refused(&folder, "convert both", "another kind of data");
}

#[test]
fn copy_number_of_genes_is_one_sample() {
    let folder = Folder::new();
    let header = "gene_id gene_name chromosome start end copy_number min_copy_number max_copy_number";
    folder.write("A.tsv", tabbed(&format!("{header}\ng1 X chr1 10 90   \ng2 Y chr1 100 900 3 2 4\n")));
    assert_eq!(converted(&folder, "A.tsv"), "feature\tA\ng1\tNA\ng2\t3\n");
}

#[test]
fn columns_that_are_no_samples_are_left_out() {
    let folder = Folder::new();
    for text in [
        "ID_REF A.AVG_Beta A.Detection~Pval B.AVG_Beta B.Detection~Pval\nTP53 0.5 0 0.25 0\nMYC 0.75 0 0.125 0.01\n",
        "ID_REF A Detection~Pval B Detection~Pval\nTP53 0.5 0 0.25 0\nMYC 0.75 0 0.125 0.01\n",
        "ID_REF A Detection.Pval B Detection.Pval.1\nTP53 0.5 0 0.25 0\nMYC 0.75 0 0.125 0.01\n",
        "[Header]\nGSGX~Version 1.9\n[Sample~Probe~Profile]\nTargetID AVG_Signal-A BEAD_STDERR-A AVG_Signal-B BEAD_STDERR-B\n\
         TP53 0.5 9 0.25 9\nMYC 0.75 9 0.125 9\n[Control~Probe~Profile]\nx 1\n",
        "gene A_FPKM B_FPKM A_TPM B_TPM\nTP53 1 2 0.5 0.25\nMYC 3 4 0.75 0.125\n",
        "gene A B Remarks\nTP53 0.5 0.25 checked\nMYC 0.75 0.125 \n",
        "gene A B Role\nTP53 0.5 0.25 suppressor\nMYC 0.75 0.125 oncogene\n",
        "A B gene\n0.5 0.25 TP53\n0.75 0.125 MYC\n",
        "chr start end gene_id A B\n17 1 9 TP53 0.5 0.25\n8 1 9 MYC 0.75 0.125\n",
        "STUDY_ID SAMPLE_ID TP53 MYC\nx_2020 A 0.5 0.75\nx_2020 B 0.25 0.125\n",
    ] {
        folder.write("in", tabbed(text));
        assert_eq!(converted(&folder, "in"), PLAIN, "{text}");
    }
    for header in ["IFN_alpha\tIFN_beta", "A\tA_beta", "P1_count\tP2"] {
        folder.write("in", PLAIN.replace("A\tB", header));
        assert_eq!(converted(&folder, "in"), PLAIN.replace("A\tB", header));
    }
    folder.write("in", tabbed("gene A_count A_TPM B_count B_TPM\nTP53 7 0.5 9 0.25\n"));
    assert_eq!(converted(&folder, "in"), "feature\tA\tB\nTP53\t7\t9\n");
    assert_eq!(converted(&folder, "in --value-column TPM"), "feature\tA\tB\nTP53\t0.5\t0.25\n");
    folder.write("in", tabbed("ID_REF A.Signal_A A.Signal_B B.Signal_A B.Signal_B\nTP53 1 2 3 4\n"));
    assert_refused(&folder, "convert in", "one of `Signal_A`, `Signal_B`");
}

#[test]
fn only_somatic_variants_that_change_a_protein_are_mutations() {
    let folder = Folder::new();
    for text in [
        "Hugo_Symbol Variant_Classification Tumor_Sample_Barcode Mutation_Status\nTP53 Missense_Mutation A Somatic\n\
         TP53 Missense_Mutation B Wildtype\nMYC Missense_Mutation B LOH\nKRAS Missense_Mutation A None\n",
        "sample chr start end reference alt gene effect\nA 17 5 5 C T TP53 Missense_Mutation\nB 17 9 9 C T TP53 Silent\n",
        "Sample_ID gene chrom start end effect\nA TP53 chr17 5 5 missense_variant;splice_region_variant\n\
         B TP53 chr17 9 9 splice_region_variant;synonymous_variant\nB MYC chr8 9 9 3_prime_UTR_variant\n",
    ] {
        folder.write("in", tabbed(text));
        assert_eq!(converted(&folder, "in"), "feature\tA\tB\nTP53\t1\t0\n", "{text}");
    }
}

#[test]
fn scaled_estimates_become_tpm() {
    let folder = Folder::new();
    folder.write(
        "A.rsem.genes.results",
        tabbed("gene_id raw_count scaled_estimate\nTP53 900 0.000255\nMYC 9 0.000001\n"),
    );
    let cohort =
        load(Study { expression: Some(folder.path("A.rsem.genes.results").into()), ..Study::default() });
    let values = cohort.layers[0].values.values();
    assert!((values[0] - 8.0).abs() < 1e-9 && (values[1] - 1.0).abs() < 1e-9, "{values:?}");
}

#[test]
fn a_case_has_its_latest_follow_up() {
    let folder = Folder::new();
    let header = "cases.submitter_id diagnoses.days_to_last_follow_up treatments.treatment_type";
    folder.write("in", tabbed(&format!("{header}\nA 99 x\nA 246 y\nB '-- x\nB 7 x\n")));
    assert_eq!(converted(&folder, "in --kind clinical"), tabbed(&format!("{header}\nA 246 x;~y\nB 7 x\n")));
    let header =
        "cases.submitter_id follow_ups.days_to_follow_up follow_ups.days_to_recurrence follow_ups.weight";
    folder.write("in", tabbed(&format!("{header}\nA 5423 900 61\nA 4484 80 70\nA '-- '-- '--\n")));
    assert_eq!(converted(&folder, "in --kind clinical"), tabbed(&format!("{header}\nA 5423 80 61\n")));
}

#[test]
fn clinical_ids_and_codes_are_not_taken_for_numbers() {
    let folder = Folder::new();
    let codes = tabbed("sample site_codes weight\nA 52,17 61.5\nB 3,10 70.25\n");
    folder.write("in", &codes);
    assert_eq!(converted(&folder, "in --kind clinical"), codes);
    folder.write("in", tabbed("age time event\n61 5 1\n70 9 0\n"));
    assert_refused(&folder, "convert in --kind clinical", "`age`, is a measurement");
    folder.write("in", tabbed("_PATIENT xena_sample OS\nP P-01 1\nP P-11 1\nQ Q-01 0\n"));
    assert!(converted(&folder, "in --kind clinical").starts_with("xena_sample\t_PATIENT\tOS\nP-01\tP\t1\n"));
}

#[test]
fn a_file_without_a_table_says_what_it_is() {
    let folder = Folder::new();
    for (bytes, words) in [
        (&b"X\n\0\0\0\x03\0\x04"[..], "an R object (.rds)"),
        (b"ONCOGRPHMODEL\0\0\0\x01\0", "a stored model"),
        (
            b"!Series_title\tx\n!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n!series_matrix_table_end\n",
            "supplementary files",
        ),
    ] {
        folder.write("in", bytes);
        assert_refused(&folder, "correlate --expression in", words);
    }
    folder.write("in", PLAIN);
    assert_refused(&folder, "convert in#Sheet1", "only a workbook has sheets");
}
