//! The files that `select -f` takes its requests from.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::error::{At, Result};
use crate::input;
use crate::input::FileNotes;
use crate::io::{files, text};
use crate::model::words::some_of;
use crate::request::{Request, Rules, Settings};

/// The paths after each `-f`.
pub struct DocumentArgs(Vec<Vec<PathBuf>>);

impl DocumentArgs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each `-f` must yield a request, but a folder or a shell's glob may well hold files without
    /// one. What the files pass over goes into `notes`.
    pub fn read_requests(
        &self,
        rules: Rules,
        settings: &Settings,
        notes: &mut FileNotes,
    ) -> Result<Vec<Request>> {
        let mut requests = Vec::new();
        for paths in &self.0 {
            let count_before = requests.len();
            let mut passed_over = Vec::new();
            for file in files::expand(paths, files::DOCUMENTS)? {
                let (name, text) = (file.name(), file.open()?);
                // An empty pipe is more likely a command that failed.
                let is_among_others =
                    file.is_from_folder || (paths.len() > 1 && file.path.is_file());
                if text.is_blank() && is_among_others {
                    continue;
                }
                let documents = input::read_stream(text, rules).at(&name)?;
                if documents.requests.is_empty() {
                    passed_over.extend(documents.notes.iter().cloned());
                }
                notes.add(&name, documents.notes);
                for request in documents.requests {
                    requests.push(settings.apply(request).at(&name)?);
                }
            }
            if requests.len() == count_before {
                let names = some_of(paths.iter().map(|path| text::display_name(path)));
                return Err(input::nothing_to_select_for(&passed_over).at(names));
            }
        }
        Ok(requests)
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
