//! The text of a search's statement. Only compiled-in fragments are joined.

use std::collections::BTreeMap;

use super::predicate::{Placeholders, Predicate, Values};
use super::query::{Confirmation, Interruption, Search, Source};
use crate::catalog::sql::fill;
use crate::error::Result;
use crate::model::{Market, Purchase, ZoneSet};
use crate::request::Test;

/// The zones that offer the type, or NULL if none of the `:known` zones does.
const OFFERED_BITS: &str = "iif(o.offered_bits & :known, o.offered_bits, NULL)";

/// Nothing says that the type cannot launch in the region.
const CONFIRMED: &str = "(NOT o.is_doubted OR coalesce(o.offered_bits, 0) & :known <> 0)";

/// The opposite, written so that SQLite can use its index on `is_doubted`.
const UNCONFIRMED: &str = "o.is_doubted AND coalesce(o.offered_bits, 0) & :known = 0";

/// `:discounts` holds `[glob, factor]` pairs, and the last that matches decides.
const DISCOUNTED: &str = "CAST(round(o.amount * coalesce((SELECT value ->> 1 \
    FROM json_each(:discounts) WHERE o.name GLOB value ->> 0 ORDER BY key DESC LIMIT 1), 1)) \
    AS INTEGER)";

/// The row of the type's interruption band, if it has one.
const BAND: &str =
    "FROM spot_risk AS k WHERE k.region_id = :region AND k.os_id = :os AND k.type_id = o.type_id";

/// The effective rates of one commitment.
const COMMITTED: &str = "SELECT type_id, amount, as_of, -1 AS sold_bits, upfront FROM ({prices}) \
    WHERE purchase_id = :commitment AND currency = :currency";

/// Every described type, without a price.
const DESCRIBED: &str = "SELECT id AS type_id, NULL AS amount, NULL AS as_of, -1 AS sold_bits \
    FROM instance_type WHERE source IS NOT NULL";

/// What a statement returns of the offers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Walk,
    /// As `Walk`, but with the offers that hold in none of the zones too.
    WalkAnyZone,
    /// The types behind them, perhaps with repeats.
    TypeIds,
    Count,
}

/// Everything that decides a statement's text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    job: Job,
    offers: Offers,
    is_past: bool,
    is_committed: bool,
    predicates: Vec<Predicate>,
    confirmation: Confirmation,
    checks_zones: bool,
    blocked_groups: usize,
    /// The condition on the interruption band.
    band: Option<&'static str>,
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
        let mut priced = if is_past {
            let slots = [("prices", prices(is_past))];
            with_types(&fill(query!("select/offers_as_of"), &slots))
        } else {
            fill(query!("select/offers_ranked"), &[])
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
            Self::Unpriced => with_types(&fill(
                "SELECT * FROM ({offered}) WHERE type_id NOT IN (SELECT type_id FROM ({priced}))",
                &[("offered", offered), ("priced", &priced)],
            )),
            Self::WithoutLinuxPrice => fill(query!("select/offers_without_linux_price"), &[]),
            Self::Offered => with_types(offered),
            Self::Described => with_types(DESCRIBED),
        }
    }
}

/// A region's prices for one system: today's, or those of a past day.
pub fn prices(is_past: bool) -> &'static str {
    if is_past {
        query!("select/prices_as_of")
    } else {
        query!("select/prices")
    }
}

fn predicates(tests: &[&Test], values: &mut Values) -> Result<Vec<Predicate>> {
    let predicate = |test: &&Test| Predicate::of(test, values);
    tests.iter().map(predicate).collect()
}

fn all_of(conditions: impl IntoIterator<Item = String>) -> String {
    let add = |all: String, condition| format!("{all} AND ({condition})");
    conditions.into_iter().fold("TRUE".into(), add)
}

