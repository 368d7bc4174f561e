//! No code: this crate only turns on features of the dependencies. See its `Cargo.toml`.
