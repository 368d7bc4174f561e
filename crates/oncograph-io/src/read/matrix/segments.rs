//! Segmented copy number, as Firehose, GDC, cBioPortal, Xena, IGV and CNVkit spell it.

use oncograph_core::prep::{Segments, Span};

use super::long::Numbering;
use crate::genome::chromosome;
use crate::read::text::columns::Columns;
use crate::read::text::dialect::{Cell, Row};
use crate::read::text::head::Head;
use crate::read::text::heading::totals_note;
use crate::read::text::number::Decimal;
use crate::read::text::source::{Block, Source};
use crate::read::{quote, sample_of_file};
use crate::{Error, Result};

pub const CHROMOSOME: &[&str] = &["chromosome", "chrom", "chr", "seqnames"];
const START: &[&str] = &["start", "locstart", "startposition", "startpos", "chromstart", "startbp"];
const END: &[&str] = &["end", "locend", "stop", "endposition", "endpos", "chromend", "endbp"];
const VALUE: &[&str] =
    &["segmentmean", "segmean", "segcn", "log2", "log2ratio", "logratio", "mean", "value", "copynumber"];
const SAMPLE: &[&str] = &[
    "sample",
    "sampleid",
    "samplename",
    "id",
    "barcode",
    "gdcaliquot",
    "gdcaliquotid",
    "tumorsamplebarcode",
];

/// Where a table of segments has what.
pub struct SegmentColumns<'p> {
    columns: Columns<'p>,
    /// A file of one sample may lack this.
    sample: Option<usize>,
    span: [usize; 3],
    value: usize,
    decimal: Decimal,
}

impl<'p> SegmentColumns<'p> {
    /// Finds the columns by name. If `is_stated`, IGV's order will do: sample, chromosome, start, end, …, value.
    pub fn recognise(head: &Head<'_, 'p>, is_stated: bool) -> Option<Self> {
        let has_header = !is_stated || head.first.cells.get(1).is_none_or(|cell| chromosome(cell).is_none());
        let columns = if has_header { Columns::named(head, &mut Vec::new()) } else { Columns::unnamed(head) };
        let width = columns.names.len();
        let span = match [CHROMOSOME, START, END].map(|keys| columns.find(keys)) {
            [Some(chromosome), Some(start), Some(end)] => [chromosome, start, end],
            _ if is_stated && width >= 5 => [1, 2, 3],
            _ => return None,
        };
        // Genes with their positions and one or two samples have this shape too, but their ids do not repeat.
        let repeats = head.column(0).zip(head.column(0).skip(1)).filter(|(a, b)| a == b).count();
        let is_igv = span == [1, 2, 3] && matches!(width, 5 | 6) && 2 * repeats > head.rest.len();
        let value = columns.find(VALUE).or((is_stated || is_igv).then_some(width - 1))?;
        let sample = columns.find(SAMPLE).or(span[0].checked_sub(1).filter(|&left| !head.is_blank(left)));
        let decimal = Decimal::of(head.column(value).chain(span[1..].iter().flat_map(|&at| head.column(at))));
        Some(Self { columns, sample, span, value, decimal })
    }

    pub fn read(&self, source: &mut Source, first: Block) -> Result<Segments> {
        let (mut samples, mut of_sample) = (Numbering::default(), Vec::new());
        let (own_name, mut elsewhere) = (sample_of_file(source.path), 0);
        let mut totals = None;
        self.columns.each_row(source, first, |row, cells| {
            if let Some(note) = totals_note(&cells[0]) {
                totals = Some(note);
                return Ok(());
            }
            let Some(chromosome) = chromosome(&cells[self.span[0]]) else {
                elsewhere += 1;
                return Ok(());
            };
            let (start, end) =
                (self.position(row, cells, self.span[1])?, self.position(row, cells, self.span[2])?);
            if end < start {
                let problem = format!("the segment ends at {end}, before its start at {start}");
                return Err(self.columns.dialect.fault(
                    row,
                    Some(self.span[2]),
                    problem,
                    "correct or remove it",
                ));
            }
            let id = self.sample.map_or(Ok(&*own_name), |column| self.columns.id(row, cells, column))?;
            let sample = samples.number(id);
            of_sample.resize_with(samples.ids.len(), Vec::new);
            let value = self.columns.number(row, cells, self.value, self.decimal)?;
            of_sample[sample].push((Span { chromosome, start, end }, value));
            Ok(())
        })?;
        if of_sample.is_empty() {
            let remedy = "name the chromosomes as 7, chr7, X or 23";
            return Err(Error::input(source.path, "it has no segment on a human chromosome", remedy));
        }
        source.notes.push(format!("copy-number segments, with their values in column {}", self.value + 1));
        source.notes.extend(totals);
        if elsewhere > 0 {
            source
                .notes
                .push(format!("segments that are not on chromosomes 1–22, X or Y, left out: {elsewhere}"));
        }
        Ok(Segments { samples: samples.ids, of_sample })
    }

    /// R writes round positions as `1e+05`.
    fn position(&self, row: Row, cells: &[Cell], column: usize) -> Result<u32> {
        let number = self.columns.number(row, cells, column, self.decimal)?;
        Some(number as u32).filter(|&whole| f64::from(whole) == number).ok_or_else(|| {
            let problem = format!("{} is not a position on a chromosome", quote(&cells[column]));
            self.columns.dialect.fault(row, Some(column), problem, "give it as a whole number of bases")
        })
    }
}
