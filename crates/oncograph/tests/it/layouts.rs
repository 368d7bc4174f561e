//! The layouts of measurements, each against the plain table that it stands for.

use crate::folder::Folder;

const PLAIN: &str = "feature\tA\tB\nTP53\t1.5\t2\nMYC\tNA\t-4\n";

/// The table that `convert` makes of its arguments.
#[track_caller]
pub fn converted(folder: &Folder, arguments: &str) -> String {
    folder.run(&format!("convert {arguments} --out tidy.tsv --force"));
    folder.read("tidy.tsv")
}

#[track_caller]
pub fn assert_refused(folder: &Folder, arguments: &str, words: &str) {
    let (status, messages) = folder.attempt(arguments);
    assert!(status == Some(2) && messages.contains(words), "{arguments}: {messages}");
}

#[test]
fn every_layout_gives_the_plain_table() {
    let folder = Folder::new();
    for text in [
        "#1.2\n2\t2\nName\tDescription\tA\tB\nTP53\t17\t1.5\t2\nMYC\tna\t\t-4\n",
        "#1.3\n2\t2\t1\t2\nid\tband\tA\tB\nage\tna\t61\t70\nsex\tna\tF\tM\nTP53\t17p\t1.5\t2\nMYC\t8q\tNA\t-4\n",
        "!Series_title\t\"x\"\n\n!Sample_title\t\"a\"\t\"b\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"A\"\t\"B\"\n\
         \"TP53\"\t1.5\t2\n\"MYC\"\tnull\t-4\n!series_matrix_table_end\n",
        "Hybridization REF\tA\tB\ngene_id\tnormalized_count\tnormalized_count\nTP53\t1.5\t2\nMYC\tNA\t-4\n",
        "Hybridization REF\tA\tA\tB\tB\ngene_id\traw_count\ttranscript_id\traw_count\ttranscript_id\n\
         TP53\t1.5\tu1\t2\tu1\nMYC\tNA\tu2\t-4\tu2\n",
        "Hugo_Symbol\tEntrez_Gene_Id\tA\tB\nTP53\t7157\t1.5\t2\nMYC\t\tNA\t-4\n",
        "Gene Symbol\tLocus ID\tCytoband\tA\tB\nTP53\t7157\t17p13\t1.5\t2\nMYC\t4609\t8q24\tNA\t-4\n",
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tA\tB\n\
         TP53\t17;17\t1;9\t5;20\t-;-\t17\t1.5\t2\nMYC\t8\t1\t9\t+\t9\tNA\t-4\n",
        "gene\tA\tB\tgene_name\nN_unmapped\t9\t9\t\nTP53\t1.5\t2\tx\nMYC\tNA\t-4\ty\n__no_feature\t9\t9\t\n",
        "sample,gene,value\nA,TP53,1.5\nB,TP53,2\nB,MYC,-4\n",
    ] {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            folder.write("in", &text);
            assert_eq!(converted(&folder, "in"), PLAIN, "{text}");
        }
    }
}

#[test]
fn a_row_without_a_symbol_takes_its_entrez_id() {
    let folder = Folder::new();
    folder.write("in", "GeneSymbol\tEntrezID\tA\n?\t100\t1\n\t200\t2\nMYC\t4609\t3\n");
    assert_eq!(converted(&folder, "in"), "feature\tA\n?|100\t1\n200\t2\nMYC\t3\n");
}

#[test]
fn samples_in_rows_are_known_by_their_ids_or_by_the_join() {
    let folder = Folder::new();
    folder.write("in", "id\tSET\tTP53\tMYC\nx\t1\t2\t3\ny\t4\t5\t6\n");
    assert_eq!(converted(&folder, "in"), "feature\tx\ty\nSET\t1\t4\nTP53\t2\t5\nMYC\t3\t6\n");
    folder.write("in", "id\tC2\tC3\tC5\nx\t1\t2\t3\n");
    assert_eq!(converted(&folder, "in"), "feature\tC2\tC3\tC5\nx\t1\t2\t3\n");
    assert_eq!(converted(&folder, "in --layout samples-in-rows"), "feature\tx\nC2\t1\nC3\t2\nC5\t3\n");

    folder.write("in", "id\tf\tg\np\t1\t2.5\nq\t2\t4.5\nr\t3\t6.5\ns\t5\t9.5\n");
    folder.write("clinical", "sample\tsite\np\tx\nq\tx\nr\ty\ns\ty\n");
    for flags in ["--clinical clinical", "--layout expression=samples-in-rows"] {
        folder.run(&format!("correlate --expression in {flags} --min-r 0.5 --out out"));
        assert_eq!(folder.cells("out/edges.tsv")[1][..2], ["f", "g"]);
    }
    assert_refused(&folder, "correlate --expression in --layout cnv=long", "names no layer");
    assert_refused(&folder, "correlate --expression in --layout expression=tall", "no layout");
}

