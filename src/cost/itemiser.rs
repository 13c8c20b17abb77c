//! From groups of machines and pods to priced lines.

use std::collections::BTreeSet;

use super::line::{Gap, Item, Line};
use super::note::{Assumption, Remarks};
use super::prices::PriceBook;
use super::terms::Terms;
use crate::catalog::{Store, TypeFacts};
use crate::error::Result;
use crate::input::PodGroup;
use crate::input::machines::{Lot, Machines, TypeOption, Types, notes};
use crate::model::{Attribute, Capacity, ZoneRef};
use crate::request::{CapacityUnit, Conditions, Origin, Request, Rule, Stage, Subject};
use crate::select::{self, Choice};

pub struct Itemiser<'a> {
    store: &'a Store,
    terms: &'a Terms,
    book: PriceBook<'a>,
    pub remarks: Remarks,
}

impl<'a> Itemiser<'a> {
    pub fn new(store: &'a Store, terms: &'a Terms) -> Self {
        Self {
            store,
            terms,
            book: PriceBook::new(store, terms.asked.pricing.clone()),
            remarks: Remarks::default(),
        }
    }

    /// A line with no type or price yet, and the settings' defaults for all else.
    fn blank(&self, subject: Option<&Subject>, tag: &Option<String>) -> Line {
        let pricing = &self.terms.asked.pricing;
        let item = Item {
            namespace: subject.and_then(|subject| subject.namespace.clone()),
            name: subject.and_then(|subject| subject.name.clone()),
            kind: subject.map(|it| it.kind.clone()).unwrap_or_default(),
            instance_type: None,
            region: self.terms.region.clone(),
            capacity: Some(self.terms.capacity().unwrap_or(Capacity::OnDemand)),
            os: pricing.os.unwrap_or_default(),
            tenancy: pricing.tenancy,
            tag: tag.clone(),
        };
        Line {
            item,
            zones: BTreeSet::new(),
            count: None,
            price: Err(Gap::NothingFits),
            load_millicores: 0,
            chooses_hardware: false,
        }
    }

    /// `None` for a group that is scaled to zero.
    pub fn machines(&mut self, group: &Machines) -> Result<Option<Line>> {
        let machines = group;
        let mut line = self.blank(
            Some(&machines.subject),
            &group.tags.values().next().cloned(),
        );
        let item = &mut line.item;
        if let Some(region) = &machines.region {
            item.region = region.to_string();
        }
        item.os = machines.os.unwrap_or(item.os);
        item.tenancy = machines.tenancy.unwrap_or(item.tenancy);
        line.zones = machines.zones.iter().map(|it| it.as_str().into()).collect();

        match &machines.lot {
            Lot::Fixed {
                instance_type,
                count,
                capacity,
            } => {
                line.item.capacity = capacity.or(line.item.capacity);
                line = self.of_type(&line, instance_type.as_str(), *count)?;
            }
            Lot::Choice {
                options,
                units,
                capacity,
                ..
            } => {
                line.item.capacity = Some(*capacity);
                line = self.cheapest_option(line, options, *units)?;
            }
            Lot::Conflict { .. } => {}
            Lot::Unpriced {
                reason,
                instance_type,
                count,
                capacity,
            } => {
                line.item.instance_type = instance_type.as_ref().map(ToString::to_string);
                line.item.capacity = *capacity;
                line.count = *count;
                line.price = Err(Gap::Input(reason.clone()));
            }
        }
        if line.count == Some(0) {
            self.remarks.assume(Assumption::ScaledToZero, &line);
            return Ok(None);
        }
        if line.price.is_ok() {
            self.remark_on(group, &line)?;
        }
        Ok(Some(line))
    }

    fn remark_on(&mut self, machines: &Machines, line: &Line) -> Result<()> {
        let terms = self.terms;
        for caveat in &machines.notes {
            let is_settled = match caveat {
                _ if caveat.is(notes::SYSTEM_ASSUMED) => terms.asked.pricing.os.is_some(),
                _ if caveat.is(notes::CAPACITY_ASSUMED) => terms.capacity().is_some(),
                _ => false,
            };
            if !is_settled {
                self.remarks.assume(Assumption::Input(caveat.clone()), line);
            }
        }
        if machines.region.is_none() && !terms.names_region() {
            let region = terms.region.clone();
            self.remarks.assume(Assumption::Region(region), line);
        }
        // A machine that runs is better proof than a zone's name, which differs by account.
        let may_run = machines.stage != Stage::Planned && matches!(machines.lot, Lot::Fixed { .. });
        let is_name = |zone: &ZoneRef| matches!(zone, ZoneRef::Name(_));
        let is_in_doubt = may_run && machines.zones.iter().any(is_name);
        if !is_in_doubt && self.book.is_withheld(&line.item, &line.zones)? {
            self.remarks.assume(Assumption::NotOffered, line);
        }
        Ok(())
    }

    fn of_type(&mut self, blank: &Line, name: &str, count: u64) -> Result<Line> {
        let mut line = blank.clone();
        line.item.instance_type = Some(name.into());
        line.count = Some(count);
        line.price = self.book.price(&line.item, &line.zones)?;
        Ok(line)
    }

