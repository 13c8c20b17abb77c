//! `ec2db sql`

use std::path::Path;

use super::context::{Context, FLAGS};
use super::output::{self, OutputArg};
use crate::catalog::cookbook::{RECIPES, Recipe};
use crate::catalog::{RawQuery, Store, places};
use crate::error::{At, Error, Result, bail};
use crate::inspect::view::sql::{CookbookView, SchemaView};
use crate::inspect::{Remark, schema};
use crate::io::text;
use crate::limits;
use crate::model::words::{quoted, unknown};
use crate::model::{RegionChoice, parse_duration};
use crate::output::Report;

const EXAMPLES: &str = "\
Examples:
  ec2db sql --schema
  ec2db sql --schema instance_prices
  ec2db sql 'SELECT family, count(*) FROM instance_types GROUP BY 1' -o csv
  ec2db sql 'SELECT * FROM zones WHERE region = :region' -r eu-west-1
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
    /// Stop the query after this long: 500ms, 30s, 5m
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    if args.list {
        return Ok(Report::of(CookbookView(RECIPES), args.output.format));
    }
    let Some(name) = &args.schema else {
        return query(args, context);
    };
    let view = SchemaView {
        descriptions: schema::describe(&context.open_noting_delay()?, name.as_deref())?,
        in_full: name.is_some(),
    };
    Ok(Report::of(view, args.output.format))
}

fn query(args: Args, context: &Context) -> Result<Report<'_>> {
    let timeout = args.timeout.as_ref().map(|text| parse_duration(text, "s"));
    let timeout = timeout.transpose().at_setting("timeout")?;
    let recipe = args.run.as_deref().map(Recipe::named).transpose()?;
    let sql = match recipe {
        Some(recipe) => recipe.sql.into(),
        None => statement(args.query.as_deref().unwrap_or_default())?,
    };
    let store = context.open_noting_delay()?;
    store.cap_memory()?;
    let params = parameters(&args, recipe, context)?;
    if recipe.is_some() || args.region.is_some() {
        check_region(&store, &params)?;
    }
    Ok(Report::streamed(move |printer| {
        let query = RawQuery {
            sql: &sql,
            params: &params,
            timeout,
        };
        let rows = printer.rows(args.output.format, |sink| {
            crate::Catalog::new(store, FLAGS).ask(|store| store.run_user_sql(&query, sink))
        })?;
        for remark in recipe.iter().flat_map(|one| remarks(one, &params, rows)) {
            printer.note(remark.worded(FLAGS))?;
        }
        Ok(())
    }))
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

/// A later value overrides an earlier one: the recipe's, the default region, `--region`, `--param`.
fn parameters(
    args: &Args,
    recipe: Option<Recipe>,
    context: &Context,
) -> Result<Vec<(String, String)>> {
    let mut params = Vec::new();
    for (name, value) in recipe.iter().flat_map(Recipe::defaults) {
        let value = match name {
            "region" => context.default_region(),
            _ => value.into(),
        };
        params.push((name.into(), value));
    }
    if let Some(region) = &args.region {
        let code = RegionChoice::spell(region).at_setting("region")?;
        params.push(("region".into(), code));
    }
    for param in &args.param {
        let Some((name, value)) = param.split_once('=') else {
            bail!("--param: {} is not NAME=VALUE", quoted(param));
        };
        let name = name.trim().trim_start_matches([':', '@', '$', '?']);
        params.push((name.into(), value.into()));
    }
    Ok(params)
}

fn in_force<'a>(params: &'a [(String, String)], name: &str) -> Option<&'a (String, String)> {
    params.iter().rfind(|(given, _)| given == name)
}

/// A mistyped region would otherwise just give no rows.
fn check_region(store: &Store, params: &[(String, String)]) -> Result<()> {
    let Some((_, region)) = in_force(params, "region") else {
        return Ok(());
    };
    if RegionChoice::is_pattern(region) || region.contains(',') {
        bail!(":region stands for one region, not {}", quoted(region));
    }
    places::with_codes(store, std::slice::from_ref(region)).map(drop)
}

fn remarks(recipe: &Recipe, params: &[(String, String)], rows: usize) -> Vec<Remark> {
    let used = recipe
        .defaults()
        .filter_map(|(name, _)| in_force(params, name));
    let used: Vec<_> = used.cloned().collect();
    let mut remarks = Vec::new();
    if !used.is_empty() {
        remarks.push(Remark::RanWith(used));
    }
    if rows == 0 {
        remarks.push(Remark::NoRows);
    }
    remarks
}
