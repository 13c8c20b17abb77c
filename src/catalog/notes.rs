//! The notes of opening, migrating and writing a catalog.

use crate::model::note::{Code, codes};

codes! {
    OLD_FORMAT = Code::info("old-format", "The catalog is migrated at each opening, which is slow");
    OBJECT_RENAMED = Code::info("user-object-renamed", "The new format needs the name of a table, view or index of yours");
    OBJECT_DROPPED = Code::info("user-object-dropped", "An index or trigger of yours has no place in the new format");
    VIEW_BROKEN = Code::info("user-view-broken", "A view of yours reads something that the new format lacks");
    DESCRIBED_BY_PRICE_LIST = Code::assumption("described-by-price-list", "New types take their attributes from the price list");
    UNKNOWN_HARDWARE = Code::info("priced-without-hardware", "Prices were loaded for types that nothing describes");
    BAKED_IN_ZONE_NAMES = Code::assumption("baked-in-zone-names", "Loaded zone names were matched to ids by another account's names");
    ZONE_NOT_AVAILABLE = Code::info("zone-state", "A loaded zone is not available, so nothing counts as offered there");
    PRICES_WITHDRAWN = Code::info("prices-withdrawn", "Types lost their price, though the region may still offer them");
}
