use std::convert::Infallible;
use std::fmt;
use std::fmt::Debug;
use std::str::FromStr;

use oncograph_core::data::{EdgeList, Matrix};
use oncograph_core::patient::{Reference, background};
use oncograph_core::{Error, Result, ensure, unsuitable};
use oncograph_io::gene_ids::{GeneIndex, describe};
use oncograph_io::words::{count, thousands};
use oncograph_io::{Input, read};
use oncograph_results::statements::Source;

use crate::cohort::{Cohort, require_overlap};
use crate::job::Job;
use crate::settings::text_setting;

/// The gene pairs that patients' networks are made of.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Background {
    /// Pairs that correlate among the patients and not in the reference.
    #[default]
    Cancer,
    /// Pairs that correlate over patients and reference together, and not in the reference.
    Pooled,
    /// The study's protein interactions.
    String,
    /// Every pair of usable genes.
    All,
    /// An edge list.
    File(Input),
}

impl Background {
    /// What a finding calls it.
    pub(super) fn source(&self) -> Source {
        match self {
            Self::File(input) => Source::from(&**input),
            named => Source::built_in(named),
        }
    }

    /// Whether the pairs are found in the patients' own data.
    pub(super) fn is_learned(&self) -> bool {
        matches!(self, Self::Cancer | Self::Pooled)
    }

    /// The pairs, as positions among the reference's genes; an error if there are none.
    pub(super) fn pairs(
        &self,
        cohort: &Cohort,
        reference: &Reference,
        patients: impl FnOnce() -> Matrix,
        min_r: f64,
        job: &Job,
    ) -> Result<Vec<[u32; 2]>> {
        let pairs = match self {
            Self::Cancer => background::cancer(patients(), reference, min_r, job)?,
            Self::Pooled => background::pooled(patients(), reference, min_r, job)?,
            Self::All => return Err(unsuitable!("all pairs are too many to list")),
            Self::String => return noted_pairs(cohort, cohort.interactions()?, reference),
            Self::File(path) if path.data.is_none() && !read::file_of(path).exists() => {
                let remedy = "give ⟨background⟩ as cancer, pooled, string, all or the path of an edge list";
                return Err(Error::input(path, "there is no such file or background", remedy));
            }
            Self::File(path) => {
                return noted_pairs(cohort, cohort.edges_in(path)?, reference);
            }
        };
        ensure!(
            !pairs.is_empty(),
            "the {self} background is empty: no pair of genes has |r| above {min_r} without having it among the \
             normals too; lower ⟨min_r⟩, or use ⟨background⟩ string"
        );
        Ok(pairs)
    }
}

fn noted_pairs(cohort: &Cohort, named: (EdgeList, Source), reference: &Reference) -> Result<Vec<[u32; 2]>> {
    let pairs = measured_pairs(&named, reference)?;
    let (kept, listed) = (count(pairs.len(), "distinct edge"), thousands(named.0.edges.len()));
    cohort.note(format!("{}: {kept} of the {listed} listed join two usable genes", named.1.name));
    Ok(pairs)
}

/// The edges of a named list that join two of the reference's genes; an error if there are none.
pub(crate) fn measured_pairs(
    (list, Source { name, .. }): &(EdgeList, Source),
    reference: &Reference,
) -> Result<Vec<[u32; 2]>> {
    let found = GeneIndex::new(reference.genes()).find_all(&list.nodes);
    require_overlap(
        &found,
        (name, &list.nodes),
        ("the usable part of the expression matrix", reference.genes()),
    )?;
    let measured = |&(a, b): &(u32, u32)| Some([found[a as usize]? as u32, found[b as usize]? as u32]);
    let pairs = background::given(list.edges.iter().filter_map(measured).collect(), reference);
    ensure!(
        !pairs.is_empty(),
        "no edge of {name} joins two usable genes of the expression matrix, which has {}; give edges between those",
        describe(reference.genes())
    );
    Ok(pairs)
}

impl FromStr for Background {
    type Err = Infallible;

    fn from_str(text: &str) -> std::result::Result<Self, Infallible> {
        let mut named = [Self::Cancer, Self::Pooled, Self::String, Self::All].into_iter();
        Ok(named
            .find(|known| known.to_string().eq_ignore_ascii_case(text))
            .unwrap_or(Self::File(text.into())))
    }
}

impl fmt::Display for Background {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancer => f.write_str("cancer"),
            Self::Pooled => f.write_str("pooled"),
            Self::String => f.write_str("string"),
            Self::All => f.write_str("all"),
            Self::File(path) => write!(f, "{}", path.display()),
        }
    }
}

text_setting!(Background, Input, |background| if let Self::File(input) = background {
    Some(input)
} else {
    None
});
