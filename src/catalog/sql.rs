//! Running the statements in `queries/`, and moving values in and out of them.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use rusqlite::{Connection, Params, Row, Statement};

use serde_json::Value as Json;
use strum::VariantArray;

use crate::error::Result;
use crate::model::{Capacity, Currency, Measure, Moment, Money, Os, Product, Value, ZoneSet};

/// The text of `queries/NAME.sql`.
macro_rules! query {
    ($($name:expr),+) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/queries/", $($name),+, ".sql"))
    };
}

/// A struct whose fields are a statement's columns, by name and in order.
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $kind:ty),* $(,)?
    }) => {
        $(#[$meta])*
        $vis struct $name { $($(#[$field_meta])* pub $field: $kind),* }

        impl $crate::catalog::sql::FromRow for $name {
            fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                let mut next = 0;
                Ok(Self {$(
                    $field: $crate::catalog::sql::column(row, &mut next, stringify!($field))?
                ),*})
            }
        }
    };
}

pub trait FromRow: Sized {
    fn from_row(row: &Row) -> rusqlite::Result<Self>;
}

/// Reads the next column. Only debug builds check its name, which would be slow on every row.
pub fn column<T: FromSql>(row: &Row, next: &mut usize, name: &str) -> rusqlite::Result<T> {
    debug_assert_eq!(row.as_ref().column_name(*next).ok(), Some(name));
    *next += 1;
    row.get(*next - 1)
}

pub trait Run {
    fn records<T: FromRow>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>;
    /// The first two columns of every row.
    fn pairs<K: FromSql, V: FromSql, C: FromIterator<(K, V)>>(
        &self,
        sql: &str,
        params: impl Params,
    ) -> Result<C>;
    /// The first column of every row.
    fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>;
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T>;
    /// Returns the number of rows changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize>;
}

impl Run for Connection {
    fn records<T: FromRow>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let mut statement = self.prepare_cached(sql)?;
        let rows = statement.query_map(params, T::from_row)?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn pairs<K: FromSql, V: FromSql, C: FromIterator<(K, V)>>(
        &self,
        sql: &str,
        params: impl Params,
    ) -> Result<C> {
        let mut statement = self.prepare_cached(sql)?;
        let rows = statement.query_map(params, |row| <(K, V)>::try_from(row))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let mut statement = self.prepare_cached(sql)?;
        let rows = statement.query_map(params, |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        let mut statement = self.prepare_cached(sql)?;
        Ok(statement.query_row(params, |row| row.get(0))?)
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }
}

/// A fragment without its header comment and final newline.
fn body(mut fragment: &str) -> &str {
    while let Some(comment) = fragment.strip_prefix("--") {
        fragment = comment.split_once('\n').map_or("", |(_, rest)| rest);
    }
    fragment.trim_end()
}

/// Puts compiled-in fragments into the `{slots}` of another.
pub fn fill(template: &str, slots: &[(&str, &str)]) -> String {
    let added: usize = slots.iter().map(|(_, sql)| sql.len()).sum();
    let mut text = String::with_capacity(template.len() + added);
    let mut rest = body(template);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((slot, after)) = after.split_once('}')
    {
        text.push_str(before);
        let filling = slots.iter().find(|(name, _)| *name == slot);
        text.push_str(filling.map_or(slot, |(_, sql)| body(sql)));
        rest = after;
    }
    text + rest
}

pub fn to_json(value: ValueRef) -> Json {
    match value {
        ValueRef::Null => Json::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.is_finite() => number.into(),
        ValueRef::Real(number) => number.to_string().into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => {
            String::from_iter(bytes.iter().map(|it| format!("{it:02x}"))).into()
        }
    }
}

/// Binds each parameter that the statement turns out to have. Names come without their colon.
pub fn bind_by_name<'v>(
    statement: &mut Statement,
    value_of: impl Fn(&str) -> Option<&'v dyn ToSql>,
) -> Result<()> {
    for index in 1..=statement.parameter_count() {
        let name = statement.parameter_name(index).unwrap_or_default();
        let value = value_of(name.trim_start_matches(':'))
            .ok_or_else(|| rusqlite::Error::InvalidParameterName(name.into()))?;
        statement.raw_bind_parameter(index, value)?;
    }
    Ok(())
}

macro_rules! stored_as_integer {
    ($($kind:ident),*) => {$(
        impl ToSql for $kind {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(self.0.into())
            }
        }

        impl FromSql for $kind {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    )*};
}

stored_as_integer!(Money, Moment, ZoneSet);

macro_rules! stored_by_name {
    ($($kind:ident),*) => {$(
        impl ToSql for $kind {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(<&str>::from(self).into())
            }
        }

        impl FromSql for $kind {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    )*};
}

stored_by_name!(Product, Measure);

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
        })
    }
}

impl ToSql for Currency {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.as_str().into())
    }
}

impl FromSql for Currency {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).map_err(FromSqlError::other)
    }
}

impl FromSql for Capacity {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).map_err(FromSqlError::other)
    }
}

impl ToSql for Os {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok((*self as i64).into())
    }
}

impl FromSql for Os {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let id = value.as_i64()?;
        let found = Self::VARIANTS.iter().find(|os| **os as i64 == id);
        found.copied().ok_or(FromSqlError::OutOfRange(id))
    }
}
