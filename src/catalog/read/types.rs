//! Looking up types, and the values that their attributes take.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use itertools::Itertools;
use rusqlite::Row;
use rusqlite::types::ValueRef;
use serde_json::json;

use crate::catalog::Store;
use crate::catalog::TypeFacts;
use crate::catalog::sql::{FromRow, Run, fill};
use crate::error::{Result, bail};
use crate::model::words::{closest, did_you_mean, quoted};
use crate::model::{Attribute, AttributeSource, Hardware, Unit, Value};
use crate::request::Label;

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
        self.cache.values.get(&attribute, || {
            let column = attribute.column();
            let sql = format!("SELECT id, {column} FROM instance_type");
            let mut statement = self.connection.prepare(&sql)?;
            let mut rows = statement.query([])?;
            let mut values = BTreeMap::new();
            while let Some(row) = rows.next()? {
                if let Some(value) = value_at(row, 1, attribute)? {
                    values.insert(row.get(0)?, value);
                }
            }
            Ok(Arc::new(values))
        })
    }

    /// The values that a text attribute takes, sorted.
    pub fn words(&self, attribute: Attribute) -> Result<Arc<Vec<String>>> {
        self.cache.words.get(&attribute, || {
            let column = attribute.column();
            let sql = format!(
                "SELECT DISTINCT {column} FROM instance_type WHERE {column} NOT NULL ORDER BY 1"
            );
            Ok(Arc::new(self.connection.values(&sql, [])?))
        })
    }

    /// By the name of each type that has the label.
    pub fn label_of_each_type(&self, Label(column): Label) -> Result<HashMap<String, String>> {
        let sql = format!(
            "SELECT instance_type, CAST({column} AS TEXT) FROM karpenter_labels WHERE {column} NOT NULL"
        );
        self.connection.pairs(&sql, [])
    }

    pub fn label_values(&self, Label(column): Label) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT DISTINCT CAST({column} AS TEXT) FROM karpenter_labels WHERE {column} NOT NULL"
        );
        self.connection.values(&sql, [])
    }

    /// How many values of the label these types show.
    pub fn count_label_values(&self, label: Label, names: &[&str]) -> Result<usize> {
        let sql = fill(query!("read/count_label_values"), &[("column", label.0)]);
        let count: u32 = self.connection.value(&sql, [json!(names).to_string()])?;
        Ok(count as usize)
    }

    /// Whether any type has a value for the attribute.
    pub fn knows(&self, attribute: Attribute) -> Result<bool> {
        self.cache.known_attributes.get(&attribute, || {
            let column = attribute.column();
            let sql =
                format!("SELECT EXISTS (SELECT 1 FROM instance_type WHERE {column} NOT NULL)");
            self.connection.value(&sql, [])
        })
    }

    /// Whether a KIP file is all that describes the types.
    pub fn is_kip_only(&self) -> Result<bool> {
        Ok(*self.words(Attribute::Source)? == [AttributeSource::Kip.as_str()])
    }

    pub fn facts(&self, type_id: i64) -> Result<Arc<TypeFacts>> {
        self.cache.facts.get(&type_id, || {
            let mut statement = self.connection.prepare_cached(query!("read/type_facts"))?;
            Ok(Arc::new(
                statement.query_row([type_id], TypeFacts::from_row)?,
            ))
        })
    }

    pub fn type_id(&self, name: &str) -> Result<Option<i64>> {
        let select = "SELECT id FROM instance_type WHERE name = ?";
        let read = || Ok(self.connection.values(select, [name])?.pop());
        self.cache.type_ids.get(name, read)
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
        let names: Vec<String> = self
            .connection
            .values(query!("read/types_matching"), [glob])?;
        if names.is_empty() {
            let glob = quoted(glob);
            bail!("no instance type matches {glob}; a pattern covers a whole name, as 'm7*' does");
        }
        Ok(names)
    }

    /// Each type that some glob matches, with the position of the last one that does.
    pub fn last_matching_globs(&self, globs: &[&str]) -> Result<Vec<(String, u32)>> {
        let select = query!("read/last_matching_glob");
        self.connection.pairs(select, [json!(globs).to_string()])
    }

    /// Every attribute that the catalog knows of a type.
    pub fn hardware(&self, name: &str) -> Result<Hardware> {
        let Some(id) = self.type_id(name)? else {
            return Ok(Hardware::default());
        };
        self.cache.hardware.get(&id, || {
            let columns = Attribute::all().map(Attribute::column).join(", ");
            let sql = format!("SELECT {columns} FROM instance_type WHERE id = ?");
            let mut rows = self.connection.records(&sql, [id])?;
            Ok(rows.pop().unwrap_or_default())
        })
    }
}
