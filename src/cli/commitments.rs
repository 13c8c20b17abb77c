//! `ec2db commitments`

use std::num::ParseFloatError;
use std::path::PathBuf;

use super::context::Context;
use super::output::{self, OutputArg};
use crate::commitments::AdviceView;
use crate::error::Result;
use crate::input::Input;
use crate::io::files;
use crate::library::CommitmentOptions;
use crate::output::Report;

const EXAMPLES: &str = "\
It needs the plans' rates: ec2db update --commitments

Examples:
  ec2db commitments cur-export/
  aws savingsplans describe-savings-plans | ec2db commitments usage.csv -
  ec2db commitments cur-export/ --commitment compute:3yr --amount 12.5
  ec2db commitments cur-export/ --since 2026-11-01 --min-utilization 99

Exit code 1: no plan's rates are loaded, the amounts are only upper bounds, or --strict is not met.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args(output::help("The format of the answer; json and csv hold every option")))]
#[command(mut_args(output::with_html))]
pub struct Args {
    /// A Cost and Usage Report, FOCUS, Cost Explorer's reply, a CSV of hour, instance_type and
    /// count, or any input of cost; the lists of plans and reservations held; a folder; or - for stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    // As `select` takes them.
    #[arg(short, long, hide = true)]
    file: Vec<PathBuf>,
    /// Only this plan, such as compute:1yr or ec2:3yr:all-upfront
    #[arg(long, value_name = "KIND:TERM[:PAYMENT]")]
    commitment: Option<String>,
    /// Replay this hourly commitment, in place of the best
    #[arg(long, value_name = "N")]
    amount: Option<f64>,
    /// Give the largest commitment that is used at least so much, in place of the best
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_utilization: Option<f64>,
    /// Count what ends within 90 days as ended, to size its renewal
    #[arg(long)]
    renew: bool,
    /// Replay from this date or time, in UTC
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Replay up to this date or time, which is left out
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Of the rows, machines and reservations that name none [default: as for select]
    #[arg(short, long, value_name = "REGION")]
    region: Option<String>,
    /// Fail on any shortfall: some usage is missing, not counted or not priced
    #[arg(long)]
    strict: bool,
    /// The families that the table lists for each EC2 Instance plan; 0 is all
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = output::row_limit)]
    limit: usize,
    #[command(flatten)]
    output: OutputArg,
}

fn percent(text: &str) -> Result<f64, ParseFloatError> {
    text.trim_end_matches('%').parse()
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let options = CommitmentOptions {
        commitment: args.commitment,
        amount: args.amount,
        min_utilization: args.min_utilization,
        since: args.since,
        until: args.until,
        region: args.region,
        renews: args.renew,
        is_strict: args.strict,
    };
    let paths = files::or_stdin([args.files, args.file].concat(), "replay")?;
    let catalog = context.catalog()?;
    let catalog = catalog.with_default_region(context.default_region());
    let view = AdviceView {
        advice: catalog.commitments(&Input::files(paths), &options)?,
        is_what_if: args.amount.is_some() || args.min_utilization.is_some(),
        family_limit: args.limit,
    };
    Ok(Report::of(view, args.output.format))
}
