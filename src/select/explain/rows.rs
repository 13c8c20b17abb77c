//! What a reader should know about the search, the rows that it found, and those it left out.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::Outcome;
use crate::catalog::{Interruption, Search, Source, Standing};
use crate::error::Result;
use crate::model::note::{Code, Note};
use crate::model::words::count;
use crate::model::{Arch, Attribute, Capacity, Market, STANDARD_QUOTA, Tenancy};
use crate::request::{Constraint, Label, LabelTest, MatchKey, Origin, Range, Rule, Sort, Test};
use crate::select::candidate::Candidate;
use crate::select::losses::RunningType;
use crate::select::notes::{self, *};
use crate::select::passes::Pass;
use crate::select::row::Match;
use crate::select::{implied, macs, scope};

pub fn on_the_search(outcome: &Outcome) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    let default_type = implied::default_type(&outcome.asked.need);
    if let Some((name, fits)) = default_type.zip(outcome.resolved.default_type_fits) {
        notes.push(notes::default_type(name, fits));
        if outcome.store().find_type(name)?.is_none() {
            let meant = outcome.store().type_likely_meant(name)?;
            let origin = Origin::setting("default-type", name);
            notes.push(notes::unknown_type(&origin, name, meant));
        }
    }
    notes.extend(outcome.passes.notes());
    notes.extend(outcome.shortlist.notes.iter().cloned());
    Ok(notes)
}

/// `listed` are the candidates within the limit, and `matches` their rows. None is a shortfall.
pub fn on_the_matches(
    outcome: &Outcome,
    listed: &[Candidate],
    matches: &[Match],
) -> Result<Vec<Note>> {
    let pricing = &outcome.request().pricing;
    let mut notes = on_the_set(outcome);
    if let Some(node) = &pricing.replace
        && !RunningType::of(outcome.store(), &node.instance_type)?.is_known()
    {
        notes.push(notes::unknown_losses(&node.instance_type));
    }
    notes.extend(on_what_is_left_out(outcome)?);
    notes.extend(on_what_is_uncertain(outcome, listed)?);
    notes.extend(on_macs(outcome, matches));
    notes.extend(on_the_prices(outcome, matches));
    notes.extend(on_the_spot_column(outcome));
    notes.extend(on_borrowed_names(outcome, matches));
    notes.extend(on_the_quota(outcome)?);
    notes.extend(on_arm(outcome, listed)?);
    if let Some(date) = outcome.passes.oldest_bands.filter(|date| date.is_stale()) {
        let command = scope::refresh(pricing, &outcome.resolved.regions).of_bands();
        notes.push(STALE_BANDS.note(format!(
            "the interruption bands are of {date}, over 30 days old; `{command}` refreshes them"
        )));
    }
    Ok(notes)
}

fn on_the_set(outcome: &Outcome) -> Vec<Note> {
    let request = outcome.request();
    let types = || outcome.candidates().iter().map(|it| &it.facts);
    let mut notes = Vec::new();
    if let Some(max) = request.listing.max_types {
        let names = BTreeSet::from_iter(types().map(|facts| &facts.name));
        if names.len() > max {
            notes.push(notes::too_many_types(names.len(), max));
        }
    }
    if request.need.boots_one_image && request.need.named_types.is_empty() {
        let arches = BTreeSet::from_iter(types().filter_map(|facts| facts.arch.as_ref()));
        if arches.len() > 1 {
            notes.push(notes::several_architectures(&arches));
        }
    }
    notes
}

/// The search for the types that a pass leaves out for one reason; `None` if it leaves out none.
fn left_out<'a>(outcome: &Outcome, pass: &Pass<'a>, reason: Code) -> Option<Search<'a>> {
    let search = &pass.search;
    let lists_unpriced = outcome.request().listing.lists_unpriced();
    // Only a priced type can be unconfirmed.
    let drops_unconfirmed = search.standing == Standing::Confirmed
        && search.source == Source::Priced
        && pass.region().has_unconfirmed_types;
    match (reason, pass.capacity()) {
        (LEFT_OUT_UNPRICED, Capacity::OnDemand) if !lists_unpriced => {
            Some(search.over(pass.unpriced?))
        }
        (LEFT_OUT_WITHOUT_SPOT, Capacity::Spot) => Some(search.over(pass.unpriced?)),
        (LEFT_OUT_UNCONFIRMED, _) if drops_unconfirmed => Some(Search {
            standing: Standing::Unconfirmed,
            ..search.clone()
        }),
        (LEFT_OUT_WITHOUT_BAND, _) if search.interruption != Interruption::Any => Some(Search {
            interruption: Interruption::Unknown,
            ..search.clone()
        }),
        _ => None,
    }
}

