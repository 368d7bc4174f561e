//! `fetch`: a public cohort or resource, with the address and checksum of each file.

mod clinical;
mod cohort;
mod platforms;
mod resources;
mod xena;

use std::env;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use oncograph_core::data::Table;
use oncograph_core::ensure;
use oncograph_io::download::{Client, Download, Request, Settings};
use serde::Serialize;

pub use self::cohort::CohortLayer;
use self::resources::{RESOURCES, Resource};
use self::xena::{COHORTS, TcgaCohort};
use crate::error::invalid;
use crate::words::count;
use crate::{Analysis, Job, Result};

/// The options of [`fetch`].
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct FetchOptions {
    /// A TCGA cohort such as `tcga-brca`, or string, kegg, wikipathways, reactome or mirtarbase
    pub name: String,
    /// The layers of a cohort [default: expression]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ',', ignore_case = true))]
    pub layers: Vec<CohortLayer>,
    /// Xena's datasets to take for their layers, such as HT_HG-U133A [default: RNA-seq, and else the largest]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub datasets: Vec<String>,
    /// Accept KEGG's terms, which `fetch kegg` shows
    #[cfg_attr(feature = "cli", arg(long))]
    pub accept_terms: bool,
    /// The folder that keeps downloads [default: $ONCOGRAPH_CACHE, else oncograph in the user's cache]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub cache: Option<PathBuf>,
    /// Download even what the cache has
    #[cfg_attr(feature = "cli", arg(long))]
    pub refresh: bool,
    /// A mirror, which is asked for URL/HOST/PATH [default: $ONCOGRAPH_BASE_URL, else the providers]
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL"))]
    pub base_url: Option<String>,
    /// The longest wait for a connection or for the next bytes
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", default_value_t = Self::default().timeout))]
    pub timeout: u32,
    /// How often a failed download is tried again
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().retries))]
    pub retries: u8,
    /// The size of the largest file
    #[cfg_attr(feature = "cli", arg(long, value_name = "MIB", default_value_t = Self::default().max_size))]
    pub max_size: u32,
}

impl Default for FetchOptions {
    fn default() -> Self {
        Self {
            name: String::new(),
            layers: Vec::new(),
            datasets: Vec::new(),
            accept_terms: false,
            cache: None,
            refresh: false,
            base_url: None,
            timeout: 60,
            retries: 4,
            max_size: 8192,
        }
    }
}

enum Target {
    Cohort(&'static TcgaCohort),
    Resource(&'static Resource),
}

impl FetchOptions {
    /// The command with the standard form of the name, such as `fetch tcga-brca`. Each has a folder of its own.
    pub fn command(&self) -> Result<&'static str> {
        Ok(match self.target()? {
            Target::Cohort(cohort) => cohort.command,
            Target::Resource(resource) => resource.command,
        })
    }

    fn target(&self) -> Result<Target> {
        let name = self.name.trim().to_lowercase().replace(['_', '.', ' '], "-");
        let is_named = |command: &str| {
            ["fetch ", "fetch tcga-"].iter().any(|start| command.strip_prefix(start) == Some(&name))
        };
        let resource = RESOURCES.iter().find(|resource| is_named(resource.command)).map(Target::Resource);
        resource.or(COHORTS.iter().find(|cohort| is_named(cohort.command)).map(Target::Cohort)).ok_or_else(
            || {
                let commands = RESOURCES
                    .iter()
                    .map(|resource| resource.command)
                    .chain(COHORTS.iter().map(|cohort| cohort.command));
                let names: Vec<_> = commands.map(|command| command.trim_start_matches("fetch ")).collect();
                invalid(format!("`{}` cannot be fetched; name one of {}", self.name, names.join(", ")))
            },
        )
    }

    fn session<'a>(&self, pause: Duration, job: &'a Job) -> Result<Session<'a>> {
        ensure!(self.timeout > 0 && self.max_size > 0, "--timeout and --max-size must be at least 1");
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let caches = variable("XDG_CACHE_HOME").or(variable("LOCALAPPDATA")).map(PathBuf::from);
        let own =
            caches.or_else(|| Some(env::home_dir()?.join(".cache"))).map(|caches| caches.join("oncograph"));
        let cache = self.cache.clone().or(variable("ONCOGRAPH_CACHE").map(PathBuf::from)).or(own);
        let mirror = variable("ONCOGRAPH_BASE_URL").map(|url| url.to_string_lossy().into_owned());
        let settings = Settings {
            cache: cache
                .ok_or_else(|| invalid("there is no home folder for the cache; name one with --cache"))?,
            refresh: self.refresh,
            base_url: self.base_url.clone().or(mirror),
            timeout: Duration::from_secs(self.timeout.into()),
            retries: self.retries.into(),
            max_bytes: u64::from(self.max_size) << 20,
            pause,
        };
        Ok(Session { client: Client::new(&settings)?, job, files: Vec::new(), warnings: Vec::new() })
    }
}

/// The downloads of one call.
struct Session<'a> {
    client: Client,
    job: &'a Job<'a>,
    files: Vec<Download>,
    warnings: Vec<String>,
}

impl Session<'_> {
    /// Fetches a file for the results, and gives its place in the cache.
    fn add(&mut self, address: String, name: &str, marker: &'static str) -> Result<PathBuf> {
        let file = self.client.get(&Request { address, name: name.into(), marker }, self.job)?;
        self.files.push(file.clone());
        Ok(file.path)
    }

    /// The text of a page that lists files.
    fn listing(&mut self, address: String, name: &str, marker: &'static str) -> Result<String> {
        let path = self.client.get(&Request { address, name: name.into(), marker }, self.job)?.path;
        let bytes = std::fs::read(&path).map_err(crate::Error::system(&path))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn into_analysis(self, options: &FetchOptions) -> Result<Analysis> {
        let files = || self.files.iter();
        let table = Table::new()
            .text("file", files().map(|file| &file.name))
            .text("url", files().map(|file| &file.url))
            .counts("bytes", files().map(|file| file.bytes as usize))
            .text("sha256", files().map(|file| &file.sha256))
            .text("date", files().map(|file| &file.date));
        let megabytes = files().map(|file| file.bytes).sum::<u64>() as f64 / 1e6;
        let reused = files().filter(|file| file.reused).count();
        let analysis = Analysis::new(options.command()?, options, self.job)
            .with_table("downloads", table)
            .with_summary([format!(
                "{}, {megabytes:.1} MB; {reused} from the cache.",
                count(self.files.len(), "file")
            )])
            .with_warnings(self.warnings);
        Ok(self.files.into_iter().fold(analysis, |analysis, Download { name, path, .. }| {
            analysis.with_file(&name, move |out| std::io::copy(&mut File::open(&path)?, out).map(drop))
        }))
    }
}

/// Downloads into the cache. The files are copied from there when the analysis is written.
pub fn fetch(options: &FetchOptions, job: &Job) -> Result<Analysis> {
    match options.target()? {
        Target::Cohort(cohort) => cohort::fetch(cohort, options, job),
        Target::Resource(resource) => resources::fetch(resource, options, job),
    }
}
