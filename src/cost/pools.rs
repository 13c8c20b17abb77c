//! One fair figure for machines that may launch in any of several pools.
//!
//! A pool is one type in one zone. Spot goes where AWS has capacity, and not where it is cheapest.

use super::charge::Price;
use super::prices::{Candidate, Quoted};
use crate::model::Expense;

/// The median pool, and the hourly cost of the cheapest and of the most expensive.
pub struct Median<'a> {
    pub candidate: &'a Candidate<'a>,
    /// Its date is that of the oldest price among the pools.
    pub price: Price,
    pub low: Expense,
    pub high: Expense,
}

/// Pools of one cost count once, and of two middle ones the higher counts. So the median is the
/// cheapest only where all pools cost the same.
pub fn median<'a>(
    candidates: impl IntoIterator<Item = (&'a Candidate<'a>, &'a Quoted)>,
) -> Option<Median<'a>> {
    let mut pools = Vec::new();
    for (candidate, quoted) in candidates {
        let pool = |price: &'a Price| (candidate.hourly(price), candidate, price);
        pools.extend(quoted.prices.iter().map(pool));
    }
    let as_of = pools.iter().map(|(.., price)| price.as_of).min()?;
    pools.sort_by_key(|(hourly, candidate, _)| (*hourly, &candidate.machine));
    pools.dedup_by_key(|(hourly, ..)| *hourly);
    let (_, candidate, price) = pools[pools.len() / 2];
    Some(Median {
        candidate,
        price: Price { as_of, ..*price },
        low: pools.first()?.0,
        high: pools.last()?.0,
    })
}
