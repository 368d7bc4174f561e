//! oncograph's own binary files.
//!
//! Every kind shares one container, with all numbers little-endian:
//!
//! | bytes | content |
//! |---|---|
//! | 8 | `ONCOGRPH` |
//! | 8 | the kind, such as `networks` |
//! | 4 | the version of that kind's layout |
//! | any | sections: 8 bytes of length, that many bytes, and 4 of their CRC-32 |
//!
//! The first section is a JSON header, and each later one an array.

pub mod activity;
mod any_model;
mod container;
mod digest;
pub mod model;
pub mod networks;
#[cfg(test)]
mod tests;

pub use any_model::Model;
pub use container::{Kind, Reader, Writer};
pub use digest::digest;
