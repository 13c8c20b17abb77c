//! The line above a table: where and how its matches are priced, and of what date.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use itertools::Itertools;

use super::columns::is_spot;
use crate::model::{Tenancy, Value};
use crate::output::numbers::span;
use crate::request::{MatchKey, Rules};
use crate::select::Selection;

/// More regions than this are counted.
const NAMED_REGIONS: usize = 3;

/// Of one selection, or of all that share a table.
#[derive(Default)]
pub struct Title {
    pub regions: Vec<String>,
    pub systems: BTreeSet<String>,
    tenancies: BTreeSet<String>,
    purchases: BTreeSet<String>,
    currencies: BTreeSet<String>,
    days: BTreeSet<String>,
    /// Of the costs that stand beside those of the matches.
    spot_days: BTreeSet<String>,
    on_demand_days: BTreeSet<String>,
    rules: Option<&'static str>,
}

impl Title {
    pub fn of(selection: &Selection) -> Self {
        let mut title = Self::default();
        title.add(selection);
        title
    }

    pub fn add(&mut self, selection: &Selection) {
        for region in &selection.regions {
            if !self.regions.contains(region) {
                self.regions.push(region.clone());
            }
        }
        self.systems.insert(selection.os.clone());
        if selection.tenancy != Tenancy::Shared.as_str() {
            self.tenancies.insert(selection.tenancy.clone());
        }
        self.days.extend(selection.price_as_of.clone());
        if let Some(rules) = &selection.rules {
            let is_kip = rules == <&str>::from(Rules::Kip);
            self.rules = Some(if is_kip { "KIP's" } else { "Kubernetes'" });
        }
        for found in selection.matches.iter().chain(&selection.trade_offs) {
            let purchase = found.commitment.as_ref().unwrap_or(&found.capacity_type);
            self.purchases.insert(purchase.clone());
            self.currencies.extend(found.currency.clone());
            self.days.extend(found.price_as_of.clone());
            let (key, days) = if is_spot(found) {
                (MatchKey::OnDemandAsOf, &mut self.on_demand_days)
            } else {
                (MatchKey::SpotAsOf, &mut self.spot_days)
            };
            if let Some(Value::Text(day)) = found.value(key.into()) {
                days.insert(day);
            }
        }
    }

    fn dates(&self) -> Vec<String> {
        let Some(own) = span(&self.days) else {
            if self.currencies.is_empty() {
                return Vec::new();
            }
            return vec!["undated prices".into()];
        };
        let mut dates = vec![format!("prices of {own}")];
        for (kind, days) in [
            ("spot", &self.spot_days),
            ("on-demand", &self.on_demand_days),
        ] {
            let other = span(days).filter(|_| !days.is_subset(&self.days));
            dates.extend(other.map(|other| format!("{kind} of {other}")));
        }
        dates
    }
}

impl Display for Title {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = vec![match self.regions.len() {
            ..=NAMED_REGIONS => self.regions.join(", "),
            many => format!("{many} regions"),
        }];
        for words in [
            &self.systems,
            &self.tenancies,
            &self.purchases,
            &self.currencies,
        ] {
            parts.push(words.iter().join(" and "));
        }
        parts.extend(self.dates());
        parts.extend(self.rules.map(|whose| format!("per pod by {whose} rules")));
        parts.retain(|part| !part.is_empty());
        f.write_str(&parts.join(", "))
    }
}
