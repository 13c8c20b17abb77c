//! `ec2db update`

use super::context::Context;
use super::writing::WriteArgs;
use crate::error::{At, Result, bail};
use crate::library::{UpdateOptions, UpdateSource};
use crate::model::{Os, parse_duration};
use crate::output::Report;

const EXAMPLES: &str = "\
Examples:
  ec2db update
  ec2db update --region all --profile billing
  ec2db update -r eu-west-1,eu-west-2 --os linux,windows --only prices,spot
  ec2db update --commitments --hosts
  ec2db update --from https://example.com/catalog.sqlite
  ec2db update --no-credentials --dry-run

Without credentials it reads AWS's public price list and spot feeds, and skips the rest.
Once a region has commitments, dedicated prices or hosts, updates keep them fresh.
It exits with 3 if some sources loaded and others failed.";

/// The flags that say what to ask AWS for.
const OF_AWS: [&str; 9] = [
    "region",
    "os",
    "only",
    "profile",
    "no_credentials",
    "pricing_region",
    "commitments",
    "tenancy",
    "hosts",
];

const MIRROR_VARIABLE: &str = "EC2DB_PRICE_LIST_URL";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Take the data of a published catalog, and ask AWS for nothing
    #[arg(long, value_name = "URL|FILE", conflicts_with_all = OF_AWS)]
    from: Option<String>,
    /// Regions: codes, names, 'eu-*' or all. The last two choose among the enabled ones, or
    /// without credentials those in the catalog [default: as for select]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',')]
    region: Vec<String>,
    /// Systems to price: linux, windows, rhel, suse, rhel-ha, ubuntu-pro; with SQL Server,
    /// windows-sql-std and the like [default: linux]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = Os::parse)]
    os: Vec<Os>,
    /// Only these sources: zones, types, offerings, prices, credits, spot, spot-feed, spot-advisor
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = UpdateSource::parse)]
    only: Vec<UpdateSource>,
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
        env = MIRROR_VARIABLE,
        hide_env_values = true
    )]
    price_list_url: Option<String>,
    /// How long to wait for one reply
    #[arg(long, value_name = "DURATION", default_value = "15s")]
    timeout: String,
    #[command(flatten)]
    write: WriteArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Report<'static>> {
    let timeout = parse_duration(&args.timeout, "s").at_setting("timeout")?;
    if let Some(source) = &args.from {
        // The variable may well be set for other runs, so only the flag is refused.
        if args.price_list_url != std::env::var(MIRROR_VARIABLE).ok() {
            bail!("--from reads no price list; leave out --price-list-url");
        }
        return args
            .write
            .run(context, |writer| writer.update_from(source, timeout));
    }
    let options = UpdateOptions {
        regions: args.region,
        default_region: context.default_region_of(args.profile.as_deref()),
        os: args.os,
        only: args.only,
        extra: args.write.extra_prices(),
        profile: args.profile,
        no_credentials: args.no_credentials,
        pricing_region: args.pricing_region,
        price_list_url: args.price_list_url.filter(|url| !url.is_empty()),
        timeout,
    };
    args.write.run(context, |writer| writer.update(&options))
}
