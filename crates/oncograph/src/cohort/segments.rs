//! Copy-number segments as a layer of genes: which positions to use, and for which samples.

use std::path::Path;

use oncograph_core::data::{Barcode, Matrix, Tissue, pick};
use oncograph_core::prep::{Segments, Span};
use oncograph_io::genome::Genome;
use oncograph_io::{Input, builtin, read};

use oncograph_core::{Choice, Error, Result};

use super::Log;
use crate::study::Study;
use oncograph_io::words::{count, thousands};

/// Genes × the samples that an analysis can use, and the ids of the others. Half of TCGA's files is blood.
pub(super) fn for_cohort(
    path: &Path,
    segments: &Segments,
    study: &Study,
    log: &mut Log,
) -> Result<(Matrix, Vec<String>)> {
    let is_usable = |&sample: &usize| {
        let tissue = Barcode::parse(&segments.samples[sample]).map(|barcode| barcode.tissue());
        let may_be_chosen = study.reference_where.is_some() || !study.sample_types.is_empty();
        may_be_chosen || !matches!(tissue, Some(Tissue::Germline | Tissue::Other))
    };
    let (mut usable, mut others): (Vec<usize>, Vec<usize>) = (0..segments.samples.len()).partition(is_usable);
    if usable.is_empty() {
        usable.append(&mut others);
    }
    let matrix = to_genes(path, segments, &usable, study.genome, study.gtf.as_ref(), log)?;
    Ok((matrix, pick(&segments.samples, &others)))
}

/// Genes × `samples`, at the positions of a GTF file or of a build.
pub(crate) fn to_genes(
    path: &Path,
    segments: &Segments,
    samples: &[usize],
    genome: Option<Genome>,
    gtf: Option<&Input>,
    log: &mut Log,
) -> Result<Matrix> {
    let (genes, source) = match gtf {
        Some(gtf) => (log.read(gtf, read::gtf)?, gtf.display().to_string()),
        None => built_in_positions(path, segments, genome)?,
    };
    oncograph_io::memory::require("turning segments into genes", genes.len() * samples.len() * 8)?;
    let matrix = segments.to_genes(&genes, samples)?;
    if matrix.features().is_empty() {
        return Err(Error::input(
            path,
            format!("no segment overlaps a gene of {source}"),
            "check the coordinates",
        ));
    }
    let genes = count(matrix.features().len(), "gene");
    log.note(format!(
        "{}: segments became {genes}, by their length-weighted mean, on {source}",
        path.display()
    ));
    Ok(matrix)
}

fn built_in_positions(
    path: &Path,
    segments: &Segments,
    stated: Option<Genome>,
) -> Result<(Vec<(String, Span)>, String)> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let fits_neither = Genome::ALL.iter().all(|genome| genome.misfit(segments).is_some());
    let clues = [
        (stated, ""),
        (Genome::proved_by(segments), ", the only build that the coordinates fit"),
        (Genome::named_in(&name), ", as the file's name says"),
        (fits_neither.then_some(Genome::Hg19), ""),
    ];
    let Some((genome, why)) = clues.into_iter().find_map(|(genome, why)| Some((genome?, why))) else {
        let problem = "neither the segments nor the file's name prove which build of the genome they are on";
        return Err(Error::input(path, problem, "give ⟨genome⟩ hg19, ⟨genome⟩ hg38 or ⟨gtf⟩"));
    };
    if let Some(Span { chromosome, end, .. }) = genome.misfit(segments) {
        let end = thousands(end as usize);
        let problem = format!("a segment ends at {end} on chromosome {chromosome}, past its end in {genome}");
        let remedy = match fits_neither {
            true => "they fit neither hg19 nor hg38, so give the genes of their own build with ⟨gtf⟩",
            false => "give the other build with ⟨genome⟩",
        };
        return Err(Error::input(path, problem, remedy));
    }
    Ok((builtin::positions(genome), format!("{genome}{why}")))
}
