//! Pairing the hourly row of a Reserved term with its upfront fee.

use super::dimension::PriceDimension;
use super::sku::is_hours;
use crate::error::Result;
use crate::model::{Commitment, Currency, Instalments, Money, Payment};

/// The rows of one term of one SKU so far.
#[derive(Default)]
pub struct TermRows {
    hourly: Option<Money>,
    fee: Option<Money>,
    currency: Option<Currency>,
    disagree: bool,
}

pub enum TermPrice {
    Known(Instalments, Currency),
    /// AWS writes 0 where there is no price.
    Zero,
    Half,
    Disputed,
}

fn is_fee(unit: &str) -> bool {
    unit.eq_ignore_ascii_case("Quantity")
}

impl TermRows {
    pub fn takes(unit: &str) -> bool {
        is_hours(unit) || is_fee(unit)
    }

    pub fn add(&mut self, dimension: &PriceDimension) -> Result<()> {
        // An empty cell is unknown, unlike the hourly 0 of an All Upfront term.
        if dimension.amount.is_empty() {
            return Ok(());
        }
        let (part, amount) = if is_fee(&dimension.unit) {
            (&mut self.fee, Money::parse_sum(&dimension.amount)?)
        } else {
            (&mut self.hourly, Money::parse(&dimension.amount)?)
        };
        let currency = Currency::parse(&dimension.currency)?;
        self.disagree |= *part.get_or_insert(amount) != amount;
        self.disagree |= *self.currency.get_or_insert(currency) != currency;
        Ok(())
    }

    pub fn price(&self, commitment: Commitment) -> TermPrice {
        if self.disagree {
            return TermPrice::Disputed;
        }
        // No Upfront may lack its fee, and All Upfront its hourly rate.
        let (fee, hourly) = match commitment.payment {
            Payment::Nothing => (self.fee.or(Some(Money(0))), self.hourly),
            Payment::Part => (self.fee, self.hourly),
            Payment::All => (self.fee, self.hourly.or(Some(Money(0)))),
        };
        let (Some(fee), Some(hourly), Some(currency)) = (fee, hourly, self.currency) else {
            return TermPrice::Half;
        };
        let instalments = Instalments::of_parts(fee, hourly, commitment.term);
        match instalments.effective.nonzero() {
            Some(_) => TermPrice::Known(instalments, currency),
            None => TermPrice::Zero,
        }
    }
}
