//! From resources to typed groups and instances.

use super::disks::{self, Image};
use super::entry::{entries, nearest};
use super::existing::Existing;
use super::extras;
use super::links::Links;
use super::overrides::{ARNS, Settings};
use super::resource::{Resource, Role};
use super::size;
use super::unknown::{Bearing, Unknowns};
use crate::error::{At, Result};
use crate::input::machines::{
    Allocation, Extra, ExtraRecord, FargateSelector, Group, GroupKind, Instance, Lot,
    OnDemandShare, State, Tool, TypeChoice, Unpriced, percentage, stated, whole_number,
};
use crate::input::notes::NotApplied;
use crate::model::Capacity;
use crate::model::words::choose;
use crate::request::Origin;
use crate::request::quantity::number;

const CAPACITY_TYPES: [&str; 3] = [
    "CapacityType",
    "InstanceLifecycle",
    "InstanceMarketOptions.MarketType",
];
const TARGET: &str = "TargetCapacitySpecification";
const OWN_PRICES: NotApplied = NotApplied::shortfall("such capacity has prices of its own");

/// All the groups, single instances and extras that the resources make.
pub fn read_all<'a>(
    resources: &'a [Resource],
    links: &Links<'a>,
) -> Result<(Vec<Group>, Vec<Instance>, Vec<ExtraRecord>)> {
    let (mut groups, mut instances, mut own_extras) = (Vec::new(), Vec::new(), Vec::new());
    let mut existing = Existing::default();
    // Only once the rest are read is it known which templates and modifiers nothing uses.
    let may_be_used = |it: &&Resource| {
        it.role.is_template()
            || matches!(
                it.role,
                Role::Schedule | Role::WarmPool | Role::InstanceState
            )
    };
    let users = resources.iter().filter(|it| !may_be_used(it));
    let unused = resources
        .iter()
        .filter(may_be_used)
        .filter(|it| !links.is_used(it));
    for resource in users.chain(unused) {
        let file = &resource.source.file;
        own_extras.extend(extras::read(resource).at(file)?);
        let Some(group) = read(resource, links).at(file)? else {
            continue;
        };
        if resource.role.is_instance() {
            let mut instance = instance(resource, group, links).at(file)?;
            existing
                .take_from(&mut instance, resource, links)
                .at(file)?;
            instances.push(instance);
        } else {
            groups.push(group);
        }
    }
    existing.add_to(&mut own_extras);
    Ok((groups, instances, own_extras))
}

/// The disks of the nodes that boot an image from this launch template.
pub fn disks_of_template(template: &Resource, image: Image) -> Result<Vec<Extra>> {
    let tool = template.description.tool;
    let entry = entries(template, &mut Unknowns::new(tool))?.swap_remove(0);
    disks::launched(&entry.chain, image, tool).map(disks::volumes_of)
}

/// An instance is read as a group of one. `None` is for what runs no machines.
pub fn read<'a>(resource: &'a Resource, links: &Links<'a>) -> Result<Option<Group>> {
    let body = [resource.body()];
    let mut description = resource.description.clone();
    let title = resource.name().or(resource.id.as_deref()).map(String::from);
    description.subject.name = description.subject.name.or(title.clone());
    description.add_tags_of(&body[0])?;
    description.cluster = nearest(&body, &["ClusterName"]).as_word().map(String::from);
    let source = resource.source.clone();
    let kind = match resource.role {
        Role::Group | Role::Instance | Role::SpotInstance => GroupKind::AutoScaling,
        Role::NodeGroup => GroupKind::NodeGroup,
        Role::Fleet | Role::SpotFleet => GroupKind::Fleet,
        Role::Template | Role::Configuration | Role::Holder | Role::Bare => GroupKind::Template,
        _ => {
            description.cluster = resource.name().map(String::from);
            let selectors = FargateSelector::read_all(&nearest(&body, &["Selectors", "Selector"]))?;
            let unread = |reason| Group {
                selectors,
                ..Group::unread(source, description, reason)
            };
            return Ok(why_unread(resource).map(unread));
        }
    };
    let mut group = Group::new(kind, source, description);
    group.title = title;
    group.name = resource.name().map(String::from);
    group.arn = nearest(&body, &ARNS).as_word().map(String::from);
    read_overrides(&mut group, resource, links)?;
    match resource.role {
        Role::Group | Role::NodeGroup => size::read(&mut group, resource, links)?,
        Role::Fleet | Role::SpotFleet => {
            let kind = Some(&resource.kind).filter(|kind| !kind.is_empty());
            let kind = kind.unwrap_or(&group.description.subject.kind).clone();
            group.description.has_no_price(Unpriced::Resource(kind));
        }
        _ => {}
    }
    group.add_notes(&resource.body().repeated_keys());
    if group.name.is_none() && !group.members.is_empty() {
        // Its instances are told from others by its name, which a `--query` may have left out.
        group.name = Some(group.members[0].id.clone());
    }
    Ok(Some(group))
}

