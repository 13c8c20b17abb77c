//! One request, from start to answer.

use super::bind::Bound;
use super::candidate::Candidate;
use super::explain::{Outcome, checks, empty, rows, why};
use super::losses::loss_words;
use super::notes::{self, LEFT_OUT_UNPRICED, NO_PRICES, ONLY_UNPRICED, STALE_PRICES, TRADE_OFFS};
use super::passes::Passes;
use super::row::Match;
use super::scope::{self, Dated};
use super::selection::{Context, MatchCount, Selection};
use super::selector::Selector;
use super::{fields, matches, summary};
use crate::catalog::Store;
use crate::error::{Result, Spelling};
use crate::model::note::{Note, flag, messages, spell};
use crate::model::{Arch, Moment};
use crate::request::Request;

/// `spelling` is how the reader of the notes writes a setting.
pub fn select(
    store: &Store,
    Bound { request, notes }: Bound,
    default_region: &str,
    spelling: Spelling,
) -> Result<Selection> {
    let selector = Selector::new(store, default_region);
    run(selector, &request, notes.into_vec(), spelling).map_err(|error| request.blame(error))
}

/// How many of the cheapest matches the search must find; `None` if the answer needs all of them.
fn wanted(request: &Request) -> Option<usize> {
    let listing = &request.listing;
    let judges_named_types =
        !request.need.named_types.is_empty() && (listing.is_strict || !listing.is_quiet);
    let needs_all = listing.is_set
        || listing.counts_up_to.is_some()
        || listing.why.is_some()
        || judges_named_types;
    request.row_limit().filter(|_| !needs_all)
}

fn within_limit<'a, 'b>(request: &Request, all: &'b [Candidate<'a>]) -> &'b [Candidate<'a>] {
    &all[..request.row_limit().unwrap_or(usize::MAX).min(all.len())]
}

