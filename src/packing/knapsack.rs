//! The most valuable pods for one node, when each item has a value.

use microlp::{ComparisonOp, OptimizationDirection};

use super::load::Load;
use super::problem::CPU;
use super::stock::{Node, Pods, Stock, pods_of};

/// Differences in value below this are round-off.
pub const NOISE: f64 = 1e-9;

/// One node, and the pods to choose from.
pub struct Knapsack<'a> {
    pub stock: &'a Stock<'a>,
    pub bin: usize,
    pub values: &'a [f64],
    /// Each item that is worth taking, with the most of it that the empty node takes.
    pub choices: Vec<(usize, u32)>,
}

/// What a unit of each resource is worth in one node. Any rates give a true ceiling on the node's
/// worth, and those of the linear relaxation give the lowest.
#[derive(Clone, Debug)]
pub struct Rates {
    pub of_room: Vec<f64>,
    /// Of a millicore beyond a burstable node's allowance, from nothing up to its surcharge.
    pub of_credit: f64,
}

impl Rates {
    /// Spreads a node's cost evenly over its resources.
    pub fn even(stock: &Stock, bin: usize) -> Self {
        let kind = stock.bins[bin].kind;
        let share = kind.cost.to_f64() / stock.resources as f64;
        let rate = |&room: &i64| share / room.max(1) as f64;
        Self {
            of_room: kind.room.iter().map(rate).collect(),
            of_credit: 0.0,
        }
    }

    fn worth(&self, amounts: &[i64]) -> f64 {
        worth_at(&self.of_room, amounts)
    }
}

pub fn worth_at(rates: &[f64], amounts: &[i64]) -> f64 {
    let parts = amounts.iter().zip(rates);
    parts.map(|(&amount, rate)| amount as f64 * rate).sum()
}

impl<'a> Knapsack<'a> {
    pub fn new(stock: &'a Stock<'a>, bin: usize, values: &'a [f64], wanted: &Pods) -> Self {
        let most = &stock.bins[bin].most;
        let choices = wanted
            .iter()
            .map(|&(item, count)| (item, count.min(most[item])));
        let choices = choices.filter(|&(item, most)| most > 0 && values[item] > 0.0);
        stock.work.spend(10 + wanted.len() / 2);
        Self {
            stock,
            bin,
            values,
            choices: choices.collect(),
        }
    }

    /// The cheapest node for a load's pods, which may be of another bin.
    pub fn node(&self, load: &Load) -> Option<Node> {
        let pods = Some(pods_of(&load.counts)).filter(|pods| !pods.is_empty())?;
        self.stock.cheapest_node(pods)
    }

    /// A quick ceiling for rates that were found for other pods.
    pub fn promise(&self, rates: &Rates) -> Option<f64> {
        let room = &self.stock.bins[self.bin].kind.room;
        let demand = self.stock.demand_of(&self.choices);
        let usable = demand
            .iter()
            .zip(room)
            .map(|(demand, room)| *demand.min(room));
        let idle = rates.worth(room) - rates.worth(&usable.collect::<Vec<_>>());
        let value = |&(item, most): &(usize, u32)| f64::from(most) * self.values[item];
        let of_all: f64 = self.choices.iter().map(value).sum();
        (of_all > 0.0).then(|| of_all.min(self.ceiling(rates) - idle))
    }

    /// The pods' values, less the surcharge for their CPU.
    pub fn worth(&self, load: &Load) -> f64 {
        let value = |&(item, _): &(usize, u32)| f64::from(load.counts[item]) * self.values[item];
        self.choices.iter().map(value).sum::<f64>() - load.surcharge(0)
    }

    /// A pod's value beyond that of the room that it takes.
    pub fn margin(&self, item: usize, rates: &Rates) -> f64 {
        let demand = self.stock.items[item].demand;
        self.values[item] - rates.worth(demand) - rates.of_credit * demand[CPU] as f64
    }

    fn worth_of_allowance(&self, rates: &Rates) -> f64 {
        let surcharge = self.stock.bins[self.bin].kind.surcharge;
        surcharge.map_or(0.0, |it| rates.of_credit * it.free_millicores.max(0) as f64)
    }