#[test]
fn files_of_one_sample_are_joined_by_name_or_by_sample_sheet() {
    let folder = Folder::new();
    let star = |count: u32| {
        format!(
            "# gene-model\ngene_id\tgene_name\tunstranded\ttpm_unstranded\nN_unmapped\t\t99\t\ng1\tX\t{count}\t0.{count}\n"
        )
    };
    folder.write("gdc/u1/a.tsv", star(3));
    folder.write("gdc/u2/b.tsv", star(7));
    folder.write("gdc/u2/annotations.txt", "not data\n");
    assert_eq!(converted(&folder, "gdc"), "feature\ta\tb\ng1\t3\t7\n");
    let sheet = "File ID\tFile Name\tSample ID\nu2\tb.tsv\tS1\nu1\ta.tsv\tS2\n";
    folder.write("gdc/gdc_sample_sheet.tsv", sheet);
    assert_eq!(converted(&folder, "gdc"), "feature\tS1\tS2\ng1\t7\t3\n");
    let normalised = converted(&folder, "gdc/gdc_sample_sheet.tsv --value-column tpm_unstranded");
    assert_eq!(normalised, "feature\tS1\tS2\ng1\t0.7\t0.3\n");
    folder.write("gdc/gdc_sample_sheet.tsv", format!("{sheet}u3\tc.tsv\tS3\n"));
    assert_refused(&folder, "inspect gdc", "0 files called `c.tsv`");

    folder.write("x.htseq.counts", "g1\t5\ng2\t6\n__ambiguous\t9\n");
    folder.write("y.genes.results", "gene_id\tlength\texpected_count\tTPM\ng2\t900\t1.5\t8\n");
    assert_eq!(
        converted(&folder, "x.htseq.counts y.genes.results"),
        "feature\tx\ty\ng1\t5\tNA\ng2\t6\t1.5\n"
    );
    let header = "miRNA_ID\tisoform_coords\tread_count\treads_per_million_miRNA_mapped";
    folder.write("m.txt", format!("{header}\nmir-1\ta\t2\t1\nmir-1\tb\t3\t1\n"));
    folder.write("n.txt", format!("{header}\nmir-2\ta\t4\t1\n"));
    assert_eq!(converted(&folder, "m.txt n.txt"), "feature\tm\tn\nmir-1\t5\t0\nmir-2\t0\t4\n");
}

#[test]
fn a_maf_file_is_a_layer_of_zeros_and_ones() {
    let folder = Folder::new();
    let rows =
        "TP53\tMissense_Mutation\tA\nTP53\tNonsense_Mutation\tA\nMYC\tSilent\tB\nKRAS\tIn_Frame_Del\tC\n";
    folder.write(
        "in",
        format!("#version 2.4\nHugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\n{rows}"),
    );
    assert_eq!(converted(&folder, "in"), "feature\tA\tB\tC\nTP53\t1\t0\t0\nKRAS\t0\t0\t1\n");
}

#[test]
fn dates_among_genes_are_flagged_and_left_alone() {
    let folder = Folder::new();
    let text = "feature\tA\n1-Mar\t1\nSep-02\t2\n2021-09-03\t3\nOCT-4\t4\nNKX2-1\t5\n";
    folder.write("in", text);
    assert!(folder.run("convert in --quiet").contains("3 in all: `1-Mar`, `Sep-02`, `2021-09-03`"));
    assert_eq!(converted(&folder, "in"), text);
}

#[test]
fn damaged_files_are_refused_and_nothing_is_overwritten() {
    let folder = Folder::new();
    for (text, words) in [
        ("!series_matrix_table_begin\nID_REF\tA\nx\t1\n", "truncated"),
        ("#1.2\n1\t3\nName\tDescription\tA\nx\tna\t1\n", "line 2 announces"),
        ("gene\tsample\tvalue\nx\tA\t1\nx\tA\t2\n", "line 3: `x` has two values"),
        ("gene\tA\tB\nTP53\t1\thigh\nMYC\t1\t2\n", "`high` is not a number"),
        ("A\tB\tHugo_Symbol\n1\t2\tTP53\n", "come after the values"),
        ("PAR1\x15....", "Parquet"),
    ] {
        folder.write("in", text);
        assert_refused(&folder, "convert in --out out.tsv", words);
        assert!(!folder.path("out.tsv").exists());
    }
    folder.write("in", PLAIN);
    assert_refused(&folder, "convert in --out in", "exists");
}

#[test]
fn every_kind_of_file_is_recognised() {
    let folder = Folder::new();
    for (text, kind, samples, features) in [
        (PLAIN, "matrix", 2, 2),
        ("sample\tA\tB\nTP53\t1\t2\n", "matrix", 2, 1),
        ("sample\ttime\tevent\na\t5\t1\nb\t7\t0\n", "clinical", 2, 2),
        ("id\tsite\nS1\tlung\nS2\tliver\n", "clinical", 2, 1),
        ("ID\tchrom\tloc.start\tloc.end\tseg.mean\nA\t1\t5\t9\t0.5\n", "segments", 1, 1),
        ("TP53\tMDM2\nMYC\tMAX\n", "edges", 0, 4),
        ("source\ttarget\tscore\nx\ty\t0.5\n", "edges", 0, 2),
        ("one\tna\tTP53\tMYC\tEGFR\ntwo\tna\tMYC\n", "gene-sets", 0, 3),
        ("hsa-miR-21-5p\tPTEN\nhsa-miR-21-5p\tPDCD4\n", "mirna-targets", 0, 3),
        ("probe\tgene\ncg01\tTP53\n", "probes", 0, 1),
        ("1\tx\tgene\t5\t9\t.\t+\t.\tgene_id \"g\";\n", "gtf", 0, 1),
    ] {
        folder.write("in", text);
        let facts =
            oncograph::files::Inspect { file: folder.path("in"), ..Default::default() }.facts().unwrap();
        assert!(
            facts["kind"] == kind && facts["samples"] == samples && facts["features"] == features,
            "{text}{facts}"
        );
    }
}

/// Needs Python with the packages of `.ci/requirements.txt`.
#[test]
#[ignore = "needs Python"]
fn binary_formats_agree_with_the_libraries_that_write_and_read_them() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../validation/binary_formats.py");
    let status =
        std::process::Command::new("python3").args([script, env!("CARGO_BIN_EXE_oncograph")]).status();
    assert!(status.unwrap().success());
}
