//! Column generation. A linear program buys fractions of known nodes; its duals give each item a
//! value; and nodes that are worth more than they cost join the known ones.

use microlp::{ComparisonOp, OptimizationDirection};

use super::branching;
use super::cover::{self, Appraisal, worth_of};
use super::greedy::{self, Guide};
use super::knapsack::{Knapsack, NOISE, Rates, worth_at};
use super::stock::{Node, Stock, pods_of};
use super::work::Allowance;

/// A larger program takes longer to solve once than the whole search may take.
const MOST_ROWS: usize = 800;
/// The program is left once it is this near the bound.
const CONVERGED: f64 = 1.001;
/// The duals swing widely, so values go only this part of the way to them, at first.
const FIRST_STRIDE: f64 = 0.2;
/// A bin is searched if its pods may be worth this much of its cost.
const PROMISING: f64 = 0.995;
/// The steps of the search in one bin.
const BIN_STEPS: usize = 5000;
/// What an even-handed guide adds for each resource, as a share of all the value.
const EVEN_SHARE: f64 = 0.3;
/// What it adds for the largest pod, which should go while there are small ones to fill up with.
const SIZE_BONUS: f64 = 0.1;

pub struct Patterns<'a> {
    stock: &'a Stock<'a>,
    known: Vec<Node>,
    /// These two hold the values that have given the best bound for the pods that are wanted.
    pub guide: Guide,
    pub appraisal: Appraisal,
}

/// Known nodes, each with how many of it the program buys.
pub type Fractions = Vec<(Node, f64)>;

impl<'a> Patterns<'a> {
    pub fn new(stock: &'a Stock<'a>) -> Self {
        let values = cover::first_values(stock).unwrap_or_else(|| vec![0.0; stock.items.len()]);
        let rates = (0..stock.bins.len()).map(|bin| Rates::even(stock, bin));
        let mut patterns = Self {
            stock,
            known: Vec::new(),
            guide: Guide::new(values.clone(), rates.collect()),
            appraisal: Appraisal::default(),
        };
        (patterns.guide, patterns.appraisal) = patterns.appraise(values, &stock.counts(), 0.0);
        patterns
    }

    /// A guide that values every resource. By the duals, one that is not short is worth nothing,
    /// and a packing that is made node by node leaves the pods that take it for last.
    pub fn even_handed(&mut self) -> Guide {
        let counts = self.stock.counts();
        let totals = self.stock.demand_of(&pods_of(&counts));
        let share = self.appraisal.bound * EVEN_SHARE;
        let rates: Vec<f64> = totals
            .iter()
            .map(|&total| share / total.max(1) as f64)
            .collect();
        let items = self.stock.items.iter().zip(&self.appraisal.values);
        let values: Vec<f64> = items
            .map(|(item, value)| value + worth_at(&rates, item.demand))
            .collect();
        let largest = values.iter().copied().fold(NOISE, f64::max);
        let values = values
            .iter()
            .map(|value| value * (1.0 + SIZE_BONUS * value / largest));
        self.appraise(values.collect(), &counts, 0.0).0
    }

    pub fn learn(&mut self, nodes: &[Node]) {
        self.known.extend_from_slice(nodes);
    }

    /// The cheapest purchase for `wanted` that `allowance` finds.
    pub fn buy(&mut self, wanted: &[u32], allowance: Allowance) -> Fractions {
        if pods_of(wanted).len() > MOST_ROWS {
            return Vec::new();
        }
        self.cut_to(wanted);
        (self.guide, self.appraisal) = self.appraise(self.appraisal.values.clone(), wanted, 1.0);
        let mut stride = Some(FIRST_STRIDE);
        loop {
            self.known.sort();
            self.known.dedup();
            let Some((cost, purchase, duals)) = self.solve(wanted) else {
                return Vec::new();
            };
            let may_gain = !allowance.is_spent() && cost > self.appraisal.bound * CONVERGED;
            let Some(part) = stride.filter(|_| may_gain) else {
                return purchase;
            };
            self.forget(&duals);
            let before = self.known.len();
            let both = self.appraisal.values.iter().zip(&duals);
            let values = both.map(|(best, dual)| best + part * (dual - best));
            let (guide, appraisal) = self.appraise(values.collect(), wanted, 1.0);
            // A whole packing brings nodes that go well together, which the best ones do not.
            self.learn(&greedy::pack_hastily(
                self.stock,
                &guide,
                wanted.to_vec(),
                || 1.0,
            ));
            if appraisal.bound > self.appraisal.bound {
                (self.guide, self.appraisal) = (guide, appraisal);
            }
            let gains = |node: &Node| node.worth(&duals) > node.cost.to_f64() * (1.0 + 1e-6);
            if !self.known[before..].iter().any(gains) {
                stride = (part < 1.0).then(|| (part * 2.0).min(1.0));
            }
        }
    }

