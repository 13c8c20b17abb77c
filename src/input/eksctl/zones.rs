//! The zones of a node group.

use crate::error::Result;
use crate::input::document::Field;
use crate::input::machines::notes;
use crate::input::notes::NotApplied;
use crate::model::Region;
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::request::{Origin, PlaceRule, Quantifier, Rule};

const ZONE_PLACEHOLDER: NotApplied =
    NotApplied::harmless("it stands for a zone that is filled in later; give it with {zones}");

/// Such a file goes through `envsubst` or the like first.
pub fn is_placeholder(text: &str) -> bool {
    text.contains(['$', '{', '<'])
}

/// The group's own zones, else those of its subnets, else the cluster's.
pub fn zones(group: &Field, cluster: &Field, notes: &mut Vec<Note>) -> Result<Option<PlaceRule>> {
    let mut sources = Vec::new();
    for field in ["availabilityZones", "localZones"] {
        sources.push((field, group.get(field)?.texts()?));
    }
    let has_own = sources.iter().any(|(_, names)| !names.is_empty());
    let (of_subnets, unplaced) = subnet_zones(group, cluster)?;
    if !has_own && !unplaced.is_empty() {
        notes.push(notes::unknown_zones(&format!(
            "subnets {}",
            some_of(unplaced)
        )));
    }
    sources.push(("vpc.subnets", of_subnets));
    sources.push((
        "availabilityZones",
        cluster.get("availabilityZones")?.texts()?,
    ));
    sources.retain(|(_, names)| !names.is_empty());

    let has_fallback = sources.len() > 1;
    let Some((field, mut names)) = sources.into_iter().next() else {
        notes.push(notes::unknown_zones("this group"));
        return Ok(None);
    };
    for placeholder in names.extract_if(.., |name| is_placeholder(name)) {
        notes.push(ZONE_PLACEHOLDER.note(&placeholder));
    }
    let origin = if has_fallback {
        Origin::Rule(Rule::GroupZones)
    } else {
        Origin::field(field, format!("[{}]", some_of(&names)))
    };
    Ok((!names.is_empty()).then_some(PlaceRule {
        origin,
        quantifier: Quantifier::Every,
        names,
    }))
}

/// The zones of the group's subnets, and the subnets whose zones the file does not give.
fn subnet_zones(group: &Field, cluster: &Field) -> Result<(Vec<String>, Vec<String>)> {
    let is_private = group.get("privateNetworking")?.flag()?;
    let side = if is_private { "private" } else { "public" };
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
