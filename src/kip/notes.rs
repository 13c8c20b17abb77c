//! The notes of an export.

use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::{count, some_of};
use crate::model::{Currency, Money};
use crate::select;

codes! {
    UNPRICED_REGION = Code::info("kip-unpriced-region", "A region without Linux on-demand prices in USD is left out");
    UNCHECKED_REGION = Code::assumption("kip-unchecked-region", "A region has no zone offerings, so its priced types are taken to launch");
    REGION_AT_ON_DEMAND = Code::shortfall("kip-region-at-on-demand", "A region lacks the commitment's rates, and is priced on demand");
    OTHER_CURRENCY = Code::info("kip-other-currency", "Types that are not priced in USD are left out");
    UNDESCRIBED_TYPE = Code::info("kip-undescribed-type", "Types of unknown hardware or architecture are left out");
    UNKNOWN_BASELINE = Code::assumption("kip-unknown-baseline", "An unknown burst baseline is written as 0");
    AMD_CARD = Code::info("kip-amd-card", "Types with AMD cards are written with no GPU");
    NAMED_TYPE_LEFT_OUT = Code::shortfall("kip-named-type-left-out", "A type that was listed by name has no row");
    UNCONFIRMED_KEPT = Code::info("kip-unconfirmed-kept", "Rows are kept that are not known to launch");
    UNCONFIRMED_LEFT_OUT = Code::info("kip-unconfirmed-left-out", "Priced types that are not known to launch are left out");
    OTHER_QUOTA = Code::info("kip-other-quota", "KIP may choose a type outside the Standard vCPU quota");
    ARM_ROWS = Code::info("kip-arm-rows", "An unmodified KIP cannot boot the arm64 rows");
    SERVER_SIDE_APPLY = Code::info("server-side-apply", "The ConfigMap is too large for plain `kubectl apply`");
    USER_OBJECTS_COPIED = Code::info("user-objects-copied", "The exported catalog also holds tables or views of yours");
}

/// A note that lists all the regions or types that it is about, followed by this text.
pub type ListNote = (Code, &'static str);

pub const UNPRICED_REGIONS: ListNote = (
    UNPRICED_REGION,
    "left out, for want of Linux on-demand prices in USD",
);
pub const UNCHECKED_REGIONS: ListNote = (
    UNCHECKED_REGION,
    "the catalog has no zone offerings, so some types may not launch there",
);
pub const REGIONS_AT_ON_DEMAND: ListNote = (
    REGION_AT_ON_DEMAND,
    "priced on demand, until `ec2db update --commitments` loads that commitment's rates",
);
pub const UNDESCRIBED_TYPES: ListNote = (
    UNDESCRIBED_TYPE,
    "left out, because the hardware or the architecture is unknown",
);
pub const UNKNOWN_BASELINES: ListNote = (
    UNKNOWN_BASELINE,
    "the burst baseline is unknown and written as 0, so KIP surcharges all CPU",
);
pub const AMD_CARDS: ListNote = (
    AMD_CARD,
    "written with no GPU, as KIP would hand an AMD card to a pod that needs NVIDIA's",
);

pub fn named_type_left_out(name: &str, why: &str, regions: &[String]) -> Note {
    let message = format!(
        "{name} is listed but left out of {}: {why}",
        some_of(regions)
    );
    NAMED_TYPE_LEFT_OUT.note(message).about([name])
}

pub fn other_currency(region: &str, currency: Currency, types: i64) -> Note {
    let message = format!(
        "{region}: KIP's prices are in USD, so it goes without {} priced in {currency}",
        count(types, "type")
    );
    OTHER_CURRENCY.note(message).about([region])
}

pub fn unconfirmed(rows: usize, are_kept: bool) -> Note {
    let rows = count(rows, "unconfirmed row");
    if are_kept {
        return UNCONFIRMED_KEPT.note(format!(
            "kept {rows}: priced, but not known to be offered, and may not launch"
        ));
    }
    UNCONFIRMED_LEFT_OUT.note(format!(
        "left out {rows}: priced, but not known to be offered; {} keeps them",
        flag("include-unconfirmed")
    ))
}

/// `name` is cheaper than `standard`, the best type of at least its size in the Standard quota.
pub fn other_quota(name: &str, quota: &str, standard: &str, standard_cost: Money) -> Note {
    let why = select::notes::other_quota(name, quota, Some((standard, Some(standard_cost))));
    let message = format!("KIP may put pods that ask for no GPU outside the Standard quota: {why}");
    OTHER_QUOTA.note(message).about([name])
}

pub fn arm_rows() -> Note {
    ARM_ROWS.note(
        "an unmodified KIP ignores `architecture` and boots an x86 image, \
         which fails on the arm64 rows",
    )
}

pub fn server_side_apply() -> Note {
    SERVER_SIDE_APPLY.note(
        "this is past the 256 KiB that plain `kubectl apply` takes; \
         use `kubectl apply --server-side`",
    )
}

pub fn user_objects_copied(names: &[String]) -> Note {
    let message = format!(
        "the copy also holds what you added to the catalog: {}; {} leaves that out",
        some_of(names),
        flag("no-user-tables")
    );
    USER_OBJECTS_COPIED.note(message).about(names)
}
