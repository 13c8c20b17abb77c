//! A Savings Plans file as CSV, with one row for each rate of each plan.

use csv::StringRecord;

use super::plans::{PlanBook, PlanFields, RateFields};
use super::sheet::{Headings, find_header, read_rows};
use crate::error::Result;
use crate::ingest::source_data::SourceData;
use crate::io::delimited::HeaderRow;
use crate::io::text::Text;

const TELLING_HEADINGS: &[&str] = &["discountedrate", "discountedusagetype"];

pub fn find_plans_header(head: &str) -> Option<HeaderRow> {
    find_header(head, TELLING_HEADINGS)
}

struct PlansLayout {
    family: usize,
    payment: usize,
    length: usize,
    length_unit: usize,
    usage_type: usize,
    operation: usize,
    unit: usize,
    amount: usize,
    currency: usize,
    service: Option<usize>,
    location: Option<usize>,
    region: Option<usize>,
    instance_type: Option<usize>,
}

impl PlansLayout {
    fn of(header: &HeaderRow) -> Result<Self> {
        let headings = Headings::of(header);
        Ok(Self {
            family: headings.require("Product Family")?,
            payment: headings.require("PurchaseOption")?,
            length: headings.require("LeaseContractLength")?,
            length_unit: headings.require("LeaseContractLengthUnit")?,
            usage_type: headings.require("DiscountedUsageType")?,
            operation: headings.require("DiscountedOperation")?,
            unit: headings.require("Unit")?,
            amount: headings.require("DiscountedRate")?,
            currency: headings.require("Currency")?,
            service: headings.find("DiscountedServiceCode"),
            location: headings.find("Location"),
            region: headings.find("DiscountedRegionCode"),
            instance_type: headings.find("DiscountedInstanceType"),
        })
    }
}

pub fn read_plans_csv(text: Text, header: &HeaderRow, data: &mut SourceData) -> Result<()> {
    let columns = PlansLayout::of(header)?;
    let mut book = PlanBook::default();
    let take = |record: &StringRecord| read_row(record, &columns, &mut book, data);
    let preamble = read_rows(text, header, TELLING_HEADINGS, take)?;
    let contents = book.finish(data)?;
    data.push_versioned(contents, preamble.published, preamble.version);
    Ok(())
}

fn read_row(
    record: &StringRecord,
    columns: &PlansLayout,
    book: &mut PlanBook,
    data: &mut SourceData,
) -> Result<()> {
    let cell = |index: usize| record[index].trim();
    let optional_cell = |index: Option<usize>| index.map_or("", cell);
    let fields = RateFields {
        service: optional_cell(columns.service),
        usage_type: cell(columns.usage_type),
        operation: cell(columns.operation),
        region: optional_cell(columns.region),
        instance_type: optional_cell(columns.instance_type),
        unit: cell(columns.unit),
        amount: cell(columns.amount),
        currency: cell(columns.currency),
    };
    let Some(rate) = book.read(&fields, data)? else {
        return Ok(());
    };
    if fields.region.is_empty() {
        book.locate(optional_cell(columns.location));
    }
    let plan = PlanFields {
        family: cell(columns.family),
        payment: cell(columns.payment),
        length: cell(columns.length),
        length_unit: cell(columns.length_unit),
    };
    book.add(&plan, rate, data)
}
