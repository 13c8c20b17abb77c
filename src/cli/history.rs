//! `ec2db history`

use super::context::Context;
use super::output::{self, OutputArg};
use crate::error::{At, Result};
use crate::inspect::view::history::HistoryView;
use crate::library::HistoryOptions;
use crate::model::words::kebab;
use crate::model::{Capacity, Os};
use crate::output::Report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ec2db history p5.48xlarge
  ec2db history m6i.large -r eu-west-1 --capacity spot
  ec2db history m6i.large -o html > prices.html
  ec2db history m6i.large -r all -o csv")]
#[command(mut_args(output::help("Output format; json and csv hold every row")))]
#[command(mut_args(output::with_html))]
pub struct Args {
    /// The instance type
    #[arg(value_name = "TYPE")]
    instance_type: String,
    /// Regions: codes, names, 'eu-*' or all [default: as for select]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    /// linux, windows, rhel, suse, rhel-ha, ubuntu-pro, windows-sql-std...
    #[arg(long, value_name = "NAME", default_value = "linux", value_parser = Os::parse)]
    os: Os,
    /// on-demand, spot or any
    #[arg(long, value_name = "KIND", default_value = "any")]
    capacity: String,
    /// The latest prices of each offer that a table lists; 0 is all
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = output::row_limit)]
    limit: usize,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let mut catalog = context.catalog_noting_format()?;
    if args.region.is_empty() {
        catalog = catalog.with_default_region(context.default_region());
    }
    let capacity = match kebab(&args.capacity).as_str() {
        "any" => None,
        _ => Some(Capacity::parse(&args.capacity).at_setting("capacity")?),
    };
    let options = HistoryOptions {
        regions: args.region,
        os: args.os,
        capacity,
    };
    let view = HistoryView {
        history: catalog.history(&args.instance_type, &options)?,
        limit: args.limit,
    };
    Ok(Report::of(view, args.output.format))
}
