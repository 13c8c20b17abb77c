//! What a reader should know about the search, the rows that it found, and those it left out.

use std::collections::{BTreeMap, BTreeSet};

use super::inquiry::Inquiry;
use crate::catalog::{Interruption, Search, Source, Standing};
use crate::error::Result;
use crate::model::{Arch, Attribute, Capacity, Market, STANDARD_QUOTA, Tenancy};
use crate::request::{
    Constraint, Label, LabelTest, MatchKey, Origin, Range, Request, Rule, Sort, Test,
};
use crate::select::answer::Match;
use crate::select::losses::RunningType;
use crate::select::macs;
use crate::select::note::{Caveat, Doubt, Lack, Note};
use crate::select::passes::Pass;
use crate::select::rank::Candidate;
use crate::select::{implied, scope, trial};

pub fn on_the_search(inquiry: &Inquiry) -> Result<Vec<Note>> {
    let mut notes = on_the_default_type(inquiry)?;
    notes.extend(inquiry.passes.notes());
    notes.extend(inquiry.ranked.shortlist.notes.iter().cloned());
    Ok(notes)
}

fn on_the_default_type(inquiry: &Inquiry) -> Result<Vec<Note>> {
    let default_type = implied::default_type(&inquiry.asked.need);
    let Some((name, fits)) = default_type.zip(inquiry.settled.assumption.default_type_fits) else {
        return Ok(Vec::new());
    };
    if fits {
        return Ok(vec![Note::DefaultTypeApplies { name: name.into() }]);
    }
    let mut notes = vec![Note::DefaultTypeMisfits { name: name.into() }];
    if inquiry.store().find_type(name)?.is_none() {
        notes.push(Note::UnknownType {
            origin: Origin::setting("default-type", name),
            name: name.into(),
            meant: inquiry.store().type_likely_meant(name)?,
        });
    }
    Ok(notes)
}

/// `listed` are the candidates within the limit, and `matches` their rows.
pub fn on_the_matches(
    inquiry: &Inquiry,
    listed: &[Candidate],
    matches: &[Match],
) -> Result<Vec<Note>> {
    let mut notes = on_the_set(inquiry);
    notes.extend(on_the_replaced_type(inquiry)?);
    notes.extend(on_what_is_left_out(inquiry)?);
    notes.extend(on_doubts(inquiry, listed)?);
    notes.extend(on_the_prices(inquiry, matches));
    notes.extend(on_the_spot_column(inquiry));
    notes.extend(on_borrowed_names(inquiry, matches));
    notes.extend(on_the_quota(inquiry)?);
    notes.extend(on_arm(inquiry, listed)?);
    if let Some(date) = inquiry.passes.oldest_bands.filter(|date| date.is_stale()) {
        let refresh = scope::refresh(&inquiry.request().pricing, &inquiry.settled.regions);
        notes.push(Note::StaleBands { date, refresh });
    }
    Ok(notes)
}

fn on_the_replaced_type(inquiry: &Inquiry) -> Result<Option<Note>> {
    let Some(node) = &inquiry.request().pricing.replace else {
        return Ok(None);
    };
    let name = node.instance_type.clone();
    let is_known = RunningType::of(inquiry.store(), &name)?.is_known();
    Ok((!is_known).then_some(Note::UnknownLosses { name }))
}

fn on_the_set(inquiry: &Inquiry) -> Vec<Note> {
    let request = inquiry.request();
    let types = || {
        inquiry
            .candidates()
            .iter()
            .map(|candidate| &candidate.facts)
    };
    let mut notes = Vec::new();
    if let Some(max) = request.listing.max_types {
        let count = types()
            .map(|facts| &facts.name)
            .collect::<BTreeSet<_>>()
            .len();
        notes.extend((count > max).then_some(Note::TooManyTypes { count, max }));
    }
    if request.need.boots_one_image && request.need.named_types.is_empty() {
        let arches: BTreeSet<&String> = types().filter_map(|facts| facts.arch.as_ref()).collect();
        if arches.len() > 1 {
            notes.push(Note::SeveralArchitectures {
                arches: arches.into_iter().cloned().collect(),
            });
        }
    }
    notes
}

/// The search for the types that a pass leaves out for one lack; `None` if it leaves out none.
fn left_out<'a>(inquiry: &Inquiry, pass: &Pass<'a>, lack: Lack) -> Option<Search<'a>> {
    let search = &pass.search;
    let lists_unpriced = inquiry.request().listing.lists_unpriced();
    match (lack, pass.capacity()) {
        (Lack::Price, Capacity::OnDemand) if !lists_unpriced => Some(search.over(pass.unpriced?)),
        (Lack::SpotPrice, Capacity::Spot) => Some(search.over(pass.unpriced?)),
        (Lack::Offering, _)
            if search.standing == Standing::Confirmed && pass.region().has_unconfirmed_types =>
        {
            let unconfirmed = Search {
                standing: Standing::Unconfirmed,
                ..search.clone()
            };
            // Only a priced type can be unconfirmed.
            Some(unconfirmed).filter(|_| search.source == Source::Priced)
        }
        (Lack::Band, _) if search.interruption != Interruption::Any => Some(Search {
            interruption: Interruption::Unknown,
            ..search.clone()
        }),
        _ => None,
    }
}

