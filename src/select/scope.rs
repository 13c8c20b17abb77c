//! Where and when a request looks: its regions, its zones, and how old its prices may be.

use std::sync::Arc;

use super::notes;
use crate::catalog::places::{self, ALL};
use crate::catalog::{RegionData, Store, ZoneScope};
use crate::error::{Result, bail, invalid};
use crate::model::note::Note;
use crate::model::words::{some_of, unknown};
use crate::model::{Capacity, Moment, Refresh, ZoneRef, ZoneSet};
use crate::request::{Need, PlaceRule, Pricing, Quantifier};

/// What the catalog knows of a zone that is given by id or by name.
pub enum ZoneLookup {
    Found(Arc<RegionData>),
    /// The region is known from the zone's code, but the catalog lacks the offerings of `place`.
    NotLoaded {
        place: String,
        region: String,
    },
    Unknown {
        known: Vec<String>,
    },
    KipFile,
}

impl ZoneLookup {
    /// The zone's region, or the error that says why it has none.
    pub fn into_region(self, zone: &str) -> Result<Arc<RegionData>> {
        match self {
            Self::Found(region) => Ok(region),
            Self::NotLoaded { place, region } => bail!(
                "the catalog lacks the zone offerings of {place}; \
                 `ec2db update --region {region}` loads them, with credentials"
            ),
            Self::Unknown { known } => Err(unknown("zone", zone, known.iter().map(String::as_str))),
            Self::KipFile => bail!(
                "a KIP file lacks zones and their offerings; use a full catalog to choose by zone"
            ),
        }
    }
}

pub fn locate(store: &Store, code: &str) -> Result<ZoneLookup> {
    let likely = ZoneRef::parse(code).ok().and_then(|zone| zone.region());
    let likely_data = match &likely {
        Some(region) => store.region(region.as_str())?,
        None => None,
    };
    let has_it = |region: &&Arc<RegionData>| region.zone(code).is_some();
    if let Some(region) = likely_data.as_ref().filter(has_it) {
        return Ok(ZoneLookup::Found(region.clone()));
    }
    let all = store.regions()?;
    if let Some(region) = all.iter().find(has_it) {
        return Ok(ZoneLookup::Found(region.clone()));
    }
    if all.iter().all(|region| region.zones.is_empty()) && store.is_kip_only()? {
        return Ok(ZoneLookup::KipFile);
    }
    let searched = match (likely, &likely_data) {
        (_, Some(region)) if !region.zones.is_empty() => std::slice::from_ref(region),
        (Some(region), _) => {
            let (place, region) = (region.to_string(), region.to_string());
            return Ok(ZoneLookup::NotLoaded { place, region });
        }
        (None, _) => all.as_slice(),
    };
    let mut known = Vec::new();
    for zone in searched.iter().flat_map(|region| &region.zones) {
        known.push(zone.code.clone());
        known.extend(zone.name.clone());
    }
    Ok(ZoneLookup::Unknown { known })
}

/// As [`locate`], for a zone that a type must be offered in.
pub fn locate_offerings(store: &Store, code: &str) -> Result<ZoneLookup> {
    let found = locate(store, code)?;
    if let ZoneLookup::Found(region) = &found
        && region.has_offerings()
        && let Some(zone) = region.zone(code)
        && zone.offered_at.is_none()
        && zone.is_available
    {
        let (place, region) = (zone.code.clone(), region.code.clone());
        return Ok(ZoneLookup::NotLoaded { place, region });
    }
    Ok(found)
}

fn is_positive(rule: &&PlaceRule) -> bool {
    rule.quantifier != Quantifier::NoneOf
}

/// The regions that were set, else the document's, else the zones', else the default.
pub fn regions(store: &Store, need: &Need, default: &str) -> Result<Vec<Arc<RegionData>>> {
    struct NamedZone<'a> {
        rule: &'a PlaceRule,
        name: &'a str,
        region: String,
    }
    let mut zones = Vec::new();
    for rule in need.zone_rules() {
        for name in rule.names.iter().filter(|name| *name != ALL) {
            let blame = |error| rule.origin.blame(error);
            if is_positive(&rule) {
                let region = locate_offerings(store, name)?.into_region(name);
                let region = region.map_err(blame)?.code.clone();
                zones.push(NamedZone { rule, name, region });
            } else {
                locate(store, name)?.into_region(name).map_err(blame)?;
            }
        }
    }

    let mut implied = Vec::new();
    if need.regions.is_empty() {
        let stated = need.all_conditions().flat_map(|it| &it.regions);
        implied.extend(stated.filter(is_positive).flat_map(|it| it.names.clone()));
        if implied.is_empty() {
            implied.extend(zones.iter().map(|zone| zone.region.clone()));
        }
    }
    let default = [default.to_string()];
    let (codes, regions) = match (&implied[..], &need.regions[..]) {
        ([], []) => (&default[..], places::regions(store, &default)?),
        ([], typed) => (typed, places::regions(store, typed)?),
        (implied, _) => (implied, places::with_codes(store, implied)?),
    };

    let is_searched = |zone: &NamedZone| regions.iter().any(|region| region.code == zone.region);
    let is_any_searched = zones.iter().any(is_searched);
    for zone @ NamedZone { rule, name, region } in &zones {
        if !is_searched(zone) && (rule.quantifier == Quantifier::Every || !is_any_searched) {
            let error = invalid!("zone {name} is in {region}, not in {}", some_of(codes));
            return Err(rule.origin.blame(error));
        }
    }
    Ok(regions)
}

