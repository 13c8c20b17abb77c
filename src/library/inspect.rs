//! `show`, `history`, `diff` and `info`, for programs.

use super::catalog::Catalog;
pub use super::instance_type::InstanceType;
use crate::error::Result;

impl Catalog {
    /// A type's attributes. A name that the catalog lacks is an error that suggests another.
    pub fn instance_type(&self, name: &str) -> Result<InstanceType> {
        let name = name.trim().to_lowercase();
        let hardware = self.ask(|store| {
            store.known_type(&name)?;
            store.hardware(&name)
        })?;
        Ok(InstanceType::new(name, hardware))
    }
}
