//! Downloads through TLS and proxies, and broken ones, always with servers on loopback.

use crate::fetch::{Site, TABLE, TARGETS};
use crate::server::{Reply, Server};

impl Site {
    /// Fetches over TLS with these variables, expects a status, and gives the messages.
    #[track_caller]
    fn fetch_securely(&self, variables: &[(&str, &str)], expected: i32) -> String {
        let arguments = format!(
            "fetch mirtarbase --refresh --base-url https://{} --cache cache --out out",
            self.server.address
        );
        let (status, messages) = self.folder.attempt_with(&arguments, variables);
        assert_eq!(status, Some(expected), "{variables:?}: {messages}");
        messages
    }

    fn ranges(&self) -> Vec<Option<String>> {
        self.server.calls().iter().map(|call| call.header("range").map(str::to_owned)).collect()
    }
}

const ROOT: (&str, &str) = ("SSL_CERT_FILE", "roots/root.pem");

fn long_table() -> String {
    (0..20_000).fold(TABLE.to_owned(), |table, row| table + &format!("MIRT{row},hsa-miR-21-5p,G{row}\n"))
}

#[test]
fn the_machines_certificates_are_trusted_and_no_others() {
    let site = Site::with(TARGETS, [Reply::file(TABLE)]);
    site.folder.write(ROOT.1, site.server.certify("127.0.0.1"));
    assert!(site.fetch_securely(&[], 1).contains("set SSL_CERT_FILE"));
    assert!(site.fetch_securely(&[("SSL_CERT_FILE", "absent.pem")], 1).contains("absent.pem"));
    assert!(site.server.connections() == 2 && site.server.calls().is_empty());
    for variable in [ROOT, ("SSL_CERT_DIR", "roots")] {
        site.fetch_securely(&[variable], 0);
        assert_eq!(site.folder.read("out/hsa_MTI.csv"), TABLE);
    }
    site.server.on(TARGETS, [Reply::raw(&format!("302 Found\r\nLocation: {}/plain", site.server.url), "")]);
    assert!(site.fetch_securely(&[ROOT], 1).contains("https only"));
    site.folder.write(ROOT.1, site.server.certify("other.example"));
    assert!(site.fetch_securely(&[ROOT], 1).contains("certificate is not valid"));
    assert_eq!(site.server.connections(), 6);
}

#[test]
fn a_server_without_a_common_cipher_is_left_to_the_browser() {
    let site = Site::with(TARGETS, [Reply::file(TABLE)]);
    let messages = site.fetch_securely(&[], 1);
    let words = ["outdated encryption", &format!("https://{TARGETS}"), "--mirna-targets"];
    assert!(words.iter().all(|word| messages.contains(word)), "{messages}");
    assert_eq!(site.server.connections(), 1);
}

#[test]
fn the_schemes_proxy_goes_first_and_socks_works() {
    let (site, proxy, other) = (Site::with(TARGETS, [Reply::file(TABLE)]), Server::start(), Server::start());
    let roots = [&site.server, &proxy, &other].map(|server| server.certify("127.0.0.1"));
    [&proxy, &other].iter().for_each(|server| server.on(TARGETS, [Reply::file(TABLE)]));
    let (login, socks) =
        (format!("http://me:a%40b@{}", proxy.address), format!("socks5://{}", other.address));
    let connections = || [&site.server, &proxy, &other].map(Server::connections);
    let mut variables = vec![ROOT, ("ALL_PROXY", &socks), ("https_proxy", "")];
    site.folder.write(ROOT.1, &roots[2]);
    site.fetch_securely(&variables, 0);
    assert_eq!(connections(), [0, 0, 1]);
    variables.push(("HTTPS_PROXY", &login));
    site.folder.write(ROOT.1, &roots[1]);
    site.fetch_securely(&variables, 0);
    assert_eq!(connections(), [0, 1, 1]);
    assert_eq!(proxy.calls()[0].header("proxy-authorization"), Some("Basic bWU6YUBi"));
    variables.push(("NO_PROXY", ".example, 127.0.0.1"));
    site.folder.write(ROOT.1, &roots[0]);
    site.fetch_securely(&variables, 0);
    assert_eq!(connections(), [1, 1, 1]);
}

