//! Whether a clinical column is an amount, a stage or categories, and its cells as numbers.

use oncograph_core::data::{Encoding, name_key};

use super::column::{ClinicalColumn, is_in, number};
use super::events::is_unknown;
use super::keys::label_key;
use oncograph_core::Result;
use oncograph_io::words::list;

/// A category with more levels than this is an id, or a column of numbers with a slip in it.
const MOST_LEVELS: usize = 100;
/// Up to this many different whole numbers are taken for codes.
const FEW_NUMBERS: usize = 12;
/// A column is of numbers or stages, with slips, if this share of its cells is.
const MOST_CELLS: f64 = 0.8;

/// The beginnings of words that name an amount or an order, and whole words that do.
const ORDERED: &str = "stage figo grade gleason score karnofsky performance node size count dose depth year month week \
    day cycle pack thick percent length weight height";
const ORDERED_WORDS: &str = "age ecog kps ps who t pt ct pn cn isup ipi iss clark breslow bmi time";
/// Words that name a code, however many values it has.
const CODES: &str = "batch plate site center centre hospital lane run pair id code cluster subtype cohort study platform \
    region group block flowcell chip slide";
/// What people write in a column of numbers or stages where they have none.
const NOT_KNOWN: &str = "pending tbd nd notdone notdetermined notassessed notevaluated notevaluable notstaged unstaged \
    notknown undetermined unspecified x gx";

/// What the study says a column is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stated {
    Categorical,
    Numeric,
}

