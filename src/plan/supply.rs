//! Every node that can be had: each pool's offers, in each zone.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::controls::narrow;
use super::note::{PlanNote, is_dead_end};
use crate::catalog::{NodeFacts, RegionData, Store};
use crate::error::{Result, bail};
use crate::input::cluster::{Cluster, NodePool};
use crate::input::{Meaning, Requirement};
use crate::model::words::Notes;
use crate::model::{Arch, Attribute, Capacity, Money, Os, ZoneSet};
use crate::request::{Origin, Request, Rule, Settings};
use crate::select::stock::{Stock, StockItem, stock};
use crate::select::{Lack, Note};

pub struct Supply {
    pub region: Arc<RegionData>,
    pub pools: Vec<NodePool>,
    /// Those of a pool are in order of preference.
    pub offers: Vec<NodeOffer>,
    /// Those that have any offer, best stocked first.
    pub zones: Vec<Zone>,
    pub kinds: Vec<Kind>,
    pub notes: Notes<PlanNote>,
}

/// One type at one cost, from one pool.
#[derive(Clone, Debug)]
pub struct NodeOffer {
    pub pool: usize,
    pub facts: Rc<NodeFacts>,
    pub item: StockItem,
    pub os: Os,
    pub credit_rate: Option<Money>,
    /// The pool or the filters name the architectures, so no default applies.
    pub has_chosen_arch: bool,
    /// It is spot only because some pod asks for that.
    pub is_spot_on_request: bool,
}

impl NodeOffer {
    /// The value of `kubernetes.io/arch`.
    pub fn arch_label(&self) -> &str {
        match self.facts.arch == Arch::X86_64.as_str() {
            true => "amd64",
            false => &self.facts.arch,
        }
    }

    /// The value of `kubernetes.io/os`.
    pub fn os_label(&self) -> &str {
        if self.os.is_windows() {
            "windows"
        } else {
            "linux"
        }
    }

    /// It is arm64, though neither its pool nor the filters say so.
    pub fn is_arm_unasked(&self) -> bool {
        self.facts.arch == Arch::Arm64.as_str() && !self.has_chosen_arch
    }
}

/// An offer in one zone, by their positions.
#[derive(Clone, Copy)]
pub struct Kind {
    pub offer: usize,
    pub zone: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    /// `None` for the region as a whole, where the catalog does not know its zones.
    pub id: Option<String>,
    pub name: Option<String>,
    /// The name may mean another zone in the user's account.
    pub has_borrowed_name: bool,
    pub set: ZoneSet,
    /// It offers at least half as many of the types as the best zone does.
    pub is_well_stocked: bool,
}

impl Supply {
    pub fn of(
        store: &Store,
        cluster: &Cluster,
        pools: Vec<NodePool>,
        settings: &Settings,
        region: Arc<RegionData>,
    ) -> Result<Self> {
        let facts = store.node_facts()?.into_iter();
        let facts: HashMap<_, _> = facts.map(|facts| (facts.id, Rc::new(facts))).collect();
        if facts.is_empty() {
            bail!(
                "{} does not say what any type leaves for pods; use a catalog with EC2's own \
                 descriptions, which `ec2db update` loads",
                store.name()
            );
        }
        let mut shop = Shop {
            store,
            region: &region.code,
            facts,
            wishes: Wishes::of(cluster),
            notes: Notes::default(),
        };
        // Pools that differ only in their labels launch the same.
        let mut known = HashMap::<(Option<String>, bool), Vec<NodeOffer>>::new();
        let mut offers = Vec::new();
        for (index, pool) in pools.iter().enumerate() {
            let key = (pool.name.clone(), pool.is_auto_mode());
            if !known.contains_key(&key) {
                let request = narrow(pool.request.clone(), settings)?;
                known.insert(key.clone(), shop.offers(pool, request)?);
            }
            let of_pool = known[&key].iter().cloned();
            offers.extend(of_pool.map(|offer| NodeOffer {
                pool: index,
                ..offer
            }));
        }
        let zones = zones(&region, &offers);
        Ok(Self {
            notes: shop.notes,
            kinds: kinds(&offers, &zones),
            region,
            pools,
            offers,
            zones,
        })
    }

    pub fn offer(&self, kind: usize) -> &NodeOffer {
        &self.offers[self.kinds[kind].offer]
    }

    pub fn pool(&self, kind: usize) -> &NodePool {
        &self.pools[self.offer(kind).pool]
    }

    pub fn knows_zones(&self) -> bool {
        self.zones.iter().all(|zone| zone.id.is_some())
    }
}

/// What some pod requires, and no node is unless it is asked for.
#[derive(Clone, Copy)]
struct Wishes {
    spot: bool,
    windows: bool,
}

impl Wishes {
    fn of(cluster: &Cluster) -> Self {
        let any = |asks: fn(&Requirement) -> bool| {
            let mut workloads = cluster.workloads.iter();
            workloads.any(|pods| pods.scheduling.requirements().any(asks))
        };
        Self {
            spot: any(
                |it| matches!(it.meaning, Meaning::Capacity([usual, ..]) if !it.admits(usual)),
            ),
            windows: any(|it| it.meaning == Meaning::Os && !it.admits("linux")),
        }
    }
}

/// Whom some offers are for.
#[derive(Clone, Copy, PartialEq)]
enum Audience {
    AllPods,
    ThoseThatAsk,
}

struct Shop<'a> {
    store: &'a Store,
    region: &'a str,
    facts: HashMap<i64, Rc<NodeFacts>>,
    wishes: Wishes,
    notes: Notes<PlanNote>,
}

