//! The prices of one thing over time in one place, and how those of a type are stored.

use rusqlite::{Connection, ToSql, params};

use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Currency, ListPrice, Market, Moment, Money};

/// What a source said of a price at one time. `None` is "no such offer".
pub type Observation<P = ListPrice> = (Moment, Option<P>);

/// A span of time at one price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period<P = ListPrice> {
    pub price: P,
    /// When the price was last seen.
    pub as_of: Moment,
    pub valid_from: Moment,
    pub valid_to: Option<Moment>,
}

record! {
    /// A row of `price` or of `past_price`.
    pub struct PriceRow {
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

impl PriceRow {
    pub fn key(&self) -> TimelineKey {
        TimelineKey {
            type_id: self.type_id,
            zone_key: self.zone_key,
        }
    }

    pub fn period(&self) -> Period {
        Period {
            price: ListPrice {
                amount: self.amount,
                currency: self.currency,
                upfront: self.upfront,
                hourly: self.hourly,
            },
            as_of: self.as_of,
            valid_from: self.valid_from,
            valid_to: self.valid_to,
        }
    }
}

/// The last period, unless it has ended.
pub fn current<P>(timeline: &[Period<P>]) -> Option<&Period<P>> {
    timeline.last().filter(|last| last.valid_to.is_none())
}

/// The fewest observations that give this timeline.
pub fn observations_of<P: Clone>(timeline: &[Period<P>]) -> Vec<Observation<P>> {
    let mut observations = Vec::new();
    for (index, period) in timeline.iter().enumerate() {
        for at in [period.valid_from, period.as_of] {
            observations.push((at, Some(period.price.clone())));
        }
        let next_start = timeline.get(index + 1).map(|next| next.valid_from);
        if let Some(end) = period.valid_to
            && Some(end) != next_start
        {
            observations.push((end, None));
        }
    }
    observations
}

/// A later, complete listing proves that a price which is absent now was gone then. `whole_lists`
/// are the dates of such listings, oldest first.
pub fn absence_since<P>(
    seen: Moment,
    known: &[Period<P>],
    whole_lists: &[Moment],
) -> Option<Observation<P>> {
    let last_seen = known.last().map_or(seen, |last| seen.max(last.as_of));
    let gone_at = whole_lists.iter().find(|at| last_seen.is_before(**at))?;
    Some((*gone_at, None))
}

/// Works new observations into a timeline. A period remembers only its first and last observation,
/// so a price that is filled in between them holds until the last.
pub fn merge<P: Clone + PartialEq>(
    known: &[Period<P>],
    new: Vec<Observation<P>>,
) -> Vec<Period<P>> {
    let mut observations = observations_of(known);
    for (at, price) in new {
        // It goes after everything of the same date, so that the later import wins.
        let index = observations.partition_point(|(other, _)| !at.is_before(*other));
        let previous = observations[..index].last();
        let at = previous.map_or(at, |(previous, _)| at.max(*previous));
        observations.insert(index, (at, price));
    }
    let mut timeline: Vec<Period<P>> = Vec::new();
    for (at, price) in observations {
        if let Some(open) = timeline.last_mut().filter(|last| last.valid_to.is_none()) {
            if Some(&open.price) == price.as_ref() {
                open.as_of = at;
                continue;
            }
            open.valid_to = Some(at);
        }
        timeline.extend(price.map(|price| Period {
            price,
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
        let rows = self
            .connection
            .records(query!("write/past_prices"), self.key)?;
        Ok(rows.iter().map(PriceRow::period).collect())
    }

    pub fn replace(&self, old: &[Period], new: &[Period]) -> Result<()> {
        if old.iter().any(|period| period.valid_to.is_some()) {
            self.delete_from("past_price")?;
        }
        if current(new).is_none() {
            self.delete_from("price")?;
        }
        for it in new {
            let mut row = Vec::from_iter(self.key.iter().map(|part| part as &dyn ToSql));
            row.extend(params![
                it.price.amount,
                it.price.currency,
                it.as_of,
                it.valid_from,
                it.price.upfront,
                it.price.hourly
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
