//! The state of one write: what it has changed, the keys that it uses, and what it refuses.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use rusqlite::Connection;

use crate::catalog::ZoneData;
use crate::catalog::sql::Run;
use crate::error::{Error, Result, invalid};
use crate::model::note::Note;
use crate::model::words::{Notes, count, some_of};
use crate::model::{Moment, Slice, TypeName, ZoneRef};

/// A list may always lose this many rows, however short it is.
const FEW: usize = 3;

/// What a slice did to the catalog, in rows.
#[derive(Debug, Default)]
pub struct Outcome {
    pub rows: usize,
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
    /// Prices of a published catalog that are the same, but of a later date.
    pub confirmed: usize,
    /// Older than the current price, so they went into history.
    pub archived: usize,
    /// Older or poorer than what the catalog has.
    pub ignored: usize,
    pub notes: Notes<Note>,
}

/// What replacing one list by another comes to, in rows.
#[derive(Clone, Copy, Default)]
pub(super) struct RowCounts {
    pub before: usize,
    pub after: usize,
    pub lost: usize,
}

/// How far a list may shrink, in percent.
#[derive(Clone, Copy)]
pub(super) enum Tolerance {
    /// A zone's offerings, which AWS seldom withdraws.
    Tight = 5,
    /// Spot data, in which types come and go.
    Moderate = 20,
    /// A whole region, since an account may see only some of its zones.
    Loose = 50,
}

pub struct Writer<'a> {
    pub(super) connection: &'a Connection,
    pub(super) slice: &'a Slice,
    /// The key and the code of the slice's region. Without one, they are 0 and empty.
    pub(super) region_id: i64,
    pub(super) region: &'a str,
    force: bool,
    pub(super) outcome: Outcome,
    /// The slice lacks rows that it should have, so its version is worth fetching again.
    pub(super) looks_incomplete: bool,
    /// Names that this slice is the first to mention.
    pub(super) new_names: BTreeSet<TypeName>,
    pub(super) zones: BTreeMap<ZoneRef, Rc<ZoneData>>,
    type_ids: HashMap<TypeName, i64>,
}

/// The key of a region, which is added if it is new.
pub(super) fn region_id(connection: &Connection, code: &str) -> Result<i64> {
    let add =
        "INSERT INTO region (code) VALUES (?) ON CONFLICT DO UPDATE SET code = code RETURNING id";
    connection.value(add, [code])
}

impl<'a> Writer<'a> {
    pub fn new(connection: &'a Connection, slice: &'a Slice, force: bool) -> Result<Self> {
        let (region_id, region) = match &slice.key.region {
            Some(region) => (region_id(connection, region.as_str())?, region.as_str()),
            None => (0, ""),
        };
        Ok(Self {
            connection,
            slice,
            region_id,
            region,
            force,
            outcome: Outcome::default(),
            looks_incomplete: false,
            new_names: BTreeSet::new(),
            zones: BTreeMap::new(),
            type_ids: HashMap::new(),
        })
    }

    pub(super) fn type_id(&mut self, name: &TypeName) -> Result<i64> {
        if let Some(id) = self.type_ids.get(name) {
            return Ok(*id);
        }
        let find = "SELECT id FROM instance_type WHERE name = ?";
        let id = match self.connection.values(find, [name.as_str()])?.pop() {
            Some(id) => id,
            None => {
                self.new_names.insert(name.clone());
                let (category, generation) = name.category_and_generation().unzip();
                let row = (
                    name.as_str(),
                    name.family(),
                    name.size(),
                    category,
                    generation,
                );
                self.connection.value(query!("write/type_name"), row)?
            }
        };
        self.type_ids.insert(name.clone(), id);
        Ok(id)
    }

    /// When the slice's kind of data was loaded before, oldest first.
    pub(super) fn earlier_loads(&self, only_whole: bool) -> Result<Vec<Moment>> {
        let key = &self.slice.key;
        let params = (key.kind.as_str(), self.region_id, key.os, only_whole);
        self.connection.values(query!("write/source_dates"), params)
    }

    /// Whether the catalog has had a later list of the slice's kind.
    pub(super) fn is_superseded(&self, only_whole: bool) -> Result<bool> {
        let newest = self.earlier_loads(only_whole)?.pop();
        Ok(newest.is_some_and(|newest| self.slice.as_of.is_before(newest)))
    }

    /// Refuses a list that loses more than AWS ever withdraws at once.
    pub(super) fn check_shrinking(&mut self, rows: RowCounts, tolerance: Tolerance) -> Result<()> {
        let is_emptied = rows.lost > 0 && rows.after == 0;
        let is_sharp = rows.after * 100 < rows.before * (100 - tolerance as usize);
        if !is_emptied && (!is_sharp || rows.lost <= FEW) {
            return Ok(());
        }
        self.refuse(invalid!(
            "it has {} where the catalog has {}, so it looks incomplete: \
             cut off, filtered, or one page of several",
            count(rows.after, "row"),
            count(rows.before, "row")
        ))
    }

    /// AWS seldom withdraws the on-demand price of a type that it still offers.
    pub(super) fn check_withdrawals(&mut self, still_offered: &[String]) -> Result<()> {
        self.looks_incomplete |= !still_offered.is_empty();
        if still_offered.len() <= FEW {
            return Ok(());
        }
        self.refuse(invalid!(
            "it lacks {} that the catalog has ({}), so it looks incomplete",
            count(still_offered.len(), "price"),
            some_of(still_offered)
        ))
    }

    fn refuse(&mut self, error: Error) -> Result<()> {
        self.looks_incomplete = true;
        if self.force {
            return Ok(());
        }
        Err(error.advising("{force} takes it anyway"))
    }
}
