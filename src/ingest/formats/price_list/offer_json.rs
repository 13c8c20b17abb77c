//! The price list as JSON. An offer file keeps products and terms apart; a GetProducts item has
//! one of each. A Savings Plans file has the same two keys, with lists under them.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::offers::{Offers, PriceDimension, Product, TERM_ATTRIBUTES};
use super::plans_json::PlansJson;
use super::sku::{FIELDS, SkuField};
use crate::error::{Result, invalid};
use crate::ingest::formats::json_walk::JsonWalk;
use crate::ingest::source_data::SourceData;
use crate::limits::check_row_count;
use crate::model::Moment;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProductFields {
    sku: Option<String>,
    product_family: Option<String>,
    #[serde(default)]
    attributes: HashMap<String, Option<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OfferTerm {
    #[serde(default)]
    price_dimensions: BTreeMap<String, Dimension>,
    #[serde(default)]
    term_attributes: serde_json::Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dimension {
    unit: String,
    price_per_unit: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProductItem {
    product: ProductFields,
    #[serde(default)]
    terms: ItemTerms,
    publication_date: Option<String>,
}

#[derive(Default, Deserialize)]
struct ItemTerms {
    #[serde(default, rename = "OnDemand")]
    on_demand: Terms,
    #[serde(default, rename = "Reserved")]
    reserved: Terms,
}

/// By their codes.
type Terms = BTreeMap<String, OfferTerm>;

#[derive(Default)]
pub struct OfferJson {
    offers: Offers,
    plans: PlansJson,
    /// Those that count, by their SKU.
    products: HashMap<String, Product>,
    has_products: bool,
    /// Terms that came before their products, each with its SKU.
    early_terms: Vec<(String, Terms, Section)>,
}

impl OfferJson {
    /// `item` is a string that holds a JSON document, or that document once it is unpacked.
    pub fn add_item(&mut self, item: serde_json::Value, data: &mut SourceData) -> Result<()> {
        let item = match item {
            serde_json::Value::String(text) => serde_json::from_str(&text),
            unpacked => serde_json::from_value(unpacked),
        };
        let item: ProductItem =
            item.map_err(|error| invalid!("a price list item is malformed ({error})"))?;
        self.set_date(item.publication_date.as_deref())?;
        let sku = item.product.sku.as_deref().unwrap_or_default();
        self.add_product(sku, &item.product, data)?;
        self.add_terms(sku, &item.terms.on_demand, Section::OnDemand, data)?;
        if data.hints.extra.commitments {
            self.add_terms(sku, &item.terms.reserved, Section::Reserved, data)?;
        }
        self.products.remove(sku);
        Ok(())
    }

    fn set_date(&mut self, date: Option<&str>) -> Result<()> {
        let latest = &mut self.offers.prices.date;
        *latest = date.map(Moment::parse).transpose()?.max(*latest);
        Ok(())
    }

    fn add_product(
        &mut self,
        sku: &str,
        fields: &ProductFields,
        data: &mut SourceData,
    ) -> Result<()> {
        let get = |field| {
            let value = match field {
                SkuField::Family => Some(&fields.product_family),
                _ => fields.attributes.get(FIELDS[field as usize].0),
            };
            value.and_then(Option::as_deref).unwrap_or_default().trim()
        };
        if let Some(product) = self.offers.product(&get, data)? {
            self.products.insert(sku.into(), product);
        }
        check_row_count(self.products.len())
    }

    fn add_terms(
        &mut self,
        sku: &str,
        terms: &Terms,
        section: Section,
        data: &mut SourceData,
    ) -> Result<()> {
        let Some(product) = self.products.get(sku) else {
            return Ok(());
        };
        for (code, term) in terms {
            let attribute = |name| term.term_attributes[name].as_str().unwrap_or_default();
            let is_reserved = section == Section::Reserved;
            let reserved = is_reserved.then(|| (code.as_str(), TERM_ATTRIBUTES.map(attribute)));
            for Dimension {
                unit,
                price_per_unit,
            } in term.price_dimensions.values()
            {
                for (currency, amount) in price_per_unit {
                    let price = PriceDimension {
                        sku,
                        reserved,
                        unit,
                        currency,
                        amount,
                    };
                    self.offers.add(product, &price, data)?;
                }
            }
        }
        Ok(())
    }

    /// Reads the value of one of the price list's top-level keys.
    pub fn read_entry<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
        walk: &JsonWalk,
        data: &mut SourceData,
    ) -> Result<(), A::Error> {
        match key {
            "publicationDate" => {
                let date: Option<String> = map.next_value()?;
                walk.check(self.set_date(date.as_deref()))
            }
            "version" => {
                let version: serde_json::Value = map.next_value()?;
                self.offers.prices.version = version.as_str().map(String::from);
                Ok(())
            }
            "product" => {
                let product: ProductFields = map.next_value()?;
                self.has_products = true;
                let sku = product.sku.as_deref().unwrap_or_default();
                walk.check(self.add_product(sku, &product, data))
            }
            "products" => {
                self.offers.prices.is_whole = true;
                self.has_products = true;
                map.next_value_seed(Stream(Section::Products, self, walk, data))
            }
            _ => map.next_value_seed(Stream(Section::Terms, self, walk, data)),
        }
    }

    pub fn end_document(&mut self, data: &mut SourceData) -> Result<()> {
        for (sku, terms, section) in std::mem::take(&mut self.early_terms) {
            self.add_terms(&sku, &terms, section, data)?;
        }
        self.has_products = false;
        Ok(())
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<()> {
        self.plans.plans.prices.date = self.offers.prices.date;
        self.plans.plans.prices.version = self.offers.prices.version.clone();
        self.plans.finish(data)?;
        self.offers.finish(data)
    }
}

/// One of the file's large maps or lists.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Products,
    Terms,
    OnDemand,
    Reserved,
    SavingsPlans,
    SavingsPlan,
    Skipped,
}

/// Walks a section without holding it.
struct Stream<'a>(
    Section,
    &'a mut OfferJson,
    &'a JsonWalk<'a>,
    &'a mut SourceData,
);

impl<'de> DeserializeSeed<'de> for Stream<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Stream<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self(section, file, walk, data) = self;
        match section {
            Section::Products => {
                let add = |product| file.plans.add_product(product);
                walk.each("products", add).visit_seq(list)
            }
            Section::SavingsPlans => {
                let plan = Section::SavingsPlan;
                while list
                    .next_element_seed(Stream(plan, file, walk, data))?
                    .is_some()
                {
                    walk.next_record();
                }
                Ok(())
            }
            _ => Err(de::Error::invalid_type(
                de::Unexpected::Seq,
                &"a JSON object",
            )),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self(section, file, walk, data) = self;
        if section == Section::SavingsPlan {
            return file.plans.read_term(map, walk, data);
        }
        while let Some(key) = map.next_key::<String>()? {
            walk.next_record();
            // An item's terms are keyed "SKU.TERM". An offer file has one level more.
            let sku = key.split('.').next().unwrap_or_default();
            let is_wanted = !file.has_products || file.products.contains_key(sku);
            match section {
                Section::Products => {
                    walk.check(file.add_product(&key, &map.next_value()?, data))?
                }
                Section::Terms => {
                    let below = match key.as_str() {
                        "OnDemand" => Section::OnDemand,
                        "Reserved" if data.hints.extra.commitments => Section::Reserved,
                        "savingsPlan" => Section::SavingsPlans,
                        _ => Section::Skipped,
                    };
                    map.next_value_seed(Stream(below, file, walk, data))?;
                }
                Section::OnDemand | Section::Reserved if is_wanted => {
                    let terms = if sku == key {
                        map.next_value()?
                    } else {
                        Terms::from([(key.clone(), map.next_value()?)])
                    };
                    if file.has_products {
                        walk.check(file.add_terms(sku, &terms, section, data))?;
                    } else {
                        file.early_terms.push((sku.into(), terms, section));
                        walk.check(check_row_count(file.early_terms.len()))?;
                    }
                }
                _ => map.next_value::<IgnoredAny>().map(|_| ())?,
            }
        }
        Ok(())
    }
}
