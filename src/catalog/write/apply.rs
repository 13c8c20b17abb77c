//! Handing a slice to the writer of its kind, and recording where it came from.

use std::collections::HashMap;

use super::writer::{Outcome, RowCounts, Tolerance, Writer};
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Content, Slice, SourceKind, SpotRisk};

impl Writer<'_> {
    pub fn apply(mut self) -> Result<Outcome> {
        self.write_rows()?;
        if self.outcome.ignored == 0 || self.outcome.ignored != self.outcome.rows {
            self.record_source()?;
        }
        Ok(self.outcome)
    }

    pub(super) fn write_rows(&mut self) -> Result<()> {
        let Slice { key, content, .. } = self.slice;
        self.outcome.rows = content.row_count();
        // These rows have no dates of their own, so the date of the whole list decides.
        let is_undated = matches!(
            key.kind,
            SourceKind::CreditPrices | SourceKind::SpotInterruptions
        );
        match content {
            _ if is_undated && self.is_superseded(false)? => {
                self.outcome.ignored = self.outcome.rows
            }
            Content::Zones { zones, own_names } => self.zones(zones, *own_names)?,
            Content::Types(types) => self.types(types)?,
            Content::Offerings {
                by_zone,
                is_one_page,
            } => self.offerings(by_zone, *is_one_page)?,
            Content::Prices(set) => match key.kind {
                SourceKind::HostPrices => self.hosts(&set.by_family)?,
                SourceKind::CreditPrices => self.credits(&set.by_family)?,
                kind if kind.product().is_some() => self.meters(set)?,
                _ => self.prices(set)?,
            },
            Content::Risks(risks) => self.risks(risks)?,
        }
        Ok(())
    }

    fn record_source(&self) -> Result<()> {
        use SourceKind::{CreditPrices, InstanceTypes, Zones};
        let Slice {
            key, origin, as_of, ..
        } = self.slice;
        // These kinds only ever add and update, so their earlier sources still count.
        let whole =
            self.slice.is_whole && !matches!(key.kind, Zones | InstanceTypes | CreditPrices);
        let (kind, region, os) = (key.kind.as_str(), self.region_id, key.os);
        let superseded = (kind, region, os, as_of.latest(), whole, origin);
        self.connection
            .run(query!("write/delete_superseded_sources"), superseded)?;
        let rows = self.outcome.rows as i64;
        let version = self
            .slice
            .version
            .as_ref()
            .filter(|_| !self.looks_incomplete);
        if rows > 0 || whole {
            let row = (kind, region, os, origin, as_of, rows, whole, version);
            self.connection.run(query!("write/source"), row)?;
        }
        Ok(())
    }

    fn risks(&mut self, risks: &[SpotRisk]) -> Result<()> {
        let (region, os) = (self.region_id, self.slice.key.os);
        let take =
            "DELETE FROM spot_risk WHERE region_id = ? AND os_id = ? RETURNING type_id, band";
        let mut old: HashMap<i64, String> = self.connection.pairs(take, (region, os))?;
        let before = old.len();
        for risk in risks {
            let type_id = self.type_id(&risk.instance_type)?;
            let insert = "INSERT OR REPLACE INTO spot_risk VALUES (?, ?, ?, ?, ?, ?)";
            let row = (
                region,
                os,
                type_id,
                &risk.band,
                risk.max_percent,
                risk.saving_percent,
            );
            self.connection.run(insert, row)?;
            match old.remove(&type_id) {
                None => self.outcome.added += 1,
                Some(band) if band != risk.band => self.outcome.changed += 1,
                Some(_) => {}
            }
        }
        self.outcome.removed = old.len();
        let rows = RowCounts {
            before,
            after: risks.len(),
            lost: old.len(),
        };
        self.check_shrinking(rows, Tolerance::Moderate)
    }
}
