//! A simpler question than packing: how many nodes of each kind have room for all the pods in sum?
//! Every packing answers it too, so its cheapest answer is a lower bound.

use microlp::{ComparisonOp, OptimizationDirection, SolveOptions, Variable};

use super::knapsack::worth_at;
use super::problem::CPU;
use super::stock::{Stock, pods_of};

/// Values of the items, and what follows from them.
#[derive(Clone, Default)]
pub struct Appraisal {
    pub values: Vec<f64>,
    /// For each bin, the most that one node's pods are worth.
    pub ceilings: Vec<f64>,
    /// No packing costs less.
    pub bound: f64,
}

/// The program. Its first rows are the resources and then the items, each scaled to ask for 1.
struct Cover {
    program: microlp::Problem,
    /// For each bin, its nodes.
    nodes: Vec<Variable>,
    /// The vCPUs that a burstable bin's nodes buy beyond their allowance, each with its price.
    credits: Vec<(Variable, f64)>,
    /// What all the pods take of each resource.
    totals: Vec<i64>,
}

impl Cover {
    fn new(
        stock: &Stock,
        add_nodes: fn(&mut microlp::Problem, f64, (f64, f64)) -> Variable,
    ) -> Self {
        const ANY: (f64, f64) = (0.0, f64::INFINITY);
        let share = |amount: i64, of: i64| amount.clamp(0, of) as f64 / of.max(1) as f64;
        let mut program = microlp::Problem::new(OptimizationDirection::Minimize);
        let counts = stock.counts();
        let totals = stock.demand_of(&pods_of(&counts));
        let mut rows = vec![Vec::new(); stock.resources + counts.len()];
        let (mut nodes, mut credits, mut credit_rows) = (Vec::new(), Vec::new(), Vec::new());
        for bin in &stock.bins {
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
            for (item, most) in pods_of(&bin.most) {
                let of_all = share(most.into(), counts[item].into());
                rows[stock.resources + item].push((count, of_all));
            }
        }
        let asked = totals
            .iter()
            .copied()
            .chain(counts.into_iter().map(i64::from));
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
        }
    }
}

pub fn worth_of(counts: &[u32], values: &[f64]) -> f64 {
    let items = counts.iter().zip(values);
    items.map(|(&count, value)| f64::from(count) * value).sum()
}

/// Values at which no node is worth more than it costs: the duals of a cover by fractions of nodes.
pub fn first_values(stock: &Stock) -> Option<Vec<f64>> {
    let cover = Cover::new(stock, microlp::Problem::add_var);
    let solution = cover.program.solve().ok()?.into_solution().ok()?;
    stock.work.spend(50 * stock.bins.len() * stock.items.len());
    let (of_resources, of_items) = solution.duals()?.split_at(stock.resources);
    let resources = of_resources.iter().zip(&cover.totals);
    let rates: Vec<f64> = resources
        .map(|(dual, &total)| dual / total.max(1) as f64)
        .collect();
    let values = stock.items.iter().zip(of_items).map(|(item, own)| {
        let value = worth_at(&rates, item.demand) + own / f64::from(item.count);
        value.max(0.0)
    });
    Some(values.collect())
}

/// What so many steps prove of the cheapest cover by whole nodes that is worth as much as the pods.
pub fn bound(stock: &Stock, appraisal: &Appraisal, steps: u64) -> Option<f64> {
    let mut cover = Cover::new(stock, microlp::Problem::add_integer_var);
    let ceilings = appraisal.ceilings.iter().copied();
    let worth: Vec<_> = cover
        .nodes
        .into_iter()
        .zip(ceilings)
        .chain(cover.credits)
        .collect();
    let of_pods = worth_of(&stock.counts(), &appraisal.values);
    cover
        .program
        .add_constraint(worth, ComparisonOp::Ge, of_pods);
    let steps_a_branch = 2000 + 3 * stock.bins.len() * stock.items.len();
    let mut options = SolveOptions::default();
    options.node_limit = Some(1 + steps / steps_a_branch as u64);
    cover.program.solve_with(options).ok()?.stats().best_bound
}
