//! One hour of usage under commitments, as AWS bills it. It knows nothing of files or catalogs.

/// Which commitments go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    ZonalReservation,
    RegionalReservation,
    InstancePlan,
    ComputePlan,
}

/// The right of a pool of like commitments to pay for one item of usage.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// Claims are served from the lowest.
    pub order: (Tier, i64, i64),
    pub pool: usize,
    pub item: usize,
    /// What one unit of the item takes of the pool: money of a plan, or size of a reservation.
    pub rate: f64,
    /// The item's on-demand price.
    pub list: f64,
}

impl Claim {
    /// A plan takes the largest discount first, and of equal ones the lower rate. A reservation
    /// takes the smallest size first.
    pub fn new(tier: Tier, pool: usize, item: usize, rate: f64, list: f64) -> Self {
        let whole = |number: f64| (number * 1e9).round() as i64;
        let share_left = if tier < Tier::InstancePlan {
            0.0
        } else {
            rate / list
        };
        Self {
            order: (tier, whole(share_left), whole(rate)),
            pool,
            item,
            rate,
            list,
        }
    }

    /// Takes what it can from the item's usage and the pool's budget, and returns that quantity.
    pub fn serve(&self, usage: &mut [f64], budgets: &mut [f64]) -> f64 {
        let (left, budget) = (&mut usage[self.item], &mut budgets[self.pool]);
        if *left <= 0.0 || *budget <= 0.0 {
            return 0.0;
        }
        let needed = *left * self.rate;
        if needed <= *budget {
            *budget -= needed;
            return std::mem::take(left);
        }
        let taken = std::mem::take(budget) / self.rate;
        *left -= taken;
        taken
    }
}

/// The commitments that are held.
#[derive(Clone, Default)]
pub struct Pools {
    /// In their order.
    pub claims: Vec<Claim>,
    /// What each pool has in an hour.
    pub budgets: Vec<f64>,
}

/// What pools have done, summed over some hours.
pub struct Served {
    /// The list price of what they covered.
    pub covered: f64,
    /// Of each pool's budget.
    pub used: Vec<f64>,
}

impl Pools {
    /// The quantity that each claim takes of one hour's usage.
    pub fn takes(&self, mut usage: Vec<f64>) -> Vec<f64> {
        let mut budgets = self.budgets.clone();
        let serve = |claim: &Claim| claim.serve(&mut usage, &mut budgets);
        self.claims.iter().map(serve).collect()
    }

    pub fn serve(&self, hours: &[Vec<f64>]) -> Served {
        let mut served = Served {
            covered: 0.0,
            used: vec![0.0; self.budgets.len()],
        };
        for usage in hours {
            for (claim, taken) in self.claims.iter().zip(self.takes(usage.clone())) {
                served.covered += taken * claim.list;
                served.used[claim.pool] += taken * claim.rate;
            }
        }
        served
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example of AWS's Savings Plans guide: quantity, list price and Compute rate of r5, m5,
    /// Fargate's vCPU and memory, and Lambda's duration and requests.
    const USAGE: [(f64, f64, f64); 6] = [
        (4.0, 1.0, 0.7),
        (1.0, 10.0, 8.2),
        (400.0, 0.04, 0.03),
        (1600.0, 0.004, 0.003),
        (1_500_000.0, 0.000015, 0.00001275),
        (1.0, 0.2, 0.2),
    ];

    /// What is used of the three pools, and what is left on demand.
    fn scenario(reserved_r5: f64, r5_plan: f64, compute_plan: f64) -> (Vec<f64>, f64) {
        let compute = |(item, &(_, list, rate))| Claim::new(Tier::ComputePlan, 2, item, rate, list);
        let mut claims = Vec::from_iter(USAGE.iter().enumerate().map(compute));
        claims.push(Claim::new(Tier::InstancePlan, 1, 0, 0.6, 1.0));
        claims.push(Claim::new(Tier::RegionalReservation, 0, 0, 1.0, 1.0));
        claims.sort_by_key(|claim| claim.order);
        let budgets = vec![reserved_r5, r5_plan, compute_plan];
        let served = Pools { claims, budgets }.serve(&[USAGE.map(|it| it.0).to_vec()]);
        let cents = |amount: f64| (amount * 100.0 + 1e-6).round() / 100.0;
        (
            served.used.into_iter().map(cents).collect(),
            cents(59.1 - served.covered),
        )
    }

    #[test]
    fn the_five_scenarios_of_the_savings_plans_guide() {
        assert_eq!(scenario(0.0, 0.0, 50.0), (vec![0.0, 0.0, 47.13], 0.0));
        assert_eq!(scenario(0.0, 0.0, 2.0), (vec![0.0, 0.0, 2.0], 56.24));
        assert_eq!(scenario(0.0, 0.0, 19.6), (vec![0.0, 0.0, 19.6], 32.7));
        assert_eq!(scenario(2.0, 0.0, 18.2), (vec![2.0, 0.0, 18.2], 32.7));
        assert_eq!(scenario(0.0, 3.0, 16.8), (vec![0.0, 2.4, 16.8], 32.7));
    }

    #[test]
    fn of_equal_discounts_the_lower_rate_goes_first() {
        let [cpu, memory] =
            [2, 3].map(|it| Claim::new(Tier::ComputePlan, 0, it, USAGE[it].2, USAGE[it].1));
        assert!(memory.order < cpu.order);
    }
}
