//! The wording of a plan's notes.

use super::page::hourly_sum;
use super::reasons::amount;
use crate::input::cluster::{DEFAULT_VOLUME_GIB, Unhonoured};
use crate::model::Resource;
use crate::model::voice::Voice;
use crate::model::words::{count, some_of};
use crate::output::escape::db_flag;
use crate::output::monthly;
use crate::plan::{Dimension, PlanNote};
use crate::select::Note;

impl Voice {
    pub(super) fn plan_notes(self, notes: &[PlanNote]) -> Vec<String> {
        notes.iter().map(|note| self.plan_note(note)).collect()
    }

    fn plan_note(self, note: &PlanNote) -> String {
        let setting = |name| self.0.of(name);
        match note {
            PlanNote::Input(note) => note.clone().spelled(self.0).message,
            PlanNote::Offers { about: None, note } => self.selectors_note(note),
            PlanNote::Offers {
                about: Some(about),
                note,
            } => format!("{about}: {}", self.selectors_note(note)),
            PlanNote::Unhonoured { what, objects } => {
                let (field, why) = unhonoured(what);
                format!("{}: {field} is not honoured: {why}", some_of(objects))
            }
            PlanNote::AssumedLabels(labels) => format!(
                "pods select labels that nothing in the input gives a node, so their nodes are \
                 assumed to get them: {}; add your NodePools",
                some_of(labels)
            ),
            PlanNote::AboveLimit {
                pool,
                resource,
                limit,
                planned,
            } => {
                let dimension = Dimension::of(resource).unwrap_or(Dimension::Pods);
                format!(
                    "NodePool {pool}: its limits are not honoured: the plan takes {} of {}, and \
                     they allow {}; raise them, or pods will go to another pool or stay pending",
                    amount(dimension, *planned),
                    resource.name(),
                    amount(dimension, *limit)
                )
            }
            PlanNote::ShortOfAddresses(types) => format!(
                "maxPods puts more pods on {} than the VPC CNI has addresses for; that needs {} \
                 or another network plugin",
                some_of(types),
                setting("prefix-delegation")
            ),
            PlanNote::TooFewNodes { wanted, planned } => format!(
                "{} asks for {wanted}, but only {planned} can be had",
                setting("min-nodes")
            ),
            PlanNote::StrictFailed => format!(
                "{} fails: the plan falls short of what the input requires",
                setting("strict")
            ),

            PlanNote::NoPods => "the input has no pods that need a node of their own".into(),
            PlanNote::ChosenZones(zones) => format!(
                "some pods have rules by zone, so the cluster is planned in {}; give your own \
                 with {}",
                zones.join(", "),
                setting("zones")
            ),
            PlanNote::EmptyNodes(nodes) => format!(
                "{} leaves {} empty, but for any DaemonSets; a topology spread by host would \
                 put pods on more nodes",
                setting("min-nodes"),
                count(*nodes, "node")
            ),
            PlanNote::EksDaemonsMissing { names, tight_nodes } => format!(
                "EKS also runs {} on every node, and there is no room for that on {tight_nodes} of \
                 these; {} plans with them",
                names.join(" and "),
                setting("eks-daemons")
            ),
            PlanNote::SpotAtOnDemand(types) => format!(
                "the total has the on-demand price for the spot nodes of {}",
                some_of(types)
            ),
            PlanNote::OnXen(types) => format!(
                "the plan has types of AWS's oldest generations, {}; `{} nitro` avoids them",
                some_of(types),
                setting("hypervisor")
            ),
            PlanNote::EksDaemonsAdded(names) => format!(
                "the use of each node includes {}, which its pods do not list",
                names.join(" and ")
            ),
            PlanNote::IdleDaemons(daemons) => {
                format!("no node of the plan matches {}", some_of(daemons))
            }
            PlanNote::NoRequest { resource, objects } => {
                let name = if *resource == Resource::Cpu {
                    "CPU"
                } else {
                    "memory"
                };
                format!(
                    "no {name} is planned for pods that request none, so their nodes may be too \
                     small: {}",
                    some_of(objects)
                )
            }
            PlanNote::BoundVolumes(objects) => format!(
                "an EBS volume keeps its pod in one zone, which the input does not show: {}",
                some_of(objects)
            ),
            PlanNote::LargerVolume { gib } => format!(
                "ephemeral-storage needs root volumes of up to {gib} GiB, and the default is \
                 {DEFAULT_VOLUME_GIB}; volumes are not in the cost"
            ),
            PlanNote::OnlyOnArm(objects) => format!(
                "only arm64 nodes match these, so their images must run on it: {}",
                some_of(objects)
            ),
            PlanNote::PaysCredits(types) => format!(
                "the cost of {} includes CPU credits, as if all requested CPU ran all the time; \
                 `{} burstable` avoids such types",
                some_of(types),
                setting("without")
            ),
            PlanNote::AtOnDemand(types) => format!(
                "the commitment has no rate for {}, so the on-demand price applies",
                some_of(types)
            ),
            PlanNote::OtherQuota(types) => format!(
                "a new account has no vCPU quota for {}; `{} standard` avoids such types",
                some_of(types),
                setting("quota")
            ),
            PlanNote::UnpricedTypes(refresh) => format!(
                "some types that the region offers have no price in the catalog, and are not \
                 considered; `{refresh}` loads them"
            ),
            PlanNote::AutoModeFee => "EKS Auto Mode adds a fee that is not in the cost".into(),
            PlanNote::CheaperOnArm {
                hourly: cost,
                saving_percent,
            } => format!(
                "if the images run on arm64, `{} arm64` saves {saving_percent}%: {} an hour, {} a \
                 month",
                setting("arch"),
                hourly_sum(cost.to_f64()),
                monthly(cost.to_f64())
            ),
            PlanNote::Today(note) => format!("today's cost of {}", self.bill_note(note)),
            PlanNote::UnpricedToday(nodes) => format!(
                "today's cost lacks {} without a price; `ec2db cost` says why",
                count(*nodes, "node")
            ),
            PlanNote::MixedPlatforms(objects) => format!(
                "the scheduler may also put these on the plan's arm64 or Windows nodes; give them \
                 a nodeSelector, or taint those nodes: {}",
                some_of(objects)
            ),
        }
    }

