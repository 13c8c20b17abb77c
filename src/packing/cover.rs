//! A simpler question than packing: how many nodes of each kind have room for all the pods in sum?
//! Every packing answers it too, so its cheapest answer is a lower bound.

use std::cmp::Reverse;

use microlp::{ComparisonOp, OptimizationDirection, SolveOptions, Variable};

use super::knapsack::priced_at;
use super::problem::CPU;
use super::space::{MOST_ITEMS, SearchSpace, pods_of};

/// A lower bound, with the values of the items that it follows from.
#[derive(Clone, Default)]
pub struct DualBound {
    pub values: Vec<f64>,
    /// For each bin, the most that one node's pods are worth.
    pub most_values: Vec<f64>,
    /// No packing costs less.
    pub cost: f64,
}

/// That question as a linear program. It has a row for each resource and then one for each item, each
/// scaled so that it asks for 1.
struct Cover {
    program: microlp::Problem,
    /// For each bin, its number of nodes.
    nodes: Vec<Variable>,
    /// The vCPUs that a burstable bin's nodes buy beyond their baseline, each with its price.
    credits: Vec<(Variable, f64)>,
    /// What all the pods take of each resource.
    totals: Vec<i64>,
    /// The items that have a row.
    items: Vec<usize>,
}

impl Cover {
    fn new(
        space: &SearchSpace,
        add_nodes: fn(&mut microlp::Problem, f64, (f64, f64)) -> Variable,
    ) -> Self {
        const ANY: (f64, f64) = (0.0, f64::INFINITY);
        let share = |amount: i64, of: i64| amount.clamp(0, of) as f64 / of.max(1) as f64;
        let mut program = microlp::Problem::new(OptimizationDirection::Minimize);
        let counts = space.counts();
        let totals = space.demand_of(&pods_of(&counts));
        let items = items_with_rows(space);
        let mut rows = vec![Vec::new(); space.resources + items.len()];
        let (mut nodes, mut credits, mut credit_rows) = (Vec::new(), Vec::new(), Vec::new());
        for bin in &space.bins {
            let count = add_nodes(&mut program, bin.kind.cost.to_f64(), ANY);
            nodes.push(count);
            let mut room = bin.kind.room.clone();
            if let Some(surcharge) = bin.kind.surcharge {
                room[CPU] = surcharge.free_millicores.min(room[CPU]).max(0);
                let price = surcharge.per_vcpu.to_f64();
                let vcpus = program.add_var(price, ANY);
                let for_sale = (bin.kind.room[CPU] - room[CPU]) as f64 / 1000.0;
                rows[CPU].push((vcpus, 1000.0 / totals[CPU].max(1) as f64));
                credit_rows.push([(count, for_sale), (vcpus, -1.0)]);
                credits.push((vcpus, price));
            }
            for (resource, &total) in totals.iter().enumerate() {
                rows[resource].push((count, share(room[resource], total)));
            }
            for (row, &item) in rows[space.resources..].iter_mut().zip(&items) {
                if bin.most[item] > 0 {
                    row.push((count, share(bin.most[item].into(), counts[item].into())));
                }
            }
        }
        let asked = totals
            .iter()
            .copied()
            .chain(items.iter().map(|&item| counts[item].into()));
        for (row, asked) in rows.into_iter().zip(asked) {
            program.add_constraint(row, ComparisonOp::Ge, asked.min(1) as f64);
        }
        for row in credit_rows {
            program.add_constraint(row, ComparisonOp::Ge, 0.0);
        }
        Self {
            program,
            nodes,
            credits,
            totals,
            items,
        }
    }
}

/// Leaving a row out only lowers the bound. Of many items, those that need the most nodes keep theirs.
fn items_with_rows(space: &SearchSpace) -> Vec<usize> {
    let mut items = Vec::from_iter(0..space.items.len());
    if items.len() > MOST_ITEMS {
        items.sort_by_cached_key(|&item| {
            let most = space
                .bins
                .iter()
                .map(|bin| bin.most[item])
                .fold(1, u32::max);
            Reverse(space.items[item].count.div_ceil(most))
        });
        items.truncate(MOST_ITEMS / 4);
    }
    items
}

pub fn total_value(counts: &[u32], values: &[f64]) -> f64 {
    let items = counts.iter().zip(values);
    items.map(|(&count, value)| f64::from(count) * value).sum()
}

/// Values to start from: the duals of the cheapest cover by fractions of nodes. They come with
/// the price of a unit of each resource.
///
/// Measured: with each pod's share of its cheapest node in their place, sets of 1,000 shapes cost 1.7%
/// more and take nearly twice as long. Sets of up to 150 shapes gain nothing.
pub fn first_values(space: &SearchSpace) -> Option<(Vec<f64>, Vec<f64>)> {
    let cover = Cover::new(space, microlp::Problem::add_var);
    let solution = cover.program.solve().ok()?.into_solution().ok()?;
    space.steps.spend(50 * space.bins.len() * space.items.len());
    let (of_resources, of_items) = solution.duals()?.split_at(space.resources);
    let resources = of_resources.iter().zip(&cover.totals);
    let prices: Vec<f64> = resources
        .map(|(dual, &total)| dual.max(0.0) / total.max(1) as f64)
        .collect();
    let mut values = Vec::from_iter(space.items.iter().map(|it| priced_at(&prices, it.demand)));
    for (&item, own) in cover.items.iter().zip(of_items) {
        values[item] += own / f64::from(space.items[item].count);
    }
    Some((
        values.into_iter().map(|value| value.max(0.0)).collect(),
        prices,
    ))
}

/// A lower bound on a cover by whole nodes, from so many steps of branch and bound. The nodes must
/// also have room for the pods' total value, which makes it at least as high as `dual`.
///
/// Measured: without it, the bound is 0.1% lower on the benchmark's sets, and 4% lower (at most 12%)
/// on small applications, which fill only a few nodes.
pub fn bound_by_whole_nodes(space: &SearchSpace, dual: &DualBound, steps: u64) -> Option<f64> {
    let mut cover = Cover::new(space, microlp::Problem::add_integer_var);
    let most_values = dual.most_values.iter().copied();
    let value_terms: Vec<_> = cover
        .nodes
        .into_iter()
        .zip(most_values)
        .chain(cover.credits)
        .collect();
    let of_pods = total_value(&space.counts(), &dual.values);
    cover
        .program
        .add_constraint(value_terms, ComparisonOp::Ge, of_pods);
    let steps_per_branch = 2000 + 3 * space.bins.len() * space.items.len();
    let mut options = SolveOptions::default();
    options.node_limit = Some(1 + steps / steps_per_branch as u64);
    cover.program.solve_with(options).ok()?.stats().best_bound
}
