//! Finding the header of a table of machines, and what its headings mean.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use csv::StringRecord;
use strum::{IntoStaticStr, VariantArray};

use crate::error::{Result, bail};
use crate::io::delimited::{HeaderRow, RowReader, header_candidates};
use crate::io::text::Text;
use crate::model::clue::{Clue, type_in};
use crate::model::words::{fold, quoted, some_of};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Heading {
    InstanceType,
    Count,
    HoursPerMonth,
    Name,
    Namespace,
    Region,
    Zone,
    CapacityType,
    Spot,
    Os,
    Tenancy,
    InstanceId,
    State,
}

impl Heading {
    /// In lower case, without punctuation. Where a table has several, the first of them is read.
    /// `number` is not among a count's, because it heads serial numbers as often.
    #[rustfmt::skip]
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::InstanceType => &[
                "instancetype", "instancetypes", "ec2instancetype", "ec2type", "apiname",
                "machinetype", "nodetype", "instancesize", "type", "instance", "size",
            ],
            Self::Count => &[
                "count", "instancecount", "quantity", "qty", "numberofinstances", "noofinstances",
                "ofinstances", "numinstances", "nodecount", "instances", "machines", "nodes",
                "servers", "replicas", "desiredcapacity", "desired",
            ],
            Self::HoursPerMonth => &[
                "hourspermonth", "hoursmonth", "hoursamonth", "monthlyhours", "hrspermonth",
                "hrsmonth", "hoursmo", "hrsmo", "hpermonth", "hmonth", "hmo",
            ],
            Self::Name => &["name", "instancename", "groupname", "group", "nodegroup", "service"],
            Self::Namespace => &["namespace"],
            Self::Region => &["region", "regioncode", "awsregion", "regionname", "location"],
            Self::Zone => &[
                "zoneid", "availabilityzoneid", "azid", "zone", "availabilityzone", "az",
            ],
            Self::CapacityType => &[
                "capacitytype", "purchaseoption", "purchasetype", "purchase", "lifecycle",
                "instancelifecycle", "markettype", "market", "pricingmodel", "capacity",
            ],
            Self::Spot => &["spot", "isspot"],
            Self::Os => &[
                "platformdetails", "os", "operatingsystem", "ostype", "system", "platform",
            ],
            Self::Tenancy => &["tenancy"],
            Self::InstanceId => &["instanceid"],
            Self::State => &["instancestate", "state"],
        }
    }

    pub fn find(self, cells: &StringRecord) -> Option<usize> {
        let folded = Vec::from_iter(cells.iter().map(fold));
        let position = |name: &&str| folded.iter().position(|heading| heading == name);
        self.spellings().iter().find_map(position)
    }
}

/// Words of headings whose columns hold numbers, or yes and no, so that their values give no clue.
#[rustfmt::skip]
const TELLING_WORDS: [(Clue, &str); 5] = [
    (Clue::PartTime, "hours hrs daysper daysweek uptime schedule utiliz utilis duty"),
    (Clue::Spot, "spot"),
    (Clue::Dedicated, "dedicated"),
    (Clue::System, "windows rhel suse"),
    (Clue::Stopped, "running stopped"),
];
/// These show a figure that sets no price and counts no machines, as in `CPU utilization`.
const HARMLESS_WORDS: &str = "price cost saving cpu memory disk request since";
/// Under these headings even a city is a clue.
const PLACES: [&str; 6] = ["site", "dc", "datacenter", "datacentre", "city", "where"];

const HOUR_HEADINGS: [&str; 3] = ["hour", "usagehour", "hourstart"];
#[rustfmt::skip]
const TIME_HEADINGS: [&str; 14] = [
    "timestamp", "ts", "time", "datetime", "date", "day", "week", "month", "period",
    "periodstart", "usagedate", "usagestart", "usagestartdate", "usagestarttime",
];

/// `team`, for the heading `tag:team`.
pub fn tag_key(heading: &str) -> Option<&str> {
    let (prefix, key) = heading.split_once(':')?;
    prefix.eq_ignore_ascii_case("tag").then(|| key.trim())
}

