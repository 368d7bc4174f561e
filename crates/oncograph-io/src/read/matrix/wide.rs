//! What the columns of a table of features × samples mean.

use oncograph_core::data::{name_key, pick};

use super::annotations::{CHROMOSOME, annotation_columns, gene_column, has_only_words};
use super::orientation::{evidence_of_rows, share};
use super::preamble::Preamble;
use super::quantity::{self, Candidate, Groups};
use super::{LayerOptions, Layout};
use crate::Result;
use crate::gene_ids::names_feature;
use crate::read::quote;
use crate::read::text::dialect::{Cell, Dialect};
use crate::read::text::head::Head;
use crate::read::text::heading::{clinical_id_rank, names_features};
use crate::read::text::number::{Decimal, ambiguity, doubtful_point, is_missing, is_number};
use crate::words::list;

pub struct Wide<'p> {
    pub dialect: Dialect<'p>,
    pub decimal: Decimal,
    /// The data starts below this line.
    pub header_line: usize,
    pub width: usize,
    pub id_column: usize,
    /// Entrez ids, for the rows whose symbol is unknown.
    pub second_id: Option<usize>,
    /// The genes of each probe.
    pub gene_column: Option<usize>,
    /// The columns of values, ascending, and their headers.
    pub columns: Vec<usize>,
    pub samples: Vec<String>,
    pub samples_in_rows: bool,
    /// Whether the columns were chosen among several for each sample.
    pub is_chosen: bool,
    /// Whether the values are shares of 1, to be given per million.
    pub are_shares: bool,
}

impl<'p> Wide<'p> {
    /// Samples in all columns after the ids.
    pub fn new(head: &Head<'_, 'p>, width: usize, id_column: usize) -> Self {
        Self {
            dialect: head.dialect,
            decimal: Decimal::Unsettled,
            header_line: head.first.row.line,
            width,
            id_column,
            second_id: None,
            gene_column: None,
            columns: (id_column + 1..width).collect(),
            samples: Vec::new(),
            samples_in_rows: false,
            is_chosen: false,
            are_shares: false,
        }
    }

    pub fn recognise(
        head: &mut Head<'_, 'p>,
        preamble: Preamble,
        options: LayerOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let stated = options.layout;
        let dialect = head.dialect;
        let is_plain = matches!(preamble, Preamble::None);
        if is_plain && stated.is_none() && starts_with_data(head) && !head.use_commented_header(notes) {
            let problem =
                format!("there is no header: the first row, {}, holds values", quote(head.first.row.text));
            let remedy =
                "add a row of sample ids; if these numbers are the ids, name the first column `gene`";
            return Err(dialect.fault(head.first.row, None, problem, remedy));
        }
        let header = head.first.row;
        if head.header_is_one_short() && names_features(&head.first.cells[0]) {
            let problem = "the header has one column fewer than the rows";
            return Err(dialect.fault(header, None, problem, "give every sample an id"));
        }
        let names = head.names(notes);
        let width = names.len();
        if width < 2 {
            let problem = format!("{} is a single column, with no samples", quote(header.text));
            return Err(dialect.fault(header, None, problem, "separate the columns with tabs or commas"));
        }
        let has_ids = |&column: &usize| {
            names_features(&names[column]) || head.column(column).all(|id| !is_number(id) && !is_missing(id))
        };
        let numbering = (0..width - 2)
            .take_while(|&column| is_plain && head.may_be_index(column, &names[column]))
            .count();
        let indexes = (1..=numbering).rev().find(has_ids).unwrap_or(0);
        let id_column = head.margin().max(indexes).min(width - 2);
        match indexes {
            0 => {}
            1 => notes.push("skipped the first column, which numbers the rows".into()),
            _ => notes.push(format!("skipped the first {indexes} columns, which number the rows")),
        }
        let id_column = later_ids(head, &names, id_column).unwrap_or(id_column);
        let mut layout = Self::new(head, width, id_column);
        layout.samples_in_rows = stated == Some(Layout::SamplesInRows);
        if let Some(last) = last_ids(head, &names, id_column) {
            (layout.id_column, layout.columns) = (last, (id_column..last).collect());
        }
        layout.take_second_header(head, &names, options, notes)?;
        if stated.is_none() {
            let header: Vec<&str> = layout.columns.iter().map(|&column| &*names[column]).collect();
            let evidence = evidence_of_rows(&header, &head.column(layout.id_column).collect::<Vec<_>>());
            let is_download = id_column > 0 && name_key(&names[id_column - 1]) == "studyid";
            let evidence = evidence.or(is_download.then_some("it is a download from cBioPortal"));
            layout.samples_in_rows = evidence.is_some();
            notes.extend(
                evidence.map(|why| format!("samples are in rows, as {why}; ⟨layout⟩ overrides this")),
            );
        }
        layout.skip_annotations(head, &names, preamble, notes)?;
        layout.samples = pick(&names, &layout.columns);
        layout.gene_column = layout.gene_column.or_else(|| gene_column(head, &names, layout.id_column));
        if !(layout.samples_in_rows || layout.is_chosen) {
            layout.take_one_quantity(head, &names, options, notes)?;
        }
        Ok(layout)
    }

