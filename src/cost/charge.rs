//! The things that a bill adds up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use derive_more::{Add, Sub};
use serde::Serialize;

use crate::catalog::NoPrice;
use crate::extras::{Metered, NoFee};
use crate::input::machines::{Description, MonthlyHours, Occupancy, Unpriced};
use crate::model::note::Note;
use crate::model::words::full_name;
use crate::model::{
    Capacity, Commitment, Currency, Expense, Market, Meter, Moment, Money, Os, Purchase, Tenancy,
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
    /// For one of them, unless they are machines.
    pub metered: Option<Metered>,
    /// What each need not pay in a month, if suggestions were asked for.
    pub avoidable: Option<(SavingKind, Expense)>,
    /// Of the nodes that they are, or that they belong to.
    pub occupancy: Option<Arc<Occupancy>>,
    /// They are machines whose disks the input does not show.
    pub lacks_disks: bool,
}

/// What to do for a saving.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SavingKind {
    /// Change the volumes to gp3, with as many IOPS and as much throughput.
    Gp2ToGp3,
    /// Delete volumes that nothing is attached to.
    DetachedVolume,
    /// Release addresses that nothing uses.
    IdleAddress,
    /// Upgrade the cluster to a version in standard support.
    ExtendedSupport,
}

/// A month's cost, and its range where AWS picks the type or the zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Add, Sub)]
pub struct Monthly {
    pub likely: Expense,
    /// The part of that which is for machines.
    pub compute: Expense,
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
    /// Its values of the tags and labels that the bill is grouped by.
    pub tags: BTreeMap<String, String>,
}

/// What AWS sells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    Machine(Machine),
    Extra(Meter),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
    /// A plan has no node for the pods, for this reason.
    Unplaced(String),
    Extra(NoFee),
}

impl Monthly {
    pub fn share(self, fraction: f64) -> Self {
        Self {
            likely: self.likely.share(fraction),
            compute: self.compute.share(fraction),
            low: self.low.share(fraction),
            high: self.high.share(fraction),
        }
    }
}

impl Product {
    pub fn machine(&self) -> Option<&Machine> {
        match self {
            Self::Machine(machine) => Some(machine),
            Self::Extra(_) => None,
        }
    }

    /// Which one of its kind it is, such as `m5.large`.
    pub fn detail(&self) -> Option<&str> {
        match self {
            Self::Machine(machine) => machine.instance_type.as_deref(),
            Self::Extra(meter) => Some(&meter.detail),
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
    /// It keeps those of the owner's tags that have these `keys`.
    pub fn new(owner: &Description, product: Product, region: &str, keys: &[String]) -> Self {
        let tag = |key: &String| Some((key.clone(), owner.tag_in_any_case(key)?.clone()));
        Self {
            namespace: owner.subject.namespace.clone(),
            name: owner.subject.name.clone(),
            kind: owner.subject.kind.clone(),
            product,
            region: region.into(),
            hours: owner.hours,
            tags: keys.iter().filter_map(tag).collect(),
        }
    }

    pub fn full_name(&self) -> Option<String> {
        full_name(&self.namespace, &self.name)
    }

    /// What a note calls it.
    pub fn label(&self) -> String {
        let unnamed = || self.product.detail().unwrap_or(&self.kind).into();
        self.full_name().unwrap_or_else(unnamed)
    }
}

impl Charge {
    /// With no count and no price yet.
    pub fn of(item: Item) -> Self {
        Self {
            item,
            zones: BTreeSet::new(),
            count: None,
            price: Err(Gap::NothingFits),
            below: Expense::ZERO,
            above: Expense::ZERO,
            notes: Vec::new(),
            digest: 0,
            metered: None,
            avoidable: None,
            occupancy: None,
            lacks_disks: false,
        }
    }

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
        if let Some(metered) = &self.metered {
            let all = metered.fee.as_ref().ok()?.monthly.times(self.count?);
            let likely = self.item.hours.share_of(all);
            return Some(Monthly {
                likely,
                compute: Expense::ZERO,
                low: likely,
                high: likely,
            });
        }
        let hourly = Expense::of(self.priced()?.cost, self.count?);
        Some(Monthly {
            likely: self.in_a_month(hourly),
            compute: self.in_a_month(hourly),
            low: self.in_a_month(hourly - self.below),
            high: self.in_a_month(hourly + self.above),
        })
    }

    /// What an hourly amount comes to over the hours that these run in a month.
    pub fn in_a_month(&self, hourly: Expense) -> Expense {
        self.item.hours.share_of(hourly.monthly())
    }

    /// How much of its meter one of them has, in thousandths.
    pub fn size(&self) -> Option<u64> {
        Some((self.metered.as_ref()?.quantity? * 1000.0) as u64)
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

/// Joins the charges that differ only in their zones and notes. Machines come first. In each part
/// the most expensive leads, and those without a price are last.
pub fn merged(mut charges: Vec<Charge>) -> Vec<Charge> {
    fn key(charge: &Charge) -> impl Ord {
        let guess = charge.metered.as_ref().map(|it| it.guess);
        let usage = (charge.size(), guess, charge.avoidable);
        (&charge.item, &charge.price, charge.count.is_some(), usage)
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
    charges.sort_by_cached_key(|charge| {
        (
            charge.metered.is_some(),
            Reverse(charge.monthly().map(|it| it.likely)),
        )
    });
    charges
}
