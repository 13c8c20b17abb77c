//! One column of a match, as a table shows it.

use crate::model::{Attribute, MIB, Unit, Value};
use crate::output::numbers::{figure, hourly, monthly, or_unknown};
use crate::request::{Field, MatchKey};
use crate::select::losses::loss_words;
use crate::select::row::Match;
use crate::select::summary::gib;

pub fn heading(field: Field) -> String {
    let short = match field {
        Field::Attribute(attribute) => attribute_heading(attribute),
        Field::Key(key) => key_heading(key),
    };
    let name = short.unwrap_or(field.name());
    name.to_uppercase().replace('_', "-")
}

/// Where the column's own name is too long, or names a unit that its cells do not have.
fn attribute_heading(attribute: Attribute) -> Option<&'static str> {
    use Attribute::*;
    Some(match attribute {
        Name => "TYPE",
        Generation => "GEN",
        BaselineVcpus => "BASELINE",
        ClockMhz => "GHZ",
        MemoryMib => "MEMORY",
        GpuModel => "MODEL",
        MemoryGibPerVcpu => "GIB/VCPU",
        GpuMemoryGb | GpuMemoryMib => "GPU-MEMORY",
        GpuMemoryTotalGb | GpuMemoryTotalMib => "GPU-TOTAL",
        AcceleratorMemoryMib | ChipMemoryMib => "CHIP-MEMORY",
        NetworkGbps => "GBPS",
        NetworkMaxGbps => "MAX-GBPS",
        NetworkInterfaces => "INTERFACES",
        EbsBaselineMbps => "EBS-MBPS",
        EbsBaselineIops => "EBS-IOPS",
        EbsBaselineThroughputMbs => "EBS-MB/S",
        EbsMaxThroughputMbs => "EBS-MAX-MB/S",
        LocalStorageGb => "STORAGE",
        LocalDiskGb => "DISK-SIZE",
        LocalStorageType => "DISK-TYPE",
        MaxPods => "PODS",
        MaxPodsWithPrefixes => "PREFIX-PODS",
        AllocatableMillicores => "ALLOC-CPU",
        AllocatableMemoryMib => "ALLOC-MEM",
        CurrentGeneration => "CURRENT",
        NestedVirtualization => "NESTED",
        _ => return None,
    })
}

fn key_heading(key: MatchKey) -> Option<&'static str> {
    use MatchKey::*;
    Some(match key {
        CapacityType => "CAPACITY",
        Zones => "ZONE",
        Price => "LIST",
        Cost => "HOURLY",
        Interruption => "INTERRUPT",
        SpotSavingPercent | SavingPercent => "SAVING",
        Saving => "SAVING/H",
        CostPerVcpu => "PER-VCPU",
        CostPerCore => "PER-CORE",
        CostPerGib => "PER-GIB",
        CostPerGpu => "PER-GPU",
        CostPerScore => "PER-SCORE",
        _ => return None,
    })
}

/// Whether the column is aligned to the right.
pub fn is_number(field: Field) -> bool {
    use MatchKey::*;
    match field {
        Field::Attribute(it) => !matches!(it.definition().unit, Unit::Word | Unit::Flag),
        Field::Key(Region | CapacityType | Zones | MissingZones | Confirmed | Currency) => false,
        Field::Key(PriceAsOf | SpotAsOf | OnDemandAsOf | SustainedCpu) => false,
        Field::Key(Loses | Commitment) => false,
        Field::Key(_) => true,
    }
}

pub fn cell(field: Field, found: &Match) -> String {
    or_unknown(known_cell(field, found))
}

pub fn known_cell(field: Field, found: &Match) -> Option<String> {
    match field {
        Field::TYPE if !found.missing_zones.is_empty() => Some(format!("{}*", found.instance_type)),
        Field::Key(MatchKey::Monthly) => found.cost.map(monthly),
        Field::Key(MatchKey::Zones) => zones(&found.zones),
        Field::Key(MatchKey::MissingZones) => zones(&found.missing_zones),
        Field::Key(MatchKey::Loses) => {
            Some(loss_words(found.loses.as_ref()?)).filter(|it| !it.is_empty())
        }
        _ => found.value(field).map(|value| match value {
            Value::Flag(flag) => if flag { "yes" } else { "no" }.into(),
            Value::Text(text) => text,
            Value::Number(number) => amount(field, number),
        }),
    }
}

fn amount(field: Field, number: f64) -> String {
    match field {
        Field::Attribute(attribute) => measure(attribute, number),
        Field::Key(MatchKey::SpotSavingPercent | MatchKey::SavingPercent) => {
            format!("{number:.0}%")
        }
        Field::Key(MatchKey::Upfront) => format!("{number:.2}"),
        Field::Key(MatchKey::Score) => figure(number),
        // A score may be in the millions, and six decimals would then show nothing.
        Field::Key(MatchKey::CostPerScore) if number > 0.0 => {
            let decimals = (3.0 - number.log10().floor()).clamp(4.0, 15.0) as usize;
            format!("{number:.decimals$}")
        }
        Field::Key(_) => hourly(number),
    }
}

/// With its unit, unless the heading has that.
fn measure(attribute: Attribute, number: f64) -> String {
    match attribute.definition().unit {
        Unit::Mhz => format!("{:.1}", number / 1000.0),
        Unit::Gbps => format!("{number:.2}"),
        Unit::Millicores => figure(number / 1000.0),
        Unit::Mib => gib(number * MIB as f64),
        Unit::Bytes => gib(number),
        Unit::Gb => format!("{} GB", figure(number)),
        _ => figure(number),
    }
}

/// `use1-az1,2,4`: an id gives only its number where the one before has the same stem.
pub fn zones(ids: &[String]) -> Option<String> {
    let mut last_stem = None;
    let shortened = ids.iter().map(|id| {
        let (stem, number) = id.rsplit_once("-az").unwrap_or((id, id));
        let has_same_stem = last_stem.replace(stem) == Some(stem);
        if has_same_stem { number } else { id }
    });
    let text = Vec::from_iter(shortened).join(",");
    (!text.is_empty()).then_some(text)
}
