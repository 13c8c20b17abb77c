//! The things that a bill adds up.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::catalog::NoPrice;
use crate::input::machines::{MonthlyHours, Unpriced};
use crate::model::note::Note;
use crate::model::{
    Capacity, Commitment, Currency, Expense, Market, Moment, Money, Os, Purchase, Tenancy,
};

/// So many of one thing, at one price.
#[derive(Clone, Debug)]
pub struct Charge {
    pub item: Item,
    /// By id or name. Empty where the input names none.
    pub zones: BTreeSet<String>,
    /// `None` where the input does not say.
    pub count: Option<u64>,
    pub price: Result<Price, Gap>,
    /// How much less and how much more all of them may cost an hour, where AWS picks the pool.
    pub below: Expense,
    pub above: Expense,
    /// What the price assumes or leaves out. The messages do not name the item yet.
    pub notes: Vec<Note>,
    /// A hash of what the input says about it, which shows a change where no price does.
    pub digest: u64,
}

/// A month's cost, and its range where AWS picks the type or the zone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Monthly {
    pub likely: Expense,
    pub low: Expense,
    pub high: Expense,
}

/// What is charged for, and whose it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub kind: String,
    pub product: Product,
    pub region: String,
    pub hours: MonthlyHours,
    /// Its value of the tag or label that the bill is grouped by.
    pub tag: Option<String>,
}

/// What AWS sells. A new kind of charge is a variant here, which `estimate::charges` makes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    Machine(Machine),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Machine {
    pub instance_type: Option<String>,
    pub capacity: Option<Capacity>,
    pub os: Os,
    pub tenancy: Tenancy,
}

/// What one of them costs an hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price {
    pub cost: Money,
    pub currency: Currency,
    pub as_of: Moment,
    pub cover: Option<Cover>,
    /// It holds in certain zones, and not in the whole region.
    pub is_by_zone: bool,
    /// The steady CPU whose credits are part of the cost.
    pub load_millicores: i64,
}

/// The commitment whose rate a price is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cover {
    pub commitment: Commitment,
    /// What must be committed an hour. It leaves out CPU credits, which no commitment covers.
    pub rate: Money,
    pub upfront: Money,
}

/// Why a charge has no price.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Input(Unpriced),
    Catalog(NoPrice),
    /// No priced type meets a pod's or a group's requirements.
    NothingFits,
}

impl Product {
    pub fn machine(&self) -> Option<&Machine> {
        match self {
            Self::Machine(machine) => Some(machine),
        }
    }

    /// Which one of its kind it is, such as `m5.large`.
    pub fn detail(&self) -> Option<&str> {
        match self {
            Self::Machine(machine) => machine.instance_type.as_deref(),
        }
    }
}

impl Machine {
    /// A machine that does not say how it is bought is priced on demand.
    pub fn market(&self) -> Market {
        Market {
            purchase: self.capacity.unwrap_or(Capacity::OnDemand).into(),
            tenancy: self.tenancy,
            os: self.os,
        }
    }
}

impl Item {
    pub fn full_name(&self) -> Option<String> {
        full_name(&self.namespace, &self.name)
    }

    /// What a note calls it.
    pub fn label(&self) -> String {
        let unnamed = || self.product.detail().unwrap_or(&self.kind).into();
        self.full_name().unwrap_or_else(unnamed)
    }
}

/// Such as `shop/web`.
pub fn full_name(namespace: &Option<String>, name: &Option<String>) -> Option<String> {
    let name = name.as_deref()?;
    Some(match namespace {
        Some(namespace) => format!("{namespace}/{name}"),
        None => name.into(),
    })
}

impl Charge {
    /// An unknown number is at least one.
    pub fn least_count(&self) -> u64 {
        self.count.unwrap_or(1)
    }

    pub fn priced(&self) -> Option<Price> {
        self.price.as_ref().ok().copied()
    }

    /// `None` for another product.
    pub fn market(&self) -> Option<Market> {
        self.item.product.machine().map(Machine::market)
    }

    pub fn monthly(&self) -> Option<Monthly> {
        let hourly = Expense::of(self.priced()?.cost, self.count?);
        Some(Monthly {
            likely: self.in_a_month(hourly),
            low: self.in_a_month(hourly - self.below),
            high: self.in_a_month(hourly + self.above),
        })
    }

    /// What an hourly amount comes to over the hours that these run in a month.
    pub fn in_a_month(&self, hourly: Expense) -> Expense {
        if self.item.hours == MonthlyHours::ALWAYS {
            return hourly.monthly();
        }
        Expense::nearest(hourly.to_f64() * self.item.hours.hours())
    }

    /// Whether it may cost more than its price says, or has none.
    pub fn lacks_cost(&self) -> bool {
        self.price.is_err() || self.notes.iter().any(Note::may_hide_cost)
    }
}

pub fn is_on_demand(charge: &Charge) -> bool {
    let market = charge.market();
    market.is_some_and(|market| market.purchase == Purchase::OnDemand)
}

pub fn total_count<'a>(charges: impl IntoIterator<Item = &'a Charge>) -> u64 {
    let counts = charges.into_iter().map(Charge::least_count);
    counts.fold(0, u64::saturating_add)
}

/// Joins the charges that differ only in their zones and notes. The most expensive comes first,
/// and those without a price last.
pub fn merged(mut charges: Vec<Charge>) -> Vec<Charge> {
    fn key(charge: &Charge) -> impl Ord {
        (&charge.item, &charge.price, charge.count.is_some())
    }
    charges.sort_by(|one, other| {
        let by_key = key(one).cmp(&key(other));
        by_key.then_with(|| one.zones.cmp(&other.zones))
    });
    charges.dedup_by(|next, kept| {
        if next.count.is_none() || key(next).cmp(&key(kept)).is_ne() {
            return false;
        }
        kept.count = Some(total_count([&*kept, &*next]));
        kept.zones.append(&mut next.zones);
        kept.below = kept.below + next.below;
        kept.above = kept.above + next.above;
        kept.digest = kept.digest.wrapping_add(next.digest);
        kept.notes.append(&mut next.notes);
        kept.notes.sort_unstable();
        kept.notes.dedup();
        true
    });
    charges.sort_by_cached_key(|charge| Reverse(charge.monthly().map(|it| it.likely)));
    charges
}
