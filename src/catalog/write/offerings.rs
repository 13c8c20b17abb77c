//! Writing which zones offer which types.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::named_params;

use super::outcome::Change;
use super::shrinking::{RowCounts, Tolerance};
use super::writer::Writer;
use crate::catalog::sql::Run;
use crate::error::{At, Result};
use crate::model::{Extent, Moment, Region, TypeName, ZoneRef};

record! { struct OfferedBits { type_id: i64, zone_bits: i64 } }

/// The zones of one type, before and after.
#[derive(Default)]
struct ZoneChange {
    was: i64,
    is: i64,
}

fn row_counts(changes: &BTreeMap<i64, ZoneChange>, zone_bits: i64) -> RowCounts {
    let count = |bits: i64| (bits & zone_bits).count_ones() as usize;
    let mut rows = RowCounts::default();
    for ZoneChange { was, is } in changes.values() {
        rows.before += count(*was);
        rows.after += count(*is);
        rows.lost += count(was & !is);
    }
    rows
}

impl Writer<'_> {
    pub(super) fn offerings(
        &mut self,
        region: &Region,
        by_zone: &BTreeMap<ZoneRef, BTreeSet<TypeName>>,
        extent: Extent,
        as_of: Moment,
    ) -> Result<()> {
        let region_id = self.region_id(region)?;
        let mut changes = BTreeMap::<i64, ZoneChange>::new();
        let mut listed = BTreeMap::<i64, &ZoneRef>::new();
        for (zone, names) in by_zone {
            let key = self.zone_key(region, zone)?;
            if key.offered_at.is_some_and(|at| as_of.is_before(at)) && extent != Extent::Region {
                self.outcome.record_many(Change::Ignored, names.len());
                continue;
            }
            listed.insert(key.bit, zone);
            for name in names {
                changes.entry(self.type_id(name)?).or_default().is |= key.bit;
            }
        }
        let listed_bits: i64 = listed.keys().sum();
        let replaced = match extent {
            Extent::Page => 0,
            Extent::Zones => listed_bits,
            Extent::Region => -1,
        };
        let params = named_params! {":region": region_id};
        let old: Vec<OfferedBits> = self.connection.records(query!("write/offerings"), params)?;
        for row in old {
            let change = changes.entry(row.type_id).or_default();
            change.was = row.zone_bits;
            change.is |= row.zone_bits & !replaced;
        }

        // The last page of a list has no marker, so only its size tells it from a whole list.
        for (bit, zone) in listed {
            self.check_shrinking(row_counts(&changes, bit), Tolerance::Tight)
                .at(zone.as_str())?;
        }
        let rows = row_counts(&changes, -1);
        self.check_shrinking(rows, Tolerance::Loose)?;
        self.outcome
            .record_many(Change::Added, rows.after + rows.lost - rows.before);
        self.outcome.record_many(Change::Removed, rows.lost);

        for (type_id, change) in changes.iter().filter(|(_, change)| change.is != change.was) {
            let params =
                named_params! {":region": region_id, ":type": type_id, ":zone_bits": change.is};
            self.connection.run(query!("write/offering"), params)?;
        }
        let params = named_params! {
            ":region": region_id, ":listed": listed_bits, ":replaced": replaced, ":as_of": as_of,
        };
        self.connection
            .run(query!("write/date_offerings"), params)?;
        Ok(())
    }
}
