//! Which usage types of the price list are those of volumes, addresses and the fees of EKS.
//!
//! The usage type decides, because the product family of some is missing and descriptions round.

use crate::ingest::notes::Skip;
use crate::model::{Measure, Meter, Money, TypeName};

const MIB_PER_GIB: i64 = 1024;

/// The price of each unit of a meter above so many. Each tier is a SKU of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MeterTier {
    pub meter: Meter,
    pub above: u64,
}

impl MeterTier {
    pub fn of(usage_type: &str) -> Result<Self, Skip> {
        let usage = without_region(usage_type).to_ascii_lowercase();
        // io2's IOPS are `.io2`, `.io2.tier2` and `.io2.tier3`.
        let (usage, tier) = usage.split_once(".tier").unwrap_or((&usage, "1"));
        let meter = meter_of(usage).ok_or(Skip::OTHER_PRODUCT)?;
        let start = || {
            let index = tier.parse::<usize>().ok()?.checked_sub(1)?;
            meter.tier_starts()?.get(index).copied()
        };
        let above = start().ok_or(Skip("for IOPS or throughput whose free part is unknown"))?;
        Ok(Self { meter, above })
    }

    pub fn is_billed_in(&self, unit: &str) -> bool {
        let units: &[&str] = match self.meter.measure {
            _ if !self.meter.product.is_priced_monthly() => &["Hrs", "Hours"],
            Measure::Iops => &["IOPS-Mo"],
            Measure::MibPerSecond => &["GiBps-mo"],
            _ => &["GB-Mo", "GB-month"],
        };
        units.iter().any(|it| it.eq_ignore_ascii_case(unit))
    }

    /// Throughput is listed by the GiB/s, and bought by the MiB/s.
    pub fn for_one_unit(&self, listed: Money) -> Money {
        match self.meter.measure {
            Measure::MibPerSecond => Money((listed.0 + MIB_PER_GIB / 2) / MIB_PER_GIB),
            _ => listed,
        }
    }
}

/// Drops a prefix such as `EU-` or `USE1-`. In us-east-1, only some usage types have one.
fn without_region(usage_type: &str) -> &str {
    let is_region = |prefix: &str| {
        let is_code = |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit();
        prefix != "EKS" && prefix.chars().all(is_code)
    };
    match usage_type.split_once('-') {
        Some((prefix, rest)) if is_region(prefix) => rest,
        _ => usage_type,
    }
}

/// `usage` is in lower case, without its region and tier.
fn meter_of(usage: &str) -> Option<Meter> {
    let (kind, detail) = usage.split_once(':').unwrap_or((usage, ""));
    match (kind, detail) {
        ("ebs", _) => volume_meter(detail),
        ("publicipv4", "inuseaddress") => Some(Meter::address_in_use()),
        ("publicipv4", "idleaddress") => Some(Meter::idle_address()),
        ("amazoneks-hours", "percluster") => Some(Meter::eks_cluster()),
        ("amazoneks-hours", "extendedsupport") => Some(Meter::extended_support()),
        ("fargate-vcpu-hours", "percpu") => Some(Meter::fargate_cpu()),
        ("fargate-gb-hours", "") => Some(Meter::fargate_memory()),
        ("eks-auto", _) => {
            let name = TypeName::parse(detail.strip_suffix("-management-hours")?).ok()?;
            Some(Meter::auto_mode(name.as_str()))
        }
        _ => None,
    }
}

fn volume_meter(detail: &str) -> Option<Meter> {
    // The two oldest types are not called here as they are in EC2's API.
    let (charge, volume_type) = match detail.split_once('.') {
        None => (detail, "standard"),
        Some((charge, "piops")) => (charge, "io1"),
        Some(parts) => parts,
    };
    let measure = match charge {
        "volumeusage" => Measure::Gib,
        "volumep-iops" => Measure::Iops,
        "volumep-throughput" => Measure::MibPerSecond,
        _ => return None,
    };
    let is_name = volume_type.chars().all(|it| it.is_ascii_alphanumeric());
    (is_name && !volume_type.is_empty()).then(|| Meter::volume(volume_type, measure))
}
