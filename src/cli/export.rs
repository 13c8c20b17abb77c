//! `ec2db export`

use std::path::PathBuf;

use super::context::{Context, Exit, FLAGS};
use super::kip_rows::KipRows;
use crate::catalog::{Store, Trim, places};
use crate::error::{At, Result};
use crate::kip::{ConfigMap, Destination, go_source};
use crate::model::RegionChoice;
use crate::model::voice::Voice;
use crate::model::words::{Notes, some_of};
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

pub fn run(args: Args, context: &Context) -> Result<Report<'static>> {
    let store = context.open()?;
    let regions = args.region.iter().map(|text| RegionChoice::spell(text));
    let regions = regions.collect::<Result<Vec<_>>>().at_setting("region")?;
    let destination = Destination::new(args.out.as_deref());
    let mut notes = Notes::default();
    let text = match args.form {
        ExportKind::Kip(rows) => rows.json(&store, regions, &mut notes)?,
        ExportKind::Go(rows) => go_source(&rows.json(&store, regions, &mut notes)?),
        ExportKind::Configmap {
            rows,
            configmap_name,
            namespace,
        } => {
            let map = ConfigMap::new(&configmap_name, &namespace)?;
            map.manifest(&rows.json(&store, regions, &mut notes)?, &mut notes)?
        }
        ExportKind::Sqlite(omitted) => {
            write_catalog(&store, &regions, &omitted, destination, context)?;
            return Ok(Exit::Done.into());
        }
    };
    destination.write_text(&text, &store)?;
    Ok(Report::streamed(move |printer| {
        let mut worded = notes.iter().map(|note| Voice(FLAGS).export_note(note));
        worded.try_for_each(|note| printer.note(note))
    }))
}

fn write_catalog(
    store: &Store,
    regions: &[String],
    omitted: &Omitted,
    destination: Destination,
    context: &Context,
) -> Result<()> {
    let kept = places::regions(store, regions)?;
    let kept: Vec<String> = kept.iter().map(|region| region.code.clone()).collect();
    let trim = Trim {
        regions: &kept,
        drop_history: omitted.no_history,
        drop_commitments: omitted.no_commitments,
        drop_user_objects: omitted.no_user_tables,
    };
    let added = store.user_objects()?;
    let effects = destination.write_catalog(store, &trim)?;
    if !omitted.no_user_tables && !added.is_empty() {
        effects.iter().for_each(|note| context.note(note));
        let names = some_of(&added);
        context.note(format_args!(
            "the copy also holds what you added to the catalog: {names}; --no-user-tables leaves \
             that out"
        ));
    }
    Ok(())
}
