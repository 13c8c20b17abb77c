//! What would save money: other types, Graviton, and commitments.

use std::collections::{BTreeMap, BTreeSet};

use super::commitments::{CommittedTotal, committed_totals};
use super::line::{Line, Price};
use super::note::{Assumption, BillNote, Remarks};
use super::prices::PriceBook;
use super::remarks;
use super::terms::Terms;
use crate::catalog::Store;
use crate::error::Result;
use crate::model::{Arch, Attribute, Capacity, Expense, Market, Money, STANDARD_QUOTA};
use crate::request::{Load, Origin, PlaceRule, Pricing, Quantifier, Request, Rule, Test};
use crate::select::{self, Caveat, scope};

pub struct Advice {
    /// One for each line of the bill.
    pub lines: Vec<Alternatives>,
    pub commitments: Vec<CommittedTotal>,
}

/// Cheaper types for one line.
#[derive(Clone, Debug, Default)]
pub struct Alternatives {
    pub replacement: Option<Suggestion>,
    /// Set where it is cheaper still.
    pub graviton: Option<Suggestion>,
}

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub instance_type: String,
    pub capacity: Capacity,
    pub cost: Money,
    pub loses: Vec<&'static str>,
}

impl Suggestion {
    pub fn hourly_saving(&self, line: &Line) -> Expense {
        line.hourly().unwrap_or_default() - Expense::of(self.cost, line.machines())
    }
}

impl Alternatives {
    /// With Graviton, if that is cheaper.
    pub fn best(&self) -> Option<&Suggestion> {
        self.graviton.as_ref().or(self.replacement.as_ref())
    }
}

/// All that decides a line's alternatives.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Machine<'a> {
    instance_type: &'a str,
    region: &'a str,
    zones: &'a BTreeSet<String>,
    market: Market,
    price: Price,
    load_millicores: i64,
}

impl<'a> Machine<'a> {
    fn of(line: &'a Line) -> Option<Self> {
        Some(Self {
            instance_type: line.item.instance_type.as_deref()?,
            region: &line.item.region,
            zones: &line.zones,
            market: line.item.market(),
            price: line.priced()?,
            load_millicores: line.load_millicores,
        })
    }
}

pub fn advise(
    store: &Store,
    terms: &Terms,
    lines: &[Line],
    notes: &mut Vec<BillNote>,
) -> Result<Advice> {
    let mut answered = BTreeMap::new();
    let mut advice = Vec::with_capacity(lines.len());
    let mut unchecked = Remarks::default();
    let (mut suggested, mut unconfirmed) = (Vec::new(), Vec::new());
    for line in lines {
        let Some(machine) = Machine::of(line) else {
            advice.push(Alternatives::default());
            continue;
        };
        if line.chooses_hardware {
            unchecked.assume(Assumption::OwnChoice, line);
            advice.push(Alternatives::default());
            continue;
        }
        let found = match answered.get(&machine) {
            Some(found) => Result::clone(found),
            None => alternatives(store, terms, &machine)?,
        };
        match &found {
            Err(why) => unchecked.assume(Assumption::clone(why), line),
            Ok(found) if found.best().is_none() => {}
            Ok(_) if has_offerings(store, machine.region)? => suggested.push(line),
            Ok(_) => unconfirmed.push(line),
        }
        advice.push(found.clone().unwrap_or_default());
        answered.insert(machine, found);
    }
    notes.extend(unchecked.into_notes());
    if !unconfirmed.is_empty() {
        notes.push(remarks::caveat(Caveat::NoOfferings, &unconfirmed));
    }
    notes.extend(remarks::on_borrowed_names(store, &suggested)?);
    notes.extend(on_missing_spot(store, terms, lines)?);
    Ok(Advice {
        lines: advice,
        commitments: committed_totals(store, &terms.asked.pricing, lines, notes)?,
    })
}

fn has_offerings(store: &Store, region: &str) -> Result<bool> {
    Ok(store.region(region)?.is_some_and(|it| it.has_offerings()))
}

