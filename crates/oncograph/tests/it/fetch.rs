//! `fetch`, always against a server on loopback.

use std::fs;
use std::io::{Cursor, Write};
use std::time::Duration;

use oncograph_io::read;
use sha2::{Digest, Sha256};

use crate::folder::Folder;
use crate::server::{Reply, Server};

pub const TARGETS: &str = "awi.cuhk.edu.cn/miRTarBase/downloads/files/10.0/hsa_MTI.csv";
pub const TABLE: &str =
    "miRTarBase ID,miRNA,Target Gene\nMIRT1,hsa-miR-21-5p,PTEN\nMIRT2,hsa-miR-21-5p,PDCD4\n";
const REACTOME: &str = "reactome.org/download/current/ReactomePathways.gmt.zip";

pub struct Site {
    pub folder: Folder,
    pub server: Server,
}

impl Site {
    pub fn with(path: &str, replies: impl Into<Vec<Reply>>) -> Self {
        let site = Self { folder: Folder::new(), server: Server::start() };
        site.server.on(path, replies);
        site
    }

    /// Fetches into `out`, expects a status, and gives the messages.
    #[track_caller]
    pub fn fetch(&self, arguments: &str, expected: i32) -> String {
        let arguments = format!("fetch {arguments} --base-url {} --cache cache --out out", self.server.url);
        let (status, messages) = self.folder.attempt(&arguments);
        assert_eq!(status, Some(expected), "{arguments}: {messages}");
        messages
    }

