//! eksctl's node groups: in a `ClusterConfig`, under their list's key alone, or as a bare list.

mod selector;
mod zones;

use self::selector::{DEFAULT_TYPE, select};
use self::zones::{is_placeholder, zones};
use super::aws::disks::{self, Image};
use super::aws::extras::{cluster_fee, cluster_record, control_plane_tier};
use super::aws::{self, Links};
use super::document::{Field, Source, digest};
use super::machines::{
    Description, Extra, ExtraRecord, FargateSelector, Group, GroupKind, Guess, Machines,
    OnDemandShare, Override, Size, Tool, TypeChoice, Unpriced, Volume, group_request, notes,
    percentage, stated, whole_number,
};
use super::notes::{NotApplied, OPTIONAL_RESERVATION, PRICE_CEILING};
use crate::error::{At, Result};
use crate::model::words::fold;
use crate::model::{Attribute, Capacity, Os, Tenancy};
use crate::request::{CapacityUnit, Origin, PlaceRule, Quantifier, Request, Test};

/// For a group with neither `desiredCapacity` nor `minSize`.
const DEFAULT_COUNT: u64 = 2;
const DEFAULT_VOLUME_GIB: u64 = 80;
/// eksctl sets these IOPS for a volume of type io1 or io2 that states none.
const DEFAULT_PROVISIONED_IOPS: u64 = 100;
const MAX_TYPES: usize = 40;
const LISTS: [&str; 2] = ["nodeGroups", "managedNodeGroups"];
/// Any of these makes a mapping a node group.
const CHOICES: [&str; 4] = [
    "instanceSelector",
    "instanceTypes",
    "instanceType",
    "instancesDistribution",
];
/// The rest of what is read, and real fields that look like a typo for one of them.
const FIELDS: [&str; 10] = [
    "efaEnabled",
    "availabilityZones",
    "subnets",
    "spot",
    "amiFamily",
    "instanceName",
    "instancePrefix",
    "desiredCapacity",
    "minSize",
    "maxSize",
];
#[rustfmt::skip]
const NOT_APPLIED: &[(&str, NotApplied)] = &[
    ("capacityReservation", NotApplied::new(OPTIONAL_RESERVATION, "the catalog does not know your reservations")),
    ("instanceMarketOptions", NotApplied::shortfall("Capacity Blocks have prices of their own")),
    ("launchTemplate", NotApplied::harmless("its image and settings may rule out more types")),
    ("placement", NotApplied::harmless("a placement group may rule out more types")),
    ("outpostARN", NotApplied::shortfall("the catalog does not know what an Outpost holds")),
];
fn is_group(node: &Field) -> bool {
    // EKS's own API spells `instanceTypes` the same.
    CHOICES.iter().any(|key| node.has(key)) && !node.has("nodegroupName")
}

pub fn recognises(document: &Field) -> bool {
    let items = document.items().unwrap_or_default();
    LISTS.iter().any(|key| document.has(key)) || is_group(document) || items.iter().any(is_group)
}

/// `links` has the launch templates that a group may name.
pub fn read<'a>(document: &Field<'a>, source: &Source, links: &Links<'a>) -> Result<Vec<Group>> {
    let (cluster, listed) = if document.value.is_array() {
        (Field::absent(), document.items()?)
    } else if is_group(document) {
        (Field::absent(), vec![document.clone()])
    } else {
        (document.clone(), groups_of(document)?)
    };
    let mut groups = Vec::new();
    for node in listed {
        let name = node.get("name")?.text()?;
        let place = format!("node group {}", name.as_ref().unwrap_or(&node.path));
        let description = describe("NodeGroup", name, &node, &cluster)?;
        let group = Group::new(GroupKind::NodeGroup, source.clone(), description);
        groups.push(read_group(group, &node, &cluster, links).at(place.trim_end())?);
    }
    let repeated_keys = document.repeated_keys();
    groups
        .iter_mut()
        .for_each(|it| it.add_notes(&repeated_keys));

    for profile in cluster.get("fargateProfiles")?.items()? {
        let name = profile.get("name")?.text()?;
        let description = describe("FargateProfile", name, &profile, &cluster)?;
        groups.push(Group {
            selectors: FargateSelector::read_all(&profile.get("selectors")?)?,
            ..Group::unread(source.clone(), description, Unpriced::Fargate)
        });
    }
    let auto_mode = cluster.get("autoModeConfig")?;
    if auto_mode.get("enabled")?.flag()? {
        let name = cluster.get("metadata")?.get("name")?.text()?;
        let description = describe("Cluster", name, &auto_mode, &cluster)?;
        groups.push(Group::unread(
            source.clone(),
            description,
            Unpriced::AutoMode,
        ));
    }
    Ok(groups)
}

