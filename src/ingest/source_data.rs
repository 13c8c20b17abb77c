//! Collecting what one source holds.

use std::collections::BTreeMap;

use super::notes::{self, FUTURE_DATE, NEW_REGION, OWN_DATE, Skip};
use crate::error::Result;
use crate::limits::check_row_count;
use crate::model::note::{Note, flag};
use crate::model::words::Notes;
use crate::model::{
    Content, Grain, Listed, Market, Meter, Moment, Money, Os, PriceSet, Purchase, Region, Slice,
    SourceKey, SourceKind, Tenancy, TypeName, ZoneRef,
};

/// The prices that are loaded only on request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExtraPrices {
    /// Reserved terms and Savings Plans.
    pub commitments: bool,
    /// The prices of dedicated instances.
    pub dedicated: bool,
    /// The prices of Dedicated Hosts, which are those of Macs.
    pub hosts: bool,
}

impl ExtraPrices {
    /// Adds what it takes to load the prices of `key`.
    pub(crate) fn include(&mut self, key: &SourceKey) {
        self.hosts |= key.kind == SourceKind::HostPrices;
        self.commitments |= key.kind == SourceKind::FargateSavingsPlanPrices;
        if let Some(market) = key.markets().next() {
            self.commitments |= market.purchase.commitment().is_some();
            self.dedicated |= market.tenancy == Tenancy::Dedicated;
        }
    }

    pub(super) fn admits(self, tenancy: Tenancy) -> bool {
        self.dedicated || tenancy == Tenancy::Shared
    }
}

/// What the user says about a source, for where the source itself is silent.
#[derive(Clone, Default)]
pub struct Hints {
    pub origin: String,
    pub date: Option<Moment>,
    pub now: Moment,
    pub region: Option<Region>,
    /// If empty: Linux from an offer file, and every system from the rest.
    pub systems: Vec<Os>,
    pub extra: ExtraPrices,
    /// The zone names are not those of the user's account.
    pub other_account: bool,
}

impl Hints {
    pub fn new(origin: impl Into<String>, now: Moment) -> Self {
        Self {
            origin: origin.into(),
            now,
            ..Self::default()
        }
    }

    pub(super) fn wants(&self, os: Os) -> bool {
        self.systems.is_empty() || self.systems.contains(&os)
    }

    /// As [`Self::wants`], for a file that lists every system, of which only Linux loads unasked.
    pub(super) fn wants_of_all(&self, os: Os) -> bool {
        self.systems.contains(&os) || self.systems.is_empty() && os == Os::Linux
    }

    pub(super) fn wants_spot(&self, os: Os) -> bool {
        os.spot_name().is_some() && self.wants(os)
    }
}

/// The prices that a source has listed so far. Every format collects them here.
#[derive(Default)]
pub(super) struct PriceSets {
    sets: BTreeMap<SourceKey, PriceSet>,
    rows: usize,
    /// The source lists every price of each set.
    pub is_whole: bool,
    /// The date that the source states.
    pub date: Option<Moment>,
    pub version: Option<String>,
}

impl PriceSets {
    pub fn whole() -> Self {
        Self {
            is_whole: true,
            ..Self::default()
        }
    }

    pub fn set(&mut self, key: SourceKey) -> &mut PriceSet {
        self.sets.entry(key).or_default()
    }

    /// A price without a zone holds in the whole region.
    pub fn add(
        &mut self,
        region: &Region,
        market: Market,
        (name, zone): (TypeName, Option<ZoneRef>),
        listed: Listed,
    ) -> Result<()> {
        let grain = zone.as_ref().map_or(Grain::Region, |_| Grain::Zone);
        let key = SourceKey::of_prices(region, market, grain);
        let set = self.sets.entry(key).or_default();
        let prices = set.by_type.entry(market).or_default();
        let before = prices.len();
        prices.entry((name, zone)).or_default().merge(listed);
        self.rows += prices.len() - before;
        check_row_count(self.rows)
    }

