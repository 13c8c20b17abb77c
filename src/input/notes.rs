//! The notes on files, Kubernetes' objects and the counting of pods.

use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::some_of;

codes! {
    // Files.
    IGNORED_OBJECTS = Code::info("ignored-objects", "Objects of these kinds have no bearing on the answer");
    IGNORED_DOCUMENTS = Code::info("ignored-documents", "These files hold documents or tables about something else");
    UNKNOWN_KIND = Code::shortfall("unknown-kind", "A kind looks like a typo for one that is read");
    UNREADABLE_TABLE = Code::shortfall("unreadable-table", "A table of machines in a folder could not be read");
    LIST_CUT_OFF = Code::shortfall("list-cut-off", "A Kubernetes list lacks its last page");
    REPEATED_KEY = Code::assumption("repeated-key", "A key is given twice, and the last counts");
    GIVEN_TWICE = Code::info("object-given-twice", "An object is given more than once, and counts once");
    GIVEN_DIFFERENTLY = Code::shortfall("object-versions-differ", "Objects of one name differ, and only one counts");

    // What one pod or pool asks for.
    FIELD_NOT_APPLIED = Code::info("field-not-applied", "A field does not bear on the choice of a type");
    REQUIREMENT_NOT_APPLIED = Code::shortfall("requirement-not-applied", "The types may lack something that the document requires");
    HARDWARE_LABEL = Code::shortfall("hardware-label", "A required label is set by a device plugin, so the types may lack it");
    OPTIONAL_RESERVATION = Code::info("optional-reservation", "The document may also use a reservation, which the catalog does not know");
    UNCOUNTED_BY_KIP = Code::info("uncounted-by-kip", "KIP's rules leave out some of a pod's CPU or memory");
    TINY_MEMORY = Code::info("tiny-memory", "A memory below 1Mi probably lacks its unit");
    TYPE_ANNOTATION = Code::info("type-annotation", "KIP's annotation names the type, whatever the resources");
    LIMIT_RANGE = Code::info("limit-range", "A `LimitRange` sets requests that the pod lacks");
    POD_ENI_COUNT = Code::info("pod-eni-count", "The number of a type's interfaces for pods is unknown");
    BANDWIDTH_LABEL = Code::info("bandwidth-label", "A bandwidth label is read from EC2's baseline, not from Karpenter's table");
    NOT_A_TYPE_NAME = Code::info("not-a-type-name", "A value that a requirement rules out is no type's name");

    // How many pods there are.
    HIDDEN_PODS = Code::shortfall("hidden-pods", "An operator or a tool makes pods that the input lacks");
    HIDDEN_MACHINES = Code::shortfall("hidden-machines", "An object launches machines that are not counted");
    AUTOSCALER_WITHOUT_TARGET = Code::shortfall("autoscaler-without-target", "An autoscaler matches no workload in the input");
    COUNTED_BY_PODS = Code::info("counted-by-pods", "A workload's own pods are in the input, and count in its place");
    PODS_MISSING = Code::info("pods-missing", "A workload asks for more pods than the input holds, and its template stands for the rest");
    AUTOSCALER_BOUND = Code::assumption("autoscaler-bound", "A workload counts at its autoscaler's minimum or maximum");
    AUTOSCALER_PAUSED = Code::info("autoscaler-paused", "KEDA holds a workload at a fixed number of pods");
    ALWAYS_RUNNING = Code::assumption("job-always-running", "A Job or CronJob counts as running all the time");
    NOT_RUNNING = Code::info("pods-not-running", "A workload is finished, suspended or scaled to zero");
    HOOK = Code::info("hook", "A hook of Helm or Argo CD is no part of the running release");
    DAEMON_SET_COUNT = Code::assumption("daemon-set-count", "The input does not show how many pods a DaemonSet has, so it counts as one");
    PODS_ON_LISTED_NODES = Code::info("pods-on-listed-nodes", "Pods are paid for by their nodes or cells, which are on the bill");
    CLAIMS_UNSEEN = Code::info("claims-unseen", "Pods mount volumes that the input does not show, so those are not in the cost");

    // Nodes.
    UNCLEAR_SPOT_LABEL = Code::shortfall("unclear-spot-label", "A node's labels hint at spot or disagree, so it is priced on demand").hiding_no_cost();
    UNCLEAR_TENANCY_LABEL = Code::shortfall("unclear-tenancy-label", "A node's label may mean dedicated tenancy");

    // A cluster to plan.
    NOT_HONOURED = Code::shortfall("not-honoured", "A plan does not follow a field of a pod or a pool");
    PODS_NOT_PLANNED = Code::info("pods-not-planned", "Pods on Fargate and static pods need no planned node");
    UNKNOWN_IMAGES = Code::assumption("unknown-images", "A node class does not show which types its images boot on");
    UNUSED_NODE_CLASS = Code::shortfall("unused-node-class", "The input has node classes and no NodePool, so they are not applied");
    MISSING_NODE_CLASS = Code::assumption("missing-node-class", "A pool's node class is not in the input, so Karpenter's defaults apply");
}

/// A reason for leaving a field out of a request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NotApplied {
    code: Code,
    /// A name in braces is a setting.
    why: &'static str,
}

impl NotApplied {
    pub const fn new(code: Code, why: &'static str) -> Self {
        Self { code, why }
    }

    /// The field does not decide which types will do.
    pub const fn harmless(why: &'static str) -> Self {
        Self::new(FIELD_NOT_APPLIED, why)
    }

    /// The types may lack what the field requires.
    pub const fn shortfall(why: &'static str) -> Self {
        Self::new(REQUIREMENT_NOT_APPLIED, why)
    }

    pub fn note(self, field: &str) -> Note {
        let why = self.why.replace('{', &flag("")).replace('}', "");
        let message = format!("{field} is not applied: {why}");
        self.code.note(message).about([field])
    }
}

pub const PRICE_CEILING: NotApplied = NotApplied::harmless("give it as {max-price}");
pub const DEDICATED_HOST: NotApplied =
    NotApplied::shortfall("a Dedicated Host has its own price, and these are for instances");

/// On a field that a plan does not follow. The plan adds the objects that have the field.
pub fn not_honoured(field: &str, why: &str) -> Note {
    let message = format!("{field} is not honoured: {why}");
    NOT_HONOURED.note(message).about([field])
}

/// One note for all the objects that something is true of. The order of the input plays no part.
pub fn on_all(code: Code, what: &str, objects: impl IntoIterator<Item = String>) -> Option<Note> {
    let mut objects = Vec::from_iter(objects);
    objects.sort_unstable();
    objects.dedup();
    if objects.is_empty() {
        return None;
    }
    let message = format!("{what}: {}", some_of(&objects));
    Some(code.note(message).about(objects))
}
