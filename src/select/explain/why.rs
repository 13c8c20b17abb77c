//! What became of one type: its rank, or all that rules it out.

use std::cmp::Ordering;

use super::outcome::{Outcome, zone_labels};
use crate::catalog::{Confirmation, Search, Source, Stage, ZoneScope};
use crate::error::Result;
use crate::model::note::flag;
use crate::model::words::Notes;
use crate::model::{Value, ZoneSet};
use crate::request::{Constraint, Origin, Test};
use crate::select::candidate::Candidate;
use crate::select::losses::loss_words;
use crate::select::passes::Pass;

/// Over many regions, further reasons would repeat these.
const SHOWN_REASONS: usize = 4;

pub fn verdict(outcome: &Outcome, name: &str) -> Result<String> {
    let all = outcome.candidates();
    let Some(index) = all.iter().position(|it| it.facts.name == name) else {
        return Ok(format!("{name} is ruled out: {}", reasons(outcome, name)?));
    };
    let standing = standing(&all[index], all[..index].first());
    let (place, total) = (index + 1, all.len());
    Ok(format!(
        "{name} fits and ranks {place} of {total}: {standing}"
    ))
}

/// What a match costs, and what puts the winner before it.
fn standing(candidate: &Candidate, winner: Option<&Candidate>) -> String {
    let Some((price, cost)) = candidate.offer.price.zip(candidate.offer.cost) else {
        return "it has no known price, so it comes after those that do".into();
    };
    let mut text = format!("it costs {cost} an hour ({})", candidate.pass.capacity());
    if candidate.pays_credits() {
        text += &format!(", with CPU credits on its list price of {price}");
    } else if cost != price {
        text += &format!(", after your discount on {price}");
    }
    let Some((name, best)) = winner.and_then(|it| Some((&it.facts.name, it.offer.cost?))) else {
        return text;
    };
    text + &match best.cmp(&cost) {
        Ordering::Less => format!(", {} more than {name} at {best}", cost - best),
        Ordering::Equal => {
            format!(", as does {name}; ties go to the newer, then the larger, then the name")
        }
        Ordering::Greater => format!(", but {} puts {name} first", flag("sort")),
    }
}

/// Why a known type is no match.
pub fn reasons(outcome: &Outcome, name: &str) -> Result<String> {
    let shortlist = outcome.shortlist;
    let is_it = |candidate: &Candidate| candidate.facts.name == name;
    if let Some((_, lost)) = shortlist.trade_offs.iter().find(|(it, _)| is_it(it)) {
        let columns = Vec::from_iter(lost.iter().map(|attribute| attribute.column()));
        return Ok(format!("it is cheaper, but loses {}", loss_words(&columns)));
    }
    if let Some((candidate, ceiling)) = shortlist.dropped.iter().find(|(it, _)| is_it(it)) {
        return Ok(match candidate.offer.cost {
            Some(cost) => format!("its cost of {cost} does not pass {ceiling}"),
            None => format!("its unknown price does not pass {ceiling}"),
        });
    }
    if outcome.passes.list.is_empty() {
        return Ok(outcome.passes.obstacle.clone());
    }
    let only = Test::Include(vec![name.into()]);
    let rejected = RejectedType {
        outcome,
        name,
        only,
    };
    let mut found = Notes::<String>::default();
    for pass in &outcome.passes.list {
        found.extend(rejected.reasons_in(pass)?);
        if found.iter().count() >= SHOWN_REASONS {
            break;
        }
    }
    Ok(found.into_vec().join("; "))
}

struct RejectedType<'a> {
    outcome: &'a Outcome<'a>,
    name: &'a str,
    /// The test that only this type passes.
    only: Test,
}

