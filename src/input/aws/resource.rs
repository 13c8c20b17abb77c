//! One resource that bears on a bill, taken out of its document.

use crate::input::document::{Field, Source, Tree, digest};
use crate::input::machines::{Description, NotCovered, Tool};

/// The resources of one document or of several.
#[derive(Default)]
pub struct Found {
    pub resources: Vec<Resource>,
    pub not_covered: Vec<NotCovered>,
    /// Whether it is of a kind that lists machines, even if it lists none.
    pub is_listing: bool,
}

pub struct Resource {
    pub role: Role,
    /// CloudFormation's or Terraform's type. It is empty in a reply of the AWS CLI.
    pub kind: String,
    /// The logical id or address, by which the rest of its document refers to it.
    pub id: Option<String>,
    pub body: Tree,
    pub source: Source,
    /// What its document says about it outside its body, such as its provider's region.
    pub description: Description,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Group,
    /// EKS's managed one.
    NodeGroup,
    Fleet,
    SpotFleet,
    Instance,
    SpotInstance,
    Template,
    Configuration,
    /// `InstanceRequirements` in anything else, such as a preview call.
    Holder,
    /// `InstanceRequirements` with nothing around them.
    Bare,
    /// An EKS cluster, which has a fee, and launches machines in Auto Mode.
    Cluster,
    Volume,
    /// An Elastic IP.
    Address,
    AddressAssociation,
    Schedule,
    WarmPool,
    InstanceState,
    /// All that launches in a dedicated one is dedicated.
    Vpc,
    /// It runs machines in a way that is not read.
    Unread,
}

/// The resource types of CloudFormation and Terraform. A new kind that is charged for is a line here.
#[rustfmt::skip]
const RESOURCE_TYPES: &[(Role, &[&str])] = &[
    (Role::Group, &["AWS::AutoScaling::AutoScalingGroup", "aws_autoscaling_group", "awscc_autoscaling_auto_scaling_group"]),
    (Role::NodeGroup, &["AWS::EKS::Nodegroup", "aws_eks_node_group", "awscc_eks_nodegroup"]),
    (Role::Fleet, &["AWS::EC2::EC2Fleet", "aws_ec2_fleet"]),
    (Role::SpotFleet, &["AWS::EC2::SpotFleet", "aws_spot_fleet_request"]),
    (Role::Instance, &["AWS::EC2::Instance", "aws_instance", "awscc_ec2_instance"]),
    (Role::SpotInstance, &["aws_spot_instance_request"]),
    (Role::Template, &["AWS::EC2::LaunchTemplate", "aws_launch_template", "awscc_ec2_launch_template"]),
    (Role::Configuration, &["AWS::AutoScaling::LaunchConfiguration", "aws_launch_configuration"]),
    (Role::Cluster, &["AWS::EKS::Cluster", "aws_eks_cluster", "awscc_eks_cluster"]),
    (Role::Volume, &["AWS::EC2::Volume", "aws_ebs_volume", "awscc_ec2_volume"]),
    (Role::Address, &["AWS::EC2::EIP", "aws_eip", "awscc_ec2_eip"]),
    (Role::AddressAssociation, &["AWS::EC2::EIPAssociation", "aws_eip_association"]),
    (Role::Schedule, &["AWS::AutoScaling::ScheduledAction", "aws_autoscaling_schedule", "awscc_autoscaling_scheduled_action"]),
    (Role::WarmPool, &["AWS::AutoScaling::WarmPool", "awscc_autoscaling_warm_pool"]),
    (Role::InstanceState, &["aws_ec2_instance_state"]),
    (Role::Vpc, &["AWS::EC2::VPC", "aws_vpc"]),
    (Role::Unread, &[
        "AWS::Batch::ComputeEnvironment", "aws_batch_compute_environment",
        "AWS::Cloud9::EnvironmentEC2", "aws_cloud9_environment_ec2",
        "AWS::CloudFormation::Stack", "AWS::Serverless::Application", "aws_cloudformation_stack",
        "AWS::EC2::CapacityReservation", "aws_ec2_capacity_reservation", "aws_ec2_capacity_block_reservation",
        "AWS::EC2::Host", "aws_ec2_host",
        "AWS::EKS::FargateProfile", "aws_eks_fargate_profile",
        "AWS::EMR::Cluster", "aws_emr_cluster", "aws_emr_instance_fleet", "aws_emr_instance_group",
        "AWS::ElasticBeanstalk::Environment", "aws_elastic_beanstalk_environment",
        "aws_opsworks_instance", "spotinst_elastigroup_aws", "spotinst_ocean_aws",
    ]),
];

impl Role {
    pub fn of(kind: &str) -> Option<Self> {
        let found = RESOURCE_TYPES
            .iter()
            .find(|(_, kinds)| kinds.contains(&kind));
        let of_module = kind.ends_with("::MODULE").then_some(Self::Unread);
        found.map(|(role, _)| *role).or(of_module)
    }

    /// As an answer's `kind`.
    fn kind(self) -> &'static str {
        match self {
            Self::Group => "AutoScalingGroup",
            Self::NodeGroup => "NodeGroup",
            Self::Fleet => "Fleet",
            Self::SpotFleet => "SpotFleet",
            Self::Instance | Self::SpotInstance => "Instance",
            Self::Template => "LaunchTemplate",
            Self::Configuration => "LaunchConfiguration",
            Self::Holder | Self::Bare => "InstanceRequirements",
            Self::Cluster => "Cluster",
            Self::Volume => "Volume",
            Self::Address => "Address",
            _ => "Resource",
        }
    }

    fn name_field(self) -> Option<&'static str> {
        Some(match self {
            Self::Group => "AutoScalingGroupName",
            Self::NodeGroup => "NodegroupName",
            Self::Fleet => "FleetId",
            Self::SpotFleet => "SpotFleetRequestId",
            Self::Template => "LaunchTemplateName",
            Self::Configuration => "LaunchConfigurationName",
            Self::Cluster => "Name",
            _ => return None,
        })
    }

    pub fn type_field(self) -> &'static str {
        match self {
            Self::NodeGroup => "InstanceTypes",
            _ => "InstanceType",
        }
    }

    pub fn is_template(self) -> bool {
        matches!(self, Self::Template | Self::Configuration)
    }

    pub fn is_instance(self) -> bool {
        matches!(self, Self::Instance | Self::SpotInstance)
    }

    /// Whether those that one block makes with `count` or `for_each` share a line.
    pub fn shares_lines(self) -> bool {
        self.is_instance() || matches!(self, Self::Volume | Self::Address)
    }

    /// Whether it is charged for, runs machines, or sets how many another resource runs.
    pub fn is_billed(self) -> bool {
        !self.is_template() && !matches!(self, Self::Holder | Self::Bare | Self::Vpc)
    }
}

impl Resource {
    pub fn new(role: Role, tool: Tool, body: Tree, source: &Source) -> Self {
        let mut description = Description::new(tool, role.kind(), None);
        description.digest = digest(&body.value);
        Self {
            role,
            kind: String::new(),
            id: None,
            body,
            source: source.clone(),
            description,
        }
    }

    pub fn body(&self) -> Field<'_> {
        Field::of(&self.body)
    }

    /// Its name in AWS, if the document shows it.
    pub fn name(&self) -> Option<&str> {
        let body = self.body();
        let stated = || body.try_find(self.role.name_field()?)?.as_word();
        let is_terraform = self.description.tool == Tool::Terraform;
        stated().or_else(|| body.value["name"].as_str().filter(|_| is_terraform))
    }

    pub fn shares_document(&self, other: &Self) -> bool {
        self.source.position == other.source.position
    }
}
