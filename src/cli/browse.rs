//! `ec2db browse`

use std::borrow::Cow;
use std::io::Write;

use itertools::Itertools;

use super::context::Context;
use super::filter_args::{FilterArgs, ForBrowse};
use super::terminal::{is_dumb, wants_color};
use crate::browse::{Browser, Clause, Ending, Selector, terminal};
use crate::error::{Result, bail};
use crate::output::{Report, clean};
use crate::request::Filter;

const EXAMPLES: &str = "\
Type to narrow the table: m7g, graviton, h100, cpu=4 memory=16.., --gpus 1. ? shows the keys, q quits.
Enter prints the marked types on stdout, and the equivalent select command on stderr.

Examples:
  ec2db browse
  ec2db browse --cpu 4 --memory 16 --region eu-west-1
  types=$(ec2db browse m7g)";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "ec2db browse [WORDS] [FILTERS]")]
pub struct Args {
    /// Start as if these had been typed: m7g, 'm7*.large', cpu=4
    words: Vec<String>,
    #[command(flatten)]
    filters: FilterArgs<ForBrowse>,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    // A wrong flag is reported as such, with or without a terminal.
    let flags = args.filters.requirements().prepared()?;
    if !terminal::is_present() {
        bail!("browse needs a terminal; `ec2db select` takes the same filters and needs none");
    }
    if is_dumb() {
        bail!("browse needs a terminal that it can draw on, and TERM is dumb; use `ec2db select`");
    }
    let region = context.default_region();
    let catalog = &context.catalog()?.with_default_region(region);
    let clauses = flags.given.iter().map(clause).collect::<Result<_>>()?;
    let selector = Selector { catalog, flags };
    let mut browser = Browser::new(selector, &args.words, clauses)?;
    let ending = terminal::run(&mut browser, wants_color())?;
    Ok(Report::streamed(move |printer| {
        let Ending::Picked {
            instance_types,
            clauses,
        } = ending
        else {
            return Ok(());
        };
        for name in instance_types {
            writeln!(printer.out(), "{}", clean(&name))?;
        }
        printer.flush()?;
        let db = context
            .db
            .as_ref()
            .map(|it| Clause::new("db", it.to_string_lossy()));
        let flags = db.iter().chain(&clauses).map(Clause::as_flag).join(" ");
        context.console.status(&format!("ec2db select {flags}"));
        Ok(())
    }))
}

fn clause((name, text): &(Cow<str>, String)) -> Result<Clause> {
    let filter = Filter::named(name)?;
    Ok(Clause {
        name: filter.name,
        value: filter.value_name().map(|_| text.clone()),
    })
}
