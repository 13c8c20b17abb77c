//! Adding lines up. What has no price is counted apart, and each currency has its own sum.

use std::collections::BTreeMap;

use super::line::Line;
use crate::model::{Currency, Expense};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Total {
    /// Empty where nothing has a price.
    pub hourly: BTreeMap<Currency, Expense>,
    pub machines: u64,
    /// Those of the machines that have no price.
    pub unpriced: u64,
    /// The input is one page of a longer list.
    pub is_cut_off: bool,
    /// The input may run pods that it does not show.
    pub lacks_pods: bool,
}

impl Total {
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Self {
        let mut total = Self::default();
        lines.into_iter().for_each(|line| total.add(line));
        total
    }

    pub fn add(&mut self, line: &Line) {
        self.machines = self.machines.saturating_add(line.machines());
        match line.priced().zip(line.hourly()) {
            Some((price, hourly)) => self.add_expense(price.currency, hourly),
            None => self.unpriced = self.unpriced.saturating_add(line.machines()),
        }
    }

    fn add_expense(&mut self, currency: Currency, hourly: Expense) {
        let sum = self.hourly.entry(currency).or_default();
        *sum = *sum + hourly;
    }

    /// Whether the sums are whole, and not just the least that the machines cost.
    pub fn is_complete(&self) -> bool {
        self.prices_every_machine() && !self.lacks_pods
    }

    pub fn prices_every_machine(&self) -> bool {
        self.unpriced == 0 && !self.is_cut_off
    }

    /// `None` where there are several currencies.
    pub fn in_one_currency(&self) -> Option<Expense> {
        (self.hourly.len() <= 1).then(|| self.hourly.values().copied().sum())
    }

    /// `None` where there are several, or nothing has a price.
    pub fn currency(&self) -> Option<Currency> {
        let first = self.hourly.keys().next().copied();
        first.filter(|_| self.hourly.len() == 1)
    }
}

impl<'a> std::iter::Sum<&'a Total> for Total {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            total.machines = total.machines.saturating_add(part.machines);
            total.unpriced = total.unpriced.saturating_add(part.unpriced);
            for (currency, hourly) in &part.hourly {
                total.add_expense(*currency, *hourly);
            }
        }
        total
    }
}
