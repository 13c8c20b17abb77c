//! A Karpenter `NodePool`, with all that decides which pods its nodes take.

use std::sync::Arc;

use serde_json::Value;

use super::affinity::whole_number;
use super::label_selector::{Labels, read_labels};
use super::node_class::{Disk, ImageFamily, Kubelet, NodeClass, disks_without_class, manifest};
use super::scheduling::COMPUTE_TYPE;
use super::taints::{ABOUT_TAINTS, Taint};
use crate::error::{Result, bail};
use crate::input::document::{Field, Object};
use crate::input::labels::{Requirement, Selector, require_auto_mode_sizes};
use crate::input::machines::{Description, Tool};
use crate::input::notes::{NotApplied, not_honoured};
use crate::model::note::Note;
use crate::model::words::{count, quoted, some_of};
use crate::model::{Capacity, Os, Resource};
use crate::request::quantity::{manifest_bytes, millicores};
use crate::request::{MinValues, Origin, PlaceRule, Quantifier, Request, Rule, Test};

const MAX_MIN_VALUES: usize = 50;

/// The fields of a node's spec that a set of types cannot show.
const NOT_APPLIED: &[(&str, NotApplied)] = &[
    (
        "nodeClassRef",
        NotApplied::harmless("the node class's subnets and images may leave fewer zones and types"),
    ),
    ("taints", ABOUT_TAINTS),
    ("startupTaints", ABOUT_TAINTS),
    (
        "kubelet",
        NotApplied::harmless("pod limits and allocatable resources are Karpenter's defaults"),
    ),
    (
        "resources",
        NotApplied::shortfall("give {cpu} and {memory}"),
    ),
];
const LIMITS: NotApplied =
    NotApplied::harmless("they cap the pool as a whole, and may rule out its largest types");

/// Karpenter gives each node the name of its pool under this key.
pub const POOL_LABEL: &str = "karpenter.sh/nodepool";
pub const CLASS_LABEL: &str = "karpenter.k8s.aws/ec2nodeclass";
pub const AUTO_MODE_CLASS_LABEL: &str = "eks.amazonaws.com/nodeclass";

/// The `kind` of the nodes that a plan chooses.
pub const PLANNED_NODE: &str = "PlannedNode";

/// Karpenter sets these to `true` once a node has joined the cluster.
const LABELS_AFTER_LAUNCH: [&str; 2] = ["karpenter.sh/registered", "karpenter.sh/initialized"];

#[derive(Clone, Debug, Default)]
pub struct NodePool {
    /// `None` for a pool that the input does not have.
    pub name: Option<String>,
    /// Which offers it launches.
    pub request: Request,
    /// Those of its nodes' labels that do not follow from the offer.
    pub labels: Labels,
    /// Its requirements on such labels. The pods choose among the values that these allow.
    pub label_choices: Vec<Requirement>,
    pub taints: Vec<Taint>,
    pub weight: u32,
    /// On all its nodes together.
    pub limits: Vec<(Resource, i64)>,
    pub class_name: Option<String>,
    /// `None` where the input lacks it.
    pub class: Option<Arc<NodeClass>>,
    /// Its class's, or in `v1beta1` its own.
    pub kubelet: Kubelet,
    /// What it requires, and a plan cannot promise.
    pub unhonoured: Vec<Note>,
    /// To be written out again.
    pub manifest: Value,
}

