//! Who asked for a condition, so that an explanation can name it and a relaxation can drop it.

use std::fmt::{self, Display};

use crate::error::Error;
use crate::model::Attribute;
use crate::model::note::flag;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A filter: a flag, a key of a batch line, or a library's call.
    Setting {
        name: &'static str,
        value: String,
    },
    /// One attribute of the type that a setting holds up as the model.
    Model {
        setting: &'static str,
        instance_type: String,
        attribute: Attribute,
    },
    /// A field of a document, and what it asks for in the document's own terms.
    Field {
        name: String,
        asked: String,
    },
    /// What a pod needs of one resource, over all its containers.
    Resource {
        name: String,
        amount: String,
    },
    /// What a document's tool does where the field is not set.
    Default {
        field: &'static str,
        value: &'static str,
    },
    Rule(Rule),
}

/// A condition that cannot be dropped: nobody wrote it, or another would take its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum Rule {
    #[strum(serialize = "the default architecture, amd64")]
    AssumedArch,
    #[strum(serialize = "EKS Auto Mode's rule against the smallest sizes")]
    AutoModeSizes,
    #[strum(serialize = "the default type")]
    DefaultType,
    #[strum(serialize = "a flexible set's bounds on memory")]
    FlexibleMemory,
    #[strum(serialize = "a flexible set's rule of C, M and R types without metal")]
    FlexibleTypes,
    #[strum(serialize = "a flexible set's vCPU count")]
    FlexibleVcpus,
    #[strum(serialize = "the list of types")]
    GroupTypes,
    #[strum(serialize = "the group's choice of zones")]
    GroupZones,
    #[strum(serialize = "Karpenter's capacity types")]
    KarpenterCapacity,
    #[strum(serialize = "the LimitRange's default")]
    LimitRange,
    #[strum(serialize = "the rule that a Mac must be asked for")]
    MacsOnRequest,
    #[strum(serialize = "pod.elotl.co/instance-type")]
    TypeAnnotation,
    #[strum(serialize = "KIP's rule against t1 and Macs")]
    KipExclusions,
    #[strum(serialize = "Karpenter's rule against Macs")]
    KarpenterExclusions,
    #[strum(serialize = "the spot usage class")]
    SpotUsageClass,
    #[strum(serialize = "the Standard quota")]
    StandardQuota,
    #[strum(serialize = "Windows' need for x86")]
    WindowsOnX86,
}

impl Origin {
    pub fn setting(name: &'static str, value: impl Into<String>) -> Self {
        Self::Setting {
            name,
            value: value.into(),
        }
    }

    pub fn field(name: impl Into<String>, asked: impl Into<String>) -> Self {
        Self::Field {
            name: name.into(),
            asked: asked.into(),
        }
    }

    /// A typo in a setting is an error, while a document may well name what this catalog lacks.
    pub fn is_setting(&self) -> bool {
        matches!(self, Self::Setting { .. } | Self::Model { .. })
    }

    /// The setting, field or rule, without its value.
    pub fn bare_name(&self) -> &str {
        match self {
            Self::Setting { name, .. } | Self::Model { setting: name, .. } => name,
            Self::Field { name, .. } | Self::Resource { name, .. } => name,
            Self::Default { field, .. } => field,
            Self::Rule(rule) => <&str>::from(rule),
        }
    }

    /// As [`Self::bare_name`], for a note's message.
    pub fn name(&self) -> String {
        if self.is_setting() {
            return flag(self.bare_name());
        }
        self.bare_name().into()
    }

    /// Puts this origin's name in front of an error that it caused.
    pub fn blame(&self, error: Error) -> Error {
        match self {
            Self::Setting { name, .. } | Self::Model { setting: name, .. } => {
                error.at_setting(name)
            }
            Self::Rule(_) => error,
            _ => error.at(self.bare_name()),
        }
    }
}

/// The condition as its author wrote it, for a note's message.
impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())?;
        match self {
            Self::Setting { value, .. } | Self::Field { asked: value, .. } if !value.is_empty() => {
                write!(f, " {value}")
            }
            Self::Model {
                instance_type,
                attribute,
                ..
            } => {
                write!(f, " {instance_type} ({})", attribute.meaning())
            }
            Self::Resource { amount, .. } => write!(f, " {amount} (the pod's total)"),
            Self::Default { value, .. } => write!(f, " {value} (the default)"),
            _ => Ok(()),
        }
    }
}
