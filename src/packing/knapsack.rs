//! The most valuable pods for one node, when each item has a value.

use microlp::{ComparisonOp, OptimizationDirection};

use super::load::Load;
use super::problem::CPU;
use super::space::{NOISE, Node, SearchSpace, pods_of};

/// One node, and the pods to choose from.
pub struct Knapsack<'a> {
    pub space: &'a SearchSpace<'a>,
    pub bin: usize,
    pub values: &'a [f64],
    /// Each item that is worth taking, with the most of it that the empty node takes.
    pub choices: Vec<(usize, u32)>,
}

/// What a unit of each resource is worth in one bin. Any prices give a true upper bound on the value
/// of a node's pods, and the duals of the linear relaxation give the lowest.
#[derive(Clone, Debug)]
pub struct ResourcePrices {
    pub per_unit: Vec<f64>,
    /// Of a millicore beyond a burstable node's baseline. It lies between zero and the surcharge.
    pub per_credit_millicore: f64,
}

impl ResourcePrices {
    /// The prices of resources in the whole cluster. A burstable node pays for CPU in credits.
    pub fn shared(space: &SearchSpace, bin: usize, mut per_unit: Vec<f64>) -> Self {
        let surcharge = space.bins[bin].kind.surcharge;
        let per_credit_millicore = surcharge
            .map_or(0.0, |it| it.per_vcpu.to_f64() / 1000.0)
            .min(per_unit[CPU]);
        per_unit[CPU] -= per_credit_millicore;
        Self {
            per_unit,
            per_credit_millicore,
        }
    }

    fn of(&self, amounts: &[i64]) -> f64 {
        priced_at(&self.per_unit, amounts)
    }
}

pub fn priced_at(prices: &[f64], amounts: &[i64]) -> f64 {
    let parts = amounts.iter().zip(prices);
    parts.map(|(&amount, price)| amount as f64 * price).sum()
}

/// Solves a small program as it stands, without presolving.
pub fn solve_program(program: &microlp::Problem) -> Option<microlp::Solution> {
    let mut options = microlp::SolveOptions::default();
    options.presolve = false;
    program.solve_with(options).ok()?.into_solution().ok()
}

impl<'a> Knapsack<'a> {
    pub fn new(
        space: &'a SearchSpace<'a>,
        bin: usize,
        values: &'a [f64],
        wanted: &[(usize, u32)],
    ) -> Self {
        let most = &space.bins[bin].most;
        let mut choices = wanted.to_vec();
        for (item, count) in &mut choices {
            *count = most[*item].min(*count);
        }
        choices.retain(|&(item, most)| most > 0 && values[item] > 0.0);
        space.steps.spend(10 + wanted.len() / 2);
        Self {
            space,
            bin,
            values,
            choices,
        }
    }

    /// The cheapest node for a load's pods, which may be of another bin.
    pub fn node(&self, load: &Load) -> Option<Node> {
        let pods = Some(pods_of(&load.counts)).filter(|pods| !pods.is_empty())?;
        self.space.cheapest_node(pods)
    }

    /// A quick estimate of the best value, from prices that were found for other pods. `None` if the
    /// node takes no pod.
    pub fn estimate(&self, prices: &ResourcePrices) -> Option<f64> {
        let room = &self.space.bins[self.bin].kind.room;
        // The price of the room that stays free even if the node takes all the pods.
        let mut idle = 0.0;
        for (resource, &price) in prices.per_unit.iter().enumerate() {
            if price > 0.0 {
                let demand = |&(item, most): &(usize, u32)| {
                    self.space.items[item].demand[resource] as f64 * f64::from(most)
                };
                let used: f64 = self.choices.iter().map(demand).sum();
                idle += price * (room[resource] as f64 - used).max(0.0);
            }
        }
        let value = |&(item, most): &(usize, u32)| f64::from(most) * self.values[item];
        let of_all: f64 = self.choices.iter().map(value).sum();
        (of_all > 0.0).then(|| of_all.min(self.upper_bound(prices) - idle))
    }

    /// The pods' values, less the surcharge for their CPU.
    pub fn value(&self, load: &Load) -> f64 {
        let value = |&(item, _): &(usize, u32)| f64::from(load.counts[item]) * self.values[item];
        self.choices.iter().map(value).sum::<f64>() - load.surcharge(0)
    }

    /// A pod's value less the price of the room that it takes.
    pub fn margin(&self, item: usize, prices: &ResourcePrices) -> f64 {
        let demand = self.space.items[item].demand;
        self.values[item] - prices.of(demand) - prices.per_credit_millicore * demand[CPU] as f64
    }

    fn price_of_baseline(&self, prices: &ResourcePrices) -> f64 {
        let surcharge = self.space.bins[self.bin].kind.surcharge;
        surcharge.map_or(0.0, |it| {
            prices.per_credit_millicore * it.free_millicores.max(0) as f64
        })
    }

    /// No choice of pods is worth more.
    pub fn upper_bound(&self, prices: &ResourcePrices) -> f64 {
        let gain =
            |&(item, most): &(usize, u32)| self.margin(item, prices).max(0.0) * f64::from(most);
        let room = prices.of(&self.space.bins[self.bin].kind.room);
        self.space.steps.spend(self.choices.len());
        room + self.price_of_baseline(prices) + self.choices.iter().map(gain).sum::<f64>()
    }

