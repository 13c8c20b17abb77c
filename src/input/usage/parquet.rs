//! A report in Parquet. Only the columns that are needed are decoded.

use std::fs::File;
use std::path::Path;

use csv::StringRecord;
use jiff::Timestamp;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::columns::Layout;
use super::ledger::Ledger;
use super::report::Reports;
use crate::error::{At, Error, Result, invalid};

pub fn read(path: &Path, reports: &mut Reports, ledger: &mut Ledger) -> Result<()> {
    let file = SerializedFileReader::new(File::open(path)?).map_err(unreadable)?;
    let schema = file.metadata().file_metadata().schema();
    let mut columns = schema.get_fields().to_vec();
    columns.retain(|column| column.is_primitive());
    let all = Layout::of(&columns.iter().map(|it| it.name()).collect())?;
    let is_needed = |index: &usize| all.positions.contains(&Some(*index));
    let needed = (0..columns.len()).filter(is_needed);
    let needed = Vec::from_iter(needed.map(|index| columns[index].clone()));
    let layout = Layout::of(&needed.iter().map(|it| it.name()).collect())?;

    let projection = Type::group_type_builder(schema.name()).with_fields(needed.clone());
    let projection = projection.build().map_err(unreadable)?;
    let rows = file.get_row_iter(Some(projection)).map_err(unreadable)?;
    let mut cells = StringRecord::new();
    for (number, row) in (1..).zip(rows) {
        cells.clear();
        for ((_, field), column) in row.map_err(unreadable)?.get_column_iter().zip(&needed) {
            match field {
                Field::Str(text) => cells.push_field(text),
                Field::Null => cells.push_field(""),
                other => cells.push_field(&text_of(other, column)),
            }
        }
        let added = reports.add(&layout, &cells, ledger);
        added.at(format_args!("row {number}"))?;
    }
    Ok(())
}

/// A time or a number, as a CSV would have it.
fn text_of(field: &Field, column: &Type) -> String {
    let time = match field {
        Field::TimestampMillis(count) => Timestamp::from_millisecond(*count),
        Field::TimestampMicros(count) => Timestamp::from_microsecond(*count),
        // The reader has no field for the unit that pandas writes.
        Field::Long(count) if is_in_nanoseconds(column) => {
            Timestamp::from_nanosecond((*count).into())
        }
        Field::Double(number) => return number.to_string(),
        other => return other.to_string(),
    };
    time.map_or_else(|_| field.to_string(), |time| time.to_string())
}

fn is_in_nanoseconds(column: &Type) -> bool {
    let logical_type = column.get_basic_info().logical_type_ref();
    matches!(logical_type, Some(LogicalType::Timestamp(it)) if it.unit == TimeUnit::NANOS)
}

fn unreadable(cause: ParquetError) -> Error {
    invalid!("{cause}; download it again, or give the report as CSV or as Parquet with Snappy")
}
