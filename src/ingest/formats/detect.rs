//! Telling a file's kind by its content.

use super::json::read_json;
use super::price_csv::{self, other_prices};
use super::price_list::sheet;
use crate::error::{Result, bail};
use crate::ingest::source_data::{Hints, SourceData};
use crate::io::text::Text;
use crate::model::words::fold;

/// How the AWS CLI starts a line near the top in its YAML, text and table formats, folded.
const CLI_HEADINGS: &[&str] = &[
    "availabilityzones",
    "instancetypeofferings",
    "instancetypes",
    "pricelist",
    "spotpricehistory",
    "getproducts",
];

/// Reads a file of any kind. It may turn out to hold nothing.
pub fn read(text: Text, hints: Hints) -> Result<SourceData> {
    text.expect_text()?;
    let mut data = SourceData::new(hints);
    if text.looks_like_json() {
        read_json(text, &mut data)?;
    } else if let Some(header) = sheet::find_offer_header(&text.head) {
        sheet::read_offers(text, &header, &mut data)?;
    } else if let Some(header) = sheet::find_plans_header(&text.head) {
        sheet::read_plans(text, &header, &mut data)?;
    } else if let Some(header) = other_prices::find_header(&text.head) {
        other_prices::read(text, &header, &mut data)?;
    } else if let Some(header) = price_csv::find_header(&text.head) {
        price_csv::read(text, &header, &mut data)?;
    } else if text.head.lines().take(5).any(|line| line.starts_with('{')) {
        bail!("line 1: JSON must start at the top of the file; remove what stands above it");
    } else if text.head.lines().take(5).any(is_cli_heading) {
        bail!("this is AWS CLI output as YAML, text or a table; save it with `--output json`");
    } else {
        return Err(price_csv::missing_header(&text.head));
    }
    Ok(data)
}

/// Tells a Savings Plans file by its start. Every plan names the service that sells it.
pub fn holds_savings_plans(text: &Text) -> bool {
    if text.looks_like_json() {
        return text.head.contains("\"ComputeSavingsPlans\"");
    }
    sheet::find_plans_header(&text.head).is_some()
}

fn is_cli_heading(line: &str) -> bool {
    let first_word = line.split([':', '\t']).next().unwrap_or_default();
    CLI_HEADINGS.contains(&fold(first_word).trim_start_matches("describe"))
}
