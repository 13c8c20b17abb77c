//! eksctl's node groups: in a `ClusterConfig`, under their list's key alone, or as a bare list.

use regex::Regex;

use super::capacity::Mix;
use super::findings::{Findings, group_request, require_listed};
use crate::error::{At, Result, invalid};
use crate::input::document::Field;
use crate::input::type_list::TypeList;
use crate::model::words::{quoted, some_of};
use crate::model::{Arch, Attribute, Os, Region};
use crate::request::quantity::{memory_bytes, number};
use crate::request::{
    Conditions, Constraint, DocumentNote, Omission, Origin, PassedOver, PlaceRule, Quantifier,
    Range, Request, Rule, Subject, Test,
};

pub const DEFAULT_TYPE: &str = "m5.large";
const MAX_TYPES: usize = 40;
const LISTS: [&str; 2] = ["nodeGroups", "managedNodeGroups"];
/// Any of these makes a mapping a node group.
const CHOICES: [&str; 4] = [
    "instanceSelector",
    "instanceTypes",
    "instanceType",
    "instancesDistribution",
];
/// The rest of what is read, and real fields that look like a slip for one of them.
const FIELDS: [&str; 7] = [
    "efaEnabled",
    "availabilityZones",
    "subnets",
    "spot",
    "amiFamily",
    "instanceName",
    "instancePrefix",
];
const OMITTED: &[(&str, Omission)] = &[
    ("capacityReservation", Omission::OptionalReservation),
    ("instanceMarketOptions", Omission::CapacityBlock),
    ("launchTemplate", Omission::LaunchTemplate),
    ("placement", Omission::PlacementGroup),
    ("outpostARN", Omission::Outpost),
];

fn is_group(node: &Field) -> bool {
    // EKS's own API spells `instanceTypes` the same.
    CHOICES.iter().any(|key| node.has(key)) && !node.has("nodegroupName")
}

pub fn recognises(document: &Field) -> bool {
    let items = document.items().unwrap_or_default();
    LISTS.iter().any(|key| document.has(key)) || is_group(document) || items.iter().any(is_group)
}

/// The cluster, which may be absent, and its groups.
pub fn parts<'a>(document: &Field<'a>) -> Result<(Field<'a>, Vec<Field<'a>>)> {
    Ok(if document.value.is_array() {
        (Field::absent(), document.items()?)
    } else if is_group(document) {
        (Field::absent(), vec![document.clone()])
    } else {
        (document.clone(), groups_of(document)?)
    })
}

pub fn read(document: &Field, found: &mut Findings) -> Result<()> {
    let (cluster, groups) = parts(document)?;
    if groups.is_empty() {
        found.notes.push(PassedOver::ClusterWithoutGroups.into());
    }
    let first = found.requests.len();
    for group in groups {
        let name = group.get("name")?.text()?;
        let label = name.clone().unwrap_or_else(|| group.path.clone());
        let place = format!("node group {label}");
        let Some(mut request) = request(&group, &cluster).at(place.trim_end())? else {
            let untyped = PassedOver::Untyped {
                noun: "node group",
                name: label,
                unfixed: None,
            };
            found.notes.push(untyped.into());
            continue;
        };
        request.subject = Some(Subject {
            kind: "NodeGroup".into(),
            name,
            namespace: None,
            sized_by: None,
        });
        found.requests.push(request);
    }
    found.note_repeats(document, first);
    Ok(())
}

fn groups_of<'a>(cluster: &Field<'a>) -> Result<Vec<Field<'a>>> {
    cluster.reject_slips(&[LISTS[0], LISTS[1], "metadata", "availabilityZones"])?;
    cluster
        .get("metadata")?
        .reject_slips(&["region", "version"])?;
    let mut groups = Vec::new();
    for (key, list) in cluster.fields()? {
        if LISTS.contains(&key) {
            groups.extend(list.mark_read().items()?);
        }
    }
    Ok(groups)
}

