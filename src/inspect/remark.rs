//! What the reader of an analysis should know beside its result.

use crate::model::{Capacity, Os, Refresh};

#[derive(Clone, Debug, PartialEq)]
pub enum Remark {
    /// The catalog knows the type's name, and none of its attributes.
    Undescribed {
        instance_type: String,
    },
    NeverPriced {
        instance_type: String,
        os: Os,
        capacity: Option<Capacity>,
        regions: Vec<String>,
    },
    /// No type has a commitment in the regions and for the system that this would load.
    CommitmentsNotLoaded(Refresh),
    /// Other types have commitments there, and these have none.
    Uncommitted {
        instance_types: Vec<String>,
        refresh: Refresh,
    },
    /// A Mac has no price but its host's, which this would load.
    HostNotLoaded(Refresh),
    /// Only one of two catalogs has offerings in these zones.
    ZonesNotCompared(Vec<String>),
    /// The name and value of each parameter of a ready-made query.
    RanWith(Vec<(String, String)>),
    NoRows,
}
