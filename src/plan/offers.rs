//! Every node that can be launched: each pool's offers, in each zone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::notes::{finds_no_offer, prefixed};
use crate::catalog::{NodeFacts, RegionData, Store};
use crate::error::{Result, bail};
use crate::input::cluster::{Cluster, NodePool};
use crate::input::{Meaning, Requirement};
use crate::model::note::Note;
use crate::model::words::Notes;
use crate::model::{Arch, Attribute, Capacity, Money, Os, Tenancy, ZoneSet};
use crate::request::{Credits, Origin, Request, Rule, Settings};
use crate::select::notes::{LEFT_OUT_UNCONFIRMED, LEFT_OUT_UNPRICED, is_about_the_region};
use crate::select::{self, Bound, MatchingOffer, Wanted};

pub struct NodeOffers {
    pub region: Arc<RegionData>,
    pub pools: Vec<NodePool>,
    /// By pool, and then in order of preference.
    pub list: Vec<NodeOffer>,
    /// The zones that have any offer. Those with the most come first.
    pub zones: Vec<Zone>,
    pub kinds: Vec<Kind>,
    pub notes: Notes<Note>,
}

/// One type at one cost, from one pool.
#[derive(Clone, Debug)]
pub struct NodeOffer {
    pub pool: usize,
    pub facts: Rc<NodeFacts>,
    pub item: MatchingOffer,
    /// Before CPU credits.
    pub cost: Money,
    /// What its disks and fees cost an hour.
    pub extras: Money,
    pub os: Os,
    pub tenancy: Tenancy,
    pub credit_rate: Option<Money>,
    /// The pool or the filters name the architectures, so no default applies.
    pub has_chosen_arch: bool,
    /// It is spot only because some pod asks for that.
    pub is_spot_on_request: bool,
}

