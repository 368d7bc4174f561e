use std::io::{self, Write};
use std::sync::Arc;

use super::activity::{self, ActivityModel};
use super::model::{self, TrainedModel};
use crate::{Input, Result, Stored};

/// A model that scores new patients. It holds no patient's data.
#[derive(Debug, Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "there is one value")]
pub enum Model {
    /// That of `train`, which gives risks.
    Risk(TrainedModel),
    /// That of `pathways`, which gives activities.
    Activity(ActivityModel),
}

impl Model {
    /// Opens a model, given it, its file or its folder. The input then holds it, under the path of that file.
    pub fn open(input: &mut Input) -> Result<Arc<Self>> {
        if let Some(model) = input.stored() {
            return Ok(model);
        }
        let within =
            [model::FILE_NAME.into(), format!("train/{}", model::FILE_NAME), activity::FILE_NAME.into()];
        if let Some(file) = within.map(|name| input.join(name)).into_iter().find(|file| file.is_file()) {
            input.path = file;
        }
        let model = Arc::new(match activity::KIND.marks(input) {
            true => Self::Activity(activity::read(input)?),
            false => Self::Risk(model::read(input)?),
        });
        input.data = Input::from(model.clone()).data;
        Ok(model)
    }
}

impl Stored for Model {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Risk(risks) => model::write(out, risks),
            Self::Activity(activities) => activity::write(out, activities),
        }
    }
}
