//! Searches for notes, which count, trace or retry what a request has just asked for.
//!
//! In SQL they cost several times as much as the answer itself. So a store that is asked often
//! reads a region's offers and each test's result once, and combines them in memory. The matches of
//! an answer never come from here.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::catalog::Store;
use crate::catalog::cache::MAX_ENTRIES;
use crate::catalog::search::memory::{ListKey, OfferList};
use crate::catalog::search::shape::Job;
use crate::catalog::search::{Confirmation, Interruption, Offer, Search, Source, Stage, ZoneScope};
use crate::catalog::sql::{FromRow, Run};
use crate::error::Result;
use crate::model::{Attribute, Value, ZoneSet};
use crate::request::Test;

/// Reading a region's offers costs about as much as this many searches in SQL.
const SEARCHES_IN_SQL: u32 = 32;
/// So many offers may always be held. They take about 25 MB.
const MIN_OFFERS: usize = 300_000;
/// A price is in several lists. With less room, a batch over all regions would read each list
/// again and again.
const OFFERS_PER_PRICE: usize = 3;

/// How far one offer gets through a search's conditions.
pub struct TracedOffer {
    pub type_id: i64,
    pub is_described: bool,
    pub is_priced: bool,
    /// The first that it fails; never [`Stage::Price`], which is no condition of the search.
    pub stage: Stage,
}

/// A test, ready for the position of any type.
enum Check {
    Between(Arc<Vec<f64>>, f64, f64),
    Listed(Arc<Vec<bool>>),
}

impl Check {
    fn passes(&self, position: usize) -> bool {
        match self {
            Self::Between(values, min, max) => (*min..=*max).contains(&values[position]),
            Self::Listed(passing) => passing[position],
        }
    }
}

/// A search in memory.
struct Replay {
    offers: OfferList,
    tests: Vec<Check>,
    needs_offering: bool,
    zones: ZoneScope,
    blocked: Vec<(Check, ZoneSet)>,
    interruption: Option<Check>,
}

impl Replay {
    /// The first condition that an offer fails, and the zones that are left to it.
    fn judge(&self, position: usize, offer: &Offer) -> (Stage, ZoneSet) {
        let mut zones = offer.zones & self.zones.set;
        if let Some(failed) = self.tests.iter().position(|it| !it.passes(position)) {
            return (Stage::Test(failed), zones);
        }
        if self.needs_offering && !offer.is_confirmed {
            return (Stage::Offering, zones);
        }
        if !self.suffices(zones) {
            return (Stage::Zones, zones);
        }
        for (_, blocked) in self.blocked.iter().filter(|(it, _)| it.passes(position)) {
            zones -= *blocked;
        }
        if !self.suffices(zones) {
            return (Stage::Unavailable, zones);
        }
        match &self.interruption {
            Some(band) if !band.passes(position) => (Stage::Interruption, zones),
            _ => (Stage::Passed, zones),
        }
    }

    fn suffices(&self, zones: ZoneSet) -> bool {
        !zones.is_empty() && (zones == self.zones.set || !self.zones.needs_every)
    }

    /// The offers that pass, by rising list price, each with its type's position.
    fn passing(&self) -> impl Iterator<Item = (usize, Offer)> {
        self.offers.iter().filter_map(|(position, offer)| {
            let (stage, zones) = self.judge(*position, offer);
            (stage == Stage::Passed).then_some((*position, Offer { zones, ..*offer }))
        })
    }
}

impl Store {
    /// The types that pass any of these searches, which are of one region.
    pub fn count_types(&self, searches: &[Search]) -> Result<usize> {
        if !searches.first().is_some_and(|it| self.is_asked_often(it)) {
            return self.count_types_in_sql(searches);
        }
        let mut is_counted = vec![false; self.type_ids()?.len()];
        let mut count = 0;
        for search in searches {
            for (position, _) in self.replay(search)?.passing() {
                count += usize::from(!is_counted[position]);
                is_counted[position] = true;
            }
        }
        Ok(count)
    }

