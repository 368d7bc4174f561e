//! The one copy of an input: arrays of any order and common type, into features × samples.

use numpy::ndarray::ArrayView2;
use numpy::{Element, PyReadonlyArray2};
use oncograph_io::memory;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::{errors, worker};

/// Features that are filled together, so that each cache line of a transposed array is read once.
const BAND: usize = 16;

/// A matrix that is being filled.
#[pyclass(module = "oncograph._native")]
pub struct Matrix {
    matrix: oncograph::Matrix,
    threads: usize,
}

#[derive(FromPyObject)]
enum Block<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
    Long(PyReadonlyArray2<'py, i64>),
    Short(PyReadonlyArray2<'py, i32>),
}

#[pymethods]
impl Matrix {
    #[new]
    fn new(features: Vec<String>, samples: Vec<String>, threads: usize) -> PyResult<Self> {
        let (size, what) =
            (features.len() * samples.len(), format!("a matrix of {} × {}", features.len(), samples.len()));
        let matrix = memory::require(&what, size * size_of::<f64>())
            .and_then(|()| oncograph::Matrix::new(features, samples, vec![0.0; size]));
        Ok(Self { matrix: matrix.map_err(errors::convert)?, threads })
    }

    /// Copies a block of features × samples, whose corner is at `first`.
    fn fill(&mut self, py: Python, block: Block, first: [usize; 2]) -> PyResult<()> {
        match block {
            Block::Double(block) => self.copy(py, block.as_array(), first, |value| value),
            Block::Single(block) => self.copy(py, block.as_array(), first, f64::from),
            Block::Long(block) => self.copy(py, block.as_array(), first, |value| value as f64),
            Block::Short(block) => self.copy(py, block.as_array(), first, f64::from),
        }
    }
}

impl Matrix {
    pub fn take(&mut self) -> oncograph::Matrix {
        std::mem::take(&mut self.matrix)
    }

    fn copy<T: Element + Copy + Sync>(
        &mut self,
        py: Python,
        block: ArrayView2<T>,
        [feature, sample]: [usize; 2],
        widen: impl Fn(T) -> f64 + Sync,
    ) -> PyResult<()> {
        // As in a file, an infinite value is a missing one.
        let cell = |value: T| Some(widen(value)).filter(|value| value.is_finite()).unwrap_or(f64::NAN);
        let (width, values) = (self.matrix.samples().len(), self.matrix.values_mut());
        worker::briefly(py, self.threads, || {
            let bands = values[feature * width..][..block.nrows() * width].par_chunks_mut(BAND * width);
            bands.enumerate().for_each(|(band, rows)| {
                let source = block.slice_axis(
                    numpy::ndarray::Axis(0),
                    (band * BAND..band * BAND + rows.len() / width).into(),
                );
                if block.strides()[1] == 1 {
                    for (out, row) in rows.chunks_mut(width).zip(source.rows()) {
                        let (out, row) =
                            (&mut out[sample..][..row.len()], row.to_slice().unwrap_or_default());
                        out.iter_mut().zip(row).for_each(|(out, &value)| *out = cell(value));
                    }
                } else {
                    for (column, at) in source.columns().into_iter().zip(sample..) {
                        rows.chunks_mut(width).zip(column).for_each(|(out, &value)| out[at] = cell(value));
                    }
                }
            });
            Ok(())
        })
    }
}
