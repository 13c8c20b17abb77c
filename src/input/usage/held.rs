//! The Savings Plans and reservations that are held, from the AWS CLI's lists.

use super::kind::{Kind, Machine, system_named};
use crate::error::{Result, invalid};
use crate::input::document::Field;
use crate::model::words::{fold, quoted};
use crate::model::{
    Commitment, CommitmentKind, Moment, Money, Payment, Region, Scheme, Tenancy, Term, TypeName,
    ZoneRef,
};

const TWO_YEARS: f64 = 2.0 * 365.0 * 86_400.0;

/// One Savings Plan, or one purchase of Reserved Instances.
#[derive(Clone, Debug)]
pub struct Holding {
    /// The end of its ARN. Empty where the list gives none.
    pub id: String,
    pub benefit: Benefit,
    /// A plan's hourly commitment, or the number of reserved instances.
    pub amount: f64,
    /// What it costs an hour, used or not, with the upfront part spread over the term.
    pub hourly_cost: f64,
    pub end: Option<Moment>,
    /// AWS's list says that it is over, whatever its end.
    pub is_retired: bool,
    /// Its start, if it is bought and has yet to begin.
    pub queued_for: Option<Moment>,
}

/// Which usage a holding pays for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Benefit {
    /// Only an EC2 Instance plan has a family.
    Plan(Commitment, Option<Family>),
    Reservation(Reservation),
}

/// The instances that one EC2 Instance plan covers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
#[display("{name} in {region}")]
pub struct Family {
    pub region: Region,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reservation {
    pub machine: Machine,
    /// `describe-reserved-instances` does not say.
    pub region: Option<Region>,
    pub zone: Option<String>,
}

impl Family {
    pub fn of(kind: &Kind) -> Option<Self> {
        Some(Self {
            name: kind.machine()?.name.family().into(),
            region: kind.region.clone(),
        })
    }

    pub fn holds(&self, kind: &Kind) -> bool {
        let is_member = |machine: &Machine| machine.name.family() == self.name;
        kind.region == self.region && kind.machine().is_some_and(is_member)
    }
}

impl Benefit {
    pub fn scheme(&self) -> Scheme {
        match self {
            Self::Plan(..) => Scheme::SavingsPlans,
            Self::Reservation(_) => Scheme::Reserved,
        }
    }
}

/// Reports name a holding by its ARN, and lists by its id.
pub fn id_of(arn: &str) -> &str {
    arn.rsplit('/').next().unwrap_or(arn)
}

fn required<T>(item: &Field, key: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let value = item.get(key)?.parse(parse)?;
    value.ok_or_else(|| item.error(format_args!("it has no {key}; save the whole reply")))
}

fn word(item: &Field, key: &str) -> Result<String> {
    Ok(item.get(key)?.text()?.unwrap_or_default())
}

fn number(text: &str) -> Result<f64> {
    Money::parse_sum(text).map(Money::to_f64)
}

/// Version 1 of the CLI may print a time as seconds.
fn moment(text: &str) -> Result<Moment> {
    match text.parse::<f64>() {
        Ok(seconds @ 0.0..1e11) => Ok(Moment(seconds as i64)),
        _ => Moment::parse(text),
    }
}

/// A state that is unknown counts as held, so that nothing is bought twice.
fn is_retired(state: &str) -> bool {
    ["retired", "returned", "queueddeleted", "paymentfailed"].contains(&fold(state).as_str())
}

fn queued_for(item: &Field, state: &str) -> Result<Option<Moment>> {
    if fold(state) != "queued" {
        return Ok(None);
    }
    Ok(Some(
        item.find("start").parse(moment)?.unwrap_or(Moment::UNKNOWN),
    ))
}

/// An item of `describe-savings-plans`, or else what it is for.
pub fn plan(item: &Field) -> Result<Result<Holding, String>> {
    let plan_type = required(item, "savingsPlanType", |text| Ok(text.to_string()))?;
    let (kind, family) = match fold(&plan_type).as_str() {
        "compute" => (CommitmentKind::Compute, None),
        "ec2instance" => {
            let family = Family {
                region: required(item, "region", Region::parse)?,
                name: required(item, "ec2InstanceFamily", |it| Ok(it.to_lowercase()))?,
            };
            (CommitmentKind::Ec2, Some(family))
        }
        _ => return Ok(Err(format!("a {plan_type} plan"))),
    };
    let is_long = required(item, "termDurationInSeconds", number)? > TWO_YEARS;
    let commitment = Commitment {
        kind,
        term: if is_long {
            Term::ThreeYears
        } else {
            Term::OneYear
        },
        payment: required(item, "paymentOption", Payment::parse)?,
    };
    let amount = required(item, "commitment", number)?;
    let arn = item.get("savingsPlanArn")?.text()?;
    let state = word(item, "state")?;
    Ok(Ok(Holding {
        id: id_of(&arn.unwrap_or(word(item, "savingsPlanId")?)).into(),
        benefit: Benefit::Plan(commitment, family),
        amount,
        hourly_cost: amount,
        end: item.get("end")?.parse(moment)?,
        is_retired: is_retired(&state),
        queued_for: queued_for(item, &state)?,
    }))
}

/// An item of `describe-reserved-instances`, or else what it is for. `region` is the file's.
pub fn reservation(item: &Field, region: Option<&Region>) -> Result<Result<Holding, String>> {
    let name = required(item, "InstanceType", TypeName::parse)?;
    let system = required(item, "ProductDescription", |text| Ok(text.to_string()))?;
    let Some(os) = system_named(&system) else {
        return Ok(Err(format!("{name} with {}", quoted(&system))));
    };
    let tenancy = match fold(&word(item, "InstanceTenancy")?).as_str() {
        "dedicated" => Tenancy::Dedicated,
        _ => Tenancy::Shared,
    };
    let zone = match word(item, "AvailabilityZone")?.as_str() {
        "" => None,
        zone => Some(item.blame(ZoneRef::parse(zone))?),
    };
    let is_regional = fold(&word(item, "Scope")?) == "region";
    let reservation = Reservation {
        machine: Machine { name, os, tenancy },
        region: zone.as_ref().and_then(ZoneRef::region).or(region.cloned()),
        zone: zone.filter(|_| !is_regional).map(|it| it.as_str().into()),
    };
    let amount = required(item, "InstanceCount", number)?;
    let state = word(item, "State")?;
    Ok(Ok(Holding {
        id: word(item, "ReservedInstancesId")?,
        benefit: Benefit::Reservation(reservation),
        amount,
        hourly_cost: amount * hourly_rate(item)?,
        end: item.get("End")?.parse(moment)?,
        is_retired: is_retired(&state),
        queued_for: queued_for(item, &state)?,
    }))
}

fn hourly_rate(item: &Field) -> Result<f64> {
    let mut rate = item.get("UsagePrice")?.parse(number)?.unwrap_or(0.0);
    for charge in item.get("RecurringCharges")?.items()? {
        rate += required(&charge, "Amount", number)?;
    }
    let hours = required(item, "Duration", |text| match number(text)? {
        0.0 => Err(invalid!("it is 0; give the term in seconds")),
        seconds => Ok(seconds / 3600.0),
    })?;
    Ok(rate + item.get("FixedPrice")?.parse(number)?.unwrap_or(0.0) / hours)
}
