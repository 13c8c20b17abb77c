//! Which rates of a Savings Plans file count. Both of its shapes come through here.

use std::collections::BTreeSet;

use super::rates::{PriceScope, RateBook};
use super::sku::{check_wanted, is_hours, region_of};
use crate::error::{Result, bail, invalid};
use crate::ingest::limits::check_row_count;
use crate::ingest::notes::Skip;
use crate::ingest::source_data::{Hints, SourceData};
use crate::model::licence::os_of_operation;
use crate::model::words::{fold, quoted};
use crate::model::{
    Commitment, CommitmentKind, CommittedRate, Content, Currency, Instalments, Money, Os, Payment,
    Region, Scheme, Tenancy, Term, TypeName, decimal,
};

/// The plan that a rate belongs to.
pub struct PlanFields<'a> {
    pub family: &'a str,
    pub payment: &'a str,
    pub length: &'a str,
    pub length_unit: &'a str,
}

impl PlanFields<'_> {
    fn commitment(&self) -> Option<Commitment> {
        let kind = match fold(self.family).as_str() {
            "computesavingsplans" => CommitmentKind::Compute,
            "ec2instancesavingsplans" => CommitmentKind::Ec2,
            _ => return None,
        };
        if !fold(self.length_unit).starts_with("year") {
            return None;
        }
        let years = decimal::parse(self.length)?.normalize();
        Some(Commitment {
            kind,
            term: Term::parse(&format!("{years}yr")).ok()?,
            payment: Payment::parse(self.payment).ok()?,
        })
    }
}

/// What a plan discounts, and to how much. A field that the file lacks is empty.
pub struct RateFields<'a> {
    pub service: &'a str,
    pub usage_type: &'a str,
    pub operation: &'a str,
    pub region: &'a str,
    pub instance_type: &'a str,
    pub unit: &'a str,
    pub amount: &'a str,
    pub currency: &'a str,
}

struct Usage {
    /// Files before 2022 do not say.
    region: Option<Region>,
    os: Os,
    tenancy: Tenancy,
    instance_type: TypeName,
}

/// A rate that counts.
pub struct PlanRate {
    usage: Usage,
    amount: Money,
    currency: Currency,
}

impl RateFields<'_> {
    /// `APN1-BoxUsage:c5.xlarge` is a place, a kind and a type. us-east-1 has no place.
    fn usage_parts(&self) -> (&str, &str, &str) {
        let (head, name) = self
            .usage_type
            .split_once(':')
            .unwrap_or((self.usage_type, ""));
        let (place, kind) = head.rsplit_once('-').unwrap_or(("", head));
        (place, kind, name)
    }

    fn usage(&self, hints: &Hints) -> Result<Usage, Skip> {
        if !self.service.is_empty() && !self.service.eq_ignore_ascii_case("AmazonEC2") {
            return Err(Skip::NotAnInstance);
        }
        let (_, kind, name) = self.usage_parts();
        let tenancy = match kind.to_ascii_lowercase().as_str() {
            "boxusage" => Tenancy::Shared,
            "dedicatedusage" => Tenancy::Dedicated,
            "unusedbox" | "unusedded" => return Err(Skip::CapacityReservation),
            "hostboxusage" => return Err(Skip::OnHost),
            "hostusage" => return Err(Skip::HostReservation),
            _ => return Err(Skip::NotAnInstance),
        };
        let os = os_of_operation(self.operation).ok_or(Skip::OtherOperation)?;
        check_wanted(hints.wants_of_all(os), tenancy, hints)?;
        if !is_hours(self.unit) {
            return Err(Skip::NotHourly);
        }
        // m1.small's usage type names no type.
        let name = TypeName::parse(name).or_else(|_| TypeName::parse(self.instance_type));
        Ok(Usage {
            region: region_of(self.region)?,
            os,
            tenancy,
            instance_type: name.map_err(|_| Skip::NotAnInstance)?,
        })
    }
}

#[derive(Default)]
pub struct PlanBook {
    rates: RateBook,
    /// The rates that name no region.
    unplaced: Vec<(Os, Tenancy, CommittedRate)>,
    /// The prefix of their usage types, such as `APN1`. They must all have the same.
    place: Option<String>,
    /// Where the file's EC2 Instance plans are.
    regions: BTreeSet<Region>,
}

impl PlanBook {
    /// `None` for a rate that does not count.
    pub fn read(&mut self, fields: &RateFields, data: &mut SourceData) -> Result<Option<PlanRate>> {
        let usage = fields.usage(&data.hints);
        let Ok(usage) = usage.inspect_err(|reason| data.skip(*reason)) else {
            return Ok(None);
        };
        let amount = match fields.amount {
            "" => None,
            amount => Money::parse(amount)?.nonzero(),
        };
        let Some(amount) = amount else {
            return data.skipped(Skip::NoPrice);
        };
        let (place, ..) = fields.usage_parts();
        if usage.region.is_none() && self.place.get_or_insert_with(|| place.into()) != place {
            bail!(
                "{} names no region, and is of another place than the rates before it; \
                 import one region's file at a time",
                quoted(fields.usage_type)
            );
        }
        let currency = Currency::parse(fields.currency)?;
        Ok(Some(PlanRate {
            usage,
            amount,
            currency,
        }))
    }

    /// Takes note of a plan's location. A Compute plan's is `Any`.
    pub fn locate(&mut self, location: &str) {
        self.regions.extend(Region::named(location));
    }

    pub fn add(&mut self, plan: &PlanFields, rate: PlanRate, data: &mut SourceData) -> Result<()> {
        let Some(commitment) = plan.commitment() else {
            data.skip(Skip::UnknownTerm);
            return Ok(());
        };
        let Usage {
            region,
            os,
            tenancy,
            instance_type,
        } = rate.usage;
        let rate = CommittedRate {
            commitment,
            instance_type,
            instalments: Instalments::of_rate(rate.amount, commitment)?,
            currency: rate.currency,
        };
        match region {
            Some(region) => self.rates.add(
                PriceScope {
                    region,
                    os,
                    tenancy,
                },
                rate,
            ),
            None => {
                self.unplaced.push((os, tenancy, rate));
                check_row_count(self.unplaced.len())
            }
        }
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<Vec<Content>> {
        let own_region = self.regions.first().filter(|_| self.regions.len() == 1);
        let region = own_region.or(data.hints.region.as_ref());
        for (os, tenancy, rate) in self.unplaced {
            let Some(region) = region.cloned() else {
                let error = invalid!("its Savings Plan rates name no region");
                return Err(error.advising("give it with {region}"));
            };
            self.rates.add(
                PriceScope {
                    region,
                    os,
                    tenancy,
                },
                rate,
            )?;
        }
        Ok(self.rates.finish(Scheme::SavingsPlans, true, data))
    }
}
