//! The table of filters as flags.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::context::FLAGS;
use crate::error::Result;
use crate::library::Requirements;
use crate::request::{self, FILTERS, Filter, Given, Settings, Takes};

/// Which of the filters a command takes.
pub trait FilterSet {
    fn takes(filter: &Filter) -> bool;
}

macro_rules! filter_sets {
    ($($name:ident = $command:ident,)*) => {$(
        pub struct $name;

        impl FilterSet for $name {
            fn takes(filter: &Filter) -> bool {
                filter.is_for(request::Command::$command)
            }
        }
    )*};
}

filter_sets! {
    ForSelect = SelectFiles,
    ForBrowse = Browse,
    ForCost = Cost,
    ForPlan = Plan,
}

/// `export kip` has flags of its own for regions and architectures, with other defaults.
pub struct ForKip;

impl FilterSet for ForKip {
    fn takes(filter: &Filter) -> bool {
        filter.is_for(request::Command::ExportKip) && !["region", "arch"].contains(&filter.name)
    }
}

/// Each flag's values as they were typed.
pub struct FilterArgs<C>(Vec<(&'static str, Given)>, PhantomData<C>);

impl<C> FilterArgs<C> {
    pub fn given(&self) -> &[(&'static str, Given)] {
        &self.0
    }

    pub fn requirements(&self) -> Requirements {
        let add = |all: Requirements, (name, given): &(&str, Given)| all.typed(name, given.clone());
        self.0.iter().fold(Requirements::new(), add)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.requirements()
            .settings_for(request::Command::SelectFiles)
    }
}

/// Each filter with its heading.
fn chosen<C: FilterSet>() -> impl Iterator<Item = (&'static str, &'static Filter)> {
    let under = |&(heading, filters): &(_, &'static [Filter])| {
        filters.iter().map(move |filter| (heading, filter))
    };
    FILTERS
        .iter()
        .flat_map(under)
        .filter(|(_, filter)| C::takes(filter))
}

fn argument((heading, filter): (&'static str, &'static Filter)) -> Arg {
    let help = FLAGS.fill(&filter.help());
    let arg = Arg::new(filter.name)
        .long(filter.name)
        .short(filter.short)
        .help(help)
        .help_heading(heading);
    match filter.takes {
        Takes::Nothing => arg.action(ArgAction::SetTrue),
        Takes::One(value) | Takes::List(value) | Takes::Several(value) => {
            // `-memory` reverses an order.
            arg.action(ArgAction::Append)
                .value_name(value)
                .allow_hyphen_values(filter.name == "sort")
        }
    }
}

impl<C: FilterSet> clap::Args for FilterArgs<C> {
    fn augment_args(command: Command) -> Command {
        command.args(chosen::<C>().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<C: FilterSet> clap::FromArgMatches for FilterArgs<C> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (_, &Filter { name, takes, .. }) in chosen::<C>() {
            if takes != Takes::Nothing {
                let texts = matches.get_many::<String>(name).into_iter().flatten();
                given.extend(texts.map(|text| (name, Given::Text(text.clone()))));
            } else if matches.get_flag(name) {
                given.push((name, Given::Switch(true)));
            }
        }
        Ok(Self(given, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADING: &str = "| Flag | Meaning | Also in |\n|---|---|---|\n";

    fn manual_row(filter: &Filter) -> String {
        let short = filter
            .short
            .map(|letter| format!("`-{letter}`, "))
            .unwrap_or_default();
        let value = match filter.takes {
            Takes::Nothing => String::new(),
            Takes::One(value) | Takes::List(value) | Takes::Several(value) => format!(" {value}"),
        };
        let meaning = [&filter.help(), filter.details].join(". ");
        let meaning = meaning
            .trim_end_matches(". ")
            .replace('*', "\\*")
            .replace("....", "...");
        let meaning = meaning.replace('{', "`--").replace('}', "`");
        let others = [
            (request::Command::Cost, "cost"),
            (request::Command::Plan, "plan"),
            (request::Command::ExportKip, "export"),
        ];
        let others = others.iter().filter(|(it, _)| filter.is_for(*it));
        let others = Vec::from_iter(others.map(|(_, name)| *name)).join(", ");
        format!(
            "| {short}`--{}{value}` | {meaning} | {others} |\n",
            filter.name
        )
    }

    /// `EC2DB_WRITE_DOCS=1` writes the table instead.
    #[test]
    fn the_manual_lists_the_filters_as_the_table_defines_them() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md");
        let page = std::fs::read_to_string(path).unwrap();
        let (before, rest) = page.split_once(HEADING).unwrap();
        let (shown, after) = rest.split_at(rest.find("\n\n").unwrap() + 1);
        let filters = FILTERS.iter().flat_map(|(_, filters)| *filters);
        let rows: String = filters.map(manual_row).collect();
        if std::env::var_os("EC2DB_WRITE_DOCS").is_some() {
            return std::fs::write(path, [before, HEADING, &rows, after].concat()).unwrap();
        }
        assert_eq!(shown, rows, "run this test with EC2DB_WRITE_DOCS=1");
    }
}
