//! What can be saved on volumes, addresses and clusters.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::charge::{Charge, SavingKind};
use crate::error::Result;
use crate::extras::{ExtraPricer, Metered};
use crate::input::machines::{Address, Extra, Volume};
use crate::model::{Expense, Measure, Meter};

/// A saving that needs no other machine.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Saving {
    /// What to do.
    pub saving: SavingKind,
    /// Of the resource, or of the machines that it belongs to.
    pub name: Option<String>,
    /// Of a claim.
    pub namespace: Option<String>,
    /// Such as `us-east-1`.
    pub region: String,
    /// The number of volumes, addresses or clusters.
    pub count: u64,
    /// For all of them.
    pub monthly_saving: f64,
    /// Such as `USD`.
    pub currency: String,
}

/// What one resource need not pay of one charge in a month.
pub fn avoidable(
    prices: &mut ExtraPricer,
    region: &str,
    extra: &Extra,
    metered: &Metered,
) -> Result<Option<(SavingKind, Expense)>> {
    let Ok(fee) = metered.fee else {
        return Ok(None);
    };
    let all_of_it = |kind| Some((kind, fee.monthly));
    Ok(match extra {
        Extra::Volume(volume) if volume.is_detached => all_of_it(SavingKind::DetachedVolume),
        Extra::Volume(volume) if volume.volume_type == "gp2" && volume.guess.is_none() => {
            let as_gp3 = prices.monthly(region, &Extra::Volume(equal_gp3(volume.gib)))?;
            let as_gp3 = as_gp3.filter(|monthly| *monthly < fee.monthly);
            as_gp3.map(|monthly| (SavingKind::Gp2ToGp3, fee.monthly - monthly))
        }
        Extra::Address(Address::Idle) => all_of_it(SavingKind::IdleAddress),
        _ if metered.meter == Meter::extended_support() => all_of_it(SavingKind::ExtendedSupport),
        _ => None,
    })
}

/// A gp2 volume has 3 IOPS a GiB, and a small one bursts to 3,000. Its throughput reaches 128 MiB/s
/// up to 170 GiB, and 250 MiB/s above that.
fn equal_gp3(gib: u64) -> Volume {
    Volume {
        iops: Some(gib.saturating_mul(3).clamp(3000, 16_000)),
        mib_per_second: Some(if gib <= 170 { 128 } else { 250 }),
        ..Volume::new(gib, "gp3")
    }
}

/// The largest first.
pub fn savings(charges: &[Charge]) -> Vec<Saving> {
    let mut sums = BTreeMap::<_, (u64, Expense)>::new();
    for charge in charges {
        let (Some((kind, each)), Some(price)) = (charge.avoidable, charge.priced()) else {
            continue;
        };
        let (item, count) = (&charge.item, charge.least_count());
        let key = (
            kind,
            &item.namespace,
            &item.name,
            &item.region,
            price.currency,
        );
        let (resources, sum) = sums.entry(key).or_default();
        *sum = *sum + item.hours.share_of(each.times(count));
        // A volume's IOPS and throughput are further charges for the same volume.
        let measure = charge.metered.as_ref().map(|it| it.meter.measure);
        if !matches!(measure, Some(Measure::Iops | Measure::MibPerSecond)) {
            *resources += count;
        }
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|(_, (_, sum))| Reverse(*sum));
    let mut savings = Vec::new();
    for ((saving, namespace, name, region, currency), (count, sum)) in sums {
        savings.push(Saving {
            saving,
            name: name.clone(),
            namespace: namespace.clone(),
            region: region.clone(),
            count,
            monthly_saving: sum.to_f64(),
            currency: currency.to_string(),
        });
    }
    savings
}
