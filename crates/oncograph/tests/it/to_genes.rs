//! Segments and probes to genes, and miRNAs to their targets.

use oncograph::study::ProbeRule;
use oncograph::{Cohort, Job, Study};

use crate::folder::Folder;
use crate::layouts::{assert_refused, converted};

fn load(study: Study) -> Cohort {
    Cohort::load(study, &Job::default()).unwrap()
}

#[test]
fn segments_in_any_spelling_give_the_weighted_mean() {
    let folder = Folder::new();
    let exon =
        |place, start, end, name| format!("{place}\t.\texon\t{start}\t{end}\t.\t+\t.\tgene_id \"{name}\";\n");
    folder.write(
        "gtf",
        [exon("chr1", 101, 120, "g"), exon("chr1", 150, 200, "g"), exon("chrX", 5, 9, "x")].concat(),
    );
    for text in [
        "Sample\tChromosome\tStart\tEnd\tNum_Probes\tSegment_Mean\nA\t1\t1\t125\t9\t1\nA\t1\t126\t1e+03\t9\t-1\nA\t23\t1\t50\t9\t2\n",
        "GDC_Aliquot,Chromosome,Start,End,Segment_Mean\nA,chrX,1,50,2\nA,chr1,126,1000,-1\nA,chr1,1,125,1\nA,chrM,1,9,5\n",
        "track\tchr\tstart\tstop\tratio\nA\t1\t1\t125\t1\nA\t1\t126\t1000\t-1\nA\tX\t1\t50\t2\n",
    ] {
        folder.write("in", text);
        assert_eq!(converted(&folder, "in --gtf gtf"), "gene\tA\ng\t-0.5\nx\t2\n", "{text}");
    }
}

#[test]
fn the_build_is_never_guessed() {
    let folder = Folder::new();
    let header = "ID\tchrom\tloc.start\tloc.end\tseg.mean\n";
    // TP53 is near 7.58 Mb in hg19, and near 7.68 Mb in hg38.
    let text = format!("{header}A\t17\t7500000\t7620000\t1\nA\t17\t7620001\t7800000\t-1\n");
    folder.write("in", &text);
    assert!(converted(&folder, "in --genome hg19").contains("\nTP53\t1\n"));
    assert!(converted(&folder, "in --genome hg38").contains("\nTP53\t-1\n"));
    assert_refused(&folder, "correlate --cnv in", "give --genome");
    assert_refused(&folder, "correlate --expression in", "give it with --cnv");
    folder.write("in.hg38.seg", &text);
    let cohort = load(Study { cnv: Some(folder.path("in.hg38.seg").into()), ..Study::default() });
    assert!(cohort.log().notes.iter().any(|note| note.contains("hg38, as the file's name says")));
    folder.write("in", format!("{header}A\t1\t1\t249100123\t1\n"));
    assert_refused(&folder, "convert in --genome hg38", "past its end in hg38");
}

#[test]
fn probes_collapse_by_either_rule_in_any_order() {
    let folder = Folder::new();
    folder.write("expression", "gene\td\tc\tb\ta\nTP53\t4\t3\t2\t1\nMYC\t1\t2\t3\t4\n");
    let mut rows = ["cg1\t0.25\t0.5\t0.75\t1\n", "cg2\t0.75\t0.5\tNA\t0\n", "cg3\t0\t0\t0\t0.1\n"];
    let tables = [
        "cg1\tTP53\ncg1\tMYC\ncg2\tTP53\ncg2\tMYC\n",
        "#id\tgene\tchrom\tchromStart\ncg1\tMYC,TP53\tchr1\t5\ncg2\tTP53,MYC\tchr1\t7\ncg3\t.\tchr1\t9\n",
        "Illumina,,\n[Assay],,\nIlmnID,Name,UCSC_RefGene_Name\ncg1,cg1,TP53;TP53;MYC\ncg2,cg2,TP53;MYC\ncg3,cg3,\n[Controls]\n1,x\n",
    ];
    for table in tables {
        rows.reverse();
        folder.write("beta", format!("probe\ta\tb\tc\td\n{}", rows.concat()));
        folder.write("probes", table);
        let values = |rule| {
            let [expression, methylation, probes] =
                ["expression", "beta", "probes"].map(|name| Some(folder.path(name).into()));
            let cohort =
                load(Study { expression, methylation, probes, probe_rule: Some(rule), ..Study::default() });
            assert_eq!(cohort.layers[1].values.features(), ["MYC", "TP53"]);
            format!("{:?}", cohort.layers[1].values.values())
        };
        assert_eq!(values(ProbeRule::Mean), "[0.5, 0.5, 0.75, 0.5, 0.5, 0.5, 0.75, 0.5]");
        assert_eq!(values(ProbeRule::Anticorrelated), "[0.25, 0.5, 0.75, 1.0, 0.75, 0.5, NaN, 0.0]");
    }
    folder.write("probes", "cg8\tTP53\n");
    assert_refused(&folder, "convert beta --probes probes", "0 of its 3 rows have a gene");

    let header = "Hybridization REF\tA\tA\nComposite Element REF\tBeta_value\tGene_Symbol\n";
    folder.write("firehose", format!("{header}cg1\t0.25\tTP53;MYC\ncg2\t0.75\tTP53\ncg3\t1\tNA\n"));
    assert_eq!(converted(&folder, "firehose --probe-rule mean"), "feature\tA\nMYC\t0.25\nTP53\t0.5\n");
}

#[test]
fn mirnas_find_their_human_targets() {
    let folder = Folder::new();
    folder.write("in", "gene\tA\nx\t1\n");
    let rows =
        "hsa-miR-21-5p,hsa,PTEN\nhsa-miR-21-3p,hsa,MYC\nhsa-miR-21-5p,hsa,PTEN\nhsa-miR-21-5p,mmu,Tp53\n";
    folder.write("targets", format!("miRNA,Species (Target Gene),Target Gene\n{rows}"));
    let ids = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let (mirnas, genes) = (ids("hsa-miR-21-5p hsa-mir-21"), ids("TP53 5728 MYC PDCD4"));
    let study = Study { expression: Some(folder.path("in").into()), ..Study::default() };
    let cohort = load(Study { mirna_targets: Some(folder.path("targets").into()), ..study.clone() });
    assert_eq!(cohort.mirna_targets(&mirnas, &genes).unwrap().0, [(0, 1), (1, 1), (1, 2)]);
    assert_eq!(cohort.mirna_targets(&ids("MIMAT0000076"), &genes).unwrap().0, [(0, 1)]);
    assert!(
        cohort
            .mirna_targets(&ids("MIMAT9999999"), &genes)
            .unwrap_err()
            .to_string()
            .contains("share 0 miRNAs")
    );
    let (pairs, source) = load(study).mirna_targets(&mirnas, &genes).unwrap();
    assert!(pairs.contains(&(0, 3)) && source.name.contains("predicted"));
}

#[test]
fn a_chromosome_is_read_as_any_number_and_a_garbled_one_is_refused() {
    let folder = Folder::new();
    let write = |chromosome: &str| {
        folder.write(
            "in",
            format!("sample\tchr\tstart\tend\tseg.mean\nA\t7\t1\t900000\t1\nA\t{chromosome}\t1\t900000\t2\n"),
        );
    };
    let tables = ["17", "1.7E+01"].map(|chromosome| {
        write(chromosome);
        folder.printed("convert in --genome hg38")
    });
    assert!(tables[0].contains("\t2\n") && tables[0] == tables[1]);
    write("about 17");
    folder.assert_refused("convert in --genome hg38", &["line 3", "about 17", "chromosome"]);
}
