//! Which of a group's types AWS launches.

use super::LinePricer;
use crate::catalog::{NoPrice, TypeFacts};
use crate::cost::charge::{Charge, Gap, Product};
use crate::cost::notes;
use crate::cost::prices::{Basis, Candidate, Lookup};
use crate::error::Result;
use crate::input::machines::{Allocation, TypeOption, Types};
use crate::model::{Arch, Capacity, Expense};
use crate::request::{CapacityUnit, Origin, Request, Rule, Test};
use crate::select::{MatchingOffer, Wanted};

/// One of the types that a group may launch.
struct Member<'a> {
    candidate: Candidate<'a>,
    /// How many of the group's units one machine fills.
    weight: u64,
    at_list_price: Lookup,
}

impl Member<'_> {
    /// What the machines that fill the group cost an hour.
    fn hourly(&self) -> Option<Expense> {
        let price = self.at_list_price.as_ref().ok()?.prices.first()?;
        Some(self.candidate.hourly(price))
    }

    fn cost_per_unit(&self) -> f64 {
        let units = self.candidate.count as f64 * self.weight as f64;
        self.hourly()
            .map_or(f64::INFINITY, |it| it.to_f64() / units)
    }

    fn gap(&self) -> Option<&Gap> {
        self.at_list_price.as_ref().err()
    }

    fn is_withheld(&self) -> bool {
        self.at_list_price.as_ref().is_ok_and(|it| !it.is_offered)
    }

    fn is_unknown(&self) -> bool {
        self.gap() == Some(&Gap::Catalog(NoPrice::UnknownType))
    }
}

/// AWS compares types by their price per unit, and may overshoot the group's size with a large one.
fn overshooting<'a, 'r>(cheapest: &Member, members: &[&'a Member<'r>]) -> Option<&'a Member<'r>> {
    // The margin keeps the rounding of a division from telling two sizes of a family apart.
    let to_beat = cheapest.cost_per_unit() * (1.0 - 1e-9);
    let better = members
        .iter()
        .copied()
        .filter(|it| it.cost_per_unit() < to_beat);
    let rank = |member: &Member| (member.cost_per_unit() as f32, member.hourly());
    better.reduce(|best, next| if rank(next) < rank(best) { next } else { best })
}

