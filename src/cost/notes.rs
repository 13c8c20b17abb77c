//! The codes and the wording of a bill's notes.

use std::collections::{BTreeMap, BTreeSet};

use super::charge::{Charge, Gap};
use super::limits::{LimitCheck, LimitKind};
use crate::catalog::{NoPrice, Store};
use crate::error::Result;
use crate::input::machines::NotCovered;
use crate::input::machines::notes::MachineNotes;
use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::{count, did_you_mean, quoted, some_of};
use crate::model::{Market, Moment, Purchase, Refresh, Tenancy};
use crate::output::numbers::amount;

codes! {
    // Machines without a price.
    UNPRICED_BY_INPUT = Code::shortfall("unpriced-by-input", "The input hides the type or the count, or the machines have prices of their own");
    UNPRICED_TYPE = Code::shortfall("unpriced-unknown-type", "The catalog does not know the machines' type");
    UNPRICED_NOT_LOADED = Code::shortfall("unpriced-not-loaded", "The catalog lacks the machines' price");
    UNPRICED_CURRENCY = Code::shortfall("unpriced-other-currency", "The machines' price is in another currency than was asked for");
    UNPRICED_NOTHING_FITS = Code::shortfall("unpriced-nothing-fits", "No type with a price fits a pod or a group");
    UNPRICED_TYPE_IN_GROUP = Code::shortfall("unpriced-type-in-group", "A group may launch a type that has no price");
    UNPRICED_BEFORE = Code::info("unpriced-before", "The earlier total lacks some prices");

    // What a line assumes.
    REGION_ASSUMED = Code::assumption("region-assumed", "The input names no region, so the default is priced");
    OPEN_TYPE = Code::assumption("open-type", "AWS picks among a group's types, so the median pool is priced");
    OPEN_ZONE = Code::assumption("open-zone", "Spot may run in any of several zones, so the median is priced");
    CHEAPEST_TYPE = Code::assumption("cheapest-type", "A group asks for the lowest price, so its cheapest type is priced");
    DEFAULT_POD_TYPE = Code::assumption("default-pod-type", "A pod without resources is priced on KIP's default type");
    ONE_MACHINE_A_POD = Code::assumption("one-machine-a-pod", "Each pod is priced on a machine of its own");
    PLANNED_ON_TOP = Code::assumption("planned-on-top", "Workloads get nodes of their own, on top of the nodes or groups in the input");
    UNSPLIT = Code::info("nodes-not-split", "The input lacks the pods among which its nodes would be split");
    SIZE_ZERO = Code::info("size-zero", "A group of size 0 is not listed");
    NOT_OFFERED = Code::shortfall("not-offered", "A type is not offered where it should run").hiding_no_cost();
    UNKNOWN_TYPE_IN_GROUP = Code::shortfall("unknown-type-in-group", "The catalog does not know one of a group's types").hiding_no_cost();

    // Commitments and suggestions.
    LACKS_COMMITMENT_RATE = Code::shortfall("lacks-commitment-rate", "Machines lack the commitment's rate, and stay on demand").hiding_no_cost();
    PART_TIME = Code::info("part-time", "Machines that run part of the time stay on demand");
    NO_COMMITMENTS = Code::info("no-commitments", "No commitment's rates are loaded for the machines");
    OWN_CHOICE = Code::info("no-suggestion-own-choice", "A pod chooses its hardware, so nothing is suggested");
    UNKNOWN_HARDWARE = Code::info("no-suggestion-unknown-hardware", "A type's hardware is not fully known, so nothing is suggested");
    UNCHECKED_ZONE = Code::info("no-suggestion-unchecked-zone", "A zone's offerings are not loaded, so nothing is suggested");

    // The bill as a whole.
    NOT_COVERED = Code::info("not-covered", "Resources of other services are no part of the bill");
    NOT_COVERED_CHANGED = Code::shortfall("not-covered-changed", "Resources of other services change, and no limit judges them").hiding_no_cost();
    SEVERAL_CURRENCIES = Code::shortfall("several-currencies", "There is a total for each currency, and no single one").hiding_no_cost();
    IDLE_FILTERS = Code::info("idle-filters", "The input gives these filters nothing to act on");
    ABSENT_TAG = Code::info("absent-tag", "Nothing has the tag that the bill is grouped by");
    LIMIT_EXCEEDED = Code::info("limit-exceeded", "The total or its rise is above a limit");
    LIMIT_UNJUDGED = Code::info("limit-not-judged", "A limit fails because the total is incomplete");
}

