//! The notes on a source of data: a saved file, a download or a reply of AWS.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Error, Spelling};
use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::{count, some_of};
use crate::model::{Listed, PriceSet, SourceKey};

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
    TIER_MISSING = Code::shortfall("tier-missing", "A price lacks one of its tiers, and is not loaded");
    KIP_FILE_INCOMPLETE = Code::info("kip-file-incomplete", "KIP's JSON lacks a key, or the prices of a region");
    NONE_LISTED = Code::info("none-listed", "A source lists no prices of a kind that was asked for");
    ROWS_SKIPPED = Code::info("rows-skipped", "How many rows of a file were skipped, and why");
    PUBLIC_FILES = Code::info("public-files", "Data comes from AWS's public files, because the APIs cannot be used");
    PRICE_LIST_MISSING = Code::shortfall("price-list-missing", "There is no price list of EKS or of addresses for a region, and the update went on without it");
    FEED_MISSED = Code::shortfall("feed-missed", "A spot feed could not be loaded, and the update went on without it");
}

/// Why a row was passed over, worded to follow a number of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skip(pub &'static str);

impl Skip {
    pub const CAPACITY_RESERVATION: Self = Self("for a capacity reservation");
    pub const DEDICATED: Self = Self("for dedicated tenancy");
    pub const EDGE_ZONE: Self = Self("for a Local or Wavelength Zone");
    pub const HOST: Self = Self("for a Dedicated Host");
    pub const HOST_RESERVATION: Self = Self("for a commitment on a Dedicated Host");
    pub const NO_PRICE: Self = Self("with an empty or zero price");
    pub const NO_REGION: Self = Self("for a place that is no region");
    pub const OTHER_PRODUCT: Self = Self("for other products");
    pub const OTHER_UNIT: Self = Self("billed in another unit");
    pub const ON_HOST: Self = Self("for an instance on a Dedicated Host");
    pub const OTHER_OPERATION: Self = Self("with a licence or a Capacity Block in their operation");
    pub const OTHER_OS: Self = Self("for another operating system");
    pub const RESERVED: Self = Self("for reserved terms");
    pub const UNKNOWN_TERM: Self = Self("for a commitment of an unknown kind, length or payment");
}

pub fn rows_skipped(reasons: &BTreeMap<Skip, usize>) -> Note {
    let part = |(&reason, rows): (&Skip, &usize)| {
        let setting = match reason {
            Skip::DEDICATED => "tenancy",
            Skip::HOST => "hosts",
            Skip::RESERVED => "commitments",
            _ => return format!("{rows} {}", reason.0),
        };
        format!("{rows} {} (see {})", reason.0, flag(setting))
    };
    let total = count(reasons.values().sum::<usize>(), "row");
    let parts = Vec::from_iter(reasons.iter().map(part)).join(", ");
    ROWS_SKIPPED.note(format!("skipped {total}: {parts}"))
}

pub fn prices_in_doubt(key: &SourceKey, set: &PriceSet) -> Vec<Note> {
    let disputed = (Listed::Disputed, PRICES_DISAGREE, "it gives two prices");
    let incomplete = if key.kind.product().is_some() {
        (Listed::Incomplete, TIER_MISSING, "it lacks a tier")
    } else {
        (
            Listed::Incomplete,
            TERM_INCOMPLETE,
            "it lacks an hourly rate or an upfront fee",
        )
    };
    let mut notes = Vec::new();
    for (doubt, code, fault) in [disputed, incomplete] {
        let names = names_listed_as(doubt, set);
        if !names.is_empty() {
            let (prices, listed) = (key.describe(), some_of(&names));
            let message = format!("{prices}: {fault} for {listed}, so any earlier price stays");
            notes.push(code.note(message).about(names));
        }
    }
    notes
}

fn names_listed_as(wanted: Listed, set: &PriceSet) -> BTreeSet<&str> {
    let of_types = set.by_type.values().flatten();
    let of_types = of_types.map(|((name, _), listed)| (name.as_str(), listed));
    let of_families = set
        .by_family
        .iter()
        .map(|(family, listed)| (family.as_str(), listed));
    let of_meters = set.by_meter.iter().flat_map(|((meter, _), tiers)| {
        tiers.values().map(|listed| (meter.detail.as_str(), listed))
    });
    let all = of_types.chain(of_families).chain(of_meters);
    all.filter(|(_, listed)| **listed == wanted)
        .map(|(name, _)| name)
        .collect()
}

pub fn none_listed(origin: &str, key: &SourceKey) -> Note {
    let message = format!("{origin} lists no {}", key.describe());
    NONE_LISTED.note(message).about(&key.region)
}

pub fn feed_missed(cause: &Error) -> Note {
    let cause = cause.worded(Spelling::LATER);
    FEED_MISSED.note(format!("{cause}; the update goes on without it"))
}

pub fn price_list_missing(cause: &Error) -> Note {
    let cause = cause.worded(Spelling::LATER);
    PRICE_LIST_MISSING.note(format!("{cause}; the update goes on without them"))
}
