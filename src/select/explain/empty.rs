//! Why nothing fits: the condition that emptied the list, what each one removed, and what
//! dropping just one of them would give.

use std::collections::{BTreeMap, BTreeSet};

use super::inquiry::Inquiry;
use super::unpriced;
use crate::catalog::{Search, Stage, ZoneScope};
use crate::error::{ErrorKind, Result};
use crate::model::{Arch, Attribute};
use crate::request::{Constraint, Origin, Request, Test};
use crate::select::bind::lacking;
use crate::select::note::{Note, Relaxation};
use crate::select::passes::Pass;
use crate::select::rejection::{DeadEnd, Removal};

/// Each relaxation costs a search of its own, and nobody reads more than these.
const MAX_CONDITIONS: usize = 40;
const SHOWN_RELAXATIONS: usize = 4;
/// The memory of a micro.
const TINY_MIB: u32 = 1024;

/// For a setting, data that the catalog lacks is an error: "nothing fits" would not be true.
pub fn check_data(inquiry: &Inquiry) -> Result<()> {
    let store = inquiry.store();
    if inquiry
        .passes
        .list
        .iter()
        .all(|pass| pass.region().is_empty())
        && !inquiry.request().listing.lists_unpriced()
    {
        return Ok(());
    }
    for Constraint { origin, test } in inquiry.request().need.constraints() {
        if let Some(attribute) = test.attribute().filter(|_| origin.is_setting())
            && !store.knows(attribute)?
            && !store.any_type(&[test])?
        {
            return Err(lacking(store, origin, attribute)?);
        }
    }
    Ok(())
}

pub fn explain(inquiry: &Inquiry) -> Result<Vec<Note>> {
    let dropped = inquiry.ranked.shortlist.dropped.iter();
    let cheapest = dropped.min_by_key(|(candidate, _)| {
        (
            candidate.offer.cost.is_none(),
            candidate.offer.cost,
            &candidate.facts.name,
        )
    });
    if let Some((candidate, ceiling)) = cheapest {
        return Ok(vec![Note::NothingFits(DeadEnd::TooDear {
            cheapest: candidate.facts.name.clone(),
            cost: candidate.offer.cost,
            ceiling: ceiling.clone(),
        })]);
    }
    if let Some(fitting) = unpriced::fitting(inquiry)? {
        let priced = relaxations(inquiry)?.filter(|note| *note != Note::Relax(Vec::new()));
        return Ok([Note::OnlyUnpriced(fitting)]
            .into_iter()
            .chain(priced)
            .collect());
    }
    let funnels = inquiry
        .passes
        .list
        .iter()
        .map(|pass| Funnel::of(inquiry, pass));
    let funnels = funnels.collect::<Result<Vec<_>>>()?;
    let Some(furthest) = funnels.iter().max_by_key(|funnel| funnel.last_stage) else {
        return Ok(vec![Note::NothingFits(DeadEnd::Obstacle(
            inquiry.passes.obstacle.clone(),
        ))]);
    };
    let mut notes = vec![Note::NothingFits(furthest.dead_end(inquiry)?)];
    notes.extend(furthest.note());
    notes.extend(relaxations(inquiry)?);
    Ok(notes)
}

/// Where only prices are lacking, one note says so, with one command.
pub fn without_echoes(mut notes: Vec<Note>) -> Vec<Note> {
    if notes.iter().any(|it| matches!(it, Note::OnlyUnpriced(_))) {
        notes.retain(|note| !note.is_about_lacking_prices());
    }
    notes
}

/// Where the types of one pass drop out.
struct Funnel<'a> {
    pass: &'a Pass<'a>,
    /// The stage that removes the last of them.
    last_stage: Stage,
    /// Of the described types only, which are the ones that the catalog counts elsewhere.
    removed: BTreeMap<Stage, usize>,
}

impl<'a> Funnel<'a> {
    fn of(inquiry: &Inquiry, pass: &'a Pass<'a>) -> Result<Self> {
        let mut funnel = Self {
            pass,
            last_stage: Stage::Price,
            removed: BTreeMap::new(),
        };
        if pass.region().is_empty() && !inquiry.request().listing.lists_unpriced() {
            return Ok(funnel);
        }
        let mut offers = Vec::new();
        inquiry.replay(pass, &pass.search, |progress| offers.push(progress))?;
        if pass.search.tariff.is_by_zone() {
            if pass.search.zones.needs_every {
                // That search sees only the types that are sold in some zone asked for.
                let zones = ZoneScope::any_of(pass.search.zones.set);
                inquiry.replay(
                    pass,
                    &Search {
                        zones,
                        ..pass.search.clone()
                    },
                    |mut progress| {
                        progress.stage = progress.stage.min(Stage::Zones);
                        offers.push(progress);
                    },
                )?;
            }
            // A type has an offer in each zone, and the one that gets furthest counts.
            offers.sort_unstable_by_key(|progress| {
                (progress.type_id, std::cmp::Reverse(progress.stage))
            });
            offers.dedup_by_key(|progress| progress.type_id);
        }
        funnel.last_stage = offers
            .iter()
            .map(|progress| progress.stage)
            .max()
            .unwrap_or(Stage::Price);
        for progress in offers.iter().filter(|progress| progress.is_described) {
            *funnel.removed.entry(progress.stage).or_default() += 1;
        }
        Ok(funnel)
    }

