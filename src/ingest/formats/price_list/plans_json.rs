//! A Savings Plans file as JSON: a list of plans, and for each a term with a long list of rates.

use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};

use super::plans::{PlanBook, PlanFields, PlanRate, RateFields};
use crate::error::{Result, bail};
use crate::ingest::formats::json_walk::JsonWalk;
use crate::ingest::limits::check_row_count;
use crate::ingest::source_data::SourceData;
use crate::model::Content;
use crate::model::words::quoted;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanProduct {
    sku: String,
    product_family: String,
    attributes: PlanAttributes,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PlanAttributes {
    purchase_option: String,
    location: String,
}

#[derive(Deserialize)]
struct Lease {
    duration: serde_json::Number,
    unit: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rate {
    discounted_service_code: Option<String>,
    discounted_usage_type: String,
    discounted_operation: Option<String>,
    discounted_region_code: Option<String>,
    discounted_instance_type: Option<String>,
    unit: String,
    discounted_rate: PlanPrice,
}

#[derive(Deserialize)]
struct PlanPrice {
    price: String,
    currency: String,
}

impl Rate {
    fn fields(&self) -> RateFields<'_> {
        fn text(field: &Option<String>) -> &str {
            field.as_deref().unwrap_or_default().trim()
        }
        RateFields {
            service: text(&self.discounted_service_code),
            usage_type: self.discounted_usage_type.trim(),
            operation: text(&self.discounted_operation),
            region: text(&self.discounted_region_code),
            instance_type: text(&self.discounted_instance_type),
            unit: self.unit.trim(),
            amount: self.discounted_rate.price.trim(),
            currency: &self.discounted_rate.currency,
        }
    }
}

/// One plan's rates that count.
struct PlanTerm {
    sku: String,
    lease: Lease,
    rates: Vec<PlanRate>,
}

#[derive(Default)]
pub struct PlansJson {
    book: PlanBook,
    products: HashMap<String, PlanProduct>,
    /// Terms that came before their products.
    early_terms: Vec<PlanTerm>,
}

impl PlansJson {
    pub fn add_product(&mut self, product: PlanProduct) -> Result<()> {
        self.book.locate(product.attributes.location.trim());
        self.products.insert(product.sku.clone(), product);
        check_row_count(self.products.len())
    }

    fn add_term(&mut self, term: PlanTerm, data: &mut SourceData) -> Result<()> {
        let Some(product) = self.products.get(&term.sku) else {
            self.early_terms.push(term);
            return check_row_count(self.early_terms.len());
        };
        let plan = PlanFields {
            family: &product.product_family,
            payment: &product.attributes.purchase_option,
            length: &term.lease.duration.to_string(),
            length_unit: &term.lease.unit,
        };
        for rate in term.rates {
            self.book.add(&plan, rate, data)?;
        }
        Ok(())
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<Vec<Content>> {
        for term in std::mem::take(&mut self.early_terms) {
            if !term.rates.is_empty() && !self.products.contains_key(&term.sku) {
                bail!(
                    "it has rates of the plan {}, which its products lack; download it again",
                    quoted(&term.sku)
                );
            }
            self.add_term(term, data)?;
        }
        self.book.finish(data)
    }
}

/// Walks one term without holding the rates that do not count.
pub struct TermStream<'a> {
    pub plans: &'a mut PlansJson,
    pub walk: &'a JsonWalk<'a>,
    pub data: &'a mut SourceData,
}

impl<'de> DeserializeSeed<'de> for TermStream<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for TermStream<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a Savings Plan's term")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { plans, walk, data } = self;
        let (mut sku, mut lease, mut rates) = (None, None, Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "sku" => sku = Some(map.next_value()?),
                "leaseContractLength" => lease = Some(map.next_value()?),
                "rates" => map.next_value_seed(walk.stream("rates", |rate: Rate| {
                    rates.extend(plans.book.read(&rate.fields(), data)?);
                    check_row_count(rates.len())
                }))?,
                _ => map.next_value::<IgnoredAny>().map(|_| ())?,
            }
        }
        let term = PlanTerm {
            sku: sku.ok_or_else(|| de::Error::missing_field("sku"))?,
            lease: lease.ok_or_else(|| de::Error::missing_field("leaseContractLength"))?,
            rates,
        };
        walk.check(plans.add_term(term, data))
    }
}
