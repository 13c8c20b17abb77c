//! `ec2db show`

use super::context::Context;
use super::output::{self, OutputArg};
use crate::error::Result;

use crate::library::ShowOptions;
use crate::model::Os;
use crate::output::{Format, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ec2db show m7g.large
  ec2db show m5.large m6i.large m7g.large -r eu-west-1
  ec2db show 'm7*.large'
  ec2db show g6.xlarge -o json")]
#[command(mut_args(output::help(
    "Output format; json holds every row, and csv every on-demand and spot price"
)))]
pub struct Args {
    /// One instance type, or several to compare: names or patterns
    #[arg(value_name = "TYPE", required = true, value_delimiter = ',')]
    instance_types: Vec<String>,
    /// Regions to show [default: all for one type; for several, as for select]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    /// Whose prices to show: linux, windows, rhel, suse, rhel-ha, ubuntu-pro, windows-sql-std...
    #[arg(long, value_name = "NAME", default_value = "linux", value_parser = Os::parse)]
    os: Os,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let catalog = context.catalog_noting_format()?;
    let catalog = catalog.with_default_region(context.default_region());
    let options = ShowOptions {
        regions: args.region,
        os: args.os,
        side_by_side: matches!(args.output.format, Format::Table | Format::Markdown),
    };
    let profiles = catalog.show(&args.instance_types, &options)?;
    Ok(Report::of(profiles, args.output.format))
}
