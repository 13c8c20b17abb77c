//! A type's attributes and prices in words. The table of attributes gives their labels and order.

use crate::catalog::{ListedPrice, RegionData};
use crate::error::Result;
use crate::inspect::profile::Profile;
use crate::model::{Attribute, GIB, MIB, Unit};
use crate::output::escape::cell_text;
use crate::output::numbers::{dated, figure, hourly, monthly};
use crate::output::page::Page;
use crate::select::view::cells;

/// A Mac's host cannot be released sooner.
const MAC_MINIMUM_HOURS: f64 = 24.0;

#[derive(PartialEq)]
pub enum Fact {
    Unknown,
    /// The type has none of the thing, and this word says so.
    Lacking(&'static str),
    Known(String),
}

impl From<Option<String>> for Fact {
    fn from(text: Option<String>) -> Self {
        text.map_or(Self::Unknown, Self::Known)
    }
}

impl Fact {
    pub fn of(profile: &Profile, attribute: Attribute) -> Self {
        let Some(value) = profile.value(attribute) else {
            return Self::Unknown;
        };
        match (value.as_f64(), attribute.definition().unit) {
            (Some(0.0), Unit::Flag) => Self::Lacking("no"),
            (Some(0.0), _) => Self::Lacking("none"),
            (Some(_), Unit::Flag) => Self::Known("yes".into()),
            (Some(number), unit) => Self::Known(measure(number, unit)),
            (None, _) => Self::Known(cell_text(value).into()),
        }
    }
}

/// In the unit that people think in.
fn measure(number: f64, unit: Unit) -> String {
    let (divisor, symbol) = match unit {
        Unit::Word | Unit::Flag | Unit::Number | Unit::Count | Unit::Vcpus => (1, ""),
        Unit::Millicores => (1000, ""),
        Unit::Mhz => (1000, " GHz"),
        Unit::Bytes => (GIB, " GiB"),
        Unit::Mib => (GIB / MIB, " GiB"),
        Unit::Gib => (1, " GiB"),
        Unit::Gb => (1, " GB"),
        Unit::Mbps => (1, " Mbps"),
        Unit::Gbps => (1, " Gbps"),
    };
    figure(number / divisor as f64) + symbol
}

fn labelled() -> impl Iterator<Item = (&'static str, Attribute)> {
    Attribute::all().filter_map(|attribute| Some((attribute.definition().card_label?, attribute)))
}

fn is_feature(attribute: Attribute) -> bool {
    attribute.definition().unit == Unit::Flag
}

/// The attributes that are yes or no, each with its label.
pub fn features() -> impl Iterator<Item = (&'static str, Attribute)> {
    labelled().filter(|(_, attribute)| is_feature(*attribute))
}

/// The attributes that are not yes or no. The CPU baseline is shown only if some type bursts.
pub fn hardware(profiles: &[Profile]) -> impl Iterator<Item = (&'static str, Attribute)> {
    let bursts = |profile: &Profile| profile.has(Attribute::Burstable) == Some(true);
    let any_bursts = profiles.iter().any(bursts);
    labelled()
        .filter(|(_, attribute)| !is_feature(*attribute))
        .filter(move |(_, attribute)| any_bursts || *attribute != Attribute::BaselineVcpus)
}

/// A card has room for the prices of one region.
pub fn write(page: &mut Page, profile: &Profile, home: Option<&RegionData>) -> Result<()> {
    let mut facts = attributes(profile);
    if let Some(region) = home {
        facts.extend(prices(profile, &region.code));
    }
    page.heading(&profile.name)?;
    page.facts(facts)
}

pub fn attributes(profile: &Profile) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    for (label, attribute) in hardware(std::slice::from_ref(profile)) {
        if let Fact::Known(text) = Fact::of(profile, attribute) {
            facts.push((label, text));
        }
    }
    for (label, answer) in [("With", true), ("Without", false)] {
        let matching = features().filter(|(_, flag)| profile.has(*flag) == Some(answer));
        let names: Vec<&str> = matching.map(|(name, _)| name).collect();
        if !names.is_empty() {
            facts.push((label, names.join(", ")));
        }
    }
    facts
}

pub fn prices(profile: &Profile, region: &str) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    for (label, price) in [
        ("On-demand", profile.on_demand_in(region)),
        ("Spot", profile.spot_in(region)),
        ("Dedicated", profile.dedicated_in(region)),
        ("Dedicated Host", profile.host_in(region)),
    ] {
        facts.extend(price.map(|price| (label, in_words(price))));
    }
    facts.extend(minimum(profile, region).map(|text| ("Minimum", text)));
    facts
}

/// The ordinary zones that are known to offer the type, or known not to: `use1-az1,2,4`.
pub fn zones(profile: &Profile, region: &RegionData, is_offered: bool) -> Option<String> {
    let listed = region.zones_in(region.zones_with_offerings());
    let zones = listed.filter(|zone| profile.is_offered_in(zone) == is_offered);
    cells::zones(&Vec::from_iter(zones.map(|zone| zone.code.clone())))
}

/// Such as `0.0960 USD/h`.
pub fn per_hour(price: &ListedPrice) -> String {
    format!("{} {}/h", hourly(price.price), price.currency)
}

fn in_words(price: &ListedPrice) -> String {
    let (an_hour, a_month) = (per_hour(price), monthly(price.price));
    let (place, date) = (price.place(), dated(price.day()));
    format!("{an_hour}, {a_month} a month in {place}{date}")
}

/// The least that a Mac can cost.
pub fn minimum(profile: &Profile, region: &str) -> Option<String> {
    let host = profile.host_in(region).filter(|_| profile.is_mac())?;
    let sum = host.price * MAC_MINIMUM_HOURS;
    Some(format!(
        "{MAC_MINIMUM_HOURS} hours, {sum:.2} {}",
        host.currency
    ))
}
