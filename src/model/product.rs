//! What AWS charges for besides machines, and how a quantity of it is priced.

use strum::{Display, EnumIter, EnumString, IntoStaticStr, VariantArray};

use super::money::{Currency, Expense, Money};
use super::time::Moment;

/// What comes with EC2 and EKS, by its name in a bill and in the view `other_prices`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Product {
    Volume,
    #[strum(serialize = "ipv4")]
    Ipv4,
    EksCluster,
    AutoMode,
    Fargate,
}

/// What a quantity of a product counts.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
pub enum Measure {
    #[strum(serialize = "GiB")]
    Gib,
    #[strum(serialize = "IOPS")]
    Iops,
    #[strum(serialize = "MiB/s")]
    MibPerSecond,
    #[strum(serialize = "address")]
    Address,
    #[strum(serialize = "cluster")]
    Cluster,
    #[strum(serialize = "instance")]
    Instance,
    #[strum(serialize = "vCPU")]
    Vcpu,
}

/// One thing that has a price in each region, such as the IOPS of a gp3 volume.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
#[display("{product} {detail} {measure}")]
pub struct Meter {
    pub product: Product,
    /// Which one of its kind it is, such as `gp3`.
    pub detail: String,
    pub measure: Measure,
}

/// A meter's price in one region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MeterPrice {
    /// By rising `above`. What lies below the first is free, as are a gp3 volume's first IOPS.
    pub tiers: Vec<Tier>,
    pub currency: Currency,
    pub as_of: Moment,
}

/// The price of each unit above so many, up to the next tier. Tiers apply to each volume alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tier {
    pub above: u64,
    /// For a month if the product [is priced so](Product::is_priced_monthly), or else for an hour.
    pub price: Money,
}

impl Product {
    /// AWS lists volumes by the month, and all else by the hour.
    pub fn is_priced_monthly(self) -> bool {
        self == Self::Volume
    }
}

impl Meter {
    fn new(product: Product, detail: &str, measure: Measure) -> Self {
        Self {
            product,
            detail: detail.into(),
            measure,
        }
    }

    /// The size, IOPS or throughput of a volume. Its type is as EC2's API names it.
    pub fn volume(volume_type: &str, measure: Measure) -> Self {
        Self::new(Product::Volume, volume_type, measure)
    }

    pub fn address_in_use() -> Self {
        Self::new(Product::Ipv4, "in-use", Measure::Address)
    }

    pub fn idle_address() -> Self {
        Self::new(Product::Ipv4, "idle", Measure::Address)
    }

    pub fn eks_cluster() -> Self {
        Self::new(Product::EksCluster, "standard", Measure::Cluster)
    }

    /// It is paid on top of the cluster's fee.
    pub fn extended_support() -> Self {
        Self::new(Product::EksCluster, "extended-support", Measure::Cluster)
    }

    pub fn auto_mode(instance_type: &str) -> Self {
        Self::new(Product::AutoMode, instance_type, Measure::Instance)
    }

    /// Linux on x86, which is all that Fargate runs for EKS.
    pub fn fargate_cpu() -> Self {
        Self::new(Product::Fargate, "cpu", Measure::Vcpu)
    }

    pub fn fargate_memory() -> Self {
        Self::new(Product::Fargate, "memory", Measure::Gib)
    }

    /// Where its tiers start. The price list does not say: it has a SKU for each, and bills only
    /// what lies above a free part. `None` for the IOPS or throughput of an unknown volume type.
    pub fn tier_starts(&self) -> Option<&'static [u64]> {
        match (self.detail.as_str(), self.measure) {
            ("gp3", Measure::Iops) => Some(&[3000]),
            ("gp3", Measure::MibPerSecond) => Some(&[125]),
            ("io1", Measure::Iops) => Some(&[0]),
            ("io2", Measure::Iops) => Some(&[0, 32_000, 64_000]),
            (_, Measure::Iops | Measure::MibPerSecond) => None,
            _ => Some(&[0]),
        }
    }
}

impl MeterPrice {
    /// What one resource of this size pays for the period of the price.
    pub fn of(&self, quantity: f64) -> Expense {
        let mut total = Expense::ZERO;
        let mut unpriced = quantity;
        for tier in self.tiers.iter().rev() {
            let in_tier = (unpriced - tier.above as f64).max(0.0);
            total = total + Expense::nearest(in_tier * tier.price.to_f64());
            unpriced -= in_tier;
        }
        total
    }
}