    fn count_types_in_sql(&self, searches: &[Search]) -> Result<usize> {
        let numbers = |job, search| -> Result<Vec<u32>> {
            let mut statement = self.prepare(job, search)?;
            let rows = statement.raw_query().mapped(|row| row.get(0));
            Ok(rows.collect::<Result<_, _>>()?)
        };
        // Without a price, a type has one offer, so SQLite can do the counting.
        if let [search] = searches
            && search.source != Source::Priced
        {
            return Ok(numbers(Job::Count, search)?.iter().sum::<u32>() as usize);
        }
        let mut types = BTreeSet::new();
        for search in searches {
            types.extend(numbers(Job::TypeIds, search)?);
        }
        Ok(types.len())
    }

    /// Every offer of the search's source, whether it passes or not.
    pub fn each_traced_offer(
        &self,
        search: &Search,
        mut visit: impl FnMut(TracedOffer),
    ) -> Result<()> {
        let (replay, vcpus) = (self.replay(search)?, self.numbers(Attribute::Vcpus)?);
        for (position, offer) in replay.offers.iter() {
            visit(TracedOffer {
                type_id: offer.type_id,
                is_described: !vcpus[*position].is_nan(),
                is_priced: offer.price.is_some(),
                stage: replay.judge(*position, offer).0,
            });
        }
        Ok(())
    }

