//! AnnData's matrix `X` or one of its layers, dense or sparse. Its observations are the samples.

use std::path::Path;

use hdf5_pure::{Dataset, File, Group};
use oncograph_core::data::{Matrix, Table, name_key};
use oncograph_core::prep::{Range, Scale};

use super::guard::is_plausible;
use super::{CELLS_PER_PIECE, Fault, Text, Wanted, choice, pieces};
use crate::memory::require_to_read;
use crate::read::{quote, transposed};
use crate::words::list;

/// A sparse matrix is made dense, which single-cell data does not allow.
const MAX_VALUES: usize = 1_000_000_000;

/// Whether this is what AnnData's layer of raw counts is called.
pub fn names_counts(layer: &str) -> bool {
    matches!(&*name_key(layer), "counts" | "count" | "rawcounts" | "rawcount" | "countsraw")
}

pub fn text(path: &Path, bytes: Vec<u8>, wanted: Wanted, notes: &mut Vec<String>) -> Result<Text, Fault> {
    let matrix = chosen(path, bytes, wanted, notes)?;
    let step = 1 + CELLS_PER_PIECE / matrix.samples().len();
    let (rows, columns): (Vec<usize>, Vec<usize>) =
        ((0..matrix.features().len()).collect(), (0..matrix.samples().len()).collect());
    Ok(pieces((0..rows.len()).step_by(step).map(move |first| {
        Ok(Table::from_matrix("feature", matrix.select(&rows[first..rows.len().min(first + step)], &columns)))
    })))
}

fn chosen(path: &Path, bytes: Vec<u8>, wanted: Wanted, notes: &mut Vec<String>) -> Result<Matrix, Fault> {
    let (size, file) = (bytes.len() as u64, File::from_bytes(bytes)?);
    let samples = index(&file.group("obs")?, size)?;
    let members =
        |group: Group| -> Result<Vec<String>, Fault> { Ok([group.datasets()?, group.groups()?].concat()) };
    let layers = file.group("layers").map_or(Ok(Vec::new()), members)?;
    let has_x = members(file.root())?.iter().any(|name| name == "X");
    let has_raw = file.group("raw/var").is_ok() && !layers.iter().any(|name| name == "raw");
    let slots =
        [("X", has_x), ("raw", has_raw)].into_iter().filter(|slot| slot.1).map(|slot| slot.0.to_owned());
    let names: Vec<String> = slots.chain(layers.iter().cloned()).collect();

    let (counts, others): (Vec<&String>, Vec<&String>) = names.iter().partition(|name| names_counts(name));
    let name = match (wanted.find(path, "layer", &names)?, &counts[..], &others[..]) {
        (Some(name), ..) => name,
        (None, [counts], _) if wanted.needs_counts => *counts,
        (None, ..) if has_x => &names[0],
        (None, [only], []) | (None, _, [only]) => *only,
        (None, [], []) => return Err("it has neither X nor a layer".into()),
        _ => return Err(choice(path, "it has no X, and several layers".into(), &names).into()),
    };
    let (place, variables) = match &**name {
        _ if layers.contains(name) => (format!("layers/{name}"), "var"),
        "raw" => ("raw/X".into(), "raw/var"),
        _ => ("X".into(), "var"),
    };
    let features = index(&file.group(variables)?, size)?;
    let values = samples.len().saturating_mul(features.len());
    if values > MAX_VALUES {
        return Err(format!("it has more values than the limit of {MAX_VALUES}").into());
    }
    // As it is stored, and as numbers.
    require_to_read(path, values * 16)?;
    let matrix = matrix(&file, &place, features, samples, size)?;
    let unread: Vec<String> = names.iter().filter(|other| *other != name).cloned().collect();
    if wanted.needs_counts && wanted.name.is_none() && !unread.is_empty() {
        Range::of(&matrix)
            .check(Scale::Counts)
            .and_then(|()| oncograph_core::prep::check_counts(&matrix))
            .map_err(|problem| choice(path, format!("in {}, {problem}", quote(name)), &unread))?;
    }
    notes.push(match &unread[..] {
        [] => format!("the matrix {name} of an h5ad file"),
        _ => {
            format!("the matrix {name} of an h5ad file, and not {}; FILE#NAME chooses one", list(unread, 20))
        }
    });
    Ok(matrix)
}

