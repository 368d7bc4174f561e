//! A cohort's clinical table, from Xena's outcomes and phenotypes, and the outcome that its study takes.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use oncograph_core::Result;
use oncograph_core::data::{Barcode, Matrix, Records, Table, Tissue};
use oncograph_io::read;
use oncograph_io::words::count;
use oncograph_results::statements::Warning;

use super::Session;
use super::xena::{HUB, TcgaCohort};
use crate::study::Study;

/// Our name for a column of the phenotypes, and the names that cohorts have for it.
const PHENOTYPES: [(&str, &[&str]); 3] = [
    ("age", &["age_at_initial_pathologic_diagnosis"]),
    ("sex", &["gender"]),
    ("stage", &["pathologic_stage", "clinical_stage"]),
];
/// With fewer deaths, progression is the outcome if it is at least twice as common.
const FEWEST_DEATHS: usize = 20;

pub struct Clinical {
    pub table: Table,
    samples: Vec<String>,
    survival: Records,
}

fn patient(id: &str) -> String {
    Barcode::parse(id).map_or_else(|| id.to_owned(), |barcode| barcode.patient)
}

fn cells<'a>(records: &'a Records, name: &str) -> Option<&'a [Option<String>]> {
    records.columns.iter().find(|(header, _)| header == name).map(|(_, cells)| &cells[..])
}

/// A column's value for each sample's patient. Xena's tables are of patients, but each lists other samples of them.
fn by_patient(records: &Records, cells: &[Option<String>], samples: &[String]) -> Vec<String> {
    let known = records.ids.iter().zip(cells).filter_map(|(id, cell)| Some((patient(id), cell.as_deref()?)));
    let known: HashMap<String, &str> = known.collect();
    samples.iter().map(|id| known.get(&patient(id)).copied().unwrap_or("NA").to_owned()).collect()
}

impl Clinical {
    pub fn fetch(cohort: &TcgaCohort, session: &mut Session) -> Result<Self> {
        let code = cohort.code();
        let survival =
            session.add(format!("{HUB}/survival%2F{code}_survival.txt"), "survival.tsv", "OS.time")?;
        let phenotypes = session.add(
            cohort.sample_map(&format!("{code}_clinicalMatrix")),
            "phenotypes.tsv",
            "sampleID",
        )?;
        let survival = read::clinical(&survival)?.value;
        let phenotypes = read::clinical(&phenotypes).map(|loaded| loaded.value).unwrap_or_else(|error| {
            session.warnings.push(Warning::NoPhenotypes { refusal: error.message() });
            Records::default()
        });
        let samples: BTreeSet<&String> = survival.ids.iter().chain(&phenotypes.ids).collect();
        let samples: Vec<String> = samples.into_iter().cloned().collect();

        let mut table = Table::new().text("sample", &samples);
        for (name, cells) in survival.columns.iter().filter(|(name, _)| !name.ends_with("sample")) {
            table = table.text(name, by_patient(&survival, cells, &samples));
        }
        for (name, theirs) in PHENOTYPES {
            let filled = |cells: &&[Option<String>]| cells.iter().flatten().count();
            let fullest =
                theirs.iter().rev().filter_map(|their| cells(&phenotypes, their)).max_by_key(filled);
            if let Some(cells) = fullest.filter(|cells| filled(cells) > 0) {
                table = table.text(name, by_patient(&phenotypes, cells, &samples));
            }
        }
        Ok(Self { table, samples, survival })
    }

    /// Records which platform's values each sample has in a joined layer.
    pub fn add_platforms(&mut self, layer: &str, platforms: [(&str, &Matrix); 2]) {
        let platforms =
            platforms.map(|(name, matrix)| (name, matrix.samples().iter().collect::<HashSet<_>>()));
        let of_sample =
            |id| platforms.iter().find(|(_, samples)| samples.contains(id)).map_or("NA", |&(name, _)| name);
        self.table = std::mem::take(&mut self.table)
            .text(&format!("{layer}_platform"), self.samples.iter().map(of_sample));
    }

    /// Gives a study its outcome and covariates, and says what they are.
    pub fn complete(&mut self, study: &mut Study) -> String {
        let [deaths, progressions] = ["OS", "PFI"].map(|event| {
            let rows = self.survival.ids.iter().zip(cells(&self.survival, event).unwrap_or_default());
            let seen = rows.filter(|(_, cell)| cell.as_deref().is_some_and(|cell| cell.parse() == Ok(1.0)));
            seen.map(|(id, _)| patient(id)).collect::<HashSet<_>>().len()
        });
        let (event, outcome) = match deaths < FEWEST_DEATHS && progressions >= (2 * deaths).max(1) {
            true => (
                "PFI",
                format!("the progression-free interval, as the cohort has only {}", count(deaths, "death")),
            ),
            false => ("OS", "overall survival".to_owned()),
        };
        (study.time, study.event) = (Some(format!("{event}.time")), Some(event.to_owned()));
        study.covariates.extend(self.table.column("age").map(|_| "age".to_owned()));
        // Xena's copy numbers of melanoma are of the metastases alone.
        if study.sample_types.len() > 1 && study.cnv.is_none() {
            let tissue = |id: &String| match Barcode::parse(id).map(|barcode| barcode.tissue()) {
                Some(Tissue::Primary) => "primary",
                Some(Tissue::Metastasis) => "metastasis",
                _ => "NA",
            };
            self.table = std::mem::take(&mut self.table).text("lesion", self.samples.iter().map(tissue));
            study.covariates.push("lesion".into());
        }
        format!("Analyse it with `oncograph run` and its study.toml, whose outcome is {outcome}.")
    }
}