    /// Reads these columns, which hold `quantity`.
    pub fn take(
        &mut self,
        columns: Vec<usize>,
        samples: Vec<String>,
        quantity: &str,
        options: LayerOptions,
        notes: &mut Vec<String>,
    ) {
        (self.columns, self.samples, self.is_chosen) = (columns, samples, true);
        // As they are, RSEM's shares would pass for logarithms.
        self.are_shares = options.wants_normalised && name_key(quantity) == "scaledestimate";
        notes.extend(
            self.are_shares.then(|| "the scaled estimates were multiplied by a million, to TPM".into()),
        );
    }

    /// Of headers such as `S01.AVG_Beta` and `S01.Detection Pval`, keeps one for each sample.
    fn take_one_quantity(
        &mut self,
        head: &Head,
        names: &[String],
        options: LayerOptions,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let Some(groups) = Groups::of(names, &self.columns) else { return Ok(()) };
        let first =
            quantity::choose(head, &groups.candidates(), quantity::preferred(options), options.value_column)?;
        for (quantity, members) in groups.groups.iter().filter(|(_, members)| members[0].0 == first) {
            if let Some(&(column, _)) = members.iter().find(|(_, sample)| sample.is_empty()) {
                let problem = format!("the column {} names no sample", quote(quantity));
                return Err(self.dialect.fault(head.first.row, Some(column), problem, "add the sample's id"));
            }
            let others = groups.groups.iter().map(|group| group.0).filter(|other| other != quantity);
            notes.push(format!(
                "each sample has several columns; {} of {} were read, and not those of {}",
                members.len(),
                self.columns.len(),
                Some(list(others.map(quote), 10))
                    .filter(|others| !others.is_empty())
                    .unwrap_or("annotations".into())
            ));
            let (columns, samples) =
                members.iter().map(|&(column, sample)| (column, sample.to_owned())).unzip();
            self.take(columns, samples, quantity, options, notes);
        }
        Ok(())
    }

    /// Skips columns of words on either side of the values, such as remarks. A clinical table, in which they are
    /// many, is not made a matrix in this way.
    pub fn skip_words(&mut self, head: &Head, notes: &mut Vec<String>) {
        let is_words = |column: &&usize| has_only_words(head, **column);
        let before = self.columns.iter().take_while(is_words).count();
        let after = self.columns[before..].iter().rev().take_while(is_words).count();
        let kept = before..self.columns.len() - after;
        let has_features = || {
            let header = self.samples.iter().map(String::as_str).collect();
            let ids: Vec<&str> =
                if self.samples_in_rows { header } else { head.column(self.id_column).collect() };
            share(&ids, names_feature) > 0.5
        };
        let is_matrix =
            || kept.len() >= 10 * (before + after) || (kept.len() > before + after && has_features());
        if before + after == 0 || head.rest.len() < 2 || !is_matrix() {
            return;
        }
        let skipped = self.samples[..before].iter().chain(&self.samples[kept.end..]).map(|name| quote(name));
        notes.push(format!("columns of text, skipped: {}", list(skipped, 10)));
        (self.columns, self.samples) = (self.columns[kept.clone()].to_vec(), self.samples[kept].to_vec());
    }

    /// Firehose's second row says what each column holds, and a sample may have several.
    fn take_second_header(
        &mut self,
        head: &mut Head,
        names: &[String],
        options: LayerOptions,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let is_header = |cells: &[_]| {
            let word = |column: usize| cells.get(column).map(|cell: &Cell| &**cell).unwrap_or_default();
            names_features(word(self.id_column))
                && self
                    .columns
                    .iter()
                    .all(|&column| self.decimal.parse(word(column)).is_none() && !is_number(word(column)))
        };
        if !head.rest.first().is_some_and(|second| is_header(&second.cells)) {
            return Ok(());
        }
        let second = head.rest.remove(0);
        self.header_line = second.row.line;
        let of_first = self.columns.iter().take_while(|&&column| names[column] == names[self.columns[0]]);
        let candidates: Vec<Candidate> = of_first.map(|&column| (column, &*second.cells[column])).collect();
        let chosen = match (&candidates[..], options.value_column) {
            ([(only, _)], None) => *only,
            (_, asked) => quantity::choose(head, &candidates, quantity::preferred(options), asked)?,
        };
        self.gene_column = quantity::named(&candidates, "genesymbol");
        let is_chosen =
            |&column: &usize| candidates.len() == 1 || second.cells[column] == second.cells[chosen];
        notes.push(format!("Firehose's two header rows; the values are {}", quote(&second.cells[chosen])));
        let columns = self.columns.iter().copied().filter(is_chosen).collect();
        self.take(columns, Vec::new(), &second.cells[chosen], options, notes);
        Ok(())
    }

