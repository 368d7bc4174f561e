//! The analyses. Each is a struct of options that implements [`Analysis`].

mod check;
mod classify;
mod compare;
mod correlate;
pub(crate) mod cost;
mod differential;
mod evaluate;
pub(crate) mod networks;
mod pathways;
mod predict;
pub(crate) mod propagate;
pub(crate) mod shared;
mod subtypes;
mod train;

use std::fmt::Debug;

use oncograph_core::Result;
use oncograph_results::Kind;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::check::Check;
pub use self::classify::Classify;
pub use self::compare::Compare;
pub use self::correlate::Correlate;
pub use self::differential::Differential;
pub use self::evaluate::{Evaluate, Protocol};
pub use self::networks::{Background, Networks};
pub use self::pathways::Pathways;
pub use self::predict::Predict;
pub use self::propagate::{Propagate, Propagation};
pub use self::shared::gene_test::GeneTest;
pub use self::shared::pathway_inputs::Walk;
pub use self::subtypes::Subtypes;
pub use self::train::Train;
use crate::analysis::Analysis;
use crate::settings::Settings;
pub use oncograph_core::validation::classification::Classifier;

macro_rules! any_analysis {
    ($($name:ident),+) => {
        /// Any analysis, with its options.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[allow(missing_docs, clippy::large_enum_variant)]
        pub enum AnyAnalysis {
            $($name($name),)+
        }

        impl AnyAnalysis {
            /// The analysis of a kind, which takes its own keys from some settings.
            pub fn new(kind: Kind, settings: &Map<String, Value>) -> Result<Self> {
                match kind {
                    $(Kind::$name => $name::from_map(settings).map(Self::$name),)+
                }
            }

            /// Which one it is.
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$name(_) => $name::KIND,)+
                }
            }
        }

        /// Evaluates an expression for the options of whichever analysis it is.
        macro_rules! with_options {
            ($analysis:expr, |$options:ident| $body:expr) => {
                match $analysis {
                    $($crate::analyses::AnyAnalysis::$name($options) => $body,)+
                }
            };
        }
        pub(crate) use with_options;
    };
}

any_analysis!(
    Check,
    Differential,
    Pathways,
    Evaluate,
    Train,
    Predict,
    Networks,
    Correlate,
    Propagate,
    Classify,
    Subtypes,
    Compare
);
