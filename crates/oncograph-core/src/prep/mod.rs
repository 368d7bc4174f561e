//! From raw layers to comparable values.
