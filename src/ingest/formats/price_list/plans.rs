//! Which rates of a Savings Plans file count. Both of its shapes come through here.

use std::collections::BTreeSet;

use super::sku::{check_wanted, is_hours, region_of};
use super::usage_type::MeterTier;
use crate::error::{Result, bail, invalid};
use crate::ingest::notes::Skip;
use crate::ingest::source_data::{Hints, PriceSets, SourceData};
use crate::limits::check_row_count;
use crate::model::words::{fold, quoted};
use crate::model::{
    Commitment, CommitmentKind, ListPrice, Listed, Market, Meter, Os, Payment, Product, Purchase,
    Region, Tenancy, Term, TypeName, decimal,
};

/// `None` for a plan of an unknown kind, length or payment.
pub fn plan_named(family: &str, payment: &str, length: &str, unit: &str) -> Option<Commitment> {
    let kind = match fold(family).as_str() {
        "computesavingsplans" => CommitmentKind::Compute,
        "ec2instancesavingsplans" => CommitmentKind::Ec2,
        _ => return None,
    };
    let years = decimal::parse(length).filter(|_| fold(unit).starts_with("year"))?;
    Some(Commitment {
        kind,
        term: Term::parse(&format!("{}yr", years.normalize())).ok()?,
        payment: Payment::parse(payment).ok()?,
    })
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

/// A rate that counts.
pub struct PlanRate {
    /// Files before 2022 do not say.
    region: Option<Region>,
    usage: Usage,
    /// It is on demand until the rate's plan is known.
    purchase: Purchase,
    price: ListPrice,
}

enum Usage {
    Instance(Market, TypeName),
    Fargate(Meter),
}

impl RateFields<'_> {
    /// `APN1-BoxUsage:c5.xlarge` is a place, a kind and a type. us-east-1 has no place.
    fn usage_parts(&self) -> (&str, &str, &str) {
        let usage = self.usage_type;
        let (head, name) = usage.split_once(':').unwrap_or((usage, ""));
        let (place, kind) = head.rsplit_once('-').unwrap_or(("", head));
        (place, kind, name)
    }

    fn usage(&self, hints: &Hints) -> Result<(Option<Region>, Usage), Skip> {
        let is_ec2 = self.service.is_empty() || self.service.eq_ignore_ascii_case("AmazonEC2");
        let usage = if is_ec2 {
            self.instance(hints)?
        } else {
            self.fargate()?
        };
        if !is_hours(self.unit) {
            return Err(Skip::OTHER_UNIT);
        }
        Ok((region_of(self.region)?, usage))
    }

    /// ECS and EKS each list it, under the same usage type.
    fn fargate(&self) -> Result<Usage, Skip> {
        let meter = MeterTier::of(self.usage_type)?.meter;
        if meter.product != Product::Fargate {
            return Err(Skip::OTHER_PRODUCT);
        }
        Ok(Usage::Fargate(meter))
    }

    fn instance(&self, hints: &Hints) -> Result<Usage, Skip> {
        let (_, kind, name) = self.usage_parts();
        let tenancy = match kind.to_ascii_lowercase().as_str() {
            "boxusage" => Tenancy::Shared,
            "dedicatedusage" => Tenancy::Dedicated,
            "unusedbox" | "unusedded" => return Err(Skip::CAPACITY_RESERVATION),
            "hostboxusage" => return Err(Skip::ON_HOST),
            "hostusage" => return Err(Skip::HOST_RESERVATION),
            _ => return Err(Skip::OTHER_PRODUCT),
        };
        let os = Os::of_operation(self.operation).ok_or(Skip::OTHER_OPERATION)?;
        check_wanted(hints.wants_of_all(os), tenancy, hints)?;
        // m1.small's usage type names no type.
        let name = TypeName::parse(name).or_else(|_| TypeName::parse(self.instance_type));
        let name = name.map_err(|_| Skip::OTHER_PRODUCT)?;
        Ok(Usage::Instance(Market::with_tenancy(os, tenancy), name))
    }
}

#[derive(Default)]
pub struct SavingsPlans {
    pub prices: PriceSets,
    /// The rates that name no region.
    unplaced: Vec<PlanRate>,
    /// The prefix of their usage types, such as `APN1`. They must all have the same.
    place: Option<String>,
    /// Where the file's EC2 Instance plans are.
    regions: BTreeSet<Region>,
}

impl SavingsPlans {
    /// `None` for a rate that does not count.
    pub fn rate(&mut self, fields: &RateFields, data: &mut SourceData) -> Result<Option<PlanRate>> {
        let (region, usage) = match fields.usage(&data.hints) {
            Ok(usage) => usage,
            Err(reason) => return data.skipped(reason),
        };
        let Some(price) = ListPrice::parse(fields.amount, fields.currency)? else {
            return data.skipped(Skip::NO_PRICE);
        };
        let (place, ..) = fields.usage_parts();
        // In us-east-1, Fargate's usage types have a prefix that those of instances lack.
        let is_unplaced = region.is_none() && matches!(usage, Usage::Instance(..));
        if is_unplaced && self.place.get_or_insert_with(|| place.into()) != place {
            bail!(
                "{} names no region, and is of another place than the rates before it; \
                 import one region's file at a time",
                quoted(fields.usage_type)
            );
        }
        Ok(Some(PlanRate {
            region,
            usage,
            purchase: Purchase::OnDemand,
            price,
        }))
    }

    /// Takes note of a plan's location. A Compute plan's is `Any`.
    pub fn locate(&mut self, location: &str) {
        self.regions.extend(Region::named(location));
    }

    pub fn add(
        &mut self,
        plan: Option<Commitment>,
        mut rate: PlanRate,
        data: &mut SourceData,
    ) -> Result<()> {
        let Some(plan) = plan else {
            data.skip(Skip::UNKNOWN_TERM);
            return Ok(());
        };
        rate.purchase = Purchase::Committed(plan);
        if let Usage::Instance(..) = rate.usage {
            rate.price = rate.price.under_savings_plan(plan)?;
        }
        match rate.region.take() {
            Some(region) => rate.add_to(&mut self.prices, &region),
            None => {
                self.unplaced.push(rate);
                check_row_count(self.unplaced.len())
            }
        }
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<()> {
        let own_region = self.regions.first().filter(|_| self.regions.len() == 1);
        for rate in self.unplaced {
            let Some(region) = own_region.or(data.hints.region.as_ref()) else {
                let error = invalid!("its Savings Plan rates name no region");
                return Err(error.advising("give it with {region}"));
            };
            rate.add_to(&mut self.prices, region)?;
        }
        self.prices.is_whole = true;
        data.push_prices(self.prices);
        Ok(())
    }
}

impl PlanRate {
    fn add_to(self, prices: &mut PriceSets, region: &Region) -> Result<()> {
        let listed = Listed::At(self.price);
        match self.usage {
            Usage::Instance(market, name) => {
                prices.add(region, market.bought(self.purchase), (name, None), listed)
            }
            Usage::Fargate(meter) => prices.add_tier(region, (meter, self.purchase), 0, listed),
        }
    }
}
