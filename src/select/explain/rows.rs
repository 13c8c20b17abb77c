//! What a reader should know about the search, the rows that it found, and those it left out.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::outcome::Outcome;
use crate::catalog::{Confirmation, Interruption, Search, Source};
use crate::error::Result;
use crate::model::note::{Code, Note, flag};
use crate::model::words::{count, some_of};
use crate::model::{Arch, Attribute, Capacity, Market, STANDARD_QUOTA, Tenancy};
use crate::output::figure;
use crate::request::{Constraint, Label, LabelTest, MatchKey, Origin, Rule, Sort, Test};
use crate::select::candidate::Candidate;
use crate::select::losses::RunningType;
use crate::select::notes::{self, *};
use crate::select::passes::Pass;
use crate::select::row::Match;
use crate::select::{implied, macs, scope};

pub fn on_the_search(outcome: &Outcome) -> Vec<Note> {
    let mut notes = Vec::new();
    let default_type = implied::default_type(&outcome.asked.need);
    if let Some((name, fits)) = default_type.zip(outcome.resolved.default_type_fits) {
        let (code, verb) = if fits {
            (KIP_DEFAULT_TYPE, "applies")
        } else {
            (KIP_DEFAULT_TYPE_MISFITS, "does not fit here")
        };
        let message = format!("it asks for no resources, and KIP's default type {verb}: {name}");
        notes.push(code.note(message).about([name]));
    }
    notes.extend(outcome.passes.notes());
    notes.extend(outcome.shortlist.notes.iter().cloned());
    notes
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
        let name = &node.instance_type;
        let message = format!("{name} is not fully known, so a match may lose more than it says");
        notes.push(UNKNOWN_LOSSES.note(message).about([name]));
    }
    notes.extend(on_credits(outcome, listed)?);
    notes.extend(on_what_is_uncertain(outcome, listed)?);
    notes.extend(on_macs(outcome, matches));
    notes.extend(on_the_prices(outcome, matches));
    notes.extend(on_the_spot_column(outcome));
    notes.extend(on_borrowed_names(outcome, matches));
    notes.extend(on_the_quota(outcome)?);
    notes.extend(on_arm(outcome, listed)?);
    // The last tips are the first to give way, and these hold for nearly every request.
    notes.extend(on_what_is_left_out(outcome)?);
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
    if let Some(max) = request.listing.max_types
        && let types = types().unique_by(|facts| &facts.name).count()
        && types > max
    {
        notes.push(TOO_MANY_TYPES.note(format!(
            "{types} types match, and eksctl refuses more than {max}; \
             narrow the group, or paste in the eksctl output"
        )));
    }
    let need = &request.need;
    // The types that a group lists are held to one architecture by a check of their own.
    let is_group = need.boots_one_image && need.named_types.is_empty();
    if is_group || (need.is_flexible && !need.boots_one_image) {
        let arches = BTreeSet::from_iter(types().filter_map(|facts| facts.arch.as_ref()));
        if arches.len() > 1 {
            let (list, arch) = (some_of(&arches), flag("arch"));
            let message = format!(
                "this set spans architectures ({list}), and one image boots only one of them; \
                 {arch} keeps to one"
            );
            notes.push(SEVERAL_ARCHITECTURES.note(message).about(arches));
        }
    }
    notes
}

/// Says why a burstable type stands below a listed one that has a higher price.
fn on_credits(outcome: &Outcome, listed: &[Candidate]) -> Result<Option<Note>> {
    let request = outcome.request();
    let Some((offer, pass)) = outcome.shortlist.surcharged else {
        return Ok(None);
    };
    let overtakes = |it: &Candidate| it.offer.price > offer.price && it.offer.cost < offer.cost;
    // A replacement is judged by what it loses, and another order is not by cost.
    let is_by_cost = request.listing.sort == Sort::default() && request.pricing.replace.is_none();
    if !is_by_cost || !listed.iter().any(overtakes) {
        return Ok(None);
    }
    let name = &outcome.store().facts(offer.type_id)?.name;
    if request.listing.why.as_ref() == Some(name) {
        return Ok(None);
    }
    let (price, cost) = (notes::amount(offer.price), notes::amount(offer.cost));
    let vcpus = figure(pass.search.tariff.load_millicores as f64 / 1000.0);
    let message = format!(
        "{name} lists at {price}, but CPU credits for a steady {vcpus} vCPU make it {cost}; see {}",
        flag("credits")
    );
    Ok(Some(OUTRANKED_BY_CREDITS.note(message).about([name])))
}