impl NodeOffer {
    /// The value of `kubernetes.io/arch`.
    pub fn arch_label(&self) -> &str {
        if self.facts.arch == Arch::X86_64.as_str() {
            "amd64"
        } else {
            &self.facts.arch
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

/// A kind of node: an offer in one zone, by their positions.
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

impl Zone {
    pub fn ids(zones: &[&Self]) -> Vec<String> {
        zones.iter().filter_map(|zone| zone.id.clone()).collect()
    }
}

/// Applies the filters to a request for nodes. So `--cpu` is a node's, and not a pod's.
pub fn with_filters(mut request: Request, settings: &Settings) -> Result<Request> {
    request.need.takes_any_zone = true;
    settings.apply(request)
}

impl NodeOffers {
    /// `narrow` chooses among the offers of each pool.
    pub fn load(
        store: &Store,
        cluster: &Cluster,
        pools: Vec<NodePool>,
        settings: &Settings,
        region: Arc<RegionData>,
        narrow: impl Fn(&[NodeOffer], &NodePool) -> Vec<NodeOffer>,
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
        let mut loader = OfferLoader {
            store,
            region: &region.code,
            facts,
            pods_require_spot: any_pod_requires(
                cluster,
                |it| matches!(it.meaning, Meaning::Capacity([on_demand, ..]) if !it.admits(on_demand)),
            ),
            pods_require_windows: any_pod_requires(cluster, |it| {
                it.meaning == Meaning::Os && !it.admits("linux")
            }),
            notes: Notes::default(),
        };
        // Pools that differ only in their labels have the same offers.
        let mut known = HashMap::<(Option<String>, bool), Vec<NodeOffer>>::new();
        let mut offers = Vec::new();
        for (index, pool) in pools.iter().enumerate() {
            let key = (pool.name.clone(), pool.is_auto_mode());
            if !known.contains_key(&key) {
                let request = with_filters(pool.request.clone(), settings)?;
                known.insert(key.clone(), loader.offers(pool, request)?);
            }
            let of_pool = narrow(&known[&key], pool);
            offers.extend(of_pool.into_iter().map(|offer| NodeOffer {
                pool: index,
                ..offer
            }));
        }
        let mut zones = zones(&region, &offers);
        rename_zones(&mut zones, &cluster.zone_ids);
        Ok(Self {
            notes: loader.notes,
            kinds: kinds(&offers, &zones),
            region,
            pools,
            list: offers,
            zones,
        })
    }

    pub fn offer(&self, kind: usize) -> &NodeOffer {
        &self.list[self.kinds[kind].offer]
    }

    pub fn pool(&self, kind: usize) -> &NodePool {
        &self.pools[self.offer(kind).pool]
    }

    pub fn zone(&self, kind: usize) -> &Zone {
        &self.zones[self.kinds[kind].zone]
    }

    /// The kinds of one pool stand together.
    pub fn kinds_of_pool(&self, pool: usize) -> Range<usize> {
        let first_of = |pool| {
            self.kinds
                .partition_point(|it| self.list[it.offer].pool < pool)
        };
        first_of(pool)..first_of(pool + 1)
    }

    pub fn knows_zones(&self) -> bool {
        self.zones.iter().all(|zone| zone.id.is_some())
    }
}

fn any_pod_requires(cluster: &Cluster, test: fn(&Requirement) -> bool) -> bool {
    let mut workloads = cluster.workloads.iter();
    workloads.any(|pods| pods.scheduling.requirements().any(test))
}

/// Spot and Windows offers are loaded only for the pods that require them.
#[derive(Clone, Copy, PartialEq)]
enum OffersFor {
    AllPods,
    PodsThatAsk,
}

struct OfferLoader<'a> {
    store: &'a Store,
    region: &'a str,
    facts: HashMap<i64, Rc<NodeFacts>>,
    pods_require_spot: bool,
    pods_require_windows: bool,
    notes: Notes<Note>,
}

impl OfferLoader<'_> {
    fn offers(&mut self, pool: &NodePool, request: Request) -> Result<Vec<NodeOffer>> {
        let mut offers = self.of_one_system(pool, request.clone(), OffersFor::AllPods)?;
        // A NodePool has the system of its image, and that is Linux unless it says otherwise.
        if self.pods_require_windows && pool.name.is_none() && request.pricing.os.is_none() {
            let mut request = request;
            request.pricing.os = Some(Os::Windows);
            offers.extend(self.of_one_system(pool, request, OffersFor::PodsThatAsk)?);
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
        offers_for: OffersFor,
    ) -> Result<Vec<NodeOffer>> {
        let mut offers = self.matching(pool, &request, offers_for)?;
        let has_spot = offers.iter().any(|it| it.item.capacity == Capacity::Spot);
        let conditions = &mut request.need.common;
        let mut rules = conditions.capacities.iter();
        let may_be_spot = rules.all(|rule| rule.allowed.contains(&Capacity::Spot));
        if self.pods_require_spot && may_be_spot && !has_spot && !offers.is_empty() {
            conditions.allow(Origin::Rule(Rule::KarpenterCapacity), &[Capacity::Spot]);
            request.need.admits_spot_stand_ins = true;
            let spot = self
                .matching(pool, &request, OffersFor::PodsThatAsk)?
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
        offers_for: OffersFor,
    ) -> Result<Vec<NodeOffer>> {
        let (store, region) = (self.store, self.region);
        let bound = bind_in(store, request.clone(), region)?;
        let items = select::offers(store, &bound.request, region, Wanted::EachPrice);
        let items = items.map_err(|error| request.blame(error))?;
        let mut credit_rates = HashMap::new();
        if let Some(first) = items.first() {
            let market = request.pricing.market(Capacity::OnDemand);
            let tariff = store.tariff(&request.pricing, &first.region, market, first.currency)?;
            credit_rates = store.credit_rates(&tariff)?;
        }
        for note in select::notes_on_offers(store, bound, region)? {
            // A pod that asks for offers that do not exist is unplaced, and its reason says so.
            if offers_for == OffersFor::AllPods || !finds_no_offer(&note) {
                self.add_note(note, pool, request);
            }
        }
        let has_chosen_arch = request.need.constrains(Attribute::Arch);
        let offer = |item: MatchingOffer| {
            let facts = self.facts.get(&item.type_id)?.clone();
            Some(NodeOffer {
                pool: 0,
                credit_rate: credit_rates.get(&facts.family).copied(),
                facts,
                cost: item.cost?,
                extras: Money::default(),
                item,
                os: request.pricing.os.unwrap_or_default(),
                tenancy: request.pricing.tenancy,
                has_chosen_arch,
                is_spot_on_request: false,
            })
        };
        Ok(items.into_iter().filter_map(offer).collect())
    }

    fn add_note(&mut self, note: Note, pool: &NodePool, request: &Request) {
        if note.is(LEFT_OUT_UNCONFIRMED) {
            return;
        }
        // The count in this note differs from pool to pool, so it is said once, without the count.
        if note.is(LEFT_OUT_UNPRICED) {
            let refresh = request.pricing.refresh([self.region]);
            self.notes.add(LEFT_OUT_UNPRICED.note(format!(
                "some types that the region offers have no price in the catalog, and are not \
                 considered; `{refresh}` loads them"
            )));
        } else if let Some(name) = pool.name.as_ref().filter(|_| !is_about_the_region(&note)) {
            self.notes.add(prefixed(format!("NodePool {name}"), note));
        } else {
            self.notes.add(note);
        }
    }
}

/// The request in a plan's one region. A plan adds CPU credits itself, by each node's load.
pub fn bind_in(store: &Store, mut request: Request, region: &str) -> Result<Bound> {
    request.need.regions = vec![region.into()];
    request.pricing.credits = Some(Credits::Ignore);
    request.listing = Default::default();
    select::bind(store, request)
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
    let offers_in = |set: ZoneSet| {
        let in_zone = |offer: &&NodeOffer| offer.item.zones.overlaps(set);
        offers.iter().filter(in_zone).count()
    };
    let stocked = region.zones_in(sold);
    let mut stocked: Vec<_> = stocked.map(|it| (offers_in(it.as_set()), it)).collect();
    stocked.sort_by_key(|(offers, zone)| (Reverse(*offers), &zone.code));
    let most = stocked.first().map_or(0, |(offers, _)| *offers);
    let zones = stocked.into_iter().map(|(offers, zone)| Zone {
        id: Some(zone.code.clone()),
        name: zone.name.clone(),
        has_borrowed_name: !zone.own_name,
        set: zone.as_set(),
        is_well_stocked: offers * 2 >= most,
    });
    zones.collect()
}

/// Names differ by account, and those that the cluster's own subnets give are right.
fn rename_zones(zones: &mut [Zone], ids_by_name: &BTreeMap<String, String>) {
    for (name, id) in ids_by_name {
        for zone in zones.iter_mut() {
            if zone.id.as_ref() == Some(id) {
                zone.name = Some(name.clone());
                zone.has_borrowed_name = false;
            } else if zone.name.as_ref() == Some(name) {
                zone.name = None;
            }
        }
    }
}

fn kinds(offers: &[NodeOffer], zones: &[Zone]) -> Vec<Kind> {
    let mut kinds = Vec::new();
    for (offer, NodeOffer { item, .. }) in offers.iter().enumerate() {
        let selling = (0..zones.len()).filter(|zone| item.zones.overlaps(zones[*zone].set));
        kinds.extend(selling.map(|zone| Kind { offer, zone }));
    }
    kinds
}
