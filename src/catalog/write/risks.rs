//! Writing interruption bands.

use std::collections::HashMap;

use rusqlite::named_params;

use super::outcome::Change;
use super::shrinking::{RowCounts, Tolerance};
use super::writer::Writer;
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Os, SpotRisk};

impl Writer<'_> {
    pub(super) fn risks(&mut self, region_id: i64, os: Os, risks: &[SpotRisk]) -> Result<()> {
        record! { struct OldBand { type_id: i64, band: String } }
        let old = self.connection.records::<OldBand>(
            query!("write/take_spot_risks"),
            named_params! {":region": region_id, ":os": os},
        )?;
        let mut old: HashMap<i64, String> =
            old.into_iter().map(|row| (row.type_id, row.band)).collect();
        let before = old.len();
        for risk in risks {
            let type_id = self.type_id(&risk.instance_type)?;
            let params = named_params! {
                ":region": region_id, ":os": os, ":type": type_id, ":band": risk.band,
                ":max_percent": risk.max_percent, ":saving_percent": risk.saving_percent,
            };
            self.connection.run(query!("write/spot_risk"), params)?;
            match old.remove(&type_id) {
                None => self.outcome.record(Change::Added),
                Some(band) if band != risk.band => self.outcome.record(Change::Changed),
                Some(_) => {}
            }
        }
        self.outcome.record_many(Change::Removed, old.len());
        let rows = RowCounts {
            before,
            after: risks.len(),
            lost: old.len(),
        };
        self.check_shrinking(rows, Tolerance::Moderate)
    }
}
