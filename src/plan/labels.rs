//! Which kinds of node meet a requirement on their labels.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::offers::{Kind, NodeOffer, NodeOffers, Zone};
use crate::catalog::{NodeFacts, Store};
use crate::error::Result;
use crate::input::cluster::{NodePool, NodeTerms, POOL_LABEL, Scheduling};
use crate::input::{Meaning, Requirement};
use crate::model::{Capacity, Tenancy};
use crate::request::{Label, LabelTest};

type HasDevice = fn(&NodeFacts) -> bool;

/// Prefixes of the labels that a device plugin puts on the nodes that have its device.
const DEVICE_LABELS: [(&str, HasDevice); 5] = [
    ("nvidia.com/", |it| {
        it.gpu_maker.as_deref() == Some("nvidia")
    }),
    ("amd.com/", |it| it.gpu_maker.as_deref() == Some("amd")),
    ("aws.amazon.com/neuron", |it| it.neuron_devices > Some(0)),
    ("k8s.amazonaws.com/accelerator", |it| it.is_accelerated),
    ("vpc.amazonaws.com/efa", |it| it.efa_interfaces > Some(0)),
];

/// EKS puts these on the nodes of a managed group.
pub const MANAGED_GROUP_LABELS: [&str; 2] = [
    "eks.amazonaws.com/nodegroup",
    "eks.amazonaws.com/nodegroup-image",
];

/// Whether a hardware label only says that a device is there, so that its value is known.
pub fn is_about_presence(key: &str) -> bool {
    let is_of_device = DEVICE_LABELS
        .iter()
        .any(|(start, _)| key.starts_with(start));
    is_of_device && (key.ends_with(".present") || key == "nvidia.com/gpu")
}

/// Matches requirements against the labels that each kind of node would have.
pub struct NodeLabels<'a> {
    offers: &'a NodeOffers,
    /// The labels that follow from the type and that some pod selects, each by the type's name.
    properties: HashMap<&'static str, HashMap<String, String>>,
    /// Many pods have the same requirements, so each is matched once.
    cache: RefCell<Vec<(Requirement, Rc<[bool]>)>>,
}

