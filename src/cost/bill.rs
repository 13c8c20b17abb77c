//! The result, as the library and JSON give it.

use serde::Serialize;

use super::charge::{Charge, Machine};
use super::commitments::CommitmentTotal;
use super::comparison::Comparison;
use super::grouping::BillGroup;
use super::limits::LimitCheck;
use super::notes::brief_reason;
use super::savings::Saving;
use super::suggestions::Alternatives;
use super::total::{BillTotal, per_hour};
use crate::extras::ChargeLine;
use crate::input::machines::NotCovered;
use crate::model::Expense;
use crate::model::note::Note;

/// What some machines and workloads cost, with all that comes with them in EC2 and EKS.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bill {
    /// One for each group of like machines: the most expensive first, and the unpriced last.
    pub lines: Vec<BillLine>,
    /// Volumes, addresses, fees and Fargate, in the same order.
    pub charges: Vec<ChargeLine>,
    /// Of the lines and charges that have a price.
    pub total: BillTotal,
    /// Whether all but the machines was left out, as asked.
    pub compute_only: bool,
    /// The number of machines whose disks the input does not show.
    pub machines_without_disks: u64,
    /// One total for each currency. Empty unless there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub totals: Vec<BillTotal>,
    /// The region of the machines that name none.
    pub default_region: String,
    /// The fields, tags or labels that the groups go by, joined by commas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_by: Option<String>,
    /// The subtotals, if they were asked for. The most expensive comes first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<BillGroup>>,
    /// With suggestions: the bill under each commitment that is loaded, cheapest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commitments: Option<Vec<CommitmentTotal>>,
    /// With suggestions: what volumes, addresses and clusters need not cost, the largest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub savings: Option<Vec<Saving>>,
    /// With an earlier input, or a Terraform plan's prior state.
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
    /// The verdict on each limit that was set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<LimitCheck>,
    /// The billable resources of other services, which no amount includes.
    pub not_covered: Vec<NotCovered>,
    /// Whether `ec2db cost` would exit with 0.
    pub satisfied: bool,
    /// What the bill assumes or leaves out.
    pub notes: Vec<String>,
    /// The same notes, with their codes, severities and subjects.
    pub note_details: Vec<Note>,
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
    /// Such as `m5.large`. Where AWS picks among several types, that of the median pool.
    pub instance_type: Option<String>,
    /// `on-demand` or `spot`.
    pub capacity_type: Option<String>,
    /// Such as `linux`.
    pub os: String,
    /// `None` where the input does not say.
    pub count: Option<u64>,
    /// How many of a month's 730 hours the machines run.
    pub hours: f64,
    /// Of one machine, for an hour that it runs. It is `None` where unknown, and so are the sums.
    pub cost: Option<f64>,
    /// Of all the machines, averaged over the month.
    pub hourly: Option<f64>,
    /// Of all the machines.
    pub monthly: Option<f64>,
    /// In the cheapest pool that may launch.
    pub monthly_low: Option<f64>,
    /// In the most expensive pool that may launch.
    pub monthly_high: Option<f64>,
    /// Such as `USD`.
    pub currency: Option<String>,
    /// The date of the price.
    pub price_as_of: Option<String>,
    /// `shared` or `dedicated`.
    pub tenancy: String,
    /// By id or name, as the input gives them.
    pub zones: Vec<String>,
    /// The commitment that covers the machines. Its effective rate is in `cost`.
    pub commitment: Option<String>,
    /// What that commitment takes at once, for one machine. `cost` includes it.
    pub upfront: Option<f64>,
    /// How much of that commitment all the machines use an hour.
    pub hourly_commitment: Option<f64>,
    /// Why there is no cost.
    pub reason: Option<String>,
    /// Its value of what the bill is grouped by. The groups may split a node among its pods.
    pub group: Option<String>,
    /// Cheaper types, if suggestions were asked for.
    #[serde(flatten)]
    pub alternatives: Option<Alternatives>,
}

impl BillLine {
    pub(super) fn of(charge: &Charge, machine: &Machine) -> Self {
        let item = &charge.item;
        let (price, monthly) = (charge.priced(), charge.monthly());
        let cover = price.and_then(|price| price.cover);
        let committed = cover.map(|cover| Expense::of(cover.rate, charge.least_count()));
        Self {
            name: item.name.clone(),
            kind: item.kind.clone(),
            namespace: item.namespace.clone(),
            region: item.region.clone(),
            instance_type: machine.instance_type.clone(),
            capacity_type: machine.capacity.map(|capacity| capacity.to_string()),
            os: machine.os.to_string(),
            count: charge.count,
            hours: item.hours.hours(),
            cost: price.map(|price| price.cost.to_f64()),
            hourly: monthly.map(|it| per_hour(it.likely)),
            monthly: monthly.map(|it| it.likely.to_f64()),
            monthly_low: monthly.map(|it| it.low.to_f64()),
            monthly_high: monthly.map(|it| it.high.to_f64()),
            currency: price.map(|price| price.currency.to_string()),
            price_as_of: price.and_then(|price| price.as_of.date()),
            tenancy: machine.tenancy.to_string(),
            zones: charge.zones.iter().cloned().collect(),
            commitment: cover.map(|cover| cover.commitment.to_string()),
            upfront: cover.map(|cover| cover.upfront.to_f64()),
            hourly_commitment: committed.map(Expense::to_f64),
            reason: charge.price.as_ref().err().map(brief_reason),
            group: None,
            alternatives: None,
        }
    }
}
