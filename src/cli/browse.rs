//! `ec2db browse`

use std::io::Write;

use super::context::Context;
use super::filter_args::{FilterArgs, ForBrowse};
use super::terminal::{is_dumb, wants_color};
use crate::browse::{Browser, Clause, Ending, Selector, terminal};
use crate::error::{Result, bail};
use crate::output::{Exit, Report, clean};
use crate::request::{Given, Request};

const EXAMPLES: &str = "\
Type to narrow the table: m7g, m7*.large, cpu=4 memory=16.., --gpus 1. ? shows the keys, q quits.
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
    let from_flags = args.filters.settings()?.apply(Request::default())?;
    if !terminal::is_present() {
        bail!("browse needs a terminal; `ec2db select` takes the same filters and needs none");
    }
    if is_dumb() {
        bail!("browse needs a terminal that it can draw on, and TERM is dumb; use `ec2db select`");
    }
    let catalog = context
        .catalog()?
        .with_default_region(context.default_region());
    let clauses = Vec::from_iter(args.filters.given().iter().map(clause));
    let scores_file = clauses.iter().rfind(|clause| clause.name == "scores");
    let scores_file = scores_file.and_then(|clause| clause.value.clone());
    let selector = Selector {
        catalog: &catalog,
        scores: scores_file.zip(from_flags.listing.scores),
    };
    let mut browser = Browser::new(selector, &args.words, clauses)?;
    let Ending::Picked {
        instance_types,
        clauses,
    } = terminal::run(&mut browser, wants_color())?
    else {
        return Ok(Exit::Done.into());
    };

    let catalog = context.named_catalog();
    let catalog = catalog.map(|path| Clause::new("db", path.to_string_lossy()));
    let flags = Vec::from_iter(catalog.iter().chain(&clauses).map(Clause::as_flag));
    Ok(Report::streamed(move |printer| {
        for name in instance_types {
            writeln!(printer.out(), "{}", clean(&name))?;
        }
        printer.flush()?;
        let command = format!("ec2db select {}", flags.join(" "));
        context.console().status(&command);
        Ok(())
    }))
}

fn clause((name, given): &(&'static str, Given)) -> Clause {
    match given {
        Given::Switch(_) => Clause::switch(name),
        given => Clause::new(name, given.text()),
    }
}