    /// As `select` words it, unless that points to what a plan cannot do.
    pub(super) fn selectors_note(self, note: &Note) -> String {
        let Note::OnlyUnpriced(fitting) = note else {
            return self.note(note);
        };
        let file = fitting.catalog_file.as_deref().map(db_flag);
        format!(
            "the catalog has no price for the types that would do, such as {}; `{}{}` loads them",
            some_of(&fitting.smallest),
            fitting.refresh,
            file.unwrap_or_default()
        )
    }
}

/// What it is called, and what follows from leaving it out.
fn unhonoured(what: &Unhonoured) -> (String, &'static str) {
    use Unhonoured::*;
    let by_node_or_zone = "only nodes and zones are told apart";
    let (field, why) = match what {
        AntiAffinityBy(key) => return (format!("podAntiAffinity by {key}"), by_node_or_zone),
        SpreadBy(key) => return (format!("the topology spread by {key}"), by_node_or_zone),
        UnknownResource(name) => (
            name.as_str(),
            "the catalog does not know which types have it",
        ),
        HugePages(name) => (
            name.as_str(),
            "it counts as memory, and nodes must be set up for it",
        ),
        HardwareLabel(label) => (
            label.as_str(),
            "the catalog does not know which types get it",
        ),
        KubeletExpression(path) => (path.as_str(), "it is an expression, so the default applies"),
        PodAffinity => (
            "required podAffinity",
            "pods that belong together may be apart",
        ),
        NamedNode => (
            "the choice of a node by its name",
            "a plan has only new nodes",
        ),
        RuntimeClass => (
            "runtimeClassName",
            "the class may add selectors and overhead",
        ),
        DeviceClaims => (
            "resourceClaims",
            "the catalog does not know the cluster's devices",
        ),
        KipAnnotation => ("KIP's annotation", "give nodes a nodeSelector instead"),
        PodEniCount => (
            "the count of vpc.amazonaws.com/pod-eni",
            "these types have such interfaces, but EC2 does not say how many",
        ),
        NamespaceSelector => (
            "namespaceSelector",
            "it may miss namespaces whose labels are not in the input; add the Namespace objects",
        ),
        Zones => (
            "the rule on zones",
            "the catalog lacks this region's; `ec2db update` loads them, with credentials",
        ),
        ZoneRuleOnDaemons => ("the rule by zone", "it involves the pods of a DaemonSet"),
        DaemonClash => (
            "the host port or anti-affinity",
            "these DaemonSets exclude each other, and match the same nodes",
        ),
        MinValues => (
            "minValues",
            "each node has one type, and Karpenter may pack less tightly",
        ),
        StaticReplicas => ("replicas", "the pool gets the nodes that its pods need"),
        LabelChoices => (
            "the choice of labels",
            "only the first combinations are tried",
        ),
    };
    (field.into(), why)
}
