//! Patient and group networks (Lee et al. 2020).
