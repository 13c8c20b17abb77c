//! Rows that reports pass on as they are.

use std::fmt::Display;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Row, named_params};
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use crate::catalog::Store;
use crate::catalog::sql::{FromRow, Run, to_json};
use crate::error::Result;
use crate::model::{Capacity, Currency, Grain, Market, Os};

/// A row with its column names, for output that passes it on as it is.
pub type Record = serde_json::Map<String, Json>;

impl FromRow for Record {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let names = row.as_ref().column_names().enumerate();
        names
            .map(|(index, name)| Ok((name.to_string(), to_json(row.get_ref(index)?))))
            .collect()
    }
}

record! {
    #[derive(Clone, Debug, Serialize)]
    pub struct PoolPrice {
        region: String,
        zone_id: Option<String>,
        instance_type: String,
        #[serde(serialize_with = "by_name")]
        os: Os,
        #[serde(serialize_with = "by_name")]
        capacity_type: Capacity,
        price: f64,
        #[serde(serialize_with = "by_name")]
        currency: Currency,
        as_of: Option<String>,
    }
}

impl PoolPrice {
    pub fn market(&self) -> Market {
        Market::on_demand(self.os).bought(self.capacity_type.into())
    }

    pub fn grain(&self) -> Grain {
        match self.zone_id {
            Some(_) => Grain::Zone,
            None => Grain::Region,
        }
    }

    /// Its zone, or else its region.
    pub fn place(&self) -> &str {
        self.zone_id.as_ref().unwrap_or(&self.region)
    }

    /// `2025-03-02`, unless unknown.
    pub fn day(&self) -> Option<&str> {
        self.as_of.as_deref()?.split('T').next()
    }
}

impl FromSql for Capacity {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).map_err(FromSqlError::other)
    }
}

record! {
    /// A row of `price_history`.
    #[derive(Clone, Debug, Serialize)]
    pub struct Period {
        region: String,
        zone_id: Option<String>,
        instance_type: String,
        #[serde(serialize_with = "by_name")]
        os: Os,
        #[serde(serialize_with = "by_name")]
        capacity_type: Capacity,
        price: f64,
        #[serde(serialize_with = "by_name")]
        currency: Currency,
        valid_from: Option<String>,
        valid_to: Option<String>,
    }
}

record! {
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
    pub struct Offering { region: String, zone_id: String, instance_type: String }
}

record! {
    pub struct TypeState { name: String, sold: bool }
}

record! {
    #[derive(Default, Serialize)]
    pub struct Counts {
        instance_types: i64,
        regions: i64,
        zones: i64,
        offerings: i64,
        on_demand_prices: i64,
        spot_prices: i64,
        past_prices: i64,
        /// Of region and type.
        offered_pairs: i64,
        unpriced_pairs: i64,
        commitment_prices: i64,
        dedicated_prices: i64,
        host_prices: i64,
    }
}

record! {
    /// A row of `sources`.
    #[derive(Serialize)]
    pub struct SourceListing {
        kind: String,
        region: Option<String>,
        #[serde(serialize_with = "by_name_if_any")]
        os: Option<Os>,
        origin: String,
        as_of: Option<String>,
        row_count: i64,
    }
}

/// Serializes a system, a capacity type or a currency as the views spell it.
pub fn by_name<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn by_name_if_any<S: Serializer>(os: &Option<Os>, serializer: S) -> Result<S::Ok, S::Error> {
    os.map(Os::as_str).serialize(serializer)
}

impl Store {
    /// Its row of `instance_types`.
    pub fn type_card(&self, name: &str) -> Result<Option<Record>> {
        Ok(self
            .connection
            .records(query!("read/type_card"), named_params! {":name": name})?
            .pop())
    }

    pub fn type_labels(&self, name: &str) -> Result<Option<Record>> {
        Ok(self
            .connection
            .records(query!("read/type_labels"), named_params! {":name": name})?
            .pop())
    }

    pub fn type_prices(&self, name: &str) -> Result<Vec<PoolPrice>> {
        self.connection
            .records(query!("read/type_prices"), named_params! {":name": name})
    }

    pub fn all_prices(&self) -> Result<Vec<PoolPrice>> {
        self.connection.records(query!("read/all_prices"), [])
    }

    pub fn offerings(&self) -> Result<Vec<Offering>> {
        self.connection.records(query!("read/offerings"), [])
    }

    pub fn type_offerings(&self, name: &str) -> Result<Vec<Offering>> {
        self.connection
            .records(query!("read/type_offerings"), named_params! {":name": name})
    }

    pub fn type_states(&self) -> Result<Vec<TypeState>> {
        self.connection.records(query!("read/type_states"), [])
    }

    pub fn type_history(&self, name: &str, region: &str, os: Os) -> Result<Vec<Period>> {
        let params = named_params! {":name": name, ":region": region, ":os": os.as_str()};
        self.connection.records(query!("read/type_history"), params)
    }

    pub fn counts(&self) -> Result<Counts> {
        Ok(self
            .connection
            .records(query!("read/counts"), [])?
            .pop()
            .unwrap_or_default())
    }

    /// Of these regions, or of all if there are none.
    pub fn sources(&self, regions: &[String]) -> Result<Vec<SourceListing>> {
        self.connection.records(
            query!("read/sources"),
            named_params! {":regions": json!(regions).to_string()},
        )
    }

    pub fn descriptions(&self, view: Option<&str>) -> Result<Vec<Record>> {
        self.connection
            .records(query!("read/descriptions"), named_params! {":name": view})
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Attribute;

    #[test]
    fn the_wide_views_have_exactly_the_public_attributes() {
        let price_columns = [
            "region",
            "os",
            "price",
            "currency",
            "as_of",
            "confirmed",
            "credit_price",
            "spot_price",
            "interruption",
        ];
        let store = Store::baked_in().unwrap();
        for (view, own) in [
            ("instance_types", &[][..]),
            ("instance_prices", &price_columns),
        ] {
            let sql = "SELECT name FROM pragma_table_info(?) ORDER BY name";
            let columns: Vec<String> = store.connection.values(sql, [view]).unwrap();
            let public = Attribute::all().filter(|attribute| attribute.is_public());
            let mut expected: Vec<&str> = public.map(Attribute::column).collect();
            expected.push("instance_type");
            expected.extend(own);
            expected.sort();
            assert_eq!(columns, expected, "{view}");
        }
    }

    #[test]
    fn whatever_is_on_the_card_is_in_the_view_that_it_reads() {
        for attribute in Attribute::all() {
            let is_on_card = attribute.definition().card_label.is_some();
            assert!(attribute.is_public() || !is_on_card, "{attribute:?}");
        }
    }
}
