//! A finished search, and replaying its conditions one at a time.

use crate::catalog::{RegionData, Search, Stage, Store, TracedOffer};
use crate::error::Result;
use crate::model::words::some_of;
use crate::model::{Capacity, ZoneSet};
use crate::request::Request;
use crate::select::candidate::Candidate;
use crate::select::ceiling::Shortlist;
use crate::select::passes::{Pass, Passes};
use crate::select::selector::{Resolved, Selector};

pub struct Outcome<'a> {
    pub selector: Selector<'a>,
    /// As it was made, before anything was spelt out.
    pub asked: &'a Request,
    pub resolved: &'a Resolved<'a>,
    pub passes: &'a Passes<'a>,
    pub shortlist: &'a Shortlist<'a>,
}

impl<'a> Outcome<'a> {
    pub fn store(&self) -> &'a Store {
        self.selector.store
    }

    pub fn request(&self) -> &'a Request {
        &self.resolved.request
    }

    /// In order.
    pub fn candidates(&self) -> &'a [Candidate<'a>] {
        &self.shortlist.kept
    }

    /// How far each offer of a pass gets under `search`, with or without a price.
    pub fn replay(
        &self,
        pass: &Pass,
        search: &Search,
        mut visit: impl FnMut(TracedOffer),
    ) -> Result<()> {
        let lists_unpriced =
            self.request().listing.lists_unpriced() && pass.capacity() == Capacity::OnDemand;
        let mut judge = |mut traced: TracedOffer| {
            if !traced.is_priced && !lists_unpriced {
                traced.stage = traced.stage.min(Stage::Price);
            }
            visit(traced);
        };
        self.store().each_traced_offer(search, &mut judge)?;
        match pass.unpriced {
            Some(source) => self
                .store()
                .each_traced_offer(&search.over(source), &mut judge),
            None => Ok(()),
        }
    }
}

/// Such as `use1-az1 (us-east-1a), use1-az2`.
pub fn zone_labels(region: &RegionData, zones: ZoneSet) -> String {
    some_of(region.zones_in(zones).map(|zone| match &zone.name {
        Some(name) => format!("{} ({name})", zone.code),
        None => zone.code.clone(),
    }))
}
