//! Trying amounts of one more plan, on top of what is held.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::replay::{Claim, Pools};

/// AWS takes a commitment to a tenth of a cent.
const STEPS_IN_ONE: f64 = 1000.0;
/// Beside other plans, the saving need not have a single peak, so a search starts from so many
/// evenly spaced amounts.
const STARTS: i64 = 12;
/// Smaller differences are the noise of binary sums.
const NOISE: f64 = 1e-9;
/// The pool of the plan that is tried.
pub const NEW_POOL: usize = 0;

/// The part of the replay that a plan for some items can change.
///
/// An EC2 Instance plan frees a held Compute plan for other families, so those matter too, but only
/// the few at the edge of what that plan reaches. Leaving out the rest makes hundreds of options
/// quick to try.
pub struct Scope {
    /// The plan's items. They come first in each hour's usage.
    pub items: Vec<usize>,
    hours: Vec<Hour>,
}

struct Hour {
    claims: Rc<[Claim]>,
    usage: Vec<f64>,
    budgets: Vec<f64>,
    /// By how many percent the usage here falls when all of the plan's kind falls by one.
    exposure: f64,
}

/// Which items and pools an hour keeps, and their claims by their new positions.
#[derive(Default)]
struct Kept {
    items: Vec<usize>,
    pools: Vec<usize>,
    claims: Rc<[Claim]>,
}

/// The replay under what is held alone.
pub struct Baseline<'a> {
    pools: &'a Pools,
    usage: &'a [Vec<f64>],
    /// For each hour, what each claim takes.
    takes: Vec<Vec<f64>>,
}

impl<'a> Baseline<'a> {
    pub fn new(pools: &'a Pools, usage: &'a [Vec<f64>]) -> Self {
        let takes = usage.iter().map(|it| pools.takes(it.clone())).collect();
        Self {
            pools,
            usage,
            takes,
        }
    }

    /// A claim that takes the same with all of the items' usage as with none of it takes the same
    /// under any new plan. Such claims are paid for at once, and dropped.
    pub fn scope(&self, items: Vec<usize>, exposures: &[f64]) -> Scope {
        let mut kept = Kept::default();
        let mut hours = Vec::new();
        for ((usage, takes), &exposure) in self.usage.iter().zip(&self.takes).zip(exposures) {
            let mut is_kept = vec![false; usage.len()];
            let mut others = usage.clone();
            for &item in &items {
                (is_kept[item], others[item]) = (true, 0.0);
            }
            let mut kept_items = items.clone();
            let served = || self.pools.claims.iter().zip(takes);
            for ((claim, with), without) in served().zip(self.pools.takes(others)) {
                if *with != without && !std::mem::replace(&mut is_kept[claim.item], true) {
                    kept_items.push(claim.item);
                }
            }
            let mut budgets = self.pools.budgets.clone();
            for (claim, taken) in served().filter(|(claim, _)| !is_kept[claim.item]) {
                budgets[claim.pool] -= taken * claim.rate;
            }
            if kept.items != kept_items {
                kept = self.keep(kept_items, usage.len());
            }
            let held = kept.pools.iter().map(|&pool| budgets[pool]);
            hours.push(Hour {
                claims: kept.claims.clone(),
                usage: kept.items.iter().map(|&item| usage[item]).collect(),
                budgets: std::iter::once(0.0).chain(held).collect(),
                exposure,
            });
        }
        Scope { items, hours }
    }

    fn keep(&self, items: Vec<usize>, all_items: usize) -> Kept {
        let mut positions = vec![None; all_items];
        for (position, &item) in items.iter().enumerate() {
            positions[item] = Some(position);
        }
        let (mut pools, mut claims) = (Vec::new(), Vec::new());
        for claim in &self.pools.claims {
            let Some(item) = positions[claim.item] else {
                continue;
            };
            if !pools.contains(&claim.pool) {
                pools.push(claim.pool);
            }
            let pool = NEW_POOL + 1 + pools.iter().take_while(|it| **it != claim.pool).count();
            claims.push(Claim {
                item,
                pool,
                ..*claim
            });
        }
        let claims = claims.into();
        Kept {
            items,
            pools,
            claims,
        }
    }
}

/// What commitments do in an hour, or what a new one adds in many.
#[derive(Clone, Copy, Default, derive_more::Add, derive_more::Sub)]
pub struct Effect {
    /// The list price of the usage that is covered.
    pub covered: f64,
    /// The commitment that is used.
    pub used: f64,
}

/// One plan in its scope.
pub struct Trial<'a> {
    scope: &'a Scope,
    /// Of [`NEW_POOL`], on the scope's items by their positions there.
    claims: Vec<Claim>,
    /// Of each hour, without the plan.
    base: Vec<Effect>,
    /// No hour could use more.
    most: f64,
}

