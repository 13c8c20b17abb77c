//! Cheaper types for each line: one that loses nothing, one that does, and Graviton.

use std::collections::BTreeMap;

use serde::Serialize;

use super::charge::{Charge, Price};
use super::notes::{self, OPEN_TYPE, OWN_CHOICE};
use super::price_notes::{borrowed_zone_names, check_age};
use super::prices::{Basis, Candidate, Prices};
use super::settings::BillSettings;
use super::{pools, price_notes};
use crate::catalog::Store;
use crate::error::Result;
use crate::model::note::Note;
use crate::model::{Arch, Attribute, Capacity, Commitment, Expense, Money, STANDARD_QUOTA};
use crate::request::{Load, Origin, PlaceRule, Quantifier, Request, Rule, Test};
use crate::select::notes::{NO_OFFERINGS, NO_SPOT_PRICES};
use crate::select::scope::{self, ZoneLookup};
use crate::select::{self, MatchingOffer, Wanted};

/// Cheaper types for one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alternatives {
    /// The cheapest type that loses nothing.
    pub suggestion: Option<Suggestion>,
    /// A type that is cheaper still, and falls short in what its `loses` names.
    pub trade_off: Option<Suggestion>,
    /// The cheapest arm64 type, if it is cheaper than `suggestion`. It may lose more than `arch`.
    pub graviton: Option<Suggestion>,
}

/// Another type for the machines of a line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// Such as `m6a.large`.
    pub instance_type: String,
    /// Of one machine an hour.
    pub cost: f64,
    /// For all the machines of the line.
    pub monthly_saving: f64,
    /// The columns of `instance_types` in which it falls short of the line's type.
    pub loses: Vec<&'static str>,
    /// `on-demand` or `spot`.
    pub capacity_type: String,
}

/// A type that is cheaper than a line's own.
#[derive(Clone)]
struct Cheaper {
    instance_type: String,
    capacity: Capacity,
    price: Price,
    loses: Vec<&'static str>,
}

/// What a search finds, which holds for every line of like machines.
#[derive(Clone, Default)]
struct Found {
    lossless: Option<Cheaper>,
    trade_off: Option<Cheaper>,
    graviton: Option<Cheaper>,
    /// Why there was no search.
    obstacle: Option<Note>,
}

/// The machine that is to be replaced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Running<'a> {
    /// Its count is 1.
    one: Candidate<'a>,
    price: Price,
    commitment: Option<Commitment>,
}

struct Searcher<'a> {
    store: &'a Store,
    settings: &'a BillSettings<'a>,
    prices: Prices<'a>,
}

/// The alternatives for each charge, in the same order.
pub fn alternatives(
    store: &Store,
    settings: &BillSettings,
    charges: &[Charge],
    notes: &mut Vec<Note>,
) -> Result<Vec<Alternatives>> {
    let pricing = &settings.asked.pricing;
    let mut searcher = Searcher {
        store,
        settings,
        prices: Prices::new(store, pricing),
    };
    let mut searched = BTreeMap::<Running, Found>::new();
    let mut alternatives = Vec::with_capacity(charges.len());
    let (mut obstacles, mut suggested, mut dates) = (Vec::new(), Vec::new(), Vec::new());
    for charge in charges {
        let Some(running) = Running::of(charge, settings) else {
            alternatives.push(Alternatives::default());
            continue;
        };
        let found = match searched.get(&running) {
            Some(found) => found.clone(),
            None => searcher.search(&running)?,
        };
        let all = [&found.lossless, &found.trade_off, &found.graviton];
        if let Some(oldest) = all.into_iter().flatten().map(|it| it.price.as_of).min() {
            suggested.push(charge);
            dates.push(oldest);
        }
        let suggestion = |cheaper: &Cheaper| cheaper.suggestion(charge, running.price.cost);
        alternatives.push(Alternatives {
            suggestion: found.lossless.as_ref().map(suggestion),
            trade_off: found.trade_off.as_ref().map(suggestion),
            graviton: found.graviton.as_ref().map(suggestion),
        });
        obstacles.extend(found.obstacle.clone().map(|note| (note, charge)));
        searched.insert(running, found);
    }

    notes.extend(notes::on_charges(obstacles));
    if let Some(oldest) = dates.into_iter().min() {
        // The bill's own prices have their note; this only enforces the limit on age.
        check_age(store, pricing, &suggested, oldest)?;
    }
    let (mut confirmed, mut unconfirmed) = (Vec::new(), Vec::new());
    for charge in suggested {
        if has_offerings(store, &charge.item.region)? {
            confirmed.push(charge);
        } else {
            unconfirmed.push(charge);
        }
    }
    notes.extend(price_notes::on_regions(NO_OFFERINGS, &unconfirmed));
    notes.extend(borrowed_zone_names(store, &confirmed)?);
    notes.extend(searcher.missing_spot(charges)?);
    Ok(alternatives)
}