fn matrix(
    file: &File,
    place: &str,
    features: Vec<String>,
    samples: Vec<String>,
    size: u64,
) -> Result<Matrix, Fault> {
    let Ok(dense) = file.dataset(place) else {
        let values = sparse(&file.group(place)?, features.len(), samples.len(), size)?;
        return Ok(Matrix::new(features, samples, values)?);
    };
    if dense.shape()? != [samples.len() as u64, features.len() as u64] {
        return Err(format!("{place} does not have the shape of obs × var").into());
    }
    Ok(transposed(Matrix::new(samples, features, numbers(&within(dense, size)?)?)?)?)
}

/// The decoder lacks floats of 16 bits.
fn numbers(array: &Dataset) -> Result<Vec<f64>, Fault> {
    if array.element_size()? != 2 || !matches!(array.datatype()?, hdf5_pure::Datatype::FloatingPoint { .. }) {
        return Ok(array.read_f64()?);
    }
    let number = |&bytes: &[u8; 2]| {
        let bits = u16::from_le_bytes(bytes);
        let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
        let size = match exponent {
            0 => fraction * 2_f64.powi(-24),
            31 => f64::NAN,
            _ => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
        };
        if bits >> 15 == 1 { -size } else { size }
    };
    Ok(array.read_raw()?.as_chunks().0.iter().map(number).collect())
}

/// An array, unless it or one of its chunks claims more than a file of this size can hold.
fn within(array: Dataset, size: u64) -> Result<Dataset, Fault> {
    let element = array.element_size()?.max(1);
    let fits =
        |shape: &Vec<u64>| is_plausible(shape.iter().fold(element, |n, &side| n.saturating_mul(side)), size);
    if !fits(&array.shape()?) || !array.chunk_shape()?.iter().all(fits) {
        return Err("an array claims more values than the file can hold".into());
    }
    crate::memory::require(
        "reading an h5ad file",
        array.shape()?.iter().product::<u64>().saturating_mul(element + 8) as usize,
    )?;
    Ok(array)
}

fn attribute(group: &Group, name: &str) -> Result<String, Fault> {
    let value = group.attrs()?.get(name).and_then(|value| value.as_str().map(str::to_owned));
    value.ok_or_else(|| {
        format!("it lacks the attribute {name}, which anndata writes since version 0.7").into()
    })
}

/// The row names of a data frame: an array, a group that holds one beside its mask, or codes and their categories.
fn index(frame: &Group, size: u64) -> Result<Vec<String>, Fault> {
    let names = |group: &Group, name: &str| -> Result<Vec<String>, Fault> {
        let array = within(group.dataset(name).or_else(|_| group.group(name)?.dataset("values"))?, size)?;
        Ok(array
            .read_string()
            .or_else(|_| array.read_i64().map(|ids| ids.iter().map(i64::to_string).collect()))?)
    };
    let name = attribute(frame, "_index")?;
    let Some(categorical) = frame.group(&name).ok().filter(|group| group.dataset("codes").is_ok()) else {
        return names(frame, &name);
    };
    let categories = names(&categorical, "categories")?;
    let codes = within(categorical.dataset("codes")?, size)?.read_i64()?;
    let id = |code: i64| categories.get(code as usize).cloned().ok_or_else(|| "an id is missing".into());
    codes.into_iter().map(id).collect()
}

/// Features × samples from compressed rows or columns. Entries that repeat add up, as in SciPy.
fn sparse(group: &Group, features: usize, samples: usize, size: u64) -> Result<Vec<f64>, Fault> {
    // The number of lines, their length, and the strides of both in the result.
    let (lines, length, line_stride, stride) = match &*attribute(group, "encoding-type")? {
        "csr_matrix" => (samples, features, 1, samples),
        "csc_matrix" => (features, samples, samples, 1),
        other => return Err(format!("X is stored as {other}").into()),
    };
    let array = |name| within(group.dataset(name)?, size);
    let (starts, positions) = (array("indptr")?.read_i64()?, array("indices")?.read_i64()?);
    let data = numbers(&array("data")?)?;
    let damaged = "X does not fit obs × var";
    if starts.len() != lines + 1
        || positions.len() != data.len()
        || positions.iter().any(|&at| at as usize >= length)
    {
        return Err(damaged.into());
    }
    let mut values = vec![0.0; features * samples];
    for (line, ends) in starts.windows(2).enumerate() {
        let entries = ends[0] as usize..ends[1] as usize;
        for (&at, value) in positions.get(entries.clone()).ok_or(damaged)?.iter().zip(&data[entries]) {
            values[line * line_stride + at as usize * stride] += value;
        }
    }
    Ok(values)
}
