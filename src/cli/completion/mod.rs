//! `ec2db completions`: clap's script for commands and flags, and a part that asks the catalog
//! for names at each Tab.

use std::collections::BTreeSet;
use std::io::Write;

use clap::{Arg, ArgMatches, Command};
use clap_complete::Shell;

use super::context::Context;
use crate::catalog::Store;
use crate::catalog::places::ALL;
use crate::error::Result;
use crate::model::{Attribute, Region};
use crate::output::{Report, clean};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(ec2db completions bash)
  source <(ec2db completions zsh)
  ec2db completions fish | source")]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
    /// How the script asks: the line after `ec2db`, up to the cursor
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(args: Args, cli: Command) -> Result<Report<'static>> {
    if args.words.is_empty() {
        return Ok(Report::text(script(cli, args.shell)));
    }
    let mut lines = Vec::new();
    for word in endings(cli, args.words)? {
        writeln!(lines, "{}", clean(&word))?;
    }
    Ok(Report::text(lines))
}

fn script(mut cli: Command, shell: Shell) -> Vec<u8> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut generated = Vec::new();
    clap_complete::generate(shell, &mut cli, "ec2db", &mut generated);
    let generated = String::from_utf8_lossy(&generated);
    let start = "_ec2db() {\n";
    let starting_with = |names| generated.replacen(start, &[start, names].concat(), 1);
    let script = match shell {
        Shell::Bash => starting_with(include_str!("names.bash")),
        Shell::Zsh => starting_with(include_str!("names.zsh")),
        Shell::Fish => {
            let flags = String::from_iter(fish_flags(&cli));
            [&generated, include_str!("names.fish"), &flags].concat()
        }
        _ => generated.to_string(),
    };
    script.into_bytes()
}

/// Fish completes a flag's value only by the rules for that flag, so each needs a line.
fn fish_flags(command: &Command) -> BTreeSet<String> {
    let line = |arg: &Arg| {
        Wanted::by(command, arg)?;
        let long = arg.get_long()?;
        let short = String::from_iter(arg.get_short().map(|letter| format!(" -s {letter}")));
        Some(format!("__fish_ec2db_takes_names -r -l {long}{short}\n"))
    };
    let own = command.get_arguments().filter_map(line);
    own.chain(command.get_subcommands().flat_map(fish_flags))
        .collect()
}

/// Stands for the cursor, so that the parser tells whose value is being typed.
const CURSOR: char = '\u{1}';

#[derive(Clone, Copy)]
enum Wanted {
    Types,
    HeldRegions,
    /// Also those that the catalog has yet to load.
    AnyRegions,
}

impl Wanted {
    fn by(command: &Command, arg: &Arg) -> Option<Self> {
        match (command.get_name(), arg.get_id().as_str()) {
            ("update" | "import", "region" | "pricing_region") => Some(Self::AnyRegions),
            (_, "region") => Some(Self::HeldRegions),
            (_, "include" | "exclude") => Some(Self::Types),
            _ => (arg.get_value_names()?.first()?.starts_with("TYPE")).then_some(Self::Types),
        }
    }
}

/// What the last word may become. Empty where it is no type or region.
fn endings(cli: Command, mut words: Vec<String>) -> Result<Vec<String>> {
    // Bash makes three words of `--region=eu`.
    let typed = words.pop().filter(|word| word != "=").unwrap_or_default();
    words.retain(|word| word != "=");
    words.push(format!("{typed}{CURSOR}"));
    let mut cli = cli
        .no_binary_name(true)
        .args_override_self(true)
        .ignore_errors(true);
    let Ok(matches) = cli.try_get_matches_from_mut(words) else {
        return Ok(Vec::new());
    };
    let Some((wanted, stem)) = at_cursor(&cli, &matches) else {
        return Ok(Vec::new());
    };
    let before = typed.strip_suffix(&stem).unwrap_or_default();
    let stem = stem.to_lowercase();
    let starting = |mut names: Vec<String>| {
        names.retain(|name| name.starts_with(&stem) && is_one_word(name));
        names
    };
    let context = Context::new(matches.get_one("db").cloned());
    let type_names = |store: &Store| Ok(store.words(Attribute::Name)?.to_vec());
    let regions = |store: &Store| Ok([store.region_codes()?, &[ALL.into()]].concat());
    let mut names = starting(match wanted {
        Wanted::Types => context.catalog()?.ask(type_names)?,
        Wanted::HeldRegions => context.catalog()?.ask(regions)?,
        Wanted::AnyRegions => Region::known().map(String::from).collect(),
    });
    if !matches!(wanted, Wanted::Types) && !stem.is_empty() {
        names.extend(starting(Region::short_names()));
    }
    Ok(names.iter().map(|name| [before, name].concat()).collect())
}

/// Bash puts a completion on the line unquoted, and the names in a catalog are not to be trusted.
fn is_one_word(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
}

/// What belongs at the cursor, and how much of it is typed.
fn at_cursor(command: &Command, matches: &ArgMatches) -> Option<(Wanted, String)> {
    if let Some((name, matches)) = matches.subcommand() {
        return at_cursor(command.find_subcommand(name)?, matches);
    }
    command.get_arguments().find_map(|arg| {
        let wanted = Wanted::by(command, arg)?;
        let value = matches.get_raw(arg.get_id().as_str())?.next_back()?;
        let stem = value.to_str()?.strip_suffix(CURSOR)?.rsplit(',').next()?;
        Some((wanted, stem.into()))
    })
}
