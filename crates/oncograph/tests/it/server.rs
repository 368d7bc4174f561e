//! An HTTP server on loopback that answers from a script, and also serves as a proxy to itself.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

#[derive(Clone)]
pub struct Reply {
    bytes: Vec<u8>,
    /// Keep the connection open until the client gives up.
    stalls: bool,
}

impl Reply {
    pub fn file(body: impl AsRef<[u8]>) -> Self {
        Self::raw(&format!("200 OK\r\nContent-Length: {}", body.as_ref().len()), body)
    }

    /// A status with any headers, and a body that ends with the connection.
    pub fn raw(head: &str, body: impl AsRef<[u8]>) -> Self {
        let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n");
        Self { bytes: [head.as_bytes(), body.as_ref()].concat(), stalls: false }
    }

    pub fn cut(mut self, bytes: usize) -> Self {
        self.bytes.truncate(self.bytes.len().saturating_sub(bytes));
        self
    }

    pub fn stalled(self) -> Self {
        Self { stalls: true, ..self }
    }
}

#[derive(Default)]
struct State {
    replies: HashMap<String, Vec<Reply>>,
    calls: Vec<(String, Instant)>,
}

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = server.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || answer(stream, &state));
            }
        });
        server
    }

    /// Gives these replies in turn, and the last one from then on.
    pub fn on(&self, path: &str, replies: impl Into<Vec<Reply>>) {
        self.state.lock().unwrap().replies.insert(format!("/{path}"), replies.into());
    }

    /// The target and the time of each request so far.
    pub fn calls(&self) -> Vec<(String, Instant)> {
        self.state.lock().unwrap().calls.clone()
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first()?.split(' ').nth(1)?;
    state.lock().unwrap().calls.push((target.into(), Instant::now()));
    if head[0].starts_with("CONNECT") {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok()?;
        return answer(stream, state);
    }
    let path = target.strip_prefix("http://").map_or(Some(target), |rest| Some(&rest[rest.find('/')?..]))?;
    let reply = match state.lock().unwrap().replies.get_mut(path) {
        Some(replies) if replies.len() > 1 => replies.remove(0),
        Some(replies) => replies[0].clone(),
        None => Reply::raw("404 Not Found", ""),
    };
    stream.write_all(&reply.bytes).ok()?;
    reply.stalls.then(|| stream.read(&mut [0]).ok()).map(drop)
}
