//! Writing the prices of products other than machines. All tiers of a meter change as one price.
//!
//! A list that lacks a meter does not end its price. AWS goes on pricing what it has retired, and
//! these lists are too short for their length to show that one is incomplete.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::timeline::{Period, current, merge};
use super::writer::Writer;
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{
    Currency, ListPrice, Listed, ListedTiers, Measure, Meter, Moment, Money, PriceSet, Product,
    Region, SourceKey, SourceKind,
};

/// The price of each unit above so many.
type Tiers = BTreeMap<u64, ListPrice>;

/// A meter, and the key of a purchase option.
type MeterKey = (Meter, i64);

record! {
    struct TierRow {
        meter_id: i64,
        product: Product,
        detail: String,
        unit: Measure,
        purchase_id: i64,
        position: i64,
        above: u32,
        amount: Money,
        currency: Currency,
        as_of: Moment,
        valid_from: Moment,
        valid_to: Option<Moment>,
    }
}

impl Writer<'_> {
    pub(super) fn meters(&mut self, set: &PriceSet) -> Result<()> {
        let mut timelines = meter_timelines(self.connection, &self.slice.key)?;
        for ((meter, purchase), listed) in &set.by_meter {
            let Some(tiers) = settled(listed) else {
                continue;
            };
            let key = (meter.clone(), purchase.id());
            let known = timelines.remove(&key).unwrap_or_default();
            let timeline = merge(&known, vec![(self.slice.as_of, Some(tiers))]);
            self.replace_meter_timeline(&key, &timeline)?;
            self.count_change(current(&known), &timeline);
        }
        Ok(())
    }

    pub(super) fn replace_meter_timeline(
        &self,
        (meter, purchase): &MeterKey,
        new: &[Period<Tiers>],
    ) -> Result<()> {
        let region = self.region_id;
        let row = (meter.product, &meter.detail, meter.measure);
        let meter: i64 = self.connection.value(query!("write/meter"), row)?;
        let delete = "DELETE FROM meter_price WHERE (region_id, meter_id, purchase_id) = (?, ?, ?)";
        self.connection.run(delete, (region, meter, purchase))?;
        for (position, period) in (0_i64..).zip(new) {
            for (above, tier) in &period.price {
                let insert = query!("write/meter_price");
                let row = (
                    region,
                    meter,
                    purchase,
                    position,
                    above.cast_signed(),
                    tier.amount,
                    tier.currency,
                    period.as_of,
                    period.valid_from,
                    period.valid_to,
                );
                self.connection.run(insert, row)?;
            }
        }
        Ok(())
    }
}

/// What a catalog has of one kind and region.
pub(super) fn meter_timelines(
    connection: &Connection,
    key: &SourceKey,
) -> Result<BTreeMap<MeterKey, Vec<Period<Tiers>>>> {
    let is_on_demand = key.kind != SourceKind::FargateSavingsPlanPrices;
    let region = key.region.as_ref().map(Region::as_str);
    let params = (region, key.kind.product(), is_on_demand);
    let rows: Vec<TierRow> = connection.records(query!("write/meter_prices"), params)?;
    let period_of = |row: &TierRow| (row.meter_id, row.purchase_id, row.position);
    let tier_of = |row: &TierRow| (row.above.into(), ListPrice::new(row.amount, row.currency));
    let mut timelines = BTreeMap::<MeterKey, Vec<_>>::new();
    for tiers in rows.chunk_by(|one, next| period_of(one) == period_of(next)) {
        let first = &tiers[0];
        let meter = Meter {
            product: first.product,
            detail: first.detail.clone(),
            measure: first.unit,
        };
        let timeline = timelines.entry((meter, first.purchase_id));
        timeline.or_default().push(Period {
            price: tiers.iter().map(tier_of).collect(),
            as_of: first.as_of,
            valid_from: first.valid_from,
            valid_to: first.valid_to,
        });
    }
    Ok(timelines)
}

/// `None` if any tier is in doubt.
fn settled(listed: &ListedTiers) -> Option<Tiers> {
    let tier = |(above, listed): (&u64, &Listed)| Some((*above, listed.price()?));
    listed.iter().map(tier).collect()
}
