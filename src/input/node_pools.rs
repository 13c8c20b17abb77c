//! Karpenter's `NodePool`, v1 and v1beta1.

use super::document::Field;
use super::labels::{Requirement, Selector, require_auto_mode_sizes};
use crate::error::{Result, bail};
use crate::model::Capacity;
use crate::model::words::{count, quoted};
use crate::request::{Conditions, MinValues, Omission, Origin, Request, Rule, Test};

const MAX_MIN_VALUES: usize = 50;

const OMITTED: &[(&str, Omission)] = &[
    ("nodeClassRef", Omission::NodeClass),
    ("taints", Omission::AboutTaints),
    ("startupTaints", Omission::AboutTaints),
    ("kubelet", Omission::KubeletSettings),
    ("resources", Omission::PoolResources),
];

pub fn read(pool: &Field) -> Result<Request> {
    pool.reject_slips(&["metadata", "spec"])?;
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
    spec.reject_slips(&["template", "limits"])?;
    template.allow_only(&["metadata", "spec"])?;
    node_spec.reject_slips(&[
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

    let (mut selector, mut notes, mut min_values) = (Selector::default(), Vec::new(), Vec::new());
    for node in node_spec.get("requirements")?.list()? {
        node.allow_only(&["key", "operator", "values", "minValues"])?;
        let requirement = Requirement::read(&node)?;
        node.blame(selector.add(&requirement, &mut notes))?;
        let at_least = node
            .get("minValues")?
            .parse(|text| least_values(text, &requirement))?;
        if let Some((at_least, of)) = at_least.zip(requirement.spread()) {
            min_values.push(MinValues {
                key: requirement.key,
                of,
                at_least,
            });
        }
    }
    // Karpenter treats the labels that it is to put on a node as requirements too.
    for (key, value) in template.get("metadata")?.get("labels")?.fields()? {
        let text = value.text()?.unwrap_or_default();
        let requirement = value.blame(Requirement::equal_to(key, text))?;
        if !requirement.is_custom() {
            value
                .mark_read()
                .blame(selector.add(&requirement, &mut notes))?;
        }
    }
    let conditions = &mut selector.conditions;
    exclude_macs(conditions);
    // Unless a requirement narrows them, Karpenter may launch either.
    let either = [Capacity::OnDemand, Capacity::Spot];
    conditions.allow(Origin::Rule(Rule::KarpenterCapacity), &either);
    if is_auto_mode(&node_spec.get("nodeClassRef")?) {
        require_auto_mode_sizes(conditions, Origin::Rule(Rule::AutoModeSizes));
    }
    node_spec.report(OMITTED, &mut notes)?;
    spec.report(&[("limits", Omission::PoolLimits)], &mut notes)?;

    let mut request = Request {
        notes,
        ..selector.into_request(Vec::new())
    };
    request.listing.is_set = true;
    request.need.min_values = min_values;
    Ok(request)
}

pub fn exclude_macs(conditions: &mut Conditions) {
    let macs = Test::Exclude(vec!["mac*".into()]);
    conditions.require(Origin::Rule(Rule::KarpenterExclusions), macs);
}

/// v1 names the node class's `group`, and v1beta1 its `apiVersion`.
pub fn is_auto_mode(node_class: &Field) -> bool {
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
