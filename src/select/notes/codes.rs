//! The codes of a selection's notes.

use crate::model::note::{Code, Note, codes};

/// A selection's shortfalls fail `--strict`, but never make a bill's total "at least".
const fn shortfall(name: &'static str, meaning: &'static str) -> Code {
    Code::shortfall(name, meaning).hiding_no_cost()
}

codes! {
    // Names in the request.
    UNKNOWN_NAMED_TYPE = shortfall("unknown-named-type", "The catalog lacks a type that is named");
    UNKNOWN_LABEL_VALUE = Code::info("unknown-label-value", "No type has this value of a label");
    UNMATCHED_GLOB = Code::info("unmatched-glob", "A pattern matches no type");
    UNKNOWN_ZONE = shortfall("unknown-zone", "The catalog lacks a zone that a document asks for");
    UNKNOWN_EXCLUDED_ZONE =
        Code::info("unknown-excluded-zone", "The catalog lacks a zone that a document rules out");
    UNAVAILABLE_ZONE = Code::info("unavailable-zone", "A zone was not available when last loaded");
    REGION_PLACEHOLDER =
        Code::assumption("region-placeholder", "The given region stands in for a placeholder");
    KIP_DEFAULT_TYPE =
        Code::assumption("kip-default-type", "A pod without resources gets KIP's default type");
    KIP_DEFAULT_TYPE_MISFITS =
        Code::info("kip-default-type-misfits", "KIP's default type does not fit such a pod");

    // What the catalog has for the regions.
    NO_OFFERINGS =
        Code::assumption("no-offerings", "A region's offerings are not loaded, so prices decide");
    NO_PRICES = Code::info("no-prices", "A region has no on-demand prices for the system");
    NO_DEDICATED_PRICES = shortfall("no-dedicated-prices", "A region has no dedicated prices");
    NO_SPOT_PRICES = Code::info("no-spot-prices", "A region has no spot prices");
    SPOT_AT_ON_DEMAND_PRICES = Code::assumption(
        "spot-at-on-demand-prices",
        "A document asks for spot, and on-demand prices order the types"
    );
    REGION_WIDE_SPOT = Code::info("region-wide-spot", "Spot prices are not by zone");
    OUTDATED_ZONAL_SPOT =
        Code::info("outdated-zonal-spot", "Spot prices by zone give way to far newer region-wide ones");
    NEWER_REGION_WIDE_SPOT =
        Code::info("newer-region-wide-spot", "Spot prices by zone are used, though region-wide are newer");
    NO_COMMITMENT_RATES = shortfall("no-commitment-rates", "A region lacks the commitment's rates");
    NO_BANDS = Code::info("no-interruption-bands", "A region has no interruption bands");
    EDGE_ZONES = Code::info(
        "edge-zone-prices",
        "Local and Wavelength Zones have prices of their own, which the catalog lacks"
    );
    OUTSIDE_ZONES = Code::info("outside-zones", "None of the zones asked for is there");
    CURRENCY_LEFT_OUT = Code::info("currency-left-out", "Prices in another currency are left out");
    BORROWED_ZONE_NAMES =
        Code::assumption("borrowed-zone-names", "Zone names are the baked-in ones, not yours");
    DEDICATED_FEE = Code::info("dedicated-fee", "The fee for dedicated instances is not counted");
    STALE_PRICES = Code::info("stale-prices", "The prices are over 30 days old, or undated");
    STALE_BANDS = Code::info("stale-bands", "The interruption bands are over 30 days old");

    // An empty answer.
    NOTHING_FITS = Code::info("nothing-fits", "What emptied the list");
    NO_CHEAPER_TYPE = Code::info("no-cheaper-type", "Nothing cheaper can replace the running node");
    ONLY_UNPRICED = Code::info("only-unpriced", "Types fit, but none has a price");
    REMOVED_BY_CONDITION = Code::info("removed-by-condition", "How many types each one removes");
    RELAX = Code::info("relax", "What dropping one condition would give");

    // What the input spells out.
    NAMED_TYPE_RULED_OUT = shortfall("named-type-ruled-out", "A type that is named is no match");
    NAMED_TYPE_LACKS_ZONES =
        shortfall("named-type-lacks-zones", "A named type is missing from a zone of its group");
    MIXED_ARCHITECTURES = shortfall("mixed-architectures", "A group's types cannot share an image");
    TOO_FEW_VALUES = shortfall("too-few-values", "The matches do not meet `minValues`");
    STRICT_FAILED = Code::info("strict-failed", "A shortfall fails the strict check");

    // The matches.
    LEFT_OUT_UNPRICED = Code::tip("left-out-unpriced", "Types that fit have no price");
    LEFT_OUT_WITHOUT_SPOT = Code::tip("left-out-without-spot", "Types that fit have no spot price");
    LEFT_OUT_UNCONFIRMED =
        Code::tip("left-out-unconfirmed", "Types that fit are not known to be offered");
    LEFT_OUT_WITHOUT_BAND =
        Code::info("left-out-without-band", "Types that fit have no interruption band");
    INTERRUPTION_WITHOUT_SPOT =
        Code::info("interruption-without-spot", "A band is asked for, and no spot is ranked");
    FLEXIBLE_SET = Code::info("flexible-set", "How a flexible set got its size");
    PRICE_PROTECTION = Code::info("price-protection", "What Auto Scaling's price protection does");
    TOO_MANY_TYPES = Code::info("too-many-types", "More types match than eksctl takes");
    SEVERAL_ARCHITECTURES = Code::info("several-architectures", "A set spans architectures");
    OUTRANKED_BY_CREDITS =
        Code::tip("cpu-credits", "CPU credits push a type with a lower price down the ranking");
    UNKNOWN_BASELINE =
        Code::assumption("unknown-baseline", "The burst baseline is unknown, so all CPU is surcharged");
    ASSUMED_CREDIT_PRICE =
        Code::assumption("assumed-credit-price", "The CPU-credit price is unknown, so the highest counts");
    UNKNOWN_CREDIT_PRICE = Code::info("unknown-credit-price", "The CPU-credit price is unknown, and so is the cost");
    UNCONFIRMED_TYPES = Code::info("unconfirmed-types", "Not known to be offered, and may not launch");
    MISSING_FROM_SOME_ZONES =
        Code::info("missing-from-some-zones", "The zones that lack the marked types");
    CHEAPER_ON_ARM = Code::tip("cheaper-on-arm", "A pod would cost less on arm64");
    OTHER_QUOTA = Code::info("other-quota", "The best type is outside the Standard quota");
    MAC_HOSTS = Code::info("mac-hosts", "A Mac is priced by its Dedicated Host");
    AT_ON_DEMAND = Code::info("at-on-demand", "Types without the commitment's rate are on demand");
    UNSCORED = Code::info("unscored", "Matches have no score");
    UNKNOWN_ORDER = Code::info("unknown-order", "No match has a value to sort by");
    SAVINGS_AGAINST = Code::info("savings-against", "What the running node costs");
    FAR_APART_PRICES = Code::info("far-apart-prices", "A saving compares prices of far-apart dates");
    UNKNOWN_LOSSES = Code::info("unknown-losses", "The running type's hardware is not fully known");
    TRADE_OFFS = Code::info("trade-offs", "Cheaper types lose something, and are listed apart");

    // Lists of names, and text to paste.
    WHY = Code::info("why", "What became of a type, in a format with no room for that");
    GROUP_TYPE_LIMIT = Code::info("group-type-limit", "A group takes only the first 40 types");
    UNLIKE_SIZES = Code::info("unlike-sizes", "A group's types differ in size");
    UNPRICED_IN_LIST = Code::info("unpriced-in-list", "Listed types have no price to order them");
}

/// Whether any request for the same region and prices would draw the note too.
pub fn is_about_the_region(note: &Note) -> bool {
    let codes = [
        NO_OFFERINGS,
        NO_PRICES,
        NO_DEDICATED_PRICES,
        NO_SPOT_PRICES,
        SPOT_AT_ON_DEMAND_PRICES,
        REGION_WIDE_SPOT,
        OUTDATED_ZONAL_SPOT,
        NEWER_REGION_WIDE_SPOT,
        NO_COMMITMENT_RATES,
        NO_BANDS,
        EDGE_ZONES,
        OUTSIDE_ZONES,
        CURRENCY_LEFT_OUT,
        BORROWED_ZONE_NAMES,
        DEDICATED_FEE,
        STALE_PRICES,
        STALE_BANDS,
        UNMATCHED_GLOB,
    ];
    codes.into_iter().any(|code| note.is(code))
}
