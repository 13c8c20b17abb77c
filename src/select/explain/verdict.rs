//! What became of one type: its rank, or all that rules it out.

use super::inquiry::{Inquiry, zone_labels};
use crate::catalog::{Search, Source, Stage, Standing, Store, ZoneScope};
use crate::error::Result;
use crate::model::words::Notes;
use crate::model::{Value, ZoneSet};
use crate::request::{Constraint, Test};
use crate::select::passes::Pass;
use crate::select::rank::Candidate;
use crate::select::rejection::{Actual, Failure, Rejection, Runner, Verdict};

/// Over many regions, the rest would repeat these.
const SHOWN_REJECTIONS: usize = 4;

pub fn on(inquiry: &Inquiry, name: &str) -> Result<Verdict> {
    let candidates = inquiry.candidates();
    Ok(
        match candidates
            .iter()
            .position(|candidate| candidate.facts.name == name)
        {
            None => Verdict::RuledOut {
                name: name.into(),
                rejections: rejections(inquiry, name)?,
            },
            Some(index) => Verdict::Ranked {
                runner: runner(&candidates[index]),
                place: index + 1,
                field: candidates.len(),
                winner: runner(&candidates[0]),
            },
        },
    )
}

fn runner(candidate: &Candidate) -> Runner {
    Runner {
        name: candidate.facts.name.clone(),
        capacity: candidate.pass.capacity(),
        price: candidate.offer.price,
        cost: candidate.offer.cost,
        pays_credits: candidate.pays_credits(),
    }
}

/// For a known type that is no match.
pub fn rejections(inquiry: &Inquiry, name: &str) -> Result<Vec<Rejection>> {
    let dropped = &inquiry.ranked.shortlist.dropped;
    if let Some((candidate, ceiling)) = dropped
        .iter()
        .find(|(candidate, _)| candidate.facts.name == name)
    {
        return Ok(vec![Rejection::TooDear {
            cost: candidate.offer.cost,
            ceiling: ceiling.clone(),
        }]);
    }
    if inquiry.passes.list.is_empty() {
        return Ok(vec![Rejection::Obstacle(inquiry.passes.obstacle.clone())]);
    }
    let case = Case {
        inquiry,
        name,
        only: Test::Include(vec![name.into()]),
    };
    let mut found = Notes::default();
    for pass in &inquiry.passes.list {
        found.extend(case.in_pass(pass)?);
        if found.iter().count() >= SHOWN_REJECTIONS {
            break;
        }
    }
    Ok(found.into_vec())
}

/// The zones of a pass's region that offer a type.
pub fn offering_zones(store: &Store, pass: &Pass, only: &Test) -> Result<ZoneSet> {
    let offers = store.offers(&anywhere(pass, only).over(Source::Offered))?;
    Ok(offers.iter().filter_map(|offer| offer.offered).collect())
}

/// One type's offers, with no other condition.
fn anywhere<'a>(pass: &Pass<'a>, only: &'a Test) -> Search<'a> {
    let zones = ZoneScope::any_of(pass.region().anywhere() | pass.search.zones.set);
    Search {
        tests: vec![only],
        ..Search::of(pass.search.tariff, zones)
    }
}

struct Case<'a> {
    inquiry: &'a Inquiry<'a>,
    name: &'a str,
    only: Test,
}

impl Case<'_> {
    fn in_pass(&self, pass: &Pass) -> Result<Vec<Rejection>> {
        let mut failures = self.failures(pass)?;
        let absence = self.absence(pass)?;
        if absence.is_some() {
            // Of a type that is gone, the catalog seldom knows more than the name.
            failures.retain(|failure| failure.actual != Actual::Undescribed);
        }
        let mut rejections = Vec::new();
        if !failures.is_empty() {
            rejections.push(Rejection::Fails(failures));
        }
        rejections.extend(absence);
        if rejections.is_empty() {
            rejections.push(self.not_for_sale(pass)?);
        }
        Ok(rejections)
    }

    /// One for each origin whose conditions the type fails.
    fn failures(&self, pass: &Pass) -> Result<Vec<Failure>> {
        let mut failures: Vec<Failure> = Vec::new();
        for Constraint { origin, test } in &pass.constraints {
            let is_new = failures.iter().all(|failure| failure.origin != *origin);
            if is_new && !self.inquiry.store().any_type(&[&self.only, test])? {
                failures.push(Failure {
                    origin: origin.clone(),
                    actual: self.actual(test)?,
                });
            }
        }
        Ok(failures)
    }

    fn actual(&self, test: &Test) -> Result<Actual> {
        let store = self.inquiry.store();
        let (column, value) = match (test, test.attribute()) {
            (Test::Label(label, ..), _) => {
                let labels = store.type_labels(self.name)?.unwrap_or_default();
                let value = labels.get(label.0).and_then(|value| match value.as_str() {
                    Some(text) => Some(Value::from(text)),
                    None => value.as_f64().map(Value::from),
                });
                (label.0, value)
            }
            (_, Some(attribute)) => {
                let shown = attribute.as_shown();
                (
                    shown.column(),
                    store.hardware(self.name)?.get(shown).cloned(),
                )
            }
            (_, None) => return Ok(Actual::Evident),
        };
        Ok(match value {
            Some(value) => Actual::Known { column, value },
            None if store.known_type(self.name)?.is_described() => Actual::Unknown { column },
            None => Actual::Undescribed,
        })
    }

    /// Where the region, or the zones asked for, do not offer the type.
    fn absence(&self, pass: &Pass) -> Result<Option<Rejection>> {
        let (store, region, asked) = (self.inquiry.store(), pass.region(), pass.search.zones);
        let offered = offering_zones(store, pass, &self.only)?;
        if offered.is_empty() {
            let prices = store.offers(&anywhere(pass, &self.only))?;
            let is_absent = match prices.first() {
                Some(offer) => !offer.is_confirmed && pass.search.standing == Standing::Confirmed,
                None => region.has_offerings(),
            };
            let is_priced = !prices.is_empty();
            return Ok(is_absent.then(|| Rejection::NotOffered {
                region: region.code.clone(),
                is_priced,
            }));
        }
        let is_missing = match asked.needs_every {
            true => !offered.covers(asked.set),
            false => !offered.overlaps(asked.set),
        };
        Ok(is_missing.then(|| Rejection::MissingFromZones {
            lacking: zone_labels(region, asked.set - offered),
            offered: zone_labels(region, offered),
            asked_by: pass.zone_origins(),
        }))
    }

    /// For a type that fits and is offered.
    fn not_for_sale(&self, pass: &Pass) -> Result<Rejection> {
        let (region, capacity) = (pass.region(), pass.capacity());
        let mut furthest = None;
        let search = Search {
            tests: vec![&self.only],
            ..pass.search.clone()
        };
        self.inquiry.replay(pass, &search, |progress| {
            furthest = furthest.max(Some(progress.stage))
        })?;
        let prices = self.inquiry.store().offers(&anywhere(pass, &self.only))?;
        let is_sold_elsewhere = pass.search.tariff.is_by_zone() && !prices.is_empty();
        Ok(match furthest {
            Some(Stage::Unavailable) => Rejection::Unavailable,
            Some(Stage::Interruption) => Rejection::Interruption,
            Some(Stage::Zones | Stage::Test(_)) | None if is_sold_elsewhere => {
                Rejection::NotSoldInZones {
                    capacity,
                    sold: zone_labels(region, prices.iter().map(|offer| offer.zones).collect()),
                    asked_by: pass.zone_origins(),
                }
            }
            _ => Rejection::Unpriced {
                capacity,
                region: region.code.clone(),
            },
        })
    }
}
