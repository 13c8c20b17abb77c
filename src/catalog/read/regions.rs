//! Reading regions, and which kinds of price they have.

use std::borrow::Cow;
use std::sync::Arc;

use rusqlite::named_params;

use crate::catalog::Store;
use crate::catalog::region::{Ranking, RegionData, RegionRow};
use crate::catalog::sql::{Run, fill};
use crate::error::Result;
use crate::model::{Moment, Os, SourceKind};

impl Store {
    pub fn region_codes(&self) -> Result<&[String]> {
        if let Some(codes) = self.cache.region_codes.get() {
            return Ok(codes);
        }
        let codes = self
            .connection
            .values("SELECT code FROM region ORDER BY code", [])?;
        Ok(self.cache.region_codes.get_or_init(|| codes))
    }

    pub fn region(&self, code: &str) -> Result<Option<Arc<RegionData>>> {
        self.cache.regions.get(code, || {
            let mut rows: Vec<RegionRow> =
                self.connection.records(query!("read/region_id"), [code])?;
            let Some(row) = rows.pop() else {
                return Ok(None);
            };
            let zones = self.connection.records(query!("read/zones"), [row.id])?;
            let rankings = self.current_rankings(row.id, false)?;
            Ok(Some(Arc::new(RegionData::new(row, code, zones, rankings))))
        })
    }

    pub fn regions(&self) -> Result<Vec<Arc<RegionData>>> {
        let codes = self.region_codes()?.iter();
        codes
            .filter_map(|code| self.region(code).transpose())
            .collect()
    }

    /// The on-demand and spot rankings that a region has for a system now, or had at `as_of`.
    pub fn rankings<'r>(
        &self,
        region: &'r RegionData,
        os: Os,
        as_of: Option<Moment>,
    ) -> Result<Cow<'r, [Ranking]>> {
        if as_of.is_some() {
            return Ok(self.other_rankings(region.id, os, as_of, false)?.into());
        }
        // They are sorted by system.
        let mut systems = region.rankings.chunk_by(|one, next| one.os == next.os);
        Ok(systems.find(|it| it[0].os == os).unwrap_or_default().into())
    }

    /// These are read apart from the others, since few requests name a commitment.
    pub fn commitment_rankings(
        &self,
        region: &RegionData,
        os: Os,
        as_of: Option<Moment>,
    ) -> Result<Vec<Ranking>> {
        self.other_rankings(region.id, os, as_of, true)
    }

    fn current_rankings(&self, region: i64, are_committed: bool) -> Result<Vec<Ranking>> {
        let sql = fill(query!("read/rankings"), &[("rankings", "price_ranking")]);
        let params = named_params! {":region": region, ":are_committed": are_committed};
        self.connection.records(&sql, params)
    }

    /// The rankings that a [`RegionData`] does not hold.
    fn other_rankings(
        &self,
        region: i64,
        os: Os,
        as_of: Option<Moment>,
        are_committed: bool,
    ) -> Result<Vec<Ranking>> {
        let read = || {
            if as_of.is_none() {
                let mut rankings = self.current_rankings(region, are_committed)?;
                rankings.retain(|ranking| ranking.os == os);
                return Ok(rankings);
            }
            let prices = query!("select/prices_as_of");
            let rankings = fill(query!("select/rankings"), &[("prices", prices)]);
            let sql = fill(query!("read/rankings"), &[("rankings", &rankings)]);
            let params = named_params! {
                ":region": region, ":os": os, ":as_of": as_of, ":are_committed": are_committed,
            };
            self.connection.records(&sql, params)
        };
        self.cache
            .rankings
            .get(&(region, os, as_of, are_committed), read)
    }

    /// `None` where the region has no interruption bands.
    pub fn bands_date(&self, region: &RegionData, os: Os) -> Result<Option<Moment>> {
        let kind = SourceKind::SpotInterruptions.as_str();
        let params = named_params! {":kind": kind, ":region": region.id, ":os": os};
        self.connection.value(query!("read/bands_date"), params)
    }
}
