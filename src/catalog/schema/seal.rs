//! A checksum of the rows of each of our tables. It shows damage and edits, not forgery.

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use xxhash_rust::xxh3::xxh3_64;

use super::migrations::SCHEMA_VERSION;
use super::objects::our_tables;
use crate::catalog::sql::Run;
use crate::error::Result;

/// The first format that has a seal.
const SINCE: u32 = 2;

/// Each table's name and checksum.
pub type Seal = Vec<(String, i64)>;

pub fn write(connection: &Connection) -> Result<()> {
    connection.run("DELETE FROM seal", [])?;
    for row in compute(connection, SCHEMA_VERSION)? {
        connection.run("INSERT INTO seal VALUES (?, ?)", row)?;
    }
    Ok(())
}

/// The stored checksums, which also tell one catalog from another. Format 1 has none.
pub fn read(connection: &Connection, version: u32) -> Result<Seal> {
    if version < SINCE {
        return Ok(Seal::new());
    }
    connection.pairs(query!("check/seal"), [])
}

/// The tables whose rows are not those that were sealed.
pub fn broken_tables(connection: &Connection, version: u32) -> Result<Vec<String>> {
    if version < SINCE {
        return Ok(Vec::new());
    }
    let sealed = read(connection, version)?;
    let mut rows = compute(connection, version)?;
    rows.retain(|row| !sealed.contains(row));
    Ok(rows.into_iter().map(|(table, _)| table).collect())
}

fn compute(connection: &Connection, version: u32) -> Result<Seal> {
    let tables = our_tables(version)?.filter(|table| *table != "seal");
    let row = |table: &str| Ok((table.into(), checksum(connection, table)?.cast_signed()));
    tables.map(row).collect()
}

/// The sum of the rows' hashes, so that no index or query plan can change it by their order.
fn checksum(connection: &Connection, table: &str) -> Result<u64> {
    let columns: String = connection.value(query!("schema/stored_columns"), [table])?;
    let mut statement = connection.prepare(&format!("SELECT {columns} FROM main.{table}"))?;
    let width = statement.column_count();
    let mut rows = statement.raw_query();
    let mut sum = 0u64;
    let mut encoded = Vec::new();
    while let Some(row) = rows.next()? {
        encoded.clear();
        for index in 0..width {
            encode(row.get_ref(index)?, &mut encoded);
        }
        sum = sum.wrapping_add(xxh3_64(&encoded));
    }
    Ok(sum)
}

/// A tag, eight bytes of value or length, and any content. This is part of the file format.
fn encode(value: ValueRef, out: &mut Vec<u8>) {
    let (tag, word, content): (u8, u64, &[u8]) = match value {
        ValueRef::Null => (0, 0, &[]),
        ValueRef::Integer(number) => (1, number.cast_unsigned(), &[]),
        ValueRef::Real(number) => (2, number.to_bits(), &[]),
        ValueRef::Text(bytes) => (3, bytes.len() as u64, bytes),
        ValueRef::Blob(bytes) => (4, bytes.len() as u64, bytes),
    };
    out.push(tag);
    out.extend_from_slice(&word.to_le_bytes());
    out.extend_from_slice(content);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every sealed file would count as damaged if this changed.
    #[test]
    fn a_checksum_is_the_sum_of_the_hashes_of_the_encoded_rows() {
        let connection = Connection::open_in_memory().unwrap();
        let table =
            "CREATE TABLE t (a, b, c AS (1)); INSERT INTO t VALUES (258, 'hi'), (NULL, 2.0)";
        connection.execute_batch(table).unwrap();
        let first = xxh3_64(b"\x01\x02\x01\0\0\0\0\0\0\x03\x02\0\0\0\0\0\0\0hi");
        let second = xxh3_64(b"\0\0\0\0\0\0\0\0\0\x02\0\0\0\0\0\0\0\x40");
        let sum = checksum(&connection, "t").unwrap();
        assert_eq!(sum, first.wrapping_add(second));
    }
}
