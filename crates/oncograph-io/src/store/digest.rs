use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::read::Loaded;
use crate::{Error, Result};

/// A store's SHA-256, for the record of an analysis that starts from it.
pub fn digest(path: &Path) -> Result<Loaded<()>> {
    let mut hasher = Sha256::new();
    File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher)).map_err(Error::system(path))?;
    Ok(Loaded { value: (), sha256: format!("{:x}", hasher.finalize()), notes: Vec::new() })
}
