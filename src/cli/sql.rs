//! `ec2db sql`

use std::path::Path;

use super::context::{Context, FLAGS};
use super::output::{self, OutputArg};
use crate::catalog::Store;
use crate::error::{At, Error, Result, bail};
use crate::inspect::view::sql::{print_recipes, print_schema};
use crate::io::text;
use crate::library::{Query, Recipe};
use crate::limits;
use crate::model::parse_duration;
use crate::model::words::{quoted, unknown};
use crate::output::Report;
use crate::output::rows::Rows;

const EXAMPLES: &str = "\
Examples:
  ec2db sql --schema
  ec2db sql --schema instance_prices
  ec2db sql 'SELECT family, count(*) FROM instance_types GROUP BY 1' -o csv
  ec2db sql 'SELECT * FROM zones WHERE region = :region' -r eu-west-1
  ec2db sql --table mine=fleet.csv 'SELECT * FROM mine JOIN instance_types USING (instance_type)'
  ec2db sql --list
  ec2db sql --run cheapest-gpu-region --param gpu=l4";

const JOBS: [&str; 4] = ["query", "schema", "list", "run"];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("job").required(true).args(JOBS))]
#[command(mut_args(output::help("The format of the rows")))]
pub struct Args {
    /// One read-only statement; - reads it from stdin
    // A statement may open with a `--` comment.
    #[arg(allow_hyphen_values = true)]
    query: Option<String>,
    /// Describe the views, or the columns of one
    #[arg(long, value_name = "VIEW")]
    schema: Option<Option<String>>,
    /// List the ready-made queries
    #[arg(long)]
    list: bool,
    /// Run a ready-made query
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// Bind :NAME
    #[arg(short, long, value_name = "NAME=VALUE", conflicts_with_all = ["schema", "list"])]
    param: Vec<String>,
    /// Bind :region
    #[arg(short, long, conflicts_with_all = ["schema", "list"])]
    region: Option<String>,
    /// Make a CSV of your own a table of this query
    #[arg(long, value_name = "NAME=FILE", conflicts_with_all = ["schema", "list", "run"])]
    table: Vec<String>,
    /// Stop the query after this long: 500ms, 30s, 5m
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let format = args.output.format;
    if args.list {
        return Ok(Report::streamed(move |printer| {
            print_recipes(printer, format)
        }));
    }
    let Some(name) = &args.schema else {
        return run_query(args, context);
    };
    let (rows, in_full) = (
        context.catalog_noting_format()?.schema(name.as_deref())?,
        name.is_some(),
    );
    Ok(Report::streamed(move |printer| {
        print_schema(printer, format, &rows, in_full)
    }))
}

fn run_query(args: Args, context: &Context) -> Result<Report<'_>> {
    let query = query(&args)?;
    let mut catalog = context.catalog_noting_format()?;
    if args.run.is_some() {
        catalog = catalog.with_default_region(context.default_region());
    }
    catalog.ask(Store::cap_memory)?;
    Ok(Report::streamed(move |printer| {
        let style = printer.console.stdout_style;
        let mut rows = Rows::new(printer.out(), args.output.format, style);
        let notes = catalog.sql_into(&query, &mut rows)?;
        rows.finish()?;
        printer.notes(notes)
    }))
}

fn query(args: &Args) -> Result<Query> {
    let mut query = match &args.run {
        Some(name) => Recipe::named(name)?.into(),
        None => Query::new(statement(args.query.as_deref().unwrap_or_default())?),
    };
    let timeout = args.timeout.as_ref().map(|text| parse_duration(text, "s"));
    query.timeout = timeout.transpose().at_setting("timeout")?;
    query.region = args.region.clone();
    for param in &args.param {
        let Some((name, value)) = param.split_once('=') else {
            bail!("--param: {} is not NAME=VALUE", quoted(param));
        };
        query = query.param(name, value);
    }
    let mut has_read_stdin = args.query.as_deref() == Some("-");
    for table in &args.table {
        let Some((name, file)) = table.split_once('=').filter(|(_, file)| !file.is_empty()) else {
            bail!("--table: {} is not NAME=FILE", quoted(table));
        };
        if file == "-" && std::mem::replace(&mut has_read_stdin, true) {
            bail!("--table: standard input can be read only once; name a file");
        }
        query = query.table(name, file);
    }
    Ok(query)
}

fn statement(argument: &str) -> Result<String> {
    if argument == "-" {
        let stdin = Path::new(argument);
        let text = text::Text::open(stdin, limits::DOCUMENT_BYTES);
        return text
            .and_then(text::Text::into_string)
            .at(text::display_name(stdin));
    }
    // A comment ends with its line, so one line that opens like a flag is no statement.
    if argument.starts_with('-') && !argument.contains('\n') {
        return Err(unknown_flag(argument));
    }
    Ok(argument.into())
}

fn unknown_flag(typed: &str) -> Error {
    let command = <Args as clap::Args>::augment_args(clap::Command::new("sql"));
    let names = command.get_arguments().filter_map(clap::Arg::get_long);
    let flags: Vec<String> = names.map(|name| FLAGS.of(name)).collect();
    unknown("flag", typed, flags.iter().map(String::as_str))
}
