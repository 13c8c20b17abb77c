//! Machines that an input lists one by one: instances, nodes, cells and the rows of a table.

use super::description::Description;
pub use super::ledger::{State, group_name};
use crate::model::TypeName;

#[derive(Clone)]
pub struct Instance {
    /// EC2's id, by which the same machine is known in other inputs.
    pub id: Option<String>,
    pub state: State,
    pub instance_type: Option<TypeName>,
    /// 1, except in a row of a table. `None` where the row does not say.
    pub count: Option<u64>,
    pub description: Description,
}

impl From<super::ledger::Single> for Instance {
    fn from(single: super::ledger::Single) -> Self {
        Self {
            id: single.id,
            state: single.state,
            instance_type: single.instance_type,
            count: Some(1),
            description: single.description,
        }
    }
}
