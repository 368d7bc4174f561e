//! One download over HTTP, with a size limit, and retries that go on where the last attempt stopped.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant, SystemTime};

use oncograph_core::Observer;
use ureq::Body;
use ureq::http::Response;

use super::connection::Connection;
use super::content::{self, End};
use super::failure::Failure;
use super::partial::{Partial, continued_size, header, validator};
use super::{Request, Settings};
use crate::read::bundle::sha256_of;
use crate::{Error, Result};

/// An attempt that adds this many bytes does not count against the retries.
const HEADWAY: u64 = 64 << 10;
/// The first wait before a retry, which then doubles.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const MAX_WAIT: Duration = Duration::from_secs(120);

pub struct Transfer {
    connection: Connection,
    settings: Settings,
    last_call: Option<Instant>,
}

impl Transfer {
    pub fn new(settings: &Settings, is_https: bool) -> Result<Self> {
        Ok(Self {
            connection: Connection::new(settings, is_https)?,
            settings: settings.clone(),
            last_call: None,
        })
    }

    pub fn download(
        &mut self,
        url: &str,
        request: &Request,
        partial: &mut Partial,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (mut attempts, mut failures) = (0, 0);
        let kept = |partial: &Partial| partial.progress().ok().flatten().map_or(0, |(length, _)| length);
        let mut furthest = kept(partial);
        let (cause, kind) = loop {
            let outcome = self.attempt(url, request, partial, observer);
            attempts += 1;
            // A download that gets on is never given up.
            failures = if kept(partial) >= furthest + HEADWAY { 1 } else { failures + 1 };
            furthest = furthest.max(kept(partial));
            match outcome {
                Ok(()) => return Ok(()),
                Err(Failure::Local(error)) => return Err(error),
                Err(Failure::Lasting(cause, kind)) => break (cause, kind),
                Err(Failure::Passing(cause, Some(asked))) if asked > MAX_WAIT => {
                    break (
                        format!("{cause}, and asks for a wait of {} s; try again then", asked.as_secs()),
                        io::ErrorKind::Other,
                    );
                }
                Err(Failure::Passing(cause, _)) if failures > self.settings.retries => {
                    let remedy = match kept(partial) {
                        0 => "check the network and any proxy, or try again later",
                        _ => "run the command again, and the download goes on where it stopped",
                    };
                    break (format!("{cause}; attempts: {attempts}; {remedy}"), io::ErrorKind::Other);
                }
                Err(Failure::Passing(_, asked)) => {
                    let time = asked.unwrap_or(MAX_WAIT.min(FIRST_WAIT * (1 << failures.min(8)) / 2));
                    observer.begin(&format!("Trying {} again in {} s", request.name, time.as_secs()), 0);
                    wait(time, observer)?;
                }
            }
        };
        Err(Error::system(url.as_ref())(io::Error::new(kind, cause)))
    }

    fn attempt(
        &mut self,
        url: &str,
        request: &Request,
        partial: &mut Partial,
        observer: &dyn Observer,
    ) -> std::result::Result<(), Failure> {
        let mut first_copy = None;
        loop {
            let has_known_size = self.receive(url, &request.name, partial, observer)?;
            // All has come that will, so a fault in these bytes is not mended by continuing them.
            partial.validator = None;
            let end = content::check(partial.file.path(), request)?;
            if has_known_size || end == End::Certain {
                return Ok(());
            }
            if end == End::WithinLine {
                return Err(content::damaged("it ends within a line, and the server gave no length"));
            }
            // Nothing tells this end from a cut between two lines, but a second copy would be cut elsewhere.
            let copy = sha256_of(partial.file.path())?;
            match first_copy.replace(copy.clone()) {
                Some(first) if first == copy => return Ok(()),
                Some(_) => return Err(content::damaged("two copies differ, and the server gave no length")),
                None => {}
            }
        }
    }

    /// Completes the file, and says whether HTTP itself vouches for its end.
    fn receive(
        &mut self,
        url: &str,
        name: &str,
        partial: &mut Partial,
        observer: &dyn Observer,
    ) -> std::result::Result<bool, Failure> {
        let progress = partial.progress()?;
        let range = progress.iter().flat_map(|(length, version)| {
            [("range", format!("bytes={length}-")), ("if-range", version.clone())]
        });
        let response = self.call(url, &range.collect::<Vec<_>>(), observer)?;
        let is_chunked = header(response.headers(), "transfer-encoding")
            .is_some_and(|how| how.eq_ignore_ascii_case("chunked"));
        let (mut received, size) = match (response.status().as_u16(), progress) {
            (206 | 416, Some((length, version))) => {
                match continued_size(response.headers(), length, &version) {
                    Some(size) => (length, Some(size)),
                    None => {
                        partial.restart(None)?;
                        return self.receive(url, name, partial, observer);
                    }
                }
            }
            (200, _) => {
                partial.restart(validator(response.headers()))?;
                (0, response.body().content_length())
            }
            _ => return Err(refusal(&response)),
        };
        let limit = self.settings.max_bytes;
        let too_large =
            || Failure::lasting(format!("the file is larger than {} MiB; raise ⟨max_size⟩", limit >> 20));
        if size.is_some_and(|size| size > limit) {
            return Err(too_large());
        }
        let advance = |bytes| observer.advance(bytes).map_err(Failure::Local);
        observer.begin(name, size.unwrap_or(0) as usize);
        advance(received as usize)?;
        let (mut reader, mut buffer) = (response.into_body().into_reader(), vec![0; 1 << 17]);
        while let count @ 1.. = reader.read(&mut buffer).map_err(ureq::Error::from)? {
            received += count as u64;
            if received > limit {
                return Err(too_large());
            }
            partial.file.write_all(&buffer[..count])?;
            advance(count)?;
        }
        match size {
            Some(size) if size != received => {
                Err(content::damaged(format!("{received} of {size} bytes came")))
            }
            _ => Ok(size.is_some() || is_chunked),
        }
    }

    fn call(
        &mut self,
        url: &str,
        headers: &[(&str, String)],
        observer: &dyn Observer,
    ) -> std::result::Result<Response<Body>, Failure> {
        if let Some(last) = self.last_call {
            wait(self.settings.pause.saturating_sub(last.elapsed()), observer).map_err(Failure::Local)?;
        }
        let response = self.connection.get(url, headers);
        self.last_call = Some(Instant::now());
        response
    }
}

fn refusal(response: &Response<Body>) -> Failure {
    let cause = format!("the server answered {}", response.status());
    match response.status().as_u16() {
        408 | 429 | 500 | 502..=504 => Failure::Passing(cause, retry_after(response)),
        404 | 410 => Failure::Lasting(
            format!("{cause}; the file does not exist or has moved"),
            io::ErrorKind::NotFound,
        ),
        // Amazon's storage answers so for a file that it lacks.
        403 => Failure::lasting(format!("{cause}; the file does not exist, or access is blocked")),
        _ => Failure::lasting(cause),
    }
}

/// The header holds seconds or a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = header(response.headers(), "retry-after")?;
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    value.parse().map(Duration::from_secs).ok().or_else(|| httpdate::parse_http_date(value).ok().map(until))
}

/// Sleeps in short spells, so that the observer can stop the work.
fn wait(time: Duration, observer: &dyn Observer) -> Result<()> {
    let end = Instant::now() + time;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        observer.advance(0)?;
        std::thread::sleep(left.min(Duration::from_millis(200)));
    }
    Ok(())
}
