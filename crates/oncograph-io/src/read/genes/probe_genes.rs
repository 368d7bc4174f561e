//! Which genes each probe measures: Illumina's manifest, Xena's probeMap, a GEO platform, or two columns.

use foldhash::HashMap;
use oncograph_core::data::name_key;

use crate::gene_ids::without_design;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::heading::names_features;
use crate::read::text::number::is_missing;
use crate::read::text::source::{Block, MAX_STREAMED_BYTES, Source};
use crate::read::{Loaded, quote};
use crate::{Error, Readable, Result};

const PROBE: &[&str] = &["ilmnid", "probe", "probeid", "id", "compositeelementref", "cpg", "name"];
const GENE: &[&str] =
    &["ucscrefgenename", "gene", "genes", "genesymbol", "genesuniq", "genename", "genenames", "symbol"];

/// For each probe, its genes as the table lists them. EPIC v2's probes go by their CpG, without `_TC21`.
pub type ProbeGenes = HashMap<String, String>;

/// Reads a table of probes and their genes. A probe may have several rows, or several genes in one cell.
pub fn probe_genes(input: &(impl Readable + ?Sized)) -> Result<Loaded<ProbeGenes>> {
    let mut source = Source::open(input, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    let genes = read(&mut source, first)?;
    Ok(source.finish(genes))
}

pub fn is_manifest(text: &str) -> bool {
    text.lines().take(20).any(|line| line.trim_start_matches('"').starts_with("[Assay]"))
}

fn read(source: &mut Source, mut first: Block) -> Result<ProbeGenes> {
    if is_manifest(&first.text) {
        source.skip_past(&mut first, "[Assay]")?;
        source.end_at("[Controls]", &mut first);
        source.notes.push("Illumina's manifest".into());
    }
    if first.text.starts_with('^') {
        source.skip_past(&mut first, "!platform_table_begin")?;
        source.end_at("!platform_table_end", &mut first);
        source.notes.push("a GEO platform".into());
    }
    let mut head = Head::find(source, &first)?;
    let is_name = |cell: &str| names_features(cell) || [PROBE, GENE].concat().contains(&&*name_key(cell));
    let has_header =
        head.first.cells.iter().any(|cell| is_name(cell)) || head.use_commented_header(&mut source.notes);
    let columns = if has_header { Columns::named(&head, &mut source.notes) } else { Columns::unnamed(&head) };
    let probe = columns.find(PROBE).unwrap_or(head.margin());
    let other = (columns.names.len() == 2).then(|| 1 - probe);
    let Some(gene) = other.or(columns.find(GENE)).filter(|&gene| gene != probe) else {
        let problem = format!("{} names no column of genes", quote(head.first.row.text));
        let remedy = "give a table with a column `gene` or `UCSC_RefGene_Name`, or with two columns";
        return Err(head.dialect.fault(head.first.row, None, problem, remedy));
    };
    let mut genes = ProbeGenes::default();
    columns.each_row(source, first, |_, cells| {
        if cells[probe].is_empty() {
            return Ok(());
        }
        for gene in genes_in(&cells[gene]) {
            let listed = genes.entry(without_design(&cells[probe]).to_owned()).or_default();
            if !listed.split(';').take(100).any(|known| known == gene) {
                listed.extend([if listed.is_empty() { "" } else { ";" }, gene]);
            }
        }
        Ok(())
    })?;
    if genes.is_empty() {
        return Err(Error::input(source.path, "no probe in it has a gene", "check its column of genes"));
    }
    source.notes.push(format!("probes are in column {}, their genes in column {}", probe + 1, gene + 1));
    Ok(genes)
}

/// The distinct genes of a cell such as `TP53;TP53;WRAP53` or `DDR1 /// MIR4640`.
pub fn genes_in(cell: &str) -> Vec<&str> {
    let names = cell.split([';', ',']).flat_map(|part| part.split("///")).map(str::trim);
    let mut genes: Vec<&str> = names.filter(|name| !is_missing(name) && *name != "---").collect();
    genes.sort_unstable();
    genes.dedup();
    genes
}
