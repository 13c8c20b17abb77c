//! Streaming one file over HTTP, and judging whether all of it came.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use backon::BlockingRetryable;
use indicatif::HumanBytes;
use ureq::http::{HeaderName, Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::error::{Error, Result};
use crate::ingest::fetch::address::Address;
use crate::ingest::fetch::failure::{BACKOFF, Cause, Failure, worth_retrying};
use crate::ingest::fetch::proxy;
use crate::ingest::fetch::request::UpdateRequest;
use crate::ingest::formats;

use crate::ingest::progress::Reporter;
use crate::ingest::source_data::SourceData;
use crate::io::text::Text;
use crate::limits::IMPORTED_BYTES;
use crate::model::Region;

/// As many as browsers follow.
const MAX_REDIRECTS: usize = 20;

pub struct Downloader<'a> {
    pub request: &'a UpdateRequest<'a>,
    pub progress: &'a Reporter,
}

impl<'a> Downloader<'a> {
    pub fn new(request: &'a UpdateRequest<'a>, progress: &'a Reporter) -> Result<Self> {
        // A proxy variable that cannot be used is reported once, and not for each file.
        proxy::for_download(&request.address("https://", "").url())?;
        Ok(Self { request, progress })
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
        self.retrying(address, subject, || {
            let response = self.get(address, None)?;
            // JSON shows where it ends, but a CSV that is cut between two rows is a sound one.
            if address.shown.ends_with(".csv") && !marks_its_end(&response) {
                let message = "the server states no length, so a cut-off file would pass for whole";
                return Err(Failure::new(Cause::Unusable, message));
            }
            self.stream(response, subject, |body| {
                Text::new(body, IMPORTED_BYTES).and_then(&parse)
            })
        })
    }

    pub fn retrying<T>(
        &self,
        address: &Address,
        subject: &str,
        attempt: impl Fn() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let retrying = "the download failed; trying again";
        let attempts = attempt.retry(BACKOFF).when(worth_retrying());
        let result = attempts
            .notify(|_, _| self.progress.step(subject, retrying))
            .call();
        result.map_err(|failure| failure.at(&address.shown))
    }

    /// The reply is the whole file or, with a `condition`, that it is not modified. Redirects are
    /// followed here, because each host may have a proxy or none.
    pub fn get(
        &self,
        address: &Address,
        condition: Option<(HeaderName, &str)>,
    ) -> Result<Response<Body>, Failure> {
        let mut address = address.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.ask(&address, condition.clone())?;
            let status = response.status();
            if status == StatusCode::OK || status == StatusCode::NOT_MODIFIED && condition.is_some()
            {
                return Ok(response);
            }
            let location =
                header_of(&response, header::LOCATION).filter(|_| status.is_redirection());
            let Some(location) = location else {
                let status = status.as_u16();
                let message = format!("the server answered HTTP {status}, not with the whole file");
                return Err(Failure::new(Cause::Transient, message));
            };
            let next = address.redirected(location);
            address =
                next.ok_or_else(|| Error::failed("the server redirects to no web address"))?;
        }
        Err(Error::failed("the server redirects too many times").into())
    }

    fn ask(
        &self,
        address: &Address,
        condition: Option<(HeaderName, &str)>,
    ) -> Result<Response<Body>, Failure> {
        let (url, timeout) = (address.url(), Some(self.request.options.timeout));
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .proxy(proxy::for_download(&url)?)
            .tls_config(tls.build())
            .user_agent(concat!("ec2db/", env!("CARGO_PKG_VERSION")))
            .max_redirects(0)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        let agent = Agent::from(config.build());
        // Whoever reads the body tells gzip by its first bytes.
        let mut request = agent.get(url).header(header::ACCEPT_ENCODING, "gzip");
        if let Some(credentials) = &address.authorization {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        if let Some((name, value)) = condition {
            request = request.header(name, value);
        }
        request.call().map_err(|error| self.classify(error))
    }

    pub fn stream<T>(
        &self,
        response: Response<Body>,
        subject: &str,
        read: impl FnOnce(WatchedBody) -> Result<T>,
    ) -> Result<T, Failure> {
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
        let parsed = read(body);
        // A parser would blame the file for what the connection did.
        match broken.take().map(|error| self.classify(error.into())) {
            Some(failure) => Err(failure.at("the download was cut off")),
            None => Ok(parsed?),
        }
    }

    fn classify(&self, error: ureq::Error) -> Failure {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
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
            HostNotFound | ConnectionFailed | Protocol(_) => Failure::new(Cause::Transient, error),
            other => Failure::new(Cause::Other, other),
        }
    }
}

/// Whether a connection that closes early can be told from the end of the body.
fn marks_its_end(response: &Response<Body>) -> bool {
    let has = |name| response.headers().contains_key(name);
    let encoding = header_of(response, header::CONTENT_ENCODING);
    let is_gzip = encoding.is_some_and(|it| it.eq_ignore_ascii_case("gzip"));
    has(header::CONTENT_LENGTH) || has(header::TRANSFER_ENCODING) || is_gzip
}

pub fn header_of(response: &Response<Body>, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// A response's body, which reports how far it is and keeps the error that broke it.
pub struct WatchedBody {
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
