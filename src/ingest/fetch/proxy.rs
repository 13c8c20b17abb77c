//! The proxy variables. As in the AWS SDK, a scheme's own comes first, and upper case before lower.
//!
//! ureq's own reading puts `ALL_PROXY` first, passes over a value that it cannot use, and knows neither
//! ranges of addresses nor that a name in `NO_PROXY` stands for those below it.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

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
    let Some((name, value)) = first_set(&[own, ALL, other].concat()) else {
        return Ok(None);
    };
    let proxy = parse(name, &value)?;
    Ok((!is_exempt(url)).then_some(proxy))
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
    Ok((!matches!(proxy.protocol(), Http | Https) && !is_exempt(url)).then_some(name))
}

/// The error never repeats `value`, which may hold a password.
fn parse(variable: &str, value: &str) -> Result<Proxy> {
    Proxy::new(value).map_err(|_| {
        invalid!(
            "{variable}: this is no proxy's address; \
             write it like http://proxy:3128 or socks5://proxy:1080, or unset it"
        )
    })
}

fn is_exempt(url: &str) -> bool {
    let (Some((_, list)), Ok(uri)) = (first_set(&EXEMPT), url.parse::<Uri>()) else {
        return false;
    };
    let host = uri.host().unwrap_or_default();
    list.split([',', ' ', '\t'])
        .any(|entry| covers(entry, host))
}

/// Whether one entry of `NO_PROXY` covers a host. No name is looked up for a range.
fn covers(entry: &str, host: &str) -> bool {
    let plain = |text: &str| text.trim_matches(['[', ']', '.']).to_ascii_lowercase();
    let (entry, host) = (
        plain(entry.strip_prefix("*.").unwrap_or(entry)),
        plain(host),
    );
    if entry == "*" {
        return true;
    }
    match host.parse::<IpAddr>() {
        Ok(address) => {
            let is_in_range = entry.parse::<IpNet>().is_ok_and(|it| it.contains(&address));
            is_in_range || entry.parse() == Ok(address)
        }
        Err(_) => !entry.is_empty() && (host == entry || host.ends_with(&format!(".{entry}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn an_entry_covers_a_name_with_those_below_it_or_a_range_of_addresses() {
        for (entry, host, expected) in [
            ("example.com", "example.com", true),
            ("example.com", "a.b.Example.COM.", true),
            (".example.com", "example.com", true),
            ("*.example.com", "www.example.com", true),
            ("example.com", "badexample.com", false),
            ("www.example.com", "example.com", false),
            ("", "example.com", false),
            ("*", "example.com", true),
            ("192.168.0.0/16", "192.168.200.1", true),
            ("192.168.1.1/24", "192.168.1.7", true),
            ("192.168.0.0/24", "192.168.1.1", false),
            ("0.1", "192.168.0.1", false),
            ("::1", "[0:0:0:0:0:0:0:1]", true),
            ("2001:db8::/32", "[2001:db8::5]", true),
            ("2001:db8::/32", "[2001:db9::5]", false),
        ] {
            assert_eq!(covers(entry, host), expected, "{entry} {host}");
        }
    }
}