/// The zones of one region that some rules leave.
pub struct Zones {
    pub scope: ZoneScope,
    /// Some were given by a name that may mean another zone in the user's account.
    pub borrows_names: bool,
}

/// What `all` means in a list of zones.
fn all_zones(region: &RegionData) -> ZoneSet {
    let listed = region.anywhere() - ZoneSet::UNZONED;
    match region.zones_with_offerings() {
        known if !known.is_empty() => known,
        _ if !listed.is_empty() => listed,
        _ => region.anywhere(),
    }
}

/// `None` if the rules leave no zone of this region.
pub fn zones<'a>(region: &RegionData, rules: impl Iterator<Item = &'a PlaceRule>) -> Option<Zones> {
    let mut required = ZoneSet::NONE;
    let mut allowed = None;
    let mut banned = ZoneSet::NONE;
    let mut borrows_names = false;
    for rule in rules {
        let mut named = ZoneSet::NONE;
        for name in &rule.names {
            if name == ALL {
                named |= all_zones(region);
            }
            let Some(zone) = region.zone(name) else {
                continue;
            };
            borrows_names |= zone.is_borrowed_name(name);
            match rule.quantifier {
                Quantifier::Every if !zone.is_available => return None,
                Quantifier::Any if !zone.is_available => {}
                Quantifier::Every | Quantifier::Any if zone.as_set().is_empty() => {
                    named |= ZoneSet::UNZONED
                }
                _ => named |= zone.as_set(),
            }
        }
        match rule.quantifier {
            Quantifier::Every if named.is_empty() => return None,
            Quantifier::Every => required |= named,
            Quantifier::Any => allowed = Some(allowed.unwrap_or(ZoneSet::ALL) & named),
            Quantifier::NoneOf => banned |= named,
        }
    }
    let scope = if required.is_empty() {
        ZoneScope::any_of(allowed.unwrap_or(region.anywhere()) - banned)
    } else if required.overlaps(banned) || !required.overlaps(allowed.unwrap_or(ZoneSet::ALL)) {
        return None;
    } else {
        ZoneScope {
            set: required,
            needs_every: true,
        }
    };
    (!scope.set.is_empty()).then_some(Zones {
        scope,
        borrows_names,
    })
}

pub fn refresh(pricing: &Pricing, regions: &[Arc<RegionData>]) -> Refresh {
    let codes = regions.iter().map(|region| region.code.as_str());
    pricing.refresh(codes)
}

/// A commitment that was asked for is never left out of every price in silence.
pub fn check_commitments(
    store: &Store,
    pricing: &Pricing,
    regions: &[Arc<RegionData>],
) -> Result<()> {
    if pricing.commitment.is_none() {
        return Ok(());
    }
    let market = pricing.market(Capacity::OnDemand);
    for region in regions {
        let rankings = store.commitment_rankings(region, market.os, pricing.as_of)?;
        if rankings.iter().any(|ranking| ranking.commits(market)) {
            return Ok(());
        }
    }
    let refresh = refresh(pricing, regions);
    let day = String::from_iter(pricing.as_of.map(|day| format!(" on {day}")));
    let error = invalid!(
        "{} has no Savings Plan or Reserved rates for {} in {}{day}; `{refresh}` loads them",
        store.name(),
        market.os,
        some_of(&refresh.regions)
    );
    Err(error.at_setting("commitment"))
}

/// The data whose age `max-age` judges.
#[derive(Clone, Copy)]
pub enum Dated {
    Prices,
    Bands,
}

/// Fails if data of this date is older than the request allows.
pub fn check_age(
    pricing: &Pricing,
    regions: &[Arc<RegionData>],
    dated: Dated,
    date: Moment,
) -> Result<()> {
    let today = || pricing.as_of.unwrap_or_else(Moment::now);
    let is_too_old = |max_age| date.is_before(today().minus(max_age));
    if !pricing.max_age.is_some_and(is_too_old) {
        return Ok(());
    }
    let refresh = refresh(pricing, regions);
    let (what, command) = match dated {
        Dated::Prices => ("prices", refresh.to_string()),
        Dated::Bands => ("interruption bands", refresh.of_bands()),
    };
    let error =
        invalid!("the {what} are of {date}").advising("that is older than {max-age} allows");
    Err(error.followed_by(format_args!("`{command}` refreshes them")))
}

/// The note that prices of this date draw, unless a past day was asked for.
pub fn staleness(pricing: &Pricing, regions: &[Arc<RegionData>], oldest: Moment) -> Option<Note> {
    let is_stale = pricing.as_of.is_none() && oldest.is_stale();
    is_stale.then(|| notes::stale_prices(oldest, &refresh(pricing, regions)))
}
