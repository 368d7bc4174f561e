//! Real cohorts in memory, their shuffles, and the count of the runs that find something.

use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use oncograph::schema::Tables;
use oncograph::{Cohort, Job, Matrix, Records, Results, Silent, Study};
use oncograph_core::data::pick;
use oncograph_core::random::Seed;
use oncograph_io::read;
use rayon::prelude::*;

pub const LEVEL: f64 = 0.05;
/// A count fails if a test that holds its level exactly would reach it less often than this.
const RAREST: f64 = 0.01;
pub const SURVIVAL: [&str; 2] = ["os_days", "os_event"];

/// Expression, and a clinical table with a row for each of its columns.
#[derive(Clone)]
pub struct Data {
    pub matrix: Matrix,
    pub clinical: Records,
    is_counts: bool,
}

pub fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set")).join(path)
}

/// TCGA's lung adenocarcinomas and their normals, as RSEM's values.
pub fn luad() -> &'static Data {
    static DATA: OnceLock<Data> = OnceLock::new();
    DATA.get_or_init(|| Data::read("tcga-luad", "expression_rsem"))
}

/// TCGA's breast cancers and their normals, as counts.
pub fn brca() -> &'static Data {
    static DATA: OnceLock<Data> = OnceLock::new();
    DATA.get_or_init(|| Data::read("tcga-brca", "counts"))
}

impl Data {
    pub fn read(cohort: &str, file: &str) -> Self {
        let matrix = read::matrix(&shared(&format!("cohorts/{cohort}/{file}.tsv.gz"))).unwrap().value;
        let records = read::clinical(&shared(&format!("cohorts/{cohort}/clinical.tsv"))).unwrap().value;
        let row = |id: &String| records.ids.iter().position(|other| other == id).expect(id);
        let rows: Vec<usize> = matrix.samples().iter().map(row).collect();
        Self { clinical: pick_rows(&records, &rows), matrix, is_counts: file == "counts" }
    }

    /// Every `step`-th gene of some samples.
    pub fn select(&self, step: usize, samples: &[usize]) -> Self {
        let genes: Vec<usize> = (0..self.matrix.features().len()).step_by(step).collect();
        let clinical = pick_rows(&self.clinical, samples);
        Self { matrix: self.matrix.select(&genes, samples), clinical, is_counts: self.is_counts }
    }

    /// The first `count` primary tumours whose survival, age and stage are known.
    pub fn tumours(&self, count: usize) -> Vec<usize> {
        let is_known = |&sample: &usize| {
            let cell = |name| self.column(name)[sample].as_deref();
            cell("os_days").is_some_and(|days| days.parse::<f64>().unwrap() > 0.0)
                && cell("os_event").and(cell("age")).is_some()
                && cell("stage").is_some_and(|stage| stage.starts_with("Stage I"))
        };
        let tumours: Vec<usize> = self.of_type("-01").filter(is_known).take(count).collect();
        assert_eq!(tumours.len(), count);
        tumours
    }

    pub fn normals(&self) -> Vec<usize> {
        self.of_type("-11").collect()
    }

    fn of_type(&self, ending: &str) -> impl Iterator<Item = usize> {
        (0..self.clinical.ids.len()).filter(move |&sample| self.clinical.ids[sample].ends_with(ending))
    }

    pub fn column(&self, name: &str) -> &[Option<String>] {
        &self.clinical.columns.iter().find(|column| column.0 == name).expect(name).1
    }

    /// Adds or replaces a clinical column, given its cell for each sample.
    pub fn with_column<T: ToString>(mut self, name: &str, cell: impl Fn(usize) -> T) -> Self {
        let cells = (0..self.clinical.ids.len()).map(|sample| Some(cell(sample).to_string())).collect();
        self.clinical.columns.retain(|column| column.0 != name);
        self.clinical.columns.push((name.into(), cells));
        self
    }

    /// Gives the samples ids that are no barcodes, so that only the clinical table says what they are.
    pub fn anonymous(mut self) -> Self {
        let (genes, samples, values) = self.matrix.into_parts();
        self.clinical.ids = (0..samples.len()).map(|sample| format!("S{sample:04}")).collect();
        self.clinical.columns.retain(|column| !["patient", "sample_type"].contains(&&*column.0));
        Self { matrix: Matrix::new(genes, self.clinical.ids.clone(), values).unwrap(), ..self }
    }