impl<'a> Trial<'a> {
    pub fn new(scope: &'a Scope, mut claims: Vec<Claim>) -> Self {
        claims.sort_by_key(|claim| claim.order);
        let all = |hour: &Hour| claims.iter().map(|it| hour.usage[it.item] * it.rate).sum();
        let most = scope.hours.iter().map(all).fold(0.0, f64::max);
        let mut trial = Self {
            scope,
            claims,
            base: Vec::new(),
            most,
        };
        trial.base = trial.replay(trial.period(), 0.0, 0.0).collect();
        trial
    }

    pub fn period(&self) -> Range<usize> {
        0..self.scope.hours.len()
    }

    /// Each of these hours with the plan, after usage has fallen by a share.
    fn replay(&self, hours: Range<usize>, amount: f64, fall: f64) -> impl Iterator<Item = Effect> {
        let (mut usage, mut budgets) = (Vec::new(), Vec::new());
        self.scope.hours[hours].iter().map(move |hour| {
            usage.clone_from(&hour.usage);
            budgets.clone_from(&hour.budgets);
            budgets[NEW_POOL] = amount;
            let left = (1.0 - fall * hour.exposure).max(0.0);
            usage[..self.scope.items.len()]
                .iter_mut()
                .for_each(|it| *it *= left);
            let mut effect = Effect::default();
            // On equal terms, what is held goes first.
            for claim in hour
                .claims
                .iter()
                .merge_by(&self.claims, |held, new| held.order <= new.order)
            {
                let taken = claim.serve(&mut usage, &mut budgets);
                effect.covered += taken * claim.list;
                effect.used += taken * claim.rate;
            }
            effect
        })
    }

    fn added(&self, hours: Range<usize>, amount: f64) -> impl Iterator<Item = Effect> {
        let with_plan = self.replay(hours.clone(), amount, 0.0);
        with_plan
            .zip(&self.base[hours])
            .map(|(with, without)| with - *without)
    }

    /// What the plan adds over the whole period.
    pub fn effect(&self, amount: f64) -> Effect {
        self.added(self.period(), amount)
            .fold(Effect::default(), |sum, hour| sum + hour)
    }

    /// How much more commitment each hour could use.
    pub fn hourly_spend(&self) -> Vec<f64> {
        let hours = self.added(self.period(), self.most);
        hours.map(|hour| hour.used.max(0.0)).collect()
    }

    /// The amount that saves most in these hours. Of several that save the same, the lowest.
    pub fn best(&self, hours: Range<usize>) -> f64 {
        let saving = |steps: i64| {
            let added = self.added(hours.clone(), amount_of(steps));
            let covered: f64 = added.map(|hour| hour.covered).sum();
            covered / hours.len() as f64 - amount_of(steps)
        };
        let spacing = (self.most * STEPS_IN_ONE) as i64 / STARTS + 1;
        let (mut start, mut most_saved) = (0, 0.0);
        for steps in (1..=STARTS).map(|number| number * spacing) {
            let saved = saving(steps);
            if saved > most_saved + NOISE {
                (start, most_saved) = (steps, saved);
            }
        }
        let near = (start - spacing).max(0)..start + spacing;
        let peak = first_where(near, |steps| saving(steps + 1) <= saving(steps) + NOISE);
        amount_of(if saving(peak) >= most_saved - NOISE {
            peak
        } else {
            start
        })
    }

    /// The largest amount of which at least this share is used.
    pub fn most_used_at(&self, share: f64) -> f64 {
        let hours = self.scope.hours.len() as f64;
        let is_too_much = |steps: i64| {
            let amount = amount_of(steps);
            self.effect(amount).used / hours < share * amount - NOISE
        };
        let too_much = (self.most / share * STEPS_IN_ONE) as i64 + 2;
        amount_of(first_where(1..too_much, is_too_much) - 1)
    }

    /// The share, in thousandths, by which usage may fall before this amount loses money in
    /// these hours.
    pub fn break_even_fall(&self, hours: Range<usize>, amount: f64) -> i64 {
        let loses = |thousandths: i64| {
            let covered = |amount| -> f64 {
                let replayed = self.replay(hours.clone(), amount, thousandths as f64 / 1000.0);
                replayed.map(|hour| hour.covered).sum()
            };
            (covered(amount) - covered(0.0)) / (hours.len() as f64) < amount - NOISE
        };
        first_where(1..1000, loses) - 1
    }
}

fn amount_of(steps: i64) -> f64 {
    steps as f64 / STEPS_IN_ONE
}

/// Down to an amount that AWS takes.
pub fn rounded_down(amount: f64) -> f64 {
    amount_of((amount * STEPS_IN_ONE + 1e-6) as i64)
}

/// By bisection, for a test that holds from some number on. The range's end if it never does.
fn first_where(mut range: Range<i64>, holds: impl Fn(i64) -> bool) -> i64 {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if holds(middle) {
            range.end = middle;
        } else {
            range.start = middle + 1;
        }
    }
    range.start
}
