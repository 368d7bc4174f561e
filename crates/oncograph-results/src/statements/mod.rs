//! Findings, warnings and skips as data, each beside its wording.
//!
//! Ids and file names have types that cannot be printed. They get into a sentence only through an [`Audience`].

mod earlier;
mod finding;
mod parts;
mod warning;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(crate) use self::earlier::migrated;
pub use self::finding::{Finding, FlaggedEdges};
pub use self::parts::{Evidence, Few, Ids, Interval, Learner, Patients, Skip, Source};
pub use self::warning::Warning;
use crate::schema::{Row, Rows, Schema};

/// Who reads.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Audience {
    /// They may see the data.
    Private,
    /// They see nothing of a single patient, and no name of a file, since files are often named after patients.
    Public,
}

impl Audience {
    /// Whether they may see the rows of such a table.
    pub fn may_see(self, schema: &Schema) -> bool {
        self == Self::Private || !schema.is_personal()
    }

    /// The table, if they may.
    pub fn admit<R: Row>(self, rows: &Rows<R>) -> Option<&Rows<R>> {
        self.may_see(R::SCHEMA).then_some(rows)
    }

    fn or<'a>(self, private: &'a str, public: &'a str) -> &'a str {
        if self == Self::Private { private } else { public }
    }

    fn ids(self, Ids(ids): &Ids) -> String {
        self.or(&ids.to_string(), "[ids left out]").into()
    }

    fn source(self, source: &Source) -> &str {
        if source.is_file { self.or(&source.name, "[a file]") } else { &source.name }
    }

    /// A refusal may quote anything.
    fn refusal(self, message: &str) -> &str {
        self.or(message, "the data does not allow it, for a reason that the report with patients gives")
    }
}

/// The place of a statement.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, Deserialize)]
pub enum Place {
    /// It stands below the one before.
    Detail,
    /// It says who was analysed.
    Who,
    /// It is the analysis's main finding.
    Lead,
    /// It is no finding, and no part of the report.
    Aside,
}

/// A finding or a warning.
pub trait Statement {
    /// Its sentence, with the options yet to be [spelled](oncograph_core::spell).
    fn sentence(&self, audience: Audience) -> String;
    /// Where it stands.
    fn places(&self) -> &[Place];

    /// Its line of a summary, for those who may see the data.
    fn line(&self, spelling: oncograph_core::Spelling) -> String {
        let indent = if self.places().contains(&Place::Detail) { "  " } else { "" };
        format!("{indent}{}", oncograph_core::spell(&self.sentence(Audience::Private), spelling))
    }
}

/// Declares an enum whose variants are `#[PLACE] Name { fields } => sentence`.
macro_rules! statements {
    ($(#[$meta:meta])* $name:ident for $audience:ident {
        $($(#[$place:ident])* $variant:ident $({ $($field:ident: $type:ty),+ })? => $sentence:expr,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "is", rename_all = "snake_case")]
        #[allow(missing_docs)]
        pub enum $name {
            $($variant $({ $(#[serde(deserialize_with = "super::or_nan")] $field: $type),+ })?,)+
            /// One of release 0.1.0, which kept only the sentence.
            Stored { text: String, places: Vec<super::Place> },
        }

        impl super::Statement for $name {
            fn sentence(&self, $audience: super::Audience) -> String {
                match self {
                    $(Self::$variant $({ $($field),+ })? => $sentence.into(),)+
                    Self::Stored { text, .. } => $audience.or(text, "What an earlier release said here may name samples, and is left out.").into(),
                }
            }

            fn places(&self) -> &[super::Place] {
                match self {
                    $(Self::$variant { .. } => &[$(super::Place::$place),*],)+
                    Self::Stored { places, .. } => places,
                }
            }
        }
    };
}
use statements;

/// JSON has `null` for NaN.
fn or_nan<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    let value = Value::deserialize(deserializer)?;
    T::deserialize(&value).or_else(|error| match value {
        Value::Null => T::deserialize(f64::NAN.into_deserializer()),
        _ => Err(serde::de::Error::custom(error)),
    })
}
