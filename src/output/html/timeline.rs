//! Amounts over time.
//!
//! Positions are shares of the chart's size, so it fills any width while its text keeps its size.

use maud::{Markup, Render, html};

use crate::model::{DAY, Moment};
use crate::output::escape::clean;

/// The width and the height of the plot, in the units of its paths.
const SIZE: f64 = 1000.0;
/// The style sheet has so many colours.
const COLORS: usize = 8;

pub struct TimeChart {
    pub title: String,
    pub series: Vec<Series>,
}

pub struct Series {
    pub name: String,
    pub look: SeriesLook,
    /// Oldest first. The time between two that do not meet is left blank.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SeriesLook {
    Line,
    /// Filled down to zero.
    Area,
}

/// An amount, and the time for which it held.
#[derive(Clone, Copy)]
pub struct Step {
    pub from: Moment,
    /// `None` while it holds.
    pub until: Option<Moment>,
    pub amount: f64,
}

/// From times and amounts to shares of the plot, counted from its top left.
struct Scale {
    first: i64,
    last: i64,
    /// Past `last` if an amount still holds, so that it can be seen.
    end: i64,
    /// Between two lines of the grid.
    interval: f64,
    lines: u32,
}

impl Scale {
    fn of(series: &[Series]) -> Self {
        let steps = || series.iter().flat_map(|series| &series.steps);
        let first = steps().map(|it| it.from.0).min().unwrap_or(0);
        let ends = steps().map(|it| it.until.unwrap_or(it.from).0);
        let last = ends.max().unwrap_or(0);
        let is_open = steps().any(|it| it.until.is_none());
        let margin = if is_open { (last - first) / 12 } else { 0 };
        let highest = steps().map(|it| it.amount).fold(0.0, f64::max);
        let interval = round_interval(highest);
        Self {
            first,
            last,
            end: (last + margin).max(first + 1),
            interval,
            lines: (highest / interval) as u32 + 1,
        }
    }

    fn x(&self, time: i64) -> f64 {
        (time - self.first) as f64 / (self.end - self.first) as f64
    }

    fn y(&self, amount: f64) -> f64 {
        1.0 - amount.max(0.0) / (self.interval * f64::from(self.lines))
    }

    fn amount_label(&self, amount: f64) -> String {
        let decimals = (-self.interval.log10().floor()).max(0.0) as usize;
        format!("{amount:.decimals$}")
    }

    fn shows_hours(&self) -> bool {
        self.last - self.first < 4 * DAY
    }

    /// The times that get a label, each with its `text-anchor`. Longer labels are fewer.
    fn ticks(&self) -> impl Iterator<Item = (i64, &'static str)> {
        let parts = if self.shows_hours() { 2 } else { 4 };
        (0..=parts).map(move |part| {
            let anchor = match part {
                0 => "start",
                _ if part == parts => "end",
                _ => "middle",
            };
            (self.first + (self.last - self.first) * part / parts, anchor)
        })
    }

    fn time_label(&self, time: i64) -> String {
        let day = Moment(time).to_string();
        if !self.shows_hours() {
            return day;
        }
        let minutes = time % DAY / 60;
        format!("{day} {:02}:{:02}", minutes / 60, minutes % 60)
    }

    fn path(&self, series: &Series) -> String {
        let x = |time: i64| format!("{:.1}", self.x(time) * SIZE);
        let y = |amount: f64| format!("{:.1}", self.y(amount) * SIZE);
        let is_area = series.look == SeriesLook::Area;
        let mut path = String::new();
        let meet = |one: &Step, next: &Step| one.until == Some(next.from);
        for run in series.steps.chunk_by(meet) {
            let start = if is_area { 0.0 } else { run[0].amount };
            path += &format!("M{} {}", x(run[0].from.0), y(start));
            for step in run {
                let until = step.until.map_or(self.end, |until| until.0);
                path += &format!("V{}H{}", y(step.amount), x(until));
            }
            if is_area {
                path += &format!("V{}", y(0.0));
            }
        }
        path
    }
}

/// 1, 2 or 5 times a power of ten, such that at most five of it reach `highest`.
fn round_interval(highest: f64) -> f64 {
    if highest <= 0.0 {
        return 1.0;
    }
    let least = highest / 5.0;
    let power = 10_f64.powf(least.log10().floor());
    let round = [1.0, 2.0, 5.0].map(|factor| factor * power);
    round
        .into_iter()
        .find(|it| *it >= least)
        .unwrap_or(10.0 * power)
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

impl Render for TimeChart {
    fn render(&self) -> Markup {
        let scale = Scale::of(&self.series);
        let color = |index: usize| format!("color{}", index % COLORS);
        html! {
            figure {
                figcaption { (clean(&self.title)) }
                svg.timeline role="img" aria-label=(clean(&self.title)) {
                    @for line in 0..=scale.lines {
                        @let amount = scale.interval * f64::from(line);
                        @let y = percent(scale.y(amount));
                        line x2="100%" y1=(y) y2=(y) {}
                        text x="-8" y=(y) dy="4" text-anchor="end" { (scale.amount_label(amount)) }
                    }
                    @for (time, anchor) in scale.ticks() {
                        @let x = percent(scale.x(time));
                        g.minor[anchor == "middle"] {
                            line x1=(x) x2=(x) y2="100%" {}
                            text x=(x) y="100%" dy="18" text-anchor=(anchor) { (scale.time_label(time)) }
                        }
                    }
                    svg viewBox=(format!("0 0 {SIZE} {SIZE}")) preserveAspectRatio="none" {
                        @for (index, series) in self.series.iter().enumerate() {
                            path.(color(index)).area[series.look == SeriesLook::Area]
                                d=(scale.path(series)) {}
                        }
                    }
                }
                ul.legend {
                    @for (index, series) in self.series.iter().enumerate() {
                        li.(color(index)) { span { (clean(&series.name)) } }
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
    fn the_grid_has_round_lines() {
        for (highest, interval) in [(0.096, 0.02), (98.32, 20.0), (4.2, 1.0), (12.0, 5.0)] {
            assert!(
                (round_interval(highest) - interval).abs() < 1e-9,
                "{highest}"
            );
        }
    }

    #[test]
    fn a_line_steps_to_scale_and_leaves_a_gap_where_nothing_held() {
        let step = |from, until, amount| Step {
            from: Moment(from),
            until: Some(Moment(until)),
            amount,
        };
        let series = [Series {
            name: String::new(),
            look: SeriesLook::Line,
            steps: vec![step(10, 12, 4.0), step(12, 15, 1.0), step(18, 20, 2.0)],
        }];
        // Ten seconds across, and the amounts 0 to 5 upwards.
        assert_eq!(
            Scale::of(&series).path(&series[0]),
            "M0.0 200.0V200.0H200.0V800.0H500.0M800.0 600.0V600.0H1000.0"
        );
    }
}
