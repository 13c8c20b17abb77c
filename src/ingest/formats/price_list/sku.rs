//! Which SKU counts. Every shape of the price list comes through here.

use rust_decimal::Decimal;

use super::usage_type::MeterTier;
use crate::ingest::notes::Skip;
use crate::ingest::source_data::Hints;
use crate::model::{
    Arch, Attribute, AttributeSource, DescribedType, GIB, Hardware, Market, Os, Place, Region,
    Tenancy, TypeName, decimal, names_a_mac,
};

macro_rules! fields {
    ($($field:ident = $attribute:literal $column:literal,)*) => {
        #[derive(Clone, Copy)]
        pub enum SkuField { $($field),* }

        /// Each field's API attribute and CSV column, in the order of [`SkuField`].
        pub const FIELDS: &[(&str, &str)] = &[$(($attribute, $column)),*];
    };
}

fields! {
    Family = "productFamily" "Product Family",
    InstanceType = "instanceType" "Instance Type",
    RegionCode = "regionCode" "Region Code",
    Location = "location" "Location",
    LocationType = "locationType" "Location Type",
    Os = "operatingSystem" "Operating System",
    Tenancy = "tenancy" "Tenancy",
    CapacityStatus = "capacitystatus" "CapacityStatus",
    Software = "preInstalledSw" "Pre Installed S/W",
    Licence = "licenseModel" "License Model",
    MarketOption = "marketoption" "MarketOption",
    Operation = "operation" "operation",
    UsageType = "usagetype" "usageType",
    Vcpus = "vcpu" "vCPU",
    Memory = "memory" "Memory",
    Processor = "physicalProcessor" "Physical Processor",
    Clock = "clockSpeed" "Clock Speed",
    Gpus = "gpu" "GPU",
    InstanceFamily = "instanceFamily" "Instance Family",
    CurrentGeneration = "currentGeneration" "Current Generation",
}

/// The values of an instance that simply runs. Older lists lack some of the fields.
const PLAIN: &[(SkuField, &str, Skip)] = &[
    (SkuField::CapacityStatus, "Used", Skip::CAPACITY_RESERVATION),
    (
        SkuField::Licence,
        "No License required",
        Skip("for a licence of your own"),
    ),
    (
        SkuField::MarketOption,
        "OnDemand",
        Skip("for a Capacity Block"),
    ),
];

const CREDITS_FAMILY: &str = "CPU Credits";
const HOST_FAMILY: &str = "Dedicated Host";
const HOST_TENANCY: &str = "Host";

pub fn is_hours(unit: &str) -> bool {
    unit.eq_ignore_ascii_case("Hrs") || unit.eq_ignore_ascii_case("Hours")
}

/// What a SKU sells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PricedItem {
    Instance(TypeName),
    /// A whole Dedicated Host of a family.
    Host(String),
    /// The surcharge of a burstable family.
    Credits(String),
    /// A volume, an address or a fee of EKS.
    Other(MeterTier),
}

impl PricedItem {
    pub fn is_billed_in(&self, unit: &str) -> bool {
        match self {
            Self::Instance(_) | Self::Host(_) => is_hours(unit),
            Self::Credits(_) => unit.eq_ignore_ascii_case("vCPU-Hours"),
            Self::Other(tier) => tier.is_billed_in(unit),
        }
    }
}

/// A product's fields by name; a missing one is empty.
pub type Fields<'a, 'b> = &'b dyn Fn(SkuField) -> &'a str;

fn is(get: Fields, field: SkuField, value: &str) -> bool {
    get(field).eq_ignore_ascii_case(value)
}

fn is_or_empty(get: Fields, field: SkuField, value: &str) -> bool {
    get(field).is_empty() || is(get, field, value)
}

/// A SKU's region, market and item, or why it does not count. The region is `None` where the list
/// gives only a name that we do not know. `lists_all` says that the source has every system.
pub fn classify(
    get: Fields,
    hints: &Hints,
    lists_all: bool,
) -> Result<(Option<Region>, Market, PricedItem), Skip> {
    let wants = |os| hints.wants_of_all(os) || !lists_all && hints.wants(os);
    let (market, item) = if is(get, SkuField::Family, CREDITS_FAMILY) {
        credits(get, hints, wants)?
    } else if is(get, SkuField::Family, HOST_FAMILY) {
        (Market::default(), host(get, hints)?)
    } else if is_instance(get) {
        instance(get, hints, wants)?
    } else {
        let tier = MeterTier::of(get(SkuField::UsageType))?;
        (Market::default(), PricedItem::Other(tier))
    };
    if !is_or_empty(get, SkuField::LocationType, "AWS Region") {
        return Err(Skip::EDGE_ZONE);
    }
    let region = region_of(get(SkuField::RegionCode))?;
    let region = region.or_else(|| Region::named(get(SkuField::Location)));
    Ok((region, market, item))
}

