//! One request, from start to answer.

use super::answer::{Answer, MatchCount};
use super::bind::{Bound, bind};
use super::explain::{Inquiry, checks, empty, rows, verdict};
use super::note::Note;
use super::passes::Passes;
use super::scope::Dated;
use super::trial::{self, Ground};
use super::{flexible, matches, scope};
use crate::catalog::Store;
use crate::error::Result;
use crate::model::Arch;
use crate::model::words::Notes;
use crate::request::Request;

pub fn select(store: &Store, request: Request, default_region: &str) -> Result<Answer> {
    answer(store, bind(store, request)?, default_region)
}

pub fn answer(store: &Store, bound: Bound, default_region: &str) -> Result<Answer> {
    let Bound { request, notes } = bound;
    let answer = search(
        Ground {
            store,
            default_region,
        },
        &request,
        notes,
    );
    // What was read from a file that changed under us means nothing, not even an error.
    store.check_unchanged()?;
    answer.map_err(|error| request.blame(error))
}

/// How many matches settle the answer; `None` where something looks at all of them.
fn wanted(Request { need, listing, .. }: &Request) -> Option<usize> {
    let judges_named_types =
        !need.named_types.is_empty() && (listing.is_strict || !listing.is_quiet);
    let needs_all =
        listing.is_set || listing.counts_all || listing.why.is_some() || judges_named_types;
    listing.row_limit().filter(|_| !needs_all)
}

fn search(ground: Ground, asked: &Request, mut notes: Notes<Note>) -> Result<Answer> {
    let store = ground.store;
    let settled = ground.settle(asked, Arch::X86_64)?;
    let (request, regions) = (&*settled.request, &settled.regions);
    let Request {
        pricing, listing, ..
    } = request;
    scope::check_commitments(store, pricing, regions)?;
    let passes = Passes::of(store, request, regions)?;
    let ranked = trial::ranked(store, request, &passes, wanted(request))?;

    let candidates = ranked.shortlist.kept.as_slice();
    let listed = &candidates[..listing
        .row_limit()
        .unwrap_or(usize::MAX)
        .min(candidates.len())];
    let oldest_price = listed
        .iter()
        .filter_map(|candidate| candidate.offer.as_of)
        .min();
    let oldest_price = oldest_price.or(passes.newest_price);
    if let Some(oldest) = oldest_price {
        scope::check_age(pricing, regions, Dated::Prices, oldest)?;
    }
    if let Some(oldest) = passes.oldest_bands {
        scope::check_age(pricing, regions, Dated::Bands, oldest)?;
    }
    let found = matches::rows(store, request, listed)?;

    let inquiry = Inquiry {
        ground,
        asked,
        settled: &settled,
        passes: &passes,
        ranked: &ranked,
    };
    let wants_notes = !listing.is_quiet;
    if candidates.is_empty() {
        empty::check_data(&inquiry)?;
    }
    if wants_notes {
        notes.extend(rows::on_the_search(&inquiry)?);
    }
    if wants_notes && candidates.is_empty() {
        notes.extend(empty::explain(&inquiry)?);
    }
    if wants_notes || listing.is_strict {
        notes.extend(checks::on_named_types(&inquiry)?);
    }
    let unmet_min_values = checks::on_min_values(&inquiry)?;
    let falls_short = passes.lacks_commitment() || notes.iter().any(Note::is_shortfall);
    let fails_strictly = listing.is_strict && falls_short;
    let is_satisfied = !candidates.is_empty() && unmet_min_values.is_empty() && !fails_strictly;
    if wants_notes {
        notes.extend(settled.note.clone());
        notes.extend(flexible::on_architectures(request, &found.matches));
        notes.extend(unmet_min_values);
        notes.extend(rows::on_the_matches(&inquiry, listed, &found.matches)?);
        notes.extend(found.note);
        notes.extend(oldest_price.and_then(|oldest| scope::staleness(pricing, regions, oldest)));
        notes.extend(fails_strictly.then_some(Note::StrictFailed));
    }

    Ok(Answer {
        subject: asked.subject.clone(),
        matches: found.matches,
        match_count: listing
            .counts_all
            .then(|| MatchCount::of(candidates.iter().map(|it| it.offer.cost.is_some()))),
        is_satisfied,
        regions: regions.iter().map(|region| region.code.clone()).collect(),
        os: pricing.os.unwrap_or_default(),
        tenancy: pricing.tenancy,
        oldest_price,
        template_node: listing
            .has_template_node
            .then(|| matches::template_node(candidates))
            .flatten(),
        verdict: listing
            .why
            .as_deref()
            .map(|name| verdict::on(&inquiry, name))
            .transpose()?,
        notes: if wants_notes {
            empty::without_echoes(notes.into_vec())
        } else {
            Vec::new()
        },
    })
}