/// The fees of the cluster, if the document is a whole configuration.
pub fn cluster_fees(document: &Field) -> Result<Vec<ExtraRecord>> {
    if !document.has("metadata") {
        return Ok(Vec::new());
    }
    let metadata = document.get("metadata")?;
    let name = metadata.get("name")?.text()?;
    // Several files may each hold some node groups of one cluster, and all get the same digest.
    let description = describe("Cluster", name.clone(), &Field::absent(), document)?;
    let support_type = document.get("upgradePolicy")?.get("supportType")?;
    let fee = cluster_fee(&metadata.get("version")?, &support_type);
    let tier = control_plane_tier(&document.get("controlPlaneScalingConfig")?.get("tier")?);
    let record = |extra| cluster_record(&description, name.as_deref(), extra);
    Ok([fee].into_iter().chain(tier).map(record).collect())
}

fn groups_of<'a>(cluster: &Field<'a>) -> Result<Vec<Field<'a>>> {
    cluster.reject_typos(&[LISTS[0], LISTS[1], "metadata", "availabilityZones"])?;
    cluster
        .get("metadata")?
        .reject_typos(&["region", "version"])?;
    let mut groups = Vec::new();
    for (key, list) in cluster.fields()? {
        if LISTS.contains(&key) {
            groups.extend(list.mark_read().items()?);
        }
    }
    Ok(groups)
}

fn describe(
    kind: &str,
    name: Option<String>,
    node: &Field,
    cluster: &Field,
) -> Result<Description> {
    let metadata = cluster.get("metadata")?;
    let mut description = Description::new(Tool::Eksctl, kind, name);
    description.digest = digest(node.value);
    description.cluster = metadata.get("name")?.text()?;
    for tags in [
        metadata.get("tags")?,
        node.get("tags")?,
        node.get("labels")?,
    ] {
        description.add_tags(&tags)?;
    }
    let region = metadata.get("region")?;
    if !region.as_word().is_some_and(is_placeholder) {
        stated(&region, |code| description.set_region(code))?;
    }
    Ok(description)
}

fn read_group<'a>(
    mut group: Group,
    node: &Field<'a>,
    cluster: &Field,
    links: &Links<'a>,
) -> Result<Group> {
    node.reject_typos(&[CHOICES.as_slice(), &FIELDS].concat())?;
    let distribution = node.get("instancesDistribution")?;
    distribution.reject_typos(&[
        "instanceTypes",
        "onDemandBaseCapacity",
        "onDemandPercentageAboveBaseCapacity",
    ])?;
    group.name.clone_from(&group.title);

    let desired = stated(&node.get("desiredCapacity")?, whole_number)?;
    let min = stated(&node.get("minSize")?, whole_number)?;
    if desired.is_none() {
        group.description.add_note(notes::default_size());
    }
    let desired = desired.or(min).unwrap_or(DEFAULT_COUNT);
    let max = stated(&node.get("maxSize")?, whole_number)?.unwrap_or(desired);
    group.size = Some(Size {
        desired,
        min: min.unwrap_or(desired),
        max,
    });

    let base = stated(&distribution.get("onDemandBaseCapacity")?, whole_number)?;
    let percent = stated(
        &distribution.get("onDemandPercentageAboveBaseCapacity")?,
        percentage,
    )?;
    group.on_demand = if node.get("spot")?.flag()? {
        OnDemandShare::none(Origin::field("spot:", "true"))
    } else {
        OnDemandShare::new(Origin::field("instancesDistribution", ""), base, percent)
    };
    if let Some(market) = node
        .get("instanceMarketOptions")?
        .get("marketType")?
        .as_word()
    {
        group.description.set_lifecycle(market);
    }
    if !node.get("outpostARN")?.is_empty() || !cluster.get("outpost")?.is_empty() {
        group.description.has_no_price(Unpriced::Outpost);
    }

    let mut description = Description::new(Tool::Eksctl, "", None);
    let mut request = base_request(node, cluster, &mut description)?;
    request
        .notes
        .extend(distribution.not_applied(&[("maxPrice", PRICE_CEILING)])?);
    let link = node.get("launchTemplate")?;
    let template =
        (!link.is_empty()).then(|| links.template(&link, &group.source, &group.description));
    let mut names = listed_types(node, &distribution)?;
    let mut missing_template = None;
    let family = fold(&node.get("amiFamily")?.text()?.unwrap_or_default());
    let image = Image::of_node(family.starts_with("windows"), family == "bottlerocket");
    match template {
        Some(Ok(template)) => {
            let inherited =
                aws::read(template, links)?.map(|it| it.lot(Capacity::OnDemand, Some(1)));
            if let Some(Machines {
                description: inherited,
                lot,
                ..
            }) = inherited.transpose()?
            {
                if names.is_empty() {
                    names.extend(lot.named_types().iter().map(ToString::to_string));
                }
                description.os = inherited.os.or(description.os);
                description.tenancy = inherited.tenancy;
                description.disks = Some(aws::disks_of_template(template, image)?);
                description.has_public_address = inherited.has_public_address;
                description.unpriced = inherited.unpriced.filter(|it| *it != Unpriced::NoType);
                request.pricing.os = inherited.os.or(request.pricing.os);
                request.pricing.tenancy = inherited.tenancy.unwrap_or(Tenancy::Shared);
            }
        }
        Some(Err(reason)) => {
            description.add_note(notes::template_unseen());
            missing_template = Some(reason);
        }
        None => description.disks = Some(own_disks(node, image)?),
    }

    let has_selector = !node.get("instanceSelector")?.is_empty();
    let listed = |names| TypeChoice::Listed {
        field: "instanceTypes",
        names,
        weight: 1,
    };
    let types = match missing_template {
        _ if !names.is_empty() => listed(names),
        // eksctl lists a selector's matches by name, and on-demand capacity takes the first.
        _ if has_selector => TypeChoice::Matching(CapacityUnit::Instance),
        Some(reason) => TypeChoice::Unknown(reason),
        None => {
            description.add_note(notes::default_type(DEFAULT_TYPE));
            request.notes.push(notes::default_type(DEFAULT_TYPE));
            listed(vec![DEFAULT_TYPE.into()])
        }
    };
    let (zones, image) = (Vec::new(), String::new());
    group.overrides.push(Override {
        types,
        description,
        request,
        zones,
        image,
    });
    Ok(group)
}