fn on_what_is_left_out(outcome: &Outcome) -> Result<Vec<Note>> {
    let is_same_region = |one: &Pass, next: &Pass| one.region().id == next.region().id;
    let mut notes = Vec::new();
    for (reason, mut total) in [
        (LEFT_OUT_UNPRICED, outcome.shortlist.uncosted),
        (LEFT_OUT_WITHOUT_SPOT, 0),
        (LEFT_OUT_UNCONFIRMED, 0),
        (LEFT_OUT_WITHOUT_BAND, 0),
    ] {
        for passes in outcome.passes.list.chunk_by(is_same_region) {
            let searches = passes.iter().filter_map(|it| left_out(outcome, it, reason));
            total += outcome.store().count_types(&Vec::from_iter(searches))?;
        }
        if total > 0 {
            notes.push(notes::left_out(reason, total));
        }
    }
    Ok(notes)
}

fn on_what_is_uncertain(outcome: &Outcome, listed: &[Candidate]) -> Result<Vec<Note>> {
    let mut types = BTreeMap::<&str, (Code, BTreeSet<&String>)>::new();
    for candidate in listed {
        let (offer, facts) = (&candidate.offer, &candidate.facts);
        let mut add = |code: Code| {
            let (_, names) = types.entry(code.name).or_insert((code, BTreeSet::new()));
            names.insert(&facts.name);
        };
        if !offer.is_confirmed {
            add(UNCONFIRMED_TYPES);
        }
        if !candidate.pays_credits() {
            continue;
        }
        if facts.baseline_millicores.is_none() {
            add(UNKNOWN_BASELINE);
        }
        let tariff = &candidate.pass.search.tariff;
        if offer.cost.is_none() {
            add(UNKNOWN_CREDIT_PRICE);
        } else if outcome
            .store()
            .is_credit_rate_assumed(tariff, offer.type_id)?
        {
            add(ASSUMED_CREDIT_PRICE);
        }
    }
    let notes = types
        .values()
        .map(|(code, names)| notes::uncertain(*code, names));
    Ok(notes.collect())
}

fn on_macs(outcome: &Outcome, matches: &[Match]) -> Option<Note> {
    let (pricing, regions) = (&outcome.request().pricing, &outcome.resolved.regions);
    let start = "a Mac is priced by its Dedicated Host";
    let is_mac = |found: &Match| found.arch.as_deref().is_some_and(macs::is_mac);
    if matches.iter().any(|it| it.cost.is_some() && is_mac(it)) {
        return Some(MAC_HOSTS.note(format!("{start}, which is billed for 24 hours at least")));
    }
    if !outcome.request().need.constraints().any(macs::asks_for_one) {
        return None;
    }
    if !regions.iter().any(|region| region.has_host_prices) {
        let refresh = scope::refresh(pricing, regions).with_hosts();
        return Some(MAC_HOSTS.note(format!("{start}; `{refresh}` loads the hosts")));
    }
    let is_usual_market = pricing.market(Capacity::OnDemand) == Market::default();
    (pricing.as_of.is_some() || !is_usual_market).then(notes::mac_has_one_price)
}

