//! Tables with a row for each feature in each sample: values, or the mutations of a MAF file.

use foldhash::HashMap;
use oncograph_core::data::{Matrix, name_key};

use super::rows::check_size;
use super::{Layout, Measurements};
use crate::read::quote;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::number::Decimal;
use crate::read::text::source::{Block, Source};
use crate::{Error, Result};

const FEATURE: &[&str] = &["hugosymbol", "gene", "genesymbol", "geneid", "feature", "symbol"];
const SAMPLE: &[&str] = &["tumorsamplebarcode", "sampleid", "sample"];
const VALUE: &[&str] = &["value", "count", "counts", "expression"];
/// The classes of variant that leave the protein as it is.
const SILENT: &[&str] = &[
    "silent",
    "intron",
    "3utr",
    "5utr",
    "3flank",
    "5flank",
    "igr",
    "rna",
    "lincrna",
    "spliceregion",
    "targetedregion",
];

/// A row with a new feature and a new sample adds a row and a column, so a small file could fill any memory. Above
/// so many values, each row may stand for only so many.
const FREE_VALUES: usize = 1 << 27;
const MAX_VALUES_PER_ROW: usize = 10_000;

enum Meaning {
    Value(usize, Decimal),
    /// With the column of the variant's class.
    Mutation(Option<usize>),
}

pub struct Long<'p> {
    columns: Columns<'p>,
    feature: usize,
    sample: usize,
    meaning: Meaning,
}

/// Ids, numbered as they first appear.
#[derive(Default)]
pub struct Numbering {
    pub ids: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Numbering {
    pub fn number(&mut self, id: &str) -> usize {
        self.numbers.get(id).copied().unwrap_or_else(|| {
            self.numbers.insert(id.to_owned(), self.ids.len());
            self.ids.push(id.to_owned());
            self.ids.len() - 1
        })
    }
}

impl<'p> Long<'p> {
    pub fn recognise(head: &Head<'_, 'p>, stated: Option<Layout>) -> Option<Self> {
        let columns = Columns::named(head, &mut Vec::new());
        let (feature, sample) = (columns.find(FEATURE)?, columns.find(SAMPLE)?);
        let class = columns.find(&["variantclassification"]);
        let is_maf = class.is_some() || name_key(&columns.names[sample]) == SAMPLE[0];
        let meaning = match (stated, columns.find(VALUE)) {
            (Some(Layout::Maf), _) => Meaning::Mutation(class),
            (None, value) if is_maf && (class.is_some() || value.is_none()) => Meaning::Mutation(class),
            (None | Some(Layout::Long), Some(value)) => {
                Meaning::Value(value, Decimal::of(head.column(value)))
            }
            _ => return None,
        };
        Some(Self { columns, feature, sample, meaning })
    }

    pub fn read(&self, source: &mut Source, first: Block) -> Result<Measurements> {
        let (mut features, mut samples) = (Numbering::default(), Numbering::default());
        let (path, mut entries, mut silent) = (source.path, Vec::new(), 0);
        self.columns.each_row(source, first, |row, cells| {
            let sample = samples.number(self.columns.id(row, cells, self.sample)?);
            let value = match self.meaning {
                Meaning::Value(column, decimal) => self.columns.number(row, cells, column, decimal)?,
                Meaning::Mutation(class) => {
                    let is_silent = class.is_some_and(|class| SILENT.contains(&&*name_key(&cells[class])));
                    if is_silent || matches!(&*cells[self.feature], "" | "." | "Unknown") {
                        silent += 1;
                        return Ok(());
                    }
                    1.0
                }
            };
            entries.push((
                features.number(self.columns.id(row, cells, self.feature)?),
                sample,
                value,
                row.line,
            ));
            check_size(path, features.ids.len(), samples.ids.len())
        })?;
        if entries.is_empty() {
            return Err(Error::input(
                path,
                "it has no row with a value or a non-silent mutation",
                "export it again",
            ));
        }
        let is_maf = matches!(self.meaning, Meaning::Mutation(_));
        let width = samples.ids.len();
        let (height, rows) = (features.ids.len(), entries.len());
        if height * width > FREE_VALUES.max(MAX_VALUES_PER_ROW * rows) {
            let problem = format!("its {rows} rows name {height} features and {width} samples");
            return Err(Error::input(path, problem, "check the columns of the genes and the samples"));
        }
        let mut values = vec![if is_maf { 0.0 } else { f64::NAN }; height * width];
        for (feature, sample, value, line) in entries.into_iter().filter(|entry| !entry.2.is_nan()) {
            let earlier = std::mem::replace(&mut values[feature * width + sample], value);
            if !is_maf && !earlier.is_nan() && earlier != value {
                let (feature, sample) = (quote(&features.ids[feature]), quote(&samples.ids[sample]));
                let problem = format!("{feature} has two values in {sample}, {earlier} and {value}");
                return Err(Error::input(path, problem, "keep one of them").at(line, None));
            }
        }
        let matrix = Matrix::new(features.ids, samples.ids, values)?;
        source.notes.push(match is_maf {
            true => format!("a MAF file: 1 where a gene is mutated, else 0; variants left out as silent or outside genes: {silent}"),
            false => "one row for each feature in each sample".into(),
        });
        Ok(if is_maf { Measurements::Sightings(matrix) } else { Measurements::Matrix(matrix) })
    }
}
