//! Conditions on a type's attributes, on where it runs, and on how it is launched.

use regex::Regex;

use super::origin::Origin;
use super::quantity::Range;
use crate::model::{Arch, Attribute, Capacity};

/// Conditions that hold together.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub constraints: Vec<Constraint>,
    /// Each applies unless the document itself constrains the same attribute.
    pub defaults: Vec<Constraint>,
    pub regions: Vec<PlaceRule>,
    pub zones: Vec<PlaceRule>,
    /// With no rule at all, a machine is launched on demand.
    pub capacities: Vec<CapacityRule>,
}

impl Conditions {
    pub fn require(&mut self, origin: Origin, test: Test) {
        self.constraints.push(Constraint { origin, test });
    }

    pub fn require_by_default(&mut self, field: &'static str, value: &'static str, test: Test) {
        let origin = Origin::Default { field, value };
        self.defaults.push(Constraint { origin, test });
    }

    pub fn allow(&mut self, origin: Origin, allowed: &[Capacity]) {
        let allowed = allowed.to_vec();
        self.capacities.push(CapacityRule { origin, allowed });
    }

    pub fn constrains(&self, attribute: Attribute) -> bool {
        self.constraints
            .iter()
            .any(|constraint| constraint.test.attribute() == Some(attribute))
    }
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub origin: Origin,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    Between(Attribute, Range),
    /// The attribute is above zero, or it is zero.
    Has(Attribute, bool),
    OneOf(Attribute, Vec<String>),
    /// A type that has no value passes.
    NoneOf(Attribute, Vec<String>),
    /// As `OneOf`, but a KIP file's type passes where that file does not say.
    OneOfUnlessUnsaid(Attribute, Vec<String>),
    /// Globs on a text attribute.
    Matches(Attribute, Vec<String>),
    /// Names or kinds; `inferentia` covers `inferentia2`.
    Accelerator(Vec<String>),
    Accelerated(bool),
    /// Burstable by EC2's own flag, which is what Auto Scaling reads.
    FlaggedBurstable(bool),
    /// Globs on the name.
    Include(Vec<String>),
    Exclude(Vec<String>),
    /// `false` negates the test.
    Label(Label, LabelTest, bool),
    BaselineCovers {
        millicores: i64,
    },
    /// On the name; `false` negates the test.
    Regex(Regex, bool),
    /// The user's own SQL, on the columns of `instance_types`.
    Where(String),
    /// The names that a regular expression or the user's SQL turned out to admit.
    Among(Vec<String>),
}

impl Test {
    /// KIP boots whatever its file lists, so a row that names no architecture counts as amd64.
    pub fn arch(allowed: &[Arch]) -> Self {
        let names = allowed.iter().map(|arch| arch.as_str().into()).collect();
        if allowed.contains(&Arch::X86_64) {
            return Self::OneOfUnlessUnsaid(Attribute::Arch, names);
        }
        Self::OneOf(Attribute::Arch, names)
    }

    /// Whether it asks for the types that lack something.
    pub fn is_negated(&self) -> bool {
        match self {
            Self::Has(_, is_wanted)
            | Self::Accelerated(is_wanted)
            | Self::FlaggedBurstable(is_wanted)
            | Self::Label(_, _, is_wanted) => !is_wanted,
            Self::Exclude(_) => true,
            _ => false,
        }
    }

    /// The attribute that the test reads, where there is just one.
    pub fn attribute(&self) -> Option<Attribute> {
        match self {
            Self::Between(attribute, _)
            | Self::Has(attribute, _)
            | Self::OneOf(attribute, _)
            | Self::NoneOf(attribute, _)
            | Self::Matches(attribute, _)
            | Self::OneOfUnlessUnsaid(attribute, _) => Some(*attribute),
            Self::Accelerator(_) | Self::Accelerated(_) => Some(Attribute::Accelerators),
            Self::FlaggedBurstable(_) => Some(Attribute::Burstable),
            Self::BaselineCovers { .. } => Some(Attribute::BaselineVcpus),
            Self::Include(_)
            | Self::Exclude(_)
            | Self::Label(..)
            | Self::Regex(..)
            | Self::Where(_)
            | Self::Among(_) => None,
        }
    }
}

/// A column of `karpenter_labels`. It is compiled in, which is what makes it safe to put into SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub &'static str);

#[derive(Clone, Debug, PartialEq)]
pub enum LabelTest {
    In(Vec<String>),
    Between(Range),
    Exists,
}

/// A condition on regions or zones.
#[derive(Clone, Debug)]
pub struct PlaceRule {
    pub origin: Origin,
    pub quantifier: Quantifier,
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Every,
    Any,
    NoneOf,
}

#[derive(Clone, Debug)]
pub struct CapacityRule {
    pub origin: Origin,
    pub allowed: Vec<Capacity>,
}
