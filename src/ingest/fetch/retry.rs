//! Which failures deserve another attempt, how many, and after what wait.

use std::time::Duration;

use backon::ExponentialBuilder;

use crate::error::Error;

/// Jitter adds up to as much again. [`Attempts`] decides when to stop.
pub const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(100))
    .with_max_delay(Duration::from_secs(3))
    .with_jitter()
    .without_max_times();

/// A failure that another attempt may overcome.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RetryCause {
    Throttled,
    Silence,
    Fault,
}

/// The failures of one request so far, by kind.
#[derive(Default)]
pub struct Attempts([u32; 3]);

impl Attempts {
    /// Counts a failure, and says whether to try again.
    pub fn survives(&mut self, retry_cause: Option<RetryCause>) -> bool {
        let Some(retry_cause) = retry_cause else {
            return false;
        };
        let allowed = match retry_cause {
            RetryCause::Throttled => 12,
            // With the default timeout, a region that hangs fails within a minute.
            RetryCause::Silence => 3,
            RetryCause::Fault => 4,
        };
        self.0[retry_cause as usize] += 1;
        self.0[retry_cause as usize] < allowed
    }
}

pub fn silence(timeout: Duration) -> Error {
    Error::failed(format!("no reply within {timeout:?}"))
        .advising("try again, or allow longer with {timeout}")
}
