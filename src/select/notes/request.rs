//! The notes on what a request names, and on why nothing meets it.

use super::codes::*;
use super::prices::amount;
use crate::model::note::{Note, flag};
use crate::model::words::{count, did_you_mean, quoted, some_of};
use crate::model::{Money, Os, Refresh, Tenancy, ZoneRef};
use crate::request::Origin;

/// Of one region's public price list. In 2026 us-east-1's CSV had 303 MB, and us-east-2's 281.
const PRICE_LIST_MB: usize = 300;

pub fn unknown_type(origin: &Origin, name: &str, meant: Option<String>) -> Note {
    let (origin, advice) = (origin.name(), did_you_mean(meant));
    let message = format!("{origin}: unknown instance type {}{advice}", quoted(name));
    UNKNOWN_NAMED_TYPE.note(message).about([name])
}

pub fn unknown_label_value(origin: &Origin, value: &str, meant: Option<&str>) -> Note {
    let (origin, advice) = (origin.name(), did_you_mean(meant));
    let quoted = quoted(value);
    let message = format!("{origin}: no type in the catalog has the value {quoted}{advice}");
    UNKNOWN_LABEL_VALUE.note(message).about([value])
}

pub fn unknown_zone(origin: &Origin, zone: &str, meant: Option<&str>, is_wanted: bool) -> Note {
    let advice = match ZoneRef::parse(zone).ok().and_then(|zone| zone.region()) {
        Some(region) => {
            format!("; `ec2db update --region {region}` loads its offerings, with credentials")
        }
        None => did_you_mean(meant),
    };
    let (origin, quoted) = (origin.name(), quoted(zone));
    let message = format!("{origin}: zone {quoted} is left out, as the catalog lacks it{advice}");
    let code = if is_wanted {
        UNKNOWN_ZONE
    } else {
        UNKNOWN_EXCLUDED_ZONE
    };
    code.note(message).about([zone])
}

pub fn unavailable_zone(zone: &str) -> Note {
    let message = format!(
        "zone {zone} was not available when the zones were last loaded, so nothing launches there"
    );
    UNAVAILABLE_ZONE.note(message).about([zone])
}

pub fn region_placeholder(origin: &Origin) -> Note {
    let region = flag("region");
    REGION_PLACEHOLDER.note(format!(
        "{origin} is no region code, so {region} stands in for it"
    ))
}

pub fn default_type(name: &str, fits: bool) -> Note {
    let start = "it asks for no resources";
    let note = if fits {
        KIP_DEFAULT_TYPE.note(format!("{start}, so KIP's default type applies: {name}"))
    } else {
        let message = format!("{start}, but the default type {name} does not fit here");
        KIP_DEFAULT_TYPE_MISFITS.note(message)
    };
    note.about([name])
}

pub fn mixed_architectures(arches: &[&String]) -> Note {
    let message = format!(
        "the listed types mix architectures ({}), and a group boots one image; some will not start",
        some_of(arches)
    );
    MIXED_ARCHITECTURES.note(message).about(arches)
}

pub fn too_few_values(key: &str, at_least: usize, found: usize) -> Note {
    let message = format!(
        "minValues is not met: {key} needs {}, and the matches have {found}; \
         Karpenter's default policy then launches nothing",
        count(at_least, "value")
    );
    TOO_FEW_VALUES.note(message).about([key])
}

pub fn nothing_fits(reason: &str) -> Note {
    NOTHING_FITS.note(format!("nothing fits: {reason}"))
}

/// `command` loads the prices of the `total` types that fit.
pub fn only_unpriced(total: usize, smallest: &[&str], refresh: &Refresh, command: &str) -> Note {
    let names = smallest.join(", ");
    let (verbs, which) = match total {
        1 => ("fits but has", names),
        all if all == smallest.len() => ("fit but have", names),
        _ => ("fit but have", format!("the smallest are {names}")),
    };
    let kind = match (refresh.os, refresh.tenancy) {
        (Os::Linux, Tenancy::Shared) => "price".into(),
        (os, Tenancy::Shared) => format!("{os} price"),
        (os, tenancy) => format!("{os} {tenancy} price"),
    };
    let mut message = format!(
        "{} {verbs} no {kind} for {} in this catalog: {which}; see {}. `{command}` loads today's \
         prices, with no account needed: a download of about {PRICE_LIST_MB} MB",
        count(total, "type"),
        some_of(&refresh.regions),
        flag("include-unpriced"),
    );
    if refresh.regions.len() > 1 {
        message += " a region";
    }
    if refresh.loads_commitments() {
        message += ", and as much for Savings Plans";
    }
    ONLY_UNPRICED.note(message).about(smallest)
}

/// As [`only_unpriced`], for a command that cannot list such types.
pub fn only_unpriced_offers(smallest: &[&str], command: &str) -> Note {
    let message = format!(
        "the catalog has no price for the types that would do, such as {}; `{command}` loads them",
        some_of(smallest)
    );
    ONLY_UNPRICED.note(message).about(smallest)
}

/// Each step is a condition with the number of types that it removes.
pub fn removed_by_condition(region: &str, steps: &[(String, usize)]) -> Note {
    let total: usize = steps.iter().map(|(_, removed)| removed).sum();
    let mut parts = Vec::new();
    for (index, (condition, removed)) in steps.iter().enumerate() {
        let last = if index + 1 == steps.len() {
            "the last "
        } else {
            ""
        };
        parts.push(format!("{condition} removes {last}{removed}"));
    }
    let message = format!(
        "of {} in {region}, {}",
        count(total, "type"),
        parts.join("; ")
    );
    REMOVED_BY_CONDITION.note(message).about([region])
}

/// The first match once a condition is dropped.
pub struct Relaxation {
    pub dropped: Origin,
    pub name: String,
    pub cost: Option<Money>,
}

/// Its subjects are the conditions.
pub fn relax(relaxations: &[Relaxation]) -> Note {
    if relaxations.is_empty() {
        return RELAX.note("relaxing any one condition is not enough");
    }
    let offer =
        |it: &Relaxation| format!("without {}, {} at {}", it.dropped, it.name, amount(it.cost));
    let offers = Vec::from_iter(relaxations.iter().map(offer));
    let note = RELAX.note(format!("relax one condition: {}", offers.join("; ")));
    note.about(relaxations.iter().map(|it| it.dropped.bare_name()))
}
