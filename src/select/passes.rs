//! Splits a request into passes: one search for each region, alternative and capacity type.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use strum::VariantArray;

use super::macs;
use super::notes::{self, *};
use super::scope::{self, Zones};
use crate::catalog::{
    Confirmation, Interruption, Ranking, RegionData, Search, Source, Store, Tariff,
};
use crate::error::{Result, bail};
use crate::model::note::{Code, Note, flag};
use crate::model::words::some_of;
use crate::model::{Attribute, Capacity, Currency, Moment, RegionChoice, Tenancy, ZoneSet};
use crate::request::{Conditions, Constraint, Origin, PlaceRule, Quantifier, Request, Rule, Test};

pub struct Pass<'a> {
    pub search: Search<'a>,
    /// The search's region, for results that outlive the pass.
    pub shared_region: &'a Arc<RegionData>,
    /// Where to find the types that `search` misses for lack of a price.
    pub unpriced: Option<Source>,
    /// On-demand prices stand in for the spot ones that a document asked for.
    pub stands_in_for_spot: bool,
    /// One for each of the search's tests.
    pub constraints: Vec<&'a Constraint>,
    pub zone_rules: Vec<&'a PlaceRule>,
    pub borrows_names: bool,
}

impl<'a> Pass<'a> {
    pub fn region(&self) -> &'a RegionData {
        self.search.tariff.region
    }

    pub fn capacity(&self) -> Capacity {
        self.search.tariff.market.capacity()
    }

    /// Spot, where on-demand prices stand in for it.
    pub fn launched_as(&self) -> Capacity {
        if self.stands_in_for_spot {
            return Capacity::Spot;
        }
        self.capacity()
    }

    /// The conditions on its zones, in words.
    pub fn zone_conditions(&self) -> String {
        self.zone_rules.iter().map(|it| &it.origin).join(" with ")
    }

    /// The prices of the same region and currency, for another capacity type.
    pub fn tariff_in(
        &self,
        store: &Store,
        request: &'a Request,
        capacity: Capacity,
    ) -> Result<Tariff<'a>> {
        let currency = self.search.tariff.currency;
        tariff(store, request, self.region(), capacity, currency)
    }
}

fn tariff<'a>(
    store: &Store,
    request: &'a Request,
    region: &'a RegionData,
    capacity: Capacity,
    currency: Currency,
) -> Result<Tariff<'a>> {
    let market = request.pricing.market(capacity);
    let tariff = store.tariff(&request.pricing, region, market, currency)?;
    Ok(tariff.with_load(request.charged_millicores()))
}

pub struct Passes<'a> {
    pub list: Vec<Pass<'a>>,
    /// Why there is no pass, if there is none.
    pub obstacle: String,
    pub newest_price: Option<Moment>,
    /// Of the interruption bands that the passes read.
    pub oldest_bands: Option<Moment>,
    request: &'a Request,
    currency: Currency,
    other_currencies: BTreeMap<Currency, BTreeSet<&'a str>>,
    /// The codes of the notes that regions draw, each with its regions.
    region_notes: Vec<(Code, BTreeSet<&'a str>)>,
}

static HAS_SPOT_CLASS: LazyLock<Constraint> = LazyLock::new(|| Constraint {
    origin: Origin::Rule(Rule::SpotUsageClass),
    test: Test::Has(Attribute::SpotSupported, true),
});

/// A region with its kinds of price for the system and the day asked for.
struct PricedRegion<'a> {
    region: &'a Arc<RegionData>,
    rankings: Cow<'a, [Ranking]>,
}

/// The currency that most of the prices are in.
fn usual_currency(regions: &[PricedRegion]) -> Currency {
    let mut rows = BTreeMap::<Currency, i64>::new();
    for ranking in regions.iter().flat_map(|region| region.rankings.iter()) {
        let total = rows.entry(ranking.currency).or_default();
        *total = total.saturating_add(ranking.row_count);
    }
    let most = rows.into_iter().max_by_key(|(_, rows)| *rows);
    most.map_or(Currency::USD, |(currency, _)| currency)
}

impl<'a> Passes<'a> {
    pub fn of(store: &Store, request: &'a Request, regions: &'a [Arc<RegionData>]) -> Result<Self> {
        let Request { need, pricing, .. } = request;
        let mut priced = Vec::with_capacity(regions.len());
        for region in regions {
            let rankings = store.rankings(region, pricing.os.unwrap_or_default(), pricing.as_of)?;
            priced.push(PricedRegion { region, rankings });
        }
        let mut passes = Self {
            list: Vec::with_capacity(regions.len()),
            obstacle: "the catalog has no regions".into(),
            newest_price: None,
            oldest_bands: None,
            request,
            currency: pricing.currency.unwrap_or_else(|| usual_currency(&priced)),
            other_currencies: BTreeMap::new(),
            region_notes: Vec::new(),
        };
        for place in &priced {
            if !passes.admits_currency(place)? {
                continue;
            }
            if need.alternatives.is_empty() {
                passes.add(store, place, &[&need.common])?;
            }
            for alternative in &need.alternatives {
                passes.add(store, place, &[&need.common, alternative])?;
            }
        }
        Ok(passes)
    }

