//! A plan with its notes in words: what the library returns, and `plan -o json` prints.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::voice::Voice;
use crate::model::{Capacity, Expense, MIB, Moment, Money};
use crate::plan::{Housed, NodeGroup, Proposal, Usage};

/// The cheapest nodes that were found for a set of workloads. Costs are hourly unless they say so.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The largest first.
    pub nodes: Vec<PlannedNodes>,
    /// Of all the nodes.
    pub total: PlanTotal,
    /// No fleet that holds the same pods under the same rules costs less.
    pub lower_bound: f64,
    /// The most that the total can be above the cheapest possible, rounded up.
    pub gap_percent: Option<f64>,
    /// Where rules by zone made the plan choose its zones, their ids. The bound holds within them.
    pub chosen_zones: Vec<String>,
    /// The pods that have no node.
    pub unplaced: Vec<UnplacedPods>,
    /// What was left out, assumed or not honoured.
    pub notes: Vec<String>,
    /// False if a pod has no node, or a strict check fails.
    pub satisfied: bool,
    /// Such as `us-east-1`.
    pub region: String,
    /// `shared` or `dedicated`.
    pub tenancy: String,
    /// The date of the oldest price among the nodes.
    pub price_as_of: Option<String>,
    /// The best fleet of one type, if one type can hold the same pods.
    pub single_type: Option<SingleType>,
    /// The total if the pods that name no architecture ran on arm64. A quiet plan leaves it out.
    pub on_arm64: Option<PlanTotal>,
    /// What the nodes that the input lists cost.
    pub today: Option<NodesToday>,
}

/// So many like nodes, each of which holds the same pods.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlannedNodes {
    /// Such as `m5.large`.
    pub instance_type: String,
    /// `on-demand` or `spot`.
    pub capacity_type: String,
    /// The kind of price in `cost`: `on-demand` also for spot nodes whose own price is unknown.
    pub priced_as: String,
    /// The id of their zone; `None` where any of `zones` will do.
    pub zone: Option<String>,
    /// The input's NodePool that launches them.
    pub node_pool: Option<String>,
    /// The number of nodes.
    pub count: u32,
    /// Of one node, after CPU credits, discounts and commitments.
    pub cost: f64,
    /// On one node, DaemonSets included.
    pub pods: Vec<PlannedPods>,
    /// Of all of them.
    pub hourly: f64,
    /// Of all of them, in 730 hours.
    pub monthly: f64,
    /// The ids of the zones where they could stand just as well.
    pub zones: Vec<String>,
    /// `x86_64` or `arm64`.
    pub arch: String,
    /// The operating system that the price is for.
    pub os: String,
    /// The plan whose effective rate is in `cost`.
    pub commitment: Option<String>,
    /// What that plan takes at once, for one node. `cost` includes it.
    pub upfront: Option<f64>,
    /// Those that do not follow from the type, the zone or the capacity type.
    pub labels: BTreeMap<String, String>,
    /// Of one node.
    pub millicores: NodeUse,
    /// Of one node.
    pub memory_mib: NodeUse,
    /// Of one node.
    pub pod_slots: NodeUse,
}

/// Pods of one owner.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlannedPods {
    /// `None` where the manifest states none.
    pub namespace: Option<String>,
    /// Of the owner, such as `Deployment`.
    pub kind: String,
    /// Of the owner.
    pub name: Option<String>,
    /// The number of pods.
    pub count: u32,
}

/// Pods that have no node.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UnplacedPods {
    /// Which, and how many.
    #[serde(flatten)]
    pub pods: PlannedPods,
    /// Why.
    pub reason: String,
}

/// How much of one resource a node's pods request.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NodeUse {
    /// By all the node's pods.
    pub requested: i64,
    /// What the node leaves for pods.
    pub allocatable: i64,
}

/// What a fleet costs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlanTotal {
    /// An hour.
    pub hourly: f64,
    /// In 730 hours.
    pub monthly: f64,
    /// Such as `USD`.
    pub currency: String,
}

/// The nodes that a cluster has.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NodesToday {
    /// Of those that have a price; `None` if none has.
    pub hourly: Option<f64>,
    /// The same in 730 hours.
    pub monthly: Option<f64>,
    /// The number of nodes.
    pub count: u64,
    /// The number of those that have no price in the plan's currency.
    pub unpriced: u64,
}

