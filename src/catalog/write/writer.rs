//! The state of one write, and the keys of the regions and types that it mentions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rusqlite::{Connection, named_params};

use super::outcome::Outcome;
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Moment, Region, TypeName, ZoneRef};

#[derive(Clone, Copy)]
pub(super) struct ZoneKey {
    pub key: i64,
    pub bit: i64,
    pub offered_at: Option<Moment>,
}

pub struct Writer<'a> {
    pub(super) connection: &'a Connection,
    pub(super) force: bool,
    pub(super) outcome: Outcome,
    /// Names that this slice is the first to mention.
    pub(super) new_names: BTreeSet<TypeName>,
    pub(super) zone_keys: BTreeMap<ZoneRef, ZoneKey>,
    type_ids: HashMap<TypeName, i64>,
}

impl<'a> Writer<'a> {
    pub fn new(connection: &'a Connection, force: bool) -> Self {
        Self {
            connection,
            force,
            outcome: Outcome::default(),
            new_names: BTreeSet::new(),
            zone_keys: BTreeMap::new(),
            type_ids: HashMap::new(),
        }
    }

    pub(super) fn region_id(&self, region: &Region) -> Result<i64> {
        self.connection.value(
            query!("write/region"),
            named_params! {":code": region.as_str()},
        )
    }

    pub(super) fn type_id(&mut self, name: &TypeName) -> Result<i64> {
        if let Some(id) = self.type_ids.get(name) {
            return Ok(*id);
        }
        let params = named_params! {":name": name.as_str()};
        let known = self.connection.values(query!("read/type_key"), params)?;
        let id = match known[..] {
            [id] => id,
            _ => self.add_name(name)?,
        };
        self.type_ids.insert(name.clone(), id);
        Ok(id)
    }

    fn add_name(&mut self, name: &TypeName) -> Result<i64> {
        let (category, generation) = name.category_and_generation().unzip();
        let params = named_params! {
            ":name": name.as_str(), ":family": name.family(), ":size": name.size(),
            ":category": category, ":generation": generation,
        };
        self.new_names.insert(name.clone());
        self.connection.value(query!("write/type_name"), params)
    }
}
