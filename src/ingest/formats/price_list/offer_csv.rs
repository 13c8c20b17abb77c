//! The offer file as CSV, with one row for each price.

use csv::StringRecord;

use super::book::Book;
use super::dimension::{PriceDimension, ReservedTerm, TERM_ATTRIBUTES};
use super::sheet::{Headings, find_header, read_rows};
use super::sku::{FIELDS, SkuField};
use crate::error::Result;
use crate::ingest::notes::Skip;
use crate::ingest::source_data::SourceData;
use crate::io::delimited::HeaderRow;
use crate::io::text::Text;

const TELLING_HEADINGS: &[&str] = &["sku", "termtype", "priceperunit"];

pub fn find_offer_header(head: &str) -> Option<HeaderRow> {
    find_header(head, TELLING_HEADINGS)
}

struct OfferLayout {
    sku: usize,
    term_type: usize,
    unit: usize,
    currency: usize,
    amount: usize,
    term_code: Option<usize>,
    term_attributes: [Option<usize>; 3],
    fields: Vec<Option<usize>>,
}

impl OfferLayout {
    fn of(header: &HeaderRow) -> Result<Self> {
        let headings = Headings::of(header);
        Ok(Self {
            sku: headings.require("SKU")?,
            term_type: headings.require("TermType")?,
            unit: headings.require("Unit")?,
            currency: headings.require("Currency")?,
            amount: headings.require("PricePerUnit")?,
            term_code: headings.find("OfferTermCode"),
            term_attributes: TERM_ATTRIBUTES.map(|name| headings.find(name)),
            fields: FIELDS
                .iter()
                .map(|(_, column)| headings.find(column))
                .collect(),
        })
    }
}

pub fn read_offer_csv(text: Text, header: &HeaderRow, data: &mut SourceData) -> Result<()> {
    let columns = OfferLayout::of(header)?;
    let mut book = Book::default();
    book.is_whole = true;
    let take = |record: &StringRecord| read_row(record, &columns, &mut book, data);
    let preamble = read_rows(text, header, TELLING_HEADINGS, take)?;
    book.published = preamble.published;
    book.version = preamble.version;
    book.finish(data)
}

fn read_row(
    record: &StringRecord,
    columns: &OfferLayout,
    book: &mut Book,
    data: &mut SourceData,
) -> Result<()> {
    let cell = |index: usize| record[index].trim_ascii();
    let optional_cell = |index: Option<usize>| index.map_or("", cell);
    // Reserved rows also say OnDemand under MarketOption.
    let is_reserved = !cell(columns.term_type).eq_ignore_ascii_case("OnDemand");
    if is_reserved && !data.hints.optional.reserved {
        data.skip(Skip::Reserved);
        return Ok(());
    }
    let product = |field: SkuField| optional_cell(columns.fields[field as usize]);
    let Some(entry) = book.enter(&product, data)? else {
        return Ok(());
    };
    let term = is_reserved.then(|| {
        let attributes = columns.term_attributes.map(optional_cell);
        ReservedTerm::read(optional_cell(columns.term_code), attributes)
    });
    let Ok(reserved) = term.transpose().inspect_err(|reason| data.skip(*reason)) else {
        return Ok(());
    };
    let dimension = PriceDimension {
        sku: cell(columns.sku).into(),
        reserved,
        unit: cell(columns.unit).into(),
        currency: cell(columns.currency).into(),
        amount: cell(columns.amount).into(),
    };
    book.quote(entry, &dimension, data)
}