/// For a resource that is no group: why the bill is incomplete for it, if it is.
fn why_unread(resource: &Resource) -> Option<Unpriced> {
    match resource.role {
        Role::Cluster => {
            let enabled = nearest(&[resource.body()], &["ComputeConfig.Enabled"]);
            let may_be_on = enabled.flag().unwrap_or(true);
            may_be_on.then_some(Unpriced::AutoMode)
        }
        Role::Unread if resource.kind.to_lowercase().contains("fargate") => Some(Unpriced::Fargate),
        Role::Unread => Some(Unpriced::Resource(resource.kind.clone())),
        Role::Vpc | Role::Volume | Role::Address | Role::AddressAssociation => None,
        // What AWS describes acts on groups that exist, whether or not they are asked about.
        _ if resource.description.tool == Tool::AwsCli => None,
        _ => Some(Unpriced::MissingTarget),
    }
}

fn read_overrides<'a>(group: &mut Group, resource: &'a Resource, links: &Links<'a>) -> Result<()> {
    let mut unknowns = Unknowns::new(resource.description.tool);
    for entry in entries(resource, &mut unknowns)? {
        let mut settings = Settings::new(resource, entry, links)?;
        group.overrides.push(settings.read()?);
        // A group is bought as a whole, so its first override speaks for all.
        if group.overrides.len() == 1 {
            group.on_demand = on_demand_share(group, resource.role, &mut settings)?;
            group.allocation = allocation(group, &mut settings)?;
            unknowns.notes.append(&mut settings.unknowns.notes);
            unknowns.unpriced = unknowns.unpriced.or(settings.unknowns.unpriced);
        }
    }
    unknowns
        .notes
        .extend(resource.description.notes.iter().cloned());
    for own in &mut group.overrides {
        own.request.notes.extend_from_slice(&unknowns.notes);
    }
    let description = &mut group.description;
    description.unpriced = description.unpriced.take().or(unknowns.unpriced);
    description.region = group.overrides[0].description.region.clone();
    Ok(())
}

/// A list is taken in its order and requirements by price, unless the group says otherwise.
fn allocation(group: &Group, settings: &mut Settings) -> Result<Allocation> {
    let strategies = [
        ("prioritized", Allocation::Prioritized),
        ("lowest-price", Allocation::LowestPrice),
    ];
    let strategy = settings.value(
        &["InstancesDistribution.OnDemandAllocationStrategy"],
        Bearing::Size,
    );
    let strategy = stated(&strategy, |word| {
        choose("allocation strategy", word, &strategies)
    })?;
    Ok(match group.overrides[0].types {
        TypeChoice::Matching(_) => Allocation::LowestPrice,
        _ => strategy.unwrap_or(Allocation::Prioritized),
    })
}

