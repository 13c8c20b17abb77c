//! The files that `select -f` takes its requests from.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::input::Input;

/// The paths after each `-f`.
pub struct DocumentArgs(Vec<Vec<PathBuf>>);

impl DocumentArgs {
    /// One part for each `-f`, so that a flag whose files are of no use is an error.
    pub fn input(&self) -> Option<Input> {
        self.0.iter().map(Input::files).reduce(Input::and)
    }
}

// By hand, since the derived form forgets which paths followed which flag.
impl clap::Args for DocumentArgs {
    fn augment_args(command: Command) -> Command {
        let file = Arg::new("file")
            .short('f')
            .long("file")
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf))
            .action(ArgAction::Append)
            .num_args(1..)
            .help(
                "Take the requests from workloads, NodePools, eksctl configs, groups or \
                 templates: files, folders, or - for stdin",
            );
        command.arg(file)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for DocumentArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let occurrences = matches.get_occurrences("file").into_iter().flatten();
        Ok(Self(
            occurrences.map(|paths| paths.cloned().collect()).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