    pub fn notes(&self) -> Vec<Note> {
        let Request { need, pricing, .. } = self.request;
        let mut notes = Vec::new();
        for (other, regions) in &self.other_currencies {
            let (place, ranked, setting) = (some_of(regions), self.currency, flag("currency"));
            let message = format!(
                "prices in {other} ({place}) are left out, as they cannot be ranked against \
                 {ranked}; see {setting}"
            );
            notes.push(CURRENCY_LEFT_OUT.note(message).about(regions));
        }
        for (code, regions) in &self.region_notes {
            let refresh = pricing.refresh(regions.iter().copied());
            notes.push(notes::on_regions(*code, &refresh, pricing.as_of));
        }
        let has_spot = self.list.iter().any(|it| it.capacity() == Capacity::Spot);
        if need.max_interruption_percent.is_some() && !has_spot {
            let [limit, capacity] = ["max-interruption", "capacity"].map(flag);
            let message =
                format!("{limit} limits spot offers, and none are ranked; see {capacity}");
            notes.push(INTERRUPTION_WITHOUT_SPOT.note(message));
        }
        notes
    }

    fn note(&mut self, code: Code, region: &'a RegionData) {
        match self.region_notes.iter_mut().find(|it| it.0 == code) {
            Some((_, regions)) => drop(regions.insert(&region.code)),
            None => self.region_notes.push((code, [&*region.code].into())),
        }
    }

    /// Two currencies are never ranked against each other.
    fn admits_currency(&mut self, place: &PricedRegion<'a>) -> Result<bool> {
        let Request { need, pricing, .. } = self.request;
        let (code, currency) = (&place.region.code, self.currency);
        for ranking in place.rankings.iter().filter(|it| it.currency != currency) {
            let regions = self.other_currencies.entry(ranking.currency).or_default();
            regions.insert(code);
        }
        let has_prices_in_it = place.rankings.iter().any(|it| it.currency == currency);
        let Some(other) = place.rankings.first().filter(|_| !has_prices_in_it) else {
            return Ok(true);
        };
        let has_pattern = need.regions.iter().any(|it| RegionChoice::is_pattern(it));
        if pricing.currency.is_none() && !has_pattern {
            bail!(
                "{code} is priced in {} and other regions in {currency}, and two currencies \
                 cannot be ranked together; ask for each apart",
                other.currency
            );
        }
        self.obstacle = format!("{code} has no prices in {currency}");
        Ok(false)
    }

