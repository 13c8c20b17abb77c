//! `ec2db import`

use std::path::PathBuf;

use super::context::Context;
use super::writing::WriteArgs;
use crate::error::Result;
use crate::library::ImportOptions;
use crate::model::Os;
use crate::output::Report;

const EXAMPLES: &str = "\
Examples:
  ec2db import --date 2026-05-12 prices.csv
  ec2db import --commitments offer.csv savings-plans.csv
  aws ec2 describe-availability-zones | ec2db import -
  ec2db import --db fresh.sqlite --empty types.json offerings.json index.csv.gz";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Saved AWS CLI output, offer or Savings Plans files, spot feeds, KIP's JSON or a price
    /// CSV; - is stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The date of files that carry none [default: now]
    #[arg(long)]
    date: Option<String>,
    /// The region of rows that name none
    #[arg(short, long)]
    region: Option<String>,
    /// Systems to load [default: linux from an offer or Savings Plans file, all from the rest]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = Os::parse)]
    os: Vec<Os>,
    /// The zone names in these files are not your account's
    #[arg(long)]
    other_account: bool,
    #[command(flatten)]
    write: WriteArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'static>> {
    let options = ImportOptions {
        date: args.date,
        region: args.region,
        os: args.os,
        other_account: args.other_account,
        extra: args.write.extra_prices(),
    };
    args.write
        .run(context, |writer| writer.import(&args.files, &options))
}