fn on_what_is_left_out(inquiry: &Inquiry) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    for lack in [Lack::Price, Lack::SpotPrice, Lack::Offering, Lack::Band] {
        let mut count = if lack == Lack::Price {
            inquiry.ranked.uncosted
        } else {
            0
        };
        for passes in inquiry
            .passes
            .list
            .chunk_by(|one, next| one.region().id == next.region().id)
        {
            let searches: Vec<Search> = passes
                .iter()
                .filter_map(|pass| left_out(inquiry, pass, lack))
                .collect();
            count += inquiry.store().count_types(&searches)?;
        }
        notes.extend((count > 0).then_some(Note::LeftOut { count, lack }));
    }
    Ok(notes)
}

fn on_doubts(inquiry: &Inquiry, listed: &[Candidate]) -> Result<Vec<Note>> {
    let mut doubted = BTreeMap::<Doubt, BTreeSet<&String>>::new();
    for candidate @ Candidate {
        offer, facts, pass, ..
    } in listed
    {
        let pays_credits = candidate.pays_credits();
        let is_rate_assumed = pays_credits
            && inquiry
                .store()
                .is_credit_rate_assumed(&pass.search.tariff, offer.type_id)?;
        let doubts = [
            (
                Doubt::UnknownBaseline,
                pays_credits && facts.baseline_millicores.is_none(),
            ),
            (Doubt::AssumedCreditPrice, is_rate_assumed),
            (
                Doubt::UnknownCreditPrice,
                pays_credits && offer.cost.is_none(),
            ),
            (Doubt::Unconfirmed, !offer.is_confirmed),
        ];
        for (doubt, _) in doubts.into_iter().filter(|(_, applies)| *applies) {
            doubted.entry(doubt).or_default().insert(&facts.name);
        }
    }
    let notes = doubted.into_iter().map(|(doubt, names)| Note::Doubt {
        names: names.into_iter().cloned().collect(),
        doubt,
    });
    Ok(notes.collect())
}

fn on_the_prices(inquiry: &Inquiry, matches: &[Match]) -> Vec<Note> {
    let Request {
        pricing, listing, ..
    } = inquiry.request();
    let priced = || matches.iter().filter(|found| found.cost.is_some());
    let mut notes = Vec::new();
    let regions = &inquiry.settled.regions;
    if priced().any(|found| found.arch.as_deref().is_some_and(macs::is_mac)) {
        notes.push(Note::MacHosts);
    } else if inquiry.request().need.constraints().any(macs::asks_for_one) {
        if !regions.iter().any(|region| region.has_host_prices) {
            let refresh = scope::refresh(pricing, regions).with_hosts();
            notes.push(Note::UnpricedMacs { refresh });
        } else if pricing.as_of.is_some() || pricing.market(Capacity::OnDemand) != Market::default()
        {
            notes.push(Note::MacsHaveOnePrice);
        }
    }
    if pricing.tenancy == Tenancy::Dedicated && priced().next().is_some() {
        notes.push(Note::DedicatedFee);
    }
    if pricing.commitment.is_some() {
        let on_demand = priced().filter(|found| found.capacity_type == Capacity::OnDemand.as_str());
        let count = on_demand.filter(|found| found.commitment.is_none()).count();
        notes.extend((count > 0).then_some(Note::AtOnDemand { count }));
    }
    if listing.scores.is_some() {
        let count = matches.iter().filter(|found| found.score.is_none()).count();
        notes.extend((count > 0).then_some(Note::Unscored { count }));
    }
    notes
}

/// A column that was asked for is not left empty in silence.
fn on_the_spot_column(inquiry: &Inquiry) -> Option<Note> {
    let Request {
        pricing, listing, ..
    } = inquiry.request();
    listing
        .columns
        .named
        .iter()
        .find(|it| **it == MatchKey::Spot.into())?;
    let spot = pricing.market(Capacity::Spot);
    let tariffs = inquiry.passes.list.iter().map(|pass| &pass.search.tariff);
    let lacking = tariffs.filter(|it| it.region.grain_in_use(spot, it.currency).is_none());
    let regions = BTreeSet::from_iter(lacking.map(|it| it.region.code.as_str()));
    (!regions.is_empty()).then(|| Note::Caveat {
        caveat: Caveat::NoSpot,
        refresh: pricing.refresh(regions),
        as_of: pricing.as_of,
    })
}