pub fn is_header(cells: &StringRecord) -> bool {
    let has = |heading: Heading| heading.find(cells).is_some();
    has(Heading::InstanceType) && (has(Heading::Count) || has(Heading::InstanceId))
}

/// The first line that names a type and a count, or else the first that says `instance_type`.
pub fn find(head: &str) -> Option<HeaderRow> {
    // With a colon or a hyphen it is a key of YAML.
    let is_type = |cell: &str| fold(cell) == "instancetype" && !cell.contains([':', '-']);
    let whole = header_candidates(head).find(|row| is_header(&row.cells));
    whole.or_else(|| {
        header_candidates(head)
            .filter(|row| row.cells.iter().any(is_type))
            .max_by_key(|row| (Reverse(row.line), row.cells.len()))
    })
}

/// The column that makes a table usage over time. A list of machines may have a date too, so any
/// heading but the hour's counts only where the same machines stand under two of its values.
pub fn time_column(head: &str, header: &HeaderRow) -> Option<usize> {
    if let Some(column) = column_headed(&header.cells, &HOUR_HEADINGS) {
        return Some(column);
    }
    let mut reader = RowReader::new(&head.as_bytes()[header.offset..], header.delimiter);
    let mut cells = StringRecord::new();
    let next_row = || {
        reader
            .read(&mut cells)
            .unwrap_or(false)
            .then(|| cells.clone())
    };
    let type_column = Heading::InstanceType.find(&header.cells)?;
    let has_type = |row: &StringRecord| row.get(type_column).and_then(type_in).is_some();
    let mut rows = Vec::from_iter(std::iter::from_fn(next_row).filter(has_type));
    // The head may end within a row.
    rows.retain(|row| row.len() >= header.cells.len());

    let is_repeating = |column: usize| {
        let mut watch = TimeWatch::of_column(&header.cells, column);
        rows.iter().any(|row| watch.is_repeated(row))
    };
    // Under any heading, times that are all on the hour are no times of launch.
    let is_on_the_hour = |row: &StringRecord, column: usize| {
        let minutes = row[column].split_once(':').map(|(_, minutes)| minutes);
        minutes.is_some_and(|it| it.starts_with("00")) && row[column].starts_with(char::is_numeric)
    };
    let is_hourly = |column: usize| {
        let whole_rows = &rows[..rows.len().saturating_sub(1)];
        tag_key(&header.cells[column]).is_none()
            && whole_rows.iter().all(|row| is_on_the_hour(row, column))
    };
    let hourly = (0..header.cells.len()).find(|&it| is_hourly(it) && is_repeating(it));
    hourly.or(column_headed(&header.cells, &TIME_HEADINGS).filter(|&it| is_repeating(it)))
}

/// Tells when the same machines stand under a second time.
pub struct TimeWatch {
    pub column: usize,
    /// The columns that tell machines apart.
    naming: Vec<usize>,
    first_times: HashMap<Vec<String>, String>,
}

impl TimeWatch {
    /// `None` if no heading names a time.
    pub fn new(headings: &StringRecord) -> Option<Self> {
        Some(Self::of_column(
            headings,
            column_headed(headings, &TIME_HEADINGS)?,
        ))
    }

    fn of_column(headings: &StringRecord, column: usize) -> Self {
        let naming = [Heading::InstanceType, Heading::Name, Heading::InstanceId];
        Self {
            column,
            naming: naming.iter().filter_map(|it| it.find(headings)).collect(),
            first_times: HashMap::new(),
        }
    }

    pub fn is_repeated(&mut self, row: &StringRecord) -> bool {
        let cell = |column: usize| row.get(column).unwrap_or_default();
        let machines = self.naming.iter().map(|&it| cell(it).into()).collect();
        let time = cell(self.column);
        !time.is_empty() && *self.first_times.entry(machines).or_insert(time.into()) != time
    }
}