/// Thousands of pods may each draw a note of their own, which nobody would read.
const NOTES_OF_ONE_CODE: usize = 8;

/// Says each note once, and names the charges that it is about.
pub fn on_charges<'a>(notes: impl IntoIterator<Item = (Note, &'a Charge)>) -> Vec<Note> {
    let mut gathered = MachineNotes::default();
    for (note, charge) in notes {
        gathered.add(note, charge.least_count(), charge.item.label());
    }
    let notes = Vec::from_iter(gathered.into_notes());
    let of_each_code = notes.chunk_by(|one, next| one.code == next.code);
    let kept = of_each_code.flat_map(|notes| notes.iter().take(NOTES_OF_ONE_CODE));
    kept.cloned().collect()
}

pub fn region_assumed(region: &str) -> Note {
    let setting = flag("region");
    REGION_ASSUMED.note(format!(
        "the input names no region, so {region} is assumed; {setting} sets it"
    ))
}

pub fn open_type() -> Note {
    OPEN_TYPE.note("AWS picks the type, so the median of the pools is priced, with their range")
}

pub fn open_zone() -> Note {
    OPEN_ZONE
        .note("the zone is open, so spot is priced at the median of the zones, with their range")
}

pub fn cheapest_type() -> Note {
    CHEAPEST_TYPE
        .note("the group asks for the lowest price, so the cheapest is taken; another may launch")
}

pub fn default_pod_type(name: &str) -> Note {
    DEFAULT_POD_TYPE.note(format!(
        "the pod asks for no resources, so KIP's default type applies: {name}"
    ))
}

pub fn not_offered() -> Note {
    NOT_OFFERED.note("by the catalog, the type is not offered there and may fail to launch")
}

pub fn unknown_type_in_group(name: &str) -> Note {
    UNKNOWN_TYPE_IN_GROUP.note(format!(
        "the catalog does not know {name}, which is one of the types"
    ))
}

pub fn unpriced_type_in_group(name: &str) -> Note {
    UNPRICED_TYPE_IN_GROUP.note(format!(
        "{name} may launch too, and the catalog has no price for it"
    ))
}

pub fn lacks_commitment_rate() -> Note {
    LACKS_COMMITMENT_RATE.note("the type lacks that commitment's rate, and is costed on demand")
}

pub fn part_time() -> Note {
    PART_TIME.note("a commitment is paid for in every hour, so part-time machines stay on demand")
}

pub fn own_choice_of_hardware() -> Note {
    OWN_CHOICE.note("nothing is suggested, since a selector or an annotation chooses the type")
}

pub fn unknown_hardware() -> Note {
    UNKNOWN_HARDWARE
        .note("nothing is suggested, since the catalog lacks some of the type's hardware")
}

pub fn unchecked_zone() -> Note {
    UNCHECKED_ZONE.note("nothing is suggested, since the catalog lacks the offerings of the zone")
}

pub fn no_commitments(on_demand: &[&Charge]) -> Note {
    let refresh = refresh(on_demand).with_commitments();
    NO_COMMITMENTS.note(format!(
        "the catalog has no Savings Plan or Reserved rates for these machines; \
         `{refresh}` loads them"
    ))
}

pub fn size_zero(names: BTreeSet<String>) -> Note {
    let message = format!("not counted, for a size of 0: {}", some_of(&names));
    SIZE_ZERO.note(message).about(names)
}