/// `None` for a group that leaves its type to a launch template.
pub fn request(group: &Field, cluster: &Field) -> Result<Option<Request>> {
    group.reject_slips(&[CHOICES.as_slice(), &FIELDS].concat())?;
    let selector = group.get("instanceSelector")?;
    let distribution = group.get("instancesDistribution")?;
    distribution.reject_slips(&[
        "instanceTypes",
        "onDemandBaseCapacity",
        "onDemandPercentageAboveBaseCapacity",
    ])?;
    let listed = listed_types(group, &distribution)?;
    let mut request = group_request();
    request.listing.max_types = Some(MAX_TYPES);
    if !selector.is_empty() {
        select(&selector, &mut request.need.common)?;
        request.need.named_types = TypeList::new(&listed).named_in("instanceTypes");
    } else if !listed.is_empty() {
        require_listed(&mut request, "instanceTypes", &listed);
    } else if group.get("launchTemplate")?.is_empty() {
        let instance_type = DEFAULT_TYPE;
        require_listed(&mut request, "instanceType", &[instance_type.into()]);
        request
            .notes
            .push(DocumentNote::DefaultGroupType { instance_type });
    } else {
        return Ok(None);
    }

    let conditions = &mut request.need.common;
    if group.get("efaEnabled")?.flag()? {
        conditions.require(
            Origin::field("efaEnabled", "true"),
            Test::Has(Attribute::Efa, true),
        );
    }
    if let Some(region) = cluster.get("metadata")?.get("region")?.text()? {
        conditions.regions.push(PlaceRule {
            origin: Origin::field("metadata.region", &region),
            quantifier: Quantifier::Any,
            names: vec![region],
        });
    }
    conditions
        .zones
        .extend(zones(group, cluster, &mut request.notes)?);
    if let Some(mix) = mix(group, &distribution)? {
        mix.apply(&mut request);
    }
    let family = group.get("amiFamily")?.text()?.unwrap_or_default();
    if family.starts_with("Windows") {
        request.pricing.os = Some(Os::Windows);
    }
    group.report(OMITTED, &mut request.notes)?;
    distribution.report(&[("maxPrice", Omission::PriceCeiling)], &mut request.notes)?;
    Ok(Some(request))
}

pub fn listed_types(group: &Field, distribution: &Field) -> Result<Vec<String>> {
    let mut names = group.get("instanceTypes")?.texts()?;
    names.extend(distribution.get("instanceTypes")?.texts()?);
    // eksctl writes `mixed` where the distribution holds the list.
    let single = group.get("instanceType")?.text()?;
    names.extend(single.filter(|name| !matches!(name.as_str(), "" | "mixed")));
    Ok(names)
}

fn select(selector: &Field, conditions: &mut Conditions) -> Result<()> {
    selector.allow_only(&[
        "vCPUs",
        "memory",
        "gpus",
        "neuron_devices",
        "cpuArchitecture",
        "allow",
        "deny",
    ])?;
    for (key, field) in selector.fields()? {
        let field = field.mark_read();
        let text = field.text()?.unwrap_or_default();
        if let Some(test) = field.blame(selector_test(key, &text))? {
            conditions.require(Origin::field(format!("instanceSelector.{key}"), text), test);
        }
    }
    if let [Constraint { origin, .. }] = conditions.constraints.as_slice() {
        // Without its last field the selector is empty, and the group has the default type. A
        // test that every name passes holds that default off for as long as the field stands.
        conditions.require(origin.clone(), Test::NoneOf(Attribute::Name, Vec::new()));
        conditions.defaults.push(Constraint {
            origin: Origin::Rule(Rule::DefaultType),
            test: Test::OneOf(Attribute::Name, vec![DEFAULT_TYPE.into()]),
        });
    }
    let x86 = Test::arch(&[Arch::X86_64]);
    conditions.require_by_default("instanceSelector.cpuArchitecture", "x86_64", x86);
    Ok(())
}

/// `None` for a value that eksctl takes as not set.
fn selector_test(key: &str, text: &str) -> Result<Option<Test>> {
    let whole = || {
        let number = text.parse::<u32>().map(f64::from);
        number.map_err(|_| invalid!("{} is not a whole number", quoted(text)))
    };
    let exactly = |attribute, amount| Test::Between(attribute, Range::exactly(amount));
    Ok(Some(match key {
        _ if text.is_empty() => return Ok(None),
        "vCPUs" if whole()? == 0.0 => return Ok(None),
        "vCPUs" => exactly(Attribute::Vcpus, whole()?),
        "memory" => exactly(Attribute::MemoryBytes, memory(text)? as f64),
        "gpus" => exactly(Attribute::Gpus, whole()?),
        // eksctl counts inference chips alone, so Trainium has none.
        "neuron_devices" => exactly(Attribute::InferenceChips, whole()?),
        "cpuArchitecture" => Test::arch(&[Arch::parse(text)?]),
        _ => {
            let regex = Regex::new(text).map_err(|_| {
                let advice = "check its brackets, and write `.*` for any text";
                invalid!("{} is not a regular expression; {advice}", quoted(text))
            })?;
            Test::Regex(regex, key == "allow")
        }
    }))
}

