//! The stages of the search, from the fleets that it starts with to one placement of the pods.

use std::collections::BTreeSet;

use super::Scheduling;
use super::fleet::{Fleet, Market};
use super::model::Model;
use super::orders::Order;
use super::search::Search;
use crate::packing::merge::solve_merged;
use crate::packing::problem::{CPU, Effort, MEMORY, NodeLimit, PackedNodes, Packing, Problem};
use crate::packing::single_type::types_by_least_cost;
use crate::packing::solve::solve;

/// A fleet must pass so many orders to start with, and so many halfway.
const FIRST_ORDERS: usize = 12;
const MIDDLE_ORDERS: usize = 64;
/// In the end it must pass so many: fewer if they would take over a fifth of the steps, and more if
/// they come cheaply.
const USUAL_ORDERS: usize = 600;
const MOST_ORDERS: usize = 1000;
/// The order of the input is run so many times, each with other ties between nodes.
const WRITTEN_ORDERS: usize = 8;

/// Each fleet to start with is a tight packing on nodes that keep room free: so many times the largest
/// pod, but at most this share of the node.
const RESERVES: [(f64, f64); 4] = [(1.0, 0.5), (0.5, 0.3), (2.0, 0.7), (0.0, 0.0)];
const FEW_POOLS: usize = 8;
/// From this size on, one more node is a small step. Adding nodes is then the quickest way to pass
/// more orders, and random changes would only slow the search down.
const MANY_NODES: usize = 100;

pub struct Scheduled {
    /// With one placement that the scheduler may end with, and without a bound.
    pub packing: Packing,
    /// The best fleet of one type, checked in fewer orders.
    pub single_type: Option<Packing>,
    /// The number of orders that were checked.
    pub orders: usize,
    /// The shapes that can stay Pending for their zones, whatever nodes there are.
    pub blocked: BTreeSet<usize>,
}

/// Nodes on which the scheduler places all pods but so many of each shape. `None` if none are found.
pub fn schedulable(
    problem: &Problem,
    scheduling: &Scheduling,
    left_out: &[u32],
    effort: Effort,
) -> Option<Scheduled> {
    let shapes = problem.shapes.iter().zip(left_out);
    let counts = shapes.map(|(shape, left_out)| shape.count - left_out);
    let model = Model::new(problem, scheduling, counts.collect());
    let steps = steps(model.counts.iter().sum(), effort);
    let mut search = Search::new(&model, MOST_ORDERS);

    let mut single_type = None;
    if effort == Effort::Full || scheduling.is_single_type {
        single_type = best_single_type(&model, &mut search, steps / 10);
    }
    let (market, mut fleet) = if scheduling.is_single_type {
        single_type.take()?
    } else {
        let market = Market::new(&model, &Vec::from_iter(0..problem.kinds.len()));
        let to_beat = single_type.as_ref().map(|(_, fleet)| fleet.clone());
        let fleet = best_start(&model, &market, &mut search, to_beat, steps / 8)?;
        (market, fleet)
    };
    let affordable = (steps / 5 / model.steps_per_run(&fleet)) as usize;
    let fewest = if effort == Effort::Full {
        MIDDLE_ORDERS
    } else {
        FIRST_ORDERS
    };
    let most = (affordable / 6).clamp(USUAL_ORDERS, MOST_ORDERS);
    let orders = affordable.clamp(fewest, most);
    search.orders.truncate(orders);
    let middle = MIDDLE_ORDERS.min(orders / 4);
    for (orders, percent) in [(FIRST_ORDERS, 15), (middle, 15), (orders, 40)] {
        search.blocked.clear();
        if fleet.len() >= MANY_NODES && !search.grow(&market, &mut fleet, orders, f64::INFINITY) {
            return None;
        }
        fleet = search.improve(&market, fleet, orders, steps / 100 * percent)?;
    }
    if let Some((of_type, one)) = &mut single_type {
        // A plan must never cost more than the fleet that it is compared with.
        let is_allowed =
            |one: &Fleet| market.is_within_limits(one) || !market.is_within_limits(&fleet);
        if search.grow(of_type, one, orders, market.rating(&fleet)) && is_allowed(one) {
            fleet = one.clone();
        }
    }

    // The order of the input comes last, so that it changes only a fleet that fails in it.
    search
        .orders
        .splice(..0, (0..WRITTEN_ORDERS).map(Order::as_written));
    let orders = search.orders.len();
    if !search.passes(&market, &fleet, WRITTEN_ORDERS)
        && !search.grow(&market, &mut fleet, orders, f64::INFINITY)
    {
        return None;
    }
    Some(Scheduled {
        packing: placement(&model, &fleet, left_out)?,
        single_type: single_type.and_then(|(_, one)| placement(&model, &one, left_out)),
        orders,
        blocked: search.blocked,
    })
}

