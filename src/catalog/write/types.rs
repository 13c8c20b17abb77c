//! Writing what a source says of instance types.

use std::sync::LazyLock;

use rusqlite::{ToSql, named_params};
use serde_json::json;

use super::outcome::Change;
use super::writer::Writer;
use crate::catalog::Record;
use crate::catalog::notes;
use crate::catalog::sql::{Run, bind_by_name, fill, fill_each};
use crate::error::Result;
use crate::model::{Attribute, AttributeSource, DescribedType, Hardware, Moment};

fn stated_attributes() -> impl Iterator<Item = Attribute> {
    Attribute::all().filter(|attribute| attribute.definition().is_stated)
}

record! {
    struct Described { source: Option<String>, described_at: Option<Moment> }
}

impl Writer<'_> {
    pub(super) fn types(
        &mut self,
        types: &[DescribedType],
        region_id: i64,
        as_of: Moment,
    ) -> Result<()> {
        for described in types {
            if let Some(change) = self.describe(described, region_id, as_of)? {
                self.outcome.record(change);
            }
        }
        Ok(())
    }

    /// Takes what a price source says of its types, and points out those that nothing describes.
    pub(super) fn describe_priced(&mut self, types: &[DescribedType], as_of: Moment) -> Result<()> {
        for described in types {
            if self.describe(described, 0, as_of)? == Some(Change::Added) {
                self.outcome.notes.add(notes::described_by_price_list());
            }
            self.new_names.remove(&described.name);
        }
        if !self.new_names.is_empty() {
            let names = Vec::from_iter(self.new_names.iter().map(|name| name.as_str()));
            self.outcome.notes.add(notes::unknown_hardware(&names));
        }
        Ok(())
    }

    fn last_description(&self, id: i64) -> Result<Option<(AttributeSource, Moment)>> {
        let params = named_params! {":type": id};
        let mut rows: Vec<Described> = self
            .connection
            .records(query!("write/type_source"), params)?;
        let known = |row: Described| row.source?.parse().ok().zip(row.described_at);
        Ok(rows.pop().and_then(known))
    }

    /// A better source wins, and of equal ones the later.
    fn describe(
        &mut self,
        described: &DescribedType,
        region_id: i64,
        as_of: Moment,
    ) -> Result<Option<Change>> {
        let DescribedType {
            name,
            source,
            hardware,
            kip_figures,
        } = described;
        let id = self.type_id(name)?;
        let known = self.last_description(id)?;
        let is_outdated = known.is_some_and(|(known, at)| known >= *source && as_of.is_before(at));
        let is_outranked = known.is_some_and(|(known, _)| known > *source);
        if let Some(figures) = kip_figures.as_ref().filter(|_| !is_outdated) {
            let gpu_types = figures
                .gpu_types
                .as_ref()
                .map(|types| json!(types).to_string());
            let params = named_params! {
                ":type": id, ":memory_gib": figures.memory_gib, ":baseline": figures.baseline,
                ":generation": figures.generation, ":gpu_types": gpu_types,
            };
            self.connection.run(query!("write/kip_figure"), params)?;
        }
        if is_outdated || is_outranked {
            return Ok(Some(Change::Ignored));
        }

        let card = || {
            self.connection
                .records::<Record>(query!("read/type_card"), [name.as_str()])
        };
        let before = if known.is_some() { card()? } else { Vec::new() };
        let mut hardware = hardware.clone();
        if known.is_some_and(|(known, _)| known == AttributeSource::Kip && *source != known) {
            // KIP's figure gives way to AWS's, which publishing fills in.
            hardware.erase(Attribute::BaselineMillicores);
        }
        self.write_hardware(id, *source, &hardware, as_of)?;
        if *source == AttributeSource::Ec2 {
            self.connection.run(
                query!("write/delete_kip_figure"),
                named_params! {":type": id},
            )?;
            if let Some(is_current) = hardware.get(Attribute::CurrentGeneration) {
                let params =
                    named_params! {":type": id, ":region": region_id, ":is_current": is_current};
                self.connection
                    .run(query!("write/generation_flag"), params)?;
            }
        }
        Ok(match known {
            None => Some(Change::Added),
            Some(_) => (card()? != before).then_some(Change::Changed),
        })
    }

    fn write_hardware(
        &self,
        id: i64,
        source: AttributeSource,
        hardware: &Hardware,
        as_of: Moment,
    ) -> Result<()> {
        static STATEMENT: LazyLock<String> = LazyLock::new(|| {
            // An attribute that the source does not mention keeps its value.
            let assignment = "{column} = iif(:says_{column}, :{column}, {column})";
            let assignments = fill_each(assignment, stated_attributes()).join(", ");
            fill(
                query!("write/type_attributes"),
                &[("assignments", &assignments)],
            )
        });
        let source = source.as_str();
        let mut statement = self.connection.prepare_cached(&STATEMENT)?;
        let named =
            |column: &str| stated_attributes().find(|attribute| attribute.column() == column);
        bind_by_name(&mut statement, |name| match name {
            "type" => Some(&id as &dyn ToSql),
            "source" => Some(&source),
            "described_at" => Some(&as_of),
            _ => match name.strip_prefix("says_") {
                Some(column) if hardware.speaks_of(named(column)?) => Some(&true),
                Some(_) => Some(&false),
                None => match hardware.get(named(name)?) {
                    Some(value) => Some(value),
                    None => Some(&rusqlite::types::Null),
                },
            },
        })?;
        statement.raw_execute()?;
        Ok(())
    }
}
