//! What the cluster's nodes cost as they are.

use crate::analysis::cost;
use crate::catalog::Store;
use crate::dialect::Fleet;
use crate::error::Result;
use crate::model::{Currency, Expense};
use crate::request::Request;

#[derive(Clone, Copy)]
pub struct Today {
    /// Of the nodes that have a price in the plan's currency; `None` if none has.
    pub hourly: Option<Expense>,
    pub nodes: u64,
    pub unpriced: u64,
}

/// At the plan's prices. Its other filters choose new nodes only.
pub fn cost_today(
    store: &Store,
    nodes: Fleet,
    filters: &Request,
    region: &str,
    currency: Currency,
) -> Result<Today> {
    let mut asked = Request {
        pricing: filters.pricing.clone(),
        ..Request::default()
    };
    asked.pricing.max_price = None;
    let total = cost::total(store, nodes, &asked, region)?;
    let is_comparable = total.currency() == Some(currency);
    Ok(Today {
        hourly: total.in_one_currency().filter(|_| is_comparable),
        nodes: total.machines,
        unpriced: if is_comparable {
            total.unpriced
        } else {
            total.machines
        },
    })
}
