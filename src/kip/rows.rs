//! Which types KIP may have, and its figures for each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::json::{InstanceData, Row};
use super::notes::*;
use crate::catalog::places::ALL;
use crate::catalog::{KipCandidate, Offer, PriceBook, Quote, RegionData, Search, Store, ZoneScope};
use crate::error::{Result, bail, invalid};
use crate::model::note::{Code, Note, flag};
use crate::model::words::{count, some_of};
use crate::model::{
    Arch, Attribute, Currency, Market, Moment, Money, Os, STANDARD_QUOTA, ZoneSet, names_a_mac,
};
use crate::request::{Pricing, Request, Test};
use crate::select::{self, scope};

pub fn instance_data(store: &Store, mut request: Request) -> Result<(InstanceData, Vec<Note>)> {
    let arches = take_arches(&mut request)?;
    let bound = select::bind(store, request)?;
    let request = &bound.request;
    let in_dollars = Pricing {
        currency: Some(Currency::USD),
        ..Pricing::default()
    };
    let mut export = Export {
        store,
        request,
        arches,
        spot_prices: PriceBook::new(store, in_dollars),
        notes: bound.notes.into_vec(),
        lists: BTreeMap::new(),
        omissions: BTreeMap::new(),
        unconfirmed_rows: 0,
        other_quota: None,
        dates: BTreeSet::new(),
    };
    let mut regions = scope::regions(store, &request.need, ALL)?;
    scope::check_commitments(store, &request.pricing, &regions)?;
    let mut data = InstanceData::new();
    for region in &regions {
        if let Some(rows) = export.region(region)? {
            data.insert(region.code.clone(), rows);
        }
    }
    let Some(&oldest) = export.dates.first() else {
        bail!(
            "{} has no Linux on-demand prices in USD to export; `ec2db update` loads them",
            store.name()
        );
    };
    regions.retain(|region| data.contains_key(&region.code));
    scope::check_age(&request.pricing, &regions, scope::Dated::Prices, oldest)?;
    let staleness = scope::staleness(&request.pricing, &regions, oldest);
    export.notes.extend(staleness);
    Ok((data, export.into_notes()))
}

/// Takes the architectures out of the filters. A filter would drop the types of a KIP file, which
/// are x86 without saying so.
fn take_arches(request: &mut Request) -> Result<Vec<Arch>> {
    let constraints = &mut request.need.common.constraints;
    let mut arches = Vec::new();
    for taken in constraints.extract_if(.., |it| it.test.attribute() == Some(Attribute::Arch)) {
        if let Test::OneOf(_, names) = taken.test {
            let parsed: Result<_> = names.iter().map(|name| Arch::parse(name)).collect();
            arches = parsed?;
        }
    }
    if arches.iter().any(|arch| arch.is_mac()) {
        let error = invalid!(
            "a Mac needs a dedicated host and is never exported; use amd64, arm64 or both"
        );
        return Err(error.at_setting("arch"));
    }
    if arches.is_empty() {
        arches.push(Arch::X86_64);
    }
    Ok(arches)
}

struct Export<'a> {
    store: &'a Store,
    request: &'a Request,
    arches: Vec<Arch>,
    spot_prices: PriceBook<'a>,
    notes: Vec<Note>,
    /// The regions or types that each of these notes is about.
    lists: BTreeMap<Code, BTreeSet<String>>,
    /// The regions that lack each named type, by its name and the reason.
    omissions: BTreeMap<(String, String), Vec<String>>,
    unconfirmed_rows: usize,
    other_quota: Option<Note>,
    /// Of the prices that were exported.
    dates: BTreeSet<Moment>,
}

/// A type that goes into the file, at what the user pays for it.
struct Chosen<'a> {
    candidate: &'a KipCandidate,
    cost: Money,
    row: Row,
}

