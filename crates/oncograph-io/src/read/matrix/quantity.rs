//! Which of several columns holds the values: one table of the names that tools use, and one rule.

use oncograph_core::data::name_key;

use super::LayerOptions;
use super::annotations::is_annotation;
use crate::Result;
use crate::read::quote;
use crate::read::text::head::Head;
use crate::read::text::number::{is_missing, is_number};
use crate::words::list;

// Each list has names without letter case and punctuation, the preferred one first.

/// STAR, RSEM, TCGA, GDC's miRNAs, Salmon, kallisto, and tables made from them.
const COUNTS: &str =
    "unstranded expectedcount rawcount rawcounts readcount readcounts numreads estcounts counts count";
/// The same tools, Illumina's arrays, MaxQuant, and GDC's methylation, proteins and copy number of genes.
const NORMALISED: &str = "tpmunstranded tpm scaledestimate normalizedcount readspermillionmirnamapped fpkm rpkm \
    cpm betavalue avgbeta beta avgsignal lfqintensity proteinexpression copynumber";
/// What tools write beside the values. It is read only if it is asked for.
const AUXILIARY: &str = "detectionpval detectionpvalue detectionp detection pval pvalue abscall signala signalb \
    methylatedsignal unmethylatedsignal signalred signalgrn intensity ibaq avgnbeads avgnbeadsa avgnbeadsb \
    beadstderr beadstderra beadstderrb beadstdev narrays arraystdev minsignal maxsignal strandedfirst \
    strandedsecond fpkmunstranded fpkmuqunstranded mincopynumber maxcopynumber effectivelength efflength";
/// Parts of the names of columns that count probes, or measure one allele or the quality of a call.
const AUXILIARY_PARTS: &str = "minor major baf pval probes mark snps bins points";

/// A column that may hold the values, and what it is called.
pub type Candidate<'a> = (usize, &'a str);

/// The known quantities, in the order in which a layer wants them.
pub fn preferred(options: LayerOptions) -> impl Iterator<Item = &'static str> + use<> {
    let lists = if options.wants_normalised { [NORMALISED, COUNTS] } else { [COUNTS, NORMALISED] };
    lists.into_iter().flat_map(str::split_whitespace)
}

/// Whether a name is that of a quantity, and so of no sample.
pub fn is_quantity(name: &str) -> bool {
    static KEYS: std::sync::LazyLock<foldhash::HashSet<&str>> = std::sync::LazyLock::new(|| {
        [COUNTS, NORMALISED, AUXILIARY].into_iter().flat_map(str::split_whitespace).collect()
    });
    name.len() < 40 && KEYS.contains(&*name_key(name))
}

/// Whether a column describes the values or their rows.
pub fn is_auxiliary(name: &str) -> bool {
    let key = name_key(name);
    AUXILIARY.split_whitespace().any(|known| known == key)
        || AUXILIARY_PARTS.split_whitespace().any(|part| key.contains(part))
        || is_annotation(&key)
}

/// The columns of numbers or of known quantities, but for those that are `taken`.
pub fn candidates<'n>(head: &Head, names: &'n [String], taken: &[usize]) -> Vec<Candidate<'n>> {
    let has_values = |&(column, name): &Candidate| {
        let (words, numbers): (Vec<&str>, Vec<&str>) =
            head.column(column).filter(|cell| !is_missing(cell)).partition(|cell| !is_number(cell));
        is_quantity(name) || (words.len() <= numbers.len() && !head.is_blank(column))
    };
    let columns = names.iter().map(String::as_str).enumerate();
    columns.filter(|(column, _)| !taken.contains(column)).filter(has_values).collect()
}

