//! What an error of the SDK means.

use std::error::Error as StdError;
use std::time::Duration;

use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};

use super::whole_reply::CutOff;
use crate::error::Error;
use crate::ingest::fetch::retry::{RetryCause, silence};

const DENIED: &[&str] = &[
    "UnauthorizedOperation",
    "AccessDenied",
    "AccessDeniedException",
];
const STALE_TOKEN: &[&str] = &[
    "ExpiredNextTokenException",
    "InvalidNextTokenException",
    "InvalidNextToken",
    "InvalidPaginationToken",
];
const UNRECOGNIZED: &str = "UnrecognizedClientException";

/// Why a listing failed.
pub struct ApiFailure {
    /// AWS's error code, if it gave one.
    code: String,
    pub retry_cause: Option<RetryCause>,
    pub error: Error,
}

impl From<Error> for ApiFailure {
    fn from(error: Error) -> Self {
        Self {
            code: String::new(),
            retry_cause: None,
            error,
        }
    }
}

impl ApiFailure {
    pub fn new(cause: impl ToString) -> Self {
        Error::failed(cause).into()
    }

    /// `action` is as IAM names it.
    pub fn of<E>(error: &SdkError<E>, action: &str, timeout: Duration) -> Self
    where
        E: ProvideErrorMetadata + StdError + 'static,
    {
        let (code, retry_cause) = (error.code().unwrap_or_default(), retry_cause(error));
        let said = what_was_said(error);
        let error = match code {
            _ if retry_cause == Some(RetryCause::Silence) => silence(timeout),
            _ if retry_cause == Some(RetryCause::Throttled) => {
                Error::failed(format_args!("still throttled after many attempts ({said})"))
                    .advising("try again later")
            }
            _ if DENIED.contains(&code) => Error::failed(format_args!(
                "refused ({said}); allow the IAM action {action}"
            )),
            "AuthFailure" | "OptInRequired" => Error::failed(said).advising(
                "either the credentials are wrong, \
                 or this is an opt-in region that the account has not enabled",
            ),
            UNRECOGNIZED
            | "InvalidSignatureException"
            | "ExpiredTokenException"
            | "RequestExpired" => Error::failed(said)
                .advising("renew the credentials, or read the public files with {no-credentials}"),
            _ => Error::failed(said),
        };
        Self {
            code: code.into(),
            retry_cause,
            error,
        }
    }

    pub fn is_denied(&self) -> bool {
        DENIED.contains(&self.code.as_str())
    }

    pub fn is_unrecognized(&self) -> bool {
        self.code == UNRECOGNIZED
    }

    pub fn is_stale_token(&self) -> bool {
        STALE_TOKEN.contains(&self.code.as_str())
    }
}

fn what_was_said<E: ProvideErrorMetadata + StdError + 'static>(error: &SdkError<E>) -> String {
    let status = error.raw_response().map(|response| response.status());
    let is_garbled = matches!(error, SdkError::ServiceError(_))
        || causes(error).any(|cause| cause.is::<CutOff>());
    match (error.code(), error.message(), status) {
        (Some(code), Some(message), _) => format!("{code}: {}", abridged(message)),
        (Some(code), None, _) => code.into(),
        (.., Some(status)) if !status.is_success() => format!("the server answered HTTP {status}"),
        _ if is_garbled => format!("{CutOff}; check the endpoint and proxy variables"),
        _ => describe(error).trim_start_matches("other: ").into(),
    }
}

/// EC2 appends a screenful of ciphertext to a refusal.
fn abridged(message: &str) -> &str {
    message
        .split("Encoded authorization failure")
        .next()
        .unwrap_or(message)
        .trim_end_matches(['.', ' '])
}

fn retry_cause<E: ProvideErrorMetadata>(error: &SdkError<E>) -> Option<RetryCause> {
    let code = error.code().unwrap_or_default();
    let status = error
        .raw_response()
        .map(|response| response.status().as_u16());
    match error {
        SdkError::TimeoutError(_) => Some(RetryCause::Silence),
        SdkError::DispatchFailure(failure) if failure.is_timeout() => Some(RetryCause::Silence),
        SdkError::DispatchFailure(_) | SdkError::ResponseError(_) => Some(RetryCause::Fault),
        _ if code.contains("Throttl") || code == "RequestLimitExceeded" || status == Some(429) => {
            Some(RetryCause::Throttled)
        }
        _ if code.starts_with("Internal") || status >= Some(500) => Some(RetryCause::Fault),
        _ => None,
    }
}

pub fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// The SDK's outermost message says only which stage failed.
pub fn describe(error: &(dyn StdError + 'static)) -> String {
    let mut messages: Vec<String> = causes(error.source().unwrap_or(error))
        .map(ToString::to_string)
        .collect();
    messages.dedup();
    messages.join(": ")
}
