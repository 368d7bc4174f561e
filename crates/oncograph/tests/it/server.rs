//! An HTTP server on loopback that answers from a script, with or without TLS, and also serves as a proxy to itself.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use rustls::{ServerConfig, ServerConnection, StreamOwned};

#[derive(Clone)]
pub struct Reply {
    head: String,
    body: Arc<[u8]>,
    /// How many bytes of the end are not sent.
    cut: usize,
    /// Keep the connection open until the client gives up.
    stalls: bool,
    /// The header that lets a client ask for the rest.
    validator: Option<String>,
}

impl Reply {
    pub fn file(body: impl AsRef<[u8]>) -> Self {
        Self::raw(&format!("200 OK\r\nContent-Length: {}", body.as_ref().len()), body)
    }

    /// A status with any headers, and a body that ends with the connection.
    pub fn raw(head: &str, body: impl AsRef<[u8]>) -> Self {
        Self { head: head.into(), body: body.as_ref().into(), cut: 0, stalls: false, validator: None }
    }

    pub fn cut(self, cut: usize) -> Self {
        Self { cut, ..self }
    }

    pub fn stalled(self) -> Self {
        Self { stalls: true, ..self }
    }

    /// With a header such as `ETag: "1"`, against which `If-Range` is checked.
    pub fn versioned(self, header: &str) -> Self {
        Self { validator: Some(header.into()), ..self }
    }

    fn bytes(&self, call: &Call) -> Vec<u8> {
        let version = self.validator.as_ref().and_then(|header| Some(header.split_once(": ")?.1));
        let start = call.header("range").filter(|_| version.is_some() && call.header("if-range") == version);
        let start =
            start.map(|range| range["bytes=".len()..].trim_end_matches('-').parse::<usize>().unwrap());
        let size = self.body.len();
        let head = start.map_or(self.head.clone(), |start| {
            let range = format!("Content-Range: bytes {start}-{}/{size}", size - 1);
            format!("206 Partial Content\r\n{range}\r\nContent-Length: {}", size - start)
        });
        let validator = self.validator.as_ref().map(|header| format!("{header}\r\n")).unwrap_or_default();
        let date = "Date: Fri, 01 Mar 2024 12:00:00 GMT";
        let head = format!("HTTP/1.1 {head}\r\n{validator}{date}\r\nConnection: close\r\n\r\n");
        let mut bytes = [head.as_bytes(), &self.body[start.unwrap_or(0)..]].concat();
        bytes.truncate(bytes.len().saturating_sub(self.cut));
        bytes
    }
}

#[derive(Clone)]
pub struct Call {
    /// The lines of the request.
    pub head: Vec<String>,
    pub time: Instant,
}

impl Call {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

#[derive(Default)]
struct State {
    replies: HashMap<String, Vec<Reply>>,
    calls: Vec<Call>,
    connections: usize,
    tls: Option<Arc<ServerConfig>>,
}

pub struct Server {
    /// Its host and port.
    pub address: String,
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = Self { url: format!("http://{address}"), address, state: Arc::default() };
        let state = server.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                state.lock().unwrap().connections += 1;
                thread::spawn(move || serve(stream, &state));
            }
        });
        server
    }

    /// Answers TLS from now on, with a certificate for `host`. Gives the root that signed it, as PEM. Until then,
    /// a client hears that there is no cipher in common.
    pub fn certify(&self, host: &str) -> String {
        let mut root = rcgen::CertificateParams::default();
        root.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
        root.distinguished_name.push(rcgen::DnType::CommonName, "Test root");
        let root = rcgen::CertifiedIssuer::self_signed(root, rcgen::KeyPair::generate().unwrap()).unwrap();
        let key = rcgen::KeyPair::generate().unwrap();
        let leaf = rcgen::CertificateParams::new([host.to_owned()]).unwrap().signed_by(&key, &root).unwrap();
        #[allow(deprecated, reason = "the program has no other")]
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![leaf.der().clone()], key.serialize_der().try_into().unwrap());
        self.state.lock().unwrap().tls = Some(Arc::new(config.unwrap()));
        root.pem()
    }

    /// Gives these replies in turn, and the last one from then on. The path `CONNECT` answers for the proxy.
    pub fn on(&self, path: &str, replies: impl Into<Vec<Reply>>) {
        self.state.lock().unwrap().replies.insert(path.into(), replies.into());
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.lock().unwrap().calls.clone()
    }

    pub fn connections(&self) -> usize {
        self.state.lock().unwrap().connections
    }
}

/// The first byte tells SOCKS 5, TLS and HTTP apart.
fn serve(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut first = [0];
    stream.peek(&mut first).ok()?;
    let tls = state.lock().unwrap().tls.clone();
    match (first[0], tls) {
        (5, _) => {
            for reply in [&[5, 0][..], &[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]] {
                stream.read(&mut [0; 512]).ok().filter(|&count| count > 0)?;
                stream.write_all(reply).ok()?;
            }
            serve(stream, state)
        }
        (22, Some(tls)) => {
            answer(&mut StreamOwned::new(ServerConnection::new(tls).ok()?, stream), state).map(drop)
        }
        (22, None) => {
            stream.write_all(&[21, 3, 3, 0, 2, 2, 40]).ok()?;
            stream.read_to_end(&mut Vec::new()).ok().map(drop)
        }
        _ => answer(&mut stream, state)?.then(|| serve(stream, state))?,
    }
}

/// Says whether a tunnel was opened.
fn answer(stream: &mut (impl Read + Write), state: &Mutex<State>) -> Option<bool> {
    let lines = BufReader::new(&mut *stream).lines().map_while(Result::ok);
    let call = Call { head: lines.take_while(|line| !line.is_empty()).collect(), time: Instant::now() };
    let (method, target) = call.head.first()?.rsplit_once(' ')?.0.split_once(' ')?;
    state.lock().unwrap().calls.push(call.clone());
    let path =
        if method == "CONNECT" { method } else { target.trim_start_matches("http://").split_once('/')?.1 };
    let reply = match state.lock().unwrap().replies.get_mut(path) {
        Some(replies) if replies.len() > 1 => replies.remove(0),
        Some(replies) => replies[0].clone(),
        None if method == "CONNECT" => {
            return stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok().map(|()| true);
        }
        None => Reply::raw("404 Not Found", ""),
    };
    stream.write_all(&reply.bytes(&call)).and_then(|()| stream.flush()).ok()?;
    reply.stalls.then(|| stream.read(&mut [0]).ok());
    Some(false)
}
