//! Rows that reports pass on as they are.

use rusqlite::{Row, named_params};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::catalog::Store;
use crate::catalog::sql::{FromRow, Run, to_json};
use crate::error::Result;
use crate::model::{Os, Region, SourceKey};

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
    /// A type that a zone offers.
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
    #[non_exhaustive]
    pub struct Offering {
        /// Such as `us-east-1`.
        region: String,
        /// Such as `use1-az1`.
        zone_id: String,
        /// Such as `m5.large`.
        instance_type: String,
    }
}

record! {
    pub struct TypeState { name: String, is_sold: bool, is_in_regions: bool }
}

record! {
    /// The number of rows of each kind. A pair is one type in one region.
    #[derive(Clone, Debug, Default, Serialize)]
    #[non_exhaustive]
    #[allow(missing_docs)]
    pub struct Counts {
        instance_types: i64,
        regions: i64,
        zones: i64,
        offerings: i64,
        on_demand_prices: i64,
        spot_prices: i64,
        past_prices: i64,
        offered_pairs: i64,
        /// The offered pairs without a Linux on-demand price.
        unpriced_pairs: i64,
        commitment_prices: i64,
        dedicated_prices: i64,
        host_prices: i64,
        /// The rows of the view `other_prices`.
        other_prices: i64,
    }
}

record! {
    /// One load of data into a catalog.
    #[derive(Clone, Debug, Serialize)]
    #[non_exhaustive]
    pub struct SourceListing {
        /// Such as `on-demand-prices`.
        kind: String,
        /// `None` for data that holds everywhere.
        region: Option<String>,
        /// Set for data that is of one system.
        os: Option<Os>,
        /// The API, address or file that it came from.
        origin: String,
        /// The date of the data, in ISO 8601.
        as_of: Option<String>,
        /// How many rows it had.
        row_count: i64,
    }
}

record! {
    /// What a view or one of its columns holds.
    #[derive(Clone, Debug, Serialize)]
    #[non_exhaustive]
    pub struct Description {
        /// Such as `instance_prices`.
        view: String,
        /// `None` where the view itself is described.
        column: Option<String>,
        /// Such as `MiB`.
        unit: Option<String>,
        /// One line for people.
        description: String,
    }
}

impl Store {
    /// Its row of `instance_types`.
    pub fn type_card(&self, name: &str) -> Result<Option<Record>> {
        let select = "SELECT * FROM instance_types WHERE instance_type = ?";
        Ok(self.connection.records(select, [name])?.pop())
    }

    /// Its row of `karpenter_labels`.
    pub fn type_labels(&self, name: &str) -> Result<Option<Record>> {
        let select = "SELECT * FROM karpenter_labels WHERE instance_type = ?";
        Ok(self.connection.records(select, [name])?.pop())
    }

    pub fn offerings(&self) -> Result<Vec<Offering>> {
        let select = "SELECT region, zone_id, instance_type FROM offerings ORDER BY 1, 2, 3";
        self.connection.records(select, [])
    }

    pub fn type_offerings(&self, name: &str) -> Result<Vec<Offering>> {
        self.connection
            .records(query!("read/type_offerings"), [name])
    }

    pub fn type_states(&self, regions: &[String]) -> Result<Vec<TypeState>> {
        let params = named_params! {":regions": json!(regions).to_string()};
        self.connection.records(query!("read/type_states"), params)
    }

    pub fn counts(&self) -> Result<Counts> {
        let mut rows = self.connection.records(query!("read/counts"), [])?;
        Ok(rows.pop().unwrap_or_default())
    }

    /// Of these regions, or of all if there are none.
    pub fn sources(&self, regions: &[String]) -> Result<Vec<SourceListing>> {
        let params = named_params! {":regions": json!(regions).to_string()};
        self.connection.records(query!("read/sources"), params)
    }

    /// What each source that has a region is of.
    pub fn source_keys(&self) -> Result<Vec<SourceKey>> {
        let key = |source: SourceListing| {
            let region = Region::parse(&source.region?).ok()?;
            Some(SourceKey::new(
                source.kind.parse().ok()?,
                &region,
                source.os,
            ))
        };
        Ok(self.sources(&[])?.into_iter().filter_map(key).collect())
    }

    /// Whether the prices of `key` are loaded from this version of the price list. The same version
    /// from elsewhere does not count, since that copy may have been short.
    pub fn has_price_list(&self, key: &SourceKey, version: &str, origin: &str) -> Result<bool> {
        let params = named_params! {
                ":kind": key.kind.as_str(), ":region": key.region.as_ref().map(Region::as_str),
                ":os": key.os.map(Os::as_str), ":version": version, ":origin": origin,
        };
        self.connection.value(query!("read/loaded_version"), params)
    }

    /// What the server called the version of the catalog that was last taken from `origin`.
    pub fn published_version(&self, origin: &str) -> Result<Option<String>> {
        let select = "SELECT version FROM source WHERE kind = 'published-catalog' AND origin = ?";
        Ok(self.connection.values(select, [origin])?.pop().flatten())
    }

    pub fn descriptions(&self) -> Result<Vec<Description>> {
        let select = "SELECT view_name AS view, column_name AS [column], unit, description FROM descriptions";
        self.connection.records(select, [])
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
