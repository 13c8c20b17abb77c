//! An answer with its notes in words: what the library returns, and `select -o json` prints.

use serde::Serialize;

use crate::model::Moment;
use crate::model::voice::Voice;
use crate::select::{Answer, Match, TemplateNode};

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
    /// What fits, best first.
    pub matches: Vec<Match>,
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
}

impl Answer {
    pub fn into_selection(self, spelling: crate::error::Spelling) -> Selection {
        Selection::of(self, Voice(spelling))
    }
}

impl Selection {
    pub(crate) fn of(answer: Answer, voice: Voice) -> Self {
        let subject = answer.subject.as_ref();
        let rules = subject.and_then(|subject| subject.sized_by);
        Self {
            name: subject.and_then(|subject| subject.name.clone()),
            kind: subject.map(|subject| subject.kind.clone()),
            namespace: subject.and_then(|subject| subject.namespace.clone()),
            rules: rules.map(|rules| <&str>::from(rules).into()),
            notes: answer.notes.iter().map(|note| voice.note(note)).collect(),
            matches: answer.matches,
            satisfied: answer.is_satisfied,
            regions: answer.regions,
            os: answer.os.as_str().into(),
            tenancy: <&str>::from(answer.tenancy).into(),
            price_as_of: answer.oldest_price.and_then(Moment::date),
            template_node: answer.template_node,
            why: answer.verdict.map(|verdict| voice.verdict(&verdict)),
        }
    }
}
