//! Who asked for a condition, so that an explanation can name it and a relaxation can drop it.

use crate::error::Error;
use crate::model::Attribute;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    AssumedArch,
    AutoModeSizes,
    DefaultType,
    FlexibleMemory,
    FlexibleTypes,
    FlexibleVcpus,
    GroupTypes,
    GroupZones,
    KarpenterCapacity,
    LimitRange,
    MacsOnRequest,
    TypeAnnotation,
    KipExclusions,
    KarpenterExclusions,
    SpotUsageClass,
    StandardQuota,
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

    /// A slip in a setting is an error, while a document may well name what this catalog lacks.
    pub fn is_setting(&self) -> bool {
        matches!(self, Self::Setting { .. } | Self::Model { .. })
    }

    /// Puts this origin's name in front of an error that it caused.
    pub fn blame(&self, error: Error) -> Error {
        match self {
            Self::Setting { name, .. } | Self::Model { setting: name, .. } => {
                error.at_setting(name)
            }
            Self::Field { name, .. } | Self::Resource { name, .. } => error.at(name),
            Self::Default { field, .. } => error.at(field),
            Self::Rule(_) => error,
        }
    }
}
