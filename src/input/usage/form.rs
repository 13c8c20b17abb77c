//! Telling AWS's usage files from all other input, by their start.

use super::columns;
use crate::error::{Result, bail};
use crate::io::delimited::HeaderRow;
use crate::io::text::Text;

/// A key of each reply, and of its items, which are all that `--query` may leave.
const REPLY_KEYS: [&str; 5] = [
    "ResultsByTime",
    "savingsPlans",
    "savingsPlanType",
    "ReservedInstances",
    "ReservedInstancesId",
];

pub enum Form {
    /// A Cost and Usage Report or FOCUS.
    Report(HeaderRow),
    Parquet,
    /// Of Cost Explorer, or a list of plans or reservations.
    Reply,
}

impl Form {
    pub fn of(text: &Text) -> Option<Self> {
        if text.head.starts_with("PAR1") {
            return Some(Self::Parquet);
        }
        if REPLY_KEYS.iter().any(|key| has_key(text, key)) {
            return Some(Self::Reply);
        }
        if text.looks_like_json() {
            return None;
        }
        columns::find_header(&text.head).map(Self::Report)
    }
}

fn has_key(text: &Text, key: &str) -> bool {
    if text.looks_like_json() {
        let quoted = format!("\"{key}\"");
        let mut after_each = text.head.split(&quoted).skip(1);
        return after_each.any(|rest| rest.trim_start().starts_with(':'));
    }
    let key = format!("{key}:");
    text.head.lines().any(|line| line.starts_with(&key))
}

pub fn is_aws_usage(text: &Text) -> bool {
    Form::of(text).is_some()
}

/// For the commands that would otherwise sum a series as if it all ran at once.
pub fn refuse(text: &Text) -> Result<()> {
    if is_aws_usage(text) {
        bail!(
            "this is a record of usage or of commitments, not a list of machines; \
             `ec2db commitments` reads it"
        );
    }
    Ok(())
}
