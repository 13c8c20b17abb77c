//! One offer in a few lines, to stand beside a table: its prices, zones and history, and its card.

use super::card::{self, Fact};
use crate::catalog::{PricePeriod, RegionData};
use crate::error::Result;
use crate::inspect::history::History;
use crate::inspect::profile::Profile;
use crate::inspect::view::history::trend;
use crate::model::{Attribute, Refresh};
use crate::output::page::Page;
use crate::select::Match;

/// The most that a label and its gap take.
const LABEL_COLUMNS: usize = 16;

pub struct Pane<'a> {
    pub found: &'a Match,
    pub profile: &'a Profile,
    pub region: &'a RegionData,
    pub history: &'a History,
}

impl Pane<'_> {
    /// With the card cut down to one line.
    pub fn write_short(&self, page: &mut Page) -> Result<()> {
        let mut facts = Vec::from_iter(self.hardware().map(|text| ("Hardware", text)));
        facts.extend(self.offer(page.style.width));
        page.facts(facts)
    }

    pub fn write(&self, page: &mut Page) -> Result<()> {
        page.facts(self.offer(page.style.width))?;
        page.facts(card::attributes(self.profile))
    }

    /// The attributes that the table beside the pane does not show.
    fn hardware(&self) -> Option<String> {
        let parts = [
            (Attribute::Processor, ""),
            (Attribute::GpuModel, " GPU"),
            (Attribute::Accelerator, ""),
            (Attribute::LocalStorageGb, " local"),
            (Attribute::NetworkPerformance, " network"),
            (Attribute::EbsBaselineMbps, " EBS"),
        ];
        let part = |(attribute, noun)| match Fact::of(self.profile, attribute) {
            Fact::Known(text) => Some(text + noun),
            Fact::Unknown | Fact::Lacking(_) => None,
        };
        let known = Vec::from_iter(parts.into_iter().filter_map(part));
        (!known.is_empty()).then(|| known.join(", "))
    }

    fn offer(&self, columns: usize) -> Vec<(&'static str, String)> {
        let mut facts = vec![("Zones", self.zones())];
        let code = self.region.code.as_str();
        if self.profile.on_demand_or_host_in(code).is_none() {
            let mut refresh = Refresh::of([code], self.profile.os);
            if self.profile.is_mac() {
                refresh = refresh.with_hosts();
            }
            facts.push(("On-demand", format!("no price; `{refresh}` loads today's")));
        }
        facts.extend(card::prices(self.profile, &self.region.code));
        facts.extend(self.best_commitment().map(|text| ("Committed", text)));
        let room = columns.saturating_sub(LABEL_COLUMNS);
        facts.extend(self.past(room).map(|text| ("History", text)));
        facts
    }

    fn zones(&self) -> String {
        let [with, without] =
            [true, false].map(|is_offered| card::zones(self.profile, self.region, is_offered));
        match (with, without) {
            (None, None) => "unknown: no offerings are loaded".into(),
            (None, Some(_)) => "not known to be offered in any".into(),
            (Some(with), None) => with,
            (Some(with), Some(without)) => format!("{with}; not {without}"),
        }
    }

    /// The lowest effective rate of the shared tenancy.
    fn best_commitment(&self) -> Option<String> {
        let commitments = self.profile.commitments_in(&self.region.code);
        let rate = &commitments.iter().find(|it| it.rate.is_shared())?.rate;
        let commitment = rate.commitment.as_ref()?;
        Some(format!("from {}, {commitment}", card::per_hour(rate)))
    }

    /// The trend of the offer's capacity type: in the offer's own zone, or else in the region.
    fn past(&self, columns: usize) -> Option<String> {
        let find = |is_in_place: &dyn Fn(Option<&String>) -> bool| {
            let is_wanted = |period: &PricePeriod| {
                period.capacity_type.as_str() == self.found.capacity_type
                    && is_in_place(period.zone_id.as_ref())
            };
            let mut timelines = self.history.timelines.iter();
            timelines.find(|periods| periods.first().is_some_and(is_wanted))
        };
        let in_zone = find(&|zone| zone.is_some_and(|zone| self.found.zones.contains(zone)));
        let periods = in_zone.or_else(|| find(&|zone| zone.is_none()))?;
        trend(periods, columns).or_else(|| {
            let since = periods.last()?.valid_from.as_ref()?;
            Some(format!("one price, seen on {since}"))
        })
    }
}