    /// Adds the times at which a spot price was seen. The sets take the latest as their date.
    pub fn add_sightings(
        &mut self,
        region: &Region,
        market: Market,
        offer: (TypeName, Option<ZoneRef>),
        samples: &[(Moment, Money)],
    ) -> Result<()> {
        self.date = self.date.max(samples.iter().map(|(at, _)| *at).max());
        let grain = offer.1.as_ref().map_or(Grain::Region, |_| Grain::Zone);
        let set = self.set(SourceKey::of_prices(region, market, grain));
        set.ends_at_last_change = true;
        let samples = samples.iter().map(|(at, amount)| [at.0, amount.0]);
        set.changes.extend(offer, samples)
    }

    pub fn add_of_family(&mut self, key: SourceKey, family: &str, listed: Listed) -> Result<()> {
        let prices = &mut self.set(key).by_family;
        prices.entry(family.into()).or_default().merge(listed);
        check_row_count(prices.len())
    }

    /// Adds the price of each unit above so many.
    pub fn add_tier(
        &mut self,
        region: &Region,
        (meter, purchase): (Meter, Purchase),
        above: u64,
        listed: Listed,
    ) -> Result<()> {
        let mut key = SourceKey::of_product(region, meter.product);
        if purchase != Purchase::OnDemand {
            key.kind = SourceKind::FargateSavingsPlanPrices;
        }
        let starts = meter.tier_starts().unwrap_or_default();
        let meters = &mut self.set(key).by_meter;
        let tiers = meters.entry((meter, purchase)).or_default();
        // A missing tier would pass for free, or for the price of the one below it.
        if starts.len() > 1 {
            for start in starts {
                tiers.entry(*start).or_insert(Listed::Incomplete);
            }
        }
        tiers.entry(above).or_default().merge(listed);
        check_row_count(tiers.len())?;
        check_row_count(meters.len())
    }
}

/// What one source held.
#[derive(Default)]
pub struct SourceData {
    pub(super) hints: Hints,
    pub slices: Vec<Slice>,
    pub(super) notes: Notes<Note>,
    skipped: BTreeMap<Skip, usize>,
    /// Some of it had no date and took the present one.
    pub is_dated_now: bool,
}

impl SourceData {
    pub(super) fn new(hints: Hints) -> Self {
        Self {
            hints,
            ..Self::default()
        }
    }

    pub(super) fn skip(&mut self, reason: Skip) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    /// Skips a row, for a function that returns `None` for such a row.
    pub(super) fn skipped<T>(&mut self, reason: Skip) -> Result<Option<T>> {
        self.skip(reason);
        Ok(None)
    }

    /// Adds a slice of the date that the source states, else the user's, else now.
    pub(super) fn push(
        &mut self,
        key: SourceKey,
        content: Content,
        stated: Option<Moment>,
    ) -> &mut Slice {
        let Hints { date, now, .. } = self.hints;
        match (stated, date) {
            (Some(stated), Some(given)) if stated.date() != given.date() => {
                let message = format!(
                    "it carries its own date, so {} does not apply",
                    flag("date")
                );
                self.notes.add(OWN_DATE.note(message))
            }
            (None, None) => self.is_dated_now = true,
            _ => {}
        }
        let as_of = stated.or(date).unwrap_or(now);
        if now.0.saturating_add(86_400) < as_of.0 {
            self.notes.add(FUTURE_DATE.note(format!(
                "{as_of} is in the future, so these rows will outrank updates until then"
            )));
        }
        if let Some(region) = &key.region
            && let Some(meant) = region.likely_meant()
        {
            let message = format!(
                "{region} is no region that ec2db knows, but is loaded; did you mean '{meant}'?"
            );
            self.notes.add(NEW_REGION.note(message).about([region]));
        }
        let index = self.slices.len();
        self.slices.push(Slice {
            key,
            origin: self.hints.origin.clone(),
            as_of,
            version: None,
            is_whole: false,
            content,
        });
        &mut self.slices[index]
    }

    pub(super) fn push_prices(&mut self, prices: PriceSets) {
        for (key, set) in prices.sets {
            self.notes.extend(notes::prices_in_doubt(&key, &set));
            let slice = self.push(key, Content::Prices(set), prices.date);
            slice.is_whole = prices.is_whole;
            slice.version = prices.version.clone().filter(|_| prices.is_whole);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.slices.is_empty()
    }

    /// The last of them says what was skipped.
    pub fn into_notes(mut self) -> Vec<Note> {
        if !self.skipped.is_empty() {
            self.notes.add(notes::rows_skipped(&self.skipped));
        }
        self.notes.into_vec()
    }
}