/// The statement that finds the types that pass all the tests, wherever they are sold.
pub fn any_type(tests: &[&Test]) -> Result<(String, Values)> {
    let mut values = Values::default();
    let mut placeholders = Placeholders::default();
    let predicates = predicates(tests, &mut values)?;
    let conditions = all_of(predicates.iter().map(|it| it.sql(&mut placeholders)));
    let types = "instance_type AS o CROSS JOIN instance_type AS t ON t.id = o.id";
    Ok((
        format!("SELECT o.id FROM {types} WHERE {conditions}"),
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
            confirmation: if is_priced {
                search.confirmation
            } else {
                Confirmation::Any
            },
            // In the usual case the offers are already those of the region's ordinary zones.
            checks_zones: job != Job::WalkAnyZone
                && (!is_anywhere || (is_priced && tariff.is_by_zone())),
            blocked_groups: blocked.len(),
            band: match search.interruption {
                Interruption::Any => None,
                Interruption::AtMostPercent(_) => {
                    Some("(SELECT k.max_percent {band}) <= :max_interruption")
                }
                Interruption::Unknown => Some("NOT EXISTS (SELECT 1 {band})"),
            },
            is_discounted: !tariff.discounts.is_empty()
                && tariff.market.purchase == Purchase::OnDemand,
        };
        Ok((shape, values))
    }

    pub fn sql(&self) -> String {
        let mut placeholders = Placeholders::default();
        let tests = self.predicates.iter().map(|it| it.sql(&mut placeholders));
        let mut conditions = Vec::from_iter(tests);
        match self.confirmation {
            Confirmation::Any => {}
            Confirmation::Confirmed => conditions.push(CONFIRMED.into()),
            Confirmation::Unconfirmed => conditions.push(UNCONFIRMED.into()),
        }

        // The zones of `:scope` where the offer can be bought. Unknown offerings rule out none.
        let mut zone_bits = format!("coalesce({OFFERED_BITS}, -1) & :scope & o.sold_bits");
        for _ in 0..self.blocked_groups {
            let (globs, zones) = (placeholders.take(), placeholders.take());
            let matching = format!("SELECT 1 FROM json_each({globs}) WHERE o.name GLOB value");
            zone_bits += &format!(" & ~iif(EXISTS ({matching}), {zones}, 0)");
        }
        // The offer must hold in one zone of `:scope`, or with `:every` in all of them.
        if self.checks_zones || self.blocked_groups > 0 {
            conditions.push(format!(
                "CASE {zone_bits} WHEN 0 THEN FALSE WHEN :scope THEN TRUE ELSE NOT :every END"
            ));
        }
        conditions.extend(self.band.map(|test| fill(test, &[("band", BAND)])));

        let committed = fill(COMMITTED, &[("prices", prices(self.is_past))]);
        let committed = self.is_committed.then_some(committed.as_str());
        let template = match self.job {
            Job::Walk | Job::WalkAnyZone => query!("select/walk"),
            Job::TypeIds => "SELECT o.type_id FROM ({offers}) AS o {types} WHERE {conditions}",
            Job::Count => "SELECT count(*) FROM ({offers}) AS o {types} WHERE {conditions}",
        };
        let mut types = "";
        if self.predicates.iter().any(|it| it.reads_types) {
            types = "CROSS JOIN instance_type AS t ON t.id = o.type_id";
        }
        let has_upfront = self.is_committed && self.offers == Offers::Priced;
        let slots = [
            ("upfront", if has_upfront { "o.upfront" } else { "NULL" }),
            ("offers", &*self.offers.sql(self.is_past, committed)),
            ("types", types),
            ("conditions", &all_of(conditions)),
            ("offered_bits", OFFERED_BITS),
            ("zone_bits", &zone_bits),
            ("confirmed", CONFIRMED),
            ("discounted", &self.discounted(committed)),
        ];
        fill(template, &slots)
    }

    fn discounted(&self, committed: Option<&str>) -> String {
        match committed {
            _ if !self.is_discounted => "o.amount".into(),
            None => DISCOUNTED.into(),
            // A discount is on the on-demand price, so a commitment's rate gets none.
            Some(rates) => {
                format!("iif(o.type_id IN (SELECT type_id FROM ({rates})), o.amount, {DISCOUNTED})")
            }
        }
    }
}