/// Or why the catalog can vouch for none.
fn alternatives(
    store: &Store,
    terms: &Terms,
    machine: &Machine,
) -> Result<Result<Alternatives, Assumption>> {
    if !select::can_be_replaced(store, machine.instance_type)? {
        return Ok(Err(Assumption::UnknownHardware));
    }
    let mut zones = Vec::new();
    if has_offerings(store, machine.region)? {
        zones.extend(terms.zones_in(machine.region).cloned());
        for zone in machine.zones {
            match scope::locate_offerings(store, zone)? {
                Ok(region) if region.code == machine.region => zones.push(zone.clone()),
                _ => return Ok(Err(Assumption::UncheckedZone)),
            }
        }
    }
    // The one filter that overrides what the machine has; the others only narrow.
    let asked = terms.asked.need.common.constraints.iter();
    let mut asked = asked.filter(|it| it.test.attribute() == Some(Attribute::Arch));
    let arch = asked.next().map(|constraint| constraint.test.clone());
    let own_arch = store.known_type(machine.instance_type)?.arch.clone();
    let may_move = arch.is_none() && own_arch.as_deref() == Some(Arch::X86_64.as_str());

    let cheapest = |arch, below| cheapest_replacement(store, terms, machine, &zones, arch, below);
    let replacement = cheapest(arch, machine.price.cost)?;
    let to_beat = replacement
        .as_ref()
        .map_or(machine.price.cost, |it| it.cost);
    let graviton = match may_move {
        true => cheapest(Some(Test::arch(&[Arch::Arm64])), to_beat)?,
        false => None,
    };
    Ok(Ok(Alternatives {
        replacement,
        graviton,
    }))
}

fn cheapest_replacement(
    store: &Store,
    terms: &Terms,
    machine: &Machine,
    zones: &[String],
    arch: Option<Test>,
    below: Money,
) -> Result<Option<Suggestion>> {
    let name = machine.instance_type;
    let mut base = Request {
        pricing: Pricing {
            os: Some(machine.market.os),
            tenancy: machine.market.tenancy,
            currency: Some(machine.price.currency),
            ..terms.asked.pricing.clone()
        },
        ..Request::default()
    };
    if let Some(arch) = arch {
        let origin = Origin::Rule(Rule::AssumedArch);
        base.need.common.require(origin, arch);
    }
    base.need.loads.push(Load {
        origin: Origin::Rule(Rule::DefaultType),
        millicores: machine.load_millicores,
    });
    let mut request = select::as_replacement(store, &base, name)?;
    let need = &mut request.need;
    terms.narrow(need);
    if store.known_type(name)?.quota.as_deref() == Some(STANDARD_QUOTA) {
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
    let Some(choice) = select::choices(store, &request, machine.region, Some(1))?.pop() else {
        return Ok(None);
    };
    let Some(cost) = choice.cost.filter(|cost| *cost < below) else {
        return Ok(None);
    };
    Ok(Some(Suggestion {
        instance_type: choice.facts.name.clone(),
        capacity: choice.capacity,
        cost,
        loses: select::losses(store, name, &choice)?,
    }))
}

/// Says where spot was asked for, and cannot be suggested for lack of its prices.
fn on_missing_spot(store: &Store, terms: &Terms, lines: &[Line]) -> Result<Option<BillNote>> {
    let mut rules = terms.asked.need.common.capacities.iter();
    if !rules.any(|rule| rule.allowed.contains(&Capacity::Spot)) {
        return Ok(None);
    }
    let mut book = PriceBook::new(store, terms.asked.pricing.clone());
    let mut lacking = Vec::new();
    for line in lines.iter().filter(|line| line.price.is_ok()) {
        let mut as_spot = line.item.clone();
        as_spot.capacity = Some(Capacity::Spot);
        lacking.extend(book.market_gap(&as_spot)?.map(|_| line));
    }
    Ok((!lacking.is_empty()).then(|| remarks::caveat(Caveat::NoSpot, &lacking)))
}