pub fn one_machine_a_pod(is_beside_machines: bool) -> Note {
    let rest = if is_beside_machines {
        ", on top of the machines listed; if it runs on one of those, it is counted twice"
    } else {
        ""
    };
    ONE_MACHINE_A_POD.note(format!(
        "each pod is priced on a machine of its own, as KIP runs it{rest}"
    ))
}

pub fn planned_on_top() -> Note {
    PLANNED_ON_TOP.note(
        "the workloads are priced on nodes of their own, on top of the machines listed; if they \
         run on those, cost the two apart",
    )
}

pub fn unsplit() -> Note {
    UNSPLIT.note("to split nodes among their pods, add what `kubectl get pods -A -o json` prints")
}

pub fn several_currencies() -> Note {
    SEVERAL_CURRENCIES
        .note("two currencies are never added, so there is no single total; ask for each apart")
}

pub fn idle_filters(names: &[&str]) -> Note {
    let (flags, suggest) = (some_of(names.iter().map(|it| flag(it))), flag("suggest"));
    let message = format!(
        "{flags} changed nothing here: filters choose the types of pods and of open groups, and \
         they narrow {suggest}"
    );
    IDLE_FILTERS.note(message).about(names)
}

pub fn absent_tag(key: &str, meant: Option<&str>) -> Note {
    let (quoted, advice) = (quoted(key), did_you_mean(meant));
    let message = format!("nothing has the tag or label {quoted}{advice}");
    ABSENT_TAG.note(message).about([key])
}

pub fn unpriced_before(machines: u64) -> Note {
    let machines = count(machines, "machine");
    UNPRICED_BEFORE.note(format!("the earlier total lacks the price of {machines}"))
}

pub fn not_covered(resources: &[NotCovered]) -> Vec<Note> {
    let mut notes = Vec::new();
    for (changed, code, what) in [
        (
            true,
            NOT_COVERED_CHANGED,
            "changed, and not covered by the total or by any limit",
        ),
        (false, NOT_COVERED, "billable, and not covered by the total"),
    ] {
        let those = resources.iter().filter(|it| it.changed == changed);
        let names = Vec::from_iter(those.map(|it| &it.name));
        if !names.is_empty() {
            notes.push(
                code.note(format!("{what}: {}", some_of(&names)))
                    .about(names),
            );
        }
    }
    notes
}

pub fn failed_limit(check: &LimitCheck) -> Note {
    let setting = check.limit.setting();
    let given = check
        .percent
        .map_or(amount(check.monthly), |it| format!("{it}%"));
    let limit = format!("{} {given}", flag(setting));
    let (what, lack) = match check.limit {
        LimitKind::Budget => ("total", "a part of the input is not read or priced"),
        LimitKind::MaxIncrease => ("rise", "a part that is not read or priced may have changed"),
    };
    let note = match check.excess.map(excess) {
        Some(by) => LIMIT_EXCEEDED.note(format!(
            "{limit} fails: the monthly {what} is above it by {by}"
        )),
        None => LIMIT_UNJUDGED.note(format!(
            "{limit} fails: the {what} is unknown, since {lack}"
        )),
    };
    note.about([setting])
}

pub fn excess(monthly: f64) -> String {
    if monthly < 0.005 {
        return "under 0.01".into();
    }
    amount(monthly)
}

/// The command that loads the prices of these charges' regions, in the first one's market.
pub fn refresh(charges: &[&Charge]) -> Refresh {
    let regions = BTreeSet::from_iter(charges.iter().map(|it| it.item.region.as_str()));
    let market = charges.iter().find_map(|charge| charge.market());
    Refresh::of_market(regions, market.unwrap_or_default())
}

