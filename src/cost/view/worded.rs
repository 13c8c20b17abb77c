//! A bill in plain numbers and words, as JSON and the library give it.

use serde::Serialize;

use crate::cost::{self, Item, Line, Total};
use crate::model::voice::Voice;
use crate::model::{Expense, Money};

/// What some machines and workloads cost. It covers compute only.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bill {
    /// One for each group of like machines: the dearest first, and the unpriced last.
    pub lines: Vec<BillLine>,
    /// Of the lines that have a price.
    pub total: BillTotal,
    /// Every machine has a price, in one currency, and a strict check passes.
    pub satisfied: bool,
    /// What the bill assumes or leaves out.
    pub notes: Vec<String>,
}

/// Like machines at one price.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BillLine {
    /// Of the workload or group, or the one that the machines share.
    pub name: Option<String>,
    /// Such as `Deployment` or `Instance`.
    pub kind: String,
    /// Of a workload.
    pub namespace: Option<String>,
    /// Such as `us-east-1`.
    pub region: String,
    /// Such as `m5.large`.
    pub instance_type: Option<String>,
    /// `on-demand` or `spot`.
    pub capacity_type: Option<String>,
    /// Such as `linux`.
    pub os: String,
    /// `None` where the input does not say.
    pub count: Option<u64>,
    /// Of one machine an hour. It is `None` where unknown, and so are the two sums.
    pub cost: Option<f64>,
    /// Of all the machines.
    pub hourly: Option<f64>,
    /// For 730 hours.
    pub monthly: Option<f64>,
    /// Such as `USD`.
    pub currency: Option<String>,
    /// The date of the price.
    pub price_as_of: Option<String>,
    /// `shared` or `dedicated`.
    pub tenancy: String,
    /// By id or name, as the input gives them.
    pub zones: Vec<String>,
    /// The plan whose effective rate is in `cost`.
    pub commitment: Option<String>,
    /// What that plan takes at once, for one machine. `cost` includes it.
    pub upfront: Option<f64>,
    /// Why there is no cost.
    pub reason: Option<String>,
}

/// The sum of some lines. The amounts are `None` where those are priced in several currencies.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BillTotal {
    /// Of the machines that have a price.
    pub hourly: Option<f64>,
    /// For 730 hours.
    pub monthly: Option<f64>,
    /// Such as `USD`.
    pub currency: Option<String>,
    /// The machines that have no price. A line of unknown size counts as one.
    pub unpriced: u64,
    /// All the machines.
    pub count: u64,
    /// False where the amounts are only the least that the machines cost.
    pub complete: bool,
}

impl Bill {
    pub(crate) fn of(bill: &cost::Bill, voice: Voice) -> Self {
        Self {
            lines: bill.lines.iter().map(BillLine::of).collect(),
            total: BillTotal::of(&bill.total, bill),
            satisfied: bill.is_satisfied,
            notes: voice.bill_notes(bill),
        }
    }
}

impl BillLine {
    pub(super) fn of(line: &Line) -> Self {
        let Item {
            namespace,
            name,
            kind,
            instance_type,
            region,
            capacity,
            os,
            tenancy,
            tag: _,
        } = line.item.clone();
        let price = line.priced();
        Self {
            name,
            kind,
            namespace,
            region,
            instance_type,
            capacity_type: capacity.map(|capacity| capacity.to_string()),
            os: os.to_string(),
            count: line.count,
            cost: price.map(|price| price.cost.to_f64()),
            hourly: line.hourly().map(Expense::to_f64),
            monthly: line.hourly().map(per_month),
            currency: price.map(|price| price.currency.to_string()),
            price_as_of: price.and_then(|price| price.as_of.date()),
            tenancy: tenancy.to_string(),
            zones: line.zones.iter().cloned().collect(),
            commitment: price.and_then(|price| Some(price.commitment?.to_string())),
            upfront: price.and_then(|price| price.upfront).map(Money::to_f64),
            reason: line.price.as_ref().err().map(super::notes::brief_reason),
        }
    }
}

impl BillTotal {
    /// A total with nothing in it is in the currency of its bill.
    pub(super) fn of(total: &Total, bill: &cost::Bill) -> Self {
        let hourly = total.in_one_currency();
        let currency = hourly.map(|_| total.currency().unwrap_or(bill.usual_currency));
        Self {
            hourly: hourly.map(Expense::to_f64),
            monthly: hourly.map(per_month),
            currency: currency.map(|currency| currency.to_string()),
            unpriced: total.unpriced,
            count: total.machines,
            complete: total.is_complete(),
        }
    }
}

pub(super) fn per_month(hourly: Expense) -> f64 {
    hourly.monthly().to_f64()
}
