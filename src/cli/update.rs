//! `update`: fetch from AWS, then write whatever arrived whole.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::context::{Context, Exit, FLAGS};
use super::writing::{OptionalArgs, WriteArgs};
use crate::catalog::Store;
use crate::error::{At, Error, Result, bail};
use crate::ingest::fetch::{
    self, Detour, Harvest, Milestone, Mirror, Progress, UpdateSource, Wishlist,
};
use crate::model::{OptionalPrices, Os, Region, RegionChoice, Slice, parse_duration};
use crate::output::clean;
use crate::update::ingestion;

const EXAMPLES: &str = "\
Examples:
  ec2db update
  ec2db update --region all --profile billing
  ec2db update -r eu-west-1,eu-west-2 --os linux,windows --only prices,spot
  ec2db update --commitments --hosts
  ec2db update --no-credentials --dry-run

Without credentials it reads AWS's public price list and spot feeds, and skips the rest.
Once a region has commitments, dedicated prices or hosts, updates keep them fresh.
It exits with 3 if some sources loaded and others failed.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Regions: codes, names, 'eu-*' or all. The last two choose among the enabled ones, or
    /// without credentials those in the catalog [default: as for select]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    /// Systems to price: linux, windows, rhel, suse, rhel-ha, ubuntu-pro; with SQL Server,
    /// windows-sql-std and the like
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "linux"
    )]
    os: Vec<String>,
    /// Only these sources: zones, types, offerings, prices, credits, spot, spot-feed, spot-advisor
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Vec<String>,
    /// The AWS profile to use
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Read the public files even if there are credentials
    #[arg(long, conflicts_with = "profile")]
    no_credentials: bool,
    /// Where to ask the Pricing API [default: us-east-1, or the partition's own]
    #[arg(long, value_name = "REGION")]
    pricing_region: Option<String>,
    /// A mirror: replaces the scheme and host of the public price list and spot feeds
    #[arg(
        long,
        value_name = "URL",
        env = "EC2DB_PRICE_LIST_URL",
        hide_env_values = true
    )]
    price_list_url: Option<String>,
    /// How long to wait for one reply
    #[arg(long, value_name = "DURATION", default_value = "15s")]
    timeout: String,
    #[command(flatten)]
    optional: OptionalArgs,
    #[command(flatten)]
    write: WriteArgs,
}

impl Args {
    fn wishlist(&self, context: &Context) -> Result<Wishlist> {
        let default_region = context.default_region_of(self.profile.as_deref());
        let (mut regions, mut patterns) = (BTreeSet::new(), Vec::new());
        for text in &self.region {
            match RegionChoice::parse(text).at("--region")? {
                RegionChoice::Code(code) => {
                    regions.insert(Region::parse(&code).at("--region")?);
                }
                RegionChoice::Pattern(pattern) => patterns.push(pattern),
            }
        }
        if self.region.is_empty() {
            regions.insert(Region::parse(&default_region).at("the default AWS region")?);
        }
        let systems: Result<BTreeSet<_>> = self.os.iter().map(|os| Os::parse(os)).collect();
        let only: Result<_> = self.only.iter().map(|it| UpdateSource::parse(it)).collect();
        let pricing_region = self.pricing_region.as_deref().map(Region::typed);
        let timeout = parse_duration(&self.timeout, "s").at("--timeout")?;
        if timeout.is_zero() || timeout > Duration::from_hours(24) {
            bail!("--timeout: it must be more than 0 and at most a day");
        }
        let mirror = self.price_list_url.as_deref().filter(|url| !url.is_empty());
        Ok(Wishlist {
            regions,
            patterns,
            default_region,
            systems: systems.at("--os")?.into_iter().collect(),
            optional: self.optional.prices()?,
            optional_by_region: BTreeMap::new(),
            only: only.at("--only")?,
            use_credentials: !self.no_credentials,
            profile: self.profile.clone(),
            pricing_region: pricing_region.transpose().at("--pricing-region")?,
            mirror: mirror
                .map(Mirror::parse)
                .transpose()
                .at("--price-list-url")?,
            timeout,
            force: self.write.force,
        })
    }

    /// What the write will start from. Opening it now refuses a wrong file before a long download.
    fn current_catalog(&self, context: &Context) -> Result<Option<Store>> {
        let path = context.catalog_path()?;
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => bail!(
                "{}: this is a folder; name the catalog file",
                path.display()
            ),
            Ok(metadata) if metadata.len() > 0 => Store::open(&path).map(Some),
            _ if self.write.empty => Ok(None),
            _ => Store::baked_in().map(Some),
        }
    }
}