impl RejectedType<'_> {
    fn reasons_in(&self, pass: &Pass) -> Result<Vec<String>> {
        let absence = self.absence(pass)?;
        let failures = self.failures(pass, absence.is_some())?;
        let mut reasons = Vec::new();
        if !failures.is_empty() {
            reasons.push(format!("it fails {}", failures.join(", and ")));
        }
        reasons.extend(absence);
        if reasons.is_empty() {
            reasons.push(self.not_for_sale(pass)?);
        }
        Ok(reasons)
    }

    /// Each condition that the type fails, with its own value.
    fn failures(&self, pass: &Pass, is_absent: bool) -> Result<Vec<String>> {
        let store = self.outcome.store();
        let is_described = store.known_type(self.name)?.is_described();
        let mut failed: Vec<&Origin> = Vec::new();
        let mut failures = Vec::new();
        for Constraint { origin, test } in &pass.constraints {
            if failed.contains(&origin) || store.any_type(&[&self.only, test])? {
                continue;
            }
            failed.push(origin);
            failures.push(match self.own_value(test)? {
                None => origin.to_string(),
                Some((column, Some(value))) => format!("{origin} (its {column} is {value})"),
                Some((column, None)) if is_described => {
                    format!("{origin} (it has no known {column})")
                }
                // Of a type that is gone, the catalog seldom knows more than the name.
                Some(_) if is_absent => continue,
                Some(_) => format!("{origin} (its attributes are unknown)"),
            });
        }
        Ok(failures)
    }

    /// The column that a test reads, if it reads just one, and the type's value in it.
    fn own_value(&self, test: &Test) -> Result<Option<(&'static str, Option<String>)>> {
        let store = self.outcome.store();
        if let Test::Label(label, ..) = test {
            let labels = store.type_labels(self.name)?.unwrap_or_default();
            let value = labels.get(label.0).and_then(|value| match value.as_str() {
                Some(text) => Some(text.into()),
                None => value.as_f64().map(|number| number.to_string()),
            });
            return Ok(Some((label.0, value)));
        }
        let Some(attribute) = test.attribute().map(|it| it.as_shown()) else {
            return Ok(None);
        };
        let hardware = store.hardware(self.name)?;
        let value = match hardware.get(attribute) {
            Some(Value::Text(text)) => Some(text.clone()),
            _ => hardware.number(attribute).map(|number| number.to_string()),
        };
        Ok(Some((attribute.column(), value)))
    }

    /// The type's offers, with no other condition.
    fn anywhere<'a>(&'a self, pass: &Pass<'a>) -> Search<'a> {
        let zones = ZoneScope::any_of(pass.region().anywhere() | pass.search.zones.set);
        let mut search = Search::of(pass.search.tariff, zones);
        search.tests.push(&self.only);
        search
    }

    /// Where the region, or the zones asked for, do not offer the type.
    fn absence(&self, pass: &Pass) -> Result<Option<String>> {
        let (store, region, asked) = (self.outcome.store(), pass.region(), pass.search.zones);
        let offerings = store.offers(&self.anywhere(pass).over(Source::Offered))?;
        let offered: ZoneSet = offerings.iter().filter_map(|it| it.offered).collect();
        if offered.is_empty() {
            let needs_offering = pass.search.confirmation == Confirmation::Confirmed;
            return Ok(match store.offers(&self.anywhere(pass))?.first() {
                Some(offer) if needs_offering && !offer.is_confirmed => Some(format!(
                    "no zone offers it: it has a price but is not known to be offered in {}; see {}",
                    region.code,
                    flag("include-unconfirmed")
                )),
                None if region.has_offerings() => {
                    Some(format!("it is not offered in any zone of {}", region.code))
                }
                _ => None,
            });
        }
        if offered.covers(asked.set) || (offered.overlaps(asked.set) && !asked.needs_every) {
            return Ok(None);
        }
        Ok(Some(format!(
            "it is not offered in {}{}, but only in {}",
            zone_labels(region, asked.set - offered),
            asked_by(pass),
            zone_labels(region, offered)
        )))
    }

    /// For a type that fits and is offered.
    fn not_for_sale(&self, pass: &Pass) -> Result<String> {
        let (region, capacity) = (pass.region(), pass.capacity());
        let mut search = pass.search.clone();
        search.tests = vec![&self.only];
        let mut furthest = None;
        self.outcome.replay(pass, &search, |traced| {
            furthest = furthest.max(Some(traced.stage))
        })?;
        let prices = self.outcome.store().offers(&self.anywhere(pass))?;
        let is_sold_elsewhere = pass.search.tariff.is_by_zone() && !prices.is_empty();
        Ok(match furthest {
            Some(Stage::Unavailable) => format!("{} names it", flag("unavailable")),
            Some(Stage::Interruption) => format!(
                "its interruption band is unknown or above {}",
                flag("max-interruption")
            ),
            Some(Stage::Zones | Stage::Test(_)) | None if is_sold_elsewhere => format!(
                "it has no {capacity} offer in the zones asked for{}, but only in {}",
                asked_by(pass),
                zone_labels(region, prices.iter().map(|offer| offer.zones).collect())
            ),
            _ => format!("it has no known {capacity} price in {}", region.code),
        })
    }
}

fn asked_by(pass: &Pass) -> String {
    if pass.zone_rules.is_empty() {
        return String::new();
    }
    format!(" [{}]", pass.zone_conditions())
}
