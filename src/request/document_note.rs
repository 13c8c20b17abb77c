//! What a document says that its answer does not show.

use crate::model::Resource;

#[derive(Clone, Debug, PartialEq)]
pub enum DocumentNote {
    NotApplied {
        field: String,
        why: Omission,
    },
    RepeatedKey {
        path: String,
    },
    /// A part of a file that gets no answer.
    PassedOver(Box<PassedOver>),
    /// A Kubernetes list lacks its last page.
    CutOff,

    /// KIP does not count it, and it needs more of these than the containers do.
    LargeInitContainer {
        name: String,
        needs: Vec<(Resource, i64)>,
    },
    UncountedSidecar {
        name: String,
    },
    TinyMemory {
        path: String,
    },
    TypeOverridesResources {
        instance_type: String,
    },
    LimitRangeFills {
        resource: Resource,
    },
    /// The pod asks for several, and only that a type has any is known.
    PodEniCount,

    BandwidthFromEc2 {
        key: String,
    },
    DedicatedLabel {
        requirement: String,
    },
    NotATypeName {
        key: String,
        value: String,
    },

    DefaultGroupType {
        instance_type: &'static str,
    },
    NoZones,
    /// Empty where the subnets have no names to give.
    UnplacedSubnets {
        subnets: Vec<String>,
    },
    OneOfOverrides {
        number: usize,
        total: usize,
    },
    TypesFromTemplate {
        template: String,
    },
    ParameterDefault {
        field: String,
        parameter: String,
        value: String,
    },
    /// CloudFormation settles the field when it deploys.
    Unevaluated {
        field: String,
        cause: Unfixed,
        bearing: Bearing,
    },
    BothBranches {
        field: String,
    },
    I386AsX86,
}

/// Why a field is not applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    AboutTaints,
    AboutOtherPods,
    AboutExistingNodes,
    OnlyPreferred,
    RuntimeClass,
    KipCountsContainers,
    KipNeedsGpuLimit,
    NoGpuAskedFor,
    OtherKipAnnotation,
    AnnotationOutsidePod,
    DeviceClaims,
    UnknownResource,
    HugePages,
    /// A resource that a node of any type can be set up with.
    NotOfTheType,
    FreeLabel,
    /// Something in the cluster sets the label from a node's hardware.
    HardwareLabel,
    NodeClass,
    KubeletSettings,
    PoolLimits,
    PoolResources,
    /// The document may also launch without a reservation.
    OptionalReservation,
    Reservation,
    CapacityBlock,
    Tenancy,
    DedicatedHost,
    PriceCeiling,
    LaunchTemplate,
    /// Some overrides leave their type to a template that is not in the file.
    TemplateType,
    PlacementGroup,
    Outpost,
    CpuRanking,
    ZonePlaceholder,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unfixed {
    Parameter(String),
    Function(String),
}

/// What a field decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    Types,
    Zones,
    CapacityType,
    Price,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PassedOver {
    Document {
        number: usize,
        outline: String,
    },
    Objects {
        kind: String,
        count: usize,
        names: Vec<String>,
        /// A kind that is read. It equals `kind` where the API group is another project's.
        resembles: Option<&'static str>,
    },
    ClusterWithoutGroups,
    /// A group, fleet or template whose types the file does not give.
    Untyped {
        noun: &'static str,
        name: String,
        unfixed: Option<Unfixed>,
    },
}

impl PassedOver {
    /// It may be a slip for a kind that is read.
    pub fn is_slip(&self) -> bool {
        matches!(self, Self::Objects { resembles, .. } if resembles.is_some())
    }
}

impl DocumentNote {
    pub fn not_applied(field: impl Into<String>, why: Omission) -> Self {
        let field = field.into();
        Self::NotApplied { field, why }
    }

    /// Whether the document demands something of the machine that the answer may lack.
    pub fn is_unmet_requirement(&self) -> bool {
        match self {
            Self::NotApplied { why, .. } => why.is_unmet_requirement(),
            // CPU and memory are only tight for a while; a device that is missing stays missing.
            Self::LargeInitContainer { needs, .. } => needs
                .iter()
                .any(|(resource, _)| matches!(resource, Resource::Named(_))),
            Self::Unevaluated { bearing, .. } => *bearing == Bearing::Types,
            Self::DedicatedLabel { .. } => true,
            Self::RepeatedKey { .. }
            | Self::PassedOver(_)
            | Self::CutOff
            | Self::UncountedSidecar { .. }
            | Self::TinyMemory { .. }
            | Self::TypeOverridesResources { .. }
            | Self::LimitRangeFills { .. }
            | Self::PodEniCount
            | Self::BandwidthFromEc2 { .. }
            | Self::NotATypeName { .. }
            | Self::DefaultGroupType { .. }
            | Self::NoZones
            | Self::UnplacedSubnets { .. }
            | Self::OneOfOverrides { .. }
            | Self::TypesFromTemplate { .. }
            | Self::ParameterDefault { .. }
            | Self::BothBranches { .. }
            | Self::I386AsX86 => false,
        }
    }

    /// Whether it only says that dedicated instances cost more than the prices shown.
    pub fn calls_for_dedicated_prices(&self) -> bool {
        match self {
            Self::NotApplied { why, .. } => *why == Omission::Tenancy,
            other => matches!(other, Self::DedicatedLabel { .. }),
        }
    }
}

impl From<PassedOver> for DocumentNote {
    fn from(part: PassedOver) -> Self {
        Self::PassedOver(Box::new(part))
    }
}

impl Omission {
    fn is_unmet_requirement(self) -> bool {
        match self {
            Self::KipNeedsGpuLimit
            | Self::AnnotationOutsidePod
            | Self::DeviceClaims
            | Self::UnknownResource
            | Self::HugePages
            | Self::HardwareLabel
            | Self::PoolResources
            | Self::Reservation
            | Self::CapacityBlock
            | Self::Tenancy
            | Self::DedicatedHost
            | Self::TemplateType
            | Self::Outpost
            | Self::CpuRanking => true,
            Self::AboutTaints
            | Self::AboutOtherPods
            | Self::AboutExistingNodes
            | Self::OnlyPreferred
            | Self::RuntimeClass
            | Self::KipCountsContainers
            | Self::NoGpuAskedFor
            | Self::OtherKipAnnotation
            | Self::NotOfTheType
            | Self::FreeLabel
            | Self::NodeClass
            | Self::KubeletSettings
            | Self::PoolLimits
            | Self::OptionalReservation
            | Self::PriceCeiling
            | Self::LaunchTemplate
            | Self::PlacementGroup
            | Self::ZonePlaceholder => false,
        }
    }
}
