//! AnnData's matrix `X`, dense or sparse. Its observations are the samples, and its variables the features.

use hdf5_pure::{File, Group};
use oncograph_core::data::{Matrix, Table};

use super::{CELLS_PER_PIECE, Fault, Text, pieces};
use crate::read::transposed;

/// A sparse matrix is made dense, which single-cell data does not allow.
const MAX_VALUES: usize = 1_000_000_000;

pub fn text(bytes: Vec<u8>, notes: &mut Vec<String>) -> Result<Text, Fault> {
    let matrix = matrix(&File::from_bytes(bytes)?, notes)?;
    let step = 1 + CELLS_PER_PIECE / matrix.samples().len();
    let (rows, columns): (Vec<usize>, Vec<usize>) =
        ((0..matrix.features().len()).collect(), (0..matrix.samples().len()).collect());
    Ok(pieces((0..rows.len()).step_by(step).map(move |first| {
        Ok(Table::from_matrix("feature", matrix.select(&rows[first..rows.len().min(first + step)], &columns)))
    })))
}

fn matrix(file: &File, notes: &mut Vec<String>) -> Result<Matrix, Fault> {
    let (samples, features) = (index(&file.group("obs")?)?, index(&file.group("var")?)?);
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
        let values = sparse(&file.group("X")?, features.len(), samples.len())?;
        return Ok(Matrix::new(features, samples, values)?);
    }
    let dense = file.dataset("X")?;
    if dense.shape()? != [samples.len() as u64, features.len() as u64] {
        return Err("X does not have the shape of obs × var".into());
    }
    Ok(transposed(Matrix::new(samples, features, dense.read_f64()?)?)?)
}

fn attribute(group: &Group, name: &str) -> Result<String, Fault> {
    let value = group.attrs()?.get(name).and_then(|value| value.as_str().map(str::to_owned));
    value.ok_or_else(|| {
        format!("it lacks the attribute {name}, which anndata writes since version 0.7").into()
    })
}

/// The row names of a data frame: an array of strings, or a group that holds one beside its mask.
fn index(frame: &Group) -> Result<Vec<String>, Fault> {
    let name = attribute(frame, "_index")?;
    Ok(frame.dataset(&name).or_else(|_| frame.group(&name)?.dataset("values"))?.read_string()?)
}

/// Features × samples from compressed rows or columns. Entries that repeat add up, as in SciPy.
fn sparse(group: &Group, features: usize, samples: usize) -> Result<Vec<f64>, Fault> {
    // The number of lines, their length, and the strides of both in the result.
    let (lines, length, line_stride, stride) = match &*attribute(group, "encoding-type")? {
        "csr_matrix" => (samples, features, 1, samples),
        "csc_matrix" => (features, samples, samples, 1),
        other => return Err(format!("X is stored as {other}").into()),
    };
    let (starts, positions) = (group.dataset("indptr")?.read_i64()?, group.dataset("indices")?.read_i64()?);
    let data = group.dataset("data")?.read_f64()?;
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