/// The day, in a table whose hours stand in a column of their own.
pub fn date_column(cells: &StringRecord) -> Option<usize> {
    column_headed(cells, &["date", "day", "usagedate"])
}

fn column_headed(cells: &StringRecord, names: &[&str]) -> Option<usize> {
    let mut headings = cells.iter().map(fold);
    headings.position(|it| names.contains(&it.trim_end_matches("utc")))
}

/// Whether a file is meant as a table of machines, though it may prove unreadable. A CSV that
/// has no such header and names no instance type is about something else.
pub fn is_table(name: &str, text: &Text) -> bool {
    let name = name.to_lowercase();
    let name = name.trim_end_matches(".gz");
    let is_csv = name.ends_with(".csv") || name.ends_with(".tsv");
    let is_broken = || text.head.contains('\0') || type_in(&text.head).is_some();
    // A ConfigMap may hold a table.
    let is_manifest = |line: &str| line.starts_with("apiVersion:") || line.starts_with("kind:");
    let is_document = text.looks_like_json() || text.head.lines().any(is_manifest);
    !is_document && (find(&text.head).is_some() || is_csv && is_broken())
}

/// Which column holds what.
pub struct Layout {
    pub headings: StringRecord,
    pub columns: BTreeMap<Heading, usize>,
    pub unknown: Vec<UnknownColumn>,
}

/// A column that is not read, and whose values may yet bear on the price.
pub struct UnknownColumn {
    pub index: usize,
    /// Its heading means the same as this one, whose column is read.
    pub repeats: Option<Heading>,
    /// What a number, or a yes or no, would tell here.
    pub clue: Option<Clue>,
    /// Its numbers count no machines.
    pub is_harmless: bool,
    pub is_place: bool,
}

impl Layout {
    pub fn of(headings: &StringRecord) -> Result<Self> {
        let found = |&heading: &Heading| Some((heading, heading.find(headings)?));
        let mut layout = Self {
            headings: headings.clone(),
            columns: Heading::VARIANTS.iter().filter_map(found).collect(),
            unknown: Vec::new(),
        };
        for (index, cell) in headings.iter().enumerate() {
            if layout.is_read(index) || tag_key(cell).is_some() {
                continue;
            }
            layout.unknown.push(layout.unknown_column(index, cell)?);
        }
        if !layout.has(Heading::Count) && !layout.has(Heading::InstanceId) {
            bail!(
                "the header has no count column among {}; add one, or an instance_id column if \
                 each row is one machine",
                some_of(headings.iter().map(quoted))
            );
        }
        Ok(layout)
    }

    pub fn has(&self, heading: Heading) -> bool {
        self.columns.contains_key(&heading)
    }

    pub fn is_read(&self, column: usize) -> bool {
        self.columns.values().any(|read| *read == column)
    }

    /// Refuses a heading that is mistyped.
    fn unknown_column(&self, index: usize, cell: &str) -> Result<UnknownColumn> {
        use Heading::{CapacityType, Count, HoursPerMonth, Os, Region, Tenancy};
        let folded = fold(cell);
        for heading in [Count, HoursPerMonth, Region, CapacityType, Tenancy] {
            let meant: &str = heading.into();
            if !self.has(heading) && strsim::osa_distance(&folded, &fold(meant)) == 1 {
                bail!("unknown column {}; did you mean '{meant}'?", quoted(cell));
            }
        }
        let has_word = |words: &str| words.split(' ').any(|word| folded.contains(word));
        let telling = TELLING_WORDS.into_iter().find(|(_, words)| has_word(words));
        let clue = telling.map(|(clue, _)| clue).or(Clue::of(cell));
        let is_harmless = has_word(HARMLESS_WORDS);
        let is_meant = |heading: &Heading| {
            heading.spellings().contains(&folded.as_str()) || *heading == Os && has_word("licen")
        };
        Ok(UnknownColumn {
            index,
            repeats: self.columns.keys().copied().find(is_meant),
            clue: clue.filter(|_| !is_harmless),
            is_harmless,
            is_place: PLACES.contains(&folded.as_str()),
        })
    }
}