    /// As [`Self::each_offer`], but an offer may be handed over twice.
    pub fn each_offer_for_a_note(
        &self,
        search: &Search,
        mut visit: impl FnMut(Offer) -> ControlFlow<()>,
    ) -> Result<()> {
        if !self.is_asked_often(search) {
            return self.each_offer(search, visit);
        }
        let load = search.tariff.load_millicores;
        for (_, offer) in self.replay(search)?.passing() {
            // Only SQL knows what CPU credits cost.
            if offer.price.is_some() && self.facts(offer.type_id)?.bursts_at(load) {
                return self.each_offer(search, visit);
            }
            if visit(offer).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Counts one more search of its region.
    fn is_asked_often(&self, search: &Search) -> bool {
        let mut memory = self.cache.memory.borrow_mut();
        let searches = memory.searches.entry(search.tariff.region.id).or_default();
        *searches = searches.saturating_add(1);
        *searches > SEARCHES_IN_SQL
    }

    fn replay(&self, search: &Search) -> Result<Replay> {
        let is_priced = search.source == Source::Priced;
        let mut blocked = Vec::new();
        for (glob, zones) in &search.blocked {
            blocked.push((self.check(&Test::Include(vec![glob.to_string()]))?, *zones));
        }
        let mut interruption = None;
        if search.interruption != Interruption::Any {
            let mut passing = vec![false; self.type_ids()?.len()];
            for (position, _) in self.offer_list(search, search.interruption)?.iter() {
                passing[*position] = true;
            }
            interruption = Some(Check::Listed(passing.into()));
        }
        let tests = search.tests.iter().map(|test| self.check(test));
        Ok(Replay {
            offers: self.offer_list(search, Interruption::Any)?,
            tests: tests.collect::<Result<_>>()?,
            needs_offering: is_priced && search.confirmation == Confirmation::Confirmed,
            zones: search.zones,
            blocked,
            interruption,
        })
    }

    /// The search's offers before its tests and zones, at their cost without CPU credits.
    fn offer_list(&self, search: &Search, interruption: Interruption) -> Result<OfferList> {
        let tariff = search.tariff.with_load(0);
        let is_priced = search.source == Source::Priced;
        let mut zones = ZoneScope::any_of(tariff.region.zones_with_offerings() | search.zones.set);
        // Over several zones a spot offer has the highest of their prices, which SQL works out.
        if is_priced && tariff.is_by_zone() && search.zones.needs_every {
            zones = search.zones;
        }
        let mut whole = Search::of(tariff, zones);
        whole.source = search.source;
        whole.interruption = interruption;
        if search.confirmation == Confirmation::Unconfirmed {
            whole.confirmation = Confirmation::Unconfirmed;
        }
        let key = list_key(&whole);
        if let Some(list) = self.cache.memory.borrow().offers.get(&key) {
            return Ok(list.clone());
        }

        let type_ids = self.type_ids()?;
        let mut list = Vec::new();
        let mut statement = self.prepare(Job::WalkAnyZone, &whole)?;
        for offer in statement.raw_query().mapped(Offer::from_row) {
            let offer = offer?;
            if let Ok(position) = type_ids.binary_search(&offer.type_id) {
                list.push((position, offer));
            }
        }
        let mut memory = self.cache.memory.borrow_mut();
        if memory.offer_count > MIN_OFFERS && memory.offer_count > self.room_for_offers()? {
            memory.offers.clear();
            memory.offer_count = 0;
        }
        // An empty list takes room too.
        memory.offer_count += list.len() + 10;
        Ok(memory.offers.entry(key).or_insert(list.into()).clone())
    }

    fn room_for_offers(&self) -> Result<usize> {
        let count = "SELECT total(row_count) FROM price_ranking WHERE purchase_id IN (0, 1)";
        Ok(self.connection.value::<f64>(count, [])? as usize * OFFERS_PER_PRICE)
    }

    /// Bounds differ in every request, so they are held against the values. Other tests repeat.
    fn check(&self, test: &Test) -> Result<Check> {
        if let Test::Between(attribute, range) = test {
            let (min, max) = (range.min.unwrap_or(0.0), range.max.unwrap_or(f64::MAX));
            return Ok(Check::Between(self.numbers(*attribute)?, min, max));
        }
        let key = format!("{test:?}");
        if let Some(passing) = self.cache.memory.borrow().passing.get(&key) {
            return Ok(Check::Listed(passing.clone()));
        }
        let found = BTreeSet::from_iter(self.types_passing(&[test], usize::MAX)?);
        let passing = Vec::from_iter(self.type_ids()?.iter().map(|id| found.contains(id)));
        let known = &mut self.cache.memory.borrow_mut().passing;
        if known.len() >= MAX_ENTRIES {
            known.clear();
        }
        Ok(Check::Listed(
            known.entry(key).or_insert(passing.into()).clone(),
        ))
    }

    fn numbers(&self, attribute: Attribute) -> Result<Arc<Vec<f64>>> {
        self.cache.numbers.get(&attribute, || {
            let values = self.attribute_values(attribute)?;
            let number = |id| {
                values
                    .get(id)
                    .and_then(Value::as_number)
                    .unwrap_or(f64::NAN)
            };
            Ok(Arc::new(self.type_ids()?.iter().map(number).collect()))
        })
    }

    fn type_ids(&self) -> Result<Arc<Vec<i64>>> {
        self.cache.all_type_ids.get(&(), || {
            let sorted = "SELECT id FROM instance_type ORDER BY id";
            Ok(Arc::new(self.connection.values(sorted, [])?))
        })
    }
}

fn list_key(search: &Search) -> ListKey {
    let tariff = &search.tariff;
    let discounts = tariff.discounts.iter();
    ListKey {
        region_id: tariff.region.id,
        market: tariff.market,
        currency: tariff.currency,
        as_of: tariff.as_of.map(|day| day.0),
        commitment: tariff.commitment,
        discounts: discounts
            .map(|it| (it.glob.clone(), it.factor.to_bits()))
            .collect(),
        source: search.source as u8,
        zones: (search.zones.set.0, search.zones.needs_every),
        confirmation: search.confirmation,
        interruption: match search.interruption {
            Interruption::Any => None,
            Interruption::AtMostPercent(percent) => Some(percent.to_bits()),
            Interruption::Unknown => Some(f64::NAN.to_bits()),
        },
    }
}
