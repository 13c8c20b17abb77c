//! Reading the typed line: `m7g cpu=4 --gpus 1` is a name and two of `select`'s filters.

use itertools::Itertools;

use super::clause::Clause;
use super::keywords;
use super::names::Names;
use crate::catalog::Store;
use crate::error::{Error, Result, Spelling, bail, invalid};
use crate::model::words::{quoted, some_of};
use crate::request::{Command, Filter, Takes};

/// What a line asks for.
#[derive(Clone, Default)]
pub struct Words {
    pub names: Names,
    pub clauses: Vec<Clause>,
}

/// Why the screen does not show what was asked for.
pub enum Problem {
    Error(Error),
    /// What to type or press next.
    Hint(String),
}

/// `cpu=RANGE`
pub fn usage(filter: &Filter) -> String {
    let value = String::from_iter(filter.value_name().map(|name| format!("={name}")));
    format!("{}{value}", filter.name)
}

/// For a word that is one of these filters without its value, or may yet become one.
fn unfinished(filters: &[&Filter]) -> Problem {
    Problem::Hint(match filters {
        [filter] => format!("{}  {}", usage(filter), Spelling::BARE.fill(&filter.help())),
        _ => some_of(filters.iter().map(|filter| usage(filter))),
    })
}

impl Words {
    /// An error means that the line says nothing that could be shown. A problem is with one word,
    /// while the others apply.
    pub fn read(store: &Store, line: &str) -> Result<(Self, Option<Problem>)> {
        let Some(split) = shlex::split(line) else {
            bail!("a quote is still open");
        };
        let mut words = Self::default();
        let mut first_problem = None;
        let mut rest = split.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            let problem = words.add(store, word, &mut rest)?;
            first_problem = first_problem.or(problem);
        }
        Ok((words, first_problem))
    }

    /// A line that reads as these words.
    pub fn as_typed(&self) -> String {
        let clauses = self.clauses.iter().map(Clause::as_typed);
        self.names.typed.iter().cloned().chain(clauses).join(" ")
    }

    fn add<'a>(
        &mut self,
        store: &Store,
        word: &str,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Result<Option<Problem>> {
        let (key, attached) = key_and_value(word);
        if attached.is_none() && word.contains(['<', '>']) {
            bail!("a bound is written as in cpu>=4 or cpu<=8");
        }
        let name = key.trim_start_matches('-').to_lowercase();
        let is_short = key.len() == 2 && key.starts_with('-');
        let short = Filter::all().find(|it| is_short && it.short == name.chars().next());
        let unknown = match short.map_or_else(|| Filter::named(&name), Ok) {
            Ok(filter) => return self.add_filter(filter, attached, rest),
            Err(unknown) => unknown,
        };
        let is_begun = |it: &&Filter| it.is_for(Command::Browse) && it.name.starts_with(&name);
        let begun = Vec::from_iter(Filter::all().filter(is_begun));
        if attached.is_none() && !word.starts_with('-') {
            let Err(no_name) = self.names.add(store, word, !begun.is_empty()) else {
                return Ok(None);
            };
            if let Some(clause) = keywords::clause(store, &name, !begun.is_empty())? {
                self.clauses.push(clause);
                return Ok(None);
            }
            if begun.is_empty() {
                return Err(no_name);
            }
        }
        if begun.is_empty() {
            return Ok(Some(Problem::Error(unknown)));
        }
        Ok(Some(unfinished(&begun)))
    }

    fn add_filter<'a>(
        &mut self,
        filter: &'static Filter,
        attached: Option<String>,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Result<Option<Problem>> {
        if filter.takes == Takes::Nothing {
            match attached.as_deref() {
                None | Some("true") => self.clauses.push(Clause::switch(filter.name)),
                Some("false") => {}
                Some(other) => {
                    let error = invalid!("it takes no value, so leave {} out", quoted(other));
                    return Err(error.at_setting(filter.name));
                }
            }
            return Ok(None);
        }
        let value = attached.or_else(|| rest.next().map(String::from));
        let Some(value) = value.filter(|value| !value.is_empty()) else {
            return Ok(Some(unfinished(&[filter])));
        };
        let earlier = self.clauses.iter_mut().rfind(|it| it.name == filter.name);
        let earlier = earlier.and_then(|clause| clause.value.as_mut());
        match earlier.and_then(|earlier| Some((as_one_range(earlier, &value)?, earlier))) {
            Some((range, earlier)) => *earlier = range,
            None => self.clauses.push(Clause::new(filter.name, value)),
        }
        Ok(None)
    }
}

/// Joins a lower and an upper bound, in either order, since a filter takes only one range.
fn as_one_range(one: &str, other: &str) -> Option<String> {
    let joined = |lower: &str, upper: &str| {
        let least = lower.strip_suffix("..").unwrap_or(lower);
        let most = upper.strip_prefix("..")?;
        (!least.contains("..")).then(|| format!("{least}..{most}"))
    };
    joined(one, other).or_else(|| joined(other, one))
}

/// `cpu>=4` is `cpu=4..`, and `cpu<=4` is `cpu=..4`.
fn key_and_value(word: &str) -> (&str, Option<String>) {
    let Some((key, value)) = word.split_once('=') else {
        return (word, None);
    };
    let value = match key.chars().last() {
        _ if value.is_empty() => String::new(),
        Some('>') => format!("{value}.."),
        Some('<') => format!("..{value}"),
        _ => value.into(),
    };
    (key.trim_end_matches(['<', '>']), Some(value))
}
