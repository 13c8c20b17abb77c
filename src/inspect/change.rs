//! How far a price has moved.

use crate::model::Currency;

/// From one price to another, to two decimals. There is no such figure across currencies.
pub fn change_percent(
    (old, old_currency): (f64, Currency),
    (new, new_currency): (f64, Currency),
) -> Option<f64> {
    (old_currency == new_currency).then(|| ((new / old - 1.0) * 10_000.0).round() / 100.0)
}
