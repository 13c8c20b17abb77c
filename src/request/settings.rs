//! Filters with the values that they were given, before they narrow a request.

use std::collections::BTreeMap;
use std::path::Path;

use super::command::Command;
use super::filter_value::FilterValue;
use super::filters::{FILE, FILTERS, Filter, Takes};
use super::quantity::Given;
use super::question::Request;
use crate::error::{At, Result, bail, invalid};
use crate::limits::LIST_LENGTH;
use crate::model::Scores;
use crate::model::words::{quoted, unknown};

/// The filters that one command was given.
#[derive(Clone)]
pub struct Settings {
    command: Command,
    /// By their position in the table of filters.
    given: BTreeMap<usize, Setting>,
}

#[derive(Clone)]
struct Setting {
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

    pub fn is_for(&self, command: Command) -> bool {
        self.commands.contains(&command)
    }

    pub fn takes_several(&self) -> bool {
        matches!(self.takes, Takes::List(_) | Takes::Several(_))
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

impl Setting {
    fn add(&mut self, given: Given) -> Result<()> {
        match (self.filter.takes, given) {
            (Takes::List(_), Given::Text(text)) => {
                let items = text.split(',').map(str::trim);
                let items = items.filter(|item| !item.is_empty()).take(LIST_LENGTH + 1);
                self.values.extend(items.map(|it| Given::Text(it.into())));
            }
            (Takes::List(_) | Takes::Several(_), given) => self.values.push(given),
            (_, Given::Text(text)) => self.set(Given::Text(text.trim().into()))?,
            (_, given) => self.set(given)?,
        }
        match self.values.len() {
            0 => bail!("it is empty; give it a value or leave it out"),
            1..=LIST_LENGTH => Ok(()),
            _ => bail!("it has more values than the limit of {LIST_LENGTH}"),
        }
    }

    fn set(&mut self, given: Given) -> Result<()> {
        if let Some(earlier) = self.values.pop()
            && earlier.text() != given.text()
        {
            let (earlier, later) = (quoted(&earlier.text()), quoted(&given.text()));
            bail!("it is given twice, as {earlier} and as {later}; keep one");
        }
        self.values.push(given);
        Ok(())
    }
}

impl Settings {
    pub fn new(command: Command) -> Self {
        let given = BTreeMap::new();
        Self { command, given }
    }

    /// A list grows. A second, different value for any other filter is an error.
    pub fn add(&mut self, name: &str, given: Given) -> Result<()> {
        let (position, filter) = find(name)?;
        if !filter.is_for(self.command) {
            let error = invalid!("{} does not take it; leave it out", self.command.noun());
            return Err(error.at_setting(filter.name));
        }
        let values = Vec::new();
        let entry = self.given.entry(position);
        let setting = entry.or_insert(Setting { filter, values });
        setting.add(given).at_setting(filter.name)
    }

    /// Those that were given.
    pub fn filters(&self) -> impl Iterator<Item = &'static Filter> {
        self.given.values().map(|setting| setting.filter)
    }

    /// Each filter's name with each of its values.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, &Given)> {
        let settings = self.given.values();
        settings.flat_map(|it| it.values.iter().map(|value| (it.filter.name, value)))
    }

    /// Reads the file of scores that is named, unless that is done. Formats are not known here.
    pub fn read_scores_with(&mut self, read: fn(&Path) -> Result<Scores>) -> Result<()> {
        for Setting { filter, values } in self.given.values_mut() {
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
        let switches = self.given.values().filter(is_switch);
        let others = self.given.values().filter(|setting| !is_switch(setting));
        for Setting { filter, values } in switches.chain(others) {
            let Some(given) = values.last() else { continue };
            let mut value = FilterValue {
                request: &mut request,
                name: filter.name,
                given,
                all_given: values,
            };
            if let Err(error) = filter.apply(&mut value) {
                return Err(request.blame(error.at_setting(filter.name)));
            }
        }
        Ok(request)
    }
}
