//! The machines of a bill, taken as running in every hour.

use super::notes;
use crate::cost::Bill;
use crate::error::Result;
use crate::input::notes::on_all;
use crate::input::usage::notes::USAGE_LEFT_OUT;
use crate::input::usage::{Kind, Label, Machine, Precision, Resource, Usage};
use crate::model::note::Severity;
use crate::model::{Capacity, HOURS_PER_MONTH, Os, Region, Tenancy, TypeName};

pub fn add_steady_use(bill: &Bill, usage: &mut Usage) -> Result<()> {
    let mut left_out = Vec::new();
    for line in &bill.lines {
        if line.capacity_type.as_deref() == Some(Capacity::Spot.as_str()) {
            continue;
        }
        // What the bill has no price for may be on a host or in a Capacity Block.
        let (Some(name), Some(count), Some(_)) = (&line.instance_type, line.count, line.cost)
        else {
            let name = line.instance_type.as_ref().or(line.name.as_ref());
            left_out.push(name.unwrap_or(&line.kind).clone());
            continue;
        };
        let kind = Kind {
            region: Region::parse(&line.region)?,
            resource: Resource::Instance(Machine {
                name: TypeName::parse(name)?,
                os: Os::parse(&line.os)?,
                tenancy: Tenancy::parse(&line.tenancy)?,
            }),
        };
        let zone = line
            .zones
            .first()
            .filter(|_| line.zones.len() == 1)
            .cloned();
        let precision = if line.hours < HOURS_PER_MONTH {
            Precision::PartTime
        } else {
            Precision::Exact
        };
        let quantity = count as f64 * line.hours.min(HOURS_PER_MONTH);
        usage.ledger.add_month(
            Label {
                kind,
                zone,
                cover: None,
            },
            precision,
            quantity,
        );
    }
    let of_weight = bill
        .note_details
        .iter()
        .filter(|it| it.severity != Severity::Info);
    usage.notes.extend(of_weight.cloned());
    usage.notes.extend(on_all(
        USAGE_LEFT_OUT,
        "not counted, for having no price",
        left_out,
    ));
    usage.notes.push(notes::steady_use());
    Ok(())
}
