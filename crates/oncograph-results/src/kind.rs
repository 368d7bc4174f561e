use crate::schema::Tables;
use crate::tables::*;

oncograph_core::choices! {
    /// The analyses, in the order in which a report tells of them.
    pub enum Kind {
        Check = "check",
        Differential = "differential",
        Pathways = "pathways",
        Evaluate = "evaluate",
        Train = "train",
        Predict = "predict",
        Networks = "networks",
        Correlate = "correlate",
        Propagate = "propagate",
        Classify = "classify",
        Subtypes = "subtypes",
        Compare = "compare",
    }
}

impl Kind {
    /// Its tables, all empty.
    pub fn tables(self) -> Box<dyn Tables> {
        match self {
            Self::Check => Box::<CheckTables>::default(),
            Self::Differential => Box::<DifferentialTables>::default(),
            Self::Pathways => Box::<PathwayTables>::default(),
            Self::Evaluate => Box::<EvaluateTables>::default(),
            Self::Train => Box::<TrainTables>::default(),
            Self::Predict => Box::<PredictTables>::default(),
            Self::Networks => Box::<NetworkTables>::default(),
            Self::Correlate => Box::<CorrelateTables>::default(),
            Self::Propagate => Box::<PropagateTables>::default(),
            Self::Classify => Box::<ClassifyTables>::default(),
            Self::Subtypes => Box::<SubtypeTables>::default(),
            Self::Compare => Box::<CompareTables>::default(),
        }
    }
}
