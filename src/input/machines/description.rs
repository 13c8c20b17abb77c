//! What every source says of a machine besides its type, from the words that they share.

use std::collections::BTreeMap;

use crate::error::{Result, bail};
use crate::input::document::Field;
use crate::model::note::Note;
use crate::model::words::{fold, quoted};
use crate::model::{Capacity, Os, Place, Region, Tenancy, TypeName, ZoneKind, ZoneRef};
use crate::request::quantity::number;
use crate::request::{Lot, MachineCaveat, Machines, MonthlyHours, Stage, Subject, Unpriced};

pub type Sink<'a> = &'a mut dyn FnMut(Machines) -> Result<()>;

/// AWS's counts are 32-bit numbers.
const MAX_COUNT: f64 = u32::MAX as f64;

#[derive(Clone)]
pub struct Description {
    pub subject: Subject,
    pub tags: BTreeMap<String, String>,
    pub region: Option<Region>,
    /// The EKS cluster that a node group says it belongs to.
    pub cluster: Option<String>,
    pub zones: Vec<ZoneRef>,
    pub os: Option<Os>,
    pub tenancy: Option<Tenancy>,
    pub capacity: Option<Capacity>,
    pub caveats: Vec<MachineCaveat>,
    pub notes: Vec<Note>,
    pub hours: MonthlyHours,
    pub stage: Stage,
    unpriced: Option<Unpriced>,
}

impl Description {
    pub fn new(kind: &str, name: Option<String>) -> Self {
        Self {
            subject: Subject {
                kind: kind.into(),
                name,
                namespace: None,
                sized_by: None,
            },
            tags: BTreeMap::new(),
            region: None,
            cluster: None,
            zones: Vec::new(),
            os: None,
            tenancy: None,
            capacity: None,
            caveats: Vec::new(),
            notes: Vec::new(),
            hours: MonthlyHours::ALWAYS,
            stage: Stage::Current,
            unpriced: None,
        }
    }

    /// The first reason stands.
    pub fn has_no_price(&mut self, reason: Unpriced) {
        self.unpriced.get_or_insert(reason);
    }

    pub fn note(&mut self, caveat: MachineCaveat) {
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
            self.add_note(caveat.into());
        }
    }

    pub fn add_note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn tag(&self, key: &str) -> Option<&str> {
        let value = self.tags.get(key).map(String::as_str);
        value.filter(|value| !value.is_empty())
    }

    /// Takes a mapping, or AWS's list of keys and values.
    pub fn add_tags(&mut self, tags: &Field) -> Result<()> {
        if !tags.value.is_array() {
            for (key, value) in tags.fields()? {
                self.add_tag(key, value.value);
            }
            return Ok(());
        }
        for tag in tags.value.as_array().into_iter().flatten() {
            let part = |upper, lower| tag.get(upper).unwrap_or(&tag[lower]);
            if let Some(key) = part("Key", "key").as_str() {
                self.add_tag(key, part("Value", "value"));
            }
        }
        Ok(())
    }

    /// A value that is no scalar is one of CloudFormation's functions.
    fn add_tag(&mut self, key: &str, value: &serde_json::Value) {
        if let Ok(Some(text)) = Field::absent().with_value(value).text() {
            self.tags.insert(key.into(), text);
        }
    }

    pub fn set_region(&mut self, code: &str) -> Result<()> {
        match Place::parse(code)? {
            Place::Region(region) => self.region = Some(region),
            Place::Edge => self.set_zones(&[code])?,
        }
        Ok(())
    }

    /// A group is priced in its ordinary zones, if it has any.
    pub fn set_zones(&mut self, codes: &[impl AsRef<str>]) -> Result<()> {
        let zones = codes.iter().map(|code| ZoneRef::parse(code.as_ref()));
        let mut zones: Vec<ZoneRef> = zones.collect::<Result<_>>()?;
        zones.sort_unstable();
        zones.dedup();
        let Some(first) = zones.first() else {
            return Ok(());
        };
        self.region = zones
            .iter()
            .find_map(ZoneRef::region)
            .or(self.region.take());
        let is_ordinary = |zone: &ZoneRef| zone.kind() == ZoneKind::Availability;
        if zones.iter().any(is_ordinary) {
            zones.retain(is_ordinary);
        } else {
            self.has_no_price(Unpriced::EdgeZone(first.as_str().into()));
        }
        self.zones = zones;
        Ok(())
    }

    pub fn set_zone(&mut self, code: &str) -> Result<()> {
        self.set_zones(&[code])
    }

    pub fn set_tenancy(&mut self, word: &str) -> Result<()> {
        match fold(word).as_str() {
            "default" => self.tenancy = Some(Tenancy::Shared),
            "host" | "dedicatedhost" => self.has_no_price(Unpriced::DedicatedHost),
            _ => self.tenancy = Some(Tenancy::parse(word)?),
        }
        Ok(())
    }

    /// Takes EC2's lifecycles and market types, and the capacity types of EKS, Karpenter and KIP.
    pub fn set_lifecycle(&mut self, word: &str) {
        self.capacity = capacity_of(word);
        match fold(word).as_str() {
            _ if self.capacity.is_some() => {}
            "capacityblock" => self.has_no_price(Unpriced::CapacityBlock),
            _ => self.has_no_price(Unpriced::Lifecycle(word.into())),
        }
    }

    pub fn set_operation(&mut self, operation: &str) {
        self.os = Os::of_operation(operation);
        if self.os.is_none() {
            self.has_no_price(Unpriced::UsageOperation(operation.into()));
        }
    }

    pub fn machines(mut self, instance_type: Option<TypeName>, count: Option<u64>) -> Machines {
        let capacity = self.capacity;
        let lot = match (self.unpriced.take(), instance_type, count) {
            (None, Some(instance_type), Some(count)) => Lot::Fixed {
                instance_type,
                count,
                capacity,
            },
            (reason, instance_type, count) => Lot::Unpriced {
                reason: reason.unwrap_or(match instance_type {
                    Some(_) => Unpriced::NoCount,
                    None => Unpriced::NoType,
                }),
                instance_type,
                count,
                capacity,
            },
        };
        self.with_lot(lot)
    }

    pub fn may_have_price(&self) -> bool {
        self.unpriced.is_none()
    }

    pub fn with_lot(self, lot: Lot) -> Machines {
        Machines {
            subject: self.subject,
            tags: self.tags,
            region: self.region,
            zones: self.zones,
            os: self.os,
            tenancy: self.tenancy,
            lot,
            caveats: self.caveats,
            notes: self.notes,
            hours: self.hours,
            stage: self.stage,
        }
    }
}

pub fn capacity_of(word: &str) -> Option<Capacity> {
    match fold(word).as_str() {
        // The console and kops say `normal`.
        "ondemand" | "normal" => Some(Capacity::OnDemand),
        "spot" | "ec2spot" => Some(Capacity::Spot),
        _ => None,
    }
}

/// As [`Node::parse`], for a field that AWS and Terraform leave empty where it is not set.
pub fn stated<T>(field: &Field, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    match field.is_empty() {
        true => Ok(None),
        false => field.parse(parse),
    }
}

pub fn whole_number(text: &str) -> Result<u64> {
    match number(text) {
        Ok(amount) if amount.fract() == 0.0 && (0.0..=MAX_COUNT).contains(&amount) => {
            Ok(amount as u64)
        }
        _ => bail!(
            "{} is not a whole number from 0 to {MAX_COUNT}",
            quoted(text)
        ),
    }
}
