//! Proving what the best pods for one node are worth, by branch and bound.

use super::knapsack::{Knapsack, Rates};
use super::load::Load;

/// Replaces `best` if so many steps find a better load. Returns a ceiling on the worth of any: that
/// of `best` if the search ends, and else that of the rates.
pub fn search<'a>(
    knapsack: &Knapsack<'a>,
    rates: &Rates,
    best: &mut Load<'a>,
    steps: usize,
) -> f64 {
    let ceiling = knapsack.ceiling(rates);
    let to_beat = knapsack.worth(best);
    let choices = knapsack.choices.iter().map(|&(item, most)| Choice {
        item,
        most,
        value: knapsack.values[item],
        margin: knapsack.margin(item, rates),
        value_from_here: 0.0,
    });
    // An item whose first pod loses more than there is to gain is in no better load.
    let choices = choices.filter(|choice| ceiling + choice.margin.min(0.0) > to_beat);
    let mut choices: Vec<Choice> = choices.collect();
    // The large first: they leave the fewest ways on.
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
    let mut load = Load::empty(knapsack.stock, knapsack.bin);
    search.descend(&mut load, &choices, 0.0, ceiling);
    knapsack.stock.work.spend(2 * (steps - search.steps_left));
    match search.steps_left {
        0 => ceiling,
        _ => search.to_beat,
    }
}

struct Choice {
    item: usize,
    most: u32,
    value: f64,
    margin: f64,
    /// Of all the pods of this choice and the later ones.
    value_from_here: f64,
}

struct Search<'s, 'a> {
    best: &'s mut Load<'a>,
    to_beat: f64,
    steps_left: usize,
}

impl<'a> Search<'_, 'a> {
    /// `ceiling` holds for every load that adds only pods from `choices`.
    fn descend(&mut self, load: &mut Load<'a>, choices: &[Choice], value: f64, mut ceiling: f64) {
        let worth = value - load.surcharge(0);
        if worth > self.to_beat {
            self.to_beat = worth;
            self.best.clone_from(load);
        }
        for (position, choice) in choices.iter().enumerate() {
            let within_reach = ceiling.min(worth + choice.value_from_here);
            if self.steps_left == 0 || within_reach <= self.to_beat {
                return;
            }
            self.steps_left -= 1;
            ceiling -= choice.margin.max(0.0) * f64::from(choice.most);
            for pods in (1..=load.room_for(choice.item, choice.most)).rev() {
                let ceiling = ceiling + choice.margin * f64::from(pods);
                if ceiling > self.to_beat {
                    let value = value + choice.value * f64::from(pods);
                    load.set(choice.item, pods);
                    self.descend(load, &choices[position + 1..], value, ceiling);
                    load.set(choice.item, 0);
                }
            }
        }
    }
}
