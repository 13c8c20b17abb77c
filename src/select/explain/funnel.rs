//! Which condition removes how many types, and which one removes the last.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::outcome::Outcome;
use crate::catalog::{Stage, TracedOffer, ZoneScope};
use crate::error::Result;
use crate::model::note::{Note, flag};
use crate::model::words::{count, some_of};
use crate::request::{Constraint, Test};
use crate::select::bind::lack_of_data;
use crate::select::notes::REMOVED_BY_CONDITION;
use crate::select::passes::Pass;

/// Where the types of one pass drop out.
pub struct Funnel<'a> {
    pass: &'a Pass<'a>,
    /// The stage that removes the last of them.
    pub last_stage: Stage,
    /// Of the described types only, which are the ones that the catalog counts elsewhere.
    removed: BTreeMap<Stage, usize>,
}

impl<'a> Funnel<'a> {
    pub fn of(outcome: &Outcome, pass: &'a Pass<'a>) -> Result<Self> {
        let mut types = Vec::new();
        if !pass.region().is_empty() || outcome.request().listing.lists_unpriced() {
            types = trace_types(outcome, pass)?;
        }
        let described = types.iter().filter(|traced| traced.is_described);
        let removed = BTreeMap::from_iter(described.counts_by(|traced| traced.stage));
        let last_stage = types.iter().map(|traced| traced.stage).max();
        Ok(Self {
            pass,
            last_stage: last_stage.unwrap_or(Stage::Price),
            removed,
        })
    }

    /// The condition of a stage, in words.
    fn condition(&self, stage: Stage) -> String {
        match stage {
            Stage::Test(index) => self.pass.constraints[index].origin.to_string(),
            // What passes everything and is still no match has an unknown cost.
            Stage::Price | Stage::Passed => format!("having no {} price", self.pass.capacity()),
            Stage::Offering => "having no offering".into(),
            Stage::Zones if self.pass.zone_rules.is_empty() => {
                "being sold in no ordinary zone".into()
            }
            Stage::Zones => self.pass.zone_conditions(),
            Stage::Unavailable => flag("unavailable"),
            Stage::Interruption => flag("max-interruption"),
        }
    }

    /// What emptied the list.
    pub fn reason(&self, outcome: &Outcome) -> Result<String> {
        let (store, by) = (outcome.store(), self.condition(self.last_stage));
        if let Stage::Test(index) = self.last_stage {
            let Constraint { test, .. } = self.pass.constraints[index];
            if matches!(test, Test::Label(..) | Test::Among(_)) && store.is_kip_only()? {
                let lack = "a KIP file lacks all but names, sizes and prices";
                return Ok(format!("no type passes {by}; {lack}"));
            }
            if let Some(attribute) = test.attribute()
                && !store.knows(attribute)?
            {
                return Ok(format!("{by} {}", lack_of_data(store, attribute)?));
            }
        }
        let regions = outcome.passes.list.iter().map(|pass| &pass.region().code);
        let regions = some_of(BTreeSet::from_iter(regions));
        Ok(match self.last_stage {
            Stage::Test(0) => format!("no type in {regions} passes {by}"),
            _ => {
                format!("{by} rules out the last types in {regions} that pass the other conditions")
            }
        })
    }

    /// The counts, if they add to [`Self::reason`] and there are no more than `max_conditions`.
    pub fn note(&self, max_conditions: usize) -> Option<Note> {
        // If only types of unknown hardware got to the end, the counts would blame another stage.
        let (last_counted, _) = self.removed.last_key_value()?;
        if *last_counted != self.last_stage || self.pass.constraints.len() > max_conditions {
            return None;
        }
        let mut steps: Vec<(String, usize)> = Vec::new();
        for (stage, count) in &self.removed {
            match (steps.last_mut(), self.condition(*stage)) {
                (Some((previous, total)), condition) if *previous == condition => *total += count,
                (_, condition) => steps.push((condition, *count)),
            }
        }
        let (last_condition, last_count) = steps.pop().filter(|_| !steps.is_empty())?;
        let region = &self.pass.region().code;
        let types = count(self.removed.values().sum::<usize>(), "type");
        let mut message = format!("of {types} in {region}, ");
        for (condition, count) in steps {
            message += &format!("{condition} removes {count}; ");
        }
        message += &format!("{last_condition} removes the last {last_count}");
        Some(REMOVED_BY_CONDITION.note(message).about([region]))
    }
}

/// How far each type gets.
fn trace_types(outcome: &Outcome, pass: &Pass) -> Result<Vec<TracedOffer>> {
    let mut offers = Vec::new();
    outcome.replay(pass, &pass.search, |traced| offers.push(traced))?;
    if !pass.search.tariff.is_by_zone() {
        return Ok(offers);
    }
    if pass.search.zones.needs_every {
        // That search sees only the types that are sold in some zone asked for.
        let mut in_any_zone = pass.search.clone();
        in_any_zone.zones = ZoneScope::any_of(pass.search.zones.set);
        outcome.replay(pass, &in_any_zone, |mut traced| {
            traced.stage = traced.stage.min(Stage::Zones);
            offers.push(traced);
        })?;
    }
    // A type has an offer in each zone, and the one that gets furthest counts.
    offers.sort_unstable_by_key(|traced| (traced.type_id, Reverse(traced.stage)));
    offers.dedup_by_key(|traced| traced.type_id);
    Ok(offers)
}
