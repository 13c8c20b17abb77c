//! `ec2db diff`

use std::path::PathBuf;

use super::context::Context;
use super::output::{self, OutputArg};
use crate::error::Result;
use crate::inspect::view::diff::DiffView;
use crate::output::Report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ec2db diff baked-in catalog.sqlite
  ec2db diff old.json instance-data.json -r us-east-1
  ec2db diff old.sqlite new.sqlite -o markdown > pull-request.md")]
#[command(mut_args(output::help("Output format; json and csv hold every row")))]
pub struct Args {
    /// A catalog, a KIP file or `baked-in`
    old: PathBuf,
    /// A catalog, a KIP file or `baked-in`
    new: PathBuf,
    /// Regions to compare [default: all]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    /// Entries of each list in a table; 0 is all
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = output::row_limit)]
    limit: usize,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let old = context.catalog_at(&args.old)?;
    let new = context.catalog_at(&args.new)?;
    let view = DiffView {
        diff: old.diff(&new, &args.region)?,
        limit: args.limit,
    };
    Ok(Report::of(view, args.output.format))
}