#[test]
fn a_proxy_that_fails_is_named_and_neither_bypassed_nor_tried_again() {
    let site = Site::with(TARGETS, [Reply::file(TABLE)]);
    for (answer, words) in [("407 Login", "wants a login"), ("403 Forbidden", "refused the host")] {
        let proxy = Server::start();
        proxy.on("CONNECT", [Reply::raw(answer, "")]);
        let messages =
            site.fetch_securely(&[("HTTPS_PROXY", &format!("http://me:secret@{}", proxy.address))], 1);
        assert!(
            messages.contains(words) && messages.contains("HTTPS_PROXY") && !messages.contains("secret"),
            "{messages}"
        );
        assert_eq!(proxy.connections(), 1);
    }
    let unknown = format!("gopher://{}", site.server.address);
    assert!(site.fetch_securely(&[("HTTPS_PROXY", &unknown)], 2).contains("HTTPS_PROXY is not"));
    assert_eq!(site.server.connections(), 0);
}

#[test]
fn a_broken_download_goes_on_where_it_stopped() {
    let table = long_table();
    let from = |lacking: usize| Some(format!("bytes={}-", table.len() - lacking));
    for validator in ["ETag: \"1\"", "Last-Modified: Thu, 01 Feb 2024 12:00:00 GMT"] {
        let whole = Reply::file(&table).versioned(validator);
        let cuts = [400_000, 200_000, 0].map(|cut| whole.clone().cut(cut));
        // Each attempt gets on, so that one retry is enough for two cuts.
        let site = Site::with(TARGETS, cuts);
        site.fetch("mirtarbase --retries 1", 0);
        assert_eq!(site.folder.read("out/hsa_MTI.csv"), table);
        assert_eq!(site.ranges(), [None, from(400_000), from(200_000)]);
    }
    let whole = Reply::file(&table).versioned("ETag: \"1\"");
    let site = Site::with(TARGETS, [whole.clone().cut(1000), whole]);
    assert!(site.fetch("mirtarbase --retries 0", 1).contains("goes on where it stopped"));
    site.fetch("mirtarbase", 0);
    assert_eq!(site.folder.read("out/hsa_MTI.csv"), table);
    assert!(site.ranges() == [None, from(1000)] && site.folder.contents("cache").len() == 2);
}

#[test]
fn two_versions_of_a_file_are_never_spliced() {
    let (old, new) = (TABLE.replace("PTEN", "KRAS"), TABLE);
    let rest = |start: usize, tag: &str| {
        let range = format!("Content-Range: bytes {start}-{}/{}", new.len() - 1, new.len());
        Reply::raw(&format!("206 Partial Content\r\n{range}\r\nETag: {tag}"), &new[start..])
    };
    let (strong, whole) = ("ETag: \"1\"", Reply::file(new));
    let cases = [
        (strong, whole.clone().versioned("ETag: \"2\"")),
        (strong, rest(new.len() - 10, "\"2\"")),
        (strong, rest(new.len() - 5, "\"1\"")),
        (strong, Reply::raw("416 Range Not Satisfiable", "")),
        ("ETag: W/\"1\"", whole.clone().versioned("ETag: W/\"1\"")),
        (
            "Last-Modified: Fri, 01 Mar 2024 12:00:00 GMT",
            whole.clone().versioned("Last-Modified: Fri, 01 Mar 2024 12:00:00 GMT"),
        ),
    ];
    for (validator, second) in cases {
        let site =
            Site::with(TARGETS, [Reply::file(&old).versioned(validator).cut(10), second, whole.clone()]);
        site.fetch("mirtarbase --retries 0", 1);
        site.fetch("mirtarbase --retries 0", 0);
        assert_eq!(site.folder.read("out/hsa_MTI.csv"), new, "{validator}");
    }
}

#[test]
fn a_cut_file_of_unknown_length_is_not_kept() {
    let whole = Reply::raw("200 OK", TABLE);
    let last_line = TABLE.lines().last().unwrap().len() + 1;
    Site::with(TARGETS, [whole.clone().cut(3)]).assert_fails("mirtarbase --retries 0", "within a line", 1);
    let replies = [whole.clone().cut(last_line), whole];
    Site::with(TARGETS, replies.clone()).assert_fails("mirtarbase --retries 0", "two copies differ", 2);
    let site = Site::with(TARGETS, replies);
    site.fetch("mirtarbase", 0);
    assert_eq!(site.folder.read("out/hsa_MTI.csv"), TABLE);

    let chunks = Reply::raw(
        "200 OK\r\nTransfer-Encoding: chunked",
        format!("{:x}\r\n{TABLE}\r\n0\r\n\r\n", TABLE.len()),
    );
    Site::with(TARGETS, [chunks.clone().cut(5)]).assert_fails("mirtarbase --retries 0", "attempts: 1", 1);
    let site = Site::with(TARGETS, [chunks]);
    site.fetch("mirtarbase", 0);
    assert_eq!(site.server.calls().len(), 1);
}