/// The search for the types that a pass leaves out for one reason; `None` if it leaves out none.
fn left_out<'a>(outcome: &Outcome, pass: &Pass<'a>, reason: Code) -> Option<Search<'a>> {
    let search = &pass.search;
    let lists_unpriced = outcome.request().listing.lists_unpriced();
    // Only a priced type can be unconfirmed.
    let drops_unconfirmed = search.confirmation == Confirmation::Confirmed
        && search.source == Source::Priced
        && pass.region().has_unconfirmed_types;
    match (reason, pass.capacity()) {
        (LEFT_OUT_UNPRICED, Capacity::OnDemand) if !lists_unpriced => {
            Some(search.over(pass.unpriced?))
        }
        (LEFT_OUT_WITHOUT_SPOT, Capacity::Spot) => Some(search.over(pass.unpriced?)),
        (LEFT_OUT_UNCONFIRMED, _) if drops_unconfirmed => Some(Search {
            confirmation: Confirmation::Unconfirmed,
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
    for (reason, lack, setting) in [
        (LEFT_OUT_UNPRICED, "a price", "include-unpriced"),
        (LEFT_OUT_WITHOUT_SPOT, "a spot price", "capacity"),
        (LEFT_OUT_UNCONFIRMED, "an offering", "include-unconfirmed"),
        (LEFT_OUT_WITHOUT_BAND, "a known band", "max-interruption"),
    ] {
        let mut total = 0;
        if reason == LEFT_OUT_UNPRICED {
            total += outcome.shortlist.uncosted;
        }
        for passes in outcome.passes.list.chunk_by(is_same_region) {
            let searches = passes.iter().filter_map(|it| left_out(outcome, it, reason));
            total += outcome.store().count_types(&Vec::from_iter(searches))?;
        }
        if total > 0 {
            let (matches, setting) = (count(total, "match"), flag(setting));
            notes.push(reason.note(format!(
                "{matches} left out for lack of {lack}; see {setting}"
            )));
        }
    }
    Ok(notes)
}

fn on_what_is_uncertain(outcome: &Outcome, listed: &[Candidate]) -> Result<Vec<Note>> {
    let mut types = BTreeMap::<Code, BTreeSet<&String>>::new();
    for candidate in listed {
        let (offer, facts) = (&candidate.offer, &candidate.facts);
        let mut add = |code| types.entry(code).or_default().insert(&facts.name);
        if !offer.is_confirmed {
            add(UNCONFIRMED_TYPES);
        }
        if !candidate.pays_credits() {
            continue;
        }
        if facts.baseline_millicores.is_none() {
            add(UNKNOWN_BASELINE);
        }
        let (store, tariff) = (outcome.store(), &candidate.pass.search.tariff);
        if offer.cost.is_none() {
            add(UNKNOWN_CREDIT_PRICE);
        } else if store.is_credit_rate_assumed(tariff, offer.type_id)? {
            add(ASSUMED_CREDIT_PRICE);
        }
    }
    let note = |(code, names)| notes::on_each(code, &Vec::from_iter(names));
    Ok(types.into_iter().map(note).collect())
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
    let [os, tenancy, as_of] = ["os", "tenancy", "as-of"].map(flag);
    let message = format!("{start}, at today's price only; leave out {os}, {tenancy} and {as_of}");
    (pricing.as_of.is_some() || !is_usual_market).then(|| MAC_HOSTS.note(message))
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

/// Says why the `spot` column is empty, if it was asked for by name.
fn on_the_spot_column(outcome: &Outcome) -> Option<Note> {
    let (pricing, listing) = (&outcome.request().pricing, &outcome.request().listing);
    if !listing.columns.named.contains(&MatchKey::Spot.into()) {
        return None;
    }
    let spot = pricing.market(Capacity::Spot);
    let tariffs = outcome.passes.list.iter().map(|pass| &pass.search.tariff);
    let lacking = tariffs.filter(|it| !it.region.has_prices(spot, it.currency));
    let regions = BTreeSet::from_iter(lacking.map(|it| it.region.code.as_str()));
    let note =
        |regions| notes::on_regions(NO_SPOT_PRICES, &pricing.refresh(regions), pricing.as_of);
    Some(regions).filter(|it| !it.is_empty()).map(note)
}

fn on_borrowed_names(outcome: &Outcome, matches: &[Match]) -> Vec<Note> {
    let borrowing = outcome.passes.list.iter().filter(|pass| pass.borrows_names);
    let regions = borrowing.map(|pass| pass.region().code.as_str());
    let mut notes = Vec::from_iter(regions.map(notes::borrowed_zone_names));
    let mut lacking = BTreeMap::<_, BTreeSet<_>>::new();
    for found in matches {
        for zone in &found.missing_zones {
            let names = lacking.entry(zone).or_default();
            names.insert(&found.instance_type);
        }
    }
    if !lacking.is_empty() {
        let gap = |(zone, names)| format!("{zone} lacks {}", some_of(names));
        let gaps = lacking.iter().map(gap).join("; ");
        let message = format!(
            "the marked types fail to launch if your account gives one of these names to a zone \
             that lacks them: {gaps}"
        );
        notes.push(MISSING_FROM_SOME_ZONES.note(message).about(lacking.keys()));
    }
    notes
}

/// Whether a condition asks for hardware or names that lie outside the Standard quota.
fn calls_for_a_class(Constraint { origin, test }: &Constraint) -> bool {
    let is_about_chips = |column: &str| {
        let stems = ["gpu", "accelerator", "neuron", "inference", "chip"];
        stems.iter().any(|stem| column.starts_with(stem))
    };
    match test {
        _ if test.is_negated() => false,
        Test::NoneOf(..) => false,
        Test::Between(_, range) | Test::Label(_, LabelTest::Between(range), _)
            if range.min <= Some(0.0) =>
        {
            false
        }
        Test::OneOf(Attribute::Quota, _) => true,
        Test::Label(Label(column), ..) => {
            matches!(*column, "family" | "category") || is_about_chips(column)
        }
        // `*.xlarge` chooses a size, and no family.
        Test::Include(globs) => {
            *origin == Origin::Rule(Rule::DefaultType)
                || globs.iter().all(|glob| !glob.starts_with('*'))
        }
        _ => test
            .attribute()
            .is_some_and(|it| is_about_chips(it.column())),
    }
}

/// Warns if the best match is outside the Standard quota, which is the only one a new account has.
fn on_the_quota(outcome: &Outcome) -> Result<Option<Note>> {
    let request = outcome.request();
    let Some(first) = outcome.candidates().first() else {
        return Ok(None);
    };
    let quota = first.facts.quota.as_deref().unwrap_or(STANDARD_QUOTA);
    let mut constraints = first.pass.constraints.iter().copied();
    if quota == STANDARD_QUOTA || constraints.any(calls_for_a_class) {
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
    let Some(cost) = on_arm.cost.filter(is_cheaper) else {
        return Ok(None);
    };
    let (name, verb) = (&on_arm.facts.name, on_amd64.map_or("fit", |_| "be cheaper"));
    let message = format!(
        "arm64 would {verb}: {name} at {cost}; select it with kubernetes.io/arch if the images allow"
    );
    Ok(Some(CHEAPER_ON_ARM.note(message).about([name])))
}
