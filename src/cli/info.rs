//! `ec2db info`

use super::context::Context;
use super::output::{self, OutputArg};
use crate::error::Result;
use crate::inspect::view::info::InfoView;
use crate::output::Report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ec2db info
  ec2db info -r eu-west-1
  ec2db info --db baked-in -o json")]
#[command(mut_args(output::help("csv holds the sources alone")))]
pub struct Args {
    /// List each source of these regions, or of all
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let view = InfoView {
        info: context.catalog()?.info(&args.region)?,
        sums_up: args.region.is_empty(),
    };
    Ok(Report::of(view, args.output.format))
}
