//! Amounts of money.

use std::num::Saturating;

use derive_more::{Add, Display, Sub};
use serde::{Serialize, Serializer};

use super::decimal;
use super::market::{Commitment, Payment, Term};
use super::units::HOURS_PER_MONTH;
use super::words::quoted;
use crate::error::{Result, bail, invalid};

/// An hourly amount in units of 1e-10, the precision of AWS's price list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display)]
#[display("{}", self.to_f64())]
pub struct Money(pub i64);

impl std::ops::Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Money {
    pub const UNIT: i64 = 10_i64.pow(10);
    /// Keeps every amount exact as a double, which is how the views show it.
    const LARGEST: i64 = 900_000 * Self::UNIT;
    /// A sum that is paid once may be millions.
    const LARGEST_SUM: i64 = 900_000_000 * Self::UNIT;

    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_up_to(text, Self::LARGEST)
    }

    pub fn parse_sum(text: &str) -> Result<Self> {
        Self::parse_up_to(text, Self::LARGEST_SUM)
    }

    fn parse_up_to(text: &str, largest: i64) -> Result<Self> {
        let number = decimal::parse(text.trim())
            .ok_or_else(|| invalid!("{} is not a price; write it like 0.096", quoted(text)))?;
        if number < decimal::Decimal::ZERO {
            bail!("the price {} is negative", quoted(text));
        }
        match decimal::nearest(number, Self::UNIT) {
            Some(units) if units <= largest => Ok(Self(units)),
            _ => bail!("the price {} is out of range", quoted(text)),
        }
    }

    /// AWS writes 0 where there is no price.
    pub fn nonzero(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::UNIT as f64
    }

    /// The largest amount that is not above `amount`.
    pub fn at_most(amount: f64) -> Self {
        Self((amount * Self::UNIT as f64).floor() as i64)
    }

    /// How far below `before` this is, in percent to one decimal.
    pub fn percent_below(self, before: Self) -> f64 {
        ((1.0 - self.0 as f64 / before.0 as f64) * 1000.0).round() / 10.0
    }
}

/// What a source lists for one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListPrice {
    /// For an hour. A commitment's is its hourly part, plus its upfront sum spread over the term.
    pub amount: Money,
    pub currency: Currency,
    /// Only a commitment has these two parts.
    pub upfront: Option<Money>,
    pub hourly: Option<Money>,
}

impl ListPrice {
    pub fn new(amount: Money, currency: Currency) -> Self {
        Self {
            amount,
            currency,
            upfront: None,
            hourly: None,
        }
    }

    /// `None` for an amount that is empty or zero, which is how AWS writes that there is no price.
    pub fn parse(amount: &str, currency: &str) -> Result<Option<Self>> {
        if amount.is_empty() {
            return Ok(None);
        }
        match Money::parse(amount)?.nonzero() {
            Some(amount) => Ok(Some(Self::new(amount, Currency::parse(currency)?))),
            None => Ok(None),
        }
    }

    /// A Reserved term states its parts.
    pub fn reserved(upfront: Money, hourly: Money, currency: Currency, term: Term) -> Self {
        let spread = (upfront.0 + term.hours() / 2) / term.hours();
        Self::new(Money(hourly.0 + spread), currency).with_parts(upfront, hourly)
    }

    /// A Savings Plan states its effective rate, of which none, half or all is paid at once.
    pub fn under_savings_plan(self, plan: Commitment) -> Result<Self> {
        let (prepaid_hours, hourly) = match plan.payment {
            Payment::Nothing => (0, self.amount),
            Payment::Part => (plan.term.hours() / 2, Money(self.amount.0 / 2)),
            Payment::All => (plan.term.hours(), Money(0)),
        };
        let Some(upfront) = self.amount.0.checked_mul(prepaid_hours) else {
            bail!("the rate {} is out of range", self.amount);
        };
        Ok(self.with_parts(Money(upfront), hourly))
    }

    fn with_parts(mut self, upfront: Money, hourly: Money) -> Self {
        self.upfront = Some(upfront);
        self.hourly = Some(hourly);
        self
    }
}

/// An ISO 4217 code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
#[display("{}", self.as_str())]
pub struct Currency([u8; 3]);

impl Currency {
    /// US dollars.
    pub const USD: Self = Self(*b"USD");
    pub(crate) const CNY: Self = Self(*b"CNY");

    pub(crate) fn parse(text: &str) -> Result<Self> {
        match <[u8; 3]>::try_from(text.trim().as_bytes()) {
            Ok(code) if code.iter().all(u8::is_ascii_alphabetic) => {
                Ok(Self(code.map(|letter| letter.to_ascii_uppercase())))
            }
            _ => bail!("{} is not a currency code such as USD", quoted(text)),
        }
    }

    /// Such as `USD`.
    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl Serialize for Currency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// What many machines cost together, in the units of [`Money`]. A difference may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Add, Sub)]
pub struct Expense(Saturating<i128>);

impl std::iter::Sum for Expense {
    fn sum<I: Iterator<Item = Self>>(expenses: I) -> Self {
        expenses.fold(Self::ZERO, |total, expense| total + expense)
    }
}

impl Expense {
    pub const ZERO: Self = Self(Saturating(0));

    pub fn of(each: Money, count: u64) -> Self {
        Self(Saturating(i128::from(each.0) * i128::from(count)))
    }

    pub fn nearest(amount: f64) -> Self {
        Self(Saturating((amount * Money::UNIT as f64).round() as i128))
    }

    /// What an hourly expense comes to in a month.
    pub fn monthly(self) -> Self {
        Self(self.0 * Saturating(HOURS_PER_MONTH as i128))
    }

    /// What a monthly expense comes to in an hour.
    pub fn per_hour(self) -> Self {
        self.share(1.0 / HOURS_PER_MONTH)
    }

    pub fn times(self, count: u64) -> Self {
        Self(self.0 * Saturating(count.into()))
    }

    pub fn share(self, fraction: f64) -> Self {
        Self::nearest(self.to_f64() * fraction)
    }

    pub fn to_money(self) -> Money {
        Money(self.0.0.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    pub fn magnitude(self) -> Self {
        Self(self.0.abs())
    }

    pub fn to_f64(self) -> f64 {
        self.0.0 as f64 / Money::UNIT as f64
    }
}
