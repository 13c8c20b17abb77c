//! An offer on its way to becoming a match.

use std::sync::Arc;

use super::passes::Pass;
use crate::catalog::{Offer, Rate, Store, TypeFacts};
use crate::error::Result;

/// One region, type and capacity type: the cheapest offer, in every zone that has it at that cost.
#[derive(Clone)]
pub struct Candidate<'a> {
    pub offer: Offer,
    pub facts: Arc<TypeFacts>,
    pub pass: &'a Pass<'a>,
    /// What the running node costs, where one is to be replaced.
    pub replaces: Option<Rate>,
    pub score: Option<f64>,
}

impl<'a> Candidate<'a> {
    pub fn of(store: &Store, offer: Offer, pass: &'a Pass<'a>) -> Result<Self> {
        Ok(Self {
            facts: store.facts(offer.type_id)?,
            offer,
            pass,
            replaces: None,
            score: None,
        })
    }

    pub fn pays_credits(&self) -> bool {
        let load = self.pass.search.tariff.load_millicores;
        self.offer.price.is_some() && self.facts.bursts_at(load)
    }
}
