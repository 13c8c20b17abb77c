//! Several types side by side.

use std::ops::Range;
use std::sync::Arc;

use super::card::{Fact, features, hardware, minimum, per_hour, zones};
use crate::catalog::{ListedPrice, RegionData};
use crate::error::Result;
use crate::inspect::profile::{Profile, Profiles};
use crate::model::Commitment;
use crate::output::numbers::{UNKNOWN, align, hourly, monthly};
use crate::output::page::Page;
use crate::output::style::YELLOW;
use crate::output::table::{Cell, Column, Table};
use crate::output::widths::GAP;
use crate::output::wrap::width;

/// In front of a label whose values differ.
const MARK: &str = "≠";
const LEGEND: &str = "≠ the types differ; - unknown or not applicable";

/// A label with each type's value.
struct Line {
    label: String,
    facts: Vec<Fact>,
    /// All hourly prices are shown with the same number of decimals.
    is_hourly: bool,
}

impl Line {
    fn of<T: Into<Fact>>(label: &str, profiles: &[Profile], fact: impl Fn(&Profile) -> T) -> Self {
        Self {
            label: label.into(),
            facts: profiles.iter().map(fact).map(Into::into).collect(),
            is_hourly: false,
        }
    }

    fn hourly(self) -> Self {
        Self {
            is_hourly: true,
            ..self
        }
    }

    fn differs(&self) -> bool {
        self.facts.windows(2).any(|pair| pair[0] != pair[1])
    }

    /// False if the value is unknown or "none" for every type.
    fn has_a_value(&self) -> bool {
        self.facts.iter().any(|fact| matches!(fact, Fact::Known(_)))
    }

    fn text(&self, index: usize) -> &str {
        match &self.facts[index] {
            Fact::Unknown => UNKNOWN,
            Fact::Lacking(word) => word,
            Fact::Known(text) => text,
        }
    }
}

fn attribute_lines(profiles: &[Profile]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (label, attribute) in hardware(profiles) {
        lines.push(Line::of(label, profiles, |one| Fact::of(one, attribute)));
    }
    for (name, flag) in features() {
        let label = name[..1].to_uppercase() + &name[1..];
        lines.push(Line::of(&label, profiles, |one| Fact::of(one, flag)));
    }
    lines.retain(Line::has_a_value);
    lines
}

fn price_lines(profiles: &[Profile], regions: &[Arc<RegionData>]) -> Vec<Line> {
    let mut lines = Vec::from_iter(regions.iter().flat_map(|it| in_region(profiles, it)));
    let hourly_lines = lines.iter_mut().filter(|line| line.is_hourly);
    let facts = hourly_lines.flat_map(|line| &mut line.facts);
    align(facts.filter_map(|fact| match fact {
        Fact::Known(text) => Some(text),
        _ => None,
    }));
    lines.retain(Line::has_a_value);
    lines
}

pub fn write(page: &mut Page, profiles: &[Profile], regions: &[Arc<RegionData>]) -> Result<()> {
    let mut lines = attribute_lines(profiles);
    lines.extend(price_lines(profiles, regions));
    // Types that do not fit across go on in a table below.
    let mut start = 0;
    while start < profiles.len() {
        let shown = fitting(page, &lines, profiles, start);
        start = shown.end;
        page.table(&table(&lines, profiles, shown))?;
    }
    page.paragraph(LEGEND)
}

/// For a screen, which scrolls: the prices first, and the types from `first` on that fit across.
/// Returns which those are.
pub fn write_window(page: &mut Page, compared: &Profiles, first: usize) -> Result<Range<usize>> {
    let profiles = &compared.types;
    let mut lines = price_lines(profiles, &compared.regions);
    lines.extend(attribute_lines(profiles));
    let mut windows = (0..=first).map(|start| fitting(page, &lines, profiles, start));
    let last = windows.find(|shown| shown.end == profiles.len());
    let shown = last.unwrap_or_else(|| fitting(page, &lines, profiles, first));
    page.table(&table(&lines, profiles, shown.clone()))?;
    page.paragraph(LEGEND)?;
    Ok(shown)
}

/// The types from `start` on that have room side by side; at least one.
fn fitting(page: &Page, lines: &[Line], profiles: &[Profile], start: usize) -> Range<usize> {
    let labels = lines.iter().map(|line| width(&line.label) + GAP);
    let mut used = labels.max().unwrap_or(0);
    for (index, profile) in profiles.iter().enumerate().skip(start) {
        let widths = lines.iter().map(|line| width(line.text(index)));
        used += widths.fold(width(&profile.name), usize::max) + GAP;
        if index > start && used > page.style.width && !page.is_markdown() {
            return start..index;
        }
    }
    start..profiles.len()
}

fn in_region(profiles: &[Profile], region: &RegionData) -> Vec<Line> {
    let code = region.code.as_str();
    let per_month = |price: &ListedPrice| format!("{} {}", monthly(price.price), price.currency);
    let day = |price: &ListedPrice| price.day().map(String::from);
    let on_demand = |one: &Profile| one.on_demand_or_host_in(code).map(per_hour);
    let nowhere = region.has_offerings().then(|| "in no zone".to_string());
    let line = |label, text: &dyn Fn(&Profile) -> Option<String>| Line::of(label, profiles, text);
    let mut lines = vec![
        line(code, &|one| on_demand(one).or(Some("no price".into()))).hourly(),
        line("  a month", &|one| {
            one.on_demand_or_host_in(code).map(per_month)
        }),
        line("  priced on", &|one| day(one.on_demand_or_host_in(code)?)),
        line("  spot", &|one| one.spot_in(code).map(per_hour)).hourly(),
        line("  spot priced on", &|one| day(one.spot_in(code)?)),
        line("  zones", &|one| {
            zones(one, region, true).or(nowhere.clone())
        }),
        line("  dedicated", &|one| one.dedicated_in(code).map(per_hour)).hourly(),
        line("  Dedicated Host", &|one| one.host_in(code).map(per_hour)).hourly(),
        line("  minimum", &|one| minimum(one, code)),
    ];
    for commitment in Commitment::all() {
        let name = commitment.to_string();
        let text = |one: &Profile| committed(one, code, &name);
        lines.push(Line::of(&format!("  {name}"), profiles, text).hourly());
    }
    lines
}

/// The commitment's rate with shared tenancy.
fn committed(profile: &Profile, region: &str, commitment: &str) -> Option<String> {
    let mut commitments = profile.commitments_in(region).into_iter();
    let compared = commitments
        .find(|it| it.rate.is_shared() && it.rate.commitment.as_deref() == Some(commitment))?;
    let rate = &compared.rate;
    Some(match compared.saving_percent {
        // The currency is then that of the region's line.
        Some(saving) => format!("{} ({:+.1}%)", hourly(rate.price), -saving),
        None => per_hour(rate),
    })
}

fn table(lines: &[Line], profiles: &[Profile], shown: Range<usize>) -> Table {
    let mut columns = vec![Column::text("")];
    let names = profiles[shown.clone()].iter().map(|profile| &profile.name);
    columns.extend(names.map(Column::text));
    let mut table = Table::new(columns);
    for line in lines {
        let (mark, look) = if line.differs() {
            (MARK, YELLOW)
        } else {
            (" ", anstyle::Style::new())
        };
        let mut cells = vec![Cell::styled(format!("{mark} {}", line.label), look)];
        let texts = shown.clone().map(|index| line.text(index));
        cells.extend(texts.map(|text| Cell::styled(text, look)));
        table.row(cells);
    }
    table
}