impl Export<'_> {
    fn list(&mut self, code: Code, name: &str) {
        self.lists.entry(code).or_default().insert(name.into());
    }

    /// Only a type that the user named gets a note of its own.
    fn omit(&mut self, name: &str, reason: &str, region: &str) {
        let named_types = &self.request.need.named_types;
        if named_types.iter().any(|named| named.name == name) {
            let key = (name.into(), reason.into());
            self.omissions.entry(key).or_default().push(region.into());
        }
    }

    fn omit_unpriced(&mut self, priced: &[KipCandidate], region: &str) -> Result<()> {
        let named_types = &self.request.need.named_types;
        for name in BTreeSet::from_iter(named_types.iter().map(|named| &named.name)) {
            let is_priced = priced.iter().any(|candidate| candidate.name == *name);
            // An unknown name has its note already.
            if !is_priced && self.store.find_type(name)?.is_some() {
                self.omit(name, "it has no Linux on-demand price in USD", region);
            }
        }
        Ok(())
    }

    fn into_notes(self) -> Vec<Note> {
        let mut all = self.notes;
        for ((name, reason), regions) in self.omissions {
            let message = format!(
                "{name} is listed but left out of {}: {reason}",
                some_of(regions)
            );
            all.push(NAMED_TYPE_LEFT_OUT.note(message).about([name]));
        }
        for (code, names) in self.lists {
            all.push(select::notes::on_each(code, &Vec::from_iter(names)));
        }
        let rows = count(self.unconfirmed_rows, "unconfirmed row");
        match self.unconfirmed_rows {
            0 => {}
            _ if self.request.need.admits_unconfirmed => all.push(UNCONFIRMED_KEPT.note(format!(
                "kept {rows}: priced, but not known to be offered, and may not launch"
            ))),
            _ => all.push(UNCONFIRMED_LEFT_OUT.note(format!(
                "left out {rows}: priced, but not known to be offered; {} keeps them",
                flag("include-unconfirmed")
            ))),
        }
        all.extend(self.other_quota);
        if self.arches.contains(&Arch::Arm64) {
            all.push(ARM_ROWS.note(
                "an unmodified KIP ignores `architecture` and boots an x86 image, \
                 which fails on the arm64 rows",
            ));
        }
        all
    }

    /// `None` for a region that nobody named and that has no prices KIP could use.
    fn region(&mut self, region: &RegionData) -> Result<Option<Vec<Row>>> {
        let code = &region.code;
        let zones = self.zones(region)?;
        let candidates = self.store.kip_candidates(region)?;
        if candidates.is_empty() {
            if self.request.need.regions.contains(code) || self.names_zones() {
                bail!(
                    "{code} has no Linux on-demand prices in USD, and KIP would fall back to \
                     its old data; `ec2db update --region {code}` loads its prices"
                );
            }
            self.list(UNPRICED_REGION, code);
            return Ok(None);
        }
        self.note_other_currencies(region)?;
        if !region.has_offerings() {
            self.list(UNCHECKED_REGION, code);
        }
        self.omit_unpriced(&candidates, code)?;

        let offers = self.offers(region)?;
        let required_zones = (zones.needs_every && region.has_offerings()).then_some(zones.set);
        let zone_ids = region.zone_ids(zones.set);
        let mut chosen = Vec::new();
        for candidate in &candidates {
            let name = &candidate.name;
            let offer = offers.get(&candidate.type_id);
            let Some((offer, cost)) = offer.and_then(|it| Some((it, it.cost?))) else {
                self.omit(name, "another filter rules it out", code);
                continue;
            };
            if cost.nonzero().is_none() {
                let error = invalid!("it makes {name} free, and KIP skips a row whose price is 0");
                return Err(error.at_setting("discount"));
            }
            if let Some(reason) = self.obstacle(candidate, offer, required_zones) {
                self.omit(name, &reason, code);
                continue;
            }
            let spot = Market::spot(Os::Linux);
            let spot_cost = match self.spot_prices.price(name, code, spot, &zone_ids)? {
                Quote::Priced(price) => price.lowest.cost.min(cost),
                Quote::Unpriced(_) => cost,
            };
            if let Some(row) = self.row(candidate, cost, spot_cost) {
                self.dates.extend(offer.as_of);
                chosen.push(Chosen {
                    candidate,
                    cost,
                    row,
                });
            }
        }
        if chosen.is_empty() {
            let error = invalid!(
                "{code} would be empty, and KIP would fall back to its old data: none of its {} is \
                 described, offered there and wanted; `ec2db update --region {code}` loads more",
                count(candidates.len(), "priced type")
            );
            return Err(error.advising(
                "else check {zones}, {arch} and the filters, or leave it out with {region}",
            ));
        }
        if self.other_quota.is_none() && !self.request.need.constrains(Attribute::Quota) {
            self.other_quota = cheaper_than_standard(&chosen);
        }
        Ok(Some(chosen.into_iter().map(|chosen| chosen.row).collect()))
    }

    /// The on-demand offer of each type that passes the filters, by the type's key.
    fn offers(&mut self, region: &RegionData) -> Result<HashMap<i64, Offer>> {
        let Request { need, pricing, .. } = self.request;
        let market = Market::on_demand(Os::Linux);
        let tariff = self.store.tariff(pricing, region, market, Currency::USD)?;
        if tariff.commitment != pricing.commitment {
            self.list(REGION_AT_ON_DEMAND, &region.code);
        }
        let search = Search {
            tests: need.constraints().map(|it| &it.test).collect(),
            ..Search::of(tariff, ZoneScope::any_of(region.anywhere()))
        };
        let offers = self.store.offers(&search)?.into_iter();
        Ok(offers.map(|offer| (offer.type_id, offer)).collect())
    }

    fn note_other_currencies(&mut self, region: &RegionData) -> Result<()> {
        let on_demand = Market::on_demand(Os::Linux);
        for ranking in self.store.rankings(region, Os::Linux, None)?.iter() {
            if ranking.currency != Currency::USD && ranking.is_of_market(on_demand) {
                let (code, types) = (&region.code, count(ranking.row_count, "type"));
                let message = format!(
                    "{code}: KIP's prices are in USD, so it goes without {types} priced in {}",
                    ranking.currency
                );
                self.notes.push(OTHER_CURRENCY.note(message).about([code]));
            }
        }
        Ok(())
    }

    fn names_zones(&self) -> bool {
        let rules = self.request.need.common.zones.iter();
        rules.flat_map(|rule| &rule.names).any(|name| name != ALL)
    }

    fn zones(&mut self, region: &RegionData) -> Result<ZoneScope> {
        let code = &region.code;
        let Some(zones) = scope::zones(region, self.request.need.common.zones.iter()) else {
            let error = invalid!("it names no zone of {code}, or one that is not available");
            return Err(error
                .advising("name only available ones, or drop that region from {region}")
                .at_setting("zones"));
        };
        if self.names_zones() && !region.has_offerings() {
            let error = invalid!(
                "the catalog lacks the zone offerings of {code}; \
                 `ec2db update --region {code}` loads them, with credentials"
            );
            return Err(error.at_setting("zones"));
        }
        if zones.borrows_names {
            self.notes.push(select::notes::borrowed_zone_names(code));
        }
        let outlying = region.zone_ids(zones.scope.set - region.anywhere());
        if !outlying.is_empty() {
            let error = invalid!(
                "{} is priced apart from {code}, and the catalog lacks its prices",
                some_of(outlying)
            );
            return Err(error.at_setting("zones"));
        }
        Ok(zones.scope)
    }

    /// What keeps KIP from booting the type, or from launching it where it runs.
    fn obstacle(
        &mut self,
        candidate: &KipCandidate,
        offer: &Offer,
        required_zones: Option<ZoneSet>,
    ) -> Option<String> {
        if names_a_mac(&candidate.name) {
            return Some("a Mac needs a dedicated host".into());
        }
        if boot_arch(candidate).is_some_and(|arch| !self.arches.contains(&arch)) {
            return Some(format!("its architecture is not in {}", flag("arch")));
        }
        match required_zones {
            Some(zones) if offer.offered.unwrap_or_default().covers(zones) => None,
            Some(_) => Some(format!("one of {} lacks it", flag("zones"))),
            None if offer.is_confirmed => None,
            None => {
                self.unconfirmed_rows += 1;
                let is_kept = self.request.need.admits_unconfirmed;
                (!is_kept).then(|| "it is not known to be offered".into())
            }
        }
    }

    fn row(&mut self, candidate: &KipCandidate, cost: Money, spot_cost: Money) -> Option<Row> {
        let name = &candidate.name;
        let size = candidate.vcpus.zip(candidate.memory_gib);
        let (Some(_), Some((cpu, memory))) = (boot_arch(candidate), size) else {
            self.list(UNDESCRIBED_TYPE, name);
            return None;
        };
        if candidate.baseline.is_none() {
            self.list(UNKNOWN_BASELINE, name);
        }
        let mut row = Row {
            instance_type: name.clone(),
            price: cost.to_f64(),
            spot_price: spot_cost.to_f64(),
            memory,
            cpu,
            gpu: candidate.gpus,
            burstable: candidate.burstable,
            baseline: candidate.baseline.unwrap_or(0.0),
            generation: candidate.generation.clone(),
            architecture: stated_arch(candidate).map(|arch| match arch {
                Arch::Arm64 => "arm64",
                _ => "amd64",
            }),
            supported_gpu_types: serde_json::from_str(&candidate.gpu_types).unwrap_or_default(),
        };
        // KIP never checks a card's maker.
        if candidate.has_amd_card {
            self.list(AMD_CARD, name);
            row.gpu = 0;
            row.supported_gpu_types.clear();
        }
        Some(row)
    }
}

