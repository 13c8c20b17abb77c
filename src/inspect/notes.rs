//! The notes of `show`, `history`, `diff` and `sql`.

use std::collections::BTreeSet;

use crate::catalog::ListedPrice;
use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::some_of;
use crate::model::{Capacity, Moment, Os, Refresh};
use crate::select;

codes! {
    UNDESCRIBED_TYPE = Code::info("undescribed-type", "The catalog knows a type's name, and none of its attributes");
    NEVER_PRICED = Code::info("never-priced", "The catalog has never had such a price of the type");
    COMMITMENTS_NOT_LOADED = Code::info("commitments-not-loaded", "A region has no Savings Plans or Reserved terms to show");
    TYPE_WITHOUT_COMMITMENTS = Code::info("type-without-commitments", "A region has commitments, but none for the type");
    HOST_NOT_LOADED = Code::info("host-not-loaded", "A Mac has no price but its host's, which is not loaded");
    ZONES_NOT_COMPARED = Code::info("zones-not-compared", "Only one of two catalogs has offerings in these zones");
    QUERY_PARAMETERS = Code::info("query-parameters", "The values with which a ready-made query ran");
    NO_ROWS = Code::info("no-rows", "A ready-made query found nothing");
}

/// The note that the oldest of these prices draws, if any.
pub fn stale_prices(prices: &[&ListedPrice], os: Os) -> Option<Note> {
    let date = |price: &ListedPrice| Moment::parse(price.as_of.as_deref()?).ok();
    let dates = prices.iter().map(|it| date(it).unwrap_or(Moment::UNKNOWN));
    let oldest = dates.min().filter(|oldest| oldest.is_stale())?;
    let regions = BTreeSet::from_iter(prices.iter().map(|price| price.region.as_str()));
    let refresh = Refresh::of(regions, os);
    Some(select::notes::stale_prices(oldest, &refresh))
}

pub fn undescribed_type(name: &str) -> Note {
    let message =
        format!("the catalog does not describe {name}; `ec2db update` loads its attributes");
    UNDESCRIBED_TYPE.note(message).about([name])
}

pub fn never_priced(name: &str, os: Os, capacity: Option<Capacity>, regions: &[String]) -> Note {
    let market = capacity.map_or(os.to_string(), |capacity| format!("{os} {capacity}"));
    let refresh = Refresh::of(regions.iter().map(String::as_str), os);
    let message = format!(
        "the catalog has no {market} price of {name} in {}; `{refresh}` loads today's",
        some_of(regions)
    );
    NEVER_PRICED.note(message).about([name])
}

pub fn commitments_not_loaded(regions: &[&str], os: Os) -> Note {
    let refresh = Refresh::of(regions.iter().copied(), os).with_commitments();
    let message = format!(
        "no Savings Plans or Reserved terms are loaded for {os} in {}; `{refresh}` loads them",
        some_of(regions)
    );
    COMMITMENTS_NOT_LOADED.note(message).about(regions)
}

pub fn types_without_commitments(types: &[&str], regions: &[&str], os: Os) -> Note {
    let refresh = Refresh::of(regions.iter().copied(), os).with_commitments();
    let message = format!(
        "no loaded Savings Plan or Reserved term covers {} in {}; \
         `{refresh}` loads all that AWS sells",
        some_of(types),
        some_of(regions)
    );
    TYPE_WITHOUT_COMMITMENTS.note(message).about(types)
}

pub fn host_not_loaded(regions: &[&str]) -> Note {
    let refresh = Refresh::of(regions.iter().copied(), Os::Linux).with_hosts();
    let message = format!(
        "a Mac is sold only as a Dedicated Host, and no price for it is loaded in {}; \
         `{refresh}` loads those that AWS lists",
        some_of(regions)
    );
    HOST_NOT_LOADED.note(message).about(regions)
}

pub fn zones_not_compared(zones: &[String]) -> Note {
    let names = some_of(zones);
    let message = format!("offerings are not compared in {names}: only one side has any there");
    ZONES_NOT_COMPARED.note(message).about(zones)
}

/// Each of `assignments` is `NAME=VALUE`.
pub fn query_parameters(assignments: &[String]) -> Note {
    let (given, param) = (assignments.join(", "), flag("param"));
    let message = format!("ran with {given}; {param} changes that");
    QUERY_PARAMETERS.note(message).about(assignments)
}
