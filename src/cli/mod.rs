//! The command line. It is public only so that the binary can call it.

mod aws_profile;
mod batch;
mod brief_help;
mod browse;

mod commitments;
mod completion;
mod context;
mod cost;
mod diff;
mod documents;

mod export;
mod filter_args;
mod guesses;
mod history;
mod import;
mod info;
mod manual;
mod output;
mod plan;
mod progress;
mod repeats;
mod select;
mod show;
mod sql;
mod terminal;
mod update;
mod verify;
mod writing;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use context::Context;

use crate::error::Result;
use crate::output::{FAILURE, Report, Verbosity, clean, render};

const AFTER_HELP: &str = "\
Examples:
  ec2db select --cpu 2 --memory 4Gi
  ec2db select -f deployment.yaml
  aws ec2 describe-instances --include-managed-resources | ec2db cost -
  ec2db plan manifests/
  ec2db show m6i.large m7g.large
  ec2db sql --run graviton-savings
  ec2db update --region eu-west-1

Exit codes: 0 done; 1 no match, no price, no node, or a failed check or budget;
2 error; 3 an update succeeded in part.";

/// Find the cheapest EC2 instance that fits and can launch, offline
#[derive(Parser)]
#[command(name = "ec2db", version, after_help = AFTER_HELP)]
#[command(max_term_width = 110)]
struct Cli {
    /// A catalog, a KIP JSON file or baked-in
    /// [default: EC2DB_PATH, the one that update keeps, baked-in]
    #[arg(
        long,
        global = true,
        visible_alias = "instance-data-path",
        value_name = "PATH"
    )]
    db: Option<PathBuf>,
    /// No notes and no progress; errors and exit codes stay the same
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Every note, with the tips that would be left out after the second
    #[arg(short, long, global = true, conflicts_with = "quiet")]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that start-up builds the flags of one command only.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Rank the instance types that fit, cheapest first
    Select(select::Args),
    /// Add up what machines and workloads cost, and find savings
    Cost(cost::Args),
    /// Filter, sort, compare and pick types in the terminal
    Browse(browse::Args),
    /// Find the cheapest nodes for Kubernetes workloads
    Plan(plan::Args),
    /// Find how much Savings Plan to buy, from your usage
    Commitments(commitments::Args),
    /// Show a type's attributes, zones and prices, or compare several
    Show(show::Args),
    /// Run read-only SQL on the catalog
    Sql(sql::Args),
    /// Show the prices of a type over time
    History(history::Args),
    /// Show what differs between two catalogs
    Diff(diff::Args),
    /// Load current data from AWS or a published catalog
    Update(update::Args),
    /// Load saved files
    Import(import::Args),
    /// Write the catalog in a form that a KIP deployment takes
    Export(export::Args),
    /// Show the catalog's schema version, coverage and dates
    Info(info::Args),
    /// Check the catalog's integrity
    Verify(verify::Args),
    /// Print shell completions
    Completions(completion::Args),
    /// Print the man page
    #[command(after_help = "Example:\n  ec2db man | man -l -")]
    Man,
}

impl Command {
    fn run(self, context: &Context) -> Result<Report<'_>> {
        match self {
            Self::Select(args) => select::run(args, context),
            Self::Cost(args) => cost::run(args, context),
            Self::Browse(args) => browse::run(args, context),
            Self::Plan(args) => plan::run(args, context),
            Self::Commitments(args) => commitments::run(args, context),
            Self::Show(args) => show::run(args, context),
            Self::Sql(args) => sql::run(args, context),
            Self::History(args) => history::run(args, context),
            Self::Diff(args) => diff::run(args, context),
            Self::Update(args) => update::run(args, context),
            Self::Import(args) => import::run(args, context),
            Self::Export(args) => export::run(args, context),
            Self::Info(args) => info::run(args, context),
            Self::Verify(args) => verify::run(args, context),
            Self::Completions(args) => completion::run(args, Cli::command()),
            Self::Man => manual::man_page(Cli::command()),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let args = attach_negative_values(std::env::args_os());
    let matches = repeats::parse(Cli::command, &args);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => {
            if let Some(pointer) = guesses::redirect(&usage, &args) {
                Context::new(None).console.error(&pointer);
                return FAILURE.into();
            }
            for line in usage.to_string().lines() {
                writeln!(io::stderr(), "{}", clean(line)).ok();
            }
            return FAILURE.into();
        }
        Err(help) if help.kind() == ErrorKind::DisplayHelp && args.contains(&"-h".into()) => {
            let brief = brief_help::report(Cli::command(), &args);
            return render(Ok(brief), Context::new(None).console).into();
        }
        Err(help) => help.exit(),
    };
    let mut context = Context::new(cli.db);
    context.console.verbosity = match (cli.quiet, cli.verbose) {
        (true, _) => Verbosity::Quiet,
        (_, true) => Verbosity::Verbose,
        _ => Verbosity::Usual,
    };
    render(cli.command.run(&context), context.console).into()
}

/// Turns `--memory -4Gi` into `--memory=-4Gi`. No flag starts with a digit,
/// and our parsers word the error better.
fn attach_negative_values(given: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_open_flag = |arg: &OsString| {
        arg.to_str().is_some_and(|arg| {
            let is_long = arg.len() > 2 && arg.starts_with("--") && !arg.contains('=');
            is_long || matches!(arg, "-c" | "-m")
        })
    };
    let mut args: Vec<OsString> = Vec::new();
    for arg in given {
        match (args.last_mut(), arg.as_encoded_bytes()) {
            (Some(flag), [b'-', b'0'..=b'9' | b'.', ..]) if is_open_flag(flag) => {
                flag.extend(["=".into(), arg])
            }
            _ => args.push(arg),
        }
    }
    args
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A doc comment on a command's arguments takes the place of its summary once they are built.
    #[test]
    fn building_a_command_keeps_its_summary() {
        let (listed, mut built) = (Cli::command(), Cli::command());
        built.build();
        for (listed, built) in listed.get_subcommands().zip(built.get_subcommands()) {
            assert_eq!(built.get_about(), listed.get_about());
        }
    }

    #[test]
    fn every_command_is_well_formed_and_has_an_example() {
        let mut cli = Cli::command();
        cli.build();
        for command in cli.get_subcommands().filter(|it| it.get_name() != "help") {
            let help = command.get_after_help().unwrap().to_string();
            let name = command.get_name();
            assert!(help.contains(&format!("ec2db {name}")), "{name}");
        }
    }
}
