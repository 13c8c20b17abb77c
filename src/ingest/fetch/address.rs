//! Where a file is on the web, and the credentials that it is asked for with.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use ureq::http::Uri;

use crate::error::{Result, bail};

/// It has no `Debug`, because only `shown` is free of secrets.
#[derive(Clone)]
pub struct Address {
    /// Such as `https://example.com:8443`.
    origin: String,
    /// Without a user, a password or a query.
    pub shown: String,
    /// With its `?`, or empty. That of a signed URL is a secret.
    query: String,
    /// The header that stands for the user and password.
    pub authorization: Option<String>,
}

impl Address {
    /// The error never repeats `text`, which may hold a password.
    pub fn of_mirror(text: &str) -> Result<Self> {
        match Self::typed(text).filter(|it| !it.has_query()) {
            Some(mut mirror) => {
                mirror.shown = mirror.shown.trim_end_matches('/').into();
                Ok(mirror)
            }
            None => bail!("write it like https://mirror.example.com, with no query"),
        }
    }

    /// An address from a user. With a `/`, `?` or `#` in a password, a part of that would pass for the
    /// host and be shown, so `@` must not come after the host.
    pub fn typed(text: &str) -> Option<Self> {
        Self::parse(text).filter(|it| !it.url().contains('@') && !text.contains('#'))
    }

    pub fn has_query(&self) -> bool {
        !self.query.is_empty()
    }

    /// `None` for anything but an HTTP or HTTPS address.
    pub fn parse(text: &str) -> Option<Self> {
        let uri: Uri = text.trim().parse().ok()?;
        let scheme = uri.scheme_str()?.to_ascii_lowercase();
        let authority = uri.authority()?.as_str();
        let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        // With a slash in a password, the user and a part of it would pass for a host and its port.
        let has_bad_port = uri.port().is_none() && Some(host) != uri.host();
        if !["http", "https"].contains(&&*scheme) || host.is_empty() || has_bad_port {
            return None;
        }
        let origin = format!("{scheme}://{host}");
        Some(Self {
            shown: format!("{origin}{}", uri.path()),
            origin,
            query: String::from_iter(uri.query().map(|query| format!("?{query}"))),
            authorization: (!user.is_empty()).then(|| basic_authorization(user)),
        })
    }

    /// A host of AWS's, such as `https://example.com`.
    pub fn of_host(host: &str) -> Self {
        Self {
            origin: host.into(),
            shown: host.into(),
            query: String::new(),
            authorization: None,
        }
    }

    pub fn joined(mut self, path: &str) -> Self {
        self.shown += path;
        self
    }

    pub fn url(&self) -> String {
        format!("{}{}", self.shown, self.query)
    }

    /// Where a redirect leads. As with curl, the credentials go to no other scheme, host or port.
    pub fn redirected(&self, location: &str) -> Option<Self> {
        let (scheme, _) = self.origin.split_once("//")?;
        let url = if location.starts_with("//") {
            format!("{scheme}{location}")
        } else if location.starts_with('/') {
            format!("{}{location}", self.origin)
        } else if location.starts_with('?') {
            format!("{}{location}", self.shown)
        } else if location.split('?').next()?.contains("://") {
            location.into()
        } else {
            self.beside(location)?
        };
        let mut next = Self::parse(&url)?;
        if next.origin.eq_ignore_ascii_case(&self.origin) {
            next.authorization = next.authorization.or(self.authorization.clone());
        }
        Some(next)
    }

    /// The URL of a path that starts from this file's folder.
    fn beside(&self, relative: &str) -> Option<String> {
        let (mut folder, _) = self.shown[self.origin.len()..].rsplit_once('/')?;
        let mut rest = relative.trim_start_matches("./");
        while let Some(below) = rest.strip_prefix("../") {
            (folder, _) = folder.rsplit_once('/').unwrap_or_default();
            rest = below;
        }
        Some(format!("{}{folder}/{rest}", self.origin))
    }
}

/// `user` is `name:password` or a name alone, percent-encoded as a URL has it.
fn basic_authorization(user: &str) -> String {
    let (name, password) = user.split_once(':').unwrap_or((user, ""));
    let pair = Vec::from_iter(percent_decode_str(&format!("{name}:{password}")));
    format!("Basic {}", BASE64_STANDARD.encode(pair))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The base and the expected URLs are those of RFC 3986, section 5.4.
    #[test]
    fn a_redirect_is_resolved_and_takes_credentials_only_to_the_same_origin() {
        let base = Address::parse("http://me:pw@a/b/c/d;p?q").unwrap();
        for (location, url, has_credentials) in [
            ("g", "http://a/b/c/g", true),
            ("./g", "http://a/b/c/g", true),
            ("/g", "http://a/g", true),
            ("?y", "http://a/b/c/d;p?y", true),
            ("../g", "http://a/b/g", true),
            ("../../../g", "http://a/g", true),
            ("//g", "http://g/", false),
            ("https://a/g", "https://a/g", false),
            ("http://a:81/g", "http://a:81/g", false),
        ] {
            let next = base.redirected(location).unwrap();
            assert_eq!(
                (&*next.url(), next.authorization.is_some()),
                (url, has_credentials)
            );
        }
        assert!(base.redirected("file:///g").is_none());
    }
}
