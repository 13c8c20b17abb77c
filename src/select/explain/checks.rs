//! Holding an answer against what its input spells out: named types, and `minValues`.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::outcome::{Outcome, zone_labels};
use super::why;
use crate::error::Result;
use crate::model::note::Note;
use crate::model::words::{count, some_of};
use crate::model::{Capacity, ZoneSet};
use crate::request::{PlaceRule, Quantifier, Spread};
use crate::select::candidate::Candidate;
use crate::select::notes::*;

pub fn on_named_types(outcome: &Outcome) -> Result<Vec<Note>> {
    let need = &outcome.request().need;
    let mut notes = Vec::new();
    let mut arches = BTreeSet::new();
    for named in &need.named_types {
        // An unknown name has its note already.
        let Some(facts) = outcome.store().find_type(&named.name)? else {
            continue;
        };
        let name = &named.name;
        if !named.origin.is_setting() {
            arches.extend(facts.arch.clone());
        }
        let mut candidates = outcome.candidates().iter();
        let Some(candidate) = candidates.find(|it| it.facts.name == *name) else {
            let reasons = why::reasons(outcome, name)?;
            let message = format!("{name} is listed but ruled out: {reasons}");
            notes.push(NAMED_TYPE_RULED_OUT.note(message).about([name]));
            continue;
        };
        let zones = zone_labels(candidate.pass.region(), lacking_zones(candidate));
        if !zones.is_empty() {
            let message = format!("{name} is listed but cannot launch in {zones}");
            notes.push(NAMED_TYPE_LACKS_ZONES.note(message).about([name]));
        }
    }
    if need.boots_one_image && arches.len() > 1 {
        let message = format!(
            "the listed types mix architectures ({}), and a group boots one image; \
             some will not start",
            some_of(&arches)
        );
        notes.push(MIXED_ARCHITECTURES.note(message).about(arches));
    }
    Ok(notes)
}

/// The zones that a document names and that do not offer the candidate, although one of them does.
fn lacking_zones(Candidate { offer, pass, .. }: &Candidate) -> ZoneSet {
    let is_documents =
        |rule: &&PlaceRule| rule.quantifier == Quantifier::Any && !rule.origin.is_setting();
    match offer.offered {
        Some(offered) if pass.zone_rules.iter().any(is_documents) => {
            pass.search.zones.set - offered
        }
        _ => ZoneSet::NONE,
    }
}

/// A note for each demand that is not met.
pub fn on_min_values(outcome: &Outcome) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    if outcome.candidates().is_empty() {
        return Ok(notes);
    }
    for demand in &outcome.request().need.min_values {
        let found = count_values(outcome, demand.of)?;
        if found < demand.at_least {
            let (key, values) = (&demand.key, count(demand.at_least, "value"));
            let message = format!(
                "minValues is not met: {key} needs {values}, and the matches have {found}; \
                 Karpenter's default policy then launches nothing"
            );
            notes.push(TOO_FEW_VALUES.note(message).about([key]));
        }
    }
    Ok(notes)
}

fn count_values(outcome: &Outcome, spread: Spread) -> Result<usize> {
    let candidates = outcome.candidates().iter();
    Ok(match spread {
        Spread::Label(label) => {
            let names = Vec::from_iter(candidates.map(|it| it.facts.name.as_str()));
            outcome.store().count_label_values(label, &names)?
        }
        Spread::Zones => {
            // A spot match shows its cheapest zones only, but may launch in any that offers it.
            let mut zones = BTreeSet::new();
            for Candidate { offer, pass, .. } in candidates {
                let usable = offer.offered.unwrap_or_default() & pass.search.zones.set;
                zones.extend(pass.region().zones_in(usable).map(|zone| zone.key));
            }
            zones.len()
        }
        Spread::Regions => BTreeSet::from_iter(candidates.map(|it| it.pass.region().id)).len(),
        Spread::Capacities => {
            let rules = &outcome.request().need.common.capacities;
            let is_allowed =
                |capacity: &&Capacity| rules.iter().all(|rule| rule.allowed.contains(capacity));
            Capacity::VARIANTS.iter().filter(is_allowed).count()
        }
        Spread::Fixed(values) => values,
    })
}
