//! Finding the groups, fleets and templates in one of AWS's documents.

use serde_json::Value;

use super::requirements;
use super::terraform::Block;
use crate::error::Result;
use crate::input::document::Field;
use crate::model::words::fold;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Group,
    Fleet,
    SpotFleet,
    /// EKS's managed one.
    NodeGroup,
    Template,
    Configuration,
    /// A single machine. Like the next two, it is found only for a bill.
    Instance,
    SpotInstance,
    /// It runs machines in a way that is not read.
    Opaque,
    /// Anything else that has `InstanceRequirements`, such as a preview call.
    Holder,
    /// The requirements with nothing around them.
    Bare,
}

/// The resource types of CloudFormation and Terraform.
const RESOURCE_TYPES: &[(&str, Role)] = &[
    ("AWS::AutoScaling::AutoScalingGroup", Role::Group),
    ("AWS::AutoScaling::LaunchConfiguration", Role::Configuration),
    ("AWS::EC2::EC2Fleet", Role::Fleet),
    ("AWS::EC2::LaunchTemplate", Role::Template),
    ("AWS::EC2::SpotFleet", Role::SpotFleet),
    ("AWS::EKS::Nodegroup", Role::NodeGroup),
    ("aws_autoscaling_group", Role::Group),
    ("aws_ec2_fleet", Role::Fleet),
    ("aws_eks_node_group", Role::NodeGroup),
    ("aws_launch_configuration", Role::Configuration),
    ("aws_launch_template", Role::Template),
    ("aws_spot_fleet_request", Role::SpotFleet),
];

/// Those that have no choice of type to answer, and yet cost money.
const BILLED_TYPES: &[(&str, Role)] = &[
    ("AWS::Batch::ComputeEnvironment", Role::Opaque),
    ("AWS::Cloud9::EnvironmentEC2", Role::Opaque),
    ("AWS::EC2::CapacityReservation", Role::Opaque),
    ("AWS::EC2::Host", Role::Opaque),
    ("AWS::EC2::Instance", Role::Instance),
    ("AWS::EKS::FargateProfile", Role::Opaque),
    ("AWS::EMR::Cluster", Role::Opaque),
    ("AWS::ElasticBeanstalk::Environment", Role::Opaque),
    ("aws_batch_compute_environment", Role::Opaque),
    ("aws_cloud9_environment_ec2", Role::Opaque),
    ("aws_ec2_capacity_block_reservation", Role::Opaque),
    ("aws_ec2_capacity_reservation", Role::Opaque),
    ("aws_ec2_host", Role::Opaque),
    ("aws_eks_fargate_profile", Role::Opaque),
    ("aws_elastic_beanstalk_environment", Role::Opaque),
    ("aws_emr_cluster", Role::Opaque),
    ("aws_emr_instance_fleet", Role::Opaque),
    ("aws_emr_instance_group", Role::Opaque),
    ("aws_instance", Role::Instance),
    ("aws_opsworks_instance", Role::Opaque),
    ("aws_spot_instance_request", Role::SpotInstance),
    ("awscc_autoscaling_auto_scaling_group", Role::Group),
    ("awscc_ec2_instance", Role::Instance),
    ("awscc_ec2_launch_template", Role::Template),
    ("awscc_eks_nodegroup", Role::NodeGroup),
    ("spotinst_elastigroup_aws", Role::Opaque),
    ("spotinst_ocean_aws", Role::Opaque),
];

/// The fields by which a group may name its template.
pub const IDENTIFIERS: [&str; 5] = [
    "LaunchTemplateId",
    "LaunchTemplateName",
    "LaunchConfigurationName",
    "Id",
    "Name",
];

/// In the AWS CLI's JSON, the fields that together give a mapping away. The first match counts.
const SHAPES: &[(&[&str], Role)] = &[
    (&["LaunchTemplateData"], Role::Template),
    (&["NodegroupName"], Role::NodeGroup),
    (&["SpotFleetRequestConfig"], Role::SpotFleet),
    (&["IamFleetRole"], Role::SpotFleet),
    (&["LaunchSpecifications"], Role::SpotFleet),
    (&["LaunchTemplateConfigs"], Role::Fleet),
    (&["MixedInstancesPolicy"], Role::Group),
    (&["MinSize", "MaxSize"], Role::Group),
    (&["AutoScalingGroupName", "LaunchTemplate"], Role::Group),
    (
        &["AutoScalingGroupName", "LaunchConfigurationName"],
        Role::Group,
    ),
    (
        &["LaunchConfigurationName", "InstanceType"],
        Role::Configuration,
    ),
];

