//! Naming a condition as its author wrote it.

use crate::model::voice::Voice;
use crate::request::{Origin, Rule};

impl Voice {
    pub fn origin(self, origin: &Origin) -> String {
        let asked = match origin {
            Origin::Setting { value: asked, .. } | Origin::Field { asked, .. } => asked.clone(),
            Origin::Model {
                instance_type,
                attribute,
                ..
            } => format!("{instance_type} ({})", attribute.meaning()),
            Origin::Resource { amount, .. } => format!("{amount} (the pod's total)"),
            Origin::Default { value, .. } => format!("{value} (the default)"),
            Origin::Rule(_) => String::new(),
        };
        match asked.is_empty() {
            true => self.origin_name(origin),
            false => format!("{} {asked}", self.origin_name(origin)),
        }
    }

    pub fn origin_name(self, origin: &Origin) -> String {
        match origin {
            Origin::Setting { name, .. } | Origin::Model { setting: name, .. } => {
                self.setting(name)
            }
            Origin::Field { name, .. } | Origin::Resource { name, .. } => name.clone(),
            Origin::Default { field, .. } => field.to_string(),
            Origin::Rule(rule) => rule_name(*rule).into(),
        }
    }

    pub fn origins(self, origins: &[Origin], conjunction: &str) -> String {
        let names: Vec<String> = origins.iter().map(|origin| self.origin(origin)).collect();
        names.join(&format!(" {conjunction} "))
    }
}

fn rule_name(rule: Rule) -> &'static str {
    match rule {
        Rule::AssumedArch => "the default architecture, amd64",
        Rule::AutoModeSizes => "EKS Auto Mode's rule against the smallest sizes",
        Rule::FlexibleMemory => "a flexible set's bounds on memory",
        Rule::FlexibleTypes => "a flexible set's rule of C, M and R types without metal",
        Rule::FlexibleVcpus => "a flexible set's vCPU count",
        Rule::GroupTypes => "the list of types",
        Rule::GroupZones => "the group's choice of zones",
        Rule::KarpenterCapacity => "Karpenter's capacity types",
        Rule::LimitRange => "the LimitRange's default",
        Rule::TypeAnnotation => "pod.elotl.co/instance-type",
        Rule::DefaultType => "the default type",
        Rule::KipExclusions => "KIP's rule against t1 and Macs",
        Rule::KarpenterExclusions => "Karpenter's rule against Macs",
        Rule::MacsOnRequest => "the rule that a Mac must be asked for",
        Rule::SpotUsageClass => "the spot usage class",
        Rule::StandardQuota => "the Standard quota",
        Rule::WindowsOnX86 => "Windows' need for x86",
    }
}
