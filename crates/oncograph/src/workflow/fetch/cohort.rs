//! A TCGA cohort from UCSC Xena's TCGA hub, with a study file that names its parts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashMap;
use oncograph_core::data::{Records, Table};
use oncograph_io::{read, write};
use serde::Serialize;

use super::{FetchOptions, Session};
use crate::study::StatedScale;
use crate::{Analysis, Job, Result, Study};

const HUB: &str = "tcga-xena-hub.s3.us-east-1.amazonaws.com/download";
const CLINICAL: &str = "clinical.tsv";
/// Our name for a column of the phenotypes, and the names that cohorts have for it.
const PHENOTYPES: [(&str, &[&str]); 3] = [
    ("age", &["age_at_initial_pathologic_diagnosis"]),
    ("sex", &["gender"]),
    ("stage", &["pathologic_stage", "clinical_stage"]),
];

macro_rules! commands {
    ($($code:ident)+) => { &[$(concat!("fetch tcga-", stringify!($code))),+] };
}

pub const COMMANDS: &[&str] = commands!(
    acc blca brca cesc chol coad dlbc esca gbm hnsc kich kirc kirp laml lgg lihc luad lusc meso ov paad pcpg prad read
    sarc skcm stad tgct thca thym ucec ucs uvm
);

/// A layer that can be fetched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum CohortLayer {
    /// RNA-seq, as log2 of normalised counts
    Expression,
    /// Illumina 450K probes, with their genes
    Methylation,
    /// GISTIC's copy number of genes
    Cnv,
    /// Mature miRNAs, as log2 of reads per million
    Mirna,
}

pub fn fetch(command: &str, options: &FetchOptions, job: &Job) -> Result<Analysis> {
    let code = command.trim_start_matches("fetch tcga-").to_uppercase();
    let mut session = options.session(Duration::ZERO, job)?;
    let of_cohort = |file: &str| format!("{HUB}/TCGA.{code}.sampleMap%2F{file}");
    let survival = session.add(format!("{HUB}/survival%2F{code}_survival.txt"), "survival.tsv", "OS.time")?;
    let phenotypes =
        session.add(of_cohort(&format!("{code}_clinicalMatrix")), "phenotypes.tsv", "sampleID")?;
    let clinical = clinical_table(read::clinical(&survival)?.value, &phenotypes, &mut session);

    let layers = if options.layers.is_empty() { &[CohortLayer::Expression][..] } else { &options.layers };
    let mut layer = |layer, file: &str, name: &str| -> Result<Option<PathBuf>> {
        let added = layers.contains(&layer).then(|| session.add(of_cohort(file), name, "TCGA-"));
        Ok(added.transpose()?.map(|_| name.into()))
    };
    let mut study = Study {
        expression: layer(CohortLayer::Expression, "HiSeqV2.gz", "expression.tsv.gz")?,
        mirna: layer(CohortLayer::Mirna, "miRNA_HiSeq_gene.gz", "mirna.tsv.gz")?,
        cnv: layer(CohortLayer::Cnv, "Gistic2_CopyNumber_Gistic2_all_data_by_genes.gz", "cnv.tsv.gz")?,
        methylation: layer(CohortLayer::Methylation, "HumanMethylation450.gz", "methylation.tsv.gz")?,
        clinical: vec![CLINICAL.into()],
        time: Some("OS.time".into()),
        event: Some("OS".into()),
        covariates: clinical.column("age").map(|_| "age".to_owned()).into_iter().collect(),
        ..Study::default()
    };
    study.scale = study.expression.as_ref().map(|_| StatedScale::Log);
    study.mirna_scale = study.mirna.as_ref().map(|_| StatedScale::Log);
    if study.methylation.is_some() {
        session.add(
            format!("{HUB}/probeMap%2FilluminaMethyl450_hg19_GPL16304_TCGAlegacy"),
            "probes.tsv",
            "gene",
        )?;
        study.probes = Some("probes.tsv".into());
    }
    let text = study.to_toml()?;
    Ok(session
        .into_analysis(options)?
        .with_file(CLINICAL, move |mut out| write::tsv(&mut out, &clinical))
        .with_file("study.toml", move |out| out.write_all(text.as_bytes()))
        .with_summary([
            "Analyse it with `oncograph run` and its study.toml, whose outcome is overall survival."
                .to_owned(),
            "The data is from the TCGA Research Network (https://www.cancer.gov/tcga), through UCSC Xena."
                .to_owned(),
        ]))
}

/// The outcomes, with the phenotypes that most analyses adjust for.
fn clinical_table(survival: Records, phenotypes: &Path, session: &mut Session) -> Table {
    let shown = |cell: Option<&String>| cell.map_or("NA", String::as_str).to_owned();
    let mut table = Table::new().text("sample", &survival.ids);
    for (name, cells) in &survival.columns {
        table = table.text(name, cells.iter().map(|cell| shown(cell.as_ref())));
    }
    let phenotypes = match read::clinical(phenotypes) {
        Ok(loaded) => loaded.value,
        Err(error) => {
            session.warnings.push(format!("{CLINICAL} lacks age, sex and stage: {error}"));
            return table;
        }
    };
    let rows: HashMap<&String, usize> = phenotypes.ids.iter().zip(0..).collect();
    for (name, theirs) in PHENOTYPES {
        let is_filled = |cells: &[Option<String>]| cells.iter().any(Option::is_some);
        let find =
            |their: &&str| phenotypes.columns.iter().find(|(own, cells)| own == their && is_filled(cells));
        if let Some((_, cells)) = theirs.iter().find_map(find) {
            let cell = |id| shown(rows.get(id).and_then(|&row| cells[row].as_ref()));
            table = table.text(name, survival.ids.iter().map(cell));
        }
    }
    table
}
