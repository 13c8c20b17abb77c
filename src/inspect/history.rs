//! The prices of one type over time.

use super::diff::change_percent;
use super::notes::{self, NEVER_PRICED};
use crate::catalog::{PricePeriod, Store, places};
use crate::error::Result;
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::model::{Capacity, Os, Refresh};

/// Which prices a history lists.
#[derive(Clone, Debug, Default)]
pub struct HistoryOptions {
    /// Codes, names, patterns such as `eu-*`, or `all`. Without any, the default region.
    pub regions: Vec<String>,
    /// Linux by default.
    pub os: Os,
    /// `None` lists both on-demand and spot prices.
    pub capacity: Option<Capacity>,
}

/// What `ec2db history` prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct History {
    /// One for each region, capacity type and zone, with its oldest price first. None is empty.
    pub timelines: Vec<Vec<PricePeriod>>,
    /// What the reader should know.
    pub note_details: Vec<Note>,
}

impl History {
    pub(crate) fn of(
        store: &Store,
        name: &str,
        options: &HistoryOptions,
        default_region: &str,
    ) -> Result<Self> {
        let name = &name.trim().to_lowercase();
        store.known_type(name)?;
        let HistoryOptions { os, capacity, .. } = *options;
        let regions = match &options.regions[..] {
            [] => &[default_region.to_string()],
            named => named,
        };
        let (mut periods, mut current) = (Vec::new(), Vec::new());
        for region in places::codes(store, regions)? {
            periods.extend(store.type_history(name, &region, os)?);
            current.extend(store.listed_prices(&region, Some((name, os)))?);
        }
        let is_wanted = |found| capacity.is_none_or(|wanted| wanted == found);
        periods.retain(|period| is_wanted(period.capacity_type));
        current.retain(|price| price.capacity_type.is_some_and(is_wanted));

        let mut note_details = Vec::from_iter(notes::stale_prices(&Vec::from_iter(&current), os));
        if periods.is_empty() {
            let market = capacity.map_or(os.to_string(), |capacity| format!("{os} {capacity}"));
            let refresh = Refresh::of(regions.iter().map(String::as_str), os);
            let message = format!(
                "the catalog has no {market} price of {name} in {}; `{refresh}` loads today's",
                some_of(regions)
            );
            note_details.push(NEVER_PRICED.note(message).about([name]));
        }
        Ok(Self {
            timelines: periods.chunk_by(share_a_timeline).map(timeline).collect(),
            note_details,
        })
    }
}

fn share_a_timeline(a: &PricePeriod, b: &PricePeriod) -> bool {
    a.region == b.region && a.capacity_type == b.capacity_type && a.zone_id == b.zone_id
}

fn timeline(periods: &[PricePeriod]) -> Vec<PricePeriod> {
    let mut timeline = periods.to_vec();
    for (before, period) in periods.iter().zip(timeline.iter_mut().skip(1)) {
        let now = (period.price, period.currency);
        period.change_percent = change_percent((before.price, before.currency), now);
    }
    timeline
}
