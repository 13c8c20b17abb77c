//! The price list as JSON. An offer file keeps products and terms apart; a GetProducts item has
//! one of each. A Savings Plans file has the same two keys, with lists under them.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::book::{Book, BookEntry};
use super::dimension::{PriceDimension, ReservedTerm, TERM_ATTRIBUTES};
use super::plans_json::{PlansJson, TermStream};
use super::sku::{FIELDS, SkuField};
use crate::error::{Result, invalid};
use crate::ingest::formats::json_walk::JsonWalk;
use crate::ingest::limits::check_row_count;
use crate::ingest::source_data::SourceData;
use crate::model::Moment;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Product {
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
    product: Product,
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
    book: Book,
    plans: PlansJson,
    skus: HashMap<Box<str>, BookEntry>,
    has_products: bool,
    /// Terms that came before their products.
    early_terms: Vec<PriceDimension<'static>>,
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
        let Some(entry) = self.enter(&item.product, data)? else {
            return Ok(());
        };
        let sku = item.product.sku.unwrap_or_default();
        let ItemTerms {
            on_demand,
            reserved,
        } = item.terms;
        let mut all = dimensions(&sku, &on_demand, TermType::OnDemand, data);
        if data.hints.optional.reserved {
            all.extend(dimensions(&sku, &reserved, TermType::Reserved, data));
        }
        for dimension in all {
            self.book.quote(entry, &dimension, data)?;
        }
        Ok(())
    }

    fn set_date(&mut self, date: Option<&str>) -> Result<()> {
        self.book.published = self
            .book
            .published
            .max(date.map(Moment::parse).transpose()?);
        Ok(())
    }

    fn enter(&mut self, product: &Product, data: &mut SourceData) -> Result<Option<BookEntry>> {
        let get = |field| {
            let value = match field {
                SkuField::Family => Some(&product.product_family),
                _ => product.attributes.get(FIELDS[field as usize].0),
            };
            value.and_then(Option::as_deref).unwrap_or_default().trim()
        };
        self.book.enter(&get, data)
    }

    fn add_product(&mut self, sku: &str, product: &Product, data: &mut SourceData) -> Result<()> {
        if let Some(entry) = self.enter(product, data)? {
            self.skus.insert(sku.into(), entry);
        }
        check_row_count(self.skus.len())
    }

    fn add_terms(
        &mut self,
        sku: &str,
        terms: &Terms,
        term_type: TermType,
        data: &mut SourceData,
    ) -> Result<()> {
        for dimension in dimensions(sku, terms, term_type, data) {
            match self.skus.get(sku) {
                Some(entry) => self.book.quote(*entry, &dimension, data)?,
                None => self.early_terms.push(dimension.into_owned()),
            }
        }
        check_row_count(self.early_terms.len())
    }

    /// Reads the value of one of the price list's top-level keys.
    pub fn read_entry<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
        walk: &JsonWalk,
        data: &mut SourceData,
    ) -> Result<(), A::Error> {
        let section = match key {
            "publicationDate" => {
                let date: Option<String> = map.next_value()?;
                return walk.check(self.set_date(date.as_deref()));
            }
            "version" => {
                self.book.version = map
                    .next_value::<serde_json::Value>()?
                    .as_str()
                    .map(String::from);
                return Ok(());
            }
            "product" => {
                let product: Product = map.next_value()?;
                self.has_products = true;
                let sku = product.sku.clone().unwrap_or_default();
                return walk.check(self.add_product(&sku, &product, data));
            }
            "products" => OfferPart::Products,
            _ => OfferPart::Terms,
        };
        self.book.is_whole |= section == OfferPart::Products;
        map.next_value_seed(Stream {
            section,
            offer: self,
            walk,
            data,
        })?;
        self.has_products |= section == OfferPart::Products;
        Ok(())
    }

    pub fn end_document(&mut self, data: &mut SourceData) -> Result<()> {
        for dimension in std::mem::take(&mut self.early_terms) {
            if let Some(entry) = self.skus.get(dimension.sku.as_ref()) {
                self.book.quote(*entry, &dimension, data)?;
            }
        }
        self.has_products = false;
        Ok(())
    }

    pub fn finish(self, data: &mut SourceData) -> Result<()> {
        let plans = self.plans.finish(data)?;
        data.push_versioned(plans, self.book.published, self.book.version.clone());
        self.book.finish(data)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum TermType {
    OnDemand,
    Reserved,
}

fn dimensions<'a>(
    sku: &'a str,
    terms: &'a Terms,
    term_type: TermType,
    data: &mut SourceData,
) -> Vec<PriceDimension<'a>> {
    let mut dimensions = Vec::new();
    for (code, term) in terms {
        let attribute = |name| {
            term.term_attributes[name]
                .as_str()
                .unwrap_or_default()
                .trim()
        };
        let read = || ReservedTerm::read(code, TERM_ATTRIBUTES.map(attribute));
        let reserved = (term_type == TermType::Reserved).then(read).transpose();
        let Ok(reserved) = reserved.inspect_err(|reason| data.skip(*reason)) else {
            continue;
        };
        for dimension in term.price_dimensions.values() {
            for (currency, amount) in &dimension.price_per_unit {
                dimensions.push(PriceDimension {
                    sku: sku.into(),
                    reserved: reserved.clone(),
                    unit: dimension.unit.as_str().into(),
                    currency: currency.into(),
                    amount: amount.into(),
                });
            }
        }
    }
    dimensions
}

