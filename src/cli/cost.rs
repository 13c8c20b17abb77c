//! `ec2db cost`

use std::path::PathBuf;

use clap::Arg;

use super::context::{Context, FLAGS};
use super::filter_args::{FilterArgs, FilterSet};
use super::output::{self, OutputArg};
use crate::cost::view::BillView;
use crate::cost::{self, BillOptions, GroupBy, Limit};
use crate::error::{At, Result, invalid};
use crate::input::{Input, Inventory};
use crate::io::files;
use crate::model::words::quoted;
use crate::model::{Expense, Money};
use crate::output::Report;
use crate::request::Filter;

const EXAMPLES: &str = "\
--region, --os, --tenancy and --capacity stand for what the input does not say. The other filters
narrow --suggest, or without it the types that pods get.

Examples:
  aws ec2 describe-instances | ec2db cost - --group-by tag:team
  kubectl get nodes -o json | ec2db cost - --suggest
  ec2db cost manifests/ --region eu-west-1
  ec2db cost fleet.csv --commitment compute:3yr
  terraform show -json plan.out | ec2db cost - --max-increase 500 -o markdown

Exit code 1: a machine has no price, or a limit or --strict is not met.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "ec2db cost FILE... [--suggest] [--group-by KEY] [FILTERS] [-o FORMAT]")]
#[command(mut_args(output::help("The format of the bill; json and csv hold every line")))]
#[command(mut_args(own_help))]
pub struct Args {
    /// Instances, nodes, groups, Terraform's JSON, workloads or a CSV; a folder; or - for stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    // As `select` takes them.
    #[arg(short, long, hide = true)]
    file: Vec<PathBuf>,
    /// Add cheaper types that lose nothing, Graviton, and the total under each commitment
    #[arg(long)]
    suggest: bool,
    /// Subtotals by tag:KEY, label:KEY, namespace, type, family, region, capacity, os, kind or name
    #[arg(long, value_name = "KEY")]
    group_by: Option<String>,
    /// Compare with this earlier input [default: a Terraform plan's prior state]
    #[arg(long, value_name = "FILE")]
    before: Vec<PathBuf>,
    /// Fail if the monthly total is above this
    #[arg(long, value_name = "N")]
    budget: Option<String>,
    /// Fail if the monthly total rises by more than this
    #[arg(long, value_name = "N")]
    max_increase: Option<String>,
    /// Rows of each table; 0 is all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    filters: FilterArgs<ForBills>,
}

/// These filters mean less here than in `select`.
fn own_help(arg: Arg) -> Arg {
    match arg.get_id().as_str() {
        "region" => arg
            .value_name("REGION")
            .help("Of the machines that name none [default: AWS_REGION, the profile's, us-east-1]"),
        "zones" => arg.help("Zones that must offer each suggestion, and each pod's type"),
        "capacity" => arg.help(
            "on-demand, spot or any: what may be suggested, or else what machines are that do \
             not say",
        ),
        "strict" => arg.help("Fail if pods are hidden, or a type or a requirement cannot be had"),
        _ => arg,
    }
}

struct ForBills;

impl FilterSet for ForBills {
    fn takes(filter: &Filter) -> bool {
        cost::takes(filter)
    }
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    // A wrong flag is reported as such, before any input is waited for.
    let asked = cost::request(&args.filters.settings()?)?;
    let group_by = args.group_by.as_deref().map(GroupBy::parse);
    let group_by = group_by.transpose().at_setting("group-by")?;
    let limits = [
        limit(args.budget.as_deref(), Limit::Budget)?,
        limit(args.max_increase.as_deref(), Limit::Increase)?,
    ];
    let paths = files::or_stdin([args.files, args.file].concat(), "cost")?;
    files::check_stdin_once(paths.iter().chain(&args.before))?;
    let store = context.open()?;

    let (rules, tag) = (asked.need.rules, group_by.as_ref().and_then(GroupBy::tag));
    let fleet = Inventory::read(&Input::files(paths), tag)?.fleet(rules)?;
    let before = match args.before.as_slice() {
        [] => None,
        paths => {
            let reader = Inventory::read(&Input::files(paths), tag);
            let before = reader.and_then(|it| it.fleet_or_nothing(rules));
            Some(before.at_setting("before")?)
        }
    };
    let options = BillOptions {
        suggests: args.suggest,
        group_by,
        before,
        limits: limits.into_iter().flatten().collect(),
    };
    let view = BillView {
        bill: cost::bill(&store, fleet, asked, &context.default_region(), options)?,
        row_limit: if args.limit == 0 {
            usize::MAX
        } else {
            args.limit
        },
        spelling: FLAGS,
    };
    Ok(Report::of(view, args.output.format))
}

fn limit(text: Option<&str>, of_kind: fn(Expense) -> Limit) -> Result<Option<Limit>> {
    let Some(text) = text else {
        return Ok(None);
    };
    match Money::parse_sum(text) {
        Ok(amount) => Ok(Some(of_kind(Expense::of(amount, 1)))),
        Err(_) => {
            let error = invalid!(
                "{} is not a monthly amount from 0 to 900 million; write it like 1500 or 99.50",
                quoted(text)
            );
            Err(error.at_setting(of_kind(Expense::ZERO).setting()))
        }
    }
}