    /// Takes pods that are not wanted off the known nodes, and sees that each item has a node.
    fn cut_to(&mut self, wanted: &[u32]) {
        let cut = |node: Node| {
            let pods = node
                .pods
                .iter()
                .map(|&(item, pods)| (item, pods.min(wanted[item])));
            pods.filter(|pod| pod.1 > 0).collect::<Vec<_>>()
        };
        let alone = pods_of(wanted).into_iter().map(|(item, _)| vec![(item, 1)]);
        let all = self.known.drain(..).map(cut).chain(alone);
        let all = all.filter(|pods| !pods.is_empty());
        self.known = all
            .filter_map(|pods| self.stock.cheapest_node(pods))
            .collect();
    }

    /// Keeps the program small: the worst buys go.
    fn forget(&mut self, duals: &[f64]) {
        let bargain = |node: &Node| node.worth(duals) / node.cost.to_f64().max(NOISE);
        self.known
            .sort_by(|one, other| bargain(other).total_cmp(&bargain(one)));
        self.known.truncate(2 * duals.len() + 100);
    }

    /// The program's cost, its purchase, and each item's dual.
    fn solve(&self, wanted: &[u32]) -> Option<(f64, Fractions, Vec<f64>)> {
        let mut program = microlp::Problem::new(OptimizationDirection::Minimize);
        let mut rows = vec![Vec::new(); wanted.len()];
        for node in &self.known {
            let amount = program.add_var(node.cost.to_f64(), (0.0, f64::INFINITY));
            for &(item, pods) in &node.pods {
                rows[item].push((amount, f64::from(pods)));
            }
        }
        let terms: usize = rows.iter().map(Vec::len).sum();
        for (row, &count) in rows.into_iter().zip(wanted) {
            program.add_constraint(row, ComparisonOp::Ge, count.into());
        }
        let mut options = microlp::SolveOptions::default();
        options.presolve = false;
        let solution = program.solve_with(options).ok()?.into_solution().ok()?;
        let pivots = solution.stats().lp_iterations as usize;
        self.stock.work.spend(terms * (50 + pivots));
        let amounts = self.known.iter().zip(solution.iter());
        let bought = amounts.filter(|(_, (_, amount))| *amount > NOISE);
        let purchase = bought.map(|(node, (_, amount))| (node.clone(), amount));
        let duals = solution.duals()?.iter().map(|dual| dual.max(0.0));
        Some((solution.objective(), purchase.collect(), duals.collect()))
    }

    /// Learns each bin's most valuable node, and finds the bound that `values` give. A bin keeps
    /// its rates if they show that its pods are worth no more than `heeded` times its cost.
    fn appraise(&mut self, values: Vec<f64>, wanted: &[u32], heeded: f64) -> (Guide, Appraisal) {
        let pods = pods_of(wanted);
        let mut all_rates = self.guide.rates.clone();
        let mut ceilings = Vec::new();
        // By how much the values must shrink for no node to be worth more than it costs.
        let mut excess: f64 = 1.0;
        for (bin, rates) in all_rates.iter_mut().enumerate() {
            let cost = self.stock.bins[bin].kind.cost.to_f64();
            let knapsack = Knapsack::new(self.stock, bin, &values, &pods);
            let mut ceiling = knapsack.ceiling(rates);
            let relaxed = (ceiling > cost * heeded).then(|| knapsack.relaxed());
            if let Some((better_rates, mut load)) = relaxed.flatten() {
                *rates = better_rates;
                ceiling = knapsack.ceiling(rates);
                if ceiling > cost * PROMISING {
                    knapsack.improve(&mut load);
                    ceiling = branching::search(&knapsack, rates, &mut load, BIN_STEPS);
                    self.known.extend(knapsack.node(&load));
                }
            }
            excess = excess.max(ceiling / cost.max(NOISE));
            ceilings.push(ceiling);
        }
        let appraisal = Appraisal {
            bound: worth_of(wanted, &values) / excess,
            values: values.clone(),
            ceilings,
        };
        (Guide::new(values, all_rates), appraisal)
    }
}