/// eksctl reads `16G` as GiB too.
fn memory(text: &str) -> Result<i64> {
    match text.ends_with(['g', 'G', 'm', 'M', 't', 'T']) {
        true => memory_bytes(&format!("{text}iB")).or_else(|_| memory_bytes(text)),
        false => memory_bytes(text),
    }
}

/// The group's own zones, else those of its subnets, else the cluster's.
pub fn zones(
    group: &Field,
    cluster: &Field,
    notes: &mut Vec<DocumentNote>,
) -> Result<Option<PlaceRule>> {
    let mut sources = Vec::new();
    for field in ["availabilityZones", "localZones"] {
        sources.push((field, group.get(field)?.texts()?));
    }
    let has_own = sources.iter().any(|(_, names)| !names.is_empty());
    let (of_subnets, unplaced) = subnet_zones(group, cluster)?;
    if !has_own && !unplaced.is_empty() {
        notes.push(DocumentNote::UnplacedSubnets { subnets: unplaced });
    }
    sources.push(("vpc.subnets", of_subnets));
    sources.push((
        "availabilityZones",
        cluster.get("availabilityZones")?.texts()?,
    ));
    sources.retain(|(_, names)| !names.is_empty());

    let has_fallback = sources.len() > 1;
    let Some((field, mut names)) = sources.into_iter().next() else {
        notes.push(DocumentNote::NoZones);
        return Ok(None);
    };
    for placeholder in names.extract_if(.., |name| name.contains(['$', '{', '<'])) {
        notes.push(DocumentNote::not_applied(
            placeholder,
            Omission::ZonePlaceholder,
        ));
    }
    let origin = match has_fallback {
        true => Origin::Rule(Rule::GroupZones),
        false => Origin::field(field, format!("[{}]", some_of(&names))),
    };
    Ok((!names.is_empty()).then_some(PlaceRule {
        origin,
        quantifier: Quantifier::Every,
        names,
    }))
}

/// The zones of the group's subnets, and the subnets whose zones the file does not give.
fn subnet_zones(group: &Field, cluster: &Field) -> Result<(Vec<String>, Vec<String>)> {
    let side = match group.get("privateNetworking")?.flag()? {
        true => "private",
        false => "public",
    };
    let subnets = cluster.get("vpc")?.get("subnets")?.get(side)?;
    let chosen = group.get("subnets")?.texts()?;
    let mut unplaced = chosen.clone();
    let mut zones = Vec::new();
    for (key, subnet) in subnets.fields()? {
        let id = subnet.get("id")?.text()?;
        let is_this = |name: &String| name == key || Some(name) == id.as_ref();
        if !chosen.is_empty() && !chosen.iter().any(is_this) {
            continue;
        }
        unplaced.retain(|name| !is_this(name));
        let stated = subnet.get("az")?.text()?;
        match stated.or_else(|| is_zone_name(key).then(|| key.into())) {
            Some(zone) if zones.contains(&zone) => {}
            Some(zone) => zones.push(zone),
            None => unplaced.push(key.into()),
        }
    }
    Ok((zones, unplaced))
}

/// A subnet's key is its zone or any name that the author likes, such as `private-1a`.
fn is_zone_name(key: &str) -> bool {
    let is_in = |region| {
        key.strip_prefix(region)
            .is_some_and(|letter| letter.len() == 1)
    };
    Region::known().any(is_in)
}

fn mix(group: &Field, distribution: &Field) -> Result<Option<Mix>> {
    if group.get("spot")?.flag()? {
        return Ok(Some(Mix::spot(Origin::field("spot:", "true"))));
    }
    let amount = |key| distribution.get(key)?.parse(number);
    let base = amount("onDemandBaseCapacity")?;
    let percent = amount("onDemandPercentageAboveBaseCapacity")?;
    Ok(Mix::of_distribution("instancesDistribution", base, percent))
}
