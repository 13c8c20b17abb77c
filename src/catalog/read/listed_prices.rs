//! Prices as they are stored, for the commands that list them.
//!
//! No discount or rule of choice applies here. For what a machine costs, ask a `PriceBook`.

use rusqlite::named_params;
use serde::Serialize;

use crate::catalog::Store;
use crate::catalog::sql::{Run, fill};
use crate::error::Result;
use crate::model::{Capacity, Currency, Os, Tenancy};

record! {
    /// A current list price: on demand, spot, under a commitment, dedicated, of a whole host, or of
    /// another product, such as a volume.
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[non_exhaustive]
    pub struct ListedPrice {
        /// Such as `us-east-1`.
        region: String,
        /// Set for a spot price that holds in one zone.
        zone_id: Option<String>,
        /// Set for an instance's price.
        instance_type: Option<String>,
        /// Set for a host's price.
        family: Option<String>,
        /// Set for an instance's price.
        os: Option<Os>,
        /// Set for a price of shared tenancy without a commitment.
        capacity_type: Option<Capacity>,
        /// `shared`, `dedicated` or `host`.
        tenancy: String,
        /// Such as `compute:1yr:no-upfront`.
        commitment: Option<String>,
        /// What the commitment takes once.
        upfront: Option<f64>,
        /// What the commitment takes each hour, besides `upfront`.
        hourly: Option<f64>,
        /// For an hour, or for a month of a volume. A commitment's includes `upfront`, spread over the term.
        price: f64,
        /// Of all its amounts.
        currency: Currency,
        /// When it was last seen, in ISO 8601.
        as_of: Option<String>,
        /// This and the next three are set for another product, as in the view `other_prices`.
        #[serde(skip_serializing_if = "Option::is_none")]
        product: Option<String>,
        /// Such as `gp3`.
        #[serde(skip_serializing_if = "Option::is_none")]
        detail: Option<String>,
        /// Such as `GiB`.
        #[serde(skip_serializing_if = "Option::is_none")]
        unit: Option<String>,
        /// The price is for each unit above so many.
        #[serde(skip_serializing_if = "Option::is_none")]
        above: Option<i64>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PriceKind {
    /// On demand or spot, with shared tenancy.
    Shared,
    Commitment,
    Dedicated,
    Host,
    /// Volumes, addresses and the fees of EKS.
    Other,
}

impl ListedPrice {
    pub(crate) fn kind(&self) -> PriceKind {
        match (self.capacity_type, &self.commitment, &self.family) {
            _ if self.product.is_some() => PriceKind::Other,
            (Some(_), ..) => PriceKind::Shared,
            (_, Some(_), _) => PriceKind::Commitment,
            (.., Some(_)) => PriceKind::Host,
            _ => PriceKind::Dedicated,
        }
    }

    /// What it is the price of. No two prices of a catalog have the same, and lists sort by it.
    pub(crate) fn key(&self) -> impl Ord {
        let product = (&self.instance_type, &self.family, self.os.map(Os::as_str));
        let purchase = (&self.tenancy, &self.commitment, self.capacity_type);
        let tier = (&self.product, &self.detail, &self.unit, self.above);
        (&self.region, product, purchase, &self.zone_id, tier)
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.tenancy == Tenancy::Shared.as_str()
    }

    /// The type, a host's family, or another product.
    pub(crate) fn name(&self) -> &str {
        let name = self.instance_type.as_deref().or(self.family.as_deref());
        name.or(self.product.as_deref()).unwrap_or_default()
    }

    /// Its zone, or else its region.
    pub(crate) fn place(&self) -> &str {
        self.zone_id.as_ref().unwrap_or(&self.region)
    }

    /// Such as `2025-03-02`.
    pub(crate) fn day(&self) -> Option<&str> {
        self.as_of.as_deref()?.split('T').next()
    }

    pub(crate) fn amount(&self) -> (f64, Currency) {
        (self.price, self.currency)
    }
}

record! {
    /// A span of time at one on-demand or spot price.
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[non_exhaustive]
    pub struct PricePeriod {
        /// Such as `us-east-1`.
        region: String,
        /// Set for a spot price that held in one zone.
        zone_id: Option<String>,
        /// Such as `m5.large`.
        instance_type: String,
        /// The system that the price is for.
        os: Os,
        /// On demand or spot.
        capacity_type: Capacity,
        /// For an hour.
        price: f64,
        /// Of `price`.
        currency: Currency,
        /// When the catalog first saw the price, in ISO 8601.
        valid_from: Option<String>,
        /// `None` while the price holds.
        valid_to: Option<String>,
        /// From the period before, if that has the same currency.
        change_percent: Option<f64>,
    }
}

impl Store {
    /// A region's prices, in no order: all, or those of one type and system with its family's host.
    pub fn listed_prices(
        &self,
        region: &str,
        only: Option<(&str, Os)>,
    ) -> Result<Vec<ListedPrice>> {
        let of_type = match only {
            Some(_) => "p.type_id = (SELECT id FROM instance_type WHERE name = :name)",
            None => "TRUE",
        };
        let sql = fill(query!("read/listed_prices"), &[("of_type", of_type)]);
        let (name, os) = only.unzip();
        let params = named_params! {":region": region, ":name": name, ":os": os};
        self.connection.records(&sql, params)
    }

    /// By capacity type and zone, oldest first. `change_percent` is left for the caller.
    pub fn type_history(&self, name: &str, region: &str, os: Os) -> Result<Vec<PricePeriod>> {
        let params = named_params! {":name": name, ":region": region, ":os": os.as_str()};
        self.connection.records(query!("read/type_history"), params)
    }
}