/// A fleet of one type.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SingleType {
    /// Such as `m5.large`.
    pub instance_type: String,
    /// The number of nodes.
    pub count: u32,
    /// Of all of them.
    #[serde(flatten)]
    pub total: PlanTotal,
}

impl Plan {
    pub(crate) fn of(proposal: &Proposal, voice: Voice) -> Self {
        let total_of = |hourly: Money| PlanTotal {
            hourly: hourly.to_f64(),
            monthly: Expense::of(hourly, 1).monthly().to_f64(),
            currency: proposal.currency.to_string(),
        };
        let unplaced = proposal.unplaced.iter().map(|(pods, misfit)| UnplacedPods {
            pods: PlannedPods::of(pods),
            reason: voice.misfit(misfit),
        });
        let groups = proposal.groups.iter();
        Self {
            nodes: groups.map(|it| PlannedNodes::of(it, proposal)).collect(),
            total: total_of(proposal.hourly),
            lower_bound: proposal.lower_bound.to_f64(),
            gap_percent: proposal.gap_percent(),
            chosen_zones: proposal.chosen_zones.clone(),
            unplaced: unplaced.collect(),
            notes: voice.plan_notes(&proposal.notes),
            satisfied: proposal.is_satisfied,
            region: proposal.region.clone(),
            tenancy: proposal.tenancy.as_str().into(),
            price_as_of: proposal.oldest_price.and_then(Moment::date),
            single_type: proposal.single_type.as_ref().map(|one| SingleType {
                instance_type: one.instance_type.clone(),
                count: one.count,
                total: total_of(one.hourly),
            }),
            on_arm64: proposal.on_arm64.map(total_of),
            today: proposal.today.map(|today| NodesToday {
                hourly: today.hourly.map(Expense::to_f64),
                monthly: today.hourly.map(|hourly| hourly.monthly().to_f64()),
                count: today.nodes,
                unpriced: today.unpriced,
            }),
        }
    }
}

impl PlannedNodes {
    fn of(group: &NodeGroup, proposal: &Proposal) -> Self {
        let (offer, pool) = (&group.offer, &proposal.pools[group.offer.pool]);
        let hourly = Expense::of(group.cost, group.count.into());
        Self {
            instance_type: offer.facts.name.clone(),
            capacity_type: offer.item.capacity.as_str().into(),
            priced_as: match offer.item.stands_in_for_spot {
                true => Capacity::OnDemand.as_str().into(),
                false => offer.item.capacity.as_str().into(),
            },
            zone: group.zone.as_ref().and_then(|zone| zone.id.clone()),
            node_pool: pool.name.clone(),
            count: group.count,
            cost: group.cost.to_f64(),
            pods: group.pods.iter().map(PlannedPods::of).collect(),
            hourly: hourly.to_f64(),
            monthly: hourly.monthly().to_f64(),
            zones: group.zones.iter().filter_map(|it| it.id.clone()).collect(),
            arch: offer.facts.arch.clone(),
            os: offer.os.as_str().into(),
            commitment: offer.item.commitment.map(|it| it.to_string()),
            upfront: offer.item.upfront.map(Money::to_f64),
            labels: pool.labels.clone(),
            millicores: NodeUse::of(group.millicores, 1),
            memory_mib: NodeUse::of(group.memory_bytes, MIB),
            pod_slots: NodeUse::of(group.pod_slots, 1),
        }
    }
}

impl PlannedPods {
    fn of(Housed { owner, count }: &Housed) -> Self {
        Self {
            namespace: owner.namespace.clone(),
            kind: owner.kind.clone(),
            name: owner.name.clone(),
            count: *count,
        }
    }

    /// Such as `shop/web`.
    pub(super) fn short_name(&self) -> String {
        let name = self.name.as_ref().unwrap_or(&self.kind);
        match &self.namespace {
            Some(namespace) => format!("{namespace}/{name}"),
            None => name.clone(),
        }
    }
}

impl NodeUse {
    fn of(usage: Usage, unit: i64) -> Self {
        let in_units = |amount: i64| (amount as f64 / unit as f64).round() as i64;
        Self {
            requested: in_units(usage.requested),
            allocatable: in_units(usage.allocatable),
        }
    }
}
