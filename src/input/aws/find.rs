//! Finding the resources in a reply of the AWS CLI or in a CloudFormation template.

use serde_json::Value;

use super::cloudformation::Evaluator;
use super::other_services::is_billable;
use super::requirements;
use super::resource::{Found, Resource, Role};
use crate::error::Result;
use crate::input::document::{Field, Source, digest};
use crate::input::machines::{NotCovered, Tool, Unpriced};

/// In the AWS CLI's JSON, the fields that together give a mapping away. The first match counts.
#[rustfmt::skip]
const SHAPES: &[(&[&str], Role)] = &[
    (&["LaunchTemplateData"], Role::Template),
    (&["NodegroupName"], Role::NodeGroup),
    (&["SpotFleetRequestConfig"], Role::SpotFleet),
    (&["IamFleetRole"], Role::SpotFleet),
    (&["LaunchSpecifications"], Role::SpotFleet),
    (&["LaunchTemplateConfigs"], Role::Fleet),
    (&["ScheduledActionName", "AutoScalingGroupName"], Role::Schedule),
    (&["ComputeConfig", "RoleArn"], Role::Cluster),
    (&["ResourcesVpcConfig", "RoleArn"], Role::Cluster),
    (&["PlatformVersion", "Version", "Arn"], Role::Cluster),
    (&["MixedInstancesPolicy"], Role::Group),
    (&["AutoScalingGroupName", "MaxSize"], Role::Group),
    (&["MinSize", "MaxSize"], Role::Group),
    (&["AutoScalingGroupName", "LaunchTemplate"], Role::Group),
    (&["AutoScalingGroupName", "LaunchConfigurationName"], Role::Group),
    (&["LaunchConfigurationName", "InstanceType"], Role::Configuration),
    (&["InstanceRequirementsWithMetadata"], Role::Holder),
];

pub fn find_resources(document: &Field, source: &Source) -> Result<Found> {
    let mut walk = Walk {
        source,
        template: document.value,
        found: Found::default(),
    };
    let tops = document.items().unwrap_or_else(|_| vec![document.clone()]);
    if tops.iter().all(requirements::is_bare) {
        tops.iter().for_each(|top| walk.add(Role::Bare, top));
    } else {
        walk.descend(document, "")?;
    }
    let mut found = walk.found;
    found.is_listing |= found.resources.iter().any(|it| it.role.is_billed());
    Ok(found)
}

struct Walk<'a> {
    source: &'a Source,
    /// The mapping that holds the parameters of the CloudFormation resources being read.
    template: &'a Value,
    found: Found,
}

impl<'a> Walk<'a> {
    fn descend(&mut self, node: &Field<'a>, key: &str) -> Result<()> {
        if node.value.is_array() {
            return node
                .items()?
                .iter()
                .try_for_each(|it| self.descend(it, key));
        }
        if !node.value.is_object() {
            return Ok(());
        }
        if node.value["Resources"].is_object() && role_by_shape(node).is_none() {
            self.template = node.value;
            self.add_macros(node)?;
            return self.descend(&node.get("Resources")?, "");
        }
        if let Some(kind) = node.value["Type"].as_str().filter(|it| it.contains("::")) {
            return self.declared(node, key, kind);
        }
        requirements::reject_misspelt(node)?;
        if let Some(role) = role_by_shape(node) {
            self.add(role, node);
            return Ok(());
        }
        for (key, field) in node.fields()? {
            if key.starts_with("Fn::") && node.path.ends_with("Resources") {
                // A loop or a macro among the resources makes others that are not seen.
                self.add_unread(&field, key);
            } else {
                self.descend(&field, key)?;
            }
        }
        Ok(())
    }

    /// A macro other than AWS's own may turn any resource into many.
    fn add_macros(&mut self, template: &Field<'a>) -> Result<()> {
        let transform = template.get("Transform")?;
        let names = transform.items().unwrap_or_else(|_| vec![transform]);
        for name in names.iter().filter_map(Field::as_word) {
            if !name.starts_with("AWS::") {
                self.add_unread(template, &format!("Transform {name}"));
            }
        }
        Ok(())
    }

    fn add_unread(&mut self, body: &Field<'a>, name: &str) {
        let evaluator = Evaluator::new(self.template);
        let unread = self.evaluated(Role::Unread, body, name, name, evaluator);
        self.found.resources.push(unread);
    }

    fn add(&mut self, role: Role, body: &Field) {
        let body = body.detach(body.value.clone());
        let resource = Resource::new(role, Tool::AwsCli, body, self.source);
        self.found.resources.push(resource);
    }

    /// A resource of CloudFormation. Its type says what it is, so its shape does not count.
    fn declared(&mut self, node: &Field<'a>, id: &str, kind: &str) -> Result<()> {
        self.found.is_listing = true;
        let mut evaluator = Evaluator::new(self.template);
        let condition = node.value.get("Condition");
        let is_created = condition.map_or(Some(true), |name| evaluator.condition(name));
        if is_created == Some(false) {
            return Ok(());
        }
        let body = node.get("Properties")?;
        let role = Role::of(kind);
        if role.is_none() && is_billable(kind) {
            self.found.not_covered.push(NotCovered {
                name: id.into(),
                kind: kind.into(),
                changed: false,
                digest: digest(&evaluator.evaluate(body.value)),
            });
        }
        let holder = || Some((Role::Holder, requirements::holder(&body)?));
        let Some((role, body)) = role.map(|role| (role, body.clone())).or_else(holder) else {
            return Ok(());
        };
        let mut resource = self.evaluated(role, &body, id, kind, evaluator);
        if is_created.is_none() {
            let reason = Unpriced::UnknownUntilDeploy("Condition".into());
            resource.description.has_no_price(reason);
        }
        self.found.resources.push(resource);
        Ok(())
    }

    fn evaluated(
        &self,
        role: Role,
        body: &Field<'a>,
        id: &str,
        kind: &str,
        mut evaluator: Evaluator<'a>,
    ) -> Resource {
        let body = body.detach(evaluator.evaluate(body.value));
        let mut resource = Resource::new(role, Tool::CloudFormation, body, self.source);
        (resource.id, resource.kind) = (Some(id.into()), kind.into());
        let description = &mut resource.description;
        description.digest = description.digest.wrapping_add(evaluator.consulted);
        description.notes.extend(evaluator.into_note());
        resource
    }
}

fn role_by_shape(node: &Field) -> Option<Role> {
    let has = |key: &&str| node.try_find(key).is_some_and(|field| !field.is_empty());
    // A machine that runs already names its group, its template and its type too.
    if has(&"InstanceId") {
        return None;
    }
    if let Some((_, role)) = SHAPES.iter().find(|(keys, _)| keys.iter().all(has)) {
        Some(*role)
    } else if has(&"Overrides") && has_choices(node) {
        Some(Role::Group)
    } else if has(&requirements::KEY) {
        Some(Role::Holder)
    } else {
        // A launch template's data alone, as `create-launch-template` takes it.
        (node.path.is_empty() && has(&"InstanceType")).then_some(Role::Template)
    }
}

/// Many other files have a key named `overrides`.
fn has_choices(node: &Field) -> bool {
    let fields = ["InstanceType", requirements::KEY];
    let chooses = |item: &Field| fields.iter().any(|key| !item.find(key).is_empty());
    let items = node.find("Overrides").items();
    items.is_ok_and(|items| items.iter().any(chooses))
}
