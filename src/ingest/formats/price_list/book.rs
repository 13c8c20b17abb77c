//! Collects the prices of the SKUs that count, and settles those that disagree.

use std::collections::BTreeMap;

use super::dimension::{PriceDimension, ReservedTerm};
use super::rates::{PriceScope, RateBook};
use super::reserved::{TermPrice, TermRows};
use super::sku::{Fields, PricedItem, SkuField, classify, describe};
use crate::error::{At, Result, invalid};
use crate::ingest::limits::check_row_count;
use crate::ingest::notes::{self, Skip};
use crate::ingest::source_data::SourceData;
use crate::model::words::quoted;
use crate::model::{
    CommittedRate, Content, CreditPrice, Currency, DescribedType, Grain, HostSet, Market, Moment,
    Money, Os, PriceRow, PriceSet, Region, Scheme, TypeName,
};

/// One item in one region, system and tenancy. Several SKUs may price it.
#[derive(Clone, Copy)]
pub struct BookEntry(usize);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SkuPrice {
    amount: Money,
    currency: Currency,
    sku: String,
}

struct Quotes {
    item: PricedItem,
    /// Each distinct price, with the first SKU that gave it.
    prices: Vec<SkuPrice>,
    /// By term and SKU.
    reserved: BTreeMap<(ReservedTerm, Box<str>), TermRows>,
}

#[derive(Default)]
pub struct Book {
    /// An offer file lists everything; saved GetProducts output lists what was asked for.
    pub is_whole: bool,
    pub published: Option<Moment>,
    pub version: Option<String>,
    entries: BTreeMap<(PriceScope, PricedItem), BookEntry>,
    quotes: Vec<Quotes>,
    reserved_rows: usize,
    described: BTreeMap<TypeName, Option<DescribedType>>,
    /// The location of unknown name that `--region` is taken to mean. A file may have only one.
    unknown_location: Option<String>,
}

impl Book {
    /// `None` for a product that does not count.
    pub fn enter(&mut self, product: Fields, data: &mut SourceData) -> Result<Option<BookEntry>> {
        let hints = &data.hints;
        let sku = match classify(product, hints, self.is_whole) {
            Ok(sku) => sku,
            Err(reason) => return data.skipped(reason),
        };
        let location = product(SkuField::Location);
        let region = match (sku.region, &hints.region) {
            (Some(region), _) => region,
            (None, Some(given))
                if self.unknown_location.get_or_insert_with(|| location.into()) == location =>
            {
                given.clone()
            }
            (None, _) => {
                let error = invalid!("the region of {} is unknown", quoted(location));
                return Err(error.advising("give it with {region}, one place a file"));
            }
        };
        if let PricedItem::Instance(name) = &sku.item
            && !self.described.contains_key(name)
        {
            self.described.insert(name.clone(), describe(name, product));
        }
        let scope = PriceScope {
            region,
            os: sku.os,
            tenancy: sku.tenancy,
        };
        let next = BookEntry(self.quotes.len());
        let entry = *self
            .entries
            .entry((scope, sku.item.clone()))
            .or_insert(next);
        if entry.0 == next.0 {
            check_row_count(next.0)?;
            self.quotes.push(Quotes {
                item: sku.item,
                prices: Vec::new(),
                reserved: BTreeMap::new(),
            });
        }
        Ok(Some(entry))
    }

