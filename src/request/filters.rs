//! The one table of filters.
//!
//! Flags, batch keys, the library's names, the help and the manual's table all follow from it.

use Command::*;
use Takes::{List, One, Several};

use super::condition::Test;
use super::filter_value::{FilterValue, discount, features, percent, pool, running_node};
use super::listing::{Columns, Sort};
use super::quantity::{BARE, Units, glob};
use crate::error::{Result, invalid};
use crate::model::Attribute::*;
use crate::model::words::{choose_variant, quoted};
use crate::model::{Commitment, Currency, Moment, Money, QUOTAS, RegionChoice, parse_duration};

/// A command, or a form of one that acts on other filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// One request from the filters alone, or a line of a batch.
    Select,
    /// The requests in documents.
    SelectFiles,
    Browse,
    Cost,
    /// `cost --suggest`, where filters narrow the suggestions.
    Suggest,
    Plan,
    ExportKip,
}

impl Command {
    /// Such as "a bill", in "a bill does not take it".
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Select => "a selection without documents",
            Self::SelectFiles => "a selection",
            Self::Browse => "the browser",
            Self::Cost => "a bill",
            Self::Suggest => "a bill with suggestions",
            Self::Plan => "a plan",
            Self::ExportKip => "a KIP export",
        }
    }
}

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
    pub(super) apply: Apply,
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

type Apply = fn(&mut FilterValue) -> Result<()>;
type Commands = &'static [Command];

/// The commands that print a ranked list.
const LISTS: Commands = &[Select, SelectFiles, Browse];
const LISTS_AND_PLANS: Commands = &[Select, SelectFiles, Browse, Plan];
/// The commands that choose among offers.
const SEARCHES: Commands = &[Select, SelectFiles, Browse, Cost, Suggest, Plan];
const ALL: Commands = &[Select, SelectFiles, Browse, Cost, Suggest, Plan, ExportKip];

const RANGE: Takes = One("RANGE");
const LIST: Takes = List("LIST");

const GBPS: Units = &[("", 1.0), ("Gbps", 1.0), ("Mbps", 0.001)];
const MBPS: Units = &[("", 1.0), ("Mbps", 1.0), ("Gbps", 1000.0)];
const IOPS: Units = &[("", 1.0), ("k", 1000.0)];
const GB: Units = &[("", 1.0), ("GB", 1.0), ("TB", 1000.0)];

const fn filter(name: &'static str, commands: Commands, takes: Takes, apply: Apply) -> Filter {
    Filter {
        name,
        short: None,
        takes,
        commands,
        help: "",
        details: "",
        choices: None,
        apply,
    }
}

