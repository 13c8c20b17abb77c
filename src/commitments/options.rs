//! What `commitments` is asked.

use crate::error::{At, Result, bail, invalid};
use crate::model::{Commitment, Moment, Region, Scheme};

/// The most that AWS sells in one plan, for an hour.
const LARGEST_AMOUNT: f64 = 1_000_000.0;

/// Which plans to try, and on which part of the usage. A value that is wrong is reported when the
/// catalog is asked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CommitmentOptions {
    pub(crate) commitment: Option<String>,
    pub(crate) amount: Option<f64>,
    pub(crate) min_utilization: Option<f64>,
    pub(crate) since: Option<String>,
    pub(crate) until: Option<String>,
    pub(crate) region: Option<String>,
    pub(crate) renews: bool,
    pub(crate) is_strict: bool,
}

/// The options, checked.
pub struct Question {
    pub commitment: Option<Commitment>,
    pub goal: Goal,
    pub since: Option<Moment>,
    pub until: Option<Moment>,
    /// Of whatever names none.
    pub region: Region,
    pub is_region_given: bool,
    pub renews: bool,
    pub is_strict: bool,
}

/// How the amount of each option is chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    MostSaving,
    Amount(f64),
    /// The most that is used at least so much, as a share of 1.
    Utilization(f64),
}

impl CommitmentOptions {
    /// The amount that saves most, for each plan that the catalog has rates of.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only this plan, such as `compute:1yr` or `ec2:3yr:all-upfront`.
    pub fn commitment(mut self, plan: impl Into<String>) -> Self {
        self.commitment = Some(plan.into());
        self
    }

    /// Replays this hourly commitment, in place of the best.
    pub fn amount(mut self, hourly: f64) -> Self {
        self.amount = Some(hourly);
        self
    }

    /// Gives the largest commitment that is used at least so much, in place of the best.
    pub fn min_utilization(mut self, percent: f64) -> Self {
        self.min_utilization = Some(percent);
        self
    }

    /// The first date or time to replay. One without an offset is in UTC.
    pub fn since(mut self, time: impl Into<String>) -> Self {
        self.since = Some(time.into());
        self
    }

    /// The date or time before which the replay ends, as AWS's periods do.
    pub fn until(mut self, time: impl Into<String>) -> Self {
        self.until = Some(time.into());
        self
    }

    /// The region of the rows, machines and reservations that name none.
    pub fn region(mut self, region: impl Into<String>) -> Self {
        self.region = Some(region.into());
        self
    }

    /// Counts what ends within 90 days as ended, so that the amounts include its renewal.
    pub fn renew(mut self) -> Self {
        self.renews = true;
        self
    }

    /// Any shortfall leaves the answer unsatisfied.
    pub fn strict(mut self) -> Self {
        self.is_strict = true;
        self
    }

    /// Finds every mistake, so that none waits for a long report to be read.
    pub(crate) fn question(&self, default_region: &str) -> Result<Question> {
        let time = |text: &Option<String>| text.as_deref().map(Moment::parse).transpose();
        let commitment = self.commitment.as_deref().map(savings_plan).transpose();
        let region = self.region.as_deref().unwrap_or(default_region);
        Ok(Question {
            commitment: commitment.at_setting("commitment")?,
            goal: self.goal()?,
            since: time(&self.since).at_setting("since")?,
            until: time(&self.until).at_setting("until")?,
            region: Region::typed(region).at_setting("region")?,
            is_region_given: self.region.is_some(),
            renews: self.renews,
            is_strict: self.is_strict,
        })
    }

    fn goal(&self) -> Result<Goal> {
        match (self.amount, self.min_utilization) {
            (None, None) => Ok(Goal::MostSaving),
            (Some(amount @ 0.0..=LARGEST_AMOUNT), None) => Ok(Goal::Amount(amount)),
            (None, Some(percent @ 1.0..=100.0)) => Ok(Goal::Utilization(percent / 100.0)),
            (Some(amount), None) => {
                let error = invalid!("{amount} is not an hourly amount from 0 to {LARGEST_AMOUNT}");
                Err(error.at_setting("amount"))
            }
            (None, Some(percent)) => {
                let error = invalid!("{percent} is not a percentage from 1 to 100, such as 95");
                Err(error.at_setting("min-utilization"))
            }
            (Some(_), Some(_)) => {
                let error = invalid!("an amount settles its own utilization");
                Err(error.advising("give {amount} or {min-utilization}, not both"))
            }
        }
    }
}

fn savings_plan(text: &str) -> Result<Commitment> {
    let commitment = Commitment::parse(text)?;
    if commitment.kind.scheme() != Scheme::SavingsPlans {
        bail!("only Savings Plans are sized; write compute or ec2, as in compute:1yr");
    }
    Ok(commitment)
}
