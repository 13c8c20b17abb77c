//! What a store remembers of its file, and the text of the statements that it has put together.
//! No answer is kept.

use std::borrow::Borrow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::facts::TypeFacts;
use super::region::{Ranking, RegionData};
use super::search::memory::Memory;
use super::search::shape::Shape;
use crate::error::Result;
use crate::model::{Attribute, Hardware, Moment, Os, Value};

/// The most statements that are kept.
pub const MAX_ENTRIES: usize = 512;
/// A [`Memo`] starts afresh at this size, so that a long-lived process does not grow for ever.
const MEMO_ENTRIES: usize = 1 << 16;

#[derive(Default)]
pub struct Cache {
    pub region_codes: OnceCell<Vec<String>>,
    pub regions: Memo<String, Option<Arc<RegionData>>>,
    /// By the region's key, the system, the day, and whether they are commitments.
    pub rankings: Memo<(i64, Os, Option<Moment>, bool), Vec<Ranking>>,
    pub words: Memo<Attribute, Arc<Vec<String>>>,
    pub values: Memo<Attribute, Arc<BTreeMap<i64, Value>>>,
    pub known_attributes: Memo<Attribute, bool>,
    pub type_ids: Memo<String, Option<i64>>,
    pub hardware: Memo<i64, Hardware>,
    pub facts: Memo<i64, Arc<TypeFacts>>,
    pub statements: RefCell<HashMap<Shape, String>>,

    // What searches for notes are replayed from. Each list has an entry for each of `all_type_ids`.
    pub all_type_ids: Memo<(), Arc<Vec<i64>>>,
    /// An unknown value is NaN, which passes no bound.
    pub numbers: Memo<Attribute, Arc<Vec<f64>>>,
    pub memory: RefCell<Memory>,
}

/// Values that are read from the file at most once.
pub struct Memo<K, V>(RefCell<BTreeMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Ord, V: Clone> Memo<K, V> {
    pub fn get<Q>(&self, key: &Q, read: impl FnOnce() -> Result<V>) -> Result<V>
    where
        K: Borrow<Q>,
        Q: Ord + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(value) = self.0.borrow().get(key) {
            return Ok(value.clone());
        }
        let value = read()?;
        // A key may be whatever a user typed, so a long one is not kept.
        if size_of_val(key) > 100 {
            return Ok(value);
        }
        let mut known = self.0.borrow_mut();
        if known.len() >= MEMO_ENTRIES {
            known.clear();
        }
        known.insert(key.to_owned(), value.clone());
        Ok(value)
    }
}
