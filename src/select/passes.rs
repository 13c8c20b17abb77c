//! Splits a request into passes: one search for each region, alternative and capacity type.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use strum::VariantArray;

use super::macs;
use super::note::{Caveat, Note};
use super::quote::tariff;
use super::rejection::Obstacle;
use super::scope::{self, Zones};
use crate::catalog::{Interruption, Ranking, RegionData, Search, Source, Standing, Store, Tariff};
use crate::error::{Result, bail};
use crate::model::{Attribute, Capacity, Currency, Grain, Moment, RegionChoice, ZoneSet};
use crate::request::{Conditions, Constraint, Origin, PlaceRule, Quantifier, Request, Rule, Test};

pub struct Pass<'a> {
    pub search: Search<'a>,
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
        match self.stands_in_for_spot {
            true => Capacity::Spot,
            false => self.capacity(),
        }
    }

    pub fn zone_origins(&self) -> Vec<Origin> {
        self.zone_rules
            .iter()
            .map(|rule| rule.origin.clone())
            .collect()
    }
}

pub struct Passes<'a> {
    pub list: Vec<Pass<'a>>,
    /// Why there is no pass, if there is none.
    pub obstacle: Obstacle,
    pub newest_price: Option<Moment>,
    /// Of the interruption bands that the passes read.
    pub oldest_bands: Option<Moment>,
    request: &'a Request,
    currency: Currency,
    other_currencies: BTreeMap<Currency, BTreeSet<&'a str>>,
    caveats: BTreeMap<Caveat, BTreeSet<&'a str>>,
}

static HAS_SPOT_CLASS: LazyLock<Constraint> = LazyLock::new(|| Constraint {
    origin: Origin::Rule(Rule::SpotUsageClass),
    test: Test::Has(Attribute::SpotSupported, true),
});

/// A region with its kinds of price for the system and the day asked for.
struct PricedRegion<'a> {
    region: &'a RegionData,
    rankings: Cow<'a, [Ranking]>,
}

impl PricedRegion<'_> {
    fn has_prices_in(&self, currency: Currency) -> bool {
        self.rankings
            .iter()
            .any(|ranking| ranking.currency == currency)
    }
}

