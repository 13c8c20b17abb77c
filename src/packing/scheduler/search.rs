//! A local search among fleets.
//!
//! To pass a fleet takes a run in every order, but a fleet that fails mostly does so in an order that
//! failed others. So such orders move to the front, and the early stages check only the first few.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fastrand::Rng;

use super::fleet::{Fleet, Market};
use super::model::{Model, Run};
use super::orders::Order;

/// A fleet that still fails after so many additions is given up.
const MOST_ADDITIONS: usize = 100;
/// So many changes in a row without a gain end a stage.
const PATIENCE: usize = 10_000;
/// The more orders it takes to pass a fleet, the larger its gain must be: by this share for each.
const GAIN_PER_ORDER: f64 = 0.000_02;

pub struct Search<'a> {
    model: &'a Model<'a>,
    /// Those that failed a fleet last come first.
    pub orders: Vec<Order>,
    random: Rng,
    /// The shapes that fleets have passed without, since no further node would have helped them.
    pub blocked: BTreeSet<usize>,
}

/// Pods of one shape that lack a node.
struct Shortage {
    shape: usize,
    pods: usize,
    /// The zones in which one more node would help.
    zones: Vec<usize>,
    /// The number of orders that passed before this.
    passed: usize,
}

impl<'a> Search<'a> {
    pub fn new(model: &'a Model<'a>, orders: usize) -> Self {
        Self {
            model,
            orders: (0..orders).map(Order::numbered).collect(),
            random: Rng::with_seed(1),
            blocked: BTreeSet::new(),
        }
    }

    /// The first of so many orders in which the fleet fails.
    fn check(&mut self, market: &Market, fleet: &Fleet, orders: usize) -> Option<Shortage> {
        if let Some((shape, crowded)) = market.single_point_of_failure(fleet) {
            let zones = (0..self.model.zones)
                .filter(|&zone| Some(zone) != crowded)
                .collect();
            return Some(Shortage {
                shape,
                pods: 1,
                zones,
                passed: 0,
            });
        }
        let mut blocked = BTreeSet::new();
        for passed in 0..orders {
            let run = self.model.run(fleet, self.orders[passed]);
            if let Some(shortage) = self.shortage(market, &run) {
                self.orders[..=passed].rotate_right(1);
                return Some(Shortage { passed, ..shortage });
            }
            blocked.extend(run.pending);
        }
        self.blocked.append(&mut blocked);
        None
    }

    /// The last pods that stay Pending in a run, of those that another node would help.
    fn shortage(&self, market: &Market, run: &Run) -> Option<Shortage> {
        let problem = self.model.problem;
        for pods in run.pending.chunk_by(|one, other| one == other).rev() {
            let shape = pods[0];
            let has_a_kind = |&zone: &usize| {
                let mut kinds = market.kinds.iter().rev();
                kinds.any(|&kind| problem.kinds[kind].zone == zone && problem.holds(kind, shape))
            };
            let open = (0..self.model.zones).filter(|&zone| run.admits(zone, shape));
            let zones = Vec::from_iter(open.filter(has_a_kind));
            if !zones.is_empty() {
                let pods = run.pending.iter().filter(|&&it| it == shape).count();
                return Some(Shortage {
                    shape,
                    pods,
                    zones,
                    passed: 0,
                });
            }
        }
        None
    }

    pub fn passes(&mut self, market: &Market, fleet: &Fleet, orders: usize) -> bool {
        self.check(market, fleet, orders).is_none()
    }