/// One note for each reason why charges have no price. `as_of` is a past day that was asked for.
pub fn on_gaps(store: &Store, as_of: Option<Moment>, charges: &[Charge]) -> Result<Vec<Note>> {
    let mut by_gap = BTreeMap::<Gap, (Vec<&Charge>, BTreeSet<String>)>::new();
    for charge in charges {
        let Err(mut gap) = charge.price.clone() else {
            continue;
        };
        // A hundred groups may each lack a template of their own.
        let detail = match &mut gap {
            Gap::Input(reason) => reason.take_detail(),
            _ => charge.item.product.detail().map(String::from),
        };
        let (charges, details) = by_gap.entry(gap).or_default();
        charges.push(charge);
        details.extend(detail);
    }
    let mut notes = Vec::new();
    for (gap, (charges, details)) in by_gap {
        let names = some_of(&details);
        let note = match gap {
            Gap::Input(reason) => UNPRICED_BY_INPUT.note(reason.explain(&names)),
            Gap::Unplaced(reason) => UNPRICED_NOTHING_FITS.note(reason),
            // These have notes of their own.
            Gap::Extra(_) => continue,
            Gap::NothingFits => UNPRICED_NOTHING_FITS
                .note("no type that has a price fits; `ec2db select -f` on the file says why"),
            Gap::Catalog(reason) => {
                let mut note = not_in_catalog(reason, &names, &refresh(&charges), as_of);
                if let (NoPrice::UnknownType, Some(name)) = (reason, details.first()) {
                    note.message += &did_you_mean(store.type_likely_meant(name)?);
                }
                note
            }
        };
        for mut note in on_charges(charges.into_iter().map(|it| (note.clone(), it))) {
            note.message.insert_str(0, "no price for ");
            notes.push(note);
        }
    }
    Ok(notes)
}

fn not_in_catalog(reason: NoPrice, types: &str, refresh: &Refresh, as_of: Option<Moment>) -> Note {
    let regions = some_of(&refresh.regions);
    let lack = match reason {
        NoPrice::UnknownType => {
            return UNPRICED_TYPE.note(format!("the catalog does not know the type {types}"));
        }
        NoPrice::OtherCurrency(currency) => {
            let setting = flag("currency");
            return UNPRICED_CURRENCY.note(format!("the prices are in {currency}; see {setting}"));
        }
        NoPrice::NoMarket(Market {
            purchase: Purchase::Spot,
            tenancy: Tenancy::Dedicated,
            ..
        }) => return UNPRICED_NOT_LOADED.note("spot is priced for shared tenancy only"),
        NoPrice::NoMarket(market) => format!("{} prices for {regions}", kind_of_price(market)),
        NoPrice::NotInMarket(market) => {
            format!("{} price for {types} in {regions}", kind_of_price(market))
        }
        NoPrice::NotInZone => format!("spot price for {types} in the machines' own zones"),
    };
    UNPRICED_NOT_LOADED.note(match as_of {
        Some(day) => format!("the catalog has no {lack} on {day}"),
        None => format!("the catalog has no {lack}; `{refresh}` loads today's"),
    })
}

fn kind_of_price(market: Market) -> String {
    match market.tenancy {
        Tenancy::Shared => format!("{} {}", market.os, market.capacity()),
        other => format!("{} {other}", market.os),
    }
}

/// A few words, for a line's `reason`.
pub fn brief_reason(gap: &Gap) -> String {
    let reason = match gap {
        Gap::Input(reason) => reason.brief(),
        Gap::NothingFits | Gap::Unplaced(_) => "nothing fits",
        Gap::Extra(gap) => return gap.brief(),
        Gap::Catalog(NoPrice::NoMarket(it)) if it.purchase == Purchase::Spot => "no spot data",
        Gap::Catalog(NoPrice::NoMarket(_)) => "prices not loaded",
        Gap::Catalog(NoPrice::NotInMarket(_)) => "not in the prices",
        Gap::Catalog(NoPrice::NotInZone) => "none in its zone",
        Gap::Catalog(NoPrice::UnknownType) => "unknown type",
        Gap::Catalog(NoPrice::OtherCurrency(currency)) => return format!("priced in {currency}"),
    };
    reason.into()
}