/// The currency that most of the prices are in.
fn usual_currency(regions: &[PricedRegion]) -> Currency {
    let mut rows = BTreeMap::<Currency, i64>::new();
    for ranking in regions.iter().flat_map(|region| region.rankings.iter()) {
        let total = rows.entry(ranking.currency).or_default();
        *total = total.saturating_add(ranking.row_count);
    }
    let most = rows
        .into_iter()
        .max_by_key(|&(currency, rows)| (rows, currency));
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
            obstacle: Obstacle::NoRegions,
            newest_price: None,
            oldest_bands: None,
            request,
            currency: pricing.currency.unwrap_or_else(|| usual_currency(&priced)),
            other_currencies: BTreeMap::new(),
            caveats: BTreeMap::new(),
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
        for (&other, regions) in &self.other_currencies {
            let regions = regions.iter().map(|code| code.to_string()).collect();
            notes.push(Note::OtherCurrency {
                other,
                regions,
                ranked: self.currency,
            });
        }
        for (&caveat, regions) in &self.caveats {
            let refresh = pricing.refresh(regions.iter().copied());
            notes.push(Note::Caveat {
                caveat,
                refresh,
                as_of: pricing.as_of,
            });
        }
        let has_spot = self
            .list
            .iter()
            .any(|pass| pass.capacity() == Capacity::Spot);
        if need.max_interruption_percent.is_some() && !has_spot {
            notes.push(Note::InterruptionWithoutSpot);
        }
        notes
    }

    /// Whether some region stays at on-demand prices in spite of the commitment asked for.
    pub fn lacks_commitment(&self) -> bool {
        self.caveats.contains_key(&Caveat::NoCommitment)
    }

    fn caveat(&mut self, caveat: Caveat, region: &'a RegionData) {
        self.caveats.entry(caveat).or_default().insert(&region.code);
    }

    /// Two currencies are never ranked against each other.
    fn admits_currency(&mut self, place: &PricedRegion<'a>) -> Result<bool> {
        let Request { need, pricing, .. } = self.request;
        let (code, currency) = (&place.region.code, self.currency);
        let others = place
            .rankings
            .iter()
            .filter(|ranking| ranking.currency != currency);
        for ranking in others {
            self.other_currencies
                .entry(ranking.currency)
                .or_default()
                .insert(code);
        }
        let Some(other) = place
            .rankings
            .first()
            .filter(|_| !place.has_prices_in(currency))
        else {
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
        self.obstacle = Obstacle::OtherCurrency {
            region: code.clone(),
            currency,
        };
        Ok(false)
    }

    /// The zones that the conditions leave in a region.
    fn zones(
        &mut self,
        region: &'a RegionData,
        conditions: &[&'a Conditions],
    ) -> Result<Zones, Obstacle> {
        for rule in conditions.iter().flat_map(|conditions| &conditions.regions) {
            if rule.names.contains(&region.code) == (rule.quantifier == Quantifier::NoneOf) {
                return Err(Obstacle::RegionRuledOut {
                    origin: rule.origin.clone(),
                    region: region.code.clone(),
                });
            }
        }
        let rules = || conditions.iter().flat_map(|conditions| &conditions.zones);
        scope::zones(region, rules()).ok_or_else(|| {
            if self.request.need.regions.len() > 1 {
                self.caveat(Caveat::OutsideZones, region);
            }
            let origins = rules().map(|rule| rule.origin.clone()).collect();
            Obstacle::NoZone {
                region: region.code.clone(),
                origins,
            }
        })
    }

    fn add(
        &mut self,
        store: &Store,
        place: &PricedRegion<'a>,
        conditions: &[&'a Conditions],
    ) -> Result<()> {
        let region = place.region;
        let scoped = self
            .zones(region, conditions)
            .and_then(|zones| Ok((zones, capacities(conditions)?)));
        let (zones, capacities) = match scoped {
            Ok(scoped) => scoped,
            Err(obstacle) => {
                self.obstacle = obstacle;
                return Ok(());
            }
        };
        if !region.has_offerings() {
            self.caveat(Caveat::NoOfferings, region);
        }
        let (request, currency) = (self.request, self.currency);
        let tariff_of = |capacity| {
            tariff(
                store,
                request,
                region,
                &place.rankings,
                request.pricing.market(capacity),
                currency,
            )
        };
        for &capacity in &capacities {
            let mut tariff = tariff_of(capacity)?;
            let mut constraints: Vec<&Constraint> = conditions
                .iter()
                .flat_map(|conditions| &conditions.constraints)
                .collect();
            if region.has_host_prices && !constraints.iter().copied().any(macs::asks_for_one) {
                constraints.push(&macs::IS_NO_MAC);
            }
            let stands_in_for_spot = capacity == Capacity::Spot && tariff.ranking.is_none();
            if stands_in_for_spot {
                if !request.admits_spot_stand_ins() || capacities.len() > 1 {
                    self.caveat(Caveat::NoSpot, region);
                    self.obstacle = Obstacle::NoSpotPrices;
                    continue;
                }
                self.caveat(Caveat::StandIn, region);
                if store.knows(Attribute::SpotSupported)? {
                    constraints.push(&HAS_SPOT_CLASS);
                }
                tariff = tariff_of(Capacity::OnDemand)?;
            }
            self.mind_the_prices(&tariff, &place.rankings);
            let mut pass = Pass {
                search: Search {
                    tests: constraints
                        .iter()
                        .map(|constraint| &constraint.test)
                        .collect(),
                    standing: if request.need.admits_unconfirmed {
                        Standing::Any
                    } else {
                        Standing::Confirmed
                    },
                    interruption: self.interruption(store, &tariff)?,
                    ..Search::of(tariff, zones.scope)
                },
                unpriced: match region.is_empty() {
                    true => Some(Source::Described),
                    false => region.has_offerings().then_some(Source::Unpriced),
                },
                stands_in_for_spot,
                constraints,
                zone_rules: conditions
                    .iter()
                    .flat_map(|conditions| &conditions.zones)
                    .collect(),
                borrows_names: zones.borrows_names,
            };
            self.mind_edge_zones(&mut pass);
            self.block_unavailable_pools(&mut pass);
            self.list.push(pass);
        }
        Ok(())
    }

    fn mind_the_prices(&mut self, tariff: &Tariff<'a>, rankings: &[Ranking]) {
        let is_on_demand = tariff.market.capacity() == Capacity::OnDemand;
        if is_on_demand && self.request.pricing.commitment != tariff.commitment {
            self.caveat(Caveat::NoCommitment, tariff.region);
        }
        let Some(used) = tariff.ranking else {
            return self.caveat(Caveat::NoPrices, tariff.region);
        };
        self.newest_price = self.newest_price.max(Some(used.newest));
        if is_on_demand {
            return;
        }
        let unused = rankings
            .iter()
            .find(|other| !other.in_use && other.is_of(tariff.market, tariff.currency));
        match (used.grain(), unused) {
            (Grain::Region, unused) => {
                self.caveat(Caveat::RegionWideSpot, tariff.region);
                if unused.is_some() {
                    self.caveat(Caveat::OutdatedZonalSpot, tariff.region);
                }
            }
            (Grain::Zone, Some(wide)) if used.newest.is_before(wide.newest) => {
                self.caveat(Caveat::NewerRegionWideSpot, tariff.region);
            }
            (Grain::Zone, _) => {}
        }
    }

    fn interruption(&mut self, store: &Store, tariff: &Tariff<'a>) -> Result<Interruption> {
        let limit = self.request.need.max_interruption_percent;
        let Some(percent) = limit.filter(|_| tariff.market.capacity() == Capacity::Spot) else {
            return Ok(Interruption::Any);
        };
        match store.bands_date(tariff.region, tariff.market.os)? {
            Some(date) => {
                self.oldest_bands = Some(self.oldest_bands.map_or(date, |oldest| oldest.min(date)))
            }
            None => self.caveat(Caveat::NoBands, tariff.region),
        }
        Ok(Interruption::AtMostPercent(percent))
    }

    /// A Local or Wavelength Zone never gets its region's price.
    fn mind_edge_zones(&mut self, pass: &mut Pass<'a>) {
        let region = pass.region();
        let zones = &mut pass.search.zones;
        let ordinary = zones.set & region.anywhere();
        if ordinary == zones.set || pass.search.tariff.is_by_zone() {
            return;
        }
        self.caveat(Caveat::EdgeZones, region);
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

/// The capacity types that the conditions leave.
fn capacities(conditions: &[&Conditions]) -> Result<Vec<Capacity>, Obstacle> {
    let rules = || {
        conditions
            .iter()
            .flat_map(|conditions| &conditions.capacities)
    };
    if rules().next().is_none() {
        return Ok(vec![Capacity::OnDemand]);
    }
    let mut capacities = Capacity::VARIANTS.to_vec();
    capacities.retain(|capacity| rules().all(|rule| rule.allowed.contains(capacity)));
    if capacities.is_empty() {
        let origins = rules().map(|rule| rule.origin.clone()).collect();
        return Err(Obstacle::NoCapacity { origins });
    }
    Ok(capacities)
}