    /// No choice of pods is worth more.
    pub fn ceiling(&self, rates: &Rates) -> f64 {
        let gain =
            |&(item, most): &(usize, u32)| self.margin(item, rates).max(0.0) * f64::from(most);
        let room = rates.worth(&self.stock.bins[self.bin].kind.room);
        self.stock.work.spend(self.choices.len());
        room + self.worth_of_allowance(rates) + self.choices.iter().map(gain).sum::<f64>()
    }

    /// Solves the problem with pods that can be cut. Returns its rates, and its whole pods.
    pub fn relaxed(&self) -> Option<(Rates, Load<'a>)> {
        let kind = self.stock.bins[self.bin].kind;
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
                .map(|&(item, _)| self.stock.items[item].demand[resource]);
            let terms = taken.iter().zip(demands).filter(|(_, demand)| *demand > 0);
            let terms = terms.map(|(&pods, demand)| (pods, demand as f64 / unit(resource)));
            terms.collect::<Vec<_>>()
        };
        for resource in 0..self.stock.resources {
            program.add_constraint(shares(resource), ComparisonOp::Le, 1.0);
        }
        let per_millicore = kind
            .surcharge
            .map_or(0.0, |it| it.per_vcpu.to_f64() / 1000.0);
        if let Some(surcharge) = kind.surcharge {
            let beyond = program.add_var(-per_millicore * unit(CPU), (0.0, f64::INFINITY));
            let mut terms = shares(CPU);
            terms.push((beyond, -1.0));
            let allowance = surcharge.free_millicores.max(0) as f64 / unit(CPU);
            program.add_constraint(terms, ComparisonOp::Le, allowance);
        }
        self.stock.work.spend(2000 + 200 * self.choices.len());
        let mut options = microlp::SolveOptions::default();
        options.presolve = false;
        let solution = program.solve_with(options).ok()?.into_solution().ok()?;
        let duals = solution.duals()?;
        let rate = |resource: usize| duals[resource].max(0.0) / unit(resource);
        let of_credit = duals
            .get(self.stock.resources)
            .map_or(0.0, |dual| dual / unit(CPU));
        let rates = Rates {
            of_room: (0..self.stock.resources).map(rate).collect(),
            of_credit: of_credit.clamp(0.0, per_millicore),
        };
        let mut load = Load::empty(self.stock, self.bin);
        for (&(item, most), &pods) in self.choices.iter().zip(&taken) {
            let whole = (solution.var_value(pods) + NOISE) as u32;
            load.set(item, whole.min(load.room_for(item, most)));
        }
        Some((rates, load))
    }

    /// Takes the pods with the most value for their room, where room counts more as it runs out.
    pub fn greedy(&self, rates: &Rates) -> Load<'a> {
        let kind = self.stock.bins[self.bin].kind;
        let mut load = Load::empty(self.stock, self.bin);
        // Even a resource that is worth nothing must last.
        let least_share = kind.cost.to_f64() * 0.02 + NOISE;
        let mut scarcity = vec![0.0; self.stock.resources];
        let mut open = self.choices.clone();
        loop {
            for (resource, scarcity) in scarcity.iter_mut().enumerate() {
                let share = rates.of_room[resource] * kind.room[resource] as f64 + least_share;
                *scarcity = share / load.free[resource].max(1) as f64;
            }
            scarcity[CPU] += rates.of_credit;
            self.stock.work.spend(2 * open.len());
            let mut best: Option<(f64, usize, u32)> = None;
            open.retain(|&(item, most)| {
                let room = load.room_for(item, most);
                let score = self.values[item] / worth_at(&scarcity, self.stock.items[item].demand);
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

    /// The pods of one item that gain the most, if that is more than `least`.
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
            let millicores = self.stock.items[item].demand[CPU] * i64::from(pods);
            let gain = value - (load.surcharge(millicores) - surcharge);
            if gain > least {
                (least, best) = (gain, Some((item, pods)));
            }
        }
        self.stock.work.spend(self.choices.len());
        best
    }
}