    fn skip_annotations(
        &mut self,
        head: &Head,
        names: &[String],
        preamble: Preamble,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let fault = |column, problem: String, remedy| {
            Err(self.dialect.fault(head.first.row, column, problem, remedy))
        };
        let key = |column: usize| name_key(&names[column]);
        let is_named = annotation_columns(names);
        // With genes in the header, SET is one of them.
        let describes =
            |column: usize| is_named[column] && !(self.samples_in_rows && head.is_numeric(column));
        let (skipped, kept): (Vec<usize>, Vec<usize>) = match preamble {
            Preamble::Gct { annotations, .. } => {
                self.columns.iter().partition(|&&column| column <= annotations)
            }
            _ => self.columns.iter().partition(|&&column| describes(column)),
        };
        if let Some(&unnamed) = kept.iter().find(|&&column| names[column].is_empty()) {
            return fault(Some(unnamed), "the sample has no id".into(), "name the column, or remove it");
        }
        if matches!(preamble, Preamble::Gct { samples, .. } if samples != kept.len()) {
            let problem =
                format!("the header has {} samples, which is not what line 2 announces", kept.len());
            return fault(None, problem, "correct line 2");
        }
        if kept.is_empty() {
            return fault(
                None,
                "every column describes the features, and none is a sample".into(),
                "give a matrix",
            );
        }
        let has_ids = |&&column: &&usize| names_features(&names[column]) && !head.is_numeric(column);
        let starts_with_values = head.is_numeric(self.id_column) && !names_features(&names[self.id_column]);
        if let Some(&ids) = skipped.iter().find(has_ids).filter(|&&ids| starts_with_values && ids > kept[0]) {
            return fault(
                Some(ids),
                format!("the ids, {}, come after the values", quote(&names[ids])),
                "put them first",
            );
        }
        self.second_id = skipped.iter().copied().find(|&column| key(column).contains("entrez"));
        if !skipped.is_empty() {
            let names: Vec<String> = skipped.iter().take(10).map(|&column| quote(&names[column])).collect();
            notes.push(format!("columns that describe the rows, and are not samples: {}", names.join(", ")));
        }
        self.columns = kept;
        Ok(())
    }

    /// Finds the decimal mark of the values.
    pub fn settle_decimal(&mut self, head: &Head, is_typed: bool, notes: &mut Vec<String>) -> Result<()> {
        let values =
            head.rest.iter().flat_map(|record| self.columns.iter().filter_map(|&at| record.cells.get(at)));
        let cells = values.map(|cell| &**cell);
        self.decimal = Decimal::of(cells.clone());
        if let Some(cell) = doubtful_point(self.dialect.separator, cells).filter(|_| !is_typed) {
            let (problem, remedy) = ambiguity(cell);
            let record = head.rest.iter().find(|record| record.cells.iter().any(|other| other == cell));
            return Err(self.dialect.fault(record.unwrap_or(&head.first).row, None, problem, remedy));
        }
        if self.decimal == Decimal::Comma {
            notes.push("numbers have decimal commas".into());
        }
        Ok(())
    }
}

/// The column of ids, if it follows a first one that names the study or the chromosome.
fn later_ids(head: &Head, names: &[String], first: usize) -> Option<usize> {
    let key = name_key(&names[first]);
    let mut later = first + 1..(names.len() - 1).min(first + 6);
    match &*key {
        "studyid" => later.find(|&column| clinical_id_rank(&names[column]).is_some()),
        _ if CHROMOSOME.contains(&&*key) => {
            later.find(|&column| names_features(&names[column]) && !head.is_numeric(column))
        }
        _ => None,
    }
}

/// The last column, if it is named as the ids and the first has values. Whole numbers there might be ids too.
fn last_ids(head: &Head, names: &[String], first: usize) -> Option<usize> {
    let last = names.len() - 1;
    let has_values = || {
        head.is_numeric(first)
            && head.column(first).any(|cell| cell.contains(['.', ',']) && !cell.ends_with(".0"))
    };
    let is_sample = !names[first].is_empty() && !names_features(&names[first]);
    (is_sample && names_features(&names[last]) && has_only_words(head, last) && has_values()).then_some(last)
}

/// Sample ids may be numbers too, but then the header shows itself by its first cell or by leading zeros.
pub fn starts_with_data(head: &Head) -> bool {
    let Some((corner, cells)) = head.first.cells[head.margin()..].split_first() else { return false };
    let is_padded = |cell: &str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    cells.iter().any(|cell| !cell.is_empty())
        && cells.iter().all(|cell| {
            (is_number(cell) && !is_padded(cell)) || Decimal::Point.parse(cell).is_some_and(f64::is_nan)
        })
        && !(corner.is_empty() || names_features(corner) || head.header_is_one_short())
}