fn on_borrowed_names(inquiry: &Inquiry, matches: &[Match]) -> Vec<Note> {
    let borrowing = inquiry.passes.list.iter().filter(|pass| pass.borrows_names);
    let mut notes: Vec<Note> = borrowing
        .map(|pass| Note::BorrowedZoneNames {
            region: pass.region().code.clone(),
        })
        .collect();
    let mut lacking = BTreeMap::<String, BTreeSet<String>>::new();
    for found in matches {
        for zone in &found.missing_zones {
            lacking
                .entry(zone.clone())
                .or_default()
                .insert(found.instance_type.clone());
        }
    }
    if !lacking.is_empty() {
        let zones = lacking
            .into_iter()
            .map(|(zone, names)| (zone, names.into_iter().collect()));
        notes.push(Note::MarkedTypes(zones.collect()));
    }
    notes
}

/// Whether a condition asks for hardware or names that lie outside the Standard quota.
fn calls_for_a_class(Constraint { origin, test }: &Constraint) -> bool {
    use Attribute::*;
    let is_chip = |attribute: &Attribute| {
        matches!(
            attribute,
            Gpus | GpuModel
                | GpuMaker
                | GpuMemoryGb
                | GpuMemoryMib
                | GpuMemoryTotalGb
                | GpuMemoryTotalMib
                | Accelerator
                | AcceleratorMaker
                | Accelerators
                | NeuronDevices
                | NeuronCores
                | InferenceChips
                | Chips
                | ChipMemoryMib
                | ChipModel
                | ChipMaker
                | ChipType
        )
    };
    let chooses_hardware = |Label(column): &Label| {
        matches!(*column, "family" | "category")
            || column.starts_with("gpu_")
            || column.starts_with("accelerator_")
    };
    match test {
        Test::OneOf(Quota, _) | Test::Accelerator(_) | Test::Accelerated(true) => true,
        Test::Between(attribute, Range { min, .. }) => is_chip(attribute) && *min > Some(0.0),
        Test::OneOf(attribute, _)
        | Test::OneOfUnlessUnsaid(attribute, _)
        | Test::Has(attribute, true) => is_chip(attribute),
        Test::Label(label, LabelTest::In(_) | LabelTest::Exists, true) => chooses_hardware(label),
        Test::Label(label, LabelTest::Between(range), true) => {
            chooses_hardware(label) && range.min > Some(0.0)
        }
        // `*.xlarge` chooses a size, and no family.
        Test::Include(globs) => {
            *origin == Origin::Rule(Rule::DefaultType)
                || globs.iter().all(|glob| !glob.starts_with('*'))
        }
        _ => false,
    }
}

/// A new account may launch only Standard families.
fn on_the_quota(inquiry: &Inquiry) -> Result<Option<Note>> {
    let request = inquiry.request();
    let Some(first) = inquiry.candidates().first() else {
        return Ok(None);
    };
    let Some(quota) = first
        .facts
        .quota
        .as_ref()
        .filter(|quota| *quota != STANDARD_QUOTA)
    else {
        return Ok(None);
    };
    if first
        .pass
        .constraints
        .iter()
        .any(|constraint| calls_for_a_class(constraint))
    {
        return Ok(None);
    }
    let replaced = request
        .pricing
        .replace
        .iter()
        .map(|node| &node.instance_type);
    for model in request.need.like.iter().chain(replaced) {
        if inquiry.store().known_type(model)?.quota.as_ref() == Some(quota) {
            return Ok(None);
        }
    }
    let mut narrowed = request.clone();
    let is_standard = Test::OneOf(Attribute::Quota, vec![STANDARD_QUOTA.into()]);
    narrowed
        .need
        .common
        .require(Origin::Rule(Rule::StandardQuota), is_standard);
    let standard = trial::first_match(inquiry.store(), &narrowed, &inquiry.settled.regions)?;
    Ok(Some(Note::OtherQuota {
        name: first.facts.name.clone(),
        quota: quota.clone(),
        standard: standard.map(|best| (best.facts.name.clone(), best.cost)),
    }))
}

fn on_arm(inquiry: &Inquiry, listed: &[Candidate]) -> Result<Option<Note>> {
    if !inquiry.settled.assumption.is_arch_assumed {
        return Ok(None);
    }
    let mut by_cost = inquiry.asked.clone();
    by_cost.listing.sort = Sort::default();
    let Some(on_arm) = inquiry.ground.first_match(&by_cost, Arch::Arm64)? else {
        return Ok(None);
    };
    let on_amd64 = listed
        .iter()
        .filter_map(|candidate| candidate.offer.cost)
        .min();
    let is_cheaper = |cost: &_| on_amd64.is_none_or(|on_amd64| *cost < on_amd64);
    Ok(on_arm
        .cost
        .filter(is_cheaper)
        .map(|cost| Note::CheaperOnArm {
            name: on_arm.facts.name.clone(),
            cost,
            is_only_fit: on_amd64.is_none(),
        }))
}
