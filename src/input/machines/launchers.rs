//! The groups and single machines of AWS's documents and Terraform's, with their launch templates.

use super::description::{Description, stated, whole_number};
use super::group::{Group, Level, OnDemandShare, percentage};
use super::ledger::{Single, State};
use super::terraform::Images;
use crate::error::Result;
use crate::input::document::Field;
use crate::input::groups::address::Address;
use crate::input::groups::cloudformation::{Resolver, function};
use crate::input::groups::entry::{self, Choice, Entry, nearest};
use crate::input::groups::launcher::{Launcher, Role};
use crate::input::groups::surroundings::{Surroundings, TENANCIES};
use crate::input::groups::{EKS_DEFAULT_TYPE, links, requirements};
use crate::model::{Capacity, Os, TypeName};
use crate::request::{Bearing, MachineCaveat, Stage, TypeOption, Unpriced};

pub enum Launched {
    Single(Single),
    Group(Group),
}

/// What a launcher is read against.
pub struct Context<'a, 'b> {
    /// Among them, the templates that it may use.
    pub launchers: &'b [Launcher<'a>],
    pub images: &'b Images,
    pub stage: Stage,
}

struct LauncherReader<'a, 'b> {
    launcher: &'b Launcher<'a>,
    context: &'b Context<'a, 'b>,
    resolver: Resolver<'a>,
    group: Group,
    /// Why an entry has no type.
    untyped: Option<Unpriced>,
}

/// `None` for what launches nothing itself.
pub fn read<'a>(launcher: &Launcher<'a>, context: &Context<'a, '_>) -> Result<Option<Launched>> {
    let role = launcher.role;
    if role.is_template() || matches!(role, Role::Holder | Role::Bare) {
        return Ok(None);
    }
    let mut reader = LauncherReader {
        launcher,
        context,
        resolver: Resolver::new(&launcher.document),
        group: named_group(launcher, context.stage)?,
        untyped: None,
    };
    reader.entries()?;
    Ok(Some(match role {
        Role::Instance | Role::SpotInstance => Launched::Single(reader.into_single()?),
        Role::Group | Role::NodeGroup => Launched::Group(reader.into_group()?),
        _ => Launched::Group(reader.group),
    }))
}

fn named_group(launcher: &Launcher, stage: Stage) -> Result<Group> {
    let role = launcher.role;
    let resource_type = launcher
        .resource
        .as_ref()
        .and_then(|it| it.find("type").as_word());
    // A plan may not know a name yet, but knows the address both before and after.
    let name = match (launcher.terraform_address(), role) {
        (Some(address), Role::Instance | Role::SpotInstance) => {
            Some(Address::parse(address).unkeyed())
        }
        (address, _) => address.or(launcher.name()).map(String::from),
    };
    let mut description = Description::new(role.kind(), name);
    description.stage = stage;
    for key in ["Tags", "tags_all", "tag", "Labels"] {
        description.add_tags(&launcher.body.find(key))?;
    }
    match resource_type.unwrap_or(role.kind()) {
        _ if !matches!(role, Role::Fleet | Role::SpotFleet | Role::Opaque) => {}
        "aws_eks_fargate_profile" | "AWS::EKS::FargateProfile" => {
            description.has_no_price(Unpriced::Fargate)
        }
        kind => description.has_no_price(Unpriced::Resource(kind.into())),
    }

    let level = match role {
        Role::NodeGroup => Level::NodeGroup,
        _ => Level::AutoScaling,
    };
    let word = |paths| nearest(std::slice::from_ref(&launcher.body), paths)?.as_word();
    description.cluster = word(&["ClusterName"]).map(String::from);
    let mut group = Group::new(description, level);
    group.name = word(&["AutoScalingGroupName", "NodegroupName", "name"]).map(String::from);
    group.arn = word(&["AutoScalingGroupARN", "NodegroupArn", "arn"]).map(String::from);
    Ok(group)
}

