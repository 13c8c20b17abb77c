//! A group's size, and how its scheduled actions change that through a week.

use std::collections::BTreeSet;

pub const MINUTES_A_WEEK: u32 = 7 * 24 * 60;
const DAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// The size at which groups and autoscaled workloads are counted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Usual,
    Maximum,
}

/// In units of weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub desired: u64,
    pub min: u64,
    pub max: u64,
}

impl Size {
    /// The maximum of a group that does not show its own.
    pub const UNKNOWN_MAX: u64 = u32::MAX as u64;

    /// Auto Scaling moves the desired capacity into new bounds.
    pub fn within_bounds(mut self) -> Self {
        self.desired = self.desired.min(self.max).max(self.min);
        self
    }
}

/// What it does not set stays as it was.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScheduledAction {
    pub desired: Option<u64>,
    pub min: Option<u64>,
    pub max: Option<u64>,
    /// When it runs, counted from the start of Sunday.
    pub minutes: Vec<u32>,
}

/// Each size that the group has in a week, with the minutes that it lasts.
pub fn week(start: Size, actions: &[ScheduledAction]) -> Vec<(Size, u32)> {
    let mut events = Vec::new();
    for action in actions {
        events.extend(action.minutes.iter().map(|minute| (*minute, action)));
    }
    events.sort_unstable();
    let Some(&(first_minute, _)) = events.first() else {
        return vec![(start, MINUTES_A_WEEK)];
    };
    let apply = |size: Size, action: &ScheduledAction| {
        let changed = Size {
            desired: action.desired.unwrap_or(size.desired),
            min: action.min.unwrap_or(size.min),
            max: action.max.unwrap_or(size.max),
        };
        changed.within_bounds()
    };

    // The first week starts from the stated size. Every later one starts where a week ends.
    let all_actions = events.iter().map(|(_, action)| *action);
    let mut size = all_actions.fold(start, apply);
    let mut phases = Vec::new();
    for (index, (minute, action)) in events.iter().enumerate() {
        let next = events.get(index + 1).map(|(minute, _)| *minute);
        size = apply(size, action);
        phases.push((size, next.unwrap_or(first_minute + MINUTES_A_WEEK) - minute));
    }
    // Actions that only ever lower a group leave it to something else to raise it again.
    let is_steady = phases.iter().all(|(it, _)| it.desired == size.desired);
    if is_steady && size.desired < start.desired {
        return vec![(start, MINUTES_A_WEEK)];
    }
    phases
}

/// When a cron expression of five fields runs. `None` unless it is the same every week.
pub fn minutes_of_week(recurrence: &str) -> Option<Vec<u32>> {
    let fields = Vec::from_iter(recurrence.split_whitespace());
    let [minutes, hours, "*", "*", days] = fields[..] else {
        return None;
    };
    let mut days = days.to_uppercase();
    for (number, name) in DAYS.iter().enumerate() {
        days = days.replace(name, &number.to_string());
    }
    // Sunday is both 0 and 7, and a range such as `SAT-SUN` ends with the later.
    let days = values(&days.replace("-0", "-7"), 7)?;
    let (hours, minutes) = (values(hours, 23)?, values(minutes, 59)?);
    let mut all = BTreeSet::new();
    for day in days {
        for hour in &hours {
            let start = (day % 7 * 24 + hour) * 60;
            all.extend(minutes.iter().map(|minute| start + minute));
        }
    }
    Some(all.into_iter().collect())
}

/// The values of one field, such as `8`, `1-5`, `*/15` or `6,18`.
fn values(field: &str, highest: u32) -> Option<BTreeSet<u32>> {
    let mut all = BTreeSet::new();
    for part in field.split(',') {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let step = step.parse().ok().filter(|step| *step > 0)?;
        let (first, last) = match range.split_once('-') {
            Some((first, last)) => (first.parse().ok()?, last.parse().ok()?),
            None if range == "*" => (0, highest),
            None if part.contains('/') => (range.parse().ok()?, highest),
            None => (range.parse().ok()?, range.parse().ok()?),
        };
        if first > last || last > highest {
            return None;
        }
        all.extend((first..=last).step_by(step));
    }
    Some(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weekly_expression_gives_its_minutes() {
        let minutes = |text| minutes_of_week(text).unwrap();
        assert_eq!(minutes("30 8 * * MON,tue"), [1950, 3390]);
        assert_eq!(minutes("0 0 * * Sat-Sun"), [0, 8640]);
        assert_eq!(minutes("0 0 * * 7"), [0]);
        assert_eq!(minutes("*/30 6/12 * * 0"), [360, 390, 1080, 1110]);
        assert_eq!(minutes("0 9 * * *").len(), 7);
    }

    #[test]
    fn any_other_expression_gives_none() {
        for text in [
            "0 8 1 * *",
            "0 8 * 6 *",
            "0 24 * * *",
            "0 8 * *",
            "*/0 8 * * *",
            "",
        ] {
            assert_eq!(minutes_of_week(text), None, "{text}");
        }
    }
}
