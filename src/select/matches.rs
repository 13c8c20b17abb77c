//! From candidates to the rows of an answer.

use super::answer::{Match, TemplateNode};
use super::extras::Extras;
use super::fields;
use super::losses::RunningType;
use super::note::Note;
use super::rank::Candidate;
use crate::catalog::Store;
use crate::error::Result;
use crate::model::{Capacity, Moment, Money, ZoneSet};
use crate::request::{Credits, Request};

pub struct Listed {
    pub matches: Vec<Match>,
    /// Set where a saving compares prices of far-apart dates.
    pub note: Option<Note>,
}

pub fn rows(store: &Store, request: &Request, candidates: &[Candidate]) -> Result<Listed> {
    let mut rows = bare_rows(store, request, candidates)?;
    fields::fill(store, request, candidates, &mut rows.matches)?;
    Ok(rows)
}

/// Without the columns that the request adds.
pub fn bare_rows(store: &Store, request: &Request, candidates: &[Candidate]) -> Result<Listed> {
    let running = match &request.pricing.replace {
        Some(node) => Some(RunningType::of(store, &node.instance_type)?),
        None => None,
    };
    let mut rows = Listed {
        matches: Vec::with_capacity(candidates.len()),
        note: None,
    };
    for candidate in candidates {
        let Candidate {
            offer,
            facts,
            pass,
            replaces,
            score,
        } = candidate;
        let mut found = plain(request, candidate);
        found.score = *score;
        let tariff = &pass.search.tariff;
        if let Some(context) = store.commitment_context(tariff, offer.type_id)? {
            found.commitment = tariff.commitment.map(|commitment| commitment.to_string());
            found.upfront = context.upfront.map(Money::to_f64);
            found.price = context.on_demand.map(Money::to_f64);
        }
        if pass.capacity() == Capacity::Spot
            && let Some(context) = store.spot_context(tariff, offer.type_id)?
        {
            found.interruption = context.band;
            found.spot_saving_percent = match offer.price.zip(context.on_demand) {
                Some((price, on_demand)) => Some(price.percent_below(on_demand)),
                None => context.saving_percent.map(f64::from),
            };
            rows.compares(offer.as_of, context.on_demand_as_of);
        }
        if let Some((cost, replaced)) = offer.cost.zip(*replaces) {
            found.saving = Some((replaced.cost - cost).to_f64());
            found.saving_percent = Some(cost.percent_below(replaced.cost));
            rows.compares(offer.as_of, Some(replaced.as_of));
        }
        if let Some(running) = &running {
            let lost = running.losses(store, facts, request.charged_millicores())?;
            // An empty list would promise that nothing is lost.
            if running.is_known() || !lost.is_empty() {
                found.loses = Some(lost.iter().map(|it| it.column().into()).collect());
            }
        }
        rows.matches.push(found);
    }
    Ok(rows)
}

impl Listed {
    fn compares(&mut self, one: Option<Moment>, other: Option<Moment>) {
        let Some((one, other)) = one.zip(other) else {
            return;
        };
        let (older, newer) = (one.min(other), one.max(other));
        if self.note.is_none() && older != Moment::UNKNOWN && older.is_long_before(newer) {
            self.note = Some(Note::FarApartPrices { older, newer });
        }
    }
}

/// The part of a row that needs no other price to compare with.
fn plain(
    request: &Request,
    Candidate {
        offer, facts, pass, ..
    }: &Candidate,
) -> Match {
    let (region, tariff) = (pass.region(), &pass.search.tariff);
    let zones = match offer.offered.is_some() || tariff.is_by_zone() {
        true => offer.zones,
        false => ZoneSet::NONE,
    };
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
        zones: region.zone_ids(zones),
        price: offer.price.map(Money::to_f64),
        cost: offer.cost.map(Money::to_f64),
        currency: offer.price.map(|_| tariff.currency.as_str().into()),
        price_as_of: offer.as_of.and_then(Moment::date),
        sustained_cpu: may_burst && facts.bursts_at(request.need.load_millicores()),
        confirmed: offer.is_confirmed,
        gpu_model: facts.gpu_model.clone(),
        network_gbps: facts.network_gbps,
        missing_zones: region.zone_ids(missing_zones),
        interruption: None,
        spot_saving_percent: None,
        saving: None,
        saving_percent: None,
        loses: None,
        commitment: None,
        upfront: None,
        score: None,
        quota: facts.quota.clone(),
        extras: Extras::default(),
    }
}

/// The least that any candidate has; unknown if it is unknown for one of them.
pub fn template_node(candidates: &[Candidate]) -> Option<TemplateNode> {
    let types = || candidates.iter().map(|candidate| &candidate.facts);
    Some(TemplateNode {
        vcpus: types().map(|facts| facts.vcpus).min()?,
        memory_mib: types().map(|facts| facts.memory_mib.map(u64::from)).min()?,
        gpus: types()
            .map(|facts| facts.gpus)
            .reduce(|least, gpus| Some(least?.min(gpus?)))?,
    })
}
