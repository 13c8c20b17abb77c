//! Every offer that meets a request, for a caller that does the choosing itself.

use std::collections::HashMap;

use super::bind::{Bound, bind};
use super::note::Note;
use super::passes::{Pass, Passes};
use super::select::answer;
use super::trial::Ground;
use crate::catalog::Store;
use crate::error::Result;
use crate::model::{Arch, Capacity, Commitment, Currency, Moment, Money, ZoneSet};
use crate::request::{Credits, Request};

#[derive(Default)]
pub struct Stock {
    pub items: Vec<StockItem>,
    /// By family, the price of a vCPU-hour above a burstable type's baseline.
    pub credit_rates: HashMap<String, Money>,
    /// Those that hold whichever items are chosen.
    pub notes: Vec<Note>,
}

/// One type at one cost.
#[derive(Clone, Copy, Debug)]
pub struct StockItem {
    pub type_id: i64,
    /// As it is launched, even where an on-demand price stands in for that of spot.
    pub capacity: Capacity,
    pub stands_in_for_spot: bool,
    /// Where it can be bought, among the zones asked for.
    pub zones: ZoneSet,
    /// Where the region offers the type; `None` if that is unknown.
    pub offered: Option<ZoneSet>,
    /// After discounts and commitments, and before CPU credits.
    pub cost: Money,
    pub currency: Currency,
    pub as_of: Option<Moment>,
    pub commitment: Option<Commitment>,
    pub upfront: Option<Money>,
}

fn in_region(store: &Store, mut request: Request, region: &str) -> Result<Bound> {
    request.need.regions = vec![region.into()];
    request.pricing.credits = Some(Credits::Ignore);
    request.listing = Default::default();
    request.listing.limit = Some(1);
    bind(store, request)
}

/// Those of a selection's notes that hold whichever of its matches is chosen.
pub fn notes(store: &Store, request: Request, region: &str) -> Result<Vec<Note>> {
    let mut notes = answer(store, in_region(store, request, region)?, region)?.notes;
    notes.retain(holds_for_any_choice);
    Ok(notes)
}

/// The offers in one region.
pub fn stock(store: &Store, request: Request, region: &str) -> Result<Stock> {
    let mut stock = Stock {
        notes: notes(store, request.clone(), region)?,
        ..Stock::default()
    };
    let Bound { request, .. } = in_region(store, request, region)?;
    let ground = Ground {
        store,
        default_region: region,
    };
    let settled = ground.settle(&request, Arch::X86_64)?;
    for pass in &Passes::of(store, &settled.request, &settled.regions)?.list {
        stock.credit_rates = store.credit_rates(&pass.search.tariff)?;
        stock.items.extend(items(store, pass)?);
    }
    if let Some(max) = request.pricing.max_price {
        stock.items.retain(|item| item.cost <= max);
    }
    store.check_unchanged()?;
    Ok(stock)
}

fn items(store: &Store, pass: &Pass) -> Result<Vec<StockItem>> {
    let tariff = &pass.search.tariff;
    let capacity = pass.launched_as();
    let mut items = Vec::new();
    for offer in store.offers(&pass.search)? {
        let Some(cost) = offer.cost else { continue };
        let committed = store.commitment_context(tariff, offer.type_id)?;
        items.push(StockItem {
            type_id: offer.type_id,
            capacity,
            stands_in_for_spot: pass.stands_in_for_spot,
            zones: offer.zones,
            offered: offer.offered,
            cost,
            currency: tariff.currency,
            as_of: offer.as_of,
            commitment: tariff.commitment.filter(|_| committed.is_some()),
            upfront: committed.and_then(|context| context.upfront),
        });
    }
    Ok(items)
}

fn holds_for_any_choice(note: &Note) -> bool {
    note.is_shortfall()
        || matches!(
            note,
            Note::Document(_)
                | Note::Input(_)
                | Note::UnknownValue { .. }
                | Note::UnmatchedGlob { .. }
                | Note::UncheckedZone { .. }
                | Note::UnavailableZone { .. }
                | Note::RegionPlaceholder { .. }
                | Note::Caveat { .. }
                | Note::OtherCurrency { .. }
                | Note::InterruptionWithoutSpot
                | Note::BorrowedZoneNames { .. }
                | Note::NothingFits(_)
                | Note::OnlyUnpriced(_)
                | Note::LeftOut { .. }
                | Note::DedicatedFee
                | Note::StalePrices { .. }
                | Note::StaleBands { .. }
        )
}
