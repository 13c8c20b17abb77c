//! What a match can be shown with and sorted by.

use strum::{IntoStaticStr, VariantArray};

use crate::error::{Result, bail};
use crate::model::Attribute;
use crate::model::words::{closest, did_you_mean, fold, quoted};

/// One column of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::From)]
pub enum Field {
    Key(MatchKey),
    Attribute(Attribute),
}

/// What belongs to an offer, and not to its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum MatchKey {
    Region,
    CapacityType,
    Zones,
    MissingZones,
    Confirmed,
    Price,
    Cost,
    Monthly,
    Currency,
    PriceAsOf,
    SustainedCpu,
    Interruption,
    SpotSavingPercent,
    Saving,
    SavingPercent,
    Loses,
    Commitment,
    Upfront,
    Score,
    CostPerVcpu,
    CostPerCore,
    CostPerGib,
    CostPerGpu,
    CostPerScore,
    /// What the same request costs on the same type as spot, whichever way the match is bought.
    Spot,
    SpotAsOf,
    /// The same on demand, with no commitment.
    OnDemand,
    OnDemandAsOf,
}

/// The words of tables and of filters, which people type in place of a column's name.
const ALIASES: &[(&[&str], Field)] = {
    use Attribute::*;
    use Field::{Attribute as Of, Key};
    &[
        (&["name", "type"], Of(Name)),
        (&["cpu", "vcpu"], Of(Vcpus)),
        (&["memory"], Of(MemoryMib)),
        (&["memory-per-cpu"], Of(MemoryGibPerVcpu)),
        (&["clock", "ghz"], Of(ClockMhz)),
        (&["network", "gbps"], Of(NetworkGbps)),
        (&["interfaces"], Of(NetworkInterfaces)),
        (&["gpu-memory"], Of(GpuMemoryGb)),
        (&["gpu-memory-total"], Of(GpuMemoryTotalGb)),
        (&["ebs-bandwidth"], Of(EbsBaselineMbps)),
        (&["ebs-iops"], Of(EbsBaselineIops)),
        (&["ebs-throughput"], Of(EbsBaselineThroughputMbs)),
        (&["local-storage", "disk"], Of(LocalStorageGb)),
        (&["disk-type"], Of(LocalStorageType)),
        (&["pods"], Of(MaxPods)),
        (&["capacity"], Key(MatchKey::CapacityType)),
        (&["zone"], Key(MatchKey::Zones)),
        (&["list"], Key(MatchKey::Price)),
        (&["hourly"], Key(MatchKey::Cost)),
        (&["interrupt"], Key(MatchKey::Interruption)),
        (&["cost-per-cpu"], Key(MatchKey::CostPerVcpu)),
    ]
};

impl Field {
    pub const TYPE: Self = Self::Attribute(Attribute::Name);
    pub const COST: Self = Self::Key(MatchKey::Cost);

    pub fn all() -> impl Iterator<Item = Self> {
        let keys = MatchKey::VARIANTS.iter().copied().map(Self::Key);
        let public = Attribute::all().filter(|attribute| attribute.is_public());
        std::iter::once(Self::TYPE)
            .chain(keys)
            .chain(public.map(Self::Attribute))
    }

    /// Its key in JSON, and its column in CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::TYPE => "instance_type",
            Self::Key(key) => key.into(),
            Self::Attribute(attribute) => attribute.column(),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_as("column", text)
    }

    /// In any letter case and punctuation. `what` is the error's word for it.
    pub(super) fn parse_as(what: &str, text: &str) -> Result<Self> {
        let spellings = || {
            let aliases = ALIASES
                .iter()
                .flat_map(|(words, field)| words.iter().map(|word| (*word, *field)));
            Self::all()
                .map(|field| (field.name(), field))
                .chain(aliases)
        };
        let folded = fold(text);
        let wanted = match folded.strip_prefix("price").unwrap_or(&folded) {
            rate if rate.starts_with("per") => format!("cost{rate}"),
            _ => folded.clone(),
        };
        let letters = |word: &'static str| word.bytes().filter(u8::is_ascii_alphanumeric);
        if let Some((_, field)) = spellings().find(|(word, _)| letters(word).eq(wanted.bytes())) {
            return Ok(field);
        }
        let advice = match closest(text, spellings().map(|(word, _)| word)) {
            None => "; use a key of a match, such as cost, or a column that \
                     `ec2db sql --schema instance_types` lists"
                .into(),
            meant => did_you_mean(meant),
        };
        bail!("unknown {what} {}{advice}", quoted(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_leads_to_its_own_field() {
        for field in Field::all() {
            assert_eq!(Field::parse(field.name()).unwrap(), field);
        }
    }

    #[test]
    fn a_rate_has_several_spellings() {
        for text in ["cost-per-vcpu", "price_per_cpu", "per-vcpu", "CostPerVCPU"] {
            assert_eq!(Field::parse(text).unwrap().name(), "cost_per_vcpu");
        }
    }
}