    /// The zones that the conditions leave in a region. If there are none, the obstacle says why.
    fn zones(&mut self, region: &'a RegionData, conditions: &[&'a Conditions]) -> Option<Zones> {
        let code = &region.code;
        for rule in conditions.iter().flat_map(|conditions| &conditions.regions) {
            if rule.names.contains(code) == (rule.quantifier == Quantifier::NoneOf) {
                self.obstacle = format!("{} rules out {code}", rule.origin);
                return None;
            }
        }
        let rules = || conditions.iter().flat_map(|conditions| &conditions.zones);
        let zones = scope::zones(region, rules());
        if zones.is_none() {
            if self.request.need.regions.len() > 1 {
                self.note(OUTSIDE_ZONES, region);
            }
            let origins = rules().map(|rule| &rule.origin).join(" and ");
            self.obstacle = format!("no zone of {code} passes {origins}");
        }
        zones
    }

    /// The capacity types that the conditions leave. If there are none, the obstacle says why.
    fn capacities(&mut self, conditions: &[&Conditions]) -> Vec<Capacity> {
        let rules = || conditions.iter().flat_map(|it| &it.capacities);
        if rules().next().is_none() {
            return vec![Capacity::OnDemand];
        }
        let mut capacities = Capacity::VARIANTS.to_vec();
        capacities.retain(|capacity| rules().all(|rule| rule.allowed.contains(capacity)));
        if capacities.is_empty() {
            let origins = rules().map(|rule| &rule.origin).join(" and ");
            self.obstacle = format!("neither on-demand nor spot passes {origins}");
        }
        capacities
    }

    fn add(
        &mut self,
        store: &Store,
        place: &PricedRegion<'a>,
        conditions: &[&'a Conditions],
    ) -> Result<()> {
        let region = place.region;
        let Some(zones) = self.zones(region, conditions) else {
            return Ok(());
        };
        let capacities = self.capacities(conditions);
        if capacities.is_empty() {
            return Ok(());
        }
        if !region.has_offerings() {
            self.note(NO_OFFERINGS, region);
        }
        let (request, currency) = (self.request, self.currency);
        let tariff_of = |capacity| tariff(store, request, region, capacity, currency);
        for &capacity in &capacities {
            let mut tariff = tariff_of(capacity)?;
            let mut constraints = Vec::from_iter(conditions.iter().flat_map(|it| &it.constraints));
            if region.has_host_prices && !constraints.iter().copied().any(macs::asks_for_one) {
                constraints.push(&macs::IS_NO_MAC);
            }
            let stands_in_for_spot = capacity == Capacity::Spot && tariff.ranking.is_none();
            if stands_in_for_spot {
                if !request.admits_spot_stand_ins() || capacities.len() > 1 {
                    self.note(NO_SPOT_PRICES, region);
                    self.obstacle = "there are no spot prices to rank".into();
                    continue;
                }
                self.note(SPOT_AT_ON_DEMAND_PRICES, region);
                if store.knows(Attribute::SpotSupported)? {
                    constraints.push(&HAS_SPOT_CLASS);
                }
                tariff = tariff_of(Capacity::OnDemand)?;
            }
            self.check_prices(&tariff, &place.rankings);
            let mut search = Search::of(tariff, zones.scope);
            search.tests = constraints.iter().map(|it| &it.test).collect();
            search.interruption = self.interruption(store, &tariff)?;
            if !request.need.admits_unconfirmed {
                search.confirmation = Confirmation::Confirmed;
            }
            let unpriced = if region.is_empty() {
                Some(Source::Described)
            } else {
                region.has_offerings().then_some(Source::Unpriced)
            };
            let mut pass = Pass {
                search,
                shared_region: region,
                unpriced,
                stands_in_for_spot,
                constraints,
                zone_rules: conditions.iter().flat_map(|it| &it.zones).collect(),
                borrows_names: zones.borrows_names,
            };
            self.check_edge_zones(&mut pass);
            self.block_unavailable_pools(&mut pass);
            self.list.push(pass);
        }
        Ok(())
    }

    fn check_prices(&mut self, tariff: &Tariff<'a>, rankings: &[Ranking]) {
        let is_on_demand = tariff.market.capacity() == Capacity::OnDemand;
        if is_on_demand && self.request.pricing.commitment != tariff.commitment {
            self.note(NO_COMMITMENT_RATES, tariff.region);
        }
        let Some(used) = tariff.ranking else {
            let code = match tariff.market.tenancy {
                Tenancy::Dedicated => NO_DEDICATED_PRICES,
                Tenancy::Shared => NO_PRICES,
            };
            return self.note(code, tariff.region);
        };
        self.newest_price = self.newest_price.max(Some(used.date()));
        if is_on_demand {
            return;
        }
        let unused = rankings
            .iter()
            .find(|other| !other.in_use && other.is_of(tariff.market, tariff.currency));
        if !used.by_zone {
            self.note(REGION_WIDE_SPOT, tariff.region);
            if unused.is_some() {
                self.note(OUTDATED_ZONAL_SPOT, tariff.region);
            }
        } else if unused.is_some_and(|region_wide| used.newest.is_before(region_wide.newest)) {
            self.note(NEWER_REGION_WIDE_SPOT, tariff.region);
        }
    }

    fn interruption(&mut self, store: &Store, tariff: &Tariff<'a>) -> Result<Interruption> {
        let limit = self.request.need.max_interruption_percent;
        let Some(percent) = limit.filter(|_| tariff.market.capacity() == Capacity::Spot) else {
            return Ok(Interruption::Any);
        };
        match store.bands_date(tariff.region, tariff.market.os)? {
            Some(date) => self.oldest_bands = self.oldest_bands.into_iter().chain([date]).min(),
            None => self.note(NO_BANDS, tariff.region),
        }
        Ok(Interruption::AtMostPercent(percent))
    }

    /// A Local or Wavelength Zone never gets its region's price.
    fn check_edge_zones(&mut self, pass: &mut Pass<'a>) {
        let region = pass.region();
        let zones = &mut pass.search.zones;
        let ordinary = zones.set & region.anywhere();
        if ordinary == zones.set || pass.search.tariff.is_by_zone() {
            return;
        }
        self.note(EDGE_ZONES, region);
        if zones.needs_every || ordinary.is_empty() {
            pass.search.source = Source::Offered;
            pass.unpriced = None;
        } else {
            zones.set = ordinary;
        }
    }

    fn block_unavailable_pools(&self, pass: &mut Pass<'a>) {
        let capacity = pass.capacity();
        for pool in &self.request.need.unavailable {
            let mut zones = ZoneSet::ALL;
            if let Some(name) = &pool.zone {
                let Some(zone) = pass.region().zone(name) else {
                    continue;
                };
                pass.borrows_names |= zone.is_borrowed_name(name);
                zones = zone.as_set();
            }
            if !zones.is_empty() && pool.capacity.is_none_or(|only| only == capacity) {
                pass.search.blocked.push((&pool.glob, zones));
            }
        }
    }
}
