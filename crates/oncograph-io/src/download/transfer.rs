//! One download over HTTP, with timeouts, a size limit and bounded retries.

use std::io::{self, Read, Seek, Write};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use oncograph_core::Observer;
use tempfile::NamedTempFile;
use ureq::http::Response;
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

use super::{Request, Settings, content};
use crate::{Error, Result};

const MAX_REDIRECTS: u32 = 5;
/// The first wait before a retry, which then doubles.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const MAX_WAIT: Duration = Duration::from_secs(120);

/// Why one attempt failed.
pub enum Failure {
    /// Another attempt may succeed, after the wait that the server asked for.
    Passing(String, Option<Duration>),
    Lasting(String, io::ErrorKind),
    /// The fault is on this machine, or the user has stopped the work.
    Local(Error),
}

impl Failure {
    pub fn passing(cause: impl ToString) -> Self {
        Self::Passing(cause.to_string(), None)
    }

    pub fn lasting(cause: impl ToString) -> Self {
        Self::Lasting(cause.to_string(), io::ErrorKind::Other)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Local(Error::system("the download cache".as_ref())(error))
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
        match error {
            Timeout(_) => Self::passing("the server sent nothing within --timeout"),
            Io(error) => Self::passing(format!("the connection failed ({error})")),
            ConnectionFailed | HostNotFound | Protocol(_) => Self::passing(error),
            _ => Self::lasting(error),
        }
    }
}

pub struct Transfer {
    agent: Agent,
    settings: Settings,
    last_call: Option<Instant>,
}

impl Transfer {
    /// With `https_only`, no redirect can lead to an unencrypted address.
    pub fn new(settings: &Settings, https_only: bool) -> Self {
        #[allow(deprecated, reason = "the successor builds a large C library, and these files are public")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let timeout = Some(settings.timeout);
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
            .user_agent(concat!("oncograph/", env!("CARGO_PKG_VERSION")))
            .https_only(https_only)
            .http_status_as_error(false)
            .max_redirects(MAX_REDIRECTS)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_recv_response(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        Self { agent: config.build().new_agent(), settings: settings.clone(), last_call: None }
    }

    pub fn download(
        &mut self,
        url: &str,
        request: &Request,
        file: &mut NamedTempFile,
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut attempts = 0;
        let (cause, kind) = loop {
            if let Some(last) = self.last_call {
                wait(self.settings.pause.saturating_sub(last.elapsed()), observer)?;
            }
            let outcome = self.attempt(url, request, file, observer);
            self.last_call = Some(Instant::now());
            attempts += 1;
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
                Err(Failure::Passing(cause, _)) if attempts > self.settings.retries => {
                    let remedy = "check the network and any proxy, or try again later";
                    break (format!("{cause}; attempts: {attempts}; {remedy}"), io::ErrorKind::Other);
                }
                Err(Failure::Passing(_, asked)) => {
                    let time = asked.unwrap_or(MAX_WAIT.min(FIRST_WAIT * (1 << attempts.min(8)) / 2));
                    observer.begin(&format!("Trying {} again in {} s", request.name, time.as_secs()), 0);
                    wait(time, observer)?;
                }
            }
        };
        Err(Error::system(url.as_ref())(io::Error::new(kind, cause)))
    }

    fn attempt(
        &self,
        url: &str,
        request: &Request,
        file: &mut NamedTempFile,
        observer: &dyn Observer,
    ) -> std::result::Result<(), Failure> {
        file.rewind()?;
        file.as_file().set_len(0)?;
        let body = successful(self.agent.get(url).call()?)?;
        let limit = self.settings.max_bytes;
        let too_large =
            || Failure::lasting(format!("the file is larger than {} MiB; raise --max-size", limit >> 20));
        let promised = body.content_length().unwrap_or(0);
        if promised > limit {
            return Err(too_large());
        }
        observer.begin(&request.name, promised as usize);
        let (mut reader, mut buffer, mut received) = (body.into_reader(), vec![0; 1 << 17], 0);
        loop {
            let count = reader.read(&mut buffer).map_err(ureq::Error::from)?;
            if count == 0 {
                return content::check(file.path(), request);
            }
            received += count as u64;
            if received > limit {
                return Err(too_large());
            }
            file.write_all(&buffer[..count])?;
            observer.advance(count).map_err(|stop| Failure::Local(stop.into()))?;
        }
    }
}

fn successful(response: Response<Body>) -> std::result::Result<Body, Failure> {
    let cause = format!("the server answered {}", response.status());
    match response.status().as_u16() {
        200 => Ok(response.into_body()),
        408 | 429 | 500 | 502..=504 => Err(Failure::Passing(cause, retry_after(&response))),
        404 | 410 => Err(Failure::Lasting(
            format!("{cause}; the file does not exist or has moved"),
            io::ErrorKind::NotFound,
        )),
        // Amazon's storage answers so for a file that it lacks.
        403 => Err(Failure::lasting(format!("{cause}; the file does not exist, or access is blocked"))),
        _ => Err(Failure::lasting(cause)),
    }
}

/// The header holds seconds or a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = response.headers().get("retry-after")?.to_str().ok()?.trim();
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
