//! The portals' own clinical files, against values from pandas, and swaps planted in real cohorts.

#![allow(clippy::print_stdout)]

use std::collections::BTreeSet;
use std::path::PathBuf;

use oncograph::analyses::Check;
use oncograph::tables::CheckTables;
use oncograph::{Analysis, Cohort, Job, Results, Study};
use oncograph_core::data::{Matrix, name_key};
use oncograph_io::read;

fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set")).join(path)
}

fn audit(study: Study) -> Results<CheckTables> {
    Check {}.run(&Cohort::load(study, &Job::default()).unwrap(), &Job::default()).unwrap()
}

#[test]
#[ignore = "needs the shared cohorts"]
fn outcomes_are_found_and_stages_are_covariates() {
    let ov = "cbioportal/ov_tcga/data_clinical_patient.txt cbioportal/ov_tcga/data_clinical_sample.txt";
    let biotab = "tcga-legacy/nationwidechildrens.org_clinical_patient_luad.txt";
    // The files, a covariate, the first file's rows, and the patients, events and median days.
    let expected = [
        ("firehose/BRCA.clin.merged.picked.txt", "pathologic_stage", 1097, [1083.0, 151.0, 860.0]),
        ("firehose/KIRC.clin.merged.picked.2012.txt", "tumor_stage", 502, [498.0, 159.0, 1073.0]),
        (biotab, "ajcc_pathologic_tumor_stage", 201, [194.0, 62.0, 397.5]),
        ("cbioportal/brca_metabric/data_clinical_patient.txt", "npi", 1937, [1932.0, 1109.0, 3548.5052]),
        (ov, "grade", 585, [571.0, 341.0, 1013.6827]),
        ("xena/TCGA-OV.survival.tsv", "", 731, [582.0, 348.0, 1002.0]),
        ("xena/TCGA-BRCA.survival.tsv.gz", "", 1268, [1082.0, 152.0, 862.5]),
        ("xena/TCGA-BRCA.GDC_phenotype.tsv.gz", "tumor_stage", 248, [211.0, 30.0, 921.0]),
    ];
    for (files, covariate, rows, outcome) in expected {
        let clinical: Vec<oncograph::Input> =
            files.split(' ').map(|file| shared(&format!("formats/{file}")).into()).collect();
        let ids = read::clinical(&clinical[0]).unwrap().value.ids;
        assert_eq!(ids.len(), rows, "{files}");
        let values = (0..rows).map(|sample| (sample % 7) as f64).collect();
        let covariates = covariate.split_terminator(' ').map(String::from).collect();
        let expression = Some(Matrix::new(vec!["TP53".into()], ids, values).unwrap().into());
        let analysis = audit(Study { expression, clinical, covariates, ..Study::default() });
        let found: Vec<f64> = analysis.tables.outcome.iter().map(|row| row.value).collect();
        assert!((0..3).all(|row| (found[row] - outcome[row]).abs() < 1e-3), "{files}: {found:?}");
        let is_stage = analysis.manifest.notes.iter().any(|note| note.contains("stage, as a number"));
        assert_eq!(is_stage, covariate.contains("stage"), "{files}");
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn labels_are_counted_as_pandas_counts_them() {
    let expected = [
        ("linkedomics/CPTAC_COAD.clinical.tsi", 110, "stage", "Stage III", 48),
        ("linkedomics/CPTAC_COAD.clinical.tsi", 110, "vitalstatus", "Deceased", 7),
        ("cbioportal/ov_tcga/data_clinical_sample.txt", 585, "grade", "G3", 400),
        ("geo/GSE14520-GPL571_series_matrix.txt.gz", 43, "tissue", "Liver Non-Tumor Tissue", 19),
        ("geo/GSE42872_series_matrix.txt.gz", 6, "cellline", "A375", 6),
    ];
    for (file, rows, column, label, count) in expected {
        let records = read::clinical(&shared(&format!("formats/{file}"))).unwrap().value;
        let (_, cells) = records.columns.iter().find(|(name, _)| name_key(name) == column).unwrap();
        assert_eq!(
            (records.ids.len(), cells.iter().flatten().filter(|cell| *cell == label).count()),
            (rows, count)
        );
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn swaps_planted_in_brca_are_found() {
    let file = |name: &str| -> Option<oncograph::Input> {
        Some(shared(&format!("cohorts/tcga-brca/{name}.tsv.gz")).into())
    };
    let study = Study { methylation: file("methylation_beta"), cnv: file("cnv_gistic"), ..Study::default() };
    let (genes, mut ids, values) = read::matrix(&file("counts").unwrap()).unwrap().value.into_parts();
    let methylated = read::matrix(study.methylation.as_ref().unwrap()).unwrap().value.into_parts().1;
    let chosen: Vec<usize> =
        (0..ids.len()).filter(|&sample| methylated.contains(&ids[sample])).step_by(16).take(40).collect();
    chosen.chunks(2).for_each(|pair| ids.swap(pair[0], pair[1]));
    let planted: BTreeSet<&str> = chosen.iter().map(|&sample| ids[sample].as_str()).collect();
    let analysis =
        audit(Study { counts: Some(Matrix::new(genes, ids.clone(), values).unwrap().into()), ..study });
    for (layer, least) in [("methylation", 30), ("cnv", 20)] {
        let flagged = analysis.tables.swaps.iter().filter(|row| row.layer == layer).map(|row| row.sample);
        let (found, others): (Vec<_>, Vec<_>) = flagged.partition(|id| planted.contains(id));
        println!("{layer}: {} of {} planted, and {others:?}", found.len(), planted.len());
        assert!(found.len() >= least && others.len() <= 5);
    }
}
