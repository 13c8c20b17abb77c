//! What the cluster's nodes cost as they are.

use crate::analysis::cost;
use crate::catalog::Store;
use crate::dialect::Fleet;
use crate::error::Result;
use crate::model::{Currency, Expense};
use crate::request::Request;

/// At the plan's prices; its other filters choose new nodes only. `None` unless every node has a
/// price in the plan's currency.
pub fn cost_today(
    store: &Store,
    nodes: Fleet,
    filters: &Request,
    region: &str,
    currency: Currency,
) -> Result<Option<Expense>> {
    let mut asked = Request {
        pricing: filters.pricing.clone(),
        ..Request::default()
    };
    asked.pricing.max_price = None;
    let total = cost::total(store, nodes, &asked, region)?;
    let is_comparable = total.is_complete() && total.currency() == Some(currency);
    Ok(total.in_one_currency().filter(|_| is_comparable))
}
