//! Streaming one file over HTTP, and judging whether all of it came.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use backon::BlockingRetryable;
use ureq::http::{Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};

use crate::error::{Error, ErrorKind, Result};
use crate::ingest::fetch::mirror::Address;
use crate::ingest::fetch::progress::{Milestone, Progress};
use crate::ingest::fetch::proxy;
use crate::ingest::fetch::retry::{Attempts, BACKOFF, Setback, silence};
use crate::ingest::fetch::wishlist::Wishlist;
use crate::ingest::formats;
use crate::ingest::intake::{Hints, Intake};
use crate::ingest::limits::FILE_BYTES;
use crate::io::text::Text;
use crate::model::{Moment, Region};

pub enum DownloadFailure {
    /// Not to be had here, though another format of the same data may be.
    Unusable(Error),
    Passing(Setback, Error),
    Lasting(Error),
}

impl DownloadFailure {
    pub fn at(self, address: &Address) -> Error {
        let (Self::Unusable(error) | Self::Passing(_, error) | Self::Lasting(error)) = self;
        error.at(&address.shown)
    }

    fn setback(&self) -> Option<Setback> {
        match self {
            Self::Passing(setback, _) => Some(*setback),
            Self::Unusable(_) | Self::Lasting(_) => None,
        }
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Io, cause.to_string())
}

pub struct Downloader<'a> {
    agent: ureq::Agent,
    pub wishlist: &'a Wishlist,
    pub progress: &'a dyn Progress,
}

impl<'a> Downloader<'a> {
    pub fn new(wishlist: &'a Wishlist, progress: &'a dyn Progress) -> Result<Self> {
        let timeout = Some(wishlist.timeout);
        let any_file = Address::new(wishlist.mirror.as_ref(), "https://", "");
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = ureq::Agent::config_builder()
            .proxy(proxy::for_download(&any_file.url)?)
            .tls_config(tls.build())
            .user_agent(concat!("ec2db/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        Ok(Self {
            agent: config.build().into(),
            wishlist,
            progress,
        })
    }

    pub fn address(&self, host: &str, path: &str) -> Address {
        Address::new(self.wishlist.mirror.as_ref(), host, path)
    }

    pub fn read(
        &self,
        address: &Address,
        subject: &str,
        region: Option<&Region>,
    ) -> Result<Intake, DownloadFailure> {
        let hints = Hints {
            region: region.cloned(),
            systems: self.wishlist.systems.clone(),
            optional: region
                .map(|it| self.wishlist.optional_in(it))
                .unwrap_or_default(),
            ..Hints::new(&address.shown, Moment::now())
        };
        self.download(address, subject, |text| formats::read(text, hints.clone()))
    }

    /// Streams a file through `parse`, from its start again after a setback.
    pub fn download<T>(
        &self,
        address: &Address,
        subject: &str,
        parse: impl Fn(Text) -> Result<T>,
    ) -> Result<T, DownloadFailure> {
        let mut attempts = Attempts::default();
        (|| self.attempt(address, subject, &parse))
            .retry(BACKOFF)
            .when(|failure| attempts.survives(failure.setback()))
            .notify(|_, _| self.progress.step(subject, Milestone::Retrying))
            .call()
    }

    fn attempt<T>(
        &self,
        address: &Address,
        subject: &str,
        parse: &impl Fn(Text) -> Result<T>,
    ) -> Result<T, DownloadFailure> {
        let response = self
            .agent
            .get(&address.url)
            .call()
            .map_err(|error| self.judge(error))?;
        if response.status() != StatusCode::OK {
            let status = response.status().as_u16();
            let cause = format!("the server answered HTTP {status}, not with the whole file");
            return Err(DownloadFailure::Passing(Setback::Fault, failed(cause)));
        }
        // JSON shows where it ends, but a CSV that is cut between two rows is a sound one.
        if address.url.ends_with(".csv") && !marks_its_end(&response) {
            let cause = "the server states no length, so a cut-off file would pass for whole";
            return Err(DownloadFailure::Unusable(failed(cause)));
        }
        let body = response.into_body();
        let broken = Rc::default();
        let body = WatchedBody {
            total: body.content_length(),
            body: body.into_reader(),
            received: 0,
            broken: Rc::clone(&broken),
            report: self.progress.reporter(subject),
        };
        let parsed = Text::new(body, FILE_BYTES).and_then(parse);
        // A parser would blame the file for what the connection did.
        match broken.take().map(|error| self.judge(error.into())) {
            Some(DownloadFailure::Passing(Setback::Fault, error)) => {
                let error = error.at("the download was cut off");
                Err(DownloadFailure::Passing(Setback::Fault, error))
            }
            Some(failure) => Err(failure),
            None => parsed.map_err(DownloadFailure::Lasting),
        }
    }

    fn judge(&self, error: ureq::Error) -> DownloadFailure {
        use DownloadFailure::{Lasting, Passing, Unusable};
        use ureq::Error::{ConnectionFailed, Decompress, HostNotFound, Io, Protocol, Timeout};
        match error {
            ureq::Error::StatusCode(status) => {
                let error = failed(format_args!("the server answered HTTP {status}"));
                match status {
                    // S3 says 403 of a file that it does not have.
                    403 | 404 => Unusable(error),
                    429 => Passing(Setback::Throttled, error),
                    408 | 500.. => Passing(Setback::Fault, error),
                    _ => Lasting(error),
                }
            }
            Timeout(_) => Passing(Setback::Silence, silence(self.wishlist.timeout)),
            Io(cause) => Passing(Setback::Fault, failed(cause)),
            HostNotFound | ConnectionFailed | Protocol(_) | Decompress(..) => {
                Passing(Setback::Fault, failed(error))
            }
            other => Lasting(failed(other)),
        }
    }
}

/// Whether a connection that closes early can be told from the end of the body.
fn marks_its_end(response: &Response<ureq::Body>) -> bool {
    let headers = response.headers();
    headers.contains_key(header::CONTENT_LENGTH) || headers.contains_key(header::TRANSFER_ENCODING)
}

/// A response's body, which reports how far it is and keeps the error that broke it.
struct WatchedBody {
    body: ureq::BodyReader<'static>,
    total: Option<u64>,
    received: u64,
    broken: Rc<RefCell<Option<io::Error>>>,
    report: Box<dyn Fn(Milestone)>,
}

impl Read for WatchedBody {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.body.read(buffer).map_err(|error| {
            let kind = error.kind();
            if kind != io::ErrorKind::Interrupted {
                self.broken.borrow_mut().get_or_insert(error);
            }
            kind
        })?;
        let mib_before = self.received >> 20;
        self.received += length as u64;
        if self.received >> 20 > mib_before {
            let (bytes, total) = (self.received, self.total);
            (self.report)(Milestone::Downloaded { bytes, total });
        }
        Ok(length)
    }
}
