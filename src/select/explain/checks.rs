//! Holding an answer against what its input spells out: named types, and `minValues`.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::inquiry::{Inquiry, zone_labels};
use super::verdict::rejections;
use crate::error::Result;
use crate::model::{Capacity, ZoneSet};
use crate::request::{PlaceRule, Quantifier, Spread};
use crate::select::note::Note;
use crate::select::rank::Candidate;

pub fn on_named_types(inquiry: &Inquiry) -> Result<Vec<Note>> {
    let need = &inquiry.request().need;
    let mut notes = Vec::new();
    let mut arches = BTreeSet::new();
    for named in &need.named_types {
        // An unknown name has its note already.
        let Some(facts) = inquiry.store().find_type(&named.name)? else {
            continue;
        };
        let name = named.name.clone();
        if !named.origin.is_setting() {
            arches.extend(facts.arch.clone());
        }
        match inquiry
            .candidates()
            .iter()
            .find(|candidate| candidate.facts.name == name)
        {
            None => notes.push(Note::NamedTypeRuledOut {
                rejections: rejections(inquiry, &name)?,
                name,
            }),
            Some(candidate) => {
                let zones = zone_labels(candidate.pass.region(), lacking_zones(candidate));
                if !zones.is_empty() {
                    notes.push(Note::NamedTypeLacksZones { name, zones });
                }
            }
        }
    }
    if need.boots_one_image && arches.len() > 1 {
        notes.push(Note::MixedArchitectures {
            arches: arches.into_iter().collect(),
        });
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
pub fn on_min_values(inquiry: &Inquiry) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    if inquiry.candidates().is_empty() {
        return Ok(notes);
    }
    for demand in &inquiry.request().need.min_values {
        let found = count_values(inquiry, demand.of)?;
        if found < demand.at_least {
            notes.push(Note::MinValuesUnmet {
                key: demand.key.clone(),
                at_least: demand.at_least,
                found,
            });
        }
    }
    Ok(notes)
}

fn count_values(inquiry: &Inquiry, spread: Spread) -> Result<usize> {
    let candidates = inquiry.candidates().iter();
    Ok(match spread {
        Spread::Label(label) => {
            let names: Vec<&str> = candidates
                .map(|candidate| candidate.facts.name.as_str())
                .collect();
            inquiry.store().count_label_values(label, &names)?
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
        Spread::Regions => {
            let regions: BTreeSet<i64> = candidates
                .map(|candidate| candidate.pass.region().id)
                .collect();
            regions.len()
        }
        Spread::Capacities => {
            let rules = &inquiry.request().need.common.capacities;
            let is_allowed =
                |capacity: &&Capacity| rules.iter().all(|rule| rule.allowed.contains(capacity));
            Capacity::VARIANTS.iter().filter(is_allowed).count()
        }
        Spread::Fixed(values) => values,
    })
}
