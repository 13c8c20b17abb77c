//! The codes of a plan's notes, and ways to build them.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::model::note::{Code, Note, codes};
use crate::model::words::some_of;
use crate::select::notes::{NOTHING_FITS, ONLY_UNPRICED};

codes! {
    // What the plan falls short of.
    ASSUMED_LABELS = Code::shortfall("assumed-labels", "Pods select labels that no pool in the input gives").hiding_no_cost();
    ABOVE_POOL_LIMITS = Code::shortfall("above-pool-limits", "A NodePool's `limits` leave pods without a node");
    MAY_NOT_SCHEDULE = Code::shortfall("may-not-schedule", "No nodes were found that the scheduler fills, so the plan is the tight packing");
    BLOCKED_BY_ZONES = Code::shortfall("blocked-by-zones", "Their zones can leave pods Pending, whatever nodes there are").hiding_no_cost();
    PENDING_AS_WRITTEN = Code::shortfall("pending-as-written", "The order of the input is one of the rare ones that can leave a pod Pending").hiding_no_cost();
    TOO_FEW_NODES = Code::shortfall("too-few-nodes", "A plan has fewer nodes than `--min-nodes`");
    SPOT_NODES_UNPRICED = Code::shortfall("spot-nodes-unpriced", "A plan's spot nodes are priced as on-demand ones");

    // Its pods.
    NO_PODS = Code::info("no-pods", "The input has no pods that need a node");
    NO_CPU_REQUEST = Code::assumption("no-cpu-request", "A container counts as 100m where its pod requests no CPU");
    NO_MEMORY_REQUEST = Code::assumption("no-memory-request", "A container counts as 200Mi where its pod requests no memory");
    BOUND_VOLUMES = Code::assumption("bound-volumes", "Pods have volumes whose zones the input does not show");
    IDLE_DAEMON_SETS = Code::info("idle-daemon-sets", "DaemonSets match no node of a plan");
    NO_ROOM_FOR_EKS_DAEMONS = Code::info("no-room-for-eks-daemons", "Nodes lack the room for `aws-node` and `kube-proxy`");
    EKS_DAEMONS_ADDED = Code::tip("eks-daemons-added", "The use of the nodes includes EKS's own pods");
    DNS_NOT_PLANNED = Code::assumption("dns-not-planned", "No pool takes CoreDNS, so it is taken to run on other nodes");
    POOL_OVERFLOWS = Code::info("pool-overflows", "A NodePool's `limits` send pods to other pools");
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
    LABELS_NOT_SET = Code::shortfall("labels-not-set", "Pods select by labels that the printed groups or pools would set otherwise");
    NODE_CLASS_NOT_CARRIED = Code::shortfall("node-class-not-carried", "The printed groups or pools lack settings of their nodes that the plan counts on");
    NEEDS_LAUNCH_TEMPLATE = Code::shortfall("needs-launch-template", "The printed groups need a launch template for their tenancy");
    SPARE_ROOM_NOT_KEPT = Code::shortfall("spare-room-not-kept", "The printed pools cannot keep the room of `--survive`, `--headroom` or `--min-nodes`");
    PARTIAL_NODE_CLASS = Code::info("partial-node-class", "Only the `maxPods` of a node class is printed");
    KARPENTER_CHOOSES = Code::info("karpenter-chooses", "Karpenter's nodes may differ from the plan's");
    UNUSED_POOLS = Code::info("unused-pools", "NodePools without a node in the plan are not printed");
    SET_MAX_PODS = Code::info("set-max-pods", "A pool's nodes need another `maxPods` than Karpenter gives them");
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
