//! Prior knowledge for humans, from its providers.

use std::time::Duration;

use oncograph_core::{Error, Result, ensure, require, unsuitable};
use oncograph_io::download::is_absent;
use oncograph_results::Results;
use oncograph_results::statements::{Few, Finding, Warning};
use oncograph_results::tables::FetchTables;

use super::{Fetch, Session};
use crate::job::Job;

pub struct Resource {
    pub command: &'static str,
    terms: &'static str,
    must_accept: bool,
    pause: Duration,
    /// Fetches the files, and says how to use them.
    fetch: fn(&mut Session) -> Result<String>,
}

const fn open(
    command: &'static str,
    terms: &'static str,
    fetch: fn(&mut Session) -> Result<String>,
) -> Resource {
    Resource { command, terms, must_accept: false, pause: Duration::ZERO, fetch }
}

pub static RESOURCES: [Resource; 5] = [
    open("fetch string", "STRING 12.0 (https://string-db.org) is under CC BY 4.0.", string),
    Resource {
        command: "fetch kegg",
        terms: "KEGG is copyright Kanehisa Laboratories. Its API is only for academic use by academic users, others \
                need a licence, and the files may not be passed on (https://www.kegg.jp/kegg/legal.html).",
        must_accept: true,
        // KEGG blocks those who call more than three times a second.
        pause: Duration::from_millis(350),
        fetch: kegg,
    },
    open("fetch wikipathways", "WikiPathways (https://www.wikipathways.org) is under CC0.", wikipathways),
    open("fetch reactome", "Reactome's data (https://reactome.org) is under CC0.", reactome),
    open(
        "fetch mirtarbase",
        "miRTarBase 10.0: see https://awi.cuhk.edu.cn/miRTarBase for its terms.",
        mirtarbase,
    ),
];

pub fn fetch(resource: &Resource, options: &Fetch, job: &Job) -> Result<Results<FetchTables>> {
    require!(
        options.layers.is_empty() && options.datasets.is_empty(),
        "⟨layers⟩ and ⟨datasets⟩ are for cohorts; leave them out for `{}`",
        resource.command
    );
    require!(
        options.accept_terms || !resource.must_accept,
        "{} If you accept these terms, add ⟨accept_terms⟩",
        resource.terms
    );
    let mut session = options.session(resource.pause, job)?;
    let usage = (resource.fetch)(&mut session)?;
    let mut results = session.into_results(options)?;
    results.manifest.findings.extend([usage, resource.terms.into()].map(|text| Finding::Advice { text }));
    Ok(results)
}

fn string(session: &mut Session) -> Result<String> {
    let name = |kind| format!("9606.protein.{kind}.v12.0.txt.gz");
    for (kind, marker) in [("info", "preferred_name"), ("links", "combined_score")] {
        let address = format!("stringdb-downloads.org/download/protein.{kind}.v12.0/{}", name(kind));
        session.add(address, &name(kind), marker)?;
    }
    Ok(format!("Give {} as ⟨ppi⟩, and keep the info file beside it.", name("links")))
}

fn kegg(session: &mut Session) -> Result<String> {
    let listing = session.listing("rest.kegg.jp/list/pathway/hsa".into(), "kegg-pathways.txt", "hsa0")?;
    let ids =
        listing.lines().filter_map(|line| line.split('\t').next()).map(|id| id.trim_start_matches("path:"));
    // An id becomes a file name, so nothing else that the server lists may pass.
    let ids: std::collections::BTreeSet<_> =
        ids.filter(|id| id.strip_prefix("hsa").is_some_and(|n| is_digits(n, 5))).collect();
    let mut absent = Vec::new();
    for id in ids {
        match session.add(format!("rest.kegg.jp/get/{id}/kgml"), &format!("{id}.kgml"), "</pathway>") {
            Err(error) if is_absent(&error) => absent.push(id),
            added => drop(added?),
        }
    }
    ensure!(!session.files.is_empty(), "KEGG gave no pathway; try again later, with ⟨refresh⟩");
    if !absent.is_empty() {
        session.warnings.push(Warning::NoDiagrams { pathways: Few::new(absent, 10) });
    }
    Ok("Give the folder as ⟨graph⟩ and as ⟨pathways⟩.".into())
}

fn wikipathways(session: &mut Session) -> Result<String> {
    let mut latest = |kind: &str, ending: &str, marker| -> Result<String> {
        let (folder, end) =
            (format!("data.wikipathways.org/current/{kind}/"), format!("-{kind}-Homo_sapiens.{ending}"));
        let page = session.listing(folder.clone(), &format!("wikipathways-{kind}.html"), "Homo_sapiens")?;
        let dates = page.split("wikipathways-").filter_map(|rest| Some(rest.split_once(&end)?.0));
        let date = dates.filter(|date| is_digits(date, 8)).max();
        let date =
            date.ok_or_else(|| unsuitable!("{folder} lists no file for humans; try again with ⟨refresh⟩"))?;
        let name = format!("wikipathways-{date}{end}");
        session.add(folder + &name, &name, marker)?;
        Ok(name)
    };
    let (sets, diagrams) = (latest("gmt", "gmt", "%WP")?, latest("gpml", "zip", ".gpml")?);
    Ok(format!("Give {sets} as ⟨pathways⟩, and {diagrams} as ⟨graph⟩."))
}

fn reactome(session: &mut Session) -> Result<String> {
    let name = "ReactomePathways.gmt.zip";
    session.add(format!("reactome.org/download/current/{name}"), name, ".gmt")?;
    Ok(format!("Give {name} as ⟨pathways⟩."))
}

fn mirtarbase(session: &mut Session) -> Result<String> {
    let name = "hsa_MTI.csv";
    let address = format!("awi.cuhk.edu.cn/miRTarBase/downloads/files/10.0/{name}");
    // The server is often down, and is reported to offer only RSA key exchange, which rustls does not do.
    match session.add(address.clone(), name, "Target Gene") {
        Err(Error::System { path, source }) => {
            let advice =
                format!("{source}. A browser may get https://{address}; give that file as ⟨mirna_targets⟩");
            Err(Error::System { path, source: std::io::Error::new(source.kind(), advice) })
        }
        added => added.map(|_| format!("Give {name} as ⟨mirna_targets⟩.")),
    }
}

fn is_digits(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_digit())
}