/// The words of a header in lower case: `tumorGrade_2` has tumor and grade.
fn words(header: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in header.chars() {
        spaced.extend((last.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
        last = letter;
    }
    let words =
        [header, &spaced].into_iter().flat_map(|text| text.split(|letter: char| !letter.is_alphabetic()));
    words.map(str::to_lowercase).collect()
}

fn has_word(header: &str, known: &str) -> bool {
    words(header).iter().any(|word| known.split_whitespace().any(|known| known == word))
}

fn is_ordered_by_nature(header: &str) -> bool {
    let is_ordered = |word: &String| {
        word != "country"
            && word != "county"
            && ORDERED.split_whitespace().any(|stem| word.starts_with(stem) || word.ends_with(stem))
    };
    has_word(header, ORDERED_WORDS) || words(header).iter().any(is_ordered)
}

fn is_called_stage(column: &ClinicalColumn) -> bool {
    name_key(column.name).contains("stage") || name_key(column.name).contains("figo")
}

fn is_not_known(cell: &str) -> bool {
    is_unknown(cell) || name_key(cell).is_empty() || is_in(NOT_KNOWN, cell)
}

/// How a column should be read.
pub(super) fn encoding(
    column: &ClinicalColumn,
    stated: Option<Stated>,
    samples: &[usize],
) -> Result<Encoding> {
    let (levels, labels) = column.levels(samples)?;
    let mut sizes = vec![0; levels.len()];
    labels.iter().flatten().for_each(|&label| sizes[label] += 1);
    let known: Vec<(&String, usize)> =
        levels.iter().zip(sizes).filter(|(level, _)| !is_not_known(level)).collect();
    let cells = known.iter().map(|(_, size)| size).sum::<usize>();
    let are_mostly = |is_such: &dyn Fn(&str) -> bool| {
        let such = known.iter().filter(|(level, _)| is_such(level)).map(|(_, size)| size).sum::<usize>();
        such as f64 >= MOST_CELLS * cells as f64
    };
    let is_number = |level: &str| number(level).is_some();
    let is_stage = |level: &str| stage(level, is_called_stage(column)).is_some();
    let has_stage_words = known.iter().any(|(level, _)| !is_number(level) && is_stage(level));
    if stated != Some(Stated::Categorical) {
        if has_stage_words && are_mostly(&is_stage) {
            return Ok(Encoding::Stage);
        }
        let numbers: Vec<(f64, usize)> =
            known.iter().filter_map(|(level, size)| Some((number(level)?, *size))).collect();
        if stated == Some(Stated::Numeric) {
            return Ok(Encoding::Numeric);
        }
        if are_mostly(&is_number) && !are_codes(column, &numbers)? {
            refuse_codes_for_unknown(column, &numbers)?;
            return Ok(Encoding::Numeric);
        }
    }
    if levels.len() > MOST_LEVELS.min(samples.len() / 2).max(2) && stated.is_none() {
        let problem =
            format!("the covariate `{}` has {} categories ({})", column.name, levels.len(), list(&levels, 3));
        let remedy = "merge them; if it names the patient, give it as ⟨patient⟩; or say what it is with ⟨categorical⟩ or ⟨numeric⟩";
        return Err(column.fault(problem, remedy));
    }
    Ok(Encoding::Categories(levels))
}

/// Whether numbers, each with how often it stands, are the codes of categories. A slope over a batch coded 1, 2, 3 would
/// leave the batch in, while categories over an amount cost only a little power.
fn are_codes(column: &ClinicalColumn, numbers: &[(f64, usize)]) -> Result<bool> {
    // With two values, a slope is the same fit.
    if numbers.len() <= 2 || numbers.iter().any(|(number, _)| number.fract() != 0.0) {
        return Ok(false);
    }
    let is_called_code = has_word(column.name, CODES);
    if is_called_code != is_ordered_by_nature(column.name) {
        return Ok(is_called_code);
    }
    let repeats = 2 * numbers.len() <= numbers.iter().map(|(_, size)| size).sum();
    let is_run = numbers.windows(2).all(|pair| pair[1].0 == pair[0].0 + 1.0);
    // An amount has gaps in its tails, or values that only one patient has.
    if numbers.len() > FEW_NUMBERS && repeats && (is_run || numbers.iter().all(|&(_, size)| size > 1)) {
        let problem = format!(
            "the covariate `{}` has {} whole numbers that repeat, so it may be a code or an amount",
            column.name,
            numbers.len()
        );
        return Err(column.fault(problem, "say which with ⟨categorical⟩ or ⟨numeric⟩"));
    }
    Ok(numbers.len() <= FEW_NUMBERS && (repeats || (is_run && numbers[0].0 <= 1.0)))
}

/// Refuses a row of nines far from all other values, such as an age of 999 or a stage of 9.
fn refuse_codes_for_unknown(column: &ClinicalColumn, numbers: &[(f64, usize)]) -> Result<()> {
    let is_nines = |number: f64| [9.0, 99.0, 999.0, 9999.0, 99999.0].contains(&number.abs());
    let others = || numbers.iter().map(|(number, _)| *number).filter(|&number| !is_nines(number));
    let largest = others().map(f64::abs).fold(0.0, f64::max);
    let is_far = |number: f64| match number.abs() {
        _ if number < 0.0 && others().all(|other| other >= 0.0) => true,
        ..100.0 => (is_called_stage(column) || has_word(column.name, "grade ecog")) && number > 2.0 * largest,
        size => size > 5.0 * largest,
    };
    match numbers.iter().find(|&&(number, _)| largest > 0.0 && is_nines(number) && is_far(number)) {
        Some((code, _)) => {
            let problem = format!("{code} in the covariate `{}` looks like a code for unknown", column.name);
            Err(column.fault(problem, "write NA in its place, or if it is real give ⟨numeric⟩"))
        }
        None => Ok(()),
    }
}

/// A column's one or more named columns of numbers.
pub(super) fn encode(
    column: &ClinicalColumn,
    encoding: &Encoding,
    samples: &[usize],
) -> Result<Vec<(String, Vec<f64>)>> {
    let or_unknown = |cell: &str, value: Option<f64>| value.or(is_not_known(cell).then_some(f64::NAN));
    let values = match encoding {
        // A model that was trained on stages as numbers may meet them as words.
        Encoding::Numeric => column.parse(samples, "a number, as the others are", |cell| {
            or_unknown(cell, number(cell).or_else(|| stage(cell, true).filter(|_| is_called_stage(column))))
        })?,
        Encoding::Stage => column.parse(samples, "a stage", |cell| or_unknown(cell, stage(cell, true)))?,
        Encoding::Categories(levels) => {
            let position = |cell: &str| levels.iter().position(|level| label_key(level) == label_key(cell));
            let label = |cell: &str| position(cell).map(Some).or(is_not_known(cell).then_some(None));
            let labels = column.parse(samples, &format!("one of {}", list(levels, 10)), label)?;
            let indicator = |level: usize| {
                let values = labels
                    .iter()
                    .map(|label| label.flatten().map_or(f64::NAN, |label| f64::from(label == level)));
                (format!("{}={}", column.name, levels[level]), values.collect())
            };
            return Ok((1..levels.len()).map(indicator).collect());
        }
    };
    Ok(vec![(column.name.to_owned(), values.iter().map(|value| value.unwrap_or(f64::NAN)).collect())])
}

/// `Stage IIB` is 2. `Stage X` means that it could not be assessed, and is NaN, as is melanoma's `I/II NOS`.
fn stage(label: &str, is_called_stage: bool) -> Option<f64> {
    let key = name_key(label);
    let code = key.strip_prefix("stage").or(is_called_stage.then_some(&key));
    if is_unknown(code.unwrap_or(&key)) || key.ends_with("iiinos") && label.contains('/') {
        return Some(f64::NAN);
    }
    let code = code?.trim_end_matches("nos");
    if code == "x" {
        return Some(f64::NAN);
    }
    let numerals = [
        ("iv", 4),
        ("iii", 3),
        ("ii", 2),
        ("i", 1),
        ("tis", 0),
        ("0", 0),
        ("1", 1),
        ("2", 2),
        ("3", 3),
        ("4", 4),
    ];
    let (rest, number) =
        numerals.iter().find_map(|(numeral, number)| Some((code.strip_prefix(numeral)?, number)))?;
    let is_substage = rest.is_empty()
        || ["a", "b", "c", "d", "e", "s", "is"].contains(&rest.trim_end_matches(['1', '2', '3']));
    is_substage.then_some(f64::from(*number))
}

#[cfg(test)]
mod tests {
    use super::stage;

    #[test]
    fn stages_are_numbers() {
        for (label, number) in
            [("Stage IIB", 2.0), ("STAGE IV", 4.0), ("stage ia1", 1.0), ("Stage 0", 0.0), ("Stage IIIC", 3.0)]
        {
            assert_eq!(stage(label, false), Some(number), "{label}");
        }
        for label in ["Stage X", "Unknown", "Stage Unknown", "I/II NOS", "Not Reported"] {
            assert!(stage(label, false).unwrap().is_nan(), "{label}");
        }
        assert_eq!(
            (stage("IIb", true), stage("IIb", false), stage("invasive", true)),
            (Some(2.0), None, None)
        );
    }
}
