//! What a price is for: how the machine is bought, whether its host is shared, and what it runs.

use itertools::{chain, iproduct};
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use super::os::Os;
use super::words::{choose, choose_variant, quoted};
use crate::error::{Result, bail};

/// One kind of price. A type has at most one price in each market and place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Market {
    pub purchase: Purchase,
    pub tenancy: Tenancy,
    pub os: Os,
}

impl Market {
    pub fn on_demand(os: Os) -> Self {
        Self::with_tenancy(os, Tenancy::Shared)
    }

    /// On demand.
    pub fn with_tenancy(os: Os, tenancy: Tenancy) -> Self {
        Self {
            purchase: Purchase::OnDemand,
            tenancy,
            os,
        }
    }

    pub fn spot(os: Os) -> Self {
        Self::on_demand(os).bought(Purchase::Spot)
    }

    /// The same machine, bought another way.
    pub fn bought(self, purchase: Purchase) -> Self {
        Self { purchase, ..self }
    }

    pub fn capacity(self) -> Capacity {
        match self.purchase {
            Purchase::Spot => Capacity::Spot,
            Purchase::OnDemand | Purchase::Committed(_) => Capacity::OnDemand,
        }
    }

    /// Every market of one system.
    pub fn all_of(os: Os) -> impl Iterator<Item = Self> {
        let committed = Commitment::all().map(Purchase::Committed);
        let purchases = Vec::from_iter(chain!([Purchase::OnDemand, Purchase::Spot], committed));
        iproduct!(Tenancy::VARIANTS, purchases)
            .map(move |(&tenancy, purchase)| Self::with_tenancy(os, tenancy).bought(purchase))
    }

    /// The row of the `purchase` table. Catalogs hold these numbers, so they never change.
    pub fn purchase_id(self) -> i64 {
        let option = match self.purchase {
            Purchase::OnDemand => 0,
            Purchase::Spot => 1,
            Purchase::Committed(it) => {
                100 * it.kind as i64 + 10 * it.term as i64 + it.payment as i64
            }
        };
        1000 * self.tenancy as i64 + option
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Purchase {
    #[default]
    OnDemand,
    Spot,
    Committed(Commitment),
}

impl Purchase {
    pub fn commitment(self) -> Option<Commitment> {
        match self {
            Self::Committed(commitment) => Some(commitment),
            Self::OnDemand | Self::Spot => None,
        }
    }

    /// The row of the `purchase` table, for what has no tenancy.
    pub fn id(self) -> i64 {
        Market::default().bought(self).purchase_id()
    }

    /// The `kind` of the `purchase` table.
    pub fn kind(self) -> &'static str {
        match self {
            Self::OnDemand => Capacity::OnDemand.into(),
            Self::Spot => Capacity::Spot.into(),
            Self::Committed(commitment) => commitment.kind.into(),
        }
    }
}

impl From<Capacity> for Purchase {
    fn from(capacity: Capacity) -> Self {
        match capacity {
            Capacity::OnDemand => Self::OnDemand,
            Capacity::Spot => Self::Spot,
        }
    }
}

/// A Savings Plan or a Reserved term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
#[display("{}:{}yr:{}", <&str>::from(kind), *term as u8, <&str>::from(payment))]
pub struct Commitment {
    pub kind: CommitmentKind,
    pub term: Term,
    pub payment: Payment,
}

impl Commitment {
    pub fn all() -> impl Iterator<Item = Self> {
        let parts = iproduct!(CommitmentKind::VARIANTS, Term::VARIANTS, Payment::VARIANTS);
        parts.map(|(&kind, &term, &payment)| Self {
            kind,
            term,
            payment,
        })
    }

    /// Reads `KIND:TERM[:PAYMENT]`.
    pub fn parse(text: &str) -> Result<Self> {
        let parts: Vec<&str> = text.split(':').map(str::trim).collect();
        let (kind, term, payment) = match parts[..] {
            [kind, term] => (kind, term, Payment::Nothing.into()),
            [kind, term, payment] => (kind, term, payment),
            _ => bail!(
                "{} is not a commitment; write KIND:TERM[:PAYMENT], \
                 like compute:1yr or standard:3yr:all-upfront",
                quoted(text)
            ),
        };
        Ok(Self {
            kind: choose_variant("kind of commitment", kind)?,
            term: Term::parse(term)?,
            payment: Payment::parse(payment)?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum CommitmentKind {
    Compute = 1,
    Ec2 = 2,
    Standard = 3,
    Convertible = 4,
}

impl CommitmentKind {
    pub fn scheme(self) -> Scheme {
        match self {
            Self::Compute | Self::Ec2 => Scheme::SavingsPlans,
            Self::Standard | Self::Convertible => Scheme::Reserved,
        }
    }
}

/// The commitments that AWS publishes together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scheme {
    Reserved,
    SavingsPlans,
}

/// The discriminants are years.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
pub enum Term {
    OneYear = 1,
    ThreeYears = 3,
}

impl Term {
    /// Also takes the price list's `1 yr`.
    pub fn parse(text: &str) -> Result<Self> {
        let terms = [("1yr", Self::OneYear), ("3yr", Self::ThreeYears)];
        choose("term", text, &terms)
    }

    /// AWS bills a year as 365 days.
    pub fn hours(self) -> i64 {
        8760 * self as i64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
pub enum Payment {
    #[strum(serialize = "no-upfront")]
    Nothing = 0,
    #[strum(serialize = "partial-upfront")]
    Part = 1,
    #[strum(serialize = "all-upfront")]
    All = 2,
}

impl Payment {
    /// Also takes the price list's `No Upfront`.
    pub fn parse(text: &str) -> Result<Self> {
        choose_variant("payment", text)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    IntoStaticStr,
    VariantArray,
    strum::Display,
)]
#[strum(serialize_all = "lowercase")]
pub enum Tenancy {
    #[default]
    Shared = 0,
    Dedicated = 1,
}

impl Tenancy {
    pub fn parse(text: &str) -> Result<Self> {
        choose_variant("tenancy", text)
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// Whether a price holds for a whole region or for one zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grain {
    Region,
    Zone,
}

/// What a machine is launched as. A commitment pays for on-demand capacity.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    IntoStaticStr,
    VariantArray,
    Serialize,
    strum::Display,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Capacity {
    /// Paid by the hour, and never taken back.
    OnDemand,
    /// Spare capacity, which AWS may take back.
    Spot,
}

impl Capacity {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        choose_variant("capacity type", text)
    }

    pub(crate) fn as_str(self) -> &'static str {
        self.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commitment_is_spelt_in_full_and_reads_back() {
        let spelt = |text| Commitment::parse(text).map(|it| it.to_string()).ok();
        assert_eq!(spelt("compute:1yr").unwrap(), "compute:1yr:no-upfront");
        assert_eq!(
            spelt("EC2:3 yr:All Upfront").unwrap(),
            "ec2:3yr:all-upfront"
        );
        for wrong in [
            "",
            "compute",
            "compute:2yr",
            "spot:1yr",
            "ec2:1yr:",
            "ec2:1yr:all-upfront:x",
        ] {
            assert_eq!(spelt(wrong), None, "{wrong}");
        }
        for commitment in Commitment::all() {
            assert_eq!(
                Commitment::parse(&commitment.to_string()).unwrap(),
                commitment
            );
        }
    }
}
