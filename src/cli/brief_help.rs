//! `-h`: what most people need of a command, on one screen. `--help` has the rest.

use std::ffi::OsString;

use clap::{Arg, Command};

use crate::error::Result;
use crate::output::{Column, Format, Page, Report, Table};

const EXAMPLES: usize = 3;

/// A flag by its long name, with its meaning in a few words.
type Flag = (&'static str, &'static str);

const CPU: Flag = ("cpu", "vCPUs: 2 (at least), 2..8, 500m");
const MEMORY: Flag = ("memory", "GiB, or a quantity: 4, 16..32, 512Mi");
const ARCH: Flag = ("arch", "amd64 or arm64");
const REGIONS: Flag = ("region", "eu-west-1, ireland, 'eu-*' or all");
const CAPACITY: Flag = ("capacity", "on-demand, spot or any");
const DRY_RUN: Flag = ("dry-run", "Say what would change, and write nothing");
const COMMITMENTS: Flag = ("commitments", "Also load Reserved terms and Savings Plans");
const OUT: Flag = ("out", "Replace this file, in place of printing");
const KIP_FLAGS: &[Flag] = &[REGIONS, ARCH, ("exclude", "Not these types: 't2.*'"), OUT];

/// The commands that have too many flags for a screen, with those that are shown.
const USUAL_FLAGS: &[(&str, &[Flag])] = &[
    (
        "select",
        &[
            CPU,
            MEMORY,
            ("gpus", "Whole GPUs; 0 means none"),
            ARCH,
            REGIONS,
            ("zones", "Zones that must all offer the type"),
            CAPACITY,
            ("file", "Size the pods, groups or NodePools in it"),
            ("replace", "Only what is cheaper, and loses nothing"),
            ("why", "Say why this type lost"),
            ("limit", "Rows to show; 0 is all"),
            ("output", "table, json, csv, names, eksctl, asg, ..."),
        ],
    ),
    (
        "cost",
        &[
            ("region", "Of the machines that name none"),
            ("suggest", "Add cheaper types, and what commitments save"),
            (
                "group-by",
                "Subtotals by tag:KEY, namespace, type, region, ...",
            ),
            (
                "compute-only",
                "Machines alone: no volumes, addresses or fees",
            ),
            ("before", "Compare with this earlier input"),
            ("budget", "Fail if the monthly total is above this"),
            (
                "max-increase",
                "Fail if it rises by more than this: 500, 10%",
            ),
            (
                "strict",
                "Fail if a part of the input is not read or priced",
            ),
            ("output", "table, json, csv, markdown or html"),
        ],
    ),
    (
        "plan",
        &[
            ("region", "One region"),
            ("zones", "The zones that nodes may stand in"),
            ARCH,
            CAPACITY,
            (
                "survive",
                "Keep all pods running after losing a node or zone",
            ),
            ("headroom", "Keep this share of each node free"),
            ("single-type", "One instance type for all nodes"),
            ("output", "table, json, html, eksctl, karpenter, ..."),
        ],
    ),
    (
        "commitments",
        &[
            ("commitment", "Only this plan, such as compute:3yr"),
            ("amount", "Replay this hourly commitment"),
            ("min-utilization", "The most that is used at least so much"),
            ("renew", "Size the renewal of what ends soon"),
            ("since", "Replay from this date"),
            ("until", "Replay up to this date"),
            ("output", "table, json, csv, markdown or html"),
        ],
    ),
    ("browse", &[CPU, MEMORY, ARCH, REGIONS, CAPACITY]),
    (
        "update",
        &[
            REGIONS,
            ("os", "Systems to price: linux, windows, rhel, ..."),
            ("from", "Take a published catalog, in place of asking AWS"),
            COMMITMENTS,
            ("profile", "The AWS profile to use"),
            ("no-credentials", "Read AWS's public files only"),
            DRY_RUN,
        ],
    ),
    (
        "import",
        &[
            ("date", "The date of files that carry none"),
            ("region", "The region of rows that name none"),
            COMMITMENTS,
            DRY_RUN,
        ],
    ),
    ("kip", KIP_FLAGS),
    ("configmap", KIP_FLAGS),
    ("go", KIP_FLAGS),
];

/// The help of the command that `args` name.
pub fn report(mut cli: Command, args: &[OsString]) -> Report<'static> {
    cli.build();
    let mut command = &cli;
    for word in args.iter().skip(1).take_while(|word| *word != "-h") {
        command = command.find_subcommand(word).unwrap_or(command);
    }
    let command = command.clone();
    Report::streamed(move |printer| printer.page(Format::Table, |page| write(command, page)))
}

