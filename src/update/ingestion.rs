//! The wording of what `import` and `update` report.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use indicatif::HumanBytes;

use crate::catalog::{Change, Outcome};
use crate::error::Spelling;
use crate::ingest::fetch::{Detour, Milestone, NoApi};
use crate::ingest::{PricedItem, Skip, SourceRemark};
use crate::model::words::{count, quoted, some_of};
use crate::model::{Region, Slice, SourceKind, TypeName};

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

pub fn remark(remark: &SourceRemark, spelling: Spelling) -> String {
    match remark {
        SourceRemark::OwnDate => format!(
            "it carries its own date, so {} does not apply",
            spelling.of("date")
        ),
        SourceRemark::FutureDate(at) => {
            format!("{at} is in the future, so these rows will outrank updates until then")
        }
        SourceRemark::UnknownRegion { region, meant } => format!(
            "{region} is no region that ec2db knows, but is loaded; did you mean '{meant}'?"
        ),
        SourceRemark::OnePage => {
            "it has a NextToken, so it is one page of several; import all pages in one run".into()
        }
        SourceRemark::TrimmedTypes(types) => format!(
            "it describes {} only in part; GPUs, disks and whatever else it leaves out stay \
             as they were, or unknown",
            count(*types, "type")
        ),
        SourceRemark::UnreadColumns { unread, known } => format!(
            "these columns are not read: {}; the headings it takes are {}",
            some_of(unread),
            known.join(", ")
        ),
        SourceRemark::AssumedCurrency(region) => format!(
            "prices for {region} name no currency and are taken as {}",
            region.currency()
        ),
        SourceRemark::AssumedTenancy => {
            "it has no tenancy column, so its prices are taken for shared instances".into()
        }
        SourceRemark::SkusDisagree {
            item,
            os,
            region,
            quotes,
        } => {
            let item = match item {
                PricedItem::Instance(name) => name.to_string(),
                PricedItem::Host(family) => format!("the {family} host"),
                PricedItem::Credits(family) => format!("{family} CPU credits"),
            };
            let quotes = quotes
                .iter()
                .map(|it| format!("{} {} ({})", it.amount, it.currency, it.sku));
            format!(
                "SKUs disagree on {item} ({os}) in {region}: {}; \
                 none is loaded, and any earlier price stays",
                joined(quotes)
            )
        }
        SourceRemark::RatesDisagree(region, os, names) => format!(
            "it gives a commitment two rates for {} ({os}) in {region}; \
             neither is loaded, and any earlier rate stays",
            some_of(names.iter().map(TypeName::as_str))
        ),
        SourceRemark::HalfTerms(region, os, names) => format!(
            "a Reserved term of {} ({os}) in {region} lacks its hourly rate or its upfront fee; \
             it is not loaded, and any earlier rate stays",
            some_of(names.iter().map(TypeName::as_str))
        ),
        SourceRemark::FeedDisagrees(region, names) => format!(
            "it disagrees with itself on {} in {region}; they stay as they were",
            some_of(names.iter().map(TypeName::as_str))
        ),
        SourceRemark::KipLacksUnusedKey(key) => {
            format!("some rows have no `{key}`, which KIP's selector does not read")
        }
        SourceRemark::KipLacksBaseline => {
            "some rows have no `baseline`; they are not burstable, so it is their `cpu`".into()
        }
        SourceRemark::KipLacksRegions(regions) => format!(
            "it has no priced rows for {}",
            some_of(regions.iter().map(Region::as_str))
        ),
        SourceRemark::NoPricesListed {
            origin,
            kind,
            os,
            region,
        } => {
            let os = os.map(|os| format!("{os} ")).unwrap_or_default();
            format!("{origin} lists no {os}{} in {region}", prices(*kind))
        }
        SourceRemark::NoCreditsListed { origin, region } => {
            format!("{origin} lists no CPU credit prices in {region}")
        }
        SourceRemark::Skipped(reasons) => {
            let total = count(reasons.values().sum::<usize>(), "row");
            let parts = reasons
                .iter()
                .map(|(why, rows)| format!("{rows} {}{}", skip(*why), remedy(*why, spelling)));
            format!("skipped {total}: {}", joined(parts))
        }
    }
}

impl Display for SourceRemark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&remark(self, Spelling::BARE))
    }
}

fn prices(kind: SourceKind) -> &'static str {
    match kind {
        SourceKind::DedicatedPrices => "dedicated prices",
        SourceKind::HostPrices => "prices of Dedicated Hosts",
        SourceKind::ReservedPrices => "Reserved terms",
        SourceKind::DedicatedReservedPrices => "dedicated Reserved terms",
        SourceKind::SavingsPlanPrices => "Savings Plan rates",
        SourceKind::DedicatedSavingsPlanPrices => "dedicated Savings Plan rates",
        _ => "prices",
    }
}

/// The setting that would have loaded a skipped row.
fn remedy(reason: Skip, spelling: Spelling) -> String {
    let setting = match reason {
        Skip::Dedicated => "tenancy",
        Skip::Host => "hosts",
        Skip::Reserved => "commitments",
        _ => return String::new(),
    };
    format!(" (see {})", spelling.of(setting))
}

