//! The codes of a plan's notes, and the wording of those that take more than a sentence to build.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::page::hourly_and_monthly;
use crate::input::cluster::Unhonoured;
use crate::model::Money;
use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::some_of;
use crate::select::notes::{CHEAPER_ON_ARM, NOTHING_FITS, ONLY_UNPRICED};

codes! {
    // What the plan falls short of.
    NOT_HONOURED = Code::shortfall("not-honoured", "A plan does not follow a field of a pod or a pool");
    ASSUMED_LABELS = Code::shortfall("assumed-labels", "Pods select labels that no pool in the input gives");
    ABOVE_POOL_LIMITS = Code::shortfall("above-pool-limits", "A plan exceeds a NodePool's `limits`");
    TOO_FEW_NODES = Code::shortfall("too-few-nodes", "A plan has fewer nodes than `--min-nodes`");
    SPOT_NODES_UNPRICED = Code::shortfall("spot-nodes-unpriced", "A plan's spot nodes are priced as on-demand ones");

    // Its pods.
    NO_PODS = Code::info("no-pods", "The input has no pods that need a node");
    NO_CPU_REQUEST = Code::assumption("no-cpu-request", "No CPU is planned for pods that request none");
    NO_MEMORY_REQUEST = Code::assumption("no-memory-request", "No memory is planned for pods that request none");
    BOUND_VOLUMES = Code::assumption("bound-volumes", "Pods have volumes whose zones the input does not show");
    IDLE_DAEMON_SETS = Code::info("idle-daemon-sets", "DaemonSets match no node of a plan");
    NO_ROOM_FOR_EKS_DAEMONS = Code::info("no-room-for-eks-daemons", "Nodes lack the room for `aws-node` and `kube-proxy`");
    EKS_DAEMONS_ADDED = Code::info("eks-daemons-added", "Each node's use includes `aws-node` and `kube-proxy`");
    ONLY_ON_ARM = Code::assumption("only-on-arm", "Pods name no architecture, and only arm64 nodes match them");
    MIXED_PLATFORMS = Code::info("mixed-platforms", "Pods could also be scheduled on a plan's arm64 or Windows nodes");

    // Its nodes.
    CHOSEN_ZONES = Code::assumption("chosen-zones", "A plan chose the cluster's zones");
    EMPTY_NODES = Code::info("empty-nodes", "`--min-nodes` leaves nodes empty");
    LARGER_VOLUME = Code::info("larger-volume", "`ephemeral-storage` needs more than the default root volume");
    SHORT_OF_ADDRESSES = Code::info("short-of-addresses", "Nodes hold more pods than the VPC CNI has addresses for");
    PAYS_CREDITS = Code::assumption("pays-credits", "Burstable nodes pay as if all requested CPU ran all the time");
    XEN_TYPES = Code::info("xen-types", "A plan has types from before Nitro");
    UNPRICED_NODES = Code::info("unpriced-nodes", "Today's cost lacks nodes that have no price");

    // A plan as node groups or NodePools.
    LABELS_NOT_SET = Code::shortfall("labels-not-set", "Pods select labels that the printed groups or pools cannot give");
    NODE_CLASS_NOT_CARRIED = Code::shortfall("node-class-not-carried", "The printed groups lack settings of a node class");
    ZONE_LACKS_TYPES = Code::info("zone-lacks-types", "The printed groups must be kept out of a zone");
    KARPENTER_CHOOSES = Code::info("karpenter-chooses", "Karpenter's nodes may differ from the plan's");
    UNUSED_POOLS = Code::info("unused-pools", "NodePools without a node in the plan are not printed");
    SET_MAX_PODS = Code::info("set-max-pods", "The node class needs the plan's `maxPods`");
}

/// One note about all of `subjects`, if there are any. `word` gets the first few as a list.
pub fn on_any(
    code: Code,
    subjects: impl IntoIterator<Item = impl ToString>,
    word: impl FnOnce(String) -> String,
) -> Option<Note> {
    let subjects = BTreeSet::from_iter(subjects.into_iter().map(|it| it.to_string()));
    if subjects.is_empty() {
        return None;
    }
    Some(code.note(word(some_of(&subjects))).about(subjects))
}

/// The same note, said of one object.
pub fn prefixed(object: impl Display, mut note: Note) -> Note {
    note.message = format!("{object}: {note}");
    note.about([object])
}

/// Whether the note says why a request has no offer at all.
pub fn finds_no_offer(note: &Note) -> bool {
    note.is(NOTHING_FITS) || note.is(ONLY_UNPRICED)
}

pub fn cheaper_on_arm(on_arm64: Money, planned: Money) -> Option<Note> {
    let percent = on_arm64.percent_below(planned);
    let message = format!(
        "if the images run on arm64, `{} arm64` saves {percent}%: {}",
        flag("arch"),
        hourly_and_monthly(on_arm64.to_f64())
    );
    (percent > 0.0).then(|| CHEAPER_ON_ARM.note(message))
}

/// A field of a pod or a pool that the plan does not follow.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct IgnoredField {
    name: String,
    why: &'static str,
}

impl IgnoredField {
    pub fn new(name: impl Into<String>, why: &'static str) -> Self {
        let name = name.into();
        Self { name, why }
    }

    /// Its subjects are the objects, and then the field.
    pub fn note(self, objects: BTreeSet<String>) -> Note {
        let Self { name, why } = self;
        let message = format!("{}: {name} is not honoured: {why}", some_of(&objects));
        NOT_HONOURED.note(message).about(objects).about([name])
    }
}

impl From<&Unhonoured> for IgnoredField {
    fn from(field: &Unhonoured) -> Self {
        use Unhonoured::*;
        let by_node_or_zone = "only nodes and zones are told apart";
        match field {
            AntiAffinityBy(key) => Self::new(format!("podAntiAffinity by {key}"), by_node_or_zone),
            SpreadBy(key) => Self::new(format!("the topology spread by {key}"), by_node_or_zone),
            UnknownResource(name) => {
                Self::new(name, "the catalog does not know which types have it")
            }
            HugePages(name) => {
                Self::new(name, "it counts as memory, and nodes must be set up for it")
            }
            KubeletExpression(path) => {
                Self::new(path, "it is an expression, so the default applies")
            }
            PodAffinity => Self::new(
                "required podAffinity",
                "pods that belong together may be apart",
            ),
            NamedNode => Self::new(
                "the choice of a node by its name",
                "a plan has only new nodes",
            ),
            RuntimeClass => Self::new(
                "runtimeClassName",
                "the class may add selectors and overhead",
            ),
            DeviceClaims => Self::new(
                "resourceClaims",
                "the catalog does not know the cluster's devices",
            ),
            KipAnnotation => Self::new("KIP's annotation", "give nodes a nodeSelector instead"),
            NamespaceSelector => Self::new(
                "namespaceSelector",
                "it may miss namespaces whose labels are not in the input; add the Namespace objects",
            ),
            MinValues => Self::new(
                "minValues",
                "each node has one type, and Karpenter may pack less tightly",
            ),
            StaticReplicas => Self::new("replicas", "the pool gets the nodes that its pods need"),
        }
    }
}
