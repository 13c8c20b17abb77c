//! `select` on the baked-in data.

mod answers;
mod batch;
mod filters;
mod notes;
mod surroundings;

use serde_json::Value;

use crate::support::{Sandbox, note};

/// The message of an answer's note, for the figures and commands in it.
#[track_caller]
pub fn message<'a>(answer: &'a Value, code: &str) -> &'a str {
    note(answer, code)["message"].as_str().unwrap()
}

/// The answer to `select {filters}`, which must not be satisfied.
#[track_caller]
pub fn unmet(sandbox: &Sandbox, filters: &str) -> Value {
    let output = sandbox.run(&format!("select -o json {filters}"));
    output.exits(1).json()
}
