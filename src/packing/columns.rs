//! Column generation, after Gilmore and Gomory. A column is a node with its pods. A linear program
//! covers all pods with fractions of the known columns. Its duals give each item a value, and nodes
//! that are worth more than they cost become new columns.
//!
//! Measured: without it, plans cost 0.2% more (at most 1.4%). On nodes of up to 16 vCPUs they cost
//! 0.7% more (at most 3.6%), and the bound is 2.5% lower (at most 24%).

use microlp::{ComparisonOp, OptimizationDirection};

use super::branching;
use super::budget::Budget;
use super::cover::{self, DualBound, total_value};
use super::greedy::{self, Valuation};
use super::knapsack::{Knapsack, ResourcePrices, solve_program};
use super::space::{MOST_ITEMS, NOISE, Node, SearchSpace, pods_of};

/// Generation ends once the program's cost is this near the bound.
const CONVERGED: f64 = 1.001;
/// The duals swing widely, so the values move only this part of the way towards them. The part
/// doubles whenever that finds no useful column.
///
/// Measured: with whole steps, plans cost 0.2% more (at most 1.4%).
const FIRST_STEP: f64 = 0.2;
/// A bin is searched if its pods may be worth this much of its cost.
const PROMISING: f64 = 0.995;
/// The steps of branch and bound in one bin.
const BIN_STEPS: usize = 5000;
/// Rounding goes up, and not down, until this share of the fractional nodes is bought.
const ROUNDED_UP_SHARE: f64 = 0.2;
/// With fewer nodes than this left to buy, fractions say little about whole ones.
const LAST_NODES: f64 = 4.0;
/// About so many rounds of rounding share the steps.
const ROUNDS: u64 = 12;

pub struct Columns<'a> {
    space: &'a SearchSpace<'a>,
    columns: Vec<Node>,
    /// These two hold the values that have given the best bound so far.
    pub valuation: Valuation,
    pub bound: DualBound,
}

/// A solution of the linear program.
struct Relaxation {
    cost: f64,
    /// Each column that it uses, with how many nodes of it.
    nodes: Vec<(Node, f64)>,
    /// For each item.
    duals: Vec<f64>,
}

impl<'a> Columns<'a> {
    pub fn new(space: &'a SearchSpace<'a>) -> Self {
        let nothing = || (vec![0.0; space.items.len()], vec![0.0; space.resources]);
        let (values, per_unit) = cover::first_values(space).unwrap_or_else(nothing);
        let prices =
            (0..space.bins.len()).map(|bin| ResourcePrices::shared(space, bin, per_unit.clone()));
        let mut this = Self {
            space,
            columns: Vec::new(),
            valuation: Valuation::new(values.clone(), prices.collect()),
            bound: DualBound::default(),
        };
        // Every bin gets prices of its own, unless there are too many items for that.
        (this.valuation, this.bound) = this.price_bins(values, 0.0);
        this
    }

    /// Adds columns until the program is near the bound or the budget is spent. Returns the columns
    /// that the program then uses, each with how many nodes of it.
    pub fn generate(&mut self, first_columns: &[Node], budget: Budget) -> Vec<(Node, f64)> {
        let (space, items) = (self.space, self.space.items.len());
        if items > MOST_ITEMS {
            return Vec::new();
        }
        self.columns.extend_from_slice(first_columns);
        // A node for each item alone makes sure that the program has a solution.
        let with_one_pod = (0..items).filter_map(|item| space.cheapest_node(vec![(item, 1)]));
        self.columns.extend(with_one_pod);
        let mut step = FIRST_STEP;
        let mut is_stuck = false;
        loop {
            self.columns.sort();
            self.columns.dedup();
            let Some(Relaxation { cost, nodes, duals }) = self.solve() else {
                return Vec::new();
            };
            if is_stuck || budget.is_spent() || cost <= self.bound.cost * CONVERGED {
                return nodes;
            }
            self.drop_worst_columns(&duals);
            let known = self.columns.len();
            let pairs = self.bound.values.iter().zip(&duals);
            let values = pairs.map(|(best, dual)| best + step * (dual - best));
            let (valuation, bound) = self.price_bins(values.collect(), 1.0);
            // Each bin's best node takes the same few valuable pods, while a whole packing brings
            // columns that complement each other.
            // Measured: without them, plans cost 0.3% more (at most 1.4%).
            self.columns
                .extend(greedy::pack(space, &valuation, space.counts()));
            if bound.cost > self.bound.cost {
                (self.valuation, self.bound) = (valuation, bound);
            }
            let is_useful = |node: &Node| node.value(&duals) > node.cost.to_f64() * (1.0 + 1e-6);
            if !self.columns[known..].iter().any(is_useful) {
                is_stuck = step >= 1.0;
                step = (step * 2.0).min(1.0);
            }
        }
    }