    /// Shuffles some clinical columns together.
    pub fn shuffled(&self, names: &[&str], seed: Seed) -> Self {
        let (mut data, order) =
            (self.clone(), seed.branch("shuffle", 0).permutation(self.clinical.ids.len()));
        for (_, cells) in data.clinical.columns.iter_mut().filter(|column| names.contains(&&*column.0)) {
            *cells = pick(cells, &order);
        }
        data
    }

    /// Loads the data as the expression and clinical table of `study`.
    pub fn load(self, study: &Study) -> Cohort {
        self.try_load(study).unwrap()
    }

    pub fn try_load(self, study: &Study) -> oncograph::Result<Cohort> {
        let mut study = Study { clinical: vec![self.clinical.into()], ..study.clone() };
        *(if self.is_counts { &mut study.counts } else { &mut study.expression }) = Some(self.matrix.into());
        Cohort::load(study, &Job::default())
    }
}

fn pick_rows(records: &Records, rows: &[usize]) -> Records {
    let mut picked = records.clone();
    (picked.ids, picked.lines) = (pick(&records.ids, rows), pick(&records.lines, rows));
    picked.columns.iter_mut().for_each(|column| column.1 = pick(&column.1, rows));
    picked
}

pub fn survival(covariates: &[&str]) -> Study {
    let [time, event] = SURVIVAL.map(|name| Some(name.into()));
    Study {
        time,
        event,
        covariates: covariates.iter().map(|&name| name.into()).collect(),
        ..Study::default()
    }
}

/// The outcome is the column `group`.
pub fn classes(covariates: &[&str]) -> Study {
    Study { class: Some("group".into()), time: None, event: None, ..survival(covariates) }
}

pub fn no_outcome() -> Study {
    Study { no_outcome: true, ..Study::default() }
}

pub fn job(seed: Seed) -> Job<'static> {
    Job::new(seed.0, &Silent)
}

/// Whether a column has a value of at most 5%. It must have tested something.
pub fn finds(results: &Results<impl Tables>, table: &str, name: &str) -> bool {
    let sheets = results.tables.present();
    let column =
        sheets.iter().find(|sheet| sheet.name == table).expect(table).table.column(name).expect(name);
    let values: Vec<f64> = (0..column.rows()).filter_map(|row| column.number(row)).collect();
    assert!(!values.is_empty(), "{table} has no {name}");
    values.iter().any(|&value| value <= LEVEL)
}

/// Makes `runs` runs, each of which says which of the `tests` found something. Prints a row of shares, and fails
/// if a test did so too often. `ONCOGRAPH_NULL_FACTOR` multiplies the runs.
pub fn holds<const N: usize>(
    [command, data, null]: [&str; 3],
    tests: [&str; N],
    runs: usize,
    run: impl Fn(Seed) -> [bool; N] + Sync,
) {
    let runs = runs * std::env::var("ONCOGRAPH_NULL_FACTOR").map_or(1, |factor| factor.parse().unwrap());
    let found: Vec<[bool; N]> =
        (0..runs).into_par_iter().map(|number| run(Seed(1).branch(data, 0).branch(null, number))).collect();
    let counts: [usize; N] = std::array::from_fn(|test| found.iter().filter(|run| run[test]).count());
    let share = |(test, count): (&&str, usize)| format!("{test} {:.1}%", 100.0 * count as f64 / runs as f64);
    let shares = tests.iter().zip(counts).map(share).collect::<Vec<_>>().join(", ");
    // The test runner hides only what the printing macros write.
    let row = format!("\n| {command} | {data} | {null} | {runs} | {shares} |\n");
    std::io::stdout().write_all(row.as_bytes()).unwrap();
    for (test, count) in tests.iter().zip(counts) {
        assert!(
            count <= most_by_chance(runs),
            "{command}, {test}, {data}, {null}: {count} of {runs} found something"
        );
    }
}

fn most_by_chance(runs: usize) -> usize {
    let (mut count, mut exactly) = (0, (1.0 - LEVEL).powi(runs as i32));
    let mut more = 1.0 - exactly;
    while more >= RAREST {
        exactly *= (runs - count) as f64 / (count + 1) as f64 * LEVEL / (1.0 - LEVEL);
        (count, more) = (count + 1, more - exactly);
    }
    count
}

#[test]
fn the_limit_is_the_binomial_quantile() {
    // R: qbinom(0.99, c(40, 100, 200), 0.05)
    assert_eq!([40, 100, 200].map(most_by_chance), [6, 11, 18]);
}
