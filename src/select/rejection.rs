//! Why a type is no match, or why nothing is.

use crate::model::{Attribute, Capacity, Currency, Money, Value};
use crate::request::{Origin, RunningNode};

/// What became of the type that was asked about.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    RuledOut {
        name: String,
        rejections: Vec<Rejection>,
    },
    Ranked {
        runner: Runner,
        place: usize,
        field: usize,
        winner: Runner,
    },
}

/// A match, as far as it bears on its rank.
#[derive(Clone, Debug, PartialEq)]
pub struct Runner {
    pub name: String,
    pub capacity: Capacity,
    pub price: Option<Money>,
    pub cost: Option<Money>,
    pub pays_credits: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    Fails(Vec<Failure>),
    NotOffered {
        region: String,
        is_priced: bool,
    },
    MissingFromZones {
        lacking: Vec<ZoneLabel>,
        offered: Vec<ZoneLabel>,
        asked_by: Vec<Origin>,
    },
    NotSoldInZones {
        capacity: Capacity,
        sold: Vec<ZoneLabel>,
        asked_by: Vec<Origin>,
    },
    Unpriced {
        capacity: Capacity,
        region: String,
    },
    Unavailable,
    Interruption,
    TooDear {
        cost: Option<Money>,
        ceiling: Ceiling,
    },
    Obstacle(Obstacle),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub origin: Origin,
    pub actual: Actual,
}

/// The type's own value, to stand beside the condition that it fails.
#[derive(Clone, Debug, PartialEq)]
pub enum Actual {
    /// The condition reads the name, or several attributes.
    Evident,
    Undescribed,
    Unknown {
        column: &'static str,
    },
    Known {
        column: &'static str,
        value: Value,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ZoneLabel {
    pub id: String,
    pub name: Option<String>,
}

/// What drops a type that fits, for its cost.
#[derive(Clone, Debug, PartialEq)]
pub enum Ceiling {
    MaxPrice(Money),
    RunningNode(CostedNode),
    Protection { percent: f64, reference: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct CostedNode {
    pub node: RunningNode,
    pub cost: Money,
    pub region: String,
}

/// Why a region was not searched at all.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    NoRegions,
    OtherCurrency {
        region: String,
        currency: Currency,
    },
    RegionRuledOut {
        origin: Origin,
        region: String,
    },
    NoZone {
        region: String,
        origins: Vec<Origin>,
    },
    NoCapacity {
        origins: Vec<Origin>,
    },
    NoSpotPrices,
}

/// What emptied the list.
#[derive(Clone, Debug, PartialEq)]
pub enum DeadEnd {
    Obstacle(Obstacle),
    TooDear {
        cheapest: String,
        cost: Option<Money>,
        ceiling: Ceiling,
    },
    /// `attribute` is `None` for a label or the user's SQL.
    MissingData {
        origin: Origin,
        attribute: Option<Attribute>,
        is_kip_file: bool,
    },
    Emptied {
        by: Removal,
        is_first: bool,
        regions: Vec<String>,
    },
}

/// One step of a search, as an explanation replays it.
#[derive(Clone, Debug, PartialEq)]
pub enum Removal {
    Condition(Origin),
    NoPrice(Capacity),
    NoOffering,
    Zones(Vec<Origin>),
    Unavailable,
    Interruption,
}
