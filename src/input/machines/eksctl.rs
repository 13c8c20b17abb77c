//! eksctl's node groups, at the size that eksctl gives them.

use super::description::{Description, stated, whole_number};
use super::group::{Group, Level, OnDemandShare, percentage};
use crate::error::{At, Result};
use crate::input::document::Field;
use crate::input::groups::eksctl;
use crate::model::{Capacity, Os, TypeName};
use crate::request::{CapacityUnit, MachineCaveat, TypeOption, Unpriced};

/// For a group with neither `desiredCapacity` nor `minSize`.
const DEFAULT_COUNT: u64 = 2;

pub fn read(document: &Field) -> Result<Vec<Group>> {
    let (cluster, listed) = eksctl::parts(document)?;
    let mut groups = Vec::new();
    for node in listed {
        let name = node.get("name")?.text()?;
        let place = format!("node group {}", name.as_ref().unwrap_or(&node.path));
        let description = Description::new("NodeGroup", name);
        groups.push(group(&node, &cluster, description).at(place.trim_end())?);
    }

    let mut add_unread = |kind, name, reason| {
        let mut description = Description::new(kind, name);
        description.has_no_price(reason);
        read_cluster(&cluster, &mut description)?;
        let mut group = Group::new(description, Level::NodeGroup);
        group.name = None;
        groups.push(group);
        Result::<()>::Ok(())
    };
    for profile in cluster.get("fargateProfiles")?.items()? {
        add_unread(
            "FargateProfile",
            profile.get("name")?.text()?,
            Unpriced::Fargate,
        )?;
    }
    if cluster.get("autoModeConfig")?.get("enabled")?.flag()? {
        let name = cluster.get("metadata")?.get("name")?.text()?;
        add_unread("Cluster", name, Unpriced::Resource("autoModeConfig".into()))?;
    }
    Ok(groups)
}

fn read_cluster(cluster: &Field, description: &mut Description) -> Result<()> {
    let metadata = cluster.get("metadata")?;
    description.add_tags(&metadata.get("tags")?)?;
    description.cluster = metadata.get("name")?.text()?;
    let region = metadata.get("region")?;
    match region.as_word() {
        // Such a file goes through `envsubst` first.
        Some(code) if code.contains(['$', '{', '<']) => {}
        _ => drop(stated(&region, |code| description.set_region(code))?),
    }
    Ok(())
}

fn group(node: &Field, cluster: &Field, mut description: Description) -> Result<Group> {
    node.reject_slips(&["desiredCapacity", "minSize", "maxSize"])?;
    read_cluster(cluster, &mut description)?;
    description.add_tags(&node.get("tags")?)?;
    description.add_tags(&node.get("labels")?)?;
    if let Some(zones) = eksctl::zones(node, cluster, &mut Vec::new())? {
        description.set_zones(&zones.names)?;
    }
    if !node.get("outpostARN")?.is_empty() || !cluster.get("outpost")?.is_empty() {
        description.has_no_price(Unpriced::Outpost);
    }
    description.capacity = Some(match node.get("spot")?.flag()? {
        true => Capacity::Spot,
        false => Capacity::OnDemand,
    });
    if let Some(market) = node
        .get("instanceMarketOptions")?
        .get("marketType")?
        .as_word()
    {
        description.set_lifecycle(market);
    }

    let mut group = Group::new(description, Level::NodeGroup);
    read_types(node, cluster, &mut group)?;
    let desired = stated(&node.get("desiredCapacity")?, whole_number)?;
    if desired.is_none() {
        group.description.note(MachineCaveat::DefaultCount);
    }
    let minimum = stated(&node.get("minSize")?, whole_number)?;
    group.desired = desired.or(minimum).or(Some(DEFAULT_COUNT));
    let distribution = node.get("instancesDistribution")?;
    group.on_demand = OnDemandShare::new(
        stated(&distribution.get("onDemandBaseCapacity")?, whole_number)?,
        stated(
            &distribution.get("onDemandPercentageAboveBaseCapacity")?,
            percentage,
        )?,
    );
    Ok(group)
}

fn read_types(node: &Field, cluster: &Field, group: &mut Group) -> Result<()> {
    let template = node.get("launchTemplate")?.get("id")?.text()?;
    let Some(request) = eksctl::request(node, cluster)? else {
        let reason = Unpriced::MissingTemplate(template.unwrap_or_default());
        group.description.has_no_price(reason);
        return Ok(());
    };
    if template.is_some() {
        group.description.note(MachineCaveat::TemplateUnseen);
    }
    let image = node.get("amiFamily")?.as_word().unwrap_or_default();
    let unless_windows = match image.starts_with("UbuntuPro") {
        true => Os::UbuntuPro,
        false => Os::Linux,
    };
    group.description.os = request.pricing.os.or(Some(unless_windows));
    let mut names = eksctl::listed_types(node, &node.get("instancesDistribution")?)?;
    if names.is_empty() && !node.get("instanceSelector")?.is_empty() {
        group.options.push(TypeOption::Matching {
            request: Box::new(request),
            unit: CapacityUnit::Instance,
        });
    } else if names.is_empty() {
        group.description.note(MachineCaveat::DefaultType);
        names.push(eksctl::DEFAULT_TYPE.into());
    }
    for name in names {
        group.add_type(TypeName::parse(&name)?, 1);
    }
    Ok(())
}
