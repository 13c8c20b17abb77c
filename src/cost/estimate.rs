//! One bill, from a fleet to its verdict.

use std::collections::{BTreeMap, BTreeSet};

use super::bill::{Bill, BillLine};
use super::charge::{Charge, merged};
use super::commitments::commitment_totals;
use super::comparison::{self, Comparison};
use super::grouping::GroupBy;
use super::limits::{LimitCheck, LimitKind};
use super::line_pricer::LinePricer;
use super::settings::BillSettings;
use super::total::{BillTotal, Total};
use super::{notes, price_notes, suggestions};
use crate::catalog::Store;
use crate::error::{Result, Spelling, invalid};
use crate::input::Fleet;
use crate::input::machines::notes::MACHINES_CUT_OFF;
use crate::input::machines::{Lot, Machines, NotCovered, Types};
use crate::input::notes::LIST_CUT_OFF;
use crate::model::note::{Note, messages};
use crate::model::words::closest;
use crate::model::{Currency, Region};
use crate::select;

/// A fleet at one point in time, priced.
struct Side<'a> {
    fleet: &'a Fleet,
    /// The most expensive first, and the unpriced last.
    charges: Vec<Charge>,
    total: Total,
    /// What the charges assume.
    notes: Vec<Note>,
}

/// All that a fleet is charged for, with its machines either before a plan or after it.
fn charges(pricer: &mut LinePricer, fleet: &Fleet, machines: &[Machines]) -> Result<Vec<Charge>> {
    let mut charges = Vec::new();
    for machines in machines {
        pricer.machines(machines, &mut charges)?;
    }
    for pods in &fleet.pods {
        charges.push(pricer.pods(pods)?);
    }
    Ok(charges)
}

impl<'a> Side<'a> {
    fn new(pricer: &mut LinePricer, fleet: &'a Fleet, machines: &[Machines]) -> Result<Self> {
        let charges = charges(pricer, fleet, machines)?.into_iter();
        let (empty, charges): (Vec<_>, Vec<_>) = charges.partition(|it| it.count == Some(0));
        let own_notes = charges
            .iter()
            .flat_map(|it| it.notes.iter().map(move |note| (note.clone(), it)));
        let mut notes = notes::on_charges(own_notes);
        if !empty.is_empty() {
            notes.push(notes::size_zero(
                empty.iter().map(|it| it.item.label()).collect(),
            ));
        }
        let charges = merged(charges);
        let mut total = Total::of(&charges);
        total.lacks_cost |= fleet.notes.iter().any(Note::may_hide_cost);
        Ok(Self {
            fleet,
            charges,
            total,
            notes,
        })
    }

    /// Whether all that this lacks was lacking before too, so that the rise is known all the same.
    fn lacks_the_same_as(&self, before: &Side) -> bool {
        let unread = &self.fleet.unread;
        unread.is_some()
            && *unread == before.fleet.unread
            && comparison::lack_the_same(&before.charges, &self.charges)
    }
}

/// `earlier` is compared with in place of the prior state of the Terraform plans in `fleet`.
pub fn estimate(
    store: &Store,
    settings: &BillSettings,
    fleet: &Fleet,
    earlier: Option<&Fleet>,
    spelling: Spelling,
) -> Result<Bill> {
    let (pricing, listing) = (&settings.asked.pricing, &settings.asked.listing);
    let mut pricer = LinePricer::new(store, settings);
    let now = Side::new(&mut pricer, fleet, &fleet.machines)?;
    let before = match (earlier, &fleet.prior_machines) {
        (Some(earlier), _) => Some(Side::new(&mut pricer, earlier, &earlier.machines)?),
        (None, Some(prior)) => Some(Side::new(&mut pricer, fleet, prior)?),
        (None, None) => None,
    };
    let not_covered = match earlier {
        Some(earlier) => comparison::changes_not_covered(&earlier.not_covered, &fleet.not_covered),
        None => fleet.not_covered.clone(),
    };
    let limits = check_limits(settings, &now, before.as_ref(), &not_covered)?;

    let mut notes = notes::on_gaps(store, pricing.as_of, &now.charges)?;
    let has_one_currency = now.total.sums.len() <= 1;
    if !has_one_currency {
        notes.push(notes::several_currencies());
    }
    notes.extend(input_notes(settings, fleet, &now.charges));
    notes.extend(notes::not_covered(&not_covered));
    notes.extend_from_slice(&now.notes);
    if let Some(before) = before.as_ref().filter(|it| it.total.unpriced > 0) {
        notes.push(notes::unpriced_before(before.total.unpriced));
    }
    notes.extend(price_notes::on_prices(store, pricing, &now.charges)?);

    let group_by = settings.options.group_by.as_ref();
    let mut lines = Vec::from_iter(now.charges.iter().map(|charge| BillLine {
        group: group_by.and_then(|group_by| group_by.value(&charge.item)),
        ..BillLine::of(charge)
    }));
    let mut commitments = None;
    if settings.options.suggests {
        let found = suggestions::alternatives(store, settings, &now.charges, &mut notes)?;
        for (line, alternatives) in lines.iter_mut().zip(found) {
            line.alternatives = Some(alternatives);
        }
        commitments = Some(commitment_totals(store, pricing, &now.charges, &mut notes)?);
    }

    let fails_strictly = listing.is_strict && notes.iter().any(Note::is_shortfall);
    if fails_strictly {
        notes.push(select::notes::strict_failed());
    }
    notes.extend(limits.iter().filter(|it| !it.met).map(notes::failed_limit));
    // A limit that is met has already allowed for whatever lacks a price.
    let is_answered = if limits.is_empty() {
        let is_cut_off = |note: &Note| note.is(MACHINES_CUT_OFF) || note.is(LIST_CUT_OFF);
        now.total.unpriced == 0 && !notes.iter().any(is_cut_off)
    } else {
        limits.iter().all(|limit| limit.met)
    };
    if listing.is_quiet {
        notes.clear();
    }
    let mut seen = BTreeSet::new();
    notes.retain(|note| seen.insert(note.message.clone()));
    let notes = Vec::from_iter(notes.into_iter().map(|note| note.spelled(spelling)));

    let currency = usual_currency(settings, &now);
    let comparison = before.map(|before| {
        let changes = comparison::changes(&before.charges, &now.charges);
        Comparison::new(&before.total, &now.total, changes, currency)
    });
    Ok(Bill {
        lines,
        total: now.total.summary(Some(currency)),
        totals: totals_by_currency(&now),
        default_region: settings.region.clone(),
        group_by: group_by.map(|group_by| group_by.name().into()),
        groups: group_by.map(|group_by| group_by.groups(&now.charges)),
        commitments,
        comparison,
        limits,
        not_covered,
        satisfied: is_answered && has_one_currency && !fails_strictly,
        notes: messages(&notes),
        note_details: notes,
    })
}

