//! Which types KIP may have, and its figures for each.

use std::collections::{BTreeMap, BTreeSet};

use super::json::{InstanceData, Row};
use super::note::{ExportNote, Gap, Omission};
use crate::catalog::places::ALL;
use crate::catalog::{KipCandidate, RegionData, Search, Store, ZoneScope};
use crate::error::{Result, bail, invalid};
use crate::model::words::{Notes, count, some_of};
use crate::model::{
    Arch, Attribute, AttributeSource, Currency, GIB, Market, Moment, Money, Os, Purchase,
    STANDARD_QUOTA, ZoneSet, names_a_mac,
};
use crate::request::Request;
use crate::select::{self, Note, scope};

/// Of `request`, the places, the conditions on types, the discounts and the age count.
pub fn instance_data(
    store: &Store,
    request: Request,
    arches: &[Arch],
    notes: &mut Notes<ExportNote>,
) -> Result<InstanceData> {
    if arches.iter().any(|arch| arch.is_mac()) {
        let error = invalid!(
            "a Mac needs a dedicated host and is never exported; use amd64, arm64 or both"
        );
        return Err(error.at_setting("arch"));
    }
    let bound = select::bind(store, request)?;
    notes.extend(
        bound
            .notes
            .into_vec()
            .into_iter()
            .map(ExportNote::Selection),
    );
    let request = &bound.request;
    let mut export = Export {
        store,
        request,
        arches,
        notes,
        gaps: BTreeMap::new(),
        omissions: BTreeMap::new(),
        unconfirmed_rows: 0,
        other_quota: None,
        oldest: None,
    };
    let mut data = InstanceData::new();
    let mut regions = scope::regions(store, &request.need, ALL)?;
    scope::check_commitments(store, &request.pricing, &regions)?;
    for region in &regions {
        data.extend(
            export
                .region(region)?
                .map(|rows| (region.code.clone(), rows)),
        );
    }
    let Some(oldest) = export.oldest else {
        bail!(
            "{} has no Linux on-demand prices in USD to export; `ec2db update` loads them",
            store.name()
        );
    };
    regions.retain(|region| data.contains_key(&region.code));
    scope::check_age(&request.pricing, &regions, scope::Dated::Prices, oldest)?;
    let staleness = scope::staleness(&request.pricing, &regions, oldest);
    export.notes.extend(staleness.map(ExportNote::Selection));
    export.finish();
    Ok(data)
}

struct Export<'a> {
    store: &'a Store,
    request: &'a Request,
    arches: &'a [Arch],
    notes: &'a mut Notes<ExportNote>,
    /// Gathered over all regions, so that each kind makes one note.
    gaps: BTreeMap<Gap, BTreeSet<String>>,
    /// The regions that lack each named type, by its name and the reason.
    omissions: BTreeMap<(String, Omission), Vec<String>>,
    unconfirmed_rows: usize,
    other_quota: Option<ExportNote>,
    oldest: Option<Moment>,
}

/// A type that goes into the file, at what the user pays for it.
struct Chosen<'a> {
    candidate: &'a KipCandidate,
    cost: Money,
    row: Row,
}

