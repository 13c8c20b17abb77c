//! The one table of filters.
//!
//! Flags, batch keys, the library's names, the help and the manual's table all follow from it.

use super::columns::Columns;
use super::command::Command::{self, *};
use super::condition::Test;
use super::filter_value::{self, FilterValue, discount, percent, pool, running_node};
use super::quantity::{BARE, Scale, Units, glob};
use super::question::Request;
use super::sort::Sort;
use crate::error::Result;
use crate::model::words::choose_variant;
use crate::model::{
    Attribute, Commitment, Currency, Moment, Money, QUOTAS, RegionChoice, parse_duration,
};

pub struct Filter {
    pub name: &'static str,
    pub short: Option<char>,
    pub takes: Takes,
    /// Those that act on it. Any other refuses it.
    pub commands: Commands,
    help: &'static str,
    /// What the manual adds to the help. A name in braces is another filter.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the manual"))]
    pub details: &'static str,
    choices: Option<fn() -> Vec<&'static str>>,
    effect: Effect,
}

/// The text is the value's name in the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    One(&'static str),
    /// Comma-separated or repeated.
    List(&'static str),
    /// Repeated only, since a value may hold commas.
    Several(&'static str),
}

enum Effect {
    Switch(fn(&mut Request) -> &mut bool),
    Range(Attribute, Units),
    Words(Attribute),
    Custom(fn(&mut FilterValue) -> Result<()>),
}

use Takes::{List, One, Several};

type Commands = &'static [Command];

/// The commands that print a ranked list.
const LISTS: Commands = &[Select, SelectFiles, Browse];
const LISTS_AND_PLANS: Commands = &[Select, SelectFiles, Browse, Plan];
/// The commands that choose among offers.
const SEARCHES: Commands = &[Select, SelectFiles, Browse, Cost, Suggest, Plan];
const ALL: Commands = &[Select, SelectFiles, Browse, Cost, Suggest, Plan, ExportKip];

const RANGE: Takes = One("RANGE");
pub const FILE: Takes = One("FILE");

const fn filter(name: &'static str, commands: Commands, takes: Takes, effect: Effect) -> Filter {
    Filter {
        name,
        short: None,
        takes,
        commands,
        help: "",
        details: "",
        choices: None,
        effect,
    }
}

const fn switch(
    name: &'static str,
    commands: Commands,
    field: fn(&mut Request) -> &mut bool,
) -> Filter {
    filter(name, commands, Takes::Nothing, Effect::Switch(field))
}

const fn range(
    name: &'static str,
    commands: Commands,
    attribute: Attribute,
    units: Units,
) -> Filter {
    filter(name, commands, RANGE, Effect::Range(attribute, units))
}

const fn words(name: &'static str, commands: Commands, attribute: Attribute) -> Filter {
    filter(name, commands, List("LIST"), Effect::Words(attribute))
}

const fn custom(
    name: &'static str,
    commands: Commands,
    takes: Takes,
    apply: fn(&mut FilterValue) -> Result<()>,
) -> Filter {
    filter(name, commands, takes, Effect::Custom(apply))
}

/// A filter whose value goes into one field of the request.
macro_rules! field {
    ($name:literal, $commands:expr, $takes:expr, $part:ident.$field:ident = |$it:ident| $value:expr) => {
        custom($name, $commands, $takes, |$it| {
            $it.request.$part.$field = $value;
            Ok(())
        })
    };
}

impl Filter {
    const fn says(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    const fn details(self, details: &'static str) -> Self {
        Self { details, ..self }
    }

    const fn short(self, letter: char) -> Self {
        Self {
            short: Some(letter),
            ..self
        }
    }

    const fn choices(self, choices: fn() -> Vec<&'static str>) -> Self {
        Self {
            choices: Some(choices),
            ..self
        }
    }

    /// A name in braces is another filter.
    pub fn help(&self) -> String {
        match self.choices {
            Some(choices) => format!("{}: {}", self.help, choices().join(", ")),
            None => self.help.into(),
        }
    }

    pub(super) fn apply(&self, it: &mut FilterValue) -> Result<()> {
        match self.effect {
            Effect::Switch(field) => {
                *field(it.request) |= it.is_on()?;
                Ok(())
            }
            Effect::Range(attribute, units) => {
                let bounds = Scale::Units(units).range(it.given, false)?;
                it.require(Test::Between(attribute, bounds))
            }
            Effect::Words(attribute) => it.require(Test::OneOf(attribute, it.words())),
            Effect::Custom(apply) => apply(it),
        }
    }
}

fn feature_names() -> Vec<&'static str> {
    filter_value::features()
        .into_iter()
        .map(|(name, _)| name)
        .collect()
}

/// The filters under their headings. They are applied, and so explained, in this order.
pub static FILTERS: &[(&str, &[Filter])] = &[
    ("Size", SIZE),
    ("Place", PLACE),
    ("Hardware", HARDWARE),
    ("Price", PRICE),
    ("Answer", ANSWER),
];

const SIZE: &[Filter] = &[
    custom("cpu", SEARCHES, RANGE, |it| it.cpu())
        .short('c')
        .says("vCPUs, as a Kubernetes quantity: 500m, 2")
        .details("The lower bound is also the steady load"),
    custom("memory", SEARCHES, RANGE, |it| it.memory())
        .short('m')
        .says("GiB, or a quantity: 4, 4GiB, 512Mi")
        .details("`GB` is GiB too; `4G` is a Kubernetes quantity"),
    custom("gpus", SEARCHES, RANGE, |it| it.count_of(Attribute::Gpus))
        .says("Whole GPUs; 0 means none; 0.125 admits shared ones"),
    switch("exact", LISTS_AND_PLANS, |request| {
        &mut request.need.is_exact
    })
    .says("Bare {cpu}, {memory} and {gpus} mean exactly that")
    .details("So does the size from {like}"),
    switch("flexible", LISTS, |request| &mut request.need.is_flexible)
        .says("A set of C, M and R types of one size, for a group or a NodePool"),
    switch(
        "allocatable",
        &[Select, SelectFiles, Browse, Cost, Plan],
        |request| &mut request.need.is_allocatable,
    )
    .says("Fit {cpu} and {memory} to what a Kubernetes node leaves for pods"),
    field!(
        "like",
        LISTS_AND_PLANS,
        One("TYPE"),
        need.like = |it| Some(it.text().to_lowercase())
    )
    .says("Start from this type's size and architecture")
    .details("Other filters override its parts. A burstable type's load is its baseline"),
    field!(
        "rules",
        &[Select, SelectFiles, Browse, Cost, Suggest],
        One("NAME"),
        need.rules = |it| choose_variant("rules", &it.text())?
    )
    .says("How a pod is sized: kip, or kubernetes for the scheduler's rule [default: kip]")
    .details("`kubernetes` implies {allocatable}"),
    field!(
        "default-type",
        &[SelectFiles, Cost, Suggest],
        One("TYPE"),
        need.default_type = |it| Some(it.text().to_lowercase())
    )
    .says("KIP's type for a pod that asks for no resources [default: t3.nano]"),
];

const PLACE: &[Filter] = &[
    field!(
        "region",
        ALL,
        List("LIST"),
        need.regions = |it| it.each(RegionChoice::spell)?
    )
    .short('r')
    .says(
        "eu-west-1, ireland, 'eu-*' or all \
             [default: the zones', AWS_REGION, the profile's, us-east-1]",
    ),
    custom("zones", ALL, List("LIST"), |it| it.zones())
        .short('z')
        .says("Zone ids or names, or all; the type must be offered in every one"),
    switch("any-zone", LISTS, |request| {
        &mut request.need.takes_any_zone
    })
    .says("One of {zones} is enough"),
    field!(
        "unavailable",
        SEARCHES,
        List("TYPE[:ZONE[:CAPACITY]]"),
        need.unavailable = |it| it.each(pool)?
    )
    .says("Pools that just failed to launch; * is a wildcard"),
    custom("quota", ALL, List("LIST"), |it| it.quotas())
        .says("Only these vCPU quota classes")
        .choices(|| QUOTAS.to_vec())
        .details("A new account may launch only `standard`"),
];

const HARDWARE: &[Filter] = &[
    custom("arch", ALL, List("LIST"), |it| it.arch())
        .says("amd64 (x86_64) or arm64 (aarch64) [default: any]")
        .details("Macs are `x86_64_mac` and `arm64_mac`"),
    custom("clock", SEARCHES, RANGE, |it| it.clock())
        .says("Sustained clock speed: 3.1 (GHz), 3100MHz"),
    words("cpu-maker", SEARCHES, Attribute::CpuMaker).says("intel, amd, aws or apple"),
    custom("processor", SEARCHES, List("GLOBS"), |it| {
        it.require(Test::Matches(Attribute::Processor, it.words()))
    })
    .says("graviton4, ice-lake, genoa, 'graviton*', ...")
    .details("A family that spans processors passes only a pattern that covers its whole name"),
    range("cores", SEARCHES, Attribute::Cores, BARE).says("Physical cores"),
    custom("memory-per-cpu", SEARCHES, RANGE, |it| it.memory_per_cpu()).says("GiB per vCPU"),
    range("generation", SEARCHES, Attribute::Generation, BARE)
        .says("The digit in the family's name"),
    words("gpu-model", SEARCHES, Attribute::GpuModel).says("t4, l4, a10g, h100, rtx-pro-6000, ..."),
    words("gpu-maker", SEARCHES, Attribute::GpuMaker).says("nvidia, ..."),
    custom("gpu-memory", SEARCHES, RANGE, |it| {
        it.gpu_memory(Attribute::GpuMemoryGb, Attribute::GpuMemoryMib)
    })
    .says("Per card: advertised GB (24), or GiB or MiB as the API reports")
    .details("An L4 is sold as 24 GB and reports 22,888 MiB"),
    custom("gpu-memory-total", SEARCHES, RANGE, |it| {
        it.gpu_memory(Attribute::GpuMemoryTotalGb, Attribute::GpuMemoryTotalMib)
    })
    .says("As {gpu-memory}, over all cards"),
    custom("accelerators", SEARCHES, RANGE, |it| {
        it.count_of(Attribute::Accelerators)
    })
    .says("Chips that are no GPUs; 0 means none"),
    custom("accelerator", SEARCHES, List("NAME"), |it| {
        it.require(Test::Accelerator(it.words()))
    })
    .says("inferentia, trainium2, fpga, ..."),
    range(
        "network",
        SEARCHES,
        Attribute::NetworkGbps,
        &[("", 1.0), ("Gbps", 1.0), ("Mbps", 0.001)],
    )
    .says("Baseline network bandwidth in Gbps")
    .details("Not the \"up to\" figure"),
    range("interfaces", SEARCHES, Attribute::NetworkInterfaces, BARE)
        .says("Network interfaces, over all cards"),
    range(
        "ebs-bandwidth",
        SEARCHES,
        Attribute::EbsBaselineMbps,
        &[("", 1.0), ("Mbps", 1.0), ("Gbps", 1000.0)],
    )
    .says("Baseline EBS bandwidth in Mbps"),
    range(
        "ebs-iops",
        SEARCHES,
        Attribute::EbsBaselineIops,
        &[("", 1.0), ("k", 1000.0)],
    )
    .says("Baseline EBS IOPS"),
    range(
        "ebs-throughput",
        SEARCHES,
        Attribute::EbsBaselineThroughputMbs,
        BARE,
    )
    .says("Baseline EBS throughput in MB/s"),
    range(
        "local-storage",
        SEARCHES,
        Attribute::LocalStorageGb,
        &[("", 1.0), ("GB", 1.0), ("TB", 1000.0)],
    )
    .says("Instance storage in GB"),
    words("disk-type", SEARCHES, Attribute::LocalStorageType).says("Instance storage: ssd or hdd"),
    words("hypervisor", SEARCHES, Attribute::Hypervisor)
        .says("nitro or xen")
        .details("Metal has none"),
    range("pods", SEARCHES, Attribute::MaxPods, BARE).says("Pods that a node holds"),
    switch("prefix-delegation", SEARCHES, |request| {
        &mut request.need.has_prefix_delegation
    })
    .says("Count {pods} as with IP prefixes")
    .details("Nitro only; at most 110, or 250 above 30 vCPUs"),
    custom("with", SEARCHES, List("LIST"), |it| it.features(true))
        .says("Features to require")
        .choices(feature_names)
        .details("The generations are AWS's flag, which calls m5 and m6i previous"),
    custom("without", ALL, List("LIST"), |it| it.features(false)).says("Features to rule out"),
    custom("include", ALL, List("GLOBS"), |it| it.include())
        .says("Only these names: 'c5*', '*.xlarge'")
        .details("A type that is named in full and is no match gets its reason"),
    custom("exclude", ALL, List("GLOBS"), |it| {
        it.require(Test::Exclude(it.each(glob)?))
    })
    .says("Not these names"),
    custom("where", SEARCHES, Several("SQL"), |it| it.sql_conditions())
        .says("One more condition, on the columns of instance_types"),
];

const PRICE: &[Filter] = &[
    custom("capacity", SEARCHES, One("KIND"), |it| it.capacity())
        .says("on-demand, spot or any [default: on-demand]")
        .details("Spot needs a spot price, and over several zones ranks by the dearest"),
    field!(
        "credits",
        SEARCHES,
        One("MODE"),
        pricing.credits = |it| Some(choose_variant("credit mode", &it.text())?)
    )
    .says(
        "Burstable types: unlimited (pay for the CPU asked for), baseline (it must cover it) \
             or ignore [default: unlimited]",
    )
    .details("An unknown baseline counts as zero"),
    field!(
        "commitment",
        ALL,
        One("KIND:TERM[:PAYMENT]"),
        pricing.commitment = |it| Some(Commitment::parse(&it.text())?)
    )
    .says(
        "Cost on-demand offers by a plan: compute, ec2, standard or convertible; 1yr or 3yr; \
             no-upfront, partial-upfront or all-upfront",
    )
    .details("A type without that rate stays at on-demand; {discount} applies only to those"),
    custom("os", SEARCHES, One("NAME"), |it| it.os())
        .says("linux, windows, rhel, suse, ubuntu-pro, windows-sql-std, ... [default: linux]")
        .details(
            "Also `rhel-ha`. It, `linux`, `windows` and `rhel` take `-sql-web`, \
                  `-sql-std` or `-sql-ent`",
        ),
    custom("tenancy", SEARCHES, One("KIND"), |it| it.tenancy())
        .says("shared or dedicated [default: shared]"),
    field!(
        "currency",
        SEARCHES,
        One("CODE"),
        pricing.currency = |it| Some(Currency::parse(&it.text())?)
    )
    .says("Rank only the prices in this currency"),
    field!(
        "max-price",
        LISTS_AND_PLANS,
        One("N"),
        pricing.max_price = |it| Some(Money::parse(&it.text())?)
    )
    .says("At most this cost an hour"),
    field!(
        "max-interruption",
        SEARCHES,
        One("PERCENT"),
        need.max_interruption_percent = |it| Some(percent(&it.text())?)
    )
    .says("At most this spot interruption band")
    .details("Types without a band are dropped, and counted"),
    field!(
        "discount",
        ALL,
        List("GLOB=PERCENT"),
        pricing.discounts = |it| it.each(discount)?
    )
    .says("Your discount on on-demand prices; the last match wins"),
    field!(
        "replace",
        LISTS,
        One("TYPE[:CAPACITY]"),
        pricing.replace = |it| Some(running_node(&it.text())?)
    )
    .says("Only what is cheaper than this running node")
    .details("With no size and no {like}, a match loses nothing of it"),
    field!(
        "as-of",
        SEARCHES,
        One("DATE"),
        pricing.as_of = |it| Some(Moment::parse(&it.text())?.latest())
    )
    .says("Rank by the prices of that day"),
    field!(
        "max-age",
        ALL,
        One("AGE"),
        pricing.max_age = |it| Some(parse_duration(&it.text(), "d")?)
    )
    .says("Fail if the prices are older than this: 7d, 12h")
    .details("It judges the listed matches, and the bands that {max-interruption} reads"),
];

const ANSWER: &[Filter] = &[
    field!(
        "sort",
        LISTS,
        One("KEY"),
        listing.sort = |it| Sort::parse(&it.text())?
    )
    .says("The order, which KEY:desc reverses [default: cost]. Any column, such as")
    .choices(Sort::key_names)
    .details("Unknown values come last"),
    field!(
        "columns",
        LISTS,
        List("LIST"),
        listing.columns = |it| Columns::parse(&it.words())?
    )
    .says("Keys of a match or columns of instance_types to show; +NAME adds to the usual ones")
    .details("CSV and JSON only ever gain columns"),
    field!("scores", LISTS, FILE, listing.scores = |it| it.scores())
        .says("Your benchmark: a CSV of instance_type, and score or score_per_vcpu")
        .details(
            "A name or a glob; the last match wins. `cost-per-score` puts types without one last",
        ),
    field!(
        "limit",
        LISTS,
        One("N"),
        listing.limit = |it| Some(it.row_count()?)
    )
    .says("Rows to show; 0 is all [default: 10, or all of a set]"),
    switch("include-unpriced", LISTS, |request| {
        &mut request.listing.includes_unpriced
    })
    .says("Also list types without a price: last, and smallest first"),
    switch("include-unconfirmed", ALL, |request| {
        &mut request.need.admits_unconfirmed
    })
    .says("Also rank types that are not known to be offered"),
    field!(
        "why",
        LISTS,
        One("TYPE"),
        listing.why = |it| Some(it.text().to_lowercase())
    )
    .says("Say why this type lost, or what ruled it out"),
    switch(
        "strict",
        &[Select, SelectFiles, Cost, Suggest, Plan],
        |request| &mut request.listing.is_strict,
    )
    .says("Fail on any shortfall, such as a named type that is ruled out"),
    switch("quiet", SEARCHES, |request| &mut request.listing.is_quiet)
        .short('q')
        .says("No notes, and none of the work that only notes need"),
];