fn check_limits(
    settings: &BillSettings,
    now: &Side,
    before: Option<&Side>,
    not_covered: &[NotCovered],
) -> Result<Vec<LimitCheck>> {
    let mut checks = Vec::new();
    for limit in &settings.limits {
        let mut is_complete = !now.total.lacks_cost;
        let limited = match (limit.kind, before) {
            (LimitKind::Budget, _) => now.total.in_one_currency(),
            // An earlier bill that lacks prices only overstates the rise, so it needs no rule.
            (LimitKind::MaxIncrease, Some(before)) => {
                is_complete |= now.lacks_the_same_as(before);
                comparison::increase(&before.total, &now.total)
            }
            (LimitKind::MaxIncrease, None) => {
                let error = invalid!("there is nothing to compare with");
                let error = error.advising("give {before}, or a Terraform plan");
                return Err(error.at_setting(limit.kind.setting()));
            }
        };
        checks.push(limit.check(limited.map(|it| it.high), is_complete, not_covered)?);
    }
    Ok(checks)
}

/// The currency of an empty total: the one asked for, or else that of the machines' region.
fn usual_currency(settings: &BillSettings, now: &Side) -> Currency {
    let first = now.charges.first();
    let region = first.map_or(&settings.region, |charge| &charge.item.region);
    let of_region = Region::parse(region).map_or(Currency::USD, |region| region.currency());
    let asked = settings.asked.pricing.currency;
    now.total.currency().or(asked).unwrap_or(of_region)
}

fn totals_by_currency(now: &Side) -> Vec<BillTotal> {
    if now.total.sums.len() <= 1 {
        return Vec::new();
    }
    let mut totals = BTreeMap::<Currency, Total>::new();
    for charge in &now.charges {
        if let Some(price) = charge.priced() {
            let total = totals.entry(price.currency).or_default();
            total.add(charge);
            total.lacks_cost = now.total.lacks_cost;
        }
    }
    totals.values().map(|total| total.summary(None)).collect()
}

/// The notes on the input as a whole, and on the settings that do not suit it.
fn input_notes(settings: &BillSettings, fleet: &Fleet, charges: &[Charge]) -> Vec<Note> {
    let mut notes = settings.notes.clone();
    let has_pods = !fleet.pods.is_empty();
    if has_pods {
        notes.push(notes::one_machine_a_pod(!fleet.machines.is_empty()));
    }
    notes.extend_from_slice(&fleet.notes);
    let has_open_types = fleet.machines.iter().any(|machines| match &machines.lot {
        Lot::Choice { options, .. } => options
            .iter()
            .any(|it| matches!(it.types, Types::Matching { .. })),
        _ => false,
    });
    let idle = settings.idle_filters(has_pods, has_open_types);
    if !idle.is_empty() {
        notes.push(notes::idle_filters(&idle));
    }
    if let Some(key) = settings.options.group_by.as_ref().and_then(GroupBy::tag)
        && charges.iter().all(|charge| charge.item.tag.is_none())
    {
        let known = fleet.tag_keys.iter().map(String::as_str);
        let meant = closest(key, known.chain(GroupBy::field_names()));
        notes.push(notes::absent_tag(key, meant));
    }
    notes
}
