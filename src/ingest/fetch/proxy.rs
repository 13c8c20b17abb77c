//! The proxy variables, in the order that curl and the AWS SDK give them.
//!
//! ureq's own reading puts `ALL_PROXY` first, and passes over a value that it cannot use.

use ureq::Proxy;

use crate::error::{Result, invalid};
use crate::io::environment::first_set;

const HTTPS: [&str; 2] = ["HTTPS_PROXY", "https_proxy"];
const HTTP: [&str; 2] = ["HTTP_PROXY", "http_proxy"];
const ALL: [&str; 2] = ["ALL_PROXY", "all_proxy"];
const EXEMPT: [&str; 2] = ["NO_PROXY", "no_proxy"];

/// The variables of a URL's own scheme, and those of the other.
fn by_scheme(url: &str) -> [[&'static str; 2]; 2] {
    if url.to_ascii_lowercase().starts_with("http:") {
        [HTTP, HTTPS]
    } else {
        [HTTPS, HTTP]
    }
}

/// The other scheme's proxy is a last resort: better that than a direct connection.
pub fn for_download(url: &str) -> Result<Option<Proxy>> {
    let [own, other] = by_scheme(url);
    first_set(&[own, ALL, other].concat())
        .map(|(name, value)| parse(name, &value))
        .transpose()
}

/// The variable that sends `url` through a SOCKS proxy, which the SDK cannot speak to.
#[cfg(feature = "aws")]
pub fn socks_variable(url: &str) -> Result<Option<&'static str>> {
    use ureq::ProxyProtocol::{Http, Https};
    let [own, _] = by_scheme(url);
    let Some((name, value)) = first_set(&[own, ALL].concat()) else {
        return Ok(None);
    };
    let proxy = parse(name, &value)?;
    let is_exempt = url.parse().is_ok_and(|uri| proxy.is_no_proxy(&uri));
    Ok((!matches!(proxy.protocol(), Http | Https) && !is_exempt).then_some(name))
}

/// The error never repeats `value`, which may hold a password.
fn parse(variable: &str, value: &str) -> Result<Proxy> {
    with_exemptions(value).map_err(|_| {
        invalid!(
            "{variable}: this is no proxy's address; \
             write it like http://proxy:3128 or socks5://proxy:1080, or unset it"
        )
    })
}

/// Only the builder takes exemptions, and only the parser takes a URL.
fn with_exemptions(url: &str) -> Result<Proxy, ureq::Error> {
    let parsed = Proxy::new(url)?;
    let mut builder = Proxy::builder(parsed.protocol())
        .host(parsed.host())
        .port(parsed.port());
    if let Some(user) = parsed.username() {
        builder = builder.username(user);
    }
    if let Some(password) = parsed.password() {
        builder = builder.password(password);
    }
    let (_, hosts) = first_set(&EXEMPT).unwrap_or_default();
    for host in hosts.split([',', ' ']).filter(|host| !host.is_empty()) {
        builder = builder.no_proxy(host);
    }
    builder.build()
}
