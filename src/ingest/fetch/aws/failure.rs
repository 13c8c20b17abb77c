//! What an error of the SDK means.

use std::error::Error as StdError;
use std::time::Duration;

use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};

use super::whole_reply::CutOff;
use crate::ingest::fetch::failure::{Cause, Failure};

/// `action` is as IAM names it.
pub fn failure_of<E>(error: &SdkError<E>, action: &str, timeout: Duration) -> Failure
where
    E: ProvideErrorMetadata + StdError + 'static,
{
    let (cause, said) = (cause_of(error), what_was_said(error));
    match (cause, error.code().unwrap_or_default()) {
        (Cause::NoReply, _) => Failure::no_reply(timeout),
        (Cause::Throttled, _) => {
            let message = format!("still throttled after many attempts ({said}); try again later");
            Failure::new(cause, message)
        }
        (Cause::Denied, _) => Failure::new(
            cause,
            format!("refused ({said}); allow the IAM action {action}"),
        ),
        (_, "AuthFailure" | "OptInRequired") => Failure::new(cause, said).advising(
            "either the credentials are wrong, \
             or this is an opt-in region that the account has not enabled",
        ),
        (Cause::UnknownCredentials, _)
        | (_, "InvalidSignatureException" | "ExpiredTokenException" | "RequestExpired") => {
            let advice = "renew the credentials, or read the public files with {no-credentials}";
            Failure::new(cause, said).advising(advice)
        }
        _ => Failure::new(cause, said),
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
    let start = message.split("Encoded authorization failure").next();
    start.unwrap_or(message).trim_end_matches(['.', ' '])
}

fn cause_of<E: ProvideErrorMetadata>(error: &SdkError<E>) -> Cause {
    match error {
        SdkError::TimeoutError(_) => return Cause::NoReply,
        SdkError::DispatchFailure(failure) if failure.is_timeout() => return Cause::NoReply,
        SdkError::DispatchFailure(_) | SdkError::ResponseError(_) => return Cause::Transient,
        _ => {}
    }
    let status = error.raw_response().map(|it| it.status().as_u16());
    match error.code().unwrap_or_default() {
        "UnauthorizedOperation" | "AccessDenied" | "AccessDeniedException" => Cause::Denied,
        "UnrecognizedClientException" => Cause::UnknownCredentials,
        code if code.contains("NextToken") || code == "InvalidPaginationToken" => Cause::StaleToken,
        "RequestLimitExceeded" => Cause::Throttled,
        code if code.contains("Throttl") || status == Some(429) => Cause::Throttled,
        code if code.starts_with("Internal") || status >= Some(500) => Cause::Transient,
        _ => Cause::Other,
    }
}

pub fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// The SDK's outermost message says only which stage failed.
pub fn describe(error: &(dyn StdError + 'static)) -> String {
    let inner = causes(error.source().unwrap_or(error));
    let mut messages = Vec::from_iter(inner.map(ToString::to_string));
    messages.dedup();
    messages.join(": ")
}
