//! How commitments, dedicated prices and hosts differ between two catalogs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::change::change_percent;
use crate::catalog::{ListedRate, RateKind, RateSubject, Store, by_name};
use crate::error::Result;
use crate::model::Currency;

/// Apart from the shared on-demand and spot prices, so that none is taken for one of those.
#[derive(Debug, Default, Serialize)]
pub struct RateDifferences {
    pub commitments: RateChanges,
    pub dedicated_prices: RateChanges,
    pub host_prices: RateChanges,
}

#[derive(Debug, Default, Serialize)]
pub struct RateChanges {
    /// The largest move first, and changes of currency last.
    pub moved: Vec<RateMove>,
    pub added: Vec<ListedRate>,
    pub removed: Vec<ListedRate>,
}

#[derive(Debug, Serialize)]
pub struct RateMove {
    #[serde(flatten)]
    pub subject: RateSubject,
    pub old_upfront: Option<f64>,
    pub old_hourly: Option<f64>,
    pub old_price: f64,
    #[serde(serialize_with = "by_name")]
    pub old_currency: Currency,
    pub new_upfront: Option<f64>,
    pub new_hourly: Option<f64>,
    pub new_price: f64,
    #[serde(serialize_with = "by_name")]
    pub new_currency: Currency,
    /// Of the effective rate. `None` across currencies.
    pub change_percent: Option<f64>,
}

impl RateDifferences {
    /// In these regions, or everywhere if there are none.
    pub fn between(old: &Store, new: &Store, regions: &[String]) -> Result<Self> {
        let mut codes = BTreeSet::from_iter(old.region_codes()?.to_vec());
        codes.extend(new.region_codes()?.to_vec());
        codes.retain(|code| regions.is_empty() || regions.contains(code));
        let mut found = Self::default();
        // A region at a time, since a catalog can hold a million rates.
        for code in &codes {
            found.compare(by_subject(old, code)?, by_subject(new, code)?);
        }
        for kind in [RateKind::Commitment, RateKind::Dedicated, RateKind::Host] {
            let size = |change: &RateMove| change.change_percent.map_or(-1.0, f64::abs);
            let moved = &mut found.of_kind(kind).moved;
            moved.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        Ok(found)
    }

    fn compare(&mut self, before: RatesBySubject, mut after: RatesBySubject) {
        for (subject, old) in before {
            let changes = self.of_kind(subject.kind());
            match after.remove(&subject) {
                Some(new) => changes.moved.extend(RateMove::between(old, &new)),
                None => changes.removed.push(old),
            }
        }
        for (subject, new) in after {
            self.of_kind(subject.kind()).added.push(new);
        }
    }

    fn of_kind(&mut self, kind: RateKind) -> &mut RateChanges {
        match kind {
            RateKind::Commitment => &mut self.commitments,
            RateKind::Dedicated => &mut self.dedicated_prices,
            RateKind::Host => &mut self.host_prices,
        }
    }

    /// The kinds in which something differs.
    pub fn changed(&self) -> impl Iterator<Item = (RateKind, &RateChanges)> {
        let all = [
            (RateKind::Commitment, &self.commitments),
            (RateKind::Dedicated, &self.dedicated_prices),
            (RateKind::Host, &self.host_prices),
        ];
        all.into_iter().filter(|(_, changes)| !changes.is_empty())
    }
}

type RatesBySubject = BTreeMap<RateSubject, ListedRate>;

fn by_subject(store: &Store, region: &str) -> Result<RatesBySubject> {
    let rates = store.region_rates(region)?.into_iter();
    Ok(rates.map(|rate| (rate.subject.clone(), rate)).collect())
}

impl RateChanges {
    fn is_empty(&self) -> bool {
        self.moved.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }
}

impl RateMove {
    fn between(old: ListedRate, new: &ListedRate) -> Option<Self> {
        let before = (old.price, old.currency);
        let after = (new.price, new.currency);
        let has_same_parts = old.upfront == new.upfront && old.hourly == new.hourly;
        (before != after || !has_same_parts).then(|| Self {
            subject: old.subject,
            old_upfront: old.upfront,
            old_hourly: old.hourly,
            old_price: old.price,
            old_currency: old.currency,
            new_upfront: new.upfront,
            new_hourly: new.hourly,
            new_price: new.price,
            new_currency: new.currency,
            change_percent: change_percent(before, after),
        })
    }
}
