//! Giving candidates the scores of a user's benchmark.

use std::collections::HashMap;

use super::candidate::Candidate;
use crate::catalog::Store;
use crate::error::Result;
use crate::model::Scores;
use crate::request::quantity::is_literal;

pub fn score(store: &Store, Scores(scores): &Scores, candidates: &mut [Candidate]) -> Result<()> {
    // A long file is mostly names, and those need no search.
    let mut last_match = HashMap::<&str, usize>::new();
    let mut globs = Vec::new();
    let mut glob_rows = Vec::new();
    for (row, score) in scores.iter().enumerate() {
        if is_literal(&score.pattern) {
            last_match.insert(&score.pattern, row);
        } else {
            globs.push(score.pattern.as_str());
            glob_rows.push(row);
        }
    }
    let by_glob = store.last_matching_globs(&globs)?;
    for (name, position) in &by_glob {
        let row = last_match.entry(name).or_default();
        *row = glob_rows[*position as usize].max(*row);
    }
    for candidate in candidates {
        let row = last_match.get(candidate.facts.name.as_str());
        candidate.score = row.and_then(|row| scores[*row].of_type(candidate.facts.vcpus));
    }
    Ok(())
}
