//! All that the table is asked for, as the filters of one `select`.

use itertools::Itertools;

use super::clause::Clause;
use super::words::Words;

pub const REGION: &str = "region";
pub const ZONES: &str = "zones";
pub const CAPACITY: &str = "capacity";
pub const COMMITMENT: &str = "commitment";
pub const SORT: &str = "sort";
const INCLUDE: &str = "include";

#[derive(Clone, Default)]
pub struct Query {
    /// Picked from a menu, so that clearing the line keeps them. A typed filter overrides one.
    pub picked: Vec<Clause>,
    pub words: Words,
}

impl Query {
    /// Whether the filter has a menu of its own.
    pub fn is_picked(clause: &Clause) -> bool {
        [REGION, CAPACITY, COMMITMENT, SORT].contains(&clause.name)
    }

    pub fn clauses(&self) -> Vec<Clause> {
        let typed = &self.words.clauses;
        let is_typed = |name| typed.iter().any(|clause| clause.name == name);
        let mut clauses = Vec::new();
        let globs = self.words.names.globs();
        if !globs.is_empty() {
            clauses.push(if is_typed(INCLUDE) {
                // A name is typed to narrow the table, and a second `include` would widen it.
                // A glob cannot hold a quote, so it is safe in SQL.
                let mut tests = globs.iter().map(|it| format!("instance_type GLOB '{it}'"));
                Clause::new("where", tests.join(" OR "))
            } else {
                Clause::new(INCLUDE, globs.join(","))
            });
        }
        clauses.extend(typed.iter().cloned());
        let picked = self.picked.iter().filter(|clause| !is_typed(clause.name));
        clauses.extend(picked.cloned());
        clauses
    }

    /// With `clauses` in place of every filter that has one of these names.
    pub fn replacing(&self, names: &[&str], clauses: Vec<Clause>) -> Self {
        let mut query = self.clone();
        let is_kept = |clause: &Clause| !names.contains(&clause.name);
        query.picked.retain(is_kept);
        query.words.clauses.retain(is_kept);
        query.picked.extend(clauses);
        query
    }
}