/// `None` where the code is empty.
pub fn region_of(code: &str) -> Result<Option<Region>, Skip> {
    if code.is_empty() {
        return Ok(None);
    }
    match Place::parse(code) {
        Ok(Place::Region(region)) => Ok(Some(region)),
        Ok(Place::Edge) => Err(Skip::EDGE_ZONE),
        Err(_) => Err(Skip::NO_REGION),
    }
}

fn credits(
    get: Fields,
    hints: &Hints,
    wants: impl Fn(Os) -> bool,
) -> Result<(Market, PricedItem), Skip> {
    let os = match get(SkuField::Os) {
        "" => Some(Os::Linux),
        system => Os::with_software(system, ""),
    };
    // The credit price of plain Linux or Windows also serves the systems built on it.
    let plain = |os: &Os| {
        if os.is_windows() {
            Os::Windows
        } else {
            Os::Linux
        }
    };
    let is_wanted = |os: &Os| wants(*os) || hints.systems.iter().any(|it| plain(it) == *os);
    let os = os.filter(is_wanted).ok_or(Skip::OTHER_OS)?;
    let usage = get(SkuField::UsageType).split_once("CPUCredits:");
    let (_, family) = usage.ok_or(Skip::OTHER_PRODUCT)?;
    let item = PricedItem::Credits(family.to_lowercase());
    Ok((Market::on_demand(os), item))
}

fn host(get: Fields, hints: &Hints) -> Result<PricedItem, Skip> {
    // A reservation is a SKU of its own, with the tenancy "Reserved".
    if !is(get, SkuField::Tenancy, HOST_TENANCY) {
        return Err(Skip::HOST_RESERVATION);
    }
    if !is_or_empty(get, SkuField::CapacityStatus, "AllocatedHost") {
        return Err(Skip::CAPACITY_RESERVATION);
    }
    let operation = get(SkuField::Operation);
    if !operation.is_empty() && Os::of_operation(operation) != Some(Os::Linux) {
        return Err(Skip::OTHER_OPERATION);
    }
    if !hints.extra.hosts {
        return Err(Skip::HOST);
    }
    let any_size = TypeName::parse(&format!("{}.metal", get(SkuField::InstanceType)));
    let family = any_size.map_err(|_| Skip::OTHER_PRODUCT)?.family().into();
    Ok(PricedItem::Host(family))
}

fn is_instance(get: Fields) -> bool {
    // Filtering on "Compute Instance" alone would lose every metal type.
    let is_of_family = is_or_empty(get, SkuField::Family, "Compute Instance")
        || is(get, SkuField::Family, "Compute Instance (bare metal)");
    is_of_family && !get(SkuField::InstanceType).is_empty() && !get(SkuField::Tenancy).is_empty()
}

fn instance(
    get: Fields,
    hints: &Hints,
    wants: impl Fn(Os) -> bool,
) -> Result<(Market, PricedItem), Skip> {
    let (name, tenancy) = (get(SkuField::InstanceType), get(SkuField::Tenancy));
    let known = [Tenancy::Shared, Tenancy::Dedicated].into_iter();
    let mut named = known.filter(|it| it.as_str().eq_ignore_ascii_case(tenancy));
    let tenancy = named.next().ok_or(Skip::ON_HOST)?;
    for &(field, value, reason) in PLAIN {
        if !is_or_empty(get, field, value) {
            return Err(reason);
        }
    }
    let os = Os::with_software(get(SkuField::Os), get(SkuField::Software)).ok_or(Skip::OTHER_OS)?;
    let operation = get(SkuField::Operation);
    if !operation.is_empty() && Os::of_operation(operation) != Some(os) {
        return Err(Skip::OTHER_OPERATION);
    }
    check_wanted(wants(os), tenancy, hints)?;
    let name = TypeName::parse(name).map_err(|_| Skip::OTHER_PRODUCT)?;
    Ok((
        Market::with_tenancy(os, tenancy),
        PricedItem::Instance(name),
    ))
}

pub fn check_wanted(wants_os: bool, tenancy: Tenancy, hints: &Hints) -> Result<(), Skip> {
    if !hints.extra.admits(tenancy) {
        return Err(Skip::DEDICATED);
    }
    if !wants_os {
        return Err(Skip::OTHER_OS);
    }
    Ok(())
}

/// Reads `1,024 GiB`.
fn figure(text: &str, unit: &str) -> Option<Decimal> {
    decimal::parse(&text.strip_suffix(unit)?.trim_end().replace(',', ""))
}

