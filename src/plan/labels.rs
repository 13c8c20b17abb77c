//! Which kinds of node meet a requirement on their labels.

use std::collections::HashMap;
use std::rc::Rc;

use super::supply::{Kind, NodeOffer, Supply, Zone};
use crate::catalog::{NodeFacts, Store};
use crate::error::Result;
use crate::input::cluster::Scheduling;
use crate::input::{Meaning, Requirement};
use crate::model::{Capacity, Tenancy};
use crate::request::{Label, LabelTest};

type Has = fn(&NodeFacts) -> bool;

/// How the keys start that a device's own software gives the nodes that have it.
const DEVICE_LABELS: [(&str, Has); 5] = [
    ("nvidia.com/", |it| {
        it.gpu_maker.as_deref() == Some("nvidia")
    }),
    ("amd.com/", |it| it.gpu_maker.as_deref() == Some("amd")),
    ("aws.amazon.com/neuron", |it| it.neuron_devices > Some(0)),
    ("k8s.amazonaws.com/accelerator", |it| it.is_accelerated),
    ("vpc.amazonaws.com/efa", |it| it.efa_interfaces > Some(0)),
];

/// Whether a hardware label only says that a device is there, so that its value is known.
pub fn is_about_presence(key: &str) -> bool {
    let is_of_device = DEVICE_LABELS
        .iter()
        .any(|(start, _)| key.starts_with(start));
    is_of_device && (key.ends_with(".present") || key == "nvidia.com/gpu")
}

/// Works each distinct requirement out once.
pub struct Matcher<'a> {
    store: &'a Store,
    supply: &'a Supply,
    tenancy: Tenancy,
    known: Vec<(Requirement, Rc<[bool]>)>,
}

impl<'a> Matcher<'a> {
    pub fn new(store: &'a Store, supply: &'a Supply, tenancy: Tenancy) -> Self {
        Self {
            store,
            supply,
            tenancy,
            known: Vec::new(),
        }
    }

    /// For each kind, whether it meets the pod's node selector and node affinity.
    pub fn selected_by(&mut self, scheduling: &Scheduling) -> Result<Vec<bool>> {
        let mut selected = self.meeting_all(&scheduling.selector)?;
        if !scheduling.terms.is_empty() {
            let mut meets_a_term = vec![false; selected.len()];
            for term in &scheduling.terms {
                let meets = self.meeting_all(term)?;
                (meets_a_term.iter_mut().zip(meets)).for_each(|(any, this)| *any |= this);
            }
            keep_only(&mut selected, &meets_a_term);
        }
        Ok(selected)
    }

    pub fn meeting_all(&mut self, requirements: &[Requirement]) -> Result<Vec<bool>> {
        let mut meets = vec![true; self.supply.kinds.len()];
        for requirement in requirements {
            keep_only(&mut meets, &self.meeting(requirement)?);
        }
        Ok(meets)
    }

    pub fn meeting(&mut self, requirement: &Requirement) -> Result<Rc<[bool]>> {
        if let Some((_, meets)) = self.known.iter().find(|(known, _)| known == requirement) {
            return Ok(meets.clone());
        }
        let values = match requirement.meaning {
            Meaning::Property(column) => self.store.label_of_each_type(Label(column))?,
            _ => HashMap::new(),
        };
        let Supply { offers, zones, .. } = self.supply;
        let by_offer = offers.iter();
        let by_offer = by_offer.map(|offer| self.offer_meets(offer, requirement, &values));
        let by_offer: Vec<bool> = by_offer.collect();
        let by_zone: Vec<bool> = zones.iter().map(|it| zone_meets(it, requirement)).collect();
        let meets = |kind: &Kind| by_offer[kind.offer] && by_zone[kind.zone];
        let meets: Rc<[bool]> = self.supply.kinds.iter().map(meets).collect();
        self.known.push((requirement.clone(), meets.clone()));
        Ok(meets)
    }

    fn offer_meets(
        &self,
        offer: &NodeOffer,
        requirement: &Requirement,
        property_values: &HashMap<String, String>,
    ) -> bool {
        let facts = &offer.facts;
        let of_pool = self.supply.pools[offer.pool].labels.get(&requirement.key);
        let value = match requirement.meaning {
            Meaning::Zone => return true,
            Meaning::Hardware if of_pool.is_none() => return hardware_meets(facts, requirement),
            Meaning::Hardware | Meaning::ComputeType | Meaning::Other => {
                of_pool.map(String::as_str)
            }
            Meaning::Property(_) => property_values.get(&facts.name).map(String::as_str),
            Meaning::Arch => Some(offer.arch_label()),
            Meaning::InstanceType => Some(facts.name.as_str()),
            Meaning::Os => Some(offer.os_label()),
            Meaning::Region => Some(self.supply.region.code.as_str()),
            Meaning::Capacity([_, spot, _]) if offer.item.capacity == Capacity::Spot => Some(spot),
            Meaning::Capacity([on_demand, ..]) => Some(on_demand),
            Meaning::Tenancy if self.tenancy == Tenancy::Dedicated => Some("dedicated"),
            Meaning::Tenancy => Some("default"),
        };
        requirement.is_met_by(value)
    }
}

pub fn keep_only(kinds: &mut [bool], others: &[bool]) {
    (kinds.iter_mut().zip(others)).for_each(|(kind, other)| *kind &= other);
}

/// Where the label's value is unknown, any node that may have it passes.
fn hardware_meets(facts: &NodeFacts, requirement: &Requirement) -> bool {
    let key = &requirement.key;
    match DEVICE_LABELS
        .iter()
        .find(|(start, _)| key.starts_with(start))
    {
        Some((_, has)) if !has(facts) => requirement.is_met_by(None),
        Some(_) if is_about_presence(key) => requirement.is_met_by(Some("true")),
        _ => true,
    }
}

/// A zone goes by its id and by its name, whichever the key calls for.
fn zone_meets(zone: &Zone, requirement: &Requirement) -> bool {
    let Some(id) = zone
        .id
        .as_deref()
        .filter(|_| requirement.meaning == Meaning::Zone)
    else {
        return true;
    };
    let is_listed =
        |name: &&String| matches!(&requirement.test, LabelTest::In(all) if all.contains(name));
    let name = zone.name.as_ref().filter(is_listed);
    requirement.is_met_by(Some(name.map_or(id, String::as_str)))
}
