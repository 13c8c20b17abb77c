//! Writing the prices of Dedicated Hosts. Only the newest of each family is kept.

use rusqlite::named_params;

use super::outcome::Change;
use super::shrinking::{RowCounts, Tolerance};
use super::writer::Writer;
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Currency, HostSet, Moment, Money, Os, SourceKind};

record! {
    struct Host {
        family: String,
        amount: Money,
        currency: Currency,
        as_of: Moment,
    }
}

impl Writer<'_> {
    pub(super) fn hosts(&mut self, region_id: i64, set: &HostSet, as_of: Moment) -> Result<()> {
        let params = named_params! {":region": region_id};
        let current: Vec<Host> = self
            .connection
            .records(query!("write/host_prices"), params)?;
        if set.whole {
            self.withdraw_hosts(region_id, set, &current, as_of)?;
        }
        let kind = SourceKind::HostPrices.as_str();
        let params = named_params! {":kind": kind, ":region": region_id, ":os": None::<Os>};
        let listings: Vec<Moment> = self
            .connection
            .values(query!("write/whole_listings"), params)?;
        let is_superseded = listings.iter().any(|later| as_of.is_before(*later));
        for (family, &(amount, currency)) in &set.prices {
            let known = current.iter().find(|host| host.family == *family);
            if is_superseded || known.is_some_and(|host| as_of.is_before(host.as_of)) {
                self.outcome.record(Change::Ignored);
                continue;
            }
            match known {
                None => self.outcome.record(Change::Added),
                Some(host) if (host.amount, host.currency) == (amount, currency) => {}
                Some(_) => self.outcome.record(Change::Changed),
            }
            let params = named_params! {
                ":region": region_id, ":family": family,
                ":amount": amount, ":currency": currency, ":as_of": as_of,
            };
            self.connection.run(query!("write/host_price"), params)?;
        }
        Ok(())
    }

    fn withdraw_hosts(
        &mut self,
        region_id: i64,
        set: &HostSet,
        current: &[Host],
        as_of: Moment,
    ) -> Result<()> {
        let is_listed = |family| set.prices.contains_key(family) || set.disputed.contains(family);
        let is_lost = |host: &&Host| !as_of.is_before(host.as_of);
        let unlisted = current.iter().filter(|host| !is_listed(&host.family));
        let lost: Vec<&Host> = unlisted.filter(is_lost).collect();
        let rows = RowCounts {
            before: current.len(),
            after: set.prices.len() + set.disputed.len(),
            lost: lost.len(),
        };
        self.check_shrinking(rows, Tolerance::Loose)?;
        for host in lost {
            let params = named_params! {":region": region_id, ":family": host.family};
            self.connection
                .run(query!("write/delete_host_price"), params)?;
            self.outcome.record(Change::Removed);
        }
        Ok(())
    }
}