#[derive(Clone, Copy, PartialEq)]
enum OfferPart {
    Products,
    Terms,
    TermsOf(TermType),
    SavingsPlans,
    Skipped,
}

impl OfferPart {
    /// The part under a key of `terms`.
    fn of_terms(key: &str, data: &SourceData) -> Self {
        match key {
            "OnDemand" => Self::TermsOf(TermType::OnDemand),
            "Reserved" if data.hints.optional.reserved => Self::TermsOf(TermType::Reserved),
            "savingsPlan" => Self::SavingsPlans,
            _ => Self::Skipped,
        }
    }
}

/// Walks one of the large maps without holding it.
struct Stream<'a> {
    section: OfferPart,
    offer: &'a mut OfferJson,
    walk: &'a JsonWalk<'a>,
    data: &'a mut SourceData,
}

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
        let (walk, plans, data) = (self.walk, &mut self.offer.plans, self.data);
        loop {
            walk.next_record();
            let item = match self.section {
                OfferPart::Products => match list.next_element()? {
                    Some(product) => Some(walk.check(plans.add_product(product))?),
                    None => None,
                },
                OfferPart::SavingsPlans => {
                    list.next_element_seed(TermStream { plans, walk, data })?
                }
                _ => {
                    return Err(de::Error::invalid_type(
                        de::Unexpected::Seq,
                        &"a JSON object",
                    ));
                }
            };
            if item.is_none() {
                return Ok(());
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self {
            section,
            offer,
            walk,
            data,
        } = self;
        while let Some(key) = map.next_key::<String>()? {
            walk.next_record();
            // An item's terms are keyed "SKU.TERM"; an offer file has one level more.
            let sku = key.split('.').next().unwrap_or_default();
            let is_wanted = !offer.has_products || offer.skus.contains_key(sku);
            let result = match section {
                OfferPart::Products => offer.add_product(&key, &map.next_value()?, data),
                OfferPart::Terms => {
                    let section = OfferPart::of_terms(&key, data);
                    map.next_value_seed(Stream {
                        section,
                        offer,
                        walk,
                        data,
                    })
                    .map(Ok)?
                }
                OfferPart::TermsOf(term_type) if is_wanted => {
                    let terms = if sku == key {
                        map.next_value()?
                    } else {
                        Terms::from([(key.clone(), map.next_value()?)])
                    };
                    offer.add_terms(sku, &terms, term_type, data)
                }
                OfferPart::TermsOf(_) | OfferPart::SavingsPlans | OfferPart::Skipped => {
                    map.next_value::<IgnoredAny>().map(|_| Ok(()))?
                }
            };
            walk.check(result)?;
        }
        Ok(())
    }
}
