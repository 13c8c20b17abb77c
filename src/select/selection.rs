//! The answer to a request: what the library returns, and `select -o json` prints.

use serde::Serialize;

use super::row::{Match, TemplateNode};
use crate::model::note::Note;
use crate::model::{Moment, Refresh};
use crate::request::{Columns, Subject};

/// The answer to one request.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// The name of the pod, group or pool that asked.
    pub name: Option<String>,
    /// What that object is, such as `Deployment`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Its Kubernetes namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// For a workload, the rules that sized its pod: `kip` or `kubernetes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    /// What was left out, assumed or not honoured, and why nothing fits.
    pub notes: Vec<String>,
    /// The same notes, each with its code, severity and subjects.
    pub note_details: Vec<Note>,
    /// What fits, best first.
    pub matches: Vec<Match>,
    /// Where a node is to be replaced by its equal: the types that are cheaper than every match,
    /// but fall short in what their `loses` names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trade_offs: Vec<Match>,
    /// False if nothing fits, a node pool's `minValues` is not met, or a strict check fails.
    pub satisfied: bool,
    /// The regions that were searched.
    pub regions: Vec<String>,
    /// The operating system that the prices are for.
    pub os: String,
    /// `shared` or `dedicated`.
    pub tenancy: String,
    /// The date of the oldest price among the matches.
    pub price_as_of: Option<String>,
    /// For an Auto Scaling group or its like, the least that any match has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template_node: Option<TemplateNode>,
    /// What became of the type that the `why` filter names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(skip)]
    pub(crate) context: Context,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatchCount {
    pub all: usize,
    pub unpriced: usize,
}

impl MatchCount {
    /// Each item says whether one match has a cost.
    pub fn of(has_cost: impl ExactSizeIterator<Item = bool>) -> Self {
        Self {
            all: has_cost.len(),
            unpriced: has_cost.filter(|has_cost| !has_cost).count(),
        }
    }
}

/// What the views need in order to print a selection, and JSON leaves out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Context {
    pub subject: Option<Subject>,
    pub columns: Columns,
    /// What the request asks for, if it gets one row of a shared table.
    pub asks: Option<String>,
    pub is_set: bool,
    pub is_quiet: bool,
    /// Set if the request counts more matches than it lists.
    pub match_count: Option<MatchCount>,
    /// The date of stale prices, and the command that refreshes them.
    pub stale: Option<(Moment, Refresh)>,
}