fn on_demand_share(
    group: &mut Group,
    role: Role,
    settings: &mut Settings,
) -> Result<OnDemandShare> {
    if group.kind == GroupKind::Fleet {
        return fleet_share(role, settings);
    }
    let mut value = |path| settings.value(&[path], Bearing::Price);
    let base = value("InstancesDistribution.OnDemandBaseCapacity");
    let percent = value("InstancesDistribution.OnDemandPercentageAboveBaseCapacity");
    let has_spot_options = !value("InstanceMarketOptions.SpotOptions").is_empty();
    let origin = |field| Origin::field(field, "");
    if let Some(percent) = stated(&percent, percentage)? {
        let base = stated(&base, whole_number)?;
        return Ok(OnDemandShare::new(
            origin("InstancesDistribution"),
            base,
            Some(percent),
        ));
    }

    let field = settings.value(&CAPACITY_TYPES, Bearing::Price);
    let choices = [
        ("on-demand", Some(Capacity::OnDemand)),
        ("spot", Some(Capacity::Spot)),
        ("capacity-block", None),
        ("interruptible-capacity-reservation", None),
        ("reserved-capacity", None),
        ("scheduled", None),
    ];
    let name = field.path.rsplit('.').next().unwrap_or_default();
    Ok(
        match stated(&field, |word| choose("capacity type", word, &choices))? {
            Some(Some(Capacity::OnDemand)) => OnDemandShare::All,
            Some(Some(Capacity::Spot)) => OnDemandShare::none(Origin::field(name, "spot")),
            Some(None) => {
                let word = field.as_word().unwrap_or_default();
                group.description.set_lifecycle(word);
                settings
                    .unknowns
                    .notes
                    .push(OWN_PRICES.note(&format!("{name} {word}")));
                OnDemandShare::All
            }
            None if has_spot_options => OnDemandShare::none(origin("SpotOptions")),
            None if role == Role::SpotInstance || settings.has_spot_configuration() => {
                OnDemandShare::none(origin("SpotPrice"))
            }
            None => OnDemandShare::All,
        },
    )
}

/// No fleet is priced, so this shows only which capacity types it launches.
fn fleet_share(role: Role, settings: &mut Settings) -> Result<OnDemandShare> {
    let mut amount = |name: &str| {
        let in_target = format!("{TARGET}.{name}");
        stated(&settings.value(&[name, &in_target], Bearing::Price), number)
    };
    let on_demand = amount("OnDemandTargetCapacity")?.unwrap_or(0.0);
    let spot = amount("SpotTargetCapacity")?.unwrap_or(0.0);
    let total = amount("TotalTargetCapacity")?.or(amount("TargetCapacity")?);

    // What the two stated capacities leave of the total goes to the default type.
    let has_rest = on_demand + spot == 0.0 || total.is_none_or(|total| total > on_demand + spot);
    let default = settings.value(
        &[&format!("{TARGET}.DefaultTargetCapacityType")],
        Bearing::Price,
    );
    let choices = [
        ("spot", true),
        ("on-demand", false),
        ("capacity-block", false),
    ];
    let default_is_spot = stated(&default, |word| choose("capacity type", word, &choices))?;
    let rest_is_spot = default_is_spot.unwrap_or(role == Role::SpotFleet);
    if default.value == "capacity-block" {
        settings
            .unknowns
            .notes
            .push(OWN_PRICES.note("DefaultTargetCapacityType capacity-block"));
    }
    let has_spot = spot > 0.0 || has_rest && rest_is_spot;
    let has_on_demand = on_demand > 0.0 || has_rest && !rest_is_spot;
    let field = if role == Role::Fleet {
        TARGET
    } else {
        "SpotFleetRequestConfig"
    };
    let percent = has_spot.then_some(0);
    Ok(OnDemandShare::new(
        Origin::field(field, ""),
        Some(has_on_demand.into()),
        percent,
    ))
}

fn instance<'a>(resource: &'a Resource, group: Group, links: &Links<'a>) -> Result<Instance> {
    let capacity = if group.on_demand.of(1) > 0 {
        Capacity::OnDemand
    } else {
        Capacity::Spot
    };
    let mut machine = resource.body().blame(group.lot(capacity, Some(1)))?;
    let instance_type = machine
        .lot
        .named_types()
        .first()
        .map(|name| (*name).clone());
    if let Lot::Unpriced { reason, .. } = machine.lot {
        machine.description.has_no_price(reason);
    }
    let mut description = machine.description;

    let body = [resource.body()];
    let mut state = nearest(&body, &["InstanceState"]);
    let mut unknowns = Unknowns::new(description.tool);
    if let Some(modifier) = links.modifiers_of(resource, Role::InstanceState).first() {
        state = unknowns.known(modifier.body().find("State"), Bearing::Size);
        let reason = unknowns.unpriced.or(modifier.description.unpriced.clone());
        description.unpriced = description.unpriced.or(reason);
    }
    // An instance without a price counts as running where its state is in doubt too.
    let is_in_doubt = description.unpriced == Some(Unpriced::PlanDisagrees);
    let state = stated(&state, State::parse)?.filter(|_| !is_in_doubt);
    Ok(Instance {
        id: nearest(&body, &["SpotInstanceId", "Id"])
            .as_word()
            .map(String::from),
        state: state.unwrap_or_default(),
        instance_type,
        count: Some(1),
        description,
    })
}
