use std::any::{Any, TypeId};
use std::sync::Arc;

use oncograph_core::data::Table;
use oncograph_core::{Result, unsuitable};
use oncograph_io::store::Model;
use oncograph_io::{Data, Input, store};

use crate::schema::{Row, Rows, Tables};
use crate::statements::{Finding, Warning};
use crate::tables::SampleUse;
use crate::{Kind, Manifest};

/// What a command gives. `T` is the struct of its tables, or by default any such.
#[derive(Debug, Default)]
pub struct Results<T = Box<dyn Tables>> {
    /// The tables, each with its own type of row.
    pub tables: T,
    /// The findings and warnings, and what is needed to repeat the analysis.
    pub manifest: Manifest,
    /// What is no table, such as a model or a GraphML file, by the name of its file.
    pub files: Vec<(String, Input)>,
    /// The analyses of a whole run, each of which has a folder named after its command.
    pub parts: Vec<Results>,
    /// The tables that were too large to load.
    pub too_large: Vec<&'static str>,
}

impl<T> Results<T> {
    /// Adds to the summary.
    pub fn say(&mut self, finding: impl Into<Option<Finding>>) {
        self.manifest.findings.extend(finding.into());
    }

    /// Adds a warning, unless it is there.
    pub fn warn(&mut self, warning: impl Into<Option<Warning>>) {
        let warning = warning.into().filter(|warning| !self.manifest.warnings.contains(warning));
        self.manifest.warnings.extend(warning);
    }

    /// Adds a result that is no table.
    pub fn attach(&mut self, name: &str, content: impl Into<Input>) {
        self.files.push((name.into(), content.into()));
    }

    /// The file of this name, of its own or of a part. It can be the input of another analysis.
    pub fn file(&self, name: &str) -> Option<&Input> {
        let mut files = self.files.iter().chain(self.parts.iter().flat_map(|part| &part.files));
        files.find(|(file, _)| file == name).map(|(_, content)| content)
    }

    /// The model that `train` or `pathways` has fitted.
    pub fn model(&self) -> Result<Arc<Model>> {
        let file = self.file(store::model::FILE_NAME).or(self.file(store::activity::FILE_NAME));
        Model::open(
            &mut file
                .ok_or_else(|| unsuitable!("the results of `{}` have no model", self.manifest.command))?
                .clone(),
        )
    }

    /// The patients' networks that `networks` has built.
    pub fn networks(&self) -> Option<&Input> {
        self.file(store::networks::FILE_NAME)
    }

    /// Adds a file of text.
    pub fn attach_text(&mut self, name: &str, text: String) {
        self.attach(name, Data::Bytes(text.into()));
    }
}

impl<T: Tables> Results<T> {
    /// The same without the type of its tables, as folders and reports take it.
    pub fn erased(self) -> Results {
        let Self { tables, manifest, files, parts, too_large } = self;
        Results { tables: Box::new(tables), manifest, files, parts, too_large }
    }
}

impl Results {
    /// Its parts in the order of their kinds, and then itself.
    pub fn all(&self) -> impl Iterator<Item = &Self> + Clone {
        let mut parts: Vec<&Self> = self.parts.iter().collect();
        parts.sort_by_key(|part| part.manifest.kind());
        parts.into_iter().chain([self])
    }

    /// Itself or its part, whichever is of this analysis.
    pub fn part(&self, kind: Kind) -> Option<&Self> {
        self.all().find(|part| part.manifest.kind() == Some(kind))
    }

    /// The tables of this type, of its own or of a part.
    pub fn of<T: Tables>(&self) -> Option<&T> {
        self.all().find_map(|part| (&*part.tables as &dyn Any).downcast_ref())
    }

    /// Its first table with rows of this type, whichever analysis it is of.
    pub fn rows<R: Row + 'static>(&self) -> Option<&Rows<R>> {
        let rows: &Rows<R> = self.tables.find(TypeId::of::<Rows<R>>())?.downcast_ref()?;
        (rows.table().rows() > 0).then_some(rows)
    }

    /// Which samples it used.
    pub fn samples(&self) -> Option<&Rows<SampleUse<'static>>> {
        self.rows()
    }

    /// One of its own tables by name, for callers that have no types.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.present().into_iter().find(|sheet| sheet.name == name).map(|sheet| sheet.table)
    }
}
