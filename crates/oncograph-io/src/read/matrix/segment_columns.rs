//! Which columns of a table of segments are what, as callers and portals name them.

use oncograph_core::data::name_key;

use super::annotations::{CHROMOSOME, END, START, annotation_columns};
use super::quantity::{self, Candidate, Groups};
use super::{LayerOptions, Layout};
use crate::Result;
use crate::genome::chromosome;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::heading::names_features;
use crate::read::text::number::Decimal;

const SAMPLE: &[&str] = &[
    "sample",
    "sampleid",
    "samplename",
    "tumorsamplebarcode",
    "barcode",
    "gdcaliquot",
    "gdcaliquotid",
    "modelid",
    "depmapid",
    "patientid",
    "patient",
    "id",
];
/// DNAcopy and the portals, GISTIC, CNVkit, GATK, TITAN, ichorCNA and Battenberg.
const LOG_RATIOS: &str = "segmentmean segmean segcn log2 log2ratio logratio log2copyratio meanlog2copyratio \
    log2copyratioposterior50 medianlogr segmedianlogr logr mean value";
/// GDC and PURPLE, PCAWG, FACETS, Sequenza and ABSOLUTE.
const TOTALS: &str = "copynumber totalcopynumber totalcn cntotal tcnem tcn cnt modaltotalcn cn";
/// The copies of the two alleles, which add up to the total.
const ALLELES: &[[&str; 2]] = &[
    ["nmajor", "nminor"],
    ["majorcn", "minorcn"],
    ["majorcopynumber", "minorcopynumber"],
    ["nmaj", "nmin"],
    ["major", "minor"],
    ["na", "nb"],
    ["modala1", "modala2"],
];

/// Where a table of segments has what.
pub struct SegmentColumns<'p> {
    pub columns: Columns<'p>,
    /// A file of one sample may lack this.
    pub sample: Option<usize>,
    pub span: [usize; 3],
    /// The value is the sum of these columns.
    pub values: Vec<usize>,
    pub decimal: Decimal,
}

/// The columns that are named as chromosome, start and end.
pub fn span_columns(names: &[String]) -> Option<[usize; 3]> {
    let keys: Vec<String> = names.iter().take(64).map(|name| name_key(name)).collect();
    let find = |known: &[&str]| known.iter().find_map(|known| keys.iter().position(|key| key == known));
    Some([find(CHROMOSOME)?, find(START)?, find(END)?])
}

impl<'p> SegmentColumns<'p> {
    /// Finds the columns by name, or else in IGV's order: sample, chromosome, start, end.
    pub fn recognise(head: &Head<'_, 'p>, options: LayerOptions) -> Result<Option<Self>> {
        let is_stated = options.layout == Some(Layout::Segments);
        if options.layout.is_some() && !is_stated {
            return Ok(None);
        }
        let bare = bare_span(head, is_stated);
        let columns =
            if bare.is_some() { Columns::unnamed(head) } else { Columns::named(head, &mut Vec::new()) };
        let names = &columns.names;
        let by_order = (is_stated && names.len() >= 5).then_some([1, 2, 3]);
        let Some(span) = bare.or_else(|| span_columns(names)).or(by_order) else { return Ok(None) };

        let left = span[0].checked_sub(1).filter(|&left| !head.is_blank(left));
        let left = left.filter(|&left| repeats(head, left) || !head.may_be_index(left, &names[left]));
        let named_sample = columns.find(SAMPLE);
        let sample = named_sample.or(left);
        let taken: Vec<usize> = span.into_iter().chain(sample).collect();
        let candidates = quantity::candidates(head, names, &taken);
        let known = known_values(&columns).or_else(|| after_markers(head, &candidates));
        // Genes with their positions have this shape too, but their ids do not repeat.
        let is_segmented = match sample {
            Some(sample) if name_key(&names[sample]).starts_with("gene") => false,
            Some(sample) if repeats(head, sample) => true,
            _ if candidates.iter().all(|(_, name)| quantity::is_auxiliary(name)) => true,
            Some(sample) if named_sample.is_some() => known.is_some() || name_key(&names[sample]) != "id",
            Some(sample) => known.is_some() && !names_features(&names[sample]),
            None => known.is_some() || !names.iter().any(|name| names_features(name)),
        };
        if !(is_stated || bare.is_some() || is_segmented) {
            return Ok(None);
        }
        let choose = |asked| quantity::choose(head, &candidates, [], asked);
        let values = match (options.value_column, known) {
            (Some(asked), _) => asked.split('+').map(|name| choose(Some(name))).collect::<Result<_>>()?,
            (None, Some(known)) => known,
            (None, None) => vec![choose(None)?],
        };
        let decimal = Decimal::of(values.iter().chain(&span[1..]).flat_map(|&at| head.column(at)));
        Ok(Some(Self { columns, sample, span, values, decimal }))
    }

