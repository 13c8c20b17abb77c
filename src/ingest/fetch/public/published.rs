//! Fetching a published catalog into a temporary file, unless it is the one that was taken last.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use ureq::Body;
use ureq::http::{HeaderName, Response, StatusCode, header};

use super::download::{Downloader, header_of};
use crate::error::{At, Error, Result, bail, invalid};
use crate::ingest::fetch::address::Address;
use crate::ingest::fetch::request::UpdateRequest;
use crate::ingest::progress::Reporter;
use crate::io::text::unpacked;
use crate::limits::{self, PUBLISHED_BYTES};

const SUBJECT: &str = "published catalog";

/// The headers by which a server tells versions of a file apart, the better one first, and those
/// that ask about them.
const VALIDATORS: [(HeaderName, HeaderName); 2] = [
    (header::ETAG, header::IF_NONE_MATCH),
    (header::LAST_MODIFIED, header::IF_MODIFIED_SINCE),
];

/// Where a catalog is published.
pub enum Publisher {
    Web(Address),
    File(PathBuf),
}

pub struct PublishedFile {
    /// A private copy, which its publisher cannot change while it is checked and read.
    pub copy: NamedTempFile,
    /// One of the [`VALIDATORS`] with its value, such as `etag: "5f3a"`.
    pub version: Option<String>,
}

impl Publisher {
    /// The error never repeats `text`, which may hold a password.
    pub fn parse(text: &str) -> Result<Self> {
        let path = text.strip_prefix("file://").unwrap_or(text);
        let lacks_scheme = path.contains('@') && !Path::new(path).exists();
        if !path.is_empty() && !path.contains("://") && !lacks_scheme {
            return Ok(Self::File(path.into()));
        }
        Address::typed(text).map(Self::Web).ok_or_else(|| {
            invalid!(
                "give a file, or an address like https://example.com/catalog.sqlite, \
                 with a password, or an @ in the path, percent-encoded"
            )
        })
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::Web(address) => address.shown.clone(),
            Self::File(path) => path.display().to_string(),
        }
    }

    /// What the catalog records. It gets shipped, so it holds no folder names.
    pub fn origin(&self) -> String {
        match self {
            Self::Web(address) => address.shown.clone(),
            Self::File(path) => path.file_name().unwrap_or_default().display().to_string(),
        }
    }

    /// `None` if the server says that the file is still of the version `known`.
    pub fn fetch(
        &self,
        known: Option<&str>,
        request: &UpdateRequest,
        progress: &Reporter,
    ) -> Result<Option<PublishedFile>> {
        let address = match self {
            Self::Web(address) => address,
            Self::File(path) => return read_file(path).map(Some).at(path.display()),
        };
        let downloader = Downloader::new(request, progress)?;
        progress.step(SUBJECT, &format!("downloading {}", address.shown));
        let fetched = downloader.retrying(address, SUBJECT, || {
            let response = downloader.get(address, known.and_then(|it| condition(address, it)))?;
            if response.status() == StatusCode::NOT_MODIFIED {
                return Ok(None);
            }
            let version = version_of(address, &response);
            let copy = downloader.stream(response, SUBJECT, temporary_copy)?;
            Ok(Some(PublishedFile { copy, version }))
        });
        let outcome = match fetched {
            Ok(Some(_)) => "read",
            Ok(None) => "unchanged since it was last taken",
            Err(_) => "unavailable",
        };
        progress.done(SUBJECT, outcome);
        fetched.map_err(|failure| failure.error)
    }
}

fn read_file(path: &Path) -> Result<PublishedFile> {
    if path.is_dir() {
        bail!("this is a folder; name the catalog file");
    }
    Ok(PublishedFile {
        copy: temporary_copy(File::open(path)?)?,
        version: None,
    })
}

fn temporary_copy(source: impl Read + 'static) -> Result<NamedTempFile> {
    let mut copy = NamedTempFile::new().map_err(|cause| {
        let error = Error::io(cause).at("a temporary file");
        error.advising("set TMPDIR to a folder with room")
    })?;
    let mut content = unpacked(source)?.take(PUBLISHED_BYTES + 1);
    if io::copy(&mut content, &mut copy)? > PUBLISHED_BYTES {
        bail!(
            "it is larger than the limit of {}",
            limits::describe(PUBLISHED_BYTES)
        );
    }
    Ok(copy)
}

/// Those that will do for the address. A query is not recorded and may name another file, whose date
/// says nothing.
fn validators(address: &Address) -> impl Iterator<Item = (HeaderName, HeaderName)> {
    VALIDATORS
        .into_iter()
        .filter(|(name, _)| name == header::ETAG || !address.has_query())
}

fn version_of(address: &Address, response: &Response<Body>) -> Option<String> {
    // A file that was modified in this very second may change again and keep its date.
    let now = header_of(response, header::DATE);
    validators(address).find_map(|(name, _)| {
        let value = header_of(response, name.clone()).filter(|value| Some(*value) != now)?;
        Some(format!("{name}: {value}"))
    })
}

fn condition<'a>(address: &Address, version: &'a str) -> Option<(HeaderName, &'a str)> {
    let (name, value) = version.split_once(": ")?;
    let (_, asking) = validators(address).find(|(stated, _)| stated == name)?;
    Some((asking, value))
}
