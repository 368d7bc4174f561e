//! The tables of each analysis, and a row type for each.

mod cohort;
mod genes;
mod networks;
mod pathways;
mod prediction;
mod propagation;
mod subtypes;

use std::borrow::Cow;

use oncograph_core::data::{Column, Table};
use oncograph_core::{Choice, choices};

pub use self::cohort::*;
pub use self::genes::*;
pub use self::networks::*;
pub use self::pathways::*;
pub use self::prediction::*;
pub use self::propagation::*;
pub use self::subtypes::*;
pub use crate::schema::Validation;
use crate::schema::*;

tables! {
    /// Of a whole run, whose parts have the tables, and of a shard.
    NoTables {}
    /// Of `fetch`.
    FetchTables {
        downloads: Download<'static> = "The files that were fetched",
    }
}

rows! {
    /// A file that was fetched.
    Download<'a> {
        file: &'a str = "Its name",
        url: &'a str = "Where it came from",
        bytes: usize = "Its size",
        sha256: &'a str = "Its checksum",
        date: &'a str = "When it was downloaded",
    }
}

impl Default for Box<dyn Tables> {
    fn default() -> Self {
        Box::new(NoTables {})
    }
}
