//! Public files, fetched through a cache.
//!
//! A [`Client`] answers a [`Request`] from its cache if the copy there still has its recorded checksum. Otherwise
//! `transfer` downloads the file, `content` checks that it is whole and of the right kind, and `cache` keeps it.
//! What came of a broken download waits as a `partial` file, to be continued. Archives are kept as they came.

mod cache;
mod connection;
mod content;
mod failure;
mod partial;
mod transfer;

use std::path::PathBuf;
use std::time::Duration;

use oncograph_core::{Observer, ensure};

use self::cache::Cache;
use self::partial::Partial;
use self::transfer::Transfer;
use crate::{Error, Result};

/// How files are fetched.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The folder that keeps downloads.
    pub cache: PathBuf,
    /// Download even what the cache has.
    pub refresh: bool,
    /// A mirror: `https://host/path` is asked for as `BASE/host/path`.
    pub base_url: Option<String>,
    /// The longest wait for a connection, or for the next bytes.
    pub timeout: Duration,
    /// How often a failed download is tried again.
    pub retries: u32,
    /// The size of the largest file.
    pub max_bytes: u64,
    /// The least time between the answer to one call and the start of the next.
    pub pause: Duration,
}

/// One file of a provider.
#[derive(Debug, Clone)]
pub struct Request {
    /// The provider's address, without `https://`.
    pub address: String,
    /// The name to keep it under.
    pub name: String,
    /// What the start of its text must hold, or the name of a file in it if it is a zip archive. A closing
    /// tag such as `</pathway>` is sought at the end. Only a page whose name ends in `.html` may be HTML.
    pub marker: &'static str,
}

/// A file in the cache.
#[derive(Debug, Clone)]
pub struct Download {
    /// The name that it was asked for under.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// Where it came from.
    pub url: String,
    /// Of its bytes.
    pub sha256: String,
    /// Its size.
    pub bytes: u64,
    /// When it was downloaded, as HTTP writes dates.
    pub date: String,
    /// Whether the cache had it already.
    pub reused: bool,
}

/// Fetches files, one at a time.
pub struct Client {
    base_url: String,
    refresh: bool,
    cache: Cache,
    transfer: Transfer,
}

impl Client {
    /// Checks the settings. The proxy and further certificates are taken from the environment.
    pub fn new(settings: &Settings) -> Result<Self> {
        let base_url = match &settings.base_url {
            None => "https://".to_owned(),
            Some(base) => {
                let is_web = |uri: ureq::http::Uri| matches!(uri.scheme_str(), Some("http" | "https"));
                ensure!(
                    base.parse().is_ok_and(is_web) && !base.contains(['@', '?', '#']),
                    "the base address must be like https://mirror.example/data, without a password or query"
                );
                format!("{}/", base.trim_end_matches('/'))
            }
        };
        let transfer = Transfer::new(settings, base_url.starts_with("https"))?;
        Ok(Self { base_url, refresh: settings.refresh, cache: Cache::new(&settings.cache)?, transfer })
    }

    /// The file, from the cache or else from the provider.
    pub fn get(&mut self, request: &Request, observer: &dyn Observer) -> Result<Download> {
        let url = format!("{}{}", self.base_url, request.address);
        if !self.refresh
            && let Some(kept) = self.cache.find(&url, &request.name)
        {
            return Ok(kept);
        }
        let aside = self.cache.aside(&url, &request.name);
        let mut partial = Partial::resume(self.cache.temporary()?, &aside).map_err(Error::system(&aside))?;
        match self.transfer.download(&url, request, &mut partial, observer) {
            Ok(()) => self.cache.keep(partial.file, &url, &request.name),
            Err(error) => {
                // If this fails too, as on a full disk, the first error says more.
                partial.set_aside(&aside).ok();
                Err(error)
            }
        }
    }
}

/// Whether an error of [`Client::get`] means that the provider has no such file.
pub fn is_absent(error: &Error) -> bool {
    matches!(error, Error::System { source, .. } if source.kind() == std::io::ErrorKind::NotFound)
}