    #[track_caller]
    pub fn assert_fails(&self, arguments: &str, words: &str, calls: usize) {
        let messages = self.fetch(arguments, 1);
        assert!(messages.contains(words), "{messages}");
        assert_eq!(self.server.calls().len(), calls);
        assert_eq!(Vec::from_iter(self.folder.contents(".").into_keys()), ["cache"]);
    }
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zip(name: &str, text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(text.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn the_cache_is_reused_while_it_has_its_checksum() {
    let site = Site::with(TARGETS, [Reply::file(TABLE)]);
    site.fetch("mirtarbase", 0);
    assert_eq!(site.folder.column("out/downloads.tsv", "sha256"), [format!("{:x}", Sha256::digest(TABLE))]);
    assert!(site.fetch("mirtarbase", 0).contains("1 from the cache") && site.server.calls().len() == 1);
    let kept = site.folder.contents("cache").into_keys().find(|name| name.ends_with(".csv")).unwrap();
    site.folder.write(&format!("cache/{kept}"), TABLE.replace("PTEN", "KRAS"));
    site.fetch("mirtarbase", 0);
    assert_eq!(site.folder.read("out/hsa_MTI.csv"), TABLE);
    site.fetch("mirtarbase --refresh", 0);
    assert_eq!(site.server.calls().len(), 3);
}

#[test]
fn a_cut_a_stall_a_429_and_a_redirect_are_overcome() {
    let longer = Reply::file(TABLE.repeat(3));
    let faults = [
        longer.clone().cut(10),
        Reply::raw("429 Too Many Requests\r\nRetry-After: 2", ""),
        Reply::raw("503 Busy\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT", ""),
        longer.cut(10).stalled(),
    ];
    std::thread::scope(|scope| {
        for (fault, least_wait) in faults.into_iter().zip([1, 2, 0, 2]) {
            scope.spawn(move || {
                let site = Site::with(TARGETS, [fault, Reply::raw("302 Found\r\nLocation: /moved", "")]);
                site.server.on("moved", [Reply::file(TABLE)]);
                site.fetch("mirtarbase --timeout 1", 0);
                assert_eq!(site.folder.read("out/hsa_MTI.csv"), TABLE);
                let calls = site.server.calls();
                assert!(calls[1].time - calls[0].time >= Duration::from_millis(950 * least_wait));
            });
        }
    });
}

#[test]
fn a_failure_names_its_cause_and_leaves_nothing() {
    let failures = [
        (Reply::file("<!DOCTYPE html><html>Target Gene: down</html>"), "", "a web page", 1),
        (Reply::file("Service unavailable\n"), "", "lacks `Target Gene`", 1),
        (Reply::file(TABLE).cut(10), "--retries 0", "connection failed", 1),
        (Reply::raw("200 OK", gzip(TABLE)).cut(4), "--retries 0", "cut or damaged", 1),
        (Reply::file(TABLE).cut(10).stalled(), "--retries 0 --timeout 1", "--timeout", 1),
        (Reply::file(TABLE).cut(1000).stalled(), "--retries 0 --timeout 1", "--timeout", 1),
        (Reply::raw("429 Slow\r\nRetry-After: 0", ""), "--retries 2", "attempts: 3", 3),
        (Reply::raw("429 Slow\r\nRetry-After: 86400", ""), "", "86400 s", 1),
        (Reply::raw("404 Not Found", ""), "", "404", 1),
        (Reply::raw(&format!("302 Found\r\nLocation: /{TARGETS}"), ""), "", "redirects", 6),
        (Reply::raw("200 OK\r\nContent-Length: 99999999999", ""), "", "--max-size", 1),
        (Reply::raw("200 OK", TABLE.repeat(20_000)), "--max-size 1", "--max-size", 1),
    ];
    for (reply, flags, words, calls) in failures {
        Site::with(TARGETS, [reply]).assert_fails(&format!("mirtarbase {flags}"), words, calls);
    }
}

#[test]
fn an_archive_is_read_in_place_and_cannot_lead_outside() {
    let sets = "Apoptosis\tR-HSA-1\tTP53\tBAX\n";
    Site::with(REACTOME, [Reply::file(zip("../escaped.gmt", sets))]).assert_fails(
        "reactome",
        "leads outside",
        1,
    );
    let site = Site::with(REACTOME, [Reply::file(zip("ReactomePathways.gmt", sets))]);
    site.fetch("reactome", 0);
    let loaded = read::gene_sets(&site.folder.path("out/ReactomePathways.gmt.zip")).unwrap();
    assert_eq!((&*loaded.value[0].id, &*loaded.value[0].name), ("R-HSA-1", "Apoptosis"));
    assert_eq!(site.folder.column("out/downloads.tsv", "sha256"), [loaded.sha256]);
}

#[test]
fn the_environment_gives_the_mirror_the_cache_and_the_proxy() {
    let (site, proxy) = (Site::with(TARGETS, [Reply::file(TABLE)]), Server::start());
    proxy.on(TARGETS, [Reply::file(TABLE)]);
    let mut variables = vec![
        ("ONCOGRAPH_BASE_URL", &*site.server.url),
        ("ONCOGRAPH_CACHE", "kept"),
        ("http_proxy", &proxy.url),
    ];
    assert_eq!(site.folder.attempt_with("fetch mirtarbase", &variables).0, Some(0));
    assert!(site.server.calls().is_empty() && !proxy.calls().is_empty());
    assert!(
        site.folder.contents("kept").len() == 2
            && site.folder.read("oncograph-mirtarbase/hsa_MTI.csv") == TABLE
    );
    variables.push(("no_proxy", "127.0.0.1"));
    assert_eq!(site.folder.attempt_with("fetch mirtarbase --refresh", &variables).0, Some(0));
    assert_eq!(site.server.calls().len(), 1);
}

#[test]
fn other_files_are_never_replaced() {
    let site = Site::with(TARGETS, [Reply::file(TABLE)]);
    site.folder.write("out/hsa_MTI.csv", "mine");
    assert!(site.fetch("mirtarbase", 2).contains("will not replace"));
    assert_eq!(site.folder.read("out/hsa_MTI.csv"), "mine");
    fs::remove_file(site.folder.path("out/hsa_MTI.csv")).unwrap();
    site.fetch("mirtarbase", 0);
    assert!(site.fetch("reactome", 2).contains("`fetch mirtarbase`"));
    assert!(site.fetch("tcga-lung", 2).contains("tcga-luad"));
}

#[test]
fn kegg_needs_its_terms_accepted_and_is_called_three_times_a_second_at_most() {
    let listing = "hsa00001\tOne\nhsa00002\tTwo\n../hsa00009\tNone\nhsa00003\tThree\npath:hsa00004\tFour\n";
    let site = Site::with("rest.kegg.jp/list/pathway/hsa", [Reply::file(listing)]);
    for number in [1, 2, 4] {
        // The map of all metabolism has 2.5 MB.
        let entries = (0..if number == 1 { 60_000 } else { 1 })
            .map(|id| format!(r#"<entry id="{id}" name="hsa:7157" type="gene"/>"#));
        let kgml =
            format!(r#"<pathway name="path:hsa0000{number}">{}</pathway>"#, entries.collect::<String>());
        site.server.on(&format!("rest.kegg.jp/get/hsa0000{number}/kgml"), [Reply::file(kgml)]);
    }
    assert!(site.fetch("kegg", 2).contains("academic use") && site.server.calls().is_empty());
    assert!(site.fetch("kegg --accept-terms", 0).contains("no KGML file for hsa00003"));
    let calls = site.server.calls();
    assert!(
        calls.len() == 5 && calls.windows(4).all(|four| four[3].time - four[0].time > Duration::from_secs(1))
    );
    assert_eq!(read::gene_sets(&site.folder.path("out")).unwrap().value.len(), 3);
    site.server.on("rest.kegg.jp/get/hsa00001/kgml", [Reply::raw("200 OK", "<pathway>\n<entry/>\n")]);
    assert!(site.fetch("kegg --accept-terms --refresh --retries 0", 1).contains("lacks `</pathway>`"));
}

#[test]
fn string_and_the_latest_wikipathways_are_read_as_they_come() {
    let path = |kind| {
        format!("stringdb-downloads.org/download/protein.{kind}.v12.0/9606.protein.{kind}.v12.0.txt.gz")
    };
    let site = Site::with(
        &path("links"),
        [Reply::file(gzip("protein1 protein2 combined_score\n9606.A 9606.B 900\n"))],
    );
    site.server.on(
        &path("info"),
        [Reply::file(gzip("#string_protein_id\tpreferred_name\n9606.A\tTP53\n9606.B\tATM\n"))],
    );
    site.fetch("string", 0);
    let graph = read::edge_list(&site.folder.path("out/9606.protein.links.v12.0.txt.gz")).unwrap();
    assert_eq!(graph.value.nodes, ["TP53", "ATM"]);

    fs::remove_dir_all(site.folder.path("out")).unwrap();
    let gpml = r#"<Pathway><DataNode TextLabel="ATM" Type="Protein"/></Pathway>"#;
    let files = [
        ("gmt", "gmt", "A%WikiPathways_1%WP7%Homo sapiens\turl\t472\n".into()),
        ("gpml", "zip", zip("Hs_A_WP7_1.gpml", gpml)),
    ];
    for (kind, ending, body) in files {
        let name = |date| format!("wikipathways-{date}-{kind}-Homo_sapiens.{ending}");
        let page =
            format!("<html><a href='./{}'></a><a href='{}'></a></html>", name(20250210), name(20250110));
        site.server.on(&format!("data.wikipathways.org/current/{kind}/"), [Reply::file(page)]);
        site.server
            .on(&format!("data.wikipathways.org/current/{kind}/{}", name(20250210)), [Reply::file(body)]);
    }
    site.fetch("wikipathways", 0);
    for file in site.folder.column("out/downloads.tsv", "file") {
        assert_eq!(read::gene_sets(&site.folder.path(&format!("out/{file}"))).unwrap().value[0].id, "WP7");
    }
}
