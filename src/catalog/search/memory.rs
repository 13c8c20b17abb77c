//! What a store keeps so that notes can replay searches in memory.

use std::collections::HashMap;
use std::sync::Arc;

use super::query::{Confirmation, Offer};
use crate::model::{Commitment, Currency, Market};

/// Everything that decides the offers of a search before its tests and zones narrow them.
#[derive(PartialEq, Eq, Hash)]
pub struct ListKey {
    pub region_id: i64,
    pub market: Market,
    pub currency: Currency,
    pub as_of: Option<i64>,
    pub commitment: Option<Commitment>,
    /// Each glob with the bits of its factor.
    pub discounts: Vec<(String, u64)>,
    pub source: u8,
    pub zones: (i64, bool),
    pub confirmation: Confirmation,
    pub interruption: Option<u64>,
}

/// Offers by rising list price, each with its type's position among all types.
pub type OfferList = Arc<Vec<(usize, Offer)>>;

#[derive(Default)]
pub struct Memory {
    /// How often notes have searched each region, by its key.
    pub searches: HashMap<i64, u32>,
    /// Whether each type passes, by the test's debug text.
    pub passing: HashMap<String, Arc<Vec<bool>>>,
    pub offers: HashMap<ListKey, OfferList>,
    pub offer_count: usize,
}
