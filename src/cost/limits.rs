//! Holding a bill against a budget.

use super::comparison::Comparison;
use super::total::Total;
use crate::error::{Result, invalid};
use crate::model::Expense;

/// A monthly amount in the bill's own currency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Budget(Expense),
    Increase(Expense),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Check {
    pub limit: Limit,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Within,
    /// By so much a month.
    Over(Expense),
    /// What has a price is within the limit, and the rest may not be.
    Unknown,
}

impl Limit {
    pub fn amount(self) -> Expense {
        match self {
            Self::Budget(amount) | Self::Increase(amount) => amount,
        }
    }

    pub fn setting(self) -> &'static str {
        match self {
            Self::Budget(_) => "budget",
            Self::Increase(_) => "max-increase",
        }
    }

    /// An earlier bill that lacks prices only overstates the rise, so it needs no rule.
    pub fn check(self, total: &Total, comparison: Option<&Comparison>) -> Result<Check> {
        let hourly = match (self, comparison) {
            (Self::Budget(_), _) => total.in_one_currency(),
            (Self::Increase(_), Some(comparison)) => comparison.increase,
            (Self::Increase(_), None) => {
                let error = invalid!("there is nothing to compare with");
                let error = error.advising("give {before}, or a Terraform plan");
                return Err(error.at_setting(self.setting()));
            }
        };
        let Some(hourly) = hourly else {
            let error = invalid!("the machines are priced in several currencies");
            let error = error.advising("check each currency's machines apart");
            return Err(error.at_setting(self.setting()));
        };
        let excess = hourly.monthly() - self.amount();
        let outcome = match total.is_complete() {
            _ if excess > Expense::ZERO => Outcome::Over(excess),
            true => Outcome::Within,
            false => Outcome::Unknown,
        };
        Ok(Check {
            limit: self,
            outcome,
        })
    }
}