fn has_offerings(store: &Store, region: &str) -> Result<bool> {
    Ok(store.region(region)?.is_some_and(|it| it.has_offerings()))
}

impl<'a> Running<'a> {
    /// `None` where there is no one type to replace, or the input itself chooses it.
    fn of(charge: &'a Charge, settings: &BillSettings) -> Option<Self> {
        let is_fixed = |note: &Note| note.is(OWN_CHOICE) || note.is(OPEN_TYPE);
        if charge.notes.iter().any(is_fixed) {
            return None;
        }
        Some(Self {
            one: Candidate {
                count: 1,
                ..Candidate::of(charge)?
            },
            price: charge.priced()?,
            commitment: settings.commitment_for(charge.item.hours),
        })
    }

    fn name(&self) -> &str {
        let name = self.one.machine.instance_type.as_deref();
        name.unwrap_or_default()
    }
}

impl Cheaper {
    fn suggestion(&self, charge: &Charge, own_cost: Money) -> Suggestion {
        let hourly_saving = Expense::of(own_cost - self.price.cost, charge.least_count());
        Suggestion {
            instance_type: self.instance_type.clone(),
            cost: self.price.cost.to_f64(),
            monthly_saving: charge.in_a_month(hourly_saving).to_f64(),
            loses: self.loses.clone(),
            capacity_type: self.capacity.to_string(),
        }
    }
}

