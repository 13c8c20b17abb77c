//! What a group launches: how many machines, of which types, and for how long.

use std::collections::BTreeMap;

use super::description::{Description, MonthlyHours, Tool};
use super::group::{Group, OnDemandShare, Override, TypeChoice};
use super::instance::{AUTO_SCALING_TAG, Instance, State};
use super::lot::{Allocation, Lot, Machines, TypeOption, Types};
use super::notes::SPOT_MEMBERS;
use super::size::{MINUTES_A_WEEK, Size, week};
use super::unpriced::Unpriced;
use crate::error::Result;
use crate::model::{Capacity, HOURS_PER_MONTH, TypeName};
use crate::request::CapacityUnit;

impl Group {
    /// The most units that it runs at once. `None` where that is unknown.
    pub(super) fn peak(&self) -> Option<u64> {
        self.minutes_by_units()?.into_keys().next_back()
    }

    /// How many minutes of a week it runs each number of units.
    fn minutes_by_units(&self) -> Option<BTreeMap<u64, u32>> {
        let extra = self.members.iter().filter(|member| member.is_extra);
        let extra: u64 = extra.map(|member| member.weight).sum();
        let mut minutes_by_units = BTreeMap::new();
        for (size, minutes) in week(self.size?, &self.schedule) {
            let units = size.desired + extra + self.warm_units(size, true);
            *minutes_by_units.entry(units).or_default() += minutes;
        }
        minutes_by_units.retain(|_, minutes| *minutes > 0);
        Some(minutes_by_units)
    }

    /// The group with as many machines as it may ever have. `None` where it shows no maximum.
    pub fn at_maximum(&self) -> Option<Self> {
        let mut group = self.clone();
        let Some(size) = &mut group.size else {
            return Some(group);
        };
        let scheduled = self.schedule.iter().filter_map(|action| action.max);
        size.max = scheduled.fold(size.max, u64::max);
        size.desired = size.max.max(size.desired);
        let is_known = size.max < Size::UNKNOWN_MAX;
        group.schedule.clear();
        is_known.then_some(group)
    }

    pub fn can_grow(&self) -> bool {
        self.size.is_some_and(|size| size.max > size.desired) || !self.schedule.is_empty()
    }

    /// The stopped instances of its warm pool.
    pub(super) fn stopped(&self) -> u64 {
        let Some(mut size) = self.size else {
            return 0;
        };
        if size.max == Size::UNKNOWN_MAX {
            size.max = size.desired;
        }
        self.warm_units(size, false)
    }

    fn warm_units(&self, size: Size, are_running: bool) -> u64 {
        let Some(pool) = self.warm_pool.filter(|it| it.is_running == are_running) else {
            return 0;
        };
        let prepared = pool.prepared.unwrap_or(size.max);
        prepared.saturating_sub(size.desired).max(pool.min)
    }

    /// Its machines beyond the first `counted` units, which some list shows one by one.
    pub(super) fn launched(&self, counted: u64) -> Result<Vec<Machines>> {
        let Some(minutes_by_units) = self.minutes_by_units() else {
            let unknown = (counted == 0).then(|| self.lot(Capacity::OnDemand, None));
            return unknown.into_iter().collect();
        };
        if counted == 0 && self.peak() == Some(0) {
            return Ok(vec![self.lot(Capacity::OnDemand, Some(0))?]);
        }

        // The units up to each size run for as long as the group is at least that large.
        let mut all = Vec::new();
        let (mut below, mut minutes_left) = (counted, MINUTES_A_WEEK);
        for (units, minutes) in minutes_by_units {
            let share_of_week = f64::from(minutes_left) / f64::from(MINUTES_A_WEEK);
            minutes_left -= minutes;
            if units <= below {
                continue;
            }
            let on_demand = self.on_demand_units(units) - self.on_demand_units(below);
            let spot = units - below - on_demand;
            for (capacity, units) in [(Capacity::OnDemand, on_demand), (Capacity::Spot, spot)] {
                if units > 0 {
                    let mut machines = self.lot(capacity, Some(units))?;
                    machines.description.hours = MonthlyHours::new(HOURS_PER_MONTH * share_of_week);
                    all.push(machines);
                }
            }
            below = units;
        }
        Ok(all)
    }

