//! Usage by the hour, summed as the rows go by. Its size follows hours times kinds, not rows.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::kind::{Kind, Skip};
use crate::error::{Result, bail};
use crate::model::{HOUR, HOURS_PER_MONTH, Moment, Scheme};

const DAY_HOURS: i64 = 24;
const LONGEST_MONTH: i64 = 31 * DAY_HOURS;
/// So many instances of each day are watched for an hour that comes twice. A second copy of a
/// report repeats them all, so a few show it.
const WATCHED_INSTANCES: usize = 100;
/// Of one row. Sums of larger ones would overflow when counted in tenths of a cent.
const LARGEST_QUANTITY: f64 = 1e10;
/// A report rounds its hours.
const ROUNDING: f64 = 0.001;

/// Whole hours, counted from 1970.
pub type Hours = Range<i64>;

/// The period of usage that has no dates.
pub const MONTH: Hours = 0..HOURS_PER_MONTH as i64;

/// What sets one series apart from the others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub kind: Kind,
    pub zone: Option<String>,
    pub cover: Option<Cover>,
}

/// The plan or reservation that a report shows to have paid for some usage.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cover {
    pub scheme: Scheme,
    /// Empty where the report has no such column.
    pub id: String,
}

/// How well it is known in which hours some usage ran. Rows of a day or a month are spread evenly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// By hourly rows, or of an instance that ran throughout a longer row.
    Exact,
    /// Of an instance that ran throughout, and under a commitment in hours that are unknown.
    PartlyCovered,
    /// Of a resource that ran for some of the time.
    PartTime,
    /// The rows do not tell the resources apart.
    Average,
}

pub struct Series {
    pub label: Label,
    /// The quantity in each hour of a day.
    days: BTreeMap<(Precision, i64), [f64; DAY_HOURS as usize]>,
    pub quantity: f64,
    /// What the report says that the cover took for it.
    pub paid: f64,
    /// From its first hour to its last, in each delivery that has it.
    deliveries: Vec<Delivered>,
}

struct Delivered {
    delivery: usize,
    hours: Hours,
    /// Its rows are watched for repeats, which Fargate's cannot be.
    has_ids: bool,
}

/// The longer rows of one instance that start on one day.
struct Run {
    hours: Hours,
    /// Each row's series and quantity.
    parts: Vec<(usize, f64)>,
}

/// By the first hour of an instance's rows: the share of their time that they bill, and a series.
type Billing = BTreeMap<i64, (f64, usize)>;

/// Only a report shows commitments beside the usage.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Report,
    #[default]
    Other,
}

#[derive(Default)]
pub struct Ledger {
    pub series: Vec<Series>,
    positions: BTreeMap<Label, usize>,
    /// The number of rows that were not counted, for each reason.
    pub skipped: BTreeMap<Skip, u64>,
    /// The periods of the rows that were counted, and of the other usage.
    periods: BTreeSet<(i64, i64, Origin)>,
    other_periods: BTreeSet<(i64, i64, Origin)>,
    /// By a hash of the instance's id, and the day.
    runs: BTreeMap<(u64, i64), Run>,
    /// By day, and by the instance's id.
    watched: BTreeMap<i64, BTreeMap<String, Billing>>,
    /// A delivery is files whose rows are known to add up, such as the parts of one report. Each
    /// has a key, and the name of its first file.
    deliveries: Vec<(String, String)>,
    delivery: usize,
    origin: Origin,
}

impl Series {
    /// Each hour that has usage, with its quantity.
    pub fn hours(&self) -> impl Iterator<Item = (Precision, i64, f64)> {
        self.days
            .iter()
            .flat_map(|(&(precision, day), quantities)| {
                let hours = (day * DAY_HOURS..).zip(quantities);
                let used = hours.filter(|(_, quantity)| **quantity != 0.0);
                used.map(move |(hour, quantity)| (precision, hour, *quantity))
            })
    }

    fn spread(&mut self, precision: Precision, hours: Hours, quantity: f64) {
        let each = quantity / length(&hours);
        for hour in hours {
            let day = self.days.entry((precision, hour / DAY_HOURS)).or_default();
            day[(hour % DAY_HOURS) as usize] += each;
        }
    }
}

/// The hours that a row touches.
pub fn hours_between(start: Moment, end: Moment) -> Result<Hours> {
    if end < start {
        bail!("it ends before it starts; check its dates");
    }
    let first = start.0 / HOUR;
    Ok(first..((end.0 + HOUR - 1) / HOUR).max(first + 1))
}

fn length(hours: &Hours) -> f64 {
    (hours.end - hours.start) as f64
}

fn joined(one: &Hours, other: &Hours) -> Hours {
    one.start.min(other.start)..one.end.max(other.end)
}

impl Ledger {
    /// Files with the same key belong to one delivery.
    pub fn start_file(&mut self, delivery_key: String, name: &str, origin: Origin) {
        self.origin = origin;
        let known = self.deliveries.iter().position(|it| it.0 == delivery_key);
        self.delivery = known.unwrap_or(self.deliveries.len());
        if known.is_none() {
            self.deliveries.push((delivery_key, name.into()));
        }
    }

    /// The position of a series, for [`Self::add`].
    pub fn series_of(&mut self, label: Label) -> usize {
        *self.positions.entry(label).or_insert_with_key(|label| {
            self.series.push(Series {
                label: label.clone(),
                days: BTreeMap::new(),
                quantity: 0.0,
                paid: 0.0,
                deliveries: Vec::new(),
            });
            self.series.len() - 1
        })
    }

