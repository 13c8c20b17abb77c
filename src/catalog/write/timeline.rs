//! One type's prices over time in one place, split into the current one and the past ones.

use rusqlite::{Connection, ToSql};

use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Currency, Instalments, Moment, Money, Os};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price {
    pub amount: Money,
    pub currency: Currency,
    pub upfront: Option<Money>,
    pub hourly: Option<Money>,
}

impl Price {
    pub fn new(amount: Money, currency: Currency, instalments: Option<Instalments>) -> Self {
        Self {
            amount,
            currency,
            upfront: instalments.map(|parts| parts.upfront),
            hourly: instalments.map(|parts| parts.hourly),
        }
    }
}

/// What a source said of a pool at one time. `None` is "no such offer".
pub type Sighting = (Moment, Option<Price>);

record! {
    /// A span of time at one price.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Period {
        type_id: i64,
        zone_key: i64,
        amount: Money,
        currency: Currency,
        upfront: Option<Money>,
        hourly: Option<Money>,
        as_of: Moment,
        valid_from: Moment,
        valid_to: Option<Moment>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimelineKey {
    pub type_id: i64,
    pub zone_key: i64,
}

impl Period {
    pub fn key(&self) -> TimelineKey {
        TimelineKey {
            type_id: self.type_id,
            zone_key: self.zone_key,
        }
    }

    pub fn price(&self) -> Price {
        Price {
            amount: self.amount,
            currency: self.currency,
            upfront: self.upfront,
            hourly: self.hourly,
        }
    }
}

/// Works new sightings into a timeline. A period remembers only its first and last sighting,
/// so a price that is filled in between them holds until the last.
pub fn merge(key: TimelineKey, known: &[Period], new: &[Sighting]) -> Vec<Period> {
    let mut sightings: Vec<Sighting> = Vec::new();
    for (index, period) in known.iter().enumerate() {
        sightings.extend([period.valid_from, period.as_of].map(|at| (at, Some(period.price()))));
        let next_start = known.get(index + 1).map(|next| next.valid_from);
        sightings.extend(
            period
                .valid_to
                .filter(|end| Some(*end) != next_start)
                .map(|end| (end, None)),
        );
    }
    for &(at, price) in new {
        // It goes after everything of the same date, so that the later import wins.
        let index = sightings.partition_point(|(other, _)| !at.is_before(*other));
        let at = index
            .checked_sub(1)
            .map_or(at, |previous| at.max(sightings[previous].0));
        sightings.insert(index, (at, price));
    }
    let mut timeline: Vec<Period> = Vec::new();
    for (at, price) in sightings {
        if let Some(open) = timeline.last_mut().filter(|last| last.valid_to.is_none()) {
            if Some(open.price()) == price {
                open.as_of = at;
                continue;
            }
            open.valid_to = Some(at);
        }
        let TimelineKey { type_id, zone_key } = key;
        timeline.extend(price.map(|price| Period {
            type_id,
            zone_key,
            amount: price.amount,
            currency: price.currency,
            upfront: price.upfront,
            hourly: price.hourly,
            as_of: at,
            valid_from: at,
            valid_to: None,
        }));
    }
    timeline
}

/// The prices of one region and market.
pub struct MarketPrices<'a> {
    pub connection: &'a Connection,
    pub region_id: i64,
    pub os: Os,
    pub purchase_id: i64,
}

impl MarketPrices<'_> {
    fn params<'p>(&'p self, key: &'p TimelineKey) -> Vec<(&'p str, &'p dyn ToSql)> {
        let (region, os, purchase) = (&self.region_id, &self.os, &self.purchase_id);
        vec![
            (":region", region),
            (":os", os),
            (":purchase", purchase),
            (":type", &key.type_id),
            (":zone", &key.zone_key),
        ]
    }

    pub fn past(&self, key: TimelineKey) -> Result<Vec<Period>> {
        self.connection
            .records(query!("write/past_prices"), self.params(&key).as_slice())
    }

    pub fn replace(&self, key: TimelineKey, old: &[Period], new: &[Period]) -> Result<()> {
        let key_params = self.params(&key);
        if old.iter().any(|period| period.valid_to.is_some()) {
            self.connection
                .run(query!("write/delete_past_prices"), key_params.as_slice())?;
        }
        if new.last().is_none_or(|last| last.valid_to.is_some()) {
            self.connection
                .run(query!("write/delete_price"), key_params.as_slice())?;
        }
        for period in new {
            let mut params = key_params.clone();
            params.push((":amount", &period.amount));
            params.push((":currency", &period.currency));
            params.push((":upfront", &period.upfront));
            params.push((":hourly", &period.hourly));
            params.push((":as_of", &period.as_of));
            params.push((":valid_from", &period.valid_from));
            let sql = match &period.valid_to {
                Some(end) => {
                    params.push((":valid_to", end));
                    query!("write/past_price")
                }
                None => query!("write/price"),
            };
            self.connection.run(sql, params.as_slice())?;
        }
        Ok(())
    }
}