impl<'a> LauncherReader<'a, '_> {
    fn own(&self, paths: &[&str]) -> Field<'a> {
        nearest(std::slice::from_ref(&self.launcher.body), paths).unwrap_or_else(Field::absent)
    }

    /// Whether Terraform will know the argument only once it applies the plan.
    fn awaits(&self, launcher: &Launcher, argument: &str) -> bool {
        if self.context.stage != Stage::Planned || launcher.body.has(argument) {
            return false;
        }
        let block = launcher.terraform_block();
        block.is_some_and(|block| block.awaits(argument))
    }

    fn entries(&mut self) -> Result<()> {
        let (launcher, all) = (self.launcher, self.context.launchers);
        let entries = entry::all_of(launcher, &mut self.resolver)?;
        for (index, entry) in entries.iter().enumerate() {
            let template = links::template_of(launcher, entry, all).map(|at| &all[at]);
            let mut surroundings = Surroundings::new(launcher, entry);
            let mut choice = entry.choice(launcher.role);
            if let Some(template) = template {
                if links::pins_older_version(entry, template) {
                    self.group.description.note(MachineCaveat::OlderTemplate);
                }
                for inherited in entry::all_of(template, &mut self.resolver)?.iter().take(1) {
                    surroundings = surroundings.behind(template, inherited);
                    choice = choice.or_else(|| inherited.choice(template.role));
                }
            }
            // A group's overrides differ in little but their types.
            if index == 0 {
                self.place(&surroundings)?;
                self.purchase(&surroundings)?;
                self.system(&surroundings)?;
            }
            let unseen = match template {
                Some(_) => None,
                None => self.missing_template(entry),
            };
            if unseen.is_some() {
                self.group.description.note(MachineCaveat::TemplateUnseen);
            }
            match choice {
                Some(choice) => self.choice(choice, entry, &surroundings)?,
                None => self.untyped = self.awaited_type(template).or(unseen),
            }
        }
        Ok(())
    }

    /// `None` if the entry uses no template.
    fn missing_template(&self, entry: &Entry) -> Option<Unpriced> {
        if self.awaits(self.launcher, "launch_configuration") {
            return Some(Unpriced::UnknownUntilApply("launch_configuration"));
        }
        let (_, targets) = links::targets(&links::link(entry)?);
        match targets.iter().rev().find_map(Field::as_word) {
            Some(name) => Some(Unpriced::MissingTemplate(name.into())),
            None if self.launcher.terraform_address().is_none() => Some(Unpriced::NoType),
            None => Some(Unpriced::UnknownUntilApply("launch_template")),
        }
    }

    fn awaited_type(&self, template: Option<&Launcher>) -> Option<Unpriced> {
        let launchers = || [self.launcher].into_iter().chain(template);
        let mut arguments = ["instance_type", "instance_types"].into_iter();
        let awaited = arguments.find(|it| launchers().any(|launcher| self.awaits(launcher, it)));
        awaited.map(Unpriced::UnknownUntilApply)
    }

    fn choice(
        &mut self,
        choice: Choice<'a>,
        entry: &Entry<'a>,
        around: &Surroundings<'a>,
    ) -> Result<()> {
        let (Choice::Types(field) | Choice::Requirements(field)) = &choice;
        let options_before = self.group.options.len();
        match &choice {
            Choice::Types(_) => {
                let weight = nearest(&entry.chain, &["WeightedCapacity"]);
                let weight = self.weight(&weight.unwrap_or_else(Field::absent))?;
                for name in self.resolver.words(field, Bearing::Types)? {
                    let instance_type = field.blame(TypeName::parse(&name))?;
                    self.group.add_type(instance_type, weight);
                }
            }
            Choice::Requirements(_) if function(field).is_some() => {}
            Choice::Requirements(_) => {
                let resolver = &mut self.resolver;
                let unit = around.unit(resolver)?;
                let mut request = Box::new(requirements::read(field, unit, resolver)?);
                let zones = around.zones(resolver)?;
                around.apply(&mut request, zones, None, resolver)?;
                let option = TypeOption::Matching { request, unit };
                self.group.options.push(option);
            }
        }
        if self.group.options.len() == options_before {
            self.untyped = Some(Unpriced::NoType);
        }
        Ok(())
    }

    fn weight(&mut self, field: &Field<'a>) -> Result<u64> {
        // A fleet's weights may be fractions, and no fleet is priced.
        if self.launcher.role != Role::Group {
            return Ok(1);
        }
        let field = self.resolver.resolve(field, Bearing::Price);
        match stated(&field, whole_number)? {
            Some(0) => Err(field.error("a weight must be at least 1")),
            weight => Ok(weight.unwrap_or(1)),
        }
    }

    fn place(&mut self, around: &Surroundings<'a>) -> Result<()> {
        let has_host = !self.own(&["HostId", "HostResourceGroupArn"]).is_empty();
        let has_outpost = !self.own(&["OutpostArn"]).is_empty();
        let (description, resolver) = (&mut self.group.description, &mut self.resolver);
        if has_outpost {
            description.has_no_price(Unpriced::Outpost);
        }
        let zones = around.zones(resolver)?;
        if let Some(region) = around.region(zones.is_empty()) {
            self.launcher.body.blame(description.set_region(region))?;
        }
        self.launcher.body.blame(description.set_zones(&zones))?;
        let tenancy = around.value(&TENANCIES, Bearing::Price, resolver);
        stated(&tenancy, |word| description.set_tenancy(word))?;
        if has_host {
            description.has_no_price(Unpriced::DedicatedHost);
        }
        Ok(())
    }

    fn purchase(&mut self, around: &Surroundings<'a>) -> Result<()> {
        let is_awaited = self.awaits(self.launcher, "capacity_type");
        let (description, resolver) = (&mut self.group.description, &mut self.resolver);
        let is_spot_by_kind =
            self.launcher.role == Role::SpotInstance || around.has_spot_configuration(resolver);
        let mut value = |paths: &[&str]| around.value(paths, Bearing::CapacityType, resolver);
        let lifecycle = value(&[
            "CapacityType",
            "InstanceLifecycle",
            "InstanceMarketOptions.MarketType",
        ]);
        let has_spot_options = !value(&["InstanceMarketOptions.SpotOptions"]).is_empty();
        match lifecycle.as_word() {
            Some(word) => description.set_lifecycle(word),
            None if is_spot_by_kind || has_spot_options => {
                description.capacity = Some(Capacity::Spot)
            }
            None if is_awaited => description.note(MachineCaveat::CapacityUnknown),
            None => description.capacity = Some(Capacity::OnDemand),
        }
        let base = value(&["InstancesDistribution.OnDemandBaseCapacity"]);
        let percent = value(&["InstancesDistribution.OnDemandPercentageAboveBaseCapacity"]);
        self.group.on_demand =
            OnDemandShare::new(stated(&base, whole_number)?, stated(&percent, percentage)?);
        Ok(())
    }

    fn system(&mut self, around: &Surroundings<'a>) -> Result<()> {
        let asks_for_password = self.own(&["get_password_data"]).flag()?;
        let (description, resolver) = (&mut self.group.description, &mut self.resolver);
        let image = around
            .value(&["ImageId", "ami"], Bearing::Price, resolver)
            .as_word();
        let eks_image = around
            .value(&["AmiType"], Bearing::Price, resolver)
            .as_word();
        if let Some(operation) = image.and_then(|id| self.context.images.get(id)) {
            description.set_operation(operation);
        } else if asks_for_password || eks_image.is_some_and(|name| name.starts_with("WINDOWS")) {
            description.os = Some(Os::Windows);
        } else if self.launcher.role == Role::NodeGroup {
            description.os = Some(Os::Linux);
        } else {
            description.note(MachineCaveat::SystemUnknown);
        }
        Ok(())
    }

    fn into_single(mut self) -> Result<Single> {
        let id = self.own(&["spot_instance_id", "id"]).as_word();
        let state = stated(&self.own(&["instance_state"]), State::parse)?;
        let instance_type = self.group.only_type().map(|(name, _)| name);
        if let Some(reason) = self.untyped.take() {
            self.group.description.has_no_price(reason);
        }
        Ok(Single {
            id: id.map(String::from),
            state: state.unwrap_or_default(),
            instance_type,
            description: self.group.description,
        })
    }

    fn into_group(mut self) -> Result<Group> {
        self.members()?;
        if self.group.options.is_empty() {
            match self.untyped.take() {
                None if self.launcher.role == Role::NodeGroup => {
                    self.group.description.note(MachineCaveat::DefaultType);
                    let instance_type = TypeName::parse(EKS_DEFAULT_TYPE)?;
                    self.group.add_type(instance_type, 1);
                }
                reason => self
                    .group
                    .description
                    .has_no_price(reason.unwrap_or(Unpriced::NoType)),
            }
        }
        self.group.desired = self.desired()?;
        if !self.own(&["WarmPoolConfiguration", "warm_pool"]).is_empty() {
            self.group.description.note(MachineCaveat::WarmPool);
        }
        Ok(self.group)
    }

    /// Where its template is in no input, a group has the types of the machines that it lists.
    fn members(&mut self) -> Result<()> {
        let takes_their_types = self.group.options.is_empty();
        for member in self.own(&["Instances"]).items()? {
            let weight = self.weight(&member.get("WeightedCapacity")?)?;
            let id = member.get("InstanceId")?.text()?;
            self.group.members.extend(id.map(|id| (id, weight)));
            let instance_type = stated(&member.get("InstanceType")?, TypeName::parse)?;
            let Some(instance_type) = instance_type else {
                continue;
            };
            if takes_their_types {
                self.group.add_type(instance_type.clone(), weight);
            }
            if self
                .group
                .only_type()
                .is_none_or(|(own, _)| own != instance_type)
            {
                self.group.description.note(MachineCaveat::OtherMembers);
            }
        }
        Ok(())
    }

    fn desired(&mut self) -> Result<Option<u64>> {
        let mut field = self.own(&["DesiredCapacity", "ScalingConfig.DesiredSize"]);
        if field.is_absent() {
            let is_planned = self.launcher.terraform_address().is_some();
            // A node group's `desired_size` is required, so only an unknown one is absent.
            let awaited = match self.launcher.role {
                Role::NodeGroup => is_planned.then_some("desired_size"),
                _ => Some("desired_capacity").filter(|it| self.awaits(self.launcher, it)),
            };
            if let Some(argument) = awaited {
                self.group
                    .description
                    .has_no_price(Unpriced::UnknownUntilApply(argument));
                return Ok(None);
            }
            self.group.description.note(MachineCaveat::DefaultCount);
            field = self.own(&["MinSize", "ScalingConfig.MinSize"]);
        }
        let Some(desired) = self.size(&field)? else {
            return Ok(None);
        };
        if self.context.stage != Stage::Planned || self.launcher.role != Role::Group {
            return Ok(Some(desired));
        }
        // Auto Scaling moves a capacity that a plan leaves alone into the new bounds.
        let least = self.size(&self.own(&["MinSize"]))?.unwrap_or(0);
        let most = self.size(&self.own(&["MaxSize"]))?.unwrap_or(u64::MAX);
        Ok(Some(desired.min(most).max(least)))
    }

    fn size(&mut self, field: &Field<'a>) -> Result<Option<u64>> {
        stated(&self.resolver.resolve(field, Bearing::Price), whole_number)
    }
}
