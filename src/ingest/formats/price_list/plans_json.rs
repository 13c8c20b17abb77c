//! A Savings Plans file as JSON: a list of plans, and for each a term with a long list of rates.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{IgnoredAny, MapAccess};

use super::plans::{PlanRate, RateFields, SavingsPlans, plan_named};
use crate::error::{Result, bail};
use crate::ingest::formats::json_walk::JsonWalk;
use crate::ingest::source_data::SourceData;
use crate::limits::check_row_count;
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
#[derive(Default)]
struct PlanTerm {
    sku: String,
    lease: Option<Lease>,
    rates: Vec<PlanRate>,
}

#[derive(Default)]
pub struct PlansJson {
    pub plans: SavingsPlans,
    products: HashMap<String, PlanProduct>,
    /// They wait for the end of the file, since the products may come after them.
    terms: Vec<PlanTerm>,
    kept_rates: usize,
}

impl PlansJson {
    pub fn add_product(&mut self, product: PlanProduct) -> Result<()> {
        self.plans.locate(product.attributes.location.trim());
        self.products.insert(product.sku.clone(), product);
        check_row_count(self.products.len())
    }

    /// Reads one term, without holding the rates that do not count.
    pub fn read_term<'de, A: MapAccess<'de>>(
        &mut self,
        mut map: A,
        walk: &JsonWalk,
        data: &mut SourceData,
    ) -> Result<(), A::Error> {
        let mut term = PlanTerm::default();
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "sku" => term.sku = map.next_value()?,
                "leaseContractLength" => term.lease = Some(map.next_value()?),
                "rates" => map.next_value_seed(walk.stream("rates", |rate: Rate| {
                    term.rates.extend(self.plans.rate(&rate.fields(), data)?);
                    check_row_count(self.kept_rates + term.rates.len())
                }))?,
                _ => map.next_value::<IgnoredAny>().map(|_| ())?,
            }
        }
        if !term.rates.is_empty() {
            self.kept_rates += term.rates.len();
            self.terms.push(term);
        }
        Ok(())
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<()> {
        for term in self.terms {
            let (Some(product), Some(lease)) = (self.products.get(&term.sku), term.lease) else {
                let sku = quoted(&term.sku);
                bail!(
                    "it has rates of the plan {sku}, but not its product or length; download it again"
                );
            };
            let (family, payment) = (&product.product_family, &product.attributes.purchase_option);
            let plan = plan_named(family, payment, &lease.duration.to_string(), &lease.unit);
            for rate in term.rates {
                self.plans.add(plan, rate, data)?;
            }
        }
        self.plans.finish(data)
    }
}
