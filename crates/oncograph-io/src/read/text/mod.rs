//! Bytes to lines, cells and numbers: what every reader stands on.

pub(crate) mod bundle;
pub(super) mod columns;
pub(super) mod dialect;
pub(super) mod head;
pub(super) mod heading;
pub(super) mod number;
pub(super) mod numeric_row;
pub(super) mod source;
pub(super) mod xml;