impl Role {
    /// As an answer's `kind`.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Group => "AutoScalingGroup",
            Self::Fleet => "Fleet",
            Self::SpotFleet => "SpotFleet",
            Self::NodeGroup => "NodeGroup",
            Self::Template => "LaunchTemplate",
            Self::Configuration => "LaunchConfiguration",
            Self::Instance | Self::SpotInstance => "Instance",
            Self::Opaque => "Resource",
            Self::Holder | Self::Bare => "InstanceRequirements",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Group => "group",
            Self::Fleet | Self::SpotFleet => "fleet",
            Self::NodeGroup => "node group",
            Self::Template => "launch template",
            Self::Configuration => "launch configuration",
            Self::Instance | Self::SpotInstance => "instance",
            Self::Opaque => "resource",
            Self::Holder | Self::Bare => "requirements",
        }
    }

    pub fn type_field(self) -> &'static str {
        match self {
            Self::NodeGroup => "InstanceTypes",
            _ => "InstanceType",
        }
    }

    /// Whether it may leave its types to a launch template or configuration.
    pub fn uses_templates(self) -> bool {
        !self.is_template() && !matches!(self, Self::Opaque | Self::Holder | Self::Bare)
    }

    pub fn is_template(self) -> bool {
        matches!(self, Self::Template | Self::Configuration)
    }

    fn name_field(self) -> Option<&'static str> {
        Some(match self {
            Self::Group => "AutoScalingGroupName",
            Self::Fleet => "FleetId",
            Self::SpotFleet => "SpotFleetRequestId",
            Self::NodeGroup => "NodegroupName",
            Self::Template => "LaunchTemplateName",
            Self::Configuration => "LaunchConfigurationName",
            _ => return None,
        })
    }
}

/// Something that says which types to launch.
#[derive(Clone)]
pub struct Launcher<'a> {
    pub role: Role,
    pub document: Field<'a>,
    /// The mappings that lead to it, outermost first.
    pub around: Vec<Field<'a>>,
    pub body: Field<'a>,
    /// The resource of CloudFormation or Terraform that it is, or is in.
    pub resource: Option<Field<'a>>,
    /// CloudFormation's name for that resource.
    pub logical_id: Option<&'a str>,
    /// A template's [`IDENTIFIERS`]. Every group is held against them, so they are looked up once.
    pub identifiers: Vec<&'a Value>,
}

impl<'a> Launcher<'a> {
    pub fn name(&self) -> Option<&'a str> {
        let stated = || self.body.find(self.role.name_field()?).as_word();
        let in_terraform = || {
            let resource = self.resource.as_ref()?;
            let name = resource.find("values").find("name").as_word();
            name.or(resource.find("address").as_word())
        };
        stated().or(self.logical_id).or_else(in_terraform)
    }

    pub fn shares_document(&self, other: &Launcher) -> bool {
        std::ptr::eq(self.document.value, other.document.value)
    }

    pub fn terraform_address(&self) -> Option<&'a str> {
        self.resource.as_ref()?.value["address"].as_str()
    }

    pub fn terraform_block(&self) -> Option<Block<'a>> {
        Block::of(&self.document, self.resource.as_ref()?)
    }
}

/// The part of a document that describes its resources.
pub fn resources_of<'a>(document: &Field<'a>) -> Field<'a> {
    // A plan repeats each resource as it was and as it is configured, and a template's parameters
    // share field names.
    let modules = ["planned_values", "values"].map(|part| document.find(part).find("root_module"));
    let mut parts = modules.into_iter().chain([document.find("Resources")]);
    let start = parts.find(|part| !part.is_absent());
    start.unwrap_or_else(|| document.clone())
}

pub fn find_all<'a>(document: &Field<'a>) -> Result<Vec<Launcher<'a>>> {
    find(document, &resources_of(document), &[])
}

/// As [`find_all`] from `start` down, with whatever else runs machines.
pub fn find_billed<'a>(document: &Field<'a>, start: &Field<'a>) -> Result<Vec<Launcher<'a>>> {
    find(document, start, BILLED_TYPES)
}

fn find<'a>(
    document: &Field<'a>,
    start: &Field<'a>,
    more_types: &'static [(&'static str, Role)],
) -> Result<Vec<Launcher<'a>>> {
    let mut walk = Walk {
        more_types,
        document: document.clone(),
        around: Vec::new(),
        resource: None,
        found: Vec::new(),
    };
    let tops = start.items().unwrap_or_else(|_| vec![start.clone()]);
    if tops.iter().all(requirements::is_bare) {
        tops.iter().for_each(|top| walk.add(Role::Bare, top));
    } else {
        walk.descend(start, "")?;
    }
    Ok(walk.found)
}

