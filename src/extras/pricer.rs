//! The catalog's price for each thing that a resource is charged by.

use super::usage::usage;
use crate::catalog::{PriceBook, Quote, Store};
use crate::error::Result;
use crate::input::machines::{Extra, Guess, Unpriced};
use crate::model::{Currency, Expense, Market, Meter, MeterPrice, Moment, Money, Product, Tier};
use crate::request::Pricing;

/// One meter of one resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Metered {
    pub meter: Meter,
    /// What lies above the free part. `None` where the input hides it.
    pub quantity: Option<f64>,
    pub guess: Option<Guess>,
    pub fee: Result<Fee, NoFee>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fee {
    pub monthly: Expense,
    pub currency: Currency,
    pub as_of: Moment,
}

/// Why a meter has no price.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoFee {
    Input(Unpriced),
    NotLoaded,
    OtherCurrency(Currency),
}

pub struct ExtraPricer<'a> {
    /// At list prices, since discounts and commitments are for machines.
    book: PriceBook<'a>,
    currency: Option<Currency>,
    day: Moment,
}

impl<'a> ExtraPricer<'a> {
    pub fn new(store: &'a Store, pricing: &Pricing) -> Self {
        let at_list_price = Pricing {
            as_of: pricing.as_of,
            ..Pricing::default()
        };
        Self {
            book: PriceBook::new(store, at_list_price),
            currency: pricing.currency,
            day: pricing.as_of.unwrap_or_else(Moment::now),
        }
    }

    pub fn price(&mut self, region: &str, extra: &Extra) -> Result<Vec<Metered>> {
        let mut all = Vec::new();
        for (meter, quantity) in usage(extra, self.day) {
            let mut guess = match extra {
                Extra::Volume(volume) => volume.guess,
                _ => None,
            };
            let mut price = self.book.meter(region, &meter)?;
            if price.is_none() && meter.product == Product::AutoMode {
                price = self.estimated_auto_mode_fee(region, &meter.detail)?;
                guess = price.is_some().then_some(Guess::Fee);
            }
            let free = meter.tier_starts().and_then(<[u64]>::first).unwrap_or(&0);
            all.push(Metered {
                quantity: quantity.as_ref().ok().map(|all| all - *free as f64),
                fee: self.fee(&meter, quantity, price),
                guess,
                meter,
            });
        }
        Ok(all)
    }

    /// What a resource costs a month. `None` where any part of it has no price.
    pub fn monthly(&mut self, region: &str, extra: &Extra) -> Result<Option<Expense>> {
        let fees = self.price(region, extra)?.into_iter();
        Ok(fees.map(|it| Some(it.fee.ok()?.monthly)).sum())
    }

    fn fee(
        &self,
        meter: &Meter,
        quantity: Result<f64, Unpriced>,
        price: Option<MeterPrice>,
    ) -> Result<Fee, NoFee> {
        let quantity = quantity.map_err(NoFee::Input)?;
        let price = price.ok_or(NoFee::NotLoaded)?;
        if self.currency.is_some_and(|asked| asked != price.currency) {
            return Err(NoFee::OtherCurrency(price.currency));
        }
        let for_its_period = price.of(quantity);
        Ok(Fee {
            monthly: if meter.product.is_priced_monthly() {
                for_its_period
            } else {
                for_its_period.monthly()
            },
            currency: price.currency,
            as_of: price.as_of,
        })
    }

    /// The fee is a share of the type's on-demand Linux price, however the node is bought.
    fn estimated_auto_mode_fee(&mut self, region: &str, name: &str) -> Result<Option<MeterPrice>> {
        let no_zones: [&str; 0] = [];
        let Quote::Priced(price) = self.book.price(name, region, Market::default(), no_zones)?
        else {
            return Ok(None);
        };
        let family = name.split('.').next().unwrap_or_default();
        let thousandths = match family {
            "g4dn" | "g5" => 78,
            _ if ["p3", "p4", "p5", "p6"]
                .iter()
                .any(|it| family.starts_with(it)) =>
            {
                48
            }
            _ => 120,
        };
        let tier = Tier {
            above: 0,
            price: Money(price.lowest.cost.0 / 1000 * thousandths),
        };
        Ok(Some(MeterPrice {
            tiers: vec![tier],
            currency: price.currency,
            as_of: price.lowest.as_of,
        }))
    }
}

impl NoFee {
    /// A few words, for a line's `reason`.
    pub fn brief(&self) -> String {
        match self {
            Self::Input(reason) => reason.brief().into(),
            Self::NotLoaded => "price not loaded".into(),
            Self::OtherCurrency(currency) => format!("priced in {currency}"),
        }
    }
}
