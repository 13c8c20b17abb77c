//! The notes of opening, migrating and writing a catalog.

use super::schema::objects::Object;
use crate::model::note::{Code, Note, codes};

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

pub fn old_format(file: &str, format: u32) -> Note {
    // Only a name with a NUL cannot be quoted, and no file has such a name.
    let argument = shlex::try_quote(file).unwrap_or_default();
    let message = format!(
        "{file} has format {format}, which is slow to open; `ec2db verify --reseal --db \
         {argument}` migrates it for good, and releases that know only that format then cannot \
         read it"
    );
    OLD_FORMAT.note(message).about([file])
}

pub fn object_renamed(Object { kind, name, .. }: &Object, to: &str) -> Note {
    let message = format!(
        "the catalog's new format needs the name of your {kind} '{name}', which becomes '{to}'"
    );
    OBJECT_RENAMED.note(message).about([name, to])
}

pub fn object_dropped(Object { kind, name, sql }: &Object) -> Note {
    let message =
        format!("your {kind} '{name}' has no place in the catalog's new format; it was: {sql}");
    OBJECT_DROPPED.note(message).about([name])
}

pub fn view_broken(Object { name, .. }: &Object) -> Note {
    let message = format!(
        "your view '{name}' is kept, but reads something that the catalog's new format lacks; \
         `ec2db sql --schema` lists the views that stay"
    );
    VIEW_BROKEN.note(message).about([name])
}
