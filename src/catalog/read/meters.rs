//! The prices of products other than machines.

use rusqlite::named_params;

use crate::catalog::Store;
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Currency, Meter, MeterPrice, Moment, Money, Purchase, Tier};

record! {
    struct DatedTier { above: u32, amount: Money, currency: Currency, as_of: Moment }
}

impl Store {
    /// The price now, or the one that held at `as_of`.
    pub(in crate::catalog) fn meter_price(
        &self,
        region: &str,
        meter: &Meter,
        purchase: Purchase,
        as_of: Option<Moment>,
    ) -> Result<Option<MeterPrice>> {
        let params = named_params! {
            ":region": region, ":product": meter.product, ":detail": meter.detail,
            ":unit": meter.measure, ":purchase": purchase.id(), ":as_of": as_of,
        };
        let rows: Vec<DatedTier> = self
            .connection
            .records(query!("read/meter_price"), params)?;
        let tier = |row: &DatedTier| Tier {
            above: row.above.into(),
            price: row.amount,
        };
        Ok(rows.first().map(|first| MeterPrice {
            tiers: rows.iter().map(tier).collect(),
            currency: first.currency,
            as_of: first.as_of,
        }))
    }
}
