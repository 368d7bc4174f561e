//! Pathway activity by a directed random walk (Kim et al. 2018).
