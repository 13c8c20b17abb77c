//! The wording of an analysis' remarks.

use crate::error::Spelling;
use crate::inspect::Remark;
use crate::model::Refresh;
use crate::model::words::some_of;

impl Remark {
    pub fn worded(&self, spelling: Spelling) -> String {
        match self {
            Self::Undescribed { instance_type } => format!(
                "the catalog does not describe {instance_type}; \
                 `ec2db update` loads its attributes"
            ),
            Self::NeverPriced {
                instance_type,
                os,
                capacity,
                regions,
            } => {
                let market = capacity.map_or(os.to_string(), |capacity| format!("{os} {capacity}"));
                let place = some_of(regions);
                let refresh = Refresh::of(regions.iter().map(String::as_str), *os);
                format!(
                    "the catalog has no {market} price of {instance_type} in {place}; \
                     `{refresh}` loads today's"
                )
            }
            Self::CommitmentsNotLoaded(refresh) => format!(
                "no Savings Plans or Reserved terms are loaded for {} in {}; \
                 `{refresh}` loads them",
                refresh.os,
                some_of(&refresh.regions)
            ),
            Self::Uncommitted {
                instance_types,
                refresh,
            } => format!(
                "no loaded Savings Plan or Reserved term covers {} in {}; \
                 `{refresh}` loads all that AWS sells",
                some_of(instance_types),
                some_of(&refresh.regions)
            ),
            Self::HostNotLoaded(refresh) => format!(
                "a Mac is sold only as a Dedicated Host, and no price for it is loaded in {}; \
                 `{refresh}` loads those that AWS lists",
                some_of(&refresh.regions)
            ),
            Self::ZonesNotCompared(zones) => format!(
                "offerings are not compared in {}: only one side has any there",
                some_of(zones)
            ),
            Self::RanWith(parameters) => {
                let given = parameters
                    .iter()
                    .map(|(name, value)| format!("{name}={value}"));
                let given = Vec::from_iter(given).join(", ");
                format!("ran with {given}; {} changes that", spelling.of("param"))
            }
            Self::NoRows => "no rows; `ec2db info` shows what the catalog holds".into(),
        }
    }
}

pub fn worded(remarks: &[Remark], spelling: Spelling) -> Vec<String> {
    remarks
        .iter()
        .map(|remark| remark.worded(spelling))
        .collect()
}
