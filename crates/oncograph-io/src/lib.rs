//! Bytes to and from the types of `oncograph-core`, and the built-in knowledge.

mod error;

pub use error::{Error, Result};
