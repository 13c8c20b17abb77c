//! The machines and Fargate pods of a bill, taken as running in every hour.

use super::notes;
use crate::cost::Bill;
use crate::error::Result;
use crate::extras::notes::{AUTO_MODE_FEE, DISK_ASSUMED, STORAGE_CLASS_ASSUMED, UNPRICED_CHARGE};
use crate::input::notes::on_all;
use crate::input::usage::notes::USAGE_LEFT_OUT;
use crate::input::usage::{Kind, Label, Ledger, MONTH, Machine, Precision, Resource, Usage};
use crate::model::note::{Note, Severity};
use crate::model::{Capacity, HOURS_PER_MONTH, Meter, Os, Region, Tenancy, TypeName};

pub fn add_steady_use(bill: &Bill, usage: &mut Usage) -> Result<()> {
    let ledger = &mut usage.ledger;
    // A fleet that is all spot has a period too, and nothing to buy for.
    ledger.add_other(MONTH);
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
        let resource = Resource::Instance(Machine {
            name: TypeName::parse(name)?,
            os: Os::parse(&line.os)?,
            tenancy: Tenancy::parse(&line.tenancy)?,
        });
        let region = Region::parse(&line.region)?;
        let zone = line.zones.first().filter(|_| line.zones.len() == 1);
        add(
            ledger,
            Kind { region, resource },
            zone,
            count as f64,
            line.hours,
        );
    }
    for meter in [Meter::fargate_cpu(), Meter::fargate_memory()] {
        for line in &bill.charges {
            let is_of_meter = line.product == meter.product.to_string()
                && line.detail.as_ref() == Some(&meter.detail);
            if let Some(quantity) = line.quantity.filter(|_| is_of_meter) {
                let (region, resource) = (
                    Region::parse(&line.region)?,
                    Resource::Fargate(meter.clone()),
                );
                add(
                    ledger,
                    Kind { region, resource },
                    None,
                    quantity,
                    line.hours,
                );
            }
        }
    }
    let of_bill = bill.note_details.iter().filter(|note| bears_on_usage(note));
    usage.notes.extend(of_bill.cloned());
    usage.notes.extend(on_all(
        USAGE_LEFT_OUT,
        "not counted, for having no price",
        left_out,
    ));
    usage.notes.push(notes::steady_use());
    Ok(())
}

fn add(ledger: &mut Ledger, kind: Kind, zone: Option<&String>, count: f64, hours: f64) {
    let label = Label {
        kind,
        zone: zone.cloned(),
        cover: None,
    };
    let precision = if hours < HOURS_PER_MONTH {
        Precision::PartTime
    } else {
        Precision::Exact
    };
    ledger.add_month(label, precision, count * hours.min(HOURS_PER_MONTH));
}

fn bears_on_usage(note: &Note) -> bool {
    let of_other_charges = [
        UNPRICED_CHARGE,
        DISK_ASSUMED,
        STORAGE_CLASS_ASSUMED,
        AUTO_MODE_FEE,
    ];
    note.severity != Severity::Info && !of_other_charges.iter().any(|code| note.is(*code))
}
