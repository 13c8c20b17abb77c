//! What every source says of a machine besides its type, from the words that they share.

use std::collections::BTreeMap;

use super::extra::{Address, Extra};
use super::unpriced::Unpriced;
use crate::error::{Result, bail};
use crate::input::document::{Field, function};
use crate::model::note::Note;
use crate::model::words::{fold, quoted};
use crate::model::{
    Capacity, Expense, HOURS_PER_MONTH, Os, Place, Region, Tenancy, ZoneKind, ZoneRef,
};
use crate::request::Subject;
use crate::request::quantity::number;

/// It has the value `auto` on the nodes of EKS Auto Mode.
pub const AUTO_MODE_LABEL: &str = "eks.amazonaws.com/compute-type";

/// AWS's counts are 32-bit numbers.
const MAX_COUNT: f64 = u32::MAX as f64;

/// A field that is `None` or empty is one that the input does not state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Description {
    pub tool: Tool,
    pub stage: Stage,
    /// The name is one that like machines share, such as their group's. It is never an id.
    pub subject: Subject,
    /// AWS's tags, Kubernetes' labels, or a table's other columns.
    pub tags: BTreeMap<String, String>,
    pub region: Option<Region>,
    /// The EKS cluster that a node group says it belongs to.
    pub cluster: Option<String>,
    /// A running machine's one zone, or those that a group may use.
    pub zones: Vec<ZoneRef>,
    pub os: Option<Os>,
    pub tenancy: Option<Tenancy>,
    pub capacity: Option<Capacity>,
    pub hours: MonthlyHours,
    /// The volumes of each machine, but for those that have records of their own.
    pub disks: Option<Vec<Extra>>,
    /// Whether each machine has a public address that has no record of its own.
    pub has_public_address: Option<bool>,
    /// What the price assumes or leaves out. The messages do not name the machines.
    pub notes: Vec<Note>,
    pub unpriced: Option<Unpriced>,
    /// A hash of the resource, which shows a change where no price does.
    pub digest: u64,
}

/// Where a description comes from. Of two that agree on a machine, the earlier here is the fuller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    AwsCli,
    Kubernetes,
    Table,
    Terraform,
    CloudFormation,
    Eksctl,
    /// The short list of instances inside an Auto Scaling group.
    GroupListing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Outside any Terraform plan, and so there both before and after one.
    Current,
    /// What a plan starts from.
    Prior,
    /// What a plan leaves.
    Planned,
}

/// How long a machine runs in a month.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MonthlyHours {
    milliseconds: u32,
}

impl MonthlyHours {
    const MILLISECONDS_AN_HOUR: f64 = 3_600_000.0;
    pub const ALWAYS: Self = Self::new(HOURS_PER_MONTH);

    pub const fn new(hours: f64) -> Self {
        let milliseconds = (hours * Self::MILLISECONDS_AN_HOUR).round() as u32;
        Self { milliseconds }
    }

    pub fn hours(self) -> f64 {
        f64::from(self.milliseconds) / Self::MILLISECONDS_AN_HOUR
    }

    /// The part of a whole month's expense that falls on these hours.
    pub fn share_of(self, monthly: Expense) -> Expense {
        if self == Self::ALWAYS {
            return monthly;
        }
        monthly.share(self.hours() / HOURS_PER_MONTH)
    }
}

impl Description {
    pub fn new(tool: Tool, kind: &str, name: Option<String>) -> Self {
        Self {
            tool,
            stage: Stage::Current,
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
            hours: MonthlyHours::ALWAYS,
            disks: None,
            has_public_address: None,
            notes: Vec::new(),
            unpriced: None,
            digest: 0,
        }
    }

    /// The first reason stands.
    pub fn has_no_price(&mut self, reason: Unpriced) {
        self.unpriced.get_or_insert(reason);
    }

    /// What each machine of this type pays for besides itself.
    pub fn extras(&self, instance_type: Option<&str>) -> Vec<Extra> {
        let mut extras = self.disks.clone().unwrap_or_default();
        if self.has_public_address == Some(true) {
            extras.push(Extra::Address(Address::InUse));
        }
        if self.tag(AUTO_MODE_LABEL) == Some("auto") {
            extras.extend(instance_type.map(|name| Extra::AutoMode(name.into())));
        }
        extras
    }

    /// Takes the region and the tags that it lacks.
    pub fn inherit(&mut self, other: &Self) {
        self.region = self.region.take().or(other.region.clone());
        for (key, value) in &other.tags {
            self.tags
                .entry(key.clone())
                .or_insert_with(|| value.clone());
        }
    }

    /// Takes the disks and the address of a launch, unless it shows its own.
    pub fn inherit_launch(&mut self, other: &Self) {
        self.disks = self.disks.take().or(other.disks.clone());
        self.has_public_address = self.has_public_address.or(other.has_public_address);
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

    /// The key as it is written wins over the same in another letter case.
    pub fn tag_in_any_case(&self, key: &str) -> Option<&String> {
        let mut tags = self.tags.iter();
        let alike = tags.find(|(own, _)| own.eq_ignore_ascii_case(key));
        self.tags.get(key).or(alike.map(|(_, value)| value))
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

    /// Those of a resource, under any of the names that AWS's tools have for them.
    pub fn add_tags_of(&mut self, resource: &Field) -> Result<()> {
        for key in ["Tags", "TagsAll", "Tag", "Labels"] {
            let tags = resource.find(key);
            if function(tags.value).is_none() {
                self.add_tags(&tags)?;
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
}

/// Whether two records say the same, wherever both say anything.
pub fn may_agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one == other || one.is_none() || other.is_none()
}

pub fn capacity_of(word: &str) -> Option<Capacity> {
    match fold(word).as_str() {
        // The console and kops say `normal`.
        "ondemand" | "normal" => Some(Capacity::OnDemand),
        "spot" | "ec2spot" => Some(Capacity::Spot),
        _ => None,
    }
}

/// As [`Field::parse`], for a field that AWS and Terraform leave empty where it is not set.
pub fn stated<T>(field: &Field, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    if field.is_empty() {
        return Ok(None);
    }
    field.parse(parse)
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
