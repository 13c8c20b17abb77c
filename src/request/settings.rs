//! Filters with the values that they were given, before they narrow a request.

use std::path::Path;

use super::application::Application;
use super::filters::{FILE, FILTERS, Filter, Takes};
use super::quantity::Given;
use super::question::Request;
use crate::error::{At, Result, invalid};
use crate::limits::LIST_LENGTH;
use crate::model::Scores;
use crate::model::words::unknown;

/// In the order of the table of filters.
#[derive(Clone, Default)]
pub struct Settings(Vec<Setting>);

#[derive(Clone)]
struct Setting {
    position: usize,
    filter: &'static Filter,
    values: Vec<Given>,
}

impl Filter {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FILTERS.iter().flat_map(|(_, filters)| *filters)
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        find(name).map(|(_, filter)| filter)
    }
}

fn find(name: &str) -> Result<(usize, &'static Filter)> {
    let named = |name: &str| {
        Filter::all()
            .enumerate()
            .find(|(_, filter)| filter.name == name)
    };
    named(name)
        .or_else(|| named(&name.replace('_', "-")))
        .ok_or_else(|| unknown("filter", name, Filter::all().map(|filter| filter.name)))
}

impl Settings {
    /// Adds a value to a list, or replaces a single one.
    pub fn add(&mut self, name: &str, given: Given) -> Result<()> {
        let (position, filter) = find(name)?;
        let found = self
            .0
            .binary_search_by_key(&position, |setting| setting.position);
        let index = found.unwrap_or_else(|index| {
            let values = Vec::new();
            self.0.insert(
                index,
                Setting {
                    position,
                    filter,
                    values,
                },
            );
            index
        });
        let values = &mut self.0[index].values;
        match (filter.takes, given) {
            (Takes::Nothing | Takes::One(_), Given::Text(text)) => {
                *values = vec![Given::Text(text.trim().into())]
            }
            (Takes::Nothing | Takes::One(_), given) => *values = vec![given],
            (Takes::List(_), Given::Text(text)) => {
                let items = text
                    .split(',')
                    .map(str::trim)
                    .filter(|item| !item.is_empty());
                values.extend(
                    items
                        .take(LIST_LENGTH + 1)
                        .map(|item| Given::Text(item.into())),
                );
            }
            (Takes::List(_) | Takes::Several(_), given) => values.push(given),
        }
        let fault = match values.len() {
            0 => invalid!("it is empty; give it a value or leave it out"),
            1..=LIST_LENGTH => return Ok(()),
            _ => invalid!("it has more values than the limit of {LIST_LENGTH}"),
        };
        Err(fault.at_setting(filter.name))
    }

    /// Those that were given.
    pub fn filters(&self) -> impl Iterator<Item = &'static Filter> {
        self.0.iter().map(|setting| setting.filter)
    }

    /// Forgets a filter, so that a batch line can replace a default. Returns what it takes.
    pub fn clear(&mut self, name: &str) -> Result<Takes> {
        let (position, filter) = find(name)?;
        self.0.retain(|setting| setting.position != position);
        Ok(filter.takes)
    }

    /// Reads the file of scores that is named, unless that is done. Formats are not known here.
    pub fn read_scores_with(&mut self, read: fn(&Path) -> Result<Scores>) -> Result<()> {
        for Setting { filter, values, .. } in &mut self.0 {
            if let (FILE, [given @ Given::Text(_)]) = (filter.takes, values.as_mut_slice()) {
                let scores = read(Path::new(&*given.text())).at_setting(filter.name)?;
                *given = Given::Scores(scores.into());
            }
        }
        Ok(())
    }

    /// Narrows `request`, which is empty or came from a document.
    pub fn apply(&self, mut request: Request) -> Result<Request> {
        // Switches change what other filters mean, so they go first.
        let is_switch = |setting: &&Setting| setting.filter.takes == Takes::Nothing;
        let switches = self.0.iter().filter(is_switch);
        let others = self.0.iter().filter(|setting| !is_switch(setting));
        for Setting { filter, values, .. } in switches.chain(others) {
            let Some(given) = values.last() else { continue };
            let mut application = Application {
                request: &mut request,
                name: filter.name,
                given,
                all_given: values,
            };
            if let Err(error) = filter.apply(&mut application) {
                return Err(request.blame(error.at_setting(filter.name)));
            }
        }
        Ok(request)
    }
}
