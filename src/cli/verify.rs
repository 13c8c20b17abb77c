//! `ec2db verify`

use super::context::Context;
use super::drafting;
use super::output::{self, OutputArg};
use crate::catalog::Soundness;
use crate::error::{At, Error, ErrorKind, Result};
use crate::inspect::view::verify;
use crate::model::words::count;
use crate::output::Report;

#[derive(clap::Args)]
#[command(after_help = "Exits with 2 if the catalog is unsound.

Examples:
  ec2db verify --db catalog.sqlite
  ec2db verify --db catalog.sqlite --reseal")]
#[command(mut_args(output::help(
    "The format of the verdict; csv and markdown list the problems alone"
)))]
pub struct Args {
    /// Accept your own edit of ec2db's tables: rebuild the derived ones and the checksums
    #[arg(long)]
    reseal: bool,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'static>> {
    if args.reseal {
        reseal(context)?;
    }
    let store = context.open()?;
    let soundness = store.verify().at(store.name());
    store.check_unchanged()?;
    let soundness = soundness?;
    Ok(Report::streamed(move |printer| {
        let printed = verify::print(printer, args.output.format, store.name(), &soundness);
        // Damage outranks a closed pipe, which would exit with 0.
        refuse_damage(&soundness).at(store.name())?;
        printed
    }))
}

fn refuse_damage(soundness: &Soundness) -> Result<()> {
    let problems = soundness.problems.len() + soundness.changed_tables.len();
    if problems == 0 {
        return Ok(());
    }
    let found = count(problems, "problem");
    let mut message = format!(
        "the catalog is damaged ({found}); restore a copy, or delete it and run `ec2db update`"
    );
    if !soundness.changed_tables.is_empty() {
        message.push_str("; if you edited it on purpose, run `ec2db verify --reseal` instead");
    }
    Err(Error::new(ErrorKind::Damaged, message))
}

fn reseal(context: &Context) -> Result<()> {
    let path = context.catalog_path()?;
    let (draft, changed_tables) = drafting::open_unsealed(context, &path)?;
    draft.publish(false).at(path.display())?;
    let changes = match changed_tables.is_empty() {
        true => String::new(),
        false => format!(" with the changes to {}", changed_tables.join(", ")),
    };
    context.note(format_args!("resealed {}{changes}", path.display()));
    Ok(())
}
