//! Which genes each miRNA targets: miRTarBase, or any table with a column of each.

use std::collections::BTreeSet;

use oncograph_core::data::{EdgeList, name_key};

use crate::mirna_ids::is_mirna;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::heading::names_nodes;
use crate::read::text::number::is_missing;
use crate::read::text::source::{MAX_STREAMED_BYTES, Source};
use crate::read::{Loaded, quote};
use crate::{Error, Readable, Result};

const MIRNA: &[&str] = &["mirna", "maturemirnaid", "mirnaid", "mirnaname", "microrna", "mir"];
const GENE: &[&str] = &["targetgene", "targetsymbol", "genesymbol", "target", "gene", "symbol", "geneid"];
const SPECIES: [&[&str]; 2] = [&["speciesmirna", "species"], &["speciestargetgene"]];

/// Reads a table of miRNAs and their targets as distinct edges from the one to the other.
///
/// Where the table names species, only human rows are kept.
pub fn mirna_targets(input: &(impl Readable + ?Sized)) -> Result<Loaded<EdgeList>> {
    let path = input.path();
    let mut source = Source::open(input, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    let head = Head::find(&mut source, &first)?;
    let is_name = |cell: &str| names_nodes(cell) || [MIRNA, GENE].concat().contains(&&*name_key(cell));
    let columns = if head.first.cells.iter().any(|cell| is_name(cell)) {
        Columns::named(&head, &mut source.notes)
    } else {
        Columns::unnamed(&head)
    };
    let by_content = (0..columns.names.len()).find(|&column| head.column(column).any(is_mirna));
    let mirna = columns.find(MIRNA).or(by_content).unwrap_or(0);
    let other = (columns.names.len() == 2).then(|| 1 - mirna);
    let Some(gene) = other.or(columns.find(GENE)).filter(|&gene| gene != mirna) else {
        let problem = format!("{} names no column of target genes", quote(head.first.row.text));
        let remedy = "give two columns, or name them `miRNA` and `Target Gene`";
        return Err(head.dialect.fault(head.first.row, None, problem, remedy));
    };
    let species: Vec<usize> = SPECIES.iter().filter_map(|keys| columns.find(keys)).collect();

    let support = columns.find(&["supporttype"]);
    let (mut pairs, mut foreign, mut refuted) = (BTreeSet::new(), 0, 0);
    columns.each_row(&mut source, first, |_, cells| {
        let is_human =
            |&column: &usize| matches!(&*name_key(&cells[column]), "homosapiens" | "hsa" | "human" | "9606");
        if !species.iter().all(is_human) {
            foreign += 1;
        } else if support.is_some_and(|column| name_key(&cells[column]).starts_with("nonfunctional")) {
            refuted += 1;
        } else if !is_missing(&cells[mirna]) && !is_missing(&cells[gene]) {
            pairs.insert((cells[mirna].to_string(), cells[gene].to_string()));
        }
        Ok(())
    })?;
    if pairs.is_empty() {
        return Err(Error::input(path, "it has no human miRNA with a target", "give the table for humans"));
    }
    source.notes.push(format!("miRNAs are in column {}, their targets in column {}", mirna + 1, gene + 1));
    if refuted > 0 {
        source
            .notes
            .push(format!("rows whose experiment found no effect (Non-Functional MTI), left out: {refuted}"));
    }
    if foreign > 0 {
        source.notes.push(format!("rows of other species, left out: {foreign}"));
    }
    Ok(source.finish(EdgeList::from_pairs(pairs.iter().map(|(mirna, gene)| (&**mirna, &**gene)))))
}
