//! Tables with a row for each feature in each sample: values, or the mutations of a MAF file.

use foldhash::HashMap;
use oncograph_core::data::{Matrix, name_key};

use super::maf::Variants;
use super::rows::check_size;
use super::{LayerOptions, Layout, Measurements, quantity};

use super::segment_columns::span_columns;
use crate::memory::require_to_read;
use crate::read::quote;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::number::Decimal;
use crate::read::text::source::{Block, Source};
use crate::{Error, Result};

const FEATURE: &[&str] =
    &["hugosymbol", "gene", "genesymbol", "geneid", "genename", "feature", "symbol", "generefgene"];
const SAMPLE: &[&str] = &["tumorsamplebarcode", "sampleid", "sample", "samplename", "modelid", "depmapid"];
const VALUE: [&str; 2] = ["value", "expression"];

/// A row with a new feature and a new sample adds a row and a column, so a small file could fill any memory. Above
/// so many values, each row may stand for only so many.
const FREE_VALUES: usize = 1 << 27;
const MAX_VALUES_PER_ROW: usize = 10_000;

enum Meaning {
    Value(usize, Decimal),
    Mutation(Variants),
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
    pub fn recognise(head: &Head<'_, 'p>, options: LayerOptions) -> Result<Option<Self>> {
        let columns = Columns::named(head, &mut Vec::new());
        let Some((feature, sample)) = columns.find(FEATURE).zip(columns.find(SAMPLE)) else {
            return Ok(None);
        };
        let variants = Variants::find(head, &columns);
        // Segments may list their genes.
        let has_value = || {
            columns.find(&VALUE).is_some()
                || (span_columns(&columns.names).is_none()
                    && (columns.find(&Vec::from_iter(quantity::preferred(options))).is_some()
                        || options.value_column.is_some()))
        };
        let is_maf =
            variants.are_classed() || (name_key(&columns.names[sample]) == SAMPLE[0] && !has_value());
        let meaning = match options.layout {
            Some(Layout::Maf) => Meaning::Mutation(variants),
            None if is_maf => Meaning::Mutation(variants),
            stated if stated == Some(Layout::Long) || (stated.is_none() && has_value()) => {
                let candidates = quantity::candidates(head, &columns.names, &[feature, sample]);
                let known = VALUE.into_iter().chain(quantity::preferred(options));
                let value = quantity::choose(head, &candidates, known, options.value_column)?;
                Meaning::Value(value, Decimal::of(head.column(value)))
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { columns, feature, sample, meaning }))
    }

    /// `None` for a MAF file without rows, which may be one of many.
    pub fn read(&self, source: &mut Source, first: Block) -> Result<Option<Measurements>> {
        let (mut features, mut samples) = (Numbering::default(), Numbering::default());
        let (path, mut entries, mut silent, mut not_somatic) = (source.path, Vec::new(), 0, 0);
        self.columns.each_row(source, first, |row, cells| {
            let sample = samples.number(self.columns.id(row, cells, self.sample)?);
            let gene = &*cells[self.feature];
            let value = match &self.meaning {
                &Meaning::Value(column, decimal) => self.columns.number(row, cells, column, decimal)?,
                Meaning::Mutation(variants) if !variants.is_somatic(cells) => {
                    not_somatic += 1;
                    return Ok(());
                }
                Meaning::Mutation(variants)
                    if variants.is_silent(cells) || matches!(gene, "" | "." | "NA" | "Unknown") =>
                {
                    silent += 1;
                    return Ok(());
                }
                Meaning::Mutation(_) => 1.0,
            };
            entries.push((
                features.number(self.columns.id(row, cells, self.feature)?),
                sample,
                value,
                row.line,
            ));
            check_size(path, features.ids.len(), samples.ids.len())
        })?;
        let is_maf = matches!(self.meaning, Meaning::Mutation(_));
        if samples.ids.is_empty() {
            let empty = Error::input(path, "it has a header but no rows", "export it again");
            return if is_maf { Ok(None) } else { Err(empty) };
        }
        let width = samples.ids.len();
        let (height, rows) = (features.ids.len(), entries.len());
        if height * width > FREE_VALUES.max(MAX_VALUES_PER_ROW * rows) {
            let problem = format!("its {rows} rows name {height} features and {width} samples");
            return Err(Error::input(path, problem, "check the columns of the genes and the samples"));
        }
        require_to_read(path, height * width * 8)?;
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
        if let Meaning::Value(column, _) = self.meaning {
            let name = self.columns.name(column);
            source
                .notes
                .push(format!("one row for each feature in each sample; the values are column {name}"));
            return Ok(Some(Measurements::Matrix(matrix)));
        }
        source.notes.push(format!("a MAF file: 1 where a gene is mutated, else 0; variants left out as silent or outside genes: {silent}"));
        if not_somatic > 0 {
            source.notes.push(format!(
                "variants whose status is not that of a somatic mutation, left out: {not_somatic}"
            ));
        }
        Ok(Some(Measurements::SparseCalls(matrix)))
    }
}
