//! Adding charges up. What has no price is counted apart, and each currency has its own sum.

use std::collections::BTreeMap;

use serde::Serialize;

use super::charge::{Charge, Monthly};
use crate::model::{Currency, Expense};

/// The sum of some lines. The amounts are `None` where those are priced in several currencies.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BillTotal {
    /// Of all that has a price, averaged over the month.
    pub hourly: Option<f64>,
    /// For a month of 730 hours.
    pub monthly: Option<f64>,
    /// The part of that which is for machines.
    pub compute_monthly: Option<f64>,
    /// With every group and autoscaler at its maximum. `None` in a subtotal, and where that is unknown.
    pub maximum_monthly: Option<f64>,
    /// With every open choice in its cheapest pool.
    pub monthly_low: Option<f64>,
    /// With every open choice in its most expensive pool. Limits are judged by this.
    pub monthly_high: Option<f64>,
    /// Such as `USD`.
    pub currency: Option<String>,
    /// The machines that have no price. A line of unknown size counts as one.
    pub unpriced: u64,
    /// All the machines.
    pub count: u64,
    /// False where the amounts are only the least that it costs.
    pub complete: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Total {
    /// Empty where nothing has a price.
    pub sums: BTreeMap<Currency, Monthly>,
    /// These two count machines.
    pub count: u64,
    pub unpriced: u64,
    /// Whether it could be higher than its sums.
    pub lacks_cost: bool,
}

impl Total {
    pub fn of<'a>(charges: impl IntoIterator<Item = &'a Charge>) -> Self {
        let mut total = Self::default();
        charges.into_iter().for_each(|charge| total.add(charge));
        total
    }

    pub fn add(&mut self, charge: &Charge) {
        let machines = charge
            .item
            .product
            .machine()
            .map_or(0, |_| charge.least_count());
        self.count = self.count.saturating_add(machines);
        self.lacks_cost |= charge.lacks_cost();
        match charge.priced().zip(charge.monthly()) {
            Some((price, monthly)) => self.add_amount(price.currency, monthly),
            None => self.unpriced = self.unpriced.saturating_add(machines),
        }
    }

    pub fn add_amount(&mut self, currency: Currency, monthly: Monthly) {
        let sum = self.sums.entry(currency).or_default();
        *sum = *sum + monthly;
    }

    /// `None` where there are several currencies.
    pub fn in_one_currency(&self) -> Option<Monthly> {
        let first = self.sums.values().next().copied();
        (self.sums.len() <= 1).then(|| first.unwrap_or_default())
    }

    /// `None` where there are several, or nothing has a price.
    pub fn currency(&self) -> Option<Currency> {
        let first = self.sums.keys().next().copied();
        first.filter(|_| self.sums.len() == 1)
    }

    /// Where nothing has a price, the amounts are zero in the `usual` currency. Without one they
    /// are unknown.
    pub fn summary(&self, usual: Option<Currency>) -> BillTotal {
        let currency = self.currency().or(usual.filter(|_| self.sums.is_empty()));
        let sum = currency.and(self.in_one_currency());
        BillTotal {
            hourly: sum.map(|sum| per_hour(sum.likely)),
            monthly: sum.map(|sum| sum.likely.to_f64()),
            compute_monthly: sum.map(|sum| sum.compute.to_f64()),
            maximum_monthly: None,
            monthly_low: sum.map(|sum| sum.low.to_f64()),
            monthly_high: sum.map(|sum| sum.high.to_f64()),
            currency: currency.map(|currency| currency.to_string()),
            unpriced: self.unpriced,
            count: self.count,
            complete: !self.lacks_cost,
        }
    }
}

/// The hourly average of a monthly amount, in the precision of a price.
pub fn per_hour(monthly: Expense) -> f64 {
    monthly.per_hour().to_f64()
}
