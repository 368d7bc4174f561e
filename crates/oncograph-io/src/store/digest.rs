use sha2::{Digest, Sha256};

use crate::read::Loaded;
use crate::{Error, Readable, Result};

/// An input's SHA-256, for the record of an analysis that starts from it.
pub fn digest(input: &(impl Readable + ?Sized)) -> Result<Loaded<()>> {
    let mut hasher = Sha256::new();
    input.copy_to(&mut hasher).map_err(Error::system(input.path()))?;
    Ok(Loaded { value: (), sha256: format!("{:x}", hasher.finalize()), notes: Vec::new() })
}
