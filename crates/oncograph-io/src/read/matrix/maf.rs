//! Which rows of a table of variants are mutations that change a protein.

use oncograph_core::data::name_key;

use crate::read::text::columns::Columns;
use crate::read::text::dialect::Cell;
use crate::read::text::head::Head;

/// MAF, Xena, cBioPortal's download, VEP, DepMap and ANNOVAR.
const CLASS: &[&str] =
    &["variantclassification", "effect", "mutationtype", "consequence", "variantinfo", "exonicfuncrefgene"];
/// The classes of MAF, and the terms of the Sequence Ontology without `_variant`, that leave the protein as it is.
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
    "synonymous",
    "synonymoussnv",
    "synonymouscoding",
    "stopretained",
    "startretained",
    "incompleteterminalcodon",
    "3primeutr",
    "5primeutr",
    "upstreamgene",
    "downstreamgene",
    "upstream",
    "downstream",
    "intergenic",
    "intergenicregion",
    "intronic",
    "intragenic",
    "noncodingtranscript",
    "noncodingtranscriptexon",
    "noncodingexon",
    "nmdtranscript",
    "maturemirna",
    "regulatoryregion",
    "tfbindingsite",
    "splicepolypyrimidinetract",
    "splicedonorregion",
    "splicedonor5thbase",
];
/// Values of `Mutation_Status`. `Unknown` and an empty cell are taken for somatic, as most files have nothing else.
const NOT_SOMATIC: &[&str] =
    &["Wildtype", "Wild type", "None", "LOH", "Germline", "Uncalled", "Post-transcriptional modification"];

/// The columns that tell what a variant is.
pub struct Variants {
    class: Option<usize>,
    status: Option<usize>,
}

impl Variants {
    pub fn find(head: &Head, columns: &Columns) -> Self {
        // An `effect` may be the size of one.
        let class = CLASS.iter().filter_map(|&key| columns.find(&[key])).find(|&at| !head.is_numeric(at));
        Self { class, status: columns.find(&["mutationstatus"]) }
    }

    pub fn are_classed(&self) -> bool {
        self.class.is_some()
    }

    pub fn is_somatic(&self, cells: &[Cell]) -> bool {
        self.status.is_none_or(|at| !NOT_SOMATIC.iter().any(|status| status.eq_ignore_ascii_case(&cells[at])))
    }

    /// A variant may have several consequences, and is silent if all are.
    pub fn is_silent(&self, cells: &[Cell]) -> bool {
        // Most rows are missense, and are spared the look-up.
        let is_silent = |term: &str| {
            term != "Missense_Mutation" && SILENT.contains(&name_key(term).trim_end_matches("variant"))
        };
        self.class.is_some_and(|at| cells[at] == "." || cells[at].split([';', ',', '&']).all(is_silent))
    }
}
