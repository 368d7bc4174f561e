//! Tests on real cohorts, which `ONCOGRAPH_SHARED` leads to.

mod networks;
