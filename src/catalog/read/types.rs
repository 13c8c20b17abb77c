//! Looking up types, and the values that their attributes take.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use rusqlite::types::ValueRef;
use rusqlite::{Row, named_params};
use serde_json::json;

use crate::catalog::Store;
use crate::catalog::TypeFacts;
use crate::catalog::sql::{FromRow, Run, fill};
use crate::error::{Result, bail};
use crate::model::words::{closest, did_you_mean, quoted};
use crate::model::{Attribute, AttributeSource, Hardware, Unit, Value};
use crate::request::Label;

record! {
    /// A type, and the place in a list of the last glob that matches it.
    pub struct GlobMatch { name: String, place: u32 }
}

impl FromRow for Hardware {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let mut hardware = Self::default();
        for (index, attribute) in Attribute::all().enumerate() {
            hardware.set_if_said(attribute, value_at(row, index, attribute)?);
        }
        Ok(hardware)
    }
}

fn value_at(row: &Row, index: usize, attribute: Attribute) -> rusqlite::Result<Option<Value>> {
    Ok(match (row.get_ref(index)?, attribute.definition().unit) {
        (ValueRef::Null, _) => None,
        (_, Unit::Word) => Some(Value::Text(row.get(index)?)),
        (_, Unit::Flag) => Some(Value::Flag(row.get(index)?)),
        _ => Some(Value::Number(row.get(index)?)),
    })
}

impl Store {
    /// One attribute of every type that has it, by the type's key.
    pub fn attribute_values(&self, attribute: Attribute) -> Result<Arc<BTreeMap<i64, Value>>> {
        if let Some(values) = self.cache.values.borrow().get(&attribute) {
            return Ok(values.clone());
        }
        let column = attribute.column();
        let sql = fill(query!("read/attribute_values"), &[("column", column)]);
        let mut statement = self.connection.prepare(&sql)?;
        let mut rows = statement.query([])?;
        let mut values = BTreeMap::new();
        while let Some(row) = rows.next()? {
            if let Some(value) = value_at(row, 1, attribute)? {
                values.insert(row.get(0)?, value);
            }
        }
        let values = Arc::new(values);
        let mut remembered = self.cache.values.borrow_mut();
        remembered.insert(attribute, Arc::clone(&values));
        Ok(values)
    }

    /// The values that a text attribute takes, sorted.
    pub fn words(&self, attribute: Attribute) -> Result<Arc<Vec<String>>> {
        if let Some(words) = self.cache.words.borrow().get(&attribute) {
            return Ok(words.clone());
        }
        let sql = fill(query!("read/words"), &[("column", attribute.column())]);
        let words = Arc::new(self.connection.values(&sql, [])?);
        self.cache
            .words
            .borrow_mut()
            .insert(attribute, Arc::clone(&words));
        Ok(words)
    }

    pub fn label_values(&self, label: Label) -> Result<Vec<String>> {
        let sql = fill(query!("read/label_values"), &[("column", label.0)]);
        self.connection.values(&sql, [])
    }

    pub fn count_label_values(&self, label: Label, names: &[&str]) -> Result<usize> {
        let sql = fill(query!("read/count_label_values"), &[("column", label.0)]);
        let names = json!(names).to_string();
        let count: u32 = self
            .connection
            .value(&sql, named_params! {":names": names})?;
        Ok(count as usize)
    }

    /// Whether any type has a value for the attribute.
    pub fn knows(&self, attribute: Attribute) -> Result<bool> {
        let mut known = self.cache.known_attributes.borrow_mut();
        if let Some(is_known) = known.get(&attribute) {
            return Ok(*is_known);
        }
        let column = attribute.column();
        let sql = fill(query!("read/knows_column"), &[("column", column)]);
        let is_known = self.connection.value(&sql, [])?;
        Ok(*known.entry(attribute).or_insert(is_known))
    }

    /// Whether a KIP file is all that describes the types.
    pub fn is_kip_only(&self) -> Result<bool> {
        Ok(*self.words(Attribute::Source)? == [AttributeSource::Kip.as_str()])
    }

    pub fn facts(&self, type_id: i64) -> Result<Arc<TypeFacts>> {
        if let Some(facts) = self.cache.facts.borrow().get(&type_id) {
            return Ok(facts.clone());
        }
        let mut statement = self.connection.prepare_cached(query!("read/type_facts"))?;
        let facts =
            Arc::new(statement.query_row(named_params! {":type": type_id}, TypeFacts::from_row)?);
        self.cache.facts.borrow_mut().insert(type_id, facts.clone());
        Ok(facts)
    }

    pub fn type_id(&self, name: &str) -> Result<Option<i64>> {
        let mut known = self.cache.type_ids.borrow_mut();
        if let Some(id) = known.get(name) {
            return Ok(Some(*id));
        }
        let params = named_params! {":name": name};
        let mut ids = self.connection.values(query!("read/type_key"), params)?;
        Ok(ids.pop().map(|id| *known.entry(name.into()).or_insert(id)))
    }

    pub fn find_type(&self, name: &str) -> Result<Option<Arc<TypeFacts>>> {
        self.type_id(name)?.map(|id| self.facts(id)).transpose()
    }

    /// As [`Self::find_type`], but a name that the catalog lacks is an error.
    pub fn known_type(&self, name: &str) -> Result<Arc<TypeFacts>> {
        if let Some(facts) = self.find_type(name)? {
            return Ok(facts);
        }
        let advice = did_you_mean(self.type_likely_meant(name)?);
        bail!("unknown instance type {}{advice}", quoted(name))
    }

    /// For a name that the catalog lacks: a size of that family, or else the nearest name.
    pub fn type_likely_meant(&self, name: &str) -> Result<Option<String>> {
        let names = self.words(Attribute::Name)?;
        let known = || names.iter().map(String::as_str);
        let family = format!("{name}.");
        let sizes = known().filter(|known| known.starts_with(&family));
        let meant = sizes.min_by_key(|known| known.len());
        Ok(meant.or_else(|| closest(name, known())).map(String::from))
    }

    /// By family, and then from small to large. A glob that matches none is an error.
    pub fn types_matching(&self, glob: &str) -> Result<Vec<String>> {
        let params = named_params! {":glob": glob};
        let names: Vec<String> = self
            .connection
            .values(query!("read/types_matching"), params)?;
        if names.is_empty() {
            let glob = quoted(glob);
            bail!("no instance type matches {glob}; a pattern covers a whole name, as 'm7*' does");
        }
        Ok(names)
    }

    pub fn last_matching_globs(&self, globs: &[&str]) -> Result<Vec<GlobMatch>> {
        let params = named_params! {":globs": json!(globs).to_string()};
        self.connection
            .records(query!("read/last_matching_glob"), params)
    }

    /// Every attribute that the catalog knows of a type.
    pub fn hardware(&self, name: &str) -> Result<Hardware> {
        static STATEMENT: LazyLock<String> = LazyLock::new(|| {
            let columns: Vec<&str> = Attribute::all().map(Attribute::column).collect();
            fill(
                query!("read/type_attributes"),
                &[("columns", &columns.join(", "))],
            )
        });
        let mut known = self.cache.hardware.borrow_mut();
        if let Some(hardware) = known.get(name) {
            return Ok(hardware.clone());
        }
        let params = named_params! {":name": name};
        let Some(hardware) = self.connection.records(&STATEMENT, params)?.pop() else {
            return Ok(Hardware::default());
        };
        Ok(known.entry(name.into()).or_insert(hardware).clone())
    }
}
