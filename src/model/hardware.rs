//! What a source says of one type's hardware.

use std::collections::BTreeMap;

use super::attribute::Attribute;
use super::instance::TypeName;

/// The value of an attribute.
#[derive(Clone, Debug, PartialEq, PartialOrd, derive_more::From)]
#[non_exhaustive]
pub enum Value {
    /// Whether the type has a feature.
    #[from]
    Flag(bool),
    /// A count, or an amount in the unit that the attribute's name gives.
    #[from(f64, u32)]
    Number(f64),
    /// A name, such as `nitro`.
    #[from(String, &str)]
    Text(String),
}

impl Value {
    /// A flag counts as 0 or 1, as it does in SQL.
    pub(crate) fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Flag(flag) => Some(u8::from(*flag).into()),
            Self::Text(_) => None,
        }
    }
}

/// The attributes that a source states. Any other stays as the catalog has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hardware(BTreeMap<Attribute, Option<Value>>);

impl Hardware {
    /// Every source must give a type's vCPUs and memory.
    pub fn sized(vcpus: u32, memory_bytes: i64) -> Self {
        let mut hardware = Self::default();
        hardware.set(Attribute::Vcpus, vcpus);
        hardware.set(Attribute::MemoryBytes, memory_bytes as f64);
        hardware
    }

    pub fn set(&mut self, attribute: Attribute, value: impl Into<Value>) {
        self.set_or_erase(attribute, Some(value));
    }

    /// `None` means that the source does not say, and changes nothing.
    pub fn set_if_said(&mut self, attribute: Attribute, value: Option<impl Into<Value>>) {
        if value.is_some() {
            self.set_or_erase(attribute, value);
        }
    }

    /// `None` says that the type has no such value.
    pub fn set_or_erase(&mut self, attribute: Attribute, value: Option<impl Into<Value>>) {
        self.0.insert(attribute, value.map(Into::into));
    }

    pub fn erase(&mut self, attribute: Attribute) {
        self.0.insert(attribute, None);
    }

    /// Each attribute that the source speaks of. `None` says that the type has no such value.
    pub fn stated(&self) -> impl Iterator<Item = (&Attribute, &Option<Value>)> {
        self.0.iter()
    }

    pub fn speaks_of(&self, attribute: Attribute) -> bool {
        self.0.contains_key(&attribute)
    }

    pub fn number(&self, attribute: Attribute) -> Option<f64> {
        self.get(attribute)?.as_number()
    }

    pub fn get(&self, attribute: Attribute) -> Option<&Value> {
        self.0.get(&attribute)?.as_ref()
    }
}

/// Where a type's attributes come from, least trusted first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
pub enum AttributeSource {
    PriceList,
    Kip,
    Ec2,
}

impl AttributeSource {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DescribedType {
    pub name: TypeName,
    pub source: AttributeSource,
    pub hardware: Hardware,
    pub kip_figures: Option<KipFigures>,
}

/// The values of a KIP row that our own attributes would not give back to the digit.
#[derive(Clone, Debug, PartialEq)]
pub struct KipFigures {
    pub memory_gib: f64,
    pub baseline: f64,
    pub generation: Option<String>,
    pub gpu_types: Option<BTreeMap<String, u32>>,
}
