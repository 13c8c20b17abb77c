//! Writing what a source says of instance types.

use rusqlite::ToSql;
use serde_json::json;

use super::writer::Writer;
use crate::catalog::Record;
use crate::catalog::notes::{DESCRIBED_BY_PRICE_LIST, UNKNOWN_HARDWARE};
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::words::some_of;
use crate::model::{Attribute, AttributeSource, DescribedType, Hardware, Moment};

impl Writer<'_> {
    pub(super) fn types(&mut self, types: &[DescribedType]) -> Result<()> {
        types.iter().try_for_each(|it| self.describe(it))
    }

    /// Takes what a price source says of its types, and points out those that nothing describes.
    pub(super) fn describe_priced<'t>(
        &mut self,
        types: impl Iterator<Item = &'t DescribedType>,
    ) -> Result<()> {
        // The outcome counts the slice's prices, so the types are counted apart.
        let of_prices = std::mem::take(&mut self.outcome);
        for described in types {
            self.describe(described)?;
            self.new_names.remove(&described.name);
        }
        let of_types = std::mem::replace(&mut self.outcome, of_prices);
        if of_types.added > 0 {
            self.outcome.notes.add(DESCRIBED_BY_PRICE_LIST.note(
                "types that only the price list knows take their attributes from it, \
                 and stay unconfirmed until offerings list them",
            ));
        }
        if !self.new_names.is_empty() {
            let names = Vec::from_iter(self.new_names.iter().map(|name| name.as_str()));
            let listed = some_of(&names);
            let message =
                format!("{listed}: priced, but of unknown hardware; retired, new or misspelt");
            self.outcome
                .notes
                .add(UNKNOWN_HARDWARE.note(message).about(names));
        }
        Ok(())
    }

    fn last_description(&self, id: i64) -> Result<Option<(AttributeSource, Moment)>> {
        let select = "SELECT source, described_at FROM instance_type WHERE id = ?";
        let mut rows: Vec<(Option<String>, Option<Moment>)> =
            self.connection.pairs(select, [id])?;
        Ok(rows
            .pop()
            .and_then(|(source, at)| source?.parse().ok().zip(at)))
    }

    /// A better source wins, and of equal ones the later.
    fn describe(&mut self, described: &DescribedType) -> Result<()> {
        let (source, as_of) = (described.source, self.slice.as_of);
        let id = self.type_id(&described.name)?;
        let connection = self.connection;
        let known = self.last_description(id)?;
        let is_outdated = known.is_some_and(|(known, at)| known >= source && as_of.is_before(at));
        let is_outranked = known.is_some_and(|(known, _)| known > source);
        if let Some(kip) = described.kip_figures.as_ref().filter(|_| !is_outdated) {
            let gpu_types = kip.gpu_types.as_ref().map(|it| json!(it).to_string());
            let row = (id, kip.memory_gib, kip.baseline, &kip.generation, gpu_types);
            connection.run(
                "INSERT OR REPLACE INTO kip_figure VALUES (?, ?, ?, ?, ?)",
                row,
            )?;
        }
        if is_outdated || is_outranked {
            self.outcome.ignored += 1;
            return Ok(());
        }
        let select = "SELECT * FROM instance_types WHERE instance_type = ?";
        let row = || connection.records::<Record>(select, [described.name.as_str()]);
        let before = known.map(|_| row()).transpose()?;
        let mut hardware = described.hardware.clone();
        if known.is_some_and(|(known, _)| known == AttributeSource::Kip && source != known) {
            // KIP's figure gives way to AWS's, which publishing fills in.
            hardware.erase(Attribute::BaselineMillicores);
        }
        self.write_hardware(id, source, &hardware)?;
        if source == AttributeSource::Ec2 {
            connection.run("DELETE FROM kip_figure WHERE type_id = ?", [id])?;
            if let Some(is_current) = hardware.get(Attribute::CurrentGeneration) {
                let insert = "INSERT OR REPLACE INTO generation_flag VALUES (?, ?, ?)";
                connection.run(insert, (id, self.region_id, is_current))?;
            }
        }
        match before {
            None => self.outcome.added += 1,
            Some(before) => self.outcome.changed += usize::from(row()? != before),
        }
        Ok(())
    }

    /// An attribute that the source does not mention keeps its value.
    fn write_hardware(&self, id: i64, source: AttributeSource, hardware: &Hardware) -> Result<()> {
        let source = source.as_str();
        let mut columns = String::from("source = ?, described_at = ?");
        let mut values: Vec<&dyn ToSql> = vec![&source, &self.slice.as_of];
        for (attribute, value) in hardware.stated() {
            columns += &format!(", {} = ?", attribute.column());
            values.push(value);
        }
        values.push(&id);
        let update = format!("UPDATE instance_type SET {columns} WHERE id = ?");
        self.connection.run(&update, values.as_slice()).map(drop)
    }
}
