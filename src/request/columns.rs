//! The columns that a request names, and those that follow from its question.

use super::condition::{Label, Test};
use super::field::{Field, MatchKey};
use super::need::{Need, Rules};
use super::origin::Origin;
use super::question::Request;
use crate::error::Result;
use crate::model::Attribute;

/// What the engine looks up for each match, beside what every match has.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// In the order given.
    pub named: Vec<Field>,
    /// A table has only the named ones.
    pub replaces_usual: bool,
    /// What was sorted on, and then what was filtered on.
    pub asked: Vec<Field>,
    /// People will read the answer, so spot and on-demand stand side by side where both are known.
    pub compares_capacities: bool,
}

impl Columns {
    /// One `+` in front of any name keeps the usual columns.
    pub fn parse(names: &[String]) -> Result<Self> {
        let mut columns = Self {
            replaces_usual: !names.iter().any(|name| name.starts_with('+')),
            ..Self::default()
        };
        for name in names {
            columns.show(Field::parse(name.trim_start_matches('+'))?);
        }
        Ok(columns)
    }

    pub fn show(&mut self, field: Field) {
        if !self.named.contains(&field) {
            self.named.push(field);
        }
    }
}

impl Request {
    /// Has a table show what was filtered or sorted on. Binding forgets a part of that.
    pub fn follow_question(&mut self) {
        self.follow(|origin| !matches!(origin, Origin::Rule(_) | Origin::Default { .. }));
    }

    /// As [`Self::follow_question`], but only for what all the requests of a file share.
    pub fn follow_settings(&mut self) {
        self.follow(Origin::is_setting);
    }

    fn follow(&mut self, counts: fn(&Origin) -> bool) {
        let need = &self.need;
        let mut fields = vec![self.listing.sort.key];
        for constraint in need.constraints().filter(|it| counts(&it.origin)) {
            let attributes = constraint.test.attributes_shown().into_iter();
            let held = attributes.map(|attribute| as_held(attribute, need));
            fields.extend(held.flatten().map(Field::Attribute));
        }
        let mut zone_rules = need.all_conditions().flat_map(|it| &it.zones);
        if zone_rules.any(|rule| counts(&rule.origin)) {
            fields.push(MatchKey::Zones.into());
        }
        if need.max_interruption_percent.is_some() {
            fields.push(MatchKey::Interruption.into());
        }
        let columns = &mut self.listing.columns;
        columns.compares_capacities = true;
        for field in fields {
            if !columns.asked.contains(&field) {
                columns.asked.push(field);
            }
        }
    }
}

/// The attributes that a condition on `attribute` is really held against.
fn as_held(attribute: Attribute, need: &Need) -> Vec<Attribute> {
    use Attribute::*;
    let is_allocatable = need.is_allocatable || need.rules == Rules::Kubernetes;
    match attribute {
        Vcpus if is_allocatable => vec![Vcpus, AllocatableMillicores],
        MemoryMib if is_allocatable => vec![MemoryMib, AllocatableMemoryMib],
        MaxPods if need.has_prefix_delegation => vec![MaxPodsWithPrefixes],
        other => vec![other],
    }
}

impl Test {
    /// The attributes that tell a reader how a type passes.
    pub fn attributes_shown(&self) -> Vec<Attribute> {
        match self {
            Self::Where(sql) => {
                let words = sql.split(|c: char| !c.is_alphanumeric() && c != '_');
                let column = |word: &str| Attribute::public(&word.to_lowercase());
                words.filter_map(column).collect()
            }
            Self::Label(label, ..) => Vec::from_iter(label.attribute()),
            Self::Accelerator(_) => vec![Attribute::Accelerator],
            other => Vec::from_iter(other.attribute().map(Attribute::as_shown)),
        }
    }
}

impl Label {
    /// The attribute that Karpenter derives the label from.
    fn attribute(self) -> Option<Attribute> {
        use Attribute::*;
        Some(match self.0 {
            "capability_flex" => Flex,
            "cpu" => Vcpus,
            "memory" => MemoryMib,
            "cpu_manufacturer" => CpuMaker,
            "cpu_sustained_clock_speed_mhz" => ClockMhz,
            "encryption_in_transit_supported" => EncryptionInTransit,
            "local_nvme" => LocalStorageGb,
            "ebs_bandwidth" => EbsMaxMbps,
            "network_bandwidth" => NetworkGbps,
            "gpu_name" => GpuModel,
            "gpu_manufacturer" => GpuMaker,
            "gpu_count" => Gpus,
            "gpu_memory" => GpuMemoryMib,
            "accelerator_name" => Accelerator,
            "accelerator_manufacturer" => AcceleratorMaker,
            "accelerator_count" => Accelerators,
            "nitro_sandbox" => Enclaves,
            same => return Attribute::public(same),
        })
    }
}
