//! Streaming one file over HTTP, and judging whether all of it came.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use backon::BlockingRetryable;
use indicatif::HumanBytes;
use ureq::http::{Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};

use crate::error::{Error, Result};
use crate::ingest::fetch::mirror::Address;
use crate::ingest::fetch::proxy;
use crate::ingest::fetch::request::UpdateRequest;
use crate::ingest::fetch::retry::{Attempts, BACKOFF, RetryCause, silence};
use crate::ingest::formats;

use crate::ingest::progress::Reporter;
use crate::ingest::source_data::SourceData;
use crate::io::text::Text;
use crate::limits::IMPORTED_BYTES;
use crate::model::Region;

pub enum DownloadFailure {
    /// This file cannot be had, though the same data in another format may be.
    Unusable(Error),
    Transient(RetryCause, Error),
    Permanent(Error),
}

impl DownloadFailure {
    pub fn at(self, address: &Address) -> Error {
        let (Self::Unusable(error) | Self::Transient(_, error) | Self::Permanent(error)) = self;
        error.at(&address.shown)
    }

    fn retry_cause(&self) -> Option<RetryCause> {
        match self {
            Self::Transient(retry_cause, _) => Some(*retry_cause),
            Self::Unusable(_) | Self::Permanent(_) => None,
        }
    }
}

pub struct Downloader<'a> {
    agent: ureq::Agent,
    pub request: &'a UpdateRequest<'a>,
    pub progress: &'a Reporter,
}

impl<'a> Downloader<'a> {
    pub fn new(request: &'a UpdateRequest<'a>, progress: &'a Reporter) -> Result<Self> {
        let timeout = Some(request.options.timeout);
        let any_file = Address::new(request.mirror.as_ref(), "https://", "");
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
            request,
            progress,
        })
    }

    pub fn address(&self, host: &str, path: &str) -> Address {
        Address::new(self.request.mirror.as_ref(), host, path)
    }

    pub fn read(
        &self,
        address: &Address,
        subject: &str,
        region: Option<&Region>,
    ) -> Result<SourceData, DownloadFailure> {
        let hints = self.request.hints(&address.shown, region);
        self.download(address, subject, |text| formats::read(text, hints.clone()))
    }

    /// Streams a file through `parse`, from its start again after a transient failure.
    pub fn download<T>(
        &self,
        address: &Address,
        subject: &str,
        parse: impl Fn(Text) -> Result<T>,
    ) -> Result<T, DownloadFailure> {
        let mut attempts = Attempts::default();
        (|| self.attempt(address, subject, &parse))
            .retry(BACKOFF)
            .when(|failure| attempts.survives(failure.retry_cause()))
            .notify(|_, _| {
                self.progress
                    .step(subject, "the download failed; trying again")
            })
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
            .map_err(|error| self.classify(error))?;
        if response.status() != StatusCode::OK {
            let status = response.status().as_u16();
            let cause = format!("the server answered HTTP {status}, not with the whole file");
            return Err(DownloadFailure::Transient(
                RetryCause::Fault,
                Error::failed(cause),
            ));
        }
        // JSON shows where it ends, but a CSV that is cut between two rows is a sound one.
        if address.url.ends_with(".csv") && !marks_its_end(&response) {
            let cause = "the server states no length, so a cut-off file would pass for whole";
            return Err(DownloadFailure::Unusable(Error::failed(cause)));
        }
        let body = response.into_body();
        let broken = Rc::default();
        let body = WatchedBody {
            total: body.content_length(),
            body: body.into_reader(),
            received: 0,
            broken: Rc::clone(&broken),
            progress: self.progress.clone(),
            subject: subject.into(),
        };
        let parsed = Text::new(body, IMPORTED_BYTES).and_then(parse);
        // A parser would blame the file for what the connection did.
        match broken.take().map(|error| self.classify(error.into())) {
            Some(DownloadFailure::Transient(RetryCause::Fault, error)) => {
                let error = error.at("the download was cut off");
                Err(DownloadFailure::Transient(RetryCause::Fault, error))
            }
            Some(failure) => Err(failure),
            None => parsed.map_err(DownloadFailure::Permanent),
        }
    }

    fn classify(&self, error: ureq::Error) -> DownloadFailure {
        use DownloadFailure::{Permanent, Transient, Unusable};
        use ureq::Error::{ConnectionFailed, Decompress, HostNotFound, Io, Protocol, Timeout};
        match error {
            ureq::Error::StatusCode(status) => {
                let error = Error::failed(format_args!("the server answered HTTP {status}"));
                match status {
                    // S3 says 403 of a file that it does not have.
                    403 | 404 => Unusable(error),
                    429 => Transient(RetryCause::Throttled, error),
                    408 | 500.. => Transient(RetryCause::Fault, error),
                    _ => Permanent(error),
                }
            }
            Timeout(_) => Transient(RetryCause::Silence, silence(self.request.options.timeout)),
            Io(cause) => Transient(RetryCause::Fault, Error::failed(cause)),
            HostNotFound | ConnectionFailed | Protocol(_) | Decompress(..) => {
                Transient(RetryCause::Fault, Error::failed(error))
            }
            other => Permanent(Error::failed(other)),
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
    progress: Reporter,
    subject: String,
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
            let mut message = format!("downloaded {}", HumanBytes(self.received));
            if let Some(total) = self.total {
                message += &format!(" of {}", HumanBytes(total));
            }
            self.progress.count(&self.subject, &message);
        }
        Ok(length)
    }
}