    /// On-demand machines come whole, and what they have beyond their share leaves less for spot.
    fn on_demand_units(&self, units: u64) -> u64 {
        let weight = match self.overrides.first().map(|own| &own.types) {
            Some(TypeChoice::Listed { weight, .. })
                if self.allocation == Allocation::Prioritized =>
            {
                *weight
            }
            _ => 1,
        };
        self.on_demand.of(units).next_multiple_of(weight).min(units)
    }

    /// The group's description, with what the override says of its machines.
    pub(super) fn describe(&self, own: Option<&Override>) -> Description {
        let mut description = self.description.clone();
        let Some(Override {
            description: own, ..
        }) = own
        else {
            return description;
        };
        description.region = own.region.clone().or(description.region);
        description.zones.clone_from(&own.zones);
        (description.os, description.tenancy) = (own.os, own.tenancy);
        description.inherit_launch(own);
        description.unpriced = description.unpriced.or(own.unpriced.clone());
        description.digest = description.digest.wrapping_add(own.digest);
        for note in &own.notes {
            description.add_note(note.clone());
        }
        description
    }

    /// So many units of one capacity type.
    pub fn lot(&self, capacity: Capacity, units: Option<u64>) -> Result<Machines> {
        let mut allocation = match capacity {
            Capacity::OnDemand => self.allocation,
            Capacity::Spot => Allocation::Open,
        };
        let mut description = self.describe(self.overrides.first());
        description.capacity = Some(capacity);
        let mut options = Vec::new();
        for (index, own) in self.overrides.iter().enumerate() {
            let mut reason = own.description.unpriced.clone();
            let mut types = own.type_options()?;
            if let TypeChoice::Unknown(why) = &own.types {
                types = self.members_types(own);
                allocation = if types.len() > 1 {
                    Allocation::Open
                } else {
                    allocation
                };
                reason = reason.or(types.is_empty().then(|| why.clone()));
            }
            // What follows the first type in a list by priority launches only if that cannot.
            let is_fallback = index > 0 && allocation == Allocation::Prioritized;
            match reason {
                Some(_) if is_fallback => break,
                Some(reason) => description.has_no_price(reason),
                None => {}
            }
            options.append(&mut types);
        }

        let (instance_type, count) = match (&options[..], units) {
            (
                [
                    TypeOption {
                        types:
                            Types::Named {
                                instance_type,
                                weight,
                            },
                        ..
                    },
                ],
                _,
            ) => {
                let count = units.map(|units| units.div_ceil(*weight));
                (Some(instance_type.clone()), count)
            }
            ([_, ..], Some(units)) if description.unpriced.is_none() => {
                let lot = Lot::Choice {
                    options,
                    units,
                    allocation,
                };
                return Ok(Machines::of(description, lot));
            }
            ([], _) | (_, Some(_)) => (None, units.filter(|it| *it == 0 || !self.has_weights())),
            (_, None) => {
                description.has_no_price(Unpriced::NoCount);
                (None, None)
            }
        };
        Ok(Machines::new(description, instance_type, count))
    }

    /// Where its template is in no input, a group has the types of the instances that it lists.
    fn members_types(&self, own: &Override) -> Vec<TypeOption> {
        let typed = self.members.iter();
        let typed = typed.filter_map(|it| Some((it.instance_type.as_ref()?, it.weight)));
        let weights = BTreeMap::from_iter(typed).into_iter();
        let option = |(name, weight): (&TypeName, u64)| own.named(name.clone(), weight);
        weights.map(option).collect()
    }

    fn has_weights(&self) -> bool {
        self.overrides.iter().any(|own| match own.types {
            TypeChoice::Listed { weight, .. } => weight > 1,
            TypeChoice::Matching(unit) => !matches!(unit, CapacityUnit::Instance),
            TypeChoice::Unknown(_) => false,
        })
    }

