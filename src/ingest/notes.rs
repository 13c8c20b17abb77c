//! The notes on a source of data: a saved file, a download or a reply of AWS.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Error;
use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::{count, some_of};
use crate::model::{Os, Region, TypeName};

codes! {
    OWN_DATE = Code::info("own-date", "A file states its date, so `--date` does not apply to it");
    FUTURE_DATE = Code::info("future-date", "A source is dated in the future, and outranks updates until then");
    NEW_REGION = Code::info("new-region", "A source names a region that may be misspelt");
    ONE_PAGE = Code::shortfall("one-page", "A saved listing is one page of several");
    TRIMMED_TYPES = Code::info("trimmed-types", "Some types are described only in part");
    PRICE_COLUMNS_UNREAD = Code::info("price-columns-unread", "A price table has columns that are not read");
    PRICE_CURRENCY_ASSUMED = Code::assumption("price-currency-assumed", "A price table names no currency, and the region's is not USD");
    PRICE_TENANCY_ASSUMED = Code::assumption("price-tenancy-assumed", "A price table has no tenancy column, so its prices are for shared instances");
    PRICES_DISAGREE = Code::shortfall("prices-disagree", "A source has two prices for one thing, and neither is loaded");
    TERM_INCOMPLETE = Code::shortfall("term-incomplete", "A Reserved term lacks its hourly rate or its upfront fee, and is not loaded");
    KIP_FILE_INCOMPLETE = Code::info("kip-file-incomplete", "KIP's JSON lacks a key, or the prices of a region");
    NONE_LISTED = Code::info("none-listed", "A source lists no prices of a kind that was asked for");
    ROWS_SKIPPED = Code::info("rows-skipped", "How many rows of a file were skipped, and why");
    PUBLIC_FILES = Code::info("public-files", "Data comes from AWS's public files, because the APIs cannot be used");
    FEED_MISSED = Code::shortfall("feed-missed", "A spot feed could not be loaded, and the update went on without it");
}

/// Why a row was passed over. Each reason is worded to follow a number of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum Skip {
    #[strum(serialize = "for a Capacity Block")]
    CapacityBlock,
    #[strum(serialize = "for a capacity reservation")]
    CapacityReservation,
    #[strum(serialize = "for dedicated tenancy")]
    Dedicated,
    #[strum(serialize = "for a Local or Wavelength Zone")]
    EdgeZone,
    #[strum(serialize = "for a Dedicated Host")]
    Host,
    #[strum(serialize = "for a commitment on a Dedicated Host")]
    HostReservation,
    #[strum(serialize = "with an empty or zero price")]
    NoPrice,
    #[strum(serialize = "for a place that is no region")]
    NoRegion,
    #[strum(serialize = "for products other than instances")]
    NotAnInstance,
    #[strum(serialize = "not billed by the hour")]
    NotHourly,
    #[strum(serialize = "for an instance on a Dedicated Host")]
    OnHost,
    #[strum(serialize = "with a licence or a Capacity Block in their operation")]
    OtherOperation,
    #[strum(serialize = "for another operating system")]
    OtherOs,
    #[strum(serialize = "for an Outpost")]
    Outpost,
    #[strum(serialize = "for a licence of your own")]
    OwnLicence,
    #[strum(serialize = "that repeat another")]
    Repeated,
    #[strum(serialize = "for reserved terms")]
    Reserved,
    #[strum(serialize = "with preinstalled software")]
    Software,
    #[strum(serialize = "for a commitment of an unknown kind, length or payment")]
    UnknownTerm,
}

pub fn rows_skipped(reasons: &BTreeMap<Skip, usize>) -> Note {
    let part = |(&reason, rows): (&Skip, &usize)| {
        let words: &str = reason.into();
        let setting = match reason {
            Skip::Dedicated => "tenancy",
            Skip::Host => "hosts",
            Skip::Reserved => "commitments",
            _ => return format!("{rows} {words}"),
        };
        format!("{rows} {words} (see {})", flag(setting))
    };
    let total = count(reasons.values().sum::<usize>(), "row");
    let parts = Vec::from_iter(reasons.iter().map(part)).join(", ");
    ROWS_SKIPPED.note(format!("skipped {total}: {parts}"))
}

pub fn trimmed_types(types: usize) -> Note {
    TRIMMED_TYPES.note(format!(
        "it describes {} only in part; GPUs, disks and whatever else it leaves out stay as they \
         were, or unknown",
        count(types, "type")
    ))
}

fn listed(names: &BTreeSet<TypeName>) -> String {
    some_of(names.iter().map(TypeName::as_str))
}

pub fn skus_disagree(item: &str, os: Os, region: &Region, prices: &[String]) -> Note {
    let message = format!(
        "SKUs disagree on {item} ({os}) in {region}: {}; none is loaded, and any earlier price stays",
        prices.join(", ")
    );
    PRICES_DISAGREE.note(message).about([item])
}

pub fn rates_disagree(names: &BTreeSet<TypeName>, os: Os, region: &Region) -> Note {
    let message = format!(
        "it gives a commitment two rates for {} ({os}) in {region}; neither is loaded, and any \
         earlier rate stays",
        listed(names)
    );
    PRICES_DISAGREE.note(message).about(names)
}

pub fn feed_disagrees(names: &BTreeSet<TypeName>, region: &Region) -> Note {
    let message = format!(
        "it disagrees with itself on {} in {region}; they stay as they were",
        listed(names)
    );
    PRICES_DISAGREE.note(message).about(names)
}

pub fn term_incomplete(names: &BTreeSet<TypeName>, os: Os, region: &Region) -> Note {
    let message = format!(
        "a Reserved term of {} ({os}) in {region} lacks its hourly rate or its upfront fee; it is \
         not loaded, and any earlier rate stays",
        listed(names)
    );
    TERM_INCOMPLETE.note(message).about(names)
}

pub fn none_listed(origin: &str, prices: &str, region: &Region) -> Note {
    let message = format!("{origin} lists no {prices} in {region}");
    NONE_LISTED.note(message).about([region])
}

pub fn feed_missed(cause: &Error) -> Note {
    FEED_MISSED.note(format!(
        "{}; the update goes on without it",
        cause.for_note()
    ))
}
