//! What a machine must be, and where it must launch.

use strum::{IntoStaticStr, VariantArray};

use super::condition::{Conditions, Constraint, Label, PlaceRule};
use super::origin::Origin;
use crate::model::{Attribute, Capacity};

/// Holds what was asked, and nothing that follows from it: the engine works that out afresh when
/// a condition is dropped.
#[derive(Clone, Debug, Default)]
pub struct Need {
    /// Empty leaves the choice to the conditions, and then to the default.
    pub regions: Vec<String>,
    /// What every match must meet.
    pub common: Conditions,
    /// Where there are any, a match must also meet one of these.
    pub alternatives: Vec<Conditions>,
    /// The steady CPU loads that were asked for. Only the largest is charged.
    pub loads: Vec<Load>,
    /// The type whose size and architecture are the starting point.
    pub like: Option<String>,
    pub unavailable: Vec<Pool>,
    pub max_interruption_percent: Option<f64>,
    /// Each of these that is no match gets its reason.
    pub named_types: Vec<NamedType>,
    pub min_values: Vec<MinValues>,
    pub rules: Rules,
    /// In place of KIP's own default, for a pod that asks for no resources.
    pub default_type: Option<String>,
    /// A pod that gets the default type if none of its resources is asked for.
    pub takes_default_type: bool,
    /// Images are built for amd64 unless a pod says otherwise.
    pub assumes_amd64: bool,
    /// All of a group's types must share an architecture.
    pub boots_one_image: bool,
    /// A bare size means just that, and not "at least".
    pub is_exact: bool,
    /// Only types that can stand in for the cheapest ordinary one.
    pub is_flexible: bool,
    pub is_allocatable: bool,
    pub has_prefix_delegation: bool,
    pub takes_any_zone: bool,
    pub admits_unconfirmed: bool,
    /// Where the catalog has no spot prices, on-demand ones stand in, as they do for any document.
    pub admits_spot_stand_ins: bool,
}

impl Need {
    pub fn all_conditions(&self) -> impl Iterator<Item = &Conditions> {
        std::iter::once(&self.common).chain(&self.alternatives)
    }

    pub fn all_conditions_mut(&mut self) -> impl Iterator<Item = &mut Conditions> {
        std::iter::once(&mut self.common).chain(&mut self.alternatives)
    }

    pub fn constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.all_conditions()
            .flat_map(|conditions| &conditions.constraints)
    }

    pub fn zone_rules(&self) -> impl Iterator<Item = &PlaceRule> {
        self.all_conditions().flat_map(|it| &it.zones)
    }

    pub fn constrains(&self, attribute: Attribute) -> bool {
        self.all_conditions()
            .any(|conditions| conditions.constrains(attribute))
    }

    pub fn load_millicores(&self) -> i64 {
        self.loads
            .iter()
            .map(|load| load.millicores)
            .max()
            .unwrap_or(0)
    }
}

/// CPU that runs all the time, which is what burstable types charge for.
#[derive(Clone, Debug)]
pub struct Load {
    pub origin: Origin,
    pub millicores: i64,
}

/// A type that the input names in full. It may be mistyped.
#[derive(Clone, Debug)]
pub struct NamedType {
    pub origin: Origin,
    pub name: String,
}

/// Offers that just failed to launch. `None` stands for all.
#[derive(Clone, Debug)]
pub struct Pool {
    pub glob: String,
    pub zone: Option<String>,
    pub capacity: Option<Capacity>,
}

/// How a pod is sized.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Rules {
    #[default]
    Kip,
    Kubernetes,
}

/// Karpenter's demand that the matches show at least so many values of a label.
#[derive(Clone, Debug)]
pub struct MinValues {
    pub key: String,
    pub of: Spread,
    pub at_least: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Spread {
    Label(Label),
    Zones,
    Regions,
    Capacities,
    /// Every type has the same so many values.
    Fixed(usize),
}
