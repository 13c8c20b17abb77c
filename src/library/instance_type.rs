//! One type's attributes.

use crate::model::{Arch, Attribute, Hardware, Value};

/// What the catalog knows of an instance type. `None` is unknown, or not applicable.
///
/// ```
/// # use ec2db::{Arch, Catalog, Value};
/// let g5 = Catalog::baked_in()?.instance_type("g5.xlarge")?;
/// assert_eq!((g5.vcpus(), g5.arch()), (Some(4), Some(Arch::X86_64)));
/// assert_eq!(g5.attribute("gpu_model"), Some(&Value::Text("a10g".into())));
/// # Ok::<(), ec2db::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct InstanceType {
    pub(super) name: String,
    pub(super) hardware: Hardware,
}

impl InstanceType {
    /// Such as `m5.large`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its processor runs.
    pub fn arch(&self) -> Option<Arch> {
        match self.hardware.get(Attribute::Arch)? {
            Value::Text(arch) => Arch::parse(arch).ok(),
            _ => None,
        }
    }

    /// Default vCPUs.
    pub fn vcpus(&self) -> Option<u32> {
        Some(self.hardware.number(Attribute::Vcpus)? as u32)
    }

    /// Advertised memory.
    pub fn memory_mib(&self) -> Option<u64> {
        Some(self.hardware.number(Attribute::MemoryMib)? as u64)
    }

    /// 0.125 is a share of a GPU.
    pub fn gpus(&self) -> Option<f64> {
        self.hardware.number(Attribute::Gpus)
    }

    /// Any attribute, by its column in the `instance_types` view.
    pub fn attribute(&self, column: &str) -> Option<&Value> {
        self.hardware.get(Attribute::public(column)?)
    }

    /// Every attribute that has a value, with its column's name.
    pub fn attributes(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let public = Attribute::all().filter(|attribute| attribute.is_public());
        public.filter_map(|attribute| Some((attribute.column(), self.hardware.get(attribute)?)))
    }
}
