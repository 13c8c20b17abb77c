//! What a store remembers of its file, and the text of the statements that it has put together.
//! No answer is kept.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::facts::TypeFacts;
use super::region::{Ranking, RegionData};
use super::search::memory::Memory;
use super::search::shape::Shape;
use crate::model::{Attribute, Hardware, Moment, Os, Value};

/// The most entries of a table that could grow for as long as a process runs.
pub const MAX_ENTRIES: usize = 512;

#[derive(Default)]
pub struct Cache {
    pub region_codes: OnceCell<Vec<String>>,
    pub regions: RefCell<BTreeMap<String, Arc<RegionData>>>,
    /// By the region's key, the system, the day, and whether they are commitments.
    pub past_rankings: RefCell<BTreeMap<(i64, Os, Moment, bool), Vec<Ranking>>>,
    pub words: RefCell<BTreeMap<Attribute, Arc<Vec<String>>>>,
    pub values: RefCell<BTreeMap<Attribute, Arc<BTreeMap<i64, Value>>>>,
    pub known_attributes: RefCell<BTreeMap<Attribute, bool>>,
    /// These two hold only names that the catalog has, so they stay small.
    pub type_ids: RefCell<HashMap<String, i64>>,
    pub hardware: RefCell<HashMap<String, Hardware>>,
    pub facts: RefCell<BTreeMap<i64, Arc<TypeFacts>>>,
    pub memory: RefCell<Memory>,
    pub statements: RefCell<HashMap<Shape, String>>,
}
