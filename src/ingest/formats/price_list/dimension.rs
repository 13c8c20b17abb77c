//! One price dimension of a SKU, in whichever shape it was written.

use std::borrow::Cow;

use crate::ingest::notes::Skip;
use crate::model::{Commitment, CommitmentKind, Payment, Term};

/// What tells Reserved terms apart, as CSV and JSON both name it.
pub const TERM_ATTRIBUTES: [&str; 3] = ["OfferingClass", "LeaseContractLength", "PurchaseOption"];

pub struct PriceDimension<'a> {
    pub sku: Cow<'a, str>,
    /// `None` for on demand.
    pub reserved: Option<ReservedTerm>,
    pub unit: Cow<'a, str>,
    pub currency: Cow<'a, str>,
    pub amount: Cow<'a, str>,
}

impl PriceDimension<'_> {
    pub fn into_owned(self) -> PriceDimension<'static> {
        PriceDimension {
            sku: self.sku.into_owned().into(),
            reserved: self.reserved,
            unit: self.unit.into_owned().into(),
            currency: self.currency.into_owned().into(),
            amount: self.amount.into_owned().into(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReservedTerm {
    pub commitment: Commitment,
    /// Pairs an hourly row with its fee.
    code: Box<str>,
}

impl ReservedTerm {
    /// Takes the values of [`TERM_ATTRIBUTES`].
    pub fn read(code: &str, [class, lease, option]: [&str; 3]) -> Result<Self, Skip> {
        let kind = match class.to_ascii_lowercase().as_str() {
            "standard" => CommitmentKind::Standard,
            "convertible" => CommitmentKind::Convertible,
            _ => return Err(Skip::UnknownTerm),
        };
        let term = Term::parse(lease);
        let payment = Payment::parse(option);
        let (Ok(term), Ok(payment)) = (term, payment) else {
            return Err(Skip::UnknownTerm);
        };
        Ok(Self {
            commitment: Commitment {
                kind,
                term,
                payment,
            },
            code: code.into(),
        })
    }
}
