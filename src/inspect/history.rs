//! The prices of one type over time.

use serde::Serialize;

use super::change::change_percent;
use super::remark::Remark;
use crate::catalog::{Period, PoolPrice, Store, places};
use crate::error::Result;
use crate::model::{Capacity, Os};

pub struct HistoryQuestion {
    pub instance_type: String,
    /// Codes, or the word for all.
    pub regions: Vec<String>,
    pub os: Os,
    /// `None` is any.
    pub capacity: Option<Capacity>,
}

pub struct History {
    /// One for each market and place, oldest step first. None is empty.
    pub timelines: Vec<Vec<Step>>,
    /// The prices that still hold, with the dates when they were last seen.
    pub current: Vec<PoolPrice>,
    pub remarks: Vec<Remark>,
}

#[derive(Serialize)]
pub struct Step {
    #[serde(flatten)]
    pub period: Period,
    /// From the step before.
    pub change_percent: Option<f64>,
}

impl History {
    pub fn of(store: &Store, question: HistoryQuestion) -> Result<Self> {
        let name = &question.instance_type;
        store.known_type(name)?;
        let regions = places::regions(store, &question.regions)?;
        let is_wanted = |capacity| question.capacity.is_none_or(|wanted| wanted == capacity);

        let mut periods = Vec::new();
        for region in &regions {
            periods.extend(store.type_history(name, &region.code, question.os)?);
        }
        periods.retain(|period| is_wanted(period.capacity_type));
        let timelines: Vec<_> = periods.chunk_by(share_a_timeline).map(steps).collect();

        let mut current = store.type_prices(name)?;
        current.retain(|price| price.os == question.os && is_wanted(price.capacity_type));
        current.retain(|price| regions.iter().any(|region| region.code == price.region));

        let mut remarks = Vec::new();
        if timelines.is_empty() {
            remarks.push(Remark::NeverPriced {
                instance_type: question.instance_type,
                os: question.os,
                capacity: question.capacity,
                regions: question.regions,
            });
        }
        Ok(Self {
            timelines,
            current,
            remarks,
        })
    }
}

fn share_a_timeline(a: &Period, b: &Period) -> bool {
    a.region == b.region && a.capacity_type == b.capacity_type && a.zone_id == b.zone_id
}

fn steps(periods: &[Period]) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut before = None;
    for period in periods {
        let now = (period.price, period.currency);
        steps.push(Step {
            period: period.clone(),
            change_percent: before.and_then(|before| change_percent(before, now)),
        });
        before = Some(now);
    }
    steps
}
