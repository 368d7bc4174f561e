//! The sample that a file or a column stands for, where a tool has named it after its own files.

use std::path::Path;

use super::quantity;

/// What formats and tools put after a sample's name and a point.
const ENDINGS: &str = "gz zst txt tsv csv tab xlsx parquet seg cr.seg cns call.cns genes results normalized_results \
    rna_seq augmented_star_gene_counts out quantification mirnas isoforms mirbase21 mirnaseq sf maf bam sam cram \
    cel idat fastq fq sort srt sortedbycoord totranscriptome";
/// These may also follow an underscore, or be the whole name.
const WORDS: &str = "counts count htseq featurecounts rsem quant abundance salmon kallisto segments cncf sorted \
    markdup dedup rmdup aligned accepted_hits readspergene";
/// STAR joins these to the prefix that it is given.
const STAR: [&str; 2] = ["Aligned", "ReadsPerGene"];
/// The files that a table's columns may be named after.
const SOURCES: &str = "bam sam cram cel idat fastq fq sf results tab counts txt tsv";

/// A name without such endings. It is empty if the tool chose all of it, as in `quant.sf`.
fn stem(mut name: &str) -> &str {
    let without = |name: &str, (ending, is_word): (&str, bool)| {
        let (start, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        let is_apart = start.ends_with('.') || (is_word && (start.is_empty() || start.ends_with('_')));
        (if is_apart { end.eq_ignore_ascii_case(ending) } else { STAR.contains(&end) }).then_some(start.len())
    };
    let of = |list: &'static str, is_word| list.split_whitespace().map(move |ending| (ending, is_word));
    while let Some(end) =
        of(ENDINGS, false).chain(of(WORDS, true)).filter_map(|ending| without(name, ending)).min()
    {
        name = name[..end].trim_end_matches(['.', '_', '-']);
    }
    name
}

/// The stems of a path's parts, from the file upwards.
fn stems(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).map(stem).filter(|stem| !matches!(*stem, "" | "." | ".."))
}

/// The sample of a file that names none: the stem of its name, or else of its folder's.
pub fn sample_of_file(path: &Path) -> String {
    let whole = path.to_string_lossy();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    stems(&whole).next().or(name.split('.').next()).unwrap_or_default().to_owned()
}

/// The sample of each path: the nearest stem in which they are not all alike. `None` if two would share it.
pub fn of_paths(paths: &[String]) -> Option<Vec<String>> {
    let mut parts: Vec<_> = paths.iter().map(|path| stems(path)).collect();
    loop {
        let names: Vec<&str> = parts.iter_mut().map(Iterator::next).collect::<Option<_>>()?;
        match foldhash::HashSet::from_iter(&names).len() {
            distinct if distinct == names.len() => return Some(names.into_iter().map(Into::into).collect()),
            1 => {}
            _ => return None,
        }
    }
}

/// Whether a column is named after a file, as in `star/S01.sorted.bam` or `GSM1.CEL.gz`.
pub fn names_file(header: &str) -> bool {
    let ending = header.trim_end_matches(".gz").rsplit_once('.').map(|(_, ending)| ending);
    ending.is_some_and(|ending| SOURCES.split(' ').any(|known| known.eq_ignore_ascii_case(ending)))
}

/// The samples that a matrix's headers stand for, if all of them name files, or all add one quantity as in `S01_TPM`.
pub fn samples_in(headers: &[String]) -> Option<Vec<String>> {
    if headers.iter().all(|header| names_file(header)) {
        return of_paths(headers);
    }
    let (_, shared) = quantity::split(headers.first()?);
    let sample = |header: &String| match quantity::split(header) {
        (sample, quantity) if quantity == shared && !quantity.is_empty() && !sample.is_empty() => {
            Some(sample.into())
        }
        _ => None,
    };
    headers.iter().map(sample).collect()
}
