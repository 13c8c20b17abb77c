//! The text of a search's statement. Only compiled-in fragments are joined.

use std::collections::BTreeMap;

use super::predicate::{Placeholders, Predicate, Values};
use super::query::{Interruption, Search, Source, Stage, Standing};
use crate::catalog::sql::fill;
use crate::error::Result;
use crate::model::{Market, Purchase, ZoneSet};
use crate::request::Test;

/// What a statement returns of the offers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Walk,
    Count,
    TypeIds,
    Stages,
}

/// All that decides a statement's text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    job: Job,
    offers: Offers,
    is_past: bool,
    is_committed: bool,
    predicates: Vec<Predicate>,
    standing: Standing,
    checks_zones: bool,
    blocked_groups: usize,
    band: Option<Band>,
    is_discounted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Offers {
    Priced,
    PricedInEveryZone,
    Unpriced,
    WithoutLinuxPrice,
    Offered,
    Described,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Band {
    AtMost,
    Unknown,
}

/// The stages that follow the tests, in the order of [`Shape::later_conditions`].
pub const LATER_STAGES: [Stage; 4] = [
    Stage::Offering,
    Stage::Zones,
    Stage::Unavailable,
    Stage::Interruption,
];

impl Offers {
    fn of(search: &Search) -> Self {
        let tariff = &search.tariff;
        let is_precomputed = || {
            tariff.market == Market::default()
                && tariff.as_of.is_none()
                && tariff.commitment.is_none()
                && tariff.region.is_priced_only_in(tariff.currency)
        };
        match search.source {
            Source::Priced if search.zones.needs_every && tariff.is_by_zone() => {
                Self::PricedInEveryZone
            }
            Source::Priced => Self::Priced,
            Source::Unpriced if is_precomputed() => Self::WithoutLinuxPrice,
            Source::Unpriced => Self::Unpriced,
            Source::Offered => Self::Offered,
            Source::Described => Self::Described,
        }
    }

    fn sql(self, is_past: bool, committed: Option<&str>) -> String {
        let with_types = |bare: &str| fill(query!("select/with_types"), &[("offers", bare)]);
        let mut priced = match is_past {
            true => with_types(&fill(
                query!("select/offers_as_of"),
                &[("prices", query!("select/prices_as_of"))],
            )),
            false => fill(query!("select/offers_ranked"), &[]),
        };
        if let Some(committed) = committed {
            let slots = [("committed", committed), ("priced", &priced)];
            priced = with_types(&fill(query!("select/offers_committed"), &slots));
        }
        let offered = query!("select/offers_offered");
        match self {
            Self::Priced => priced,
            Self::PricedInEveryZone => fill(
                query!("select/offers_in_every_zone"),
                &[("offers", &priced)],
            ),
            Self::Unpriced => {
                let slots = [("offered", offered), ("priced", &priced)];
                with_types(&fill(query!("select/offers_without_price"), &slots))
            }
            Self::WithoutLinuxPrice => fill(query!("select/offers_without_linux_price"), &[]),
            Self::Offered => with_types(offered),
            Self::Described => with_types(query!("select/offers_described")),
        }
    }
}

/// A region's prices for one system: today's, or those of a past day.
pub fn prices(is_past: bool) -> &'static str {
    match is_past {
        true => query!("select/prices_as_of"),
        false => query!("select/prices"),
    }
}

fn predicates(tests: &[&Test], values: &mut Values) -> Result<Vec<Predicate>> {
    tests
        .iter()
        .map(|test| Predicate::of(test, values))
        .collect()
}

fn all_of(conditions: impl IntoIterator<Item = String>) -> String {
    let add = |all: String, condition| format!("{all} AND ({condition})");
    conditions.into_iter().fold("TRUE".into(), add)
}

/// The statement that finds whether any type passes all the tests.
pub fn any_type(tests: &[&Test]) -> Result<(String, Values)> {
    let mut values = Values::default();
    let mut placeholders = Placeholders::default();
    let predicates = predicates(tests, &mut values)?;
    let conditions = all_of(
        predicates
            .iter()
            .map(|predicate| predicate.sql(&mut placeholders)),
    );
    Ok((
        fill(query!("select/any_type"), &[("conditions", &conditions)]),
        values,
    ))
}

