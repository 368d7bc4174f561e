//! What the columns of a table of features × samples mean.

use oncograph_core::data::{name_key, pick};

use super::Layout;
use super::orientation::evidence_of_rows;
use super::preamble::Preamble;
use super::segments::CHROMOSOME;
use crate::Result;
use crate::read::quote;
use crate::read::text::dialect::{Cell, Dialect};
use crate::read::text::head::Head;
use crate::read::text::heading::{names_features, names_total};
use crate::read::text::number::{Decimal, ambiguity, doubtful_point, is_missing, is_number};

/// Columns that describe a feature, besides further ids.
const ANNOTATIONS: &[&str] = &[
    "description",
    "cytoband",
    "locusid",
    "genetype",
    "genebiotype",
    "biotype",
    "length",
    "genelength",
    "strand",
    "gweight",
    "unigene",
    "refseq",
    "genomiccoordinate",
    "numprobes",
    "nummark",
];
/// These describe a feature only beside a chromosome: alone, they may be points in time.
const POSITIONS: &[&str] = &["start", "end", "stop", "position"];
/// Of the several columns that Firehose gives each sample, the one to read.
const QUANTITIES: &[&str] = &["betavalue", "rawcount", "rawcounts", "readcount", "normalizedcount"];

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
}

impl<'p> Wide<'p> {
    pub fn recognise(
        head: &mut Head<'_, 'p>,
        preamble: Preamble,
        stated: Option<Layout>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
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
        let mut layout = Self {
            dialect,
            decimal: Decimal::Unsettled,
            header_line: header.line,
            width,
            id_column,
            second_id: None,
            gene_column: None,
            columns: (id_column + 1..width).collect(),
            samples: Vec::new(),
            samples_in_rows: stated == Some(Layout::SamplesInRows),
        };
        layout.take_second_header(head, &names, notes)?;
        if stated.is_none() {
            let header: Vec<&str> = layout.columns.iter().map(|&column| &*names[column]).collect();
            let evidence = evidence_of_rows(&header, &head.column(id_column).collect::<Vec<_>>());
            layout.samples_in_rows = evidence.is_some();
            notes.extend(
                evidence.map(|why| format!("samples are in rows, as {why}; --layout overrides this")),
            );
        }
        layout.skip_annotations(head, &names, preamble, notes)?;
        layout.samples = pick(&names, &layout.columns);
        Ok(layout)
    }

    /// Firehose's second row says what each column holds, and a sample may have several.
    fn take_second_header(
        &mut self,
        head: &mut Head,
        names: &[String],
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
        let own: Vec<usize> = self
            .columns
            .iter()
            .copied()
            .take_while(|&column| names[column] == names[self.columns[0]])
            .collect();
        let find = |keys: &[&str]| {
            own.iter().copied().find(|&column| keys.contains(&&*name_key(&second.cells[column])))
        };
        let Some(chosen) = find(QUANTITIES).or((own.len() == 1).then_some(own[0])) else {
            let problem =
                format!("each sample has {} columns, and none holds counts or beta values", own.len());
            return Err(self.dialect.fault(second.row, None, problem, "keep one column for each sample"));
        };
        self.gene_column = find(&["genesymbol"]);
        if own.len() > 1 {
            self.columns.retain(|&column| second.cells[column] == second.cells[chosen]);
        }
        notes.push(format!("Firehose's two header rows; the values are {}", quote(&second.cells[chosen])));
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

/// For each column, whether its name, such as `Entrez_Gene_Id` or `chrom`, shows that it describes the rows.
pub fn annotation_columns(names: &[String]) -> Vec<bool> {
    let keys: Vec<String> = names.iter().map(|name| name_key(name)).collect();
    let has_chromosome = keys.iter().take(12).any(|key| CHROMOSOME.contains(&&**key));
    let describes = |(column, key): (usize, &String)| {
        (names_features(key) && !key.contains("sample"))
            || [ANNOTATIONS, CHROMOSOME].iter().any(|keys| keys.contains(&&**key))
            || (column + 1 == keys.len() && names_total(key))
            || (has_chromosome && POSITIONS.contains(&&**key))
    };
    keys.iter().enumerate().map(describes).collect()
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