    /// Solves the linear relaxation, in which a node may take part of a pod. Returns its duals, and
    /// its whole pods.
    pub fn solve_relaxation(&self) -> Option<(ResourcePrices, Load<'a>)> {
        let kind = self.space.bins[self.bin].kind;
        let mut program = microlp::Problem::new(OptimizationDirection::Maximize);
        let add =
            |&(item, most): &(usize, u32)| program.add_var(self.values[item], (0.0, most.into()));
        let taken: Vec<_> = self.choices.iter().map(add).collect();
        // Amounts are shares of the room, which keeps the coefficients of one size.
        let unit = |resource: usize| kind.room[resource].max(1) as f64;
        let shares = |resource: usize| {
            let demands = self
                .choices
                .iter()
                .map(|&(item, _)| self.space.items[item].demand[resource]);
            let terms = taken.iter().zip(demands).filter(|(_, demand)| *demand > 0);
            let terms = terms.map(|(&pods, demand)| (pods, demand as f64 / unit(resource)));
            terms.collect::<Vec<_>>()
        };
        for resource in 0..self.space.resources {
            program.add_constraint(shares(resource), ComparisonOp::Le, 1.0);
        }
        let per_millicore = kind
            .surcharge
            .map_or(0.0, |it| it.per_vcpu.to_f64() / 1000.0);
        if let Some(surcharge) = kind.surcharge {
            let beyond = program.add_var(-per_millicore * unit(CPU), (0.0, f64::INFINITY));
            let mut terms = shares(CPU);
            terms.push((beyond, -1.0));
            let baseline = surcharge.free_millicores.max(0) as f64 / unit(CPU);
            program.add_constraint(terms, ComparisonOp::Le, baseline);
        }
        self.space.steps.spend(2000 + 200 * self.choices.len());
        let solution = solve_program(&program)?;
        let duals = solution.duals()?;
        let price = |resource: usize| duals[resource].max(0.0) / unit(resource);
        let per_credit_millicore = duals
            .get(self.space.resources)
            .map_or(0.0, |dual| dual / unit(CPU));
        let prices = ResourcePrices {
            per_unit: (0..self.space.resources).map(price).collect(),
            per_credit_millicore: per_credit_millicore.clamp(0.0, per_millicore),
        };
        let mut load = Load::empty(self.space, self.bin);
        for (&(item, most), &pods) in self.choices.iter().zip(&taken) {
            let whole = (solution.var_value(pods) + NOISE) as u32;
            load.set(item, whole.min(load.room_for(item, most)));
        }
        Some((prices, load))
    }

    /// Takes the pods with the most value for their room, where room counts more as it runs out.
    pub fn fill(&self, prices: &ResourcePrices) -> Load<'a> {
        let kind = self.space.bins[self.bin].kind;
        let mut load = Load::empty(self.space, self.bin);
        // A resource without a price can still run out, so each counts a little.
        let least_share = kind.cost.to_f64() * 0.02 + NOISE;
        let mut scarcity = vec![0.0; self.space.resources];
        let mut open = self.choices.clone();
        loop {
            for (resource, scarcity) in scarcity.iter_mut().enumerate() {
                let share = prices.per_unit[resource] * kind.room[resource] as f64 + least_share;
                *scarcity = share / load.free[resource].max(1) as f64;
            }
            scarcity[CPU] += prices.per_credit_millicore;
            self.space.steps.spend(2 * open.len());
            let mut best: Option<(f64, usize, u32)> = None;
            open.retain(|&(item, most)| {
                let room = load.room_for(item, most);
                let score = self.values[item] / priced_at(&scarcity, self.space.items[item].demand);
                if room > 0 && best.is_none_or(|(highest, ..)| score > highest) {
                    best = Some((score, item, room));
                }
                room > 0
            });
            let Some((_, item, room)) = best else {
                return load;
            };
            load.add(item, room.div_ceil(3));
        }
    }

    /// Adds pods, and exchanges some of one item for some of another, while that gains.
    ///
    /// Measured: without it, plans cost 0.4% more (at most 1.4%).
    pub fn improve(&self, load: &mut Load) {
        loop {
            let mut has_gained = false;
            while let Some((item, pods)) = self.best_addition(load, NOISE) {
                load.add(item, pods);
            }
            for &(item, _) in &self.choices {
                has_gained |= self.exchange(load, item);
            }
            if !has_gained {
                return;
            }
        }
    }

    /// Tries to replace 1, 2, 4, ... pods of the item. Returns whether that gained.
    fn exchange(&self, load: &mut Load, item: usize) -> bool {
        let count = load.counts[item];
        let doublings = (0..u32::BITS).map(|power| 1 << power);
        for removed in doublings.take_while(|&removed| removed <= count) {
            let surcharge = load.surcharge(0);
            load.set(item, count - removed);
            let loss = f64::from(removed) * self.values[item] - (surcharge - load.surcharge(0));
            if loss < -NOISE {
                return true;
            }
            if let Some((other, pods)) = self.best_addition(load, loss + NOISE) {
                load.add(other, pods);
                return true;
            }
            load.set(item, count);
        }
        false
    }

    /// The item, with its number of pods, whose addition gains the most, if that is more than `least`.
    fn best_addition(&self, load: &Load, mut least: f64) -> Option<(usize, u32)> {
        let surcharge = load.surcharge(0);
        let mut best = None;
        for &(item, most) in &self.choices {
            // Most items lose even if all their pods fit, and that is quicker to tell.
            if f64::from(most - load.counts[item]) * self.values[item] <= least {
                continue;
            }
            let pods = load.room_for(item, most);
            let value = f64::from(pods) * self.values[item];
            if value <= least {
                continue;
            }
            let millicores = self.space.items[item].demand[CPU] * i64::from(pods);
            let gain = value - (load.surcharge(millicores) - surcharge);
            if gain > least {
                (least, best) = (gain, Some((item, pods)));
            }
        }
        self.space.steps.spend(self.choices.len());
        best
    }
}
