//! Holding a bill against a budget.

use serde::Serialize;

use crate::error::{Error, Result, invalid};
use crate::input::machines::NotCovered;
use crate::model::words::quoted;
use crate::model::{Expense, Money};

/// What a limit is set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LimitKind {
    /// The monthly total.
    Budget,
    /// The rise of the monthly total.
    MaxIncrease,
}

/// The verdict on one limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LimitCheck {
    /// Which limit it is.
    pub limit: LimitKind,
    /// The amount that it allows.
    pub monthly: f64,
    /// The share of the earlier total that this amount is, if it was given so.
    pub percent: Option<f64>,
    /// False where it is exceeded, and also where the total is incomplete.
    pub met: bool,
    /// How far the top of the range is above it, if it is.
    pub excess: Option<f64>,
    /// The changed resources of other services, which the verdict leaves out.
    pub not_covered: Vec<String>,
}

/// A monthly amount in the bill's own currency.
#[derive(Clone, Copy)]
pub struct Limit {
    pub kind: LimitKind,
    amount: Expense,
    percent: Option<f64>,
}

impl LimitKind {
    pub(crate) fn setting(self) -> &'static str {
        match self {
            Self::Budget => "budget",
            Self::MaxIncrease => "max-increase",
        }
    }
}

pub fn not_an_amount(kind: LimitKind, text: &str) -> Error {
    let text = quoted(text);
    let like = match kind {
        LimitKind::Budget => "1500 or 99.50",
        LimitKind::MaxIncrease => "1500, 99.50 or 10%",
    };
    invalid!("{text} is not a monthly amount from 0 to 900 million; write it like {like}")
        .at_setting(kind.setting())
}

impl Limit {
    pub fn new(kind: LimitKind, amount: f64, is_in_percent: bool) -> Result<Self> {
        // The decimal text is what the caller meant, where the binary number is only near it.
        let text = amount.to_string();
        let percent = is_in_percent.then_some(amount);
        let amount = Money::parse_sum(&text).map_err(|_| not_an_amount(kind, &text))?;
        let amount = Expense::of(amount, 1);
        Ok(Self {
            kind,
            amount,
            percent,
        })
    }

    /// The amount that a percentage stands for, beside this earlier total.
    pub fn beside(mut self, earlier: Expense) -> Self {
        if let Some(percent) = self.percent {
            self.amount = earlier.share(percent / 100.0);
        }
        self
    }

    /// `highest` is the top of the range of what is limited, or `None` for several currencies.
    /// Unless it `is_complete`, the limit is not met.
    pub fn check(
        self,
        highest: Option<Expense>,
        is_complete: bool,
        not_covered: &[NotCovered],
    ) -> Result<LimitCheck> {
        let Some(highest) = highest else {
            let error = invalid!("the machines are priced in several currencies");
            let error = error.advising("check each currency's machines apart");
            return Err(error.at_setting(self.kind.setting()));
        };
        let is_exceeded = highest > self.amount;
        let changed = not_covered.iter().filter(|resource| resource.changed);
        Ok(LimitCheck {
            limit: self.kind,
            monthly: self.amount.to_f64(),
            percent: self.percent,
            met: is_complete && !is_exceeded,
            excess: is_exceeded.then(|| (highest - self.amount).to_f64()),
            not_covered: changed.map(|resource| resource.name.clone()).collect(),
        })
    }
}
