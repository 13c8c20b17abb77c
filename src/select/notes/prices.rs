//! The notes on what the catalog has for a region. Other commands give them too.

use super::codes::*;
use crate::model::note::{Code, Note, flag};
use crate::model::words::some_of;
use crate::model::{Moment, Money, Refresh, Tenancy};

pub fn amount(cost: Option<Money>) -> String {
    cost.map_or("an unknown price".into(), |cost| cost.to_string())
}

/// A note that says of these types or regions what its code means.
pub fn on_each(code: Code, subjects: &[impl AsRef<str>]) -> Note {
    let message = format!("{}: {}", some_of(subjects), code.meaning);
    code.note(message).about(subjects.iter().map(AsRef::as_ref))
}

/// One note for all the regions of `refresh`. `as_of` is the past day that was asked for.
pub fn on_regions(code: Code, refresh: &Refresh, as_of: Option<Moment>) -> Note {
    let (regions, os) = (some_of(&refresh.regions), refresh.os);
    let is_dedicated = refresh.tenancy == Tenancy::Dedicated;
    let lack = |kind: &str| match as_of {
        Some(day) => format!("the catalog has no {os} {kind} prices for {regions} on {day}"),
        None => {
            format!("the catalog has no {os} {kind} prices for {regions}; `{refresh}` loads them")
        }
    };
    let message = match code {
        NO_OFFERINGS => format!(
            "the catalog has no zone offerings for {regions}, \
             so nothing confirms that these types launch there"
        ),
        NO_DEDICATED_PRICES => lack("dedicated"),
        NO_PRICES => lack("on-demand"),
        NO_SPOT_PRICES | SPOT_AT_ON_DEMAND_PRICES if is_dedicated => {
            "spot is priced for shared tenancy only, so no spot offer is ranked".into()
        }
        NO_SPOT_PRICES => lack("spot"),
        SPOT_AT_ON_DEMAND_PRICES => format!(
            "{}. These are the types with AWS's spot usage class, at on-demand prices",
            lack("spot")
        ),
        NO_COMMITMENT_RATES => format!(
            "the catalog has no {os} rates of that commitment for {regions}, \
             so costs there are on demand; `{refresh}` loads them"
        ),
        REGION_WIDE_SPOT => format!(
            "spot prices in {regions} are region-wide figures, \
             not by zone: a zone may cost more or have no offer"
        ),
        NO_BANDS => format!(
            "the catalog has no interruption bands for {regions}; `{}` loads them",
            refresh.of_bands()
        ),
        _ => return on_each(code, &refresh.regions),
    };
    code.note(message).about(&refresh.regions)
}

pub fn stale_prices(oldest: Moment, refresh: &Refresh) -> Note {
    let age = if oldest.is_over_a_year_ago() {
        "over a year old"
    } else {
        "over 30 days old"
    };
    let (message, heading) = match oldest {
        Moment::UNKNOWN => (
            "the prices may be stale: a KIP file carries no date".into(),
            "The prices may be stale: a KIP file carries no date".into(),
        ),
        _ => (
            format!(
                "the prices may be stale: they are of {oldest}, {age}; `{refresh}` refreshes them"
            ),
            format!("Prices {age}; refresh with `{refresh}`"),
        ),
    };
    let mut note = STALE_PRICES.note(message).about(&refresh.regions);
    note.heading = Some(heading.into());
    note
}

pub fn borrowed_zone_names(region: &str) -> Note {
    let message = format!(
        "zone names differ by account, and these are the baked-in names, \
         not your account's; give zone ids, or load yours with \
         `aws ec2 describe-availability-zones --region {region} | ec2db import -`"
    );
    BORROWED_ZONE_NAMES.note(message).about([region])
}

pub fn dedicated_fee() -> Note {
    DEDICATED_FEE.note("dedicated instances also draw a fee for each region, which is not counted")
}

pub fn strict_failed() -> Note {
    let strict = flag("strict");
    STRICT_FAILED.note(format!(
        "{strict} fails: the input asks for something that is missing or cannot be checked"
    ))
}

/// `standard` is the best type within the Standard quota, with its cost.
pub fn other_quota(name: &str, quota: &str, standard: Option<(&str, Option<Money>)>) -> Note {
    let alternative = match standard {
        Some((best, cost)) => format!(
            "the best Standard type is {best} at {}; {} standard keeps to those",
            amount(cost),
            flag("quota")
        ),
        None => "no Standard type fits".into(),
    };
    let message = format!(
        "{name} counts against the '{quota}' vCPU quota, which is 0 in a new account; \
         {alternative}"
    );
    OTHER_QUOTA.note(message).about([quota])
}
