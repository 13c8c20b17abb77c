//! Whether a group launches on demand, as spot, or both.

use crate::model::Capacity;
use crate::request::{Origin, Request};

/// A group's own capacity types. A group that states none launches on demand.
#[derive(Clone, PartialEq)]
pub struct Mix {
    origin: Origin,
    has_on_demand: bool,
}

impl Mix {
    pub fn spot(origin: Origin) -> Self {
        Self::with_spot(origin, false)
    }

    pub fn with_spot(origin: Origin, has_on_demand: bool) -> Self {
        Self {
            origin,
            has_on_demand,
        }
    }

    /// Auto Scaling's `InstancesDistribution`, whose default is all on demand.
    pub fn of_distribution(
        field: &str,
        on_demand_base: Option<f64>,
        on_demand_percent: Option<f64>,
    ) -> Option<Self> {
        let percent = on_demand_percent.filter(|percent| *percent < 100.0)?;
        let has_on_demand = percent > 0.0 || on_demand_base.is_some_and(|base| base > 0.0);
        Some(Self::with_spot(Origin::field(field, ""), has_on_demand))
    }

    pub fn apply(self, request: &mut Request) {
        let allowed: &[Capacity] = match self.has_on_demand {
            true => &[Capacity::OnDemand, Capacity::Spot],
            false => &[Capacity::Spot],
        };
        request.need.common.allow(self.origin, allowed);
        request.listing.shows_each_capacity = self.has_on_demand;
    }
}
