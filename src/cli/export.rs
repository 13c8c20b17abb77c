//! `ec2db export`

use std::path::PathBuf;

use super::context::Context;
use super::filter_args::{FilterArgs, ForKip};
use crate::error::Result;
use crate::library::{KipFormat, SqliteOptions};
use crate::output::Report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ec2db export kip --region us-east-1 --out instance-data.json
  ec2db export configmap -r us-east-1 | kubectl apply --server-side -f -
  ec2db export go --out pkg/util/instanceselector/aws_instance_data.go
  ec2db export sqlite -r us-east-1 --no-history --out catalog.sqlite")]
pub struct Args {
    #[command(subcommand)]
    form: ExportKind,
    /// Regions to export [default: all]
    #[arg(short, long, global = true, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    /// Replace this file, atomically [default: standard output]
    #[arg(long, global = true, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum ExportKind {
    /// The JSON file that KIP's --instance-data-path names
    Kip(KipRows),
    /// That JSON in a Kubernetes ConfigMap
    Configmap {
        #[command(flatten)]
        rows: KipRows,
        /// The ConfigMap's name
        #[arg(long, value_name = "NAME", default_value = "kip-instance-data")]
        configmap_name: String,
        /// The ConfigMap's namespace
        #[arg(long, value_name = "NAME", default_value = "default")]
        namespace: String,
    },
    /// That JSON as the Go file that KIP bakes in
    Go(KipRows),
    /// The catalog itself
    Sqlite(Omitted),
}

#[derive(clap::Args)]
struct Omitted {
    /// Leave out past prices
    #[arg(long)]
    no_history: bool,
    /// Leave out Reserved terms and Savings Plans
    #[arg(long)]
    no_commitments: bool,
    /// Leave out the tables, views, indexes and triggers that you added
    #[arg(long)]
    no_user_tables: bool,
}

#[derive(clap::Args)]
struct KipRows {
    /// Architectures to export; an unmodified KIP boots amd64 only
    #[arg(long, value_name = "LIST", default_value = "amd64")]
    arch: Vec<String>,
    #[command(flatten)]
    filters: FilterArgs<ForKip>,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'static>> {
    let catalog = context.catalog()?;
    let out = args.out.unwrap_or("-".into());
    let (rows, format) = match args.form {
        ExportKind::Kip(rows) => (rows, KipFormat::Json),
        ExportKind::Go(rows) => (rows, KipFormat::Go),
        ExportKind::Configmap {
            rows,
            configmap_name: name,
            namespace,
        } => (rows, KipFormat::ConfigMap { name, namespace }),
        ExportKind::Sqlite(omitted) => {
            let options = SqliteOptions {
                regions: args.region,
                no_history: omitted.no_history,
                no_commitments: omitted.no_commitments,
                no_user_tables: omitted.no_user_tables,
            };
            let notes = catalog.export_sqlite(out, &options)?;
            return Ok(Report::streamed(|printer| printer.notes(notes)));
        }
    };
    let mut requirements = rows.filters.requirements();
    for region in &args.region {
        requirements = requirements.region(region);
    }
    for arches in &rows.arch {
        requirements = requirements.filter("arch", arches);
    }
    let export = catalog.export_kip(&requirements, &format)?;
    export.write(out)?;
    Ok(Report::streamed(|printer| {
        printer.notes(export.note_details)
    }))
}