impl Searcher<'_> {
    fn search(&mut self, running: &Running) -> Result<Found> {
        let blocked = |note| Found {
            obstacle: Some(note),
            ..Found::default()
        };
        if !select::can_be_replaced(self.store, running.name())? {
            return Ok(blocked(notes::unknown_hardware()));
        }
        let Some(zones) = self.required_zones(&running.one)? else {
            return Ok(blocked(notes::unchecked_zone()));
        };
        // This is the one filter that overrides what the machine has; the others only narrow.
        let mut asked = self.settings.asked.need.common.constraints.iter();
        let arch = asked.find(|it| it.test.attribute() == Some(Attribute::Arch));
        let arch = arch.map(|constraint| constraint.test.clone());
        let own_type = self.store.known_type(running.name())?;
        let may_move = arch.is_none() && own_type.arch.as_deref() == Some(Arch::X86_64.as_str());

        let mut found = Found::default();
        let request = self.request(running, &zones, arch)?;
        for (choice, price) in self.cheaper(running, request, running.price.cost)? {
            let cheaper = self.with_losses(running, &choice, price)?;
            if cheaper.loses.is_empty() {
                found.lossless = Some(cheaper);
                break;
            }
            found.trade_off.get_or_insert(cheaper);
        }
        let lossless = found.lossless.as_ref();
        let to_beat = lossless.map_or(running.price.cost, |it| it.price.cost);
        found.trade_off.take_if(|it| it.price.cost >= to_beat);
        if may_move {
            let request = self.request(running, &zones, Some(Test::arch(&[Arch::Arm64])))?;
            if let Some((choice, price)) = self.cheaper(running, request, to_beat)?.first() {
                found.graviton = Some(self.with_losses(running, choice, *price)?);
            }
        }
        Ok(found)
    }

    /// The zones that must offer a suggestion. `None` if the catalog cannot check one of them.
    fn required_zones(&self, running: &Candidate) -> Result<Option<Vec<String>>> {
        if !has_offerings(self.store, running.region)? {
            return Ok(Some(Vec::new()));
        }
        let mut zones = Vec::from_iter(self.settings.zones_in(running.region).cloned());
        for zone in &running.zones {
            match scope::locate_offerings(self.store, zone)? {
                ZoneLookup::Found(region) if region.code == running.region => {
                    zones.push(zone.clone())
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(zones))
    }

    /// Asks for all that a workload on the running type cannot do without.
    fn request(&self, running: &Running, zones: &[String], arch: Option<Test>) -> Result<Request> {
        let mut base = Request::default();
        base.pricing.clone_from(&self.settings.asked.pricing);
        base.pricing.os = Some(running.one.machine.os);
        base.pricing.tenancy = running.one.machine.tenancy;
        base.pricing.currency = Some(running.price.currency);
        base.pricing.commitment = running.commitment;
        if let Some(arch) = arch {
            let origin = Origin::Rule(Rule::AssumedArch);
            base.need.common.require(origin, arch);
        }
        base.need.loads.push(Load {
            origin: Origin::Rule(Rule::DefaultType),
            millicores: running.one.load_millicores,
        });
        let mut request = select::as_replacement(self.store, &base, running.name())?;
        let need = &mut request.need;
        self.settings.narrow(need);
        let own_type = self.store.known_type(running.name())?;
        if own_type.quota.as_deref() == Some(STANDARD_QUOTA) {
            let is_standard = Test::OneOf(Attribute::Quota, vec![STANDARD_QUOTA.into()]);
            let origin = Origin::Rule(Rule::StandardQuota);
            need.common.require(origin, is_standard);
        }
        if !zones.is_empty() {
            need.common.zones.push(PlaceRule {
                origin: Origin::Rule(Rule::GroupZones),
                quantifier: Quantifier::Every,
                names: zones.to_vec(),
            });
        }
        Ok(request)
    }

    /// The matches that cost less than `below`, cheapest first.
    fn cheaper(
        &mut self,
        running: &Running,
        mut request: Request,
        below: Money,
    ) -> Result<Vec<(MatchingOffer, Price)>> {
        request.pricing.max_price = Some(below);
        let mut cheaper = Vec::new();
        for choice in select::offers(self.store, &request, running.one.region, Wanted::EachType)? {
            // A selection ranks spot by its best zone, and a bill takes the median of them.
            let mut candidate = running.one.clone();
            candidate.machine.instance_type = Some(choice.facts.name.clone());
            candidate.machine.capacity = Some(choice.capacity);
            candidate.load_millicores = choice.load_millicores;
            let Ok(quoted) = self
                .prices
                .quote(&candidate, Basis::Own(running.commitment))?
            else {
                continue;
            };
            let price = pools::median([(&candidate, &quoted)]).map(|median| median.price);
            if let Some(price) = price.filter(|price| price.cost < below) {
                cheaper.push((choice, price));
            }
        }
        cheaper.sort_by_key(|(_, price)| price.cost);
        Ok(cheaper)
    }

    fn with_losses(
        &self,
        running: &Running,
        choice: &MatchingOffer,
        price: Price,
    ) -> Result<Cheaper> {
        Ok(Cheaper {
            instance_type: choice.facts.name.clone(),
            capacity: choice.capacity,
            price,
            loses: select::losses(self.store, running.name(), choice)?,
        })
    }

    /// Says where spot was asked for, and cannot be suggested for lack of its prices.
    fn missing_spot(&mut self, charges: &[Charge]) -> Result<Option<Note>> {
        let mut rules = self.settings.asked.need.common.capacities.iter();
        if !rules.any(|rule| rule.allowed.contains(&Capacity::Spot)) {
            return Ok(None);
        }
        let mut lacking = Vec::new();
        for charge in charges.iter().filter(|charge| charge.price.is_ok()) {
            let Some(market) = charge.market() else {
                continue;
            };
            let spot = market.bought(Capacity::Spot.into());
            if self.prices.market_gap(&charge.item.region, spot)?.is_some() {
                lacking.push(charge);
            }
        }
        Ok(price_notes::on_regions(NO_SPOT_PRICES, &lacking))
    }
}
