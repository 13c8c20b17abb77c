//! A flag that takes one value may be repeated only with the same value.

use std::ffi::{OsStr, OsString};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

/// Parses `args`. By itself, clap either refuses every repeat or lets the last one win.
pub fn parse(command: fn() -> Command, args: &[OsString]) -> Result<ArgMatches, clap::Error> {
    check_same("db", catalogs_named(args))?;
    match command().try_get_matches_from(args) {
        Err(error) if error.kind() == ErrorKind::ArgumentConflict => {}
        parsed => return parsed,
    }
    // A second parse, in which those flags keep every value, shows what would be overridden.
    let mut lenient = command().args_override_self(true);
    lenient.build();
    let all = keeping_every_value(lenient.clone()).try_get_matches_from(args)?;
    let mut level = (&lenient, &all);
    while let Some((name, given)) = level.1.subcommand()
        && let Some(subcommand) = level.0.find_subcommand(name)
    {
        for flag in subcommand.get_arguments().filter(|arg| takes_one(arg)) {
            let values = given.get_raw(flag.get_id().as_str()).into_iter().flatten();
            check_same(flag.get_long().unwrap_or_default(), values)?;
        }
        level = (subcommand, given);
    }
    lenient.try_get_matches_from(args)
}

fn takes_one(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::Set) && !arg.is_positional()
}

fn keeping_every_value(command: Command) -> Command {
    let keep_all = |arg: Arg| {
        if takes_one(&arg) {
            arg.action(ArgAction::Append)
        } else {
            arg
        }
    };
    command
        .mut_args(keep_all)
        .mut_subcommands(keeping_every_value)
}

/// `--db` may stand on both sides of the command's name, where clap sees no repeat.
fn catalogs_named(args: &[OsString]) -> impl Iterator<Item = &OsStr> {
    let is_flag = |word: &str| ["--db", "--instance-data-path"].contains(&word);
    let before_files = args.iter().take_while(|word| *word != "--");
    before_files.enumerate().filter_map(move |(index, word)| {
        let word = word.to_str()?;
        match word.split_once('=') {
            Some((flag, value)) if is_flag(flag) => Some(value.as_ref()),
            None if is_flag(word) => args.get(index + 1).map(OsString::as_os_str),
            _ => None,
        }
    })
}

/// The error repeats no value, since one may hold a password.
fn check_same<'a>(
    flag: &str,
    mut values: impl Iterator<Item = &'a OsStr>,
) -> Result<(), clap::Error> {
    let first = values.next();
    if values.all(|value| Some(value) == first) {
        return Ok(());
    }
    let message = format!("--{flag} takes one value, and is given twice; keep one\n");
    Err(clap::Error::raw(ErrorKind::ArgumentConflict, message))
}
