//! Handing a slice to the writer of its kind, and recording where it came from.

use rusqlite::named_params;

use super::outcome::{Change, Outcome};
use super::writer::Writer;
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Content, Extent, Moment, Slice, SourceKind};

impl Writer<'_> {
    pub fn apply(mut self, slice: &Slice) -> Result<Outcome> {
        let (content, as_of) = (&slice.content, slice.as_of);
        let region_id = match content.region() {
            Some(region) => self.region_id(region)?,
            None => 0,
        };
        match content {
            Content::Zones {
                zones, own_names, ..
            } => self.zones(region_id, zones, *own_names, as_of)?,
            Content::Types { types, .. } => self.types(types, region_id, as_of)?,
            Content::Offerings {
                region,
                by_zone,
                extent,
            } => self.offerings(region, by_zone, *extent, as_of)?,
            Content::Prices(set) => {
                self.prices(set, as_of)?;
                self.describe_priced(&set.described, as_of)?;
            }
            Content::Commitments(set) => self.commitments(set, as_of)?,
            Content::Hosts(set) => self.hosts(region_id, set, as_of)?,
            Content::Credits { .. } | Content::Risks { .. }
                if self.is_outdated(slice, region_id)? =>
            {
                self.outcome
                    .record_many(Change::Ignored, content.row_count());
            }
            Content::Credits { os, prices, .. } => self.credits(region_id, *os, prices)?,
            Content::Risks { os, risks, .. } => self.risks(region_id, *os, risks)?,
        }
        if self.outcome.changes.get(&Change::Ignored) != Some(&content.row_count()) {
            self.record_source(slice, region_id)?;
        }
        Ok(self.outcome)
    }

    fn is_outdated(&self, slice: &Slice, region_id: i64) -> Result<bool> {
        let (kind, os) = (slice.content.kind().as_str(), slice.content.os());
        let params = named_params! {":kind": kind, ":region": region_id, ":os": os};
        let newest: Option<Moment> = self
            .connection
            .value(query!("write/newest_source"), params)?;
        Ok(newest.is_some_and(|newest| slice.as_of.is_before(newest)))
    }

    fn record_source(&self, slice: &Slice, region_id: i64) -> Result<()> {
        let (kind, os) = (slice.content.kind().as_str(), slice.content.os());
        let whole = match &slice.content {
            Content::Offerings { extent, .. } => *extent == Extent::Region,
            Content::Prices(set) => set.whole,
            Content::Commitments(set) => set.whole,
            Content::Hosts(set) => set.whole,
            Content::Risks { .. } => true,
            Content::Zones { .. } | Content::Types { .. } | Content::Credits { .. } => false,
        };
        let shared = named_params! {
            ":kind": kind, ":region": region_id, ":os": os,
            ":origin": slice.origin, ":whole": whole,
        };
        let superseded = named_params! {":until": slice.as_of.latest()};
        self.connection.run(
            query!("write/delete_superseded_sources"),
            [shared, superseded].concat().as_slice(),
        )?;
        let rows = slice.content.row_count() as i64;
        let version = slice
            .version
            .as_ref()
            .filter(|_| !self.outcome.looks_incomplete);
        let own = named_params! {":as_of": slice.as_of, ":row_count": rows, ":version": version};
        if rows > 0 || whole || slice.content.kind() == SourceKind::InstanceTypes {
            self.connection
                .run(query!("write/source"), [shared, own].concat().as_slice())?;
        }
        Ok(())
    }
}