impl<'a> NodeLabels<'a> {
    /// Loads the labels that it takes to match these requirements.
    pub fn load<'r>(
        store: &Store,
        offers: &'a NodeOffers,
        requirements: impl Iterator<Item = &'r Requirement>,
    ) -> Result<Self> {
        let mut properties = HashMap::new();
        for requirement in requirements {
            if let Meaning::Property(column) = requirement.meaning
                && !properties.contains_key(column)
            {
                properties.insert(column, store.label_of_each_type(Label(column))?);
            }
        }
        Ok(Self {
            offers,
            properties,
            cache: RefCell::default(),
        })
    }

    /// For each kind, whether it meets the pod's node selector and node affinity.
    pub fn selected_by(&self, scheduling: &Scheduling) -> Vec<bool> {
        let mut selected = self.meeting_all(&scheduling.selector);
        if !scheduling.terms.is_empty() {
            keep_only(&mut selected, &self.meeting_any(&scheduling.terms));
        }
        selected
    }

    /// For each kind, whether it can attach all of the pod's volumes.
    pub fn reaching_volumes(&self, scheduling: &Scheduling) -> Vec<bool> {
        let mut reaches = vec![true; self.offers.kinds.len()];
        for terms in &scheduling.volumes.affinities {
            keep_only(&mut reaches, &self.meeting_any(terms));
        }
        reaches
    }

    fn meeting_any(&self, terms: &NodeTerms) -> Vec<bool> {
        let mut meets_a_term = vec![false; self.offers.kinds.len()];
        for term in terms {
            for (any, this) in meets_a_term.iter_mut().zip(self.meeting_all(term)) {
                *any |= this;
            }
        }
        meets_a_term
    }

    pub fn meeting_all(&self, requirements: &[Requirement]) -> Vec<bool> {
        let mut meets = vec![true; self.offers.kinds.len()];
        for requirement in requirements {
            keep_only(&mut meets, &self.meeting(requirement));
        }
        meets
    }

    /// For each kind, whether it meets the requirement.
    pub fn meeting(&self, requirement: &Requirement) -> Rc<[bool]> {
        let mut cache = self.cache.borrow_mut();
        if let Some((_, meets)) = cache.iter().find(|(known, _)| known == requirement) {
            return meets.clone();
        }
        let NodeOffers { list, zones, .. } = self.offers;
        let by_offer = Vec::from_iter(list.iter().map(|it| self.offer_meets(it, requirement)));
        let by_zone = Vec::from_iter(zones.iter().map(|it| zone_meets(it, requirement)));
        let meets = |kind: &Kind| by_offer[kind.offer] && by_zone[kind.zone];
        let meets: Rc<[bool]> = self.offers.kinds.iter().map(meets).collect();
        cache.push((requirement.clone(), meets.clone()));
        meets
    }

    fn offer_meets(&self, offer: &NodeOffer, requirement: &Requirement) -> bool {
        let facts = &offer.facts;
        let pool = &self.offers.pools[offer.pool];
        let of_pool = pool.labels.get(&requirement.key);
        let value = match requirement.meaning {
            Meaning::Zone => return true,
            Meaning::Hardware if of_pool.is_none() => return hardware_meets(facts, requirement),
            Meaning::Hardware | Meaning::ComputeType | Meaning::Other => of_pool
                .map(String::as_str)
                .or(label_after_launch(pool, &requirement.key)),
            Meaning::Property(column) => {
                let values = self.properties.get(column);
                values
                    .and_then(|it| it.get(&facts.name))
                    .map(String::as_str)
            }
            Meaning::Arch => Some(offer.arch_label()),
            Meaning::InstanceType => Some(facts.name.as_str()),
            Meaning::Os => Some(offer.os_label()),
            Meaning::Region => Some(self.offers.region.code.as_str()),
            Meaning::Capacity([_, spot, _]) if offer.item.capacity == Capacity::Spot => Some(spot),
            Meaning::Capacity([on_demand, ..]) => Some(on_demand),
            Meaning::Tenancy if offer.tenancy == Tenancy::Dedicated => Some("dedicated"),
            Meaning::Tenancy => Some("default"),
        };
        requirement.is_met_by(value)
    }
}

/// Drops the kinds for which their node class has no image.
pub fn drop_kinds_without_image(store: &Store, offers: &mut NodeOffers) -> Result<()> {
    let classes = offers.pools.iter().filter_map(|pool| pool.class.as_ref());
    let requirements = classes.flat_map(|class| class.images.iter().flatten());
    let labels = NodeLabels::load(store, offers, requirements)?;
    let mut kinds = Vec::new();
    for (position, pool) in offers.pools.iter().enumerate() {
        let has_image = pool.class.as_ref().map(|it| labels.meeting_any(&it.images));
        let boots = |kind: &usize| has_image.as_ref().is_none_or(|has| has[*kind]);
        kinds.extend(
            offers
                .kinds_of_pool(position)
                .filter(boots)
                .map(|it| offers.kinds[it]),
        );
    }
    offers.kinds = kinds;
    Ok(())
}

/// Some labels are on every node, or on every node of a managed group, with a value that nobody
/// knows beforehand. An empty value stands for that.
fn label_after_launch(pool: &NodePool, key: &str) -> Option<&'static str> {
    let is_managed =
        pool.name.is_none() && !pool.is_auto_mode() && !pool.labels.contains_key(POOL_LABEL);
    let is_there =
        key == "k8s.io/cloud-provider-aws" || is_managed && MANAGED_GROUP_LABELS.contains(&key);
    is_there.then_some("")
}

/// Keeps the kinds that are also among `others`.
pub fn keep_only(kinds: &mut [bool], others: &[bool]) {
    for (kind, other) in kinds.iter_mut().zip(others) {
        *kind &= other;
    }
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

/// A requirement may list a zone by its id or by its name.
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
