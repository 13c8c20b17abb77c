//! `ec2db plan`

use std::io::Write;
use std::path::PathBuf;

use clap::{Arg, ArgAction};

use super::context::Context;
use super::filter_args::{FilterArgs, ForPlan};
use crate::error::{At, Result};
use crate::input::Input;
use crate::io::files;
use crate::model::words::Notes;
use crate::output::{Exit, Format, Printer, Report, View};
use crate::plan::{Loss, NodeConfig, PackingMode, Plan, PlanOptions, UnplacedPods};
use crate::request::percent;

const EXAMPLES: &str = "\
The filters choose among nodes: --cpu 4.. means nodes of at least 4 vCPUs.

Examples:
  ec2db plan manifests/
  ec2db plan app.yaml nodepools.yaml --zones use1-az1,use1-az2 --survive zone
  ec2db plan app.yaml --headroom 20 --without burstable --single-type -o eksctl
  kubectl get pods,daemonsets,nodes -A -o json | ec2db plan -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args(own_help))]
#[command(override_usage = "ec2db plan FILE... [FILTERS] [-o FORMAT]")]
pub struct Args {
    /// Manifests, pod dumps, NodePools and node lists, or folders of them; - is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The same, as select takes it
    #[arg(short, long, value_name = "FILE", hide = true)]
    file: Vec<PathBuf>,
    /// scheduler: nodes that Kubernetes fills by itself; tight: if each pod goes where the plan says
    #[arg(
        long,
        value_name = "HOW",
        default_value = "scheduler",
        ignore_case = true,
        hide_possible_values = true
    )]
    packing: Packing,
    /// Keep all pods scheduled after the loss of any one node or zone
    #[arg(long, value_name = "LOSS", ignore_case = true)]
    survive: Option<Survive>,
    /// Keep this share of each node's CPU, memory and pod slots free
    #[arg(long, value_name = "PERCENT")]
    headroom: Option<String>,
    /// At least so many nodes, spread over --zones
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    min_nodes: u32,
    /// At most so many pods on a node, DaemonSets included
    #[arg(long, value_name = "N")]
    max_pods: Option<u32>,
    /// One instance type for all nodes, as for one node group
    #[arg(long)]
    single_type: bool,
    /// Add aws-node, kube-proxy and CoreDNS, where the input lacks them
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, overrides_with = "eks_daemons")]
    #[arg(num_args = 0..=1, require_equals = true, hide_possible_values = true)]
    #[arg(default_value_t = true, default_missing_value = "true")]
    eks_daemons: bool,
    /// Count the machines alone: no disks, volumes, fees or Fargate
    #[arg(long)]
    compute_only: bool,
    /// The format of the answer
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "table",
        ignore_case = true
    )]
    output: Output,
    #[command(flatten)]
    filters: FilterArgs<ForPlan>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    Html,
    Eksctl,
    Karpenter,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Packing {
    Scheduler,
    Tight,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Survive {
    Node,
    Zone,
}

/// For the filters that mean something else to a whole cluster than to one machine.
fn own_help(arg: Arg) -> Arg {
    match arg.get_id().as_str() {
        "region" => {
            arg.help("One region [default: the zones', the input's, AWS_REGION, us-east-1]")
        }
        "zones" => arg.help("Zone ids or names; a node may stand in any that offers its type"),
        "arch" => arg.help("amd64, arm64 or both [default: amd64, unless a pod requires arm64]"),
        "strict" => arg.help("Fail if something that the input requires is not honoured"),
        "prefix-delegation" => arg.help("Count a node's pod slots as with IP prefixes"),
        "max-price" => arg.help("At most this cost an hour for one node"),
        _ => arg,
    }
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let headroom = args.headroom.as_deref().map(percent).transpose();
    let options = PlanOptions {
        packing: match args.packing {
            Packing::Scheduler => PackingMode::Scheduler,
            Packing::Tight => PackingMode::Tight,
        },
        survives: args.survive.map(|loss| match loss {
            Survive::Node => Loss::Node,
            Survive::Zone => Loss::Zone,
        }),
        headroom_percent: headroom.at_setting("headroom")?.unwrap_or(0.0),
        min_nodes: args.min_nodes,
        max_pods: args.max_pods,
        is_single_type: args.single_type,
        omits_eks_pods: !args.eks_daemons,
        is_compute_only: args.compute_only,
        is_for_bill: false,
    };
    let input = Input::files(files::or_stdin([args.files, args.file].concat(), "plan")?);
    let catalog = context
        .catalog()?
        .with_default_region(context.default_region());
    let plan = catalog.plan_cluster(&input, &args.filters.requirements(), &options)?;
    Ok(Report::streamed(move |printer| {
        print(&plan, args.output, printer)
    }))
}

fn print(plan: &Plan, output: Output, printer: &mut Printer) -> Result<()> {
    match output {
        Output::Table => return printer.show(plan, Format::Table),
        Output::Markdown => return printer.show(plan, Format::Markdown),
        Output::Html => return printer.show(plan, Format::Html),
        Output::Json => {
            // The notes are in the JSON, and are not repeated on standard error.
            printer.end_with(plan.exit());
            return plan.json(printer.out());
        }
        Output::Csv => printer.show(plan, Format::Csv)?,
        Output::Eksctl => print_config(plan, &plan.eksctl, printer)?,
        Output::Karpenter => print_config(plan, &plan.karpenter, printer)?,
    }
    // These formats have no place for a pod without a node, which even a quiet run must not hide.
    for UnplacedPods { pods, reason } in &plan.unplaced {
        let name = pods.short_name();
        printer.warn(format_args!("unplaced, {} of {name}: {reason}", pods.count))?;
    }
    Ok(())
}

fn print_config(plan: &Plan, config: &NodeConfig, printer: &mut Printer) -> Result<()> {
    printer.out().write_all(config.text.as_bytes())?;
    if !config.satisfied {
        printer.end_with(Exit::NoMatch);
    }
    let mut notes = Notes::default();
    notes.extend(
        config
            .note_details
            .iter()
            .chain(&plan.note_details)
            .cloned(),
    );
    printer.notes(notes.into_vec())
}
