//! Filters with the values that they were given, before they narrow a request.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::filter_value::FilterValue;
use super::filters::{Command, FILTERS, Filter, Takes};
use super::question::Request;
use crate::error::{At, Result, bail, invalid};
use crate::limits::LIST_LENGTH;
use crate::model::Scores;
use crate::model::words::{quoted, unknown};

/// The filters that one command was given.
#[derive(Clone, Default)]
pub struct Settings {
    /// Each with its values, by its position in the table of filters.
    given: BTreeMap<usize, (&'static Filter, Vec<String>)>,
    /// What the file that `scores` names holds.
    pub scores: Option<Arc<Scores>>,
}

impl Filter {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FILTERS.iter().flat_map(|(_, filters)| *filters)
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        find(name).map(|(_, filter)| filter)
    }

    pub fn is_for(&self, command: Command) -> bool {
        self.commands.contains(&command)
    }

    pub fn takes_several(&self) -> bool {
        matches!(self.takes, Takes::List(_) | Takes::Several(_))
    }

    /// The name of its value in the help. A switch has none.
    pub fn value_name(&self) -> Option<&'static str> {
        match self.takes {
            Takes::Nothing => None,
            Takes::One(name) | Takes::List(name) | Takes::Several(name) => Some(name),
        }
    }
}

fn find(name: &str) -> Result<(usize, &'static Filter)> {
    static ALL: LazyLock<Vec<&Filter>> = LazyLock::new(|| Filter::all().collect());
    let position = |name: &str| ALL.iter().position(|filter| filter.name == name);
    let found = position(name).or_else(|| position(&name.replace('_', "-")));
    let found = found.map(|position| (position, ALL[position]));
    found.ok_or_else(|| unknown("filter", name, Filter::all().map(|filter| filter.name)))
}

/// A list grows. A second, different value for any other filter is an error.
fn add_value(values: &mut Vec<String>, takes: Takes, text: &str) -> Result<()> {
    match (takes, values.first()) {
        (Takes::List(_), _) => {
            let items = text.split(',').map(str::trim);
            let items = items.filter(|item| !item.is_empty()).take(LIST_LENGTH + 1);
            values.extend(items.map(String::from));
        }
        (Takes::Several(_), _) => values.push(text.into()),
        (_, None) => values.push(text.trim().into()),
        (_, Some(earlier)) if earlier == text.trim() => {}
        (_, Some(earlier)) => {
            let (earlier, later) = (quoted(earlier), quoted(text.trim()));
            bail!("it is given twice, as {earlier} and as {later}; keep one");
        }
    }
    match values.len() {
        0 => bail!("it is empty; give it a value or leave it out"),
        1..=LIST_LENGTH => Ok(()),
        _ => bail!("it has more values than the limit of {LIST_LENGTH}"),
    }
}

impl Settings {
    /// From names and values. It fails on a filter that the command does not act on.
    pub fn new(command: Command, typed: &[(Cow<str>, String)]) -> Result<Self> {
        let mut settings = Self::default();
        for (name, text) in typed {
            let (position, filter) = find(name)?;
            if !filter.is_for(command) {
                let error = invalid!("{} does not take it; leave it out", command.noun());
                return Err(error.at_setting(filter.name));
            }
            let entry = settings.given.entry(position);
            let (_, values) = entry.or_insert((filter, Vec::new()));
            add_value(values, filter.takes, text).at_setting(filter.name)?;
        }
        Ok(settings)
    }

    /// Those that were given.
    pub fn filters(&self) -> impl Iterator<Item = &'static Filter> {
        self.given.values().map(|(filter, _)| *filter)
    }

    /// Those of them that pass a test on their name.
    pub fn only(&self, passes: impl Fn(&str) -> bool) -> Self {
        let mut kept = self.clone();
        kept.given.retain(|_, (filter, _)| passes(filter.name));
        kept
    }

    /// Narrows `request`, which is empty or came from a document.
    pub fn apply(&self, mut request: Request) -> Result<Request> {
        request.listing.scores.clone_from(&self.scores);
        // Switches change what other filters mean, so they go first.
        let all = self.given.values();
        let switches = all.clone().filter(|(it, _)| it.takes == Takes::Nothing);
        let others = all.filter(|(it, _)| it.takes != Takes::Nothing);
        for (filter, texts) in switches.chain(others) {
            let mut value = FilterValue {
                request: &mut request,
                name: filter.name,
                text: texts.last().map_or("", String::as_str),
                texts,
            };
            if let Err(error) = (filter.apply)(&mut value) {
                return Err(request.blame(error.at_setting(filter.name)));
            }
        }
        Ok(request)
    }
}
