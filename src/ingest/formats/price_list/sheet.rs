//! The offer file and the Savings Plans file as CSV: five lines about the file, a header, and then
//! one row for each price.

use csv::StringRecord;

use super::offers::{Offers, PriceDimension, TERM_ATTRIBUTES};
use super::plans::{RateFields, SavingsPlans, plan_named};
use super::sku::{FIELDS, SkuField};
use crate::error::{At, Result, bail};
use crate::ingest::notes::Skip;
use crate::ingest::source_data::{PriceSets, SourceData};
use crate::io::delimited::{HeaderRow, RowReader, header_candidates};
use crate::io::text::Text;
use crate::limits::STREAMED_BYTES;
use crate::model::Moment;
use crate::model::words::fold;

pub fn find_offer_header(head: &str) -> Option<HeaderRow> {
    header_candidates(head).find(|row| require(row, ["SKU", "TermType", "PricePerUnit"]).is_ok())
}

pub fn find_plans_header(head: &str) -> Option<HeaderRow> {
    let headings = ["DiscountedRate", "DiscountedUsageType"];
    header_candidates(head).find(|row| require(row, headings).is_ok())
}

pub fn read_offers(text: Text, header: &HeaderRow, data: &mut SourceData) -> Result<()> {
    let [sku, term_type, unit, currency, amount] = require(
        header,
        ["SKU", "TermType", "Unit", "Currency", "PricePerUnit"],
    )?;
    let term_code = header.column("OfferTermCode");
    let term_attributes = TERM_ATTRIBUTES.map(|name| header.column(name));
    let fields = Vec::from_iter(FIELDS.iter().map(|(_, name)| header.column(name)));
    let mut offers = Offers::default();
    offers.prices = dated_sets(&text, header)?;
    read_rows(text, header, |row| {
        let cell = |column| cell(row, column);
        // Reserved rows also say OnDemand under MarketOption.
        let is_reserved = !cell(term_type).eq_ignore_ascii_case("OnDemand");
        if is_reserved && !data.hints.extra.commitments {
            data.skip(Skip::RESERVED);
            return Ok(());
        }
        let field = |field: SkuField| cell(fields[field as usize]);
        let Some(product) = offers.product(&field, data)? else {
            return Ok(());
        };
        let price = PriceDimension {
            sku: cell(sku),
            reserved: is_reserved.then(|| (cell(term_code), term_attributes.map(cell))),
            unit: cell(unit),
            currency: cell(currency),
            amount: cell(amount),
        };
        offers.add(&product, &price, data)
    })?;
    offers.finish(data)
}

pub fn read_plans(text: Text, header: &HeaderRow, data: &mut SourceData) -> Result<()> {
    let [family, payment] = require(header, ["Product Family", "PurchaseOption"])?;
    let [length, length_unit] =
        require(header, ["LeaseContractLength", "LeaseContractLengthUnit"])?;
    let [usage_type, operation] = require(header, ["DiscountedUsageType", "DiscountedOperation"])?;
    let [unit, amount, currency] = require(header, ["Unit", "DiscountedRate", "Currency"])?;
    let service = header.column("DiscountedServiceCode");
    let region = header.column("DiscountedRegionCode");
    let instance_type = header.column("DiscountedInstanceType");
    let location = header.column("Location");
    let mut plans = SavingsPlans::default();
    plans.prices = dated_sets(&text, header)?;
    read_rows(text, header, |row| {
        let cell = |column| cell(row, column);
        let fields = RateFields {
            service: cell(service),
            usage_type: cell(usage_type),
            operation: cell(operation),
            region: cell(region),
            instance_type: cell(instance_type),
            unit: cell(unit),
            amount: cell(amount),
            currency: cell(currency),
        };
        let Some(rate) = plans.rate(&fields, data)? else {
            return Ok(());
        };
        if fields.region.is_empty() {
            plans.locate(cell(location));
        }
        let plan = plan_named(cell(family), cell(payment), cell(length), cell(length_unit));
        plans.add(plan, rate, data)
    })?;
    plans.finish(data)
}

/// Columns come and go between versions, so they are found by name.
fn require<const N: usize>(header: &HeaderRow, names: [&str; N]) -> Result<[Option<usize>; N]> {
    if let Some(name) = names.iter().find(|name| header.column(name).is_none()) {
        bail!("the file has no {name} column");
    }
    Ok(names.map(|name| header.column(name)))
}

/// Empty where the file lacks the column.
fn cell(row: &StringRecord, column: Option<usize>) -> &str {
    column.map_or("", |index| row[index].trim())
}

/// Empty sets, with the date and version that stand above the header.
fn dated_sets(text: &Text, header: &HeaderRow) -> Result<PriceSets> {
    let mut sets = PriceSets::whole();
    let above = header_candidates(&text.head[..header.offset]);
    for row in above.filter(|row| row.delimiter == header.delimiter) {
        let value = row.cells.get(1).unwrap_or_default();
        match fold(&row.cells[0]).as_str() {
            "publicationdate" => sets.date = Some(Moment::parse(value).at("Publication Date")?),
            "version" => sets.version = Some(value.into()),
            _ => {}
        }
    }
    Ok(sets)
}

/// Hands each row below the header to `take`.
fn read_rows(
    mut text: Text,
    header: &HeaderRow,
    mut take: impl FnMut(&StringRecord) -> Result<()>,
) -> Result<()> {
    text.meter.raise_limit(STREAMED_BYTES);
    text.skip(header.offset)?;
    let mut reader = RowReader::new(&mut text.reader, header.delimiter);
    let mut record = StringRecord::new();
    let width = header.cells.len();
    for row in header.line.. {
        if !reader.read(&mut record).at(format_args!("row {row}"))? {
            break;
        }
        text.meter.next_record();
        if row == header.line || record.as_slice().trim_ascii_start().is_empty() {
            continue;
        }
        if record.len() != width {
            bail!(
                "row {row}: it has {} of the header's {width} fields; the file is cut off or \
                 damaged; download it again",
                record.len()
            );
        }
        take(&record).at(format_args!("row {row}"))?;
    }
    Ok(())
}
