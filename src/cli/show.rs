//! `ec2db show`

use std::collections::HashSet;

use super::context::Context;
use super::output::{self, OutputArg};
use crate::catalog::Store;
use crate::error::{At, Result};
use crate::inspect::profile::{Coverage, ProfileQuestion, Profiles};
use crate::inspect::staleness;
use crate::inspect::view::profile::ProfileView;
use crate::model::Os;
use crate::output::{Format, Report};
use crate::request::quantity::{glob, is_literal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ec2db show m7g.large
  ec2db show m5.large m6i.large m7g.large -r eu-west-1
  ec2db show 'm7*.large'
  ec2db show g6.xlarge -o json")]
#[command(mut_args(output::help(
    "Output format; json holds every row, and csv every on-demand and spot price"
)))]
pub struct Args {
    /// One instance type, or several to compare: names or patterns
    #[arg(value_name = "TYPE", required = true, value_delimiter = ',')]
    instance_types: Vec<String>,
    /// Regions to show [default: all for one type; for several, as for select]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    /// Whose prices to show: linux, windows, rhel, suse, rhel-ha, ubuntu-pro, windows-sql-std...
    #[arg(long, value_name = "NAME", default_value = "linux")]
    os: String,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'_>> {
    let store = context.open_noting_delay()?;
    let os = Os::parse(&args.os).at_setting("os")?;
    let instance_types = named_types(&store, &args.instance_types)?;
    let is_page = matches!(args.output.format, Format::Table | Format::Markdown);
    let coverage = match &args.region[..] {
        // Side by side, there is room only for the regions that are named.
        [] if is_page && instance_types.len() > 1 => Coverage::Home,
        [] => Coverage::Everywhere,
        typed => Coverage::Regions(typed.to_vec()),
    };
    let question = ProfileQuestion {
        instance_types,
        coverage,
        default_region: context.default_region(),
        os,
    };
    let view = ProfileView(Profiles::of(&store, question)?);
    Ok(Report::streamed(move |printer| {
        printer.show(&view, args.output.format)?;
        printer.flush()?;
        let voice = crate::model::voice::Voice(printer.spelling());
        let notice = staleness(view.0.prices(), os);
        notice.map_or(Ok(()), |note| printer.note(voice.note(&note)))
    }))
}

/// Each once, in the order typed. A pattern's types go by family, and then from small to large.
fn named_types(store: &Store, typed: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for text in typed {
        match is_literal(text) {
            true => names.push(text.trim().to_lowercase()),
            false => names.extend(store.types_matching(&glob(text)?)?),
        }
    }
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    Ok(names)
}