/// Refuses an `--only` that rules out what another flag asks for.
fn check_sources(wishlist: &Wishlist) -> Result<()> {
    let only = &wishlist.only;
    let lacks_prices = !only.is_empty() && !only.contains(&UpdateSource::Prices);
    if lacks_prices && wishlist.optional != OptionalPrices::default() {
        bail!("--only: commitments, dedicated prices and hosts come with `prices`; add that");
    }
    if only.iter().any(|source| source.is_spot()) && wishlist.spot_systems().is_empty() {
        bail!("--only: there is spot data for linux, windows, rhel and suse; add one to --os");
    }
    Ok(())
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let mut wishlist = args.wishlist(context)?;
    check_sources(&wishlist)?;
    let store = args.current_catalog(context)?;
    if let Some(store) = &store {
        wishlist.keep_fresh(store)?;
    }
    // No lock is held while fetching, so a slow download delays no other writer.
    let Harvest {
        mut slices,
        extras,
        remarks,
        missed_extras,
        mut failures,
        is_partly_current,
    } = fetch::fetch(&wishlist, store.as_ref(), &Spinners::new(context))?;
    drop(store);
    for remark in remarks {
        context.note(ingestion::remark(&remark, FLAGS));
    }
    let go_on_without = |error: Error| {
        context.note(
            error
                .advising("the update goes on without it")
                .worded(FLAGS),
        );
    };
    missed_extras.into_iter().for_each(go_on_without);

    let optional: BTreeSet<String> = extras.iter().map(|slice| slice.origin.clone()).collect();
    slices.extend(extras);
    let refused = |slice: &Slice, error| {
        match optional.contains(&slice.origin) {
            true => go_on_without(error),
            false => failures.push(error),
        }
        Ok(())
    };
    let landed = if slices.is_empty() {
        Ok(0)
    } else {
        args.write.write(context, slices, refused)
    };
    failures.iter().for_each(|failure| context.error(failure));
    let landed = landed?;
    match (failures.is_empty(), landed > 0 || is_partly_current) {
        (true, _) if landed == 0 => log("nothing to write"),
        (true, _) => {}
        (false, true) => {
            log("updated in part; what failed is as it was");
            return Ok(Exit::Partial);
        }
        (false, false) => bail!("nothing was updated"),
    }
    Ok(Exit::Done)
}

fn log(line: &str) {
    // There is nowhere left to report that standard error is closed.
    writeln!(io::stderr(), "{}", clean(line)).ok();
}

/// A spinner for each subject on a terminal, and plain lines elsewhere.
struct Spinners<'a> {
    context: &'a Context,
    screen: MultiProgress,
    running: Mutex<HashMap<String, ProgressBar>>,
}

impl<'a> Spinners<'a> {
    fn new(context: &'a Context) -> Self {
        Self {
            context,
            screen: MultiProgress::new(),
            running: Mutex::default(),
        }
    }

    fn spinner(&self, subject: &str) -> Option<ProgressBar> {
        let start = || {
            let style = ProgressStyle::with_template("{spinner} {prefix}: {wide_msg}");
            let spinner = self
                .screen
                .add(ProgressBar::new_spinner().with_prefix(subject.to_string()));
            spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            spinner.enable_steady_tick(Duration::from_millis(120));
            spinner
        };
        let mut running = self
            .running
            .lock()
            .ok()
            .filter(|_| !self.screen.is_hidden())?;
        Some(running.entry(subject.into()).or_insert_with(start).clone())
    }
}

impl Progress for Spinners<'_> {
    fn reporter(&self, subject: &str) -> Box<dyn Fn(Milestone)> {
        let spinner = self.spinner(subject);
        Box::new(move |milestone| {
            if let Some(spinner) = &spinner {
                spinner.set_message(ingestion::milestone(&milestone));
            }
        })
    }

    fn step(&self, subject: &str, milestone: Milestone) {
        let text = &ingestion::milestone(&milestone);
        match self.spinner(subject) {
            Some(spinner) => spinner.set_message(clean(text).to_string()),
            None => log(&format!("{subject}: {text}")),
        }
    }

    fn finish(&self, subject: &str, milestone: Milestone) {
        let text = &ingestion::milestone(&milestone);
        if let Some(spinner) = self
            .running
            .lock()
            .ok()
            .and_then(|mut running| running.remove(subject))
        {
            spinner.finish_and_clear();
            self.screen.remove(&spinner);
        }
        self.screen.suspend(|| log(&format!("{subject}: {text}")));
    }

    fn notice(&self, detour: Detour) {
        let text = ingestion::detour(&detour, FLAGS);
        self.screen.suspend(|| self.context.note(text));
    }
}

impl Drop for Spinners<'_> {
    fn drop(&mut self) {
        self.running
            .get_mut()
            .into_iter()
            .flat_map(|running| running.values())
            .for_each(ProgressBar::finish_and_clear);
    }
}
