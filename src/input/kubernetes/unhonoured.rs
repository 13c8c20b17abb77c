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
    /// The labels of some namespace are not in the input.
    NamespaceSelector,
    MinValues,
    StaticReplicas,
    /// With the field's path.
    KubeletExpression(String),
}
