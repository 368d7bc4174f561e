//! What the columns of an outcome mean.
