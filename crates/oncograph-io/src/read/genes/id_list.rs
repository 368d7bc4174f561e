//! A list of genes.

use foldhash::HashSet;

use crate::read::text::dialect::used_width;
use crate::read::text::head::Head;
use crate::read::text::number::is_missing;
use crate::read::text::source::Source;
use crate::read::{Loaded, quote};
use crate::{Error, Readable, Result};

/// Headers of a column of genes, in lower case and without punctuation, the best first. `x` is R's for a vector.
const HEADERS: [&str; 17] = [
    "symbol",
    "genesymbol",
    "hugosymbol",
    "hgncsymbol",
    "gene",
    "genes",
    "genename",
    "geneid",
    "ensemblgeneid",
    "ensembl",
    "entrezgeneid",
    "entrez",
    "feature",
    "seed",
    "seeds",
    "id",
    "x",
];
const REMEDY: &str = "give one gene on each line, or a table with a column named gene or symbol";

/// Reads distinct ids: one on each line, all on one line, or a table's column named like `gene` or `symbol`.
pub fn id_list(input: &(impl Readable + ?Sized)) -> Result<Loaded<Vec<String>>> {
    let path = input.path();
    let (mut source, block) = Source::whole(input)?;
    let head = Head::find(&mut source, &block)?;
    let (dialect, first) = (head.dialect, head.first.row);
    let is_plain = !head.rest.is_empty() && head.rest.iter().all(|record| used_width(&record.cells) == 1);
    // Above a plain list, a header such as `Gene symbol` is one name, though it seems to have a separator.
    let names = if is_plain { vec![first.text.to_owned()] } else { head.names(&mut source.notes) };
    let key = |name: &String| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let column = HEADERS.iter().find_map(|header| names.iter().position(|name| key(name) == *header));
    if let Some(column) = column {
        source.notes.push(format!("the genes are in the column {}", quote(&names[column])));
    }
    let mut ids = Vec::new();
    for row in dialect.data_rows(&block).filter(|row| row.line >= first.line + usize::from(column.is_some()))
    {
        let cells = dialect.cells(row)?;
        match column {
            Some(column) => {
                dialect.check_width(row, &cells, names.len())?;
                ids.push(cells[column].clone());
            }
            None if head.rest.is_empty() || used_width(&cells) == 1 => ids.extend(cells),
            None => {
                return Err(dialect.fault(
                    row,
                    None,
                    "there are several columns, and none is named as the genes'",
                    REMEDY,
                ));
            }
        }
    }
    let mut seen = HashSet::default();
    let ids: Vec<String> =
        ids.iter().filter(|id| !is_missing(id) && seen.insert(*id)).map(|id| id.to_string()).collect();
    if ids.is_empty() {
        return Err(Error::input(path, "it lists no genes", REMEDY));
    }
    Ok(source.finish(ids))
}