    /// Adds nodes until the fleet passes so many orders. Returns false if its rating reaches `ceiling` first.
    pub fn grow(
        &mut self,
        market: &Market,
        fleet: &mut Fleet,
        orders: usize,
        ceiling: f64,
    ) -> bool {
        let problem = self.model.problem;
        for addition in 0..MOST_ADDITIONS + 4 * self.model.counts.len() {
            if market.rating(fleet) >= ceiling {
                return false;
            }
            let Some(Shortage {
                shape, pods, zones, ..
            }) = self.check(market, fleet, orders)
            else {
                return true;
            };
            let helps = |&kind: &usize| {
                zones.contains(&problem.kinds[kind].zone) && problem.holds(kind, shape)
            };
            // More of the same keeps the fleet's mix. The cheapest kind is the last resort.
            let mut known = fleet.clone();
            known.retain(|&kind| market.twins(kind).any(|twin| helps(&twin)));
            let cheapest = market.kinds.iter().copied().find(helps);
            let Some(kind) = self.random.choice(known).or(cheapest) else {
                return false;
            };
            let room = problem.kinds[kind]
                .room
                .iter()
                .zip(&problem.shapes[shape].demand);
            let fits = room
                .filter_map(|(room, &demand)| room.checked_div(demand))
                .min();
            let mut per_node = fits.unwrap_or(1).max(1) as usize;
            if self.model.is_kept_apart(shape) {
                per_node = 1;
            }
            let like = fleet
                .iter()
                .filter(|&&it| self.model.is_same_offer(it, kind))
                .count();
            // Each new node also relieves the others. The steps grow while the fleet keeps failing.
            let nodes = (pods / per_node / 2).max(1 + like * addition.min(20) / 400);
            market.add(
                fleet,
                &Vec::from_iter(market.twins(kind).filter(helps)),
                nodes,
            );
        }
        false
    }

    /// The best fleet that passes so many orders, among those that changes to `base` lead to.
    ///
    /// Changes are tried under a ceiling on the rating, which rises until a fleet passes and then
    /// drops below that fleet's. A fleet that fails later than any before it becomes the base.
    pub fn improve(
        &mut self,
        market: &Market,
        mut base: Fleet,
        orders: usize,
        steps: u64,
    ) -> Option<Fleet> {
        let budget = self.model.steps.budget(steps);
        // With each fleet that is run, so that the budget would take the ceiling up by half.
        let rise = (0.5 * self.model.steps_per_run(&base) as f64 / steps as f64).min(0.01);
        let mut best = self.passes(market, &base, orders).then(|| base.clone());
        let mut ceiling = market.rating(&base);
        let mut least = if best.is_some() {
            ceiling
        } else {
            ceiling * 2.0
        };
        let least_gain = orders as f64 * GAIN_PER_ORDER;
        let mut seen = HashSet::new();
        let (mut idle, mut to_beat) = (0, 0);
        while idle < PATIENCE && !(budget.is_spent() && best.is_some()) {
            idle += 1;
            ceiling = (ceiling * (1.0 + 0.4 / PATIENCE as f64)).min(least * (1.0 - least_gain));
            let aim = ceiling * (1.0 - 0.05 * self.random.f64().powi(4));
            let Some(varied) = market.vary(&base, aim, &mut self.random) else {
                break;
            };
            // A fleet with much less room than the base rarely passes, so it is rarely run.
            let least_surplus = market.surplus(&base) * (1.0 + 0.02 * self.random.f64().ln());
            let is_worth_a_run = market.rating(&varied) <= ceiling
                && market.surplus(&varied) >= least_surplus
                && market.may_do(&varied)
                && (market.is_within_limits(&varied) || !market.is_within_limits(&base))
                && seen.insert(BuildHasherDefault::<DefaultHasher>::new().hash_one(&varied));
            if !is_worth_a_run {
                continue;
            }
            ceiling *= 1.0 + rise;
            let Some(Shortage { passed, .. }) = self.check(market, &varied, orders) else {
                (least, idle, to_beat) = (market.rating(&varied), 0, orders / 2);
                ceiling = least * 0.98;
                best = Some(varied.clone());
                base = varied;
                continue;
            };
            // A late failure is costly, so the ceiling must not stay where they happen.
            if best.is_none() {
                ceiling *= 1.0 + 0.015 * passed as f64 / orders as f64;
            }
            if passed > to_beat.max(2) {
                (base, to_beat) = (varied, passed);
            } else if self.random.u8(..20) == 0 {
                to_beat = to_beat * 3 / 4;
            }
        }
        best.or_else(|| {
            self.grow(market, &mut base, orders, f64::INFINITY)
                .then_some(base)
        })
    }
}
