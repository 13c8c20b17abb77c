//! A bill beside an earlier one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::charge::{Charge, Item, Monthly, Product};
use super::total::{BillTotal, Total};
use crate::input::machines::NotCovered;
use crate::model::Expense;

/// How a bill differs from an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The earlier total.
    pub before: BillTotal,
    /// `None` where the two bills have several currencies between them.
    pub monthly_increase: Option<f64>,
    /// The most that it rises by, at either end of the range. The limit is judged by this.
    pub monthly_increase_high: Option<f64>,
    /// The largest first.
    pub changes: Vec<Change>,
}

/// A line or a charge whose amount or cost differs. Its first fields are those of the line or charge.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Change {
    pub name: Option<String>,
    pub kind: String,
    pub namespace: Option<String>,
    pub region: String,
    pub instance_type: Option<String>,
    pub capacity_type: Option<String>,
    pub os: Option<String>,
    pub tenancy: Option<String>,
    pub hours: f64,
    /// These three are `None` for machines.
    pub product: Option<String>,
    pub detail: Option<String>,
    pub unit: Option<String>,
    pub before: ChangeSide,
    pub after: ChangeSide,
    /// `None` where either side has no price.
    pub monthly_increase: Option<f64>,
}

/// A line as it was, or as it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChangeSide {
    /// A line of unknown size counts as one.
    pub count: u64,
    /// Of a charge. `None` for machines, and where the input hides it.
    pub quantity: Option<f64>,
    /// `None` where it has no price.
    pub monthly: Option<f64>,
}

/// The rise of a total, in the one currency that both have. `high` is the greatest rise at either
/// end of the range, since a cheap pool that is given up saves less than the median.
pub fn increase(before: &Total, after: &Total) -> Option<Monthly> {
    let currencies = BTreeSet::from_iter(before.sums.keys().chain(after.sums.keys()));
    if currencies.len() > 1 {
        return None;
    }
    let (before, after) = (before.in_one_currency()?, after.in_one_currency()?);
    let likely = after.likely - before.likely;
    let (at_bottom, at_top) = (after.low - before.low, after.high - before.high);
    Some(Monthly {
        likely,
        compute: after.compute - before.compute,
        low: likely.min(at_bottom).min(at_top),
        high: likely.max(at_bottom).max(at_top),
    })
}

impl Comparison {
    pub(super) fn new(
        before: &Total,
        after: &Total,
        earlier: BillTotal,
        changes: Vec<Change>,
    ) -> Self {
        let increase = increase(before, after);
        Self {
            before: earlier,
            monthly_increase: increase.map(|it| it.likely.to_f64()),
            monthly_increase_high: increase.map(|it| it.high.to_f64()),
            changes,
        }
    }
}

/// The charges for one item on one side.
#[derive(Default, PartialEq)]
struct Tally {
    total: Total,
    count: u64,
    /// Of its meter, in thousandths.
    size: u64,
    hides_size: bool,
    lacks_price: bool,
}

impl Tally {
    fn add(&mut self, charge: &Charge) {
        self.total.add(charge);
        self.count = self.count.saturating_add(charge.least_count());
        let size = charge
            .size()
            .unwrap_or(0)
            .saturating_mul(charge.least_count());
        self.size = self.size.saturating_add(size);
        self.hides_size |= charge.size().is_none();
        self.lacks_price |= charge.monthly().is_none();
    }

    fn side(&self, item: &Item) -> ChangeSide {
        let sum = self.total.in_one_currency().filter(|_| !self.lacks_price);
        let has_size = item.product.machine().is_none() && !self.hides_size;
        ChangeSide {
            count: self.count,
            quantity: has_size.then_some(self.size as f64 / 1000.0),
            monthly: sum.map(|sum| sum.likely.to_f64()),
        }
    }
}

/// The largest first.
pub fn changes(before: &[Charge], after: &[Charge]) -> Vec<Change> {
    let mut sides = BTreeMap::<&Item, (Tally, Tally)>::new();
    for charge in before {
        sides.entry(&charge.item).or_default().0.add(charge);
    }
    for charge in after {
        sides.entry(&charge.item).or_default().1.add(charge);
    }
    let mut changes = Vec::new();
    for (item, (before, after)) in sides.iter().filter(|(_, sides)| sides.0 != sides.1) {
        let is_known = !before.lacks_price && !after.lacks_price;
        let increase = increase(&before.total, &after.total).filter(|_| is_known);
        changes.push((*item, before, after, increase.map(|it| it.likely)));
    }
    changes.sort_by_key(|(.., increase)| Reverse(increase.map(Expense::magnitude)));
    let change = |(item, before, after, increase): (&Item, &Tally, &Tally, Option<Expense>)| {
        let (machine, meter) = match &item.product {
            Product::Machine(machine) => (Some(machine), None),
            Product::Extra(meter) => (None, Some(meter)),
        };
        Change {
            name: item.name.clone(),
            kind: item.kind.clone(),
            namespace: item.namespace.clone(),
            region: item.region.clone(),
            instance_type: machine.and_then(|it| it.instance_type.clone()),
            capacity_type: machine.and_then(|it| Some(it.capacity?.to_string())),
            os: machine.map(|it| it.os.to_string()),
            tenancy: machine.map(|it| it.tenancy.to_string()),
            hours: item.hours.hours(),
            product: meter.map(|it| it.product.to_string()),
            detail: meter
                .map(|it| it.detail.clone())
                .filter(|it| !it.is_empty()),
            unit: meter.map(|it| it.measure.to_string()),
            before: before.side(item),
            after: after.side(item),
            monthly_increase: increase.map(Expense::to_f64),
        }
    };
    changes.into_iter().map(change).collect()
}

/// Whether the charges whose cost is not fully known are the same on both sides, so that they add
/// nothing to the rise.
pub fn lack_the_same(before: &[Charge], after: &[Charge]) -> bool {
    fn lacking(charges: &[Charge]) -> Vec<impl Ord> {
        let lacking = charges.iter().filter(|charge| charge.lacks_cost());
        let mut keys = Vec::from_iter(lacking.map(|it| {
            let doubts = Vec::from_iter(it.notes.iter().filter(|note| note.may_hide_cost()));
            (
                &it.item,
                it.count,
                it.size(),
                it.digest,
                it.price.as_ref().err(),
                doubts,
            )
        }));
        keys.sort_unstable();
        keys
    }
    lacking(before) == lacking(after)
}

/// The resources of both sides. Those that are new, altered or gone are marked as changed.
pub fn changes_not_covered(before: &[NotCovered], after: &[NotCovered]) -> Vec<NotCovered> {
    fn contents(resources: &[NotCovered]) -> BTreeSet<(&str, &str, u64)> {
        let content = resources.iter().map(|it| (&*it.name, &*it.kind, it.digest));
        content.collect()
    }
    let (earlier, later) = (contents(before), contents(after));
    let differing = earlier.symmetric_difference(&later);
    let differing = BTreeSet::from_iter(differing.map(|(name, kind, _)| (*name, *kind)));
    let mut resources = BTreeMap::new();
    for resource in before.iter().chain(after) {
        let key = (&*resource.name, &*resource.kind);
        let mut resource = resource.clone();
        resource.changed = differing.contains(&key);
        resources.insert(key, resource);
    }
    resources.into_values().collect()
}
