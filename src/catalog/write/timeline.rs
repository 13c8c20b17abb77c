//! One type's prices over time in one place, split into the current one and the past ones.

use rusqlite::{Connection, ToSql, params};

use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Currency, ListPrice, Market, Moment, Money};

/// What a source said of a pool at one time. `None` is "no such offer".
pub type Observation = (Moment, Option<ListPrice>);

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

    pub fn price(&self) -> ListPrice {
        ListPrice {
            amount: self.amount,
            currency: self.currency,
            upfront: self.upfront,
            hourly: self.hourly,
        }
    }
}

/// Works new observations into a timeline. A period remembers only its first and last observation,
/// so a price that is filled in between them holds until the last.
pub fn merge(key: TimelineKey, known: &[Period], new: &[Observation]) -> Vec<Period> {
    let mut observations: Vec<Observation> = Vec::new();
    for (index, period) in known.iter().enumerate() {
        observations.extend([period.valid_from, period.as_of].map(|at| (at, Some(period.price()))));
        let next_start = known.get(index + 1).map(|next| next.valid_from);
        if let Some(end) = period.valid_to
            && Some(end) != next_start
        {
            observations.push((end, None));
        }
    }
    for &(at, price) in new {
        // It goes after everything of the same date, so that the later import wins.
        let index = observations.partition_point(|(other, _)| !at.is_before(*other));
        let previous = observations[..index].last();
        let at = previous.map_or(at, |(previous, _)| at.max(*previous));
        observations.insert(index, (at, price));
    }
    let mut timeline: Vec<Period> = Vec::new();
    for (at, price) in observations {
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

/// One timeline's rows in the tables `price` and `past_price`.
pub struct StoredTimeline<'a> {
    connection: &'a Connection,
    /// The values of [`KEY`].
    key: [i64; 5],
}

const KEY: &str = "(region_id, os_id, purchase_id, type_id, zone_key)";

impl<'a> StoredTimeline<'a> {
    pub fn new(connection: &'a Connection, region: i64, market: Market, key: TimelineKey) -> Self {
        let key = [
            region,
            market.os as i64,
            market.purchase_id(),
            key.type_id,
            key.zone_key,
        ];
        Self { connection, key }
    }

    pub fn past(&self) -> Result<Vec<Period>> {
        self.connection
            .records(query!("write/past_prices"), self.key)
    }

    pub fn replace(&self, old: &[Period], new: &[Period]) -> Result<()> {
        if old.iter().any(|period| period.valid_to.is_some()) {
            self.delete_from("past_price")?;
        }
        if new.last().is_none_or(|last| last.valid_to.is_some()) {
            self.delete_from("price")?;
        }
        for it in new {
            let mut row = Vec::from_iter(self.key.iter().map(|part| part as &dyn ToSql));
            row.extend(params![
                it.amount,
                it.currency,
                it.as_of,
                it.valid_from,
                it.upfront,
                it.hourly
            ]);
            let mut insert = query!("write/price");
            if let Some(end) = &it.valid_to {
                row.push(end);
                insert = query!("write/past_price");
            }
            self.connection.run(insert, row.as_slice())?;
        }
        Ok(())
    }

    fn delete_from(&self, table: &str) -> Result<usize> {
        let delete = format!("DELETE FROM {table} WHERE {KEY} = (?, ?, ?, ?, ?)");
        self.connection.run(&delete, self.key)
    }
}
