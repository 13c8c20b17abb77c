//! From machines, groups and pods to charges.

mod extras;
mod groups;
mod pods;

pub use pods::chooses_hardware;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::charge::{Charge, Gap, Item, Machine, Product};
use super::notes;
use super::pools;
use super::prices::{Basis, Candidate, Prices};
use super::settings::BillSettings;
use crate::catalog::Store;
use crate::error::Result;
use crate::extras::ExtraPricer;
use crate::input::machines::notes::{CAPACITY_ASSUMED, SYSTEM_ASSUMED};
use crate::input::machines::{Description, Lot, Machines, Stage};
use crate::model::note::Note;
use crate::model::{Capacity, Expense, Os, Tenancy, ZoneRef};
use crate::request::Request;
use crate::select::{self, MatchingOffer, Wanted};

pub struct LinePricer<'a> {
    store: &'a Store,
    settings: &'a BillSettings<'a>,
    prices: Prices<'a>,
    extra_prices: ExtraPricer<'a>,
}

impl<'a> LinePricer<'a> {
    pub fn new(store: &'a Store, settings: &'a BillSettings) -> Self {
        Self {
            store,
            settings,
            prices: Prices::new(store, &settings.asked.pricing),
            extra_prices: ExtraPricer::new(store, &settings.asked.pricing),
        }
    }

    /// Adds the charges for some machines, and for what they are launched with.
    pub fn machines(&mut self, machines: &Machines, charges: &mut Vec<Charge>) -> Result<()> {
        let settings = self.settings;
        let Machines {
            description,
            lot,
            occupancy,
        } = machines;
        let region = description.region.as_ref();
        let region = region.map_or(settings.region.as_str(), |region| region.as_str());
        let mut candidate = self.candidate(
            region,
            &description.zones,
            description.os,
            description.tenancy,
        );
        candidate.machine.capacity = description.capacity.or(candidate.machine.capacity);
        candidate.load_millicores = occupancy.as_ref().map_or(0, |it| it.load_millicores);
        let mut charge = self.blank(description, &candidate);
        charge.occupancy.clone_from(occupancy);
        charge.lacks_disks = description.disks.is_none();
        match lot {
            Lot::Fixed {
                instance_type,
                count,
            } => {
                candidate.machine.instance_type = Some(instance_type.to_string());
                candidate.count = *count;
                let is_offered = self.price(&mut charge, &[&candidate])?;
                // Zone names differ by account, so a machine that runs there outweighs the catalog.
                let has_zone_name = description
                    .zones
                    .iter()
                    .any(|it| matches!(it, ZoneRef::Name(_)));
                if !is_offered && (description.stage == Stage::Planned || !has_zone_name) {
                    charge.notes.push(notes::not_offered());
                }
            }
            Lot::Choice {
                options,
                units,
                allocation,
            } => {
                candidate.count = *units;
                self.group(&mut charge, &candidate, options, *allocation)?;
                let names = lot.named_types();
                charge.digest = if names.len() == options.len() {
                    digest_of(names.iter().map(|name| name.as_str()))
                } else {
                    description.digest
                };
            }
            Lot::Unpriced {
                reason,
                instance_type,
                count,
            } => {
                candidate.machine.instance_type = instance_type.as_ref().map(ToString::to_string);
                candidate.machine.capacity = description.capacity;
                charge.item.product = Product::Machine(candidate.machine);
                charge.count = *count;
                charge.price = Err(Gap::Input(reason.clone()));
                charge.digest = description.digest;
            }
            Lot::Conflict { records } => {
                charges.extend(self.most_expensive(records)?);
                return Ok(());
            }
        }

        let is_settled = |note: &Note| {
            (note.is(SYSTEM_ASSUMED) && settings.asked.pricing.os.is_some())
                || (note.is(CAPACITY_ASSUMED) && settings.default_capacity().is_some())
        };
        let unsettled = description.notes.iter().filter(|note| !is_settled(note));
        charge.notes.extend(unsettled.cloned());
        if description.region.is_none() && !settings.names_region() {
            charge.notes.push(notes::region_assumed(region));
        }
        if charge.price.is_err() {
            charge.notes.retain(Note::is_shortfall);
        }
        charges.extend(self.extras_of(&charge, description)?);
        charges.push(charge);
        Ok(())
    }

