//! A whole request, and the same request with one condition dropped.

use std::fmt::{self, Display};

use itertools::Itertools;

use super::listing::Listing;
use super::need::{Need, Rules};
use super::origin::Origin;
use super::pricing::{Credits, Pricing};
use crate::error::Error;
use crate::model::note::Note;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub subject: Option<Subject>,
    pub need: Need,
    pub pricing: Pricing,
    pub listing: Listing,
    /// What its document says that the answer does not show.
    pub notes: Vec<Note>,
}

/// The object in a document that a request stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    pub kind: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    /// Set for a workload, whose answer is for one pod.
    pub sized_by: Option<Rules>,
}

/// Such as `Deployment shop/web`.
impl Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = &self.kind;
        match (&self.namespace, &self.name) {
            (Some(namespace), Some(name)) => write!(f, "{kind} {namespace}/{name}"),
            (None, Some(name)) => write!(f, "{kind} {name}"),
            (_, None) => f.write_str(kind),
        }
    }
}

const DEFAULT_ROWS: usize = 10;

const LIKE: &str = "like";
const FLEXIBLE: &str = "flexible";
const CREDITS: &str = "credits";
const UNAVAILABLE: &str = "unavailable";
const MAX_INTERRUPTION: &str = "max-interruption";

impl Request {
    /// Puts the name of the object that asked, if there is one, in front of an error.
    pub fn blame(&self, error: Error) -> Error {
        self.subject.iter().fold(error, Error::at)
    }

    /// Where a document asks for spot and the catalog has no such prices, others stand in.
    pub fn admits_spot_stand_ins(&self) -> bool {
        self.subject.is_some() || self.need.admits_spot_stand_ins
    }

    /// Whether every match is wanted, unless a limit is given.
    pub fn lists_all(&self) -> bool {
        self.listing.is_set || self.need.is_flexible
    }

    /// `None` is all.
    pub fn row_limit(&self) -> Option<usize> {
        let default = if self.lists_all() { 0 } else { DEFAULT_ROWS };
        Some(self.listing.limit.unwrap_or(default)).filter(|limit| *limit > 0)
    }

    pub fn credit_mode(&self) -> Credits {
        match self.pricing.credits {
            Some(mode) => mode,
            None if self.listing.is_set => Credits::Ignore,
            None => Credits::Unlimited,
        }
    }

    /// The CPU that burstable types are charged for.
    pub fn charged_millicores(&self) -> i64 {
        match self.credit_mode() {
            Credits::Unlimited => self.need.load_millicores(),
            Credits::Baseline | Credits::Ignore => 0,
        }
    }

    /// The conditions that whoever asked could leave out, each once.
    pub fn droppable(&self) -> Vec<Origin> {
        let need = &self.need;
        let mut origins = Vec::new();
        for conditions in need.all_conditions() {
            let constraints = conditions.constraints.iter().chain(&conditions.defaults);
            origins.extend(constraints.map(|constraint| constraint.origin.clone()));
            origins.extend(conditions.zones.iter().map(|rule| rule.origin.clone()));
            origins.extend(conditions.capacities.iter().map(|rule| rule.origin.clone()));
        }
        origins.retain(|origin| !matches!(origin, Origin::Rule(_)));
        origins.extend(need.like.iter().map(|name| Origin::setting(LIKE, name)));
        if self.pricing.credits == Some(Credits::Baseline) {
            origins.push(Origin::setting(CREDITS, <&str>::from(Credits::Baseline)));
        }
        if need.is_flexible {
            origins.push(Origin::setting(FLEXIBLE, ""));
        }
        if !need.unavailable.is_empty() {
            origins.push(Origin::setting(UNAVAILABLE, ""));
        }
        if need.max_interruption_percent.is_some() {
            origins.push(Origin::setting(MAX_INTERRUPTION, ""));
        }
        origins.into_iter().sorted().dedup().collect()
    }

    /// The request as it would have been made without one of [`Self::droppable`].
    pub fn without(&self, dropped: &Origin) -> Self {
        let mut relaxed = self.clone();
        let need = &mut relaxed.need;
        for conditions in need.all_conditions_mut() {
            conditions.constraints.retain(|it| it.origin != *dropped);
            conditions.defaults.retain(|it| it.origin != *dropped);
            conditions.zones.retain(|rule| rule.origin != *dropped);
            conditions.capacities.retain(|rule| rule.origin != *dropped);
        }
        need.loads.retain(|load| load.origin != *dropped);
        if let Origin::Setting { name, .. } = dropped {
            match *name {
                LIKE => need.like = None,
                FLEXIBLE => need.is_flexible = false,
                CREDITS => relaxed.pricing.credits = None,
                UNAVAILABLE => need.unavailable.clear(),
                MAX_INTERRUPTION => need.max_interruption_percent = None,
                _ => {}
            }
        }
        relaxed
    }
}
