//! What a bill would come to under each Savings Plan and Reserved term.

use std::collections::{BTreeMap, BTreeSet};

use super::line::Line;
use super::note::BillNote;
use super::prices::PriceBook;
use super::remarks;
use crate::catalog::Store;
use crate::error::Result;
use crate::model::{Commitment, Currency, Expense, Purchase};
use crate::request::Pricing;

/// The priced machines of one currency, with those on demand at one plan's rates.
pub struct CommittedTotal {
    pub commitment: Commitment,
    pub currency: Currency,
    pub hourly: Expense,
    pub upfront: Expense,
    /// The machines that stay at their price: spot ones, and types without that rate.
    pub uncovered: u64,
}

/// The bill as it stands under each plan that is loaded for any of its machines, cheapest first.
pub fn committed_totals(
    store: &Store,
    pricing: &Pricing,
    lines: &[Line],
    notes: &mut Vec<BillNote>,
) -> Result<Vec<CommittedTotal>> {
    let priced = Vec::from_iter(lines.iter().filter(|line| line.price.is_ok()));
    let is_on_demand = |line: &&Line| line.item.market().purchase == Purchase::OnDemand;
    let on_demand = Vec::from_iter(priced.iter().copied().filter(is_on_demand));
    let loaded = loaded_commitments(store, pricing, &on_demand)?;
    if loaded.is_empty() && !on_demand.is_empty() {
        let refresh = remarks::refresh(&on_demand).with_commitments();
        notes.push(BillNote::NoCommitments(refresh));
    }

    let mut alike = BTreeMap::<_, (&Line, u64)>::new();
    for (line, price) in priced.iter().filter_map(|it| Some((*it, it.priced()?))) {
        let item = &line.item;
        let key = (&item.instance_type, &item.region, item.market(), price);
        let (_, count) = alike.entry(key).or_insert((line, 0));
        *count = count.saturating_add(line.machines());
    }
    let mut today = PriceBook::new(store, pricing.clone());
    let mut totals = Vec::new();
    for commitment in loaded {
        let mut committed = pricing.clone();
        committed.commitment = Some(commitment);
        let mut book = PriceBook::new(store, committed);
        let mut by_currency = BTreeMap::new();
        for (&(.., price), &(line, count)) in &alike {
            let listed = today.price(&line.item, &line.zones)?.unwrap_or(price);
            let planned = book.price(&line.item, &line.zones)?.unwrap_or(listed);
            let total = by_currency.entry(price.currency).or_insert(CommittedTotal {
                commitment,
                currency: price.currency,
                hourly: Expense::ZERO,
                upfront: Expense::ZERO,
                uncovered: 0,
            });
            // No plan covers a pod's CPU credits.
            let credits = Expense::of(price.cost - listed.cost, count);
            total.hourly = total.hourly + Expense::of(planned.cost, count) + credits;
            match planned.upfront {
                Some(upfront) => total.upfront = total.upfront + Expense::of(upfront, count),
                None => total.uncovered = total.uncovered.saturating_add(count),
            }
        }
        totals.extend(by_currency.into_values());
    }
    totals.sort_by_key(|total| (total.currency, total.hourly));
    Ok(totals)
}

fn loaded_commitments(
    store: &Store,
    pricing: &Pricing,
    lines: &[&Line],
) -> Result<BTreeSet<Commitment>> {
    let markets = BTreeSet::from_iter(lines.iter().map(|it| (&it.item.region, it.item.market())));
    let mut loaded = BTreeSet::new();
    for (region, market) in markets {
        let Some(region) = store.region(region)? else {
            continue;
        };
        let rankings = store.commitment_rankings(&region, market.os, pricing.as_of)?;
        loaded.extend(Commitment::all().filter(|commitment| {
            let committed = market.bought(Purchase::Committed(*commitment));
            rankings.iter().any(|it| it.is_of_market(committed))
        }));
    }
    Ok(loaded)
}