impl LinePricer<'_> {
    /// Prices the types that AWS may launch for a group. `group.count` is its size in units.
    pub(super) fn group(
        &mut self,
        charge: &mut Charge,
        group: &Candidate,
        options: &[TypeOption],
        allocation: Allocation,
    ) -> Result<()> {
        charge.item.product = Product::Machine(group.machine.clone());
        if group.count == 0 {
            charge.count = Some(0);
            return Ok(());
        }
        let mut members = Vec::new();
        for option in options {
            self.add_members(charge, group, option, &mut members)?;
        }
        // A type that cannot launch is passed over, unless none can.
        if !members.iter().all(Member::is_withheld) {
            members.retain(|member| !member.is_withheld());
        }
        let priced = Vec::from_iter(members.iter().filter(|it| it.gap().is_none()));
        let most_telling = members.iter().min_by_key(|member| member.is_unknown());
        let launched = match allocation {
            Allocation::Prioritized => Vec::from_iter(members.first()),
            _ if priced.is_empty() => Vec::from_iter(most_telling),
            Allocation::LowestPrice => {
                Vec::from_iter(priced.iter().copied().min_by_key(|it| it.hourly()))
            }
            Allocation::Open => priced.clone(),
        };
        let Some(first) = launched.first() else {
            let gap = self
                .prices
                .market_gap(group.region, group.machine.market())?;
            charge.price = Err(gap.unwrap_or(Gap::NothingFits));
            return Ok(());
        };
        if !self.price(
            charge,
            &Vec::from_iter(launched.iter().map(|it| &it.candidate)),
        )? {
            charge.notes.push(notes::not_offered());
        }
        if charge.price.is_err() {
            return Ok(());
        }
        if allocation == Allocation::LowestPrice && priced.len() > 1 {
            charge.notes.push(notes::cheapest_type());
            self.allow_for(charge, first, overshooting(first, &priced))?;
            // The charge has the notes on these requirements already.
            let on_x86 = self.members_on_x86(&mut charge.clone(), group, options)?;
            let on_x86 = on_x86.iter().filter(|it| it.gap().is_none());
            self.allow_for(charge, first, on_x86.min_by_key(|it| it.hourly()))?;
        }
        for member in members.iter().filter(|member| member.gap().is_some()) {
            let name = member.candidate.machine.instance_type.as_deref();
            let name = name.unwrap_or_default();
            if allocation == Allocation::Open && self.may_launch(member)? {
                charge.notes.push(notes::unpriced_type_in_group(name));
            } else if member.is_unknown() {
                charge.notes.push(notes::unknown_type_in_group(name));
            }
        }
        Ok(())
    }

    /// Requirements name no architecture, since the image decides it. The cheapest match may be an
    /// arm64 type that the image cannot boot.
    fn members_on_x86<'r>(
        &mut self,
        charge: &mut Charge,
        group: &Candidate<'r>,
        options: &[TypeOption],
    ) -> Result<Vec<Member<'r>>> {
        let mut members = Vec::new();
        for mut option in options.iter().cloned() {
            if let Types::Matching { request, .. } = &mut option.types {
                let origin = Origin::Rule(Rule::AssumedArch);
                request
                    .need
                    .common
                    .require(origin, Test::arch(&[Arch::X86_64]));
                self.add_members(charge, group, &option, &mut members)?;
            }
        }
        Ok(members)
    }

    /// Raises the top of the range to what another member would cost.
    fn allow_for(
        &mut self,
        charge: &mut Charge,
        cheapest: &Member,
        best: Option<&Member>,
    ) -> Result<()> {
        let Some(best) = best else {
            return Ok(());
        };
        let mut other = charge.clone();
        self.price(&mut other, &[&best.candidate])?;
        if let (Some(price), Some(other_price)) = (charge.priced(), other.priced()) {
            let more = best.candidate.hourly(&other_price) - cheapest.candidate.hourly(&price);
            charge.above = charge.above.max(more);
        }
        Ok(())
    }

    /// Whether a type without a price could still launch. It cannot if the catalog has its spot
    /// price in other zones only, or if it is not sold on demand there either.
    fn may_launch(&mut self, member: &Member) -> Result<bool> {
        if member.gap() == Some(&Gap::Catalog(NoPrice::NotInZone)) {
            return Ok(false);
        }
        let mut on_demand = member.candidate.clone();
        on_demand.machine.capacity = Some(Capacity::OnDemand);
        Ok(match self.prices.quote(&on_demand, Basis::List)? {
            Ok(quoted) => quoted.is_offered,
            Err(gap) => !matches!(gap, Gap::Catalog(NoPrice::NotInMarket(_))),
        })
    }

    fn add_members<'r>(
        &mut self,
        charge: &mut Charge,
        group: &Candidate<'r>,
        option: &TypeOption,
        members: &mut Vec<Member<'r>>,
    ) -> Result<()> {
        let mut blank = self.candidate(group.region, &option.zones, option.os, option.tenancy);
        blank.machine.capacity = group.machine.capacity;
        let types = match &option.types {
            Types::Named {
                instance_type,
                weight,
            } => vec![(instance_type.to_string(), *weight)],
            Types::Matching { request, unit } => self.matching(charge, &blank, request, *unit)?,
        };
        for (name, weight) in types {
            let (mut candidate, weight) = (blank.clone(), weight.max(1));
            candidate.machine.instance_type = Some(name);
            candidate.count = group.count.div_ceil(weight);
            members.push(Member {
                at_list_price: self.prices.quote(&candidate, Basis::List)?,
                candidate,
                weight,
            });
        }
        Ok(())
    }

    /// The name and weight of each type that meets a group's requirements, in the order of names.
    fn matching(
        &mut self,
        charge: &mut Charge,
        group: &Candidate,
        request: &Request,
        unit: CapacityUnit,
    ) -> Result<Vec<(String, u64)>> {
        let market = group.machine.market();
        if self.prices.market_gap(group.region, market)?.is_some() {
            return Ok(Vec::new());
        }
        let mut request = self.settings.apply(request.clone());
        request.pricing.os = Some(market.os);
        request.pricing.tenancy = market.tenancy;
        request.need.regions = vec![group.region.into()];
        for conditions in request.need.all_conditions_mut() {
            conditions.capacities.clear();
        }
        let origin = Origin::Rule(Rule::GroupTypes);
        request.need.common.allow(origin, &[market.capacity()]);

        let weight = |facts: &TypeFacts| match unit {
            CapacityUnit::Instance => Some(1),
            CapacityUnit::Vcpu => facts.vcpus,
            CapacityUnit::MemoryMib => facts.memory_mib,
        };
        let weighted =
            |MatchingOffer { facts, .. }| Some((facts.name.clone(), weight(&facts)?.into()));
        let choices = self.choices(charge, request, Wanted::EachType)?;
        let mut types = Vec::from_iter(choices.into_iter().filter_map(weighted));
        types.sort_unstable();
        Ok(types)
    }
}