fn on_the_prices(outcome: &Outcome, matches: &[Match]) -> Vec<Note> {
    let request = outcome.request();
    let priced = || matches.iter().filter(|found| found.cost.is_some());
    let mut notes = Vec::new();
    if request.pricing.tenancy == Tenancy::Dedicated && priced().next().is_some() {
        notes.push(notes::dedicated_fee());
    }
    let on_demand = priced().filter(|found| found.capacity_type == Capacity::OnDemand.as_str());
    let uncommitted = on_demand.filter(|found| found.commitment.is_none()).count();
    if request.pricing.commitment.is_some() && uncommitted > 0 {
        let matches = count(uncommitted, "match");
        let message = format!("{matches} without that commitment's rate, and costed on demand");
        notes.push(AT_ON_DEMAND.note(message));
    }
    let unscored = matches.iter().filter(|found| found.score.is_none()).count();
    if request.listing.scores.is_some() && unscored > 0 {
        notes.push(UNSCORED.note(format!("{} without a score", count(unscored, "match"))));
    }
    notes
}

/// A column that was asked for is not left empty in silence.
fn on_the_spot_column(outcome: &Outcome) -> Option<Note> {
    let (pricing, listing) = (&outcome.request().pricing, &outcome.request().listing);
    if !listing.columns.named.contains(&MatchKey::Spot.into()) {
        return None;
    }
    let spot = pricing.market(Capacity::Spot);
    let tariffs = outcome.passes.list.iter().map(|pass| &pass.search.tariff);
    let lacking = tariffs.filter(|it| it.region.grain_in_use(spot, it.currency).is_none());
    let refresh = pricing.refresh(BTreeSet::from_iter(
        lacking.map(|it| it.region.code.as_str()),
    ));
    (!refresh.regions.is_empty())
        .then(|| notes::on_regions(NO_SPOT_PRICES, &refresh, pricing.as_of))
}

fn on_borrowed_names(outcome: &Outcome, matches: &[Match]) -> Vec<Note> {
    let borrowing = outcome.passes.list.iter().filter(|pass| pass.borrows_names);
    let regions = borrowing.map(|pass| pass.region().code.as_str());
    let mut notes = Vec::from_iter(regions.map(notes::borrowed_zone_names));
    let mut lacking = BTreeMap::<_, BTreeSet<_>>::new();
    for found in matches {
        for zone in &found.missing_zones {
            lacking
                .entry(zone)
                .or_default()
                .insert(&found.instance_type);
        }
    }
    if !lacking.is_empty() {
        notes.push(notes::missing_from_some_zones(&lacking));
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
fn on_the_quota(outcome: &Outcome) -> Result<Option<Note>> {
    let request = outcome.request();
    let Some(first) = outcome.candidates().first() else {
        return Ok(None);
    };
    let quota = first.facts.quota.as_deref().unwrap_or(STANDARD_QUOTA);
    if quota == STANDARD_QUOTA
        || first
            .pass
            .constraints
            .iter()
            .copied()
            .any(calls_for_a_class)
    {
        return Ok(None);
    }
    let replaced = request.pricing.replace.iter().map(|it| &it.instance_type);
    for model in request.need.like.iter().chain(replaced) {
        if outcome.store().known_type(model)?.quota.as_deref() == Some(quota) {
            return Ok(None);
        }
    }
    let mut narrowed = request.clone();
    let is_standard = Test::OneOf(Attribute::Quota, vec![STANDARD_QUOTA.into()]);
    let origin = Origin::Rule(Rule::StandardQuota);
    narrowed.need.common.require(origin, is_standard);
    let regions = &outcome.resolved.regions;
    let best = outcome.selector.first_match(&narrowed, regions)?;
    let best = best.as_ref().map(|it| (it.facts.name.as_str(), it.cost));
    Ok(Some(notes::other_quota(&first.facts.name, quota, best)))
}

fn on_arm(outcome: &Outcome, listed: &[Candidate]) -> Result<Option<Note>> {
    if !outcome.resolved.is_arch_assumed {
        return Ok(None);
    }
    let mut by_cost = outcome.asked.clone();
    by_cost.listing.sort = Sort::default();
    let Some(on_arm) = outcome.selector.try_request(&by_cost, Arch::Arm64)? else {
        return Ok(None);
    };
    let on_amd64 = listed.iter().filter_map(|it| it.offer.cost).min();
    let is_cheaper = |cost: &_| on_amd64.is_none_or(|on_amd64| *cost < on_amd64);
    let cost = on_arm.cost.filter(is_cheaper);
    Ok(cost.map(|cost| notes::cheaper_on_arm(&on_arm.facts.name, cost, on_amd64.is_none())))
}