struct Resource<'a> {
    node: Field<'a>,
    logical_id: Option<&'a str>,
    /// Its type says what it is, so its shape does not count.
    is_typed: bool,
}

struct Walk<'a> {
    more_types: &'static [(&'static str, Role)],
    document: Field<'a>,
    around: Vec<Field<'a>>,
    resource: Option<Resource<'a>>,
    found: Vec<Launcher<'a>>,
}

impl<'a> Walk<'a> {
    fn descend(&mut self, node: &Field<'a>, key: &'a str) -> Result<()> {
        match node.value {
            Value::Array(_) => node
                .items()?
                .iter()
                .try_for_each(|item| self.descend(item, key)),
            Value::Object(_) if self.resource.is_some() => self.mapping(node),
            Value::Object(_) if node.has("Type") && node.has("Properties") => {
                self.enter(node, "Type", "Properties", Some(key))
            }
            Value::Object(_) if node.has("address") && node.has("values") => {
                match node.value["mode"] == "data" {
                    true => Ok(()),
                    false => self.enter(node, "type", "values", None),
                }
            }
            Value::Object(_) => self.mapping(node),
            _ => Ok(()),
        }
    }

    fn enter(
        &mut self,
        resource: &Field<'a>,
        type_key: &str,
        body_key: &str,
        logical_id: Option<&'a str>,
    ) -> Result<()> {
        let (kind, body) = (resource.get(type_key)?.as_word(), resource.get(body_key)?);
        self.resource = Some(Resource {
            node: resource.clone(),
            logical_id,
            is_typed: kind.is_some(),
        });
        let mut types = RESOURCE_TYPES.iter().chain(self.more_types);
        match types.find(|(known, _)| Some(*known) == kind) {
            Some((_, role)) => self.add(*role, &body),
            None => self.descend(&body, "")?,
        }
        self.resource = None;
        Ok(())
    }

    fn mapping(&mut self, node: &Field<'a>) -> Result<()> {
        requirements::reject_misspelt(node)?;
        if let Some(role) = self.role_by_shape(node) {
            self.add(role, node);
            return Ok(());
        }
        self.around.push(node.clone());
        for (key, field) in node.fields()? {
            self.descend(&field, key)?;
        }
        self.around.pop();
        Ok(())
    }

    fn role_by_shape(&self, node: &Field) -> Option<Role> {
        let keys: Vec<String> = node
            .value
            .as_object()?
            .keys()
            .map(|key| fold(key))
            .collect();
        let has = |key: &&str| keys.contains(&fold(key)) && !node.find(key).is_empty();
        let is_typed = self
            .resource
            .as_ref()
            .is_some_and(|resource| resource.is_typed);
        // A machine that runs already names its group, its template and its type too.
        let goes_by_shape = !is_typed && !has(&"InstanceId");
        let shape = SHAPES.iter().find(|(fields, _)| fields.iter().all(has));
        match shape {
            Some((_, role)) if goes_by_shape => Some(*role),
            _ if goes_by_shape && has(&"Overrides") && has_choices(node) => Some(Role::Group),
            _ if has(&requirements::KEY) => Some(Role::Holder),
            // A launch template's data alone, as `create-launch-template` takes it.
            _ if goes_by_shape && node.path.is_empty() && has(&"InstanceType") => {
                Some(Role::Template)
            }
            _ => None,
        }
    }

    fn add(&mut self, role: Role, body: &Field<'a>) {
        let resource = self.resource.as_ref();
        let identifiers = match role.is_template() {
            true => IDENTIFIERS.map(|key| body.find(key).value).to_vec(),
            false => Vec::new(),
        };
        self.found.push(Launcher {
            identifiers,
            role,
            document: self.document.clone(),
            around: self.around.clone(),
            body: body.clone(),
            resource: resource.map(|resource| resource.node.clone()),
            logical_id: resource.and_then(|resource| resource.logical_id),
        });
    }
}

/// Many other files have a key named `overrides`.
fn has_choices(node: &Field) -> bool {
    let chooses = |item: &Field| {
        let fields = ["InstanceType", requirements::KEY];
        fields.iter().any(|key| !item.find(key).is_empty())
    };
    node.find("Overrides")
        .items()
        .is_ok_and(|items| items.iter().any(chooses))
}
