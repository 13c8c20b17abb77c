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
    let lenient = || command().args_override_self(true);
    let matches = lenient().try_get_matches_from(args)?;
    let Some(name) = matches.subcommand_name() else {
        return Ok(matches);
    };

    // A second parse, in which those flags keep every value, shows what was overridden.
    let mut whole = lenient();
    whole.build();
    let takes_one = |arg: &Arg| matches!(arg.get_action(), ArgAction::Set) && !arg.is_positional();
    let own = whole.find_subcommand(name).into_iter();
    let flags = own
        .flat_map(Command::get_arguments)
        .filter(|it| takes_one(it));
    let flags = Vec::from_iter(flags.cloned());
    let keep_all = |arg: Arg| {
        if takes_one(&arg) {
            arg.action(ArgAction::Append)
        } else {
            arg
        }
    };
    let whole = whole.mut_subcommand(name, |subcommand| subcommand.mut_args(keep_all));
    let all = whole.try_get_matches_from(args)?;
    for flag in flags {
        let own = all.subcommand_matches(name);
        let values = own.and_then(|own| own.get_raw(flag.get_id().as_str()));
        check_same(
            flag.get_long().unwrap_or_default(),
            values.into_iter().flatten(),
        )?;
    }
    Ok(matches)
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
