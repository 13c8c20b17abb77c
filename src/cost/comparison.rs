//! A bill beside an earlier one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::line::{Item, Line};
use super::total::Total;
use crate::model::Expense;

pub struct Comparison {
    pub before: Total,
    /// The largest first.
    pub changes: Vec<Change>,
    /// Of the hourly total; `None` where the two bills have several currencies between them.
    pub increase: Option<Expense>,
}

/// Machines whose number or cost differs.
pub struct Change {
    pub item: Item,
    pub before: Total,
    pub after: Total,
}

impl Change {
    /// Hourly; `None` where either side has no price.
    pub fn increase(&self) -> Option<Expense> {
        let is_known = self.before.is_complete() && self.after.is_complete();
        increase(&self.before, &self.after).filter(|_| is_known)
    }
}

fn increase(before: &Total, after: &Total) -> Option<Expense> {
    let currencies = BTreeSet::from_iter(before.hourly.keys().chain(after.hourly.keys()));
    let increase = after.in_one_currency()? - before.in_one_currency()?;
    (currencies.len() <= 1).then_some(increase)
}

impl Comparison {
    pub fn of(before: &[Line], after: &[Line]) -> Self {
        let mut sides = BTreeMap::<&Item, (Total, Total)>::new();
        for line in before {
            sides.entry(&line.item).or_default().0.add(line);
        }
        for line in after {
            sides.entry(&line.item).or_default().1.add(line);
        }
        sides.retain(|_, (before, after)| before != after);
        let change = |(item, (before, after)): (&Item, _)| Change {
            item: item.clone(),
            before,
            after,
        };
        let mut changes = Vec::from_iter(sides.into_iter().map(change));
        changes.sort_by_key(|change| Reverse(change.increase().map(Expense::magnitude)));
        let before = Total::of(before);
        Self {
            increase: increase(&before, &Total::of(after)),
            before,
            changes,
        }
    }
}
