//! A finished search, and replaying its conditions one at a time.

use crate::catalog::{Progress, RegionData, Search, Stage, Store};
use crate::error::Result;
use crate::model::{Capacity, ZoneSet};
use crate::request::Request;
use crate::select::passes::{Pass, Passes};
use crate::select::rank::Candidate;
use crate::select::rejection::ZoneLabel;
use crate::select::trial::{Ground, Ranked, Settled};

pub struct Inquiry<'a> {
    pub ground: Ground<'a>,
    /// As it was made, before anything was spelt out.
    pub asked: &'a Request,
    pub settled: &'a Settled<'a>,
    pub passes: &'a Passes<'a>,
    pub ranked: &'a Ranked<'a>,
}

impl<'a> Inquiry<'a> {
    pub fn store(&self) -> &'a Store {
        self.ground.store
    }

    pub fn request(&self) -> &'a Request {
        &self.settled.request
    }

    /// In order.
    pub fn candidates(&self) -> &'a [Candidate<'a>] {
        &self.ranked.shortlist.kept
    }

    /// How far each offer of a pass gets under `search`, with or without a price.
    pub fn replay(
        &self,
        pass: &Pass,
        search: &Search,
        mut visit: impl FnMut(Progress),
    ) -> Result<()> {
        let lists_unpriced =
            self.request().listing.lists_unpriced() && pass.capacity() == Capacity::OnDemand;
        let mut judge = |mut progress: Progress| {
            if !progress.is_priced && !lists_unpriced {
                progress.stage = progress.stage.min(Stage::Price);
            }
            visit(progress);
        };
        self.store().each_progress(search, &mut judge)?;
        match pass.unpriced {
            Some(source) => self.store().each_progress(&search.over(source), &mut judge),
            None => Ok(()),
        }
    }
}

pub fn zone_labels(region: &RegionData, zones: ZoneSet) -> Vec<ZoneLabel> {
    let zones = region.zones_in(zones);
    zones
        .map(|zone| ZoneLabel {
            id: zone.code.clone(),
            name: zone.name.clone(),
        })
        .collect()
}