/// The disks of a group for which eksctl makes the launch template.
fn own_disks(node: &Field, image: Image) -> Result<Vec<Extra>> {
    let usual = Volume::new(DEFAULT_VOLUME_GIB, "gp3");
    let mut all = Vec::new();
    for settings in [vec![node.clone()], node.get("additionalVolumes")?.list()?].concat() {
        let mut disk = disks::volume(&[settings], Some(&usual), Tool::Eksctl)?;
        if let Extra::Volume(volume) = &mut disk {
            // These defaults are eksctl's own, and do not depend on the image.
            volume.guess = None;
            if volume.volume_type.starts_with("io") {
                volume.iops.get_or_insert(DEFAULT_PROVISIONED_IOPS);
            }
        }
        all.push(disk);
    }
    let system = image.system_disk().map(|it| it.assumed(Guess::Image));
    all.extend(system.map(Extra::Volume));
    Ok(all)
}

/// All that a group asks of its types, but for their list.
fn base_request(node: &Field, cluster: &Field, description: &mut Description) -> Result<Request> {
    let mut request = group_request();
    request.listing.max_types = Some(MAX_TYPES);
    let conditions = &mut request.need.common;
    let selector = node.get("instanceSelector")?;
    if !selector.is_empty() {
        select(&selector, conditions)?;
    }
    if node.get("efaEnabled")?.flag()? {
        let origin = Origin::field("efaEnabled", "true");
        conditions.require(origin, Test::Has(Attribute::Efa, true));
    }
    if let Some(region) = cluster.get("metadata")?.get("region")?.text()? {
        conditions.regions.push(PlaceRule {
            origin: Origin::field("metadata.region", &region),
            quantifier: Quantifier::Any,
            names: vec![region],
        });
    }
    if let Some(rule) = zones(node, cluster, &mut request.notes)? {
        description.set_zones(&rule.names)?;
        conditions.zones.push(rule);
    }
    // eksctl takes the family in any letter case.
    let family = fold(&node.get("amiFamily")?.text()?.unwrap_or_default());
    let systems = [("windows", Os::Windows), ("ubuntupro", Os::UbuntuPro)];
    let licensed = systems
        .into_iter()
        .find(|(start, _)| family.starts_with(start));
    request.pricing.os = licensed.map(|(_, os)| os);
    description.os = request.pricing.os.or(Some(Os::Linux));
    request.notes.extend(node.not_applied(NOT_APPLIED)?);
    Ok(request)
}

fn listed_types(group: &Field, distribution: &Field) -> Result<Vec<String>> {
    let mut names = group.get("instanceTypes")?.texts()?;
    names.extend(distribution.get("instanceTypes")?.texts()?);
    // eksctl writes `mixed` where the distribution holds the list.
    let single = group.get("instanceType")?.text()?;
    names.extend(single.filter(|name| !matches!(name.as_str(), "" | "mixed")));
    Ok(names)
}
