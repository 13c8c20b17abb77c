//! Amounts side by side.

use maud::{Markup, Render, html};

use crate::output::escape::clean;
use crate::output::numbers::grouped;

/// More bars than this are hard to take in.
const MOST_BARS: usize = 8;

pub struct BarChart {
    pub title: String,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub label: String,
    /// One below zero has no length.
    pub amount: f64,
    /// It stands beside the others for comparison only, and is drawn in grey.
    pub is_muted: bool,
}

impl Bar {
    pub fn new(label: impl Into<String>, amount: f64) -> Self {
        Self {
            label: label.into(),
            amount,
            is_muted: false,
        }
    }

    pub fn muted(self) -> Self {
        Self {
            is_muted: true,
            ..self
        }
    }
}

impl BarChart {
    /// The parts of a total, largest first. Those with one label are added up, and so are the
    /// smallest, so the bars always come to the total.
    pub fn of_parts(title: String, parts: impl IntoIterator<Item = (String, f64)>) -> Self {
        let mut sums = std::collections::BTreeMap::new();
        for (label, amount) in parts {
            *sums.entry(label).or_insert(0.0) += amount;
        }
        let mut bars = Vec::from_iter(sums.into_iter().map(|(label, sum)| Bar::new(label, sum)));
        bars.retain(|bar| bar.amount != 0.0);
        bars.sort_by(|one, other| other.amount.total_cmp(&one.amount));
        if bars.len() > MOST_BARS {
            let rest = bars.split_off(MOST_BARS - 1);
            let sum = rest.iter().map(|bar| bar.amount).sum();
            bars.push(Bar::new(format!("{} others", rest.len()), sum).muted());
        }
        Self { title, bars }
    }
}

// The labels are HTML, which wraps on a phone as text in SVG does not.
impl Render for BarChart {
    fn render(&self) -> Markup {
        let amounts = self.bars.iter().map(|bar| bar.amount);
        let longest = amounts.fold(f64::MIN_POSITIVE, f64::max);
        html! {
            figure {
                figcaption { (clean(&self.title)) }
                div.bars {
                    @for bar in &self.bars {
                        @let percent = 100.0 * bar.amount.max(0.0) / longest;
                        span.label { (clean(&bar.label)) }
                        svg aria-hidden="true" {
                            rect.muted[bar.is_muted] width=(format!("{percent:.2}%"))
                                height="100%" rx="3" {}
                        }
                        span.amount { (grouped(bar.amount)) }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_total_still_add_up_to_it() {
        let parts = (1..=10)
            .chain([1])
            .map(|it| (format!("p{it}"), f64::from(it)));
        let bars = BarChart::of_parts(String::new(), parts).bars;
        let amounts = Vec::from_iter(bars.iter().map(|bar| bar.amount));
        assert_eq!(amounts, [10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 7.0]);
        assert_eq!(bars[7].label, "3 others");
    }
}
