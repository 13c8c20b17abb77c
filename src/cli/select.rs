//! `ec2db select`

use super::batch;
use super::context::Context;
use super::documents::DocumentArgs;
use super::filter_args::{FilterArgs, ForSelect};
use crate::error::{Result, bail};
use crate::library::SelectOptions;
use crate::output::Report;
use crate::select::view::{Output, SelectionPrinter};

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
            (_, true) => bail!(
                "--weighted: this format has no weights; \
                 give -o asg, or keep to one size with --flexible"
            ),
        }
    }
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let requirements = args.filters.requirements();
    let is_given = |filter| requirements.given.iter().any(|(name, _)| name == filter);
    let open = || {
        let catalog = if args.batch {
            context.catalog()
        } else {
            context.catalog_noting_format()
        };
        catalog.map(|it| it.with_default_region(context.default_region()))
    };
    if args.batch {
        if args.output.is_some_and(|output| output != Output::Json) {
            bail!("--batch answers in JSON, one line a request; leave -o out");
        }
        let (defaults, catalog) = (requirements.prepared()?, open()?);
        return Ok(Report::streamed(move |out| {
            batch::run(&catalog, &defaults, out)
        }));
    }
    let output = args.output()?;
    if is_given("columns") && (output == Output::Names || output.is_for_pasting()) {
        bail!(
            "--columns: this format lists only names; leave it out, or give -o table, csv or json"
        );
    }
    let options = SelectOptions {
        for_a_table: output.page_format().is_some(),
        all_matches: output.is_for_pasting(),
    };
    let catalog = open()?;
    Ok(Report::streamed(move |printer| {
        let Some(input) = args.documents.input() else {
            let mut answers = SelectionPrinter::new(printer, output, false);
            answers.print(catalog.select_with(&requirements, options)?)?;
            return answers.finish();
        };
        let selections = catalog.select_each(&input, &requirements, options)?;
        let mut answers = SelectionPrinter::new(printer, output, selections.len() > 1);
        answers.print_file_notes(&selections.note_details, selections.satisfied)?;
        for selection in selections {
            answers.print(selection?)?;
        }
        answers.finish()
    }))
}
