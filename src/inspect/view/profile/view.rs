//! Profiles in each format.

use std::collections::BTreeSet;
use std::io::Write;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::{card, commitments, comparison, regions};
use crate::error::Result;
use crate::inspect::profile::{Profile, Profiles};
use crate::model::note::Note;
use crate::output::rows::write_csv;
use crate::output::{Page, View, json_line};

/// The attributes follow these.
const CSV_COLUMNS: &[&str] = &[
    "instance_type",
    "region",
    "zones",
    "os",
    "capacity_type",
    "zone_id",
    "price",
    "currency",
    "as_of",
];

impl View for Profiles {
    fn page(&self, page: &mut Page) -> Result<()> {
        let [only] = &self.types[..] else {
            return comparison::write(page, &self.types, &self.regions);
        };
        card::write(page, only, self.home.as_deref())?;
        regions::write(page, only, &self.regions)?;
        for region in &self.commitment_regions {
            commitments::write(page, only, &region.code)?;
        }
        Ok(())
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        let mut profiles = self.types.iter();
        profiles.try_for_each(|profile| json_line(out, profile))
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        let profiles = &self.types;
        let attributes = profiles.iter().flat_map(|one| one.attributes.keys());
        let columns = CSV_COLUMNS
            .iter()
            .copied()
            .chain(attributes.map(String::as_str));
        let columns = Vec::from_iter(columns.unique());
        write_csv(out, &columns, profiles.iter().flat_map(csv_records))
    }

    fn note_details(&self) -> &[Note] {
        &self.note_details
    }
}

/// One for each price, and one for each region that offers the type without a price.
fn csv_records(profile: &Profile) -> Vec<Json> {
    let mut records: Vec<Json> = profile.prices.iter().map(|price| json!(price)).collect();
    let offered_in = BTreeSet::from_iter(profile.offerings.iter().map(|found| &found.region));
    let priced_in = BTreeSet::from_iter(profile.prices.iter().map(|price| &price.region));
    for region in offered_in.difference(&priced_in) {
        records.push(json!({"region": region}));
    }
    if records.is_empty() {
        records.push(json!({}));
    }
    for record in &mut records {
        let region = record["region"].as_str().unwrap_or_default();
        record["zones"] = json!(profile.zones_in(region));
        for (column, value) in &profile.attributes {
            record[column] = value.clone();
        }
    }
    records
}