    fn removal(&self, stage: Stage) -> Removal {
        match stage {
            Stage::Test(index) => Removal::Condition(self.pass.constraints[index].origin.clone()),
            // What passes everything and is still no match has an unknown cost.
            Stage::Price | Stage::Passed => Removal::NoPrice(self.pass.capacity()),
            Stage::Offering => Removal::NoOffering,
            Stage::Zones => Removal::Zones(self.pass.zone_origins()),
            Stage::Unavailable => Removal::Unavailable,
            Stage::Interruption => Removal::Interruption,
        }
    }

    fn dead_end(&self, inquiry: &Inquiry) -> Result<DeadEnd> {
        let store = inquiry.store();
        if let Stage::Test(index) = self.last_stage {
            let Constraint { origin, test } = self.pass.constraints[index];
            let attribute = test.attribute();
            let is_missing = match (test, attribute) {
                (Test::Label(..) | Test::Among(_), _) => store.is_kip_only()?,
                (_, Some(attribute)) => !store.knows(attribute)?,
                (_, None) => false,
            };
            if is_missing {
                return Ok(DeadEnd::MissingData {
                    origin: origin.clone(),
                    attribute,
                    is_kip_file: store.is_kip_only()?,
                });
            }
        }
        let regions: BTreeSet<&String> = inquiry
            .passes
            .list
            .iter()
            .map(|pass| &pass.region().code)
            .collect();
        Ok(DeadEnd::Emptied {
            by: self.removal(self.last_stage),
            is_first: self.last_stage == Stage::Test(0),
            regions: regions.into_iter().cloned().collect(),
        })
    }

    fn note(&self) -> Option<Note> {
        // If only types of unknown hardware got to the end, the counts tell another story.
        let (last_counted, _) = self.removed.last_key_value()?;
        if *last_counted != self.last_stage || self.pass.constraints.len() > MAX_CONDITIONS {
            return None;
        }
        let mut steps: Vec<(Removal, usize)> = Vec::new();
        for (stage, count) in &self.removed {
            match (steps.last_mut(), self.removal(*stage)) {
                (Some((previous, total)), removal) if *previous == removal => *total += count,
                (_, removal) => steps.push((removal, *count)),
            }
        }
        // The dead end has told of a single step.
        (steps.len() > 1).then(|| Note::Funnel {
            region: self.pass.region().code.clone(),
            total: self.removed.values().sum(),
            steps,
        })
    }
}

/// Asks again without each condition in turn, so what it promises is what the user will get.
fn relaxations(inquiry: &Inquiry) -> Result<Option<Note>> {
    let droppable = inquiry.asked.droppable();
    let count = droppable.len();
    if count > MAX_CONDITIONS {
        return Ok(None);
    }
    let mut found = Vec::new();
    let mut is_one_enough = false;
    for dropped in droppable {
        let relaxed = inquiry.asked.without(&dropped);
        let loses_the_point = describes_a_machine(inquiry.asked) && !describes_a_machine(&relaxed);
        match inquiry.ground.first_match(&relaxed, Arch::X86_64) {
            Ok(Some(first)) if loses_the_point && first.facts.memory_mib <= Some(TINY_MIB) => {
                is_one_enough = true
            }
            Ok(Some(first)) => found.push(Relaxation {
                dropped,
                name: first.facts.name.clone(),
                cost: first.cost,
            }),
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            // A request that would be refused without the condition is no advice either.
            Ok(None) | Err(_) => {}
        }
    }
    found.sort_by_key(|relaxation| (relaxation.cost.is_none(), relaxation.cost));
    found.truncate(SHOWN_RELAXATIONS);
    let is_news = !found.is_empty() || (count > 1 && !is_one_enough);
    Ok(is_news.then_some(Note::Relax(found)))
}

/// If not, a tiny answer is just the smallest type there is, which is advice to nobody.
fn describes_a_machine(Request { need, pricing, .. }: &Request) -> bool {
    let describes = |Constraint { origin, test }: &Constraint| match test {
        _ if matches!(origin, Origin::Rule(_)) => false,
        Test::Between(_, range) => range.min > Some(0.0),
        Test::OneOf(attribute, _) | Test::OneOfUnlessUnsaid(attribute, _) => {
            !matches!(attribute, Attribute::Arch | Attribute::Quota)
        }
        Test::Has(_, is_wanted)
        | Test::Accelerated(is_wanted)
        | Test::FlaggedBurstable(is_wanted)
        | Test::Label(_, _, is_wanted) => *is_wanted,
        Test::NoneOf(..) | Test::Exclude(_) => false,
        _ => true,
    };
    need.like.is_some() || pricing.replace.is_some() || need.constraints().any(describes)
}
