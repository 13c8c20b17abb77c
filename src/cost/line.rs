//! One row of a bill.

use std::collections::BTreeSet;

use crate::model::{Capacity, Commitment, Currency, Expense, Market, Moment, Money, Os, Tenancy};
use crate::request::Unpriced;

/// Like machines at one price.
#[derive(Clone, Debug)]
pub struct Line {
    pub item: Item,
    /// By id or name. Empty where the input names none.
    pub zones: BTreeSet<String>,
    /// `None` where the input does not say.
    pub count: Option<u64>,
    pub price: Result<Price, Gap>,
    /// The CPU that a pod's burstable machine is charged for.
    pub load_millicores: i64,
    /// They are pods whose selectors or annotations another type might not meet.
    pub chooses_hardware: bool,
}

/// What the machines are, and whose.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub kind: String,
    pub instance_type: Option<String>,
    pub region: String,
    pub capacity: Option<Capacity>,
    pub os: Os,
    pub tenancy: Tenancy,
    /// Their value of the tag or label that the bill is grouped by.
    pub tag: Option<String>,
}

/// What one machine costs an hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price {
    pub cost: Money,
    pub currency: Currency,
    pub as_of: Moment,
    /// The plan whose rate is in `cost`, and what that takes at once.
    pub commitment: Option<Commitment>,
    pub upfront: Option<Money>,
    /// It holds in the machine's zones, and not in the whole region.
    pub is_by_zone: bool,
}

/// Why machines have no price.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Input(Unpriced),
    UnknownType,
    /// The catalog has no prices of this kind for the region.
    NoMarket(Market),
    /// It has some, but none for the type.
    NoPrice(Market),
    /// The type has spot prices, but in other zones.
    NotInZone,
    /// The price is in this currency, and another was asked for.
    OtherCurrency(Currency),
    /// No priced type meets a pod's or a group's requirements.
    NothingFits,
}

impl Item {
    /// Machines that do not say how they are bought are priced on demand.
    pub fn market(&self) -> Market {
        Market {
            purchase: self.capacity.unwrap_or(Capacity::OnDemand).into(),
            tenancy: self.tenancy,
            os: self.os,
        }
    }

    /// Such as `shop/web`.
    pub fn full_name(&self) -> Option<String> {
        let name = self.name.as_deref()?;
        Some(match &self.namespace {
            Some(namespace) => format!("{namespace}/{name}"),
            None => name.into(),
        })
    }

    /// What a note calls these machines.
    pub fn label(&self) -> String {
        let name = self.full_name().or_else(|| self.instance_type.clone());
        name.unwrap_or_else(|| self.kind.clone())
    }
}

impl Line {
    /// An unknown number is at least one.
    pub fn machines(&self) -> u64 {
        self.count.unwrap_or(1)
    }

    pub fn priced(&self) -> Option<Price> {
        self.price.as_ref().ok().copied()
    }

    pub fn hourly(&self) -> Option<Expense> {
        Some(Expense::of(self.priced()?.cost, self.count?))
    }
}

pub fn count_machines<'a>(lines: impl IntoIterator<Item = &'a Line>) -> u64 {
    let counts = lines.into_iter().map(Line::machines);
    counts.fold(0, u64::saturating_add)
}

/// One line for all that differ only in their zones: the dearest first, and the unpriced last.
pub fn merged(mut lines: Vec<Line>) -> Vec<Line> {
    fn likeness(line: &Line) -> impl Ord {
        let is_counted = line.count.is_some();
        (&line.item, &line.price, line.load_millicores, is_counted)
    }
    lines.sort_by(|one, other| likeness(one).cmp(&likeness(other)));
    lines.dedup_by(|next, kept| {
        let is_alike = next.count.is_some() && likeness(next).cmp(&likeness(kept)).is_eq();
        if is_alike {
            kept.count = Some(count_machines([&*kept, &*next]));
            kept.zones.append(&mut next.zones);
        }
        is_alike
    });
    lines.sort_by_key(|line| std::cmp::Reverse(line.hourly()));
    lines
}
