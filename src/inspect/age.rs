//! Whether the prices of an analysis are stale.

use std::collections::BTreeSet;

use crate::catalog::PoolPrice;
use crate::model::{Moment, Os, Refresh};
use crate::select::Note;

/// The note that the oldest of these prices draws, if any.
pub fn staleness<'a>(prices: impl Iterator<Item = &'a PoolPrice> + Clone, os: Os) -> Option<Note> {
    let date = |price: &PoolPrice| Moment::parse(price.as_of.as_deref()?).ok();
    let dates = prices
        .clone()
        .map(|price| date(price).unwrap_or(Moment::UNKNOWN));
    let oldest = dates.min().filter(|oldest| oldest.is_stale())?;
    let regions: BTreeSet<&str> = prices.map(|price| price.region.as_str()).collect();
    Some(Note::StalePrices {
        oldest,
        refresh: Refresh::of(regions, os),
    })
}