/// The little that the price list states reliably about hardware.
pub fn describe(name: &TypeName, get: Fields) -> Option<DescribedType> {
    let gib = figure(get(SkuField::Memory), "GiB")?;
    let processor = get(SkuField::Processor).to_lowercase();
    let maker = ["graviton", "apple", "intel", "amd"]
        .into_iter()
        .find(|maker| processor.contains(maker));
    let arch = maker.map(|maker| match maker {
        "graviton" => Arch::Arm64,
        "apple" => Arch::Arm64Mac,
        _ if names_a_mac(name.family()) => Arch::X86_64Mac,
        _ => Arch::X86_64,
    });
    // The GPU column may also count Inferentia, Trainium and FPGA chips.
    let category = get(SkuField::InstanceFamily).to_lowercase();
    let other_chips = ["asic", "fpga", "accelerator"];
    let has_other_chips = other_chips.iter().any(|word| category.contains(word));
    let gpus = match get(SkuField::Gpus) {
        _ if has_other_chips => None,
        "" | "NA" => (!category.contains("gpu")).then_some(0.0),
        count => count
            .parse::<f64>()
            .ok()
            .filter(|it| (0.0..1e4).contains(it)),
    };
    let ghz = figure(get(SkuField::Clock), "GHz");
    let generation = get(SkuField::CurrentGeneration);
    let vcpus = figure(get(SkuField::Vcpus), "").filter(Decimal::is_integer)?;
    let vcpus = u32::try_from(vcpus).ok().filter(|vcpus| *vcpus > 0)?;
    let bytes = decimal::ceiling(gib, GIB).filter(|bytes| (1..1 << 51).contains(bytes))?;
    let mhz = ghz.and_then(|ghz| u32::try_from(decimal::nearest(ghz, 1000)?).ok());
    let is_current = matches!(generation, "Yes" | "No").then_some(generation == "Yes");
    let mut hardware = Hardware::sized(vcpus, bytes);
    hardware.set_if_said(Attribute::Arch, arch.map(Arch::as_str));
    hardware.set_or_erase(Attribute::Gpus, gpus);
    hardware.set_or_erase(Attribute::Accelerators, (!has_other_chips).then_some(0));
    hardware.set(Attribute::Burstable, name.is_burstable());
    hardware.set(Attribute::Metal, name.is_metal());
    hardware.set_if_said(
        Attribute::CpuMaker,
        maker.map(|maker| maker.replace("graviton", "aws")),
    );
    hardware.set_if_said(Attribute::ClockMhz, mhz);
    hardware.set_if_said(Attribute::CurrentGeneration, is_current);
    Some(DescribedType {
        name: name.clone(),
        source: AttributeSource::PriceList,
        hardware,
        kip_figures: None,
    })
}

/// One request of GetProducts: a service, and each attribute with the value that it must have.
#[cfg(feature = "aws")]
pub type ProductQuery = (&'static str, Vec<(&'static str, &'static str)>);

/// The requests that list the prices of `key`. Their filters spare the download of most SKUs that
/// [`classify`] refuses.
#[cfg(feature = "aws")]
pub fn product_queries(key: &crate::model::SourceKey) -> Vec<ProductQuery> {
    use crate::model::Product;
    let of_family = |name| {
        (
            "AmazonEC2",
            vec![(FIELDS[SkuField::Family as usize].0, name)],
        )
    };
    match key.kind.product() {
        None => vec![("AmazonEC2", machine_filters(key))],
        Some(Product::Volume) => ["Storage", "System Operation", "Provisioned Throughput"]
            .map(of_family)
            .into(),
        Some(Product::Ipv4) => vec![("AmazonVPC", vec![("group", "VPCPublicIPv4Address")])],
        Some(Product::EksCluster | Product::AutoMode | Product::Fargate) => {
            vec![("AmazonEKS", Vec::new())]
        }
    }
}

#[cfg(feature = "aws")]
fn machine_filters(key: &crate::model::SourceKey) -> Vec<(&'static str, &'static str)> {
    let filter = |field: SkuField, value| (FIELDS[field as usize].0, value);
    if key.kind == crate::model::SourceKind::HostPrices {
        return vec![
            filter(SkuField::Family, HOST_FAMILY),
            filter(SkuField::Tenancy, HOST_TENANCY),
        ];
    }
    let Some(market) = key.markets().next() else {
        return vec![filter(SkuField::Family, CREDITS_FAMILY)];
    };
    let (system, software) = market.os.system_and_software();
    let tenancy = match market.tenancy {
        Tenancy::Shared => "Shared",
        Tenancy::Dedicated => "Dedicated",
    };
    let mut filters = vec![
        filter(SkuField::Os, system),
        filter(SkuField::Software, software),
        filter(SkuField::Tenancy, tenancy),
    ];
    for &(field, value, _) in PLAIN {
        // Filtering on the market option would drop the SKUs that lack the field.
        if !matches!(field, SkuField::MarketOption) {
            filters.push(filter(field, value));
        }
    }
    filters
}
