//! The commands that take files, not a cohort.

mod convert;
mod edges;
mod inspect;

pub use self::convert::Convert;
pub use self::edges::{EdgeQuery, Edges};
pub use self::inspect::{Inspect, Reading};
