//! What the caller's settings mean for a bill.

use super::grouping::GroupBy;
use super::limits::{Limit, LimitKind};
use super::options::CostOptions;
use crate::catalog::Store;
use crate::catalog::places::ALL;
use crate::error::{Result, invalid};
use crate::input::PodRules;
use crate::input::machines::MonthlyHours;
use crate::model::note::Note;
use crate::model::{Capacity, Commitment, Tenancy};
use crate::request::{Need, Request, Rules, Settings};
use crate::select::{self, scope};

/// The filters that say where machines run and what they pay, and do not choose their types.
const OF_PRICES: [&str; 8] = [
    "region",
    "os",
    "tenancy",
    "commitment",
    "currency",
    "discount",
    "as-of",
    "max-age",
];
const OF_NOTES: [&str; 2] = ["strict", "quiet"];
const OF_KIP: [&str; 3] = ["rules", "default-type", "allocatable"];

pub struct BillSettings<'a> {
    /// The filters, as a request of their own.
    pub asked: Request,
    /// The names of the filters that were given.
    given: Vec<&'static str>,
    /// Those that apply to planned nodes.
    pub node_filters: Settings,
    pub options: &'a CostOptions,
    /// The keys of the tags and labels that the bill is grouped by.
    pub tags: Vec<String>,
    pub limits: Vec<Limit>,
    /// The region of the machines that name none.
    pub region: String,
    /// About the filters themselves, such as that a pattern matches no type.
    pub notes: Vec<Note>,
}

impl<'a> BillSettings<'a> {
    /// Finds every mistake in the settings, so that none waits for the input to be read.
    pub fn new(
        store: &Store,
        filters: &Settings,
        options: &'a CostOptions,
        default_region: &str,
    ) -> Result<Self> {
        let bound = select::bind(store, filters.apply(Request::default())?)?;
        let mut settings = Self {
            asked: bound.request,
            given: filters.filters().map(|filter| filter.name).collect(),
            node_filters: filters.only(|name| {
                let chooses = !OF_NOTES.contains(&name) && !OF_KIP.contains(&name);
                OF_PRICES.contains(&name) || chooses && !options.suggests
            }),
            options,
            tags: options
                .group_by
                .iter()
                .filter_map(GroupBy::tag)
                .map(String::from)
                .collect(),
            limits: Vec::new(),
            region: default_region.into(),
            notes: bound.notes.into_vec(),
        };
        for (kind, amount, is_in_percent) in [
            (LimitKind::Budget, options.budget, false),
            (
                LimitKind::MaxIncrease,
                options.max_increase,
                options.is_in_percent,
            ),
        ] {
            if let Some(amount) = amount {
                settings
                    .limits
                    .push(Limit::new(kind, amount, is_in_percent)?);
            }
        }
        // The default region need not be in the catalog, since no machine may stand in it.
        if settings.names_region() {
            let regions = scope::regions(store, &settings.asked.need, default_region)?;
            let [region] = regions.as_slice() else {
                let error = invalid!("a bill takes one region, for the machines that name none");
                return Err(error.advising("give one with {region}"));
            };
            settings.region.clone_from(&region.code);
        }
        Ok(settings)
    }

    pub fn pod_rules(&self) -> PodRules {
        let sizing = self.asked.need.rules;
        PodRules {
            sizing,
            is_kip_for_all: sizing == Rules::Kip && self.given.contains(&"rules"),
        }
    }

    pub fn names_region(&self) -> bool {
        let need = &self.asked.need;
        !need.regions.is_empty() || !need.common.zones.is_empty()
    }

    /// The capacity type of the machines that do not say, if the settings name one.
    pub fn default_capacity(&self) -> Option<Capacity> {
        match self.asked.need.common.capacities.last()?.allowed[..] {
            [only] if !self.options.suggests => Some(only),
            _ => None,
        }
    }

    /// A commitment is paid for in every hour, so machines that run part of the time stay on demand.
    pub fn commitment_for(&self, hours: MonthlyHours) -> Option<Commitment> {
        let commitment = self.asked.pricing.commitment;
        commitment.filter(|_| hours == MonthlyHours::ALWAYS)
    }

    /// The zones of the machines in this region that name none.
    pub fn default_zones(&self, region: &str) -> impl Iterator<Item = &String> {
        let zones = self.zones_in(region);
        zones.filter(|zone| !self.options.suggests && *zone != ALL)
    }

    /// The zones that the settings name, which are all in [`Self::region`].
    pub fn zones_in(&self, region: &str) -> impl Iterator<Item = &String> {
        let rules = self.asked.need.common.zones.iter();
        let applies = region == self.region;
        rules.filter(move |_| applies).flat_map(|rule| &rule.names)
    }

    /// The filters that the input gives nothing to act on.
    pub fn idle_filters(&self, has_pods: bool, has_open_types: bool) -> Vec<&'static str> {
        let chooses_types = has_pods || has_open_types || self.options.suggests;
        let is_idle = |name: &&str| match *name {
            name if OF_PRICES.contains(&name) || OF_NOTES.contains(&name) => false,
            "zones" => false,
            "rules" => !has_pods && !has_open_types,
            name if OF_KIP.contains(&name) => !has_pods,
            "capacity" => !chooses_types && self.default_capacity().is_none(),
            _ => !chooses_types,
        };
        self.given.iter().copied().filter(is_idle).collect()
    }

    /// Gives a document's request these prices and, unless they are for suggestions, these filters.
    /// What the document says about its region, system, tenancy and capacity type stands.
    pub fn apply(&self, mut request: Request) -> Request {
        let (asked, need) = (&self.asked.need, &mut request.need);
        need.rules = asked.rules;
        need.default_type.clone_from(&asked.default_type);
        need.is_allocatable |= asked.is_allocatable;
        if !self.options.suggests {
            self.narrow(need);
        }
        let own = std::mem::replace(&mut request.pricing, self.asked.pricing.clone());
        request.pricing.os = own.os.or(request.pricing.os);
        if own.tenancy != Tenancy::Shared {
            request.pricing.tenancy = own.tenancy;
        }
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
}