impl NodePool {
    /// Its `startupTaints` are gone before any pod is meant to run, so none has to tolerate them.
    pub fn read(object: &Object) -> Result<Self> {
        check_structure(&object.node)?;
        let spec = object.node.get("spec")?;
        let template = spec.get("template")?;
        let node_spec = template.get("spec")?;
        let mut pool = Self {
            weight: whole_number(&spec.get("weight")?, 0)?.unwrap_or(0),
            limits: limits(&spec.get("limits")?)?,
            manifest: manifest(object.node.value),
            ..Self::default()
        };
        pool.read_requirements(&template)?;
        pool.kubelet = Kubelet::read(&node_spec.get("kubelet")?, &mut pool.unhonoured)?;
        for taint in node_spec.get("taints")?.list()? {
            pool.taints.push(Taint::read(&taint)?);
        }
        if !spec.get("replicas")?.is_absent() {
            let note = not_honoured("replicas", "the pool gets the nodes that its pods need");
            pool.unhonoured.push(note);
        }

        let class = node_spec.get("nodeClassRef")?;
        pool.class_name = class.get("name")?.text()?;
        let mut class_label = CLASS_LABEL;
        if is_auto_mode(&class) {
            pool.labels.insert(COMPUTE_TYPE.into(), "auto".into());
            class_label = AUTO_MODE_CLASS_LABEL;
        }
        if let Some(class_name) = pool.class_name.clone() {
            pool.labels.insert(class_label.into(), class_name);
        }
        let name = object.subject.name.clone().unwrap_or("default".into());
        pool.labels.insert(POOL_LABEL.into(), name.clone());
        pool.name = Some(name);
        for key in LABELS_AFTER_LAUNCH {
            pool.labels.insert(key.into(), "true".into());
        }
        pool.exclude_what_never_launches();

        let request = &mut pool.request;
        // Unless a requirement narrows them, Karpenter may launch either.
        let either = [Capacity::OnDemand, Capacity::Spot];
        request
            .need
            .common
            .allow(Origin::Rule(Rule::KarpenterCapacity), &either);
        request.listing.is_set = true;
        request.subject = Some(object.subject.clone());
        request.notes.extend(node_spec.not_applied(NOT_APPLIED)?);
        request
            .notes
            .extend(spec.not_applied(&[("limits", LIMITS)])?);
        request.notes.extend(object.node.repeated_keys());
        Ok(pool)
    }

    fn read_requirements(&mut self, template: &Field) -> Result<()> {
        let labels = template.get("metadata")?.get("labels")?;
        self.labels = read_labels(&labels)?;
        let mut selector = Selector::default();
        let mut min_values = Vec::new();
        for field in template.get("spec")?.get("requirements")?.list()? {
            field.allow_only(&["key", "operator", "values", "minValues"])?;
            let requirement = Requirement::read(&field)?;
            selector.add(&requirement);
            let at_least = field
                .get("minValues")?
                .parse(|text| least_values(text, &requirement))?;
            if let Some((at_least, of)) = at_least.zip(requirement.spread()) {
                let key = requirement.key.clone();
                min_values.push(MinValues { key, of, at_least });
            }
            if requirement.is_custom() && !self.labels.contains_key(&requirement.key) {
                self.label_choices.push(requirement);
            }
        }
        // Karpenter treats the labels that it is to put on a node as requirements too.
        for (key, value) in labels.fields()? {
            let text = value.text()?.unwrap_or_default();
            let requirement = value.blame(Requirement::equal_to(key, text))?;
            if !requirement.is_custom() {
                value.mark_read();
                selector.add(&requirement);
            }
        }
        self.request = selector.into_request(Vec::new());
        self.request.need.min_values = min_values;
        Ok(())
    }

    /// Any type, with these labels.
    pub fn assumed(labels: Labels) -> Self {
        let mut pool = Self {
            labels,
            ..Self::default()
        };
        pool.exclude_what_never_launches();
        pool
    }

    fn exclude_what_never_launches(&mut self) {
        let is_auto_mode = self.is_auto_mode();
        let conditions = &mut self.request.need.common;
        let macs = Test::Exclude(vec!["mac*".into()]);
        conditions.require(Origin::Rule(Rule::KarpenterExclusions), macs);
        if is_auto_mode {
            require_auto_mode_sizes(conditions, Origin::Rule(Rule::AutoModeSizes));
        }
    }

    /// Whether Karpenter gives every node this label.
    pub fn is_always_labelled(key: &str) -> bool {
        [POOL_LABEL, CLASS_LABEL].contains(&key) || LABELS_AFTER_LAUNCH.contains(&key)
    }

    pub fn is_auto_mode(&self) -> bool {
        self.labels.get(COMPUTE_TYPE).is_some_and(|it| it == "auto")
    }

    pub fn names_zones(&self) -> bool {
        !self.request.need.common.zones.is_empty()
    }

