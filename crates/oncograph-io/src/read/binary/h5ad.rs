//! AnnData's matrix `X`, dense or sparse. Its observations are the samples, and its variables the features.

use hdf5_pure::{Dataset, File, Group};
use oncograph_core::data::{Matrix, Table};

use super::guard::is_plausible;
use super::{CELLS_PER_PIECE, Fault, Text, pieces};
use crate::read::transposed;

/// A sparse matrix is made dense, which single-cell data does not allow.
const MAX_VALUES: usize = 1_000_000_000;

pub fn text(bytes: Vec<u8>, notes: &mut Vec<String>) -> Result<Text, Fault> {
    let matrix = matrix(bytes, notes)?;
    let step = 1 + CELLS_PER_PIECE / matrix.samples().len();
    let (rows, columns): (Vec<usize>, Vec<usize>) =
        ((0..matrix.features().len()).collect(), (0..matrix.samples().len()).collect());
    Ok(pieces((0..rows.len()).step_by(step).map(move |first| {
        Ok(Table::from_matrix("feature", matrix.select(&rows[first..rows.len().min(first + step)], &columns)))
    })))
}

fn matrix(bytes: Vec<u8>, notes: &mut Vec<String>) -> Result<Matrix, Fault> {
    let (size, file) = (bytes.len() as u64, File::from_bytes(bytes)?);
    let (samples, features) = (index(&file.group("obs")?, size)?, index(&file.group("var")?, size)?);
    if samples.len().saturating_mul(features.len()) > MAX_VALUES {
        return Err(format!("it has more values than the limit of {MAX_VALUES}").into());
    }
    let layers = file.group("layers").and_then(|group| Ok([group.datasets()?, group.groups()?].concat()));
    let unread = layers
        .ok()
        .filter(|layers| !layers.is_empty())
        .map(|layers| format!(", not its layers {}", layers.join(", ")));
    notes.push(format!("the matrix X of an h5ad file{}", unread.unwrap_or_default()));
    if file.root().groups()?.iter().any(|name| name == "X") {
        let values = sparse(&file.group("X")?, features.len(), samples.len(), size)?;
        return Ok(Matrix::new(features, samples, values)?);
    }
    let dense = file.dataset("X")?;
    if dense.shape()? != [samples.len() as u64, features.len() as u64] {
        return Err("X does not have the shape of obs × var".into());
    }
    Ok(transposed(Matrix::new(samples, features, within(dense, size)?.read_f64()?)?)?)
}

/// An array, unless it or one of its chunks claims more than a file of this size can hold.
fn within(array: Dataset, size: u64) -> Result<Dataset, Fault> {
    let element = array.element_size()?.max(1);
    let fits =
        |shape: &Vec<u64>| is_plausible(shape.iter().fold(element, |n, &side| n.saturating_mul(side)), size);
    if !fits(&array.shape()?) || !array.chunk_shape()?.iter().all(fits) {
        return Err("an array claims more values than the file can hold".into());
    }
    Ok(array)
}

fn attribute(group: &Group, name: &str) -> Result<String, Fault> {
    let value = group.attrs()?.get(name).and_then(|value| value.as_str().map(str::to_owned));
    value.ok_or_else(|| {
        format!("it lacks the attribute {name}, which anndata writes since version 0.7").into()
    })
}

/// The row names of a data frame: an array of strings, or a group that holds one beside its mask.
fn index(frame: &Group, size: u64) -> Result<Vec<String>, Fault> {
    let name = attribute(frame, "_index")?;
    let names = frame.dataset(&name).or_else(|_| frame.group(&name)?.dataset("values"))?;
    Ok(within(names, size)?.read_string()?)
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
    let data = array("data")?.read_f64()?;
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
