//! An input is a file, or data in memory that stands for one.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oncograph_core::data::{Column, EdgeList, GeneSet, Matrix, Records, Table};

use crate::{graphml, write};

/// A file or folder, or data in memory. Make one with `into()`, from a path or from the data.
///
/// It is shown, compared and stored as its path. For data in memory that is a name, such as `<expression>`.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(from = "PathBuf")]
#[allow(missing_docs)]
pub struct Input {
    pub path: PathBuf,
    pub data: Option<Arc<Data>>,
}

/// What an [`Input`] holds in memory.
pub enum Data {
    /// The measurements of a layer.
    Matrix(Matrix),
    /// A clinical table whose ids are known.
    Records(Records),
    /// Any table, which is recognised as its file would be. Columns of labels are categories, and without any name
    /// there is no header.
    Table(Table),
    /// The edges of a network and perhaps its nodes, whose file is GraphML.
    Network(Table, Option<Table>),
    /// A model, or patients' networks.
    Stored(Arc<dyn Stored>),
    /// The bytes of any file.
    Bytes(Vec<u8>),
}

/// The content of one of oncograph's own files.
pub trait Stored: std::any::Any + Send + Sync {
    /// Writes that file.
    fn write(&self, out: &mut dyn Write) -> io::Result<()>;
}

/// A path or an [`Input`].
pub trait Readable {
    /// The path, or the name that messages use.
    fn path(&self) -> &Path;

    /// The data, if it is in memory.
    fn data(&self) -> Option<&Data> {
        None
    }

    /// Its bytes, and their number unless it is a pipe.
    fn open(&self) -> io::Result<(Box<dyn Read + Send>, u64)> {
        if self.data().is_none() {
            let file = File::open(self.path())?;
            let size = file.metadata().map_or(0, |metadata| metadata.len());
            return Ok((Box::new(file), size));
        }
        let mut bytes = Vec::new();
        self.copy_to(&mut bytes)?;
        let size = bytes.len() as u64;
        Ok((Box::new(Cursor::new(bytes)), size))
    }

    /// Writes the file that it is, or stands for.
    fn copy_to(&self, mut out: &mut dyn Write) -> io::Result<()> {
        match self.data() {
            None => io::copy(&mut File::open(self.path())?, out).map(drop),
            Some(Data::Table(table)) if table.columns().iter().all(|(name, _)| name.is_empty()) => {
                write::tsv_rows(&mut out, table)
            }
            Some(Data::Table(table)) => write::tsv(&mut out, table),
            Some(Data::Network(edges, nodes)) => graphml::write(&mut out, edges, nodes.as_ref()),
            Some(Data::Stored(stored)) => stored.write(out),
            Some(Data::Bytes(bytes)) => out.write_all(bytes),
            Some(Data::Matrix(_)) => Err(io::Error::other("a matrix is only for a layer")),
            Some(Data::Records(_)) => Err(io::Error::other("records are only for a clinical table")),
        }
    }
}

impl Readable for Path {
    fn path(&self) -> &Path {
        self
    }
}

impl Readable for PathBuf {
    fn path(&self) -> &Path {
        self
    }
}

impl Readable for Input {
    fn path(&self) -> &Path {
        &self.path
    }

    fn data(&self) -> Option<&Data> {
        self.data.as_deref()
    }
}

impl Input {
    /// The model or the networks that it holds in memory.
    pub fn stored<T: Stored>(&self) -> Option<Arc<T>> {
        let Data::Stored(stored) = self.data()? else { return None };
        (stored.clone() as Arc<dyn std::any::Any + Send + Sync>).downcast().ok()
    }

    /// Gives up its matrix, which is copied only if a clone shares it.
    pub fn take_matrix(&mut self) -> Option<Matrix> {
        let mut data = self.data.take_if(|data| matches!(**data, Data::Matrix(_)))?;
        if let Some(Data::Matrix(matrix)) = Arc::get_mut(&mut data) {
            return Some(std::mem::take(matrix));
        }
        if let Data::Matrix(matrix) = &*data { Some(matrix.clone()) } else { None }
    }
}

impl Deref for Input {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.data.is_some() == other.data.is_some()
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

impl serde::Serialize for Input {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.path.display())
    }
}

macro_rules! input_from {
    ($($variable:ident: $type:ty => $input:expr,)+) => {$(
        impl From<$type> for Input {
            fn from($variable: $type) -> Self {
                $input
            }
        }
    )+};
}

input_from! {
    path: PathBuf => Self { path, data: None },
    path: &Path => path.to_owned().into(),
    path: &str => PathBuf::from(path).into(),
    path: String => PathBuf::from(path).into(),
    data: Data => Self { path: PathBuf::new(), data: Some(data.into()) },
    matrix: Matrix => Data::Matrix(matrix).into(),
    records: Records => Data::Records(records).into(),
    table: Table => Data::Table(table).into(),
    graph: EdgeList => edge_table(graph, ["source", "target"]).into(),
    genes: Vec<String> => Table::new().with("gene", Column::Text(genes)).into(),
    sets: Vec<GeneSet> => Data::Bytes(gmt(&sets)).into(),
}

impl<T: Stored> From<Arc<T>> for Input {
    fn from(stored: Arc<T>) -> Self {
        Data::Stored(stored).into()
    }
}

/// A graph as a table, whose first two columns have these names.
pub fn edge_table(graph: EdgeList, names: [&str; 2]) -> Table {
    let nodes: Arc<[String]> = graph.nodes.into();
    let (sources, targets) = graph.edges.into_iter().unzip();
    let table = Table::new().with(names[0], Column::Labels(nodes.clone(), sources));
    let table = table.with(names[1], Column::Labels(nodes, targets));
    graph.scores.into_iter().fold(table, |table, scores| table.numbers("score", scores))
}

fn gmt(sets: &[GeneSet]) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').flexible(true).from_writer(Vec::new());
    for set in sets {
        writer
            .write_record([&set.id, &set.name].into_iter().chain(&set.members))
            .expect("memory takes any row");
    }
    writer.into_inner().unwrap_or_default()
}
