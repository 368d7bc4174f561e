//! Distributions and statistical tests.
