//! The table of filters as flags.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::context::FLAGS;
use crate::library::Requirements;
use crate::request::{self, FILTERS, Filter};

/// Which of the filters a command takes.
pub trait FilterSet {
    const COMMAND: request::Command;
}

macro_rules! filter_sets {
    ($($name:ident = $command:ident,)*) => {$(
        pub struct $name;

        impl FilterSet for $name {
            const COMMAND: request::Command = request::Command::$command;
        }
    )*};
}

filter_sets! {
    ForSelect = SelectFiles,
    ForBrowse = Browse,
    ForCost = Cost,
    ForPlan = Plan,
    ForKip = ExportKip,
}

/// Each flag's values as they were typed.
pub struct FilterArgs<C>(Requirements, PhantomData<C>);

impl<C> FilterArgs<C> {
    pub fn requirements(&self) -> Requirements {
        self.0.clone()
    }
}

fn has_flag<C: FilterSet>(filter: &Filter) -> bool {
    // `export kip` has flags of its own for these two, with other defaults.
    let has_own = C::COMMAND == ForKip::COMMAND && ["region", "arch"].contains(&filter.name);
    filter.is_for(C::COMMAND) && !has_own
}

fn argument(heading: &'static str, filter: &Filter) -> Arg {
    let help = FLAGS.fill(&filter.help());
    let arg = Arg::new(filter.name)
        .long(filter.name)
        .short(filter.short)
        .help(help)
        .help_heading(heading);
    let Some(value_name) = filter.value_name() else {
        return arg.action(ArgAction::SetTrue);
    };
    // `-memory` reverses an order.
    arg.action(ArgAction::Append)
        .value_name(value_name)
        .allow_hyphen_values(filter.name == "sort")
}

impl<C: FilterSet> clap::Args for FilterArgs<C> {
    fn augment_args(mut command: Command) -> Command {
        for (heading, filters) in FILTERS {
            let flags = filters.iter().filter(|filter| has_flag::<C>(filter));
            // Every command has `--quiet`, which is therefore declared for all at once.
            let flags = flags.filter(|filter| filter.name != "quiet");
            command = command.args(flags.map(|filter| argument(heading, filter)));
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<C: FilterSet> clap::FromArgMatches for FilterArgs<C> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut requirements = Requirements::new();
        for filter in Filter::all().filter(|filter| has_flag::<C>(filter)) {
            let mut add = |text: &str| requirements.given.push((filter.name.into(), text.into()));
            if filter.value_name().is_some() {
                let texts = matches.get_many::<String>(filter.name);
                texts.into_iter().flatten().for_each(|text| add(text));
            } else if matches.get_flag(filter.name) {
                add("true");
            }
        }
        Ok(Self(requirements, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADING: &str = "| Flag | Meaning | Also in |\n|---|---|---|\n";

    fn manual_row(filter: &Filter) -> String {
        let short = String::from_iter(filter.short.map(|letter| format!("`-{letter}`, ")));
        let value = String::from_iter(filter.value_name().map(|name| format!(" {name}")));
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
        let rows: String = Filter::all().map(manual_row).collect();
        if std::env::var_os("EC2DB_WRITE_DOCS").is_some() {
            return std::fs::write(path, [before, HEADING, &rows, after].concat()).unwrap();
        }
        assert_eq!(shown, rows, "run this test with EC2DB_WRITE_DOCS=1");
    }
}
