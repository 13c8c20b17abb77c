//! From candidates to the rows of an answer.

use super::candidate::Candidate;
use super::losses::RunningType;
use super::notes::FAR_APART_PRICES;
use super::row::{Match, TemplateNode};
use crate::catalog::Store;
use crate::error::Result;
use crate::model::note::Note;
use crate::model::{Capacity, Moment, Money, ZoneSet};
use crate::request::{Credits, Request};

/// Without the columns that the request adds. Where a saving compares prices of far-apart dates,
/// `note` says so.
pub fn rows(
    store: &Store,
    request: &Request,
    candidates: &[Candidate],
    note: &mut Option<Note>,
) -> Result<Vec<Match>> {
    let mut compare_dates = |one: Option<Moment>, other: Option<Moment>| {
        let (older, newer) = (one.min(other), one.max(other));
        if let (None, Some(older), Some(newer)) = (&note, older, newer)
            && older != Moment::UNKNOWN
            && older.is_long_before(newer)
        {
            let message =
                format!("savings compare prices of {older} and {newer}, so they are rough");
            *note = Some(FAR_APART_PRICES.note(message));
        }
    };
    let running = match &request.pricing.replace {
        Some(node) => Some(RunningType::of(store, &node.instance_type)?),
        None => None,
    };
    let mut rows = Vec::with_capacity(candidates.len());
    for candidate in candidates {
        let (offer, facts, pass) = (&candidate.offer, &candidate.facts, candidate.pass);
        let mut found = plain(request, candidate);
        let tariff = &pass.search.tariff;
        found.price = list_price(store, candidate)?.map(Money::to_f64);
        if pass.capacity() == Capacity::Spot
            && let Some(context) = store.spot_context(tariff, offer.type_id)?
        {
            found.interruption = context.band;
            found.spot_saving_percent = match offer.price.zip(context.on_demand) {
                Some((price, on_demand)) => Some(price.percent_below(on_demand)),
                None => context.saving_percent.map(f64::from),
            };
            compare_dates(offer.as_of, context.on_demand_as_of);
        }
        if let Some((cost, replaced)) = offer.cost.zip(candidate.replaces) {
            found.saving = Some((replaced.cost - cost).to_f64());
            found.saving_percent = Some(cost.percent_below(replaced.cost));
            compare_dates(offer.as_of, Some(replaced.as_of));
        }
        if let Some(running) = &running {
            let lost = running.losses(store, facts, request.charged_millicores())?;
            // An empty list would promise that nothing is lost.
            if running.is_known() || !lost.is_empty() {
                found.loses = Some(lost.iter().map(|it| it.column().into()).collect());
            }
        }
        rows.push(found);
    }
    Ok(rows)
}

/// A committed offer is found at its rate, but shown with its on-demand price.
pub fn list_price(store: &Store, candidate: &Candidate) -> Result<Option<Money>> {
    let (offer, tariff) = (&candidate.offer, &candidate.pass.search.tariff);
    if tariff.commitment_of(offer).is_none() {
        return Ok(offer.price);
    }
    let context = store.spot_context(tariff, offer.type_id)?;
    Ok(context.and_then(|it| it.on_demand))
}

/// The part of a row that needs no other price to compare with.
fn plain(request: &Request, candidate: &Candidate) -> Match {
    let (offer, facts, pass) = (&candidate.offer, &candidate.facts, candidate.pass);
    let (region, tariff) = (pass.region(), &pass.search.tariff);
    let knows_zones = offer.offered.is_some() || tariff.is_by_zone();
    let zones = Some(offer.zones).filter(|_| knows_zones);
    let missing_zones = match offer.offered {
        Some(offered) if pass.borrows_names => region.zones_with_offerings() - offered,
        _ => ZoneSet::NONE,
    };
    let may_burst = request.credit_mode() != Credits::Baseline;
    Match {
        instance_type: facts.name.clone(),
        region: region.code.clone(),
        arch: facts.arch.clone(),
        vcpus: facts.vcpus,
        memory_mib: facts.memory_mib.map(u64::from),
        gpus: facts.gpus,
        clock_mhz: facts.clock_mhz,
        capacity_type: pass.capacity().as_str().into(),
        zones: region.zone_ids(zones.unwrap_or_default()),
        cost: offer.cost.map(Money::to_f64),
        currency: offer.price.map(|_| tariff.currency.as_str().into()),
        price_as_of: offer.as_of.and_then(Moment::date),
        sustained_cpu: may_burst && facts.bursts_at(request.need.load_millicores()),
        confirmed: offer.is_confirmed,
        gpu_model: facts.gpu_model.clone(),
        network_gbps: facts.network_gbps,
        missing_zones: region.zone_ids(missing_zones),
        commitment: tariff.commitment_of(offer).map(|it| it.to_string()),
        upfront: offer.upfront.map(Money::to_f64),
        score: candidate.score,
        quota: facts.quota.clone(),
        ..Match::default()
    }
}

/// The least that any candidate has; unknown if it is unknown for one of them.
pub fn template_node(request: &Request, candidates: &[Candidate]) -> Option<TemplateNode> {
    if !request.listing.has_template_node {
        return None;
    }
    let types = || candidates.iter().map(|candidate| &candidate.facts);
    Some(TemplateNode {
        vcpus: types().map(|facts| facts.vcpus).min()?,
        memory_mib: types().map(|facts| facts.memory_mib.map(u64::from)).min()?,
        gpus: types()
            .map(|facts| facts.gpus)
            .reduce(|least, gpus| Some(least?.min(gpus?)))?,
    })
}
