//! What a store remembers of its file, and the text of the statements that it has put together.
//! No answer is kept.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::facts::TypeFacts;
use super::region::RegionData;
use crate::catalog::search::shape::Shape;
use crate::model::{Attribute, Value};

#[derive(Default)]
pub struct Cache {
    pub region_codes: OnceCell<Vec<String>>,
    pub regions: RefCell<BTreeMap<String, Arc<RegionData>>>,
    pub words: RefCell<BTreeMap<Attribute, Arc<Vec<String>>>>,
    pub values: RefCell<BTreeMap<Attribute, Arc<BTreeMap<i64, Value>>>>,
    pub facts: RefCell<BTreeMap<i64, Arc<TypeFacts>>>,
    pub statements: RefCell<HashMap<Shape, String>>,
}
