//! STRING's links name proteins, and its info file gives their genes.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use oncograph_core::data::EdgeList;

use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::source::{MAX_STREAMED_BYTES, Source};
use crate::read::{Loaded, quote};
use crate::{Error, Result};

/// The score from which STRING calls a link's confidence high.
pub const DEFAULT_MIN_SCORE: f64 = 0.7;

/// Whether an id is a taxon, a point and a protein: `9606.ENSP00000269305`.
pub fn is_protein(id: &str) -> bool {
    id.split_once('.').is_some_and(|(taxon, protein)| {
        taxon.parse::<u32>().is_ok() && protein.starts_with(|c: char| c.is_ascii_alphabetic())
    })
}

/// The gene of each protein.
pub struct Names {
    path: PathBuf,
    loaded: Loaded<HashMap<String, String>>,
}

impl Names {
    /// Reads the named info file, or else the one beside the links.
    pub fn for_links(links: &Path, named: Option<&Path>) -> Result<Self> {
        let path = named.map(Path::to_owned).or_else(|| beside(links)).ok_or_else(|| {
            let problem =
                "these STRING links name proteins, and there is not just one `protein.info` file beside them";
            Error::input(
                links,
                problem,
                "name that file with ⟨string_info⟩, or get both with `oncograph fetch string`",
            )
        })?;
        let mut source = Source::open(&path, MAX_STREAMED_BYTES)?;
        let first = source.first_block()?;
        let mut head = Head::find(&mut source, &first)?;
        if head.first.cells.iter().any(|cell| is_protein(cell)) {
            head.use_commented_header(&mut source.notes);
        }
        let columns = Columns::named(&head, &mut source.notes);
        let protein = columns.find(&["stringproteinid", "proteinexternalid"]);
        let Some((protein, gene)) = protein.zip(columns.find(&["preferredname"])) else {
            let problem = "it lacks the columns `string_protein_id` and `preferred_name`";
            return Err(Error::input(&path, problem, "give STRING's `protein.info` file"));
        };
        let mut genes = HashMap::default();
        columns.each_row(&mut source, first, |_, cells| {
            genes.extend(
                (!cells[gene].is_empty()).then(|| (cells[protein].to_string(), cells[gene].to_string())),
            );
            Ok(())
        })?;
        let loaded = source.finish(genes);
        Ok(Self { path, loaded })
    }

    /// The hash of the info file.
    pub fn into_sha256(self) -> String {
        self.loaded.sha256
    }

    /// The same links between genes. Those of a protein without a name are left out.
    pub fn rename(&self, links: &EdgeList, notes: &mut Vec<String>) -> Result<EdgeList> {
        let genes: Vec<_> = links.nodes.iter().map(|protein| self.loaded.value.get(protein)).collect();
        let unnamed: Vec<_> = links.nodes.iter().zip(&genes).filter(|(_, gene)| gene.is_none()).collect();
        if 2 * unnamed.len() >= genes.len() {
            let (count, all, example) = (unnamed.len(), genes.len(), quote(unnamed[0].0));
            let problem = format!("it lacks {count} of the {all} linked proteins, such as {example}");
            return Err(Error::input(
                &self.path,
                problem,
                "give the whole info file of the same species and release",
            ));
        }
        notes.push(format!("genes are named by {} (SHA-256 {})", self.path.display(), self.loaded.sha256));
        notes.extend(
            (!unnamed.is_empty()).then(|| format!("proteins without a name, left out: {}", unnamed.len())),
        );
        let named = || {
            let scored = links.edges.iter().zip(links.scores.iter().flatten());
            scored
                .filter_map(|(&(a, b), &score)| Some(((&**genes[a as usize]?, &**genes[b as usize]?), score)))
        };
        let scores = Some(named().map(|(_, score)| score).collect());
        Ok(EdgeList { scores, ..EdgeList::from_pairs(named().map(|(pair, _)| pair)) })
    }
}

/// The info file in the folder of the links. Of several, that with the same species and release in its name.
fn beside(links: &Path) -> Option<PathBuf> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let release = |path: &Path| -> Vec<String> {
        let is_numbered = |part: &&str| part.trim_start_matches('v').parse::<u32>().is_ok();
        name(path).split('.').filter(is_numbered).map(str::to_owned).collect()
    };
    let folder = links.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let paths = folder.read_dir().ok()?.flatten().map(|entry| links.with_file_name(entry.file_name()));
    let mut found: Vec<_> =
        paths.filter(|path| name(path).contains("protein.info") && !name(path).starts_with('.')).collect();
    if found.len() > 1 {
        found.retain(|path| release(path) == release(links));
    }
    found.into_iter().min()
}