    /// Whether the values are numbers of copies, and not log ratios.
    pub fn counts_copies(&self) -> bool {
        let key = name_key(&self.columns.names[self.values[0]]);
        self.values.len() > 1 || TOTALS.split_whitespace().any(|total| total == key)
    }
}

fn known_values(columns: &Columns) -> Option<Vec<usize>> {
    let keys: Vec<&str> = [LOG_RATIOS, TOTALS].into_iter().flat_map(str::split_whitespace).collect();
    let alleles = |pair: &[&str; 2]| pair.iter().map(|&key| columns.find(&[key])).collect();
    columns.find(&keys).map(|column| vec![column]).or_else(|| ALLELES.iter().find_map(alleles))
}

/// GISTIC's input has no header, and after the span a count of markers and then a log ratio.
fn after_markers(head: &Head, candidates: &[Candidate]) -> Option<Vec<usize>> {
    let [(markers, ""), (ratio, "")] = *candidates else { return None };
    let count = |cell: &str| cell.parse::<f64>().ok().filter(|count| *count >= 0.0 && count.fract() == 0.0);
    let cells = |column: usize| head.column(column).chain(head.first.cells.get(column).map(|cell| &**cell));
    // The copies of one allele are few, and the frequency of the other follows them in some tables.
    let are_markers = cells(markers).all(|cell| count(cell).is_some())
        && (cells(markers).any(|cell| count(cell) > Some(50.0))
            || cells(ratio).any(|cell| cell.starts_with('-')));
    (are_markers && cells(ratio).any(|cell| count(cell).is_none() && cell != "NA")).then(|| vec![ratio])
}

/// Where a table without a header has its spans: after the sample, or first.
fn bare_span(head: &Head, is_stated: bool) -> Option<[usize; 3]> {
    let is_span_at = |at: &usize| {
        let mut rows = [&head.first].into_iter().chain(&head.rest);
        let span = |cells: &[std::borrow::Cow<str>]| {
            let [start, end] = [1, 2].map(|next| cells.get(at + next)?.parse::<f64>().ok());
            Some((chromosome(cells.get(*at)?).is_some(), start?, end?))
        };
        let is_first = span(&head.first.cells).is_some_and(|(is_placed, ..)| is_placed);
        // A matrix of counts without a header may start with such a row too, but does not go on like it.
        is_first
            && head.first.cells.len() > at + 3
            && (is_stated
                || rows.all(|row| {
                    span(&row.cells)
                        .is_some_and(|(_, start, end)| start <= end && end >= 1e4 && end.fract() == 0.0)
                }))
    };
    [head.margin() + 1, head.margin()].into_iter().find(is_span_at).map(|at| [at, at + 1, at + 2])
}

/// Whether the ids of a column come back, as those of samples with several segments do.
fn repeats(head: &Head, column: usize) -> bool {
    2 * head.column(column).collect::<foldhash::HashSet<_>>().len() <= head.rest.len()
}

/// Whether a header shows more than a matrix: places on the genome, or several columns for each sample.
pub fn is_more_than_a_matrix(names: &[String]) -> bool {
    let is_annotated = annotation_columns(names);
    let others: Vec<usize> = (0..names.len()).filter(|&column| !is_annotated[column]).collect();
    (names.len() < 50 && span_columns(names).is_some()) || Groups::of(names, &others).is_some()
}