fn stated_arch(candidate: &KipCandidate) -> Option<Arch> {
    Arch::parse(candidate.arch.as_deref()?).ok()
}

/// KIP's own files hold no Arm types, so a type that only such a file describes is x86.
fn boot_arch(candidate: &KipCandidate) -> Option<Arch> {
    stated_arch(candidate).or(candidate.is_from_kip.then_some(Arch::X86_64))
}

/// The cheapest type outside the Standard quota that KIP would prefer for a pod of its size.
fn cheaper_than_standard(chosen: &[Chosen]) -> Option<Note> {
    let is_standard = |chosen: &&Chosen| chosen.candidate.quota.as_deref() == Some(STANDARD_QUOTA);
    let (standard, mut others): (Vec<&Chosen>, Vec<&Chosen>) = chosen.iter().partition(is_standard);
    others.sort_by_key(|other| other.cost);
    others.into_iter().find_map(|other| {
        let is_as_large = |rival: &&&Chosen| {
            rival.row.baseline >= f64::from(other.row.cpu) && rival.row.memory >= other.row.memory
        };
        let rivals = standard.iter().filter(is_as_large);
        let best = rivals.min_by_key(|rival| rival.cost)?;
        let KipCandidate { name, quota, .. } = other.candidate;
        let quota = quota.as_ref().filter(|_| other.cost < best.cost)?;
        let standard = (&*best.candidate.name, Some(best.cost));
        let why = select::notes::other_quota(name, quota, Some(standard));
        let message =
            format!("KIP may put pods that ask for no GPU outside the Standard quota: {why}");
        Some(OTHER_QUOTA.note(message).about([name]))
    })
}