    pub fn quote(
        &mut self,
        entry: BookEntry,
        dimension: &PriceDimension,
        data: &mut SourceData,
    ) -> Result<()> {
        let quotes = &mut self.quotes[entry.0];
        let skipped = match &dimension.reserved {
            None => quotes.add_on_demand(dimension),
            Some(term) => {
                // A term has two rows.
                self.reserved_rows += 1;
                check_row_count(self.reserved_rows / 2)?;
                quotes.add_reserved(term, dimension)
            }
        };
        if let Some(reason) = skipped.at(format_args!("SKU {}", dimension.sku))? {
            data.skip(reason);
        }
        Ok(())
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<()> {
        let mut sets = Sets::default();
        for ((scope, item), BookEntry(index)) in std::mem::take(&mut self.entries) {
            let quotes = &mut self.quotes[index];
            quotes.hand_over_terms(&scope, &mut sets.reserved, data)?;
            let mut quotes = std::mem::take(&mut quotes.prices);
            quotes.sort();
            let agreed = match &quotes[..] {
                [] => continue,
                [only] => Some((only.amount, only.currency)),
                _ => {
                    let word =
                        |it: &SkuPrice| format!("{} {} ({})", it.amount, it.currency, it.sku);
                    let prices = Vec::from_iter(quotes.iter().map(word));
                    data.notes.add(notes::skus_disagree(
                        &item.name(),
                        scope.os,
                        &scope.region,
                        &prices,
                    ));
                    None
                }
            };
            self.add_to_set(scope, item, agreed, &mut sets);
        }
        let mut contents: Vec<_> = sets.instances.into_values().map(Content::Prices).collect();
        for ((region, os), prices) in sets.credits {
            contents.push(Content::Credits { region, os, prices });
        }
        contents.extend(sets.hosts.into_values().map(Content::Hosts));
        contents.extend(sets.reserved.finish(Scheme::Reserved, self.is_whole, data));
        let version = self.version.filter(|_| self.is_whole);
        data.push_versioned(contents, self.published, version);
        Ok(())
    }

    /// `price` is `None` where SKUs disagree.
    fn add_to_set(
        &self,
        scope: PriceScope,
        item: PricedItem,
        price: Option<(Money, Currency)>,
        sets: &mut Sets,
    ) {
        let region = scope.region.clone();
        match item {
            PricedItem::Credits(family) => {
                let prices = sets.credits.entry((region, scope.os)).or_default();
                prices.extend(price.map(|(amount, currency)| CreditPrice {
                    family,
                    amount,
                    currency,
                }));
            }
            PricedItem::Host(family) => {
                let empty = HostSet::new(region.clone(), self.is_whole);
                let set = sets.hosts.entry(region).or_insert(empty);
                match price {
                    Some(price) => drop(set.prices.insert(family, price)),
                    None => drop(set.disputed.insert(family)),
                }
            }
            PricedItem::Instance(name) => {
                let market = Market {
                    tenancy: scope.tenancy,
                    ..Market::on_demand(scope.os)
                };
                let empty = PriceSet::new(region, market, Grain::Region, self.is_whole);
                let set = sets.instances.entry(scope).or_insert(empty);
                let described = self.described.get(&name).cloned().flatten();
                set.described.extend(described);
                match price {
                    Some(price) => set.rows.push(PriceRow::regional(name, Some(price))),
                    None => drop(set.disputed.insert(name)),
                }
            }
        }
    }
}

#[derive(Default)]
struct Sets {
    instances: BTreeMap<PriceScope, PriceSet>,
    credits: BTreeMap<(Region, Os), Vec<CreditPrice>>,
    hosts: BTreeMap<Region, HostSet>,
    reserved: RateBook,
}

impl Quotes {
    /// Returns why the dimension does not count, if it does not.
    fn add_on_demand(&mut self, dimension: &PriceDimension) -> Result<Option<Skip>> {
        if !self.item.is_billed_in(&dimension.unit) {
            return Ok(Some(Skip::NotHourly));
        }
        if dimension.amount.is_empty() {
            return Ok(Some(Skip::NoPrice));
        }
        let Some(amount) = Money::parse(&dimension.amount)?.nonzero() else {
            return Ok(Some(Skip::NoPrice));
        };
        let currency = Currency::parse(&dimension.currency)?;
        let is_same = |known: &SkuPrice| (known.amount, known.currency) == (amount, currency);
        // A few are enough to report a dispute.
        if self.prices.len() < 4 && !self.prices.iter().any(is_same) {
            let sku = dimension.sku.to_string();
            self.prices.push(SkuPrice {
                amount,
                currency,
                sku,
            });
        }
        Ok(None)
    }

    fn add_reserved(
        &mut self,
        term: &ReservedTerm,
        dimension: &PriceDimension,
    ) -> Result<Option<Skip>> {
        if !matches!(self.item, PricedItem::Instance(_)) {
            return Ok(Some(Skip::HostReservation));
        }
        if !TermRows::takes(&dimension.unit) {
            return Ok(Some(Skip::NotHourly));
        }
        let key = (term.clone(), dimension.sku.as_ref().into());
        self.reserved.entry(key).or_default().add(dimension)?;
        Ok(None)
    }

    fn hand_over_terms(
        &mut self,
        scope: &PriceScope,
        book: &mut RateBook,
        data: &mut SourceData,
    ) -> Result<()> {
        let PricedItem::Instance(name) = &self.item else {
            return Ok(());
        };
        for ((term, _), rows) in std::mem::take(&mut self.reserved) {
            let (scope, commitment, instance_type) = (scope.clone(), term.commitment, name.clone());
            match rows.price(commitment) {
                TermPrice::Known(instalments, currency) => {
                    let rate = CommittedRate {
                        commitment,
                        instance_type,
                        instalments,
                        currency,
                    };
                    book.add(scope, rate)?;
                }
                TermPrice::Zero => data.skip(Skip::NoPrice),
                TermPrice::Half => book.add_half(scope, commitment, instance_type),
                TermPrice::Disputed => book.dispute(scope, commitment, instance_type),
            }
        }
        Ok(())
    }
}
