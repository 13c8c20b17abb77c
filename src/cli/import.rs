//! `import`: saved files into the catalog, all of them or none.

use std::path::{Path, PathBuf};

use super::context::{Context, Exit, FLAGS};
use super::writing::{OptionalArgs, WriteArgs};
use crate::error::{At, Result, bail};
use crate::ingest::{self, FILE_BYTES, Hints};
use crate::io::text::{Text, display_name};
use crate::model::words::some_of;
use crate::model::{Moment, OptionalPrices, Os, Region, Slice};
use crate::update::ingestion;

const EXAMPLES: &str = "\
Examples:
  ec2db import --date 2026-05-12 prices.csv
  ec2db import --commitments offer.csv savings-plans.csv
  aws ec2 describe-availability-zones | ec2db import -
  ec2db import --db fresh.sqlite --empty types.json offerings.json index.csv.gz";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Saved AWS CLI output, offer or Savings Plans files, spot feeds, KIP's JSON or a price
    /// CSV; - is stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The date of files that carry none [default: now]
    #[arg(long)]
    date: Option<String>,
    /// The region of rows that name none
    #[arg(short, long)]
    region: Option<String>,
    /// Systems to load [default: linux from an offer or Savings Plans file, all from the rest]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    os: Vec<String>,
    /// The zone names in these files are not your account's
    #[arg(long)]
    other_account: bool,
    #[command(flatten)]
    optional: OptionalArgs,
    #[command(flatten)]
    write: WriteArgs,
}

impl Args {
    fn hints(&self) -> Result<Hints> {
        let date = self.date.as_deref().map(Moment::parse).transpose();
        let region = self.region.as_deref().map(Region::typed).transpose();
        let systems: Result<_> = self.os.iter().map(|os| Os::parse(os)).collect();
        Ok(Hints {
            date: date.at_setting("date")?,
            region: region.at_setting("region")?,
            systems: systems.at_setting("os")?,
            optional: self.optional.prices()?,
            own_zone_names: !self.other_account,
            ..Hints::new("", Moment::now())
        })
    }
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let mut hints = args.hints()?;
    let asked = hints.optional;
    // A Savings Plans file implies --commitments, wherever it stands. A pipe can be read only once.
    let mut regular_files = args.files.iter().filter(|path| path.is_file());
    hints.optional.reserved |= regular_files.any(|path| holds_savings_plans(path));
    let (mut slices, mut undated) = (Vec::new(), Vec::new());
    for path in &args.files {
        let name = display_name(path);
        // The catalog gets shipped, so it records no folder names.
        let file_name = Path::new(&name).file_name().unwrap_or_default();
        hints.origin = file_name.to_string_lossy().into();
        let text = Text::open(path, FILE_BYTES).at(&name)?;
        hints.optional.reserved |= ingest::holds_savings_plans(&text);
        let mut intake = ingest::read(text, hints.clone()).at(&name)?;
        let is_empty = intake.is_empty();
        slices.append(&mut intake.slices);
        undated.extend(intake.dated_now.then(|| name.clone()));
        let word = |remark| ingestion::remark(&remark, FLAGS);
        let remarks: Vec<String> = intake.into_remarks().into_iter().map(word).collect();
        if is_empty {
            let causes = match remarks.is_empty() {
                true => "its list is empty".into(),
                false => remarks.join("; "),
            };
            bail!(
                "{name}: it holds no instance types, zones, offerings or instance prices to load: \
                 {causes}"
            );
        }
        for remark in remarks {
            context.note(format_args!("{name}: {remark}"));
        }
    }
    if !undated.is_empty() {
        context.note(format_args!(
            "{}: undated, so dated now ({}); --date gives the real date",
            some_of(undated),
            hints.now
        ));
    }
    for (flag, prices) in unanswered(asked, &slices) {
        context.note(format_args!("{flag}: these files hold no {prices} to load"));
    }
    args.write.write(context, slices, |_, error| Err(error))?;
    Ok(Exit::Done)
}

/// A file that cannot be opened is reported when its turn comes.
fn holds_savings_plans(path: &Path) -> bool {
    Text::open(path, FILE_BYTES).is_ok_and(|text| ingest::holds_savings_plans(&text))
}

/// The flags that found nothing, each with what it looks for.
fn unanswered(asked: OptionalPrices, slices: &[Slice]) -> Vec<(&'static str, &'static str)> {
    let mut found = OptionalPrices::default();
    for slice in slices {
        found.include(slice.content.kind());
    }
    let mut flags = Vec::new();
    if asked.reserved && !found.reserved && !found.savings_plans {
        flags.push(("--commitments", "Reserved terms or Savings Plans"));
    }
    if asked.dedicated && !found.dedicated {
        flags.push(("--tenancy", "prices of dedicated instances"));
    }
    if asked.hosts && !found.hosts {
        flags.push(("--hosts", "prices of Dedicated Hosts"));
    }
    flags
}
