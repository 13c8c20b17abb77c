//! Collecting the prices of the SKUs that count, in whichever shape they were written.

use std::collections::BTreeMap;

use super::sku::{Fields, PricedItem, SkuField, classify, describe, is_hours};
use crate::error::{At, Result, invalid};
use crate::ingest::notes::Skip;
use crate::ingest::source_data::{PriceSets, SourceData};
use crate::limits::check_row_count;
use crate::model::words::quoted;
use crate::model::{
    Commitment, Currency, DescribedType, Grain, ListPrice, Listed, Market, Money, Payment,
    Purchase, Region, Scheme, SourceKey, SourceKind, TypeName,
};

/// What tells Reserved terms apart, as CSV and JSON both name it.
pub const TERM_ATTRIBUTES: [&str; 3] = ["OfferingClass", "LeaseContractLength", "PurchaseOption"];

/// What a SKU that counts sells, and where. Several SKUs may sell the same.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Product {
    region: Region,
    market: Market,
    item: PricedItem,
}

/// One amount of one term of a SKU.
pub struct PriceDimension<'a> {
    pub sku: &'a str,
    /// A Reserved term's code, and its [`TERM_ATTRIBUTES`].
    pub reserved: Option<(&'a str, [&'a str; 3])>,
    pub unit: &'a str,
    pub currency: &'a str,
    pub amount: &'a str,
}

#[derive(Default)]
pub struct Offers {
    /// An offer file is whole, while saved GetProducts output lists what was asked for.
    pub prices: PriceSets,
    /// The last part of the key is the SKU and the term's code, which pair a rate with its fee.
    terms: BTreeMap<(Product, Commitment, String), TermParts>,
    described: BTreeMap<TypeName, Option<DescribedType>>,
    /// The location of unknown name that `--region` is taken to mean. A file may have only one.
    unknown_location: Option<String>,
}

impl Offers {
    /// `None` for a product that does not count.
    pub fn product(&mut self, fields: Fields, data: &mut SourceData) -> Result<Option<Product>> {
        let (region, market, item) = match classify(fields, &data.hints, self.prices.is_whole) {
            Ok(sku) => sku,
            Err(reason) => return data.skipped(reason),
        };
        let location = fields(SkuField::Location);
        let given = || {
            let unknown = self.unknown_location.get_or_insert_with(|| location.into());
            data.hints.region.clone().filter(|_| unknown == location)
        };
        let Some(region) = region.or_else(given) else {
            let error = invalid!("the region of {} is unknown", quoted(location));
            return Err(error.advising("give it with {region}, one place a file"));
        };
        if let PricedItem::Instance(name) = &item
            && !self.described.contains_key(name)
        {
            self.described.insert(name.clone(), describe(name, fields));
            check_row_count(self.described.len())?;
        }
        Ok(Some(Product {
            region,
            market,
            item,
        }))
    }

    pub fn add(
        &mut self,
        product: &Product,
        price: &PriceDimension,
        data: &mut SourceData,
    ) -> Result<()> {
        let skipped = match price.reserved {
            Some(term) => self.add_reserved(product, term, price),
            None => self.add_on_demand(product, price),
        };
        if let Some(reason) = skipped.at(format_args!("SKU {}", price.sku))? {
            data.skip(reason);
        }
        Ok(())
    }