    /// The type that fills the group's capacity for the least, among those that can launch.
    fn cheapest_option(&mut self, blank: Line, options: &[TypeOption], units: u64) -> Result<Line> {
        let mut lines = Vec::new();
        for option in options {
            for (name, weight) in self.weighted_types(&blank, option)? {
                lines.push(self.of_type(&blank, &name, units.div_ceil(weight.max(1)))?);
            }
        }
        let mut ranks = Vec::new();
        for (position, line) in lines.iter().enumerate() {
            let is_withheld = self.book.is_withheld(&line.item, &line.zones)?;
            let is_unknown = line.price == Err(Gap::UnknownType);
            let hourly = line.hourly();
            ranks.push((hourly.is_none(), is_withheld, is_unknown, hourly, position));
        }
        let Some((.., best)) = ranks.into_iter().min() else {
            let gap = self.book.market_gap(&blank.item)?;
            return Ok(Line {
                count: (units == 0).then_some(0),
                price: Err(gap.unwrap_or(Gap::NothingFits)),
                ..blank
            });
        };
        let line = lines.swap_remove(best);
        if line.price.is_ok() && units > 0 && !lines.is_empty() {
            self.remarks.assume(Assumption::CheapestOption, &line);
            for unknown in lines.iter().filter(|it| it.price == Err(Gap::UnknownType)) {
                let name = unknown.item.instance_type.clone().unwrap_or_default();
                self.remarks.assume(Assumption::UnknownOption(name), &line);
            }
        }
        Ok(line)
    }

    fn weighted_types(&mut self, blank: &Line, option: &TypeOption) -> Result<Vec<(String, u64)>> {
        let (request, unit) = match &option.types {
            Types::Named {
                instance_type,
                weight,
            } => return Ok(vec![(instance_type.to_string(), *weight)]),
            Types::Matching { request, unit } => (request, *unit),
        };
        let item = &blank.item;
        if self.book.market_gap(item)?.is_some() {
            return Ok(Vec::new());
        }
        let mut request = self.terms.settle(Request::clone(request));
        request.pricing.os = Some(item.os);
        request.pricing.tenancy = item.tenancy;
        request.need.regions = vec![item.region.clone()];
        for conditions in request.need.all_conditions_mut() {
            conditions.capacities.clear();
        }
        let (origin, capacity) = (Origin::Rule(Rule::GroupTypes), item.market().capacity());
        request.need.common.allow(origin, &[capacity]);

        let weight = |facts: &TypeFacts| match unit {
            CapacityUnit::Instance => Some(1),
            CapacityUnit::Vcpu => facts.vcpus,
            CapacityUnit::MemoryMib => facts.memory_mib,
        };
        let weighted = |Choice { facts, .. }| Some((facts.name.clone(), weight(&facts)?.into()));
        let choices = self.choices(request, blank, None)?;
        Ok(choices.into_iter().filter_map(weighted).collect())
    }

    fn choices(
        &mut self,
        request: Request,
        line: &Line,
        wanted: Option<usize>,
    ) -> Result<Vec<Choice>> {
        let bound = select::bind(self.store, request)?;
        for note in bound.notes.into_vec() {
            // Those about the settings are said once, for the whole bill.
            if !self.terms.notes.contains(&note) {
                self.remarks.on_request(note, line);
            }
        }
        let choices = select::choices(self.store, &bound.request, &self.terms.region, wanted);
        choices.map_err(|error| bound.request.blame(error))
    }

    /// Each pod gets the cheapest machine that holds it, and pays for the CPU that it asks for.
    pub fn pods(&mut self, group: PodGroup) -> Result<Line> {
        let mut line = self.blank(group.request.subject.as_ref(), &group.tag);
        line.chooses_hardware = chooses_hardware(&group.request);
        let mut request = self.terms.settle(group.request);
        line.count = Some(group.count);
        line.item.os = request.pricing.os.unwrap_or_default();
        if let Some(reason) = group.unpriced {
            line.item.capacity = None;
            line.price = Err(Gap::Input(reason));
            return Ok(line);
        }
        let names_place = |it: &Conditions| it.zones.len() + it.regions.len() > 0;
        if !request.need.all_conditions().any(names_place) {
            let zones = &self.terms.asked.need.common.zones;
            request.need.common.zones.clone_from(zones);
        }
        let names_zones = request.need.all_conditions().any(|it| !it.zones.is_empty());
        let named_type = request.need.named_types.first().map(|it| it.name.clone());

        let Some(choice) = self.choices(request, &line, Some(1))?.pop() else {
            let gap = match &named_type {
                Some(name) if self.store.find_type(name)?.is_none() => Some(Gap::UnknownType),
                _ => self.book.market_gap(&line.item)?,
            };
            if gap == Some(Gap::UnknownType) {
                line.item.instance_type = named_type;
            }
            line.price = Err(gap.unwrap_or(Gap::NothingFits));
            return Ok(line);
        };
        line.item.region = choice.region;
        line.item.capacity = Some(choice.capacity);
        if names_zones {
            line.zones.extend(choice.zones);
        }
        let mut line = self.of_type(&line, &choice.facts.name, group.count)?;
        match (&mut line.price, choice.cost) {
            (Ok(price), Some(with_credits)) => price.cost = with_credits,
            (Ok(_), None) => line.price = Err(Gap::NoPrice(line.item.market())),
            (Err(_), _) => {}
        }
        line.load_millicores = choice.load_millicores;
        if choice.is_default_type {
            let name = choice.facts.name.clone();
            self.remarks.assume(Assumption::DefaultPodType(name), &line);
        }
        Ok(line)
    }
}

/// The architecture aside, since a move to Graviton is said apart.
fn chooses_hardware(pod: &Request) -> bool {
    let mut constraints = pod.need.all_conditions().flat_map(|it| &it.constraints);
    constraints.any(|constraint| match constraint.origin {
        Origin::Field { .. } => constraint.test.attribute() != Some(Attribute::Arch),
        Origin::Rule(rule) => rule == Rule::TypeAnnotation,
        _ => false,
    })
}
