//! The notes of `show`, `history`, `diff` and `sql`.

use std::collections::BTreeSet;

use crate::catalog::ListedPrice;
use crate::model::note::{Code, Note, codes};
use crate::model::{Moment, Os, Refresh};
use crate::select;

codes! {
    UNDESCRIBED_TYPE = Code::info("undescribed-type", "The catalog knows a type's name, and none of its attributes");
    NEVER_PRICED = Code::info("never-priced", "The catalog has never had such a price of the type");
    COMMITMENTS_NOT_LOADED = Code::info("commitments-not-loaded", "A region has no Savings Plans or Reserved terms to show");
    TYPE_WITHOUT_COMMITMENTS = Code::info("type-without-commitments", "A region has commitments, but none for the type");
    HOST_NOT_LOADED = Code::info("host-not-loaded", "A Mac has no price but its host's, which is not loaded");
    ZONES_NOT_COMPARED = Code::info("zones-not-compared", "Only one of two catalogs has offerings in these zones");
    QUERY_PARAMETERS = Code::info("query-parameters", "The values with which a ready-made query ran");
    TABLE_TITLE_SKIPPED = Code::assumption("sql-table-title", "The first lines of a `--table` are taken for a title");
    TABLE_COLUMN_TEXT = Code::info("sql-table-text", "A column of a `--table` looks like numbers, but is text");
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
