//! Streaming one file over HTTP, and judging whether all of it came.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use backon::BlockingRetryable;
use indicatif::HumanBytes;
use ureq::http::{Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};

use crate::error::Result;
use crate::ingest::fetch::failure::{BACKOFF, Cause, Failure, worth_retrying};
use crate::ingest::fetch::mirror::Address;
use crate::ingest::fetch::proxy;
use crate::ingest::fetch::request::UpdateRequest;
use crate::ingest::formats;

use crate::ingest::progress::Reporter;
use crate::ingest::source_data::SourceData;
use crate::io::text::Text;
use crate::limits::IMPORTED_BYTES;
use crate::model::Region;

pub struct Downloader<'a> {
    agent: ureq::Agent,
    pub request: &'a UpdateRequest<'a>,
    pub progress: &'a Reporter,
}

impl<'a> Downloader<'a> {
    pub fn new(request: &'a UpdateRequest<'a>, progress: &'a Reporter) -> Result<Self> {
        let timeout = Some(request.options.timeout);
        let any_file = request.address("https://", "");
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

    pub fn read(
        &self,
        address: &Address,
        subject: &str,
        region: Option<&Region>,
    ) -> Result<SourceData, Failure> {
        let hints = self.request.hints(&address.shown, region);
        self.download(address, subject, |text| formats::read(text, hints.clone()))
    }

    /// Streams a file through `parse`, from its start again after a transient failure.
    pub fn download<T>(
        &self,
        address: &Address,
        subject: &str,
        parse: impl Fn(Text) -> Result<T>,
    ) -> Result<T, Failure> {
        let attempt = || self.attempt(address, subject, &parse);
        let retrying = "the download failed; trying again";
        let attempts = attempt.retry(BACKOFF).when(worth_retrying());
        let result = attempts
            .notify(|_, _| self.progress.step(subject, retrying))
            .call();
        result.map_err(|failure| failure.at(&address.shown))
    }

    fn attempt<T>(
        &self,
        address: &Address,
        subject: &str,
        parse: &impl Fn(Text) -> Result<T>,
    ) -> Result<T, Failure> {
        let response = self.agent.get(&address.url).call();
        let response = response.map_err(|error| self.classify(error))?;
        if response.status() != StatusCode::OK {
            let status = response.status().as_u16();
            let message = format!("the server answered HTTP {status}, not with the whole file");
            return Err(Failure::new(Cause::Transient, message));
        }
        // JSON shows where it ends, but a CSV that is cut between two rows is a sound one.
        if address.url.ends_with(".csv") && !marks_its_end(&response) {
            let message = "the server states no length, so a cut-off file would pass for whole";
            return Err(Failure::new(Cause::Unusable, message));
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
            Some(failure) => Err(failure.at("the download was cut off")),
            None => Ok(parsed?),
        }
    }

    fn classify(&self, error: ureq::Error) -> Failure {
        use ureq::Error::{ConnectionFailed, Decompress, HostNotFound, Io, Protocol, Timeout};
        match error {
            ureq::Error::StatusCode(status) => {
                let cause = match status {
                    // S3 says 403 of a file that it does not have.
                    403 | 404 => Cause::Missing,
                    429 => Cause::Throttled,
                    408 | 500.. => Cause::Transient,
                    _ => Cause::Other,
                };
                Failure::new(cause, format!("the server answered HTTP {status}"))
            }
            Timeout(_) => Failure::no_reply(self.request.options.timeout),
            Io(cause) => Failure::new(Cause::Transient, cause),
            HostNotFound | ConnectionFailed | Protocol(_) | Decompress(..) => {
                Failure::new(Cause::Transient, error)
            }
            other => Failure::new(Cause::Other, other),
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