/// A filter without a value. It cannot turn off what a document has turned on.
macro_rules! switch {
    ($name:literal, $commands:expr, $part:ident.$field:ident) => {
        filter($name, $commands, Takes::Nothing, |it| {
            it.request.$part.$field |= it.is_on()?;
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
    filter("cpu", SEARCHES, RANGE, |it| it.cpu())
        .short('c')
        .says("vCPUs: 2, or 500m for half of one")
        .details("A burstable type pays CPU credits for running the lower bound all the time"),
    filter("memory", SEARCHES, RANGE, |it| it.memory())
        .short('m')
        .says("GiB, or a quantity: 4, 4GiB, 512Mi")
        .details("`GB` is GiB too; `4G` is a Kubernetes quantity"),
    filter("gpus", SEARCHES, RANGE, |it| it.count_of(Gpus))
        .says("Whole GPUs; 0 means none; 0.125 admits shared ones"),
    switch!("exact", LISTS_AND_PLANS, need.is_exact)
        .says("{cpu}, {memory} and {gpus} mean exactly N, not at least N")
        .details("So does the size from {like}"),
    switch!("flexible", LISTS, need.is_flexible)
        .says("A set of C, M and R types of one size, for a group or a NodePool"),
    switch!(
        "allocatable",
        &[Select, SelectFiles, Browse, Cost, Plan],
        need.is_allocatable
    )
    .says("Fit {cpu} and {memory} to what a Kubernetes node leaves for pods"),
    filter("like", LISTS_AND_PLANS, One("TYPE"), |it| {
        it.request.need.like = Some(it.text.to_lowercase());
        Ok(())
    })
    .says("Start from this type's size and architecture")
    .details("Other filters override these"),
    filter(
        "rules",
        &[Select, SelectFiles, Browse, Cost, Suggest],
        One("NAME"),
        |it| {
            it.request.need.rules = choose_variant("rules", it.text)?;
            Ok(())
        },
    )
    .says("How a pod is sized: kip, or kubernetes for the scheduler's rule [default: kip]")
    .details(
        "`kubernetes` implies {allocatable}. In `cost`, `kip` gives each pod a machine of its own",
    ),
    filter(
        "default-type",
        &[SelectFiles, Cost, Suggest],
        One("TYPE"),
        |it| {
            it.request.need.default_type = Some(it.text.to_lowercase());
            Ok(())
        },
    )
    .says("KIP's type for a pod that asks for no resources [default: t3.nano]"),
];

const PLACE: &[Filter] = &[
    filter("region", ALL, LIST, |it| {
        it.request.need.regions = it.each(RegionChoice::spell)?;
        Ok(())
    })
    .short('r')
    .says(
        "eu-west-1, ireland, 'eu-*' or all \
             [default: the zones', AWS_REGION, the profile's, us-east-1]",
    ),
    filter("zones", ALL, LIST, |it| it.zones())
        .short('z')
        .says("Zone ids or names, or all; the type must be offered in every one"),
    switch!("any-zone", LISTS, need.takes_any_zone).says("One of {zones} is enough"),
    filter(
        "unavailable",
        SEARCHES,
        List("TYPE[:ZONE[:CAPACITY]]"),
        |it| {
            it.request.need.unavailable = it.each(pool)?;
            Ok(())
        },
    )
    .says("Leave out what just failed to launch; * is a wildcard"),
    filter("quota", ALL, LIST, |it| it.quotas())
        .says("Only these vCPU quota classes")
        .choices(|| QUOTAS.to_vec())
        .details("A new account may launch only `standard`"),
];

const HARDWARE: &[Filter] = &[
    filter("arch", ALL, LIST, |it| it.arch())
        .says("amd64 (x86_64) or arm64 (aarch64) [default: any]")
        .details("Macs are `x86_64_mac` and `arm64_mac`"),
    filter("clock", SEARCHES, RANGE, |it| it.clock())
        .says("Sustained clock speed: 3.1 (GHz), 3100MHz"),
    filter("cpu-maker", SEARCHES, LIST, |it| it.one_of(CpuMaker)).says("intel, amd, aws or apple"),
    filter("processor", SEARCHES, List("GLOBS"), |it| {
        it.require(Test::Matches(Processor, it.words()))
    })
    .says("graviton4, ice-lake, genoa, 'graviton*', ...")
    .details("A family with several, such as m5, has a name for them all: `xeon-scalable-1-or-2`"),
    filter("cores", SEARCHES, RANGE, |it| it.range(Cores, BARE)).says("Physical cores"),
    filter("memory-per-cpu", SEARCHES, RANGE, |it| it.memory_per_cpu()).says("GiB per vCPU"),
    filter("generation", SEARCHES, RANGE, |it| {
        it.range(Generation, BARE)
    })
    .says("The digit in the family's name"),
    filter("gpu-model", SEARCHES, LIST, |it| it.one_of(GpuModel))
        .says("t4, l4, a10g, h100, rtx-pro-6000, ..."),
    filter("gpu-maker", SEARCHES, LIST, |it| it.one_of(GpuMaker)).says("nvidia, ..."),
    filter("gpu-memory", SEARCHES, RANGE, |it| {
        it.gpu_memory(GpuMemoryGb, GpuMemoryMib)
    })
    .says("Per card: advertised GB (24), or GiB or MiB as the API reports")
    .details("An L4 is sold as 24 GB and reports 22,888 MiB"),
    filter("gpu-memory-total", SEARCHES, RANGE, |it| {
        it.gpu_memory(GpuMemoryTotalGb, GpuMemoryTotalMib)
    })
    .says("As {gpu-memory}, over all cards"),
    filter("accelerators", SEARCHES, RANGE, |it| {
        it.count_of(Accelerators)
    })
    .says("Chips that are no GPUs; 0 means none"),
    filter("accelerator", SEARCHES, List("NAME"), |it| {
        it.require(Test::Accelerator(it.words()))
    })
    .says("inferentia, trainium2, fpga, ..."),
    filter("network", SEARCHES, RANGE, |it| it.range(NetworkGbps, GBPS))
        .says("Baseline network bandwidth in Gbps")
        .details("Not the \"up to\" figure"),
    filter("interfaces", SEARCHES, RANGE, |it| {
        it.range(NetworkInterfaces, BARE)
    })
    .says("Network interfaces, over all cards"),
    filter("ebs-bandwidth", SEARCHES, RANGE, |it| {
        it.range(EbsBaselineMbps, MBPS)
    })
    .says("Baseline EBS bandwidth in Mbps"),
    filter("ebs-iops", SEARCHES, RANGE, |it| {
        it.range(EbsBaselineIops, IOPS)
    })
    .says("Baseline EBS IOPS"),
    filter("ebs-throughput", SEARCHES, RANGE, |it| {
        it.range(EbsBaselineThroughputMbs, BARE)
    })
    .says("Baseline EBS throughput in MB/s"),
    filter("local-storage", SEARCHES, RANGE, |it| {
        it.range(LocalStorageGb, GB)
    })
    .says("Instance storage in GB"),
    filter("disk-type", SEARCHES, LIST, |it| {
        it.one_of(LocalStorageType)
    })
    .says("Instance storage: ssd or hdd"),
    filter("hypervisor", SEARCHES, LIST, |it| it.one_of(Hypervisor))
        .says("nitro or xen")
        .details("Metal has none"),
    filter("pods", SEARCHES, RANGE, |it| it.range(MaxPods, BARE)).says("Pods that a node holds"),
    switch!("prefix-delegation", SEARCHES, need.has_prefix_delegation)
        .says("Count {pods} as with IP prefixes")
        .details("Nitro only; at most 110, or 250 above 30 vCPUs"),
    filter("with", SEARCHES, LIST, |it| it.features(true))
        .says("Features to require")
        .choices(|| features().into_iter().map(|(name, _)| name).collect())
        .details("AWS counts m5 and m6i as previous-generation"),
    filter("without", ALL, LIST, |it| it.features(false)).says("Features to rule out"),
    filter("include", ALL, List("GLOBS"), |it| it.include())
        .says("Only these names: 'c5*', '*.xlarge'")
        .details("A type that is named in full and is no match gets its reason"),
    filter("exclude", ALL, List("GLOBS"), |it| {
        it.require(Test::Exclude(it.each(glob)?))
    })
    .says("Not these names"),
    filter("where", SEARCHES, Several("SQL"), |it| it.sql_conditions())
        .says("One more condition, on the columns of instance_types"),
];

const PRICE: &[Filter] = &[
    filter("capacity", SEARCHES, One("KIND"), |it| it.capacity())
        .says("on-demand, spot or any [default: on-demand]")
        .details("Spot needs a spot price, and over several zones ranks by the highest"),
    filter("credits", SEARCHES, One("MODE"), |it| {
        it.request.pricing.credits = Some(choose_variant("credit mode", it.text)?);
        Ok(())
    })
    .says(
        "Burstable types: unlimited (pay for the CPU asked for), baseline (it must cover it) \
             or ignore [default: unlimited]",
    )
    .details("An unknown baseline counts as zero"),
    filter("commitment", ALL, One("KIND:TERM[:PAYMENT]"), |it| {
        it.request.pricing.commitment = Some(Commitment::parse(it.text)?);
        Ok(())
    })
    .says(
        "Cost on-demand offers by a plan: compute, ec2, standard or convertible; 1yr or 3yr; \
             no-upfront, partial-upfront or all-upfront",
    ),
    filter("os", SEARCHES, One("NAME"), |it| it.os())
        .says("linux, windows, rhel, suse, ubuntu-pro, windows-sql-std, ... [default: linux]")
        .details("See [Licences](#licences-tenancy-and-macs)"),
    filter("tenancy", SEARCHES, One("KIND"), |it| it.tenancy())
        .says("shared or dedicated [default: shared]"),
    filter("currency", SEARCHES, One("CODE"), |it| {
        it.request.pricing.currency = Some(Currency::parse(it.text)?);
        Ok(())
    })
    .says("Rank only the prices in this currency"),
    filter("max-price", LISTS_AND_PLANS, One("N"), |it| {
        it.request.pricing.max_price = Some(Money::parse(it.text)?);
        Ok(())
    })
    .says("At most this cost an hour"),
    filter("max-interruption", SEARCHES, One("PERCENT"), |it| {
        it.request.need.max_interruption_percent = Some(percent(it.text)?);
        Ok(())
    })
    .says("Spot that is interrupted at most this often, by the Spot Advisor")
    .details("Types that it does not rate are left out"),
    filter("discount", ALL, List("GLOB=PERCENT"), |it| {
        it.request.pricing.discounts = it.each(discount)?;
        Ok(())
    })
    .says("Your discount on on-demand prices; the last match wins"),
    filter("replace", LISTS, One("TYPE[:CAPACITY]"), |it| {
        it.request.pricing.replace = Some(running_node(it.text)?);
        Ok(())
    })
    .says("Only what is cheaper than this running node")
    .details("See [Replacing a node](#replacing-a-node)"),
    filter("as-of", SEARCHES, One("DATE"), |it| {
        it.request.pricing.as_of = Some(Moment::parse(it.text)?.latest());
        Ok(())
    })
    .says("Rank by the prices of that day"),
    filter("max-age", ALL, One("AGE"), |it| {
        it.request.pricing.max_age = Some(parse_duration(it.text, "d")?);
        Ok(())
    })
    .says("Fail if the prices are older than this: 7d, 12h")
    .details("It covers the listed matches, and with {max-interruption} the Spot Advisor's data"),
];

const ANSWER: &[Filter] = &[
    filter("sort", LISTS, One("KEY"), |it| {
        it.request.listing.sort = Sort::parse(it.text)?;
        Ok(())
    })
    .says(
        "The order, which KEY:desc reverses [default: cost]. Any column, such as: \
         cost, price, cost-per-vcpu, cost-per-core, cost-per-gib, cost-per-gpu, cost-per-score, \
         interruption, vcpus, memory, gpus, clock, network, generation, name",
    )
    .details("Unknown values come last"),
    filter("columns", LISTS, LIST, |it| {
        it.request.listing.columns = Columns::parse(&it.words())?;
        Ok(())
    })
    .says("Keys of a match or columns of instance_types to show; +NAME adds to the usual ones"),
    // The library reads the file, once for all requests, and `Settings` hands it on.
    filter("scores", LISTS, One("FILE"), |_| Ok(()))
        .says("Your benchmark: a CSV of instance_type, and score or score_per_vcpu"),
    filter("limit", LISTS, One("N"), |it| {
        let refusal = |_| invalid!("{} is not a row count", quoted(it.text));
        it.request.listing.limit = Some(it.text.parse().map_err(refusal)?);
        Ok(())
    })
    .says("Rows to show; 0 is all [default: 10, or all of a set]"),
    switch!("include-unpriced", LISTS, listing.includes_unpriced)
        .says("Also list types without a price: last, and smallest first"),
    switch!("include-unconfirmed", ALL, need.admits_unconfirmed)
        .says("Also rank types that are not known to be offered"),
    filter("why", LISTS, One("TYPE"), |it| {
        it.request.listing.why = Some(it.text.to_lowercase());
        Ok(())
    })
    .says("Say why this type lost, or what ruled it out"),
    switch!(
        "strict",
        &[Select, SelectFiles, Cost, Suggest, Plan],
        listing.is_strict
    )
    .says("Fail on any shortfall, such as a named type that is ruled out"),
    switch!("quiet", SEARCHES, listing.is_quiet)
        .short('q')
        .says("No notes, and none of the work that only notes need"),
];