    /// Whether it lists its types, and this is not among them.
    pub(super) fn rules_out(&self, instance_type: &TypeName) -> bool {
        let is_listed = |own: &Override| matches!(own.types, TypeChoice::Listed { .. });
        let lists_all = !self.overrides.is_empty() && self.overrides.iter().all(is_listed);
        lists_all && self.position_of(Some(instance_type)).is_none()
    }

    fn position_of(&self, instance_type: Option<&TypeName>) -> Option<usize> {
        let name = instance_type?.as_str();
        self.overrides.iter().position(|own| match &own.types {
            TypeChoice::Listed { names, .. } => names.iter().any(|it| it == name),
            _ => false,
        })
    }

    /// How many units a running machine fills. `None` where the group does not show it.
    pub(super) fn weight_of(&self, instance_type: Option<&TypeName>) -> Option<u64> {
        let own = self
            .position_of(instance_type)
            .map(|at| &self.overrides[at].types);
        if let Some(TypeChoice::Listed { weight, .. }) = own {
            return Some(*weight);
        }
        let mut members = self.members.iter();
        let member = members.find(|it| it.instance_type.as_ref() == instance_type);
        member
            .map(|it| it.weight)
            .or((!self.has_weights()).then_some(1))
    }

    /// The instances that it lists, which are of the types that really run.
    pub(super) fn listed_instances(&self) -> Result<Vec<Instance>> {
        // Those of a scheduled group depend on the hour at which it was described.
        let mut members = Vec::from_iter(self.members.iter().filter(|_| self.schedule.is_empty()));
        let position = |name: &Option<TypeName>| self.position_of(name.as_ref());
        members
            .sort_by_cached_key(|it| (position(&it.instance_type).unwrap_or(usize::MAX), &it.id));
        let units: u64 = members.iter().map(|member| member.weight).sum();
        let on_demand = self.on_demand.of(units);
        let is_mixed = matches!(self.on_demand, OnDemandShare::Part { .. });

        let mut instances = Vec::new();
        let mut units_before = 0;
        for member in members {
            let own = self
                .overrides
                .get(position(&member.instance_type).unwrap_or(0));
            let mut description = self.describe(own);
            description.tool = Tool::GroupListing;
            let name = self.name.clone().unwrap_or_default();
            description.tags.insert(AUTO_SCALING_TAG.into(), name);
            description.set_zones(member.zone.as_slice())?;
            // On-demand capacity takes the first types, and so those count as on demand.
            description.capacity = Some(if units_before < on_demand {
                Capacity::OnDemand
            } else {
                Capacity::Spot
            });
            units_before += member.weight;
            if is_mixed && on_demand > 0 && on_demand < units {
                description.add_note(SPOT_MEMBERS.note(
                    "the group does not show which instances are spot, so those of its first \
                     types count as on-demand; `aws ec2 describe-instances` shows it",
                ));
            }
            instances.push(Instance {
                id: Some(member.id.clone()),
                state: State::Running,
                instance_type: member.instance_type.clone(),
                count: Some(1),
                description,
            });
        }
        Ok(instances)
    }
}

impl Override {
    fn option(&self, types: Types) -> TypeOption {
        TypeOption {
            types,
            zones: self.description.zones.clone(),
            os: self.description.os,
            tenancy: self.description.tenancy,
        }
    }

    fn named(&self, instance_type: TypeName, weight: u64) -> TypeOption {
        self.option(Types::Named {
            instance_type,
            weight,
        })
    }

    fn type_options(&self) -> Result<Vec<TypeOption>> {
        match &self.types {
            TypeChoice::Listed { names, weight, .. } => {
                let option = |name: &String| Ok(self.named(TypeName::parse(name)?, *weight));
                names.iter().map(option).collect()
            }
            TypeChoice::Matching(unit) => {
                let request = Box::new(self.request_in(&self.zones));
                Ok(vec![self.option(Types::Matching {
                    request,
                    unit: *unit,
                })])
            }
            TypeChoice::Unknown(_) => Ok(Vec::new()),
        }
    }
}