/// The steps grow more slowly than the pods, since chance plays less of a part in a large cluster.
fn steps(pods: u32, effort: Effort) -> u64 {
    let full = 2e6 * f64::from(pods.clamp(60, 10_000)).powf(0.75);
    match effort {
        Effort::Full => full as u64,
        Effort::Quick => full as u64 / 4,
    }
}

/// The best fleet of one type that passes the first orders, with the market of that type.
fn best_single_type<'a>(
    model: &'a Model<'a>,
    search: &mut Search,
    steps: u64,
) -> Option<(Market<'a>, Fleet)> {
    let budget = model.steps.budget(steps);
    let (mut best, mut least) = (None, f64::INFINITY);
    let roomy = with_reserves(model.problem, RESERVES[0]);
    for kinds in types_by_least_cost(model.problem, &roomy, &model.counts) {
        if budget.is_spent() && best.is_some() {
            break;
        }
        let market = Market::new(model, &kinds);
        let mut fleet = market.fleet_of(&pack_greedily(model, model.problem, &kinds));
        if search.grow(&market, &mut fleet, FIRST_ORDERS, least) {
            least = market.rating(&fleet);
            best = Some((market, fleet));
        }
    }
    best
}

/// The best fleet that passes the first orders: one of those that the reserves give, or else `best`.
fn best_start(
    model: &Model,
    market: &Market,
    search: &mut Search,
    mut best: Option<Fleet>,
    steps: u64,
) -> Option<Fleet> {
    let budget = model.steps.budget(steps);
    let mut all_reserves = RESERVES;
    // Many pools have few pods each, and so little choice of nodes that they need no reserves.
    let has_many_pools = market.pools() > FEW_POOLS;
    if has_many_pools {
        all_reserves.rotate_right(1);
    }
    for reserves in all_reserves {
        let mut roomy = with_reserves(model.problem, reserves);
        for (shape, pod) in model.scheduling.pods.iter().enumerate() {
            if has_many_pools && pod.is_replicated {
                let most = model.counts[shape].div_ceil(2).max(1);
                roomy.node_limits.push(NodeLimit {
                    shapes: vec![shape],
                    most,
                });
            }
        }
        let mut fleet = market.fleet_of(&pack_greedily(model, &roomy, &market.kinds));
        let ceiling = best.as_ref().map_or(f64::INFINITY, |it| market.rating(it));
        if search.grow(market, &mut fleet, FIRST_ORDERS, ceiling) {
            best = Some(fleet);
        }
        if budget.is_spent() && best.is_some() {
            break;
        }
    }
    best
}

fn pack_greedily(model: &Model, problem: &Problem, kinds: &[usize]) -> Packing {
    solve_merged(problem, |merged| {
        solve(merged, kinds, Effort::Quick, 0, &model.steps)
    })
}

/// The problem with room kept free on each node, which favours large nodes as the scheduler does.
fn with_reserves(problem: &Problem, (pods, most_share): (f64, f64)) -> Problem {
    let mut roomy = problem.clone();
    for (index, kind) in roomy.kinds.iter_mut().enumerate() {
        for resource in [CPU, MEMORY] {
            let shapes = problem.shapes.iter().filter(|shape| shape.may_use[index]);
            let largest = shapes.map(|shape| shape.demand[resource]).fold(0, i64::max);
            let room = &mut kind.room[resource];
            *room -= (pods * largest as f64).min(most_share * *room as f64) as i64;
        }
    }
    roomy
}

/// The pods as the scheduler places them in one order. `None` if their zones always block some.
fn placement(model: &Model, fleet: &Fleet, left_out: &[u32]) -> Option<Packing> {
    let problem = model.problem;
    let orders = (0..MIDDLE_ORDERS).map(Order::numbered);
    let orders = orders.filter(|order| order.keeps_to_plan());
    let mut runs = orders.map(|order| model.fill(fleet, order));
    let run = runs.find(|run| run.pending.is_empty())?;
    let mut packing = Packing {
        left_out: left_out.to_vec(),
        ..Packing::default()
    };
    for (position, kind) in run.kinds().enumerate() {
        let pods = (0..left_out.len()).map(|shape| (shape, run.pods_on(position, shape)));
        let pods = Vec::from_iter(pods.filter(|pods| pods.1 > 0));
        let millicores =
            |&(shape, pods): &(usize, u32)| problem.shapes[shape].demand[CPU] * i64::from(pods);
        let cost = problem.kinds[kind].cost_at(pods.iter().map(millicores).sum());
        packing.nodes.push(PackedNodes {
            kind,
            count: 1,
            pods,
            cost,
        });
    }
    Some(packing)
}
