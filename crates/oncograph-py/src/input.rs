//! Python's paths and data as inputs.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use oncograph::{Column, Data, GeneSet, Table};
use pyo3::prelude::*;

use crate::matrix::Matrix;

/// A path, or data in memory.
#[pyclass(module = "oncograph._native")]
pub struct Input(pub oncograph::Input);

/// A column. Categories are their labels, and each cell's position among those or −1.
#[derive(FromPyObject)]
enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Categories(Vec<String>, PyReadonlyArray1<'py, i32>),
    Text(Vec<String>),
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn of_path(path: PathBuf) -> Self {
        Self(path.into())
    }

    /// Takes the matrix's values from it.
    #[staticmethod]
    fn of_matrix(matrix: &mut Matrix) -> Self {
        Self(matrix.take().into())
    }

    #[staticmethod]
    fn of_table(columns: Vec<(String, Cells)>) -> Self {
        let add = |table: Table, (name, cells): (String, Cells)| {
            let column = match cells {
                Cells::Numbers(numbers) => Column::Numbers(numbers.as_array().to_vec()),
                Cells::Categories(labels, cells) => {
                    Column::Labels(labels.into(), cells.as_array().iter().map(|&cell| cell as u32).collect())
                }
                Cells::Text(cells) => Column::Text(cells),
            };
            table.with(&name, column)
        };
        Self(columns.into_iter().fold(Table::new(), add).into())
    }

    #[staticmethod]
    fn of_sets(sets: Vec<(String, Vec<String>)>) -> Self {
        let set = |(id, members): (String, Vec<String>)| GeneSet { name: id.clone(), id, members };
        Self(sets.into_iter().map(set).collect::<Vec<_>>().into())
    }

    /// The content of a model's or a network's file.
    #[staticmethod]
    fn of_bytes(bytes: &[u8]) -> Self {
        Self(Data::Bytes(bytes.into()).into())
    }

    /// What stands for it in the settings: its path, or for data `label`, which messages then call it.
    fn named(&mut self, label: &str) -> String {
        if self.0.data.is_some() {
            self.0.path = label.into();
        }
        self.0.to_string_lossy().into()
    }
}
