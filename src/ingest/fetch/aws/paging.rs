//! Reading a listing to its end: rate limit, retries and tokens.

use std::collections::HashSet;
use std::error::Error as StdError;
use std::num::NonZeroU32;
use std::time::Duration;

use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};
use backon::Retryable;
use governor::Quota;

use super::failure::failure_of;
use crate::error::{Error, Result};
use crate::ingest::fetch::failure::{BACKOFF, Cause, Failure, worth_retrying};

/// The longest real listing has some tens of pages.
const MAX_PAGES: usize = 2_000;
const MAX_RESTARTS: u32 = 3;

/// The Pricing API's bucket holds 10 and refills at 5 a second, for the whole account.
/// Half of the bucket is left to others.
pub const PRICING_QUOTA: Quota = Quota::per_second(NonZeroU32::new(5).unwrap());

pub type Limiter = governor::DefaultDirectRateLimiter;

pub struct Pager<'a> {
    /// As IAM names it.
    pub action: &'static str,
    pub limiter: Option<&'a Limiter>,
    pub timeout: Duration,
    pub on_page: &'a dyn Fn(),
}

impl Pager<'_> {
    /// Folds every row into a state. `split` parts a reply into its rows and the next token.
    pub async fn list<State, Row, Reply, E, Call>(
        &self,
        call: impl Fn(Option<String>) -> Call,
        split: impl Fn(Reply) -> (Option<Vec<Row>>, Option<String>),
        start: impl Fn() -> State,
        add: impl Fn(&mut State, Row) -> Result<()>,
    ) -> Result<State, Failure>
    where
        Call: Future<Output = Result<Reply, SdkError<E>>> + Send + 'static,
        Reply: Send + 'static,
        E: ProvideErrorMetadata + StdError + Send + 'static,
    {
        let (mut state, mut token, mut seen, mut restarts) = (start(), None, HashSet::new(), 0);
        loop {
            let (rows, next) = match self.send(|| call(token.clone())).await {
                Ok(reply) => split(reply),
                Err(failure) if failure.cause == Cause::StaleToken && restarts < MAX_RESTARTS => {
                    (state, token, seen, restarts) = (start(), None, HashSet::new(), restarts + 1);
                    continue;
                }
                Err(failure) => return Err(failure),
            };
            (self.on_page)();
            for row in rows.unwrap_or_default() {
                add(&mut state, row)?;
            }
            // An empty page does not end a listing, but an empty token does.
            let Some(next) = next.filter(|token| !token.is_empty()) else {
                return Ok(state);
            };
            if !seen.insert(next.clone()) {
                let message = "a page token was repeated, so the listing is incomplete; try again";
                return Err(Failure::new(Cause::Other, message));
            }
            if seen.len() >= MAX_PAGES {
                let message = format!("the listing has more pages than the limit of {MAX_PAGES}");
                let advice = "check the endpoint variables, or import saved AWS CLI output";
                return Err(Failure::new(Cause::Other, message).advising(advice));
            }
            token = Some(next);
        }
    }

    async fn send<Reply, E, Call>(&self, call: impl Fn() -> Call) -> Result<Reply, Failure>
    where
        Call: Future<Output = Result<Reply, SdkError<E>>> + Send + 'static,
        Reply: Send + 'static,
        E: ProvideErrorMetadata + StdError + Send + 'static,
    {
        let attempt = || async {
            if let Some(limiter) = self.limiter {
                limiter.until_ready().await;
            }
            // In a task of its own, so that parsing one reply runs down no other's timeout.
            let reply = tokio::spawn(call()).await.map_err(Error::failed)?;
            reply.map_err(|error| failure_of(&error, self.action, self.timeout))
        };
        attempt.retry(BACKOFF).when(worth_retrying()).await
    }
}

#[cfg(test)]
mod tests {
    use governor::RateLimiter;
    use governor::clock::FakeRelativeClock;

    use super::{Duration, PRICING_QUOTA};

    #[test]
    fn after_a_burst_turns_come_five_a_second() {
        let clock = FakeRelativeClock::default();
        let limiter = RateLimiter::direct_with_clock(PRICING_QUOTA, clock.clone());
        // However long it lay idle, the bucket holds one burst.
        for (idle_millis, turns) in [(0, 5), (200, 1), (600, 3), (60_000, 5)] {
            clock.advance(Duration::from_millis(idle_millis));
            assert_eq!((0..20).filter(|_| limiter.check().is_ok()).count(), turns);
        }
    }
}
