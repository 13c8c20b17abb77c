//! What the headings of a table of machines mean.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use strum::{IntoStaticStr, VariantArray};

use crate::error::{Result, bail};
use crate::io::delimited::{HeaderRow, header_candidates};
use crate::io::text::Text;
use crate::model::words::{closest, fold, quoted, some_of};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Heading {
    InstanceType,
    Count,
    Name,
    Namespace,
    Region,
    Zone,
    CapacityType,
    Spot,
    System,
    Tenancy,
    InstanceId,
    State,
}

impl Heading {
    /// Folded. Where a table has several, the first in this order is read.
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
                "servers", "replicas", "desiredcapacity", "desired", "number", "num",
            ],
            Self::Name => &["name", "instancename", "groupname", "group", "nodegroup", "service"],
            Self::Namespace => &["namespace"],
            Self::Region => &["region", "regioncode", "awsregion", "regionname"],
            Self::Zone => &[
                "zoneid", "availabilityzoneid", "azid", "zone", "availabilityzone", "az",
            ],
            Self::CapacityType => &[
                "capacitytype", "purchaseoption", "purchasetype", "purchase", "lifecycle",
                "instancelifecycle", "markettype", "market", "pricingmodel", "capacity",
            ],
            Self::Spot => &["spot", "isspot"],
            Self::System => &[
                "os", "operatingsystem", "ostype", "system", "platformdetails", "platform",
            ],
            Self::Tenancy => &["tenancy"],
            Self::InstanceId => &["instanceid"],
            Self::State => &["instancestate", "state"],
        }
    }

    fn find(self, folded: &[String]) -> Option<usize> {
        let position = |name: &&str| folded.iter().position(|heading| heading == name);
        self.spellings().iter().find_map(position)
    }
}

fn folded(row: &HeaderRow) -> Vec<String> {
    row.cells.iter().map(fold).collect()
}

/// The first line that names a type and a count, or else the first that names a type beyond doubt.
pub fn find(head: &str) -> Option<HeaderRow> {
    let is_whole = |row: &HeaderRow| {
        let has = |field: Heading| field.find(&folded(row)).is_some();
        has(Heading::InstanceType) && (has(Heading::Count) || has(Heading::InstanceId))
    };
    let is_type = |cell: &str| fold(cell) == "instancetype" && !cell.contains([':', '-']);
    let has_type = |row: &HeaderRow| row.cells.iter().any(is_type);
    let whole = header_candidates(head).find(is_whole);
    whole.or_else(|| {
        header_candidates(head)
            .filter(has_type)
            .max_by_key(|row| (Reverse(row.line), row.cells.len()))
    })
}

pub fn is_table(text: &Text) -> bool {
    // A ConfigMap may hold a table.
    let is_manifest = |line: &str| line.starts_with("apiVersion:") || line.starts_with("kind:");
    !text.looks_like_json() && !text.head.lines().any(is_manifest) && find(&text.head).is_some()
}

/// Which column holds each field.
pub fn columns(header: &HeaderRow) -> Result<BTreeMap<Heading, usize>> {
    let folded = folded(header);
    let found = |&field: &Heading| Some((field, field.find(&folded)?));
    let columns: BTreeMap<Heading, usize> = Heading::VARIANTS.iter().filter_map(found).collect();
    // Passing over a misspelt one of these would price the wrong thing.
    let mut missing = vec![
        Heading::Count,
        Heading::Region,
        Heading::CapacityType,
        Heading::Tenancy,
    ];
    missing.retain(|field| !columns.contains_key(field));
    for (index, cell) in header.cells.iter().enumerate() {
        if columns.values().any(|column| *column == index) {
            continue;
        }
        if columns
            .values()
            .any(|column| folded[*column] == folded[index])
        {
            bail!("two columns mean the same as {}; keep one", quoted(cell));
        }
        if let Some(meant) = closest(cell, missing.iter().map(Into::into)) {
            bail!("unknown column {}; did you mean '{meant}'?", quoted(cell));
        }
    }
    if !columns.contains_key(&Heading::Count) && !columns.contains_key(&Heading::InstanceId) {
        bail!(
            "the header has no count column among {}; add one, or an instance_id column if each \
             row is one machine",
            some_of(header.cells.iter().map(quoted))
        );
    }
    Ok(columns)
}
