//! Branch and bound for one knapsack: it finds the most valuable pods, and proves them to be.
//!
//! Measured: without it, the bound is 2.6% lower (at most 24%) on nodes of up to 16 vCPUs, which hold
//! few pods each. With nodes of all sizes, plans cost 0.1% more.

use super::knapsack::{Knapsack, ResourcePrices};
use super::load::Load;

/// Replaces `best` if so many steps find a better load. Returns an upper bound on the value of any
/// load: the value of `best` if the search ends in time, and else the bound that `prices` give.
pub fn search<'a>(
    knapsack: &Knapsack<'a>,
    prices: &ResourcePrices,
    best: &mut Load<'a>,
    steps: usize,
) -> f64 {
    let upper_bound = knapsack.upper_bound(prices);
    let to_beat = knapsack.value(best);
    let choices = knapsack.choices.iter().map(|&(item, most)| Choice {
        item,
        most,
        value: knapsack.values[item],
        margin: knapsack.margin(item, prices),
        value_from_here: 0.0,
    });
    // An item whose first pod loses more than there is to gain is in no better load.
    let choices = choices.filter(|choice| upper_bound + choice.margin.min(0.0) > to_beat);
    let mut choices: Vec<Choice> = choices.collect();
    // Large pods go first, since they leave the fewest branches below them.
    choices.sort_by(|one, other| other.value.total_cmp(&one.value));
    let mut value = 0.0;
    for choice in choices.iter_mut().rev() {
        value += choice.value * f64::from(choice.most);
        choice.value_from_here = value;
    }
    let mut search = Search {
        best,
        to_beat,
        steps_left: steps,
    };
    let mut load = Load::empty(knapsack.space, knapsack.bin);
    search.descend(&mut load, &choices, 0.0, upper_bound);
    knapsack.space.steps.spend(2 * (steps - search.steps_left));
    if search.steps_left == 0 {
        upper_bound
    } else {
        search.to_beat
    }
}

struct Choice {
    item: usize,
    most: u32,
    value: f64,
    margin: f64,
    /// The value of all the pods of this choice and of the later ones.
    value_from_here: f64,
}

struct Search<'s, 'a> {
    best: &'s mut Load<'a>,
    to_beat: f64,
    steps_left: usize,
}

impl<'a> Search<'_, 'a> {
    /// `upper_bound` holds for every load that adds only pods from `choices`.
    fn descend(
        &mut self,
        load: &mut Load<'a>,
        choices: &[Choice],
        value: f64,
        mut upper_bound: f64,
    ) {
        let net_value = value - load.surcharge(0);
        if net_value > self.to_beat {
            self.to_beat = net_value;
            self.best.clone_from(load);
        }
        for (position, choice) in choices.iter().enumerate() {
            let within_reach = upper_bound.min(net_value + choice.value_from_here);
            if self.steps_left == 0 || within_reach <= self.to_beat {
                return;
            }
            self.steps_left -= 1;
            upper_bound -= choice.margin.max(0.0) * f64::from(choice.most);
            for pods in (1..=load.room_for(choice.item, choice.most)).rev() {
                let upper_bound = upper_bound + choice.margin * f64::from(pods);
                if upper_bound > self.to_beat {
                    let value = value + choice.value * f64::from(pods);
                    load.set(choice.item, pods);
                    self.descend(load, &choices[position + 1..], value, upper_bound);
                    load.set(choice.item, 0);
                }
            }
        }
    }
}
