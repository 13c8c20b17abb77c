//! What a group asks of a selection.

use std::collections::{BTreeMap, BTreeSet};

use super::group::{Group, GroupKind, OnDemandShare, Override, TypeChoice};
use super::notes::{NO_TYPES, ONE_OF_OVERRIDES};
use crate::input::notes::NotApplied;
use crate::input::type_list::TypeList;
use crate::model::Capacity;
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::request::{Origin, PlaceRule, Quantifier, Request, Rule, Subject};

const TYPES_UNSEEN: NotApplied =
    NotApplied::shortfall("it is not in the file, and some overrides take their type from it");

/// Listed types that launch alike: in the same zones, with the same system and tenancy.
struct TypeSet<'a> {
    field: &'static str,
    names: Vec<String>,
    zones: BTreeSet<&'a String>,
    first: &'a Override,
}

impl TypeSet<'_> {
    fn is_priced_like(&self, other: &Override) -> bool {
        let (own, other) = (&self.first.request.pricing, &other.request.pricing);
        (own.os, own.tenancy) == (other.os, other.tenancy)
    }
}

impl Group {
    /// One for each set of requirements, and one for each set of listed types that launch alike.
    pub fn requests(&self) -> Vec<Request> {
        let is_matching = |own: &&Override| matches!(own.types, TypeChoice::Matching(_));
        let matching = Vec::from_iter(self.overrides.iter().filter(is_matching));
        let mut requests = Vec::new();
        for (number, own) in (1..).zip(&matching) {
            let mut request = own.request_in(&own.zones);
            if let total @ 2.. = matching.len() {
                let message =
                    format!("this is override {number} of {total}; the group may launch from any");
                request.notes.insert(0, ONE_OF_OVERRIDES.note(message));
            }
            requests.push(request);
        }

        let is_listed = |own: &&Override| matches!(own.types, TypeChoice::Listed { .. });
        let listed = || self.overrides.iter().filter(is_listed);
        let images = BTreeSet::from_iter(listed().map(|own| &own.image));
        for set in self.type_sets() {
            let mut request = set
                .first
                .request_in(&Vec::from_iter(set.zones.into_iter().cloned()));
            // Without its list a group has a default type or none, so no relaxation drops it.
            let list = TypeList::new(&set.names);
            request
                .need
                .common
                .require(Origin::Rule(Rule::GroupTypes), list.only_these());
            request.need.named_types = list.named_in(set.field);
            request.need.boots_one_image = images.len() == 1;
            let notes = BTreeSet::from_iter(listed().flat_map(|own| &own.request.notes));
            request.notes = notes.into_iter().cloned().collect();
            requests.push(request);
        }

        let is_unknown = |own: &Override| matches!(own.types, TypeChoice::Unknown(_));
        for request in &mut requests {
            if self.overrides.iter().any(is_unknown) {
                request.notes.push(TYPES_UNSEEN.note("LaunchTemplate"));
            }
            self.allow_capacities(request);
            let kind = request
                .subject
                .take()
                .unwrap_or(self.description.subject.clone());
            let name = self.title.clone();
            request.subject = Some(Subject { name, ..kind });
        }
        requests
    }

    /// Why it has no request, if it is of a kind that has.
    pub fn why_no_request(&self) -> Option<Note> {
        let TypeChoice::Unknown(reason) = &self.overrides.first()?.types else {
            return None;
        };
        let noun = match self.kind {
            GroupKind::NodeGroup => "node group",
            GroupKind::Fleet => "fleet",
            GroupKind::Template => "launch template",
            _ => "group",
        };
        let name = self.title.as_deref().unwrap_or("without a name");
        let detail = reason.clone().take_detail().unwrap_or_default();
        let message = format!("passed over {noun} {name}: {}", reason.explain(&detail));
        Some(NO_TYPES.note(message).about(&self.title))
    }

    fn type_sets(&self) -> Vec<TypeSet<'_>> {
        // A fleet lists a type once for each zone, so gather each type's zones first.
        let mut singles: Vec<TypeSet> = Vec::new();
        let mut positions = BTreeMap::new();
        for first in &self.overrides {
            let TypeChoice::Listed { field, names, .. } = &first.types else {
                continue;
            };
            for name in names {
                let pricing = &first.request.pricing;
                let position = positions.entry((name, pricing.os, pricing.tenancy));
                let position = *position.or_insert(singles.len());
                if position == singles.len() {
                    let (names, zones) = (vec![name.clone()], BTreeSet::new());
                    singles.push(TypeSet {
                        field,
                        names,
                        zones,
                        first,
                    });
                }
                singles[position].zones.extend(&first.zones);
            }
        }
        let mut sets: Vec<TypeSet> = Vec::new();
        for mut single in singles {
            let is_alike =
                |set: &&mut TypeSet| set.zones == single.zones && set.is_priced_like(single.first);
            match sets.iter_mut().find(is_alike) {
                Some(set) => set.names.append(&mut single.names),
                None => sets.push(single),
            }
        }
        sets
    }

    fn allow_capacities(&self, request: &mut Request) {
        let OnDemandShare::Part { origin, .. } = &self.on_demand else {
            return;
        };
        let has_on_demand = self.on_demand.of(1) > 0;
        let allowed: &[Capacity] = if has_on_demand {
            &[Capacity::OnDemand, Capacity::Spot]
        } else {
            &[Capacity::Spot]
        };
        request.need.common.allow(origin.clone(), allowed);
        request.listing.shows_each_capacity = has_on_demand;
    }
}

impl Override {
    /// Its request, for a launch in any one of these zones.
    pub(super) fn request_in(&self, zones: &[String]) -> Request {
        let mut request = self.request.clone();
        if !zones.is_empty() {
            request.need.common.zones.push(PlaceRule {
                origin: Origin::field("AvailabilityZones", format!("[{}]", some_of(zones))),
                quantifier: Quantifier::Any,
                names: zones.to_vec(),
            });
        }
        request
    }
}
