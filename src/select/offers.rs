//! The offers that meet a request, for commands that do the choosing themselves.

use std::sync::Arc;

use super::answer::select;
use super::bind::Bound;
use super::candidate::Candidate;
use super::implied;
use super::losses::RunningType;
use super::notes::{self, *};
use super::passes::Passes;
use super::selector::Selector;
use crate::catalog::{RegionData, Store, TypeFacts};
use crate::error::{Result, Spelling};
use crate::model::note::Note;
use crate::model::{Arch, Attribute, Capacity, Commitment, Currency, Moment, Money, ZoneSet};
use crate::request::{Request, RunningNode};

/// Which of the offers that meet a request are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// The one that would head a selection.
    Best,
    /// Each type at its best offer, in the order of a selection.
    EachType,
    /// Every offer that has a cost, in no order. A spot type has one for each price in its zones.
    EachPrice,
}

/// One type at one cost.
#[derive(Clone, Debug)]
pub struct MatchingOffer {
    pub type_id: i64,
    pub facts: Arc<TypeFacts>,
    pub region: Arc<RegionData>,
    /// As it is launched, even where an on-demand price stands in for that of spot.
    pub capacity: Capacity,
    pub stands_in_for_spot: bool,
    /// Where it can be bought, among the zones asked for.
    pub zones: ZoneSet,
    /// Where the region offers the type; `None` if that is unknown.
    pub offered: Option<ZoneSet>,
    /// After discounts and commitments, and with CPU credits for `load_millicores`.
    pub cost: Option<Money>,
    pub load_millicores: i64,
    pub currency: Currency,
    pub as_of: Option<Moment>,
    pub commitment: Option<Commitment>,
    pub upfront: Option<Money>,
    /// The pod asks for no resources, and gets KIP's default type.
    pub is_default_type: bool,
}

/// The request must have been through [`super::bind`].
pub fn offers(
    store: &Store,
    request: &Request,
    default_region: &str,
    wanted: Wanted,
) -> Result<Vec<MatchingOffer>> {
    let selector = Selector::new(store, default_region);
    let resolved = selector.resolve(request, Arch::X86_64)?;
    let passes = Passes::of(store, &resolved.request, &resolved.regions)?;
    let max_cost = request.pricing.max_price;
    let mut candidates = Vec::new();
    if wanted == Wanted::EachPrice {
        let is_affordable = |cost| max_cost.is_none_or(|max| cost <= max);
        for pass in &passes.list {
            for offer in store.offers(&pass.search)? {
                if offer.cost.is_some_and(is_affordable) {
                    candidates.push(Candidate::of(store, offer, pass)?);
                }
            }
        }
    } else {
        let rows = (wanted == Wanted::Best).then_some(1);
        let shortlist = selector.rank(&resolved.request, &passes, rows, max_cost)?;
        candidates = shortlist.kept;
        candidates.truncate(rows.unwrap_or(usize::MAX));
    }
    let matching = |candidate: Candidate| {
        let (offer, pass) = (candidate.offer, candidate.pass);
        let tariff = &pass.search.tariff;
        MatchingOffer {
            type_id: offer.type_id,
            facts: candidate.facts,
            region: pass.shared_region.clone(),
            capacity: pass.launched_as(),
            stands_in_for_spot: pass.stands_in_for_spot,
            zones: offer.zones,
            offered: offer.offered,
            cost: offer.cost,
            load_millicores: tariff.load_millicores,
            currency: tariff.currency,
            as_of: offer.as_of,
            commitment: tariff.commitment_of(&offer),
            upfront: offer.upfront,
            is_default_type: resolved.default_type_fits == Some(true),
        }
    };
    Ok(candidates.into_iter().map(matching).collect())
}

/// The notes of a selection that stay true whichever of its offers the caller chooses.
pub fn notes_on_offers(store: &Store, mut bound: Bound, default_region: &str) -> Result<Vec<Note>> {
    let mut notes = std::mem::take(&mut bound.notes).into_vec();
    bound.request.listing = Default::default();
    bound.request.listing.limit = Some(1);
    bound.request.listing.shows_no_list = true;
    let on_the_search = [
        INTERRUPTION_WITHOUT_SPOT,
        NOTHING_FITS,
        ONLY_UNPRICED,
        LEFT_OUT_UNPRICED,
        LEFT_OUT_WITHOUT_SPOT,
        LEFT_OUT_UNCONFIRMED,
        LEFT_OUT_WITHOUT_BAND,
    ];
    for note in select(store, bound, default_region, Spelling::LATER)?.note_details {
        let is_on_the_search = on_the_search.iter().any(|code| note.is(*code));
        // How many values the offers have says nothing about the few that are chosen.
        let is_shortfall = note.is_shortfall() && !note.is(TOO_FEW_VALUES);
        if is_shortfall || is_on_the_search || notes::is_about_the_region(&note) {
            notes.push(note);
        }
    }
    Ok(notes)
}

/// Whether enough is known of a type to promise that another has all that it has.
pub fn can_be_replaced(store: &Store, name: &str) -> Result<bool> {
    Ok(RunningType::of(store, name)?.is_known())
}

/// `request`, asking besides for the size, architecture, chips, disks and EFA of a type.
/// A condition that it already has on one of these takes that one's place.
pub fn as_replacement(store: &Store, request: &Request, name: &str) -> Result<Request> {
    let mut replacing = request.clone();
    replacing.pricing.replace = Some(RunningNode {
        instance_type: name.into(),
        capacity: Capacity::OnDemand,
    });
    let mut spelt_out = implied::spell_out(store, &replacing)?.into_owned();
    // The caller knows what the machine costs, and judges the losses itself.
    spelt_out.pricing.replace = None;
    Ok(spelt_out)
}

/// The columns in which an offer's type falls short of the type that it replaces.
pub fn losses(store: &Store, replaced: &str, offer: &MatchingOffer) -> Result<Vec<&'static str>> {
    let running = RunningType::of(store, replaced)?;
    let lost = running.losses(store, &offer.facts, offer.load_millicores)?;
    Ok(lost.into_iter().map(Attribute::column).collect())
}
