//! Segmented copy number.

use oncograph_core::prep::{Segments, Span};

use super::long::Numbering;
use super::sample_names::sample_of_file;
use super::segment_columns::SegmentColumns;
use crate::genome::chromosome;
use crate::read::quote;
use crate::read::text::dialect::{Cell, Row};
use crate::read::text::heading::totals_note;
use crate::read::text::source::{Block, Source};
use crate::{Error, Result};

impl SegmentColumns<'_> {
    pub fn read(&self, source: &mut Source, first: Block) -> Result<Segments> {
        let (mut samples, mut of_sample) = (Numbering::default(), Vec::new());
        let (file_sample, mut elsewhere) = (sample_of_file(source.path), 0);
        let mut totals = None;
        self.columns.each_row(source, first, |row, cells| {
            if let Some(note) = totals_note(&cells[0]) {
                totals = Some(note);
                return Ok(());
            }
            let Some(chromosome) = chromosome(&cells[self.span[0]]) else {
                let name = &cells[self.span[0]];
                if !name.is_ascii() || name.contains(' ') {
                    let problem = format!("{} is no name of a chromosome", crate::read::quote(name));
                    return Err(self.columns.dialect.fault(
                        row,
                        Some(self.span[0]),
                        problem,
                        "write it as 7, chr7 or X",
                    ));
                }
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
            let id = self.sample.map_or(Ok(&*file_sample), |column| self.columns.id(row, cells, column))?;
            let sample = samples.number(id);
            of_sample.resize_with(samples.ids.len(), Vec::new);
            let mut value = self.columns.number(row, cells, self.values[0], self.decimal)?;
            for &allele in &self.values[1..] {
                value += self.columns.number(row, cells, allele, self.decimal)?;
            }
            of_sample[sample].push((Span { chromosome, start, end }, value));
            Ok(())
        })?;
        if of_sample.is_empty() {
            let remedy = "name the chromosomes as 7, chr7, X or 23";
            return Err(Error::input(source.path, "it has no segment on a human chromosome", remedy));
        }
        let names: Vec<String> = self.values.iter().map(|&column| self.columns.name(column)).collect();
        source.notes.push(format!("copy-number segments, with their values in column {}", names.join(" + ")));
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
