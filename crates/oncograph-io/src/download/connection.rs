//! The way to a server: the proxy and the certificates of this machine, and what to say when they fail.

use std::env;
use std::io::ErrorKind;
use std::sync::Arc;

use oncograph_core::{Error, Result};
use rustls::{CertificateError, Error as Tls};
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::Settings;
use super::failure::Failure;

const MAX_REDIRECTS: u32 = 5;
/// As in curl, a scheme's variable goes before the one for all. Many machines set only `HTTP_PROXY`.
const HTTPS_VARIABLES: &[&str] =
    &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "http_proxy", "HTTP_PROXY"];
const HTTP_VARIABLES: &[&str] = &["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];

pub struct Connection {
    agent: Agent,
    /// The variable that names the proxy.
    proxy_variable: Option<&'static str>,
    /// Why some of the machine's certificates could not be read.
    unread_certificates: Option<String>,
}

impl Connection {
    /// With `is_https`, no redirect can lead to an unencrypted address.
    pub fn new(settings: &Settings, is_https: bool) -> Result<Self> {
        let system = rustls_native_certs::load_native_certs();
        // Small containers have no certificates, and Windows fetches most of its roots only when it needs them.
        let roots = system.certs.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
        #[allow(deprecated, reason = "the successor builds a large C library, and these files are public")]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .root_certs(RootCerts::from(roots.map(|root| Certificate::from_der(root).to_owned())));
        let named = first_set(if is_https { HTTPS_VARIABLES } else { HTTP_VARIABLES });
        let proxy = match &named {
            Some((variable, address)) => Some(proxy(address).map_err(|_| {
                Error::Unsuitable(format!(
                    "{variable} is not a proxy's address; write it like http://user:password@proxy.example:3128 or \
                     socks5h://proxy.example:1080, with signs in the password percent-encoded"
                ))
            })?),
            // The proxy of Windows' own settings.
            None => Proxy::try_from_env().filter(|_| cfg!(windows)),
        };
        let timeout = Some(settings.timeout);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .user_agent(concat!("oncograph/", env!("CARGO_PKG_VERSION")))
            .https_only(is_https)
            .http_status_as_error(false)
            .max_redirects(MAX_REDIRECTS)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_recv_response(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        Ok(Self {
            agent: config.build().new_agent(),
            proxy_variable: named.map(|(variable, _)| variable),
            unread_certificates: system.errors.first().map(ToString::to_string),
        })
    }

    pub fn get(&self, url: &str, headers: &[(&str, String)]) -> std::result::Result<Response<Body>, Failure> {
        let request =
            headers.iter().fold(self.agent.get(url), |request, (name, value)| request.header(*name, value));
        let proxy =
            self.agent.config().proxy().filter(|proxy| url.parse().is_ok_and(|uri| !proxy.is_no_proxy(&uri)));
        // Its address may hold a password.
        let proxy = proxy.map(|proxy| {
            format!(
                "the proxy {}:{} of {}",
                proxy.host(),
                proxy.port(),
                self.proxy_variable.unwrap_or("Windows")
            )
        });
        let wants_login =
            |proxy: &str| format!("{proxy} wants a login; write it like http://user:password@host:port");
        let error = match (request.call(), &proxy) {
            (Ok(response), Some(proxy)) if response.status() == 407 => {
                return Err(Failure::lasting(wants_login(proxy)));
            }
            (Ok(response), _) => return Ok(response),
            (Err(error), _) => error,
        };
        if let Some(cause) = tls_error(&error) {
            return Err(Failure::lasting(self.explain(cause)));
        }
        let Some(proxy) = proxy else { return Err(error.into()) };
        Err(match error {
            // Only its text gives the status.
            ureq::Error::ConnectProxyFailed(answer) => {
                match answer.rsplit_once('/').map(|(_, status)| status) {
                    Some("407") => Failure::lasting(wants_login(&proxy)),
                    Some(status) if status.starts_with('4') => Failure::lasting(format!(
                        "{proxy} refused the host, with status {status}; ask for it to be allowed, or name it in NO_PROXY"
                    )),
                    _ => Failure::passing(format!("{proxy} could not reach the server ({answer})")),
                }
            }
            ureq::Error::Io(error)
                if matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::PermissionDenied) =>
            {
                Failure::lasting(format!("{proxy} refused the connection ({error}); correct or unset it"))
            }
            error => match Failure::from(error) {
                Failure::Passing(cause, wait) => Failure::Passing(format!("{cause}, through {proxy}"), wait),
                other => other,
            },
        })
    }

    fn explain(&self, error: &Tls) -> String {
        match error {
            Tls::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => {
                let unread = self.unread_certificates.as_ref().map(|cause| format!(" ({cause})"));
                format!(
                    "the server's certificate is from an authority that this machine does not trust{}; if your \
                     network inspects TLS, set SSL_CERT_FILE to its root certificate, as a PEM file",
                    unread.unwrap_or_default()
                )
            }
            Tls::InvalidCertificate(cause) => {
                format!(
                    "the server's certificate is not valid ({cause}); check the address and this machine's clock"
                )
            }
            _ => format!(
                "no secure connection could be agreed on ({error}); the server may offer only outdated encryption"
            ),
        }
    }
}

fn first_set(variables: &[&'static str]) -> Option<(&'static str, String)> {
    let mut values =
        variables.iter().filter_map(|&name| Some((name, env::var(name).ok()?.trim().to_owned())));
    values.find(|(_, value)| !value.is_empty())
}

/// ureq reads `NO_PROXY` only along with its own choice of variable, which puts `ALL_PROXY` first.
fn proxy(address: &str) -> std::result::Result<Proxy, ureq::Error> {
    let parsed = Proxy::new(address)?;
    let mut proxy = Proxy::builder(parsed.protocol()).host(parsed.host()).port(parsed.port());
    if let Some(name) = parsed.username() {
        proxy = proxy.username(name);
    }
    if let Some(password) = parsed.password() {
        proxy = proxy.password(password);
    }
    let exempt = first_set(&["no_proxy", "NO_PROXY"]).unwrap_or_default().1;
    for host in
        exempt.split([',', ' ']).map(|host| host.trim_start_matches('.')).filter(|host| !host.is_empty())
    {
        proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    proxy.build()
}

fn tls_error(error: &ureq::Error) -> Option<&Tls> {
    match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref(),
        _ => None,
    }
}