    fn blank(&self, owner: &Description, candidate: &Candidate) -> Charge {
        let product = Product::Machine(candidate.machine.clone());
        Charge {
            zones: candidate.zones.clone(),
            lacks_disks: true,
            ..Charge::of(Item::new(
                owner,
                product,
                candidate.region,
                &self.settings.tags,
            ))
        }
    }

    /// A record that lacks a price counts as the most expensive. Of two equal ones, the first wins.
    fn most_expensive(&mut self, records: &[Vec<Machines>]) -> Result<Vec<Charge>> {
        let mut priced = Vec::new();
        for record in records.iter().rev() {
            let mut charges = Vec::new();
            for machines in record {
                self.machines(machines, &mut charges)?;
            }
            priced.push(charges);
        }
        let cost = |charges: &Vec<Charge>| {
            let running = charges.iter().filter(|charge| charge.count != Some(0));
            let highs = running
                .clone()
                .filter_map(Charge::monthly)
                .map(|it| it.high);
            (
                running.clone().any(Charge::lacks_cost),
                highs.sum::<Expense>(),
            )
        };
        Ok(priced.into_iter().max_by_key(cost).unwrap_or_default())
    }

    /// Machines of no type yet. The settings stand for what the input does not say.
    fn candidate<'r>(
        &self,
        region: &'r str,
        zones: &[ZoneRef],
        os: Option<Os>,
        tenancy: Option<Tenancy>,
    ) -> Candidate<'r> {
        let settings = self.settings;
        let mut zones = BTreeSet::from_iter(zones.iter().map(|zone| zone.as_str().into()));
        if zones.is_empty() {
            zones.extend(settings.default_zones(region).cloned());
        }
        let machine = Machine {
            instance_type: None,
            capacity: Some(settings.default_capacity().unwrap_or(Capacity::OnDemand)),
            os: os.or(settings.asked.pricing.os).unwrap_or_default(),
            tenancy: tenancy.unwrap_or(settings.asked.pricing.tenancy),
        };
        Candidate {
            machine,
            region,
            zones,
            count: 0,
            load_millicores: 0,
        }
    }

    /// Makes the charge that of the median pool among the candidates, or gives it the reason why
    /// the first has no price. Returns false if the catalog knows that none of them can launch.
    fn price(&mut self, charge: &mut Charge, candidates: &[&Candidate]) -> Result<bool> {
        let basis = Basis::Own(self.settings.commitment_for(charge.item.hours));
        let mut quotes = Vec::new();
        for candidate in candidates {
            quotes.push((*candidate, self.prices.quote(candidate, basis)?));
        }
        let priced = quotes.iter();
        let priced = priced.filter_map(|(it, quote)| Some((*it, quote.as_ref().ok()?)));
        let Some(median) = pools::median(priced.clone()) else {
            if let Some((candidate, Err(gap))) = quotes.first() {
                describe(charge, candidate);
                charge.price = Err(gap.clone());
            }
            return Ok(true);
        };
        describe(charge, median.candidate);
        let hourly = median.candidate.hourly(&median.price);
        charge.price = Ok(median.price);
        charge.below = hourly - median.low;
        charge.above = median.high - hourly;
        if candidates.len() > 1 {
            charge.notes.push(notes::open_type());
        } else if median.low != median.high {
            charge.notes.push(notes::open_zone());
        }
        Ok(priced.into_iter().any(|(_, quoted)| quoted.is_offered))
    }

    fn choices(
        &mut self,
        charge: &mut Charge,
        request: Request,
        wanted: Wanted,
    ) -> Result<Vec<MatchingOffer>> {
        let bound = select::bind(self.store, request)?;
        let notes = bound.notes.into_vec().into_iter();
        // The notes about the settings are given once, for the whole bill.
        let own = notes.filter(|note| !self.settings.notes.contains(note));
        charge.notes.extend(own);
        let choices = select::offers(self.store, &bound.request, &self.settings.region, wanted);
        choices.map_err(|error| bound.request.blame(error))
    }
}

pub fn digest_of(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.into_iter().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}

/// Makes the charge one for the candidate's machines.
fn describe(charge: &mut Charge, candidate: &Candidate) {
    charge.item.product = Product::Machine(candidate.machine.clone());
    charge.item.region = candidate.region.into();
    charge.zones.clone_from(&candidate.zones);
    charge.count = Some(candidate.count);
}
