//! Why a request failed, whether it deserves another attempt, and after what wait.

use std::collections::HashMap;
use std::time::Duration;

use backon::ExponentialBuilder;

use crate::error::Error;

/// Jitter adds up to as much again. [`worth_retrying`] decides when to stop.
pub const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(100))
    .with_max_delay(Duration::from_secs(3))
    .with_jitter()
    .without_max_times();

pub struct Failure {
    pub cause: Cause,
    pub error: Error,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "aws"), expect(dead_code, reason = "some are the APIs'"))]
pub enum Cause {
    Throttled,
    NoReply,
    /// A server error, a broken connection or a reply that is cut off.
    Transient,
    /// There is no such file.
    Missing,
    /// This file cannot be trusted, though the same data in another format may be.
    Unusable,
    Denied,
    UnknownCredentials,
    StaleToken,
    Other,
}

impl Failure {
    pub fn new(cause: Cause, message: impl ToString) -> Self {
        let error = Error::failed(message);
        Self { cause, error }
    }

    pub fn no_reply(timeout: Duration) -> Self {
        let failure = Self::new(Cause::NoReply, format!("no reply within {timeout:?}"));
        failure.advising("try again, or allow longer with {timeout}")
    }

    pub fn advising(mut self, advice: &'static str) -> Self {
        self.error = self.error.advising(advice);
        self
    }

    pub fn at(mut self, place: &str) -> Self {
        self.error = self.error.at(place);
        self
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let cause = Cause::Other;
        Self { cause, error }
    }
}

/// Counts the failures of one request, and says after each whether to try again.
pub fn worth_retrying() -> impl FnMut(&Failure) -> bool {
    let mut counts = HashMap::new();
    move |failure| {
        let allowed = match failure.cause {
            Cause::Throttled => 12,
            // With the default timeout, a region that hangs fails within a minute.
            Cause::NoReply => 3,
            Cause::Transient => 4,
            _ => 1,
        };
        let count = counts.entry(failure.cause).or_insert(0);
        *count += 1;
        *count < allowed
    }
}