    /// Rounds some fractional nodes to whole ones, solves the program again for the remaining pods,
    /// and so on. The last few pods are packed greedily.
    ///
    /// Measured: without it, plans cost 0.3% more, and 1.2% (at most 5.9%) on nodes of up to 16 vCPUs.
    /// There, a single round costs 0.3% more, and 2.1% in the test against HiGHS.
    pub fn round(&self, mut fractional: Vec<(Node, f64)>, budget: Budget) -> Vec<Node> {
        let steps_per_round = budget.left() / ROUNDS;
        let mut wanted = self.space.counts();
        let mut known = self.columns.clone();
        let mut nodes = Vec::new();
        loop {
            let total: f64 = fractional.iter().map(|(_, amount)| amount).sum();
            let before = nodes.len();
            fractional.sort_by(|one, other| other.1.total_cmp(&one.1));
            for (node, amount) in fractional {
                let mut times = (amount + 1e-6) as u32;
                if (nodes.len() - before) as f64 <= total * ROUNDED_UP_SHARE {
                    times = times.max(1);
                }
                times = times.min(node.times_in(&wanted));
                nodes.extend(node.take_from(&mut wanted, times));
            }
            if nodes.len() == before || total < LAST_NODES || budget.is_spent() {
                break;
            }
            let mut of_rest = Columns {
                space: &self.space.with_counts(&wanted),
                columns: Vec::new(),
                valuation: self.valuation.clone(),
                bound: self.bound.clone(),
            };
            of_rest.bound.cost = 0.0;
            known.retain(|node| node.times_in(&wanted) > 0);
            fractional = of_rest.generate(&known, self.space.steps.budget(steps_per_round));
            known = of_rest.columns;
        }
        nodes.extend(greedy::pack(self.space, &self.valuation, wanted));
        nodes
    }

    /// Keeps the program small.
    fn drop_worst_columns(&mut self, duals: &[f64]) {
        let ratio = |node: &Node| node.value_per_cost(duals);
        self.columns
            .sort_by(|one, other| ratio(other).total_cmp(&ratio(one)));
        self.columns.truncate(2 * duals.len() + 100);
    }

    fn solve(&self) -> Option<Relaxation> {
        let mut program = microlp::Problem::new(OptimizationDirection::Minimize);
        let mut rows = vec![Vec::new(); self.space.items.len()];
        for node in &self.columns {
            let amount = program.add_var(node.cost.to_f64(), (0.0, f64::INFINITY));
            for &(item, pods) in &node.pods {
                rows[item].push((amount, f64::from(pods)));
            }
        }
        let terms: usize = rows.iter().map(Vec::len).sum();
        for (row, item) in rows.into_iter().zip(&self.space.items) {
            program.add_constraint(row, ComparisonOp::Ge, item.count.into());
        }
        let solution = solve_program(&program)?;
        let pivots = solution.stats().lp_iterations as usize;
        self.space.steps.spend(terms * (50 + pivots));
        let amounts = self.columns.iter().zip(solution.iter());
        let used = amounts.filter(|(_, (_, amount))| *amount > NOISE);
        Some(Relaxation {
            cost: solution.objective(),
            nodes: used
                .map(|(node, (_, amount))| (node.clone(), amount))
                .collect(),
            duals: solution.duals()?.iter().map(|dual| dual.max(0.0)).collect(),
        })
    }

    /// The pricing step: adds each promising bin's most valuable node as a column, and finds the
    /// bound that `values` give. A bin is skipped if its old prices show that its pods are worth at
    /// most `skip_ratio` times its cost.
    fn price_bins(&mut self, values: Vec<f64>, skip_ratio: f64) -> (Valuation, DualBound) {
        let counts = self.space.counts();
        let pods = pods_of(&counts);
        let mut all_prices = self.valuation.prices.clone();
        let mut most_values = Vec::new();
        // By how much the values must shrink for no node to be worth more than it costs.
        let mut excess: f64 = 1.0;
        for (bin, prices) in all_prices.iter_mut().enumerate() {
            let cost = self.space.bins[bin].kind.cost.to_f64();
            let knapsack = Knapsack::new(self.space, bin, &values, &pods);
            let mut most_value = knapsack.upper_bound(prices);
            if most_value > cost * skip_ratio
                && counts.len() <= MOST_ITEMS
                && let Some((new_prices, mut load)) = knapsack.solve_relaxation()
            {
                *prices = new_prices;
                most_value = knapsack.upper_bound(prices);
                if most_value > cost * PROMISING {
                    knapsack.improve(&mut load);
                    most_value = branching::search(&knapsack, prices, &mut load, BIN_STEPS);
                    self.columns.extend(knapsack.node(&load));
                }
            }
            excess = excess.max(most_value / cost.max(NOISE));
            most_values.push(most_value);
        }
        let bound = DualBound {
            cost: total_value(&counts, &values) / excess,
            values: values.clone(),
            most_values,
        };
        (Valuation::new(values, all_prices), bound)
    }
}