impl Shop<'_> {
    fn offers(&mut self, pool: &NodePool, request: Request) -> Result<Vec<NodeOffer>> {
        let mut offers = self.of_one_system(pool, request.clone(), Audience::AllPods)?;
        // A NodePool has the system of its image, and that is Linux unless it says otherwise.
        if self.wishes.windows && pool.name.is_none() && request.pricing.os.is_none() {
            let mut request = request;
            request.pricing.os = Some(Os::Windows);
            offers.extend(self.of_one_system(pool, request, Audience::ThoseThatAsk)?);
        }
        offers.sort_by_cached_key(|NodeOffer { item, facts, .. }| {
            let size = Reverse((facts.generation, facts.vcpus, facts.memory_mib));
            (item.cost, item.capacity, size, facts.name.clone())
        });
        Ok(offers)
    }

    fn of_one_system(
        &mut self,
        pool: &NodePool,
        mut request: Request,
        audience: Audience,
    ) -> Result<Vec<NodeOffer>> {
        let mut offers = self.matching(pool, &request, audience)?;
        let has_spot = offers.iter().any(|it| it.item.capacity == Capacity::Spot);
        let conditions = &mut request.need.common;
        let mut rules = conditions.capacities.iter();
        let may_be_spot = rules.all(|rule| rule.allowed.contains(&Capacity::Spot));
        if self.wishes.spot && may_be_spot && !has_spot && !offers.is_empty() {
            conditions.allow(Origin::Rule(Rule::KarpenterCapacity), &[Capacity::Spot]);
            request.need.admits_spot_stand_ins = true;
            let spot = self
                .matching(pool, &request, Audience::ThoseThatAsk)?
                .into_iter();
            offers.extend(spot.map(|offer| NodeOffer {
                is_spot_on_request: true,
                ..offer
            }));
        }
        Ok(offers)
    }

    fn matching(
        &mut self,
        pool: &NodePool,
        request: &Request,
        audience: Audience,
    ) -> Result<Vec<NodeOffer>> {
        let Stock {
            items,
            credit_rates,
            mut notes,
        } = stock(self.store, request.clone(), self.region)?;
        // The pod that asked is told why it has no node.
        notes.retain(|note| audience == Audience::AllPods || !is_dead_end(note));
        let in_a_plan = |note| in_a_plan(note, pool, request, self.region);
        self.notes.extend(notes.into_iter().filter_map(in_a_plan));
        let has_chosen_arch = request.need.constrains(Attribute::Arch);
        let offer = |item: StockItem| {
            let facts = self.facts.get(&item.type_id)?.clone();
            Some(NodeOffer {
                pool: 0,
                credit_rate: credit_rates.get(&facts.family).copied(),
                facts,
                item,
                os: request.pricing.os.unwrap_or_default(),
                has_chosen_arch,
                is_spot_on_request: false,
            })
        };
        Ok(items.into_iter().filter_map(offer).collect())
    }
}

fn in_a_plan(note: Note, pool: &NodePool, request: &Request, region: &str) -> Option<PlanNote> {
    match note {
        Note::LeftOut {
            lack: Lack::Offering,
            ..
        } => None,
        Note::LeftOut {
            lack: Lack::Price, ..
        } => Some(PlanNote::UnpricedTypes(request.pricing.refresh([region]))),
        note => {
            let name = pool.name.as_ref().filter(|_| !is_of_the_region(&note));
            let about = name.map(|name| format!("NodePool {name}"));
            Some(PlanNote::Offers { about, note })
        }
    }
}

/// Whether every pool would have the note, so that it is said once.
fn is_of_the_region(note: &Note) -> bool {
    matches!(
        note,
        Note::Caveat { .. }
            | Note::UnmatchedGlob { .. }
            | Note::OtherCurrency { .. }
            | Note::BorrowedZoneNames { .. }
            | Note::DedicatedFee
            | Note::StalePrices { .. }
            | Note::StaleBands { .. }
    )
}

fn zones(region: &RegionData, offers: &[NodeOffer]) -> Vec<Zone> {
    let sold: ZoneSet = offers.iter().map(|offer| offer.item.zones).collect();
    if sold.overlaps(ZoneSet::UNZONED) {
        return vec![Zone {
            id: None,
            name: None,
            has_borrowed_name: false,
            set: ZoneSet::ALL,
            is_well_stocked: true,
        }];
    }
    let stock_of = |set: ZoneSet| {
        let in_zone = |offer: &&NodeOffer| offer.item.zones.overlaps(set);
        offers.iter().filter(in_zone).count()
    };
    let stocked = region.zones_in(sold);
    let mut stocked: Vec<_> = stocked.map(|it| (stock_of(it.as_set()), it)).collect();
    stocked.sort_by_key(|(stock, zone)| (Reverse(*stock), &zone.code));
    let most = stocked.first().map_or(0, |(stock, _)| *stock);
    let zones = stocked.into_iter().map(|(stock, zone)| Zone {
        id: Some(zone.code.clone()),
        name: zone.name.clone(),
        has_borrowed_name: !zone.own_name,
        set: zone.as_set(),
        is_well_stocked: stock * 2 >= most,
    });
    zones.collect()
}

fn kinds(offers: &[NodeOffer], zones: &[Zone]) -> Vec<Kind> {
    let mut kinds = Vec::new();
    for (offer, NodeOffer { item, .. }) in offers.iter().enumerate() {
        let selling = (0..zones.len()).filter(|zone| item.zones.overlaps(zones[*zone].set));
        kinds.extend(selling.map(|zone| Kind { offer, zone }));
    }
    kinds
}