impl Shape {
    pub fn of(job: Job, search: &Search) -> Result<(Self, Values)> {
        let tariff = &search.tariff;
        let mut values = Values(Vec::with_capacity(2 * search.tests.len()));
        let predicates = predicates(&search.tests, &mut values)?;

        // Patterns that block the same zones share one term, which keeps the expression shallow.
        let mut blocked = BTreeMap::<ZoneSet, Vec<&str>>::new();
        for (glob, zones) in &search.blocked {
            blocked.entry(*zones).or_default().push(glob);
        }
        for (zones, globs) in &blocked {
            values.push_list(globs);
            values.push(zones.0);
        }

        let is_priced = search.source == Source::Priced;
        let is_anywhere = search.zones.set == tariff.region.anywhere() && !search.zones.needs_every;
        let shape = Self {
            job,
            offers: Offers::of(search),
            is_past: tariff.as_of.is_some(),
            is_committed: tariff.commitment.is_some(),
            predicates,
            standing: if is_priced {
                search.standing
            } else {
                Standing::Any
            },
            // In the usual case the offers are already those of the region's ordinary zones.
            checks_zones: !is_anywhere || (is_priced && tariff.is_by_zone()),
            blocked_groups: blocked.len(),
            band: match search.interruption {
                Interruption::Any => None,
                Interruption::AtMostPercent(_) => Some(Band::AtMost),
                Interruption::Unknown => Some(Band::Unknown),
            },
            is_discounted: !tariff.discounts.is_empty()
                && tariff.market.purchase == Purchase::OnDemand,
        };
        Ok((shape, values))
    }

    pub fn sql(&self) -> String {
        let mut placeholders = Placeholders::default();
        let tests = self
            .predicates
            .iter()
            .map(|predicate| predicate.sql(&mut placeholders));
        let mut conditions: Vec<Option<String>> = tests.map(Some).collect();

        let offered_bits = query!("select/offered_bits");
        let zone_bits = fill(
            query!("select/zone_bits"),
            &[("offered_bits", offered_bits)],
        );
        let open_bits = self.less_blocked(&zone_bits, &mut placeholders);
        conditions.extend(self.later_conditions(&zone_bits, &open_bits));

        let reads_types = self
            .predicates
            .iter()
            .any(|predicate| predicate.reads_types());
        let committed = fill(
            query!("select/committed"),
            &[("prices", prices(self.is_past))],
        );
        let committed = self.is_committed.then_some(committed.as_str());
        let template = match self.job {
            Job::Walk => query!("select/walk"),
            Job::Count => query!("select/count"),
            Job::TypeIds => query!("select/type_ids"),
            Job::Stages => query!("select/stages"),
        };
        let has_upfront = self.is_committed && self.offers == Offers::Priced;
        let slots = [
            ("upfront", if has_upfront { "o.upfront" } else { "NULL" }),
            ("offers", &*self.offers.sql(self.is_past, committed)),
            (
                "types",
                if reads_types {
                    query!("select/join_types")
                } else {
                    ""
                },
            ),
            ("failures", &failures(&conditions)),
            ("conditions", &all_of(conditions.into_iter().flatten())),
            ("offered_bits", offered_bits),
            ("zone_bits", &open_bits),
            ("confirmed", query!("select/confirmed")),
            ("discounted", &self.discounted(committed)),
        ];
        fill(template, &slots)
    }

    fn discounted(&self, committed: Option<&str>) -> String {
        let discounted = query!("select/discounted_price");
        match committed {
            _ if !self.is_discounted => fill(query!("select/list_price"), &[]),
            None => fill(discounted, &[]),
            Some(committed) => {
                let slots = [("committed", committed), ("discounted", discounted)];
                fill(query!("select/discounted_unless_committed"), &slots)
            }
        }
    }

    fn less_blocked(&self, zone_bits: &str, placeholders: &mut Placeholders) -> String {
        let mut bits = zone_bits.to_string();
        for _ in 0..self.blocked_groups {
            let slots = [
                ("zone_bits", &*bits),
                ("globs", &placeholders.take()),
                ("blocked", &placeholders.take()),
            ];
            bits = fill(query!("select/less_blocked"), &slots);
        }
        bits
    }

    /// One for each of [`LATER_STAGES`]; `None` where the search has no such condition.
    fn later_conditions(&self, zone_bits: &str, open_bits: &str) -> [Option<String>; 4] {
        let standing = match self.standing {
            Standing::Any => None,
            Standing::Confirmed => Some(query!("select/confirmed")),
            Standing::Unconfirmed => Some(query!("select/unconfirmed")),
        };
        let band = self.band.map(|band| match band {
            Band::AtMost => query!("select/max_interruption"),
            Band::Unknown => query!("select/unknown_interruption"),
        });
        let in_zones = |bits| fill(query!("select/in_zones"), &[("zone_bits", bits)]);
        [
            standing.map(|fragment| fill(fragment, &[])),
            self.checks_zones.then(|| in_zones(zone_bits)),
            (self.blocked_groups > 0).then(|| in_zones(open_bits)),
            band.map(|fragment| fill(fragment, &[])),
        ]
    }
}

fn failures(conditions: &[Option<String>]) -> String {
    let failure = |(index, condition): (usize, &Option<String>)| {
        let slots = [
            ("condition", condition.as_deref().unwrap_or("TRUE")),
            ("number", &index.to_string()),
        ];
        fill(query!("select/failure"), &slots)
    };
    let failures: Vec<String> = conditions.iter().enumerate().map(failure).collect();
    failures.join(" ")
}
