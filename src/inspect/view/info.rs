//! The view of `info`.

use std::collections::BTreeSet;
use std::io::Write;

use crate::catalog::SourceListing;
use crate::error::Result;
use crate::inspect::info::CatalogInfo;
use crate::model::Os;
use crate::model::note::Note;
use crate::model::words::count;
use crate::output::numbers::span;
use crate::output::rows::write_csv;
use crate::output::{Column, Page, Table, View, json_line};

const SOURCE_COLUMNS: &[&str] = &["kind", "region", "os", "origin", "as_of", "row_count"];

/// More systems than this are counted, not named.
const NAMED_SYSTEMS: usize = 4;

pub struct InfoView {
    pub info: CatalogInfo,
    /// One row for each kind of source, in place of one for each source.
    pub sums_up: bool,
}

impl View for InfoView {
    fn page(&self, page: &mut Page) -> Result<()> {
        page.table(&overview(&self.info))?;
        page.table(&self.sources())
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        json_line(out, &self.info)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        write_csv(out, SOURCE_COLUMNS, &self.info.sources)
    }

    fn note_details(&self) -> &[Note] {
        &self.info.note_details
    }
}

fn overview(info: &CatalogInfo) -> Table {
    let counts = &info.counts;
    let mut table = Table::new([Column::text(""), Column::prose("")]);
    table.row(["Catalog", &info.catalog]);
    table.row(["Schema version", &info.schema_version.to_string()]);
    for (label, number) in [
        ("Instance types", counts.instance_types),
        ("Regions", counts.regions),
        ("Zones", counts.zones),
        ("Zone offerings", counts.offerings),
        ("On-demand prices", counts.on_demand_prices),
        ("Spot prices", counts.spot_prices),
        ("Past prices", counts.past_prices),
    ] {
        table.row([label, &number.to_string()]);
    }
    for (label, number) in [
        ("Commitments", counts.commitment_prices),
        ("Dedicated prices", counts.dedicated_prices),
        ("Host prices", counts.host_prices),
        ("Other prices", counts.other_prices),
    ] {
        if number > 0 {
            table.row([label, &number.to_string()]);
        }
    }
    let offered = counts.offered_pairs;
    let priced = (offered - counts.unpriced_pairs).max(0);
    if let Some(percent) = (100 * priced).checked_div(offered) {
        let coverage = format!(
            "{percent}%: {priced} of {offered} offered region-and-type pairs \
             have a Linux on-demand price"
        );
        table.row(["Price coverage", &coverage]);
    }
    table
}

impl InfoView {
    fn sources(&self) -> Table {
        let place = if self.sums_up {
            Column::number("REGIONS")
        } else {
            Column::text("REGION")
        };
        let mut table = Table::new([
            Column::prose("SOURCE"),
            place,
            Column::number("ROWS"),
            Column::prose("DATE"),
            Column::prose("ORIGIN"),
        ]);
        let sources = &self.info.sources;
        for group in sources.chunk_by(|a, b| self.sums_up && a.kind == b.kind) {
            let regions = distinct(group, |source| source.region.as_deref());
            let place = match regions.len() {
                several @ 1.. if self.sums_up => several.to_string(),
                _ => one_or_count(&regions, "region"),
            };
            let rows = group.iter().map(|source| source.row_count);
            let rows = rows.fold(0, i64::saturating_add).to_string();
            let origins = distinct(group, |source| Some(&source.origin));
            let origin = one_or_count(&origins, "source");
            let days = distinct(group, |source| source.as_of.as_deref()?.split('T').next());
            let days = span(&BTreeSet::from_iter(days)).unwrap_or("unknown".into());
            table.row([kind(group), place, rows, days, origin]);
        }
        table
    }
}

fn distinct<'a>(
    group: &'a [SourceListing],
    field: impl Fn(&'a SourceListing) -> Option<&'a str>,
) -> Vec<&'a str> {
    let values: BTreeSet<&str> = group.iter().filter_map(field).collect();
    values.into_iter().collect()
}

fn one_or_count(values: &[&str], noun: &str) -> String {
    match values {
        [] => "-".into(),
        [one] => one.to_string(),
        many => count(many.len(), noun),
    }
}

fn kind(group: &[SourceListing]) -> String {
    let kind = &group[0].kind;
    let systems = distinct(group, |source| source.os.map(Os::as_str));
    match systems.len() {
        _ if systems.iter().all(|os| *os == Os::Linux.as_str()) => kind.clone(),
        ..=NAMED_SYSTEMS => format!("{kind} ({})", systems.join(", ")),
        many => format!("{kind} ({})", count(many, "system")),
    }
}
