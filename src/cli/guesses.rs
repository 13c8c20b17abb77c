//! Commands that ec2db lacks but people try, and the ones that do those jobs.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};

use crate::error::{Error, invalid};

/// The guesses, their job, and a command that does it.
const GUESSES: &[(&[&str], &str, &str)] = &[
    (
        &["compare", "cmp", "vs"],
        "see types side by side",
        "show m6i.large m7g.large",
    ),
    (
        &["list", "ls", "types", "instances"],
        "list types",
        "select --include-unpriced --limit 0",
    ),
    (
        &["search", "find", "filter", "cheapest", "recommend"],
        "find the types that fit",
        "select --cpu 2 --memory 4",
    ),
    (
        &["price", "prices", "pricing", "describe", "get"],
        "see a type and its prices",
        "show m7g.large",
    ),
    (
        &["regions", "zones", "status"],
        "see what the catalog covers",
        "info",
    ),
    (
        &["savings", "savings-plans", "savingsplans"],
        "size a Savings Plan",
        "commitments usage.csv",
    ),
    (&["query"], "run a query", "sql --schema"),
    (
        &["refresh", "sync", "fetch", "download"],
        "load current data",
        "update",
    ),
];

/// In place of a usage error that is about one of the guesses.
pub fn redirect(usage: &clap::Error, args: &[OsString]) -> Option<Error> {
    // A word after `export` is a guess at a format, and clap lists those.
    if usage.kind() != ErrorKind::InvalidSubcommand || args.iter().any(|arg| arg == "export") {
        return None;
    }
    let typed = usage
        .get(ContextKind::InvalidSubcommand)?
        .to_string()
        .to_lowercase();
    let is_meant = |(guesses, ..): &&(&[&str], _, _)| guesses.contains(&typed.as_str());
    let (_, job, command) = GUESSES.iter().find(is_meant)?;
    Some(invalid!(
        "there is no command '{typed}'; to {job}, try `ec2db {command}`"
    ))
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn no_guess_is_a_command_and_each_pointer_is_one() {
        for (guesses, _, command) in GUESSES {
            let words = std::iter::once("ec2db").chain(command.split(' '));
            assert!(Cli::try_parse_from(words).is_ok(), "{command}");
            for guess in *guesses {
                assert!(Cli::command().find_subcommand(guess).is_none(), "{guess}");
            }
        }
    }
}