fn skip(reason: Skip) -> &'static str {
    match reason {
        Skip::CapacityBlock => "for a Capacity Block",
        Skip::CapacityReservation => "for a capacity reservation",
        Skip::Dedicated => "for dedicated tenancy",
        Skip::EdgeZone => "for a Local or Wavelength Zone",
        Skip::Host => "for a Dedicated Host",
        Skip::HostReservation => "for a commitment on a Dedicated Host",
        Skip::OnHost => "for an instance on a Dedicated Host",
        Skip::UnknownTerm => "for a commitment of an unknown kind, length or payment",
        Skip::NoPrice => "with an empty or zero price",
        Skip::NoRegion => "for a place that is no region",
        Skip::NotAnInstance => "for products other than instances",
        Skip::NotHourly => "not billed by the hour",
        Skip::OtherOperation => "with a licence or a Capacity Block in their operation",
        Skip::OtherOs => "for another operating system",
        Skip::Outpost => "for an Outpost",
        Skip::OwnLicence => "for a licence of your own",
        Skip::Repeated => "that repeat another",
        Skip::Reserved => "for reserved terms",
        Skip::Software => "with preinstalled software",
    }
}

pub fn milestone(milestone: &Milestone) -> String {
    match milestone {
        Milestone::Downloading { url } => format!("downloading {url}"),
        Milestone::Downloaded { bytes, total } => match total {
            Some(total) => format!(
                "downloaded {} of {}",
                HumanBytes(*bytes),
                HumanBytes(*total)
            ),
            None => format!("downloaded {}", HumanBytes(*bytes)),
        },
        Milestone::Retrying => "the download failed; trying again".into(),
        Milestone::FileRead => "read".into(),
        Milestone::FileUnavailable => "unavailable".into(),
        Milestone::PricesRead => "read the price list".into(),
        Milestone::PricesFailed => "the price list failed".into(),
        Milestone::PricesCurrent => "the catalog already has the latest price list".into(),
        Milestone::ApiCall(all) => format!("fetching {}", joined(all.iter().map(|it| it.name()))),
        Milestone::PagesRead(pages) => format!("read {}", count(*pages, "page")),
        Milestone::Listed(all) if all.is_empty() => "fetched nothing".into(),
        Milestone::Listed(all) => format!("fetched {}", joined(all.iter().map(|it| it.name()))),
    }
}

pub fn detour(detour: &Detour, spelling: Spelling) -> String {
    match detour {
        Detour::Everything(why) => format!(
            "{}: reading AWS's public files; \
             skipped zones, types, offerings and spot prices by zone",
            no_api(why, spelling)
        ),
        Detour::Named(why) => format!("{}: reading AWS's public files only", no_api(why, spelling)),
        Detour::Spot(why) => format!(
            "{}: spot prices come from AWS's public feed, by region and not by zone",
            no_api(why, spelling)
        ),
        Detour::PricingDenied(regions) => format!(
            "pricing:GetProducts is denied, so the prices of {} come from AWS's public price \
             list; allow that IAM action to spare the download",
            some_of(regions.iter().map(Region::as_str))
        ),
    }
}

fn no_api(reason: &NoApi, spelling: Spelling) -> String {
    match reason {
        NoApi::Declined => format!("{} is set", spelling.of("no-credentials")),
        NoApi::NotBuilt => "this build, without the `aws` feature, cannot use credentials".into(),
        NoApi::NoCredentials(None) => "no AWS credentials were found".into(),
        NoApi::NoCredentials(Some((variable, profile))) => {
            format!("no AWS credentials were found ({variable} is '{profile}')")
        }
        NoApi::SocksProxy(variable) => format!(
            "the AWS SDK cannot use the SOCKS proxy in {variable} \
             (it takes an HTTP proxy in HTTPS_PROXY)"
        ),
    }
}

/// What all slices of one kind came to.
#[derive(Default)]
struct KindTotal<'a> {
    rows: usize,
    regions: BTreeSet<&'a Region>,
    changes: BTreeMap<Change, usize>,
}

/// One line for each kind of data.
pub fn summary(applied: &[(Slice, Outcome)]) -> Vec<String> {
    let mut totals = BTreeMap::<SourceKind, KindTotal>::new();
    for (Slice { content, .. }, outcome) in applied {
        let total = totals.entry(content.kind()).or_default();
        total.rows += content.row_count();
        total.regions.extend(content.region());
        for (change, rows) in &outcome.changes {
            *total.changes.entry(*change).or_default() += rows;
        }
    }
    totals
        .iter()
        .map(|(kind, total)| total.line(*kind))
        .collect()
}

impl KindTotal<'_> {
    fn line(&self, kind: SourceKind) -> String {
        let place = match (self.regions.first(), self.regions.len()) {
            (None, _) => String::new(),
            (Some(region), 1) => format!(" in {region}"),
            (_, regions) => format!(" in {regions} regions"),
        };
        let part = |(change, rows): (&Change, _)| format!("{rows} {}", describe(*change));
        let changes = match self.changes.is_empty() {
            true => "no change".into(),
            false => joined(self.changes.iter().map(part)),
        };
        let rows = count(self.rows, "row");
        format!("{}: {rows}{place}; {changes}", kind.as_str())
    }
}

fn describe(change: Change) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Changed => "changed",
        Change::Removed => "removed",
        Change::Archived => "older than the current price, kept as history",
        Change::Ignored => "skipped, as the catalog has newer or fuller data",
    }
}
