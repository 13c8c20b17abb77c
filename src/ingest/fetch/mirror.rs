//! Where a public file is, at AWS or on a mirror.

use ureq::http::Uri;

use crate::error::{Result, bail};

pub struct Address {
    pub url: String,
    /// Without a user or password.
    pub shown: String,
}

impl Address {
    /// The error never repeats `text`, which may hold a password.
    pub fn of_mirror(text: &str) -> Result<Self> {
        let url = text.trim().trim_end_matches('/').to_string();
        let Some(shown) = without_user(&url) else {
            bail!("write it like https://mirror.example.com, with no query")
        };
        Ok(Self { url, shown })
    }
}

fn without_user(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let scheme = uri.scheme_str()?;
    let host = uri.authority()?.as_str().rsplit('@').next()?;
    let is_web = ["http", "https"].contains(&scheme) && !host.is_empty();
    let is_plain = !url.contains(['?', '#']) && !uri.path().contains('@');
    let path = uri.path().trim_end_matches('/');
    (is_web && is_plain).then(|| format!("{scheme}://{host}{path}"))
}