impl Export<'_> {
    fn gap(&mut self, gap: Gap, name: &str) {
        self.gaps.entry(gap).or_default().insert(name.into());
    }

    /// Only a type that the user named gets a note of its own.
    fn omit(&mut self, name: &str, omission: Omission, region: &str) {
        let named_types = &self.request.need.named_types;
        if named_types.iter().any(|named| named.name == name) {
            let regions = self.omissions.entry((name.into(), omission)).or_default();
            regions.push(region.into());
        }
    }

    fn omit_unpriced(&mut self, priced: &[KipCandidate], region: &str) -> Result<()> {
        let named_types = &self.request.need.named_types;
        let names: BTreeSet<&String> = named_types.iter().map(|named| &named.name).collect();
        for name in names {
            let is_priced = priced.iter().any(|candidate| candidate.name == *name);
            // An unknown name has its note already.
            if !is_priced && self.store.find_type(name)?.is_some() {
                self.omit(name, Omission::Unpriced, region);
            }
        }
        Ok(())
    }

    fn finish(self) {
        for ((name, omission), regions) in self.omissions {
            self.notes.add(ExportNote::NamedTypeLeftOut {
                name,
                omission,
                regions,
            });
        }
        for (gap, names) in self.gaps {
            self.notes.add(ExportNote::Gap {
                names: names.into_iter().collect(),
                gap,
            });
        }
        if self.unconfirmed_rows > 0 {
            let are_kept = self.request.need.admits_unconfirmed;
            self.notes.add(ExportNote::Unconfirmed {
                rows: self.unconfirmed_rows,
                are_kept,
            });
        }
        self.notes.extend(self.other_quota);
        if self.arches.contains(&Arch::Arm64) {
            self.notes.add(ExportNote::ArmRows);
        }
    }

    /// `None` for a region that nobody named and that has no prices KIP could use.
    fn region(&mut self, region: &RegionData) -> Result<Option<Vec<Row>>> {
        let code = &region.code;
        let zones = self.zones(region)?;
        let candidates = self.store.kip_candidates(region, zones.set)?;
        if candidates.is_empty() {
            if self.request.need.regions.contains(code) || self.names_zones() {
                bail!(
                    "{code} has no Linux on-demand prices in USD, and KIP would fall back to \
                     its old data; `ec2db update --region {code}` loads its prices"
                );
            }
            self.gap(Gap::UnpricedRegion, code);
            return Ok(None);
        }
        self.mind_other_currencies(region)?;
        if !region.has_offerings() {
            self.gap(Gap::UncheckedRegion, code);
        }

        self.mind_the_commitment(region)?;

        let required_zones = (zones.needs_every && region.has_offerings()).then_some(zones.set);
        let costs = self.costs(region)?;
        self.omit_unpriced(&candidates, code)?;
        let mut chosen = Vec::new();
        for candidate in &candidates {
            let Some(&cost) = costs.get(&candidate.type_id) else {
                self.omit(&candidate.name, Omission::Filtered, code);
                continue;
            };
            if cost.nonzero().is_none() {
                let error = invalid!(
                    "it makes {} free, and KIP skips a row whose price is 0",
                    candidate.name
                );
                return Err(error.at_setting("discount"));
            }
            if let Some(omission) = self.obstacle(candidate, required_zones) {
                self.omit(&candidate.name, omission, code);
            } else if let Some(row) = self.row(candidate, cost) {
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

    /// What each type that passes the filters costs on demand, by its key.
    fn costs(&self, region: &RegionData) -> Result<BTreeMap<i64, Money>> {
        let Request { need, pricing, .. } = self.request;
        let market = Market::on_demand(Os::Linux);
        let tariff = self.store.tariff(pricing, region, market, Currency::USD)?;
        let search = Search {
            tests: need.constraints().map(|it| &it.test).collect(),
            ..Search::of(tariff, ZoneScope::any_of(region.anywhere()))
        };
        let offers = self.store.offers(&search)?.into_iter();
        Ok(offers
            .filter_map(|it| Some((it.type_id, it.cost?)))
            .collect())
    }

    fn mind_other_currencies(&mut self, region: &RegionData) -> Result<()> {
        let on_demand = Market::on_demand(Os::Linux);
        for ranking in self.store.rankings(region, Os::Linux, None)?.iter() {
            let currency = ranking.currency;
            if currency != Currency::USD && ranking.is_of_market(on_demand) {
                let types = ranking.row_count as usize;
                self.notes.add(ExportNote::OtherCurrency {
                    region: region.code.clone(),
                    currency,
                    types,
                });
            }
        }
        Ok(())
    }

    fn mind_the_commitment(&mut self, region: &RegionData) -> Result<()> {
        let Some(commitment) = self.request.pricing.commitment else {
            return Ok(());
        };
        let market = Market::on_demand(Os::Linux).bought(Purchase::Committed(commitment));
        let rankings = self.store.commitment_rankings(region, Os::Linux, None)?;
        if !rankings
            .iter()
            .any(|ranking| ranking.is_of(market, Currency::USD))
        {
            self.gap(Gap::UncommittedRegion, &region.code);
        }
        Ok(())
    }

    fn names_zones(&self) -> bool {
        let mut names = self
            .request
            .need
            .common
            .zones
            .iter()
            .flat_map(|rule| &rule.names);
        names.any(|name| name != ALL)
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
            self.notes
                .add(ExportNote::Selection(Note::BorrowedZoneNames {
                    region: code.clone(),
                }));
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
        required_zones: Option<ZoneSet>,
    ) -> Option<Omission> {
        if names_a_mac(&candidate.name) {
            return Some(Omission::Mac);
        }
        if boots(candidate).is_some_and(|arch| !self.arches.contains(&arch)) {
            return Some(Omission::OtherArch);
        }
        match required_zones {
            Some(zones) if candidate.zone_bits.unwrap_or_default().covers(zones) => None,
            Some(_) => Some(Omission::MissingFromZones),
            None if candidate.confirmed => None,
            None => {
                self.unconfirmed_rows += 1;
                (!self.request.need.admits_unconfirmed).then_some(Omission::Unconfirmed)
            }
        }
    }

    fn row(&mut self, candidate: &KipCandidate, cost: Money) -> Option<Row> {
        let name = &candidate.name;
        let (Some(_), Some(cpu), Some(memory_bytes)) =
            (boots(candidate), candidate.vcpus, candidate.memory_bytes)
        else {
            self.gap(Gap::UndescribedType, name);
            return None;
        };
        let burstable = candidate.burstable.unwrap_or(false);
        let own_baseline = match burstable {
            true => candidate
                .baseline_millicores
                .map(|millicores| f64::from(millicores) / 1000.0),
            false => Some(cpu.into()),
        };
        let baseline = candidate.kip_baseline.or(own_baseline);
        if baseline.is_none() {
            self.gap(Gap::UnknownBaseline, name);
        }
        let (gpu, supported_gpu_types) = self.gpus(candidate);
        let own_generation = match candidate.current_generation {
            Some(false) => "previous",
            _ => "current",
        };
        self.oldest = Some(
            self.oldest
                .map_or(candidate.as_of, |oldest| oldest.min(candidate.as_of)),
        );
        Some(Row {
            instance_type: name.clone(),
            price: cost.to_f64(),
            spot_price: candidate
                .spot_price
                .map_or(cost, |spot| spot.min(cost))
                .to_f64(),
            memory: candidate
                .kip_memory_gib
                .unwrap_or(memory_bytes as f64 / GIB as f64),
            cpu,
            gpu,
            burstable,
            baseline: baseline.unwrap_or(0.0),
            generation: candidate
                .kip_generation
                .clone()
                .unwrap_or_else(|| own_generation.into()),
            architecture: stated_arch(candidate).map(|arch| {
                if arch == Arch::Arm64 {
                    "arm64"
                } else {
                    "amd64"
                }
            }),
            supported_gpu_types,
        })
    }

    /// The whole cards, in all and by model. KIP never checks a card's maker.
    fn gpus(&mut self, candidate: &KipCandidate) -> (u32, BTreeMap<String, u32>) {
        if has_amd_card(candidate) {
            self.gap(Gap::AmdCard, &candidate.name);
            return (0, BTreeMap::new());
        }
        // A share of a GPU rounds down to none.
        let cards = candidate.gpus.unwrap_or(0.0) as u32;
        let kips_own = candidate
            .kip_gpu_types
            .as_deref()
            .and_then(|json| serde_json::from_str(json).ok());
        let model = candidate.gpu_model.clone().filter(|_| cards > 0);
        let by_model =
            kips_own.unwrap_or_else(|| model.map(|model| (model, cards)).into_iter().collect());
        (cards, by_model)
    }
}

/// KIP's own files name no maker, and g4ad is EC2's one family with AMD cards.
fn has_amd_card(candidate: &KipCandidate) -> bool {
    match &candidate.gpu_maker {
        Some(maker) => maker == "amd",
        None => candidate.name.starts_with("g4ad."),
    }
}

fn stated_arch(candidate: &KipCandidate) -> Option<Arch> {
    Arch::parse(candidate.arch.as_deref()?).ok()
}

/// The old generator kept ARM out of KIP's files, so a type that only such a file describes is x86.
fn boots(candidate: &KipCandidate) -> Option<Arch> {
    let is_from_kip = candidate.source.as_deref() == Some(AttributeSource::Kip.as_str());
    stated_arch(candidate).or(is_from_kip.then_some(Arch::X86_64))
}

/// The cheapest type outside the Standard quota that KIP would prefer for a pod of its size.
fn cheaper_than_standard(chosen: &[Chosen]) -> Option<ExportNote> {
    let is_standard = |chosen: &&Chosen| chosen.candidate.quota.as_deref() == Some(STANDARD_QUOTA);
    let (standard, mut others): (Vec<&Chosen>, Vec<&Chosen>) = chosen.iter().partition(is_standard);
    others.sort_by_key(|other| other.cost);
    others.into_iter().find_map(|other| {
        let is_as_large = |rival: &&&Chosen| {
            rival.row.baseline >= f64::from(other.row.cpu) && rival.row.memory >= other.row.memory
        };
        let best = standard
            .iter()
            .filter(is_as_large)
            .min_by_key(|rival| rival.cost)?;
        let quota = other
            .candidate
            .quota
            .clone()
            .filter(|_| other.cost < best.cost)?;
        Some(ExportNote::OtherQuota {
            name: other.candidate.name.clone(),
            quota,
            standard: (best.candidate.name.clone(), Some(best.cost)),
        })
    })
}
