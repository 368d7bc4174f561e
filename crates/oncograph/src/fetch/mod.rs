//! `fetch`: a public cohort or resource, with the address and checksum of each file.

mod clinical;
mod cohort;
mod platforms;
mod resources;
mod xena;

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use oncograph_core::{Choice, Error, Result, require, unsuitable};
use oncograph_io::download::{self, Client, Request};
use oncograph_results::Results;
use oncograph_results::statements::{Finding, Warning};
use oncograph_results::tables::{Download, FetchTables};

use self::resources::{RESOURCES, Resource};
use self::xena::{COHORTS, TcgaCohort};
use crate::analysis::record;
use crate::job::Job;
use crate::settings::{Setting, Settings, Shape, settings};
use crate::study::LayerKind;

settings! {
    /// Download a TCGA cohort with its study file, or prior knowledge
    pub struct Fetch: "Options" {
        /// A TCGA cohort such as `tcga-brca`, or string, kegg, wikipathways, reactome or mirtarbase
        [Subject] name: String,
        /// The layers of a cohort [default: expression]
        layers: Vec<LayerKind> as "A,B",
        /// Xena's datasets to take for their layers, such as HT_HG-U133A [default: RNA-seq, and else the largest]
        datasets: Vec<String> as "A,B",
        /// Accept KEGG's terms, which `fetch kegg` shows
        accept_terms: bool,
        /// The folder that keeps downloads [default: $ONCOGRAPH_CACHE, else oncograph in the user's cache]
        cache: Option<PathBuf> as "DIR",
        /// Download even what the cache has
        refresh: bool,
        /// A mirror, which is asked for URL/HOST/PATH [default: $ONCOGRAPH_BASE_URL, else the providers]
        base_url: Option<String> as "URL",
        /// The longest wait for a connection or for the next bytes
        timeout: u32 as "SECONDS" = 60,
        /// How often a failed download is tried again
        retries: u8 = 4,
        /// The size of the largest file
        max_size: u32 as "MIB" = 8192,
    }
}

impl Setting for LayerKind {
    /// Every kind that has an option of its own.
    const SHAPE: Shape = Shape::Choice(Self::NAMES.split_at(Self::Other as usize).0, &[]);
}

enum Target {
    Cohort(&'static TcgaCohort),
    Resource(&'static Resource),
}

impl Fetch {
    /// The command with the standard form of the name, such as `fetch tcga-brca`. Each has a folder of its own.
    pub fn command(&self) -> Result<&'static str> {
        Ok(match self.target()? {
            Target::Cohort(cohort) => cohort.command,
            Target::Resource(resource) => resource.command,
        })
    }

    /// Downloads into the cache. The files are copied from there when the results are written.
    pub fn run(&self, job: &Job) -> Result<Results<FetchTables>> {
        match self.target()? {
            Target::Cohort(cohort) => cohort::fetch(cohort, self, job),
            Target::Resource(resource) => resources::fetch(resource, self, job),
        }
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
                unsuitable!("`{}` cannot be fetched; name one of {}", self.name, names.join(", "))
            },
        )
    }

    fn session<'a>(&self, pause: Duration, job: &'a Job) -> Result<Session<'a>> {
        require!(self.timeout > 0 && self.max_size > 0, "⟨timeout⟩ and ⟨max_size⟩ must be at least 1");
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let caches = variable("XDG_CACHE_HOME").or(variable("LOCALAPPDATA")).map(PathBuf::from);
        let usual =
            caches.or_else(|| Some(env::home_dir()?.join(".cache"))).map(|caches| caches.join("oncograph"));
        let cache = self.cache.clone().or(variable("ONCOGRAPH_CACHE").map(PathBuf::from)).or(usual);
        let mirror = variable("ONCOGRAPH_BASE_URL").map(|url| url.to_string_lossy().into_owned());
        let settings = download::Settings {
            cache: cache
                .ok_or_else(|| unsuitable!("there is no home folder for the cache; name one with ⟨cache⟩"))?,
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
    files: Vec<download::Download>,
    warnings: Vec<Warning>,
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
        let bytes = std::fs::read(&path).map_err(Error::system(&path))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn into_results(self, options: &Fetch) -> Result<Results<FetchTables>> {
        let downloads =
            self.files.iter().map(|download::Download { name, url, bytes, sha256, date, .. }| Download {
                file: name,
                url,
                bytes: *bytes as usize,
                sha256,
                date,
            });
        let mut results =
            Results { tables: FetchTables { downloads: downloads.collect() }, ..Results::default() };
        let (bytes, cached) = (
            self.files.iter().map(|file| file.bytes).sum(),
            self.files.iter().filter(|file| file.reused).count(),
        );
        results.say(Finding::Fetched { files: self.files.len(), bytes, cached });
        results.manifest.warnings = self.warnings;
        results.files = self.files.into_iter().map(|file| (file.name, file.path.into())).collect();
        record(&mut results.manifest, options.command()?, options.to_map(), None, self.job);
        Ok(results)
    }
}
