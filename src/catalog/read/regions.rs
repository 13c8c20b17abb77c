//! Reading regions, and which kinds of price they have.

use std::borrow::Cow;
use std::sync::Arc;

use rusqlite::named_params;

use crate::catalog::Store;
use crate::catalog::cache::MAX_ENTRIES;
use crate::catalog::region::{Ranking, RegionData, RegionRow};
use crate::catalog::sql::{Run, fill};
use crate::error::Result;
use crate::model::{Moment, Os, SourceKind};

#[derive(Clone, Copy, PartialEq)]
enum Kinds {
    Committed,
    Uncommitted,
}

/// `rankings` must be sorted by system.
fn of_system(rankings: &[Ranking], os: Os) -> &[Ranking] {
    let mut systems = rankings.chunk_by(|one, next| one.os == next.os);
    systems.find(|it| it[0].os == os).unwrap_or_default()
}

impl Store {
    pub fn region_codes(&self) -> Result<&[String]> {
        if let Some(codes) = self.cache.region_codes.get() {
            return Ok(codes);
        }
        let codes = self.connection.values(query!("read/region_codes"), [])?;
        Ok(self.cache.region_codes.get_or_init(|| codes))
    }

    pub fn region(&self, code: &str) -> Result<Option<Arc<RegionData>>> {
        if let Some(region) = self.cache.regions.borrow().get(code) {
            return Ok(Some(region.clone()));
        }
        let found = self
            .connection
            .records(query!("read/region_id"), named_params! {":code": code})?
            .pop();
        let Some(row): Option<RegionRow> = found else {
            return Ok(None);
        };
        let params = named_params! {":region": row.id};
        let zones = self.connection.records(query!("read/zones"), params)?;
        let rankings = self.current_rankings(row.id, Kinds::Uncommitted)?;
        let region = Arc::new(RegionData::new(row, code, zones, rankings));
        self.cache
            .regions
            .borrow_mut()
            .insert(code.into(), region.clone());
        Ok(Some(region))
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
        let Some(as_of) = as_of else {
            return Ok(of_system(&region.rankings, os).into());
        };
        let rankings = self.past_rankings(region.id, os, as_of, Kinds::Uncommitted)?;
        Ok(rankings.into())
    }

    /// These are read apart from the others, since few requests name a commitment.
    pub fn commitment_rankings<'r>(
        &self,
        region: &'r RegionData,
        os: Os,
        as_of: Option<Moment>,
    ) -> Result<Cow<'r, [Ranking]>> {
        if let Some(as_of) = as_of {
            let rankings = self.past_rankings(region.id, os, as_of, Kinds::Committed)?;
            return Ok(rankings.into());
        }
        let rankings = match region.commitment_rankings.get() {
            Some(known) => known,
            None => {
                let read = self.current_rankings(region.id, Kinds::Committed)?;
                region.commitment_rankings.get_or_init(|| read)
            }
        };
        Ok(of_system(rankings, os).into())
    }

    fn current_rankings(&self, region_id: i64, kinds: Kinds) -> Result<Vec<Ranking>> {
        let sql = fill(query!("read/rankings"), &[("rankings", "price_ranking")]);
        let params = named_params! {
            ":region": region_id,
            ":are_committed": kinds == Kinds::Committed,
        };
        self.connection.records(&sql, params)
    }

    fn past_rankings(
        &self,
        region_id: i64,
        os: Os,
        as_of: Moment,
        kinds: Kinds,
    ) -> Result<Vec<Ranking>> {
        let key = (region_id, os, as_of, kinds == Kinds::Committed);
        let mut known = self.cache.past_rankings.borrow_mut();
        if let Some(rankings) = known.get(&key) {
            return Ok(rankings.clone());
        }
        if known.len() >= MAX_ENTRIES {
            known.clear();
        }
        let prices = query!("select/prices_as_of");
        let rankings = fill(query!("select/rankings"), &[("prices", prices)]);
        let sql = fill(query!("read/rankings"), &[("rankings", &rankings)]);
        let params = named_params! {
            ":region": region_id,
            ":os": os,
            ":as_of": as_of,
            ":are_committed": kinds == Kinds::Committed,
        };
        let rankings = self.connection.records(&sql, params)?;
        Ok(known.entry(key).or_insert(rankings).clone())
    }

    /// `None` where the region has no interruption bands.
    pub fn bands_date(&self, region: &RegionData, os: Os) -> Result<Option<Moment>> {
        let kind = SourceKind::SpotInterruptions.as_str();
        let params = named_params! {":kind": kind, ":region": region.id, ":os": os};
        self.connection.value(query!("read/bands_date"), params)
    }
}
