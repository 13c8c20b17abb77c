//! The result, as the library and JSON give it.

use serde::Serialize;

use crate::model::note::Note;

/// How much Savings Plan some usage could take. Amounts are for the period, and for the usage that
/// a plan can cover, unless their names say otherwise.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CommitmentAdvice {
    /// The hours that were replayed.
    pub period: UsagePeriod,
    /// Such as `USD`.
    pub currency: String,
    /// The date of the oldest price.
    pub price_as_of: Option<String>,
    /// The list price.
    pub on_demand: f64,
    /// The cost under what is held. `None` where a plan is held and no rates are loaded.
    pub current: Option<f64>,
    /// The first option, which binds least. `None` where its amount is 0.
    pub recommendation: Option<CommitmentOption>,
    /// Alternatives, which must not be added up: by kind, term and payment, and then by saving.
    pub options: Vec<CommitmentOption>,
    /// The input may hide troughs or commitments, so the right amounts may be lower.
    pub upper_bound: bool,
    /// The plans and reservations that were replayed.
    pub held: Vec<HeldCommitment>,
    /// What ran, the most expensive first.
    pub usage: Vec<UsageLine>,
    /// For each hour, how much commitment of the first option's plan it could use.
    pub hourly_spend: Vec<f64>,
    /// Whether `ec2db commitments` would exit with 0.
    pub satisfied: bool,
    /// What the answer assumes or leaves out.
    pub notes: Vec<String>,
    /// The same notes, with their codes, severities and subjects.
    pub note_details: Vec<Note>,
}

/// A span of whole hours, in UTC.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UsagePeriod {
    /// Such as `2026-11-01T00:00:00Z`. `None` for steady use, which is replayed for a month.
    pub start: Option<String>,
    /// The first moment after it.
    pub end: Option<String>,
    /// Its length, with the hours that the files lack.
    pub hours: usize,
}

/// One plan, bought on top of what is held.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CommitmentOption {
    /// Such as `compute:1yr:no-upfront`.
    pub commitment: String,
    /// Of an EC2 Instance plan, such as `m5`.
    pub family: Option<String>,
    /// Of an EC2 Instance plan.
    pub region: Option<String>,
    /// The amount to buy, the upfront part included.
    pub hourly_commitment: f64,
    /// The higher amount that saves most over the whole period, where usage has since fallen.
    pub hourly_commitment_before_fall: Option<f64>,
    /// What is paid at once. The other amounts spread it over the term.
    pub upfront: f64,
    /// With this plan and all that is held.
    pub cost: f64,
    /// Against what is held alone. A loss is negative.
    pub saving: f64,
    /// The same, for 730 hours.
    pub monthly_saving: f64,
    /// What it leaves idle of the plans held counts against it. `None` for an amount of 0.
    pub utilization_percent: Option<f64>,
    /// The share of the list price that it and all that is held cover.
    pub coverage_percent: f64,
    /// How far the usage that it can cover may fall in every hour before it loses money.
    pub break_even_fall_percent: Option<f64>,
}

/// A Savings Plan or a purchase of Reserved Instances.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldCommitment {
    /// AWS's id.
    pub id: Option<String>,
    /// Such as `compute:3yr:no-upfront` or `4 reserved m5.large in us-east-1`.
    pub description: String,
    /// Used or not, the upfront part included.
    pub hourly_cost: f64,
    /// Of it and those that cover the same usage on the same terms. `None` if no rates are loaded.
    pub utilization_percent: Option<f64>,
    /// The day of its end.
    pub end: Option<String>,
    /// If it ends soon: how much more the same usage costs a month without it.
    pub monthly_increase_after_end: Option<f64>,
}

/// Usage that has one price.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UsageLine {
    /// Such as `us-east-1`.
    pub region: String,
    /// Such as `m5.large`. `None` for Fargate.
    pub instance_type: Option<String>,
    /// `cpu` or `memory`, for Fargate.
    pub fargate: Option<String>,
    /// Such as `linux`.
    pub os: String,
    /// `shared` or `dedicated`.
    pub tenancy: String,
    /// Of instances, vCPUs or GiB.
    pub hours: f64,
    /// The list price. Without one, the usage is in no amount.
    pub on_demand: Option<f64>,
}

/// Drops the noise of binary sums, and the sign of a zero.
pub(super) fn rounded(amount: f64) -> f64 {
    (amount * 1e6).round() / 1e6 + 0.0
}

/// To one decimal.
pub(super) fn percent(part: f64, whole: f64) -> f64 {
    if whole <= 0.0 {
        return 0.0;
    }
    (part / whole * 1000.0).round().max(0.0) / 10.0 + 0.0
}
