//! What a bill is asked for besides its lines and their total.

use super::grouping::GroupBy;
use crate::input::Input;

/// Suggestions, subtotals, a comparison and limits. A value that is wrong is reported when the
/// catalog is asked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CostOptions {
    pub(crate) suggests: bool,
    pub(crate) is_compute_only: bool,
    pub(crate) group_by: Vec<GroupBy>,
    pub(crate) before: Option<Input>,
    pub(crate) budget: Option<f64>,
    pub(crate) max_increase: Option<f64>,
    /// `max_increase` is a percentage of the earlier total.
    pub(crate) is_in_percent: bool,
}

impl CostOptions {
    /// Only the lines, the charges and their total.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds cheaper types to each line, and the total under each commitment. The filters then
    /// narrow the suggestions, and leave the bill alone.
    pub fn suggest(mut self) -> Self {
        self.suggests = true;
        self
    }

    /// Leaves out all but the machines.
    pub fn compute_only(mut self) -> Self {
        self.is_compute_only = true;
        self
    }

    /// Adds subtotals. With several keys, there is one for each combination of their values.
    pub fn group_by(mut self, key: GroupBy) -> Self {
        if !self.group_by.contains(&key) {
            self.group_by.push(key);
        }
        self
    }

    /// Compares with an earlier input, in place of a Terraform plan's prior state. It may be empty.
    pub fn before(mut self, input: Input) -> Self {
        self.before = Some(input);
        self
    }

    /// The most that the monthly total may be, in the bill's currency.
    pub fn budget(mut self, monthly: f64) -> Self {
        self.budget = Some(monthly);
        self
    }

    /// The most that the monthly total may rise by.
    pub fn max_increase(mut self, monthly: f64) -> Self {
        (self.max_increase, self.is_in_percent) = (Some(monthly), false);
        self
    }

    /// The same, as a percentage of the earlier total.
    pub fn max_increase_percent(mut self, percent: f64) -> Self {
        (self.max_increase, self.is_in_percent) = (Some(percent), true);
        self
    }
}