/// The column that was asked for, by name or number; or else the first with a known name; or else the only one that
/// can hold values. Its place in the table never decides.
pub fn choose<'k>(
    head: &Head,
    candidates: &[Candidate],
    known: impl IntoIterator<Item = &'k str>,
    asked: Option<&str>,
) -> Result<usize> {
    let plain: Vec<_> = candidates.iter().filter(|(_, name)| !is_auxiliary(name)).collect();
    let chosen = match asked {
        Some(asked) => named(candidates, &name_key(asked)).or_else(|| {
            candidates.iter().map(|&(column, _)| column).find(|column| asked.parse() == Ok(column + 1))
        }),
        None => known
            .into_iter()
            .find_map(|key| named(candidates, key))
            .or_else(|| (plain.len() == 1).then(|| plain[0].0)),
    };
    chosen.ok_or_else(|| {
        let problem = match asked {
            Some(name) => format!("it has no column of values called {}", quote(name)),
            None => "it is not plain which column holds the values".into(),
        };
        let spelled = |&(column, name): &Candidate| match name {
            "" => (column + 1).to_string(),
            name => quote(name),
        };
        let remedy = match candidates {
            [] => "give a table with a column of numbers".into(),
            _ => format!("give ⟨value_column⟩ one of {}", list(candidates.iter().map(spelled), 20)),
        };
        head.dialect.fault(head.first.row, None, problem, &remedy)
    })
}

/// The candidate with this name, given without letter case and punctuation.
pub fn named(candidates: &[Candidate], key: &str) -> Option<usize> {
    candidates.iter().find(|(_, name)| name_key(name) == key).map(|&(column, _)| column)
}

/// A header such as `S01.AVG_Beta` or `TPM_S01` as its sample and its quantity. Either may be empty.
pub fn split(header: &str) -> (&str, &str) {
    const MARKS: [char; 5] = ['.', '_', ' ', '-', ':'];
    // R and pandas number a name that repeats.
    let unnumbered = header.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('.');
    if let Some(quantity) = unnumbered.into_iter().chain([header]).find(|name| is_quantity(name))
        && (quantity == header || is_auxiliary(quantity))
    {
        return ("", quantity);
    }
    let cuts = || header.match_indices(MARKS).map(|(at, _)| (&header[..at], &header[at + 1..]));
    // No quantity has a digit, which spares most sample ids the look-up.
    let fits = |&(_, quantity): &(&str, &str)| {
        !quantity.contains(|c: char| c.is_ascii_digit()) && is_quantity(quantity)
    };
    let found =
        cuts().chain(cuts().map(|(left, right)| (right, left))).filter(fits).max_by_key(|cut| cut.1.len());
    found
        .map_or((header, ""), |(sample, quantity)| (sample.trim_matches(MARKS), quantity.trim_matches(MARKS)))
}

/// The columns of a table in which each sample has several, by their quantity.
pub struct Groups<'n> {
    /// Each quantity as it is first written, and its columns with their samples.
    pub groups: Vec<(&'n str, Vec<(usize, &'n str)>)>,
}

impl<'n> Groups<'n> {
    /// `None` unless two quantities have a column for each sample, or one is a detection p-value or Illumina's.
    pub fn of(names: &'n [String], columns: &[usize]) -> Option<Self> {
        let mut groups = Vec::<(&str, Vec<_>)>::new();
        for &column in columns {
            let (sample, quantity) = split(&names[column]);
            let is_same = |known: &str| known == quantity || name_key(known) == name_key(quantity);
            match groups.iter_mut().find(|(known, _)| is_same(known)) {
                Some((_, members)) => members.push((column, sample)),
                None => groups.push((quantity, vec![(column, sample)])),
            }
        }
        let has = |start: &str| groups.iter().any(|(quantity, _)| name_key(quantity).starts_with(start));
        let (has_detection, is_illumina) = (has("detection"), has("avg"));
        if is_illumina {
            groups.retain(|(quantity, _)| !quantity.is_empty());
        }
        let samples = groups.iter().map(|(_, members)| members.len()).max()?;
        groups.retain(|(_, members)| members.len() == samples || 2 * members.len() > samples + 1);
        // `IFN_alpha` and `IFN_beta` are two samples, and so are `A` and `A_beta`.
        let mut rosters =
            groups.iter().filter(|(quantity, _)| name_key(quantity) != "beta").map(|(_, members)| {
                members.iter().map(|&(_, sample)| sample).collect::<std::collections::BTreeSet<_>>()
            });
        let has_p_values =
            has_detection || groups.iter().any(|(quantity, _)| name_key(quantity).starts_with("pval"));
        let are_several =
            groups.len() > 1 && rosters.next().is_some_and(|first| rosters.any(|other| other == first));
        (are_several || has_p_values || is_illumina).then_some(Self { groups })
    }

    /// Each quantity, at its first column.
    pub fn candidates(&self) -> Vec<Candidate<'n>> {
        self.groups.iter().map(|(quantity, members)| (members[0].0, *quantity)).collect()
    }
}
