//! What a pod or a pool requires, and a plan cannot promise.

/// Something that a pod or a pool requires, and that the plan may not give it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unhonoured {
    PodAffinity,
    /// With the topology key.
    AntiAffinityBy(String),
    SpreadBy(String),
    /// It names a node that exists already.
    NamedNode,
    RuntimeClass,
    DeviceClaims,
    KipAnnotation,
    UnknownResource(String),
    HugePages(String),
    /// A node holds several pods that each ask for an interface.
    PodEniCount,
    /// With the requirement as it is written.
    HardwareLabel(String),
    /// The labels of some namespace are not in the input.
    NamespaceSelector,
    /// The catalog does not know the region's zones.
    Zones,
    /// A rule by zone that a DaemonSet states, or that selects its pods.
    ZoneRuleOnDaemons,
    /// Two DaemonSets exclude each other.
    DaemonClash,
    MinValues,
    StaticReplicas,
    /// With the field's path.
    KubeletExpression(String),
    /// The pool leaves the choice among more sets of labels than are tried.
    LabelChoices,
}
