//! What the cluster's nodes cost as they are.

use super::note::PlanNote;
use crate::catalog::Store;
use crate::cost::{self, Assumption, BillNote};
use crate::error::Result;
use crate::input::Fleet;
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
    nodes: Vec<crate::input::machines::Machines>,
    filters: &Request,
    region: &str,
    currency: Currency,
    notes: &mut Vec<PlanNote>,
) -> Result<Today> {
    let mut asked = Request {
        pricing: filters.pricing.clone(),
        ..Request::default()
    };
    asked.pricing.max_price = None;
    let nodes = Fleet {
        machines: nodes,
        pods: vec![],
        not_covered: vec![],
        has_plan: false,
        tag_keys: Default::default(),
        notes: vec![],
        unread: None,
    };
    let (total, remarks) = cost::total(store, &nodes, asked, region)?;
    let is_on_a_price =
        |note: &BillNote| matches!(note, BillNote::Assumed(Assumption::Input(_), _));
    notes.extend(
        remarks
            .into_iter()
            .filter(is_on_a_price)
            .map(PlanNote::Today),
    );
    let is_comparable = total.currency() == Some(currency);
    let unpriced = match is_comparable {
        true => total.unpriced,
        false => total.machines,
    };
    notes.extend((unpriced > 0).then_some(PlanNote::UnpricedToday(unpriced)));
    Ok(Today {
        hourly: total.in_one_currency().filter(|_| is_comparable),
        nodes: total.machines,
        unpriced,
    })
}
