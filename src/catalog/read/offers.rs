//! Asking for offers: [`Store::tariff`] says which prices count, and [`Store::offers`] searches them.

use std::ops::ControlFlow;

use rusqlite::{CachedStatement, ToSql, named_params};

use crate::catalog::Store;
use crate::catalog::cache::MAX_ENTRIES;
use crate::catalog::region::RegionData;
use crate::catalog::search::predicate::Values;
use crate::catalog::search::shape::{self, Job, Shape};
use crate::catalog::search::{Interruption, Offer, Search, Tariff};
use crate::catalog::sql::{FromRow, Run, bind_by_name, fill};
use crate::error::Result;
use crate::model::{Currency, Market, Moment, Money, Purchase};
use crate::request::{Pricing, Test};

record! {
    /// What a spot price is held against.
    pub struct SpotContext {
        band: Option<String>,
        max_percent: Option<u32>,
        saving_percent: Option<i32>,
        on_demand: Option<Money>,
        on_demand_as_of: Option<Moment>,
    }
}

impl Values {
    fn named(&self, name: &str) -> Option<&dyn ToSql> {
        let index: usize = name.strip_prefix('v')?.parse().ok()?;
        Some(self.0.get(index)?)
    }
}

impl Store {
    /// The commitment, discounts and day of `pricing`, in one market of a region.
    pub fn tariff<'a>(
        &self,
        pricing: &'a Pricing,
        region: &'a RegionData,
        market: Market,
        currency: Currency,
    ) -> Result<Tariff<'a>> {
        let rankings = self.rankings(region, market.os, pricing.as_of)?;
        let mut in_use = rankings.iter().filter(|ranking| ranking.in_use);
        let mut tariff = Tariff {
            region,
            market,
            currency,
            as_of: pricing.as_of,
            ranking: in_use.find(|it| it.is_of(market, currency)).copied(),
            commitment: None,
            discounts: &pricing.discounts,
            load_millicores: 0,
        };
        if let Some(commitment) = pricing.commitment
            && market.purchase == Purchase::OnDemand
        {
            let committed = market.bought(Purchase::Committed(commitment));
            let loaded = self.commitment_rankings(region, market.os, pricing.as_of)?;
            if loaded.iter().any(|it| it.is_of(committed, currency)) {
                tariff.commitment = Some(commitment);
            }
        }
        Ok(tariff)
    }

    /// Hands over offers by rising list price, until `visit` has seen enough.
    pub fn each_offer(
        &self,
        search: &Search,
        mut visit: impl FnMut(Offer) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut statement = self.prepare(Job::Walk, search)?;
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            if visit(Offer::from_row(row)?).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Every offer that passes, by rising list price.
    pub fn offers(&self, search: &Search) -> Result<Vec<Offer>> {
        let mut statement = self.prepare(Job::Walk, search)?;
        let offers = statement.raw_query().mapped(Offer::from_row);
        Ok(offers.collect::<Result<_, _>>()?)
    }

    /// Whether any type passes all the tests, wherever it is sold.
    pub fn any_type(&self, tests: &[&Test]) -> Result<bool> {
        Ok(!self.types_passing(tests, 1)?.is_empty())
    }

    /// The keys of at most so many types that pass all the tests.
    pub(super) fn types_passing(&self, tests: &[&Test], most: usize) -> Result<Vec<i64>> {
        let (sql, values) = shape::any_type(tests)?;
        let mut statement = self.connection.prepare_cached(&sql)?;
        bind_by_name(&mut statement, |name| values.named(name))?;
        let keys = statement.raw_query().mapped(|row| row.get(0));
        Ok(keys.take(most).collect::<Result<_, _>>()?)
    }

    /// A type's interruption band and on-demand list price, under any tariff.
    pub fn spot_context(&self, tariff: &Tariff, type_id: i64) -> Result<Option<SpotContext>> {
        let prices = shape::prices(tariff.as_of.is_some());
        let sql = fill(query!("read/spot_context"), &[("prices", prices)]);
        let on_demand = tariff.market.bought(Purchase::OnDemand).purchase_id();
        let mut statement = self.connection.prepare_cached(&sql)?;
        bind_by_name(&mut statement, |name| match name {
            "purchase" => Some(&on_demand),
            "type" => Some(&type_id),
            _ => tariff_value(tariff, name),
        })?;
        let mut rows = statement.raw_query().mapped(SpotContext::from_row);
        Ok(rows.next().transpose()?)
    }

    /// Whether the surcharge of a burstable type is a guess.
    pub fn is_credit_rate_assumed(&self, tariff: &Tariff, type_id: i64) -> Result<bool> {
        let params = named_params! {
            ":region": tariff.region.id,
            ":os": tariff.market.os,
            ":currency": tariff.currency,
            ":type": type_id,
        };
        let select = query!("read/credit_rate_assumed");
        Ok(self.connection.values::<bool>(select, params)? == [true])
    }

    pub(super) fn prepare(&self, job: Job, search: &Search) -> Result<CachedStatement<'_>> {
        let (shape, values) = Shape::of(job, search)?;
        let mut texts = self.cache.statements.borrow_mut();
        if texts.len() >= MAX_ENTRIES {
            texts.clear();
        }
        let sql = texts.entry(shape).or_insert_with_key(Shape::sql);
        let mut statement = self.connection.prepare_cached(sql)?;

        let tariff = &search.tariff;
        let ranking_id = tariff.ranking.map(|ranking| ranking.id);
        let purchase_id = tariff.market.purchase_id();
        let commitment = tariff.committed_market().map(Market::purchase_id);
        let is_by_zone = tariff.is_by_zone();
        let known_zones = tariff.region.zones_with_offerings() | search.zones.set;
        let discounts = discounts_as_json(tariff);
        bind_by_name(&mut statement, |name| match (name, &search.interruption) {
            ("ranking", _) => Some(&ranking_id),
            ("purchase", _) => Some(&purchase_id),
            ("commitment", _) => Some(&commitment),
            ("by_zone", _) => Some(&is_by_zone),
            ("discounts", _) => Some(&discounts),
            ("scope", _) => Some(&search.zones.set),
            ("every", _) => Some(&search.zones.needs_every),
            ("known", _) => Some(&known_zones),
            ("max_interruption", Interruption::AtMostPercent(percent)) => Some(percent),
            _ => tariff_value(tariff, name).or_else(|| values.named(name)),
        })?;
        Ok(statement)
    }
}

fn tariff_value<'a>(tariff: &'a Tariff, name: &str) -> Option<&'a dyn ToSql> {
    Some(match name {
        "region" => &tariff.region.id,
        "os" => &tariff.market.os,
        "currency" => &tariff.currency,
        "as_of" => &tariff.as_of,
        "load" => &tariff.load_millicores,
        _ => return None,
    })
}

fn discounts_as_json(tariff: &Tariff) -> Option<String> {
    let pairs = Vec::from_iter(tariff.discounts.iter().map(|it| (&it.glob, it.factor)));
    (!pairs.is_empty()).then(|| serde_json::json!(pairs).to_string())
}
