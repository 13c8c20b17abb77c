//! Writing the prices that go by family: Dedicated Hosts and CPU credits. They keep no history.

use std::collections::BTreeMap;

use super::writer::{RowCounts, Tolerance, Writer};
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Currency, ListPrice, Listed, Moment, Money};

record! {
    struct Host { family: String, amount: Money, currency: Currency, as_of: Moment }
}

impl Writer<'_> {
    pub(super) fn hosts(&mut self, prices: &BTreeMap<String, Listed>) -> Result<()> {
        let (region, as_of) = (self.region_id, self.slice.as_of);
        let select = "SELECT family, amount, currency, as_of FROM host_price WHERE region_id = ?";
        let current: Vec<Host> = self.connection.records(select, [region])?;
        if self.slice.is_whole {
            let is_lost =
                |it: &&Host| !prices.contains_key(&it.family) && !as_of.is_before(it.as_of);
            let lost = Vec::from_iter(current.iter().filter(is_lost));
            let rows = RowCounts {
                before: current.len(),
                after: prices.len(),
                lost: lost.len(),
            };
            self.check_shrinking(rows, Tolerance::Loose)?;
            for host in lost {
                let delete = "DELETE FROM host_price WHERE region_id = ? AND family = ?";
                self.outcome.removed += self.connection.run(delete, (region, &host.family))?;
            }
        }
        let is_superseded = self.is_superseded(true)?;
        for (family, price) in settled(prices) {
            let (amount, currency) = (price.amount, price.currency);
            let known = current.iter().find(|host| host.family == *family);
            if is_superseded || known.is_some_and(|host| as_of.is_before(host.as_of)) {
                self.outcome.ignored += 1;
                continue;
            }
            match known {
                None => self.outcome.added += 1,
                Some(host) if (host.amount, host.currency) == (amount, currency) => {}
                Some(_) => self.outcome.changed += 1,
            }
            let insert = "INSERT OR REPLACE INTO host_price VALUES (?, ?, ?, ?, ?)";
            self.connection
                .run(insert, (region, family, amount, currency, as_of))?;
        }
        Ok(())
    }

    pub(super) fn credits(&mut self, prices: &BTreeMap<String, Listed>) -> Result<()> {
        for (family, price) in settled(prices) {
            let row = (
                self.region_id,
                self.slice.key.os,
                family,
                price.currency,
                price.amount,
            );
            self.outcome.changed += self.connection.run(query!("write/credit_price"), row)?;
        }
        Ok(())
    }
}

/// The prices that are not in doubt.
fn settled(prices: &BTreeMap<String, Listed>) -> impl Iterator<Item = (&String, ListPrice)> {
    prices
        .iter()
        .filter_map(|(family, listed)| Some((family, listed.price()?)))
}