fn write(mut command: Command, page: &mut Page) -> Result<()> {
    let about = command.get_about().cloned().unwrap_or_default();
    page.title(&about.to_string())?;
    page.heading(&command.render_usage().to_string())?;

    let mut table = Table::new([Column::text(""), Column::prose("")]);
    for (name, meaning) in entries(&command) {
        table.row([format!("  {name}"), meaning]);
    }
    page.table(&table)?;

    let name = command.get_bin_name().unwrap_or(command.get_name());
    // The list of commands takes the whole screen.
    if name != "ec2db" {
        write_examples(&command, page)?;
    }
    page.paragraph(&format!(
        "`{name} --help` shows every flag, and more examples."
    ))
}

/// Commands, then arguments, then flags.
fn entries(command: &Command) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for inner in command.get_subcommands() {
        let about = inner.get_about().cloned().unwrap_or_default();
        if inner.get_name() != "help" {
            entries.push((inner.get_name().into(), about.to_string()));
        }
    }
    let usual = USUAL_FLAGS.iter().find(|it| it.0 == command.get_name());
    let is_on_every_command = |arg: &Arg| {
        let name = arg.get_long().unwrap_or_default();
        ["db", "quiet", "verbose", "help", "version"].contains(&name)
    };
    for arg in command.get_arguments() {
        let is_shown = !arg.is_hide_set() && !is_on_every_command(arg);
        if is_shown && (arg.is_positional() || usual.is_none()) {
            entries.push((as_typed(arg), meaning(arg)));
        }
    }
    for (name, meaning) in usual.map_or(&[][..], |(_, flags)| flags) {
        let mut args = command.get_arguments();
        let arg = args.find(|arg| arg.get_long() == Some(name));
        entries.extend(arg.map(|arg| (as_typed(arg), meaning.to_string())));
    }
    entries
}

fn meaning(arg: &Arg) -> String {
    let choices = arg.get_possible_values();
    if arg.get_id() == "output" {
        return Vec::from_iter(choices.iter().map(|it| it.get_name())).join(", ");
    }
    arg.get_help().cloned().unwrap_or_default().to_string()
}

/// Such as `-c, --cpu RANGE`.
fn as_typed(arg: &Arg) -> String {
    let names = arg
        .get_value_names()
        .filter(|_| arg.get_action().takes_values());
    let value = names.and_then(|names| names.first());
    let value = value.map(ToString::to_string).unwrap_or_default();
    match (arg.get_short(), arg.get_long()) {
        (_, None) => value,
        (Some(short), Some(long)) => format!("-{short}, --{long} {value}"),
        (None, Some(long)) => format!("    --{long} {value}"),
    }
}

/// The first of the full help's examples that fit on a line.
fn write_examples(command: &Command, page: &mut Page) -> Result<()> {
    let text = command.get_after_help().cloned().unwrap_or_default();
    let text = text.to_string();
    let fits = |line: &&str| line.starts_with("  ") && line.len() <= page.style.width;
    let examples = Vec::from_iter(text.lines().filter(fits).take(EXAMPLES));
    if examples.is_empty() {
        return Ok(());
    }
    let mut table = Table::new([Column::text("Examples:")]);
    examples.into_iter().for_each(|line| table.row([line]));
    page.table(&table)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;
    use crate::output::Style;

    fn with_inner(command: &Command) -> Vec<Command> {
        let inner = command.get_subcommands();
        let inner = inner
            .filter(|it| it.get_name() != "help")
            .flat_map(with_inner);
        inner.chain([command.clone()]).collect()
    }

    fn all_commands() -> Vec<Command> {
        let mut cli = Cli::command();
        cli.build();
        with_inner(&cli)
    }

    #[test]
    fn every_brief_help_fits_80_by_24() {
        for command in all_commands() {
            let mut out = Vec::new();
            let mut page = Page::new(&mut out, Format::Table, Style::PLAIN);
            write(command, &mut page).unwrap();
            let text = String::from_utf8(out).unwrap();
            assert!(text.lines().count() <= 24, "add to USUAL_FLAGS:\n{text}");
            assert!(text.lines().all(|line| line.len() <= 80), "{text}");
        }
    }

    #[test]
    fn every_usual_flag_is_one_of_its_command() {
        let commands = all_commands();
        for (name, flags) in USUAL_FLAGS {
            let command = commands.iter().find(|it| it.get_name() == *name).unwrap();
            let known = Vec::from_iter(command.get_arguments().filter_map(Arg::get_long));
            for (flag, _) in *flags {
                assert!(known.contains(flag), "{name} --{flag}");
            }
        }
    }
}
