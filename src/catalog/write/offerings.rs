//! Writing which zones offer which types.

use std::collections::BTreeMap;

use rusqlite::named_params;

use super::writer::{RowCounts, Tolerance, Writer};
use crate::catalog::sql::Run;
use crate::error::{At, Result};
use crate::model::{Offerings, Slice, ZoneRef};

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
    pub(super) fn offerings(&mut self, by_zone: &Offerings, is_one_page: bool) -> Result<()> {
        let Slice {
            as_of, is_whole, ..
        } = *self.slice;
        let region_id = self.region_id;
        let mut changes = BTreeMap::<i64, ZoneChange>::new();
        let mut listed = BTreeMap::<i64, &ZoneRef>::new();
        for (zone, names) in by_zone {
            let known = self.zone(zone)?;
            if known.offered_at.is_some_and(|at| as_of.is_before(at)) && !is_whole {
                self.outcome.ignored += names.len();
                continue;
            }
            listed.insert(known.bit, zone);
            for name in names {
                changes.entry(self.type_id(name)?).or_default().is |= known.bit;
            }
        }
        let listed_bits: i64 = listed.keys().sum();
        let replaced = if is_whole {
            -1
        } else if is_one_page {
            0
        } else {
            listed_bits
        };
        let select = "SELECT type_id, zone_bits FROM offering WHERE region_id = ?";
        let old: Vec<(i64, i64)> = self.connection.pairs(select, [region_id])?;
        for (type_id, zone_bits) in old {
            let change = changes.entry(type_id).or_default();
            change.was = zone_bits;
            change.is |= zone_bits & !replaced;
        }
        // The last page of a list has no marker, so only its size tells it from a whole list.
        for (bit, zone) in listed {
            self.check_shrinking(row_counts(&changes, bit), Tolerance::Tight)
                .at(zone.as_str())?;
        }
        let rows = row_counts(&changes, -1);
        self.check_shrinking(rows, Tolerance::Loose)?;
        self.outcome.added = rows.after + rows.lost - rows.before;
        self.outcome.removed = rows.lost;
        // Publishing drops the rows that are left without a zone.
        let insert = "INSERT OR REPLACE INTO offering VALUES (?, ?, ?)";
        for (type_id, change) in changes.iter().filter(|(_, change)| change.is != change.was) {
            self.connection
                .run(insert, (region_id, type_id, change.is))?;
        }
        let params = named_params! {
            ":region": region_id, ":listed": listed_bits, ":replaced": replaced, ":as_of": as_of,
        };
        self.connection
            .run(query!("write/date_offerings"), params)?;
        Ok(())
    }
}