    /// `id` is the resource's, or empty.
    pub fn add(&mut self, position: usize, hours: Hours, quantity: f64, id: &str) -> Result<()> {
        if hours.end - hours.start > LONGEST_MONTH {
            bail!("it spans more than a month; give hourly rows");
        }
        if quantity.abs() > LARGEST_QUANTITY {
            bail!("its quantity of {quantity} is beyond any real usage; check its column");
        }
        let is_instance = self.series[position].label.kind.machine().is_some();
        let has_id = !id.is_empty();
        let is_watched = is_instance && has_id;
        if is_watched {
            self.check_not_repeated(position, &hours, quantity, id)?;
        }
        self.periods.insert((hours.start, hours.end, self.origin));
        let series = &mut self.series[position];
        series.quantity += quantity;
        match series.deliveries.last_mut() {
            Some(last) if last.delivery == self.delivery => {
                last.hours = joined(&last.hours, &hours);
                last.has_ids &= is_watched;
            }
            _ => series.deliveries.push(Delivered {
                delivery: self.delivery,
                hours: hours.clone(),
                has_ids: is_watched,
            }),
        }
        if hours.end - hours.start == 1 {
            series.spread(Precision::Exact, hours, quantity);
        } else if !has_id {
            series.spread(Precision::Average, hours, quantity);
        } else if !is_instance {
            // A task's vCPU-hours do not show for how long it ran.
            series.spread(Precision::PartTime, hours, quantity);
        } else {
            let key = (xxh3_64(id.as_bytes()), hours.start / DAY_HOURS);
            let run = self.runs.entry(key).or_insert_with(|| Run {
                hours: hours.clone(),
                parts: Vec::with_capacity(1),
            });
            run.hours = joined(&run.hours, &hours);
            run.parts.push((position, quantity));
        }
        Ok(())
    }

    pub fn add_month(&mut self, label: Label, precision: Precision, quantity: f64) {
        self.periods.insert((MONTH.start, MONTH.end, Origin::Other));
        let position = self.series_of(label);
        self.series[position].spread(precision, MONTH, quantity);
    }

    /// Usage of anything else shows that the files cover these hours, even if no instance ran.
    pub fn add_other(&mut self, hours: Hours) {
        self.other_periods
            .insert((hours.start, hours.end, self.origin));
    }

    pub fn skip(&mut self, reason: &Skip) {
        match self.skipped.get_mut(reason) {
            Some(rows) => *rows += 1,
            None => drop(self.skipped.insert(reason.clone(), 1)),
        }
    }

    fn check_not_repeated(
        &mut self,
        position: usize,
        hours: &Hours,
        quantity: f64,
        id: &str,
    ) -> Result<()> {
        let watched = self.watched.entry(hours.start / DAY_HOURS).or_default();
        if watched.len() < WATCHED_INSTANCES {
            watched.entry(id.into()).or_default();
        }
        let Some(seen) = watched.get_mut(id) else {
            return Ok(());
        };
        let (earlier, series) = seen.entry(hours.start).or_insert((0.0, position));
        let share = quantity / length(hours);
        // An instance that is billed by the whole hour pays for two when its type is changed.
        let is_same_kind = self.series[*series].label.kind == self.series[position].label.kind;
        if is_same_kind && earlier.min(share) >= 1.0 - ROUNDING {
            bail!(
                "{id} is billed a second time for the same hour of {}, so the files overlap; \
                 give one version of the report, or its folder with the manifest",
                Moment(hours.start * HOUR)
            );
        }
        *earlier += share;
        Ok(())
    }

    /// Settles which instances ran throughout their rows, which may stand in several files.
    pub fn finish(&mut self) {
        for Run { hours, parts } in std::mem::take(&mut self.runs).into_values() {
            let labels = || parts.iter().map(|part| &self.series[part.0].label);
            let total: f64 = parts.iter().map(|part| part.1).sum();
            let is_of_one_kind = labels().map(|it| &it.kind).all_equal();
            let precision = if !is_of_one_kind || total < length(&hours) - ROUNDING {
                Precision::PartTime
            } else if labels().map(|it| &it.cover).all_equal() {
                Precision::Exact
            } else {
                Precision::PartlyCovered
            };
            for (position, quantity) in parts {
                self.series[position].spread(precision, hours.clone(), quantity);
            }
        }
    }

    /// The periods that the files cover. An hourly report has some daily and monthly rows of other
    /// services, which reach past its last hour, so those do not count.
    pub fn covered_periods(&self) -> impl Iterator<Item = (Hours, Origin)> {
        let longest = match self.periods.iter().map(|(start, end, _)| end - start).max() {
            Some(1) => 1,
            Some(..=DAY_HOURS) => DAY_HOURS,
            _ => LONGEST_MONTH,
        };
        let others = self.other_periods.iter();
        let others = others.filter(move |(start, end, _)| end - start <= longest);
        self.periods
            .iter()
            .chain(others)
            .map(|it| (it.0..it.1, it.2))
    }

    /// The deliveries that have one kind of usage at the same time, with no ids to tell them apart.
    pub fn overlapping_files(&self) -> BTreeSet<&str> {
        let mut by_kind = BTreeMap::<&Kind, Vec<&Delivered>>::new();
        for series in &self.series {
            let of_kind = by_kind.entry(&series.label.kind).or_default();
            of_kind.extend(&series.deliveries);
        }
        let mut names = BTreeSet::new();
        for (one, other) in by_kind
            .values()
            .flat_map(|it| it.iter().tuple_combinations())
        {
            let meet = one.hours.start < other.hours.end && other.hours.start < one.hours.end;
            if meet && one.delivery != other.delivery && !(one.has_ids && other.has_ids) {
                names.extend([one, other].map(|it| self.deliveries[it.delivery].1.as_str()));
            }
        }
        names
    }
}
