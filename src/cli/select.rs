//! `ec2db select`

use super::batch;
use super::context::Context;
use super::documents::DocumentArgs;
use super::filter_args::{FilterArgs, ForSelect};
use crate::catalog::Store;
use crate::error::{Result, bail};
use crate::input::Inventory;
use crate::output::{Printer, Report};
use crate::request::Request;
use crate::select::view::{Interests, Output, SelectionPrinter};
use crate::select::{self, Bound};

const EXAMPLES: &str = "\
A RANGE is N (at least N), N..M or ..M. A LIST is comma-separated or repeated.

Examples:
  ec2db select --cpu 2 --memory 4Gi
  ec2db select --cpu 4 --memory 16 --arch amd64 --zones use1-az1,use1-az3
  ec2db select --gpus 1 --gpu-memory 24 --region all
  ec2db select --replace m5.xlarge --why m6i.xlarge
  ec2db select --cpu 4 --memory 16 --exact --arch arm64 -o eksctl
  ec2db select -c 4 -m 16 --arch amd64 --flexible -r ireland -o asg
  ec2db select -f manifests/ --rules kubernetes
  ec2db select -f cluster.yaml --strict
  echo '{\"cpu\":\"500m\",\"memory\":\"1Gi\"}' | ec2db select --batch --limit 1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "ec2db select [FILTERS] [-f FILE... | --batch] [-o FORMAT]")]
pub struct Args {
    #[command(flatten)]
    documents: DocumentArgs,
    /// Answer JSON requests from stdin, one a line; other flags are their defaults
    #[arg(long, conflicts_with = "file")]
    batch: bool,
    /// The format of the answer [default: table]
    #[arg(short, long, value_name = "FORMAT", ignore_case = true)]
    output: Option<Output>,
    /// With -o asg, weigh each type by its vCPUs
    #[arg(long, conflicts_with = "batch")]
    weighted: bool,
    #[command(flatten)]
    filters: FilterArgs<ForSelect>,
}

impl Args {
    fn output(&self) -> Result<Output> {
        match (self.output.unwrap_or(Output::Table), self.weighted) {
            (output, false) => Ok(output),
            (Output::Asg, true) => Ok(Output::WeightedAsg),
            (Output::Eksctl, true) => bail!(
                "--weighted: eksctl's node groups have no weights; \
                 keep to one size with --flexible, or use -o asg"
            ),
            (Output::Karpenter, true) => bail!(
                "--weighted: a NodePool has no weights for types, \
                 since Karpenter picks each node's size; leave it out"
            ),
            (_, true) => bail!("--weighted: only an Auto Scaling group has weights; give -o asg"),
        }
    }
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let settings = args.filters.settings()?;
    // A wrong flag is reported as such, before any input is waited for.
    let from_flags = settings.apply(Request::default())?;
    if args.batch {
        if args.output.is_some_and(|output| output != Output::Json) {
            bail!("--batch answers in JSON, one line a request; leave -o out");
        }
        return batch::run(settings, context);
    }
    let output = args.output()?;
    Ok(Report::streamed(move |printer| {
        let (rules, is_quiet) = (from_flags.need.rules, from_flags.listing.is_quiet);
        let mut requests = Vec::new();
        match args.documents.input() {
            Some(input) => {
                let found = Inventory::read(&input, None)?.requests(rules)?;
                printer.notes(found.notes.into_iter().filter(|_| !is_quiet))?;
                for request in found.requests {
                    requests.push(settings.apply(request)?);
                }
            }
            None => requests.push(from_flags),
        }
        answer_all(requests, output, context, printer)
    }))
}

fn answer_all(
    requests: Vec<Request>,
    output: Output,
    context: &Context,
    printer: &mut Printer,
) -> Result<()> {
    let store = match requests.iter().all(|request| request.listing.is_quiet) {
        true => context.open()?,
        false => context.open_noting_delay()?,
    };
    let region = context.default_region();
    // All are checked before any is answered, so that a mistake leaves no half of a document
    // behind.
    let has_several = requests.len() > 1;
    let bound = requests.into_iter().map(|mut request| {
        output.prepare(&mut request, has_several);
        bind(&store, request, output, &region)
    });
    let bound = bound.collect::<Result<Vec<Bound>>>()?;
    let mut answers = SelectionPrinter::new(printer, output, has_several);
    for request in bound {
        let interests = Interests::of(&request.request);
        answers.print(select::answer(&store, request, &region)?, interests)?;
    }
    answers.finish()
}

fn bind(
    store: &Store,
    mut request: Request,
    output: Output,
    default_region: &str,
) -> Result<Bound> {
    if output.is_for_pasting() {
        request.listing.limit.get_or_insert(0);
    }
    let bound = select::bind(store, request)?;
    let regions = select::scope::regions(store, &bound.request.need, default_region);
    regions.map_err(|error| bound.request.blame(error))?;
    Ok(bound)
}