    /// Returns why the price does not count, if it does not.
    fn add_on_demand(&mut self, product: &Product, price: &PriceDimension) -> Result<Option<Skip>> {
        let Product {
            region,
            market,
            item,
        } = product;
        if !item.is_billed_in(price.unit) {
            return Ok(Some(Skip::OTHER_UNIT));
        }
        let mut price = ListPrice::parse(price.amount, price.currency)?;
        if let (PricedItem::Other(tier), Some(price)) = (item, &mut price) {
            price.amount = tier.for_one_unit(price.amount);
        }
        let Some(listed) = price.filter(|it| it.amount > Money(0)).map(Listed::At) else {
            return Ok(Some(Skip::NO_PRICE));
        };
        match item {
            PricedItem::Instance(name) => {
                self.prices
                    .add(region, *market, (name.clone(), None), listed)?;
                if let Some(Some(described)) = self.described.get(name) {
                    let set = self
                        .prices
                        .set(SourceKey::of_prices(region, *market, Grain::Region));
                    set.described.insert(name.clone(), described.clone());
                }
            }
            PricedItem::Host(family) => {
                let key = SourceKey::new(SourceKind::HostPrices, region, None);
                self.prices.add_of_family(key, family, listed)?;
            }
            PricedItem::Credits(family) => {
                let key = SourceKey::new(SourceKind::CreditPrices, region, Some(market.os));
                self.prices.add_of_family(key, family, listed)?;
            }
            PricedItem::Other(tier) => {
                let bought = (tier.meter.clone(), Purchase::OnDemand);
                self.prices.add_tier(region, bought, tier.above, listed)?;
            }
        }
        Ok(None)
    }

    /// Returns why the price does not count, if it does not.
    fn add_reserved(
        &mut self,
        product: &Product,
        (code, attributes): (&str, [&str; 3]),
        price: &PriceDimension,
    ) -> Result<Option<Skip>> {
        let commitment = Commitment::parse(&attributes.join(":")).ok();
        let Some(commitment) = commitment.filter(|it| it.kind.scheme() == Scheme::Reserved) else {
            return Ok(Some(Skip::UNKNOWN_TERM));
        };
        if !matches!(product.item, PricedItem::Instance(_)) {
            return Ok(Some(Skip::HOST_RESERVATION));
        }
        if !is_hours(price.unit) && !price.unit.eq_ignore_ascii_case("Quantity") {
            return Ok(Some(Skip::OTHER_UNIT));
        }
        let key = (product.clone(), commitment, [price.sku, code].join("."));
        self.terms.entry(key).or_default().add(price)?;
        check_row_count(self.terms.len())?;
        Ok(None)
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<()> {
        for ((product, commitment, _), parts) in self.terms {
            let market = product.market.bought(Purchase::Committed(commitment));
            match (product.item, parts.price(commitment)) {
                (PricedItem::Instance(name), Some(listed)) => {
                    self.prices
                        .add(&product.region, market, (name, None), listed)?
                }
                _ => data.skip(Skip::NO_PRICE),
            }
        }
        data.push_prices(self.prices);
        Ok(())
    }
}

/// The hourly rate and the upfront fee of one Reserved term, which are two rows.
#[derive(Default)]
struct TermParts {
    hourly: Option<Money>,
    fee: Option<Money>,
    currency: Option<Currency>,
    disagree: bool,
}

impl TermParts {
    fn add(&mut self, price: &PriceDimension) -> Result<()> {
        // An empty cell is unknown, unlike the hourly 0 of an All Upfront term.
        if price.amount.is_empty() {
            return Ok(());
        }
        let (part, amount) = if is_hours(price.unit) {
            (&mut self.hourly, Money::parse(price.amount)?)
        } else {
            (&mut self.fee, Money::parse_sum(price.amount)?)
        };
        let currency = Currency::parse(price.currency)?;
        self.disagree |= *part.get_or_insert(amount) != amount;
        self.disagree |= *self.currency.get_or_insert(currency) != currency;
        Ok(())
    }

    /// `None` if it comes to zero, which AWS writes where there is no price.
    fn price(&self, commitment: Commitment) -> Option<Listed> {
        if self.disagree {
            return Some(Listed::Disputed);
        }
        // No Upfront may lack its fee, and All Upfront its hourly rate.
        let (fee, hourly) = match commitment.payment {
            Payment::Nothing => (self.fee.or(Some(Money(0))), self.hourly),
            Payment::Part => (self.fee, self.hourly),
            Payment::All => (self.fee, self.hourly.or(Some(Money(0)))),
        };
        let (Some(fee), Some(hourly), Some(currency)) = (fee, hourly, self.currency) else {
            return Some(Listed::Incomplete);
        };
        let price = ListPrice::reserved(fee, hourly, currency, commitment.term);
        price.amount.nonzero().map(|_| Listed::At(price))
    }
}