    /// Whether its nodes have the label, or can be given it.
    pub fn gives(&self, key: &str) -> bool {
        let is_offered = |choice: &Requirement| choice.key == key && choice.is_wanted;
        self.labels.contains_key(key) || self.label_choices.iter().any(is_offered)
    }

    /// `None` where the input leaves it open.
    pub fn disk(&self) -> Option<Disk> {
        self.class.as_ref().map(|class| class.disk)
    }

    /// What each of its nodes is launched with.
    pub fn launch(&self) -> Description {
        let mut description = Description::new(Tool::Kubernetes, PLANNED_NODE, self.name.clone());
        description.tags.clone_from(&self.labels);
        match &self.class {
            Some(class) => description.inherit_launch(&class.launch),
            None => description.disks = Some(disks_without_class(self.is_auto_mode())),
        }
        description
    }

    pub fn image_family(&self) -> ImageFamily {
        self.class.as_ref().map(|it| it.family).unwrap_or_default()
    }

    pub fn set_up_by(&mut self, class: &Arc<NodeClass>) {
        self.class = Some(class.clone());
        if let Some(kubelet) = &class.kubelet {
            self.kubelet = kubelet.clone();
        }
        self.unhonoured.extend_from_slice(&class.unhonoured);
        if let ImageFamily::Windows(_) = class.family {
            self.request.pricing.os.get_or_insert(Os::Windows);
        }
        if let Some(build) = class.family.windows_build() {
            let key = "node.kubernetes.io/windows-build";
            self.labels.insert(key.into(), build.into());
        }
        if !class.subnets.is_empty() {
            let names = Vec::from_iter(class.subnets.iter().map(|it| it.zone_name.clone()));
            self.request.need.common.zones.push(PlaceRule {
                origin: Origin::field("status.subnets", format!("in {}", some_of(&names))),
                quantifier: Quantifier::Any,
                names,
            });
        }
    }
}

/// A field at the wrong depth, or with a typo, would leave the pool wider than its author meant.
fn check_structure(pool: &Field) -> Result<()> {
    pool.reject_typos(&["metadata", "spec"])?;
    let spec = pool.get("spec")?;
    let template = spec.get("template")?;
    let node_spec = template.get("spec")?;
    if let Some(misplaced) = [pool, &spec, &template]
        .into_iter()
        .find(|node| node.has("requirements"))
    {
        return Err(misplaced
            .get("requirements")?
            .error("it belongs under spec.template.spec"));
    }
    spec.reject_typos(&["template", "limits"])?;
    template.allow_only(&["metadata", "spec"])?;
    node_spec.reject_typos(&[
        "requirements",
        "nodeClassRef",
        "taints",
        "startupTaints",
        "kubelet",
        "resources",
    ])?;
    if node_spec.is_absent() {
        return Err(node_spec.error("it is missing; a NodePool keeps its requirements there"));
    }

    Ok(())
}

/// v1 names the node class's `group`, and v1beta1 its `apiVersion`.
fn is_auto_mode(node_class: &Field) -> bool {
    let names = ["group", "apiVersion"].map(|key| node_class.find(key).as_word());
    let mut groups = names
        .iter()
        .flatten()
        .filter_map(|name| name.split('/').next());
    groups.any(|group| group == "eks.amazonaws.com")
}

fn least_values(text: &str, requirement: &Requirement) -> Result<usize> {
    let Some(at_least) = text
        .parse()
        .ok()
        .filter(|number| (1..=MAX_MIN_VALUES).contains(number))
    else {
        bail!(
            "{} is not a whole number from 1 to {MAX_MIN_VALUES}",
            quoted(text)
        );
    };
    match requirement.choices() {
        Some(choices) if choices.len() < at_least => {
            bail!(
                "it asks for {at_least}, but In lists only {}",
                count(choices.len(), "value")
            )
        }
        _ => Ok(at_least),
    }
}

fn limits(mapping: &Field) -> Result<Vec<(Resource, i64)>> {
    let mut limits = Vec::new();
    for (name, value) in mapping.fields()? {
        let resource = Resource::new(name);
        let parse = match resource {
            Resource::Cpu => millicores,
            _ => manifest_bytes,
        };
        limits.extend(value.parse(parse)?.map(|amount| (resource, amount)));
    }
    Ok(limits)
}