fn run(
    selector: Selector,
    asked: &Request,
    mut notes: Vec<Note>,
    spelling: Spelling,
) -> Result<Selection> {
    let store = selector.store;
    let resolved = selector.resolve(asked, Arch::X86_64)?;
    let (request, regions) = (&*resolved.request, &resolved.regions);
    let (pricing, listing) = (&request.pricing, &request.listing);
    scope::check_commitments(store, pricing, regions)?;
    let passes = Passes::of(store, request, regions)?;
    let shortlist = selector.rank(request, &passes, wanted(request), None)?;

    let candidates = shortlist.kept.as_slice();
    let listed = within_limit(request, candidates);
    let trade_offs = shortlist.cheaper_trade_offs();
    let shown = [listed, within_limit(request, &trade_offs)];
    let dates = shown.iter().copied().flatten().map(|it| it.offer.as_of);
    let oldest_price = dates.flatten().min().or(passes.newest_price);
    if let Some(oldest) = oldest_price {
        scope::check_age(pricing, regions, Dated::Prices, oldest)?;
    }
    if let Some(oldest) = passes.oldest_bands {
        scope::check_age(pricing, regions, Dated::Bands, oldest)?;
    }
    let mut on_dates = None;
    let mut found = matches::rows(store, request, listed, &mut on_dates)?;
    let mut trade_offs = matches::rows(store, request, shown[1], &mut None)?;
    fields::fill(store, request, listed, &mut found)?;
    fields::fill(store, request, shown[1], &mut trade_offs)?;

    let outcome = Outcome {
        selector: Selector {
            is_for_a_note: true,
            ..selector
        },
        asked,
        resolved: &resolved,
        passes: &passes,
        shortlist: &shortlist,
    };
    let wants_notes = !listing.is_quiet;
    if candidates.is_empty() {
        empty::check_data(&outcome)?;
    }
    // Every shortfall is found even where no note is shown, so that quiet disarms no check.
    if wants_notes || listing.is_strict {
        notes.extend(rows::on_the_search(&outcome));
        if wants_notes && candidates.is_empty() {
            notes.extend(empty::explain(&outcome)?);
        }
        notes.extend(checks::on_named_types(&outcome)?);
    }
    let too_few_values = checks::on_min_values(&outcome)?;
    let fails_strictly = listing.is_strict && notes.iter().any(Note::is_shortfall);
    let satisfied = !candidates.is_empty() && too_few_values.is_empty() && !fails_strictly;

    let is_stale = |oldest: &Moment| wants_notes && pricing.as_of.is_none() && oldest.is_stale();
    let stale = oldest_price.filter(is_stale);
    let stale = stale.map(|oldest| (oldest, scope::refresh(pricing, regions)));
    if wants_notes {
        notes.extend(resolved.note.clone());
        notes.extend(too_few_values);
        notes.extend(on_trade_offs(&trade_offs));
        notes.extend(rows::on_the_matches(&outcome, listed, &found)?);
        notes.extend(on_dates);
        if let Some((oldest, refresh)) = &stale {
            notes.push(notes::stale_prices(*oldest, refresh));
        }
        if fails_strictly {
            notes.push(notes::strict_failed());
        }
        drop_repeats(&mut notes);
    } else {
        notes.clear();
    }

    let subject = asked.subject.as_ref();
    let rules = subject.and_then(|subject| subject.sized_by);
    let verdict = |name| Ok(spell(why::verdict(&outcome, name)?, spelling));
    let why: Option<Result<String>> = listing.why.as_deref().map(verdict);
    let notes = Vec::from_iter(notes.into_iter().map(|note| note.spelled(spelling)));
    let has_cost = candidates.iter().map(|it| it.offer.cost.is_some());
    Ok(Selection {
        name: subject.and_then(|subject| subject.name.clone()),
        kind: subject.map(|subject| subject.kind.clone()),
        namespace: subject.and_then(|subject| subject.namespace.clone()),
        rules: rules.map(|rules| <&str>::from(rules).into()),
        notes: messages(&notes),
        note_details: notes,
        matches: found,
        trade_offs,
        satisfied,
        regions: regions.iter().map(|region| region.code.clone()).collect(),
        os: pricing.os.unwrap_or_default().as_str().into(),
        tenancy: pricing.tenancy.as_str().into(),
        price_as_of: oldest_price.and_then(Moment::date),
        template_node: matches::template_node(request, candidates),
        why: why.transpose()?,
        context: Context {
            subject: asked.subject.clone(),
            columns: listing.columns.clone(),
            asks: listing.columns.is_one_row.then(|| summary::of(&asked.need)),
            is_set: asked.lists_all(),
            is_quiet: listing.is_quiet,
            match_count: listing
                .counts_up_to
                .map(|most| MatchCount::of(has_cost.take(most))),
            stale,
        },
    })
}

/// Lists of names and CSV leave the trade-offs out, so a note tells of them.
fn on_trade_offs(trade_offs: &[Match]) -> Option<Note> {
    let first = trade_offs.first()?;
    let (name, losses) = (&first.instance_type, loss_words(first.loses.as_ref()?));
    let message = format!(
        "cheaper types that lose something are no matches, such as {name} ({losses}); \
         {} with the running type ranks them too",
        flag("like")
    );
    let names = trade_offs.iter().map(|it| &it.instance_type);
    Some(TRADE_OFFS.note(message).about(names))
}

/// Drops repeated notes. If the only types that fit are unpriced, that note also replaces the
/// others about prices, since one command mends them all.
fn drop_repeats(notes: &mut Vec<Note>) {
    let lacks_only_prices = notes.iter().any(|note| note.is(ONLY_UNPRICED));
    for note in std::mem::take(notes) {
        let is_on_prices =
            note.is(LEFT_OUT_UNPRICED) || note.is(NO_PRICES) || note.is(STALE_PRICES);
        let is_said = notes.contains(&note) || (lacks_only_prices && is_on_prices);
        if !is_said {
            notes.push(note);
        }
    }
}
