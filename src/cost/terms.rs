//! What the caller's settings mean for a bill.

use crate::catalog::Store;
use crate::error::{Result, invalid};
use crate::model::Capacity;
use crate::request::{Filter, Need, Request, Settings};
use crate::select::{self, Bound, Note, scope};

/// A line has one model, its own type, and one answer, the cheapest.
const FOR_SELECT_ONLY: &[&str] = &[
    "any-zone",
    "columns",
    "exact",
    "flexible",
    "include-unpriced",
    "like",
    "limit",
    "max-price",
    "replace",
    "scores",
    "sort",
    "why",
];

pub fn takes(filter: &Filter) -> bool {
    !FOR_SELECT_ONLY.contains(&filter.name)
}

/// The request that the settings make alone.
pub fn request(settings: &Settings) -> Result<Request> {
    if let Some(filter) = settings.filters().find(|filter| !takes(filter)) {
        return Err(invalid!("a bill does not take it; leave it out").at_setting(filter.name));
    }
    settings.apply(Request::default())
}

pub struct Terms {
    /// The settings, as a request of their own.
    pub asked: Request,
    /// Of the machines that name none.
    pub region: String,
    /// The filters narrow the suggestions, and leave the bill alone.
    suggests: bool,
    pub notes: Vec<Note>,
}

impl Terms {
    pub fn new(
        store: &Store,
        asked: Request,
        default_region: &str,
        suggests: bool,
    ) -> Result<Self> {
        let Bound { request, notes } = select::bind(store, asked)?;
        let mut terms = Self {
            asked: request,
            region: default_region.into(),
            suggests,
            notes: notes.into_vec(),
        };
        // The default region need not be in the catalog, since no machine may stand in it.
        if terms.names_region() {
            match scope::regions(store, &terms.asked.need, default_region)?.as_slice() {
                [region] => terms.region.clone_from(&region.code),
                _ => {
                    let error =
                        invalid!("a bill takes one region, for the machines that name none");
                    return Err(error.advising("give one with {region}"));
                }
            }
        }
        Ok(terms)
    }

    pub fn names_region(&self) -> bool {
        let need = &self.asked.need;
        !need.regions.is_empty() || !need.common.zones.is_empty()
    }

    /// The capacity type of the machines that do not say, if the settings name one.
    pub fn capacity(&self) -> Option<Capacity> {
        let rule = self.asked.need.common.capacities.last();
        match rule.filter(|_| !self.suggests)?.allowed[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn has_filters(&self) -> bool {
        let need = &self.asked.need;
        !need.common.constraints.is_empty() || !need.unavailable.is_empty()
    }

    /// A document's request under these prices and, unless they are for suggestions, filters.
    /// What the document says about its region, system and capacity type stands.
    pub fn settle(&self, mut request: Request) -> Request {
        let (asked, need) = (&self.asked.need, &mut request.need);
        need.rules = asked.rules;
        need.default_type.clone_from(&asked.default_type);
        need.is_allocatable |= asked.is_allocatable;
        if !self.suggests {
            self.narrow(need);
        }
        let own = std::mem::replace(&mut request.pricing, self.asked.pricing.clone());
        request.pricing.os = own.os.or(request.pricing.os);
        request.pricing.protection = own.protection;
        request
    }

    /// Adds the filters.
    pub fn narrow(&self, need: &mut Need) {
        let asked = &self.asked.need;
        let states_capacity = need.all_conditions().any(|it| !it.capacities.is_empty());
        if !states_capacity {
            need.common.capacities.clone_from(&asked.common.capacities);
        }
        let constraints = &mut need.common.constraints;
        constraints.extend_from_slice(&asked.common.constraints);
        need.loads.extend_from_slice(&asked.loads);
        need.unavailable.clone_from(&asked.unavailable);
        need.max_interruption_percent = asked.max_interruption_percent;
        need.has_prefix_delegation = asked.has_prefix_delegation;
        need.admits_unconfirmed = asked.admits_unconfirmed;
    }

    /// The zones that the settings name, which are all in [`Self::region`].
    pub fn zones_in(&self, region: &str) -> impl Iterator<Item = &String> {
        let rules = self.asked.need.common.zones.iter();
        let applies = region == self.region;
        rules.filter(move |_| applies).flat_map(|rule| &rule.names)
    }
}
