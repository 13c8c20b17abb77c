//! The columns that a table shows because the request filters or sorts on them.

use itertools::Itertools;

use crate::model::Attribute;
use crate::request::{Field, Label, MatchKey, Need, Origin, Request, Rules, Test};

impl Request {
    /// Makes a table show what was filtered or sorted on. Call it before binding, which replaces the
    /// user's SQL by the names that it admits.
    pub fn follow_question(&mut self) {
        self.follow(|origin| !matches!(origin, Origin::Rule(_) | Origin::Default { .. }));
    }

    /// Makes the request fill one row of a table, whose columns follow the settings that all share.
    pub fn share_a_table(&mut self) {
        self.listing.columns.is_one_row = true;
        // The row counts the types of a set, so a set is listed whole.
        if !self.lists_all() {
            self.listing.limit = Some(1);
        }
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
        if need.zone_rules().any(|rule| counts(&rule.origin)) {
            fields.push(MatchKey::Zones.into());
        }
        if need.max_interruption_percent.is_some() {
            fields.push(MatchKey::Interruption.into());
        }
        let columns = &mut self.listing.columns;
        columns.compares_capacities = true;
        columns.asked = fields.into_iter().unique().collect();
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
