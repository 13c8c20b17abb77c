//! `ec2db verify`

use super::context::Context;
use super::output::{self, OutputArg};
use super::writing;
use crate::error::Result;
use crate::model::note::messages;
use crate::output::Report;

#[derive(clap::Args)]
#[command(after_help = "Exits with 2 if the catalog is unsound.

Examples:
  ec2db verify --db catalog.sqlite
  ec2db verify --db catalog.sqlite --reseal")]
#[command(mut_args(output::help(
    "The format of the verdict; csv and markdown list the problems alone"
)))]
pub struct Args {
    /// Accept your own edit of ec2db's tables: rebuild the derived ones and the checksums
    #[arg(long)]
    reseal: bool,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'static>> {
    let mut notes = Vec::new();
    if args.reseal {
        notes = writing::writer(context)?.reseal()?.note_details;
    }
    let mut verification = context.catalog()?.verify()?;
    verification.notes = messages(&notes);
    verification.note_details = notes;
    Ok(Report::streamed(move |printer| {
        verification.print(printer, args.output.format)
    }))
}
