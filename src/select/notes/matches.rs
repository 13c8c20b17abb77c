//! The notes on the matches of a selection, and on what it leaves out.

use std::collections::{BTreeMap, BTreeSet};

use super::codes::*;
use crate::model::note::{Code, Note, flag};
use crate::model::words::{count, some_of};
use crate::model::{Currency, Moment, Money};
use crate::request::Sort;
use crate::select::losses::loss_words;
use crate::select::row::Match;

/// `code` is one of the four that start with `left-out`.
pub fn left_out(code: Code, matches: usize) -> Note {
    let lack = match code {
        LEFT_OUT_UNPRICED => format!("a price; {} lists them", flag("include-unpriced")),
        LEFT_OUT_UNCONFIRMED => format!(
            "an offering, as retired types are; {} ranks them",
            flag("include-unconfirmed")
        ),
        LEFT_OUT_WITHOUT_BAND => {
            format!(
                "an interruption band, which {} needs",
                flag("max-interruption")
            )
        }
        _ => "a spot price".into(),
    };
    code.note(format!(
        "{} left out for lack of {lack}",
        count(matches, "match")
    ))
}

/// What is uncertain about some of the listed types.
pub fn uncertain(code: Code, names: &BTreeSet<&String>) -> Note {
    let what = match code {
        UNKNOWN_BASELINE => {
            "the burst baseline is unknown, so the cost is the worst case, with all CPU surcharged"
        }
        ASSUMED_CREDIT_PRICE => {
            "the CPU-credit price is unknown, so the highest known one is assumed"
        }
        UNKNOWN_CREDIT_PRICE => {
            "the CPU-credit price is unknown in this currency, and so is the cost"
        }
        _ => "unconfirmed; not known to be offered, and may not launch",
    };
    code.note(format!("{}: {what}", some_of(names)))
        .about(names)
}

pub fn currency_left_out(other: Currency, regions: &BTreeSet<&str>, ranked: Currency) -> Note {
    let message = format!(
        "prices in {other} ({}) are left out, as they cannot be ranked against {ranked}; see {}",
        some_of(regions),
        flag("currency")
    );
    CURRENCY_LEFT_OUT.note(message).about(regions)
}

pub fn interruption_without_spot() -> Note {
    INTERRUPTION_WITHOUT_SPOT.note(format!(
        "{} limits spot offers, and none are ranked here; see {}",
        flag("max-interruption"),
        flag("capacity")
    ))
}

pub fn too_many_types(types: usize, max: usize) -> Note {
    TOO_MANY_TYPES.note(format!(
        "{types} types match, and eksctl refuses more than {max}; \
         narrow the group, or paste in the eksctl output"
    ))
}

pub fn several_architectures(arches: &BTreeSet<&String>) -> Note {
    let message = format!(
        "InstanceRequirements has no architecture field, so this answer spans several ({}); \
         the group's image decides, so give {}",
        some_of(arches),
        flag("arch")
    );
    SEVERAL_ARCHITECTURES.note(message).about(arches)
}

/// Each zone comes with the matches that it lacks.
pub fn missing_from_some_zones(lacking: &BTreeMap<&String, BTreeSet<&String>>) -> Note {
    let zones = lacking
        .iter()
        .map(|(zone, names)| format!("{zone} lacks {}", some_of(names)));
    let message = format!(
        "the marked types fail to launch if your account gives one of these names to a zone that \
         lacks them: {}",
        Vec::from_iter(zones).join("; ")
    );
    MISSING_FROM_SOME_ZONES.note(message).about(lacking.keys())
}

pub fn cheaper_on_arm(name: &str, cost: Money, is_only_fit: bool) -> Note {
    let verb = if is_only_fit { "fit" } else { "be cheaper" };
    let message = format!(
        "arm64 would {verb}: {name} at {cost}; select it with kubernetes.io/arch if the images allow"
    );
    CHEAPER_ON_ARM.note(message).about([name])
}

pub fn mac_has_one_price() -> Note {
    let [os, tenancy, as_of] = ["os", "tenancy", "as-of"].map(flag);
    MAC_HOSTS.note(format!(
        "a Mac has only today's price of its host; leave out {os}, {tenancy} and {as_of}"
    ))
}

pub fn unknown_order(sort: Sort) -> Note {
    let (key, sort) = (sort.key.name(), flag("sort"));
    UNKNOWN_ORDER.note(format!(
        "no match has a known {key}, so {sort} changes nothing"
    ))
}

pub fn far_apart_prices(older: Moment, newer: Moment) -> Note {
    FAR_APART_PRICES.note(format!(
        "savings compare prices of far-apart dates, {older} and {newer}, so they are rough"
    ))
}

pub fn unknown_losses(name: &str) -> Note {
    let message =
        format!("the hardware of {name} is not fully known, so a match may lose more than it says");
    UNKNOWN_LOSSES.note(message).about([name])
}

/// Lists of names and CSV leave the trade-offs out, so a note tells of them.
pub fn trade_offs(trade_offs: &[Match]) -> Option<Note> {
    let first = trade_offs.first()?;
    let message = format!(
        "cheaper types that lose something are no matches, such as {} ({}); \
         {} with the running type ranks them too",
        first.instance_type,
        loss_words(first.loses.as_ref()?),
        flag("like")
    );
    let names = trade_offs.iter().map(|it| &it.instance_type);
    Some(TRADE_OFFS.note(message).about(names))
}
